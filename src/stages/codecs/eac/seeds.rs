//! The candidate palettes of the EAC search.
//!
//! A seed is a modifier table, and a multiplier and a base codeword relative to the block's range. Of over 3,000
//! candidates, these reduced the error in dB the most over 178 images. The first 4 and the first 12 were optimised as
//! sets, and the rest are in greedy order, so a quality selects a prefix.

use super::palette::{get_modifier, pack_table};

pub(super) const SEED_COUNT: usize = 128;

/// A 16-bit value in both halves of a word, which a vector register loads without a shuffle.
pub(super) type Pair = [i16; 2];

#[derive(Debug, Clone, Copy)]
pub(super) struct Seed {
    /// The multiplier per code of range, in 1/512. It is under 64.
    pub gain: Pair,
    /// The palette's centre minus the middle of the range, in 1/64 of the range. Its magnitude is under 32.
    pub offset: Pair,
    /// The distances of the entries from the palette's centre, in 11-bit units, for a multiplier of 1.
    pub radii: [Pair; 4],
    /// The midpoints of adjacent `radii`.
    pub thresholds: [Pair; 3],
    /// A result of [`pack_table`].
    pub table_bits: u32,
}

impl Seed {
    const fn new((table, gain, offset): (u32, i16, i16)) -> Self {
        assert!(gain < 64 && offset.abs() < 32);
        let (mut radii, mut thresholds) = ([[0; 2]; 4], [[0; 2]; 3]);
        let mut index = 0;
        while index < 4 {
            radii[index] = [8 * get_modifier(table, index) + 4; 2];
            if index > 0 {
                thresholds[index - 1] = [(radii[index - 1][0] + radii[index][0]) / 2; 2];
            }
            index += 1;
        }
        Self { gain: [gain; 2], offset: [offset; 2], radii, thresholds, table_bits: pack_table(table) }
    }

    /// The shader's form: the gain in bits 0 to 5, the offset plus 32 in bits 6 to 11, and `table_bits`.
    pub fn pack_word(self) -> u32 {
        self.table_bits | (((self.offset[0] + 32) as u32) << 6) | self.gain[0] as u32
    }
}

/// Expands `(table, gain, offset)` entries.
const fn expand_seeds(entries: [(u32, i16, i16); SEED_COUNT]) -> [Seed; SEED_COUNT] {
    let mut seeds = [Seed::new(entries[0]); SEED_COUNT];
    let mut index = 0;
    while index < SEED_COUNT {
        seeds[index] = Seed::new(entries[index]);
        index += 1;
    }
    seeds
}

#[rustfmt::skip]
pub(super) static SEEDS: [Seed; SEED_COUNT] = expand_seeds([
    (11, 32, -6), (9, 26, 0), (2, 20, 0), (5, 26, 0), (3, 29, -12), (2, 24, -6), (0, 18, -1), (14, 30, 0),
    (11, 27, -1), (10, 27, 1), (13, 27, -1), (1, 20, 0), (15, 30, 0), (1, 24, 6), (13, 43, -17), (10, 29, -2),
    (7, 34, -1), (8, 27, 0), (4, 22, 0), (9, 29, 4), (3, 20, -1), (2, 22, 2), (7, 24, 0), (11, 32, 6),
    (11, 26, 2), (1, 23, -4), (2, 21, -2), (6, 29, -4), (11, 38, 12), (13, 43, -23), (9, 27, -2), (0, 22, -9),
    (6, 24, 0), (3, 33, 17), (4, 26, -6), (10, 30, 4), (6, 34, 1), (8, 29, 4), (0, 18, 2), (12, 27, 0),
    (8, 29, -4), (14, 32, 2), (3, 24, 4), (2, 24, 6), (5, 24, 1), (11, 43, 23), (7, 26, -2), (7, 27, 4),
    (3, 33, -17), (3, 29, 12), (14, 32, -1), (13, 26, 0), (10, 26, -1), (1, 20, -2), (9, 38, 12), (3, 26, -9),
    (12, 38, -12), (15, 33, 4), (11, 30, -4), (0, 22, 9), (6, 29, 6), (0, 21, -6), (1, 22, 4), (9, 26, 2),
    (3, 22, 1), (15, 33, -4), (7, 31, 9), (12, 38, 17), (5, 23, -1), (11, 25, 0), (10, 29, -4), (7, 29, -6),
    (4, 26, 6), (14, 35, 6), (2, 22, -4), (8, 26, -2), (15, 48, 17), (12, 30, -4), (4, 25, -4), (5, 27, 4),
    (12, 43, -17), (3, 33, -23), (15, 31, -1), (12, 29, 2), (10, 32, 6), (9, 29, -4), (3, 26, -12), (0, 17, -2),
    (4, 22, -1), (2, 26, -9), (5, 39, 23), (7, 46, 17), (2, 22, 4), (12, 32, 6), (6, 29, 4), (4, 36, 23),
    (15, 30, 2), (4, 22, 2), (14, 31, 1), (1, 24, 2), (9, 25, -1), (0, 18, 0), (11, 38, -12), (13, 43, 17),
    (4, 28, -9), (11, 51, -23), (15, 38, 9), (8, 26, 2), (2, 19, 1), (10, 38, -12), (6, 29, -6), (8, 32, 6),
    (7, 23, -1), (5, 26, 2), (9, 51, 2), (13, 30, -4), (7, 25, 2), (7, 34, -12), (12, 51, -9), (4, 28, 9),
    (15, 32, 6), (12, 51, 9), (5, 29, -1), (11, 26, -2), (3, 20, 0), (13, 38, -17), (11, 29, 4), (12, 32, -6),
]);
