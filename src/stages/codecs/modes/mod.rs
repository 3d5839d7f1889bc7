//! The search that BC7 and UASTC share.
//!
//! A mode of either format stores one or two lines in colour space, with an index per texel on each. Two lines split
//! either the texels (subsets) or the channels (planes). A format lists its modes as data; the search fits each one
//! that suits a block's class, and keeps the one with the lowest error.

mod bits;
mod line;
mod partitions;
mod quantiser;
mod search;
mod seeds;

pub(super) use bits::BitWriter;
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use line::Endpoints;
pub(super) use line::LineFormat;
pub(super) use partitions::Partition;
pub(super) use quantiser::Quantiser;
use seeds::{SEED_COUNT, Seed, pack_seeds};

use super::block::find_channel;
use super::texels::Texels;
use crate::types::{Component, Quality, Swizzle};

/// Sets of block classes. A block is of the last of the first four kinds that applies, and is opaque or translucent.
pub(super) mod class {
    pub const COLOUR: u32 = 0b11;
    /// Red, green and blue are equal in each texel.
    pub const GREY: u32 = COLOUR << 2;
    /// x and y are 128 in every texel.
    pub const FLAT: u32 = COLOUR << 4;
    /// All texels are equal.
    pub const SOLID: u32 = COLOUR << 6;
    /// Alpha is 255 in every texel.
    pub const OPAQUE: u32 = 0b0101_0101;
    pub const TRANSLUCENT: u32 = OPAQUE << 1;
}

pub(super) const RGB: u32 = 0b0111;
pub(super) const RGBA: u32 = 0b1111;
/// In [`Mode::partition_rank`] and [`Mode::separate_channel`]: the mode does not split the block in that way.
pub(super) const NO_SPLIT: i32 = -1;
/// In [`Blocks::mode_index`]: no mode suits the block's class.
pub(super) const NO_MODE: i32 = -1;
const MAX_MODE_COUNT: usize = 24;

/// A way to store a block.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Mode {
    pub lines: [LineFormat; 2],
    /// The [`class`]es of blocks that try this mode.
    pub classes: u32,
    /// For two subsets: 0 selects the partition with the best estimate, 1 the second best, and so on.
    pub partition_rank: i32,
    /// For two planes: the channel of the second.
    pub separate_channel: i32,
    /// The mode's number in the format's specification.
    pub number: u32,
    /// The block's first `prefix_bit_count` bits.
    pub prefix: u32,
    pub prefix_bit_count: u32,
    /// The most codes by which a transcoder moves an endpoint.
    pub endpoint_tolerance: i32,
    /// The most 64ths by which a transcoder moves an interpolation weight.
    pub weight_tolerance: i32,
}

impl Mode {
    /// A mode with one line.
    pub fn new(number: u32, line: LineFormat, prefix: u32, prefix_bit_count: u32) -> Self {
        let lines = [line, LineFormat::zeroed()];
        let (partition_rank, separate_channel) = (NO_SPLIT, NO_SPLIT);
        Self { lines, partition_rank, separate_channel, number, prefix, prefix_bit_count, ..Self::zeroed() }
    }

    pub fn with_classes(self, classes: u32) -> Self {
        Self { classes, ..self }
    }

    pub fn with_subsets(self, partition_rank: i32) -> Self {
        Self { lines: [self.lines[0]; 2], partition_rank, ..self }
    }

    /// Moves `channel` to a second plane in the format `line`.
    pub fn with_plane(self, channel: usize, line: LineFormat) -> Self {
        let first_line = LineFormat { channels: self.lines[0].channels & !(1 << channel), ..self.lines[0] };
        let lines = [first_line, LineFormat { channels: 1 << channel, ..line }];
        Self { lines, separate_channel: channel as i32, ..self }
    }

    #[inline(always)]
    pub fn has_channel(&self, channel: usize) -> bool {
        self.lines[0].has_channel(channel) || self.lines[1].has_channel(channel)
    }

    /// The weighted squared error that a transcoder adds to a block by rounding its endpoints, averaged over the GPUs
    /// that need the rounding and those that do not.
    #[inline(always)]
    fn estimate_transcoding_error(&self, weights: [i32; 4]) -> i32 {
        3 * (self.endpoint_tolerance >> 1).pow(2) * weights.iter().sum::<i32>()
    }

    #[inline(always)]
    pub fn get_subset_count(&self) -> usize {
        if self.partition_rank == NO_SPLIT { 1 } else { 2 }
    }
}

/// Whether a second plane for `channel` can pay. The z of a normal follows from x and y, and has a low weight.
pub(super) fn is_plane_candidate(swizzle: Option<Swizzle>, channel: usize) -> bool {
    swizzle.is_some_and(|swizzle| match swizzle.components().get(channel) {
        None | Some(Component::Zero | Component::One) => false,
        Some(Component::Z) => !swizzle.contains(Component::X),
        Some(_) => true,
    })
}

/// The parameters of the search, without its tables.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SearchOptions {
    /// The weight of each channel's squared error, 1 to 8.
    pub weights: [i32; 4],
    /// One bit for each channel that holds x or y.
    xy_channels: u32,
    /// One bit for each channel that stays exact where it is 0 or 255 in a whole block: all but those of a normal.
    saturating_channels: u32,
    /// The number of seeds to try on each line.
    seed_count: u32,
    mode_count: u32,
    partition_count: u32,
    padding: [u32; 3],
}

