// One Richardson iteration: moves each height by a fraction of the residuals of its strong rises.

struct RelaxHeights {
    last: vec2i,
    step_size: i32,
}

fn compute_residual(difference: i32, rise: i32) -> i32 {
    return select(difference - rise, 0, is_weak_rise(rise));
}

fn relax_heights(coord: vec2i, stage: RelaxHeights) -> vec4i {
    let center = input0(coord).x;
    let own_rises = input1(coord);
    let drift = to_drift(input2(vec2i()));
    let forward = vec2i(input0(coord + vec2i(1, 0)).x, input0(coord + vec2i(0, 1)).x) - center
        + select(vec2i(), drift, coord == stage.last);
    let backward = center - vec2i(input0(coord - vec2i(1, 0)).x, input0(coord - vec2i(0, 1)).x)
        + select(vec2i(), drift, coord == vec2i());
    let sum = compute_residual(forward.x, own_rises.x) - compute_residual(backward.x, input1(coord - vec2i(1, 0)).x)
        + compute_residual(forward.y, own_rises.y) - compute_residual(backward.y, input1(coord - vec2i(0, 1)).y);
    return vec4i(center + multiply_fraction(sum, stage.step_size));
}
