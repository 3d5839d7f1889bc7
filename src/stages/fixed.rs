//! Exact fixed-point arithmetic. The WGSL implementation is `shaders/common/fixed.wgsl`.
//!
//! WGSL has no 64-bit integers, and lets a driver fuse, reorder and approximate float operations, so every result is
//! defined in integers. A float only estimates it. The remainder is small, hence exact in wrapping arithmetic, and
//! corrects the estimate.

use fearless_simd::{f32x16, mask32x16, prelude::*};

use super::Lanes;

/// The level of white. It represents 8-bit and 16-bit codes exactly, and leaves headroom for the `extend` edge mode,
/// whose corner values span −4 to 5 times this.
pub(crate) const FULL_SCALE: i32 = 65535 * 256;
/// Fraction bits in a unit vector's components.
pub(crate) const UNIT_BITS: u32 = 20;
/// The length of a unit vector.
pub(crate) const UNIT: i32 = 1 << UNIT_BITS;

/// Float estimates of [`Lanes`].
pub(crate) type Floats<S> = f32x16<S>;
/// A boolean per lane of [`Lanes`].
pub(crate) type Mask<S> = mask32x16<S>;

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: i32) -> Lanes<S> {
    Lanes::splat(simd, value)
}

/// The index of each lane: 0, 1, 2 and so on.
#[inline(always)]
pub(crate) fn create_lane_indices<S: Simd>(simd: S) -> Lanes<S> {
    Lanes::from_fn(simd, |lane| lane as i32)
}

#[inline(always)]
pub(crate) fn to_floats<S: Simd>(value: Lanes<S>) -> Floats<S> {
    value.to_float()
}

/// Rounds towards zero.
#[inline(always)]
pub(crate) fn to_integers<S: Simd>(value: Floats<S>) -> Lanes<S> {
    value.to_int()
}

/// Logical right shift.
#[inline(always)]
pub(crate) fn shift_unsigned<S: Simd>(value: Lanes<S>, bits: u32) -> Lanes<S> {
    (value.cast_unsigned() >> bits).cast_signed()
}

/// WGSL's `firstLeadingBit` of a positive value, and −127 for 0.
#[inline(always)]
pub(crate) fn find_highest_bit<S: Simd>(value: Lanes<S>) -> Lanes<S> {
    // With the second bit clear, the conversion cannot round up to the next power of two.
    (to_floats(value & !(value >> 1)).to_bits().cast_signed() >> 23) - 127
}

/// A weighted sum that may overflow 32 bits. The weights add up to at most 2^16.
#[derive(Clone, Copy)]
pub(crate) struct WeightedSum<S: Simd> {
    /// The low 32 bits of the sum.
    pub wrapped: Lanes<S>,
    /// The weighted sum of the values' upper 16 bits.
    pub high: Lanes<S>,
}

impl<S: Simd> WeightedSum<S> {
    /// The sum divided by 2^16, rounded to nearest.
    #[inline(always)]
    pub fn round(self) -> Lanes<S> {
        self.high + shift_unsigned(self.wrapped - (self.high << 16) + 0x8000, 16)
    }
}

/// The weighted mean, rounded to nearest. `weights` must add up to 2^16.
#[inline(always)]
pub(crate) fn compute_weighted_mean<S: Simd>([a, b, c]: [Lanes<S>; 3], weights: [Lanes<S>; 3]) -> Lanes<S> {
    WeightedSum { wrapped: dot([a, b, c], weights), high: dot([a >> 16, b >> 16, c >> 16], weights) }.round()
}

#[inline(always)]
pub(crate) fn dot<S: Simd>(a: [Lanes<S>; 3], b: [Lanes<S>; 3]) -> Lanes<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// `value × fraction / 2^30` with an error of at most 1.5, for `value` within ±2^30 and `fraction` in 0..=2^30.
#[inline(always)]
pub(crate) fn multiply_fraction<S: Simd>(value: Lanes<S>, fraction: Lanes<S>) -> Lanes<S> {
    let (high, low) = ([value >> 15, fraction >> 15], [value & 0x7fff, fraction & 0x7fff]);
    high[0] * high[1] + ((high[0] * low[1] + low[0] * high[1] + 0x4000) >> 15)
}

