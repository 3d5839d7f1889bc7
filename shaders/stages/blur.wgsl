// A Gaussian of up to sigma 4 along one axis.

struct Blur {
    weights: array<vec4i, 4>,
    axis: i32,
    radius: i32,
}

fn blur_add_pair(sum: WeightedSum, pair: i32, weight: i32) -> WeightedSum {
    return add_weighted(sum, pair, weight);
}

fn blur_finish(sum: WeightedSum, stage: Blur) -> i32 {
    return round_weighted(sum);
}

fn blur(coord: vec2i, stage: Blur) -> vec4i {
    let line = load_blur_line(coord, stage.axis, stage.radius);
    var sum = WeightedSum();
    for (var tap = 0; tap <= stage.radius; tap++) {
        // Reads the uniform directly: dynamic indexing of the copy in `stage` would spill it from registers.
        sum = blur_add_pair(sum, load_pair(line, tap), parameters.blur.weights[tap >> 2][tap & 3]);
    }
    return vec4i(blur_finish(sum, stage));
}
