//! Toksvig's roughness, min(1, (base⁴ + 2(1 − r) / r)^¼), as a level.
//!
//! The inputs are the means of the three [`NormalDeviation`](super::normal_deviation::NormalDeviation) planes, and the
//! base roughness as a level.

use super::normal_deviation::DEVIATION_BITS;
use super::prelude::*;

const ONE: i32 = 1 << DEVIATION_BITS;
/// The rounding error that is tolerated in a unit length, so that a planar surface of any slope keeps its base
/// roughness exactly.
const LENGTH_TOLERANCE: i32 = 1;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Toksvig {
    /// A constant base roughness, or −1 to read it from the fourth input.
    base: i32,
    padding: [i32; 3],
}

impl Toksvig {
    /// `None` takes the base from the fourth input.
    pub fn new(base: Option<f64>) -> Self {
        Self { base: base.map_or(-1, grey_to_level), padding: [0; 3] }
    }
}

/// The fourth power of a level, in Q28.
#[inline(always)]
fn compute_fourth_power<S: Simd>(level: Lanes<S>) -> Lanes<S> {
    let square = multiply_fraction(level_to_fraction(level), level_to_fraction(level));
    multiply_fraction(square, square) >> 2
}

impl Stage for Toksvig {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "toksvig", sources: wgsl!("stages/toksvig"), access: AccessPattern::Texel }
    }

    fn estimate_cost_ns(&self) -> f64 {
        1.0
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [a, b, c, bases] = [0, 1, 2, 3].map(|input| row.inputs[input].get_line(simd, 0, 0));
        let uniform = [splat(simd, self.base), compute_fourth_power(splat(simd, self.base))];
        // Two short loops, because the CPU overlaps more iterations of each than of one long loop.
        row.fill_in_two_steps(
            0,
            row.texel_count,
            #[inline(always)]
            |x| {
                // Any length under 2/3 saturates to roughness 1.
                let length = compute_length([a.load(x), b.load(x), c.load(x) + ONE]).max(ONE / 2);
                [divide_rounded((-length + (ONE - LENGTH_TOLERANCE)).max(0), length, DEVIATION_BITS + 1)]
            },
            #[inline(always)]
            |variances, x| {
                let variance = Line::new(simd, variances).load(x);
                let [base, fourth_power] =
                    if self.base < 0 { [bases.load(x), compute_fourth_power(bases.load(x))] } else { uniform };
                let root = compute_sqrt(compute_sqrt((fourth_power + (variance << 4)).min(1 << 28), 12), UNIT_BITS);
                variance.simd_eq(0).select(base, ((root << 4) - (root >> 12)).max(base))
            },
        );
    }
}