/// Converts `grey` in 0..=1 to a level.
pub(crate) fn grey_to_level(grey: f64) -> i32 {
    libm::round(grey * f64::from(FULL_SCALE)) as i32
}

/// Converts `level` in 0..=[`FULL_SCALE`] to a Q30 fraction, with an error of at most 1.
#[inline(always)]
pub(crate) fn level_to_fraction<S: Simd>(level: Lanes<S>) -> Lanes<S> {
    (level << 6) + (level >> 10)
}

/// The floor of a quotient, from an `estimate` that is off by at most 1 and the low 32 bits of `dividend`.
#[inline(always)]
fn correct_quotient<S: Simd>(estimate: Lanes<S>, dividend: Lanes<S>, divisor: Lanes<S>) -> Lanes<S> {
    let remainder = dividend - estimate * divisor;
    remainder.simd_ge(divisor).select(estimate + 1, estimate) + (remainder >> 31)
}

/// `dividend × 2^bits / divisor`, rounded to nearest, for `divisor` in 1..=2^24 and a result within ±5 × 2^24.
#[inline(always)]
pub(crate) fn divide_rounded<S: Simd>(dividend: Lanes<S>, divisor: Lanes<S>, bits: u32) -> Lanes<S> {
    let reciprocal = to_floats(divisor).recip();
    let wrapped = (dividend << bits) + (divisor >> 1);
    let coarse_estimate = to_integers(to_floats(dividend) * (1 << bits) as f32 * reciprocal);
    let estimate = coarse_estimate + to_integers((to_floats(wrapped - coarse_estimate * divisor) * reciprocal).floor());
    correct_quotient(estimate, wrapped, divisor)
}

/// As [`divide_rounded`], but faster, for a result within ±2^21. One float estimate is then off by less than 1.
#[inline(always)]
pub(crate) fn divide_rounded_small<S: Simd>(dividend: Lanes<S>, divisor: Lanes<S>, bits: u32) -> Lanes<S> {
    let scale = Floats::splat(dividend.token(), (1 << bits) as f32) / to_floats(divisor);
    let estimate = to_integers((to_floats(dividend) * scale + 0.5).floor());
    correct_quotient(estimate, (dividend << bits) + (divisor >> 1), divisor)
}

/// The length of a vector with components within ±2^24, rounded to nearest.
#[inline(always)]
pub(crate) fn compute_length<S: Simd>(vector: [Lanes<S>; 3]) -> Lanes<S> {
    let [x, y, z] = [to_floats(vector[0]), to_floats(vector[1]), to_floats(vector[2])];
    correct_sqrt(x.mul_add(x, y.mul_add(y, z * z)), dot(vector, vector))
}

/// The square root, rounded to nearest, of an integer whose low 32 bits are `square`. `square_estimate` must
/// approximate that integer with an absolute error under 2^30 and a relative error under 2^−10.
#[inline(always)]
pub(crate) fn correct_sqrt<S: Simd>(square_estimate: Floats<S>, square: Lanes<S>) -> Lanes<S> {
    let estimate = square_estimate.max(1.0).sqrt();
    let coarse_estimate = to_integers(estimate);
    round_sqrt(
        coarse_estimate
            + to_integers(to_floats(square - coarse_estimate * coarse_estimate) * 0.5 * estimate.approximate_recip()),
        square,
    )
}

/// Like [`correct_sqrt`], from an estimate `root` that is off by at most 1.
#[inline(always)]
fn round_sqrt<S: Simd>(root: Lanes<S>, square: Lanes<S>) -> Lanes<S> {
    let remainder = square - root * root;
    (root + shift_unsigned(root - remainder, 31) + ((remainder + root - 1) >> 31)).max(0)
}

/// The square root of `value × 2^bits`, rounded to nearest. That product must be in 0..=2^40.
#[inline(always)]
pub(crate) fn compute_sqrt<S: Simd>(value: Lanes<S>, bits: u32) -> Lanes<S> {
    round_sqrt(to_integers((to_floats(value) * (1 << bits) as f32).sqrt() + 0.5), value << bits)
}
