// Converts an 8-bit or 16-bit texel to a height.

struct Height {
    weights: vec4i,
    key_color: vec3i,
    key_tolerance: i32,
    offset: i32,
    channel_count: i32,
    mask_channel: i32,
    no_data: i32,
    sample_bytes: u32,
}

fn height(codes: vec4i, stage: Height) -> vec4i {
    let is_transparent = stage.mask_channel >= 0 && codes[max(stage.mask_channel, 0)] == 0;
    let is_no_data = all((codes == vec4i(stage.no_data)) | (stage.weights == vec4i()));
    let key_distances = abs(select(codes.xyz, codes.xxx, stage.channel_count < 3) - stage.key_color);
    let is_keyed = all(key_distances <= vec3i(stage.key_tolerance));
    let level = i32((dot(vec4u(codes), bitcast<vec4u>(stage.weights)) + bitcast<u32>(stage.offset)) >> 8);
    return vec4i(select(level, HOLE, is_transparent || is_keyed || (is_no_data && stage.no_data >= 0)));
}
