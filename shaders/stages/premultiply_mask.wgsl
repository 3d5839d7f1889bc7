// Prepares a normalised convolution: outputs either a plane's values or its mask, with 0 in the holes. The
// `divide_by_mask` stage divides the blurs of the two.

struct PremultiplyMask {
    margin: vec2i,
    outputs_values: i32,
}

fn premultiply_mask(coord: vec2i, stage: PremultiplyMask) -> vec4i {
    let value = input0(coord - stage.margin).x;
    return vec4i(select(select(1 << 24, value, stage.outputs_values != 0), 0, value == HOLE));
}
