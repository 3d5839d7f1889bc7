//! Vectors of 16-bit lanes: row loads and stores, and two multiplications that `fearless_simd` lacks.

use fearless_simd::{i16x32, prelude::*};

use crate::stages::{ChunkedLine, InputRows, LANES, Lanes, OutputRow, build_array};

/// Texels in a [`NarrowLanes`].
pub(crate) const NARROW_LANES: usize = 2 * LANES;

/// One channel of [`NARROW_LANES`] adjacent texels. Arithmetic wraps.
pub(crate) type NarrowLanes<S> = i16x32<S>;

#[inline(always)]
pub(super) fn splat_narrow<S: Simd>(simd: S, value: i32) -> NarrowLanes<S> {
    NarrowLanes::splat(simd, value as i16)
}

/// The vectors of one channel of a row in a [`ChannelType::Narrow`](crate::types::ChannelType::Narrow) plane.
#[derive(Clone, Copy)]
pub(super) struct NarrowLine<'a, S> {
    simd: S,
    vectors: &'a [[i16; NARROW_LANES]],
}

impl<'a, S: Simd> NarrowLine<'a, S> {
    /// Covers `texel_count` texels, starting at `[column, row]`.
    #[inline(always)]
    pub fn new(simd: S, input: InputRows<'a>, channel: usize, [column, row]: [usize; 2], texel_count: usize) -> Self {
        let values = &input.buffers[input.buffer_indices[row]].narrow_channel(channel)[input.offset + column..];
        Self { simd, vectors: &values.as_chunks().0[..texel_count.div_ceil(NARROW_LANES)] }
    }

    #[inline(always)]
    pub fn load(self, index: usize) -> NarrowLanes<S> {
        NarrowLanes::load_array_ref(self.simd, &self.vectors[index])
    }
}

/// One channel of a row that holds 16-bit values as `i32`.
#[derive(Clone, Copy)]
pub(super) struct WideLine<'a, S>(ChunkedLine<'a, S>);

impl<'a, S: Simd> WideLine<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, input: InputRows<'a>, channel: usize, texel_count: usize) -> Self {
        Self(ChunkedLine::new(simd, input.get_values(0, channel), texel_count.next_multiple_of(NARROW_LANES)))
    }

    #[inline(always)]
    pub fn load(self, index: usize) -> NarrowLanes<S> {
        self.0.load(index * NARROW_LANES).saturating_narrow(self.0.load(index * NARROW_LANES + LANES))
    }
}

impl OutputRow<'_> {
    /// Fills the first `N` channels of a narrow plane with `compute(index)`, for each vector index in order.
    #[inline(always)]
    pub(super) fn fill_narrow<S: Simd, const N: usize>(
        &mut self,
        mut compute: impl FnMut(usize) -> [NarrowLanes<S>; N],
    ) {
        let (offset, vector_count) = (self.offset, self.texel_count.div_ceil(NARROW_LANES));
        let mut outputs = self.output.channels_mut::<N>(0).map(
            #[inline(always)]
            |channel| &mut bytemuck::cast_slice_mut::<i32, i16>(channel)[offset..].as_chunks_mut().0[..vector_count],
        );
        for index in 0..vector_count {
            for (output, lanes) in outputs.iter_mut().zip(&compute(index)) {
                lanes.store_array(&mut output[index]);
            }
        }
    }

    /// Like [`Self::fill_narrow`], for a plane whose rows hold `i32`.
    #[inline(always)]
    pub(crate) fn fill_widened<S: Simd, const N: usize>(
        &mut self,
        mut compute: impl FnMut(usize) -> [NarrowLanes<S>; N],
    ) {
        let vector_count = self.texel_count.div_ceil(NARROW_LANES);
        let mut outputs = self.output.channels_mut::<N>(self.offset).map(
            #[inline(always)]
            |channel| &mut channel.as_chunks_mut::<LANES>().0.as_chunks_mut::<2>().0[..vector_count],
        );
        for index in 0..vector_count {
            for (output, lanes) in outputs.iter_mut().zip(&compute(index)) {
                let (first, second): (Lanes<S>, Lanes<S>) = lanes.widen();
                first.store_array(&mut output[index][0]);
                second.store_array(&mut output[index][1]);
            }
        }
    }
}

/// Transposes each 2×2 block of lanes: the results hold the even lanes of `a` and `b` in pairs, and the odd ones.
#[inline(always)]
pub(super) fn transpose_pairs<S: Simd>(a: NarrowLanes<S>, b: NarrowLanes<S>) -> [NarrowLanes<S>; 2] {
    let [a, b] = build_array(
        #[inline(always)]
        |index| [a, b][index].bitcast::<Lanes<S>>().cast_unsigned(),
    );
    [((a & 0xffff) | (b << 16)).bitcast(), ((a >> 16) | (b & 0xffff_0000)).bitcast()]
}

