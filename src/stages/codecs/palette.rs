//! The model that the formats share: evenly spaced values between two endpoints, and one index per texel.

use fearless_simd::prelude::*;

use super::seeds::Seed;
use super::texels::Texels;

/// One channel of an encoded block. A texel decodes to `first + (last - first) * index / step_count`.
#[derive(Clone, Copy)]
pub(super) struct Palette<S: Simd> {
    /// The endpoint at index 0, as an 8-bit code.
    pub first: S::i32s,
    /// The endpoint at index `step_count`, as an 8-bit code.
    pub last: S::i32s,
    /// 3 in a colour block, 5 or 7 in BC4, 15 in BC2's alpha.
    pub step_count: S::i32s,
    pub indices: Texels<S>,
}

impl<S: Simd> Palette<S> {
    #[inline(always)]
    pub fn new(simd: S, first: i32, last: i32, step_count: i32) -> Self {
        Self {
            first: S::i32s::splat(simd, first),
            last: S::i32s::splat(simd, last),
            step_count: S::i32s::splat(simd, step_count),
            indices: Texels::splat(simd, 0),
        }
    }

    /// Copies `other` in the lanes that `mask` selects.
    #[inline(always)]
    pub fn assign_masked(&mut self, mask: S::mask32s, other: &Self) {
        self.first = mask.select(other.first, self.first);
        self.last = mask.select(other.last, self.last);
        self.step_count = mask.select(other.step_count, self.step_count);
        self.indices.assign_masked(mask, &other.indices);
    }
}

/// The indices that `seed` assigns to texels that are normalised to 0 to 255.
#[inline(always)]
pub(super) fn assign_indices<S: Simd>(normalised: &Texels<S>, seed: Seed) -> Texels<S> {
    let mut indices = *normalised;
    for pair in &mut indices.0 {
        *pair = (*pair * seed.gain() + seed.bias()) >> 13;
    }
    indices
}

/// Sums over a block of its indices k and codes v. They determine the least-squares endpoints, and the error of
/// any endpoints.
#[derive(Clone, Copy)]
pub(super) struct Moments<S: Simd> {
    pub sum_k: S::i32s,
    pub sum_kk: S::i32s,
    pub sum_v: S::i32s,
    pub sum_kv: S::i32s,
}

impl<S: Simd> Moments<S> {
    #[inline(always)]
    pub fn new(indices: &Texels<S>, codes: &Texels<S>) -> Self {
        Self { sum_k: indices.sum(), sum_kk: indices.dot(indices), sum_v: codes.sum(), sum_kv: indices.dot(codes) }
    }

    /// 256 times the variance of the indices.
    #[inline(always)]
    pub fn compute_index_variance(&self) -> S::i32s {
        (self.sum_kk << 4) - self.sum_k * self.sum_k
    }

    /// 256 times the covariance of indices and codes.
    #[inline(always)]
    pub fn compute_covariance(&self) -> S::i32s {
        (self.sum_kv << 4) - self.sum_k * self.sum_v
    }

    /// `step_count`² × (squared error − Σv²) for the endpoints `first` and `first + delta`. Σv² is constant, so
    /// this ranks endpoints as the error does. Its magnitude is at most 16 × (255 × `step_count`)².
    #[inline(always)]
    pub fn compute_cost(&self, first: S::i32s, delta: S::i32s, step_count: i32) -> S::i32s {
        let base = first * step_count;
        base * ((base << 4) + ((delta * self.sum_k - self.sum_v * step_count) << 1))
            + delta * (delta * self.sum_kk - self.sum_kv * (2 * step_count))
    }
}

/// Rounds a non-negative value, in quarters of an 8-bit code, to an endpoint of `bits` bits.
#[inline(always)]
pub(super) fn quantise_endpoint<S: Simd>(quarter_codes: S::i32s, bits: u32) -> S::i32s {
    (quarter_codes.min(1020) * (((1 << bits) - 1) * 257) + (1 << 17)) >> 18
}

/// Expands an endpoint of 4 to 8 bits to an 8-bit code by bit replication.
#[inline(always)]
pub(super) fn expand_endpoint<S: Simd>(value: S::i32s, bits: u32) -> S::i32s {
    (value << (8 - bits)) | (value >> (2 * bits - 8))
}
