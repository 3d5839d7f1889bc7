// Renormalises a mean of narrow unit normals.

struct NarrowNormalise {
    min_squared_length: i32,
}

fn narrow_normalise(vector: vec4i, stage: NarrowNormalise) -> vec4i {
    let scale = compute_scale(max(wrapping_dot(vector.xyz, vector.xyz), stage.min_squared_length));
    return vec4i((vector.xyz * scale) >> vec3u(16), 0);
}
