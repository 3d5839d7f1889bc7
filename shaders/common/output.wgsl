// Template for a kernel's output. src/gpu/compose.rs replaces `_N` with the output's index, `STORAGE` with its texture
// type, and `STORE` with its conversion.

@group(0) @binding(1 + _N) var output_N: STORAGE;

// Does nothing past the dispatch's rectangle or the texture's window of the plane, which whole workgroups overrun.
// `level` is the plane's mip level relative to that rectangle.
fn store_N(coord: vec2i, level: u32, value: vec4i) {
    let plane = parameters.outputs[_N];
    let texture_coord = to_texture_coord(coord, plane);
    let is_written = (coord << vec2u(level)) < parameters.written.end;
    if all(is_written & (coord < plane.size) & (texture_coord < plane.window_size)) {
        textureStore(output_N, texture_coord, STORE);
    }
}
