//! The statistics of a block, and the ranking of modes by the error that those predict.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::super::texels::{Texels, divide_truncated, dot_pairs, splat_halves};
use super::modes::{CLASS_ALPHA, CLASS_COLOUR, DUAL_PLANE, THREE_COLUMNS, THREE_ROWS};
use super::unit_disk::may_exceed;
use super::{Encoder, MAX_ERROR_WEIGHT};

/// The rank after that of the last mode.
pub(super) const NO_RANK: i32 = i32::MAX;
/// A rank holds the estimated error above this many bits, and in them the mode's index within its class.
pub(super) const RANK_INDEX_BITS: u32 = 5;
/// The largest estimate, which keeps every rank under [`NO_RANK`].
const MAX_ESTIMATE: i32 = (1 << 26) - 2;

/// The line that approximates the channels of one weight plane.
#[derive(Clone, Copy)]
pub(super) struct Line<S: Simd> {
    /// Q8, with ±1 in the dominant channel.
    pub direction: [S::i32s; 4],
    /// The error that remains on the line.
    residual: S::i32s,
}

pub(super) struct Analysis<S: Simd> {
    pub class: S::i32s,
    /// The index of the first mode of `class`.
    pub class_start: S::i32s,
    /// 0 for a channel that `class` has no endpoints for. Luminance is in red.
    pub error_weights: [S::i32s; 4],
    /// Whether any lane has a weight for the channel.
    pub is_used: [bool; 4],
    /// Whether the block is constant, and safely inside the unit disk.
    pub is_void_extent: S::mask32s,
    /// The line of a single plane, and that of the first of two planes.
    pub lines: [Line<S>; 2],
    /// The channel of the second plane.
    pub second_channel: S::i32s,
    /// Whether every channel of [`MAX_ERROR_WEIGHT`] is constant.
    is_flat: S::mask32s,
    /// The error of the mean colour.
    variance: S::i32s,
    /// The errors of grids with 3 columns and with 3 rows.
    grid_residuals: [S::i32s; 2],
    /// Whether the ranges are small enough for base and offset endpoints.
    is_narrow: S::mask32s,
}

/// Sets the channel weights, the class and the other fields that depend only on the bounds of the channels.
#[inline(always)]
pub(super) fn classify_block<S: Simd>(simd: S, encoder: &Encoder, codes: &[Texels<S>; 4]) -> Analysis<S> {
    let (zero, all) = (S::i32s::splat(simd, 0), S::mask32s::splat(simd, true));
    let mut chroma = S::u16s::splat(simd, 0);
    for pair in 0..8 {
        chroma |= (codes[0].0[pair] ^ codes[1].0[pair]) | (codes[0].0[pair] ^ codes[2].0[pair]);
    }
    let mut class = (chroma.bitcast::<S::i32s>().simd_ne(0).to_vector() & CLASS_COLOUR) | encoder.required_class;
    let (mut max_range, mut is_flat, mut error_weights, mut bounds) = (zero, all, [zero; 4], [[zero; 2]; 4]);
    for (channel, codes) in codes.iter().enumerate() {
        let (low, high) = codes.compute_bounds();
        (bounds[channel], max_range) = ([low, high], max_range.max(high - low));
        error_weights[channel] += encoder.error_weights[channel];
        if encoder.error_weights[channel] == MAX_ERROR_WEIGHT {
            is_flat &= low.simd_eq(high);
        }
        if channel as i32 == encoder.z_channel {
            // An error in z rotates a normal by the sine of its tilt, whose square is about
            // low × (255 - low) / 2^14. Half of the weight that this implies costs x and y little.
            error_weights[channel] += (low * (-low + 255)) >> 12;
        }
        if channel == 3 {
            class |= low.simd_lt(255).to_vector() & CLASS_ALPHA;
        }
    }
    let mut is_used = [true; 4];
    for (channel, class_bit) in [(1, CLASS_COLOUR), (2, CLASS_COLOUR), (3, CLASS_ALPHA)] {
        let is_stored = (class & class_bit).simd_gt(0);
        error_weights[channel] &= is_stored.to_vector();
        is_used[channel] = is_stored.any_true();
    }
    let mut class_start = zero;
    for (index, start) in (0..).zip(encoder.class_starts) {
        class_start |= class.simd_eq(index).to_vector() & start;
    }
    Analysis {
        class,
        class_start,
        error_weights,
        is_used,
        is_void_extent: max_range.simd_eq(0) & !may_exceed::<S>(encoder, &bounds),
        lines: [Line { direction: [zero; 4], residual: zero + i32::MAX }; 2],
        second_channel: zero,
        is_flat,
        variance: zero,
        grid_residuals: [zero; 2],
        is_narrow: max_range.simd_lt(30),
    }
}

