//! Tilt statistics per patch of unit normals: the count, the sums of the cosine and of the sine of the tilt, and the
//! minimum cosine.
//!
//! Holes of the second input are excluded.

use super::prelude::*;
use crate::settings::Statistics;
use crate::types::{Rect, Size};

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Tilt {
    /// The size of the input.
    size: [i32; 2],
    /// A patch is [`LANES`] texels wide and `patch_height` high, and is centred in each group of `spacing` rows.
    spacing: i32,
    patch_height: i32,
}

impl Tilt {
    pub fn new(size: Size, statistics: Statistics) -> Self {
        // An odd spacing avoids aliasing with periodic patterns.
        let (spacing, patch_height) =
            if statistics == Statistics::Full { (LANES as u32, LANES as i32) } else { ((size.height / 32) | 1, 1) };
        Self { size: size.sides().map(|side| side as i32), spacing: spacing as i32, patch_height }
    }

    /// The patches that `rect` intersects, under [`Statistics::Full`].
    pub fn compute_patch_rect(rect: Rect) -> Rect {
        let side = LANES as i32;
        Span::to_rect(Span::from_rect(rect).map(|span| Span::new(span.start / side, (span.end + side - 1) / side)))
    }

    pub fn compute_output_size(&self) -> Size {
        Size::new((self.size[X] as u32).div_ceil(LANES as u32), (self.size[Y] as u32).div_ceil(self.spacing as u32))
    }
}

impl Stage for Tilt {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "tilt", sources: wgsl!("stages/tilt"), access: AccessPattern::Area([8, 8]) }
    }

    fn map_input_span(&self, _input: usize, axis: usize, output: Span) -> Span {
        let (spacing, length) =
            if axis == X { (LANES as i32, LANES as i32) } else { (self.spacing, self.patch_height) };
        let get_start = |coord: i32| (spacing * coord + (spacing - length) / 2).min(self.size[axis] - 1);
        Span::new(get_start(output.start), (get_start(output.end - 1) + length).min(self.size[axis]))
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, row: OutputRow) {
        let [counts, cosines, sines, min_cosines] = row.output.channels_mut(row.offset);
        let zero = splat(simd, 0);
        for patch in 0..row.texel_count {
            let x = patch * LANES;
            let is_inside =
                create_lane_indices(simd).simd_lt(self.size[X] - (row.coord[X] + patch as i32) * LANES as i32);
            let (mut sums, mut min_cosine) = ([zero; 3], splat(simd, UNIT));
            for y in 0..row.inputs[0].buffer_indices.len() {
                let [normal_x, normal_y, z] = build_array(
                    #[inline(always)]
                    |channel| row.inputs[0].get_line(simd, y, channel),
                );
                let is_valid = is_inside & row.inputs[1].get_line(simd, y, 0).load(x).simd_ne(HOLE);
                let terms = [zero + 1, z.load(x), compute_length([normal_x.load(x), normal_y.load(x), zero])];
                for (sum, term) in sums.iter_mut().zip(terms) {
                    *sum += is_valid.select(term, zero);
                }
                min_cosine = is_valid.select(min_cosine.min(z.load(x)), min_cosine);
            }
            (counts[patch], cosines[patch]) = (sums[0].reduce_sum(), sums[1].reduce_sum());
            (sines[patch], min_cosines[patch]) = (sums[2].reduce_sum(), min_cosine.reduce_min());
        }
    }
}
