//! What the codec stages share: channel routing, the search effort, the unit disk constraint and the loop over blocks.

use super::palette::Palette;
use super::seeds::{self, Seed};
use super::texels::Texels;
use super::unit_disk::{self, Axis};
use crate::stages::prelude::*;
use crate::types::{BlockFormat, Component, Quality, Swizzle};

/// The index of the alpha channel.
pub(super) const ALPHA: usize = 3;
/// Each invocation encodes one block.
pub(super) const WORKGROUP_SIZE: [u32; 2] = [8, 8];

/// In `sources`: a channel that is constant 0.
const SOURCE_ZERO: i32 = -1;
/// In `sources`: a channel that is constant 255.
const SOURCE_ONE: i32 = -2;
/// In `disk_channels`: the unit disk constraint is off.
const NO_CHANNEL: i32 = -1;

/// The search limits of a [`Quality`].
pub(super) struct Effort {
    pub bc4_seed_count: u32,
    pub bc1_seed_count: u32,
    pub shrink_limit: i32,
}

impl From<Quality> for Effort {
    fn from(quality: Quality) -> Self {
        match quality {
            Quality::Fast => Self { bc4_seed_count: 0, bc1_seed_count: 3, shrink_limit: 2 },
            Quality::Normal => Self { bc4_seed_count: 10, bc1_seed_count: 8, shrink_limit: 6 },
            Quality::Best => Self { bc4_seed_count: 64, bc1_seed_count: 32, shrink_limit: 28 },
        }
    }
}

/// The steps of [`BlockParameters::encode_row`] that differ between codec families.
pub(super) trait BlockEncoder {
    /// Fits a palette to each stored channel.
    fn fit_palettes<S: Simd>(&self, simd: S, codes: &[Texels<S>; 4], palettes: &mut [Palette<S>; 4]);

    /// Packs the two words of a 64-bit subblock. `subblock` is 0 or 1.
    fn pack_subblock<S: Simd>(&self, palettes: &[Palette<S>; 4], subblock: usize) -> [S::i32s; 2];
}

/// The 128 bits of each lane's block. No vector has more than 16 lanes of 32 bits.
pub(super) type PackedBlocks = [u128; 16];

/// Loads the blocks of one row.
struct BlockLoader<'a, S: Simd> {
    codes: [Texels<S>; 4],
    /// `None` for a constant channel.
    input_rows: [Option<[&'a [i32]; 4]>; 4],
}

impl<S: Simd> BlockLoader<'_, S> {
    #[inline(always)]
    fn load_codes(&mut self, simd: S, first_block: usize) -> &[Texels<S>; 4] {
        for (codes, input_rows) in self.codes.iter_mut().zip(&self.input_rows) {
            if let Some(input_rows) = input_rows {
                *codes = Texels::load(simd, input_rows, first_block);
            }
        }
        &self.codes
    }
}

/// The parameters that every codec stage has.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BlockParameters {
    /// For red, green, blue and alpha: the index of the input channel, [`SOURCE_ZERO`] or [`SOURCE_ONE`].
    pub sources: [i32; 4],
    /// 1 for each channel that may use BC4's fixed palette entries, 0 and 255.
    pub allows_extremes: [u32; 4],
    /// The channels of x and y if they must stay in the unit disk, otherwise [`NO_CHANNEL`].
    disk_channels: [i32; 2],
    /// The bits per endpoint of those two channels.
    disk_endpoint_bits: [u32; 2],
    /// The endpoint shrink, in 1/128, at which the search stops for a block that already has a solution in the disk.
    pub shrink_limit: i32,
    /// The number of stored channels.
    pub channel_count: u32,
    /// The number of 64-bit subblocks in a block.
    subblock_count: u32,
    /// The number of BC4 seeds to try. 0 selects a single, cheaper fit.
    pub bc4_seed_count: u32,
}

impl BlockParameters {
    /// `swizzle` is the channel layout of a normal map, or `None` for a grey map.
    pub fn new(format: BlockFormat, effort: &Effort, swizzle: Option<Swizzle>) -> Self {
        let endpoint_bits = format.endpoint_bits();
        let has_five_step_seed = seeds::BC4[..effort.bc4_seed_count as usize].iter().any(|seed| seed.step_count() == 5);
        let mut parameters = Self {
            sources: [0, 0, 0, SOURCE_ONE],
            allows_extremes: endpoint_bits.map(|bits| u32::from(bits == 8 && has_five_step_seed)),
            disk_channels: [NO_CHANNEL; 2],
            disk_endpoint_bits: [0; 2],
            shrink_limit: effort.shrink_limit,
            channel_count: format.channel_count() as u32,
            subblock_count: format.block_bytes() as u32 / 8,
            bc4_seed_count: effort.bc4_seed_count,
        };
        let Some(swizzle) = swizzle else { return parameters };

        parameters.sources = match swizzle.components().len() {
            ..=2 => [0, 1, SOURCE_ZERO, SOURCE_ONE],
            3 => [0, 1, 2, SOURCE_ONE],
            _ => [0, 1, 2, 3],
        };
        let normal_channels = [Component::X, Component::Y, Component::Z]
            .map(|component| find_channel(swizzle, component, format.channel_count()));
        if let [Some(x), Some(y), None] = normal_channels {
            parameters.disk_channels = [x as i32, y as i32];
            parameters.disk_endpoint_bits = [endpoint_bits[x], endpoint_bits[y]];
            // No point of the disk has a coordinate that decodes to 0 or 255.
            (parameters.allows_extremes[x], parameters.allows_extremes[y]) = (0, 0);
        }
        parameters
    }

