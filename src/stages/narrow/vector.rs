//! Joins three planes of narrow components to one plane of vectors.

use super::lanes::NarrowLine;
use crate::stages::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct NarrowVector {
    padding: [i32; 4],
}

impl NarrowVector {
    pub const DEFAULT: Self = Self { padding: [0; 4] };
}

impl Stage for NarrowVector {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "narrow_vector", sources: wgsl!("stages/narrow/vector"), access: AccessPattern::Texel }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.1
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [x, y, z] = build_array(
            #[inline(always)]
            |input| NarrowLine::new(simd, row.inputs[input], 0, [0; 2], row.texel_count),
        );
        row.fill_widened(
            #[inline(always)]
            |index| [x.load(index), y.load(index), z.load(index)],
        );
    }
}
