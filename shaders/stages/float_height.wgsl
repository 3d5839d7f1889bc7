// Converts a float or signed texel to a height. It operates on the bit pattern, because WGSL may flush denormals and
// assume that NaN does not occur.

struct FloatHeight {
    weights: vec4i,
    min_bits: i32,
    max_bits: i32,
    exponent_offset: i32,
    base: i32,
    mask_channel: i32,
    no_data: i32,
    is_signed_integer: i32,
    invert: i32,
    min_fill_bits: u32,
    is_encoded: i32,
}

// The bits of 1e30.
const MAX_HEIGHT_BITS = 0x7149f2ca;

fn to_ordered_bits(bits: i32) -> i32 {
    return bits ^ ((bits >> 31) & 0x7fffffff);
}

fn float_to_fixed(bits: i32, exponent_offset: i32) -> i32 {
    let biased = (bits >> 23) & 0xff;
    let mantissa = select((bits & 0x7fffff) | 0x800000, 0, biased == 0);
    let left_shift = biased + exponent_offset;
    let shifted = (mantissa >> u32(clamp(-left_shift, 0, 31))) << u32(clamp(left_shift, 0, 31));
    let magnitude = select(shifted, 0, left_shift > 31);
    return select(magnitude, -magnitude, bits < 0);
}

fn float_height(texel: vec4i, stage: FloatHeight) -> vec4i {
    let code = (texel.x << 16) | (texel.y << 8) | texel.z;
    let samples = vec4i(select(texel.x, code, stage.is_encoded != 0), texel.yzw);
    let bits = select(samples, bitcast<vec4i>(vec4f(samples)), stage.is_signed_integer != 0);
    var is_hole = stage.mask_channel >= 0 && (bits[max(stage.mask_channel, 0)] << 1) == 0;
    var sum = 4;
    for (var channel = 0; channel < 4; channel++) {
        if stage.weights[channel] != 0 {
            is_hole = is_hole || (bits[channel] & 0x7fffffff) > MAX_HEIGHT_BITS || bits[channel] == stage.no_data;
            is_hole = is_hole || bitcast<u32>(bits[channel]) >= stage.min_fill_bits;
            let clamped = to_ordered_bits(clamp(to_ordered_bits(bits[channel]), stage.min_bits, stage.max_bits));
            let fixed = float_to_fixed(clamped, stage.exponent_offset) - stage.base;
            sum += multiply_fraction(fixed, stage.weights[channel]);
        }
    }
    return vec4i(select(select(sum >> 3, FULL_SCALE - (sum >> 3), stage.invert != 0), HOLE, is_hole));
}
