//! One component of a unit normal minus the flat normal, as a plane to blur. Holes of the second input are preserved.
//!
//! Roughness is the fourth root of 1 − the mean normal's length, so a length error of 2^−20 would show as ten codes.
//! This stage therefore adds four fraction bits, and renormalises to that precision.

use super::prelude::*;

/// Fraction bits in the result.
pub(crate) const DEVIATION_BITS: u32 = 24;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct NormalDeviation {
    axis: i32,
    /// The flat normal's component.
    flat_component: i32,
    padding: [i32; 2],
}

impl NormalDeviation {
    pub fn new(axis: usize) -> Self {
        Self { axis: axis as i32, flat_component: if axis == 2 { 1 << DEVIATION_BITS } else { 0 }, padding: [0; 2] }
    }
}

impl Stage for NormalDeviation {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "normal_deviation", sources: wgsl!("stages/normal_deviation"), access: AccessPattern::Texel }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.1
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [x_line, y_line, z_line] = row.inputs[0].get_channels(simd);
        let (components, heights) =
            (row.inputs[0].get_line(simd, 0, self.axis as usize), row.inputs[1].get_line(simd, 0, 0));
        row.fill(
            #[inline(always)]
            |x| {
                let (normal, component) = ([x_line.load(x), y_line.load(x), z_line.load(x)], components.load(x));
                // UNIT² wraps to 0, so the dot product is the error of the squared length. The length's relative error
                // is half of that.
                let correction = ((component >> 8) * (dot(normal, normal) >> 8) + (1 << 20)) >> 21;
                let deviation = (component << (DEVIATION_BITS - UNIT_BITS)) - correction - self.flat_component;
                [heights.load(x).simd_eq(HOLE).select(splat(simd, HOLE), deviation)]
            },
        );
    }
}
