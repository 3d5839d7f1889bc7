// The encoder stage of BC7.

struct CompressBc7 {
    block: BlockParameters,
    search: ModeSearch,
}

const BC7_SHARED_P_BIT = 9u;

fn search_get_seed(table: u32, index: u32) -> u32 {
    return parameters.compress_bc7.search.seeds[table][index / 4][index % 4];
}

fn search_get_partition(index: u32) -> u32 {
    return parameters.compress_bc7.search.partitions[index / 4][index % 4];
}

fn search_get_mode(index: i32) -> Mode {
    return parameters.compress_bc7.search.modes[index];
}

fn bc7_pack_block(block: Block) -> vec4u {
    let mode = search_get_mode(block.mode_index);
    let subset_count = mode_get_subset_count(mode);
    let has_planes = mode.separate_channel != NO_SPLIT;
    var writer = BitWriter(vec4u(mode.prefix, 0, 0, 0), mode.prefix_bit_count);
    writer_write(&writer, block.partition_index, 6 * (subset_count - 1));

    let p_bit_count = u32(mode.lines[0].parities != 0);
    let swapped_channel = select(3, u32(mode.separate_channel), has_planes);
    for (var field = 0u; field < countOneBits(mode_get_channels(mode)) * subset_count; field++) {
        let slot = field / subset_count;
        let channel = select(select(slot, 3, slot == swapped_channel), swapped_channel, slot == 3);
        let bit_count = select(mode.lines[0].quantiser.bit_count, mode.lines[1].quantiser.bit_count, slot == 3 && has_planes) - p_bit_count;
        let values = block_get_levels(block, mode, field % subset_count, channel) >> vec2u(p_bit_count);
        writer_write(&writer, values.x | (values.y << bit_count), 2 * bit_count);
    }
    for (var subset_index = 0u; subset_index < subset_count * p_bit_count; subset_index++) {
        let p_bits = block_get_levels(block, mode, subset_index, 0) & vec2u(1);
        let bit_count = select(2u, 1u, mode.lines[0].parities == BC7_SHARED_P_BIT);
        writer_write(&writer, p_bits.x | (p_bits.y << (bit_count - 1)), bit_count);
    }

    // The plane with two bits per index comes first.
    for (var plane = 0; plane <= i32(has_planes); plane++) {
        let is_second_line = has_planes && (plane == 0) == (mode.lines[0].index_bits == 3);
        let index_bits = select(mode.lines[0].index_bits, mode.lines[1].index_bits, is_second_line);
        let indices = select(block.indices[0] | block.indices[1], select(block.indices[0], block.indices[1], is_second_line), has_planes);
        writer_write_indices(&writer, indices, index_bits, partition_locate_anchor_bits(block.partition_bits, index_bits));
    }
    return writer.words;
}

fn compress_bc7(coord: vec2i, stage: CompressBc7) -> vec4i {
    return bitcast<vec4i>(bc7_pack_block(search_block(stage.search.options, coord, stage.block)));
}
