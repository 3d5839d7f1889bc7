//! Quantises a level, such as a height or an alpha, to a code. A hole becomes 0.

use super::prelude::*;
use crate::types::Depth;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Quantise {
    low: i32,
    high: i32,
    /// The left shift that scales `high − low` to just under 2^30.
    shift: u32,
    /// The Q30 factor that maps the shifted range to [`FULL_SCALE`].
    scale: i32,
    bits: i32,
    padding: [i32; 3],
}

impl Quantise {
    /// Maps `low..=high` to the full range of codes, and clamps levels outside it.
    pub fn new([low, high]: [i32; 2], depth: Depth) -> Self {
        let span = (high - low).max(1);
        let shift = span.leading_zeros() - 2;
        let scale = libm::round(libm::ldexp(FULL_SCALE.into(), 30) / f64::from(span << shift)) as i32;
        Self { low, high: low + span, shift, scale, bits: depth as i32, padding: [0; 3] }
    }
}

impl Stage for Quantise {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "quantise", sources: wgsl!("stages/quantise"), access: AccessPattern::Texel }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let line = row.inputs[0].get_line(simd, 0, 0);
        row.fill(
            #[inline(always)]
            |x| {
                let value = (line.load(x).clamp(self.low, self.high) - self.low) << self.shift;
                let level = multiply_fraction(value, splat(simd, self.scale));
                // An 8-bit code is 256 × 257 levels, and 65281 / 2^24 divides these by 257 exactly.
                [if self.bits == 8 { shift_unsigned(((level + 32896) >> 8) * 65281, 24) } else { (level + 128) >> 8 }]
            },
        );
    }
}
