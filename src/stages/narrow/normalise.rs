//! Renormalises a mean of narrow unit normals to [`UNIT_LENGTH`](super::UNIT_LENGTH).

use super::length::compute_scale;
use crate::stages::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct NarrowNormalise {
    /// The lower bound of [`compute_scale`]. No mean is shorter at the strengths of the narrow stages.
    min_squared_length: i32,
    padding: [i32; 3],
}

impl NarrowNormalise {
    pub const DEFAULT: Self = Self { min_squared_length: 1 << 18, padding: [0; 3] };
}

impl Stage for NarrowNormalise {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "narrow_normalise",
            sources: wgsl!("stages/narrow/length", "stages/narrow/normalise"),
            access: AccessPattern::Texel,
        }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.4
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [x_line, y_line, z_line] = row.inputs[0].get_channels(simd);
        row.fill(
            #[inline(always)]
            |column| {
                let [x, y, z] = [x_line.load(column), y_line.load(column), z_line.load(column)];
                let scale = compute_scale(dot([x, y, z], [x, y, z]).max(self.min_squared_length));
                [(x * scale) >> 16, (y * scale) >> 16, (z * scale) >> 16]
            },
        );
    }
}
