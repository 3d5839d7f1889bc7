// Resizes a plane along one axis: a tent filter to minify, and linear interpolation to magnify.

struct Resize {
    start_integer: i32,
    start_fraction: u32,
    step_integer: i32,
    step_fraction: u32,
    axis: i32,
    channel_count: i32,
    radius: i32,
    tent_scale: i32,
    cells_start: i32,
    cells_end: i32,
    cell_side: i32,
    cell_period: i32,
}

// The first and the last input texel that a filter centred in texel `index` may read.
fn resize_find_tap_bounds(index: i32, stage: Resize) -> vec2i {
    if stage.cell_period == 0 {
        return index + vec2i(-stage.radius, stage.radius);
    }
    if index < stage.cells_start {
        return vec2i(0, stage.cells_start - 1);
    }
    if index >= stage.cells_end {
        return vec2i(stage.cells_end, index + stage.radius);
    }
    let start = index - (index - stage.cells_start) % stage.cell_period;
    let end = start + stage.cell_side;
    return select(vec2i(end, start + stage.cell_period - 1), vec2i(start, end - 1), index < end);
}

// The kernel's integral up to `offset` input texels from its centre. Both are in Q16.
fn resize_integrate_kernel(offset: i32, tent_scale: i32) -> i32 {
    let tent_height = max(0x10000 - multiply_fraction(abs(offset), tent_scale), 0) >> 1;
    let tail = select((tent_height * tent_height + 0x4000) >> 15, max(0x8000 - abs(offset), 0), tent_scale == 0);
    return select(0x10000 - tail, tail, offset < 0);
}

fn resize(coord: vec2i, stage: Resize) -> vec4i {
    let is_horizontal = stage.axis == 0;
    let output_index = select(coord.y, coord.x, is_horizontal);
    let fraction = stage.start_fraction + u32(output_index) * stage.step_fraction;
    let high_product = multiply_high(vec2u(u32(output_index)), vec2u(stage.step_fraction)).x;
    let carry = high_product + u32(fraction < stage.start_fraction);
    let centre = stage.start_integer + output_index * stage.step_integer + i32(carry);
    let bounds = resize_find_tap_bounds(centre, stage);
    var wrapped = vec4i();
    var high = vec4i();
    var previous = 0;
    for (var offset = -stage.radius; offset <= stage.radius; offset++) {
        let tap_end = (offset + 1) * 0x10000 - i32(fraction >> 16);
        let integral = max(resize_integrate_kernel(tap_end, stage.tent_scale), previous);
        let index = clamp(centre + offset, bounds.x, bounds.y);
        let texel = input0(select(vec2i(coord.x, index), vec2i(index, coord.y), is_horizontal));
        wrapped += texel * (integral - previous);
        high += (texel >> vec4u(16)) * (integral - previous);
        previous = integral;
    }
    return high + vec4i(vec4u(wrapped - (high << vec4u(16)) + 0x8000) >> vec4u(16));
}
