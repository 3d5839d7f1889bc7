// Quantises a level, such as a height or an alpha, to a code. A hole becomes 0.

struct Quantise {
    low: i32,
    high: i32,
    shift: u32,
    scale: i32,
    bits: i32,
}

fn quantise(value: vec4i, stage: Quantise) -> vec4i {
    let level = multiply_fraction((clamp(value.x, stage.low, stage.high) - stage.low) << stage.shift, stage.scale);
    let code = select((level + 128) >> 8, i32((u32((level + 32896) >> 8) * 65281u) >> 24), stage.bits == 8);
    return vec4i(vec3i(code), (1 << u32(stage.bits)) - 1);
}
