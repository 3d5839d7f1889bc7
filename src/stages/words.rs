//! Loads and stores rows of interleaved image samples as vectors of 32-bit words.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x32, u8x64};

use super::fixed::shift_unsigned;
use super::{LANES, Lanes, build_array, is_single_register_vector};
use crate::simd::prefetch;

const CACHE_LINE_BYTES: usize = 64;
/// The buffer size for the tail of a row: at most two groups of 12-byte texels, or one of 16-byte texels.
const TAIL_BYTES: usize = 12 * LANES + count_touched_bytes(12, LANES);

/// A segment of one image row.
#[derive(Clone, Copy, Default)]
pub(crate) struct PixelRow<B> {
    pub bytes: B,
    /// The image's row stride, in bytes.
    pub stride: usize,
}

/// Prefetches a later group. Images exceed the cache, and the hardware prefetcher loses the stream while the stages
/// run. A long row may be split into tiles, so in that case the group in the next row is prefetched.
#[inline(always)]
fn prefetch_ahead(group: &[u8], group_bytes: usize, stride: usize) {
    let distance_bytes = if stride > 4096 { stride } else { 6144 };
    for line in 0..group_bytes.div_ceil(CACHE_LINE_BYTES) {
        prefetch(group, distance_bytes + line * CACHE_LINE_BYTES);
    }
}

/// The number of bytes that whole-vector loads and stores of a group of `texel_count` texels may access.
const fn count_touched_bytes(texel_bytes: usize, texel_count: usize) -> usize {
    texel_bytes * texel_count + if texel_bytes.is_power_of_two() { 0 } else { 16 }
}

/// Calls `read` with the index and the bytes of each group of `texel_count` texels, in order. The final groups are
/// zero-padded.
#[inline(always)]
pub(crate) fn read_groups(
    PixelRow { bytes, stride }: PixelRow<&[u8]>,
    texel_bytes: usize,
    texel_count: usize,
    mut read: impl FnMut(usize, &[u8]),
) {
    let (group_bytes, touched_bytes) = (texel_bytes * texel_count, count_touched_bytes(texel_bytes, texel_count));
    let (full_group_count, mut tail) =
        ((bytes.len() + group_bytes).saturating_sub(touched_bytes) / group_bytes, [0; TAIL_BYTES]);
    let remainder = &bytes[full_group_count * group_bytes..];
    tail[..remainder.len()].copy_from_slice(remainder);
    for (first_index, bytes, group_count) in
        [(0, bytes, full_group_count), (full_group_count, &tail, remainder.len().div_ceil(group_bytes))]
    {
        for index in 0..group_count {
            let group = &bytes[index * group_bytes..][..touched_bytes];
            prefetch_ahead(group, group_bytes, stride);
            read(first_index + index, group);
        }
    }
}

/// Like [`read_groups`], for writing. `write` may leave arbitrary bytes after its group.
#[inline(always)]
pub(crate) fn write_groups(
    PixelRow { bytes, stride }: PixelRow<&mut [u8]>,
    texel_bytes: usize,
    texel_count: usize,
    mut write: impl FnMut(usize, &mut [u8]),
) {
    let (group_bytes, touched_bytes) = (texel_bytes * texel_count, count_touched_bytes(texel_bytes, texel_count));
    let (full_group_count, mut tail) =
        ((bytes.len() + group_bytes).saturating_sub(touched_bytes) / group_bytes, [0; TAIL_BYTES]);
    let remainder_bytes = bytes.len() - full_group_count * group_bytes;
    for (first_index, bytes, group_count) in
        [(0, &mut *bytes, full_group_count), (full_group_count, &mut tail, remainder_bytes.div_ceil(group_bytes))]
    {
        for index in 0..group_count {
            let group = &mut bytes[index * group_bytes..][..touched_bytes];
            prefetch_ahead(group, group_bytes, stride);
            write(first_index + index, group);
        }
    }
    bytes[full_group_count * group_bytes..].copy_from_slice(&tail[..remainder_bytes]);
}

/// Calls `read` with the index and the channels of each group of [`LANES`] texels. `is_signed` applies only to 16-bit
/// samples.
#[inline(always)]
pub(crate) fn read_channels<S: Simd, const CHANNELS: usize, const CHANNEL_BYTES: usize>(
    simd: S,
    pixels: PixelRow<&[u8]>,
    is_signed: bool,
    mut read: impl FnMut(usize, [Lanes<S>; CHANNELS]),
) {
    read_groups(
        pixels,
        CHANNELS * CHANNEL_BYTES,
        LANES,
        #[inline(always)]
        |index, group| {
            let (words, bits) = (load_words(simd, group, CHANNELS * CHANNEL_BYTES), 8 * CHANNEL_BYTES as u32);
            let channels = build_array(
                #[inline(always)]
                |channel| {
                    let left_aligned =
                        words[channel * CHANNEL_BYTES / 4] << (32 - bits - (channel * CHANNEL_BYTES % 4 * 8) as u32);
                    if CHANNEL_BYTES == 2 && is_signed {
                        left_aligned >> 16
                    } else {
                        shift_unsigned(left_aligned, 32 - bits)
                    }
                },
            );
            read(index, channels);
        },
    );
}

/// Interleaves the channels of [`LANES`] texels into `group`. Each value must fit in `channel_bytes` bytes.
#[inline(always)]
pub(crate) fn store_channels<S: Simd>(simd: S, channels: &[Lanes<S>], channel_bytes: usize, group: &mut [u8]) {
    let mut words = [Lanes::splat(simd, 0); 4];
    for (index, &channel) in channels.iter().enumerate() {
        words[index * channel_bytes / 4] |= channel << (index * channel_bytes % 4 * 8) as u32;
    }
    store_words(simd, words, group, channels.len() * channel_bytes);
}

