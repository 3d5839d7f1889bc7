// One component of a unit normal minus the flat normal, in Q24.

struct NormalDeviation {
    axis: i32,
    flat_component: i32,
}

fn normal_deviation(normal: vec4i, height_texel: vec4i, stage: NormalDeviation) -> vec4i {
    let component = normal[stage.axis];
    let correction = ((component >> 8) * (wrapping_dot(normal.xyz, normal.xyz) >> 8) + (1 << 20)) >> 21;
    return vec4i(select((component << 4) - correction - stage.flat_component, HOLE, height_texel.x == HOLE));
}
