//! The slopes of a normal along x and down the rows. Both are [`HOLE`] where the second input is.

use crate::stages::prelude::*;

/// Slopes are limited to 2^5, which is a tilt of 88°.
pub(crate) const MAX_SLOPE_BITS: u32 = 5;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Slopes {
    fraction_bits: u32,
    /// A component up to this magnitude counts as 0.
    dead_zone: i32,
    padding: [i32; 2],
}

impl Slopes {
    /// `fraction_bits` is at most 16. 8-bit codes store flat as ±1/255, which would add up to a ramp, so if `is_8_bit`
    /// both middle codes count as 0.
    pub fn new(fraction_bits: u32, is_8_bit: bool) -> Self {
        Self { fraction_bits, dead_zone: if is_8_bit { 2 * UNIT / 255 } else { 2 * UNIT / 65535 }, padding: [0; 2] }
    }

    #[inline(always)]
    fn compute_slope<S: Simd>(&self, simd: S, component: Lanes<S>, z: Lanes<S>) -> Lanes<S> {
        divide_rounded_small(
            component.abs().simd_le(self.dead_zone).select(splat(simd, 0), component),
            z,
            self.fraction_bits,
        )
    }
}

impl Stage for Slopes {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "slopes", sources: wgsl!("stages/integrate/slopes"), access: AccessPattern::Texel }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.6
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let ([x_line, y_line, z_line], holes) = (row.inputs[0].get_channels(simd), row.inputs[1].get_line(simd, 0, 0));
        row.fill(
            #[inline(always)]
            |x| {
                let (z, is_hole) = (z_line.load(x).max(UNIT >> MAX_SLOPE_BITS), holes.load(x).simd_eq(HOLE));
                [
                    is_hole.select(splat(simd, HOLE), self.compute_slope(simd, -x_line.load(x), z)),
                    is_hole.select(splat(simd, HOLE), self.compute_slope(simd, y_line.load(x), z)),
                ]
            },
        );
    }
}
