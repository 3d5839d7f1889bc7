//! The header of an EAC block, the eight values that it defines, and the block's bit layout.

use fearless_simd::prelude::*;

use crate::stages::codecs::texels::{Texels, dot_pairs, splat_halves};

/// The largest 11-bit value, which decodes to 1.
pub(super) const MAX_VALUE: i16 = 2047;

/// The upper four modifiers of each table, one per nibble from the lowest. Each modifier `m` has the counterpart
/// `-m - 1` among the lower four, so a palette is symmetric.
pub(in super::super) const MODIFIERS: [u32; 16] = [
    0xe852, 0xc962, 0xc741, 0xc531, 0xb752, 0xa862, 0xa763, 0xa742, 0x9751, 0x9741, 0x9731, 0x9641, 0x9632, 0x9210,
    0x8753, 0x8642,
];

/// One of the four upper modifiers of `table`, in ascending order of `index`.
pub(super) const fn get_modifier(table: u32, index: usize) -> i16 {
    ((MODIFIERS[table as usize] >> (4 * index)) & 15) as i16
}

/// The bits of a [`Palette`] that select the table with the index `table`.
pub(super) const fn pack_table(table: u32) -> u32 {
    (MODIFIERS[table as usize] << 16) | (table << 12)
}

/// The 11-bit value that represents each 8-bit code: code × 2047 / 255, rounded up. It is a multiple of 8 only for
/// code 0, so no other code is halfway between two entries of a palette whose multiplier is 1.
#[inline(always)]
pub(super) fn expand_codes<S: Simd>(codes: S::u16s) -> S::i16s {
    ((codes << 3) + ((codes * 7 + 255) >> 8)).cast_signed()
}

/// One channel's header per lane: the base codeword in bits 0 to 7, the multiplier in bits 8 to 11, the table index in
/// bits 12 to 15, and that table's [`MODIFIERS`] above them.
///
/// An entry's *rank* is its position, 0 to 7, in ascending order of value.
#[derive(Clone, Copy)]
pub(super) struct Palette<S: Simd>(pub S::i32s);

impl<S: Simd> Palette<S> {
    /// `table_bits` is a result of [`pack_table`].
    #[inline(always)]
    pub fn new(base: S::i32s, multiplier: S::i32s, table_bits: u32) -> Self {
        Self(base | (multiplier << 8) | table_bits as i32)
    }

    #[inline(always)]
    pub fn get_base(self) -> S::i32s {
        self.0 & 255
    }

    #[inline(always)]
    pub fn get_multiplier(self) -> S::i32s {
        (self.0 >> 8) & 15
    }

    /// The 11-bit value of each rank.
    #[inline(always)]
    pub fn decode_entries(self) -> [S::i16s; 8] {
        let origin = splat_halves::<S>((self.get_base() << 3) + 4).cast_signed();
        // A multiplier of 0 selects steps of one 11-bit unit.
        let step = splat_halves::<S>((self.get_multiplier() << 3).max(1)).cast_signed();
        let modifiers = splat_halves::<S>((self.0 >> 16) & 0xffff);
        let mut entries = [origin; 8];
        for index in 0..4 {
            let distance = ((modifiers >> (4 * index as u32)) & 15).cast_signed() * step;
            entries[4 + index] = (origin + distance).min(MAX_VALUE);
            entries[3 - index] = (origin - distance - step).max(0);
        }
        entries
    }

    /// Lower and upper bounds of the entries, as 8-bit codes.
    #[inline(always)]
    pub fn compute_code_bounds(self) -> (S::i32s, S::i32s) {
        let step = self.get_multiplier().max(1);
        let distance = ((self.0 >> 28) & 15) * step;
        (self.get_base() - distance - step, self.get_base() + distance)
    }

    /// The rank of the nearest entry to each code.
    #[inline(always)]
    pub fn find_nearest_ranks(self, codes: &Texels<S>) -> Texels<S> {
        let entries = self.decode_entries();
        let mut ranks = Texels::splat(self.0.token(), 0);
        for (rank, &code) in ranks.0.iter_mut().zip(&codes.0) {
            let value = expand_codes::<S>(code);
            for lower in 0..7 {
                *rank = value.simd_gt((entries[lower] + entries[lower + 1]) >> 1).select(*rank + 1, *rank);
            }
        }
        ranks
    }

    /// Packs the block's two words. The block is a big-endian integer, with its texels in column-major order.
    #[inline(always)]
    pub fn pack_block(self, ranks: &Texels<S>) -> [S::i32s; 2] {
        let zero = S::i32s::splat(self.0.token(), 0);
        let mut halves = [zero; 2];
        for (half_index, half) in halves.iter_mut().enumerate() {
            let mut columns = S::u16s::splat(zero.token(), 0);
            for y in 0..4 {
                // The indices 0 to 3 are in descending order of value.
                let rank = ranks.0[2 * y + half_index];
                columns = (columns << 3) | rank.simd_lt(4).select(rank ^ 3, rank);
            }
            *half = dot_pairs::<S>(columns, (zero + ((1 << 16) | (1 << 12))).bitcast());
        }
        let header = (self.get_base() << 8) | (self.get_multiplier() << 4) | ((self.0 >> 12) & 15);
        [((header << 16) | (halves[0] >> 8)).swap_bytes(), ((halves[0] << 24) | halves[1]).swap_bytes()]
    }
}
