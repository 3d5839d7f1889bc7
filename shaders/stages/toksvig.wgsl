// Toksvig's roughness, min(1, (base⁴ + 2(1 − r) / r)^¼), from the means of the three `normal_deviation` planes.

struct Toksvig {
    base: i32,
}

fn compute_fourth_power(level: i32) -> i32 {
    let square = multiply_fraction(level_to_fraction(level), level_to_fraction(level));
    return multiply_fraction(square, square) >> 2;
}

fn toksvig(x: vec4i, y: vec4i, z: vec4i, bases: vec4i, stage: Toksvig) -> vec4i {
    let one = 1 << 24;
    let base = select(stage.base, bases.x, stage.base < 0);
    let norm = max(compute_length(vec3i(x.x, y.x, z.x + one)), one / 2);
    let variance = divide_rounded(max(one - 1 - norm, 0), norm, 25u);
    let root = compute_sqrt(compute_sqrt(min(compute_fourth_power(base) + (variance << 4), 1 << 28), 12u), UNIT_BITS);
    return vec4i(select(max((root << 4) - (root >> 12), base), base, variance == 0));
}
