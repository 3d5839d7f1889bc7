// The encoder stage of UASTC LDR 4×4.

struct CompressUastc {
    block: BlockParameters,
    search: ModeSearch,
    hints: HintSearch,
}

const UASTC_SOLID_PREFIX = 0x17u;

fn search_get_seed(table: u32, index: u32) -> u32 {
    return parameters.compress_uastc.search.seeds[table][index / 4][index % 4];
}

fn search_get_partition(index: u32) -> u32 {
    return parameters.compress_uastc.search.partitions[index / 4][index % 4];
}

fn search_get_mode(index: i32) -> Mode {
    return parameters.compress_uastc.search.modes[index];
}

fn hints_get_alpha_table(index: u32) -> u32 {
    return parameters.compress_uastc.hints.alpha_tables[index / 4][index % 4];
}

fn uastc_pack_solid_block(codes: BlockCodes, weights: vec3i) -> vec4u {
    let colour = vec4u(codes[0].x, codes[1].x, codes[2].x, codes[3].x) & vec4u(255);
    var writer = BitWriter(vec4u(UASTC_SOLID_PREFIX, 0, 0, 0), 5);
    writer_write(&writer, dot(colour, vec4u(1) << vec4u(0, 8, 16, 24)), 32);
    writer_write(&writer, hints_search_solid_etc1(weights, vec3i(colour.rgb)), 21);
    return writer.words;
}

// The digits of all endpoints come first, in bundles: five of base 3 in 8 bits, or three of base 5 in 7 bits.
fn uastc_write_endpoints(writer: ptr<function, BitWriter>, block: Block, mode: Mode) {
    let quantiser = mode.lines[0].quantiser;
    let radix = quantiser.radix;
    let bundle_size = select(5u, 3u, radix == 5);
    let bundle_bit_count = select(select(8u, 7u, radix == 5), 0, radix == 1);
    let channel_count = countOneBits(mode_get_channels(mode));
    let value_count = 2 * channel_count * mode_get_subset_count(mode);
    var digit_writer = BitWriter(vec4u(), (*writer).offset);
    (*writer).offset += (value_count * bundle_bit_count + bundle_size - 1) / bundle_size;
    var bundle = 0u;
    var multiplier = 1u;
    for (var index = 0u; index < value_count; index++) {
        let slot = index / 2 % channel_count;
        let levels = block_get_levels(block, mode, index / 2 / channel_count, select(slot, 2 * slot + 1, channel_count == 2));
        let fields = levels_split(levels[index % 2], u32(quantiser.level_count), radix);
        writer_write(writer, fields.y, quantiser.bit_count);
        bundle += fields.x * multiplier;
        multiplier *= radix;
        if (index + 1) % bundle_size == 0 || index + 1 == value_count {
            writer_write(&digit_writer, bundle, bundle_bit_count);
            bundle = 0;
            multiplier = 1;
        }
    }
    (*writer).words |= digit_writer.words;
}

fn compress_uastc(coord: vec2i, stage: CompressUastc) -> vec4i {
    let block = search_block(stage.search.options, coord, stage.block);
    if block.mode_index == NO_MODE {
        return bitcast<vec4i>(uastc_pack_solid_block(block.decoded, stage.hints.weights));
    }
    let mode = search_get_mode(block.mode_index);
    let channels = expand_channel_bits(mode_get_channels(mode));
    let has_planes = mode.separate_channel != NO_SPLIT;
    let has_bias = mode.number < 10 || mode.number > 12;
    var writer = BitWriter(vec4u(mode.prefix, 0, 0, 0), mode.prefix_bit_count);
    writer_write(&writer, hints_search_etc1(stage.hints.weights, stage.hints.biases, block.decoded, has_bias), select(8u, 13u, has_bias));
    if channels.a {
        writer_write(&writer, hints_search_alpha(stage.hints.alpha_table_count, block.decoded[3]), 8);
    }
    if mode.partition_rank != NO_SPLIT {
        writer_write(&writer, block.partition_index, 5);
    } else if has_planes && channels.r {
        writer_write(&writer, u32(mode.separate_channel), 2);
    }
    uastc_write_endpoints(&writer, block, mode);

    // Two planes are interleaved, with two bits each.
    let index_bits = select(mode.lines[0].index_bits, 4, has_planes);
    let indices = block.indices[0] | (block.indices[1] * select(1u, 4u, has_planes));
    let omitted_offsets = select(partition_locate_anchor_bits(block.partition_bits, index_bits), vec2u(1, 3), has_planes);
    writer_write_indices(&writer, indices, index_bits, omitted_offsets);
    return bitcast<vec4i>(writer.words);
}
