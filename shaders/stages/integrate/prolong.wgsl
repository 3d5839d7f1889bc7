// The height of each texel: that of its block plus its offset.

struct ProlongHeights {
    has_means: i32,
}

fn prolong_heights(coord: vec2i, stage: ProlongHeights) -> vec4i {
    let block = coord >> vec2u(1);
    return vec4i(input0(block).x * stage.has_means + input1(block)[2 * (coord.y & 1) + (coord.x & 1)]);
}
