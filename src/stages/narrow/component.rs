//! One component of a narrow unit normal at half its scale, which is the largest that [`super::blur`] takes.

use crate::stages::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct NarrowComponent {
    axis: i32,
    padding: [i32; 3],
}

impl NarrowComponent {
    pub fn new(axis: usize) -> Self {
        Self { axis: axis as i32, padding: [0; 3] }
    }
}

impl Stage for NarrowComponent {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "narrow_component", sources: wgsl!("stages/narrow/component"), access: AccessPattern::Texel }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.05
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let components = super::lanes::WideLine::new(simd, row.inputs[0], self.axis as usize, row.texel_count);
        row.fill_narrow(
            #[inline(always)]
            // Rounds up, because the component was rounded down.
            |index| [(components.load(index) + 1) >> 1],
        );
    }
}
