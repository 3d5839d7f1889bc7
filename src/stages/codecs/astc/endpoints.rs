//! The endpoints for given weights: least squares, then quantisation as two values or as a base and an offset.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::super::levels::decode_level;
use super::super::texels::{Texels, divide_truncated};
use super::analysis::Analysis;
use super::modes::{CLASS_COLOUR, LaneModes};

#[derive(Clone, Copy)]
pub(super) struct Endpoints<S: Simd> {
    /// The decoded first and last value of each channel.
    pub values: [[S::i32s; 2]; 4],
    /// The two quantised levels of each channel, in ascending order of value.
    pub levels: [[S::i32s; 2]; 4],
    /// Whether the levels hold a base and an offset.
    pub has_offsets: S::mask32s,
    /// Whether the endpoints must be exchanged, because a decoder would apply blue contraction to this order.
    pub is_descending: S::mask32s,
    pub error: S::i32s,
}

/// The sums over the weights w and the codes v of one channel.
#[derive(Clone, Copy)]
pub(super) struct Moments<S: Simd> {
    texel_count: S::i32s,
    sum_w: S::i32s,
    sum_ww: S::i32s,
    sum_v: S::i32s,
    sum_vv: S::i32s,
    sum_wv: S::i32s,
}

impl<S: Simd> Moments<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        let zero = S::i32s::splat(simd, 0);
        Self { texel_count: zero, sum_w: zero, sum_ww: zero, sum_v: zero, sum_vv: zero, sum_wv: zero }
    }

    /// `weights` and `codes` are 0 in all but `texel_count` texels.
    #[inline(always)]
    pub fn new(texel_count: S::i32s, weights: &Texels<S>, codes: &Texels<S>) -> Self {
        let (sum_ww, sum_vv, sum_wv) = (weights.dot(weights), codes.dot(codes), weights.dot(codes));
        Self { texel_count, sum_w: weights.sum(), sum_ww, sum_v: codes.sum(), sum_vv, sum_wv }
    }

    /// The least-squares first endpoint, and the distance from it to the last, in quarter codes.
    #[inline(always)]
    pub fn fit_line(&self) -> (S::i32s, S::i32s) {
        let variance = self.sum_ww * self.texel_count - self.sum_w * self.sum_w;
        let covariance = self.sum_wv * self.texel_count - self.sum_w * self.sum_v;
        let offset = divide_truncated::<S>(covariance << 4, (variance >> 4).max(1)).max(-1020).min(1020);
        let remainder = (self.sum_v << 8) - offset * self.sum_w + (self.texel_count << 5);
        (divide_truncated::<S>(remainder.max(0), self.texel_count << 6).min(1020), offset)
    }

    /// The squared error, in 1/2048 of a squared code. The terms wrap, but their sum is under 2^32.
    #[inline(always)]
    fn compute_error(&self, first: S::i32s, offset: S::i32s) -> S::i32s {
        let squared_distance = self.sum_vv + first * (first * self.texel_count - (self.sum_v << 1));
        let correlation = self.sum_wv - first * self.sum_w;
        (((squared_distance << 12) + offset * (offset * self.sum_ww - (correlation << 7))).cast_unsigned() >> 1)
            .cast_signed()
    }
}

/// The quantised endpoints of one channel.
pub(super) struct ChannelFit<S: Simd> {
    first: S::i32s,
    /// The last endpoint is `first` + `offset`, clamped to 0 and 255.
    pub offset: S::i32s,
    pub levels: [S::i32s; 2],
    pub error: S::i32s,
}

impl<S: Simd> ChannelFit<S> {
    #[inline(always)]
    pub fn get_values(&self) -> [S::i32s; 2] {
        [self.first, (self.first + self.offset).max(0).min(255)]
    }
}

/// The endpoint quantisation of each lane's mode.
pub(super) struct Quantiser<S: Simd> {
    max_level: S::i32s,
    step: S::i32s,
    /// In quarter codes. Quantisation cannot carry an offset of this size into its sign bit.
    pub max_offset: S::i32s,
}

impl<S: Simd> Quantiser<S> {
    #[inline(always)]
    pub fn new(modes: &LaneModes<S>) -> Self {
        let step = modes.endpoint_step;
        Self { max_level: modes.endpoint_level_count - 1, step, max_offset: -(step >> 10) + 121 }
    }

    /// The lower of the two levels around `quarter_codes`.
    #[inline(always)]
    fn find_lower_level(&self, quarter_codes: S::i32s) -> S::i32s {
        ((quarter_codes.max(0) * self.max_level * 257) >> 18).min(self.max_level - 1)
    }

    #[inline(always)]
    fn decode_level(&self, level: S::i32s) -> S::i32s {
        decode_level::<S>(level, self.max_level, self.step)
    }

