//! The dot product of four bytes in each lane, which `fearless_simd` lacks.

use fearless_simd::i16x32;

use crate::stages::prelude::*;

/// Adds to each lane of `sums` the dot product of its four `activations`, in 0..=127, and the four `weights`, in ±127.
#[inline(always)]
pub(super) fn add_byte_dot<S: Simd>(sums: Lanes<S>, activations: Lanes<S>, weights: i32) -> Lanes<S> {
    let simd = sums.token();
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::*;

        use fearless_simd::{i32x8, i32x16, kernel};
        kernel!(
            #[inline(always)]
            fn add_avx512(avx512: Avx512, sums: &mut [i32], activations: &[i32], weights: i32) {
                let [previous, bytes] = [i32x16::from_slice(avx512, sums), i32x16::from_slice(avx512, activations)];
                let result = _mm512_dpbusd_epi32(previous.into(), bytes.into(), _mm512_set1_epi32(weights));
                i32x16::simd_from(avx512, result).store_slice(sums);
            }
        );
        kernel!(
            #[inline(always)]
            fn add_avx2(avx2: Avx2, sums: &mut [i32], activations: &[i32], weights: i32) {
                let [previous, bytes] = [i32x8::from_slice(avx2, sums), i32x8::from_slice(avx2, activations)];
                let pairs = _mm256_maddubs_epi16(bytes.into(), _mm256_set1_epi32(weights));
                (previous + i32x8::simd_from(avx2, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))).store_slice(sums);
            }
        );
        let mut result = sums;
        if let Some(avx512) = simd.level().as_avx512() {
            add_avx512(avx512, result.as_mut_slice(), activations.as_slice(), weights);
            return result;
        }
        if let Some(avx2) = simd.level().as_avx2() {
            add_avx2(avx2, &mut result.as_mut_slice()[..8], &activations.as_slice()[..8], weights);
            add_avx2(avx2, &mut result.as_mut_slice()[8..], &activations.as_slice()[8..], weights);
            return result;
        }
    }
    let (bytes, weights): (i16x32<S>, i16x32<S>) = (activations.bitcast(), splat(simd, weights).bitcast());
    let pairs: Lanes<S> = ((bytes & 0xff) * ((weights << 8) >> 8) + (bytes >> 8) * (weights >> 8)).bitcast();
    #[cfg(target_feature = "simd128")]
    if let Some(wasm) = simd.level().as_wasm_simd128() {
        let mut widened = pairs;
        for register in widened.as_mut_slice().as_chunks_mut::<4>().0 {
            let products = fearless_simd::i32x4::from_slice(wasm, register).into();
            *register =
                fearless_simd::i32x4::simd_from(wasm, std::arch::wasm32::i32x4_extadd_pairwise_i16x8(products)).into();
        }
        return sums + widened;
    }
    sums + ((pairs << 16) >> 16) + (pairs >> 16)
}
