//! Encodes a narrow unit normal as 8-bit codes.

use super::lanes::{NarrowLanes, splat_narrow};
use crate::stages::prelude::*;

/// In 1/256 of a code. Components are rounded down, so this bias keeps the mean of opposite normals at code 128.
const MEAN_ROUNDING_BIAS: i32 = 2;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct NarrowEncode {
    /// Adding it to a component puts the code in bits 8 to 15.
    offset: i32,
    padding: [i32; 3],
}

impl NarrowEncode {
    pub fn new(is_mean: bool) -> Self {
        Self { offset: (128 << 8) + if is_mean { MEAN_ROUNDING_BIAS } else { 0 }, padding: [0; 3] }
    }

    /// The code of each lane.
    #[inline(always)]
    pub fn encode_component<S: Simd>(&self, component: NarrowLanes<S>) -> NarrowLanes<S> {
        ((component + splat_narrow(component.token(), self.offset)).cast_unsigned() >> 8).cast_signed()
    }
}

impl Stage for NarrowEncode {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "narrow_encode", sources: wgsl!("stages/narrow/encode"), access: AccessPattern::Texel }
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.1
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        for channel in 0..3 {
            let components = ChunkedLine::new(simd, row.inputs[0].get_values(0, channel), row.texel_count);
            row.fill_channel(
                channel,
                #[inline(always)]
                |column| [self.encode_component(components.load(column).bitcast()).bitcast::<Lanes<S>>() & 0xff],
            );
        }
    }
}
