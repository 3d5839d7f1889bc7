//! Converts an 8-bit or 16-bit texel to a height: a level in 0..=[`FULL_SCALE`], or [`HOLE`].

use std::sync::Arc;

use super::AnyStage;
use super::float_height::FloatHeight;
use super::prelude::*;
use super::words::read_channels;
use crate::settings::HeightSource;
use crate::types::SampleType;

impl HeightSource {
    /// The integer weight of each stored channel. The weights add up to `total`, and are negated if `invert` is set.
    /// Rounding the cumulative sum keeps the total exact, so a grey RGB texel has the same height as a single-channel
    /// one.
    pub(super) fn compute_weights(&self, total: u32) -> [i32; 4] {
        let (mut cumulative_fraction, mut cumulative_weight) = (0.0, 0);
        self.get_channel_weights().map(|fraction| {
            cumulative_fraction += fraction;
            let weight = libm::round(cumulative_fraction * f64::from(total)) as i32 - cumulative_weight;
            cumulative_weight += weight;
            if self.invert { -weight } else { weight }
        })
    }

    /// Creates the height stage for `sample`. For heights in their own units, `extent` maps to 0..=[`FULL_SCALE`].
    pub fn create_stage(self, sample: SampleType, extent: [f32; 2]) -> Arc<dyn AnyStage> {
        match sample.max_code().filter(|_| !self.has_height_units(sample)) {
            Some(max_code) => Arc::new(Height::new(self, max_code)),
            None => Arc::new(FloatHeight::new(self, extent, sample == SampleType::I16)),
        }
    }

    /// The index of the channel where 0 marks a hole, or −1.
    pub(super) fn get_mask_channel(&self) -> i32 {
        if self.is_masked && self.channels.has_alpha() { self.channels.count() as i32 - 1 } else { -1 }
    }
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Height {
    /// The weighted sum for white is 256 × [`FULL_SCALE`], which fits in a `u32`.
    weights: [i32; 4],
    /// The color key, in stored codes.
    key_color: [i32; 3],
    /// The largest difference from `key_color` in any channel of a hole, or −1 without a color key.
    key_tolerance: i32,
    offset: i32,
    channel_count: i32,
    mask_channel: i32,
    /// The code of a hole, or −1.
    no_data: i32,
    sample_bytes: u32,
    padding: [i32; 3],
}

impl Height {
    pub fn new(source: HeightSource, max_code: u32) -> Self {
        let white = FULL_SCALE as u32 * 256;
        let no_data = source.no_data.filter(|&code| code >= 0.0 && code == libm::floorf(code));
        let (key, code_scale) = (source.color_key, max_code as i32 / 255);
        // A 16-bit code matches if it rounds to a matching 8-bit code.
        let scale_tolerance = |tolerance: Option<u8>| i32::from(tolerance.unwrap_or(0)) * code_scale + code_scale / 2;
        Self {
            weights: source.compute_weights(white / max_code),
            key_color: key.map_or([0; 3], |key| key.color.map(|code| i32::from(code) * code_scale)),
            key_tolerance: key.map_or(-1, |key| scale_tolerance(key.tolerance)),
            offset: if source.invert { (white + 128) as i32 } else { 128 },
            channel_count: source.channels.count() as i32,
            mask_channel: source.get_mask_channel(),
            no_data: no_data.map_or(-1, |code| code as i32),
            sample_bytes: max_code.count_ones() / 8,
            padding: [0; 3],
        }
    }

    #[inline(always)]
    fn convert_row<S: Simd, const CHANNEL_COUNT: usize, const SAMPLE_BYTES: usize>(&self, simd: S, row: OutputRow) {
        let levels = row.output.channel_mut(0)[row.offset..].as_chunks_mut().0;
        read_channels::<S, CHANNEL_COUNT, SAMPLE_BYTES>(
            simd,
            row.inputs[0].pixels,
            false,
            #[inline(always)]
            |index, codes| {
                let mut sum = splat(simd, self.offset);
                for (&code, &weight) in codes.iter().zip(&self.weights) {
                    sum += code * weight;
                }
                let mut level = shift_unsigned(sum, 8);
                if self.mask_channel >= 0 {
                    level = codes[CHANNEL_COUNT - 1].simd_eq(0).select(splat(simd, HOLE), level);
                }
                if self.no_data >= 0 {
                    let mut is_no_data = Mask::splat(simd, true);
                    for (code, &weight) in codes.iter().zip(&self.weights) {
                        is_no_data &= code.simd_eq(self.no_data) | Mask::splat(simd, weight == 0);
                    }
                    level = is_no_data.select(splat(simd, HOLE), level);
                }
                if self.key_tolerance >= 0 {
                    let mut distance = splat(simd, 0);
                    for (channel, &key_code) in self.key_color.iter().enumerate() {
                        distance = distance.max((codes[if CHANNEL_COUNT < 3 { 0 } else { channel }] - key_code).abs());
                    }
                    level = distance.simd_le(self.key_tolerance).select(splat(simd, HOLE), level);
                }
                level.store_array(&mut levels[index]);
            },
        );
    }
}

impl Stage for Height {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "height", sources: wgsl!("stages/height"), access: AccessPattern::Texel }
    }

    fn reads_pixels(&self) -> bool {
        true
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, row: OutputRow) {
        match (self.channel_count, self.sample_bytes) {
            (1, 1) => self.convert_row::<S, 1, 1>(simd, row),
            (2, 1) => self.convert_row::<S, 2, 1>(simd, row),
            (3, 1) => self.convert_row::<S, 3, 1>(simd, row),
            (_, 1) => self.convert_row::<S, 4, 1>(simd, row),
            (1, _) => self.convert_row::<S, 1, 2>(simd, row),
            (2, _) => self.convert_row::<S, 2, 2>(simd, row),
            (3, _) => self.convert_row::<S, 3, 2>(simd, row),
            (_, _) => self.convert_row::<S, 4, 2>(simd, row),
        }
    }
}
