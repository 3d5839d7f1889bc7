//! Converts a float or signed texel to a height: a range of sample values maps to 0..=[`FULL_SCALE`], and nodata to
//! [`HOLE`]. The 24-bit code of an RGB-encoded elevation is treated as one signed sample.

use super::prelude::*;
use crate::settings::HeightSource;

/// Larger magnitudes are nodata markers.
pub(crate) const MAX_HEIGHT: f32 = 1e30;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FloatHeight {
    /// Q30 channel weights that scale a fixed-point sample to 8 × [`FULL_SCALE`].
    weights: [i32; 4],
    /// The bounds of the range, as [`ordered`] bits.
    min_bits: i32,
    max_bits: i32,
    /// Added to a float's biased exponent, it gives the shift that converts the mantissa to fixed point.
    exponent_offset: i32,
    /// The lower bound in fixed point. It and the samples wrap, and their difference is under 2^29.
    base: i32,
    /// The index of the channel where 0 marks a hole, or −1.
    mask_channel: i32,
    /// The bits of the nodata value, or of a NaN.
    no_data: i32,
    is_signed_integer: i32,
    invert: i32,
    /// Samples whose bits are at least this, as unsigned integers, are holes: a negative float and all below it.
    min_fill_bits: u32,
    /// Whether the first three channels are the bytes of one sample.
    is_encoded: i32,
    padding: [i32; 2],
}

impl FloatHeight {
    /// Samples are clamped to `low..=high`. The bounds must differ.
    pub fn new(mut source: HeightSource, [mut low, mut high]: [f32; 2], is_signed_integer: bool) -> Self {
        let encoding = source.channel.get_elevation_encoding();
        if let Some(encoding) = encoding {
            // The only fill value of an encoding is its code 0.
            let fill_code = source.max_fill_value.take().map(|_| 0.0);
            source.no_data = source.no_data.map(|metres| encoding.to_code(metres)).or(fill_code);
            low = encoding.to_code(low);
            high = encoding.to_code(high).max(low + 1.0);
        }
        let (span, span_exponent) = libm::frexp(f64::from(high) - f64::from(low));
        let scale = 29 - span_exponent;
        let base = libm::fmod(libm::trunc(libm::ldexp(low.into(), scale)), libm::ldexp(1.0, 32));
        let to_bits = |value: f32| value.to_bits() as i32;
        Self {
            weights: source
                .get_channel_weights()
                .map(|weight| libm::round(weight * 16.0 * f64::from(FULL_SCALE) / span) as i32),
            min_bits: to_ordered_bits(to_bits(low)),
            max_bits: to_ordered_bits(to_bits(high)),
            exponent_offset: scale - 150,
            base: if low.is_normal() { base as i64 as i32 } else { 0 },
            mask_channel: source.get_mask_channel(),
            no_data: source.no_data.map_or(i32::MAX, to_bits),
            is_signed_integer: (is_signed_integer || encoding.is_some()).into(),
            invert: source.invert.into(),
            min_fill_bits: source.max_fill_value.map_or(u32::MAX, f32::to_bits),
            is_encoded: encoding.is_some().into(),
            padding: [0; 2],
        }
    }
}

/// The `f32` bit patterns of `samples`.
#[inline(always)]
pub(crate) fn to_float_bits<S: Simd>(samples: Lanes<S>, is_signed_integer: bool) -> Lanes<S> {
    if is_signed_integer { to_floats(samples).to_bits().cast_signed() } else { samples }
}

/// Maps a float's bits to an integer with the same ordering. It is its own inverse.
#[inline(always)]
pub(crate) fn to_ordered_bits(bits: i32) -> i32 {
    bits ^ ((bits >> 31) & i32::MAX)
}

/// [`to_ordered_bits`] of each lane.
#[inline(always)]
pub(crate) fn to_ordered_lanes<S: Simd>(bits: Lanes<S>) -> Lanes<S> {
    bits ^ ((bits >> 31) & i32::MAX)
}

/// Converts a float to fixed point, relative to the lower bound. Every float operation here is exact. The shader cannot
/// rely on that, so it shifts mantissas instead.
#[derive(Clone, Copy)]
struct FixedPointConverter {
    bounds: [f32; 2],
    /// Two powers of two, because their product may exceed the range of `f32`.
    scales: [f32; 2],
    /// The scaled lower bound, if it is large enough that subtracting it from any sample is exact; otherwise 0.
    float_base: f32,
    /// The scaled lower bound if `float_base` is 0; otherwise 0.
    integer_base: i32,
}

