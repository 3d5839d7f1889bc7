//! Reoriented normal mapping: rotates a detail normal by the rotation from (0, 0, 1) to the base normal.
//!
//! The inputs are the unit base normals, the detail normals, which may be shorter, and a plane whose holes stay flat.
//! The result must be [normalised](super::normalise).

use super::prelude::*;

/// The left shift that scales a component of up to 2 × [`UNIT`] into the range of [`multiply_fraction`].
const PRESCALE_BITS: u32 = 8;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Reorient {
    has_holes: i32,
    padding: [i32; 3],
}

impl Reorient {
    pub fn new(has_holes: bool) -> Self {
        Self { has_holes: has_holes.into(), padding: [0; 3] }
    }
}

impl Stage for Reorient {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "reorient", sources: wgsl!("stages/reorient"), access: AccessPattern::Texel }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.4
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let (base, detail) = (row.inputs[0].get_channels::<S, 3>(simd), row.inputs[1].get_channels::<S, 3>(simd));
        let heights = row.inputs[2].get_line(simd, 0, 0);
        row.fill(
            #[inline(always)]
            |x| {
                let t = [
                    base[0].load(x) << PRESCALE_BITS,
                    base[1].load(x) << PRESCALE_BITS,
                    (base[2].load(x) + UNIT) << PRESCALE_BITS,
                ];
                let u = [
                    -detail[0].load(x) << PRESCALE_BITS,
                    -detail[1].load(x) << PRESCALE_BITS,
                    detail[2].load(x) << PRESCALE_BITS,
                ];
                let t_dot_u =
                    (multiply_fraction(t[0], u[0]) + multiply_fraction(t[1], u[1]) + multiply_fraction(t[2], u[2]))
                        << 2;
                // t (t · u) / t.z − u, multiplied by t.z, because only the direction matters.
                let mut rotated = t;
                for (component, u) in rotated.iter_mut().zip(u) {
                    *component = multiply_fraction(*component, t_dot_u) - multiply_fraction(u, t[2]);
                    if self.has_holes != 0 {
                        *component = heights.load(x).simd_eq(HOLE).select(splat(simd, 0), *component);
                    }
                }
                rotated
            },
        );
    }
}
