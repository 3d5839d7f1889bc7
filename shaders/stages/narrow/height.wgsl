// Converts an 8-bit texel without holes to a narrow height.

struct NarrowHeight {
    weights: vec4i,
    offset: i32,
    shift: u32,
    channel_count: i32,
}

fn narrow_height(codes: vec4i, stage: NarrowHeight) -> vec4i {
    return vec4i((dot(codes, stage.weights) + stage.offset) >> stage.shift);
}
