//! The colour block of BC1, BC2 and BC3: three palettes that share their indices.
//!
//! For fixed indices the channels are independent, so the weights affect only the choice of indices. A channel of
//! weight 0 still gets the best endpoints for those indices, which keeps a constant 0 or 255 exact.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::palette::{Moments, Palette, assign_indices, expand_endpoint, quantise_endpoint};
use super::seeds::Seed;
use super::texels::{Texels, divide_truncated, splat_halves};
use crate::types::BlockFormat;

/// The bits per endpoint of each channel.
const ENDPOINT_BITS: [u32; 4] = BlockFormat::Bc1.endpoint_bits();
/// The largest component of the principal axis. The projection of three codes onto it then fits in 15 bits.
const AXIS_SCALE: i32 = 42;

/// Fits the palettes of red, green and blue. `weights` are 0 to 8.
#[simd]
pub(super) fn fit_palettes<S: Simd>(
    simd: S,
    codes: &[Texels<S>; 4],
    weights: [i32; 3],
    seeds: &[Seed],
    palettes: &mut [Palette<S>; 4],
) {
    let zero = S::i32s::splat(simd, 0);
    let normalised = project_texels(simd, codes, weights).normalise_wide();
    let mut best = [(zero, zero); 3];
    let mut min_cost = zero + i32::MAX;
    for &seed in seeds {
        let indices = assign_indices(&normalised, seed);
        let (mut endpoints, mut cost) = (best, zero);
        for channel in 0..3 {
            if weights[channel] > 0 {
                let (first, last, channel_cost) =
                    fit_endpoints(&Moments::new(&indices, &codes[channel]), ENDPOINT_BITS[channel]);
                endpoints[channel] = (first, last);
                cost += channel_cost * weights[channel];
            }
        }
        let is_better = cost.simd_lt(min_cost);
        min_cost = min_cost.min(cost);
        for (best, endpoints) in best.iter_mut().zip(endpoints) {
            *best = (is_better.select(endpoints.0, best.0), is_better.select(endpoints.1, best.1));
        }
    }

    let indices = choose_indices(simd, codes, weights, &best);
    for channel in 0..3 {
        let (mut first, mut last) = best[channel];
        if weights[channel] == 0 {
            (first, last, _) = fit_endpoints(&Moments::new(&indices, &codes[channel]), ENDPOINT_BITS[channel]);
        }
        palettes[channel] = Palette { first, last, step_count: zero + 3, indices };
    }
}

/// Projects each texel onto the block's weighted principal axis, which is computed by power iteration.
#[inline(always)]
fn project_texels<S: Simd>(simd: S, codes: &[Texels<S>; 4], weights: [i32; 3]) -> Texels<S> {
    let zero = S::i32s::splat(simd, 0);
    let channel_sums = [codes[0].sum(), codes[1].sum(), codes[2].sum()];
    let mut covariance = [[zero; 3]; 3];
    for (i, j) in [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)] {
        if weights[i] * weights[j] > 0 {
            covariance[i][j] = (codes[i].dot(&codes[j]) << 4) - channel_sums[i] * channel_sums[j];
            covariance[j][i] = covariance[i][j];
        }
    }
    let [red, green, blue] = [covariance[0][0], covariance[1][1], covariance[2][2]];
    // Entries of at most 256 keep the dividends of the power iteration under 2^24.
    let divisor = (red.max(green).max(blue) >> 8) + 1;
    for (row, weight) in covariance.iter_mut().zip(weights) {
        for entry in row {
            *entry = divide_truncated::<S>(*entry, divisor) * weight;
        }
    }

    let is_green = covariance[1][1].simd_ge(covariance[0][0].max(covariance[2][2]));
    let is_red = !is_green & covariance[0][0].simd_ge(covariance[2][2]);
    let mut axis =
        [is_red.select(zero + 1, zero), is_green.select(zero + 1, zero), (is_red | is_green).select(zero, zero + 1)];
    for _ in 0..3 {
        let mut next = [zero; 3];
        for (next, row) in next.iter_mut().zip(&covariance) {
            *next = row[0] * axis[0] + row[1] * axis[1] + row[2] * axis[2];
        }
        let max_component = next[0].abs().max(next[1].abs()).max(next[2].abs()).max(1);
        for (axis, next) in axis.iter_mut().zip(next) {
            *axis = divide_truncated::<S>(next * AXIS_SCALE, max_component);
        }
    }

    let mut projections = Texels::<S>::splat(simd, 1 << 15);
    for (codes, axis) in codes.iter().zip(axis) {
        for (projection, &code) in projections.0.iter_mut().zip(&codes.0) {
            *projection += code * splat_halves::<S>(axis & 0xffff);
        }
    }
    projections
}

