//! Fits two endpoints and an index per texel to a part of a block.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::super::texels::{Texels, divide_truncated, splat_halves};
use super::ModeSearch;
use super::partitions::expand_bits;
use super::quantiser::Quantiser;

/// The largest component of an axis. The projection of four codes onto it then fits in 15 bits.
const AXIS_SCALE: i32 = 31;
/// The position of every texel on a line of length 0. With two bits it selects index 1, where a pair of coarse
/// endpoints can represent a code that neither has.
const DEGENERATE_POSITION: i32 = 85;
/// The weight of a channel that must be exact, in the choice of endpoints.
const EXACT_CHANNEL_WEIGHT: i32 = 255;
/// The error that a channel adds if it must be exact and is not. It exceeds any sum of weighted squared errors.
const INEXACT_PENALTY: i32 = 1 << 26;

/// How a subset or a plane of a block is stored.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(in super::super) struct LineFormat {
    pub quantiser: Quantiser,
    /// Bit `c` is set if the line includes channel `c`. 0: the mode has no such line.
    pub channels: u32,
    /// 2 to 4.
    pub index_bits: u32,
    /// BC7's p-bits, which are the lowest level bit of all channels of an endpoint. Bit `first + 2 * last` is set if
    /// that combination is allowed. 0: there are no p-bits.
    pub parities: u32,
    /// 1 for ASTC's interpolation weights, 0 for BC7's.
    pub has_astc_weights: u32,
}

impl LineFormat {
    #[inline(always)]
    pub fn has_channel(&self, channel: usize) -> bool {
        self.channels & (1 << channel) != 0
    }

    #[inline(always)]
    fn get_max_index(&self) -> u16 {
        (1 << self.index_bits) - 1
    }

    /// The interpolation weight of each index, 0 to 64. BC7 rounds it. ASTC replicates the index to 6 bits, and adds 1
    /// in the upper half.
    #[inline(always)]
    fn expand_indices<S: Simd>(&self, indices: &Texels<S>) -> Texels<S> {
        let is_astc = self.has_astc_weights as u16;
        let gain =
            if is_astc == 0 { 16384 / self.get_max_index() } else { [5376, 2304, 1088][self.index_bits as usize - 2] };
        let mut weights = *indices;
        for pair in &mut weights.0 {
            let weight = (*pair * gain + 128 * (1 - is_astc)) >> 8;
            *pair = weight + ((weight >> 5) & is_astc);
        }
        weights
    }
}

/// The first and the last quantised endpoint of each channel.
pub(super) type Endpoints<S> = [[<S as Simd>::i32s; 2]; 4];

/// The texels that a line is fitted to.
pub(super) struct Subset<'a, S: Simd> {
    pub codes: &'a [Texels<S>; 4],
    /// The channels that must decode exactly. Each is constant in the block.
    pub is_exact: &'a [S::mask32s; 4],
    /// One bit per texel.
    pub texel_bits: S::i32s,
    /// The bit of the texel whose index must be in the lower half.
    pub anchor_bit: S::i32s,
}

/// Sums over a subset.
struct Moments<S: Simd> {
    /// 1 for each texel of the subset.
    mask: Texels<S>,
    count: S::i32s,
    sum_v: [S::i32s; 4],
    sum_vv: [S::i32s; 4],
}

/// Fits a line. Writes `endpoints` for its channels, and adds its residuals to `decoded`. Returns its indices, which
/// are 0 outside the subset, and its weighted squared error.
#[simd]
pub(super) fn fit_line<S: Simd>(
    simd: S,
    search: &ModeSearch,
    format: &LineFormat,
    subset: &Subset<S>,
    endpoints: &mut Endpoints<S>,
    decoded: &mut [Texels<S>; 4],
) -> (Texels<S>, S::i32s) {
    let zero = S::i32s::splat(simd, 0);
    let mask = expand_bits::<S>(subset.texel_bits);
    let mut moments = Moments { mask, count: mask.sum(), sum_v: [zero; 4], sum_vv: [zero; 4] };
    for channel in 0..4 {
        if format.has_channel(channel) {
            let masked = subset.codes[channel].multiply(&mask);
            (moments.sum_v[channel], moments.sum_vv[channel]) = (masked.sum(), masked.dot(&masked));
        }
    }

    let (error_weights, seeds) = (search.options.weights, &search.seeds[format.index_bits as usize - 2]);
    let positions = project_on_principal_axis(simd, error_weights, format, subset.codes, &moments);
    let mut min_cost = zero + i32::MAX;
    for seed in &seeds[..search.options.seed_count as usize] {
        let weights = format.expand_indices(&seed.assign_indices(&positions)).multiply(&mask);
        improve_endpoints(simd, error_weights, format, subset, &moments, &weights, endpoints, &mut min_cost);
    }
    let mut indices =
        seeds[0].assign_indices(&project_on_endpoints(simd, error_weights, format, subset.codes, endpoints));
    let weights = format.expand_indices(&indices);

    let max_index = format.get_max_index();
    let is_reversed = indices.dot(&expand_bits::<S>(subset.anchor_bit)).simd_gt(i32::from(max_index / 2));
    let inversion = splat_halves::<S>(is_reversed.select(zero + i32::from(max_index), zero));
    for (pair, &mask) in indices.0.iter_mut().zip(&mask.0) {
        *pair = (*pair ^ inversion) * mask;
    }
    let mut error = zero;
    for channel in 0..4 {
        if format.has_channel(channel) {
            let [first, last] = endpoints[channel];
            endpoints[channel] = [is_reversed.select(last, first), is_reversed.select(first, last)];
            let base = splat_halves::<S>(((first & 255) << 6) + 32);
            let delta = splat_halves::<S>(last & 255) - splat_halves::<S>(first & 255);
            let mut residuals = subset.codes[channel];
            for pair in 0..8 {
                let value = (base + delta * weights.0[pair]) >> 6;
                residuals.0[pair] = (value - residuals.0[pair]) * mask.0[pair];
                decoded[channel].0[pair] += residuals.0[pair];
            }
            let squared_error = residuals.dot(&residuals);
            let penalty = (subset.is_exact[channel] & squared_error.simd_gt(0)).select(zero + INEXACT_PENALTY, zero);
            error += squared_error * error_weights[channel] + penalty;
        }
    }
    (indices, error)
}

