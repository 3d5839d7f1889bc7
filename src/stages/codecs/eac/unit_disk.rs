//! Keeps x² + y² ≤ 1 in every decoded texel of an RG11 block, for engines that rebuild z with an unclamped square root.
//!
//! The test is on 8-bit codes. With a multiplier above 0, an entry is within 1/16 of a code of its 8-bit code scaled
//! by 2040/2047 about the centre, so it is inside the disk too.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::block::EncodeOptions;
use super::palette::Palette;
use super::search::fit_palette;
use crate::stages::codecs::texels::Texels;

/// The squared radius of the disk, in half codes.
const SQUARED_RADIUS: u16 = 255 * 255;
/// The shrink that moves every code to 128.
const MAX_SHRINK: i32 = 128;
/// The error of a texel outside the disk.
const OUTSIDE_ERROR: u16 = u16::MAX;

/// The two channels of an RG11 block.
#[derive(Clone, Copy)]
pub(super) struct Encoding<S: Simd> {
    pub palettes: [Palette<S>; 2],
    pub ranks: [Texels<S>; 2],
}

/// Whether every point within `margin` codes of the box from `low` to `high` is inside the disk.
#[inline(always)]
pub(super) fn is_box_inside<S: Simd>(bounds: [(S::i32s, S::i32s); 2], margin: i32) -> S::mask32s {
    let mut squared_length = S::i32s::splat(bounds[0].0.token(), 0);
    for (low, high) in bounds {
        let max_distance = (-(low << 1) + 255).max((high << 1) - 255) + 2 * margin;
        squared_length += max_distance * max_distance;
    }
    squared_length.simd_le(i32::from(SQUARED_RADIUS))
}

/// Constrains the blocks that `is_active` selects to the disk.
///
/// A texel outside the disk takes the next entry towards the centre in x, y or both. If a block has such a texel, its
/// palettes are also fitted to its codes shrunk towards the centre, and the result with the lowest error is kept. The
/// search ends when it has a solution and the shrink has reached the limit, or when no rank needs repair. At
/// [`MAX_SHRINK`], every entry is inside.
#[simd]
pub(super) fn constrain_encoding<S: Simd>(
    simd: S,
    codes: &[Texels<S>; 2],
    options: &EncodeOptions,
    mut is_active: S::mask32s,
    best: &mut Encoding<S>,
) {
    let mut candidate = *best;
    let mut min_error = S::i32s::splat(simd, i32::MAX);
    let mut shrink = 0;
    loop {
        let (error, was_repaired) = repair_ranks(simd, codes, &mut candidate);
        let is_better = is_active & error.simd_lt(min_error);
        min_error = min_error.min(error);
        for axis in 0..2 {
            best.palettes[axis].0 = is_better.select(candidate.palettes[axis].0, best.palettes[axis].0);
            best.ranks[axis].assign_masked(is_better, &candidate.ranks[axis]);
        }
        is_active &=
            was_repaired & (min_error.simd_eq(i32::MAX) | S::mask32s::splat(simd, shrink < options.shrink_limit));
        if !is_active.any_true() {
            return;
        }
        shrink = (shrink + (shrink / 2).max(options.shrink_step)).min(MAX_SHRINK);
        for (axis, codes) in codes.iter().enumerate() {
            let mut shrunk = *codes;
            for code in &mut shrunk.0 {
                let position = (*code << 1).cast_signed() - 255;
                *code -= ((position * shrink as i16 + 127) >> 8).cast_unsigned();
            }
            candidate.palettes[axis] = fit_palette(simd, &shrunk, options.seeds, S::mask32s::splat(simd, false));
            candidate.ranks[axis] = candidate.palettes[axis].find_nearest_ranks(codes);
        }
    }
}

/// One channel of a pair of texels, with one choice of rank.
#[derive(Clone, Copy)]
struct Choice<S: Simd> {
    rank: S::u16s,
    /// The squared distance from the centre, in half codes.
    squared_position: S::u16s,
    squared_error: S::u16s,
    is_above_centre: S::mask16s,
}

