// Writes the fields of a 128-bit block, from the lowest bit up.

struct BitWriter {
    words: vec4u,
    offset: u32,
}

// Appends `value`, which must be under 2^`bit_count`.
fn writer_write(writer: ptr<function, BitWriter>, value: u32, bit_count: u32) {
    (*writer).words |= block_shift_left(value, (*writer).offset);
    (*writer).offset += bit_count;
}

// Appends `index_bits` bits per texel, and leaves out those at `omitted_offsets`, which must be 0. The offsets are in
// increasing order, or equal to omit one bit.
fn writer_write_indices(writer: ptr<function, BitWriter>, indices: Texels, index_bits: u32, omitted_offsets: vec2u) {
    let halves = texels_pack_fields(indices, index_bits);
    for (var half_index = 0u; half_index < 2; half_index++) {
        var fields = halves[half_index];
        var bit_count = 8 * index_bits;
        // An offset in the other half is out of range, or wraps.
        let offsets = omitted_offsets - half_index * bit_count;
        let is_omitted = (offsets < vec2u(bit_count)) & vec2(offsets.x != offsets.y, true);
        let kept_masks = select(~vec2u(), (vec2u(1) << (offsets % 32)) - 1, is_omitted);
        fields = (fields & kept_masks.y) | ((fields >> 1) & ~kept_masks.y);
        fields = (fields & kept_masks.x) | ((fields >> 1) & ~kept_masks.x);
        writer_write(writer, fields, bit_count - u32(is_omitted.x) - u32(is_omitted.y));
    }
}

// The offsets of the highest index bit of each anchor.
fn partition_locate_anchor_bits(partition_bits: u32, index_bits: u32) -> vec2u {
    return vec2u(1, firstLeadingBit(partition_bits >> 16) + 1) * index_bits - 1;
}
