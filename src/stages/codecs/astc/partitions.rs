//! Blocks with partitions, each of which has its own endpoints: 2 or 3 of luminance and alpha, or 2 of RGB.
//!
//! They suit the edges of a normal map, where x and y form clusters. The pattern whose partitions have the least spread
//! in x and y is fitted in each partitioned mode.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::super::texels::{Texels, divide_truncated, dot_pairs, splat_halves};
use super::endpoints::{Moments, Quantiser};
use super::modes::{CLASS_COLOUR, LaneModes, gather_modes, list_partitioned_modes};
use super::patterns::{PATTERN_COUNTS, Pattern};
use super::unit_disk::may_exceed;
use super::weights::fit_grid;
use super::{Encoder, pack};

/// The largest number of endpoint pairs in a block.
const MAX_PAIR_COUNT: usize = 6;

/// The sums over a set of texels of: x and y as 16-bit halves, x² + y², x² - y², and 2xy.
type Sums<S> = [<S as Simd>::i32s; 4];

/// An encoding of each lane's block.
#[derive(Clone, Copy)]
pub(super) struct PartitionedEncoding<S: Simd> {
    pub mode_index: S::i32s,
    /// The pattern's header.
    pub header: S::i32s,
    pub grid: Texels<S>,
    /// For each partition and channel, the first and the last level. The rest are 0.
    pub levels: [S::i32s; 12],
    pub has_offsets: S::mask32s,
}

struct Partition<S: Simd> {
    texel_count: S::i32s,
    /// 1 for each texel of the partition, and 0 for the others.
    members: Texels<S>,
    /// The codes, with the partition's mean x and y in the other texels.
    padded_codes: [Texels<S>; 4],
    /// The sum of the channels in each texel of the partition, and 0 in the others.
    channel_sums: Texels<S>,
    /// The principal axis.
    axis: [S::i32s; 4],
}

/// Replaces `words` in the active lanes that have a partitioned encoding with less than `max_error`.
#[simd]
pub(super) fn search_partitions<S: Simd>(
    simd: S,
    encoder: &Encoder,
    error_weights: &[S::i32s; 4],
    codes: &[Texels<S>; 4],
    is_active: S::mask32s,
    max_error: S::i32s,
    words: &mut [S::i32s; 4],
) {
    let (zero, (class, channels)) = (S::i32s::splat(simd, 0), encoder.get_partitioned_layout());
    let row_sums = sum_row_subsets(simd, &codes[channels[0]], &codes[channels[1]]);
    let empty = PartitionedEncoding {
        mode_index: zero,
        header: zero,
        grid: codes[0],
        levels: [zero; 12],
        has_offsets: is_active,
    };
    let (mut best, mut min_error) = (empty, max_error);
    let tables: [_; 2] = encoder.patterns.split_at(PATTERN_COUNTS[0]).into();
    for (partition_count, patterns) in (2..=MAX_PAIR_COUNT / channels.len()).zip(tables) {
        let (masks, header) = find_pattern(simd, &row_sums, patterns, partition_count);
        let partitions = [
            create_partition(simd, codes, channels, !(masks | (masks >> 16))),
            create_partition(simd, codes, channels, masks),
            create_partition(simd, codes, channels, masks >> 16),
        ];
        let (partitions, mut candidate) = (&partitions[..partition_count], PartitionedEncoding { header, ..empty });
        for mode_index in list_partitioned_modes(partition_count * channels.len()) {
            candidate.mode_index = zero + mode_index as i32;
            let (modes, mut endpoints) = (gather_modes(simd, &encoder.modes, candidate.mode_index), None);
            for _ in 0..encoder.effort.pass_count {
                let error =
                    fit_partitions(simd, encoder, error_weights, &modes, partitions, &mut endpoints, &mut candidate);
                assign_masked(&mut best, error.simd_lt(min_error), &candidate);
                min_error = min_error.min(error);
            }
        }
    }
    let is_partitioned = is_active & min_error.simd_lt(max_error);
    if is_partitioned.any_true() {
        let modes = gather_modes(simd, &encoder.modes, best.mode_index);
        for (word, partitioned) in words.iter_mut().zip(pack::pack_partitioned_block(simd, &modes, class, &best)) {
            *word = is_partitioned.select(partitioned, *word);
        }
    }
}

#[inline(always)]
fn assign_masked<S: Simd>(target: &mut PartitionedEncoding<S>, mask: S::mask32s, source: &PartitionedEncoding<S>) {
    target.mode_index = mask.select(source.mode_index, target.mode_index);
    target.header = mask.select(source.header, target.header);
    target.grid.assign_masked(mask, &source.grid);
    for (target, source) in target.levels.iter_mut().zip(source.levels) {
        *target = mask.select(source, *target);
    }
    target.has_offsets = (mask & source.has_offsets) | (!mask & target.has_offsets);
}