/// Defines the function `(a × b + $bias) >> $shift`. It uses one instruction per register where the CPU has one.
macro_rules! define_product {
    ($(#[$doc:meta])* $name:ident, $bias:literal, $shift:literal, $avx512:ident, $avx2:ident $(, $neon:ident, $simd128:ident)?) => {
        $(#[$doc])*
        #[inline(always)]
        pub(super) fn $name<S: Simd>(a: NarrowLanes<S>, b: NarrowLanes<S>) -> NarrowLanes<S> {
            #[cfg(target_arch = "x86_64")]
            {
                use fearless_simd::{i16x16, kernel};
                kernel!(
                    #[inline(always)]
                    fn multiply_avx512(avx512: Avx512, a: &[i16], b: &[i16], product: &mut [i16]) {
                        let [a, b] = [i16x32::from_slice(avx512, a), i16x32::from_slice(avx512, b)];
                        i16x32::simd_from(avx512, std::arch::x86_64::$avx512(a.into(), b.into())).store_slice(product);
                    }
                );
                kernel!(
                    #[inline(always)]
                    fn multiply_avx2(avx2: Avx2, a: &[i16], b: &[i16], product: &mut [i16]) {
                        let [a, b] = [i16x16::from_slice(avx2, a), i16x16::from_slice(avx2, b)];
                        i16x16::simd_from(avx2, std::arch::x86_64::$avx2(a.into(), b.into())).store_slice(product);
                    }
                );
                if let Some(avx512) = a.token().level().as_avx512() {
                    return map_registers::<S, 32>(a, b, #[inline(always)] |a, b, out| multiply_avx512(avx512, a, b, out));
                }
                if let Some(avx2) = a.token().level().as_avx2() {
                    return map_registers::<S, 16>(a, b, #[inline(always)] |a, b, out| multiply_avx2(avx2, a, b, out));
                }
            }
            $(#[cfg(target_arch = "aarch64")]
            if let Some(neon) = a.token().level().as_neon() {
                use fearless_simd::{i16x8, kernel};
                kernel!(
                    #[inline(always)]
                    fn multiply_neon(neon: Neon, a: &[i16], b: &[i16], product: &mut [i16]) {
                        let [a, b] = [i16x8::from_slice(neon, a), i16x8::from_slice(neon, b)];
                        i16x8::simd_from(neon, std::arch::aarch64::$neon(a.into(), b.into())).store_slice(product);
                    }
                );
                return map_registers::<S, 8>(a, b, #[inline(always)] |a, b, out| multiply_neon(neon, a, b, out));
            }
            #[cfg(target_feature = "simd128")]
            if let Some(wasm) = a.token().level().as_wasm_simd128() {
                return map_registers::<S, 8>(a, b, #[inline(always)] |a, b, out| {
                    use fearless_simd::i16x8;
                    let [a, b] = [i16x8::from_slice(wasm, a), i16x8::from_slice(wasm, b)];
                    i16x8::simd_from(wasm, std::arch::wasm32::$simd128(a.into(), b.into())).store_slice(out);
                });
            })?
            let (first, second) = a.widening_mul(b);
            ((first + $bias) >> $shift).narrow((second + $bias) >> $shift)
        }
    };
}

define_product!(
    /// `(a × b + 2^14) >> 15`. `a` and `b` must not both be −2^15.
    multiply_q15,
    0x4000,
    15,
    _mm512_mulhrs_epi16,
    _mm256_mulhrs_epi16,
    vqrdmulhq_s16,
    i16x8_q15mulr_sat
);
define_product!(
    /// `(a × b) >> 16`.
    multiply_high,
    0,
    16,
    _mm512_mulhi_epi16,
    _mm256_mulhi_epi16
);

/// Applies `operation` to each `LANE_COUNT` lanes of `a`, `b` and the result.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128"))]
#[inline(always)]
fn map_registers<S: Simd, const LANE_COUNT: usize>(
    a: NarrowLanes<S>,
    b: NarrowLanes<S>,
    operation: impl Fn(&[i16], &[i16], &mut [i16]),
) -> NarrowLanes<S> {
    let mut result = a;
    for register in 0..NARROW_LANES / LANE_COUNT {
        let lanes = register * LANE_COUNT..(register + 1) * LANE_COUNT;
        operation(&a.as_slice()[lanes.clone()], &b.as_slice()[lanes.clone()], &mut result.as_mut_slice()[lanes]);
    }
    result
}
