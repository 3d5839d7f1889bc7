//! The rises between the means of adjacent blocks. The inputs are the texels' rises and the blocks' offsets.

use super::block_offsets::find_partial_blocks;
use super::{is_weak, load_block_columns, pack_rise};
use crate::stages::prelude::*;
use crate::types::Size;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct RestrictRises {
    partial_blocks: [i32; 2],
    padding: [i32; 2],
}

impl RestrictRises {
    pub fn new(input_size: Size) -> Self {
        Self { partial_blocks: find_partial_blocks(input_size), padding: [0; 2] }
    }
}

/// The mean over two rises that cross between two blocks, or the stronger one. `shifts` convert them to block means.
#[inline(always)]
fn merge_crossings<S: Simd>(rises: [Lanes<S>; 2], shifts: [Lanes<S>; 2]) -> Lanes<S> {
    let [first, second] = [(rises[0] & !1) + shifts[0], (rises[1] & !1) + shifts[1]];
    let sum = is_weak(rises[0] & !rises[1]).select(second, first) + is_weak(rises[1] & !rises[0]).select(first, second);
    pack_rise::<S, 1>(sum, is_weak(rises[0] & rises[1]))
}

impl Stage for RestrictRises {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "restrict_rises",
            sources: wgsl!("stages/integrate/rise", "stages/integrate/restrict"),
            access: AccessPattern::Area([16, 8]),
        }
    }

    fn map_input_span(&self, input: usize, _axis: usize, output: Span) -> Span {
        if input == 0 { Span::new(2 * output.start, 2 * output.end) } else { Span::new(output.start, output.end + 1) }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.6
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let (rises, first_block) = (row.inputs[0], row.coord[X]);
        let last_row = usize::from(row.coord[Y] != self.partial_blocks[Y]);
        let [top_line, bottom_line] = [0, last_row].map(|y| rises.get_line(simd, y, X));
        let down_line = rises.get_line(simd, last_row, Y);
        let offsets: [_; 4] = row.inputs[1].get_channels(simd);
        let lower_offsets = [0, 1].map(|channel| row.inputs[1].get_line(simd, 1, channel));
        row.fill(
            #[inline(always)]
            |x| {
                let is_single_column =
                    create_lane_indices(simd).simd_eq(self.partial_blocks[X] - first_block - x as i32);
                let [top, bottom, down] = [
                    load_block_columns(top_line, x),
                    load_block_columns(bottom_line, x),
                    load_block_columns(down_line, x),
                ];
                let corner = offsets[3].load(x);
                [
                    merge_crossings(
                        [is_single_column.select(top[0], top[1]), is_single_column.select(bottom[0], bottom[1])],
                        [offsets[1].load(x) - offsets[0].load(x + 1), corner - offsets[2].load(x + 1)],
                    ),
                    merge_crossings(
                        [down[0], is_single_column.select(down[0], down[1])],
                        [offsets[2].load(x) - lower_offsets[0].load(x), corner - lower_offsets[1].load(x)],
                    ),
                ]
            },
        );
    }
}
