// The rises between the means of adjacent blocks.

struct RestrictRises {
    partial_blocks: vec2i,
}

fn merge_crossings(crossings: vec2i, shifts: vec2i) -> i32 {
    let values = (crossings & vec2i(~1)) + shifts;
    let sum = select(values.x, values.y, is_weak_rise(crossings.x & ~crossings.y))
        + select(values.y, values.x, is_weak_rise(crossings.y & ~crossings.x));
    return pack_rise(sum, 1u, is_weak_rise(crossings.x & crossings.y));
}

fn restrict_rises(coord: vec2i, stage: RestrictRises) -> vec4i {
    let first = 2 * coord;
    let last = first + vec2i(coord != stage.partial_blocks);
    let corner = input0(last);
    let offsets = input1(coord);
    return vec4i(
        merge_crossings(vec2i(input0(vec2i(last.x, first.y)).x, corner.x), offsets.yw - input1(coord + vec2i(1, 0)).xz),
        merge_crossings(vec2i(input0(vec2i(first.x, last.y)).y, corner.y), offsets.zw - input1(coord + vec2i(0, 1)).xy),
        0,
        0,
    );
}
