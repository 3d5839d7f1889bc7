// Blocks with partitions, each of which has its own endpoints: 2 or 3 of luminance and alpha, or 2 of RGB.
// `codes` are those of `astc_select_partitioned_codes`, named x, y and z. Each vector has an element per partition.

const ASTC_TWO_PARTITION_PATTERN_COUNT = 256u;
const ASTC_PATTERN_COUNT = 384u;

struct AstcScatter {
    texel_counts: vec4i,
    x_sums: vec4i,
    y_sums: vec4i,
    traces: vec4i,
    gaps: vec4i,
    doubled_axis_x: vec4i,
    doubled_axis_y: vec4i,
}

struct AstcPartitionedFit {
    grid: Texels,
    x: AstcEndpoints,
    y: AstcEndpoints,
    z: AstcEndpoints,
    error: i32,
}

// 1 for each texel whose bit is set in the low half of `mask`, and 0 for the others.
fn astc_expand_mask(mask: i32) -> Texels {
    let nibbles = (vec4u(u32(mask & 0xffff)) >> vec4u(0, 4, 8, 12)) & vec4u(15);
    return (nibbles * 0x204081) & vec4u(EACH_BYTE);
}

fn astc_list_members(masks: i32) -> BlockCodes {
    return BlockCodes(astc_expand_mask(~(masks | (masks >> 16))), astc_expand_mask(masks), astc_expand_mask(masks >> 16), Texels());
}

// For each partition, `texels` with 0 outside it.
fn astc_split_texels(texels: Texels, members: BlockCodes) -> BlockCodes {
    return BlockCodes(texels & (255 * members[0]), texels & (255 * members[1]), texels & (255 * members[2]), Texels());
}

fn astc_compute_scatter(codes: BlockCodes, members: BlockCodes) -> AstcScatter {
    let x = astc_split_texels(codes[0], members);
    let y = astc_split_texels(codes[1], members);
    let counts = astc_sum_channels(members);
    let x_sums = astc_sum_channels(x);
    let y_sums = astc_sum_channels(y);
    let xx = counts * astc_dot_channels(x, x) - x_sums * x_sums;
    let xy = counts * astc_dot_channels(x, y) - x_sums * y_sums;
    let yy = counts * astc_dot_channels(y, y) - y_sums * y_sums;
    let larger = max(abs(xx - yy), abs(2 * xy));
    let smaller = min(abs(xx - yy), abs(2 * xy));
    let gaps = max(larger, larger - (larger >> vec4u(3)) + (smaller >> vec4u(1)));
    return AstcScatter(counts, x_sums, y_sums, xx + yy, gaps, xx - yy, 2 * xy);
}

// Returns the masks and the header of the first pattern with the least spread.
fn astc_find_pattern(codes: BlockCodes, partition_count: i32) -> vec2i {
    var best = vec2i();
    var min_spread = ASTC_MAX_ERROR;
    let bounds = vec3u(0, ASTC_TWO_PARTITION_PATTERN_COUNT, ASTC_PATTERN_COUNT);
    let range = select(bounds.xy, bounds.yz, partition_count == 3);
    for (var index = range.x; index < range.y; index++) {
        let pair = parameters.compress_astc.encoder.patterns[index / 2];
        let pattern = select(pair.xy, pair.zw, index % 2 == 1);
        let scatter = astc_compute_scatter(codes, astc_list_members(pattern.x));
        let spreads = scatter.traces - scatter.gaps + (scatter.gaps >> vec4u(3));
        let spread = astc_sum(spreads / max(scatter.texel_counts, vec4i(1)));
        best = select(best, pattern, spread < min_spread);
        min_spread = min(min_spread, spread);
    }
    return best;
}

// The endpoints of x and y in the partition at `index`. y is in both green and alpha.
fn astc_select_endpoints(fit: AstcPartitionedFit, index: i32) -> AstcEndpoints {
    var endpoints = AstcEndpoints();
    endpoints.first = vec3i(astc_select(fit.x.first, index), astc_select(fit.y.first, index), 0).xyzy;
    endpoints.last = vec3i(astc_select(fit.x.last, index), astc_select(fit.y.last, index), 0).xyzy;
    return endpoints;
}

// The principal axis of the partition at `index`.
fn astc_compute_axis(scatter: AstcScatter, index: i32) -> vec4i {
    let gap = astc_select(scatter.gaps, index);
    let doubled_axis = vec2i(astc_select(scatter.doubled_axis_x, index), astc_select(scatter.doubled_axis_y, index));
    let major_minor = vec2i(gap + abs(doubled_axis.x), doubled_axis.y) / ((gap >> 14) + 1);
    let axis = select(major_minor.yx, major_minor, doubled_axis.x >= 0);
    return vec4i(axis, 0, 0);
}

// Returns the weights of one partition, and 0 for the other texels.
fn astc_adjust_weights(mode: AstcMode, codes: BlockCodes, members: Texels, grid: Texels) -> Texels {
    let weights = grid & (255 * members);
    let weight_sum = texels_sum(weights);
    let product_sum = astc_sum(astc_dot_channels(codes, BlockCodes(weights, weights, weights, weights)));
    let code_sum = astc_sum(astc_dot_channels(codes, BlockCodes(members, members, members, members)));
    let ascending = select(weights, 64 * members - weights, texels_sum(members) * product_sum < weight_sum * code_sum);
    let middle_weight = (((mode.weight_level_count - 1) >> 1) * mode.weight_step) >> 4;
    return select(ascending, u32(middle_weight) * members, weight_sum == 0);
}

