//! Single-channel blocks: BC4, which is also each half of BC5 and the alpha of BC3; and BC2's explicit alpha.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::palette::{Moments, Palette, assign_indices};
use super::seeds::Seed;
use super::texels::{Texels, divide_truncated, dot_pairs, splat_halves};

/// With five steps, BC4 has two more indices, for the fixed codes 0 and 255.
const BLACK_INDEX: u16 = 6;
const WHITE_INDEX: u16 = 7;
/// The number of steps that the single fit maps to a block's range, in 1/8192. It is 7⅜, because the optimal
/// endpoints usually lie slightly inside the range.
const SINGLE_FIT_STEPS: u16 = 60416;

/// Fits an ascending palette to each of the first `N` channels (1 or 2). Empty `seeds` select a single fit.
///
/// A fit is one long dependency chain, so the channels are interleaved to hide instruction latency.
#[simd]
pub(super) fn fit_palettes<S: Simd, const N: usize>(
    simd: S,
    codes: &[Texels<S>],
    seeds: &[Seed],
    palettes: &mut [Palette<S>],
) {
    let (codes, palettes) = (&codes[..N], &mut palettes[..N]);
    if seeds.is_empty() {
        return fit_single_pass::<S, N>(simd, codes, palettes);
    }
    let mut searches = [EndpointSearch::new(&codes[0]); N];
    let mut is_unsolved = S::mask32s::splat(simd, false);
    for (search, codes) in searches.iter_mut().zip(codes) {
        *search = EndpointSearch::new(codes);
        search.solve_narrow_blocks(codes);
        is_unsolved |= search.min_cost.simd_eq(i32::MAX);
    }
    if is_unsolved.any_true() {
        // Each seed's division overlaps the evaluation of the previous seed.
        let mut previous = fit_channels(&searches, codes, seeds[0]);
        for &seed in &seeds[1..] {
            let fits = fit_channels(&searches, codes, seed);
            evaluate_channels(&mut searches, &previous);
            previous = fits;
        }
        evaluate_channels(&mut searches, &previous);
    }
    for channel in 0..N {
        searches[channel].write_palette(&codes[channel], &mut palettes[channel]);
    }
}

#[inline(always)]
fn fit_channels<S: Simd, const N: usize>(
    searches: &[EndpointSearch<S>; N],
    codes: &[Texels<S>],
    seed: Seed,
) -> [LineFit<S>; N] {
    let mut fits = [searches[0].fit_line(&codes[0], seed); N];
    if N == 2 {
        fits[1] = searches[1].fit_line(&codes[1], seed);
    }
    fits
}

#[inline(always)]
fn evaluate_channels<S: Simd, const N: usize>(searches: &mut [EndpointSearch<S>; N], fits: &[LineFit<S>; N]) {
    // Unrolled by hand: the compiler keeps a loop here, which spills `searches` to memory.
    searches[0].evaluate_candidates(&fits[0]);
    if N == 2 {
        searches[1].evaluate_candidates(&fits[1]);
    }
}

/// The least-squares fit to one seed's indices.
#[derive(Clone, Copy)]
struct LineFit<S: Simd> {
    moments: Moments<S>,
    /// The distance between the endpoints, rounded toward 0.
    truncated_delta: S::i32s,
    step_count: i32,
}

/// One least-squares fit, to indices derived from the block's range. It is lossless for a range of at most 7.
#[inline(always)]
fn fit_single_pass<S: Simd, const N: usize>(simd: S, codes: &[Texels<S>], palettes: &mut [Palette<S>]) {
    let (seven, fit_steps) = (S::i32s::splat(simd, 7), S::i32s::splat(simd, SINGLE_FIT_STEPS.into()));
    let mut scales = [(seven, seven); N];
    for (scale, codes) in scales.iter_mut().zip(codes) {
        let (low, high) = codes.compute_bounds();
        *scale = (low.min(248), divide_truncated::<S>(fit_steps, (high - low.min(248)).max(7)));
    }
    let mut moments = [Moments { sum_k: seven, sum_kk: seven, sum_v: seven, sum_kv: seven }; N];
    for ((moments, codes), &(low, gain)) in moments.iter_mut().zip(codes).zip(&scales) {
        let mut indices = *codes;
        for pair in &mut indices.0 {
            *pair =
                ((*pair - splat_halves::<S>(low)) * splat_halves::<S>(gain) + (u16::MAX - SINGLE_FIT_STEPS) / 2) >> 13;
        }
        *moments = Moments::new(&indices, codes);
    }
    for (palette, moments) in palettes.iter_mut().zip(&moments) {
        let variance = moments.compute_index_variance().max(1);
        let delta = divide_truncated::<S>(moments.compute_covariance() * 7 + (variance >> 1), variance).min(255);
        let first = solve_first_endpoint(moments, delta, 7);
        (palette.first, palette.last, palette.step_count) = (first, first + delta, seven);
    }
    for (palette, codes) in palettes.iter_mut().zip(codes) {
        palette.indices = find_nearest_indices(codes, palette.first, palette.last - palette.first, seven);
    }
}

