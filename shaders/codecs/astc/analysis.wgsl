// The statistics of a block, and the ranking of modes by the error that those predict.

const ASTC_NO_RANK: i32 = 0x7fffffff;
const ASTC_RANK_INDEX_BITS = 5u;
const ASTC_MAX_ESTIMATE = (1 << 26) - 2;

struct AstcLine {
    direction: vec4i,
    residual: i32,
}

struct AstcAnalysis {
    block_class: i32,
    error_weights: vec4i,
    is_void_extent: bool,
    single_line: AstcLine,
    dual_line: AstcLine,
    second_channel: i32,
    is_flat: bool,
    variance: i32,
    grid_residuals: vec2i,
    is_narrow: bool,
}

fn astc_sum_channels(codes: BlockCodes) -> vec4i {
    return vec4i(texels_sum(codes[0]), texels_sum(codes[1]), texels_sum(codes[2]), texels_sum(codes[3]));
}

fn astc_dot_channels(a: BlockCodes, b: BlockCodes) -> vec4i {
    return vec4i(texels_dot(a[0], b[0]), texels_dot(a[1], b[1]), texels_dot(a[2], b[2]), texels_dot(a[3], b[3]));
}

fn astc_classify_block(codes: BlockCodes) -> AstcAnalysis {
    let red = texels_compute_bounds(codes[0]);
    let green = texels_compute_bounds(codes[1]);
    let blue = texels_compute_bounds(codes[2]);
    let alpha = texels_compute_bounds(codes[3]);
    let low = vec4i(red.x, green.x, blue.x, alpha.x);
    let ranges = vec4i(red.y, green.y, blue.y, alpha.y) - low;
    let has_colour = any(((codes[0] ^ codes[1]) | (codes[0] ^ codes[2])) != vec4u());

    var analysis = AstcAnalysis();
    analysis.block_class = parameters.compress_astc.encoder.required_class
        | select(0, ASTC_CLASS_COLOUR, has_colour) | select(0, ASTC_CLASS_ALPHA, low.a < 255);
    let base_weights = parameters.compress_astc.encoder.error_weights;
    let is_z = ASTC_CHANNELS == vec4i(parameters.compress_astc.encoder.z_channel);
    let error_weights = base_weights + select(vec4i(), (low * (255 - low)) >> vec4u(12), is_z);
    let is_absent = (vec4i(~analysis.block_class) & vec4i(0, vec2i(ASTC_CLASS_COLOUR), ASTC_CLASS_ALPHA)) != vec4i();
    analysis.error_weights = select(error_weights, vec4i(), is_absent);
    analysis.is_void_extent = astc_max(ranges) == 0 && !astc_may_exceed(low, low);
    analysis.is_flat = astc_max(select(vec4i(), ranges, base_weights == vec4i(ASTC_MAX_ERROR_WEIGHT))) == 0;
    analysis.is_narrow = astc_max(ranges) < 30;
    return analysis;
}

fn astc_compute_grid_residuals(codes: Texels) -> vec2i {
    let columns = astc_unpack_columns(codes);
    let factors = vec4i(5, -16, 16, -5);
    let of_rows = 5 * (columns[0] - columns[3]) + 16 * (columns[2] - columns[1]);
    let of_columns = vec4i(
        dot(columns[0], factors),
        dot(columns[1], factors),
        dot(columns[2], factors),
        dot(columns[3], factors),
    );
    return vec2i(dot(of_rows, of_rows), dot(of_columns, of_columns)) >> vec2u(5);
}

fn astc_fit_line(covariance: array<vec4i, 4>, error_weights: vec4i) -> AstcLine {
    let diagonal = vec4i(covariance[0].x, covariance[1].y, covariance[2].z, covariance[3].w);
    let variances = diagonal * error_weights;
    let max_variance = astc_max(variances);
    let is_dominant = variances == vec4i(max_variance);
    let channel = select(select(select(3, 2, is_dominant.z), 1, is_dominant.y), 0, is_dominant.x);
    let red_or_green = select(covariance[0], covariance[1], channel == 1);
    let row = select(red_or_green, select(covariance[2], covariance[3], channel == 3), channel >= 2);
    let pivot_row = select(vec4i(), row, vec4(max_variance > 0) & (error_weights > vec4i()));
    let pivot = astc_select(pivot_row, channel);

    let slopes = pivot_row * 256 / max(pivot, 1);
    let explained = (slopes * (pivot_row * 512 - slopes * pivot)) >> vec4u(16);
    let residual = dot(max(diagonal - explained, vec4i()), error_weights);
    let squared_cosine = max_variance * 64 / max(astc_sum(variances) - residual, 1);
    return AstcLine(select(slopes, -slopes, slopes.r + slopes.g + slopes.b < 0), (residual * squared_cosine) >> 6);
}

