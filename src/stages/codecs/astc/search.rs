//! The search over modes, and the alternating fit of weights and endpoints.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::super::texels::Texels;
use super::analysis::{Analysis, NO_RANK, RANK_INDEX_BITS, classify_block, find_next_rank, measure_residuals};
use super::distances::{Distribution, measure_distances};
use super::endpoints::{Endpoints, fit_endpoints};
use super::modes::{LaneModes, gather_modes};
use super::partitions::search_partitions;
use super::weights::{fit_grid, infill_grid};
use super::{Encoder, pack, unit_disk};

/// A complete encoding of each lane's block.
#[derive(Clone, Copy)]
pub(super) struct Encoding<S: Simd> {
    pub mode_index: S::i32s,
    /// The channel of the second plane, or -1 for a single plane.
    pub second_channel: S::i32s,
    pub grids: [Texels<S>; 2],
    pub endpoints: Endpoints<S>,
}

impl<S: Simd> Encoding<S> {
    /// An encoding that any fit improves on.
    #[inline(always)]
    fn new(simd: S) -> Self {
        let (zero, none) = (S::i32s::splat(simd, 0), S::mask32s::splat(simd, false));
        let (values, error) = ([[zero; 2]; 4], zero + i32::MAX);
        let endpoints = Endpoints { values, levels: values, has_offsets: none, is_descending: none, error };
        Self { mode_index: zero, second_channel: zero - 1, grids: [Texels::splat(simd, 0); 2], endpoints }
    }
}

/// Copies `source` to `target` in the lanes that `mask` selects.
#[simd]
pub(super) fn assign_masked<S: Simd>(_simd: S, target: &mut Encoding<S>, mask: S::mask32s, source: &Encoding<S>) {
    target.mode_index = mask.select(source.mode_index, target.mode_index);
    target.second_channel = mask.select(source.second_channel, target.second_channel);
    for (target, source) in target.grids.iter_mut().zip(&source.grids) {
        target.assign_masked(mask, source);
    }
    let (target, source) = (&mut target.endpoints, &source.endpoints);
    for (targets, sources) in [(&mut target.values, &source.values), (&mut target.levels, &source.levels)] {
        for (target, &source) in targets.as_flattened_mut().iter_mut().zip(sources.as_flattened()) {
            *target = mask.select(source, *target);
        }
    }
    target.has_offsets = (mask & source.has_offsets) | (!mask & target.has_offsets);
    target.error = mask.select(source.error, target.error);
}

/// Returns the four words of each lane's block. They are undefined in the lanes that `is_active` does not select.
#[simd]
pub(super) fn encode_block<S: Simd>(
    simd: S,
    encoder: &Encoder,
    codes: &[Texels<S>; 4],
    is_active: S::mask32s,
) -> [S::i32s; 4] {
    let mut words = pack::pack_void_extent(simd, codes);
    let mut analysis = classify_block(simd, encoder, codes);
    let is_fitted = is_active & !analysis.is_void_extent;
    if !is_fitted.any_true() {
        return words;
    }
    let Distribution { is_clustered, is_posterised } = measure_distances(simd, encoder, codes);
    measure_residuals(simd, codes, &mut analysis);
    let mut best = Encoding::new(simd);
    search_modes(simd, encoder, &analysis, codes, is_fitted, is_posterised, &mut best);
    let modes = gather_modes(simd, &encoder.modes, best.mode_index);
    if (is_fitted & unit_disk::may_exceed::<S>(encoder, &best.endpoints.values)).any_true() {
        unit_disk::constrain_encoding(simd, encoder, &analysis, &modes, codes, is_fitted, &mut best);
    }
    for (word, fitted) in words.iter_mut().zip(pack::pack_block(simd, &modes, analysis.class, &best)) {
        *word = is_fitted.select(fitted, *word);
    }

    let (error, has_partitioned_class) =
        (best.endpoints.error, analysis.class.simd_eq(encoder.get_partitioned_layout().0));
    let is_searched = is_fitted & is_clustered & has_partitioned_class & error.simd_gt(2 * encoder.effort.target_error);
    if is_searched.any_true() {
        search_partitions(simd, encoder, &analysis.error_weights, codes, is_searched, error, &mut words);
    }
    words
}

