// The parameters of the ASTC encoder, and its table of block modes.
// For every file here, the CPU implementation of the same name in src/stages/codecs/astc/ documents the numeric bounds.

struct AstcEffort {
    trial_count: u32,
    posterised_trial_count: u32,
    seed_count: u32,
    pass_count: u32,
    max_uniformity: i32,
    target_error: i32,
    padding: vec2u,
}

struct AstcMode {
    block_mode: i32,
    flags: i32,
    weight_level_count: i32,
    weight_step: i32,
    endpoint_level_count: i32,
    endpoint_step: i32,
    weight_noise: i32,
    weight_bit_count: i32,
}

struct AstcEncoder {
    effort: AstcEffort,
    error_weights: vec4i,
    disk_channels: vec2i,
    z_channel: i32,
    required_class: i32,
    class_starts: vec4i,
    class_ends: vec4i,
    modes: array<AstcMode, 61>,
    seeds: array<vec4i, 4>,
    patterns: array<vec4i, 192>,
}

const ASTC_FIRST_PARTITIONED_MODE = 57;
const ASTC_THREE_COLUMNS = 1;
const ASTC_THREE_ROWS = 2;
const ASTC_DUAL_PLANE = 4;
const ASTC_CLASS_ALPHA = 1;
const ASTC_CLASS_COLOUR = 2;
const ASTC_MAX_ERROR_WEIGHT = 8;
const ASTC_MAX_ERROR: i32 = 0x7fffffff;
const ASTC_CHANNELS = vec4i(0, 1, 2, 3);

// Sixteen values, as one vector per column.
alias AstcColumns = array<vec4i, 4>;

fn astc_get_mode(index: i32) -> AstcMode {
    return parameters.compress_astc.encoder.modes[index];
}

// The class of a block with partitions.
fn astc_get_partitioned_class() -> i32 {
    return select(ASTC_CLASS_COLOUR, ASTC_CLASS_ALPHA, parameters.compress_astc.encoder.required_class == ASTC_CLASS_ALPHA);
}

// The channels of that class, followed by zeros. The first two hold x and y, in any order.
fn astc_select_partitioned_codes(codes: BlockCodes) -> BlockCodes {
    let has_colour = astc_get_partitioned_class() == ASTC_CLASS_COLOUR;
    return BlockCodes(codes[0], select(codes[3], codes[1], has_colour), select(Texels(), codes[2], has_colour), Texels());
}

fn astc_has_flag(mode: AstcMode, flag: i32) -> bool {
    return (mode.flags & flag) != 0;
}

fn astc_sum(values: vec4i) -> i32 {
    return values.x + values.y + values.z + values.w;
}

fn astc_max(values: vec4i) -> i32 {
    return max(max(values.x, values.y), max(values.z, values.w));
}

// `values[index]` without a dynamic index, or 0 if `index` is negative.
fn astc_select(values: vec4i, index: i32) -> i32 {
    return astc_sum(select(vec4i(), values, ASTC_CHANNELS == vec4i(index)));
}

fn astc_unpack_columns(texels: Texels) -> AstcColumns {
    return AstcColumns(
        texels_get_column(texels, 0),
        texels_get_column(texels, 1),
        texels_get_column(texels, 2),
        texels_get_column(texels, 3),
    );
}

fn astc_pack_columns(columns: AstcColumns) -> Texels {
    return texels_from_column(columns[0], 0) | texels_from_column(columns[1], 1)
        | texels_from_column(columns[2], 2) | texels_from_column(columns[3], 3);
}
