// Encodes a narrow unit normal as 8-bit codes.

struct NarrowEncode {
    offset: i32,
}

fn narrow_encode(normal: vec4i, stage: NarrowEncode) -> vec4i {
    return vec4i((normal.xyz + stage.offset) >> vec3u(8), 255);
}
