//! The fields of a UASTC block from which a transcoder builds ETC1 and ETC2 alpha blocks without a search.
//!
//! For ETC1 the transcoder takes each half block's mean as its base colour, and chooses indices by luma. The hints give
//! the direction of the split, the precision of the base colours, an offset to them (the bias), and the modifier tables.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::eac::MODIFIERS as EAC_MODIFIERS;
use super::texels::{Texels, divide_truncated, dot_pairs, splat_halves};
use crate::types::Quality;

/// The small and the large magnitude of each ETC1 modifier table.
const ETC1_MODIFIERS: [[i32; 2]; 8] = [[2, 8], [5, 17], [9, 29], [13, 42], [18, 60], [24, 80], [33, 106], [47, 183]];
/// The transcoder's weights of red, green and blue, in 1/256.
const LUMA_WEIGHTS: [i32; 3] = [54, 183, 19];
/// The biases whose base-3 digits, less 1, are the offsets of red, green and blue in both half blocks.
const BIASES: [u32; 14] = [13, 22, 4, 0, 26, 12, 14, 16, 9, 17, 1, 3, 23, 25];
/// EAC's tables, most useful first.
const ALPHA_TABLE_ORDER: [usize; 16] = [13, 14, 11, 8, 2, 15, 6, 7, 9, 12, 10, 5, 4, 1, 3, 0];
/// A transcoder ignores the hint if alpha is constant, but the multiplier must not be 0.
const CONSTANT_ALPHA_HINT: i32 = 0x10;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct HintSearch {
    /// The error weights of red, green and blue. Their sum is 256.
    weights: [i32; 3],
    /// One bit for each bias to try.
    biases: u32,
    /// The four non-negative modifiers of an EAC table in increasing order, then its index, with four bits each.
    alpha_tables: [u32; 16],
    alpha_table_count: u32,
    padding: [u32; 3],
}

impl HintSearch {
    pub fn new(quality: Quality, [red, green, blue, _]: [i32; 4]) -> Self {
        let [red, blue] = [red, blue].map(|weight| 256 * weight / (red + green + blue));
        let (bias_count, alpha_table_count) = match quality {
            Quality::Fast => (5, 4),
            Quality::Normal => (BIASES.len(), 8),
            Quality::Best => (BIASES.len(), 16),
        };
        Self {
            weights: [red, 256 - red - blue, blue],
            biases: BIASES[..bias_count].iter().map(|bias| 1 << bias).sum(),
            alpha_table_count,
            padding: [0; 3],
            alpha_tables: ALPHA_TABLE_ORDER.map(|table| EAC_MODIFIERS[table] | ((table as u32) << 16)),
        }
    }
}

/// Red, green and blue of each half block.
type HalfColours<S> = [[<S as Simd>::i32s; 3]; 2];

/// The half block that a pair of texels is in: left and right, or with `flip` 1 top and bottom.
#[inline(always)]
fn get_half(pair_index: usize, flip: usize) -> usize {
    if flip == 0 { pair_index % 2 } else { pair_index / 4 }
}

