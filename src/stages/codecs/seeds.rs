//! The initial index assignments of the endpoint search.
//!
//! A seed maps the block's value range linearly to indices; least squares then gives the endpoints for those indices.
//! Each table is in greedy order: of 1000 candidates, an entry is the one that reduced the error in dB the most over 75
//! normal maps, given the entries before it. Every prefix is therefore a good table, and a quality selects a length.

use bytemuck::{Pod, Zeroable};

/// Assigns the index `(value * gain + bias) >> 13`, at most `step_count`, to a texel normalised to 0 to 255.
#[repr(transparent)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
pub(super) struct Seed(u32);

impl Seed {
    #[inline(always)]
    pub fn gain(self) -> u16 {
        self.0 as u16 & 0xff
    }

    #[inline(always)]
    pub fn bias(self) -> u16 {
        self.0 as u16 & 0xff00
    }

    #[inline(always)]
    pub fn step_count(self) -> i32 {
        (self.0 >> 16) as i32
    }
}

/// Packs `(step_count, gain, bias)` entries. `gain` is the index range and `bias` the first index, both in 1/32.
const fn pack_seeds<const N: usize>(entries: [(u32, u32, u32); N]) -> [Seed; N] {
    let mut seeds = [Seed(0); N];
    let mut index = 0;
    while index < N {
        let (step_count, gain, bias) = entries[index];
        assert!(gain < 256 && (255 * gain + 256 * bias) >> 13 <= step_count);
        seeds[index] = Seed(gain | (bias << 8) | (step_count << 16));
        index += 1;
    }
    seeds
}

/// The BC4 seeds. The first spans the minimum to the maximum code, which makes a block of two values lossless.
#[rustfmt::skip]
pub(super) const BC4: [Seed; 64] = pack_seeds([
    (7, 224, 17), (7, 208, 41), (7, 236, 3), (7, 236, 17), (5, 168, 11), (7, 240, 7), (5, 140, 41), (7, 96, 81),
    (7, 196, 15), (7, 232, 23), (7, 216, 15), (5, 132, 15), (7, 196, 41), (7, 244, 9), (7, 96, 49), (7, 232, 1),
    (7, 96, 113), (7, 216, 25), (7, 196, 21), (7, 168, 81), (7, 252, 1), (7, 216, 19), (5, 96, 49), (7, 176, 9),
    (7, 224, 31), (7, 236, 5), (7, 200, 7), (7, 188, 53), (7, 168, 41), (7, 228, 19), (7, 88, 17), (7, 88, 145),
    (7, 240, 15), (7, 128, 113), (5, 88, 17), (7, 216, 11), (7, 136, 9), (5, 88, 81), (7, 208, 13), (7, 244, 1),
    (7, 204, 31), (7, 188, 13), (7, 48, 89), (7, 248, 7), (7, 240, 1), (7, 128, 49), (5, 152, 17), (7, 196, 55),
    (7, 236, 19), (7, 168, 73), (7, 228, 13), (7, 224, 1), (7, 216, 29), (7, 216, 3), (7, 136, 73), (7, 244, 11),
    (7, 192, 37), (7, 196, 45), (7, 168, 49), (7, 184, 25), (7, 220, 35), (7, 48, 185), (7, 236, 1), (7, 48, 121),
]);

/// The colour seeds. The second assigns index 1 to every texel, for a flat colour that no endpoint can represent.
#[rustfmt::skip]
pub(super) const BC1: [Seed; 32] = pack_seeds([
    (3, 96, 17), (3, 0, 33), (3, 124, 1), (3, 84, 7), (3, 92, 35), (3, 112, 15), (3, 112, 1), (3, 20, 55),
    (3, 120, 7), (3, 104, 23), (3, 16, 87), (3, 104, 1), (3, 8, 27), (3, 68, 39), (3, 68, 21), (3, 112, 5),
    (3, 76, 1), (3, 80, 27), (3, 68, 49), (3, 16, 53), (3, 92, 15), (3, 100, 27), (3, 116, 1), (3, 108, 11),
    (3, 108, 19), (3, 116, 11), (3, 4, 95), (3, 108, 1), (3, 80, 5), (3, 124, 3), (3, 72, 53), (3, 96, 1),
]);