impl FixedPointConverter {
    fn new(stage: &FloatHeight) -> Self {
        let bounds = [stage.min_bits, stage.max_bits].map(|bound| f32::from_bits(to_ordered_bits(bound) as u32));
        let scale = stage.exponent_offset + 150;
        let scales = [scale / 2, scale - scale / 2].map(|power| libm::ldexpf(1.0, power));
        let base = bounds[0] * scales[0] * scales[1];
        let (float_base, integer_base) = if base.abs() >= (1 << 30) as f32 { (base, 0) } else { (0.0, stage.base) };
        Self { bounds, scales, float_base, integer_base }
    }

    /// Denormals are flushed to 0.
    #[inline(always)]
    fn convert<S: Simd>(&self, simd: S, bits: Lanes<S>) -> Lanes<S> {
        let clamped = bits.bitcast::<Floats<S>>().max(self.bounds[0]).min(self.bounds[1]);
        let value = clamped.abs().simd_lt(f32::MIN_POSITIVE).select(Floats::splat(simd, 0.0), clamped);
        to_integers(value * self.scales[0] * self.scales[1] - self.float_base) - self.integer_base
    }
}

impl FloatHeight {
    /// Computes the height from `CHANNEL_COUNT` consecutive channels, starting at `first_channel`. If
    /// `IS_ENCODED`, they are the bytes of one sample.
    #[inline(always)]
    fn convert_row<S: Simd, const CHANNEL_COUNT: usize, const IS_ENCODED: bool>(
        &self,
        simd: S,
        mut row: OutputRow,
        first_channel: usize,
    ) {
        let (input, texel_count, is_signed_integer, converter) =
            (row.inputs[0], row.texel_count, self.is_signed_integer != 0, FixedPointConverter::new(self));
        let lines: [_; CHANNEL_COUNT] = build_array(
            #[inline(always)]
            |channel| {
                (
                    ChunkedLine::new(simd, input.get_values(0, first_channel + channel), texel_count),
                    self.weights[first_channel + channel],
                )
            },
        );
        let alphas = ChunkedLine::new(simd, input.get_values(0, self.mask_channel.max(0) as usize), texel_count);
        row.fill(
            #[inline(always)]
            |x| {
                let (mut sum, mut is_hole) = (splat(simd, 4), Mask::splat(simd, false));
                for (line, weight) in &lines[..if IS_ENCODED { 1 } else { CHANNEL_COUNT }] {
                    let mut sample = line.load(x);
                    if IS_ENCODED {
                        for (line, _) in &lines[1..] {
                            sample = (sample << 8) | line.load(x);
                        }
                    }
                    let bits = to_float_bits(sample, is_signed_integer);
                    is_hole |= bits.cast_unsigned().simd_ge(self.min_fill_bits);
                    is_hole |= (bits & i32::MAX).simd_gt(MAX_HEIGHT.to_bits() as i32) | bits.simd_eq(self.no_data);
                    sum += multiply_fraction(converter.convert(simd, bits), splat(simd, *weight));
                }
                if self.mask_channel >= 0 {
                    is_hole |= (alphas.load(x) << 1).simd_eq(0);
                }
                let level = if self.invert != 0 { -(sum >> 3) + FULL_SCALE } else { sum >> 3 };
                [is_hole.select(splat(simd, HOLE), level)]
            },
        );
    }
}

impl Stage for FloatHeight {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "float_height", sources: wgsl!("stages/float_height"), access: AccessPattern::Texel }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.15 * self.weights.iter().filter(|&&weight| weight != 0).count() as f64
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, row: OutputRow) {
        let first_channel = self.weights.iter().position(|&weight| weight != 0).unwrap_or(0);
        match self.weights.iter().filter(|&&weight| weight != 0).count() {
            _ if self.is_encoded != 0 => self.convert_row::<S, 3, true>(simd, row, 0),
            0 | 1 => self.convert_row::<S, 1, false>(simd, row, first_channel),
            2 => self.convert_row::<S, 2, false>(simd, row, first_channel),
            _ => self.convert_row::<S, 3, false>(simd, row, first_channel),
        }
    }
}
