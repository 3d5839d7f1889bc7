//! The endpoint quantisation of ASTC and UASTC. Its powers of two are bit replication, as in BC7.

use fearless_simd::prelude::*;

/// The level counts, each with its step in 1/1024 of a code. No step reproduces the 96 levels, so no mode has them.
pub(super) const ENDPOINT_RANGES: [(i32, i32); 13] = [
    (256, 1024),
    (192, 1365),
    (160, 1637),
    (128, 2048),
    (96, 0),
    (80, 3299),
    (64, 4150),
    (48, 5548),
    (40, 6656),
    (32, 8448),
    (24, 11264),
    (20, 13780),
    (16, 17408),
];

/// The 8-bit code of `level`. The upper half of the levels is the mirror image of the lower.
#[inline(always)]
pub(super) fn decode_level<S: Simd>(level: S::i32s, max_level: S::i32s, step: S::i32s) -> S::i32s {
    let mirrored = max_level - level;
    let code = (level.min(mirrored) * step + 192) >> 10;
    code ^ (level.simd_gt(mirrored).to_vector() & 255)
}
