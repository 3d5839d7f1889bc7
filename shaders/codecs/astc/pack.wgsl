// The bit layout of a block.

// The contents of a block, before integer sequence encoding.
struct AstcFields {
    mode_index: i32,
    // The header without the block mode.
    header: i32,
    header_bit_count: u32,
    second_channel: i32,
    first_grid: Texels,
    second_grid: Texels,
    // The endpoint levels, in row-major order.
    first_levels: Texels,
    last_levels: Texels,
    endpoint_count: u32,
}

// The values of an integer sequence, as one or two interleaved grids.
struct AstcSequence {
    first_grid: Texels,
    second_grid: Texels,
    // The flags of a mode, which give the shape of the grids.
    flags: i32,
    value_count: u32,
    // Converts a value to its level, in Q6.
    scale: u32,
    level_count: u32,
}

// The code of five trits, which are 3-bit fields of `digits`, the lowest first.
fn astc_encode_trits(digits: u32) -> u32 {
    let t = (vec4u(digits) >> vec4u(0, 3, 6, 9)) & vec4u(7);
    let t4 = digits >> 12;
    let low_with_t2 = select((t.y << 4) | (t.x << 2) | 3, 12 | t.x, t.y == 2);
    let low = select((t.z << 4) | (t.y << 2) | t.x, low_with_t2, t.z == 2);
    let with_t4 = select((t.w << 7) | 0x60 | low, ((low >> 2) << 5) | 0x1c | (low & 3), t.w == 2);
    return select((t4 << 7) | (t.w << 5) | low, with_t4, t4 == 2);
}

// The code of three quints, which are 3-bit fields of `digits`, the lowest first.
fn astc_encode_quints(digits: u32) -> u32 {
    let q = (vec3u(digits) >> vec3u(0, 3, 6)) & vec3u(7);
    let low = select((q.y << 3) | q.x, (q.x << 3) | 5, q.y == 4);
    let code = select((q.z << 5) | low, ((~low & 6) << 4) | (low & 0x19) | 6, q.z == 4);
    return select(code, select((q.z << 3) | 6, 7, q.z == 4), q.x == 4 && q.y == 4);
}

// The trit or quint of the value at `index`, and its plain bits. Both are 0 after the end of the sequence.
fn astc_get_symbol(sequence: AstcSequence, radix: u32, index: u32) -> vec2u {
    let is_dual_plane = (sequence.flags & ASTC_DUAL_PLANE) != 0;
    let is_reduced = (vec2i(sequence.flags) & vec2i(ASTC_THREE_COLUMNS, ASTC_THREE_ROWS)) != vec2i();
    let cell = index >> u32(is_dual_plane);
    let grid_coord = select(vec2u(cell % 4, cell / 4), vec2u(cell % 3, cell / 3), is_reduced.x);
    let coord = grid_coord + vec2u(is_reduced & (grid_coord == vec2u(2)));
    let grid = select(sequence.first_grid, sequence.second_grid, is_dual_plane && index % 2 == 1);
    let value = u32(astc_select(texels_get_column(grid, coord.x), i32(coord.y)));
    let level = select(0, (value * sequence.scale + 32) >> 6, index < sequence.value_count);
    return levels_split(level, sequence.level_count, radix);
}

// Encodes `sequence` from the bit at `start`.
fn astc_encode_sequence(sequence: AstcSequence, start: u32) -> vec4u {
    let bit_count = countTrailingZeros(sequence.level_count);
    let radix = sequence.level_count >> bit_count;
    let group_size = select(3u, 5u, radix == 3);
    // One nibble per value of a group: the number of bits of the group's code that follow its plain bits.
    let code_bit_counts = select(select(0u, 0x12122u, radix == 3), 0x223u, radix == 5);
    var words = vec4u();
    var position = start;
    for (var group_start = 0u; group_start < sequence.value_count; group_start += group_size) {
        var digits = 0u;
        // The plain bits of a group fit in one word.
        var plain_bits = 0u;
        for (var index = 0u; index < group_size; index++) {
            let symbol = astc_get_symbol(sequence, radix, group_start + index);
            digits |= symbol.x << (3 * index);
            plain_bits |= symbol.y << (bit_count * index);
        }
        var code = select(astc_encode_quints(digits), astc_encode_trits(digits), radix == 3);
        for (var index = 0u; index < group_size; index++) {
            let code_bit_count = (code_bit_counts >> (4 * index)) & 15;
            let field = (plain_bits & ((1u << bit_count) - 1)) | ((code & ((1u << code_bit_count) - 1)) << bit_count);
            words |= block_shift_left(field, position);
            plain_bits >>= bit_count;
            code >>= code_bit_count;
            position += bit_count + code_bit_count;
        }
    }
    return words;
}

// The levels of the channels that `block_class` stores, as the first row of a grid.
fn astc_arrange_levels(levels: vec4i, block_class: i32) -> Texels {
    return Texels(dot(vec4u(select(levels.raaa, levels, block_class >= ASTC_CLASS_COLOUR)), vec4u(1, 1 << 8, 1 << 16, 1 << 24)), 0, 0, 0);
}

// The fields of a block with one partition.
fn astc_list_fields(encoding: AstcEncoding, block_class: i32) -> AstcFields {
    return AstcFields(
        encoding.mode_index,
        (4 * block_class + i32(encoding.endpoints.has_offsets)) << 13,
        17,
        encoding.second_channel,
        encoding.first_grid,
        encoding.second_grid,
        astc_arrange_levels(encoding.endpoints.first_levels, block_class),
        astc_arrange_levels(encoding.endpoints.last_levels, block_class),
        u32(2 * block_class + 2),
    );
}

fn astc_pack_block(fields: AstcFields) -> vec4u {
    let mode = astc_get_mode(fields.mode_index);
    let is_dual_plane = astc_has_flag(mode, ASTC_DUAL_PLANE);
    let cell_count = (4 - u32(astc_has_flag(mode, ASTC_THREE_COLUMNS))) * (4 - u32(astc_has_flag(mode, ASTC_THREE_ROWS)));
    let weight_level_count = u32(mode.weight_level_count);
    let weights = AstcSequence(fields.first_grid, fields.second_grid, mode.flags, cell_count << u32(is_dual_plane), weight_level_count - 1, weight_level_count);
    let endpoints = AstcSequence(fields.first_levels, fields.last_levels, ASTC_DUAL_PLANE, fields.endpoint_count, 64, u32(mode.endpoint_level_count));
    let selector = block_shift_left(u32(max(fields.second_channel, 0)), u32(126 - mode.weight_bit_count));
    return vec4u(u32(mode.block_mode | fields.header), 0, 0, 0) | astc_encode_sequence(endpoints, fields.header_bit_count)
        | selector | reverseBits(astc_encode_sequence(weights, 0)).wzyx;
}

// A block of one colour, without extents.
fn astc_pack_void_extent(codes: BlockCodes) -> vec4u {
    let colour = 257 * (vec4u(codes[0].x, codes[1].x, codes[2].x, codes[3].x) & vec4u(255));
    return vec4u(0xfffffdfc, 0xffffffff, colour.rb | (colour.ga << vec2u(16)));
}