/// Returns the flip bit, the differential bit, the two table indices and, where `has_bias`, the bias.
#[simd]
pub(super) fn search_etc1_hints<S: Simd>(
    simd: S,
    search: &HintSearch,
    decoded: &[Texels<S>; 4],
    has_bias: S::mask32s,
) -> S::i32s {
    let zero = S::i32s::splat(simd, 0);
    let (lumas, means) = (mix_texels(decoded, LUMA_WEIGHTS), mix_texels(decoded, search.weights));
    let (mut best_hints, mut min_cost) = (zero, zero + i32::MAX);
    for flip in 0..2 {
        let mut sums = [[zero; 3]; 2];
        let mut is_differential = S::mask32s::splat(simd, true);
        for channel in 0..3 {
            for (pair_index, &pair) in decoded[channel].0.iter().enumerate() {
                sums[get_half(pair_index, flip)][channel] += dot_pairs::<S>(pair, S::u16s::splat(simd, 1));
            }
            let difference =
                quantise_sum::<S>(sums[1][channel], zero + 31) - quantise_sum::<S>(sums[0][channel], zero + 31);
            is_differential &= difference.simd_ge(-4) & difference.simd_le(3);
        }
        let (bias, bases) = select_bases(simd, search, &sums, is_differential, has_bias);

        // The cost is 256 times the weighted squared error, less the texels' sum of squares.
        let (mut hints, mut cost) = ((bias << 8) | (is_differential.to_vector() & 2) | flip as i32, zero);
        for half in 0..2 {
            for channel in 0..3 {
                let base = bases[half][channel];
                cost += base * ((base << 3) - (sums[half][channel] << 1)) * search.weights[channel];
            }
            let base_luma = splat_halves::<S>(mix_colour::<S>(bases[half], LUMA_WEIGHTS));
            let base_mean = splat_halves::<S>(mix_colour::<S>(bases[half], search.weights));
            // For each texel: its distance from the base in luma, and twice its mean residual in that direction.
            let mut residuals = [(base_luma, base_luma); 4];
            for (residual, pair) in residuals.iter_mut().zip((0..8).filter(|&pair| get_half(pair, flip) == half)) {
                let (luma, mean) = (lumas.0[pair], (means.0[pair] - base_mean) << 1);
                *residual =
                    (luma.max(base_luma) - luma.min(base_luma), luma.simd_lt(base_luma).select(!mean + 1, mean));
            }
            let mut min_key = zero + i32::MAX;
            for (table, [small, large]) in ETC1_MODIFIERS.into_iter().enumerate() {
                let mut table_cost = zero;
                let magnitudes = [S::u16s::splat(simd, small as u16), S::u16s::splat(simd, large as u16)];
                for (distance, mean) in residuals {
                    let modifier = distance.simd_gt((small + large) as u16 / 2).select(magnitudes[1], magnitudes[0]);
                    table_cost += dot_pairs::<S>(modifier, modifier - mean);
                }
                min_key = min_key.min((table_cost << 3) | table as i32);
            }
            hints |= (min_key & 7) << (2 + 3 * half as u32);
            cost += (min_key >> 3) << 8;
        }
        best_hints = cost.simd_lt(min_cost).select(hints, best_hints);
        min_cost = min_cost.min(cost);
    }
    best_hints
}

/// The rounded mean of red, green and blue, with `weights` in 1/256.
#[inline(always)]
fn mix_texels<S: Simd>(decoded: &[Texels<S>; 4], [red, green, blue]: [i32; 3]) -> Texels<S> {
    let mut mixed = decoded[0];
    for (index, pair) in mixed.0.iter_mut().enumerate() {
        *pair =
            (*pair * red as u16 + decoded[1].0[index] * green as u16 + decoded[2].0[index] * blue as u16 + 128) >> 8;
    }
    mixed
}

/// As [`mix_texels`], for one colour.
#[inline(always)]
fn mix_colour<S: Simd>(colour: [S::i32s; 3], weights: [i32; 3]) -> S::i32s {
    (colour[0] * weights[0] + colour[1] * weights[1] + colour[2] * weights[2] + 128) >> 8
}

/// Rounds the sum of eight codes to a base colour from 0 to `max_value`.
#[inline(always)]
fn quantise_sum<S: Simd>(sum: S::i32s, max_value: S::i32s) -> S::i32s {
    divide_truncated::<S>(sum * max_value + 1020, S::i32s::splat(sum.token(), 2040))
}

/// Returns the bias that puts the base colours nearest to the means, and those colours. An error that all channels
/// share counts a quarter, since the modifiers can offset it.
#[simd]
fn select_bases<S: Simd>(
    simd: S,
    search: &HintSearch,
    sums: &HalfColours<S>,
    is_differential: S::mask32s,
    has_bias: S::mask32s,
) -> (S::i32s, HalfColours<S>) {
    let zero = S::i32s::splat(simd, 0);
    let max_value = is_differential.select(zero + 31, zero + 15);
    // By digit. At either end of the range, the transcoder offsets from the next value inward.
    let mut options = [*sums; 3];
    for half in 0..2 {
        for channel in 0..3 {
            let value = quantise_sum::<S>(sums[half][channel], max_value);
            for (digit, colours) in options.iter_mut().enumerate() {
                let value = has_bias.select(value.max(1).min(max_value - 1) + (digit as i32 - 1), value);
                colours[half][channel] = is_differential.select((value * 33) >> 2, value * 17);
            }
        }
    }
    let (mut best_bias, mut best_bases, mut min_cost) = (zero, *sums, zero + i32::MAX);
    for bias in (0..27).filter(|bias| search.biases & (1 << bias) != 0) {
        let (mut bases, mut cost) = (*sums, zero);
        for half in 0..2 {
            let mut shared_error = zero;
            for (channel, digit) in [bias % 3, bias / 3 % 3, bias / 9].into_iter().enumerate() {
                bases[half][channel] = options[digit][half][channel];
                let error = (bases[half][channel] << 3) - sums[half][channel];
                let weighted = error * search.weights[channel];
                (cost, shared_error) = (cost + error * weighted, shared_error + weighted);
            }
            cost -= (shared_error >> 5) * (shared_error >> 5) * 3;
        }
        let is_better = cost.simd_lt(min_cost);
        (best_bias, min_cost) = (is_better.select(zero + bias as i32, best_bias), min_cost.min(cost));
        for (best, &base) in best_bases.as_flattened_mut().iter_mut().zip(bases.as_flattened()) {
            *best = is_better.select(base, *best);
        }
    }
    (has_bias.select(best_bias, zero), best_bases)
}

