// From the source to packed texels without a blur. It needs no workgroup memory and no barrier.

fn locate_heights(coords: vec4i, axis: i32, is_border: bool) -> vec4i {
    return locate_in_texture(coords, axis, is_border);
}

fn load_heights(columns: vec4i, row: i32) -> vec4i {
    return vec4i(
        load_height(vec2i(columns.x, row)),
        load_height(vec2i(columns.y, row)),
        load_height(vec2i(columns.z, row)),
        load_height(vec2i(columns.w, row)),
    );
}

@compute @workgroup_size(WORKGROUP.x, WORKGROUP.y)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let origin = parameters.written.first + vec2i(group.xy) * FOOTPRINT;
    let first = origin + vec2i(local.xy) * vec2i(2, STRIP_HEIGHT);
    if all(first < parameters.written.end) {
        compute_strip(first, touches_border(origin, 1));
    }
}
