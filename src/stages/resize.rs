//! Resizes a plane without holes along one axis.
//!
//! The weight of an input texel is the integral of a kernel over that texel, so the weights add up to exactly 1. To
//! minify, the kernel is a tent whose radius is one output texel. To magnify, it is a box of one input texel, which
//! gives linear interpolation.

use super::prelude::*;
use crate::settings::CellGrid;

/// The maximum ratio of the input's side to the output's.
pub(crate) const MAX_RATIO: u32 = 32;
const MAX_TAP_COUNT: usize = 2 * MAX_RATIO as usize + 1;

/// Output texel i is centred at input coordinate `start + i × step`, in 32.32 fixed point.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Resize {
    start_integer: i32,
    start_fraction: u32,
    step_integer: i32,
    step_fraction: u32,
    axis: i32,
    channel_count: i32,
    /// The number of taps on each side of the texel that contains the centre.
    radius: i32,
    /// The reciprocal of the tent's radius in Q30, or 0 to magnify.
    tent_scale: i32,
    /// The cells of an atlas start at `cells_start + i × cell_period`, and end at `cells_end` or before. Taps are clamped
    /// to the cell or the gutter that contains the centre. `cell_period` is 0 for any other plane.
    cells_start: i32,
    cells_end: i32,
    cell_side: i32,
    cell_period: i32,
}

impl Resize {
    /// `input_side` must be at most [`MAX_RATIO`] times `output_side`.
    pub fn new(axis: usize, input_side: u32, output_side: u32, channel_count: usize, grid: Option<CellGrid>) -> Self {
        let step = (u64::from(input_side) << 32) / u64::from(output_side);
        let tent_scale =
            if input_side > output_side { (u64::from(output_side) << 30) / u64::from(input_side) } else { 0 };
        let [cells_start, cells_end, cell_side, cell_period] = grid.map_or([0; 4], |grid| {
            let (first, last) = (grid.get_span(axis, 0), grid.get_span(axis, grid.counts[axis] - 1));
            [first.start, last.end, first.len() as i32, first.len() as i32 + grid.spacing as i32]
        });
        Self {
            start_integer: (step >> 33) as i32,
            start_fraction: (step >> 1) as u32,
            step_integer: (step >> 32) as i32,
            step_fraction: step as u32,
            axis: axis as i32,
            channel_count: channel_count as i32,
            radius: input_side.div_ceil(output_side) as i32,
            tent_scale: tent_scale as i32,
            cells_start,
            cells_end,
            cell_side,
            cell_period,
        }
    }

    /// The input texel that contains the centre of output texel `coord`.
    #[inline(always)]
    fn map_index(&self, coord: i32) -> i32 {
        let fraction = u64::from(self.start_fraction) + coord as u64 * u64::from(self.step_fraction);
        (self.start_integer + (fraction >> 32) as i32).wrapping_add(coord.wrapping_mul(self.step_integer))
    }

    /// The first and the last input texel that a filter centred in texel `index` may read.
    #[inline(always)]
    fn find_tap_bounds(&self, index: i32) -> [i32; 2] {
        if self.cell_period == 0 {
            return [i32::MIN, i32::MAX];
        }
        if index < self.cells_start {
            return [0, self.cells_start - 1];
        }
        if index >= self.cells_end {
            return [self.cells_end, i32::MAX];
        }
        let start = index - (index - self.cells_start) % self.cell_period;
        let end = start + self.cell_side;
        if index < end { [start, end - 1] } else { [end, start + self.cell_period - 1] }
    }

    /// The kernel's integral up to `distance` input texels from its centre. Both are in Q16.
    #[inline(always)]
    fn integrate_kernel<S: Simd>(&self, simd: S, distance: Lanes<S>) -> Lanes<S> {
        let tail = if self.tent_scale == 0 {
            (-distance.abs() + 0x8000).max(0)
        } else {
            let height = (-multiply_fraction(distance.abs(), splat(simd, self.tent_scale)) + 0x1_0000).max(0) >> 1;
            (height * height + 0x4000) >> 15
        };
        distance.simd_lt(0).select(tail, -tail + 0x1_0000)
    }

