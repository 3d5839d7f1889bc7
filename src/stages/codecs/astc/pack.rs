//! The bit layout of a block.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::super::texels::{Texels, splat_halves};
use super::modes::{CLASS_COLOUR, LaneModes};
use super::partitions::PartitionedEncoding;
use super::search::Encoding;

/// For grids of 4×4, 3×4, 4×3 and 3×3: the texels that hold the weights, in the order of the sequence.
const GRID_TEXELS: [&[usize]; 4] = [
    &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
    &[0, 1, 3, 4, 5, 7, 8, 9, 11, 12, 13, 15],
    &[0, 1, 2, 3, 4, 5, 6, 7, 12, 13, 14, 15],
    &[0, 1, 3, 4, 5, 7, 12, 13, 15],
];
/// The number of bits of a group's code that follow the plain bits of each of its values.
const TRIT_CODE_BIT_COUNTS: [i32; 5] = [2, 2, 1, 2, 1];
const QUINT_CODE_BIT_COUNTS: [i32; 3] = [3, 2, 2];
/// The capacity for 32 values in whole groups.
const MAX_VALUE_COUNT: usize = 35;

/// The 8-bit code of five trits.
#[inline(always)]
fn encode_trits<S: Simd>([t0, t1, t2, t3, t4]: [S::i32s; 5]) -> S::i32s {
    let low_with_t2 = t1.simd_eq(2).select(t0 | 0b1100, (t1 << 4) | (t0 << 2) | 0b11);
    let low = t2.simd_eq(2).select(low_with_t2, (t2 << 4) | (t1 << 2) | t0);
    let with_t4 = t3.simd_eq(2).select(((low >> 2) << 5) | (low & 0b11) | 0b1_1100, (t3 << 7) | low | 0b110_0000);
    t4.simd_eq(2).select(with_t4, (t4 << 7) | (t3 << 5) | low)
}

/// The 7-bit code of three quints.
#[inline(always)]
fn encode_quints<S: Simd>([q0, q1, q2]: [S::i32s; 3]) -> S::i32s {
    let low = q1.simd_eq(4).select((q0 << 3) | 0b101, (q1 << 3) | q0);
    let code = q2.simd_eq(4).select(((!low & 0b110) << 4) | low | 0b110, (q2 << 5) | low);
    (q0 & q1).simd_eq(4).select(((q2 & 0b11) << 3) | (q2 >> 2) | 0b110, code)
}

/// Adds the parts of a group's `code` to its values, above their plain bits.
#[inline(always)]
fn spread_code<S: Simd>(mut code: S::i32s, code_bit_counts: &[i32], bit_count: S::i32s, fields: &mut [S::i32s]) {
    for (field, &code_bit_count) in fields.iter_mut().zip(code_bit_counts) {
        *field |= (code & ((1 << code_bit_count) - 1)) << bit_count;
        code >>= code_bit_count as u32;
    }
}

/// The integer sequence of `levels`, which are 0 after the end of a lane's sequence. It must fit in 96 bits.
#[simd]
fn encode_sequence<S: Simd>(simd: S, levels: &[S::i32s], level_count: S::i32s) -> [S::u32s; 3] {
    let zero = S::i32s::splat(simd, 0);
    let power_of_two = level_count & -level_count;
    let bit_count = (power_of_two - 1).count_ones();
    let (has_trits, has_quints) = (level_count.simd_eq(power_of_two * 3), level_count.simd_eq(power_of_two * 5));
    let (mut digits, mut fields) = ([zero; MAX_VALUE_COUNT], [zero; MAX_VALUE_COUNT]);

    // With both a digit and plain bits, bit 0 selects the mirrored upper half, and the digit is least significant.
    let is_mixed = (has_trits | has_quints) & bit_count.simd_gt(0);
    let max_level = is_mixed.select(level_count - 1, zero + 511);
    let radix = splat_halves::<S>(level_count >> bit_count);
    // Q9, and exact for the levels of a lower half.
    let reciprocal = splat_halves::<S>(has_trits.select(zero + 171, has_quints.select(zero + 103, zero + 512)));
    for (index, &level) in levels.iter().enumerate() {
        let folded = level.min(max_level - level);
        let high_bits = (folded.bitcast::<S::u16s>() * reciprocal) >> 9;
        digits[index] = folded - (high_bits * radix).bitcast::<S::i32s>();
        let mixed_bits = (high_bits.bitcast::<S::i32s>() << 1) - level.simd_gt(folded).to_vector();
        fields[index] = is_mixed.select(mixed_bits, level & (power_of_two - 1));
    }
    if has_trits.any_true() {
        for (group, &trits) in digits.as_chunks().0[..levels.len().div_ceil(5)].iter().enumerate() {
            let code = encode_trits::<S>(trits) & has_trits.to_vector();
            spread_code::<S>(code, &TRIT_CODE_BIT_COUNTS, bit_count, &mut fields[5 * group..][..5]);
        }
    }
    if has_quints.any_true() {
        for (group, &quints) in digits.as_chunks().0[..levels.len().div_ceil(3)].iter().enumerate() {
            let code = encode_quints::<S>(quints) & has_quints.to_vector();
            spread_code::<S>(code, &QUINT_CODE_BIT_COUNTS, bit_count, &mut fields[3 * group..][..3]);
        }
    }

    // A field has at most 8 bits. Three at a time are shifted in from the lowest bit.
    let mut words = [zero.cast_unsigned(); 3];
    for (triple, fields) in fields.as_chunks::<3>().0[..levels.len().div_ceil(3)].iter().enumerate().rev() {
        let (mut joined, mut width) = (zero, zero);
        for (index, &field) in fields.iter().enumerate() {
            joined |= field << width;
            width += bit_count
                + (has_trits.to_vector() & TRIT_CODE_BIT_COUNTS[(3 * triple + index) % 5])
                + (has_quints.to_vector() & QUINT_CODE_BIT_COUNTS[index]);
        }
        let (left, right) = (width.cast_unsigned(), (-width + 32).cast_unsigned());
        let [low, middle, high] = words;
        words = [
            (low << left) | joined.cast_unsigned(),
            (middle << left) | (low >> right),
            (high << left) | (middle >> right),
        ];
    }
    words
}

