// Upsamples a single-channel plane by 2, with the same filter as `downsample`.

struct Upsample {
    margin: vec2i,
}

// Evaluates the filter at `centre`, or halfway between `centre` and `following` if `is_odd`.
fn evaluate_spline(previous: i32, centre: i32, following: i32, is_odd: bool) -> i32 {
    return select((previous + 6 * centre + following + 4) >> 3, (centre + following + 1) >> 1, is_odd);
}

const UPSAMPLE_TILE_SIZE = WORKGROUP / 2 + 3;

fn upsample_column(top_index: i32, is_odd: bool) -> i32 {
    let stride = UPSAMPLE_TILE_SIZE.x;
    return evaluate_spline(tile[top_index], tile[top_index + stride], tile[top_index + 2 * stride], is_odd);
}

fn upsample(coord: vec2i, stage: Upsample) -> vec4i {
    let coarse_origin = (workgroup_origin + stage.margin) >> vec2u(1);
    load_tile(coarse_origin - 1, UPSAMPLE_TILE_SIZE);
    let fine_coord = coord + stage.margin;
    let is_odd = (fine_coord & vec2i(1)) == vec2i(1);
    let index = dot((fine_coord >> vec2u(1)) - coarse_origin, vec2i(1, UPSAMPLE_TILE_SIZE.x));
    return vec4i(evaluate_spline(
        upsample_column(index, is_odd.y),
        upsample_column(index + 1, is_odd.y),
        upsample_column(index + 2, is_odd.y),
        is_odd.x,
    ));
}
