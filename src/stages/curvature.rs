//! The curvature map: clamp(1/2 + gain × div n, 0, 1) by central differences, as a level.
//!
//! The inputs are the x and y of the normals, green up, as [`NormalDeviation`](super::normal_deviation) planes with
//! the same holes. A hole is flat, and a tap on a hole takes the centre's value.

use super::normal_deviation::DEVIATION_BITS;
use super::prelude::*;

/// The level of a flat surface: half a 16-bit code above 1/2, which lies on the tie between two codes.
const FLAT_LEVEL: i32 = 1 << 23;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Curvature {
    /// The magnitude of the summed differences at which the output saturates.
    max_difference: i32,
    /// The left shift that scales `max_difference` to just under 2^30.
    shift: u32,
    /// The Q30 factor that converts a shifted difference to levels.
    gain: i32,
    padding: i32,
}

impl Curvature {
    /// `gain` is from 0 to 10^6.
    pub fn new(gain: f64) -> Self {
        // The differences span two texels, so their sum is twice the divergence. It is at most 4.
        let levels_per_unit = libm::ldexp(gain * f64::from(FULL_SCALE), -1 - DEVIATION_BITS as i32);
        let max_difference = libm::ceil(f64::from(FLAT_LEVEL) / levels_per_unit).abs() as i32;
        let max_difference = max_difference.min(8 << DEVIATION_BITS);
        let shift = max_difference.leading_zeros() - 2;
        let gain = libm::round(libm::ldexp(levels_per_unit, 30 - shift as i32)) as i32;
        Self { max_difference, shift, gain, padding: 0 }
    }
}

/// `after − before`, where a hole takes the value of `centre`.
#[inline(always)]
fn subtract_taps<S: Simd>(before: Lanes<S>, centre: Lanes<S>, after: Lanes<S>) -> Lanes<S> {
    after.simd_eq(HOLE).select(centre, after) - before.simd_eq(HOLE).select(centre, before)
}

impl Stage for Curvature {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "curvature", sources: wgsl!("stages/curvature"), access: AccessPattern::Area([32, 4]) }
    }

    fn map_input_span(&self, input: usize, axis: usize, output: Span) -> Span {
        output.expand(i32::from(input == axis))
    }

    fn get_period(&self) -> Option<i32> {
        Some(1)
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let x_line = row.inputs[X].get_line(simd, 0, 0);
        let [above, y_line, below] = row.inputs[Y].get_lines(simd, 0);
        row.fill(
            #[inline(always)]
            |x| {
                let centre = x_line.load(x + 1);
                // y points up, against the rows.
                let difference = subtract_taps(x_line.load(x), centre, x_line.load(x + 2))
                    + subtract_taps(below.load(x), y_line.load(x), above.load(x));
                let shifted = difference.clamp(-self.max_difference, self.max_difference) << self.shift;
                let level = (multiply_fraction(shifted, splat(simd, self.gain)) + FLAT_LEVEL).clamp(0, FULL_SCALE);
                [centre.simd_eq(HOLE).select(splat(simd, FLAT_LEVEL), level)]
            },
        );
    }
}
