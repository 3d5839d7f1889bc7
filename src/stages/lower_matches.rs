//! Lowers the texels that match a color: from the height h to h / 4 − 1/2, which is below black for every h.
//!
//! The inputs are the heights, the match and a blur of it. The blur extends the match by a soft edge, which covers
//! antialiased borders. The output's levels span the heights from −[`LowerMatches::DEPTH`] to 1. Holes are preserved.

use super::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LowerMatches {
    /// [`Self::DEPTH`] in levels.
    depth: i32,
    /// The ratio of output levels to input levels, in Q30.
    scale: i32,
    /// The factor for the blurred match.
    edge_gain: i32,
    padding: i32,
}

impl LowerMatches {
    /// The depth of a black texel that matches, where white is 1.
    pub const DEPTH: f64 = 0.5;

    /// `is_blurred`: whether the third input differs from the second.
    pub fn new(is_blurred: bool) -> Self {
        let scale = libm::ldexp(1.0 / (1.0 + Self::DEPTH), 30) as i32;
        Self { depth: grey_to_level(Self::DEPTH), scale, edge_gain: 2 * i32::from(is_blurred), padding: 0 }
    }
}

impl Stage for LowerMatches {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "lower_matches", sources: wgsl!("stages/lower_matches"), access: AccessPattern::Texel }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [heights, matches, blurred] = [0, 1, 2].map(|input| row.inputs[input].get_line(simd, 0, 0));
        row.fill(
            #[inline(always)]
            |x| {
                let height = heights.load(x);
                let weight = level_to_fraction((blurred.load(x) * self.edge_gain).max(matches.load(x)).min(FULL_SCALE));
                let raised = height + self.depth;
                let lowered = raised - multiply_fraction(raised - (height >> 2), weight);
                [height.simd_eq(HOLE).select(height, multiply_fraction(lowered, splat(simd, self.scale)))]
            },
        );
    }
}
