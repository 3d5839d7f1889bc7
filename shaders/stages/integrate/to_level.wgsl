// Subtracts the drift's ramp from a solved height, and converts it to a level, with 0 at the middle of the scale.

struct SolvedToLevel {
    texel_size: vec2i,
    shift: u32,
}

fn solved_to_level(coord: vec2i, stage: SolvedToLevel) -> vec4i {
    let drift = to_drift(input2(vec2i()));
    let fraction = coord * stage.texel_size;
    let ramp = multiply_fraction(drift.x, fraction.x) + multiply_fraction(drift.y, fraction.y) - (drift.x >> 1) - (drift.y >> 1);
    let level = clamp(((input0(coord).x - ramp) >> stage.shift) + FULL_SCALE / 2, 0, FULL_SCALE);
    return vec4i(select(level, HOLE, input1(coord).x == HOLE));
}
