// Conversions between a plane's channels and a caller's texture. `TexelFormat` in src/gpu/surface.rs selects them.

fn from_unorm8(texel: vec4f) -> vec4i {
    return vec4i(texel * 255.0 + 0.5);
}

fn from_unorm16(texel: vec4f) -> vec4i {
    return vec4i(texel * 65535.0 + 0.5);
}

// Recovers the stored codes by inverting the sRGB decode of the load.
fn from_srgb(texel: vec4f) -> vec4i {
    let encoded = 1.055 * pow(max(texel.rgb, vec3f(0.003)), vec3f(1.0 / 2.4)) - 0.055;
    return from_unorm8(vec4f(select(encoded, 12.92 * texel.rgb, texel.rgb <= vec3f(0.0031308)), texel.a));
}

fn from_grey_alpha(texel: vec4i) -> vec4i {
    return texel.xwzw;
}

// RGBA for a map with `channel_count` channels. One channel is replicated to RGB; with two, blue is 0.
fn expand_to_rgba(value: vec4i, channel_count: i32, opaque_alpha: i32) -> vec4i {
    let colour = select(vec3i(value.xy, select(0, value.z, channel_count > 2)), value.xxx, channel_count == 1);
    return vec4i(colour, select(opaque_alpha, value.w, channel_count == 4));
}
