//! Keeps x² + y² ≤ 1 in every decoded texel, for engines that rebuild z with an unclamped square root.
//!
//! There are two remedies for a texel outside the disk. Changing its index adds one step of error to that texel.
//! Shrinking the endpoints towards the centre adds a small error to every texel. [`constrain_palettes`] tries
//! increasing shrinks, repairs the indices that each leaves outside, and keeps the result with the lowest error.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::palette::{Palette, expand_endpoint, quantise_endpoint};
use super::texels::{Texels, divide_truncated};

/// The disk radius in position units: 1/210 of a code, measured from 127.5. Palettes of 3, 5, 7 and 15 steps all
/// decode to integer positions.
const RADIUS: i32 = 255 * 105;
/// Decoders expand a 5- or 6-bit endpoint by bit replication or by division, which differ by at most 5/7 of a code.
const COLOUR_MARGIN: i32 = 150;
/// The shrink that moves every endpoint to the centre.
pub(super) const MAX_SHRINK: i32 = 128;

/// The channel that holds x or y.
pub(super) struct Axis<'a, S: Simd> {
    pub codes: &'a Texels<S>,
    /// 8 for BC4, 5 or 6 for a colour channel, or 0 if the endpoints are fixed.
    pub endpoint_bits: u32,
}

#[inline(always)]
const fn is_colour(bits: u32) -> bool {
    bits == 5 || bits == 6
}

/// A conservative test: whether a corner of the endpoints' bounding box is outside the disk.
#[inline(always)]
pub(super) fn may_exceed<S: Simd>(palettes: [&Palette<S>; 2], bits: [u32; 2]) -> S::mask32s {
    let mut squared_length = S::i32s::splat(palettes[0].first.token(), 0);
    for (palette, bits) in palettes.into_iter().zip(bits) {
        let max_distance =
            ((palette.first << 1) - 255).abs().max(((palette.last << 1) - 255).abs()) + 2 * i32::from(is_colour(bits));
        squared_length += max_distance * max_distance;
    }
    squared_length.simd_gt(255 * 255)
}

/// Constrains the blocks that `is_active` selects to the disk. The search for a block ends when it has a solution and
/// the shrink has reached `shrink_limit`, or when no index needs repair.
///
/// The shrink reaches [`MAX_SHRINK`] in 14 iterations, where a solution always exists: every movable endpoint is then
/// within 5 codes of the centre, and BC2's alpha is at most one index away from ±0.87.
#[simd]
pub(super) fn constrain_palettes<S: Simd>(
    simd: S,
    axes: &[Axis<S>; 2],
    shrink_limit: i32,
    mut is_active: S::mask32s,
    palettes: &mut [Palette<S>; 2],
) {
    let fitted = *palettes;
    let mut min_error = S::i32s::splat(simd, i32::MAX);
    let mut shrink = 0;
    loop {
        let mut candidate = fitted;
        for (palette, axis) in candidate.iter_mut().zip(axes) {
            palette.first = shrink_endpoint::<S>(palette.first, axis.endpoint_bits, shrink);
            palette.last = shrink_endpoint::<S>(palette.last, axis.endpoint_bits, shrink);
        }
        let (error, was_repaired) = repair_indices(axes, is_active, &mut candidate);
        let is_better = is_active & error.simd_lt(min_error);
        min_error = min_error.min(error);
        palettes[0].assign_masked(is_better, &candidate[0]);
        palettes[1].assign_masked(is_better, &candidate[1]);

        is_active &= was_repaired & (min_error.simd_eq(i32::MAX) | S::mask32s::splat(simd, shrink < shrink_limit));
        if shrink == MAX_SHRINK || !is_active.any_true() {
            return;
        }
        shrink = (shrink + (shrink / 2).max(1)).min(MAX_SHRINK);
    }
}

/// Moves each texel for which `mask` is 0xffff towards the centre, by `shrink` / [`MAX_SHRINK`] of its distance.
#[inline(always)]
pub(super) fn shrink_texels<S: Simd>(codes: &mut Texels<S>, mask: &Texels<S>, shrink: i32) {
    for (pair, &mask) in codes.0.iter_mut().zip(&mask.0) {
        *pair -= ((((*pair << 1) - 255) * shrink as u16 + 127).cast_signed() >> 8).cast_unsigned() & mask;
    }
}

