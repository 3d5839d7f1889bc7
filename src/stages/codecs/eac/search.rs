//! Selects the palette of one channel of an EAC block.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::palette::{MAX_VALUE, Palette, expand_codes, pack_table};
use super::seeds::{Pair, Seed};
use crate::stages::codecs::texels::{Texels, splat_halves};

/// The table with the six consecutive modifiers from -3 to 2.
const CONSECUTIVE_TABLE: u32 = pack_table(13);
/// The largest code range that [`CONSECUTIVE_TABLE`] encodes losslessly.
pub(super) const MAX_NARROW_RANGE: i32 = 5;
/// The largest code range that a multiplier of 0 covers.
const MAX_FINE_RANGE: i32 = 2;

/// Returns the palette with the least error among `seeds`. A multiplier of 0 is used only where `allows_fine_steps`.
#[simd]
pub(super) fn fit_palette<S: Simd>(
    simd: S,
    codes: &Texels<S>,
    seeds: &[Seed],
    allows_fine_steps: S::mask32s,
) -> Palette<S> {
    let (low, high) = codes.compute_bounds();
    let range = high - low;
    let mut best = fit_narrow_block::<S>(low, high, allows_fine_steps);
    let is_wide = range.simd_gt(MAX_NARROW_RANGE);
    if !is_wide.any_true() {
        return best;
    }
    let mut values = [S::i16s::splat(simd, 0); 8];
    for (value, &code) in values.iter_mut().zip(&codes.0) {
        *value = expand_codes::<S>(code);
    }
    // The seeds are for blocks whose mean is below the middle of their range, and are mirrored for the others.
    let is_mirrored = codes.sum().simd_gt((low + high) << 3);
    let middle = (low + high + 1) << 5;
    let middle = splat_halves::<S>(is_mirrored.select(middle - 1, middle)).cast_signed();
    let signed_range = splat_halves::<S>(is_mirrored.select(-range & 0xffff, range)).cast_signed();
    let range = splat_halves::<S>(range).cast_signed();
    let has_extremes = (low.simd_eq(0) | high.simd_eq(255)).any_true();
    let mut min_error = is_wide.select(S::i32s::splat(simd, i32::MAX), S::i32s::splat(simd, i32::MIN));
    for seed in seeds {
        let multiplier = ((range * splat_pair(simd, seed.gain) + 256) >> 9).max(1).min(15);
        let base = ((middle + (multiplier << 5) + signed_range * splat_pair(simd, seed.offset)) >> 6).max(0).min(255);
        let (squared_sum, sum) = if has_extremes {
            sum_residuals::<S, true>(&values, base, multiplier, seed)
        } else {
            sum_residuals::<S, false>(&values, base, multiplier, seed)
        };
        let (base, multiplier) = (base.bitcast::<S::i32s>() >> 16, multiplier.bitcast::<S::i32s>() >> 16);
        // Adds the mean residual to the base codeword, whose unit is 8. The error follows from the two sums.
        let refined_base = (base + ((sum + 64) >> 7)).max(0).min(255);
        let shift = refined_base - base;
        let error = squared_sum + ((shift * ((shift << 6) - sum)) << 4);
        best.0 =
            error.simd_lt(min_error).select(Palette::<S>::new(refined_base, multiplier, seed.table_bits).0, best.0);
        min_error = min_error.min(error);
    }
    best
}

/// The palette of a block whose range is at most [`MAX_NARROW_RANGE`]. Its texels decode to their codes, whether a
/// decoder rounds or truncates to 8 bits.
///
/// With a multiplier of 1, an entry lies 4 units above 8 × code, and the exact value 0 to 7 units. A multiplier of 0
/// removes that bias, with the table whose modifiers are nearest to the bias and to 8 units on either side of it.
#[inline(always)]
fn fit_narrow_block<S: Simd>(low: S::i32s, high: S::i32s, allows_fine_steps: S::mask32s) -> Palette<S> {
    let zero = S::i32s::splat(low.token(), 0);
    let middle = (low + high + 1) >> 1;
    // The distance of the bias from -1/2, rounded down.
    let bias = ((middle * 7 + 255) >> 8) - 4;
    let distance = bias.max(-bias - 1);
    let table_bits = distance.simd_eq(1).select(zero + pack_table(11) as i32, zero + pack_table(7) as i32);
    let fine = middle | distance.simd_eq(0).select(zero + CONSECUTIVE_TABLE as i32, table_bits);
    let is_fine = low.simd_eq(high) | ((high - low).simd_le(MAX_FINE_RANGE) & distance.simd_gt(0));
    let coarse = Palette::<S>::new((low + 3).min(255), zero + 1, CONSECUTIVE_TABLE);
    Palette((allows_fine_steps & is_fine).select(fine, coarse.0))
}

/// The sum of squares, and the sum, of each value minus its nearest entry. `HAS_EXTREMES` must be true if a value is 0
/// or [`MAX_VALUE`], which an entry beyond that limit encodes exactly, because a decoder clamps.
#[inline(always)]
fn sum_residuals<S: Simd, const HAS_EXTREMES: bool>(
    values: &[S::i16s; 8],
    base: S::i16s,
    multiplier: S::i16s,
    seed: &Seed,
) -> (S::i32s, S::i32s) {
    let simd = base.token();
    // The palette is symmetric about `centre`, so only the four distances from it are compared.
    let centre = (base << 3) + 4 - (multiplier << 2);
    let (mut radii, mut thresholds) = ([multiplier; 4], [multiplier; 3]);
    for (scaled, &pair) in radii.iter_mut().zip(&seed.radii).chain(thresholds.iter_mut().zip(&seed.thresholds)) {
        *scaled *= splat_pair(simd, pair);
    }
    let (mut squared_sum, mut sum) = (S::i32s::splat(simd, 0), S::i16s::splat(simd, 0));
    for &value in values {
        let mut position = value - centre;
        if HAS_EXTREMES {
            position = value.simd_eq(0).select(position.min(-radii[3]), position);
            position = value.simd_eq(MAX_VALUE).select(position.max(radii[3]), position);
        }
        // The complement of a negative position is its magnitude minus 1. The second complement cancels that 1.
        let sign = position >> 15;
        let distance = position ^ sign;
        let mut radius = radii[0];
        for index in 0..3 {
            radius = distance.simd_gt(thresholds[index]).select(radii[index + 1], radius);
        }
        let residual = (distance - radius) ^ sign;
        squared_sum += residual.pairwise_dot_product(residual);
        sum += residual;
    }
    (squared_sum, sum.pairwise_widening_add())
}

#[inline(always)]
fn splat_pair<S: Simd>(simd: S, pair: Pair) -> S::i16s {
    S::i32s::splat(simd, bytemuck::cast(pair)).bitcast()
}
