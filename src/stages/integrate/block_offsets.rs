//! The heights of each block's four texels, in row-major order, relative to their mean. The input is the rises.

use super::{is_weak, load_block_columns};
use crate::stages::prelude::*;
use crate::types::Size;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BlockOffsets {
    /// See [`find_partial_blocks`].
    partial_blocks: [i32; 2],
    padding: [i32; 2],
}

impl BlockOffsets {
    pub fn new(input_size: Size) -> Self {
        Self { partial_blocks: find_partial_blocks(input_size), padding: [0; 2] }
    }
}

/// The index of the last block along each odd side, or −1. Its single column or row stands for two.
pub(super) fn find_partial_blocks(size: Size) -> [i32; 2] {
    size.sides().map(|side| if side % 2 == 1 { (side / 2) as i32 } else { -1 })
}

impl Stage for BlockOffsets {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "block_offsets",
            sources: wgsl!("stages/integrate/rise", "stages/integrate/block_offsets"),
            access: AccessPattern::Area([16, 8]),
        }
    }

    fn map_input_span(&self, _input: usize, _axis: usize, output: Span) -> Span {
        Span::new(2 * output.start, 2 * output.end)
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.5
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let (input, first_block, zero) = (row.inputs[0], row.coord[X], splat(simd, 0));
        let is_single_row = row.coord[Y] == self.partial_blocks[Y];
        let [top_line, bottom_line] = [0, usize::from(!is_single_row)].map(|y| input.get_line(simd, y, X));
        let down_line = input.get_line(simd, 0, Y);
        row.fill(
            #[inline(always)]
            |x| {
                let is_single_column =
                    create_lane_indices(simd).simd_eq(self.partial_blocks[X] - first_block - x as i32);
                let top = is_single_column.select(zero, load_block_columns(top_line, x)[0]);
                let bottom = is_single_column.select(zero, load_block_columns(bottom_line, x)[0]);
                let [left, right] = if is_single_row { [zero; 2] } else { load_block_columns(down_line, x) };
                let right = is_single_column.select(left, right);
                let curl = (top & !1) + (right & !1) - (bottom & !1) - (left & !1);
                // The first weak rise takes all of the curl. Without one, each rise takes a quarter.
                let share = is_weak(top | right | bottom | left).select(zero, curl >> 2);
                let across = (top & !1) - is_weak(top).select(curl, share);
                let down_right = (right & !1) - is_weak(right & !top).select(curl, share);
                let down = (left & !1) + is_weak(left & !(top | right)).select(curl, share);
                let mean = (across >> 1) + (down >> 2) + (down_right >> 2);
                [-mean, across - mean, down - mean, across + down_right - mean]
            },
        );
    }
}
