//! Converts an 8-bit texel without holes to a narrow height centred on 0. It reads the image's bytes directly.

use fearless_simd::u8x32;

use super::HEIGHT_RANGE;
use super::lanes::{NARROW_LANES, NarrowLanes, splat_narrow};
use crate::settings::HeightSource;
use crate::stages::prelude::*;
use crate::stages::words::{load_words, read_groups};

/// Fraction bits in a channel's weight.
const WEIGHT_BITS: u32 = 14;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct NarrowHeight {
    weights: [i32; 4],
    offset: i32,
    shift: u32,
    channel_count: i32,
    padding: i32,
}

impl NarrowHeight {
    /// Heights span [`HEIGHT_RANGE`], or twice that if `is_blur_input`.
    pub fn new(source: HeightSource, is_blur_input: bool) -> Self {
        let shift = ((255 << WEIGHT_BITS) / HEIGHT_RANGE).ilog2() - u32::from(is_blur_input);
        let middle = 255 << (WEIGHT_BITS - 1);
        Self {
            weights: source.compute_weights(1 << WEIGHT_BITS),
            offset: (1 << (shift - 1)) + if source.invert { middle } else { -middle },
            shift,
            channel_count: source.channels.count() as i32,
            padding: 0,
        }
    }

    #[inline(always)]
    fn convert<S: Simd, const CHANNEL_COUNT: usize>(&self, simd: S, group: &[u8]) -> NarrowLanes<S> {
        if CHANNEL_COUNT == 1 {
            // The only weight is a multiple of 2^shift.
            let (first, second) = u8x32::from_slice(simd, &group[..NARROW_LANES]).widen();
            return first.combine(second).cast_signed() * splat_narrow(simd, self.weights[0] >> self.shift)
                + splat_narrow(simd, self.offset >> self.shift);
        }
        let [first, second] = build_array(
            #[inline(always)]
            |half| {
                let words = load_words(simd, &group[half * LANES * CHANNEL_COUNT..], CHANNEL_COUNT)[0];
                let bytes = words.bitcast::<NarrowLanes<S>>().cast_unsigned();
                let mut sum = splat(simd, self.offset);
                for (codes, channel) in [(bytes & 0xff, 0), (bytes >> 8, 1)] {
                    let weights = splat(simd, (self.weights[channel] & 0xffff) | (self.weights[channel + 2] << 16));
                    sum += codes.cast_signed().pairwise_dot_product(weights.bitcast::<NarrowLanes<S>>());
                }
                sum >> self.shift
            },
        );
        first.relaxed_narrow(second)
    }

    #[inline(always)]
    fn convert_row<S: Simd, const CHANNEL_COUNT: usize>(&self, simd: S, row: OutputRow) {
        let heights = row.output.narrow_channel_mut(0)[row.offset..].as_chunks_mut().0;
        read_groups(
            row.inputs[0].pixels,
            CHANNEL_COUNT,
            NARROW_LANES,
            #[inline(always)]
            |index, group| self.convert::<S, CHANNEL_COUNT>(simd, group).store_array(&mut heights[index]),
        );
    }
}

impl Stage for NarrowHeight {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "narrow_height", sources: wgsl!("stages/narrow/height"), access: AccessPattern::Texel }
    }

    fn reads_pixels(&self) -> bool {
        true
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.05 * f64::from(self.channel_count)
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, row: OutputRow) {
        match self.channel_count {
            1 => self.convert_row::<S, 1>(simd, row),
            2 => self.convert_row::<S, 2>(simd, row),
            3 => self.convert_row::<S, 3>(simd, row),
            _ => self.convert_row::<S, 4>(simd, row),
        }
    }
}
