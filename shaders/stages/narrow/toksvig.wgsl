// Toksvig's roughness as an 8-bit code, from a narrow mean normal. The Rust file explains the constants.

struct NarrowToksvig {
    base_code: i32,
    base_fourth_power: i32,
}

fn evaluate_polynomial(argument: i32, coefficients: vec4i) -> i32 {
    var sum = multiply_q15(coefficients.x, argument);
    sum = multiply_q15(sum + coefficients.y, argument);
    sum = multiply_q15(sum + coefficients.z, argument);
    return multiply_q15(sum + coefficients.w, argument);
}

fn narrow_toksvig(mean: vec4i, stage: NarrowToksvig) -> vec4i {
    let square = multiply_q15(mean.x, mean.x) + multiply_q15(mean.y, mean.y) + multiply_q15(mean.z, mean.z);
    let deficit = min(32513 - square, 18500);
    let correction = evaluate_polynomial(deficit, vec4i(20536, -3519, 7811, -12)) << 2;
    var sum = min(correction + deficit + stage.base_fourth_power, 32767);
    let shift = select(select(0u, 2u, sum < 8192), 4u, sum < 2048);
    let scale = select(select(32640, 23080, shift == 2), 16320, shift == 4);
    sum = (sum << shift) - 32768;
    let root = scale + multiply_q15(evaluate_polynomial(sum, vec4i(-9275, -5510, -5289, 7990)), scale);
    return vec4i(select(max((root + 64) >> 7, stage.base_code), stage.base_code, deficit <= 24));
}
