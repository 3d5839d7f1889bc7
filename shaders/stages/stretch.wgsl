// Maps the levels between the two bounds in input 1 to 0 to FULL_SCALE.

struct Stretch {
    white: i32,
}

fn stretch(coord: vec2i, stage: Stretch) -> vec4i {
    let level = input0(coord).x;
    let bounds = input1(vec2i());
    let fraction = divide_rounded(level - bounds.x, max(bounds.y - bounds.x, 1), 24u);
    return vec4i(select(min(fraction - (fraction >> 16), stage.white), HOLE, level == HOLE));
}
