//! The minimum and the maximum level of each patch of 16×16 texels, outside its holes. Repeated, it gives a plane's.
//!
//! A patch of holes has the maximum [`HOLE`] and the minimum `i32::MAX`.

use super::prelude::*;
use crate::types::Size;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ReduceBounds {
    /// The size of the input.
    size: [i32; 2],
    /// The input channel with the maxima: 0 for levels, and 1 for bounds.
    max_channel: i32,
    padding: i32,
}

impl ReduceBounds {
    pub fn new(size: Size, channel_count: usize) -> Self {
        Self { size: size.sides().map(|side| side as i32), max_channel: channel_count as i32 - 1, padding: 0 }
    }

    pub fn compute_output_size(input_size: Size) -> Size {
        input_size.map(|side| side.div_ceil(LANES as u32))
    }
}

impl Stage for ReduceBounds {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "reduce_bounds", sources: wgsl!("stages/reduce_bounds"), access: AccessPattern::Area([8, 8]) }
    }

    fn map_input_span(&self, _input: usize, axis: usize, output: Span) -> Span {
        Span::new(LANES as i32 * output.start, (LANES as i32 * output.end).min(self.size[axis]))
    }

    fn estimate_cost_ns(&self) -> f64 {
        20.0
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, row: OutputRow) {
        let [minima, maxima] = row.output.channels_mut(row.offset);
        let (input, empty) = (row.inputs[0], [splat(simd, i32::MAX), splat(simd, HOLE)]);
        for patch in 0..row.texel_count {
            let [mut min, mut max] = empty;
            for y in 0..input.buffer_indices.len() {
                let low = input.get_line(simd, y, 0).load(patch * LANES);
                min = low.simd_eq(HOLE).select(min, min.min(low));
                max = max.max(input.get_line(simd, y, self.max_channel as usize).load(patch * LANES));
            }
            let is_inside =
                create_lane_indices(simd).simd_lt(self.size[X] - (row.coord[X] + patch as i32) * LANES as i32);
            minima[patch] = is_inside.select(min, empty[0]).reduce_min();
            maxima[patch] = is_inside.select(max, empty[1]).reduce_max();
        }
    }
}
