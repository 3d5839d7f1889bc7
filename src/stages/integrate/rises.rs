//! The rises from each texel to its right and its lower neighbour.
//!
//! A rise is the mean of the two slopes, sharpened along the axis and across it. That undoes the smoothing of a 3×3
//! gradient kernel and of the mean itself, to second order. Next to a hole, whose slope counts as 0, it is not sharpened.

use super::pack_rise;
use crate::stages::prelude::*;
use crate::types::{Edge, PlaneDescriptor};

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Rises {
    /// The last column and the last row, whose rises are weak, or −1 for an axis that wraps.
    border: [i32; 2],
    padding: [i32; 2],
}

impl Rises {
    pub fn new(slopes: PlaneDescriptor) -> Self {
        let border = [X, Y].map(|axis| if slopes.edge[axis] == Edge::Wrap { -1 } else { slopes.side(axis) - 1 });
        Self { border, padding: [0; 2] }
    }
}

/// `inner` are the slopes at both ends, `outer` the next ones along the axis, and `sides` those beside both ends.
#[inline(always)]
fn compute_rise<S: Simd>(
    inner: [Lanes<S>; 2],
    outer: [Lanes<S>; 2],
    sides: [Lanes<S>; 4],
    is_border: Mask<S>,
) -> Lanes<S> {
    let inner_min = inner[0].min(inner[1]);
    let min = inner_min.min(outer[0].min(outer[1])).min(sides[0].min(sides[1]).min(sides[2].min(sides[3])));
    // The shift discards `HOLE`, which is the sign bit alone.
    let mean = (inner[0] + inner[1]) << 4;
    let side_sum = sides[0] + sides[1] + sides[2] + sides[3];
    let sharpened = (inner[0] + inner[1]) * 26 - ((outer[0] + outer[1] + side_sum) << 2) + side_sum;
    pack_rise::<S, 5>(min.simd_eq(HOLE).select(mean, sharpened), inner_min.simd_eq(HOLE) | is_border)
}

impl Stage for Rises {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "rises",
            sources: wgsl!("stages/integrate/rise", "stages/integrate/rises"),
            access: AccessPattern::Area([16, 8]),
        }
    }

    fn map_input_span(&self, _input: usize, _axis: usize, output: Span) -> Span {
        Span::new(output.start - 1, output.end + 2)
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.5
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [left, y] = row.coord;
        let [above, level, below] = row.inputs[0].get_lines(simd, 0);
        row.fill_channel(
            X,
            #[inline(always)]
            |x| {
                let sides = [above.load(x + 1), above.load(x + 2), below.load(x + 1), below.load(x + 2)];
                let is_border = create_lane_indices(simd).simd_eq(self.border[X] - left - x as i32);
                [compute_rise(
                    [level.load(x + 1), level.load(x + 2)],
                    [level.load(x), level.load(x + 3)],
                    sides,
                    is_border,
                )]
            },
        );
        let ([above, level, below, last], is_border) =
            (row.inputs[0].get_lines(simd, 1), splat(simd, y).simd_eq(self.border[Y]));
        row.fill_channel(
            Y,
            #[inline(always)]
            |x| {
                let sides = [level.load(x), below.load(x), level.load(x + 2), below.load(x + 2)];
                let outer = [above.load(x + 1), last.load(x + 1)];
                [compute_rise([level.load(x + 1), below.load(x + 1)], outer, sides, is_border)]
            },
        );
    }
}