/// Fits the modes in the order of their rank, and keeps the encoding with the least error in `best`.
#[inline(always)]
fn search_modes<S: Simd>(
    simd: S,
    encoder: &Encoder,
    analysis: &Analysis<S>,
    codes: &[Texels<S>; 4],
    is_fitted: S::mask32s,
    is_posterised: S::mask32s,
    best: &mut Encoding<S>,
) {
    let (mut rank, mut is_active, mut candidate) = (S::i32s::splat(simd, -1), is_fitted, *best);
    for trial in 0..encoder.effort.trial_count + encoder.effort.posterised_trial_count {
        if trial == encoder.effort.trial_count {
            is_active &= is_posterised;
        }
        is_active &= best.endpoints.error.simd_gt(encoder.effort.target_error);
        if !is_active.any_true() {
            break;
        }
        rank = find_next_rank(simd, encoder, analysis, rank);
        // Unless the block is posterised, a mode rarely has less than a quarter of its estimated error.
        let may_improve = is_posterised | (rank >> (RANK_INDEX_BITS + 2)).simd_lt(best.endpoints.error);
        is_active &= rank.simd_lt(NO_RANK) & may_improve;
        if !is_active.any_true() {
            break;
        }
        let index_in_class = rank & ((1 << RANK_INDEX_BITS) - 1);
        candidate.mode_index = (analysis.class_start + index_in_class) & is_active.to_vector();
        let modes = gather_modes(simd, &encoder.modes, candidate.mode_index);
        candidate.second_channel = analysis.second_channel | !modes.is_dual_plane.to_vector();
        for pass in 0..encoder.effort.pass_count {
            fit_encoding(simd, encoder, analysis, &modes, codes, pass == 0, &mut candidate);
            assign_masked(simd, best, is_active & candidate.endpoints.error.simd_lt(best.endpoints.error), &candidate);
        }
    }
}

/// Fits the grids of `encoding`, and then its endpoints. The first pass starts from the lines of `analysis`, and any
/// other from the current endpoints.
#[simd]
pub(super) fn fit_encoding<S: Simd>(
    simd: S,
    encoder: &Encoder,
    analysis: &Analysis<S>,
    modes: &LaneModes<S>,
    codes: &[Texels<S>; 4],
    is_first_pass: bool,
    encoding: &mut Encoding<S>,
) {
    let zero = S::i32s::splat(simd, 0);
    let mut directions = [[zero; 4]; 2];
    for (channel, [first, last]) in encoding.endpoints.values.into_iter().enumerate() {
        let is_second = encoding.second_channel.simd_eq(channel as i32);
        let [single, dual] = &analysis.lines;
        let initial =
            is_second.select(zero + 1, modes.is_dual_plane.select(dual.direction[channel], single.direction[channel]));
        let component = if is_first_pass { initial } else { last - first } * analysis.error_weights[channel];
        (directions[0][channel], directions[1][channel]) =
            (is_second.select(zero, component), is_second.select(component, zero));
    }
    let endpoints = (!is_first_pass).then_some(&encoding.endpoints.values);
    let seeds = &encoder.seeds[..if is_first_pass { encoder.effort.seed_count as usize } else { 1 }];
    let mut weights = encoding.grids;
    for plane in 0..1 + usize::from(modes.is_dual_plane.any_true()) {
        encoding.grids[plane] = fit_grid(simd, modes, codes, &directions[plane], endpoints, seeds);
        weights[plane] = infill_grid(simd, modes, &encoding.grids[plane]);
    }
    encoding.endpoints = fit_endpoints(simd, analysis, modes, codes, &weights, encoding.second_channel);

    let Endpoints { values, levels, is_descending, .. } = &mut encoding.endpoints;
    if is_descending.any_true() {
        for [first, last] in values.iter_mut().chain(levels) {
            (*first, *last) = (is_descending.select(*last, *first), is_descending.select(*first, *last));
        }
        for grid in &mut encoding.grids {
            let mut reversed = Texels::<S>::splat(simd, 64);
            for (reversed, &pair) in reversed.0.iter_mut().zip(&grid.0) {
                *reversed -= pair;
            }
            grid.assign_masked(*is_descending, &reversed);
        }
    }
}