/// The ETC1 block of a solid colour: the differential bit, the table index, the selector and a 5-bit base colour.
#[simd]
pub(super) fn search_solid_etc1_hints<S: Simd>(simd: S, search: &HintSearch, colour: [S::i32s; 3]) -> S::i32s {
    let zero = S::i32s::splat(simd, 0);
    let (mut best_hints, mut min_cost) = (zero, zero + i32::MAX);
    for (table, [small, large]) in ETC1_MODIFIERS.into_iter().enumerate().take(4) {
        for (selector, modifier) in [-large, -small, small, large].into_iter().enumerate() {
            let (mut hints, mut cost) = (zero + (1 | (table << 1) | (selector << 4)) as i32, zero);
            for (channel, &code) in colour.iter().enumerate() {
                // The decoder's clamp keeps 0 and 255 exact if the modifier points outwards.
                let base = (code.simd_eq(0) | code.simd_eq(255)).select(code, (code - modifier).max(0).min(255));
                let value = quantise_sum::<S>(base << 3, zero + 31);
                let error = (((value * 33) >> 2) + modifier).max(0).min(255) - code;
                hints |= value << (6 + 5 * channel as u32);
                cost += error * error * search.weights[channel];
            }
            best_hints = cost.simd_lt(min_cost).select(hints, best_hints);
            min_cost = min_cost.min(cost);
        }
    }
    best_hints
}

/// The EAC table index and multiplier for ETC2's alpha, with four bits each. The transcoder derives the base from the
/// range of `alpha`.
#[simd]
pub(super) fn search_alpha_hint<S: Simd>(simd: S, search: &HintSearch, alpha: &Texels<S>) -> S::i32s {
    let zero = S::i32s::splat(simd, 0);
    let (low, high) = alpha.compute_bounds();
    if low.simd_eq(high).all_true() {
        return zero + CONSTANT_ALPHA_HINT;
    }
    let (range, mut min_key) = (high - low, zero + i32::MAX);
    for &table in &search.alpha_tables[..search.alpha_table_count as usize] {
        // A table is symmetric about −1/2, so a modifier m is 2m + 1 half steps from its centre.
        let get_distance = |index: u32| 2 * ((table >> (4 * index)) & 15) as i32 + 1;
        let span = get_distance(3);
        let multiplier = divide_truncated::<S>((range << 1) + span, zero + 2 * span).max(1).min(15);
        let base = low + divide_truncated::<S>(range * (span + 1) + span, zero + 2 * span);
        let (centre, step) = (splat_halves::<S>(((base << 1) - multiplier) & 0xffff), splat_halves::<S>(multiplier));
        let mut errors = *alpha;
        for pair in &mut errors.0 {
            let distance = ((*pair << 1) - centre).cast_signed().abs();
            let mut error = S::i16s::splat(simd, i16::MAX);
            for index in 0..4 {
                error = error.min((distance - (step * get_distance(index) as u16).cast_signed()).abs());
            }
            *pair = error.bitcast();
        }
        min_key = min_key.min((errors.dot(&errors) << 8) | (multiplier << 4) | (table >> 16) as i32);
    }
    low.simd_eq(high).select(zero + CONSTANT_ALPHA_HINT, min_key & 255)
}
