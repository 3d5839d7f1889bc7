// What the codec stages share: their common parameters, the loading of a block, and the unit disk constraint.
//
// Private arrays take only constant indices, because a dynamic index moves an array from registers to local memory.
// For the same reason, the seed tables are read directly from `parameters` and never from a copy.

struct BlockParameters {
    sources: vec4i,
    allows_extremes: vec4u,
    disk_channels: vec2i,
    disk_endpoint_bits: vec2u,
    shrink_limit: i32,
    channel_count: u32,
    subblock_count: u32,
    bc4_seed_count: u32,
}

// Red, green, blue and alpha.
alias BlockCodes = array<Texels, 4>;
alias BlockPalettes = array<Palette, 4>;

const BLOCK_SOURCE_ONE = -2;
const BLOCK_NO_CHANNEL = -1;

// Loads four texels of a row, starting at `origin`, as one word per channel. A partial block repeats its last texel.
fn block_load_row(origin: vec2i) -> vec4u {
    let max_coord = parameters.inputs[0].size - 1;
    return texels_from_column(texel0(min(origin, max_coord)), 0)
        | texels_from_column(texel0(min(origin + vec2i(1, 0), max_coord)), 1)
        | texels_from_column(texel0(min(origin + vec2i(2, 0), max_coord)), 2)
        | texels_from_column(texel0(min(origin + vec2i(3, 0), max_coord)), 3);
}

// The input channel with the index `source`, or a constant if `source` is negative.
fn block_gather_channel(rows: array<vec4u, 4>, source: i32) -> Texels {
    let mask = vec4u(vec4i(0, 1, 2, 3) == vec4i(source));
    let constant = select(0, 255 * EACH_BYTE, source == BLOCK_SOURCE_ONE);
    return Texels(dot(rows[0], mask), dot(rows[1], mask), dot(rows[2], mask), dot(rows[3], mask)) | vec4u(constant);
}

fn block_load_codes(block_coord: vec2i, sources: vec4i) -> BlockCodes {
    let origin = 4 * block_coord;
    let rows = array(
        block_load_row(origin),
        block_load_row(origin + vec2i(0, 1)),
        block_load_row(origin + vec2i(0, 2)),
        block_load_row(origin + vec2i(0, 3)),
    );
    return BlockCodes(
        block_gather_channel(rows, sources.x),
        block_gather_channel(rows, sources.y),
        block_gather_channel(rows, sources.z),
        block_gather_channel(rows, sources.w),
    );
}

// `codes[channel]`, with constant indices.
fn block_select_codes(codes: BlockCodes, channel: i32) -> Texels {
    return select(select(codes[0], codes[1], channel == 1), select(codes[2], codes[3], channel == 3), channel >= 2);
}

// `palettes[channel]`, with constant indices.
fn block_select_palette(palettes: BlockPalettes, channel: i32) -> Palette {
    let red_or_green = palette_select(palettes[0], palettes[1], channel == 1);
    return palette_select(red_or_green, palette_select(palettes[2], palettes[3], channel == 3), channel >= 2);
}

// The constrained palette of `channel` if that is one of `disk_channels`, otherwise `fitted`.
fn block_merge_palette(fitted: Palette, constrained: DiskPalettes, disk_channels: vec2i, channel: i32) -> Palette {
    let merged = palette_select(fitted, constrained.x, disk_channels.x == channel);
    return palette_select(merged, constrained.y, disk_channels.y == channel);
}

// Constrains the palettes of x and y to the unit disk, if the constraint is on.
fn block_constrain_to_disk(palettes: BlockPalettes, codes: BlockCodes, block: BlockParameters) -> BlockPalettes {
    let channels = block.disk_channels;
    let fitted = DiskPalettes(block_select_palette(palettes, channels.x), block_select_palette(palettes, channels.y));
    if channels.x == BLOCK_NO_CHANNEL || !disk_may_exceed(fitted, block.disk_endpoint_bits) {
        return palettes;
    }
    let x_codes = block_select_codes(codes, channels.x);
    let y_codes = block_select_codes(codes, channels.y);
    let constrained = disk_constrain_palettes(fitted, x_codes, y_codes, block.disk_endpoint_bits, block.shrink_limit);
    return BlockPalettes(
        block_merge_palette(palettes[0], constrained, channels, 0),
        block_merge_palette(palettes[1], constrained, channels, 1),
        block_merge_palette(palettes[2], constrained, channels, 2),
        block_merge_palette(palettes[3], constrained, channels, 3),
    );
}

// `value` shifted left by `position` bits, as the four words of a 128-bit block.
fn block_shift_left(value: u32, position: u32) -> vec4u {
    let word_indices = vec4u(0, 1, 2, 3);
    let low = select(vec4u(), vec4u(value << (position % 32)), word_indices == vec4u(position / 32));
    let carry = (value >> 1) >> (31 - position % 32);
    return select(low, vec4u(carry), word_indices == vec4u(position / 32 + 1));
}