/// The first endpoint for which the decoded mean equals the mean of the codes, given the endpoint difference `delta`.
#[inline(always)]
fn solve_first_endpoint<S: Simd>(moments: &Moments<S>, delta: S::i32s, step_count: i32) -> S::i32s {
    // 1 / `step_count`, with 16 fractional bits.
    let reciprocal = if step_count == 7 { 9363 } else { 13108 };
    (((((moments.sum_v + 8) * step_count - delta * moments.sum_k).max(0) >> 4) * reciprocal) >> 16).min(-delta + 255)
}

/// The index of the nearest palette entry to each texel. Within 1/60 of a step from a tie, it may be either neighbour.
#[inline(always)]
fn find_nearest_indices<S: Simd>(codes: &Texels<S>, first: S::i32s, delta: S::i32s, step_count: S::i32s) -> Texels<S> {
    let gain = splat_halves::<S>(divide_truncated::<S>((step_count << 13) + (delta >> 1), delta.max(1)));
    let mut indices = *codes;
    for pair in &mut indices.0 {
        *pair = (pair.saturating_sub(splat_halves::<S>(first)).min(splat_halves::<S>(delta)) * gain + 4096) >> 13;
    }
    indices
}

/// The state of an endpoint search: the best candidate and its cost.
#[derive(Clone, Copy)]
struct EndpointSearch<S: Simd> {
    normalised: Texels<S>,
    first: S::i32s,
    delta: S::i32s,
    step_count: S::i32s,
    min_cost: S::i32s,
}

impl<S: Simd> EndpointSearch<S> {
    #[inline(always)]
    fn new(codes: &Texels<S>) -> Self {
        let zero = S::i32s::splat(codes.0[0].token(), 0);
        Self {
            normalised: codes.normalise(),
            first: zero,
            delta: zero,
            step_count: zero + 7,
            min_cost: zero + i32::MAX,
        }
    }

    /// Ends the search for blocks with a range of at most 7, which seven steps of one code encode losslessly. A flat
    /// block uses an endpoint, which no decoder rounds.
    #[inline(always)]
    fn solve_narrow_blocks(&mut self, codes: &Texels<S>) {
        let (low, high) = codes.compute_bounds();
        let zero = S::i32s::splat(low.token(), 0);
        self.first = low.simd_eq(high).select(low, low.min(248));
        self.delta = low.simd_eq(high).select(zero, zero + 7);
        self.min_cost = (high - low).simd_le(7).select(zero + i32::MIN, self.min_cost);
    }

    #[inline(always)]
    fn fit_line(&self, codes: &Texels<S>, seed: Seed) -> LineFit<S> {
        let (moments, step_count) = (Moments::new(&assign_indices(&self.normalised, seed), codes), seed.step_count());
        let truncated_delta =
            divide_truncated::<S>(moments.compute_covariance() * step_count, moments.compute_index_variance().max(1));
        LineFit { moments, truncated_delta, step_count }
    }

    #[inline(always)]
    fn evaluate_candidates(&mut self, &LineFit { ref moments, truncated_delta, step_count }: &LineFit<S>) {
        // Scales the cost of either step count to 35² times the error.
        let scale = if step_count == 7 { 25 } else { 49 };
        // Tries both roundings of `delta`. Rounding to nearest would lose 0.07 dB, because `first` is rounded too.
        for round_up in 0..2 {
            let delta = (truncated_delta + round_up).max(1).min(255);
            let first = solve_first_endpoint(moments, delta, step_count);
            let cost = moments.compute_cost(first, delta, step_count) * scale;
            let is_better = cost.simd_lt(self.min_cost);
            self.min_cost = self.min_cost.min(cost);
            self.first = is_better.select(first, self.first);
            self.delta = is_better.select(delta, self.delta);
            self.step_count = is_better.select(S::i32s::splat(delta.token(), step_count), self.step_count);
        }
    }

    #[inline(always)]
    fn write_palette(&self, codes: &Texels<S>, palette: &mut Palette<S>) {
        (palette.first, palette.last, palette.step_count) = (self.first, self.first + self.delta, self.step_count);
        palette.indices = find_nearest_indices(codes, self.first, self.delta, self.step_count);
    }
}

