// Ambient occlusion for texels whose ground shape varies.

struct GroundOcclusion {
    rays: Rays,
    axis_scales: vec2i,
    shape_bias: i32,
}

// The ground direction of a pair of rays in Q14, and the ground length of one step.
fn measure_ray(stride: vec2i, half_shape: vec3i) -> vec3i {
    let offset = vec2i(half_shape.x * stride.x + half_shape.z * stride.y, half_shape.y * stride.y);
    let step_length = max(compute_length(vec3i(offset, 0)), 1);
    return vec3i(divide_rounded(offset.x, step_length, 14u), divide_rounded(offset.y, step_length, 14u), step_length);
}

fn measure_visibility(rise: i32, step_length: i32) -> i32 {
    return compute_visibility(divide_rounded(min(rise, step_length >> 5), step_length, UNIT_BITS));
}

fn ground_occlusion(coord: vec2i, stage: GroundOcclusion) -> vec4i {
    let centre = input0(coord).x;
    if centre == HOLE {
        return vec4i(FULL_SCALE);
    }
    let shape = decode_texel_shape(input4(coord), stage.shape_bias);
    let half_shape = vec3i(
        multiply_fraction(shape.x, stage.axis_scales.x),
        multiply_fraction(shape.y, stage.axis_scales.y),
        multiply_fraction(shape.z, stage.axis_scales.y),
    ) >> vec3u(11);

    var rays: array<vec3i, 9>;
    for (var pair = 0; pair < 8; pair++) {
        rays[pair] = measure_ray(get_ray_step(pair), half_shape);
    }
    rays[8] = -rays[0];
    var chords: array<i32, 8>;
    var chord_sum = 1;
    for (var pair = 0; pair < 8; pair++) {
        chords[pair] = compute_length(vec3i(rays[pair + 1].xy - rays[pair].xy, 0));
        chord_sum += chords[pair] << 1;
    }

    let parent = locate_parent(coord + stage.rays.parent_margin);
    let parallax = compute_parallax(parent, centre, stage.rays.parent_shift);
    var near = trace_near_steps(coord, centre, vec2i(stage.rays.pairs[0].step_count, stage.rays.pairs[2].step_count));
    var sum = 1 << 24;
    for (var plane_index = 0; plane_index < 2; plane_index++) {
        let far = load_far_horizons(parent, plane_index);
        for (var pair = 4 * plane_index; pair < 4 * plane_index + 4; pair++) {
            let ray = parameters.ground_occlusion.rays.pairs[pair];
            let rises = find_horizons(pair, ray, near[pair >> 1] + near[(pair + 1) >> 1], far, parallax);
            let step_length = rays[pair].z;
            let visibility = measure_visibility(rises.x, step_length) + measure_visibility(rises.y, step_length);
            let weight = divide_rounded(chords[pair] + chords[(pair + 7) & 7], chord_sum, 15u);
            sum -= ((2 * FULL_VISIBILITY - visibility) * weight) >> 4;
        }
    }
    return sum_to_level(max(sum, 0));
}
