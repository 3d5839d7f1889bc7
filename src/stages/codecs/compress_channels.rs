//! The encoder stage of BC4 and BC5: one or two independent channels, each in a BC4 subblock.

use super::bc4;
use super::block::{BlockEncoder, BlockParameters, WORKGROUP_SIZE, map_block_span};
use super::palette::Palette;
use super::seeds::{self, Seed};
use super::texels::Texels;
use crate::stages::prelude::*;
use crate::types::{BlockFormat, Quality, Swizzle};

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CompressChannels {
    block: BlockParameters,
    bc4_seeds: [Seed; 64],
}

impl CompressChannels {
    /// `swizzle` is the channel layout of a normal map, or `None` for a grey map.
    pub fn new(format: BlockFormat, quality: Quality, swizzle: Option<Swizzle>) -> Self {
        Self { block: BlockParameters::new(format, &quality.into(), swizzle), bc4_seeds: seeds::BC4 }
    }
}

impl BlockEncoder for CompressChannels {
    #[inline(always)]
    fn fit_palettes<S: Simd>(&self, simd: S, codes: &[Texels<S>; 4], palettes: &mut [Palette<S>; 4]) {
        let seeds = self.block.select_bc4_seeds(&self.bc4_seeds);
        if self.block.channel_count == 1 {
            bc4::fit_palettes::<S, 1>(simd, codes, seeds, palettes);
        } else {
            bc4::fit_palettes::<S, 2>(simd, codes, seeds, palettes);
        }
        for channel in 0..2 {
            if self.block.allows_extremes[channel] != 0 {
                bc4::try_extremes(simd, &codes[channel], seeds, &mut palettes[channel]);
            }
        }
    }

    #[inline(always)]
    fn pack_subblock<S: Simd>(&self, palettes: &[Palette<S>; 4], subblock: usize) -> [S::i32s; 2] {
        bc4::pack_block(&palettes[subblock])
    }
}

impl Stage for CompressChannels {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "compress_channels",
            sources: wgsl!(
                "codecs/texels",
                "codecs/palette",
                "codecs/bc4",
                "codecs/unit_disk",
                "codecs/block",
                "codecs/compress_channels"
            ),
            access: AccessPattern::Area(WORKGROUP_SIZE),
        }
    }

    fn map_input_span(&self, _input: usize, _axis: usize, output: Span) -> Span {
        map_block_span(output)
    }

    fn estimate_cost_ns(&self) -> f64 {
        f64::from(self.block.channel_count) * self.block.estimate_bc4_cost_ns()
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, row: OutputRow) {
        self.block.encode_row(simd, self, row);
    }
}
