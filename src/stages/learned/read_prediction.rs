//! Extracts the slopes or the detail gain from the network's output. The second input is the local contrast.
//!
//! The result fades to 0 where the picture has no contrast, so a flat colour is exactly flat. Holes are preserved.

use super::CONTRAST_FLOOR;
use crate::stages::prelude::*;

/// The fraction bits of the network's outputs.
const OUTPUT_BITS: u32 = 20;
/// The fraction bits of the slopes and of the gain.
pub(crate) const PREDICTION_BITS: u32 = 16;
/// The contrast from which the result fades in: 1/64 of an 8-bit code, which exceeds the rounding noise of resizing.
const FADE_START: i32 = 1 << 9;
/// The result is complete after another quarter of a code.
const FADE_BITS: u32 = 13;
/// The predicted gain is a least-squares fit, which leaves a fifth of the true grain and looks blurred. Doubling it and
/// adding this output of 0.04 gives about 0.6 of the true grain, for 0.02 of correlation on 1K materials.
const GAIN_BIAS: i32 = (1 << OUTPUT_BITS) / 25;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ReadPrediction {
    /// Whether the result is the height in texels per unit of luma, instead of the two slopes.
    reads_gain: i32,
    contrast_floor: i32,
    gain_bias: i32,
    padding: [i32; 1],
}

impl ReadPrediction {
    pub const SLOPES: Self = Self { reads_gain: 0, contrast_floor: CONTRAST_FLOOR, gain_bias: GAIN_BIAS, padding: [0] };
    pub const GAIN: Self = Self { reads_gain: 1, ..Self::SLOPES };
}

/// An output within ±4, faded by `contrast`.
#[inline(always)]
fn fade<S: Simd>(output: Lanes<S>, contrast: Lanes<S>) -> Lanes<S> {
    let value = (output >> (OUTPUT_BITS - PREDICTION_BITS)).clamp(-4 << PREDICTION_BITS, 4 << PREDICTION_BITS);
    (value * ((contrast - FADE_START).clamp(0, 1 << FADE_BITS) >> (FADE_BITS - 8))) >> 8
}

impl Stage for ReadPrediction {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "read_prediction",
            sources: wgsl!("stages/learned/read_prediction"),
            access: AccessPattern::Texel,
        }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let ([x_slopes, y_slopes, gains], contrasts) =
            (row.inputs[0].get_channels(simd), row.inputs[1].get_line(simd, 0, 0));
        let hole = splat(simd, HOLE);
        if self.reads_gain == 0 {
            return row.fill(
                #[inline(always)]
                |x| {
                    let (contrast, is_hole) = (contrasts.load(x).max(0), contrasts.load(x).simd_eq(HOLE));
                    let [x_slope, y_slope] = [fade(x_slopes.load(x), contrast), fade(y_slopes.load(x), contrast)];
                    [is_hole.select(hole, x_slope), is_hole.select(hole, y_slope)]
                },
            );
        }
        row.fill(
            #[inline(always)]
            |x| {
                let contrast = contrasts.load(x).max(0);
                let output = (gains.load(x) << 1) + self.gain_bias;
                // A contrast of 2^23 is white.
                let gain = divide_rounded(fade(output, contrast), contrast + self.contrast_floor, 23);
                [contrasts.load(x).simd_eq(HOLE).select(hole, gain.clamp(-FULL_SCALE, FULL_SCALE))]
            },
        );
    }
}
