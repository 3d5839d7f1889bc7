//! Selects the mode of each block, and keeps its x and y in the unit disk.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::super::block::ALPHA;
use super::super::texels::{Texels, splat_halves};
use super::super::unit_disk::{MAX_SHRINK, shrink_texels};
use super::line::{Subset, assign_endpoints, fit_line};
use super::partitions::{RANKED_COUNT, rank_partitions};
use super::{Blocks, ModeSearch, NO_MODE, NO_SPLIT, Partition, class};

/// The number of iterations of the unit disk constraint that move only the texels outside the disk. Their steps are
/// small, because each new fit can put other texels outside.
const TEXEL_ITERATION_COUNT: i32 = 16;
/// The number of further iterations, which move the whole block. The step doubles up to [`MAX_SHRINK`].
const BLOCK_ITERATION_COUNT: i32 = 5;
const MAX_TEXEL_SHRINK: i32 = 5;

impl ModeSearch {
    /// Encodes one block per lane.
    ///
    /// `disk_channels` are those of x and y if they must stay in the unit disk, in the lanes that `is_active` selects.
    /// While a texel decodes outside, its codes move towards the centre and the search is repeated. The last iteration
    /// moves the block to the centre.
    #[inline(always)]
    pub(in super::super) fn search_blocks<S: Simd>(
        &self,
        simd: S,
        mut codes: [Texels<S>; 4],
        disk_channels: Option<[usize; 2]>,
        is_active: S::mask32s,
    ) -> Blocks<S> {
        let mut iteration = 0;
        loop {
            let blocks = search_modes(simd, self, &codes, is_active);
            iteration += 1;
            let remaining_count = TEXEL_ITERATION_COUNT + BLOCK_ITERATION_COUNT - iteration;
            let Some(channels) = disk_channels.filter(|_| remaining_count >= 0) else { return blocks };
            let mut mask = find_outside_texels(&blocks, channels);
            let has_outside_texel = is_active & mask.dot(&mask).simd_gt(0);
            if !has_outside_texel.any_true() {
                return blocks;
            }
            let mut shrink = iteration.min(MAX_TEXEL_SHRINK);
            if iteration > TEXEL_ITERATION_COUNT {
                shrink = MAX_SHRINK >> remaining_count;
                mask.assign_masked(has_outside_texel, &Texels::splat(simd, 0xffff));
            }
            for (channel, codes) in codes.iter_mut().enumerate() {
                if self.options.xy_channels & (1 << channel) != 0 {
                    shrink_texels(codes, &mask, shrink);
                }
            }
        }
    }
}

/// Returns 0xffff for each texel that may decode outside the unit disk, and 0 for the others.
#[inline(always)]
fn find_outside_texels<S: Simd>(blocks: &Blocks<S>, [x_channel, y_channel]: [usize; 2]) -> Texels<S> {
    let (mut mask, margin) = (blocks.decoded[x_channel], splat_halves::<S>(blocks.tolerance << 1));
    let squared_radius = S::u16s::splat(margin.token(), 255 * 255);
    for (pair, y_pair) in mask.0.iter_mut().zip(blocks.decoded[y_channel].0) {
        // In half codes. Each distance is odd, so 255 is outside whatever the other is, and the squares fit in 16 bits.
        let x = (((*pair << 1) - 255).cast_signed().abs().cast_unsigned() + margin).min(255);
        let y = (((y_pair << 1) - 255).cast_signed().abs().cast_unsigned() + margin).min(255);
        *pair = (x * x).simd_gt(squared_radius - y * y).to_vector().cast_unsigned();
    }
    mask
}

