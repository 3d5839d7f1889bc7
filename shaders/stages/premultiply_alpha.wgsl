// Multiplies a level by an alpha level.

struct PremultiplyAlpha {
    shift: u32,
}

fn premultiply_alpha(value: vec4i, alpha: vec4i, stage: PremultiplyAlpha) -> vec4i {
    return vec4i(multiply_fraction(value.x, alpha.x << stage.shift));
}
