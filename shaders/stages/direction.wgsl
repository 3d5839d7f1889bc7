// Vector normalisation. src/stages/direction.rs defines the rounding.

const ALIGNED_BIT = 29;
const SPARE_BITS = vec3u(7);

// Shifts a vector within ±2^30 left until its largest component reaches bit `ALIGNED_BIT`. The zero vector becomes (0,
// 0, 1).
fn align_vector(vector: vec3i) -> vec3i {
    let bits = abs(vector.x) | abs(vector.y) | abs(vector.z);
    return (vector + vec3i(0, 0, i32(bits == 0))) << vec3u(u32((ALIGNED_BIT - firstLeadingBit(bits | 1)) & 31));
}

// a × b / 2^bits, rounded to nearest, ties to even. `a` and `b` are within ±2^24, `bits` is 24 to 27, and the result is
// within ±2^22.
fn multiply_rounded(a: vec3i, b: vec3i, bits: u32) -> vec3i {
    let estimate = vec3i(vec3f(a) * (vec3f(b) * bitcast<f32>((127 - bits) << 23)));
    let shift = vec3u(bits);
    let wrapped = a * b;
    let rounding_bias = (1i << (bits - 1)) - 1 + ((wrapped >> shift) & vec3i(1));
    return estimate + ((wrapped - (estimate << shift) + rounding_bias) >> shift);
}

fn compute_unit_vector(aligned: vec3i) -> vec3i {
    let vector = aligned >> SPARE_BITS;
    let square = dot(multiply_rounded(vector, vector, 24), vec3i(1));
    let zero_count = countLeadingZeros(u32(square));
    let root = compute_root_mantissa(square << (zero_count - 8), zero_count);
    return multiply_rounded(vector, vec3i(divide_rounded(1 << 23, root, 24)), 31 - (zero_count >> 1));
}
