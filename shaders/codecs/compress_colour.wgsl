// The encoder stage of BC1, BC2 and BC3: an optional alpha subblock, followed by a colour subblock.

struct CompressColour {
    block: BlockParameters,
    weights: vec3i,
    alpha_block: u32,
    index_channel: u32,
    bc1_seed_count: u32,
    bc4_seeds: array<vec4u, 16>,
    bc1_seeds: array<vec4u, 8>,
}

// The discriminants of `AlphaBlock`.
const ALPHA_BLOCK_NONE = 0u;
const ALPHA_BLOCK_EXPLICIT = 1u;
const ALPHA_BLOCK_INTERPOLATED = 2u;

fn bc1_get_seed(index: u32) -> u32 {
    return parameters.compress_colour.bc1_seeds[index / 4][index % 4];
}

fn bc4_get_seed(index: u32) -> u32 {
    return parameters.compress_colour.bc4_seeds[index / 4][index % 4];
}

fn compress_colour(coord: vec2i, stage: CompressColour) -> vec4i {
    let block = stage.block;
    let codes = block_load_codes(coord, block.sources);
    var alpha = bc4_quantise_explicit_alpha(codes[3]);
    if stage.alpha_block == ALPHA_BLOCK_INTERPOLATED {
        alpha = bc4_fit_palette(codes[3], block.bc4_seed_count, block.allows_extremes.a != 0);
    }
    let colour = bc1_fit_palettes(codes, stage.weights, stage.bc1_seed_count);
    let palettes = block_constrain_to_disk(BlockPalettes(colour[0], colour[1], colour[2], alpha), codes, block);

    let indices = block_select_palette(palettes, i32(stage.index_channel)).indices;
    let colour_words = bc1_pack_block(palettes[0], palettes[1], palettes[2], indices);
    let explicit_words = texels_pack_fields(palettes[3].indices, 4);
    let alpha_words = select(bc4_pack_block(palettes[3]), explicit_words, stage.alpha_block == ALPHA_BLOCK_EXPLICIT);
    let is_opaque = stage.alpha_block == ALPHA_BLOCK_NONE;
    return bitcast<vec4i>(select(vec4u(alpha_words, colour_words), vec4u(colour_words, 0, 0), is_opaque));
}
