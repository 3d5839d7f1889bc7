//! The partitions of a block into two subsets, and the estimate that ranks them.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::super::texels::{Texels, divide_truncated, splat_halves};

/// The number of best partitions that [`rank_partitions`] returns.
pub(super) const RANKED_COUNT: usize = 4;

/// Bit `t` of the low half is the subset of texel `t`. The high half marks each subset's anchor: the texel whose index
/// is stored without its highest bit, which must be 0.
#[repr(transparent)]
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
pub(in super::super) struct Partition(pub u32);

impl Partition {
    /// One subset.
    pub const NONE: Self = Self(1 << 16);

    /// BC7's partitions, in the order of their numbers.
    pub fn list_bc7() -> impl Iterator<Item = Self> {
        BC7_SUBSETS.into_iter().zip(BC7_ANCHORS).map(|(subsets, anchor)| Self::new(subsets, anchor))
    }

    /// UASTC's partitions, which are those that BC7 and ASTC share. An anchor is the first texel of its subset.
    pub fn list_uastc() -> impl Iterator<Item = Self> {
        UASTC_SUBSETS.into_iter().map(|subsets| Self::new(subsets, subsets.trailing_zeros() + subsets.trailing_ones()))
    }

    /// `anchor` belongs to the subset that texel 0 is not in.
    fn new(subsets: u16, anchor: u32) -> Self {
        Self(u32::from(subsets) | Self::NONE.0 | (1 << (16 + anchor)))
    }

    /// The last anchor. The first is texel 0.
    pub fn get_last_anchor(self) -> u32 {
        (self.0 >> 16).ilog2()
    }
}

#[rustfmt::skip]
const BC7_SUBSETS: [u16; 64] = [
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80,
    0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8, 0xff00, 0xfff0, 0xf000,
    0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce,
    0x088c, 0x3110, 0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c,
    0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696, 0xa55a,
    0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660,
    0x0272, 0x04e4, 0x4e40, 0x2720, 0xc936, 0x936c, 0x39c6, 0x639c,
    0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22,
];

#[rustfmt::skip]
const BC7_ANCHORS: [u32; 64] = [
    15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15,
    15, 2, 8, 2, 2, 8, 8, 15, 2, 8, 2, 2, 8, 8, 2, 2,
    15, 15, 6, 8, 2, 8, 15, 15, 2, 8, 2, 2, 2, 15, 15, 6,
    6, 2, 6, 8, 15, 15, 2, 2, 15, 15, 15, 15, 15, 2, 2, 15,
];

#[rustfmt::skip]
const UASTC_SUBSETS: [u16; 30] = [
    0xcccc, 0x8888, 0x1111, 0xecc8, 0x377f, 0xfeec, 0x0137, 0x137f, 0xc800, 0x0013,
    0xfe80, 0x17ff, 0x0017, 0x00ff, 0xfff0, 0x0fff, 0xff71, 0x8eff, 0x08ce, 0x008c,
    0x7310, 0xceff, 0x7331, 0x088c, 0xceef, 0x6666, 0xf00f, 0x5555, 0x0f0f, 0x36c9,
];

/// 1 for each texel whose bit is set in the low half of `bits`, otherwise 0.
#[inline(always)]
pub(super) fn expand_bits<S: Simd>(bits: S::i32s) -> Texels<S> {
    let staggered: S::u16s = ((bits & 0xffff) | ((bits & 0xfffe) << 15)).bitcast();
    let mut mask = Texels([staggered; 8]);
    for (pair_index, pair) in mask.0.iter_mut().enumerate() {
        *pair = (*pair >> (2 * pair_index as u32)) & 1;
    }
    mask
}

/// Returns the indices of the partitions whose subsets are closest to a line each, best first. The estimate uses only
/// the two channels with the largest weighted variance.
#[simd]
pub(super) fn rank_partitions<S: Simd>(
    simd: S,
    codes: &[Texels<S>; 4],
    weights: [i32; 4],
    partitions: &[Partition],
) -> [S::i32s; RANKED_COUNT] {
    let zero = S::i32s::splat(simd, 0);
    let [u, v] = select_coordinates(simd, codes, weights);
    let totals = [u.sum(), v.sum(), u.dot(&u), u.dot(&v), v.dot(&v)];
    let terms = [u, v, u.multiply(&u), u.multiply(&v), v.multiply(&v)];
    let mut keys = [zero + i32::MAX; RANKED_COUNT];
    for (index, partition) in partitions.iter().enumerate() {
        let (mask, texel_count) =
            (expand_bits::<S>(zero + partition.0 as i32), (partition.0 as u16).count_ones() as i32);
        let (mut sums, mut other_sums) = (totals, totals);
        for term in 0..5 {
            sums[term] = terms[term].dot(&mask);
            other_sums[term] -= sums[term];
        }
        let cost = estimate_line_error::<S>(sums, texel_count) + estimate_line_error::<S>(other_sums, 16 - texel_count);
        let mut key = (cost << 6) | index as i32;
        for ranked in &mut keys {
            (*ranked, key) = (key.min(*ranked), key.max(*ranked));
        }
    }
    for key in &mut keys {
        *key &= 63;
    }
    keys
}

/// The two channels with the largest weighted variance, scaled by one factor to the range 0 to 63.
#[inline(always)]
fn select_coordinates<S: Simd>(simd: S, codes: &[Texels<S>; 4], weights: [i32; 4]) -> [Texels<S>; 2] {
    let zero = S::i32s::splat(simd, 0);
    let mut keys = [zero; 2];
    for (channel, codes) in codes.iter().enumerate() {
        let key = ((((codes.dot(codes) << 4) - codes.sum() * codes.sum()) * weights[channel]) << 2) | channel as i32;
        keys = [keys[0].max(key), keys[1].max(keys[0].min(key))];
    }
    let (mut coordinates, mut lows, mut range) = ([codes[0]; 2], [zero; 2], zero + 1);
    for axis in 0..2 {
        for (channel, codes) in codes.iter().enumerate().skip(1) {
            coordinates[axis].assign_masked((keys[axis] & 3).simd_eq(channel as i32), codes);
        }
        let (low, high) = coordinates[axis].compute_bounds();
        (lows[axis], range) = (low, range.max(high - low));
    }
    let gain = splat_halves::<S>(divide_truncated::<S>(zero + 0xffff, range));
    for (coordinate, low) in coordinates.iter_mut().zip(lows) {
        for pair in &mut coordinate.0 {
            *pair = ((*pair - splat_halves::<S>(low)) * gain) >> 10;
        }
    }
    coordinates
}

/// The squared error of a line fit, from the sums of u, v, u², uv and v². Determinant / trace approximates the scatter
/// across the line, and a fraction of the trace the error of the indices along it.
#[inline(always)]
fn estimate_line_error<S: Simd>([u, v, uu, uv, vv]: [S::i32s; 5], texel_count: i32) -> S::i32s {
    let count = S::i32s::splat(u.token(), texel_count);
    let uu = uu - divide_truncated::<S>(u * u, count);
    let uv = uv - divide_truncated::<S>(u * v, count);
    let vv = vv - divide_truncated::<S>(v * v, count);
    let scaled_trace = (uu + vv) >> 4;
    divide_truncated::<S>((uu * vv - uv * uv).max(0) >> 4, scaled_trace + 1) + scaled_trace
}
