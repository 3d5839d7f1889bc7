//! The block modes that the encoder selects from.
//!
//! The *class* of a block is the number of its endpoint pairs minus 1: luminance, luminance and alpha, RGB, or RGBA.
//! The endpoints take the finest quantisation that fits in the bits that the weights leave.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::super::levels::ENDPOINT_RANGES;

/// In `flags`: the weight grid has 3 columns, and not 4.
pub(super) const THREE_COLUMNS: i32 = 1;
/// In `flags`: the weight grid has 3 rows, and not 4.
pub(super) const THREE_ROWS: i32 = 2;
/// In `flags`: one channel has a weight plane of its own.
pub(super) const DUAL_PLANE: i32 = 4;

/// In a class: the endpoints have alpha.
pub(super) const CLASS_ALPHA: i32 = 1;
/// In a class: the endpoints have red, green and blue, and not luminance.
pub(super) const CLASS_COLOUR: i32 = 2;

/// The weight level counts in the order of their block mode codes, each with its `weight_step`.
const WEIGHT_RANGES: [(i32, i32); 12] = [
    (2, 1024),
    (3, 512),
    (4, 336),
    (5, 256),
    (6, 200),
    (8, 144),
    (10, 112),
    (12, 92),
    (16, 68),
    (20, 53),
    (24, 44),
    (32, 32),
];

/// For each class, the weight level counts of: one 4×4 plane; one 4×3 or 3×4 plane; one 3×3 plane; and the same three
/// with two planes. A class has at most 32 modes.
const WEIGHT_LEVEL_COUNTS: [[&[i32]; 6]; 4] = [
    [&[32, 24, 20, 16], &[], &[], &[], &[], &[]],
    [&[32, 24, 16], &[], &[], &[6, 5, 4], &[10, 8], &[24, 20, 16]],
    [&[24, 16, 12, 8], &[32], &[], &[6, 5, 4, 3], &[10, 8, 6], &[20, 16, 12]],
    [&[20, 16, 10, 8, 6], &[32, 16], &[32], &[5, 4, 3], &[8, 6, 4], &[16, 10]],
];
/// The weight level counts of a block with partitions, which has one 4×4 plane.
const PARTITIONED_LEVEL_COUNTS: [i32; 2] = [3, 4];
/// The modes with partitions follow those of the classes.
const FIRST_PARTITIONED_MODE: usize = 4 + 13 + 19 + 21;
pub(super) const MODE_COUNT: usize = FIRST_PARTITIONED_MODE + 4;

