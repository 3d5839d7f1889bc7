// Converts a level to the bits of an `f32` height in source units. A hole becomes NaN.

struct ToFloat {
    base: i32,
    scale: i32,
    exponent: i32,
    min_dropped_bits: i32,
}

fn to_float(value: vec4i, stage: ToFloat) -> vec4i {
    let level = clamp(value.x, 1 - (1 << 27), (1 << 27) - 1) << 3;
    let fixed = multiply_fraction(level, stage.scale) + stage.base;
    let dropped_bits = max(firstLeadingBit(abs(fixed) | 1) - 23, stage.min_dropped_bits);
    let mantissa = (fixed + ((1 << u32(dropped_bits)) >> 1)) >> u32(dropped_bits);
    let bits = bitcast<i32>(f32(mantissa));
    let is_zero = mantissa == 0 || ((bits >> 23) & 0xff) + dropped_bits <= -stage.exponent;
    let scaled_bits = select(bits + ((dropped_bits + stage.exponent) << 23), 0, is_zero);
    return vec4i(select(scaled_bits, 0x7fc00000, value.x == HOLE));
}
