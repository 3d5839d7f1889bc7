// The offset and the gain from which `add_detail` computes a height.

struct DetailTerms {
    height_scale: i32,
    gain_scale: i32,
}

fn detail_terms(solved: vec4i, blurred: vec4i, predicted_gain: vec4i, luma: vec4i, stage: DetailTerms) -> vec4i {
    let limit = FULL_SCALE / 2 / abs(stage.height_scale);
    let level = clamp(solved.x - blurred.x, -limit, limit) * stage.height_scale + FULL_SCALE / 2;
    let signed_gain = select(predicted_gain.x, 0, predicted_gain.x == HOLE) * sign(stage.height_scale);
    let gain = multiply_fraction(signed_gain, stage.gain_scale);
    return vec4i(level - multiply_luma(gain, luma.x), gain, 0, 0);
}