    /// The channels of x and y, if the unit disk constraint is on.
    #[inline(always)]
    pub fn get_disk_channels(&self) -> Option<[usize; 2]> {
        let [x, y] = self.disk_channels;
        if x == NO_CHANNEL { None } else { Some([x as usize, y as usize]) }
    }

    /// The prefix of `seeds` that the BC4 search tries.
    #[inline(always)]
    pub fn select_bc4_seeds<'a>(&self, seeds: &'a [Seed; 64]) -> &'a [Seed] {
        &seeds[..self.bc4_seed_count as usize]
    }

    /// The CPU time to fit one BC4 subblock, in nanoseconds.
    pub fn estimate_bc4_cost_ns(&self) -> f64 {
        2.5 + 0.7 * f64::from(self.bc4_seed_count)
    }

    #[inline(always)]
    fn create_loader<'a, S: Simd>(&self, simd: S, row: &OutputRow<'a>) -> BlockLoader<'a, S> {
        let mut codes = [Texels::splat(simd, 0); 4];
        let mut input_rows = [None; 4];
        for (channel, &source) in self.sources[..self.channel_count as usize].iter().enumerate() {
            match source {
                SOURCE_ZERO => {}
                SOURCE_ONE => codes[channel] = Texels::splat(simd, 255),
                _ => input_rows[channel] = Some([0, 1, 2, 3].map(|y| row.inputs[0].get_values(y, source as usize))),
            }
        }
        BlockLoader { codes, input_rows }
    }

    /// Encodes part of a row of 128-bit blocks. `encode` takes one block per lane and the lanes that are inside the row.
    #[inline(always)]
    pub fn encode_packed_row<S: Simd>(
        &self,
        simd: S,
        row: OutputRow,
        encode: impl Fn(&[Texels<S>; 4], S::mask32s) -> PackedBlocks,
    ) {
        let mut loader = self.create_loader(simd, &row);
        let lane_indices = S::i32s::from_fn(simd, |lane| lane as i32);
        for first_block in (0..row.texel_count).step_by(S::i32s::LEN) {
            let is_in_row = lane_indices.simd_lt((row.texel_count - first_block) as i32);
            let blocks = encode(loader.load_codes(simd, first_block), is_in_row);
            for channel in 0..4 {
                let words = &mut row.output.channel_mut(channel)[row.offset + first_block..][..S::i32s::LEN];
                for (word, block) in words.iter_mut().zip(blocks) {
                    *word = (block >> (32 * channel)) as i32;
                }
            }
        }
    }

    /// Encodes part of a row of blocks, one block per lane.
    #[inline(always)]
    pub fn encode_row<S: Simd>(&self, simd: S, encoder: &impl BlockEncoder, row: OutputRow) {
        let mut loader = self.create_loader(simd, &row);
        let lane_indices = S::i32s::from_fn(simd, |lane| lane as i32);
        let mut palettes = [Palette::new(simd, 0, 0, 0); 4];
        for first_block in (0..row.texel_count).step_by(S::i32s::LEN) {
            let codes = loader.load_codes(simd, first_block);
            encoder.fit_palettes(simd, codes, &mut palettes);
            if let Some(channels) = self.get_disk_channels() {
                let is_in_row = lane_indices.simd_lt((row.texel_count - first_block) as i32);
                self.constrain_to_disk::<S>(channels, is_in_row, codes, &mut palettes);
            }
            for subblock in 0..self.subblock_count as usize {
                for (channel, word) in (2 * subblock..).zip(encoder.pack_subblock(&palettes, subblock)) {
                    word.store_slice(&mut row.output.channel_mut(channel)[row.offset + first_block..][..S::i32s::LEN]);
                }
            }
        }
    }

    /// Constrains the channels `x` and `y` to the unit disk, in the lanes that `is_active` selects.
    #[inline(always)]
    fn constrain_to_disk<S: Simd>(
        &self,
        [x, y]: [usize; 2],
        is_active: S::mask32s,
        codes: &[Texels<S>; 4],
        palettes: &mut [Palette<S>; 4],
    ) {
        let bits = self.disk_endpoint_bits;
        let may_exceed = is_active & unit_disk::may_exceed([&palettes[x], &palettes[y]], bits);
        if may_exceed.any_true() {
            let axes =
                [Axis { codes: &codes[x], endpoint_bits: bits[X] }, Axis { codes: &codes[y], endpoint_bits: bits[Y] }];
            let mut pair = [palettes[x], palettes[y]];
            unit_disk::constrain_palettes(is_active.token(), &axes, self.shrink_limit, may_exceed, &mut pair);
            [palettes[x], palettes[y]] = pair;
        }
    }
}

/// The texel columns or rows that a span of blocks covers.
pub(super) fn map_block_span(blocks: Span) -> Span {
    Span::new(4 * blocks.start, 4 * blocks.end)
}

/// The channel, among the first `channel_count`, from which a shader reads `component`. If it has several copies, as
/// in `yyyx`, that is the channel with the most bits.
pub(super) fn find_channel(swizzle: Swizzle, component: Component, channel_count: usize) -> Option<usize> {
    let has_component = |&channel: &usize| swizzle.components().get(channel) == Some(&component);
    [ALPHA, 1, 0, 2].into_iter().filter(|&channel| channel < channel_count).find(has_component)
}
