// The search that BC7 and UASTC share. A stage provides its tables through `search_get_seed`, `search_get_partition` and
// `search_get_mode`.

const CLASS_COLOUR = 0x03u;
const CLASS_GREY = 0x0cu;
const CLASS_FLAT = 0x30u;
const CLASS_SOLID = 0xc0u;
const CLASS_OPAQUE = 0x55u;
const CLASS_TRANSLUCENT = 0xaau;
const NO_SPLIT = -1;
const NO_MODE = -1;
const SEARCH_TEXEL_ITERATION_COUNT = 16;
const SEARCH_BLOCK_ITERATION_COUNT = 5;
const SEARCH_MAX_TEXEL_SHRINK = 5;

struct Mode {
    lines: array<LineFormat, 2>,
    classes: u32,
    partition_rank: i32,
    separate_channel: i32,
    number: u32,
    prefix: u32,
    prefix_bit_count: u32,
    endpoint_tolerance: i32,
    weight_tolerance: i32,
}

struct SearchOptions {
    weights: vec4i,
    xy_channels: u32,
    saturating_channels: u32,
    seed_count: u32,
    mode_count: u32,
    partition_count: u32,
}

struct ModeSearch {
    options: SearchOptions,
    seeds: array<array<vec4u, 3>, 3>,
    partitions: array<vec4u, 16>,
    modes: array<Mode, 24>,
}

// An encoding of a block.
struct Block {
    // For each line. The endpoints of the channels that it does not include are 0.
    endpoints: array<Endpoints, 2>,
    indices: array<Texels, 2>,
    decoded: BlockCodes,
    mode_index: i32,
    partition_index: u32,
    partition_bits: u32,
    tolerance: i32,
}

struct BlockClass {
    is_exact: vec4<bool>,
    bit: u32,
}

fn mode_get_channels(mode: Mode) -> u32 {
    return mode.lines[0].channels | mode.lines[1].channels;
}

fn mode_estimate_transcoding_error(mode: Mode, weights: vec4i) -> i32 {
    let rounding = mode.endpoint_tolerance >> 1;
    return dot(vec4i(3 * rounding * rounding), weights);
}

fn mode_get_subset_count(mode: Mode) -> u32 {
    return select(2u, 1u, mode.partition_rank == NO_SPLIT);
}

// The levels of the first and the last endpoint.
fn block_get_levels(block: Block, mode: Mode, subset_index: u32, channel: u32) -> vec2u {
    let is_second_line = subset_index == 1 || i32(channel) == mode.separate_channel;
    let first = select(block.endpoints[0].first, block.endpoints[1].first, is_second_line);
    let last = select(block.endpoints[0].last, block.endpoints[1].last, is_second_line);
    return vec2u(vec2i(first[channel], last[channel])) >> vec2u(8);
}

fn search_classify_block(search: SearchOptions, codes: BlockCodes) -> BlockClass {
    let colour = vec4u(codes[0].x, codes[1].x, codes[2].x, codes[3].x) & vec4u(255);
    let is_constant = vec4(
        all(codes[0] == vec4u(colour.x * EACH_BYTE)),
        all(codes[1] == vec4u(colour.y * EACH_BYTE)),
        all(codes[2] == vec4u(colour.z * EACH_BYTE)),
        all(codes[3] == vec4u(colour.w * EACH_BYTE)),
    );
    let is_xy = expand_channel_bits(search.xy_channels);
    let is_flat = any(is_xy) && all(!is_xy | (is_constant & (colour == vec4u(128))));
    let is_saturated = is_constant & ((colour == vec4u()) | (colour == vec4u(255)));
    var kind = select(CLASS_COLOUR, CLASS_GREY, all((codes[0] == codes[1]) & (codes[0] == codes[2])));
    kind = select(select(kind, CLASS_FLAT, is_flat), CLASS_SOLID, all(is_constant));
    return BlockClass(
        (is_xy & vec4(is_flat)) | (is_saturated & expand_channel_bits(search.saturating_channels)),
        kind & select(CLASS_TRANSLUCENT, CLASS_OPAQUE, is_constant.a && colour.a == 255),
    );
}

