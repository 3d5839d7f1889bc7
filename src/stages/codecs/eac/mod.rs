//! The encoder stage of EAC R11 and RG11: one or two independent channels, each in a 64-bit subblock.

mod block;
mod palette;
mod search;
mod seeds;
mod unit_disk;

use self::block::{EncodeOptions, encode_blocks};
pub(super) use self::palette::MODIFIERS;
use self::seeds::{SEED_COUNT, SEEDS, Seed};
use super::block::{BlockParameters, WORKGROUP_SIZE, map_block_span};
use super::texels::Texels;
use crate::stages::prelude::*;
use crate::types::{BlockFormat, Quality, Swizzle};

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CompressEac {
    block: BlockParameters,
    seed_count: u32,
    shrink_step: i32,
    padding: [u32; 2],
    /// For the shader. The CPU reads [`SEEDS`].
    seeds: [u32; SEED_COUNT],
}

impl CompressEac {
    /// `swizzle` is the channel layout of a normal map, or `None` for a grey map.
    pub fn new(format: BlockFormat, quality: Quality, swizzle: Option<Swizzle>) -> Self {
        let (seed_count, shrink_step) = match quality {
            Quality::Fast => (4, 4),
            Quality::Normal => (12, 2),
            Quality::Best => (SEED_COUNT as u32, 1),
        };
        let block = BlockParameters::new(format, &quality.into(), swizzle);
        Self { block, seed_count, shrink_step, padding: [0; 2], seeds: SEEDS.map(Seed::pack_word) }
    }
}

impl Stage for CompressEac {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "compress_eac",
            sources: wgsl!(
                "codecs/texels",
                "codecs/palette",
                "codecs/unit_disk",
                "codecs/block",
                "codecs/eac/palette",
                "codecs/eac/search",
                "codecs/eac/unit_disk",
                "codecs/eac/compress_eac"
            ),
            access: AccessPattern::Area(WORKGROUP_SIZE),
        }
    }

    fn map_input_span(&self, _input: usize, _axis: usize, output: Span) -> Span {
        map_block_span(output)
    }

    fn estimate_cost_ns(&self) -> f64 {
        f64::from(self.block.channel_count) * (6.0 + 1.0 * f64::from(self.seed_count))
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, row: OutputRow) {
        let options = EncodeOptions {
            channel_count: self.block.channel_count as usize,
            seeds: &SEEDS[..self.seed_count as usize],
            constrains_to_disk: self.block.get_disk_channels().is_some(),
            shrink_step: self.shrink_step,
            shrink_limit: self.block.shrink_limit,
        };
        // Red and green are never constants.
        let sources = &self.block.sources[..options.channel_count];
        let lane_indices = S::i32s::from_fn(simd, |lane| lane as i32);
        let mut codes = [Texels::splat(simd, 0); 2];
        for first_block in (0..row.texel_count).step_by(S::i32s::LEN) {
            for (codes, &source) in codes.iter_mut().zip(sources) {
                let input_rows = [0, 1, 2, 3].map(|y| row.inputs[0].get_values(y, source as usize));
                *codes = Texels::load(simd, &input_rows, first_block);
            }
            let is_in_row = lane_indices.simd_lt((row.texel_count - first_block) as i32);
            let words = encode_blocks(simd, &codes, &options, is_in_row);
            for (channel, word) in words[..options.channel_count].as_flattened().iter().enumerate() {
                word.store_slice(&mut row.output.channel_mut(channel)[row.offset + first_block..][..S::i32s::LEN]);
            }
        }
    }
}