/// Returns one channel's first and last endpoints, as 8-bit codes, and their cost.
///
/// Tries the three values nearest the least-squares first endpoint, each with its optimal last endpoint. This also lets
/// a flat block represent a code between two endpoints, such as green 128 at one third from 125 to 134.
#[inline(always)]
fn fit_endpoints<S: Simd>(moments: &Moments<S>, bits: u32) -> (S::i32s, S::i32s, S::i32s) {
    let zero = S::i32s::splat(moments.sum_k.token(), 0);
    let variance = moments.compute_index_variance();
    let least_squares_first = divide_truncated::<S>(
        (moments.sum_v * moments.sum_kk - moments.sum_k * moments.sum_kv).max(0) << 2,
        variance.max(1),
    );
    let nearest = quantise_endpoint::<S>(variance.simd_eq(0).select(moments.sum_v >> 2, least_squares_first), bits);
    let divisor = moments.sum_kk.max(1);
    let mut best = (zero, zero, zero + i32::MAX);
    for offset in [0, -1, 1] {
        let first = expand_endpoint::<S>((nearest + offset).max(0).min((1 << bits) - 1), bits);
        let quarter_codes = divide_truncated::<S>(
            (first * divisor + (moments.sum_kv - first * moments.sum_k) * 3).max(0) << 2,
            divisor,
        );
        let last = expand_endpoint::<S>(quantise_endpoint::<S>(quarter_codes, bits), bits);
        let cost = moments.compute_cost(first, last - first, 3);
        let is_better = cost.simd_lt(best.2);
        best = (is_better.select(first, best.0), is_better.select(last, best.1), best.2.min(cost));
    }
    best
}

/// The index of the nearest of the four colours to each texel, by weighted distance.
#[inline(always)]
fn choose_indices<S: Simd>(
    simd: S,
    codes: &[Texels<S>; 4],
    weights: [i32; 3],
    endpoints: &[(S::i32s, S::i32s); 3],
) -> Texels<S> {
    let zero = S::i32s::splat(simd, 0);
    let (mut projections, mut squared_length) = ([zero; 16], zero);
    for channel in 0..3 {
        if weights[channel] > 0 {
            let (first, last) = endpoints[channel];
            let direction = (last - first) * weights[channel];
            squared_length += direction * (last - first);
            for (texel, projection) in projections.iter_mut().enumerate() {
                *projection += (codes[channel].get(texel) - first) * (direction * 6);
            }
        }
    }
    let mut indices = Texels::splat(simd, 0);
    for (texel, projection) in projections.into_iter().enumerate() {
        let negated_index = projection.simd_gt(squared_length).to_vector()
            + projection.simd_gt(squared_length * 3).to_vector()
            + projection.simd_gt(squared_length * 5).to_vector();
        indices.set(texel, -negated_index);
    }
    indices
}

/// Packs the block's two words, with the indices of `index_channel`.
/// The greater endpoint is stored first, because the other order makes BC1's fourth entry transparent.
#[inline(always)]
pub(super) fn pack_block<S: Simd>(palettes: &[Palette<S>; 4], index_channel: usize) -> [S::i32s; 2] {
    const FORWARD_THEN_REVERSED: [u8; 16] = [0, 2, 3, 1, 1, 3, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    let [red, green, blue, _] = palettes;
    let zero = S::i32s::splat(red.first.token(), 0);
    let first = ((red.first >> 3) << 11) | ((green.first >> 2) << 5) | (blue.first >> 3);
    let last = ((red.last >> 3) << 11) | ((green.last >> 2) << 5) | (blue.last >> 3);
    let [top_rows, bottom_rows] = palettes[index_channel]
        .indices
        .remap(FORWARD_THEN_REVERSED, first.simd_lt(last).select(zero + 4, zero))
        .pack_fields(2);
    [first.max(last) | (first.min(last) << 16), first.simd_eq(last).select(zero, top_rows | (bottom_rows << 16))]
}
