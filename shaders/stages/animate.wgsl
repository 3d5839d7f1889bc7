// Animates a normal: mix(flat, normal, t), unnormalised, where t = 1/2 + r × sin(−5π × g × time + 4π × b) / 2.

struct Animate {
    angle_per_level: vec2i,
}

// sin(`angle`) / 2, in Q30. `angle` is in units of 2^−32 turns.
fn compute_half_sine(angle: i32) -> i32 {
    let reduced_angle = select(angle, i32(0x80000000u - u32(angle)), (angle ^ (angle << 1)) < 0);
    let square = multiply_fraction(abs(reduced_angle), abs(reduced_angle));
    var sum = multiply_fraction(-1932, square) + 86136;
    sum = multiply_fraction(sum, square) - 2513498;
    sum = multiply_fraction(sum, square) + 42784653;
    sum = multiply_fraction(sum, square) - 346799334;
    return multiply_fraction(reduced_angle, multiply_fraction(sum, square) + 843314857);
}

fn animate(normal: vec4i, amplitude: vec4i, frequency: vec4i, phase: vec4i, stage: Animate) -> vec4i {
    let angle = frequency.x * stage.angle_per_level.x + multiply_fraction(frequency.x, stage.angle_per_level.y);
    let wave = compute_half_sine(angle + (level_to_fraction(phase.x) << 3));
    let mix_weight = clamp(multiply_fraction(wave, level_to_fraction(amplitude.x)) + (1 << 29), 0, 1 << 30);
    return vec4i(
        multiply_fraction(normal.x << 8, mix_weight),
        multiply_fraction(normal.y << 8, mix_weight),
        multiply_fraction((normal.z - UNIT) << 8, mix_weight) + (UNIT << 8),
        0,
    );
}
