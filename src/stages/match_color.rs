//! How closely a texel matches a color, as a level: white within the tolerance, and 0 from 1.5 times the tolerance.
//!
//! The inputs are the levels of red, green and blue, and the heights, whose holes never match. The distance is the
//! largest difference in a channel, after half of the mean difference is removed, so that shading counts half.

use super::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct MatchColor {
    /// In 16-bit codes.
    color: [i32; 3],
    /// The distance at which the match reaches 0, in sixths of a 16-bit code.
    max_distance: i32,
    /// The range of distances over which it falls, in the same unit.
    falloff: i32,
    padding: [i32; 3],
}

impl MatchColor {
    /// `color` and `tolerance` are in 8-bit codes.
    pub fn new(color: [u8; 3], tolerance: u8) -> Self {
        let tolerance = 6 * 257 * i32::from(tolerance);
        let falloff = (tolerance / 2).max(1);
        let color = color.map(|code| 257 * i32::from(code));
        Self { color, max_distance: tolerance + falloff, falloff, padding: [0; 3] }
    }

    /// The distance for these differences in red, green and blue, in their unit.
    pub fn compute_distance([red, green, blue]: [i32; 3]) -> i32 {
        let sum = red + green + blue;
        (6 * red.max(green).max(blue) - sum).max(sum - 6 * red.min(green).min(blue)) / 6
    }
}

impl Stage for MatchColor {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "match_color", sources: wgsl!("stages/match_color"), access: AccessPattern::Texel }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let lines = [0, 1, 2, 3].map(|input| row.inputs[input].get_line(simd, 0, 0));
        row.fill(
            #[inline(always)]
            |x| {
                let [red, green, blue] = build_array(
                    #[inline(always)]
                    |channel| (lines[channel].load(x) >> 8) - self.color[channel],
                );
                let sum = red + green + blue;
                let distance = (red.max(green).max(blue) * 6 - sum).max(sum - red.min(green).min(blue) * 6);
                let margin = (-distance + self.max_distance).max(0).min(self.falloff);
                let level = divide_rounded(margin, splat(simd, self.falloff), 24).min(FULL_SCALE);
                [lines[3].load(x).simd_eq(HOLE).select(splat(simd, 0), level)]
            },
        );
    }
}
