// Addressing modes at the borders of a plane. The CPU implementation is src/types/edge.rs.

const HOLE = i32(-2147483648);

const WRAP = 0;
const CLAMP = 1;
const MIRROR = 2;
const EXTEND = 3;

// The remainder in 0..divisor. GLSL leaves `%` of a negative number undefined.
fn modulo(value: i32, divisor: i32) -> i32 {
    let remainder = i32(u32(select(value, -1 - value, value < 0)) % u32(divisor));
    return select(remainder, divisor - 1 - remainder, value < 0);
}

// The index in 0..side that `coord` addresses, and the border index that its value is reflected through, or -1.
fn map_coord(coord: i32, side: i32, edge: i32) -> vec2i {
    let last = side - 1;
    let border = clamp(coord, 0, last);
    if coord == border || edge == CLAMP {
        return vec2i(border, -1);
    }
    if edge == WRAP {
        return vec2i(modulo(coord, side), -1);
    }
    if edge == MIRROR {
        let phase = modulo(coord, 2 * side);
        return vec2i(min(phase, 2 * side - 1 - phase), -1);
    }
    return vec2i(clamp(2 * border - coord, 0, last), border);
}

fn reflect_through(value: vec4i, pivot: vec4i) -> vec4i {
    return select(2 * pivot - value, vec4i(HOLE), (value == vec4i(HOLE)) | (pivot == vec4i(HOLE)));
}
