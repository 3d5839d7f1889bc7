//! The modes of UASTC LDR 4×4 that the encoder uses, and their bit layouts.

use fearless_simd::prelude::*;

use super::block::{ALPHA, PackedBlocks};
use super::modes::class::{COLOUR, FLAT, GREY, OPAQUE, TRANSLUCENT};
use super::modes::{
    BitWriter, Block, Blocks, LineFormat, Mode, ModeSearch, NO_MODE, NO_SPLIT, Quantiser, RGB, RGBA, is_plane_candidate,
};
use super::uastc_hints::{HintSearch, search_alpha_hint, search_etc1_hints, search_solid_etc1_hints};
use crate::types::{Quality, Swizzle};

/// Luminance, which is taken from green, and alpha.
const LA: u32 = 0b1010;
/// The 5-bit code of mode 8, which stores one colour.
const SOLID_PREFIX: u128 = 0x17;

/// Whether the mode has the second BC1 hint and the ETC1 bias.
#[inline(always)]
fn has_all_hints(mode: &Mode) -> bool {
    !matches!(mode.number, 10..=12)
}

fn create_mode(number: u32) -> Mode {
    let (code, code_bit_count, channels, level_count, index_bits) = match number {
        0 => (0x01, 4, RGB, 192, 4),
        1 => (0x35, 6, RGB, 256, 2),
        4 => (0x13, 5, RGB, 40, 2),
        5 => (0x0b, 5, RGB, 256, 3),
        6 => (0x1b, 5, RGB, 160, 2),
        9 => (0x0f, 5, RGBA, 16, 2),
        10 => (0x02, 3, RGBA, 48, 4),
        11 => (0x00, 2, RGBA, 48, 2),
        12 => (0x06, 3, RGBA, 192, 3),
        14 => (0x0d, 5, RGBA, 256, 2),
        15 => (0x05, 7, LA, 256, 4),
        16 => (0x15, 6, LA, 256, 2),
        17 => (0x25, 6, LA, 256, 2),
        _ => unreachable!("UASTC mode {number} is not used"),
    };
    let line =
        LineFormat { quantiser: Quantiser::new(level_count), channels, index_bits, parities: 0, has_astc_weights: 1 };
    let mut mode = Mode::new(number, line, code, code_bit_count + 1);
    // The BC1 hints follow the code. The first lets a transcoder reuse the endpoints, which are not fitted to BC1's
    // precision. The second lets it reuse the indices, which suits a mode with one line for all of the colour.
    if has_all_hints(&mode) {
        mode.prefix |= u32::from(matches!(number, 0 | 1 | 5 | 17)) << mode.prefix_bit_count;
        mode.prefix_bit_count += 1;
    }
    // In BC7, two subsets with alpha have 5 bits and a p-bit. The other modes have 7 or 8 bits.
    mode.endpoint_tolerance = if matches!(number, 9 | 16) { 5 } else { 1 };
    mode.weight_tolerance = i32::from(index_bits > 2);
    mode
}

fn create_dual_plane_mode(number: u32, channel: usize) -> Mode {
    let mode = create_mode(number);
    mode.with_plane(channel, mode.lines[0])
}

/// The modes to try. A solid block has none.
pub(super) fn list_modes(quality: Quality, swizzle: Option<Swizzle>) -> Vec<Mode> {
    let (opaque, translucent) = (COLOUR & OPAQUE, COLOUR & TRANSLUCENT);
    let (partition_count, normal, best) = match quality {
        Quality::Fast => (0, 0, 0),
        Quality::Normal => (1, !0, 0),
        Quality::Best => (4, !0, !0),
    };
    let mut modes = vec![
        // First, so that it wins a tie: its weights are the same in BC7. It suits a map that was decoded from BC1.
        create_mode(1).with_classes(opaque & normal),
        create_mode(0).with_classes(opaque),
        // Only 8-bit endpoints on one line keep 128 exact in BC7 too.
        create_mode(5).with_classes((FLAT & OPAQUE) | (opaque & normal)),
        create_mode(14).with_classes((FLAT & TRANSLUCENT) | (translucent & best)),
        create_mode(12).with_classes(translucent),
        create_mode(10).with_classes(translucent & normal),
        create_mode(15).with_classes(GREY),
        create_dual_plane_mode(17, ALPHA).with_classes(GREY & TRANSLUCENT),
    ];
    for channel in (0..4).filter(|&channel| is_plane_candidate(swizzle, channel)) {
        modes.extend((channel != ALPHA).then(|| create_dual_plane_mode(6, channel).with_classes(opaque)));
        modes.push(create_dual_plane_mode(11, channel).with_classes(translucent));
    }
    for rank in 0..partition_count {
        modes.push(create_mode(4).with_subsets(rank).with_classes(opaque));
        modes.push(create_mode(16).with_subsets(rank).with_classes(GREY & TRANSLUCENT));
        modes.extend((rank == 0).then(|| create_mode(9).with_subsets(rank).with_classes(translucent)));
    }
    modes.retain(|mode| mode.classes != 0);
    modes
}