/// Sets the lines, the variance and the grid residuals of `analysis`.
#[simd]
pub(super) fn measure_residuals<S: Simd>(simd: S, codes: &[Texels<S>; 4], analysis: &mut Analysis<S>) {
    let zero = S::i32s::splat(simd, 0);
    let (mut sums, mut covariance, mut max_variance) = ([zero; 4], [[zero; 4]; 4], zero);
    for i in 0..4 {
        if analysis.is_used[i] {
            sums[i] = codes[i].sum();
            for j in 0..=i {
                if analysis.is_used[j] {
                    covariance[i][j] = (codes[i].dot(&codes[j]) << 4) - sums[i] * sums[j];
                }
            }
            // A channel without a weight is constant or a copy of red, so it cannot change the maximum.
            max_variance = max_variance.max(covariance[i][i]);
            analysis.variance += covariance[i][i] * analysis.error_weights[i];
            for (sum, residual) in analysis.grid_residuals.iter_mut().zip(compute_grid_residuals(simd, &codes[i])) {
                *sum += residual * analysis.error_weights[i];
            }
        }
    }
    // Entries of at most 2^14 keep the products of `fit_line` in range.
    let divisor = (max_variance >> 14) + 1;
    for i in 0..4 {
        for j in 0..=i {
            covariance[i][j] = divide_truncated::<S>(covariance[i][j], divisor);
            covariance[j][i] = covariance[i][j];
        }
    }

    // Alpha comes before red, because luminance cannot be the second plane. 4 stands for a single plane.
    for second_channel in (0..=4).rev() {
        let (mut error_weights, mut is_candidate) = (analysis.error_weights, S::mask32s::splat(simd, true));
        if second_channel < 4 {
            is_candidate = error_weights[second_channel].simd_gt(0) & analysis.lines[1].residual.simd_gt(0);
            error_weights[second_channel] = zero;
        }
        if is_candidate.any_true() {
            let mut line = fit_line::<S>(&covariance, &error_weights);
            line.residual *= divisor;
            let best = &mut analysis.lines[usize::from(second_channel < 4)];
            let is_better = is_candidate & line.residual.simd_lt(best.residual);
            best.residual = is_better.select(line.residual, best.residual);
            for (best, component) in best.direction.iter_mut().zip(line.direction) {
                *best = is_better.select(component, *best);
            }
            analysis.second_channel = is_better.select(zero + second_channel as i32, analysis.second_channel);
        }
    }
}

/// The errors of one channel on grids with 3 columns and with 3 rows. Three weights can represent any four values that
/// are orthogonal to (5, -16, 16, -5), whose squared length is about 16 × 32.
#[inline(always)]
fn compute_grid_residuals<S: Simd>(simd: S, codes: &Texels<S>) -> [S::i32s; 2] {
    let zero = S::i32s::splat(simd, 0);
    let (left, right) = ((zero + (5 - (16 << 16))).bitcast(), (zero + (16 - (5 << 16))).bitcast());
    let (pairs, mut sums) = (&codes.0, [zero; 2]);
    for row in 0..4 {
        let product = dot_pairs::<S>(pairs[2 * row], left) + dot_pairs::<S>(pairs[2 * row + 1], right);
        sums[0] += product * product;
    }
    for half in 0..2 {
        let product =
            (pairs[half] - pairs[6 + half]) * splat_halves::<S>(zero + 5) + ((pairs[4 + half] - pairs[2 + half]) << 4);
        sums[1] += dot_pairs::<S>(product, product);
    }
    [sums[0] >> 5, sums[1] >> 5]
}

