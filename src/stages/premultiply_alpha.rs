//! Multiplies a level by an alpha level, so that a filter gives transparent texels no weight. The
//! [`divide_by_coverage`](super::divide_by_coverage) stage reverses it.

use super::prelude::*;
use super::premultiply_mask::MASK_BITS;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PremultiplyAlpha {
    /// The left shift that converts an alpha level to Q30.
    shift: u32,
    padding: [i32; 3],
}

impl PremultiplyAlpha {
    pub const DEFAULT: Self = Self { shift: 30 - MASK_BITS, padding: [0; 3] };
}

impl Stage for PremultiplyAlpha {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "premultiply_alpha", sources: wgsl!("stages/premultiply_alpha"), access: AccessPattern::Texel }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [values, alphas] = [0, 1].map(|input| row.inputs[input].get_line(simd, 0, 0));
        row.fill(
            #[inline(always)]
            |x| [multiply_fraction(values.load(x), alphas.load(x) << self.shift)],
        );
    }
}
