// Resamples a plane to another size by bilinear interpolation.

struct Resample {
    start_integer: vec2i,
    start_fraction: vec2u,
    step_integer: vec2i,
    step_fraction: vec2u,
    channel_count: i32,
    period: i32,
}

// The upper 32 bits of each product.
fn multiply_high(a: vec2u, b: vec2u) -> vec2u {
    let half_bits = vec2u(16);
    let mask = vec2u(0xffff);
    let cross_term = (a >> half_bits) * (b & mask) + (((a & mask) * (b & mask)) >> half_bits);
    let second_cross_term = (a & mask) * (b >> half_bits) + (cross_term & mask);
    return (a >> half_bits) * (b >> half_bits) + (cross_term >> half_bits) + (second_cross_term >> half_bits);
}

// Linear interpolation. `weight` is the weight of `b`, in Q16.
fn lerp_fixed(a: vec4i, b: vec4i, weight: i32) -> vec4i {
    let difference = b - a;
    let low_product = (vec4u(difference & vec4i(0xffff)) * u32(weight) + 0x8000) >> vec4u(16);
    return a + (difference >> vec4u(16)) * weight + vec4i(low_product);
}

fn resample(coord: vec2i, stage: Resample) -> vec4i {
    let fraction = stage.start_fraction + vec2u(coord) * stage.step_fraction;
    let carry = multiply_high(vec2u(coord), stage.step_fraction) + vec2u(fraction < stage.start_fraction);
    let first_index = stage.start_integer + coord * stage.step_integer + vec2i(carry);
    let weights = vec2i(fraction >> vec2u(16));
    let left = lerp_fixed(input0(first_index), input0(first_index + vec2i(0, 1)), weights.y);
    let right = lerp_fixed(input0(first_index + vec2i(1, 0)), input0(first_index + 1), weights.y);
    return lerp_fixed(left, right, weights.x);
}
