// Exact fixed-point arithmetic. The CPU implementation, src/stages/fixed.rs, documents each function's bounds. Floats
// only estimate a result; a wrapping integer remainder then corrects it.

const FULL_SCALE = 65535 * 256;
const UNIT_BITS = 20u;
const UNIT = 1 << UNIT_BITS;

// The low 32 bits of a dot product. On Metal, a signed `dot` that overflows is undefined.
fn wrapping_dot(a: vec3i, b: vec3i) -> i32 {
    return bitcast<i32>(dot(bitcast<vec3u>(a), bitcast<vec3u>(b)));
}

// A weighted sum that may overflow 32 bits: its low 32 bits, and the weighted sum of the values' upper 16 bits.
struct WeightedSum {
    wrapped: i32,
    high: i32,
}

fn add_weighted(sum: WeightedSum, value: i32, weight: i32) -> WeightedSum {
    return WeightedSum(sum.wrapped + value * weight, sum.high + (value >> 16) * weight);
}

fn round_weighted(sum: WeightedSum) -> i32 {
    return sum.high + i32(u32(sum.wrapped - (sum.high << 16) + 0x8000) >> 16);
}

fn compute_weighted_mean(values: vec3i, weights: vec3i) -> i32 {
    return round_weighted(WeightedSum(wrapping_dot(values, weights), dot(values >> vec3u(16), weights)));
}

fn multiply_fraction(value: i32, fraction: i32) -> i32 {
    let high = vec2i(value, fraction) >> vec2u(15);
    let low = vec2i(value, fraction) & vec2i(0x7fff);
    return high.x * high.y + ((high.x * low.y + low.x * high.y + 0x4000) >> 15);
}

fn level_to_fraction(level: i32) -> i32 {
    return (level << 6) + (level >> 10);
}

fn correct_quotient(estimate: i32, dividend: i32, divisor: i32) -> i32 {
    let remainder = dividend - estimate * divisor;
    return estimate + i32(remainder >= divisor) - i32(remainder < 0);
}

fn divide_rounded(dividend: i32, divisor: i32, bits: u32) -> i32 {
    let reciprocal = 1.0 / f32(divisor);
    let wrapped = (dividend << bits) + (divisor >> 1);
    let coarse_estimate = i32(f32(dividend) * f32(1 << bits) * reciprocal);
    let estimate = coarse_estimate + i32(floor(f32(wrapped - coarse_estimate * divisor) * reciprocal));
    return correct_quotient(estimate, wrapped, divisor);
}

fn compute_length(vector: vec3i) -> i32 {
    return correct_sqrt(dot(vec3f(vector), vec3f(vector)), wrapping_dot(vector, vector));
}

fn correct_sqrt(square_estimate: f32, square: i32) -> i32 {
    let estimate = max(square_estimate, 1.0);
    let reciprocal = inverseSqrt(estimate);
    let coarse_estimate = i32(estimate * reciprocal);
    let newton_step = i32(f32(square - coarse_estimate * coarse_estimate) * 0.5 * reciprocal);
    return round_sqrt(coarse_estimate + newton_step, square);
}

fn round_sqrt(root: i32, square: i32) -> i32 {
    let remainder = square - root * root;
    return max(root + i32(remainder > root) - i32(remainder <= -root), 0);
}

fn compute_sqrt(value: i32, bits: u32) -> i32 {
    return round_sqrt(i32(sqrt(max(f32(value) * f32(1 << bits), 1.0)) + 0.5), value << bits);
}

// The square root of a positive integer with `zero_count` leading zeros, rounded to 24 significant bits. `mantissa` is
// that integer shifted into 2^23..2^24. The result is in the same range, and equals the root times 2^(8 + zero_count /
// 2).
fn compute_root_mantissa(mantissa: i32, zero_count: u32) -> i32 {
    let shift = 24 - (zero_count & 1);
    return correct_sqrt(f32(mantissa) * select(0x1p24f, 0x1p23f, shift == 23), mantissa << shift);
}
