//! The weights of one plane: projection onto a line, reduction to the grid, quantisation and infill.
//!
//! A grid is stored as 4 × 4 weights of 0 to 64. If it has 3 columns or rows, the middle one is stored twice.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::super::texels::{Texels, divide_truncated, splat_halves};
use super::modes::LaneModes;

/// The largest factor of a projection. That of four channels then fits in a signed 16-bit value.
const MAX_FACTOR: i32 = 32;

/// Where the lowest and the highest texel map to, in 1/16 of a weight step inwards from weights 0 and 64. Each is a
/// signed 16-bit half, the lowest first.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Seed(i32);

const fn create_seeds<const N: usize>(insets: [(i32, i32); N]) -> [Seed; N] {
    let (mut seeds, mut index) = ([Seed(0); N], 0);
    while index < N {
        seeds[index] = Seed((insets[index].0 & 0xffff) | insets[index].1 << 16);
        index += 1;
    }
    seeds
}

/// In the order of the error that each saves after its predecessors.
#[rustfmt::skip]
pub(super) const SEEDS: [Seed; 16] = create_seeds([
    (0, 0), (-4, -4), (-5, 2), (2, -5), (0, 16), (4, 4), (-7, -1), (-1, -7),
    (16, 0), (-7, -7), (6, -1), (-1, 6), (-2, -2), (-7, 6), (6, -7), (7, 7),
]);

/// Fits the grid of the channels that have a nonzero component in `direction`, which includes their error weights.
/// The grid spans `endpoints` if there are any, and otherwise the texels, by the best of `seeds`.
#[simd]
pub(super) fn fit_grid<S: Simd>(
    simd: S,
    modes: &LaneModes<S>,
    codes: &[Texels<S>; 4],
    direction: &[S::i32s; 4],
    endpoints: Option<&[[S::i32s; 2]; 4]>,
    seeds: &[Seed],
) -> Texels<S> {
    let zero = S::i32s::splat(simd, 0);
    let max_component =
        direction[0].abs().max(direction[1].abs()).max(direction[2].abs()).max(direction[3].abs()).max(1);
    let (mut projections, mut low, mut high) = (Texels::<S>::splat(simd, 0), zero, zero);
    for (channel, &component) in direction.iter().enumerate() {
        if component.simd_ne(0).any_true() {
            let factor = divide_truncated::<S>(component * MAX_FACTOR, max_component);
            for (projection, &code) in projections.0.iter_mut().zip(&codes[channel].0) {
                *projection += code * splat_halves::<S>(factor & 0xffff);
            }
            if let Some(endpoints) = endpoints {
                (low, high) = (low + factor * endpoints[channel][0], high + factor * endpoints[channel][1]);
            }
        }
    }
    let mut values = [zero; 16];
    for (pair_index, pair) in projections.0.into_iter().enumerate() {
        let word: S::i32s = pair.bitcast();
        (values[2 * pair_index], values[2 * pair_index + 1]) = ((word << 16) >> 16, word >> 16);
    }
    reduce_lines::<S>(&mut values, modes.has_three_columns, [1, 4]);
    reduce_lines::<S>(&mut values, modes.has_three_rows, [4, 1]);
    if endpoints.is_none() {
        (low, high) = (values[0], values[0]);
        for &value in &values[1..] {
            (low, high) = (low.min(value), high.max(value));
        }
    }

    // Positions are 0 to 256.
    let range = (high - low).max(1);
    let gain = divide_truncated::<S>(zero + (1 << 23), range);
    for value in &mut values {
        *value = ((*value - low).max(0).min(range) * gain + (1 << 14)) >> 15;
    }
    let mut positions = projections;
    for (pair_index, pair) in positions.0.iter_mut().enumerate() {
        *pair = (values[2 * pair_index] | (values[2 * pair_index + 1] << 16)).bitcast();
    }
    search_seeds(simd, modes, &positions, seeds)
}

/// Replaces each line of four values by the three weights of its least-squares fit, in the lanes that `is_reduced`
/// selects. `strides` are the distances between the values of a line, and between lines.
#[inline(always)]
fn reduce_lines<S: Simd>(values: &mut [S::i32s; 16], is_reduced: S::mask32s, [stride, line_stride]: [usize; 2]) {
    if !is_reduced.any_true() {
        return;
    }
    for line in 0..4 {
        let indices = [0, 1, 2, 3].map(|position| line * line_stride + position * stride);
        let (first, last) = (values[indices[0]], values[indices[3]]);
        // Each inner value is 5/16 of its outer neighbour and 11/16 of the middle weight.
        let (left, right) = ((values[indices[1]] << 4) - first * 5, (values[indices[2]] << 4) - last * 5);
        let (correction, middle) = (((left - right) * 9) >> 10, ((left + right) * 745) >> 14);
        for (index, reduced) in indices.into_iter().zip([first + correction, middle, middle, last - correction]) {
            values[index] = is_reduced.select(reduced, values[index]);
        }
    }
}

