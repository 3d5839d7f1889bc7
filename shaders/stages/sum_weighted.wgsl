// A weighted sum of three planes of heights. Holes of the first are preserved.

struct SumWeighted {
    weights: vec3i,
    offset: i32,
}

fn sum_weighted(first: vec4i, second: vec4i, third: vec4i, stage: SumWeighted) -> vec4i {
    let sum = multiply_fraction(first.x << 3, stage.weights.x)
        + multiply_fraction(second.x << 3, stage.weights.y)
        + multiply_fraction(third.x << 3, stage.weights.z);
    return vec4i(select(((sum + 4) >> 3) + stage.offset, HOLE, first.x == HOLE));
}
