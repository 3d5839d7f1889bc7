//! Animates a normal: mix(flat, normal, t), unnormalised, where t = 1/2 + r × sin(−5π × g × time + 4π × b) / 2.
//!
//! The inputs are the unit normals, and r, g and b as levels. Angles are in units of 2^−32 turns, so they wrap.

use super::prelude::*;

/// Taylor coefficients of sin(πx / 2) / 2x as a polynomial in x², highest power first, in Q30.
const SINE_COEFFICIENTS: [i32; 6] = [-1932, 86136, -2513498, 42784653, -346799334, 843314857];

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Animate {
    /// The accumulated angle per level of g: the upper 32 bits, and the next 30.
    angle_per_level: [i32; 2],
    padding: [i32; 2],
}

impl Animate {
    /// `time` is in seconds.
    pub fn new(time: f64) -> Self {
        let time_q62 = libm::round(libm::ldexp(time, 62)) as i128;
        let angle_per_level = -5 * time_q62 / i128::from(2 * FULL_SCALE);
        Self {
            angle_per_level: [(angle_per_level >> 30) as i32, angle_per_level as i32 & ((1 << 30) - 1)],
            padding: [0; 2],
        }
    }
}

/// sin(`angle`) / 2, in Q30. `angle` is in units of 2^−32 turns.
#[inline(always)]
fn compute_half_sine<S: Simd>(simd: S, angle: Lanes<S>) -> Lanes<S> {
    // Range reduction: an angle beyond ±1/4 turn is reflected.
    let reduced_angle = (angle ^ (angle << 1)).simd_lt(0).select(-angle + i32::MIN, angle);
    let square = multiply_fraction(reduced_angle.abs(), reduced_angle.abs());
    let mut sum = splat(simd, 0);
    for coefficient in SINE_COEFFICIENTS {
        sum = multiply_fraction(sum, square) + coefficient;
    }
    multiply_fraction(reduced_angle, sum)
}

impl Stage for Animate {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "animate", sources: wgsl!("stages/animate"), access: AccessPattern::Texel }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.7
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [x_line, y_line, z_line] = row.inputs[0].get_channels(simd);
        let [amplitudes, frequencies, phases] = [1, 2, 3].map(|input| row.inputs[input].get_line(simd, 0, 0));
        row.fill(
            #[inline(always)]
            |x| {
                let frequency = frequencies.load(x);
                let angle = frequency * self.angle_per_level[0]
                    + multiply_fraction(frequency, splat(simd, self.angle_per_level[1]));
                let wave = compute_half_sine(simd, angle + (level_to_fraction(phases.load(x)) << 3));
                let mix_weight =
                    (multiply_fraction(wave, level_to_fraction(amplitudes.load(x))) + (1 << 29)).clamp(0, 1 << 30);
                [
                    multiply_fraction(x_line.load(x) << 8, mix_weight),
                    multiply_fraction(y_line.load(x) << 8, mix_weight),
                    multiply_fraction((z_line.load(x) - UNIT) << 8, mix_weight) + (UNIT << 8),
                ]
            },
        );
    }
}