/// For each row, the sums over each subset of its texels.
#[inline(always)]
fn sum_row_subsets<S: Simd>(simd: S, x_codes: &Texels<S>, y_codes: &Texels<S>) -> [[Sums<S>; 16]; 4] {
    let zero = S::i32s::splat(simd, 0);
    let mut row_sums = [[[zero; 4]; 16]; 4];
    for texel in 0..16 {
        let (x, y) = (x_codes.get(texel), y_codes.get(texel));
        let terms = [x | (y << 16), x * x + y * y, x * x - y * y, (x * y) << 1];
        let (sums, bit) = (&mut row_sums[texel / 4], 1 << (texel % 4));
        for subset in 0..bit {
            for (index, term) in terms.into_iter().enumerate() {
                sums[bit | subset][index] = sums[subset][index] + term;
            }
        }
    }
    row_sums
}

/// A covariance matrix, times the squared texel count. Each field is under 2^23.
struct Scatter<S: Simd> {
    /// The sum of the eigenvalues.
    trace: S::i32s,
    /// The difference of the eigenvalues, to within 4%.
    gap: S::i32s,
    /// The vector whose angle is twice that of the axis, and whose length is `gap`.
    doubled_axis: [S::i32s; 2],
}

#[inline(always)]
fn compute_scatter<S: Simd>(texel_count: S::i32s, [xy, squares, difference, product]: Sums<S>) -> Scatter<S> {
    let (x, y): (S::u16s, S::u16s) = ((xy & 0xffff).bitcast(), (xy >> 16).bitcast());
    let (xx, xy, yy) = (dot_pairs::<S>(x, x), dot_pairs::<S>(x, y), dot_pairs::<S>(y, y));
    let doubled_axis = [texel_count * difference - xx + yy, texel_count * product - (xy << 1)];
    let (a, b) = (doubled_axis[0].abs(), doubled_axis[1].abs());
    let (larger, smaller) = (a.max(b), a.min(b));
    Scatter {
        trace: texel_count * squares - xx - yy,
        gap: larger.max(larger - (larger >> 3) + (smaller >> 1)),
        doubled_axis,
    }
}

/// Returns the masks and the header of the first pattern with the least spread: the variance across the axis of each
/// partition, plus 1/16 of that along it.
#[simd]
fn find_pattern<S: Simd>(
    simd: S,
    row_sums: &[[Sums<S>; 16]; 4],
    patterns: &[Pattern],
    partition_count: usize,
) -> (S::i32s, S::i32s) {
    let zero = S::i32s::splat(simd, 0);
    let (mut min_spread, mut best) = (zero + i32::MAX, (zero, zero));
    for &[masks, header] in patterns {
        let mut spread = zero;
        for mask in &[!(masks | masks >> 16), masks, masks >> 16][..partition_count] {
            let mut sums = [zero; 4];
            for (row, row_sums) in row_sums.iter().enumerate() {
                for (sum, &term) in sums.iter_mut().zip(&row_sums[(mask >> (4 * row)) as usize & 15]) {
                    *sum += term;
                }
            }
            let texel_count = zero + (mask & 0xffff).count_ones() as i32;
            let Scatter { trace, gap, .. } = compute_scatter::<S>(texel_count, sums);
            spread += divide_truncated::<S>(trace - gap + (gap >> 3), texel_count);
        }
        let is_better = spread.simd_lt(min_spread);
        best = (is_better.select(zero + masks, best.0), is_better.select(zero + header, best.1));
        min_spread = min_spread.min(spread);
    }
    best
}

/// `mask` has a bit for each texel in its low half.
#[simd]
fn create_partition<S: Simd>(simd: S, codes: &[Texels<S>; 4], channels: &[usize], mask: S::i32s) -> Partition<S> {
    let (zero, mut members) = (S::i32s::splat(simd, 0), codes[0]);
    for (pair_index, pair) in (0..).zip(&mut members.0) {
        let bits = mask >> (2 * pair_index as u32);
        *pair = ((bits & 1) | ((bits & 2) << 15)).bitcast();
    }
    let (x, y) = (multiply_texels(&codes[channels[0]], &members), multiply_texels(&codes[channels[1]], &members));
    let (texel_count, sums, xx, yy) = (members.sum(), [x.sum(), y.sum()], x.dot(&x), y.dot(&y));
    let mut padded_codes = *codes;
    for (sum, &channel) in sums.into_iter().zip(channels) {
        let mean = splat_halves::<S>(divide_truncated::<S>(sum, texel_count.max(1)));
        for (pair, &is_member) in padded_codes[channel].0.iter_mut().zip(&members.0) {
            *pair = mean + (*pair - mean) * is_member;
        }
    }
    let Scatter { gap, doubled_axis: [a, b], .. } =
        compute_scatter::<S>(texel_count, [sums[0] | (sums[1] << 16), xx + yy, xx - yy, x.dot(&y) << 1]);
    let divisor = (gap >> 14) + 1;
    let (major, minor) = (divide_truncated::<S>(gap + a.abs(), divisor), divide_truncated::<S>(b, divisor));
    let (is_x_major, mut axis) = (a.simd_ge(0), [zero; 4]);
    (axis[channels[0]], axis[channels[1]]) = (is_x_major.select(major, minor), is_x_major.select(minor, major));
    let mut channel_sums = Texels::<S>::splat(simd, 0);
    for &channel in channels {
        for (sum, pair) in channel_sums.0.iter_mut().zip(multiply_texels(&codes[channel], &members).0) {
            *sum += pair;
        }
    }
    Partition { texel_count, members, padded_codes, channel_sums, axis }
}

