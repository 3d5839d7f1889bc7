//! Converts a gradient to a unit normal with green up: normalise(−x slope, +y slope, 1).

use super::direction::{ALIGNED_BIT, align_vector, prepare_normalisation, scale_vector};
use super::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GradientToNormal {
    /// Q30 factors for the differences, applied if `is_rescaled`: when the axes differ in relief, or z would overflow.
    scale_factors: [i32; 2],
    is_rescaled: i32,
    /// The difference that represents a slope of 1, after differences are shifted left by `max_shift`.
    z: i32,
    max_shift: i32,
    padding: [i32; 3],
}

impl GradientToNormal {
    /// `relief` is the height of [`FULL_SCALE`] in pixels, per axis. `gain` is the gain of the gradient stage.
    pub fn new(relief: [f64; 2], gain: i32) -> Self {
        // Below 1 pixel, z would overflow. Above the upper bound, every nonzero slope is vertical.
        let max_relief = relief[X].max(relief[Y]).clamp(1.0, 1e15);
        let (mantissa, exponent) = libm::frexp(f64::from(gain * FULL_SCALE) / max_relief);
        Self {
            scale_factors: relief.map(|relief| libm::round(libm::ldexp((relief / max_relief).min(1.0), 30)) as i32),
            is_rescaled: (relief != [max_relief; 2]).into(),
            z: libm::ldexp(mantissa, ALIGNED_BIT + 1) as i32,
            max_shift: ALIGNED_BIT + 1 - exponent,
            padding: [0; 3],
        }
    }

    /// The first phase of the stage, for differences within ±2^30. [`scale_vector`] is the second.
    #[inline(always)]
    pub fn prepare_normalisation<S: Simd>(&self, simd: S, [dx, dy]: [Lanes<S>; 2]) -> [Floats<S>; 4] {
        let bits = dx.abs() | dy.abs();
        // Below a threshold slope between 1 and 2, z is the largest component, so all lanes use the same shift.
        if self.is_rescaled == 0 && bits.simd_lt(1 << (ALIGNED_BIT + 1 - self.max_shift).max(0)).all_true() {
            let shift = self.max_shift as u32 & 31;
            return prepare_normalisation(simd, [-dx << shift, dy << shift, splat(simd, self.z)]);
        }
        // A zero gradient allows any shift, so z stays aligned.
        let shift = (-find_highest_bit(bits) + ALIGNED_BIT).min(self.max_shift);
        let z = splat(simd, self.z) >> ((-shift + self.max_shift).min(31) & 31);
        let mut vector = [-dx << (shift & 31), dy << (shift & 31), z];
        if self.is_rescaled != 0 {
            let [x, y] = build_array(
                #[inline(always)]
                |axis| multiply_fraction(vector[axis], splat(simd, self.scale_factors[axis])),
            );
            vector = align_vector([x, y, z]);
        }
        prepare_normalisation(simd, vector)
    }
}

impl Stage for GradientToNormal {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "gradient_to_normal",
            sources: wgsl!("stages/direction", "stages/gradient_to_normal"),
            access: AccessPattern::Texel,
        }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.7
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [dx, dy] = row.inputs[0].get_channels(simd);
        let prepare_normalisation =
            inline_closure!(|index| self.prepare_normalisation(simd, [dx.load(index * LANES), dy.load(index * LANES)]));
        let mut pipeline = SoftwarePipeline::new(prepare_normalisation);
        row.fill(
            #[inline(always)]
            |column| scale_vector(pipeline.advance(column / LANES, prepare_normalisation)),
        );
    }
}
