//! Sets a height to [`HOLE`] where the second input, a coverage mask, is 0. This marks the missing tiles of a tile set.

use super::prelude::*;

#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ApplyCoverage {
    /// The coverage value that marks a hole.
    hole_coverage: i32,
    padding: [i32; 3],
}

impl Stage for ApplyCoverage {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "apply_coverage", sources: wgsl!("stages/apply_coverage"), access: AccessPattern::Texel }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let (levels, coverage) = (row.inputs[0].get_line(simd, 0, 0), row.inputs[1].get_line(simd, 0, 0));
        row.fill(
            #[inline(always)]
            |x| [coverage.load(x).simd_eq(self.hole_coverage).select(splat(simd, HOLE), levels.load(x))],
        );
    }
}
