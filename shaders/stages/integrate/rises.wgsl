// The rises from each texel to its right and its lower neighbour.

struct Rises {
    border: vec2i,
}

// The sum and the minimum of the slopes along `axis` at two texels.
fn load_slope_pair(first: vec2i, second: vec2i, axis: i32) -> vec2i {
    let pair = vec2i(input0(first)[axis], input0(second)[axis]);
    return vec2i(pair.x + pair.y, min(pair.x, pair.y));
}

fn compute_rise(coord: vec2i, along: vec2i, is_border: bool) -> i32 {
    let inner = load_slope_pair(coord, coord + along, along.y);
    let outer = load_slope_pair(coord - along, coord + 2 * along, along.y);
    let before = load_slope_pair(coord - along.yx, coord - along.yx + along, along.y);
    let after = load_slope_pair(coord + along.yx, coord + along.yx + along, along.y);
    let sharpened = 26 * inner.x - 4 * outer.x - 3 * (before.x + after.x);
    let has_hole = min(min(inner.y, outer.y), min(before.y, after.y)) == HOLE;
    return pack_rise(select(sharpened, inner.x << 4, has_hole), 5u, inner.y == HOLE || is_border);
}

fn rises(coord: vec2i, stage: Rises) -> vec4i {
    let is_border = coord == stage.border;
    return vec4i(compute_rise(coord, vec2i(1, 0), is_border.x), compute_rise(coord, vec2i(0, 1), is_border.y), 0, 0);
}
