//! Subtracts the drift's ramp from a solved height, and converts it to a level, with 0 at the middle of the scale. The
//! other inputs are a plane whose holes are preserved, and the coarsest rises.

use super::read_drift;
use crate::stages::prelude::*;
use crate::types::Size;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SolvedToLevel {
    /// One texel as a Q30 fraction of each side.
    texel_size: [i32; 2],
    /// The number of fraction bits that are dropped.
    shift: u32,
    padding: i32,
}

impl SolvedToLevel {
    pub fn new(size: Size, shift: u32) -> Self {
        Self { texel_size: size.sides().map(|side| (1 << 30) / side as i32), shift, padding: 0 }
    }
}

impl Stage for SolvedToLevel {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "solved_to_level",
            sources: wgsl!("stages/integrate/rise", "stages/integrate/to_level"),
            access: AccessPattern::Area([16, 8]),
        }
    }

    fn map_input_span(&self, input: usize, _axis: usize, output: Span) -> Span {
        if input == 2 { Span::new(0, 1) } else { output }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.1
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let (heights, holes) = (row.inputs[0].get_line(simd, 0, 0), row.inputs[1].get_line(simd, 0, 0));
        let ([x_drift, y_drift], [left, y]) = (read_drift(row.inputs[2]), row.coord);
        let row_ramp = multiply_fraction(splat(simd, y_drift), splat(simd, y * self.texel_size[Y]))
            - (x_drift >> 1)
            - (y_drift >> 1);
        row.fill(
            #[inline(always)]
            |x| {
                let fraction = (create_lane_indices(simd) + (left + x as i32)) * self.texel_size[X];
                let height = heights.load(x) - row_ramp - multiply_fraction(splat(simd, x_drift), fraction);
                let level = ((height >> self.shift) + FULL_SCALE / 2).clamp(0, FULL_SCALE);
                [holes.load(x).simd_eq(HOLE).select(splat(simd, HOLE), level)]
            },
        );
    }
}
