// Single-channel blocks: BC4, which is also each half of BC5 and the alpha of BC3; and BC2's explicit alpha.
// The stage defines `bc4_get_seed`.

// With five steps, BC4 has two more indices, for the fixed codes 0 and 255.
const BC4_BLACK_INDEX = 6;
const BC4_WHITE_INDEX = 7;
// The number of steps that the single fit maps to a block's range, in 1/8192.
const BC4_SINGLE_FIT_STEPS = 60416u;

// The state of an endpoint search: the best candidate and its cost.
struct Bc4Search {
    first: i32,
    delta: i32,
    step_count: i32,
    min_cost: i32,
}

// Fits an ascending palette. A `seed_count` of 0 selects a single fit.
fn bc4_fit_palette(codes: Texels, seed_count: u32, allows_extremes: bool) -> Palette {
    let bounds = texels_compute_bounds(codes);
    // A flat block uses an endpoint, which no decoder rounds.
    var search = Bc4Search(bounds.x, 0, 7, 0);
    if seed_count == 0 {
        search = bc4_fit_single_pass(codes, bounds);
    } else if bounds.y - bounds.x > 7 {
        search = bc4_search_endpoints(codes, seed_count, 7);
    } else if bounds.y > bounds.x {
        // Seven steps of one code encode a range of at most 7 losslessly.
        search = Bc4Search(min(bounds.x, 248), 7, 7, 0);
    }
    let palette = bc4_build_palette(search, codes);
    if allows_extremes {
        return bc4_try_extremes(codes, seed_count, palette);
    }
    return palette;
}

// One least-squares fit, to indices derived from the block's range.
fn bc4_fit_single_pass(codes: Texels, bounds: vec2i) -> Bc4Search {
    let low = min(bounds.x, 248);
    let gain = BC4_SINGLE_FIT_STEPS / u32(max(bounds.y - low, 7));
    let indices = texels_scale(codes - u32(low) * EACH_BYTE, gain, (0xffff - BC4_SINGLE_FIT_STEPS) / 2, 13);
    let moments = moments_new(indices, codes);
    let variance = max(moments_compute_index_variance(moments), 1);
    let delta = min((moments_compute_covariance(moments) * 7 + (variance >> 1)) / variance, 255);
    return Bc4Search(bc4_solve_first_endpoint(moments, delta, 7), delta, 7, 0);
}

// The first endpoint for which the decoded mean equals the mean of the codes, given the endpoint difference `delta`.
fn bc4_solve_first_endpoint(moments: Moments, delta: i32, step_count: i32) -> i32 {
    // 1 / `step_count`, with 16 fractional bits.
    let reciprocal = select(13108, 9363, step_count == 7);
    let scaled_first = max((moments.sum_v + 8) * step_count - delta * moments.sum_k, 0) >> 4;
    return min((scaled_first * reciprocal) >> 16, 255 - delta);
}

// Returns the best candidate of the first `seed_count` seeds, skipping those with more than `max_step_count` steps.
fn bc4_search_endpoints(codes: Texels, seed_count: u32, max_step_count: i32) -> Bc4Search {
    let normalised = texels_normalise(codes);
    var search = Bc4Search(0, 0, 7, MAX_COST);
    for (var seed_index = 0u; seed_index < seed_count; seed_index++) {
        let seed = bc4_get_seed(seed_index);
        if seed_get_step_count(seed) <= max_step_count {
            let moments = moments_new(seed_assign_indices(normalised, seed), codes);
            search = bc4_evaluate_candidates(search, moments, seed_get_step_count(seed));
        }
    }
    return search;
}

fn bc4_evaluate_candidates(previous: Bc4Search, moments: Moments, step_count: i32) -> Bc4Search {
    // Scales the cost of either step count to 35² times the error.
    let scale = select(49, 25, step_count == 7);
    let truncated_delta = moments_compute_covariance(moments) * step_count
        / max(moments_compute_index_variance(moments), 1);
    var search = previous;
    for (var round_up = 0; round_up < 2; round_up++) {
        let delta = clamp(truncated_delta + round_up, 1, 255);
        let first = bc4_solve_first_endpoint(moments, delta, step_count);
        let cost = moments_compute_cost(moments, first, delta, step_count) * scale;
        if cost < search.min_cost {
            search = Bc4Search(first, delta, step_count, cost);
        }
    }
    return search;
}

