// Enlarges a plane along one axis with a Catmull-Rom spline.

struct Enlarge {
    start_integer: i32,
    start_fraction: u32,
    step_integer: i32,
    step_fraction: u32,
    axis: i32,
}

fn enlarge(coord: vec2i, stage: Enlarge) -> vec4i {
    let direction = select(vec2i(0, 1), vec2i(1, 0), stage.axis == 0);
    let output_index = dot(coord, direction);
    let fraction = stage.start_fraction + u32(output_index) * stage.step_fraction;
    let high_product = multiply_high(vec2u(u32(output_index)), vec2u(stage.step_fraction)).x;
    let carry = high_product + u32(fraction < stage.start_fraction);
    let index = stage.start_integer + output_index * stage.step_integer + i32(carry);

    let t = fraction >> 16;
    let square = (t * t + 0x8000) >> 16;
    let powers = vec3i(vec3u(t, square, (square * t + 0x8000) >> 16));
    let doubled_weights = vec3i(dot(powers, vec3i(-1, 2, -1)), dot(powers, vec3i(1, 4, -3)), powers.z - powers.y);
    let weights = doubled_weights >> vec3u(1);

    let base_coord = coord + (index - output_index) * direction;
    let base = input0(base_coord);
    let a = input0(base_coord - direction) - base;
    let b = input0(base_coord + direction) - base;
    let c = input0(base_coord + 2 * direction) - base;
    let mask = vec4i(0xfff);
    let shift = vec4u(12);
    let low = (a & mask) * weights.x + (b & mask) * weights.y + (c & mask) * weights.z;
    let high = (a >> shift) * weights.x + (b >> shift) * weights.y + (c >> shift) * weights.z;
    return base + ((high + (low >> shift) + 8) >> vec4u(4));
}
