//! The input and output rows of a stage's CPU implementation.
//!
//! Channels are planar. Every line (one channel of one row) is padded, so a stage processes whole vectors and needs no
//! remainder loop. The padding holds arbitrary values, on which a stage must neither panic nor hang.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{i32x16, prelude::*};

use super::words::PixelRow;

/// Texels per SIMD vector.
pub(crate) const LANES: usize = 16;
/// Values that may be read or written past the end of any line.
const LINE_PADDING: usize = 16 * LANES;

/// One channel of [`LANES`] adjacent texels. Arithmetic wraps, as in WGSL.
pub(crate) type Lanes<S> = i32x16<S>;

/// Whether [`Lanes`] fit one vector register.
pub(crate) const fn is_single_register_vector<S: Simd>() -> bool {
    <S::i32s as SimdBase<S>>::LEN == LANES
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([i32; LANES]);

/// The channels of one row. Each is aligned to a cache line and followed by [`LINE_PADDING`] values.
#[derive(Clone, Default)]
pub(crate) struct RowBuffer {
    cache_lines: Vec<CacheLine>,
    /// The distance between channels, in values.
    stride: usize,
}

impl RowBuffer {
    pub fn new(channel_count: usize, length: usize) -> Self {
        let stride = (length + LINE_PADDING).next_multiple_of(LANES);
        Self { cache_lines: vec![CacheLine::zeroed(); channel_count * stride / LANES], stride }
    }

    #[inline(always)]
    pub fn get_values(&self) -> &[i32] {
        bytemuck::cast_slice(&self.cache_lines)
    }

    #[inline(always)]
    pub fn values_mut(&mut self) -> &mut [i32] {
        bytemuck::cast_slice_mut(&mut self.cache_lines)
    }

    #[inline(always)]
    pub fn channel(&self, channel: usize) -> &[i32] {
        &self.get_values()[channel * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn channel_mut(&mut self, channel: usize) -> &mut [i32] {
        let stride = self.stride;
        &mut self.values_mut()[channel * stride..][..stride]
    }

    /// A channel of a plane with 16-bit values, which occupy the first half of the channel's storage.
    #[inline(always)]
    pub fn narrow_channel(&self, channel: usize) -> &[i16] {
        bytemuck::cast_slice(self.channel(channel))
    }

    #[inline(always)]
    pub fn narrow_channel_mut(&mut self, channel: usize) -> &mut [i16] {
        bytemuck::cast_slice_mut(self.channel_mut(channel))
    }

    /// The first `N` channels, starting at index `offset`.
    #[inline(always)]
    pub fn channels_mut<const N: usize>(&mut self, offset: usize) -> [&mut [i32]; N] {
        let stride = self.stride;
        let mut remaining = self.values_mut();
        std::array::from_fn(|_| {
            &mut remaining.split_off_mut(..stride).expect("N exceeds the buffer's channel count")[offset..]
        })
    }
}

/// The region of an input that [`Stage::map_input_span`](super::Stage::map_input_span) returned, with the edge mode
/// applied.
#[derive(Clone, Copy)]
pub(crate) struct InputRows<'a> {
    pub buffers: &'a [RowBuffer],
    /// The index into `buffers` of each row, from top to bottom.
    pub buffer_indices: &'a [usize],
    /// The index of the first column in each channel.
    pub offset: usize,
    /// Replaces `buffers` for a stage that [reads pixels](super::Stage::reads_pixels).
    pub pixels: PixelRow<&'a [u8]>,
}

impl<'a> InputRows<'a> {
    /// An input of one row, held in `buffers[0]`.
    pub fn from_buffer(buffers: &'a [RowBuffer]) -> Self {
        Self { buffers, buffer_indices: &[0], offset: 0, pixels: PixelRow::default() }
    }

    /// One channel of one row. Row and column indices are relative to the region.
    #[inline(always)]
    pub fn get_values(self, row: usize, channel: usize) -> &'a [i32] {
        &self.buffers[self.buffer_indices[row]].channel(channel)[self.offset..]
    }

    /// Like [`Self::values`], for vector loads.
    #[inline(always)]
    pub fn get_line<S: Simd>(self, simd: S, row: usize, channel: usize) -> Line<'a, S> {
        Line::new(simd, self.get_values(row, channel))
    }

    /// The first `N` channels of the first row.
    #[inline(always)]
    pub fn get_channels<S: Simd, const N: usize>(self, simd: S) -> [Line<'a, S>; N] {
        build_array(
            #[inline(always)]
            |channel| self.get_line(simd, 0, channel),
        )
    }

    /// One channel of the first `N` rows.
    #[inline(always)]
    pub fn get_lines<S: Simd, const N: usize>(self, simd: S, channel: usize) -> [Line<'a, S>; N] {
        build_array(
            #[inline(always)]
            |row| self.get_line(simd, row, channel),
        )
    }
}

/// An always-inlined `std::array::from_fn`, which preserves the compiler's range information for each element.
#[inline(always)]
pub(crate) fn build_array<T: Copy, const N: usize>(compute_element: impl Fn(usize) -> T) -> [T; N] {
    let mut elements = [compute_element(0); N];
    for (index, slot) in elements.iter_mut().enumerate().skip(1) {
        *slot = compute_element(index);
    }
    elements
}

