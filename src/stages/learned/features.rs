//! The eight activations that the network reads, as in `compute_features` of `scripts/shape_model/network.py`.
//!
//! The inputs are luma, red and blue, each as half its difference from the local mean; the local mean of the first one's
//! magnitude, which is the contrast; and the local mean of luma. A hole becomes a texel without any pattern.

use super::{CONTRAST_FLOOR, MAX_ACTIVATION};
use crate::stages::prelude::*;

/// The activation of a value of 1, in Q4. [`MAX_ACTIVATION`] stands for 6.
const UNIT_ACTIVATION: i32 = (MAX_ACTIVATION * 16 + 3) / 6;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Features {
    contrast_floor: i32,
    unit_activation: i32,
    padding: [i32; 2],
}

impl Features {
    pub const DEFAULT: Self =
        Self { contrast_floor: CONTRAST_FLOOR, unit_activation: UNIT_ACTIVATION, padding: [0; 2] };

    /// The signed activation of `value / contrast`.
    #[inline(always)]
    fn normalise<S: Simd>(&self, value: Lanes<S>, contrast: Lanes<S>) -> Lanes<S> {
        let ratio = divide_rounded_small(value, contrast, 8);
        ((ratio * self.unit_activation + 0x800) >> 12).clamp(-MAX_ACTIVATION, MAX_ACTIVATION)
    }
}

impl Stage for Features {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "features", sources: wgsl!("stages/learned/features"), access: AccessPattern::Texel }
    }

    fn estimate_cost_ns(&self) -> f64 {
        1.5
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let lines = [0, 1, 2, 3, 4].map(|input| row.inputs[input].get_line(simd, 0, 0));
        row.fill(
            #[inline(always)]
            |x| {
                let is_hole = lines[0].load(x).simd_eq(HOLE);
                let defaults = [0, 0, 0, self.contrast_floor, FULL_SCALE / 2];
                let [luma, red, blue, contrast, mean] = build_array(
                    #[inline(always)]
                    |input| is_hole.select(splat(simd, defaults[input]), lines[input].load(x)),
                );
                let contrast = contrast.max(0) + self.contrast_floor;
                let [flatness, luma, red, blue] = [
                    self.normalise(splat(simd, 6 * self.contrast_floor), contrast),
                    self.normalise(luma, contrast),
                    self.normalise((red - luma) << 1, contrast),
                    self.normalise((blue - luma) << 1, contrast),
                ];
                let brightness = (((mean >> 8) * MAX_ACTIVATION + 0x1_0000) >> 17).clamp(0, MAX_ACTIVATION);
                [
                    luma.max(0) | (red.max(0) << 8) | (blue.max(0) << 16) | ((-luma).max(0) << 24),
                    (-red).max(0) | ((-blue).max(0) << 8) | (flatness << 16) | (brightness << 24),
                ]
            },
        );
    }
}
