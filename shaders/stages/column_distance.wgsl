// The distance to the nearest hole in the same column. The first pass reads heights, and the second writes squared
// distances.

struct ColumnDistance {
    stride: i32,
    tap_count: i32,
    max_distance: i32,
    is_first_pass: i32,
}

fn column_distance(coord: vec2i, stage: ColumnDistance) -> vec4i {
    var min_distance = stage.max_distance;
    for (var dy = 0; dy <= stage.tap_count * stage.stride && dy < min_distance; dy += stage.stride) {
        var tap_distance = min(input0(coord - vec2i(0, dy)).x, input0(coord + vec2i(0, dy)).x);
        if stage.is_first_pass != 0 {
            tap_distance = select(stage.max_distance, 0, tap_distance == HOLE);
        }
        min_distance = min(min_distance, tap_distance + dy);
    }
    return vec4i(select(min_distance * min_distance, min_distance, stage.is_first_pass != 0));
}
