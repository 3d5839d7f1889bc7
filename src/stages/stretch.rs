//! Maps the levels between two bounds to 0 to [`FULL_SCALE`]. The second input is one texel with those bounds, which are
//! at most 2^24 apart. Holes are preserved, and a constant plane becomes 0.

use super::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Stretch {
    /// The level of the upper bound.
    white: i32,
    padding: [i32; 3],
}

impl Stretch {
    pub const DEFAULT: Self = Self { white: FULL_SCALE, padding: [0; 3] };
}

impl Stage for Stretch {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "stretch", sources: wgsl!("stages/stretch"), access: AccessPattern::Area([16, 8]) }
    }

    fn map_input_span(&self, input: usize, _axis: usize, output: Span) -> Span {
        if input == 0 { output } else { Span::new(0, 1) }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.3
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let (levels, [min, max]) =
            (row.inputs[0].get_line(simd, 0, 0), [0, 1].map(|channel| row.inputs[1].get_values(0, channel)[0]));
        let span = splat(simd, max.wrapping_sub(min).max(1));
        row.fill(
            #[inline(always)]
            |x| {
                let fraction = divide_rounded(levels.load(x) - min, span, 24);
                [levels.load(x).simd_eq(HOLE).select(splat(simd, HOLE), (fraction - (fraction >> 16)).min(self.white))]
            },
        );
    }
}