/// Assigns [`BLACK_INDEX`] and [`WHITE_INDEX`] to the texels near 0 and 255, fits five steps to the rest, and replaces
/// `palette` in the lanes where that has less error. `seeds` must contain a five-step seed.
#[simd]
pub(super) fn try_extremes<S: Simd>(simd: S, codes: &Texels<S>, seeds: &[Seed], palette: &mut Palette<S>) {
    let (low, high) = codes.compute_bounds();
    let margin = (high - low) >> 4;
    let has_extremes = (high - low).simd_gt(7) & (low.simd_le(margin) | (high + margin).simd_ge(255));
    if !has_extremes.any_true() {
        return;
    }
    let (black, white) = (S::u16s::splat(simd, 0), S::u16s::splat(simd, 255));
    let (mut without_black, mut without_white) = (*codes, *codes);
    for (pair, &code) in codes.0.iter().enumerate() {
        without_black.0[pair] = code.simd_le(splat_halves::<S>(margin)).select(white, code);
        without_white.0[pair] = (code + splat_halves::<S>(margin)).simd_ge(255).select(black, code);
    }
    let (low, high) = (without_black.compute_bounds().0, without_white.compute_bounds().1);
    let mut clamped_codes = *codes;
    for pair in &mut clamped_codes.0 {
        *pair = pair.max(splat_halves::<S>(low)).min(splat_halves::<S>(high));
    }

    let mut search = EndpointSearch::new(&clamped_codes);
    for &seed in seeds {
        if seed.step_count() == 5 {
            search.evaluate_candidates(&search.fit_line(&clamped_codes, seed));
        }
    }
    let mut candidate = *palette;
    search.write_palette(codes, &mut candidate);
    for (index, &code) in candidate.indices.0.iter_mut().zip(&codes.0) {
        let is_nearer_black = (code + code).simd_lt(splat_halves::<S>(candidate.first));
        let is_nearer_white = (code + code).simd_gt(splat_halves::<S>(candidate.last + 255));
        *index = is_nearer_black.select(S::u16s::splat(simd, BLACK_INDEX), *index);
        *index = is_nearer_white.select(S::u16s::splat(simd, WHITE_INDEX), *index);
    }
    let is_better = compute_error(codes, &candidate).simd_lt(compute_error(codes, palette));
    palette.assign_masked(has_extremes & is_better, &candidate);
}

/// 35² times the squared error.
#[inline(always)]
fn compute_error<S: Simd>(codes: &Texels<S>, palette: &Palette<S>) -> S::i32s {
    let simd = palette.step_count.token();
    let (first, delta, step_count) = (
        splat_halves::<S>(palette.first),
        splat_halves::<S>(palette.last - palette.first),
        splat_halves::<S>(palette.step_count),
    );
    let mut sum = S::i32s::splat(simd, 0);
    for (&index, &code) in palette.indices.0.iter().zip(&codes.0) {
        let value = index
            .simd_gt(step_count)
            .select((index - BLACK_INDEX) * 255 * step_count, first * step_count + index * delta);
        let residual = value - code * step_count;
        sum += dot_pairs::<S>(residual, residual);
    }
    sum * palette.step_count.simd_eq(7).select(S::i32s::splat(simd, 25), S::i32s::splat(simd, 49))
}

/// Packs the block's two words. The endpoint order encodes the step count: seven if the greater is first, else five.
#[inline(always)]
pub(super) fn pack_block<S: Simd>(palette: &Palette<S>) -> [S::i32s; 2] {
    const FIVE_THEN_SEVEN_STEPS: [u8; 16] = [0, 2, 3, 4, 5, 1, 6, 7, 1, 7, 6, 5, 4, 3, 2, 0];
    let zero = S::i32s::splat(palette.step_count.token(), 0);
    let has_seven_steps = palette.step_count.simd_eq(7);
    let endpoints = has_seven_steps.select(palette.last | (palette.first << 8), palette.first | (palette.last << 8));
    let [top_rows, bottom_rows] =
        palette.indices.remap(FIVE_THEN_SEVEN_STEPS, has_seven_steps.select(zero + 8, zero)).pack_fields(3);
    // Equal endpoints decode as five steps, where indices 6 and 7 mean 0 and 255, so every index is cleared.
    let is_flat = has_seven_steps & palette.first.simd_eq(palette.last);
    [endpoints | is_flat.select(zero, top_rows << 16), is_flat.select(zero, (top_rows >> 16) | (bottom_rows << 8))]
}

/// Rounds each code to the four bits of BC2's alpha.
#[inline(always)]
pub(super) fn quantise_explicit_alpha<S: Simd>(simd: S, codes: &Texels<S>) -> Palette<S> {
    let mut palette = Palette::new(simd, 0, 255, 15);
    for (index, &code) in palette.indices.0.iter_mut().zip(&codes.0) {
        *index = (code * 15 + 135) >> 8;
    }
    palette
}