/// Byte shuffles between texels of three channels and of four, for channels of 1, 2 and 4 bytes.
const PAD_SHUFFLES: [[u8; 64]; 3] =
    [build_stride_shuffle(3, 4), build_stride_shuffle(6, 8), build_stride_shuffle(12, 16)];
const PACK_SHUFFLES: [[u8; 64]; 3] =
    [build_stride_shuffle(4, 3), build_stride_shuffle(8, 6), build_stride_shuffle(16, 12)];

/// The byte shuffle that changes the texel stride from `source_stride` to `target_stride` bytes.
const fn build_stride_shuffle(source_stride: usize, target_stride: usize) -> [u8; 64] {
    let (mut sources, mut byte) = ([0; 64], 0);
    while byte < 64 {
        sources[byte] = ((byte / target_stride * source_stride + byte % target_stride) % 64) as u8;
        byte += 1;
    }
    sources
}

/// The first, second, third and fourth little-endian word of each of [`LANES`] texels. Bytes past a texel's end are
/// arbitrary.
#[inline(always)]
pub(crate) fn load_words<S: Simd>(simd: S, group: &[u8], texel_bytes: usize) -> [Lanes<S>; 4] {
    match texel_bytes.next_power_of_two() {
        1 => [Lanes::from_fn(simd, |lane| group[lane].into()); 4],
        2 => [Lanes::from_fn(simd, |lane| u16::from_le_bytes([group[2 * lane], group[2 * lane + 1]]).into()); 4],
        4 => [load_padded(simd, group, texel_bytes, 0); 4],
        8 => {
            let (first, second) =
                load_padded(simd, group, texel_bytes, 0).deinterleave(load_padded(simd, group, texel_bytes, 1));
            [first, second, first, second]
        }
        _ => {
            let [a, b, c, d] = build_array(
                #[inline(always)]
                |index| load_padded(simd, group, texel_bytes, index),
            );
            let (left, right) = (a.deinterleave(b), c.deinterleave(d));
            let ((first, third), (second, fourth)) = (left.0.deinterleave(right.0), left.1.deinterleave(right.1));
            [first, second, third, fourth]
        }
    }
}

/// Loads vector `index` of a group. Three-channel texels are padded to a power-of-two stride.
#[inline(always)]
fn load_padded<S: Simd>(simd: S, group: &[u8], texel_bytes: usize, index: usize) -> Lanes<S> {
    let padded_bytes = texel_bytes.next_power_of_two();
    let group = &group[index * 64 / padded_bytes * texel_bytes..][..64];
    let (bytes, shuffle) = (u8x64::from_slice(simd, group), &PAD_SHUFFLES[padded_bytes / 8]);
    if padded_bytes == texel_bytes {
        return bytes.bitcast();
    }
    if is_single_register_vector::<S>() {
        return bytes.swizzle_dyn(u8x64::load_array_ref(simd, shuffle)).bitcast();
    }
    let [a, b, c, d] = build_array(
        #[inline(always)]
        |block| u8x16::from_slice(simd, &group[12 * block..][..16]),
    );
    a.combine(b).combine(c.combine(d)).swizzle_dyn_within_blocks(splat_first_block(simd, shuffle)).bitcast()
}

/// Repeats the first 16 bytes of `shuffle` in each block. Without a 64-byte shuffle instruction, moving 12 bytes within
/// each 16-byte block is cheaper.
#[inline(always)]
fn splat_first_block<S: Simd>(simd: S, shuffle: &[u8; 64]) -> u8x64<S> {
    u8x64::block_splat(u8x16::from_slice(simd, &shuffle[..16]) & 15)
}

/// The inverse of [`load_words`]. It writes arbitrary bytes after the last texel, up to [`count_touched_bytes`].
#[inline(always)]
pub(crate) fn store_words<S: Simd>(simd: S, words: [Lanes<S>; 4], group: &mut [u8], texel_bytes: usize) {
    let vectors = match texel_bytes {
        1 | 2 => {
            let (left, right) = words[0].cast_unsigned().split();
            let halves = left.narrow(right);
            if texel_bytes == 2 {
                return halves.bitcast::<u8x32<S>>().store_slice(group);
            }
            let (left, right) = halves.split();
            return left.narrow(right).store_slice(group);
        }
        3 | 4 => words,
        6 | 8 => {
            let (left, right) = words[0].interleave(words[1]);
            [left, right, left, right]
        }
        _ => {
            let (even, odd) = (words[0].interleave(words[2]), words[1].interleave(words[3]));
            let (left, right) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
            [left.0, left.1, right.0, right.1]
        }
    };
    // Texels now have a power-of-two stride. Three-channel texels are packed to remove the padding.
    let padded_bytes = texel_bytes.next_power_of_two();
    for (index, vector) in vectors.iter().take(padded_bytes / 4).enumerate() {
        let (bytes, shuffle) = (vector.bitcast::<u8x64<S>>(), &PACK_SHUFFLES[padded_bytes / 8]);
        let group = &mut group[index * 64 / padded_bytes * texel_bytes..][..64];
        if padded_bytes == texel_bytes {
            bytes.store_slice(group);
        } else if is_single_register_vector::<S>() {
            bytes.swizzle_dyn(u8x64::load_array_ref(simd, shuffle)).store_slice(group);
        } else {
            let (left, right) = bytes.swizzle_dyn_within_blocks(splat_first_block(simd, shuffle)).split();
            let (left, right) = (left.split(), right.split());
            for (index, block) in [left.0, left.1, right.0, right.1].iter().enumerate() {
                block.store_slice(&mut group[12 * index..][..16]);
            }
        }
    }
}
