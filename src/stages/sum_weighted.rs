//! A weighted sum of three planes of heights. Holes of the first are preserved.

use super::prelude::*;

/// Extra fraction bits that the sum carries until it is rounded. Heights of up to 8 × [`FULL_SCALE`] do not overflow
/// with them.
const GUARD_BITS: u32 = 3;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SumWeighted {
    /// In Q30.
    weights: [i32; 3],
    offset: i32,
}

impl SumWeighted {
    /// The magnitudes of `weights` must add up to at most 1. `offset` is in units of [`FULL_SCALE`].
    pub fn new(weights: [f64; 3], offset: f64) -> Self {
        Self {
            weights: weights.map(|weight| libm::round(libm::ldexp(weight, 30)) as i32),
            offset: libm::round(offset * f64::from(FULL_SCALE)) as i32,
        }
    }
}

impl Stage for SumWeighted {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "sum_weighted", sources: wgsl!("stages/sum_weighted"), access: AccessPattern::Texel }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let lines = [0, 1, 2].map(|input| row.inputs[input].get_line(simd, 0, 0));
        row.fill(
            #[inline(always)]
            |x| {
                let mut sum = splat(simd, 1 << (GUARD_BITS - 1));
                for (line, weight) in lines.iter().zip(self.weights) {
                    sum += multiply_fraction(line.load(x) << GUARD_BITS, splat(simd, weight));
                }
                [lines[0].load(x).simd_eq(HOLE).select(splat(simd, HOLE), (sum >> GUARD_BITS) + self.offset)]
            },
        );
    }
}
