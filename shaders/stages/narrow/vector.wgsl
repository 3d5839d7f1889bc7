// Joins three planes of narrow components to one plane of vectors.

struct NarrowVector {
    padding: i32,
}

fn narrow_vector(x: vec4i, y: vec4i, z: vec4i, stage: NarrowVector) -> vec4i {
    return vec4i(x.x, y.x, z.x, 0);
}
