// The eight activations that the network reads.

struct Features {
    contrast_floor: i32,
    unit_activation: i32,
}

// The signed activation of `value / contrast`.
fn features_normalise(value: i32, contrast: i32, stage: Features) -> i32 {
    return clamp((divide_rounded(value, contrast, 8) * stage.unit_activation + 0x800) >> 12, -127, 127);
}

fn features(luma: vec4i, red: vec4i, blue: vec4i, magnitude: vec4i, mean: vec4i, stage: Features) -> vec4i {
    let is_hole = luma.x == HOLE;
    let centred = select(vec3i(luma.x, red.x, blue.x), vec3i(), is_hole);
    let contrast = max(select(magnitude.x, stage.contrast_floor, is_hole), 0) + stage.contrast_floor;
    let colors = vec3i(
        features_normalise(centred.x, contrast, stage),
        features_normalise(2 * (centred.y - centred.x), contrast, stage),
        features_normalise(2 * (centred.z - centred.x), contrast, stage),
    );
    let flatness = features_normalise(6 * stage.contrast_floor, contrast, stage);
    let brightness = clamp(((select(mean.x, FULL_SCALE / 2, is_hole) >> 8) * 127 + 0x10000) >> 17, 0, 127);
    let first = max(vec4i(colors, -colors.x), vec4i());
    let second = max(vec4i(-colors.yz, flatness, brightness), vec4i());
    let byte_weights = vec4i(1, 1 << 8, 1 << 16, 1 << 24);
    return vec4i(dot(first, byte_weights), dot(second, byte_weights), 0, 0);
}
