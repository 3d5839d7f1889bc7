// The horizon search that the ambient occlusion stages share. Input 0 is the surface of the stage's pyramid level, and
// input 1 that of its parent.

struct RayPair {
    shift: u32,
    scale: i32,
    max_rise: i32,
    step_count: i32,
}

struct Rays {
    pairs: array<RayPair, 8>,
    radius: i32,
    parent_margin: i32,
    parent_shift: u32,
    has_parent: u32,
}

// The step vector of a pair of rays, in half texels.
fn get_ray_step(pair: i32) -> vec2i {
    return vec2i(clamp(4 - pair, -2, 2), min(min(pair, 2), 8 - pair));
}

fn to_tangent(ray: RayPair, rise: i32, shift: u32, scale: i32) -> i32 {
    return clamp(rise >> shift, -ray.max_rise, ray.max_rise) * scale;
}

fn round_tangent(horizon: i32) -> i32 {
    return (horizon + (1 << 14)) >> 15;
}

// The parent's nearest texel in xy, and the opposite one of the four that are interpolated in zw.
fn locate_parent(fine_coord: vec2i) -> vec4i {
    let nearest = fine_coord >> vec2u(1);
    return vec4i(nearest, nearest + 2 * (fine_coord & vec2i(1)) - 1);
}

// Bilinear interpolation of the texels at xy, xw, zy and zw of `locate_parent`.
fn interpolate_parent(nearest: vec4i, vertical: vec4i, horizontal: vec4i, opposite: vec4i) -> vec4i {
    let near = nearest + ((vertical - nearest) >> vec4u(2));
    let far = horizontal + ((opposite - horizontal) >> vec4u(2));
    return near + ((far - near) >> vec4u(2));
}

fn compute_parallax(parent: vec4i, centre: i32, parent_shift: u32) -> i32 {
    let mean = interpolate_parent(input1(parent.xy), input1(parent.xw), input1(parent.zy), input1(parent.zw)).x;
    let depth = mean - centre;
    return min(depth, depth >> 2) >> parent_shift;
}

// The horizons of four pairs of rays.
struct Horizons {
    forward: vec4i,
    backward: vec4i,
}

fn interpolate_horizons(a: vec4i, b: vec4i, c: vec4i, d: vec4i) -> Horizons {
    let half = vec4u(16);
    let forward = interpolate_parent((a << half) >> half, (b << half) >> half, (c << half) >> half, (d << half) >> half);
    let backward = interpolate_parent(a >> half, b >> half, c >> half, d >> half);
    return Horizons(forward << vec4u(15), backward << vec4u(15));
}
