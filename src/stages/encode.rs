//! Encodes a unit normal n as the codes floor((n / 2 + 1/2) × max + 1/2).

use super::prelude::*;
use crate::types::Depth;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Encode {
    bits: u32,
    /// 1 or −1, which multiply x and y.
    x_sign: i32,
    y_sign: i32,
    /// Added to each component.
    rounding_bias: i32,
}

impl Encode {
    /// A flat normal lies on the tie between the two middle codes. If `has_rounding_noise`, as for a blurred surface,
    /// an 8-bit tie moves by 1/256 of a code, so that rounding noise does not make flat areas alternate between them.
    /// At 16 bits that is below the vector's precision, and the bias is 0.
    pub fn new(depth: Depth, [x_sign, y_sign]: [i32; 2], has_rounding_noise: bool) -> Self {
        let bits = depth as u32;
        let rounding_bias = if has_rounding_noise { (2 * UNIT) >> (bits + 8) } else { 0 };
        Self { bits, x_sign, y_sign, rounding_bias }
    }

    #[inline(always)]
    pub fn encode_normal<S: Simd>(&self, [x, y, z]: [Lanes<S>; 3]) -> [Lanes<S>; 3] {
        match self.bits {
            8 => [
                self.encode_component::<S, 8>(x, self.x_sign),
                self.encode_component::<S, 8>(y, self.y_sign),
                self.encode_component::<S, 8>(z, 1),
            ],
            _ => [
                self.encode_component::<S, 16>(x, self.x_sign),
                self.encode_component::<S, 16>(y, self.y_sign),
                self.encode_component::<S, 16>(z, 1),
            ],
        }
    }

    /// ((`component` × `sign` + `UNIT` + `rounding_bias`) × (2^`BITS` − 1) + `UNIT`) / (2 × `UNIT`).
    #[inline(always)]
    fn encode_component<S: Simd, const BITS: u32>(&self, component: Lanes<S>, sign: i32) -> Lanes<S> {
        if BITS == 8 {
            return (component * (255 * sign) + ((UNIT + self.rounding_bias) * 255 + UNIT)) >> (UNIT_BITS + 1);
        }
        // In two steps that each fit 32 bits.
        let shifted = component * sign + (UNIT + self.rounding_bias);
        (shifted + ((-shifted + UNIT) >> BITS)) >> (UNIT_BITS + 1 - BITS)
    }
}

impl Stage for Encode {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "encode", sources: wgsl!("stages/encode"), access: AccessPattern::Texel }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [x_line, y_line, z_line] = row.inputs[0].get_channels(simd);
        row.fill(
            #[inline(always)]
            |x| self.encode_normal([x_line.load(x), y_line.load(x), z_line.load(x)]),
        );
    }
}
