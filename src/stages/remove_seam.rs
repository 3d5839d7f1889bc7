//! Removes the height difference across the wrap seam of one axis, by moving both sides towards each other.
//!
//! The inputs are the heights, their [`SeamStep`](super::seam_step::SeamStep) and increasingly wide blurs of it. Each
//! frequency band of the step is faded out over its own radius r, by (1 − d / r)² at the distance d from the seam. No
//! texture is copied, so there is no ghosting. Holes are preserved.

use super::prelude::*;

/// The number of inputs after the heights.
pub(crate) const BAND_COUNT: usize = 4;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct RemoveSeam {
    /// The radius of each band, in half texels.
    radii: [i32; BAND_COUNT],
    /// 2^30 / `radii`, rounded down.
    reciprocals: [i32; BAND_COUNT],
    axis: i32,
    /// The plane's length along the axis.
    side: i32,
    padding: [i32; 2],
}

impl RemoveSeam {
    /// `radii` are in texels, and in ascending order.
    pub fn new(axis: usize, side: i32, radii: [f64; BAND_COUNT]) -> Self {
        let radii = radii.map(|radius| (libm::round(2.0 * radius) as i32).max(1));
        Self { radii, reciprocals: radii.map(|radius| (1 << 30) / radius), axis: axis as i32, side, padding: [0; 2] }
    }
}

impl Stage for RemoveSeam {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "remove_seam", sources: wgsl!("stages/remove_seam"), access: AccessPattern::Area([32, 4]) }
    }

    fn map_input_span(&self, input: usize, axis: usize, output: Span) -> Span {
        if input > 0 && axis == self.axis as usize { Span::new(0, 1) } else { output }
    }

    fn estimate_cost_ns(&self) -> f64 {
        1.0
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let (heights, [left, y]) = (row.inputs[0].get_line(simd, 0, 0), row.coord);
        let steps: [_; BAND_COUNT] = build_array(|band| row.inputs[1 + band].get_values(0, 0));
        let is_horizontal = self.axis as usize == X;
        row.fill(
            #[inline(always)]
            |x| {
                let [first, last] =
                    if is_horizontal { [0, LANES - 1].map(|lane| left + (x + lane) as i32) } else { [y; 2] };
                let min_distance = 2 * first.min(self.side - 1 - last) + 1;
                let coord = if is_horizontal { create_lane_indices(simd) + (left + x as i32) } else { splat(simd, y) };
                let mirrored_coord = -coord + (self.side - 1);
                let distance = (coord.min(mirrored_coord) << 1) + 1;
                let (mut correction, mut coarser_step) = (splat(simd, 0), splat(simd, 0));
                for (band, values) in steps.iter().enumerate().rev() {
                    // This band and the finer ones have faded out.
                    if min_distance >= self.radii[band] {
                        break;
                    }
                    let step = if is_horizontal { splat(simd, values[0]) } else { Line::new(simd, values).load(x) };
                    let ramp = (-distance + self.radii[band]).max(0) * self.reciprocals[band];
                    correction += multiply_fraction(step - coarser_step, multiply_fraction(ramp, ramp));
                    coarser_step = step;
                }
                let height = heights.load(x);
                let level = height + coord.simd_lt(mirrored_coord).select(-correction, correction);
                [height.simd_eq(HOLE).select(height, level.max(0).min(FULL_SCALE))]
            },
        );
    }
}
