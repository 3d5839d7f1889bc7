// The encoder stage of BC4 and BC5: one or two independent channels, each in a BC4 subblock.

struct CompressChannels {
    block: BlockParameters,
    bc4_seeds: array<vec4u, 16>,
}

fn bc4_get_seed(index: u32) -> u32 {
    return parameters.compress_channels.bc4_seeds[index / 4][index % 4];
}

fn compress_channels(coord: vec2i, stage: CompressChannels) -> vec4i {
    let block = stage.block;
    let codes = block_load_codes(coord, block.sources);
    var red = Palette();
    var green = Palette();
    // A loop, so that the pipeline contains one copy of the search.
    for (var channel = 0u; channel < block.channel_count; channel++) {
        let is_green = channel == 1;
        let allows_extremes = select(block.allows_extremes.r, block.allows_extremes.g, is_green) != 0;
        let fitted = bc4_fit_palette(select(codes[0], codes[1], is_green), block.bc4_seed_count, allows_extremes);
        red = palette_select(fitted, red, is_green);
        green = palette_select(green, fitted, is_green);
    }
    let palettes = block_constrain_to_disk(BlockPalettes(red, green, Palette(), Palette()), codes, block);
    // For BC4, green stays zeroed and packs to zeros.
    return bitcast<vec4i>(vec4u(bc4_pack_block(palettes[0]), bc4_pack_block(palettes[1])));
}
