//! The height of a bevel of radius r: √(r² − (r − d)²), where d is the Euclidean distance to the nearest hole.
//!
//! The input is the squared [`ColumnDistance`](super::column_distance::ColumnDistance) of each column. Holes are
//! preserved.

use super::copy_cells::CellLayout;
use super::prelude::*;
use crate::settings::Shaping;
use crate::types::Size;

/// The number of columns that the CPU searches in each direction between early-exit tests.
const SEARCH_BATCH: usize = 8;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Bevel {
    /// The squared distance at and beyond which the surface is flat.
    max_squared_distance: i32,
    /// The number of columns to search in each direction: a multiple of [`SEARCH_BATCH`].
    search_radius: i32,
    /// In fixed point, with `fraction_bits` chosen to put it in 2^23..=2^24.
    radius: i32,
    fraction_bits: u32,
    /// The plane's size if every texel outside it counts as a hole, otherwise 0.
    border_size: [i32; 2],
    /// The positions at which that border repeats, in an atlas.
    cell_pitch: [i32; 2],
    cell_offset: [i32; 2],
    padding: [i32; 2],
}

impl Bevel {
    pub fn new(radius: f64, border_size: Option<Size>) -> Self {
        // The minimum distance to a hole is 1, so every smaller radius gives the same shape.
        let radius = radius.max(1.0);
        let (fraction, exponent) = libm::frexp(radius);
        Self {
            max_squared_distance: libm::ceil(radius * radius) as i32,
            search_radius: (libm::ceil(radius) as usize - 1).next_multiple_of(SEARCH_BATCH) as i32,
            radius: libm::round(libm::ldexp(fraction, 24)) as i32,
            fraction_bits: (24 - exponent) as u32,
            border_size: border_size.map_or([0; 2], |size| size.sides().map(|side| side as i32)),
            cell_pitch: [i32::MAX; 2],
            cell_offset: [0; 2],
            padding: [0; 2],
        }
    }

    /// The stage for a plane that holds every cell of an atlas.
    pub fn with_cell_layout(self, CellLayout { pitch, offset }: CellLayout) -> Self {
        Self { cell_pitch: pitch, cell_offset: offset, ..self }
    }

    /// The output on the flat top of the bevel, in units of [`FULL_SCALE`]: 1 to 2.
    pub fn compute_max_height(&self) -> f64 {
        f64::from(2 * self.radius) / f64::from(FULL_SCALE)
    }

    /// An upper bound on the squared distance to search, for the vector that starts at column `x` of row `y`.
    #[inline(always)]
    fn compute_search_bound<S: Simd>(&self, simd: S, x: i32, y: i32) -> Lanes<S> {
        if self.border_size[X] == 0 {
            return splat(simd, self.max_squared_distance);
        }
        let [x, y] = [X, Y].map(|axis| ([x, y][axis] - self.cell_offset[axis]) % self.cell_pitch[axis]);
        let mut x = create_lane_indices(simd) + x;
        while x.simd_ge(self.cell_pitch[X]).any_true() {
            x = x.simd_ge(self.cell_pitch[X]).select(x - self.cell_pitch[X], x);
        }
        let border_distance =
            (x + 1).min(-x + self.border_size[X]).min((y + 1).min(self.border_size[Y] - y).min(self.search_radius + 1));
        (border_distance * border_distance).min(self.max_squared_distance)
    }

    /// The squared distance to the nearest hole, for the vector that starts at index `search_radius` of `columns`.
    #[inline(always)]
    fn find_min_squared_distance<S: Simd>(&self, simd: S, columns: &[i32], bound: Lanes<S>) -> Lanes<S> {
        let centre = self.search_radius as usize;
        let (mut min_squared_distance, mut searched_count) = (Line::new(simd, columns).load(centre).min(bound), 0);
        while searched_count < centre
            && min_squared_distance.simd_gt(((searched_count + 1) * (searched_count + 1)) as i32).any_true()
        {
            let left = Line::new(simd, &columns[centre - searched_count - SEARCH_BATCH..][..SEARCH_BATCH + LANES]);
            let right = Line::new(simd, &columns[centre + searched_count..][..SEARCH_BATCH + LANES]);
            for (tap, &square) in (1..=SEARCH_BATCH).zip(&SQUARES[searched_count + 1..][..SEARCH_BATCH]) {
                min_squared_distance =
                    min_squared_distance.min(left.load(SEARCH_BATCH - tap).min(right.load(tap)) + square);
            }
            searched_count += SEARCH_BATCH;
        }
        min_squared_distance
    }

    #[inline(always)]
    fn compute_profile<S: Simd>(&self, square: Lanes<S>) -> Lanes<S> {
        let scale = (1 << self.fraction_bits) as f32;
        let distance =
            correct_sqrt(to_floats(square) * (scale * scale), (square << self.fraction_bits) << self.fraction_bits);
        let complement = -distance + 2 * self.radius;
        correct_sqrt(to_floats(distance) * to_floats(complement), distance * complement)
    }
}

/// The square of every search distance.
static SQUARES: [i32; Shaping::MAX_BEVEL as usize + 1] = {
    let (mut squares, mut distance) = ([0; _], 0);
    while distance <= Shaping::MAX_BEVEL as usize {
        squares[distance] = (distance * distance) as i32;
        distance += 1;
    }
    squares
};

impl Stage for Bevel {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "bevel", sources: wgsl!("stages/bevel"), access: AccessPattern::Area([32, 4]) }
    }

    fn map_input_span(&self, _input: usize, axis: usize, output: Span) -> Span {
        output.expand(if axis == X { self.search_radius } else { 0 })
    }

    fn get_period(&self) -> Option<i32> {
        Some(1)
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.3 + 0.01 * f64::from(self.search_radius)
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let (columns, [left, y]) = (row.inputs[0].get_values(0, 0), row.coord);
        row.fill(
            #[inline(always)]
            |x| {
                let square = self.find_min_squared_distance(
                    simd,
                    &columns[x..],
                    self.compute_search_bound(simd, left + x as i32, y),
                );
                let bevel_height = square
                    .simd_lt(self.max_squared_distance)
                    .select(self.compute_profile(square), splat(simd, self.radius));
                [square.simd_eq(0).select(splat(simd, HOLE), bevel_height << 1)]
            },
        );
    }
}
