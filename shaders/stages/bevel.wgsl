// The height of a bevel, from the squared distances that `column_distance` computes.

struct Bevel {
    max_squared_distance: i32,
    search_radius: i32,
    radius: i32,
    fraction_bits: u32,
    border_size: vec2i,
    cell_pitch: vec2i,
    cell_offset: vec2i,
}

// The squared distance to the nearest hole.
fn bevel_find_min_square(coord: vec2i, stage: Bevel) -> i32 {
    var min_squared_distance = stage.max_squared_distance;
    if stage.border_size.x != 0 {
        let cell_coord = max(coord - stage.cell_offset, vec2i()) % stage.cell_pitch;
        let border_distances = min(cell_coord + 1, stage.border_size - cell_coord);
        let border_distance = min(min(border_distances.x, border_distances.y), stage.search_radius + 1);
        min_squared_distance = min(min_squared_distance, border_distance * border_distance);
    }
    for (var tap = 0; tap * tap < min_squared_distance; tap++) {
        min_squared_distance = min(min_squared_distance, min(input0(coord - vec2i(tap, 0)).x, input0(coord + vec2i(tap, 0)).x) + tap * tap);
    }
    return min_squared_distance;
}

fn bevel_compute_profile(square: i32, stage: Bevel) -> i32 {
    let scale = f32(1 << stage.fraction_bits);
    let distance = correct_sqrt(f32(square) * (scale * scale), (square << stage.fraction_bits) << stage.fraction_bits);
    let complement = 2 * stage.radius - distance;
    return correct_sqrt(f32(distance) * f32(complement), distance * complement);
}

fn bevel(coord: vec2i, stage: Bevel) -> vec4i {
    let square = bevel_find_min_square(coord, stage);
    let bevel_height = select(stage.radius, bevel_compute_profile(square, stage), square < stage.max_squared_distance);
    return vec4i(select(2 * bevel_height, HOLE, square == 0));
}
