//! Normalises a vector within ±2^30 to length [`UNIT`], as required before encoding a mipmap level or a resampled
//! plane. The zero vector becomes the flat normal.

use super::direction::{SPARE_BITS, align_vector, prepare_normalisation, scale_vector};
use super::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Normalise {
    /// Q30 factors that multiply the components first if `is_scaled` is set. The components must then be within
    /// ±[`UNIT`].
    scale_factors: [i32; 3],
    is_scaled: i32,
}

impl Normalise {
    pub const UNSCALED: Self = Self { scale_factors: [0; 3], is_scaled: 0 };

    /// Multiplies the slopes of a normal by `scale`, which must not be negative.
    pub fn with_slope_scale(scale: f64) -> Self {
        let to_fraction = |factor: f64| libm::round(libm::ldexp(factor / scale.max(1.0), 30)) as i32;
        Self { scale_factors: [scale, scale, 1.0].map(to_fraction), is_scaled: (scale != 1.0).into() }
    }

    #[inline(always)]
    fn prepare_normalisation<S: Simd>(&self, simd: S, mut vector: [Lanes<S>; 3]) -> [Floats<S>; 4] {
        if self.is_scaled != 0 {
            // Scales the magnitudes and drops their spare bits first, so that rounding is symmetric about 0.
            let magnitudes = align_vector(build_array(
                #[inline(always)]
                |axis| multiply_fraction(vector[axis].abs() << 9, splat(simd, self.scale_factors[axis])),
            ));
            vector = build_array(
                #[inline(always)]
                |axis| {
                    let magnitude = magnitudes[axis] >> SPARE_BITS;
                    vector[axis].simd_lt(0).select(-magnitude, magnitude)
                },
            );
        }
        prepare_normalisation(simd, align_vector(vector))
    }
}

impl Stage for Normalise {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "normalise",
            sources: wgsl!("stages/direction", "stages/normalise"),
            access: AccessPattern::Texel,
        }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.7
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [x_line, y_line, z_line] = row.inputs[0].get_channels(simd);
        let prepare_normalisation = inline_closure!(|index| {
            self.prepare_normalisation(
                simd,
                [x_line.load(index * LANES), y_line.load(index * LANES), z_line.load(index * LANES)],
            )
        });
        let mut pipeline = SoftwarePipeline::new(prepare_normalisation);
        row.fill(
            #[inline(always)]
            |column| scale_vector(pipeline.advance(column / LANES, prepare_normalisation)),
        );
    }
}
