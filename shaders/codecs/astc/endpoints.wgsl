// The endpoints for given weights: least squares, then quantisation as two values or as a base and an offset.
// Each vector holds red, green, blue and alpha.

struct AstcEndpoints {
    first: vec4i,
    last: vec4i,
    // `last` - `first`, before `last` is clamped.
    offset: vec4i,
    first_levels: vec4i,
    last_levels: vec4i,
    has_offsets: bool,
    is_descending: bool,
    error: i32,
}

struct AstcMoments {
    texel_count: vec4i,
    sum_w: vec4i,
    sum_ww: vec4i,
    sum_v: vec4i,
    sum_vv: vec4i,
    sum_wv: vec4i,
}

// In quarter codes.
struct AstcLines {
    first: vec4i,
    offset: vec4i,
}

fn astc_compute_moments(texel_count: vec4i, weights: BlockCodes, codes: BlockCodes) -> AstcMoments {
    return AstcMoments(
        texel_count,
        astc_sum_channels(weights),
        astc_dot_channels(weights, weights),
        astc_sum_channels(codes),
        astc_dot_channels(codes, codes),
        astc_dot_channels(weights, codes),
    );
}

// The quotient in quarter codes, limited to the range of codes.
fn astc_divide_offset(dividend: vec4i, divisor: vec4i) -> vec4i {
    return clamp(16 * dividend / max(divisor >> vec4u(4), vec4i(1)), vec4i(-1020), vec4i(1020));
}

fn astc_fit_lines(moments: AstcMoments) -> AstcLines {
    let variance = moments.texel_count * moments.sum_ww - moments.sum_w * moments.sum_w;
    let offset = astc_divide_offset(moments.texel_count * moments.sum_wv - moments.sum_w * moments.sum_v, variance);
    let remainder = 256 * moments.sum_v - offset * moments.sum_w + 32 * moments.texel_count;
    return AstcLines(min(max(remainder, vec4i()) / max(64 * moments.texel_count, vec4i(1)), vec4i(1020)), offset);
}

fn astc_compute_max_offset(mode: AstcMode) -> i32 {
    return 121 - (mode.endpoint_step >> 10);
}

fn astc_compute_errors(moments: AstcMoments, first: vec4i, offset: vec4i) -> vec4i {
    let squared_distance = moments.sum_vv + first * (moments.texel_count * first - 2 * moments.sum_v);
    let correlation = moments.sum_wv - first * moments.sum_w;
    let cross_terms = bitcast<vec4u>(offset) * bitcast<vec4u>(offset * moments.sum_ww - 128 * correlation);
    return vec4i(((vec4u(squared_distance) << vec4u(12)) + cross_terms) >> vec4u(1));
}

fn astc_find_lower_levels(mode: AstcMode, quarter_codes: vec4i) -> vec4i {
    let max_level = mode.endpoint_level_count - 1;
    return min((max(quarter_codes, vec4i()) * (max_level * 257)) >> vec4u(18), vec4i(max_level - 1));
}

fn astc_decode_levels(mode: AstcMode, levels: vec4i) -> vec4i {
    return levels_decode(levels, mode.endpoint_level_count, mode.endpoint_step);
}

// Tries the two levels around `ideal_first`, which is in quarter codes, each with its best last endpoint.
fn astc_quantise_channels(mode: AstcMode, moments: AstcMoments, error_weights: vec4i, ideal_first: vec4i, has_offsets: bool) -> AstcEndpoints {
    let max_offset = astc_compute_max_offset(mode);
    let high_bit = select(vec4i(), vec4i(128), ideal_first > vec4i(510));
    let lower_levels = astc_find_lower_levels(mode, select(ideal_first, 2 * (ideal_first - 4 * high_bit) + 2, has_offsets));
    var best = AstcEndpoints();
    var min_errors = vec4i(ASTC_MAX_ERROR);
    for (var increment = 0; increment < 2; increment++) {
        let first_levels = lower_levels + increment;
        let first_values = astc_decode_levels(mode, first_levels);
        let first = select(first_values, (first_values >> vec4u(1)) | high_bit, has_offsets);
        let ideal_offset = astc_divide_offset(moments.sum_wv - first * moments.sum_w, moments.sum_ww);
        let limited = clamp(ideal_offset, vec4i(-max_offset), vec4i(max_offset));
        let offset_field = select(max(limited, vec4i()), limited + 256, limited < vec4i(-2));
        let ideal_last = select(4 * first + ideal_offset, 4 * high_bit + 2 * offset_field + 2, has_offsets);

        let levels = astc_find_lower_levels(mode, ideal_last);
        let lower = astc_decode_levels(mode, levels);
        let upper = astc_decode_levels(mode, levels + 1);
        let is_upper = ideal_last > 2 * (lower + upper);
        let last_values = select(lower, upper, is_upper);
        let offset = select(last_values - first, (last_values << vec4u(25)) >> vec4u(26), has_offsets);
        let errors = astc_compute_errors(moments, first, clamp(first + offset, vec4i(), vec4i(255)) - first);

        let is_better = errors < min_errors;
        best.first = select(best.first, first, is_better);
        best.first_levels = select(best.first_levels, first_levels, is_better);
        best.last_levels = select(best.last_levels, levels + vec4i(is_upper), is_better);
        best.offset = select(best.offset, offset, is_better);
        min_errors = min(min_errors, errors);
    }
    best.last = clamp(best.first + best.offset, vec4i(), vec4i(255));
    best.has_offsets = has_offsets;
    // Only a class with colour has a weight for green.
    best.is_descending = error_weights.g > 0 && best.offset.r + best.offset.g + best.offset.b < 0;
    best.error = dot(min_errors >> vec4u(7), error_weights);
    return best;
}

// Fits every channel to its texel weights.
fn astc_fit_endpoints(analysis: AstcAnalysis, mode: AstcMode, codes: BlockCodes, weights: BlockCodes) -> AstcEndpoints {
    let moments = astc_compute_moments(vec4i(16), weights, codes);
    let lines = astc_fit_lines(moments);
    var has_offsets = mode.endpoint_level_count < 256 && analysis.block_class > 0
        && all((abs(lines.offset) <= vec4i(astc_compute_max_offset(mode))) | (analysis.error_weights == vec4i()));
    var endpoints = AstcEndpoints();
    // Offsets cannot be exchanged, so a block whose offsets descend has a second iteration without them.
    loop {
        endpoints = astc_quantise_channels(mode, moments, analysis.error_weights, lines.first, has_offsets);
        if !(has_offsets && endpoints.is_descending) {
            break;
        }
        has_offsets = false;
    }
    return endpoints;
}