impl<S: Simd> Choice<S> {
    #[inline(always)]
    fn new(entries: &[S::i16s; 8], rank: S::u16s, code: S::u16s) -> Self {
        let mut entry = entries[0];
        for (candidate_rank, &candidate) in (1..).zip(&entries[1..]) {
            entry = rank.simd_eq(candidate_rank).select(candidate, entry);
        }
        let decoded = entry >> 3;
        let (position, residual) =
            (((decoded << 1) - 255).unsigned_abs(), (decoded - code.cast_signed()).unsigned_abs());
        Self {
            rank,
            squared_position: position * position,
            squared_error: residual * residual,
            is_above_centre: decoded.simd_gt(127),
        }
    }

    /// The neighbouring rank in the direction of the centre.
    #[inline(always)]
    fn step_inward(&self) -> S::u16s {
        self.is_above_centre.select(self.rank.saturating_sub(1), (self.rank + 1).min(7))
    }
}

/// The squared error in codes, which saturates below [`OUTSIDE_ERROR`], or that constant.
#[inline(always)]
fn compute_texel_error<S: Simd>(x: &Choice<S>, y: &Choice<S>) -> S::u16s {
    let is_outside = x.squared_position.saturating_add(y.squared_position).simd_gt(SQUARED_RADIUS);
    let error = x.squared_error.saturating_add(y.squared_error).min(OUTSIDE_ERROR - 1);
    is_outside.select(S::u16s::splat(error.token(), OUTSIDE_ERROR), error)
}

/// Replaces the ranks of each texel outside the disk by the best of three candidates. Returns the block's error
/// (`i32::MAX` if a texel has no candidate inside), and whether any texel was outside.
#[simd]
fn repair_ranks<S: Simd>(simd: S, codes: &[Texels<S>; 2], encoding: &mut Encoding<S>) -> (S::i32s, S::mask32s) {
    let entries = [encoding.palettes[0].decode_entries(), encoding.palettes[1].decode_entries()];
    let (mut initial_errors, mut errors) = (codes[0], codes[0]);
    for pair in 0..8 {
        let x = Choice::new(&entries[0], encoding.ranks[0].0[pair], codes[0].0[pair]);
        let y = Choice::new(&entries[1], encoding.ranks[1].0[pair], codes[1].0[pair]);
        let mut min_error = compute_texel_error::<S>(&x, &y);
        initial_errors.0[pair] = min_error;
        let is_outside = min_error.simd_eq(OUTSIDE_ERROR);
        if is_outside.any_true() {
            let inner_x = Choice::new(&entries[0], x.step_inward(), codes[0].0[pair]);
            let inner_y = Choice::new(&entries[1], y.step_inward(), codes[1].0[pair]);
            for candidate in [[&inner_x, &y], [&x, &inner_y], [&inner_x, &inner_y]] {
                let error = compute_texel_error::<S>(candidate[0], candidate[1]);
                let is_better = is_outside & error.simd_lt(min_error);
                min_error = is_better.select(error, min_error);
                for (ranks, choice) in encoding.ranks.iter_mut().zip(candidate) {
                    ranks.0[pair] = is_better.select(choice.rank, ranks.0[pair]);
                }
            }
        }
        errors.0[pair] = min_error;
    }
    let mut error = S::u32s::splat(simd, 0);
    for pair in errors.0 {
        error += pair.pairwise_widening_add();
    }
    let is_unsolved = errors.compute_bounds().1.simd_eq(i32::from(OUTSIDE_ERROR));
    let was_repaired = initial_errors.compute_bounds().1.simd_eq(i32::from(OUTSIDE_ERROR));
    (is_unsolved.select(S::i32s::splat(simd, i32::MAX), error.cast_signed()), was_repaired)
}
