// One layer of the network. The second input holds its weights, multipliers and biases.

struct Convolve {
    row_bounds: vec2i,
    parameter_size: vec2i,
    input_group_count: i32,
    output_group_count: i32,
    word_count: i32,
    radius: i32,
    stride: i32,
    is_linear: i32,
}

// The dot products of four activations with the weights of four output channels.
fn convolve_word(activations: i32, parameter_coord: vec2i) -> vec4i {
    let weights = bitcast<vec4u>(texel1(parameter_coord));
    let bytes = u32(activations);
    return vec4i(
        dot4I8Packed(bytes, weights.x),
        dot4I8Packed(bytes, weights.y),
        dot4I8Packed(bytes, weights.z),
        dot4I8Packed(bytes, weights.w),
    );
}

fn convolve_scale(sums: vec4i, parameter_coord: vec2i) -> vec4i {
    return sums * texel1(parameter_coord) + texel1(parameter_coord + vec2i(1, 0));
}

fn convolve_pack(sums: vec4i, parameter_coord: vec2i) -> i32 {
    let activations = clamp(convolve_scale(sums, parameter_coord) >> vec4u(16), vec4i(), vec4i(127));
    return dot(activations, vec4i(1, 1 << 8, 1 << 16, 1 << 24));
}

fn convolve(coord: vec2i, stage: Convolve) -> vec4i {
    let y = coord.y / stage.output_group_count;
    let centre = vec2i(coord.x, y) * stage.stride;
    var parameter_coord = vec2i(0, 4 * (coord.y - y * stage.output_group_count));
    var sums = array<vec4i, 4>();
    for (var kernel_row = -stage.radius; kernel_row <= stage.radius; kernel_row++) {
        let row = clamp(centre.y + kernel_row, stage.row_bounds.x, stage.row_bounds.y) * stage.input_group_count;
        for (var column = centre.x - stage.radius; column <= centre.x + stage.radius; column++) {
            for (var group = 0; group < stage.input_group_count; group++) {
                var words = input0(vec2i(column, row + group));
                for (var word = 0; word < stage.word_count; word++) {
                    sums[0] += convolve_word(words.x, parameter_coord);
                    if stage.is_linear == 0 {
                        sums[1] += convolve_word(words.x, parameter_coord + vec2i(0, 1));
                        sums[2] += convolve_word(words.x, parameter_coord + vec2i(0, 2));
                        sums[3] += convolve_word(words.x, parameter_coord + vec2i(0, 3));
                    }
                    words = words.yzwx;
                    parameter_coord.x++;
                }
            }
        }
    }
    if stage.is_linear != 0 {
        return convolve_scale(sums[0], parameter_coord);
    }
    return vec4i(
        convolve_pack(sums[0], parameter_coord),
        convolve_pack(sums[1], parameter_coord + vec2i(0, 1)),
        convolve_pack(sums[2], parameter_coord + vec2i(0, 2)),
        convolve_pack(sums[3], parameter_coord + vec2i(0, 3)),
    );
}