/// Adds the transcoding hints to each block, and packs it.
#[inline(always)]
pub(super) fn pack_blocks<S: Simd>(
    simd: S,
    search: &ModeSearch,
    hints: &HintSearch,
    blocks: &Blocks<S>,
) -> PackedBlocks {
    let (mut packed, decoded) = (PackedBlocks::default(), &blocks.decoded);
    let is_solid = blocks.mode_index.simd_eq(NO_MODE);
    if is_solid.any_true() {
        let [red, green, blue, alpha] = [decoded[0].get(0), decoded[1].get(0), decoded[2].get(0), decoded[3].get(0)];
        let colour = red | (green << 8) | (blue << 16) | (alpha << 24);
        let etc1_hints = search_solid_etc1_hints(simd, hints, [red, green, blue]);
        for (lane, bits) in packed[..S::i32s::LEN].iter_mut().enumerate() {
            *bits = SOLID_PREFIX | (u128::from(colour[lane] as u32) << 5) | ((etc1_hints[lane] as u128) << 37);
        }
    }
    if !is_solid.all_true() {
        let mut has_bias = is_solid;
        for (mode_index, _) in search.list_modes().iter().enumerate().filter(|(_, mode)| has_all_hints(mode)) {
            has_bias |= blocks.mode_index.simd_eq(mode_index as i32);
        }
        let etc1_hints = search_etc1_hints(simd, hints, decoded, has_bias);
        let alpha_hint = search_alpha_hint(simd, hints, &decoded[ALPHA]);
        search.visit_blocks(blocks, |lane, block| {
            packed[lane] = pack_block(block, etc1_hints[lane] as u32, alpha_hint[lane] as u32);
        });
    }
    packed
}

/// `etc1_hints` has 8 bits, or 13 with the bias. `alpha_hint` has 8 bits.
fn pack_block(block: &Block, etc1_hints: u32, alpha_hint: u32) -> u128 {
    let (mode, mut writer) = (block.mode, BitWriter::default());
    let subsets = &block.levels[..mode.get_subset_count()];
    writer.write(mode.prefix, mode.prefix_bit_count);
    writer.write(etc1_hints, if has_all_hints(mode) { 13 } else { 8 });
    if mode.has_channel(ALPHA) {
        writer.write(alpha_hint, 8);
    }
    if subsets.len() == 2 {
        writer.write(block.partition_index, 5);
    } else if mode.separate_channel != NO_SPLIT && mode.has_channel(0) {
        writer.write(mode.separate_channel as u32, 2);
    }

    // The digits of all endpoints come first, in bundles: five of base 3 in 8 bits, or three of base 5 in 7 bits.
    let quantiser = &mode.lines[0].quantiser;
    let (bundle_size, bundle_bit_count) = match quantiser.radix {
        3 => (5, 8),
        5 => (3, 7),
        _ => (16, 0),
    };
    let (mut bundle, mut multiplier, mut digit_count) = (0, 1, 0u32);
    let (mut plain_bits, mut plain_bit_count) = (0, 0);
    for levels in subsets {
        for channel in (0..4).filter(|&channel| mode.has_channel(channel)) {
            for level in levels[channel] {
                let (digit, bits) = quantiser.split_level(level);
                plain_bits |= u64::from(bits) << plain_bit_count;
                plain_bit_count += quantiser.bit_count;
                (bundle, multiplier) = (bundle + digit * multiplier, multiplier * quantiser.radix);
                digit_count += 1;
                if digit_count == bundle_size {
                    writer.write(bundle, bundle_bit_count);
                    (bundle, multiplier, digit_count) = (0, 1, 0);
                }
            }
        }
    }
    writer.write(bundle, (digit_count * bundle_bit_count).div_ceil(bundle_size));
    writer.write(plain_bits, plain_bit_count);

    if mode.separate_channel == NO_SPLIT {
        writer.write_plane(block.indices[0] | block.indices[1], mode.lines[0].index_bits, block.partition);
    } else {
        // The two planes are interleaved, with two bits each.
        writer.write_indices(block.indices[0] | (block.indices[1] << 2), 4, [1, 3]);
    }
    writer.into_bits()
}
