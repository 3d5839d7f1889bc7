//! Maps an interval of heights linearly to another, and clamps those outside it. Holes are preserved.

use super::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct RemapLevels {
    input_start: i32,
    input_length: i32,
    output_start: i32,
    /// The length of the output interval in levels, times 64: a Q30 factor for a Q24 position.
    output_scale: i32,
}

impl RemapLevels {
    /// Maps `low..=high` to 0..=1, all in units of [`FULL_SCALE`]. The bounds may lie outside 0..=1.
    pub fn new([low, high]: [f64; 2]) -> Self {
        let inputs = [low, high].map(|bound| bound.clamp(0.0, 1.0));
        let [input_start, input_end] = inputs.map(grey_to_level);
        let [output_start, output_end] =
            inputs.map(|input| grey_to_level(((input - low) / (high - low)).clamp(0.0, 1.0)));
        let input_length = (input_end - input_start).max(1);
        Self { input_start, input_length, output_start, output_scale: (output_end - output_start) << 6 }
    }
}

impl Stage for RemapLevels {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "remap_levels", sources: wgsl!("stages/remap_levels"), access: AccessPattern::Texel }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let heights = row.inputs[0].get_line(simd, 0, 0);
        row.fill(
            #[inline(always)]
            |x| {
                let height = heights.load(x);
                let offset = (height.max(self.input_start) - self.input_start).min(self.input_length);
                let position = divide_rounded(offset, splat(simd, self.input_length), 24);
                let level = multiply_fraction(position, splat(simd, self.output_scale)) + self.output_start;
                [height.simd_eq(HOLE).select(height, level)]
            },
        );
    }
}
