// Ambient occlusion: the mean of cos²(horizon elevation) over 16 directions, as a level.

struct Occlusion {
    rays: Rays,
    weights: array<vec4i, 2>,
}

fn occlusion(coord: vec2i, stage: Occlusion) -> vec4i {
    let centre = input0(coord).x;
    if centre == HOLE {
        return vec4i(FULL_SCALE);
    }
    let parent = locate_parent(coord + stage.rays.parent_margin);
    let parallax = compute_parallax(parent, centre, stage.rays.parent_shift);
    var near = trace_near_steps(coord, centre, vec2i(stage.rays.pairs[0].step_count, stage.rays.pairs[2].step_count));
    var sum = 0;
    for (var plane_index = 0; plane_index < 2; plane_index++) {
        let far = load_far_horizons(parent, plane_index);
        for (var channel = 0; channel < 4; channel++) {
            let pair = 4 * plane_index + channel;
            // Reads the uniform directly: dynamic indexing of the copy in `stage` would spill it from registers.
            let ray = parameters.occlusion.rays.pairs[pair];
            let tangents = find_horizons(pair, ray, near[pair >> 1] + near[(pair + 1) >> 1], far, parallax);
            let weight = parameters.occlusion.weights[plane_index][channel];
            sum += (compute_visibility(tangents.x) + compute_visibility(tangents.y)) * weight;
        }
    }
    return sum_to_level(sum);
}
