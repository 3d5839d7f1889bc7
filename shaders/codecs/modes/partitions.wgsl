// The partitions of a block into two subsets, and the estimate that ranks them.
// Bit t of a partition's low half is the subset of texel t. The high half marks the anchor of each subset.

const PARTITION_NONE = 0x10000u;

// 255 for each texel whose bit is set in the low half of `bits`, otherwise 0.
fn texels_expand_bits(bits: u32) -> Texels {
    return ((((vec4u(bits) >> vec4u(0, 4, 8, 12)) & vec4u(15)) * 0x204081) & vec4u(EACH_BYTE)) * 255;
}

// The dot product of each channel with `texels`.
fn codes_dot(codes: BlockCodes, texels: Texels) -> vec4i {
    return vec4i(
        texels_dot(codes[0], texels),
        texels_dot(codes[1], texels),
        texels_dot(codes[2], texels),
        texels_dot(codes[3], texels),
    );
}

// The sum of each channel's squares, over the texels that `mask` selects.
fn codes_sum_squares(codes: BlockCodes, mask: Texels) -> vec4i {
    return vec4i(
        texels_dot(codes[0], codes[0] & mask),
        texels_dot(codes[1], codes[1] & mask),
        texels_dot(codes[2], codes[2] & mask),
        texels_dot(codes[3], codes[3] & mask),
    );
}

fn find_max_component(values: vec4i) -> i32 {
    return max(max(values.x, values.y), max(values.z, values.w));
}

// The sums of u and v, and of u², uv and v².
struct PlanarSums {
    linear: vec2i,
    quadratic: vec3i,
}

fn partitions_sum_coordinates(u: Texels, v: Texels) -> PlanarSums {
    return PlanarSums(vec2i(texels_sum(u), texels_sum(v)), vec3i(texels_dot(u, u), texels_dot(u, v), texels_dot(v, v)));
}

fn partitions_estimate_line_error(linear: vec2i, quadratic: vec3i, texel_count: i32) -> i32 {
    let scatter = quadratic - linear.xxy * linear.xyy / texel_count;
    let scaled_trace = (scatter.x + scatter.z) >> 4;
    return (max(scatter.x * scatter.z - scatter.y * scatter.y, 0) >> 4) / (scaled_trace + 1) + scaled_trace;
}

// The indices of the four partitions whose subsets are closest to a line each, best first.
fn partitions_rank(codes: BlockCodes, weights: vec4i, partition_count: u32) -> vec4i {
    let sums = codes_dot(codes, Texels(EACH_BYTE));
    let channel_keys = 4 * (16 * codes_sum_squares(codes, ~Texels()) - sums * sums) * weights + vec4i(0, 1, 2, 3);
    let first_key = find_max_component(channel_keys);
    let second_key = find_max_component(select(channel_keys, vec4i(), channel_keys == vec4i(first_key)));
    let u_codes = block_select_codes(codes, first_key & 3);
    let v_codes = block_select_codes(codes, second_key & 3);
    let u_bounds = vec2u(texels_compute_bounds(u_codes));
    let v_bounds = vec2u(texels_compute_bounds(v_codes));
    let gain = 0xffff / max(max(u_bounds.y - u_bounds.x, v_bounds.y - v_bounds.x), 1);
    let u = texels_scale(u_codes - u_bounds.x * EACH_BYTE, gain, 0, 10);
    let v = texels_scale(v_codes - v_bounds.x * EACH_BYTE, gain, 0, 10);

    let totals = partitions_sum_coordinates(u, v);
    var keys = vec4i(MAX_COST);
    for (var index = 0u; index < partition_count; index++) {
        let bits = search_get_partition(index) & 0xffff;
        let mask = texels_expand_bits(bits);
        let texel_count = i32(countOneBits(bits));
        let subset = partitions_sum_coordinates(u & mask, v & mask);
        let cost = partitions_estimate_line_error(subset.linear, subset.quadratic, texel_count)
            + partitions_estimate_line_error(totals.linear - subset.linear, totals.quadratic - subset.quadratic, 16 - texel_count);
        // Sorted insertion. No key is negative.
        keys = min(keys, max(vec4i(0, keys.xyz), vec4i((cost << 6) | i32(index))));
    }
    return keys & vec4i(63);
}
