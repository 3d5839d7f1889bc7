// The endpoint quantisation of ASTC and UASTC. Its powers of two are bit replication, as in BC7.

// The 8-bit code of each level. `step` is in 1/1024 of a code.
fn levels_decode(levels: vec4i, level_count: i32, step: i32) -> vec4i {
    let mirrored = (level_count - 1) - levels;
    let codes = (min(levels, mirrored) * step + 192) >> vec4u(10);
    return select(codes, 255 - codes, levels > mirrored);
}

// The digit of base `radix`, which is 1, 3 or 5, and the plain bits with which `level` is stored.
fn levels_split(level: u32, level_count: u32, radix: u32) -> vec2u {
    let folded = min(level, level_count - 1 - level);
    let high_bits = select(folded / 5, folded / 3, radix == 3);
    let mixed = vec2u(folded - high_bits * radix, (high_bits << 1) | u32(level != folded));
    return select(select(mixed, vec2u(level, 0), radix == level_count), vec2u(0, level), radix == 1);
}
