//! Converts a narrow gradient to a normal of length [`UNIT_LENGTH`](super::UNIT_LENGTH).
//!
//! Components are rounded down, as codes are, so a gradient of whole input codes nearly always gives the exact code.

use super::lanes::{NARROW_LANES, NarrowLanes, NarrowLine, multiply_high, multiply_q15, splat_narrow, transpose_pairs};
use super::length::compute_scale;
use crate::stages::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct NarrowGradientToNormal {
    /// The vector's z in gradient units: the nearest integer, the remainder in Q15, and the square.
    z: i32,
    z_fraction: i32,
    z_square: i32,
    padding: i32,
}

impl NarrowGradientToNormal {
    /// `gain` is the gain of the gradient stage. `gain / strength` must be between 2^9 and 2^14.6.
    pub fn new(strength: f64, gain: f64) -> Self {
        let z = gain / strength;
        Self {
            z: libm::round(z) as i32,
            z_fraction: libm::round(libm::ldexp(z - libm::round(z), 15)) as i32,
            z_square: libm::round(z * z) as i32,
            padding: 0,
        }
    }

    /// Returns x, y, and the scale factors of the even and of the odd texels as 32-bit lanes.
    #[inline(always)]
    pub fn prepare_normalisation<S: Simd>(&self, [x, y]: [NarrowLanes<S>; 2]) -> [NarrowLanes<S>; 4] {
        let [even, odd] = transpose_pairs(x, y);
        let even = compute_scale(even.pairwise_dot_product(even) + self.z_square);
        [x, y, even.bitcast(), compute_scale(odd.pairwise_dot_product(odd) + self.z_square).bitcast()]
    }

    /// The normal, from the result of [`Self::prepare_normalisation`].
    #[inline(always)]
    pub fn scale_vector<S: Simd>(&self, simd: S, [x, y, even, odd]: [NarrowLanes<S>; 4]) -> [NarrowLanes<S>; 3] {
        let [fraction, upper] = transpose_pairs(even, odd);
        // The fraction is signed, so the integer part is the nearest integer.
        let integer_part = upper - (fraction >> 15);
        let z = splat_narrow(simd, self.z);
        [
            x * integer_part + multiply_high(x, fraction),
            y * integer_part + multiply_high(y, fraction),
            z * integer_part
                + multiply_high(z, fraction)
                + multiply_q15(integer_part, splat_narrow(simd, self.z_fraction)),
        ]
    }
}

impl Stage for NarrowGradientToNormal {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "narrow_gradient_to_normal",
            sources: wgsl!("stages/narrow/product", "stages/narrow/length", "stages/narrow/gradient_to_normal"),
            access: AccessPattern::Texel,
        }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.4
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [x, y] = build_array(
            #[inline(always)]
            |channel| NarrowLine::new(simd, row.inputs[0], channel, [0; 2], row.texel_count + LOOKAHEAD * NARROW_LANES),
        );
        let prepare_normalisation = inline_closure!(|index| self.prepare_normalisation([x.load(index), y.load(index)]));
        let mut pipeline = SoftwarePipeline::new(prepare_normalisation);
        row.fill_widened(
            #[inline(always)]
            |index| self.scale_vector(simd, pipeline.advance(index, prepare_normalisation)),
        );
    }
}
