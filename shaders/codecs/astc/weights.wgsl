// The weights of one plane: projection onto a line, reduction to the grid, quantisation and infill.

fn astc_project_column(codes: BlockCodes, factors: vec4i, column: u32) -> vec4i {
    return texels_get_column(codes[0], column) * factors.r + texels_get_column(codes[1], column) * factors.g
        + texels_get_column(codes[2], column) * factors.b + texels_get_column(codes[3], column) * factors.a;
}

fn astc_transpose(columns: AstcColumns) -> AstcColumns {
    return AstcColumns(
        vec4i(columns[0].x, columns[1].x, columns[2].x, columns[3].x),
        vec4i(columns[0].y, columns[1].y, columns[2].y, columns[3].y),
        vec4i(columns[0].z, columns[1].z, columns[2].z, columns[3].z),
        vec4i(columns[0].w, columns[1].w, columns[2].w, columns[3].w),
    );
}

// Replaces four columns by the three of their least-squares fit.
fn astc_reduce_columns(columns: AstcColumns) -> AstcColumns {
    let left = 16 * columns[1] - 5 * columns[0];
    let right = 16 * columns[2] - 5 * columns[3];
    let correction = ((left - right) * 9) >> vec4u(10);
    let middle = ((left + right) * 745) >> vec4u(14);
    return AstcColumns(columns[0] + correction, middle, middle, columns[3] - correction);
}

fn astc_normalise_column(values: vec4i, low: i32, range: i32, gain: i32) -> vec4i {
    return (clamp(values - low, vec4i(), vec4i(range)) * gain + (1 << 14)) >> vec4u(15);
}

// `centred` holds ideal weights minus 32, in Q9.
fn astc_quantise_column(centred: vec4i, mode: AstcMode, reciprocal: i32) -> vec4i {
    let distances = max(16384 - abs(centred), vec4i()) >> vec4u(7);
    let levels = (distances * reciprocal + ((reciprocal >> 1) + 1024)) >> vec4u(11);
    let weights = (min(levels, vec4i((mode.weight_level_count - 1) >> 1)) * mode.weight_step) >> vec4u(4);
    return select(64 - weights, weights, centred < vec4i());
}

// Quantises `positions` by each seed, and returns the grid that explains most of their variance.
fn astc_search_seeds(mode: AstcMode, positions: AstcColumns, seed_count: u32) -> Texels {
    let reciprocal = ((mode.weight_step >> 1) + 8192) / mode.weight_step;
    let position_sum = astc_sum(positions[0] + positions[1] + positions[2] + positions[3]);
    var best = Texels();
    var max_explained = -1;
    for (var index = 0u; index < seed_count; index++) {
        let insets = parameters.compress_astc.encoder.seeds[index / 4][index % 4];
        let low_inset = (insets << 16) >> 16;
        let gain = (16384 + 64 - mode.weight_step * (low_inset + (insets >> 16))) >> 7;
        let bias = 2 * mode.weight_step * low_inset - 16384;
        let columns = AstcColumns(
            astc_quantise_column(positions[0] * gain + bias, mode, reciprocal),
            astc_quantise_column(positions[1] * gain + bias, mode, reciprocal),
            astc_quantise_column(positions[2] * gain + bias, mode, reciprocal),
            astc_quantise_column(positions[3] * gain + bias, mode, reciprocal),
        );
        let grid = astc_pack_columns(columns);
        let weight_sum = texels_sum(grid);
        let variance = 16 * texels_dot(grid, grid) - weight_sum * weight_sum;
        let products = columns[0] * positions[0] + columns[1] * positions[1] + columns[2] * positions[2] + columns[3] * positions[3];
        let covariance = 16 * astc_sum(products) - weight_sum * position_sum;
        let slope = 8 * covariance / max(variance >> 2, 1);
        var explained = slope * ((64 * covariance - slope * variance) >> 2);
        explained += select(0, explained >> 13, index == 0);
        best = select(best, grid, explained > max_explained);
        max_explained = max(max_explained, explained);
    }
    return best;
}

// Fits the grid of the channels that have a nonzero component in `direction`. In the first pass the grid spans the
// texels, and in any other `endpoints`.
fn astc_fit_grid(mode: AstcMode, codes: BlockCodes, direction: vec4i, endpoints: AstcEndpoints, is_first_pass: bool, seed_count: u32) -> Texels {
    let factors = direction * 32 / max(astc_max(abs(direction)), 1);
    var values = AstcColumns(
        astc_project_column(codes, factors, 0),
        astc_project_column(codes, factors, 1),
        astc_project_column(codes, factors, 2),
        astc_project_column(codes, factors, 3),
    );
    if astc_has_flag(mode, ASTC_THREE_COLUMNS) {
        values = astc_reduce_columns(values);
    }
    if astc_has_flag(mode, ASTC_THREE_ROWS) {
        values = astc_transpose(astc_reduce_columns(astc_transpose(values)));
    }
    let projected_endpoints = vec2i(dot(factors, endpoints.first), dot(factors, endpoints.last));
    let bounds = select(projected_endpoints, columns_compute_bounds(values), is_first_pass);
    let range = max(bounds.y - bounds.x, 1);
    let gain = (1 << 23) / range;
    let positions = AstcColumns(
        astc_normalise_column(values[0], bounds.x, range, gain),
        astc_normalise_column(values[1], bounds.x, range, gain),
        astc_normalise_column(values[2], bounds.x, range, gain),
        astc_normalise_column(values[3], bounds.x, range, gain),
    );
    return astc_search_seeds(mode, positions, seed_count);
}

// Two texels per row, in the even bytes. `factors` are those of a texel's own weight, and of the nearest in an outer
// column, an outer row and a corner.
fn astc_interpolate_pairs(pairs: vec4u, outer_columns: vec4u, factors: vec4u) -> vec4u {
    let sum = pairs * factors.x + outer_columns * factors.y + pairs.xxww * factors.z + outer_columns.xxww * factors.w;
    return ((sum + 0x80008) >> vec4u(4)) & vec4u(EVEN_BYTES);
}

// The weight of each texel, by the bilinear interpolation that the format defines.
fn astc_infill_grid(mode: AstcMode, grid: Texels) -> Texels {
    let horizontal = select(0u, 5u, astc_has_flag(mode, ASTC_THREE_COLUMNS));
    let vertical = select(0u, 5u, astc_has_flag(mode, ASTC_THREE_ROWS));
    let diagonal = (horizontal * vertical + 8) >> 4;
    let factors = vec4u(16 + diagonal - horizontal - vertical, horizontal - diagonal, vertical - diagonal, diagonal);
    let outer_columns = (grid & vec4u(255)) | ((grid >> vec4u(24)) << vec4u(16));
    let even = astc_interpolate_pairs(grid & vec4u(EVEN_BYTES), outer_columns, factors);
    let odd = astc_interpolate_pairs((grid >> vec4u(8)) & vec4u(EVEN_BYTES), outer_columns, factors);
    return even | (odd << vec4u(8));
}
