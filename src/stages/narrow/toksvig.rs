//! [`Toksvig`](crate::stages::toksvig::Toksvig) as an 8-bit code, from a narrow mean normal and a constant base.
//!
//! Values are Q15, and two polynomials replace the roots and the division. Each is within 0.2 codes.

use super::UNIT_LENGTH;
use super::lanes::{NarrowLanes, WideLine, multiply_q15, splat_narrow};
use crate::stages::prelude::*;

/// The square of [`UNIT_LENGTH`].
const UNIT_SQUARE: i32 = (UNIT_LENGTH * UNIT_LENGTH + (1 << 14)) >> 15;
/// The rounding error that is tolerated in the squared length, so that a planar surface keeps its base exactly.
const SQUARE_TOLERANCE: i32 = 24;
/// A larger deficit of the squared length gives roughness 1 at every base.
const MAX_DEFICIT: i32 = 18500;
/// With d for the deficit, 2(1 − r) / r = d + 4d × this polynomial in d, highest power first.
const VARIANCE_COEFFICIENTS: [i32; 4] = [20536, -3519, 7811, -12];
/// From 1/4 to 1, the fourth root of 1 + t is 1 + t × this polynomial in t.
const ROOT_COEFFICIENTS: [i32; 4] = [-9275, -5510, -5289, 7990];
/// The codes that a root of 1 stands for, in Q7, after 0, 1 and 2 multiplications of its argument by 4.
const ROOT_SCALES: [i32; 3] = [32640, 23080, 16320];

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct NarrowToksvig {
    base_code: i32,
    base_fourth_power: i32,
    padding: [i32; 2],
}

impl NarrowToksvig {
    /// Below this base, the fourth root magnifies the rounding errors of a narrow mean to over half a code.
    pub const MIN_BASE: f64 = 0.4;

    pub fn new(base: f64) -> Self {
        Self {
            // As `Quantise` rounds the base's level.
            base_code: ((grey_to_level(base) + 32896) >> 8) / 257,
            base_fourth_power: (libm::round(libm::ldexp(libm::pow(base, 4.0), 15)) as i32).min(i16::MAX.into()),
            padding: [0; 2],
        }
    }
}

/// `argument` × the polynomial in it.
#[inline(always)]
fn evaluate_polynomial<S: Simd>(argument: NarrowLanes<S>, coefficients: [i32; 4]) -> NarrowLanes<S> {
    let mut sum = splat_narrow(argument.token(), 0);
    for coefficient in coefficients {
        sum = multiply_q15(sum + coefficient as i16, argument);
    }
    sum
}

impl Stage for NarrowToksvig {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "narrow_toksvig",
            sources: wgsl!("stages/narrow/product", "stages/narrow/toksvig"),
            access: AccessPattern::Texel,
        }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.3
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let lines: [_; 3] = build_array(
            #[inline(always)]
            |channel| WideLine::new(simd, row.inputs[0], channel, row.texel_count),
        );
        row.fill_widened(
            #[inline(always)]
            |index| {
                let mut deficit = splat_narrow(simd, UNIT_SQUARE);
                for line in &lines {
                    deficit -= multiply_q15(line.load(index), line.load(index));
                }
                let deficit = deficit.min(MAX_DEFICIT as i16);
                let headroom = splat_narrow(simd, i32::from(i16::MAX) - self.base_fourth_power);
                let correction = evaluate_polynomial(deficit, VARIANCE_COEFFICIENTS) << 2;
                let mut sum = correction.min(headroom - deficit) + deficit + self.base_fourth_power as i16;
                let mut scale = splat_narrow(simd, ROOT_SCALES[0]);
                for smaller_scale in &ROOT_SCALES[1..] {
                    let is_small = sum.simd_lt(1 << 13);
                    sum = is_small.select(sum << 2, sum);
                    scale = is_small.select(splat_narrow(simd, *smaller_scale), scale);
                }
                let root = scale + multiply_q15(evaluate_polynomial(sum + i16::MIN, ROOT_COEFFICIENTS), scale);
                let base_code = splat_narrow(simd, self.base_code);
                [deficit.simd_le(SQUARE_TOLERANCE as i16).select(base_code, ((root + 64) >> 7).max(base_code))]
            },
        );
    }
}