fn astc_analyse_block(codes: BlockCodes) -> AstcAnalysis {
    var analysis = astc_classify_block(codes);
    if analysis.is_void_extent {
        return analysis;
    }
    let sums = astc_sum_channels(codes);
    let diagonal = 16 * astc_dot_channels(codes, codes) - sums * sums;
    let divisor = (astc_max(diagonal) >> 14) + 1;
    analysis.variance = dot(diagonal, analysis.error_weights);
    // Element i of each is the covariance of channel i with channel i, i + 1 and i + 2, modulo 4.
    let own = diagonal / divisor;
    let next = (16 * astc_dot_channels(codes, array(codes[1], codes[2], codes[3], codes[0])) - sums * sums.yzwx) / divisor;
    let opposite = (16 * vec2i(texels_dot(codes[0], codes[2]), texels_dot(codes[1], codes[3])) - sums.xy * sums.zw) / divisor;
    let covariance = array(
        vec4i(own.x, next.x, opposite.x, next.w),
        vec4i(next.x, own.y, next.y, opposite.y),
        vec4i(opposite.x, next.y, own.z, next.z),
        vec4i(next.w, opposite.y, next.z, own.w),
    );

    analysis.dual_line.residual = ASTC_MAX_ERROR;
    // 4 stands for a single plane.
    for (var channel = 4; channel >= 0; channel--) {
        let error_weight = astc_select(analysis.error_weights, channel);
        if channel < 4 && error_weight == 0 {
            continue;
        }
        analysis.grid_residuals += error_weight * astc_compute_grid_residuals(block_select_codes(codes, channel));
        var line = astc_fit_line(covariance, select(analysis.error_weights, vec4i(), ASTC_CHANNELS == vec4i(channel)));
        line.residual *= divisor;
        if channel == 4 {
            analysis.single_line = line;
        } else if line.residual < analysis.dual_line.residual {
            analysis.dual_line = line;
            analysis.second_channel = channel;
        }
    }
    return analysis;
}

// Returns the lowest rank above `previous_rank`, or `ASTC_NO_RANK`.
fn astc_find_next_rank(analysis: AstcAnalysis, previous_rank: i32) -> i32 {
    let weight_sum = astc_sum(analysis.error_weights);
    let endpoint_gain = select(4 * weight_sum, weight_sum, analysis.is_narrow);
    let start = astc_select(parameters.compress_astc.encoder.class_starts, analysis.block_class);
    let end = astc_select(parameters.compress_astc.encoder.class_ends, analysis.block_class);
    var next_rank = ASTC_NO_RANK;
    for (var index = start; index < end; index++) {
        let mode = astc_get_mode(index);
        let residual = select(analysis.single_line.residual, analysis.dual_line.residual, astc_has_flag(mode, ASTC_DUAL_PLANE));
        let grid_residuals = select(vec2i(), analysis.grid_residuals, (vec2i(mode.flags) & vec2i(ASTC_THREE_COLUMNS, ASTC_THREE_ROWS)) != vec2i());
        let step = mode.endpoint_step >> 7;
        var estimate = residual + grid_residuals.x + grid_residuals.y
            + ((((analysis.variance - residual) >> 6) * mode.weight_noise) >> 6)
            + ((max(endpoint_gain * step * step, weight_sum << 8) * 10) >> 8);
        if analysis.is_flat && mode.endpoint_level_count < 256 {
            estimate = ASTC_MAX_ESTIMATE;
        }
        let rank = (min(estimate, ASTC_MAX_ESTIMATE) << ASTC_RANK_INDEX_BITS) | (index - start);
        next_rank = select(next_rank, min(rank, next_rank), rank > previous_rank);
    }
    return next_rank;
}
