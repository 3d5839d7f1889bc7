// The next mipmap level: an area-weighted box filter.

struct Mip {
    odd_half: vec2i,
    shift: vec2u,
    reciprocal: vec2u,
    channel_count: i32,
}

// The Q16 weights of the three input texels under output `coord` along one axis.
fn mip_compute_weights(coord: i32, odd_half: i32, shift: u32, reciprocal: u32) -> vec3i {
    let outer = vec2i(((vec2u(vec2i(odd_half - coord, coord + 1)) >> vec2u(shift)) * reciprocal + 0x8000) >> vec2u(16));
    return select(vec3i(outer.x, 0x10000 - outer.x - outer.y, outer.y), vec3i(0x8000, 0x8000, 0), odd_half == 0);
}

fn mip_average_weighted(a: vec4i, b: vec4i, c: vec4i, weights: vec3i) -> vec4i {
    return vec4i(
        compute_weighted_mean(vec3i(a.x, b.x, c.x), weights),
        compute_weighted_mean(vec3i(a.y, b.y, c.y), weights),
        compute_weighted_mean(vec3i(a.z, b.z, c.z), weights),
        compute_weighted_mean(vec3i(a.w, b.w, c.w), weights),
    );
}

fn mip_average_pair(a: vec4i, b: vec4i) -> vec4i {
    return (a + b + 1) >> vec4u(1);
}

// The stage's result where both sides are even, from the four texels in row-major order.
fn mip_of_quad(quad: array<vec4i, 4>) -> vec4i {
    return mip_average_pair(mip_average_pair(quad[0], quad[2]), mip_average_pair(quad[1], quad[3]));
}

// The mean of two texels in a column, or of three if the input height is odd.
fn mip_average_column(top: vec2i, weights: vec3i) -> vec4i {
    let upper = input0(top);
    let lower = input0(top + vec2i(0, 1));
    if weights.z == 0 && weights.x == weights.y {
        return mip_average_pair(upper, lower);
    }
    return mip_average_weighted(upper, lower, input0(top + vec2i(0, 2)), weights);
}

fn mip(coord: vec2i, stage: Mip) -> vec4i {
    let y_weights = mip_compute_weights(coord.y, stage.odd_half.y, stage.shift.y, stage.reciprocal.y);
    let left = mip_average_column(2 * coord, y_weights);
    let right = mip_average_column(2 * coord + vec2i(1, 0), y_weights);
    if stage.odd_half.x == 0 {
        return mip_average_pair(left, right);
    }
    let x_weights = mip_compute_weights(coord.x, stage.odd_half.x, stage.shift.x, stage.reciprocal.x);
    return mip_average_weighted(left, right, mip_average_column(2 * coord + vec2i(2, 0), y_weights), x_weights);
}
