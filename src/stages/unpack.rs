//! Decodes x, y and z from their stored channels, each to within ±[`UNIT`]. A texel with a NaN or an infinity becomes
//! (−1, −1, −1), like black padding.
//!
//! A component has four more bits than a 16-bit code, so `encode` reproduces every code, or max − code if it is
//! negated.

use super::prelude::*;
use crate::types::SampleType;

const ONE_BITS: i32 = 1f32.to_bits() as i32;
const INFINITY_BITS: i32 = f32::INFINITY.to_bits() as i32;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Unpack {
    /// The stored channel of each component.
    channels: [i32; 3],
    is_float: i32,
    /// `sample × gain + offset` spans ±65535 for unsigned integers, ±65534 for signed ones, and ±4 × [`UNIT`] for
    /// floats.
    gain: i32,
    offset: i32,
    /// 2^16 minus the integer span.
    span_correction: i32,
    padding: i32,
}

impl Unpack {
    /// If `is_signed`, float samples hold n rather than n / 2 + 1/2.
    pub fn new(channels: [usize; 3], sample: SampleType, is_signed: bool) -> Self {
        let (gain, offset, span_correction) = match sample {
            SampleType::U8 => (2 * 257, -65535, 1),
            SampleType::U16 => (2, -65535, 1),
            SampleType::I16 => (2, 0, 2),
            SampleType::F32 if is_signed => (4 * UNIT, 0, 0),
            SampleType::F32 => (8 * UNIT, -4 * UNIT, 0),
        };
        let is_float = (sample == SampleType::F32).into();
        Self { channels: channels.map(|channel| channel as i32), is_float, gain, offset, span_correction, padding: 0 }
    }

    #[inline(always)]
    fn unpack_integer<S: Simd>(&self, sample: Lanes<S>) -> Lanes<S> {
        let doubled = sample * self.gain + self.offset;
        ((doubled << 4) + ((doubled * self.span_correction + 2048) >> 12)).max(-UNIT)
    }

    /// The gain is a power of two, so the product is exact.
    #[inline(always)]
    fn unpack_float<S: Simd>(&self, bits: Lanes<S>) -> Lanes<S> {
        let magnitude: Floats<S> = (bits & i32::MAX).min(ONE_BITS).bitcast();
        let magnitude = to_integers(magnitude * self.gain as f32);
        ((bits.simd_lt(0).select(-magnitude, magnitude) + (self.offset + 2)) >> 2).max(-UNIT)
    }

    #[inline(always)]
    fn unpack_float_vector<S: Simd>(&self, simd: S, [x, y, z]: [Lanes<S>; 3]) -> [Lanes<S>; 3] {
        let is_finite = (x & i32::MAX).max(y & i32::MAX).max(z & i32::MAX).simd_lt(INFINITY_BITS);
        let black = splat(simd, -UNIT);
        [
            is_finite.select(self.unpack_float(x), black),
            is_finite.select(self.unpack_float(y), black),
            is_finite.select(self.unpack_float(z), black),
        ]
    }
}

impl Stage for Unpack {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "unpack", sources: wgsl!("stages/unpack"), access: AccessPattern::Texel }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [x_line, y_line, z_line] = self.channels.map(|channel| row.inputs[0].get_line(simd, 0, channel as usize));
        if self.is_float != 0 {
            return row.fill(
                #[inline(always)]
                |x| self.unpack_float_vector(simd, [x_line.load(x), y_line.load(x), z_line.load(x)]),
            );
        }
        row.fill(
            #[inline(always)]
            |x| {
                [
                    self.unpack_integer(x_line.load(x)),
                    self.unpack_integer(y_line.load(x)),
                    self.unpack_integer(z_line.load(x)),
                ]
            },
        );
    }
}
