// Replaces a vector with (0, 0, z) where the second input is a HOLE.

struct FillPadding {
    z: i32,
}

fn fill_padding(vector: vec4i, hole: vec4i, stage: FillPadding) -> vec4i {
    return select(vector, vec4i(0, 0, stage.z, 0), hole.x == HOLE);
}