impl SearchOptions {
    /// The counts of modes and partitions are 0.
    fn new(quality: Quality, swizzle: Option<Swizzle>) -> Self {
        let seed_count = match quality {
            Quality::Fast => 1,
            Quality::Normal => 4,
            Quality::Best => SEED_COUNT as u32,
        };
        let mut options = Self { weights: [1; 4], saturating_channels: RGBA, seed_count, ..Self::zeroed() };
        let is_normal_map = |swizzle: &Swizzle| swizzle.contains(Component::X) || swizzle.contains(Component::Y);
        let Some(swizzle) = swizzle.filter(is_normal_map) else { return options };
        for (channel, &component) in swizzle.components().iter().enumerate() {
            let is_xy = matches!(component, Component::X | Component::Y);
            options.xy_channels |= u32::from(is_xy) << channel;
            options.saturating_channels &= !(u32::from(is_xy || component == Component::Z) << channel);
            // Of several copies of a component, a shader reads one.
            if find_channel(swizzle, component, 4) == Some(channel) {
                options.weights[channel] = match component {
                    Component::X | Component::Y => 8,
                    Component::Height | Component::Alpha => 4,
                    Component::Z => 2,
                    _ => 1,
                };
            }
        }
        options
    }
}

/// The parameters of the search.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ModeSearch {
    pub options: SearchOptions,
    seeds: [[Seed; SEED_COUNT]; 3],
    partitions: [Partition; 64],
    modes: [Mode; MAX_MODE_COUNT],
}

/// The best encoding of one block per lane.
pub(super) struct Blocks<S: Simd> {
    /// An index into [`ModeSearch::list_modes`], or [`NO_MODE`].
    pub mode_index: S::i32s,
    partition_index: S::i32s,
    /// For each subset.
    endpoints: [Endpoints<S>; 2],
    /// For each line.
    indices: [Texels<S>; 2],
    /// With [`NO_MODE`], the input.
    pub decoded: [Texels<S>; 4],
    /// The most codes by which any decoder or transcoder differs from `decoded`.
    tolerance: S::i32s,
}

/// One lane of [`Blocks`].
pub(super) struct Block<'a> {
    pub mode: &'a Mode,
    pub partition_index: u32,
    pub partition: Partition,
    /// The level of each endpoint, by subset, channel, and first or last.
    pub levels: [[[u32; 2]; 4]; 2],
    /// For each line, four bits per texel. They are 0 outside a subset.
    pub indices: [u64; 2],
}

impl ModeSearch {
    /// `swizzle` is the channel layout of a normal map, or `None` for a grey map.
    pub fn new(
        modes: &[Mode],
        partitions: impl Iterator<Item = Partition>,
        quality: Quality,
        swizzle: Option<Swizzle>,
    ) -> Self {
        let options = SearchOptions { mode_count: modes.len() as u32, ..SearchOptions::new(quality, swizzle) };
        let mut search = Self { options, seeds: pack_seeds(), ..Self::zeroed() };
        search.modes[..modes.len()].copy_from_slice(modes);
        for partition in partitions {
            search.partitions[search.options.partition_count as usize] = partition;
            search.options.partition_count += 1;
        }
        search
    }

    #[inline(always)]
    pub fn list_modes(&self) -> &[Mode] {
        &self.modes[..self.options.mode_count as usize]
    }

    /// The CPU time for one opaque colour block, in nanoseconds.
    pub fn estimate_cost_ns(&self) -> f64 {
        let modes = self.list_modes().iter().filter(|mode| mode.classes & class::COLOUR & class::OPAQUE != 0);
        modes.count() as f64 * f64::from(60 + 30 * self.options.seed_count)
    }

    /// Calls `pack` with the index and the block of each lane that has a mode.
    #[inline(always)]
    pub fn visit_blocks<S: Simd>(&self, blocks: &Blocks<S>, mut pack: impl FnMut(usize, &Block)) {
        let index_words = [blocks.indices[0].pack_fields(4), blocks.indices[1].pack_fields(4)];
        for lane in 0..S::i32s::LEN {
            let Some(mode) = self.modes.get(blocks.mode_index[lane] as usize) else { continue };
            let partition_index = blocks.partition_index[lane] as u32;
            let is_split = mode.get_subset_count() == 2;
            let partition = if is_split { self.partitions[partition_index as usize] } else { Partition::NONE };
            let mut block = Block { mode, partition_index, partition, levels: [[[0; 2]; 4]; 2], indices: [0; 2] };
            let endpoints = blocks.endpoints.as_flattened().as_flattened();
            for (level, endpoint) in block.levels.as_flattened_mut().as_flattened_mut().iter_mut().zip(endpoints) {
                *level = endpoint[lane] as u32 >> 8;
            }
            for (indices, [top, bottom]) in block.indices.iter_mut().zip(&index_words) {
                *indices = u64::from(top[lane] as u32) | (u64::from(bottom[lane] as u32) << 32);
            }
            pack(lane, &block);
        }
    }
}
