// One channel of a block, and the reductions that the encoders compute over it.
// For every file here, the CPU implementation of the same name in src/stages/codecs/ documents the numeric bounds.

// Sixteen bytes, one word per row, with the leftmost texel in the lowest byte. A whole block stays in registers.
alias Texels = vec4u;

const EVEN_BYTES = 0x00ff00ffu;
const EACH_BYTE = 0x01010101u;

fn texels_get_column(texels: Texels, column: u32) -> vec4i {
    return vec4i((texels >> vec4u(8 * column)) & vec4u(255));
}

// A block with `values`, 0 to 255, in `column`, and zeros elsewhere.
fn texels_from_column(values: vec4i, column: u32) -> Texels {
    return vec4u(values) << vec4u(8 * column);
}

fn texels_get(texels: Texels, texel_index: u32) -> i32 {
    return texels_get_column(texels, texel_index % 4)[texel_index / 4];
}

// A block with `value` at `texel_index`, and zeros elsewhere.
fn texels_from_value(value: i32, texel_index: u32) -> Texels {
    let is_row = vec4u(0, 1, 2, 3) == vec4u(texel_index / 4);
    return texels_from_column(select(vec4i(), vec4i(value), is_row), texel_index % 4);
}

// The minimum and the maximum of four columns.
fn columns_compute_bounds(columns: array<vec4i, 4>) -> vec2i {
    let low = min(min(columns[0], columns[1]), min(columns[2], columns[3]));
    let high = max(max(columns[0], columns[1]), max(columns[2], columns[3]));
    return vec2i(min(min(low.x, low.y), min(low.z, low.w)), max(max(high.x, high.y), max(high.z, high.w)));
}

fn texels_compute_bounds(texels: Texels) -> vec2i {
    return columns_compute_bounds(array(
        texels_get_column(texels, 0),
        texels_get_column(texels, 1),
        texels_get_column(texels, 2),
        texels_get_column(texels, 3),
    ));
}

fn texels_dot(a: Texels, b: Texels) -> i32 {
    return i32(dot4U8Packed(a.x, b.x) + dot4U8Packed(a.y, b.y) + dot4U8Packed(a.z, b.z) + dot4U8Packed(a.w, b.w));
}

fn texels_sum(texels: Texels) -> i32 {
    return texels_dot(texels, Texels(EACH_BYTE));
}

// (value × gain + bias) >> shift, two texels per multiplication. Each sum must fit in 16 bits, and `shift` ≥ 8.
fn texels_scale(texels: Texels, gain: u32, bias: u32, shift: u32) -> Texels {
    let mask = vec4u((0xffffu >> shift) * 0x10001);
    let even = (texels & vec4u(EVEN_BYTES)) * gain + bias * 0x10001;
    let odd = ((texels >> vec4u(8)) & vec4u(EVEN_BYTES)) * gain + bias * 0x10001;
    return ((even >> vec4u(shift)) & mask) | (((odd >> vec4u(shift)) & mask) << vec4u(8));
}

// If `low` > `high`, the result is `high`.
fn texels_clamp(texels: Texels, low: i32, high: i32) -> Texels {
    var clamped = Texels();
    for (var column = 0u; column < 4; column++) {
        clamped |= texels_from_column(min(max(texels_get_column(texels, column), vec4i(low)), vec4i(high)), column);
    }
    return clamped;
}

// Maps the minimum to 0 and the maximum to 255, or equal values to 0.
fn texels_normalise(texels: Texels) -> Texels {
    let bounds = vec2u(texels_compute_bounds(texels));
    return texels_scale(texels - bounds.x * EACH_BYTE, 0xffff / max(bounds.y - bounds.x, 1), 0, 8);
}

// Replaces each value, 0 to 7, by the nibble of `table` with that index, counted from the lowest.
fn texels_remap(texels: Texels, table: u32) -> Texels {
    var remapped = Texels();
    for (var column = 0u; column < 4; column++) {
        let nibbles = vec4u(table) >> vec4u(4 * texels_get_column(texels, column));
        remapped |= texels_from_column(vec4i(nibbles & vec4u(15)), column);
    }
    return remapped;
}

// Packs texels 0 to 7 and texels 8 to 15 into a word each, as fields of `bits` bits from the lowest bit up.
fn texels_pack_fields(texels: Texels, bits: u32) -> vec2u {
    let pairs = (texels & vec4u(EVEN_BYTES)) | (((texels >> vec4u(8)) & vec4u(EVEN_BYTES)) << vec4u(bits));
    let rows = (pairs & vec4u(0xffff)) | ((pairs >> vec4u(16)) << vec4u(2 * bits));
    return rows.xz | (rows.yw << vec2u(4 * bits));
}
