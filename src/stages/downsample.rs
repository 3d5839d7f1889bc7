//! Downsamples a single-channel plane by 2 with the binomial filter 1, 4, 6, 4, 1. Iterating it gives a cubic B-spline.

use super::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Downsample {
    /// Output texel i is centred on input texel 2i − margin.
    margin: [i32; 2],
    padding: [i32; 2],
}

impl Downsample {
    pub fn new(margin: [i32; 2]) -> Self {
        Self { margin, padding: [0; 2] }
    }
}

/// Inputs must be within ±2^27.
#[inline(always)]
fn apply_binomial_filter<S: Simd>([a, b, c, d, e]: [Lanes<S>; 5]) -> Lanes<S> {
    (a + e + ((b + d + c) << 2) + c + c + 8) >> 4
}

impl Stage for Downsample {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "downsample", sources: wgsl!("stages/downsample"), access: AccessPattern::Area([16, 8]) }
    }

    fn map_input_span(&self, _input: usize, axis: usize, output: Span) -> Span {
        Span::new(2 * output.start, 2 * output.end - 1).expand(2).translate(-self.margin[axis])
    }

    fn get_period(&self) -> Option<i32> {
        Some(1)
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [a, b, c, d, e] = row.inputs[0].get_lines(simd, 0);
        row.fill_in_two_steps(
            0,
            2 * row.texel_count + 3,
            #[inline(always)]
            |x| [apply_binomial_filter([a.load(x), b.load(x), c.load(x), d.load(x), e.load(x)])],
            #[inline(always)]
            |columns, x| {
                let line = Line::new(simd, &columns[2 * x..][..3 * LANES]);
                let (even, odd) = line.load(0).deinterleave(line.load(LANES));
                let next = line.load(2 * LANES);
                let (next_even, next_odd) = next.deinterleave(next);
                apply_binomial_filter([
                    even,
                    odd,
                    even.slide::<1>(next_even),
                    odd.slide::<1>(next_odd),
                    even.slide::<2>(next_even),
                ])
            },
        );
    }
}
