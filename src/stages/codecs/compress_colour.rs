//! The encoder stage of BC1, BC2 and BC3: an optional alpha subblock, followed by a colour subblock.

use super::block::{ALPHA, BlockEncoder, BlockParameters, Effort, WORKGROUP_SIZE, find_channel, map_block_span};
use super::palette::Palette;
use super::seeds::{self, Seed};
use super::texels::Texels;
use super::{bc1, bc4};
use crate::stages::prelude::*;
use crate::types::{AlphaBlock, BlockFormat, Component, Quality, Swizzle};

const ALPHA_NONE: u32 = AlphaBlock::None as u32;
const ALPHA_EXPLICIT: u32 = AlphaBlock::Explicit as u32;
const ALPHA_INTERPOLATED: u32 = AlphaBlock::Interpolated as u32;

/// The weight of each component's squared error. An error in z rotates a normal only by the sine of its tilt.
const ERROR_WEIGHTS: [(Component, i32); 5] =
    [(Component::X, 8), (Component::Y, 8), (Component::Z, 1), (Component::Height, 1), (Component::Alpha, 1)];

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CompressColour {
    block: BlockParameters,
    /// The error weights of red, green and blue, 0 to 8.
    weights: [i32; 3],
    /// The discriminant of an [`AlphaBlock`].
    alpha_block: u32,
    /// The colour channel whose indices are stored: the one that the unit disk constraint may have changed.
    index_channel: u32,
    /// The number of `bc1_seeds` to try.
    bc1_seed_count: u32,
    padding: [u32; 2],
    bc4_seeds: [Seed; 64],
    bc1_seeds: [Seed; 32],
}

impl CompressColour {
    /// `swizzle` is the channel layout of a normal map, or `None` for a grey map.
    pub fn new(format: BlockFormat, alpha_block: AlphaBlock, quality: Quality, swizzle: Option<Swizzle>) -> Self {
        let effort = Effort::from(quality);
        let block = BlockParameters::new(format, &effort, swizzle);
        Self {
            block,
            weights: swizzle.map_or([1; 3], compute_weights),
            alpha_block: alpha_block as u32,
            index_channel: block.get_disk_channels().map_or(0, |[x, y]| if x == ALPHA { y } else { x }) as u32,
            bc1_seed_count: effort.bc1_seed_count,
            padding: [0; 2],
            bc4_seeds: seeds::BC4,
            bc1_seeds: seeds::BC1,
        }
    }
}

/// The error weights of red, green and blue. Constant channels and redundant copies of a component get 0.
fn compute_weights(swizzle: Swizzle) -> [i32; 3] {
    let mut weights = [0; 3];
    for (component, weight) in ERROR_WEIGHTS {
        if let Some(channel) = find_channel(swizzle, component, 3) {
            weights[channel] = weight;
        }
    }
    weights
}

impl BlockEncoder for CompressColour {
    #[inline(always)]
    fn fit_palettes<S: Simd>(&self, simd: S, codes: &[Texels<S>; 4], palettes: &mut [Palette<S>; 4]) {
        if self.alpha_block == ALPHA_EXPLICIT {
            palettes[ALPHA] = bc4::quantise_explicit_alpha(simd, &codes[ALPHA]);
        } else if self.alpha_block == ALPHA_INTERPOLATED {
            let seeds = self.block.select_bc4_seeds(&self.bc4_seeds);
            bc4::fit_palettes::<S, 1>(simd, &codes[ALPHA..], seeds, &mut palettes[ALPHA..]);
            if self.block.allows_extremes[ALPHA] != 0 {
                bc4::try_extremes(simd, &codes[ALPHA], seeds, &mut palettes[ALPHA]);
            }
        }
        bc1::fit_palettes(simd, codes, self.weights, &self.bc1_seeds[..self.bc1_seed_count as usize], palettes);
    }

    #[inline(always)]
    fn pack_subblock<S: Simd>(&self, palettes: &[Palette<S>; 4], subblock: usize) -> [S::i32s; 2] {
        if self.alpha_block == ALPHA_NONE || subblock == 1 {
            bc1::pack_block(palettes, self.index_channel as usize)
        } else if self.alpha_block == ALPHA_EXPLICIT {
            palettes[ALPHA].indices.pack_fields(4)
        } else {
            bc4::pack_block(&palettes[ALPHA])
        }
    }
}

impl Stage for CompressColour {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "compress_colour",
            sources: wgsl!(
                "codecs/texels",
                "codecs/palette",
                "codecs/bc1",
                "codecs/bc4",
                "codecs/unit_disk",
                "codecs/block",
                "codecs/compress_colour"
            ),
            access: AccessPattern::Area(WORKGROUP_SIZE),
        }
    }

    fn map_input_span(&self, _input: usize, _axis: usize, output: Span) -> Span {
        map_block_span(output)
    }

    fn estimate_cost_ns(&self) -> f64 {
        let alpha_ns = if self.alpha_block == ALPHA_INTERPOLATED { self.block.estimate_bc4_cost_ns() } else { 0.0 };
        15.0 + 3.0 * f64::from(self.bc1_seed_count) + alpha_ns
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, row: OutputRow) {
        self.block.encode_row(simd, self, row);
    }
}
