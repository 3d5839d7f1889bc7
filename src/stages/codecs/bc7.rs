//! The modes of BC7 that the encoder uses, and their bit layouts. It omits modes 0 and 2, which have three subsets.

use fearless_simd::Simd;

use super::block::{ALPHA, PackedBlocks};
use super::modes::class::{COLOUR, FLAT, GREY, OPAQUE, SOLID, TRANSLUCENT};
use super::modes::{
    BitWriter, Block, Blocks, LineFormat, Mode, ModeSearch, NO_SPLIT, Quantiser, RGB, RGBA, is_plane_candidate,
};
use crate::types::{Quality, Swizzle};

/// Values of [`LineFormat::parities`].
const NO_P_BITS: u32 = 0;
const UNIQUE_P_BITS: u32 = 0b1111;
const SHARED_P_BIT: u32 = 0b1001;
/// The only p-bits with which alpha can be 255.
const OPAQUE_P_BITS: u32 = 0b1000;

/// `endpoint_bits` includes a p-bit.
fn create_line(channels: u32, endpoint_bits: u32, index_bits: u32, parities: u32) -> LineFormat {
    LineFormat { quantiser: Quantiser::new(1 << endpoint_bits), channels, index_bits, parities, has_astc_weights: 0 }
}

fn create_mode(number: u32, line: LineFormat) -> Mode {
    Mode::new(number, line, 1 << number, number + 1)
}

/// Mode 4 or 5, whose rotation field swaps `channel` with alpha. `index_bits` are those of each plane.
fn create_dual_plane_mode(channel: usize, index_bits: [u32; 2]) -> Mode {
    let (number, endpoint_bits) = if index_bits == [2, 2] { (5, [7, 8]) } else { (4, [5, 6]) };
    let [colour, scalar] = [0, 1].map(|plane| create_line(RGBA, endpoint_bits[plane], index_bits[plane], NO_P_BITS));
    let (rotation, index_selection) = ((channel as u32 + 1) % 4, index_bits[0] - 2);
    let prefix = (1 << number) | (rotation << (number + 1)) | (index_selection << 7);
    Mode::new(number, colour, prefix, 8).with_plane(channel, scalar)
}

/// The modes to try.
pub(super) fn list_modes(quality: Quality, swizzle: Option<Swizzle>) -> Vec<Mode> {
    let mut modes = Vec::new();
    // Mode 5 represents every solid colour, and a flat normal beside one varying channel. Grey stays grey in one plane.
    for channel in [ALPHA, 0, 1, 2] {
        let colour = if is_plane_candidate(swizzle, channel) { COLOUR } else { 0 };
        let (classes, solid) = if channel == ALPHA { ((colour | GREY) & TRANSLUCENT, SOLID) } else { (colour, 0) };
        modes.push(create_dual_plane_mode(channel, [2, 2]).with_classes(classes | solid | FLAT));
        modes.push(create_dual_plane_mode(channel, [2, 3]).with_classes(classes));
        // With x and y, this is nearly the mode above with the other one of them in the second plane.
        if channel == ALPHA || quality == Quality::Best {
            modes.push(create_dual_plane_mode(channel, [3, 2]).with_classes(classes));
        }
    }
    for (parities, opacity) in [(OPAQUE_P_BITS, OPAQUE), (UNIQUE_P_BITS, TRANSLUCENT)] {
        modes.push(create_mode(6, create_line(RGBA, 8, 4, parities)).with_classes(opacity & !SOLID));
    }
    let partition_count = match quality {
        Quality::Fast => 0,
        Quality::Normal => 1,
        Quality::Best => 3,
    };
    for rank in 0..partition_count {
        modes.extend(
            [
                (create_mode(1, create_line(RGB, 7, 3, SHARED_P_BIT)), OPAQUE),
                (create_mode(3, create_line(RGB, 8, 2, UNIQUE_P_BITS)), OPAQUE),
                (create_mode(7, create_line(RGBA, 6, 2, UNIQUE_P_BITS)), TRANSLUCENT),
            ]
            .map(|(mode, opacity)| mode.with_subsets(rank).with_classes((COLOUR | GREY) & opacity)),
        );
    }
    modes.retain(|mode| mode.classes != 0);
    modes
}

#[inline(always)]
pub(super) fn pack_blocks<S: Simd>(search: &ModeSearch, blocks: &Blocks<S>) -> PackedBlocks {
    let mut packed = PackedBlocks::default();
    search.visit_blocks(blocks, |lane, block| packed[lane] = pack_block(block));
    packed
}

fn pack_block(block: &Block) -> u128 {
    let (mode, mut writer) = (block.mode, BitWriter::default());
    let subsets = &block.levels[..mode.get_subset_count()];
    let (has_planes, parities) = (mode.separate_channel != NO_SPLIT, mode.lines[0].parities);
    writer.write(mode.prefix, mode.prefix_bit_count);
    if subsets.len() == 2 {
        writer.write(block.partition_index, 6);
    }

    let mut channels = [0, 1, 2, ALPHA];
    if has_planes {
        channels.swap(mode.separate_channel as usize, ALPHA);
    }
    let p_bit_count = u32::from(parities != NO_P_BITS);
    for channel in channels.into_iter().filter(|&channel| mode.has_channel(channel)) {
        let line = &mode.lines[usize::from(channel as i32 == mode.separate_channel)];
        let bit_count = line.quantiser.bit_count - p_bit_count;
        for levels in subsets {
            let [first, last] = levels[channel];
            writer.write((first >> p_bit_count) | ((last >> p_bit_count) << bit_count), 2 * bit_count);
        }
    }
    for &[[first, last], ..] in subsets {
        match parities {
            NO_P_BITS => {}
            SHARED_P_BIT => writer.write(first & 1, 1),
            _ => writer.write((first & 1) | ((last & 1) << 1), 2),
        }
    }

    if has_planes {
        // The plane with two bits per index comes first.
        let first_plane = mode.lines[0].index_bits as usize - 2;
        for plane in [first_plane, 1 - first_plane] {
            writer.write_plane(block.indices[plane], mode.lines[plane].index_bits, block.partition);
        }
    } else {
        writer.write_plane(block.indices[0] | block.indices[1], mode.lines[0].index_bits, block.partition);
    }
    writer.into_bits()
}
