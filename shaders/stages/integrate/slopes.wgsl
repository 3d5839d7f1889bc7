// The slopes of a normal along x and down the rows.

struct Slopes {
    fraction_bits: u32,
    dead_zone: i32,
}

fn slopes(normal: vec4i, hole: vec4i, stage: Slopes) -> vec4i {
    let z = max(normal.z, UNIT >> 5);
    let planar = select(vec2i(-normal.x, normal.y), vec2i(), abs(normal.xy) <= vec2i(stage.dead_zone));
    let quotients = vec2i(divide_rounded(planar.x, z, stage.fraction_bits), divide_rounded(planar.y, z, stage.fraction_bits));
    return vec4i(select(quotients, vec2i(HOLE), hole.x == HOLE), 0, 0);
}
