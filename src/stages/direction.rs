//! Vector normalisation. The WGSL implementation is `shaders/stages/direction.wgsl`.
//!
//! The result is defined in integers. The vector is shifted until its largest component has 23 bits. Each square is
//! rounded to a multiple of 2^24. The square root of their sum and its reciprocal are rounded to 24 significant bits,
//! and each exact product to the nearest integer, ties to even. On the CPU, each of those steps is one IEEE 754
//! instruction.

use super::prelude::*;

/// The highest bit of the largest component in an aligned vector. It is within the range of [`multiply_fraction`].
pub(super) const ALIGNED_BIT: i32 = 29;
/// A float whose unit in the last place is 1, so adding it rounds to an integer.
const INTEGER_ROUNDING_BIAS: f32 = (3 << 22) as f32;
/// Like [`INTEGER_ROUNDING_BIAS`], for multiples of 2^24. It has headroom for two squares.
const SQUARE_ROUNDING_BIAS: f32 = (1u64 << 47) as f32;
/// The low bits of an aligned vector beyond the 23 significant ones.
pub(super) const SPARE_BITS: u32 = 7;

/// `a` × `b` + `addend`, rounded once. The exact result must fit in 53 bits.
#[inline(always)]
fn multiply_add<S: Simd>(a: Floats<S>, b: Floats<S>, addend: impl SimdInto<Floats<S>, S>) -> Floats<S> {
    let addend = addend.simd_into(a.token());
    if cfg!(target_arch = "wasm32") {
        // SIMD128 has no fused instruction, and its general emulation tests each result for double rounding.
        let (a, b, addend) = (a.widen(), b.widen(), addend.widen());
        (a.0 * b.0 + addend.0).narrow(a.1 * b.1 + addend.1)
    } else {
        a.mul_add_precise(b, addend)
    }
}

/// Shifts a vector within ±2^30 left until its largest component reaches bit `ALIGNED_BIT`. The zero vector becomes (0,
/// 0, 1).
#[inline(always)]
pub(super) fn align_vector<S: Simd>([x, y, z]: [Lanes<S>; 3]) -> [Lanes<S>; 3] {
    let bits = x.abs() | y.abs() | z.abs();
    let shift = (-find_highest_bit(bits | 1) + ALIGNED_BIT) & 31;
    [x << shift, y << shift, bits.simd_eq(0).select(z + 1, z) << shift]
}

/// Returns an aligned vector without its [`SPARE_BITS`], and the factor that scales that to length [`UNIT`].
#[inline(always)]
pub(super) fn prepare_normalisation<S: Simd>(simd: S, [x, y, z]: [Lanes<S>; 3]) -> [Floats<S>; 4] {
    let [x, y, z] = [to_floats(x >> SPARE_BITS), to_floats(y >> SPARE_BITS), to_floats(z >> SPARE_BITS)];
    let planar = multiply_add(x, x, multiply_add(y, y, SQUARE_ROUNDING_BIAS));
    let square = planar + (multiply_add(z, z, SQUARE_ROUNDING_BIAS) - 2.0 * SQUARE_ROUNDING_BIAS);
    [x, y, z, Floats::splat(simd, UNIT as f32) / square.sqrt()]
}

/// The unit vector, from the result of [`prepare_normalisation`]. Each component's error is at most 1.6.
#[inline(always)]
pub(crate) fn scale_vector<S: Simd>(vector_and_scale: [Floats<S>; 4]) -> [Lanes<S>; 3] {
    build_array(
        #[inline(always)]
        |axis| {
            let rounded = multiply_add(vector_and_scale[axis], vector_and_scale[3], INTEGER_ROUNDING_BIAS);
            rounded.bitcast::<Lanes<S>>() - INTEGER_ROUNDING_BIAS.to_bits().cast_signed()
        },
    )
}
