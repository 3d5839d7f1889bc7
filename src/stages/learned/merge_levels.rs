//! Adds to the activations of the first input those of the second, enlarged by 2 with bilinear interpolation.

use super::{MAX_ACTIVATION, compute_row_bounds, map_group_rows};
use crate::stages::prelude::*;
use crate::types::PlaneDescriptor;

const EVEN_BYTES: i32 = 0x00ff_00ff;
/// The lowest bit of each byte.
const BYTE_ONES: i32 = 0x0101_0101;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct MergeLevels {
    /// Those of the coarse input.
    row_bounds: [i32; 2],
    group_count: i32,
    padding: i32,
}

impl MergeLevels {
    pub fn new(coarse: PlaneDescriptor, group_count: u32) -> Self {
        Self { row_bounds: compute_row_bounds(coarse, group_count), group_count: group_count as i32, padding: 0 }
    }
}

/// Interpolates the even bytes of the nearest texel, the two next nearest and the diagonal one.
#[inline(always)]
fn interpolate_even_bytes<S: Simd>([nearest, beside, above, diagonal]: [Lanes<S>; 4]) -> Lanes<S> {
    let sum = ((nearest & EVEN_BYTES) * 3 + (beside & EVEN_BYTES) + (above & EVEN_BYTES)) * 3 + (diagonal & EVEN_BYTES);
    ((sum + 0x0008_0008) >> 4) & EVEN_BYTES
}

/// The nearest and the next nearest coarse texel of each fine texel from `x` on, in a row whose first is odd or even.
#[inline(always)]
fn load_neighbours<S: Simd>(line: Line<S>, x: usize, is_odd: bool) -> [Lanes<S>; 2] {
    let [first, second, third] = [line.load(x / 2), line.load(x / 2 + 1), line.load(x / 2 + 2)];
    match is_odd {
        true => [first.interleave(second).0, second.interleave(first).0],
        false => [second.interleave(second).0, first.interleave(third).0],
    }
}

impl Stage for MergeLevels {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "merge_levels",
            sources: wgsl!("stages/learned/merge_levels"),
            access: AccessPattern::Area([16, 8]),
        }
    }

    fn map_input_span(&self, input: usize, axis: usize, output: Span) -> Span {
        if input == 0 {
            return output;
        }
        let group_count = if axis == X { 1 } else { self.group_count };
        let [first, last] = [(output.start / group_count - 1) >> 1, ((output.end - 1) / group_count + 1) >> 1];
        if axis == X { Span::new(first, last + 1) } else { map_group_rows([first, last], self.row_bounds, group_count) }
    }

    fn estimate_cost_ns(&self) -> f64 {
        2.0
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let (y, group) = (row.coord[Y] / self.group_count, (row.coord[Y] % self.group_count) as usize);
        let rows = self.map_input_span(1, Y, Span::new(row.coord[Y], row.coord[Y] + 1));
        let (upper, lower) = (group, rows.len() - self.group_count as usize + group);
        let (near_row, far_row) = if y & 1 == 1 { (upper, lower) } else { (lower, upper) };
        let is_odd = row.coord[X] & 1 == 1;
        for word in 0..4 {
            let fine = row.inputs[0].get_line(simd, 0, word);
            let (near, far) =
                (row.inputs[1].get_line(simd, near_row, word), row.inputs[1].get_line(simd, far_row, word));
            row.fill_channel(
                word,
                #[inline(always)]
                |x| {
                    let ([a, b], [c, d]) = (load_neighbours(near, x, is_odd), load_neighbours(far, x, is_odd));
                    let odd_bytes = interpolate_even_bytes([a >> 8, b >> 8, c >> 8, d >> 8]) << 8;
                    let sum = fine.load(x) + (interpolate_even_bytes([a, b, c, d]) | odd_bytes);
                    [(sum | (((sum >> 7) & BYTE_ONES) * MAX_ACTIVATION)) & (BYTE_ONES * MAX_ACTIVATION)]
                },
            );
        }
    }
}