// Fits every mode that suits the block, and keeps the first with the lowest error.
fn search_modes(search: SearchOptions, codes: BlockCodes) -> Block {
    let block_class = search_classify_block(search, codes);
    var ranked_partitions = vec4i(-1);
    var best = Block(array<Endpoints, 2>(), array<Texels, 2>(), codes, NO_MODE, 0, PARTITION_NONE, 0);
    var min_error = MAX_COST;
    for (var mode_index = 0; mode_index < i32(search.mode_count) && min_error > 0; mode_index++) {
        let mode = search_get_mode(mode_index);
        if (mode.classes & block_class.bit) == 0 {
            continue;
        }
        var block = Block(array<Endpoints, 2>(), array<Texels, 2>(), codes, mode_index, 0, PARTITION_NONE, 0);
        if mode.partition_rank != NO_SPLIT {
            if ranked_partitions.x < 0 {
                ranked_partitions = partitions_rank(codes, search.weights, search.partition_count);
            }
            block.partition_index = u32(ranked_partitions[mode.partition_rank]);
            block.partition_bits = search_get_partition(block.partition_index);
        }

        var error = mode_estimate_transcoding_error(mode, search.weights);
        var format = mode.lines[0];
        var texel_bits = ~block.partition_bits & 0xffff;
        for (var line_index = 0; line_index < 2 && format.channels != 0; line_index++) {
            let anchor_bit = (block.partition_bits >> 16) & texel_bits;
            // The lines are disjoint, so the second reads only input from the first's decode.
            let line = line_fit(search, format, block.decoded, block_class.is_exact, texel_bits, anchor_bit);
            if line_index == 0 {
                block.endpoints[0] = line.endpoints;
                block.indices[0] = line.indices;
            } else {
                block.endpoints[1] = line.endpoints;
                block.indices[1] = line.indices;
            }
            block.decoded = line.decoded;
            error += line.error;
            format = mode.lines[1];
            texel_bits ^= select(0xffffu, 0u, mode.partition_rank == NO_SPLIT);
        }

        if error < min_error {
            min_error = error;
            if (mode_get_channels(mode) & 1) == 0 {
                // A luminance mode stores green.
                block.decoded[0] = block.decoded[1];
                block.decoded[2] = block.decoded[1];
            }
            let deltas = abs(endpoint_get_code(block.endpoints[0].last) - endpoint_get_code(block.endpoints[0].first));
            block.tolerance = ((find_max_component(deltas) * mode.weight_tolerance + 63) >> 6) + mode.endpoint_tolerance;
            best = block;
        }
    }
    return best;
}

// 255 for each texel that may decode outside the unit disk.
fn search_find_outside_texels(block: Block, disk_channels: vec2i) -> Texels {
    let x_codes = block_select_codes(block.decoded, disk_channels.x);
    let y_codes = block_select_codes(block.decoded, disk_channels.y);
    var mask = Texels();
    for (var column = 0u; column < 4; column++) {
        let x = abs(2 * texels_get_column(x_codes, column) - 255) + 2 * block.tolerance;
        let y = abs(2 * texels_get_column(y_codes, column) - 255) + 2 * block.tolerance;
        mask |= texels_from_column(select(vec4i(), vec4i(255), x * x + y * y > vec4i(255 * 255)), column);
    }
    return mask;
}

// Encodes a block, within the unit disk if the constraint is on.
fn search_block(search: SearchOptions, coord: vec2i, block_parameters: BlockParameters) -> Block {
    let is_xy = expand_channel_bits(search.xy_channels);
    var codes = block_load_codes(coord, block_parameters.sources);
    var block: Block;
    for (var iteration = 1; ; iteration++) {
        block = search_modes(search, codes);
        let remaining_count = SEARCH_TEXEL_ITERATION_COUNT + SEARCH_BLOCK_ITERATION_COUNT - iteration;
        if block_parameters.disk_channels.x == BLOCK_NO_CHANNEL || remaining_count < 0 {
            break;
        }
        let is_outside = search_find_outside_texels(block, block_parameters.disk_channels);
        if all(is_outside == Texels()) {
            break;
        }
        let moves_block = iteration > SEARCH_TEXEL_ITERATION_COUNT;
        let mask = select(is_outside, ~Texels(), moves_block);
        let shrink = select(min(iteration, SEARCH_MAX_TEXEL_SHRINK), i32(DISK_MAX_SHRINK) >> u32(remaining_count), moves_block);
        codes = BlockCodes(
            disk_shrink_texels(codes[0], select(Texels(), mask, is_xy.x), shrink),
            disk_shrink_texels(codes[1], select(Texels(), mask, is_xy.y), shrink),
            disk_shrink_texels(codes[2], select(Texels(), mask, is_xy.z), shrink),
            disk_shrink_texels(codes[3], select(Texels(), mask, is_xy.w), shrink),
        );
    }
    return block;
}
