// Decodes an interpolated shape grid to the width, height and shear of a texel, in Q30.

fn decode_texel_shape(texel: vec4i, bias: i32) -> vec3i {
    return clamp(texel.xyz - bias, vec3i(1 << 10, 1 << 10, -(1 << 24)), vec3i(1 << 24)) << vec3u(6);
}