#[inline(always)]
fn multiply_texels<S: Simd>(a: &Texels<S>, b: &Texels<S>) -> Texels<S> {
    let mut products = *a;
    for (product, &pair) in products.0.iter_mut().zip(&b.0) {
        *product *= pair;
    }
    products
}

/// Returns the weights of `partition`, and 0 for the other texels.
///
/// They increase with the sum of the channels, because the other order selects blue contraction. A constant partition
/// takes a middle weight, which reaches values between those of the endpoint levels.
#[inline(always)]
fn adjust_weights<S: Simd>(modes: &LaneModes<S>, partition: &Partition<S>, grid: &Texels<S>) -> Texels<S> {
    let Partition { texel_count, members, channel_sums, .. } = partition;
    let mut weights = multiply_texels(grid, members);
    let weight_sum = weights.sum();
    let is_descending = (*texel_count * weights.dot(channel_sums)).simd_lt(weight_sum * channel_sums.sum());
    let middle_weight = (((modes.weight_level_count - 1) >> 1) * modes.weight_step) >> 4;
    let base =
        splat_halves::<S>((is_descending.to_vector() & 64) | (weight_sum.simd_eq(0).to_vector() & middle_weight));
    for (pair, &is_member) in weights.0.iter_mut().zip(&members.0) {
        *pair = ((base * is_member).cast_signed() - pair.cast_signed()).abs().cast_unsigned();
    }
    weights
}

/// Fits the grid of `encoding` to `endpoints`, or without them to the axes, and then fits the endpoints. Returns the
/// error, which is `i32::MAX` if a texel may decode outside the unit disk or a decoder would apply blue contraction.
#[simd]
fn fit_partitions<S: Simd>(
    simd: S,
    encoder: &Encoder,
    error_weights: &[S::i32s; 4],
    modes: &LaneModes<S>,
    partitions: &[Partition<S>],
    endpoints: &mut Option<[[[S::i32s; 2]; 4]; 3]>,
    encoding: &mut PartitionedEncoding<S>,
) -> S::i32s {
    let (zero, quantiser) = (S::i32s::splat(simd, 0), Quantiser::new(modes));
    let (class, channels) = encoder.get_partitioned_layout();
    let mut has_offsets = modes.endpoint_level_count.simd_lt(256);
    let mut lines = [[(Moments::<S>::zero(simd), zero); 4]; 3];
    encoding.grid = Texels::splat(simd, 0);
    for (index, partition) in partitions.iter().enumerate() {
        let (endpoints, mut direction) = (endpoints.as_ref().map(|endpoints| &endpoints[index]), partition.axis);
        if let Some(endpoints) = endpoints {
            for &channel in &channels[..2] {
                direction[channel] = endpoints[channel][1] - endpoints[channel][0];
            }
        }
        let grid = fit_grid(simd, modes, &partition.padded_codes, &direction, endpoints, &encoder.seeds[..1]);
        let weights = adjust_weights(modes, partition, &grid);
        for (pair, weights) in encoding.grid.0.iter_mut().zip(weights.0) {
            *pair |= weights;
        }
        for &channel in channels {
            let codes = multiply_texels(&partition.padded_codes[channel], &partition.members);
            let moments = Moments::new(partition.texel_count, &weights, &codes);
            let (first, offset) = moments.fit_line();
            has_offsets &= offset.abs().simd_le(quantiser.max_offset);
            lines[index][channel] = (moments, first);
        }
    }

    let (mut error, mut is_invalid) = (zero, S::mask32s::splat(simd, false));
    encoding.has_offsets = has_offsets;
    let endpoints = endpoints.insert([[[zero; 2]; 4]; 3]);
    for (index, lines) in lines[..partitions.len()].iter().enumerate() {
        let mut offset_sum = zero;
        for (pair_index, &channel) in (index * channels.len()..).zip(channels) {
            let fit = quantiser.quantise_channel(&lines[channel].0, lines[channel].1, has_offsets);
            endpoints[index][channel] = fit.get_values();
            encoding.levels[2 * pair_index..][..2].copy_from_slice(&fit.levels);
            error += (fit.error >> 7) * error_weights[channel];
            offset_sum += fit.offset;
        }
        is_invalid |= may_exceed::<S>(encoder, &endpoints[index]);
        if class == CLASS_COLOUR {
            is_invalid |= offset_sum.simd_lt(0);
        }
    }
    is_invalid.select(zero + i32::MAX, error)
}
