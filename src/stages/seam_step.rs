//! Half of the height difference across the wrap seam of one axis: the first column or row minus the last.
//!
//! The input wraps along that axis, and the output is one texel long on it. The step is 0 next to a hole.

use super::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SeamStep {
    /// The unit vector along the axis.
    direction: [i32; 2],
    padding: [i32; 2],
}

impl SeamStep {
    pub fn new(axis: usize) -> Self {
        Self { direction: [X, Y].map(|other| i32::from(other == axis)), padding: [0; 2] }
    }
}

impl Stage for SeamStep {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "seam_step", sources: wgsl!("stages/seam_step"), access: AccessPattern::Area([16, 8]) }
    }

    fn map_input_span(&self, _input: usize, axis: usize, output: Span) -> Span {
        Span::new(output.start - self.direction[axis], output.end)
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [column, row_index] = self.direction.map(|offset| offset as usize);
        let [last_line, first_line] = [0, row_index].map(|index| row.inputs[0].get_line(simd, index, 0));
        row.fill(
            #[inline(always)]
            |x| {
                let (last, first) = (last_line.load(x), first_line.load(x + column));
                [first.min(last).simd_eq(HOLE).select(splat(simd, 0), (first - last) >> 1)]
            },
        );
    }
}
