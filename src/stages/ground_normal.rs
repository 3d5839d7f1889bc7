//! Corrects a unit normal for the ground shape of its texel. The inputs are the normal and the interpolated
//! [`ShapeGrid`]. The result is unnormalised.
//!
//! For a texel of width w, height h and shear s, the x slope is divided by w, and the y slope becomes
//! (y slope − s × the new x slope) / h. The vector is multiplied by w × h, which avoids both divisions.

use super::prelude::*;
use crate::settings::ShapeGrid;

/// The minimum width and height as a Q24 fraction. It bounds the amplification of rounding errors at a pole.
const MIN_EXTENT: i32 = 1 << 10;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GroundNormal {
    /// [`ShapeGrid::BIAS`].
    shape_bias: i32,
    padding: [i32; 3],
}

impl GroundNormal {
    pub const DEFAULT: Self = Self { shape_bias: ShapeGrid::BIAS, padding: [0; 3] };
}

/// The width, height and shear of the texels at column `x`, in Q30.
#[inline(always)]
pub(super) fn load_texel_shape<S: Simd>(lines: &[Line<S>; 3], x: usize, bias: i32) -> [Lanes<S>; 3] {
    const ONE: i32 = 1 << ShapeGrid::FRACTION_BITS;
    build_array(
        #[inline(always)]
        |channel| {
            let min = if channel < 2 { MIN_EXTENT } else { -ONE };
            (lines[channel].load(x) - bias).clamp(min, ONE) << (30 - ShapeGrid::FRACTION_BITS as u32)
        },
    )
}

impl Stage for GroundNormal {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "ground_normal",
            sources: wgsl!("stages/texel_shape", "stages/ground_normal"),
            access: AccessPattern::Texel,
        }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.6
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let ([x_line, y_line, z_line], shapes) = (row.inputs[0].get_channels(simd), row.inputs[1].get_channels(simd));
        row.fill(
            #[inline(always)]
            |column| {
                let [width, height, shear] = load_texel_shape(&shapes, column, self.shape_bias);
                let [x, y, z] = [x_line.load(column) << 9, y_line.load(column) << 9, z_line.load(column) << 9];
                let sheared = multiply_fraction(shear, x.abs());
                [
                    multiply_fraction(x, height),
                    multiply_fraction(y, width) + x.simd_lt(0).select(-sheared, sheared),
                    multiply_fraction(multiply_fraction(z, width), height),
                ]
            },
        );
    }
}