/// Regresses each channel on the one with the largest weighted variance. The sum of red, green and blue increases along
/// the line, because the other order of the endpoints selects blue contraction.
#[inline(always)]
fn fit_line<S: Simd>(covariance: &[[S::i32s; 4]; 4], error_weights: &[S::i32s; 4]) -> Line<S> {
    let zero = S::i32s::splat(covariance[0][0].token(), 0);
    let (mut trace, mut max_variance, mut pivot, mut pivot_row) = (zero, zero, zero, [zero; 4]);
    for (channel, row) in covariance.iter().enumerate() {
        let variance = row[channel] * error_weights[channel];
        let is_dominant = variance.simd_gt(max_variance);
        (trace, max_variance) = (trace + variance, max_variance.max(variance));
        pivot = is_dominant.select(row[channel], pivot);
        for (pivot_entry, &entry) in pivot_row.iter_mut().zip(row) {
            *pivot_entry = is_dominant.select(entry, *pivot_entry);
        }
    }
    let (mut direction, mut residual) = ([zero; 4], zero);
    for (channel, entry) in pivot_row.into_iter().enumerate() {
        let slope = divide_truncated::<S>(entry << 8, pivot.max(1)) & error_weights[channel].simd_gt(0).to_vector();
        let explained = (slope * ((entry << 9) - slope * pivot)) >> 16;
        residual += (covariance[channel][channel] - explained).max(0) * error_weights[channel];
        direction[channel] = slope;
    }
    let is_descending = (direction[0] + direction[1] + direction[2]).simd_lt(0);
    for component in &mut direction {
        *component = is_descending.select(-*component, *component);
    }
    // The squared cosine of the angle to the dominant channel, in Q6, makes the residual orthogonal to the line.
    let squared_cosine = divide_truncated::<S>(max_variance << 6, (trace - residual).max(1));
    Line { direction, residual: (residual * squared_cosine) >> 6 }
}

/// Returns the lowest rank above `previous_rank`, or [`NO_RANK`].
#[simd]
pub(super) fn find_next_rank<S: Simd>(
    simd: S,
    encoder: &Encoder,
    analysis: &Analysis<S>,
    previous_rank: S::i32s,
) -> S::i32s {
    let zero = S::i32s::splat(simd, 0);
    let [red, green, blue, alpha] = analysis.error_weights;
    let weight_sum = red + green + blue + alpha;
    // Offsets halve the step of the endpoints.
    let endpoint_gain = analysis.is_narrow.select(weight_sum, weight_sum << 2);
    let mut next_rank = zero + NO_RANK;
    for class in 0..4 {
        let is_in_class = analysis.class.simd_eq(class as i32);
        if !is_in_class.any_true() {
            continue;
        }
        let modes = &encoder.modes[encoder.class_starts[class] as usize..encoder.class_ends[class] as usize];
        for (index, mode) in (0..).zip(modes) {
            let mut residual = analysis.lines[usize::from(mode.flags & DUAL_PLANE != 0)].residual;
            let mut estimate = (((analysis.variance - residual) >> 6) * mode.weight_noise) >> 6;
            for (flag, grid_residual) in [THREE_COLUMNS, THREE_ROWS].into_iter().zip(analysis.grid_residuals) {
                if mode.flags & flag != 0 {
                    residual += grid_residual;
                }
            }
            // Endpoint quantisation adds about 10 per squared step in codes, and no step is finer than a code.
            let squared_step = (mode.endpoint_step >> 7).pow(2);
            estimate += residual + (((endpoint_gain * squared_step).max(weight_sum << 8) * 10) >> 8);
            if mode.endpoint_level_count < 256 {
                estimate = analysis.is_flat.select(zero + MAX_ESTIMATE, estimate);
            }
            let rank = (estimate.min(MAX_ESTIMATE) << RANK_INDEX_BITS) | index;
            next_rank = (is_in_class & rank.simd_gt(previous_rank)).select(rank.min(next_rank), next_rank);
        }
    }
    next_rank
}