/// The indices of the modes with partitions that have `pair_count` endpoint pairs in total, 4 or 6.
pub(super) fn list_partitioned_modes(pair_count: usize) -> [usize; 2] {
    [0, 1].map(|index| FIRST_PARTITIONED_MODE + pair_count - 4 + index)
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Mode {
    /// Bits 0 to 10 of the block.
    pub block_mode: i32,
    pub flags: i32,
    pub weight_level_count: i32,
    /// Level k of the lower half has the weight (k × `weight_step`) >> 4. The upper half is its mirror image.
    pub weight_step: i32,
    pub endpoint_level_count: i32,
    /// Level k of the lower half has the value (k × `endpoint_step` + 192) >> 10. The upper half is its mirror image.
    pub endpoint_step: i32,
    /// The expected error of weight quantisation, in 1/4096 of the variance along the endpoint lines.
    pub weight_noise: i32,
    /// The number of bits of all weights.
    pub weight_bit_count: i32,
}

/// The size of an integer sequence of `value_count` values, in bits.
fn count_sequence_bits(level_count: i32, value_count: i32) -> i32 {
    let bit_count = level_count.trailing_zeros() as i32;
    value_count * bit_count
        + match level_count >> bit_count {
            3 => (8 * value_count + 4) / 5,
            5 => (7 * value_count + 2) / 3,
            _ => 0,
        }
}

impl Mode {
    fn new(class: i32, partition_count: i32, flags: i32, weight_level_count: i32) -> Self {
        let [column_count, row_count] = [THREE_COLUMNS, THREE_ROWS].map(|flag| 4 - i32::from(flags & flag != 0));
        let plane_count = 1 + i32::from(flags & DUAL_PLANE != 0);
        let weight_bit_count = count_sequence_bits(weight_level_count, column_count * row_count * plane_count);
        // The header has 17 bits, or 29 with partitions, and the selector of the second plane's channel has 2.
        let endpoint_bit_count = 111 - 12 * i32::from(partition_count > 1) - 2 * (plane_count - 1) - weight_bit_count;
        let (endpoint_level_count, endpoint_step) = *ENDPOINT_RANGES
            .iter()
            .find(|range| count_sequence_bits(range.0, (2 * class + 2) * partition_count) <= endpoint_bit_count)
            .expect("every mode has at least 16 endpoint levels");
        debug_assert!(endpoint_step > 0 && (24..=96).contains(&weight_bit_count));

        let range_index = WEIGHT_RANGES.partition_point(|range| range.0 < weight_level_count);
        let (is_high_precision, range_code) = (range_index as i32 / 6, range_index as i32 % 6 + 2);
        let width_bits = if column_count == 3 { 0x18c } else { 0 };
        let grid_bits = width_bits | (row_count - 2) << 5;
        Self {
            block_mode: (plane_count - 1) << 10
                | is_high_precision << 9
                | grid_bits
                | (range_code & 1) << 4
                | range_code >> 1,
            flags,
            weight_level_count,
            weight_step: WEIGHT_RANGES[range_index].1,
            endpoint_level_count,
            endpoint_step,
            // An empirical fit. Infill averages part of the noise of a smaller grid away.
            weight_noise: 2700 * (16 - 3 * (8 - column_count - row_count)) / (4 * weight_level_count - 1).pow(2),
            weight_bit_count,
        }
    }
}

/// Returns the modes, and the start and end index of each class.
pub(super) fn build_table() -> ([Mode; MODE_COUNT], [[i32; 4]; 2]) {
    let (mut modes, mut bounds) = (Vec::new(), [[0; 4]; 2]);
    for (class, level_counts) in WEIGHT_LEVEL_COUNTS.iter().enumerate() {
        bounds[0][class] = modes.len() as i32;
        for flags in 0..8 {
            let level_counts = level_counts[[0, 1, 1, 2, 3, 4, 4, 5][flags as usize]];
            modes.extend(level_counts.iter().map(|&level_count| Mode::new(class as i32, 1, flags, level_count)));
        }
        bounds[1][class] = modes.len() as i32;
    }
    for partition_count in [2, 3] {
        modes.extend(
            PARTITIONED_LEVEL_COUNTS.map(|level_count| Mode::new(CLASS_ALPHA, partition_count, 0, level_count)),
        );
    }
    (modes.try_into().expect("MODE_COUNT is the number of modes"), bounds)
}

/// The fields of each lane's [`Mode`].
pub(super) struct LaneModes<S: Simd> {
    pub block_mode: S::i32s,
    pub has_three_columns: S::mask32s,
    pub has_three_rows: S::mask32s,
    pub is_dual_plane: S::mask32s,
    pub weight_level_count: S::i32s,
    pub weight_step: S::i32s,
    pub endpoint_level_count: S::i32s,
    pub endpoint_step: S::i32s,
    pub weight_bit_count: S::i32s,
}

#[simd]
pub(super) fn gather_modes<S: Simd>(_simd: S, modes: &[Mode], indices: S::i32s) -> LaneModes<S> {
    let mut fields = [indices; 8];
    for (lane, &index) in indices.as_slice().iter().enumerate() {
        for (field, value) in fields.iter_mut().zip(bytemuck::cast::<_, [i32; 8]>(modes[index as usize])) {
            field[lane] = value;
        }
    }
    let [block_mode, flags, weight_level_count, weight_step, endpoint_level_count, endpoint_step, _, weight_bit_count] =
        fields;
    LaneModes {
        block_mode,
        has_three_columns: (flags & THREE_COLUMNS).simd_gt(0),
        has_three_rows: (flags & THREE_ROWS).simd_gt(0),
        is_dual_plane: (flags & DUAL_PLANE).simd_gt(0),
        weight_level_count,
        weight_step,
        endpoint_level_count,
        endpoint_step,
        weight_bit_count,
    }
}
