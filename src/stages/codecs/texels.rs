//! One channel of one block per 32-bit lane, and the reductions that the encoders compute over it.
//!
//! A lane holds two adjacent texels as 16-bit halves, so per-texel operations run at twice the vector width, and a
//! pairwise multiply-add reduces them to one value per block.

use fearless_simd::prelude::*;

/// Sixteen values of up to 16 bits, in row-major order.
#[derive(Clone, Copy)]
pub(super) struct Texels<S: Simd>(pub [S::u16s; 8]);

/// Copies `value`, 0 to 65535, into both halves of its lane.
#[inline(always)]
pub(super) fn splat_halves<S: Simd>(value: S::i32s) -> S::u16s {
    (value | (value << 16)).bitcast()
}

/// The low and the high half of each lane.
#[inline(always)]
fn split_halves<S: Simd>(pair: S::u16s) -> (S::i32s, S::i32s) {
    let word: S::u32s = pair.bitcast();
    ((word & 0xffff).bitcast(), (word >> 16).bitcast())
}

/// Multiplies the halves as signed 16-bit values, and adds the two products of each lane.
#[inline(always)]
pub(super) fn dot_pairs<S: Simd>(a: S::u16s, b: S::u16s) -> S::i32s {
    a.cast_signed().pairwise_dot_product(b.cast_signed())
}

/// Integer division, towards zero, for a dividend of magnitude under 2^24 and a positive divisor.
///
/// The float division is exact after truncation: the relative distance from a non-integer quotient to the nearest
/// integer exceeds 2^-24, so rounding cannot reach that integer.
#[inline(always)]
pub(super) fn divide_truncated<S: Simd>(dividend: S::i32s, divisor: S::i32s) -> S::i32s {
    (dividend.to_float::<S::f32s>() / divisor.to_float::<S::f32s>()).to_int()
}

impl<S: Simd> Texels<S> {
    #[inline(always)]
    pub fn splat(simd: S, value: u16) -> Self {
        Self([S::u16s::splat(simd, value); 8])
    }

    /// Loads one block per lane from four rows of codes, starting at the block index `first_block`.
    #[inline(always)]
    pub fn load(simd: S, rows: &[&[i32]; 4], first_block: usize) -> Self {
        let lane_count = S::i32s::LEN;
        let mut texels = Self::splat(simd, 0);
        for (y, row) in rows.iter().enumerate() {
            let row = &row[4 * first_block..][..4 * lane_count];
            let mut pairs = [S::u32s::splat(simd, 0); 2];
            for (half, pair) in pairs.iter_mut().enumerate() {
                let left = S::i32s::from_slice(simd, &row[2 * half * lane_count..][..lane_count]);
                let right = S::i32s::from_slice(simd, &row[(2 * half + 1) * lane_count..][..lane_count]);
                *pair = left.saturating_narrow(right).bitcast();
            }
            let (left, right) = pairs[0].deinterleave(pairs[1]);
            texels.0[2 * y] = left.bitcast();
            texels.0[2 * y + 1] = right.bitcast();
        }
        texels
    }

    #[inline(always)]
    pub fn get(&self, texel_index: usize) -> S::i32s {
        let (even, odd) = split_halves::<S>(self.0[texel_index / 2]);
        if texel_index.is_multiple_of(2) { even } else { odd }
    }

    #[inline(always)]
    pub fn set(&mut self, texel_index: usize, value: S::i32s) {
        let word: S::i32s = self.0[texel_index / 2].bitcast();
        let word =
            if texel_index.is_multiple_of(2) { (word & !0xffff) | value } else { (word & 0xffff) | (value << 16) };
        self.0[texel_index / 2] = word.bitcast();
    }

    /// Copies the values of `other` in the lanes that `mask` selects.
    #[inline(always)]
    pub fn assign_masked(&mut self, mask: S::mask32s, other: &Self) {
        for (pair, other_pair) in self.0.iter_mut().zip(&other.0) {
            *pair = mask.select(other_pair.bitcast::<S::i32s>(), pair.bitcast::<S::i32s>()).bitcast();
        }
    }

