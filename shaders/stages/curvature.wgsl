// The curvature map: clamp(1/2 + gain × div n, 0, 1), as a level. The inputs are the normals' x and y, green up.

struct Curvature {
    max_difference: i32,
    shift: u32,
    gain: i32,
}

fn subtract_taps(before: i32, centre: i32, after: i32) -> i32 {
    return select(after, centre, after == HOLE) - select(before, centre, before == HOLE);
}

fn curvature(coord: vec2i, stage: Curvature) -> vec4i {
    let flat_level = 1 << 23;
    let centre = input0(coord).x;
    let difference = subtract_taps(input0(coord - vec2i(1, 0)).x, centre, input0(coord + vec2i(1, 0)).x)
        + subtract_taps(input1(coord + vec2i(0, 1)).x, input1(coord).x, input1(coord - vec2i(0, 1)).x);
    let shifted = clamp(difference, -stage.max_difference, stage.max_difference) << stage.shift;
    let level = clamp(multiply_fraction(shifted, stage.gain) + flat_level, 0, FULL_SCALE);
    return vec4i(select(level, flat_level, centre == HOLE));
}
