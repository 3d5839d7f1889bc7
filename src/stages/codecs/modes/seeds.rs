//! The initial index assignments of a line, for indices of 2, 3 and 4 bits.
//!
//! Each table is in greedy order: an entry is the one that reduced the error in dB the most on eight normal maps, given
//! the entries before it. A quality selects a prefix.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

use super::super::texels::Texels;

pub(super) const SEED_COUNT: usize = 12;

/// Maps positions from 0 to 255 linearly to indices. The low byte is the index range and the next one the first index,
/// both in 1/16.
#[repr(transparent)]
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
pub(super) struct Seed(u32);

impl Seed {
    #[inline(always)]
    pub fn assign_indices<S: Simd>(self, positions: &Texels<S>) -> Texels<S> {
        let mut indices = *positions;
        for pair in &mut indices.0 {
            *pair = (*pair * (self.0 as u16 & 0xff) + (self.0 as u16 & 0xff00)) >> 12;
        }
        indices
    }
}

/// The index range and the first index. The first entry of each table assigns the nearest index.
#[rustfmt::skip]
const TABLES: [[(u32, u32); SEED_COUNT]; 3] = [
    [(48, 8), (61, 2), (56, 0), (21, 24), (51, 11), (45, 0), (44, 19), (60, 0), (57, 6), (8, 12), (53, 0), (49, 14)],
    [(112, 8), (48, 40), (96, 8), (100, 24), (112, 12), (80, 8), (112, 4), (84, 40), (80, 24), (127, 0), (32, 40), (92, 24)],
    [(240, 8), (224, 24), (224, 8), (208, 24), (243, 12), (240, 4), (192, 24), (208, 40), (204, 12), (232, 8), (232, 16), (244, 8)],
];

pub(super) fn pack_seeds() -> [[Seed; SEED_COUNT]; 3] {
    TABLES.map(|table| table.map(|(gain, bias)| Seed(gain | (bias << 8))))
}
