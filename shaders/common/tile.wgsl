// Caches a rectangle of channel 0 of input 0 in workgroup memory, so that the edge mode and the address are computed
// once per texel instead of once per tap.

// Sized for the largest user, `downsample`.
var<workgroup> tile: array<i32, 35 * 19>;

// Every invocation must call this with the same arguments. The row stride of `tile` is `size.x`.
fn load_tile(origin: vec2i, size: vec2i) {
    // Nearly every workgroup lies inside the plane, where no edge mode applies.
    let is_inside = all(origin >= vec2i()) && all(origin + size <= parameters.inputs[0].size);
    // GPUs have no integer division instruction, so `tile_coord` is advanced incrementally with `index`.
    let invocation_count = WORKGROUP.x * WORKGROUP.y;
    let step = index_to_tile_coord(invocation_count, size.x);
    var tile_coord = index_to_tile_coord(local_index, size.x);
    for (var index = local_index; index < size.x * size.y; index += invocation_count) {
        if is_inside {
            tile[index] = texel0(origin + tile_coord).x;
        } else {
            tile[index] = input0(origin + tile_coord).x;
        }
        tile_coord += step;
        tile_coord += select(vec2i(), vec2i(-size.x, 1), tile_coord.x >= size.x);
    }
    workgroupBarrier();
}

// The float division gives the exact row: for these small operands, the quotient's distance from an integer far exceeds
// the float error.
fn index_to_tile_coord(index: i32, width: i32) -> vec2i {
    let row = i32((f32(index) + 0.5) / f32(width));
    return vec2i(index - row * width, row);
}

// The 3×3 heights around a texel, each row from left to right.
struct Taps {
    above: vec3i,
    level: vec3i,
    below: vec3i,
}

fn load_taps(coord: vec2i) -> Taps {
    let size = WORKGROUP + 2;
    load_tile(workgroup_origin - 1, size);
    let index = dot(coord - workgroup_origin, vec2i(1, size.x));
    return Taps(load_triple(index), load_triple(index + size.x), load_triple(index + 2 * size.x));
}

fn load_triple(index: i32) -> vec3i {
    return vec3i(tile[index], tile[index + 1], tile[index + 2]);
}

// The location in `tile` of one texel's blur taps.
struct BlurLine {
    centre: i32,
    stride: i32,
}

fn load_blur_line(coord: vec2i, axis: i32, radius: i32) -> BlurLine {
    let margin = select(vec2i(0, radius), vec2i(radius, 0), axis == 0);
    let size = WORKGROUP + 2 * margin;
    load_tile(workgroup_origin - margin, size);
    return BlurLine(dot(coord - workgroup_origin + margin, vec2i(1, size.x)), select(size.x, 1, axis == 0));
}

// The sum of the two taps at `distance` from the centre.
fn load_pair(line: BlurLine, distance: i32) -> i32 {
    return tile[line.centre - distance * line.stride] + tile[line.centre + distance * line.stride];
}
