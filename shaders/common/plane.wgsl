// A plane's window in its texture, and a dispatch's rectangle. `Plane` matches `Placement` in src/gpu/bind_group.rs.

// A window may wrap around the plane's right or bottom border.
struct Plane {
    // The plane coordinate of the texture's texel (0, 0).
    origin: vec2i,
    size: vec2i,
    edge: vec2i,
    // The texels of the plane that the texture holds.
    window_size: vec2i,
}

struct Rect {
    first: vec2i,
    end: vec2i,
}

// The texel of this workgroup's first invocation, and this invocation's index in the workgroup.
var<private> workgroup_origin: vec2i;
var<private> local_index: i32;

fn to_texture_coord(coord: vec2i, plane: Plane) -> vec2i {
    let offset = coord - plane.origin;
    return select(offset, offset + plane.size, offset < vec2i());
}

fn join_halves(texel: vec4u) -> vec4i {
    return vec4i(vec2i(texel.xz | (texel.yw << vec2u(16))), 0, 0);
}

fn split_halves(words: vec4i) -> vec4u {
    return (vec4u(words.xxyy) >> vec4u(0, 16, 0, 16)) & vec4u(0xffff);
}
