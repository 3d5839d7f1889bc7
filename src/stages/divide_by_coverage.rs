//! The last step of resizing a plane with holes or alpha: resize(value × mask) / resize(mask). The inputs are those two planes.

use super::prelude::*;
use super::premultiply_mask::MASK_BITS;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DivideByCoverage {
    /// A texel whose resized mask is below this is a hole.
    min_coverage: i32,
    padding: [i32; 3],
}

impl DivideByCoverage {
    /// Half coverage, which preserves the area of the holes.
    pub const FOR_HOLES: Self = Self { min_coverage: 1 << (MASK_BITS - 1), padding: [0; 3] };
    /// Half an 8-bit code of alpha. Below that the quotient is mostly rounding error.
    pub const FOR_ALPHA: Self = Self { min_coverage: 1 << (MASK_BITS - 9), padding: [0; 3] };
}

impl Stage for DivideByCoverage {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "divide_by_coverage",
            sources: wgsl!("stages/divide_by_coverage"),
            access: AccessPattern::Texel,
        }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [values, masks] = [0, 1].map(|input| row.inputs[input].get_line(simd, 0, 0));
        row.fill(
            #[inline(always)]
            |x| {
                let divisor = masks.load(x).max(self.min_coverage);
                let mean = divide_rounded(values.load(x).max(divisor * -4).min(divisor * 5), divisor, MASK_BITS);
                [masks.load(x).simd_lt(self.min_coverage).select(splat(simd, HOLE), mean)]
            },
        );
    }
}
