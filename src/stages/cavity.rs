//! The cavity map: 1 − clamp(gain × (blurred − height), 0, 1), as a level. The inputs are `blurred` and `height`. A
//! hole is white.

use super::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Cavity {
    /// The depth at which the output saturates to black.
    max_depth: i32,
    /// The left shift that scales `max_depth` to just under 2^30.
    shift: u32,
    /// The Q30 factor that converts a shifted depth to darkness.
    gain: i32,
    padding: i32,
}

impl Cavity {
    /// `gain` is the darkness at a depth of [`FULL_SCALE`].
    pub fn new(gain: f64) -> Self {
        let gain = gain.min(FULL_SCALE.into());
        let max_depth = (libm::ceil(f64::from(FULL_SCALE) / gain) as i32).min(1 << 29);
        let shift = max_depth.leading_zeros() - 2;
        Self { max_depth, shift, gain: libm::round(libm::ldexp(gain, 30 - shift as i32)) as i32, padding: 0 }
    }
}

impl Stage for Cavity {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "cavity", sources: wgsl!("stages/cavity"), access: AccessPattern::Texel }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [blurred, heights] = [0, 1].map(|input| row.inputs[input].get_line(simd, 0, 0));
        row.fill(
            #[inline(always)]
            |x| {
                // A hole has the same value in both planes, so its depth is 0.
                let depth = (blurred.load(x) - heights.load(x)).clamp(0, self.max_depth);
                [(-multiply_fraction(depth << self.shift, splat(simd, self.gain)) + FULL_SCALE).max(0)]
            },
        );
    }
}
