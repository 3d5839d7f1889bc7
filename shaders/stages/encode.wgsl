// Encodes a unit normal n as the codes floor((n / 2 + 1/2) × max + 1/2).

struct Encode {
    bits: u32,
    x_sign: i32,
    y_sign: i32,
    rounding_bias: i32,
}

fn encode(normal: vec4i, stage: Encode) -> vec4i {
    let shifted = normal.xyz * vec3i(stage.x_sign, stage.y_sign, 1) + UNIT + stage.rounding_bias;
    let codes = (shifted + ((UNIT - shifted) >> vec3u(stage.bits))) >> vec3u(UNIT_BITS + 1 - stage.bits);
    return vec4i(codes, (1 << stage.bits) - 1);
}
