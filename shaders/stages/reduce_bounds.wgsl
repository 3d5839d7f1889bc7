// The minimum and the maximum level of each patch of 16×16 texels, outside its holes.

struct ReduceBounds {
    size: vec2i,
    max_channel: i32,
}

fn reduce_bounds(coord: vec2i, stage: ReduceBounds) -> vec4i {
    let end = min(16 * coord + 16, stage.size);
    var bounds = vec2i(0x7fffffff, HOLE);
    for (var y = 16 * coord.y; y < end.y; y++) {
        for (var x = 16 * coord.x; x < end.x; x++) {
            let texel = input0(vec2i(x, y));
            bounds = vec2i(select(min(bounds.x, texel.x), bounds.x, texel.x == HOLE), max(bounds.y, texel[stage.max_channel]));
        }
    }
    return vec4i(bounds, 0, 0);
}