/// Returns the bit of each block's [`class`], and the channels that must decode exactly.
#[simd]
fn classify_blocks<S: Simd>(simd: S, search: &ModeSearch, codes: &[Texels<S>; 4]) -> (S::i32s, [S::mask32s; 4]) {
    let zero = S::i32s::splat(simd, 0);
    let (mut is_solid, mut is_flat) =
        (S::mask32s::splat(simd, true), S::mask32s::splat(simd, search.options.xy_channels != 0));
    let (mut is_exact, mut is_opaque) = ([S::mask32s::splat(simd, false); 4], is_solid);
    for channel in 0..4 {
        let (low, high) = codes[channel].compute_bounds();
        is_solid &= low.simd_eq(high);
        if search.options.xy_channels & (1 << channel) != 0 {
            is_flat &= low.simd_eq(128) & high.simd_eq(128);
        }
        if search.options.saturating_channels & (1 << channel) != 0 {
            is_exact[channel] = low.simd_eq(255) | high.simd_eq(0);
        }
        if channel == ALPHA {
            is_opaque = low.simd_eq(255);
        }
    }
    for (channel, is_exact) in is_exact.iter_mut().enumerate() {
        if search.options.xy_channels & (1 << channel) != 0 {
            *is_exact = is_flat;
        }
    }
    let mut differences = S::u16s::splat(simd, 0);
    for pair in 0..8 {
        differences |= (codes[0].0[pair] ^ codes[1].0[pair]) | (codes[0].0[pair] ^ codes[2].0[pair]);
    }
    let mut classes = zero + class::COLOUR as i32;
    let is_grey = differences.bitcast::<S::i32s>().simd_eq(0);
    for (applies, kind) in [(is_grey, class::GREY), (is_flat, class::FLAT), (is_solid, class::SOLID)] {
        classes = applies.select(zero + kind as i32, classes);
    }
    (classes & is_opaque.select(zero + class::OPAQUE as i32, zero + class::TRANSLUCENT as i32), is_exact)
}

/// Fits every mode that suits each block, in the lanes that `is_active` selects, and keeps the first with the lowest error.
#[simd]
fn search_modes<S: Simd>(simd: S, search: &ModeSearch, codes: &[Texels<S>; 4], is_active: S::mask32s) -> Blocks<S> {
    let zero = S::i32s::splat(simd, 0);
    let (classes, is_exact) = classify_blocks(simd, search, codes);
    let partitions = &search.partitions[..search.options.partition_count as usize];
    let mut ranked_partitions: Option<[S::i32s; RANKED_COUNT]> = None;
    let mut best = Blocks {
        mode_index: zero + NO_MODE,
        partition_index: zero,
        endpoints: [[[zero; 2]; 4]; 2],
        indices: [Texels::splat(simd, 0); 2],
        decoded: *codes,
        tolerance: zero,
    };
    let mut min_error = zero + i32::MAX;
    for (mode_index, mode) in search.list_modes().iter().enumerate() {
        let is_suitable = is_active & (classes & mode.classes as i32).simd_gt(0) & min_error.simd_gt(0);
        if !is_suitable.any_true() {
            continue;
        }
        let (mut partition_index, mut partition) = (zero, zero + Partition::NONE.0 as i32);
        if mode.partition_rank != NO_SPLIT {
            let ranked = ranked_partitions
                .get_or_insert_with(|| rank_partitions(simd, codes, search.options.weights, partitions));
            partition_index = ranked[mode.partition_rank as usize];
            partition = S::i32s::from_fn(simd, |lane| partitions[partition_index[lane] as usize].0 as i32);
        }

        let (mut endpoints, mut indices) = ([[[zero; 2]; 4]; 2], [Texels::splat(simd, 0); 2]);
        let (mut decoded, mut error) = (*codes, zero + mode.estimate_transcoding_error(search.options.weights));
        for (line_index, format) in mode.lines.iter().enumerate().filter(|(_, format)| format.channels != 0) {
            let subset_index = line_index % mode.get_subset_count();
            let texel_bits = (if subset_index == 0 { !partition } else { partition }) & 0xffff;
            let subset = Subset { codes, is_exact: &is_exact, texel_bits, anchor_bit: (partition >> 16) & texel_bits };
            let line = fit_line(simd, search, format, &subset, &mut endpoints[subset_index], &mut decoded);
            (indices[line_index], error) = (line.0, error + line.1);
        }
        if !mode.has_channel(0) {
            // A luminance mode stores green.
            (decoded[0], decoded[2]) = (decoded[1], decoded[1]);
        }

        let is_better = is_suitable & error.simd_lt(min_error);
        min_error = is_better.select(error, min_error);
        let mut max_delta = zero;
        for [first, last] in endpoints[0] {
            max_delta = max_delta.max(((last & 255) - (first & 255)).abs());
        }
        let tolerance = ((max_delta * mode.weight_tolerance + 63) >> 6) + mode.endpoint_tolerance;
        best.tolerance = is_better.select(tolerance, best.tolerance);
        best.mode_index = is_better.select(zero + mode_index as i32, best.mode_index);
        best.partition_index = is_better.select(partition_index, best.partition_index);
        for line_index in 0..2 {
            assign_endpoints::<S>(&mut best.endpoints[line_index], is_better, &endpoints[line_index]);
            best.indices[line_index].assign_masked(is_better, &indices[line_index]);
        }
        for (best, decoded) in best.decoded.iter_mut().zip(&decoded) {
            best.assign_masked(is_better, decoded);
        }
    }
    best
}
