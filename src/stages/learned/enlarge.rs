//! Enlarges a plane of two channels along one axis with a Catmull-Rom spline, whose slope is continuous. Linear
//! interpolation would show as facets in the normals.

use crate::stages::prelude::*;

/// Output texel i samples the input at `start + i × step`, in 32.32 fixed point.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Enlarge {
    start_integer: i32,
    start_fraction: u32,
    step_integer: i32,
    step_fraction: u32,
    axis: i32,
    padding: [i32; 3],
}

impl Enlarge {
    /// The output may also be the smaller side, which suits only a plane that was enlarged from that size.
    pub fn new(axis: usize, input_side: u32, output_side: u32) -> Self {
        let step = (i64::from(input_side) << 32) / i64::from(output_side);
        let start = (step - (1 << 32)) >> 1;
        Self {
            start_integer: (start >> 32) as i32,
            start_fraction: start as u32,
            step_integer: (step >> 32) as i32,
            step_fraction: step as u32,
            axis: axis as i32,
            padding: [0; 3],
        }
    }

    /// The index of the last input texel at or before the sample position of output texel `coord`.
    #[inline(always)]
    fn map_index(&self, coord: i32) -> i32 {
        let fraction = u64::from(self.start_fraction) + coord as u64 * u64::from(self.step_fraction);
        (self.start_integer + (fraction >> 32) as i32).wrapping_add(coord.wrapping_mul(self.step_integer))
    }

    /// The Q16 weights of the taps at −1, 1 and 2. That of tap 0 is the remainder.
    #[inline(always)]
    fn compute_weights<S: Simd>(&self, coords: Lanes<S>) -> [Lanes<S>; 3] {
        let t = shift_unsigned(coords * self.step_fraction as i32 + self.start_fraction as i32, 16);
        let square = shift_unsigned(t * t + 0x8000, 16);
        let cube = shift_unsigned(square * t + 0x8000, 16);
        [(square + square - cube - t) >> 1, (square * 4 - cube * 3 + t) >> 1, (cube - square) >> 1]
    }
}

#[inline(always)]
fn interpolate<S: Simd>([before, base, after, last]: [Lanes<S>; 4], weights: [Lanes<S>; 3]) -> Lanes<S> {
    let [a, b, c] = [before - base, after - base, last - base];
    // Split at 12 bits, neither part overflows for differences within ±2^26.
    let low = dot([a & 0xfff, b & 0xfff, c & 0xfff], weights);
    base + ((dot([a >> 12, b >> 12, c >> 12], weights) + (low >> 12) + 8) >> 4)
}

impl Stage for Enlarge {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "enlarge",
            sources: wgsl!("stages/resample", "stages/learned/enlarge"),
            access: AccessPattern::Area([16, 8]),
        }
    }

    fn map_input_span(&self, _input: usize, axis: usize, output: Span) -> Span {
        if axis != self.axis as usize {
            return output;
        }
        Span::new(self.map_index(output.start) - 1, self.map_index(output.end - 1) + 3)
    }

    fn estimate_cost_ns(&self) -> f64 {
        if self.axis as usize == X { 3.0 } else { 0.7 }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let ([left, y], input) = (row.coord, row.inputs[0]);
        if self.axis as usize == Y {
            let weights = self.compute_weights(splat(simd, y));
            for channel in 0..2 {
                let [a, b, c, d] = input.get_lines(simd, channel);
                row.fill_channel(
                    channel,
                    #[inline(always)]
                    |x| [interpolate([a.load(x), b.load(x), c.load(x), d.load(x)], weights)],
                );
            }
            return;
        }
        let (first_index, last_coord) = (self.map_index(left), left + row.texel_count as i32 - 1);
        let lines = [input.get_values(0, 0), input.get_values(0, 1)];
        row.fill(
            #[inline(always)]
            |x| {
                // Lanes beyond the end of the row would index outside the loaded span.
                let coords = (create_lane_indices(simd) + (left + x as i32)).min(last_coord);
                let indices = Lanes::from_fn(simd, |lane| self.map_index(coords[lane]) - first_index);
                let weights = self.compute_weights(coords);
                build_array::<_, 2>(
                    #[inline(always)]
                    |channel| {
                        let taps = build_array(
                            #[inline(always)]
                            |tap| Lanes::from_fn(simd, |lane| lines[channel][indices[lane] as usize + tap]),
                        );
                        interpolate(taps, weights)
                    },
                )
            },
        );
    }
}
