// The horizons of one coarse pyramid level, for half of the rays.

struct FarHorizons {
    rays: Rays,
    first_pair: u32,
    first_step: i32,
}

// `offset` is in half texels.
fn sample_peak(coord: vec2i, offset: vec2i) -> i32 {
    let first = input0(coord + (offset >> vec2u(1))).y;
    if ((offset.x | offset.y) & 1) == 0 {
        return first;
    }
    return (first + input0(coord + ((offset + 1) >> vec2u(1))).y) >> 1;
}

fn far_horizons(coord: vec2i, stage: FarHorizons) -> vec4i {
    let centre = input0(coord).x;
    var inherited = Horizons(vec4i(-8 << 25), vec4i(-8 << 25));
    var parallax = 0;
    if stage.rays.has_parent != 0 {
        let parent = locate_parent(coord);
        inherited = interpolate_horizons(input2(parent.xy), input2(parent.xw), input2(parent.zy), input2(parent.zw));
        parallax = compute_parallax(parent, centre, stage.rays.parent_shift);
    }
    var packed = vec4i();
    for (var channel = 0; channel < 4; channel++) {
        let pair = i32(stage.first_pair) + channel;
        // Reads the uniform directly: dynamic indexing of the copy in `stage` would spill it from registers.
        let ray = parameters.far_horizons.rays.pairs[pair];
        var horizons = vec2i(inherited.forward[channel], inherited.backward[channel]);
        horizons += to_tangent(ray, parallax, ray.shift, ray.scale);
        for (var step_index = stage.first_step; step_index <= (ray.step_count + 255) >> 8; step_index++) {
            let coverage = min(ray.step_count - ((step_index - 1) << 8), 256);
            let octave = u32(firstLeadingBit(step_index));
            let scale = ((ray.scale << octave) / step_index * coverage) >> 8;
            let offset = step_index * get_ray_step(pair);
            horizons = max(horizons, vec2i(
                to_tangent(ray, sample_peak(coord, offset) - centre, ray.shift + octave, scale),
                to_tangent(ray, sample_peak(coord, -offset) - centre, ray.shift + octave, scale),
            ));
        }
        let rounded = vec2i(round_tangent(horizons.x), round_tangent(horizons.y));
        let tangents = clamp(rounded, vec2i(-8 << 10), vec2i((24 << 10) - 1));
        packed = vec4i(packed.yzw, (tangents.x & 0xffff) | (tangents.y << 16));
    }
    return packed;
}
