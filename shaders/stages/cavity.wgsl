// The cavity map: 1 − clamp(gain × (blurred − height), 0, 1), as a level.

struct Cavity {
    max_depth: i32,
    shift: u32,
    gain: i32,
}

fn cavity(blurred: vec4i, original: vec4i, stage: Cavity) -> vec4i {
    let depth = clamp(blurred.x - original.x, 0, stage.max_depth);
    return vec4i(max(FULL_SCALE - multiply_fraction(depth << stage.shift, stage.gain), 0));
}
