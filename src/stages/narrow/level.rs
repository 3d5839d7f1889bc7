//! Converts a 32-bit height without holes to the narrow gradient's range.

use super::HEIGHT_RANGE;
use crate::stages::prelude::*;

/// Low bits of a level that are dropped first, so that the product fits 32 bits at up to four full scales.
const DROPPED_BITS: u32 = 8;
const FACTOR_BITS: u32 = 16;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct NarrowLevel {
    factor: i32,
    padding: [i32; 3],
}

impl NarrowLevel {
    pub fn new() -> Self {
        let factor = libm::ldexp(HEIGHT_RANGE.into(), (DROPPED_BITS + FACTOR_BITS) as i32) / f64::from(FULL_SCALE);
        Self { factor: libm::round(factor) as i32, padding: [0; 3] }
    }
}

impl Stage for NarrowLevel {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "narrow_level", sources: wgsl!("stages/narrow/level"), access: AccessPattern::Texel }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.1
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let levels =
            ChunkedLine::new(simd, row.inputs[0].get_values(0, 0), row.texel_count.next_multiple_of(2 * LANES));
        row.fill_narrow(
            #[inline(always)]
            |index| {
                let [first, second] = build_array(
                    #[inline(always)]
                    |half| {
                        // Rounds to nearest, so that blur rounding noise on a flat area, which lies on a multiple of
                        // 2^`DROPPED_BITS`, has no effect.
                        let level =
                            (levels.load((2 * index + half) * LANES) + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS;
                        (level * self.factor + (1 << (FACTOR_BITS - 1))) >> FACTOR_BITS
                    },
                );
                [first.relaxed_narrow(second)]
            },
        );
    }
}