/// The weight sequence, followed by the selector of the second plane's channel, in reverse bit order.
#[simd]
fn encode_weights<S: Simd>(
    simd: S,
    modes: &LaneModes<S>,
    grids: &[Texels<S>; 2],
    second_channel: S::i32s,
) -> [S::u32s; 3] {
    let zero = S::i32s::splat(simd, 0);
    // The level of the first plane is in the low half, and that of the second in the high half.
    let mut texels = [zero; 16];
    for (texel, levels) in texels.iter_mut().enumerate() {
        let weights: S::u16s = (grids[0].get(texel) | (grids[1].get(texel) << 16)).bitcast();
        *levels = ((weights * splat_halves::<S>(modes.weight_level_count - 1) + 32) >> 6).bitcast();
    }
    let shape = (modes.has_three_columns.to_vector() & 1) | (modes.has_three_rows.to_vector() & 2);
    let mut cells = [zero; 16];
    for (index, grid_texels) in (0..).zip(GRID_TEXELS) {
        let has_shape = shape.simd_eq(index).to_vector();
        for (cell, &texel) in cells.iter_mut().zip(grid_texels) {
            *cell |= texels[texel] & has_shape;
        }
    }
    let mut levels = [zero; 32];
    for (index, level) in levels.iter_mut().enumerate() {
        let interleaved = cells[index / 2] >> (16 * (index as u32 % 2));
        *level = modes.is_dual_plane.select(interleaved, *cells.get(index).unwrap_or(&zero)) & 0xffff;
    }
    let value_count = if modes.is_dual_plane.any_true() { 32 } else { 16 };
    let mut words = encode_sequence(simd, &levels[..value_count], modes.weight_level_count);
    for bit in 0..2 {
        let position = modes.weight_bit_count + (1 - bit as i32);
        let selector = ((second_channel.max(0) >> bit) & 1) << (position & 31);
        for (index, word) in (0..).zip(&mut words) {
            *word |= (selector & (position >> 5).simd_eq(index).to_vector()).cast_unsigned();
        }
    }
    words
}

/// The four words of each lane's block.
#[simd]
pub(super) fn pack_block<S: Simd>(
    simd: S,
    modes: &LaneModes<S>,
    class: S::i32s,
    encoding: &Encoding<S>,
) -> [S::i32s; 4] {
    let mut levels = encoding.endpoints.levels;
    for side in 0..2 {
        levels[1][side] = class.simd_lt(CLASS_COLOUR).select(levels[3][side], levels[1][side]);
        for (index, pair) in (0..).zip(&mut levels) {
            pair[side] &= class.simd_ge(index).to_vector();
        }
    }
    let endpoints = encode_sequence(simd, levels.as_flattened(), modes.endpoint_level_count);
    let weights = encode_weights(simd, modes, &encoding.grids, encoding.second_channel);
    let endpoint_mode = (class << 2) - encoding.endpoints.has_offsets.to_vector();
    join_fields::<S>(modes.block_mode | (endpoint_mode << 13), 17, endpoints, weights)
}

/// As [`pack_block`], for several partitions that share one endpoint mode.
#[simd]
pub(super) fn pack_partitioned_block<S: Simd>(
    simd: S,
    modes: &LaneModes<S>,
    class: i32,
    encoding: &PartitionedEncoding<S>,
) -> [S::i32s; 4] {
    let endpoints = encode_sequence(simd, &encoding.levels, modes.endpoint_level_count);
    let weights = encode_weights(simd, modes, &[encoding.grid; 2], S::i32s::splat(simd, -1));
    let endpoint_mode = -encoding.has_offsets.to_vector() + (class << 2);
    join_fields::<S>(modes.block_mode | (encoding.header << 11) | (endpoint_mode << 25), 29, endpoints, weights)
}

/// The endpoints follow the header, and the weights descend from the highest bit.
#[inline(always)]
fn join_fields<S: Simd>(
    header: S::i32s,
    header_bit_count: u32,
    [low, middle, high]: [S::u32s; 3],
    weights: [S::u32s; 3],
) -> [S::i32s; 4] {
    let (left, right) = (header_bit_count, 32 - header_bit_count);
    [
        header | (low << left).cast_signed(),
        ((low >> right) | (middle << left) | weights[2].reverse_bits()).cast_signed(),
        ((middle >> right) | (high << left) | weights[1].reverse_bits()).cast_signed(),
        ((high >> right) | weights[0].reverse_bits()).cast_signed(),
    ]
}

/// A void-extent block without extents, in the colour of the first texel.
#[inline(always)]
pub(super) fn pack_void_extent<S: Simd>(simd: S, codes: &[Texels<S>; 4]) -> [S::i32s; 4] {
    let red_green = codes[0].get(0) | (codes[1].get(0) << 16);
    let blue_alpha = codes[2].get(0) | (codes[3].get(0) << 16);
    [
        S::i32s::splat(simd, 0xffff_fdfc_u32 as i32),
        S::i32s::splat(simd, -1),
        red_green | (red_green << 8),
        blue_alpha | (blue_alpha << 8),
    ]
}
