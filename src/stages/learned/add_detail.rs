//! Computes a height from the enlarged [terms](super::detail_terms) and the full-size luma, whose holes are preserved.

use crate::stages::prelude::*;

#[derive(Debug, Default, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct AddDetail {
    padding: [i32; 4],
}

/// `gain` levels per white, times `luma`.
#[inline(always)]
pub(super) fn multiply_luma<S: Simd>(gain: Lanes<S>, luma: Lanes<S>) -> Lanes<S> {
    multiply_fraction(gain, luma.clamp(0, FULL_SCALE) << 6)
}

impl Stage for AddDetail {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "add_detail", sources: wgsl!("stages/learned/add_detail"), access: AccessPattern::Texel }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let ([offsets, gains], lumas) = (row.inputs[0].get_channels(simd), row.inputs[1].get_line(simd, 0, 0));
        row.fill(
            #[inline(always)]
            |x| {
                let level = (offsets.load(x) + multiply_luma(gains.load(x), lumas.load(x))).clamp(0, FULL_SCALE);
                [lumas.load(x).simd_eq(HOLE).select(splat(simd, HOLE), level)]
            },
        );
    }
}
