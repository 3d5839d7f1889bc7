// The x and y of the unnormalised normal, from narrow heights without holes.

struct NarrowGradient {
    side_weight: i32,
    centre_weight: i32,
    x_sign: i32,
    y_sign: i32,
}

fn narrow_gradient_from_taps(taps: Taps, stage: NarrowGradient) -> vec4i {
    let diagonal = taps.below.z - taps.above.x;
    let antidiagonal = taps.below.x - taps.above.z;
    let x = multiply_q15(antidiagonal - diagonal, stage.side_weight)
        + multiply_q15(taps.level.x - taps.level.z, stage.centre_weight);
    let y = multiply_q15(antidiagonal + diagonal, stage.side_weight)
        + multiply_q15(taps.below.y - taps.above.y, stage.centre_weight);
    return vec4i(x * stage.x_sign, y * stage.y_sign, 0, 0);
}

fn narrow_gradient(coord: vec2i, stage: NarrowGradient) -> vec4i {
    return narrow_gradient_from_taps(load_taps(coord), stage);
}