// Assigns the index of the nearest palette entry to each texel.
fn bc4_build_palette(search: Bc4Search, codes: Texels) -> Palette {
    let last = search.first + search.delta;
    let gain = u32((search.step_count << 13) + (search.delta >> 1)) / u32(max(search.delta, 1));
    let offsets = texels_clamp(codes, search.first, last) - u32(search.first) * EACH_BYTE;
    return Palette(texels_scale(offsets, gain, 4096, 13), search.first, last, search.step_count);
}

// Assigns the fixed indices to the texels near 0 and 255, and fits five steps to the rest. Returns that candidate if it
// has less error than `palette`, otherwise `palette`.
fn bc4_try_extremes(codes: Texels, seed_count: u32, palette: Palette) -> Palette {
    let bounds = texels_compute_bounds(codes);
    let margin = (bounds.y - bounds.x) >> 4;
    if bounds.y - bounds.x <= 7 || (bounds.x > margin && bounds.y + margin < 255) {
        return palette;
    }
    var without_black = Texels();
    var without_white = Texels();
    for (var column = 0u; column < 4; column++) {
        let code = texels_get_column(codes, column);
        without_black |= texels_from_column(select(code, vec4i(255), code <= vec4i(margin)), column);
        without_white |= texels_from_column(select(code, vec4i(0), code + margin >= vec4i(255)), column);
    }
    let low = texels_compute_bounds(without_black).x;
    let clamped_codes = texels_clamp(codes, low, texels_compute_bounds(without_white).y);

    let fitted = bc4_build_palette(bc4_search_endpoints(clamped_codes, seed_count, 5), codes);
    var candidate = Palette(Texels(), fitted.first, fitted.last, fitted.step_count);
    for (var column = 0u; column < 4; column++) {
        let doubled = 2 * texels_get_column(codes, column);
        var index = texels_get_column(fitted.indices, column);
        index = select(index, vec4i(BC4_BLACK_INDEX), doubled < vec4i(fitted.first));
        index = select(index, vec4i(BC4_WHITE_INDEX), doubled > vec4i(fitted.last + 255));
        candidate.indices |= texels_from_column(index, column);
    }
    if bc4_compute_error(codes, candidate) < bc4_compute_error(codes, palette) {
        return candidate;
    }
    return palette;
}

// 35² times the squared error.
fn bc4_compute_error(codes: Texels, palette: Palette) -> i32 {
    var sum = 0;
    for (var column = 0u; column < 4; column++) {
        let index = texels_get_column(palette.indices, column);
        let interpolated = palette.first * palette.step_count + index * (palette.last - palette.first);
        let extreme = (index - BC4_BLACK_INDEX) * 255 * palette.step_count;
        let value = select(interpolated, extreme, index > vec4i(palette.step_count));
        let residual = value - texels_get_column(codes, column) * palette.step_count;
        sum += dot(residual, residual);
    }
    return sum * select(49, 25, palette.step_count == 7);
}

// Packs the block's two words. The endpoint order encodes the step count: seven if the greater is first, else five.
fn bc4_pack_block(palette: Palette) -> vec2u {
    let has_seven_steps = palette.step_count == 7;
    let ascending = palette.first | (palette.last << 8);
    let endpoints = u32(select(ascending, palette.last | (palette.first << 8), has_seven_steps));
    // Equal endpoints decode as five steps, where indices 6 and 7 mean 0 and 255, so every index is cleared.
    let table = select(0x76154320u, select(0x02345671u, 0u, palette.first == palette.last), has_seven_steps);
    let fields = texels_pack_fields(texels_remap(palette.indices, table), 3);
    return vec2u(endpoints | (fields.x << 16), (fields.x >> 16) | (fields.y << 8));
}

// Rounds each code to the four bits of BC2's alpha.
fn bc4_quantise_explicit_alpha(codes: Texels) -> Palette {
    return Palette(texels_scale(codes, 15, 135, 8), 0, 255, 15);
}