// Fits the grid to the endpoints of `previous`, or in the first pass to the axes, and then fits the endpoints.
fn astc_fit_partitions(mode: AstcMode, error_weights: vec3i, codes: BlockCodes, members: BlockCodes, scatter: AstcScatter, is_first_pass: bool, previous: AstcPartitionedFit) -> AstcPartitionedFit {
    let partition_count = 2 + i32(scatter.texel_counts.z > 0);
    var fit = AstcPartitionedFit();
    for (var index = 0; index < partition_count; index++) {
        let own_members = block_select_codes(members, index);
        let mask = 255 * own_members;
        let sums = vec2i(astc_select(scatter.x_sums, index), astc_select(scatter.y_sums, index));
        let means = vec2u(sums / astc_select(scatter.texel_counts, index)) * EACH_BYTE;
        let padded_x = (codes[0] & mask) | (Texels(means.x) & ~mask);
        let padded_y = (codes[1] & mask) | (Texels(means.y) & ~mask);
        let endpoints = astc_select_endpoints(previous, index);
        let direction = select(vec4i((endpoints.last - endpoints.first).xy, 0, 0), astc_compute_axis(scatter, index), is_first_pass);
        let grid = astc_fit_grid(mode, BlockCodes(padded_x, padded_y, Texels(), Texels()), direction, endpoints, is_first_pass, 1);
        fit.grid |= astc_adjust_weights(mode, codes, own_members, grid);
    }

    let weights = astc_split_texels(fit.grid, members);
    let x_moments = astc_compute_moments(scatter.texel_counts, weights, astc_split_texels(codes[0], members));
    let y_moments = astc_compute_moments(scatter.texel_counts, weights, astc_split_texels(codes[1], members));
    let z_moments = astc_compute_moments(scatter.texel_counts, weights, astc_split_texels(codes[2], members));
    let x_lines = astc_fit_lines(x_moments);
    let y_lines = astc_fit_lines(y_moments);
    let z_lines = astc_fit_lines(z_moments);
    let max_offset = astc_max(max(max(abs(x_lines.offset), abs(y_lines.offset)), abs(z_lines.offset)));
    let has_offsets = mode.endpoint_level_count < 256 && max_offset <= astc_compute_max_offset(mode);
    fit.x = astc_quantise_channels(mode, x_moments, vec4i(error_weights.x), x_lines.first, has_offsets);
    fit.y = astc_quantise_channels(mode, y_moments, vec4i(error_weights.y), y_lines.first, has_offsets);
    fit.z = astc_quantise_channels(mode, z_moments, vec4i(error_weights.z), z_lines.first, has_offsets);
    fit.error = fit.x.error + fit.y.error + fit.z.error;
    let offset_sums = select(vec4i(), fit.x.offset + fit.y.offset + fit.z.offset, astc_get_partitioned_class() == ASTC_CLASS_COLOUR);
    for (var index = 0; index < partition_count; index++) {
        let endpoints = astc_select_endpoints(fit, index);
        let is_invalid = astc_may_exceed(endpoints.first, endpoints.last) || astc_select(offset_sums, index) < 0;
        fit.error = select(fit.error, ASTC_MAX_ERROR, is_invalid);
    }
    return fit;
}

// The levels of the channels of each partition in turn, as the first six values of a grid.
fn astc_interleave_levels(x_levels: vec4i, y_levels: vec4i, z_levels: vec4i) -> Texels {
    let pairs = vec4u(x_levels | (y_levels << vec4u(8)));
    let triples = pairs | vec4u(z_levels << vec4u(16));
    let has_colour = astc_get_partitioned_class() == ASTC_CLASS_COLOUR;
    return Texels(select(vec2u(pairs.x | (pairs.y << 16), pairs.z), vec2u(triples.x | (triples.y << 24), triples.y >> 8), has_colour), 0, 0);
}

// Returns the best partitioned encoding if it has less than `max_error`, and otherwise `unpartitioned`.
fn astc_search_partitions(block_error_weights: vec4i, block_codes: BlockCodes, max_error: i32, unpartitioned: AstcFields) -> AstcFields {
    let block_class = astc_get_partitioned_class();
    let codes = astc_select_partitioned_codes(block_codes);
    let error_weights = select(block_error_weights.rab, block_error_weights.rgb, block_class == ASTC_CLASS_COLOUR);
    let pass_count = parameters.compress_astc.encoder.effort.pass_count;
    var best = unpartitioned;
    var min_error = max_error;
    for (var partition_count = 2; partition_count * (block_class + 1) <= 6; partition_count++) {
        let pair_count = partition_count * (block_class + 1);
        let pattern = astc_find_pattern(codes, partition_count);
        let members = astc_list_members(pattern.x);
        let scatter = astc_compute_scatter(codes, members);
        var fit = AstcPartitionedFit();
        for (var fit_index = 0u; fit_index < 2 * pass_count; fit_index++) {
            let mode_index = ASTC_FIRST_PARTITIONED_MODE + pair_count - 4 + i32(fit_index / pass_count);
            fit = astc_fit_partitions(astc_get_mode(mode_index), error_weights, codes, members, scatter, fit_index % pass_count == 0, fit);
            if fit.error < min_error {
                min_error = fit.error;
                let header = (pattern.y << 11) | ((4 * block_class + i32(fit.x.has_offsets)) << 25);
                let first_levels = astc_interleave_levels(fit.x.first_levels, fit.y.first_levels, fit.z.first_levels);
                let last_levels = astc_interleave_levels(fit.x.last_levels, fit.y.last_levels, fit.z.last_levels);
                best = AstcFields(mode_index, header, 29, -1, fit.grid, fit.grid, first_levels, last_levels, u32(2 * pair_count));
            }
        }
    }
    return best;
}
