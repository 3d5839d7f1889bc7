//! Converts a level to the bits of an `f32` height in source units. A hole becomes NaN.

use super::prelude::*;

/// Levels are shifted left by this first, so that the product's rounding error is a fraction of a level.
const GUARD_BITS: u32 = 3;
const MAX_LEVEL: i32 = (1 << (30 - GUARD_BITS)) - 1;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ToFloat {
    /// A height is (`base` + a level × 2^[`GUARD_BITS`] × `scale` / 2^30) × 2^`exponent`.
    base: i32,
    scale: i32,
    exponent: i32,
    /// The minimum number of low bits of that sum that are rounded off.
    min_dropped_bits: i32,
}

impl ToFloat {
    /// Level 0 maps to `origin`, and [`FULL_SCALE`] to `origin + span`. If `is_integer`, results are rounded to a grid
    /// of a few levels, which reproduces integer heights exactly.
    pub fn new(origin: f64, span: f64, is_integer: bool) -> Self {
        let level = span / f64::from(FULL_SCALE);
        let exponent = (libm::ilogb(level) + 1 - GUARD_BITS as i32).max(libm::ilogb(origin).max(-1000) - 28);
        Self {
            base: libm::round(libm::ldexp(origin, -exponent)) as i32,
            scale: libm::round(libm::ldexp(level, 30 - GUARD_BITS as i32 - exponent)) as i32,
            exponent,
            min_dropped_bits: if is_integer { 5 } else { 0 },
        }
    }
}

impl Stage for ToFloat {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "to_float", sources: wgsl!("stages/to_float"), access: AccessPattern::Texel }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let levels = row.inputs[0].get_line(simd, 0, 0);
        row.fill(
            #[inline(always)]
            |x| {
                let level = levels.load(x).clamp(-MAX_LEVEL, MAX_LEVEL) << GUARD_BITS;
                let fixed = multiply_fraction(level, splat(simd, self.scale)) + self.base;
                // Rounded to 24 bits here, so that the conversion is exact.
                let dropped_bits = (find_highest_bit(fixed.abs() | 1) - 23).max(self.min_dropped_bits) & 31;
                let mantissa = (fixed + ((splat(simd, 1) << dropped_bits) >> 1)) >> dropped_bits;
                let bits = to_floats(mantissa).to_bits().cast_signed();
                let is_zero = mantissa.simd_eq(0) | (((bits >> 23) & 0xff) + dropped_bits).simd_le(-self.exponent);
                let bits = is_zero.select(splat(simd, 0), bits + ((dropped_bits + self.exponent) << 23));
                [levels.load(x).simd_eq(HOLE).select(splat(simd, 0x7fc0_0000), bits)]
            },
        );
    }
}
