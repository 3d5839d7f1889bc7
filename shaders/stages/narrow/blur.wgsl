// A Gaussian along one axis of narrow heights, with one rounded product per pair of taps.

struct NarrowBlur {
    weights: array<vec4i, 4>,
    axis: i32,
    radius: i32,
    shift: u32,
}

fn narrow_blur_add_pair(sum: WeightedSum, pair: i32, weight: i32) -> WeightedSum {
    return WeightedSum(sum.wrapped + multiply_q15(pair, weight), 0);
}

fn narrow_blur_finish(sum: WeightedSum, stage: NarrowBlur) -> i32 {
    return sum.wrapped >> stage.shift;
}

fn narrow_blur(coord: vec2i, stage: NarrowBlur) -> vec4i {
    let line = load_blur_line(coord, stage.axis, stage.radius);
    var sum = WeightedSum();
    for (var tap = 0; tap <= stage.radius; tap++) {
        // Reads the uniform directly: dynamic indexing of the copy in `stage` would spill it from registers.
        sum = narrow_blur_add_pair(sum, load_pair(line, tap), parameters.narrow_blur.weights[tap >> 2][tap & 3]);
    }
    return vec4i(narrow_blur_finish(sum, stage));
}
