//! The two terms from which [`AddDetail`](super::add_detail::AddDetail) computes a height: `offset + gain × luma`.
//!
//! The inputs are the solved heights, a wide blur of them, which is subtracted, the predicted gain, and luma. At this
//! size the terms give exactly the solved height. Enlarged, they add the luma's finer detail to it.

use super::add_detail::multiply_luma;
use crate::stages::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DetailTerms {
    /// The ratio of output levels to solved levels. A negative one inverts the surface.
    height_scale: i32,
    /// The magnitude of the ratio of the output's gain to the predicted one, in Q30.
    gain_scale: i32,
    padding: [i32; 2],
}

impl DetailTerms {
    /// `height_scale` is within ±64, and `gain_scale` is 0 to 1.
    pub fn new(height_scale: i32, gain_scale: f64) -> Self {
        Self { height_scale, gain_scale: libm::round(libm::ldexp(gain_scale, 30)) as i32, padding: [0; 2] }
    }
}

impl Stage for DetailTerms {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "detail_terms",
            sources: wgsl!("stages/learned/add_detail", "stages/learned/detail_terms"),
            access: AccessPattern::Texel,
        }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [heights, blurred, gains, lumas] = [0, 1, 2, 3].map(|input| row.inputs[input].get_line(simd, 0, 0));
        let limit = FULL_SCALE / 2 / self.height_scale.abs();
        row.fill(
            #[inline(always)]
            |x| {
                let height = (heights.load(x) - blurred.load(x)).clamp(-limit, limit) * self.height_scale;
                let gain = gains.load(x).simd_eq(HOLE).select(splat(simd, 0), gains.load(x));
                let gain = multiply_fraction(gain * self.height_scale.signum(), splat(simd, self.gain_scale));
                [height + FULL_SCALE / 2 - multiply_luma(gain, lumas.load(x)), gain]
            },
        );
    }
}