    /// The level nearest to `quarter_codes`, and its value.
    #[inline(always)]
    fn find_nearest_level(&self, quarter_codes: S::i32s) -> (S::i32s, S::i32s) {
        let level = self.find_lower_level(quarter_codes);
        let (lower, upper) = (self.decode_level(level), self.decode_level(level + 1));
        let is_upper = quarter_codes.simd_gt((lower + upper) << 1);
        (level - is_upper.to_vector(), is_upper.select(upper, lower))
    }

    /// Tries the two levels around `ideal_first`, which is in quarter codes, each with its best last endpoint.
    ///
    /// With offsets, the first value holds the low 7 bits of the base above an unused bit. The second holds the base's high
    /// bit, a signed 6-bit offset, and an unused bit.
    #[inline(always)]
    pub fn quantise_channel(
        &self,
        moments: &Moments<S>,
        ideal_first: S::i32s,
        has_offsets: S::mask32s,
    ) -> ChannelFit<S> {
        let zero = S::i32s::splat(ideal_first.token(), 0);
        let high_bit = ideal_first.simd_gt(510).to_vector() & 128;
        let lower_level =
            self.find_lower_level(has_offsets.select(((ideal_first - (high_bit << 2)) << 1) + 2, ideal_first));
        let mut best = ChannelFit { first: zero, offset: zero, levels: [zero; 2], error: zero + i32::MAX };
        for first_level in [lower_level, lower_level + 1] {
            let first_value = self.decode_level(first_level);
            let first = has_offsets.select((first_value >> 1) | high_bit, first_value);
            let ideal_offset =
                divide_truncated::<S>((moments.sum_wv - first * moments.sum_w) << 4, (moments.sum_ww >> 4).max(1))
                    .max(-1020)
                    .min(1020);
            let limited = ideal_offset.max(-self.max_offset).min(self.max_offset);
            let offset_field = limited.simd_lt(-2).select(limited + 256, limited.max(0));
            let (last_level, last_value) = self.find_nearest_level(
                has_offsets.select((high_bit << 2) + (offset_field << 1) + 2, (first << 2) + ideal_offset),
            );
            let offset = has_offsets.select((last_value << 25) >> 26, last_value - first);
            let error = moments.compute_error(first, (first + offset).max(0).min(255) - first);
            let is_better = error.simd_lt(best.error);
            best = ChannelFit {
                first: is_better.select(first, best.first),
                offset: is_better.select(offset, best.offset),
                levels: [is_better.select(first_level, best.levels[0]), is_better.select(last_level, best.levels[1])],
                error: error.min(best.error),
            };
        }
        best
    }
}

/// Fits every channel to the texel weights of its plane. `second_channel` is the channel of `weights[1]`, or negative.
#[simd]
pub(super) fn fit_endpoints<S: Simd>(
    simd: S,
    analysis: &Analysis<S>,
    modes: &LaneModes<S>,
    codes: &[Texels<S>; 4],
    weights: &[Texels<S>; 2],
    second_channel: S::i32s,
) -> Endpoints<S> {
    let zero = S::i32s::splat(simd, 0);
    let quantiser = Quantiser::new(modes);
    let mut has_offsets = modes.endpoint_level_count.simd_lt(256) & analysis.class.simd_gt(0);
    let mut moments = [Moments::zero(simd); 4];
    let mut firsts = [zero; 4];
    for channel in 0..4 {
        if analysis.is_used[channel] {
            let (codes, mut plane) = (&codes[channel], weights[0]);
            plane.assign_masked(second_channel.simd_eq(channel as i32), &weights[1]);
            moments[channel] = Moments::new(zero + 16, &plane, codes);
            let (first, offset) = moments[channel].fit_line();
            firsts[channel] = first;
            has_offsets &= offset.abs().simd_le(quantiser.max_offset) | analysis.error_weights[channel].simd_eq(0);
        }
    }

    // Offsets cannot be exchanged, so a lane whose offsets descend has a second iteration without them.
    loop {
        let (mut values, mut levels, mut error, mut colour_offset) = ([[zero; 2]; 4], [[zero; 2]; 4], zero, zero);
        for channel in 0..4 {
            if analysis.is_used[channel] {
                let fit = quantiser.quantise_channel(&moments[channel], firsts[channel], has_offsets);
                values[channel] = fit.get_values();
                levels[channel] = fit.levels;
                error += (fit.error >> 7) * analysis.error_weights[channel];
                if channel < 3 {
                    colour_offset += fit.offset;
                }
            }
        }
        let is_descending = analysis.class.simd_ge(CLASS_COLOUR) & colour_offset.simd_lt(0);
        if !(is_descending & has_offsets).any_true() {
            return Endpoints { values, levels, has_offsets, is_descending, error };
        }
        has_offsets &= !is_descending;
    }
}