    /// The minimum and the maximum.
    #[inline(always)]
    pub fn compute_bounds(&self) -> (S::i32s, S::i32s) {
        let (mut low, mut high) = (self.0[0], self.0[0]);
        for &pair in &self.0[1..] {
            (low, high) = (low.min(pair), high.max(pair));
        }
        let (low, high) = (split_halves::<S>(low), split_halves::<S>(high));
        (low.0.min(low.1), high.0.max(high.1))
    }

    /// The sum of values of up to 8 bits.
    #[inline(always)]
    pub fn sum(&self) -> S::i32s {
        let mut sum = self.0[0];
        for &pair in &self.0[1..] {
            sum += pair;
        }
        dot_pairs::<S>(sum, S::u16s::splat(sum.token(), 1))
    }

    /// The dot product, with the values read as signed.
    #[inline(always)]
    pub fn dot(&self, other: &Self) -> S::i32s {
        let mut sum = dot_pairs::<S>(self.0[0], other.0[0]);
        for pair in 1..8 {
            sum += dot_pairs::<S>(self.0[pair], other.0[pair]);
        }
        sum
    }

    /// The product of each pair of values, modulo 2^16.
    #[inline(always)]
    pub fn multiply(&self, other: &Self) -> Self {
        let mut products = *self;
        for (pair, &other_pair) in products.0.iter_mut().zip(&other.0) {
            *pair *= other_pair;
        }
        products
    }

    /// Maps the minimum to 0 and the maximum to 255, or equal values to 0. The input range must be at most 255.
    #[inline(always)]
    pub fn normalise(&self) -> Self {
        let (low, high) = self.compute_bounds();
        let gain = splat_halves::<S>(divide_truncated::<S>(S::i32s::splat(low.token(), 0xffff), (high - low).max(1)));
        let mut normalised = *self;
        for pair in &mut normalised.0 {
            *pair = ((*pair - splat_halves::<S>(low)) * gain) >> 8;
        }
        normalised
    }

    /// As [`Self::normalise`], for an input range of up to 2^15.
    #[inline(always)]
    pub fn normalise_wide(&self) -> Self {
        let (low, high) = self.compute_bounds();
        self.normalise_range(low, high)
    }

    /// Maps `low` to 0 and `high` to 255. Every value must lie between them.
    #[inline(always)]
    pub fn normalise_range(&self, low: S::i32s, high: S::i32s) -> Self {
        let gain = divide_truncated::<S>(S::i32s::splat(low.token(), 0xff_ffff), (high - low).max(1));
        let mut normalised = *self;
        for pair in &mut normalised.0 {
            let (even, odd) = split_halves::<S>(*pair - splat_halves::<S>(low));
            *pair = (((even * gain) >> 16) | ((odd * gain) & 0xff_0000)).bitcast();
        }
        normalised
    }

    /// Replaces each value by `table[offset + value]`. `table[0]` must be 0, because the high bytes index it too.
    #[inline(always)]
    pub fn remap(&self, table: [u8; 16], offset: S::i32s) -> Self {
        let table = S::u8s::block_splat(fearless_simd::u8x16::simd_from(offset.token(), table));
        let mut remapped = *self;
        for pair in &mut remapped.0 {
            *pair = table.swizzle_dyn_within_blocks((*pair + splat_halves::<S>(offset)).to_bytes()).bitcast();
        }
        remapped
    }

    /// Packs texels 0 to 7 and texels 8 to 15 into a word each, as fields of `bits` bits from the lowest bit up.
    #[inline(always)]
    pub fn pack_fields(&self, bits: u32) -> [S::i32s; 2] {
        let simd = self.0[0].token();
        let multipliers = S::i32s::splat(simd, 1 | (1 << (16 + bits))).bitcast();
        let mut words = [S::i32s::splat(simd, 0); 2];
        for (pair_index, &pair) in self.0.iter().enumerate() {
            words[pair_index / 4] |= dot_pairs::<S>(pair, multipliers) << (2 * bits * (pair_index as u32 % 4));
        }
        words
    }
}
