//! Conversions between the interleaved samples of images and the planar channels of stages.

use fearless_simd::prelude::*;

use crate::graph::{Pixels, Sink};
use crate::simd::{InstructionSet, vectorised};
use crate::stages::words::{PixelRow, read_channels, store_channels, write_groups};
use crate::stages::{ChunkedLine, LANES, RowBuffer, build_array};
use crate::types::{ChannelType, Span, Texel};

/// Calls `$function` with a texel's channel count and bytes per channel as const generics.
macro_rules! dispatch_layout {
    ($texel:expr, $instructions:expr, $function:ident $arguments:tt) => {
        dispatch_layout!($texel, $instructions, $function $arguments, 1 1, 2 1, 3 1, 4 1, 1 2, 2 2, 3 2, 4 2, 1 4, 2 4, 3 4, 4 4)
    };
    ($texel:expr, $instructions:expr, $function:ident $arguments:tt, $($channels:literal $bytes:literal),*) => {
        match ($texel.channels, $texel.channel_bytes()) {
            $(($channels, $bytes) => vectorised!($instructions, simd => $function::<_, $channels, $bytes>(simd, $arguments)),)*
            _ => unreachable!("a texel has one to four channels"),
        }
    };
}

/// Copies `columns` of row `y` of `pixels` to `row`, starting at `offset`.
pub(crate) fn unpack(
    instructions: InstructionSet,
    texel: Texel,
    pixels: &Pixels,
    (columns, y): (Span, i32),
    row: &mut RowBuffer,
    offset: usize,
) {
    let pixels = PixelRow { bytes: pixels.row(columns, y), stride: pixels.stride };
    dispatch_layout!(
        texel,
        instructions,
        deinterleave_channels(pixels, row, offset, texel.channel_type == ChannelType::I16)
    );
}

/// Copies `row`, starting at `offset`, to `columns` of row `y` of `sink`.
pub(crate) fn pack(
    instructions: InstructionSet,
    texel: Texel,
    row: &RowBuffer,
    offset: usize,
    sink: &mut Sink,
    (columns, y): (Span, i32),
) {
    let pixels = PixelRow { stride: sink.stride, bytes: sink.row(columns, y) };
    if texel.channel_type == ChannelType::Narrow {
        // Only the parity check reads such a plane back, so this is not vectorised.
        for (index, sample) in pixels.bytes.as_chunks_mut().0.iter_mut().enumerate() {
            *sample = row.narrow_channel(index % texel.channels)[offset + index / texel.channels].to_le_bytes();
        }
        return;
    }
    dispatch_layout!(texel, instructions, interleave_channels(row, offset, pixels));
}

#[inline(always)]
fn deinterleave_channels<S: Simd, const CHANNELS: usize, const CHANNEL_BYTES: usize>(
    simd: S,
    (pixels, row, offset, is_signed): (PixelRow<&[u8]>, &mut RowBuffer, usize, bool),
) {
    let mut channel_rows = row.channels_mut::<CHANNELS>(offset);
    read_channels::<S, CHANNELS, CHANNEL_BYTES>(
        simd,
        pixels,
        is_signed,
        #[inline(always)]
        |index, channels| {
            for (channel_row, channel) in channel_rows.iter_mut().zip(&channels) {
                channel.store_array(&mut channel_row.as_chunks_mut().0[index]);
            }
        },
    );
}

#[inline(always)]
fn interleave_channels<S: Simd, const CHANNELS: usize, const CHANNEL_BYTES: usize>(
    simd: S,
    (row, offset, pixels): (&RowBuffer, usize, PixelRow<&mut [u8]>),
) {
    let texel_count = pixels.bytes.len() / (CHANNELS * CHANNEL_BYTES);
    let channel_rows: [_; CHANNELS] = build_array(
        #[inline(always)]
        |channel| ChunkedLine::new(simd, &row.channel(channel)[offset..], texel_count),
    );
    write_groups(
        pixels,
        CHANNELS * CHANNEL_BYTES,
        LANES,
        #[inline(always)]
        |index, group| {
            // The mask drops the sign extension of a signed 16-bit channel.
            let channels: [_; CHANNELS] = build_array(
                #[inline(always)]
                |channel| channel_rows[channel].load(index * LANES) & if CHANNEL_BYTES == 2 { 0xffff } else { -1 },
            );
            store_channels(simd, &channels, CHANNEL_BYTES, group);
        },
    );
}