/// The position of each texel on the subset's weighted principal axis, 0 to 255. The power iteration starts from the
/// channel with the largest variance.
#[simd]
fn project_on_principal_axis<S: Simd>(
    simd: S,
    weights: [i32; 4],
    format: &LineFormat,
    codes: &[Texels<S>; 4],
    moments: &Moments<S>,
) -> Texels<S> {
    let zero = S::i32s::splat(simd, 0);
    let (mut positions, mut max_variance) = (codes[0], zero - 1);
    for channel in 0..4 {
        if format.has_channel(channel) {
            let sum = moments.sum_v[channel];
            let variance = (moments.count * moments.sum_vv[channel] - sum * sum) * weights[channel];
            positions.assign_masked(variance.simd_gt(max_variance), &codes[channel]);
            max_variance = max_variance.max(variance);
        }
    }
    for _ in 0..format.channels.count_ones().min(2) {
        let (masked, mut axis) = (positions.multiply(&moments.mask), [zero; 4]);
        for channel in 0..4 {
            if format.has_channel(channel) {
                let covariance = moments.count * masked.dot(&codes[channel]) - masked.sum() * moments.sum_v[channel];
                axis[channel] = covariance * weights[channel];
            }
        }
        let projections = project_texels(format, codes, &scale_axis::<S>(axis));
        let (mut lows, highs) = (projections, projections.multiply(&moments.mask));
        for (pair, &mask) in lows.0.iter_mut().zip(&moments.mask.0) {
            *pair |= mask - 1;
        }
        positions = normalise_projections(projections, lows.compute_bounds().0, highs.compute_bounds().1);
    }
    positions
}

/// The position of the nearest point to each texel, by weighted distance, from 0 at the first endpoint to 255.
#[simd]
fn project_on_endpoints<S: Simd>(
    simd: S,
    weights: [i32; 4],
    format: &LineFormat,
    codes: &[Texels<S>; 4],
    endpoints: &Endpoints<S>,
) -> Texels<S> {
    let zero = S::i32s::splat(simd, 0);
    let mut axis = [zero; 4];
    for (channel, &[first, last]) in endpoints.iter().enumerate() {
        if format.has_channel(channel) {
            axis[channel] = ((last & 255) - (first & 255)) * weights[channel];
        }
    }
    let axis = scale_axis::<S>(axis);
    let (mut low, mut high) = (zero + (1 << 15), zero + (1 << 15));
    for (&[first, last], component) in endpoints.iter().zip(axis) {
        (low, high) = (low + (first & 255) * component, high + (last & 255) * component);
    }
    normalise_projections(project_texels(format, codes, &axis), low, high)
}

/// Scales components of magnitude under 2^25 to at most [`AXIS_SCALE`].
#[inline(always)]
fn scale_axis<S: Simd>(mut axis: [S::i32s; 4]) -> [S::i32s; 4] {
    let max_component = axis[0].abs().max(axis[1].abs()).max(axis[2].abs()).max(axis[3].abs());
    let is_large = max_component.simd_ge(1 << 18);
    let divisor = is_large.select(max_component >> 7, max_component.max(1));
    for component in &mut axis {
        *component = divide_truncated::<S>(is_large.select(*component >> 7, *component) * AXIS_SCALE, divisor);
    }
    axis
}