/// A line truncated to the vector count of the output row, so that loads inside [`OutputRow::fill`] need no bounds check.
#[derive(Clone, Copy)]
pub(crate) struct ChunkedLine<'a, S> {
    simd: S,
    vectors: &'a [[i32; LANES]],
}

impl<'a, S: Simd> ChunkedLine<'a, S> {
    /// Covers the first `texel_count` values, rounded up to whole vectors.
    #[inline(always)]
    pub fn new(simd: S, values: &'a [i32], texel_count: usize) -> Self {
        Self { simd, vectors: &values.as_chunks().0[..texel_count.div_ceil(LANES)] }
    }

    /// Loads the vector that starts at column `x`, which must be a multiple of [`LANES`].
    #[inline(always)]
    pub fn load(self, x: usize) -> Lanes<S> {
        Lanes::load_array_ref(self.simd, &self.vectors[x / LANES])
    }
}

/// One channel of one row.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a, S> {
    simd: S,
    values: &'a [i32],
}

impl<'a, S: Simd> Line<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, values: &'a [i32]) -> Self {
        Self { simd, values }
    }

    /// Loads the vector that starts at column `x`.
    #[inline(always)]
    pub fn load(self, x: usize) -> Lanes<S> {
        Lanes::from_slice(self.simd, &self.values[x..x + LANES])
    }
}

/// A segment of one output row of a stage, with its inputs.
pub(crate) struct OutputRow<'a> {
    /// The plane coordinate of the first texel.
    pub coord: [i32; 2],
    /// The number of texels to compute.
    pub texel_count: usize,
    pub inputs: &'a [InputRows<'a>],
    pub output: &'a mut RowBuffer,
    /// The index of the first texel in each channel of `output`.
    pub offset: usize,
    /// Storage for intermediate values. The stage may grow it.
    pub scratch: &'a mut Vec<i32>,
}

impl OutputRow<'_> {
    /// Fills the first `N` channels with `compute(x)`, for x = 0, [`LANES`] and so on, in that order.
    #[inline(always)]
    pub fn fill<S: Simd, const N: usize>(&mut self, compute: impl FnMut(usize) -> [Lanes<S>; N]) {
        fill_lines(self.output.channels_mut(self.offset), self.texel_count, compute);
    }

    /// Like [`Self::fill`], for one channel.
    #[inline(always)]
    pub fn fill_channel<S: Simd>(&mut self, channel: usize, compute: impl FnMut(usize) -> [Lanes<S>; 1]) {
        fill_lines([&mut self.output.channel_mut(channel)[self.offset..]], self.texel_count, compute);
    }

    /// For separable filters. Stores `column_count` values of `first_step(x)` in `scratch`, then fills `channel` with
    /// `second_step(scratch, x)`.
    #[inline(always)]
    pub fn fill_in_two_steps<S: Simd>(
        &mut self,
        channel: usize,
        column_count: usize,
        first_step: impl FnMut(usize) -> [Lanes<S>; 1],
        mut second_step: impl FnMut(&[i32], usize) -> Lanes<S>,
    ) {
        let intermediate = reserve_aligned(self.scratch, column_count);
        fill_lines([&mut *intermediate], column_count, first_step);
        fill_lines(
            [&mut self.output.channel_mut(channel)[self.offset..]],
            self.texel_count,
            #[inline(always)]
            |x| [second_step(intermediate, x)],
        );
    }
}

/// Grows `scratch` to hold a line of `count` values, and returns that line, which starts on a cache line.
#[inline(always)]
pub(crate) fn reserve_aligned(scratch: &mut Vec<i32>, count: usize) -> &mut [i32] {
    scratch.resize(scratch.len().max(count + LINE_PADDING), 0);
    let alignment_offset = scratch.as_ptr().addr().wrapping_neg() / size_of::<i32>() % LANES;
    &mut scratch[alignment_offset..]
}

#[inline(always)]
fn fill_lines<S: Simd, const N: usize>(
    mut lines: [&mut [i32]; N],
    texel_count: usize,
    mut compute: impl FnMut(usize) -> [Lanes<S>; N],
) {
    let mut outputs = split_into_vectors(&mut lines, texel_count);
    for vector_index in 0..texel_count.div_ceil(LANES) {
        store_vectors(&mut outputs, vector_index, &compute(vector_index * LANES));
    }
}

/// Splits the first `texel_count` values of each line into vectors.
#[inline(always)]
fn split_into_vectors<'a, const N: usize>(
    lines: &'a mut [&mut [i32]; N],
    texel_count: usize,
) -> [&'a mut [[i32; LANES]]; N] {
    let mut outputs: [&mut [[i32; LANES]]; N] = std::array::from_fn(|_| Default::default());
    for (output, line) in outputs.iter_mut().zip(lines) {
        *output = &mut line.as_chunks_mut().0[..texel_count.div_ceil(LANES)];
    }
    outputs
}

#[inline(always)]
fn store_vectors<S: Simd, const N: usize>(
    outputs: &mut [&mut [[i32; LANES]]; N],
    vector_index: usize,
    vectors: &[Lanes<S>; N],
) {
    // Iterates by reference: a by-value array iterator can stay in memory, where its misaligned copies stall each
    // store.
    for (output, lanes) in outputs.iter_mut().zip(vectors) {
        lanes.store_array(&mut output[vector_index]);
    }
}
