// The factor that scales a 16-bit vector to a length of 127.5 codes with 8 fraction bits.

// 255 × 2^23 / √square, for `squared_length` between 2^18 and 2^31. See src/stages/narrow/length.rs for the rounding.
fn compute_scale(squared_length: i32) -> i32 {
    let zero_count = countLeadingZeros(u32(squared_length));
    let aligned = u32(squared_length) << (zero_count - 1);
    let root = compute_root_mantissa(i32((aligned + 0x3f + ((aligned >> 7) & 1)) >> 7), zero_count);
    // The result is 255 × 2^(31 + exponent) / root, and under 2^22, so a float estimate is off by at most 1.
    let exponent = zero_count >> 1;
    let estimate = i32(bitcast<f32>(bitcast<u32>(255.0f * 0x1p31f) + (exponent << 23)) / f32(root));
    // Half of the quotient's 24th bit, in the dividend's units.
    let rounding_bias = root >> (9 - exponent + u32(root > 255 << 16));
    return correct_quotient(estimate, i32(0x80000000u << exponent) + rounding_bias, root);
}
