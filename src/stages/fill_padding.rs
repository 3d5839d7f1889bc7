//! Replaces a vector with (0, 0, `z`) where the second input is a [`HOLE`].

use super::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FillPadding {
    z: i32,
    padding: [i32; 3],
}

impl FillPadding {
    /// Fills with the flat normal.
    pub const FLAT: Self = Self { z: UNIT, padding: [0; 3] };
    /// Fills with the zero vector, which has no weight in a mean that is normalised afterwards.
    pub const ZERO: Self = Self { z: 0, padding: [0; 3] };
}

impl Stage for FillPadding {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "fill_padding", sources: wgsl!("stages/fill_padding"), access: AccessPattern::Texel }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.1
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let ([x_line, y_line, z_line], holes) = (row.inputs[0].get_channels(simd), row.inputs[1].get_line(simd, 0, 0));
        row.fill(
            #[inline(always)]
            |x| {
                let is_hole = holes.load(x).simd_eq(HOLE);
                [
                    is_hole.select(splat(simd, 0), x_line.load(x)),
                    is_hole.select(splat(simd, 0), y_line.load(x)),
                    is_hole.select(splat(simd, self.z), z_line.load(x)),
                ]
            },
        );
    }
}
