// Downsamples a single-channel plane by 2 with the binomial filter 1, 4, 6, 4, 1. Iterating it gives a cubic B-spline.

struct Downsample {
    margin: vec2i,
}

fn apply_binomial_filter(a: i32, b: i32, c: i32, d: i32, e: i32) -> i32 {
    return (a + e + 4 * (b + d) + 6 * c + 8) >> 4;
}

const DOWNSAMPLE_TILE_SIZE = 2 * WORKGROUP + 3;

fn downsample_column(top_index: i32) -> i32 {
    let stride = DOWNSAMPLE_TILE_SIZE.x;
    return apply_binomial_filter(
        tile[top_index],
        tile[top_index + stride],
        tile[top_index + 2 * stride],
        tile[top_index + 3 * stride],
        tile[top_index + 4 * stride],
    );
}

fn downsample(coord: vec2i, stage: Downsample) -> vec4i {
    load_tile(2 * workgroup_origin - stage.margin - 2, DOWNSAMPLE_TILE_SIZE);
    let index = dot(2 * (coord - workgroup_origin), vec2i(1, DOWNSAMPLE_TILE_SIZE.x));
    return vec4i(apply_binomial_filter(
        downsample_column(index),
        downsample_column(index + 1),
        downsample_column(index + 2),
        downsample_column(index + 3),
        downsample_column(index + 4),
    ));
}
