// Marks the texels of a normal map that hold no tangent-space vector as HOLE, and the others as 0.

struct FindPadding {
    max_planar_square: i32,
    min_square: i32,
    min_z: i32,
    is_masked: i32,
}

fn find_padding(vector: vec4i, alpha: vec4i, stage: FindPadding) -> vec4i {
    let coarse = vector.xyz >> vec3u(UNIT_BITS - 10);
    let planar_square = coarse.x * coarse.x + coarse.y * coarse.y;
    let is_padding = planar_square > stage.max_planar_square || planar_square + coarse.z * coarse.z < stage.min_square
        || vector.z < stage.min_z || (stage.is_masked != 0 && alpha.x <= 0);
    return vec4i(select(0, HOLE, is_padding));
}
