//! The absolute value of a signed level. Holes are preserved.

use crate::stages::prelude::*;

#[derive(Debug, Default, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Magnitude {
    padding: [i32; 4],
}

impl Stage for Magnitude {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "magnitude", sources: wgsl!("stages/learned/magnitude"), access: AccessPattern::Texel }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let line = row.inputs[0].get_line(simd, 0, 0);
        row.fill(
            #[inline(always)]
            |x| [line.load(x).simd_eq(HOLE).select(splat(simd, HOLE), line.load(x).abs())],
        );
    }
}
