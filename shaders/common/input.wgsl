// Template for a kernel's input. src/gpu/compose.rs replaces `_N` with the input's index, `SAMPLED` with its texture
// type, and `LOAD` with its conversion.

@group(0) @binding(FIRST_INPUT_BINDING + _N) var texture_N: SAMPLED;

fn load_texture_N(texture_coord: vec2i) -> vec4i {
    let texel = textureLoad(texture_N, texture_coord, 0);
    return LOAD;
}

// A texel inside the plane.
fn texel_N(coord: vec2i) -> vec4i {
    return load_texture_N(to_texture_coord(coord, parameters.inputs[_N]));
}

// A texel of a row inside the plane, where `column` is a result of `map_coord`.
fn load_folded_column_N(column: vec2i, row: i32) -> vec4i {
    let value = texel_N(vec2i(column.x, row));
    if column.y < 0 {
        return value;
    }
    return reflect_through(value, texel_N(vec2i(column.y, row)));
}

// Any texel, under the plane's edge rule.
fn input_N(coord: vec2i) -> vec4i {
    let plane = parameters.inputs[_N];
    if all(vec2u(coord) < vec2u(plane.size)) {
        return texel_N(coord);
    }
    let row = map_coord(coord.y, plane.size.y, plane.edge.y);
    let column = map_coord(coord.x, plane.size.x, plane.edge.x);
    let value = load_folded_column_N(column, row.x);
    if row.y < 0 {
        return value;
    }
    return reflect_through(value, load_folded_column_N(column, row.y));
}
