//! Marks the texels of a normal map that hold no tangent-space vector as [`HOLE`], and the others as 0.
//!
//! The inputs are the [repaired](super::repair) vectors and the alpha levels.

use super::prelude::*;

/// Components are shifted to Q10, so that their squares fit 32 bits.
const SHIFT: u32 = UNIT_BITS - 10;

/// Above this x² + y², both channels are within 10 codes of 0 or 255: black, white or a key color.
const MAX_PLANAR_SQUARE: f32 = 1.7;
/// Below this squared length a vector is zero, which is stored as middle grey.
const MIN_SQUARE: f32 = 1.0 / 64.0;
/// Below this z a vector points into the surface, by more than compression or a bake's error explains.
const MIN_Z: f32 = -0.25;

/// The stage's test, for a vector with components from −1 to 1.
pub(crate) fn is_padding([x, y, z]: [f32; 3]) -> bool {
    x * x + y * y > MAX_PLANAR_SQUARE || x * x + y * y + z * z < MIN_SQUARE || z < MIN_Z
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FindPadding {
    /// In Q20.
    max_planar_square: i32,
    min_square: i32,
    min_z: i32,
    /// Whether alpha 0 is padding too. Otherwise the second input is not used.
    is_masked: i32,
}

impl FindPadding {
    pub fn new(is_masked: bool) -> Self {
        let [max_planar_square, min_square, min_z] =
            [MAX_PLANAR_SQUARE, MIN_SQUARE, MIN_Z].map(|limit| (limit * UNIT as f32) as i32);
        Self { max_planar_square, min_square, min_z, is_masked: is_masked.into() }
    }
}

impl Stage for FindPadding {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "find_padding", sources: wgsl!("stages/find_padding"), access: AccessPattern::Texel }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.2
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let ([x_line, y_line, z_line], alphas) = (row.inputs[0].get_channels(simd), row.inputs[1].get_line(simd, 0, 0));
        row.fill(
            #[inline(always)]
            |column| {
                let [x, y, z] = [x_line.load(column) >> SHIFT, y_line.load(column) >> SHIFT, z_line.load(column)];
                let planar_square = x * x + y * y;
                let mut is_padding = planar_square.simd_gt(self.max_planar_square)
                    | (planar_square + (z >> SHIFT) * (z >> SHIFT)).simd_lt(self.min_square)
                    | z.simd_lt(self.min_z);
                if self.is_masked != 0 {
                    is_padding |= alphas.load(column).simd_le(0);
                }
                [is_padding.select(splat(simd, HOLE), splat(simd, 0))]
            },
        );
    }
}