/// Quantises `positions` by each seed, and returns the grid that explains most of their variance.
#[inline(always)]
fn search_seeds<S: Simd>(simd: S, modes: &LaneModes<S>, positions: &Texels<S>, seeds: &[Seed]) -> Texels<S> {
    let zero = S::i32s::splat(simd, 0);
    let reciprocal = divide_truncated::<S>((modes.weight_step >> 1) + 8192, modes.weight_step);
    let (rounding, reciprocal) = (splat_halves::<S>((reciprocal >> 1) + 1024), splat_halves::<S>(reciprocal));
    let (step, max_level) =
        (splat_halves::<S>(modes.weight_step), splat_halves::<S>((modes.weight_level_count - 1) >> 1));
    let (half_range, max_weight) = (S::u16s::splat(simd, 1 << 14), S::u16s::splat(simd, 64));
    let position_sum = positions.sum();
    let (mut best, mut max_explained) = (*positions, zero - 1);
    for (seed_index, &Seed(insets)) in seeds.iter().enumerate() {
        let (low_inset, high_inset) = (i32::from(insets as i16), insets >> 16);
        let gain = splat_halves::<S>((modes.weight_step * -(low_inset + high_inset) + (16384 + 64)) >> 7);
        let bias = splat_halves::<S>((modes.weight_step * (2 * low_inset) - 16384) & 0xffff);
        let mut grid = *positions;
        for pair in &mut grid.0 {
            // The ideal weight minus 32, in Q9. Its distance from the nearer end is quantised.
            let centred = (*pair * gain + bias).cast_signed();
            let distance = half_range.saturating_sub(centred.abs().cast_unsigned()) >> 7;
            let weight = (((distance * reciprocal + rounding) >> 11).min(max_level) * step) >> 4;
            *pair =
                centred.simd_lt(0).select(weight.cast_signed(), (max_weight - weight).cast_signed()).cast_unsigned();
        }
        if seeds.len() == 1 {
            return grid;
        }
        let weight_sum = grid.sum();
        let variance = (grid.dot(&grid) << 4) - weight_sum * weight_sum;
        let covariance = (grid.dot(positions) << 4) - weight_sum * position_sum;
        // The error of this Q5 slope affects the result only to second order.
        let slope = divide_truncated::<S>(covariance << 3, (variance >> 2).max(1));
        let mut explained = slope * (((covariance << 6) - slope * variance) >> 2);
        if seed_index == 0 {
            // This seed has whole codes as endpoints, so it wins a tie within that error.
            explained += explained >> 13;
        }
        best.assign_masked(explained.simd_gt(max_explained), &grid);
        max_explained = max_explained.max(explained);
    }
    best
}

/// The weight of each texel, by the bilinear interpolation that the format defines.
#[simd]
pub(super) fn infill_grid<S: Simd>(simd: S, modes: &LaneModes<S>, grid: &Texels<S>) -> Texels<S> {
    if !(modes.has_three_columns | modes.has_three_rows).any_true() {
        return *grid;
    }
    // The factors, in sixteenths, of the nearest weight in an outer column, an outer row and a corner.
    let (horizontal, vertical) = (modes.has_three_columns.to_vector() & 5, modes.has_three_rows.to_vector() & 5);
    let diagonal = splat_halves::<S>((horizontal * vertical + 8) >> 4);
    let (horizontal, vertical) = (splat_halves::<S>(horizontal) - diagonal, splat_halves::<S>(vertical) - diagonal);
    let own = S::u16s::splat(simd, 16) - horizontal - vertical - diagonal;
    let mut outer_columns = *grid;
    for (pair_index, pair) in outer_columns.0.iter_mut().enumerate() {
        let word: S::i32s = pair.bitcast();
        *pair = splat_halves::<S>(if pair_index.is_multiple_of(2) { word & 0xffff } else { word >> 16 });
    }
    let mut weights = *grid;
    for (pair_index, pair) in weights.0.iter_mut().enumerate() {
        let outer_index = pair_index / 4 * 6 + pair_index % 2;
        let own_row = *pair * own + outer_columns.0[pair_index] * horizontal;
        *pair = (own_row + grid.0[outer_index] * vertical + outer_columns.0[outer_index] * diagonal + 8) >> 4;
    }
    weights
}
