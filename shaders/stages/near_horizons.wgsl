// The full-size level of the horizon search, which both ambient occlusion stages use.

const FULL_VISIBILITY = 1 << 12;

// The parent's horizons for the rays of input 2 or input 3.
fn load_far_horizons(parent: vec4i, plane_index: i32) -> Horizons {
    if plane_index == 0 {
        return interpolate_horizons(input2(parent.xy), input2(parent.xw), input2(parent.zy), input2(parent.zw));
    }
    return interpolate_horizons(input3(parent.xy), input3(parent.xw), input3(parent.zy), input3(parent.zw));
}

fn sample_step(coord: vec2i, stride: vec2i, step_index: i32, step_count: i32) -> i32 {
    if step_index << 8 > step_count {
        return HOLE;
    }
    return input0(coord + step_index * stride).x;
}

// The maximum rise per step over the first four steps of a ray. `stride` is in texels.
fn find_near_rise(coord: vec2i, centre: i32, stride: vec2i, step_count: i32) -> i32 {
    let first = max(sample_step(coord, stride, 1, step_count), -1 << 28) - centre;
    let second = (sample_step(coord, stride, 2, step_count) >> 1) - (centre >> 1);
    let quarter = (sample_step(coord, stride, 3, step_count) >> 2) - (centre >> 2);
    let fourth = (sample_step(coord, stride, 4, step_count) >> 2) - (centre >> 2);
    return max(max(first, second), max(quarter + (quarter >> 2) + (quarter >> 4), fourth));
}

// The near rises of the even pairs, then those of pair 0 reversed. `step_counts` is for an axis and for a diagonal.
fn trace_near_steps(coord: vec2i, centre: i32, step_counts: vec2i) -> array<vec2i, 5> {
    var rises: array<vec2i, 5>;
    for (var index = 0; index < 4; index++) {
        let stride = get_ray_step(2 * index) >> vec2u(1);
        let step_count = select(step_counts.x, step_counts.y, (index & 1) == 1);
        rises[index] = vec2i(
            find_near_rise(coord, centre, stride, step_count),
            find_near_rise(coord, centre, -stride, step_count),
        );
    }
    rises[4] = rises[0].yx;
    return rises;
}

// The Q10 tangents of both rays of a pair. `rise_sums` is twice their near rises.
fn find_horizons(pair: i32, ray: RayPair, rise_sums: vec2i, far: Horizons, parallax: i32) -> vec2i {
    let offset = to_tangent(ray, parallax, ray.shift, ray.scale);
    let near = clamp(rise_sums >> vec2u(ray.shift + 1), vec2i(0), vec2i(ray.max_rise)) * ray.scale;
    let horizons = max(vec2i(far.forward[pair & 3], far.backward[pair & 3]) + offset, near);
    return vec2i(round_tangent(horizons.x), round_tangent(horizons.y));
}

fn compute_visibility(tangent: i32) -> i32 {
    let secant_squared = i32((u32(tangent) * u32(tangent)) >> 8) + FULL_VISIBILITY;
    return correct_quotient(i32(0x1p24f / f32(secant_squared)), 1 << 24, secant_squared);
}

// `sum` is in 0..=2^24.
fn sum_to_level(sum: i32) -> vec4i {
    return vec4i(sum - (sum >> 16));
}
