//! The values that an endpoint can take.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

use super::super::levels::{ENDPOINT_RANGES, decode_level};

/// Maps the levels 0 to `level_count` − 1 to increasing 8-bit codes. A quantised endpoint is `level << 8 | code`.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(in super::super) struct Quantiser {
    level_count: i32,
    /// In 1/1024 of a code.
    step: i32,
    /// The number of plain bits in a stored level.
    pub bit_count: u32,
    /// The number of values of the digit that is stored beside the plain bits: 1, 3 or 5.
    pub radix: u32,
}

impl Quantiser {
    /// `level_count` must be in [`ENDPOINT_RANGES`].
    pub fn new(level_count: i32) -> Self {
        let range = ENDPOINT_RANGES.into_iter().find(|&(count, _)| count == level_count);
        let (_, step) = range.expect("`level_count` is in ENDPOINT_RANGES");
        let bit_count = level_count.trailing_zeros();
        Self { level_count, step, bit_count, radix: level_count as u32 >> bit_count }
    }

    /// The digit and the plain bits with which `level` is stored.
    pub fn split_level(&self, level: u32) -> (u32, u32) {
        if self.radix == 1 {
            return (0, level);
        }
        let folded = level.min(self.level_count as u32 - 1 - level);
        let quotient = if self.radix == 3 { folded / 3 } else { folded / 5 };
        (folded - quotient * self.radix, (quotient << 1) | u32::from(folded != level))
    }

    /// The two endpoints around `quarter_codes`. If `has_parity` is 1, the lowest bit of their levels is `parity`.
    /// Otherwise `parity` must be 0.
    #[inline(always)]
    pub(super) fn bracket_value<S: Simd>(&self, quarter_codes: S::i32s, has_parity: i32, parity: i32) -> [S::i32s; 2] {
        let level = (quarter_codes.max(0).min(1020) * ((self.level_count - 1) * 257)) >> 18;
        let lower = (level - ((level - parity) & has_parity)).max(parity);
        let upper = (lower + (1 + has_parity)).min(self.level_count - 1 - has_parity + parity);
        [self.expand_level::<S>(lower), self.expand_level::<S>(upper)]
    }

    #[inline(always)]
    fn expand_level<S: Simd>(&self, level: S::i32s) -> S::i32s {
        let simd = level.token();
        let (max_level, step) = (S::i32s::splat(simd, self.level_count - 1), S::i32s::splat(simd, self.step));
        (level << 8) | decode_level::<S>(level, max_level, step)
    }
}