/// Moves `endpoint` towards the centre by `shrink` / [`MAX_SHRINK`] of its distance.
#[inline(always)]
fn shrink_endpoint<S: Simd>(endpoint: S::i32s, bits: u32, shrink: i32) -> S::i32s {
    let moved = endpoint - ((((endpoint << 1) - 255) * shrink + 128) >> 8);
    match bits {
        0 => endpoint,
        8 => moved,
        _ => expand_endpoint::<S>(quantise_endpoint::<S>(moved << 2, bits), bits),
    }
}

/// A palette in the position units of [`RADIUS`].
struct ScaledPalette<S: Simd> {
    origin: S::i32s,
    step: S::i32s,
    margin: i32,
}

impl<S: Simd> ScaledPalette<S> {
    #[inline(always)]
    fn new(palette: &Palette<S>, bits: u32) -> Self {
        let step = divide_truncated::<S>((palette.last - palette.first) * 210, palette.step_count);
        Self { origin: palette.first * 210 - RADIUS, step, margin: if is_colour(bits) { COLOUR_MARGIN } else { 0 } }
    }

    /// Returns an upper bound on the squared position of `index`, and 1/256 of its squared distance from `code`.
    #[inline(always)]
    fn evaluate_index(&self, index: S::i32s, code: S::i32s) -> (S::i32s, S::i32s) {
        let position = self.origin + self.step * index;
        let (max_distance, residual) = (position.abs() + self.margin, (position + RADIUS - code * 210).abs() >> 4);
        (max_distance * max_distance, residual * residual)
    }

    /// The neighbour of `index` in the direction of the centre.
    #[inline(always)]
    fn step_inward(&self, index: S::i32s, step_count: S::i32s) -> S::i32s {
        let ascends_outward = ((self.origin + self.step * index) ^ self.step).simd_ge(0);
        ascends_outward.select(index - 1, index + 1).max(0).min(step_count)
    }
}

/// The error of a texel with these indices, or `i32::MAX` if it is outside the disk.
#[inline(always)]
fn compute_texel_error<S: Simd>(scaled: &[ScaledPalette<S>; 2], indices: [S::i32s; 2], codes: [S::i32s; 2]) -> S::i32s {
    let (x, y) = (scaled[0].evaluate_index(indices[0], codes[0]), scaled[1].evaluate_index(indices[1], codes[1]));
    (x.0 + y.0).simd_gt(RADIUS * RADIUS).select(S::i32s::splat(x.0.token(), i32::MAX), x.1 + y.1)
}

/// Replaces the indices of each texel outside the disk by the best of three candidates, in the lanes that `is_active`
/// selects. Returns the block's error (`i32::MAX` if a texel has no candidate inside), and whether any was outside.
#[inline(always)]
fn repair_indices<S: Simd>(
    axes: &[Axis<S>; 2],
    is_active: S::mask32s,
    palettes: &mut [Palette<S>; 2],
) -> (S::i32s, S::mask32s) {
    let simd = is_active.token();
    let scaled = [
        ScaledPalette::new(&palettes[0], axes[0].endpoint_bits),
        ScaledPalette::new(&palettes[1], axes[1].endpoint_bits),
    ];
    let shares_indices = is_colour(axes[0].endpoint_bits) && is_colour(axes[1].endpoint_bits);
    let mut error = S::i32s::splat(simd, 0);
    let mut was_repaired = S::mask32s::splat(simd, false);
    for texel in 0..16 {
        let codes = [axes[0].codes.get(texel), axes[1].codes.get(texel)];
        let [x, y] = [palettes[0].indices.get(texel), palettes[1].indices.get(texel)];
        let mut min_error = compute_texel_error(&scaled, [x, y], codes);
        let is_outside = is_active & min_error.simd_eq(i32::MAX);
        if is_outside.any_true() {
            was_repaired |= is_outside;
            let (inner_x, inner_y) =
                (scaled[0].step_inward(x, palettes[0].step_count), scaled[1].step_inward(y, palettes[1].step_count));
            let mut best = [x, y];
            let candidates = if shares_indices {
                [[x ^ 1; 2], [x ^ 2; 2], [x ^ 3; 2]]
            } else {
                [[inner_x, y], [x, inner_y], [inner_x, inner_y]]
            };
            for candidate in candidates {
                let candidate_error = compute_texel_error(&scaled, candidate, codes);
                let is_better = is_outside & candidate_error.simd_lt(min_error);
                min_error = is_better.select(candidate_error, min_error);
                best = [is_better.select(candidate[0], best[0]), is_better.select(candidate[1], best[1])];
            }
            palettes[0].indices.set(texel, best[0]);
            palettes[1].indices.set(texel, best[1]);
        }
        error += min_error.min(-error + i32::MAX);
    }
    (error, was_repaired)
}