/// The dot product of each texel with `axis`, plus 2^15.
#[inline(always)]
fn project_texels<S: Simd>(format: &LineFormat, codes: &[Texels<S>; 4], axis: &[S::i32s; 4]) -> Texels<S> {
    let mut projections = Texels::<S>::splat(axis[0].token(), 1 << 15);
    for channel in 0..4 {
        if format.has_channel(channel) {
            let component = splat_halves::<S>(axis[channel] & 0xffff);
            for (projection, &code) in projections.0.iter_mut().zip(&codes[channel].0) {
                *projection += code * component;
            }
        }
    }
    projections
}

/// Clamps to `low` and `high`, and maps those to 0 and 255.
#[inline(always)]
fn normalise_projections<S: Simd>(mut projections: Texels<S>, low: S::i32s, high: S::i32s) -> Texels<S> {
    for pair in &mut projections.0 {
        *pair = pair.max(splat_halves::<S>(low)).min(splat_halves::<S>(high));
    }
    let mut positions = projections.normalise_range(low, high);
    let offset = splat_halves::<S>(low.simd_eq(high).to_vector() & DEGENERATE_POSITION);
    for pair in &mut positions.0 {
        *pair += offset;
    }
    positions
}

/// Fits endpoints to the interpolation weights `w`, and keeps them in the lanes where they lower `min_cost`.
///
/// Each channel tries the two values around its least-squares first endpoint, each with the best last endpoint.
#[simd]
#[expect(clippy::too_many_arguments)]
fn improve_endpoints<S: Simd>(
    simd: S,
    weights: [i32; 4],
    format: &LineFormat,
    subset: &Subset<S>,
    moments: &Moments<S>,
    w: &Texels<S>,
    endpoints: &mut Endpoints<S>,
    min_cost: &mut S::i32s,
) {
    let zero = S::i32s::splat(simd, 0);
    let (count, sum_w, sum_ww) = (moments.count, w.sum(), w.dot(w));
    // The shifts keep every dividend under 2^24.
    let (scaled_variance, scaled_sum_ww) = (((count * sum_ww - sum_w * sum_w) >> 5).max(1), (sum_ww >> 3).max(1));
    let (mut sum_wv, mut ideal_first) = ([zero; 4], [zero; 4]);
    for channel in 0..4 {
        if format.has_channel(channel) {
            let sum_v = moments.sum_v[channel];
            sum_wv[channel] = w.dot(&subset.codes[channel]);
            let delta = divide_truncated::<S>((count * sum_wv[channel] - sum_w * sum_v) << 3, scaled_variance);
            ideal_first[channel] = divide_truncated::<S>((sum_v << 8) - delta.max(-2040).min(2040) * sum_w, count << 6);
        }
    }

    let has_parity = i32::from(format.parities != 0);
    for parities in 0..4 {
        if format.parities.max(1) & (1 << parities) == 0 {
            continue;
        }
        let (mut candidate, mut cost) = (*endpoints, zero);
        for channel in 0..4 {
            if !format.has_channel(channel) {
                continue;
            }
            let mut channel_cost = zero + i32::MAX;
            for first in format.quantiser.bracket_value::<S>(ideal_first[channel], has_parity, parities & 1) {
                let base = first & 255;
                let correlation = sum_wv[channel] - base * sum_w;
                let ideal_last = (base << 2) + divide_truncated::<S>(correlation << 5, scaled_sum_ww);
                let [lower, upper] = format.quantiser.bracket_value::<S>(ideal_last, has_parity, parities >> 1);
                let last = ideal_last.simd_gt(((lower & 255) + (upper & 255)) << 1).select(upper, lower);
                let delta = (last & 255) - base;
                // 4096 times the squared error. The terms wrap, and their sum is under 2^32.
                let base_error = base * (count * base - (moments.sum_v[channel] << 1)) + moments.sum_vv[channel];
                let error: S::u32s = ((base_error << 12) + delta * (delta * sum_ww - (correlation << 7))).bitcast();
                let error: S::i32s = (error >> 8).bitcast();
                let is_better = error.simd_lt(channel_cost);
                channel_cost = channel_cost.min(error);
                let [best_first, best_last] = candidate[channel];
                candidate[channel] = [is_better.select(first, best_first), is_better.select(last, best_last)];
            }
            cost +=
                channel_cost * subset.is_exact[channel].select(zero + EXACT_CHANNEL_WEIGHT, zero + weights[channel]);
        }
        assign_endpoints::<S>(endpoints, cost.simd_lt(*min_cost), &candidate);
        *min_cost = cost.min(*min_cost);
    }
}

/// Copies `source` in the lanes that `mask` selects.
#[inline(always)]
pub(super) fn assign_endpoints<S: Simd>(endpoints: &mut Endpoints<S>, mask: S::mask32s, source: &Endpoints<S>) {
    for (endpoint, &source) in endpoints.as_flattened_mut().iter_mut().zip(source.as_flattened()) {
        *endpoint = mask.select(source, *endpoint);
    }
}
