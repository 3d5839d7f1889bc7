//! Packs greyscale codes and constants into the channels of a texel.
//!
//! The first input only provides the size. Channel i is `offsets[i] + factors[i] ×` the code of input i + 1.

use super::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PackChannels {
    offsets: [i32; 4],
    /// 1 copies a code, −1 inverts it, and 0 ignores it.
    factors: [i32; 4],
    channel_count: i32,
    padding: [i32; 3],
}

impl PackChannels {
    /// Takes the offset and the factor of each of the four channels, of which it stores `channel_count`.
    pub fn new(terms: [(i32, i32); 4], channel_count: usize) -> Self {
        Self {
            offsets: terms.map(|(offset, _)| offset),
            factors: terms.map(|(_, factor)| factor),
            channel_count: channel_count as i32,
            padding: [0; 3],
        }
    }
}

impl Stage for PackChannels {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "pack_channels", sources: wgsl!("stages/pack_channels"), access: AccessPattern::Texel }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        for channel in 0..self.channel_count as usize {
            let line = row.inputs[channel + 1].get_line(simd, 0, 0);
            let (offset, factor) = (self.offsets[channel], self.factors[channel]);
            row.fill_channel(
                channel,
                #[inline(always)]
                |x| [line.load(x) * factor + offset],
            );
        }
    }
}