    /// Calls `visit` with the input index and the Q16 weight of each tap of the output texels `coords`.
    #[inline(always)]
    fn visit_taps<S: Simd>(&self, simd: S, coords: Lanes<S>, mut visit: impl FnMut(Lanes<S>, Lanes<S>)) {
        let centres = Lanes::from_fn(simd, |lane| self.map_index(coords[lane]));
        let bounds: [_; LANES] = std::array::from_fn(|lane| self.find_tap_bounds(centres[lane]));
        let (first, last) =
            (Lanes::from_fn(simd, |lane| bounds[lane][0]), Lanes::from_fn(simd, |lane| bounds[lane][1]));
        let fraction = shift_unsigned(coords * self.step_fraction as i32 + self.start_fraction as i32, 16);
        let mut previous = splat(simd, 0);
        for offset in -self.radius..self.radius + 1 {
            // Rounding must not make a weight negative.
            let integral = self.integrate_kernel(simd, -fraction + ((offset + 1) << 16)).max(previous);
            visit((centres + offset).max(first).min(last), integral - previous);
            previous = integral;
        }
    }

    #[inline(always)]
    fn resize_columns<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let top = self.map_index(row.coord[Y]) - self.radius;
        let (mut taps, mut tap_count) = ([(0, 0); MAX_TAP_COUNT], 0);
        self.visit_taps(
            simd,
            splat(simd, row.coord[Y]),
            #[inline(always)]
            |indices, weights| {
                taps[tap_count] = ((indices[0] - top) as usize, weights[0]);
                tap_count += usize::from(weights[0] != 0);
            },
        );
        let input = row.inputs[0];
        for channel in 0..self.channel_count as usize {
            let mut lines: [(&[i32], i32); MAX_TAP_COUNT] = [(&[], 0); MAX_TAP_COUNT];
            for (line, &(index, weight)) in lines.iter_mut().zip(&taps[..tap_count]) {
                *line = (input.get_values(index, channel), weight);
            }
            row.fill_channel(
                channel,
                #[inline(always)]
                |x| {
                    let mut sum = WeightedSum { wrapped: splat(simd, 0), high: splat(simd, 0) };
                    for &(values, weight) in &lines[..tap_count] {
                        add_tap(&mut sum, Line::new(simd, values).load(x), splat(simd, weight));
                    }
                    [sum.round()]
                },
            );
        }
    }

    #[inline(always)]
    fn resize_row<S: Simd, const N: usize>(&self, simd: S, mut row: OutputRow) {
        let (left, input) = (row.coord[X], row.inputs[0]);
        let last_coord = left + row.texel_count as i32 - 1;
        let first_index = self.map_index(left) - self.radius;
        let lines: [_; N] = std::array::from_fn(|channel| input.get_values(0, channel));
        row.fill(
            #[inline(always)]
            |x| {
                let mut sums = [WeightedSum { wrapped: splat(simd, 0), high: splat(simd, 0) }; N];
                // Lanes beyond the end of the row would index outside the loaded span.
                let coords = (create_lane_indices(simd) + (left + x as i32)).min(last_coord);
                self.visit_taps(
                    simd,
                    coords,
                    #[inline(always)]
                    |indices, weights| {
                        let indices = indices - first_index;
                        for (sum, line) in sums.iter_mut().zip(&lines) {
                            add_tap(sum, Lanes::from_fn(simd, |lane| line[indices[lane] as usize]), weights);
                        }
                    },
                );
                build_array::<_, N>(
                    #[inline(always)]
                    |channel| sums[channel].round(),
                )
            },
        );
    }
}

#[inline(always)]
fn add_tap<S: Simd>(sum: &mut WeightedSum<S>, values: Lanes<S>, weights: Lanes<S>) {
    sum.wrapped += values * weights;
    sum.high += (values >> 16) * weights;
}

impl Stage for Resize {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "resize",
            sources: wgsl!("stages/resample", "stages/resize"),
            access: AccessPattern::Area([16, 8]),
        }
    }

    fn map_input_span(&self, _input: usize, axis: usize, output: Span) -> Span {
        if axis != self.axis as usize {
            return output;
        }
        Span::new(self.map_index(output.start), self.map_index(output.end - 1) + 1).expand(self.radius)
    }

    fn estimate_cost_ns(&self) -> f64 {
        let tap_cost_ns = if self.axis as usize == X { 0.5 } else { 0.1 };
        tap_cost_ns * f64::from((2 * self.radius + 1) * self.channel_count)
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, row: OutputRow) {
        match (self.axis as usize, self.channel_count) {
            (Y, _) => self.resize_columns(simd, row),
            (_, 1) => self.resize_row::<S, 1>(simd, row),
            (_, 2) => self.resize_row::<S, 2>(simd, row),
            (_, 3) => self.resize_row::<S, 3>(simd, row),
            _ => self.resize_row::<S, 4>(simd, row),
        }
    }
}
