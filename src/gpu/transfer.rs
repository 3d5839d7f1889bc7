//! Uploads and readbacks: copies between planes in memory and textures.

use fearless_simd::Simd;

use super::surface::{Surface, TexelFormat, get_texel_bytes, to_extent};
use crate::graph::{Pixels, Sink};
use crate::simd::{InstructionSet, Vectors, vectorised};
use crate::stages::LANES;
use crate::stages::words::{PixelRow, load_words, read_groups, store_words, write_groups};
use crate::types::{DeviceError, Rect, Size, Span, Window, X, Y};

/// Direct3D 12's buffer offset alignment for copies, in bytes. wgpu allocates a temporary buffer for any other offset.
pub(crate) const COPY_OFFSET_ALIGNMENT: u32 = 512;

/// Copies the common channels from an image row to a texture row, or the reverse. `texel_bytes` is that of `from` and
/// of `to`. The texture has the larger texels, and its row is padded to a multiple of [`LANES`] texels.
fn convert_row(instructions: InstructionSet, from: PixelRow<&[u8]>, to: PixelRow<&mut [u8]>, texel_bytes: [usize; 2]) {
    #[inline(always)]
    fn convert<S: Simd, const FROM: usize, const TO: usize>(simd: S, from: PixelRow<&[u8]>, to: PixelRow<&mut [u8]>) {
        if FROM < TO {
            return read_groups(
                from,
                FROM,
                LANES,
                #[inline(always)]
                |index, group| {
                    store_words(simd, load_words(simd, group, FROM), &mut to.bytes[index * LANES * TO..], TO)
                },
            );
        }
        write_groups(
            to,
            TO,
            LANES,
            #[inline(always)]
            |index, group| store_words(simd, load_words(simd, &from.bytes[index * LANES * FROM..], FROM), group, TO),
        );
    }
    macro_rules! dispatch_sizes {
        ($($from:literal $to:literal),*) => {
            match texel_bytes {
                $([$from, $to] => vectorised!(instructions, simd => convert::<_, $from, $to>(simd, from, to)),)*
                _ => to.bytes.copy_from_slice(&from.bytes[..to.bytes.len()]),
            }
        };
    }
    dispatch_sizes!(3 4, 6 8, 12 16, 4 1, 4 2, 4 3, 8 2, 8 4, 8 6, 16 12);
}

/// `columns` of row `y`, with `texel_bytes` per texel. Uses `scratch` if that differs from the layout of `pixels`.
fn widen_row<'a>(
    instructions: InstructionSet,
    pixels: &'a Pixels,
    (columns, y): (Span, i32),
    texel_bytes: usize,
    scratch: &'a mut Vec<u8>,
) -> &'a [u8] {
    let from = PixelRow { bytes: pixels.row(columns, y), stride: pixels.stride };
    if texel_bytes == pixels.texel_bytes {
        return from.bytes;
    }
    scratch.resize(columns.len().next_multiple_of(LANES) * texel_bytes, 0);
    convert_row(instructions, from, PixelRow { bytes: scratch, stride: 0 }, [pixels.texel_bytes, texel_bytes]);
    &scratch[..columns.len() * texel_bytes]
}

/// The texture position of `rect`, which is in plane coordinates.
pub(crate) fn locate_rect(surface: &Surface, rect: Rect) -> wgpu::TexelCopyTextureInfo<'_> {
    let [x, y] = [(X, rect.x), (Y, rect.y)].map(|(axis, coord)| surface.window.index(axis, coord as i32) as u32);
    wgpu::TexelCopyTextureInfo {
        mip_level: surface.level,
        origin: wgpu::Origin3d { x, y, z: 0 },
        ..surface.texture.as_image_copy()
    }
}

pub(crate) fn describe_rows(stride: usize) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride as u32), rows_per_image: None }
}

/// Queues the upload of `rect` of a plane to `destination`.
pub(crate) fn upload_rect(queue: &wgpu::Queue, pixels: &Pixels, rect: Rect, destination: wgpu::TexelCopyTextureInfo) {
    let texel_bytes = get_texel_bytes(destination.texture.format());
    let ([columns, rows], size) = (Span::from_rect(rect), to_extent(rect.size));
    let is_same_layout = texel_bytes == pixels.texel_bytes && pixels.stride.is_multiple_of(texel_bytes);
    if is_same_layout && u32::try_from(pixels.stride).is_ok() {
        return queue.write_texture(
            destination,
            pixels.get_bytes_from(columns.start, rows.start),
            describe_rows(pixels.stride),
            size,
        );
    }
    let (stride, instructions) = (columns.len() * texel_bytes, InstructionSet::detect(Vectors::Widest));
    let (mut widened, mut scratch) = (Vec::with_capacity(stride * rows.len()), Vec::new());
    for y in rows.range() {
        widened.extend_from_slice(widen_row(instructions, pixels, (columns, y), texel_bytes, &mut scratch));
    }
    queue.write_texture(destination, &widened, describe_rows(stride), size);
}

/// The size of a rectangle in a staging buffer, with row and offset padding.
pub(crate) fn count_staging_bytes(format: TexelFormat, size: Size) -> u64 {
    (StagingLayout::new(format, size, 0).stride as u64 * u64::from(size.height))
        .next_multiple_of(COPY_OFFSET_ALIGNMENT.into())
}

/// The layout of a rectangle's rows in a staging buffer, in bytes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct StagingLayout {
    offset: usize,
    stride: usize,
    texel_bytes: usize,
}

impl StagingLayout {
    pub fn new(format: TexelFormat, size: Size, offset: u64) -> Self {
        let texel_bytes = format.texel_bytes();
        let stride = (size.width as usize * texel_bytes).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        Self { offset: offset as usize, stride, texel_bytes }
    }

    fn describe_copy<'a>(&self, buffer: &'a wgpu::Buffer) -> wgpu::TexelCopyBufferInfo<'a> {
        let layout = wgpu::TexelCopyBufferLayout { offset: self.offset as u64, ..describe_rows(self.stride) };
        wgpu::TexelCopyBufferInfo { buffer, layout }
    }

    /// Writes `window` of a plane to the mapped buffer, in the texture's format.
    pub fn write_window(
        &self,
        instructions: InstructionSet,
        pixels: &Pixels,
        window: Window,
        bytes: &mut wgpu::BufferViewMut,
    ) {
        let mut scratch = Vec::new();
        for [columns, rows] in window.list_rects().into_iter().map(Span::from_rect) {
            for y in rows.range() {
                let row = widen_row(instructions, pixels, (columns, y), self.texel_bytes, &mut scratch);
                let start =
                    self.offset + window.index(Y, y) * self.stride + window.index(X, columns.start) * self.texel_bytes;
                bytes.slice(start..start + row.len()).copy_from_slice(row);
            }
        }
    }

    /// Copies what [`Self::write_window`] wrote to the surface.
    pub fn record_upload(&self, encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer, surface: &Surface) {
        encoder.copy_buffer_to_texture(
            self.describe_copy(buffer),
            surface.texture.as_image_copy(),
            to_extent(surface.window.size),
        );
    }

    /// Copies a rectangle of a plane to an offset in a buffer.
    pub fn record_readback(
        encoder: &mut wgpu::CommandEncoder,
        surface: &Surface,
        rect: Rect,
        (buffer, offset): (&wgpu::Buffer, u64),
    ) -> Self {
        let staging_layout = Self::new(surface.format, rect.size, offset);
        encoder.copy_texture_to_buffer(
            locate_rect(surface, rect),
            staging_layout.describe_copy(buffer),
            to_extent(rect.size),
        );
        staging_layout
    }

    /// Fills `sink` from the `bytes` of the mapped buffer.
    pub fn read_rows(&self, instructions: InstructionSet, bytes: &[u8], sink: &mut Sink) {
        let ([columns, rows], texel_bytes) = (sink.spans, [self.texel_bytes, sink.texel_bytes]);
        for (y, row) in rows.range().zip(bytes[self.offset..].chunks(self.stride)) {
            let to = PixelRow { stride: sink.stride, bytes: sink.row(columns, y) };
            convert_row(instructions, PixelRow { bytes: row, stride: self.stride }, to, texel_bytes);
        }
    }
}

/// A readback of one rectangle, with its own buffer.
#[derive(Debug)]
pub(crate) struct BufferReadback {
    pub buffer: wgpu::Buffer,
    staging_layout: StagingLayout,
}

impl BufferReadback {
    pub fn new(device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, surface: &Surface, rect: Rect) -> Self {
        let buffer = create_readback_buffer(device, count_staging_bytes(surface.format, rect.size));
        Self { staging_layout: StagingLayout::record_readback(encoder, surface, rect, (&buffer, 0)), buffer }
    }

    /// The buffer must be mapped.
    pub fn copy_to_sink(&self, sink: &mut Sink) -> Result<(), DeviceError> {
        self.staging_layout.read_rows(
            InstructionSet::detect(Vectors::Widest),
            &super::version::get_mapped_range(&self.buffer)?,
            sink,
        );
        Ok(())
    }
}

pub(crate) fn create_readback_buffer(device: &wgpu::Device, size: u64) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    device.create_buffer(&wgpu::BufferDescriptor { label: Some("readback"), size, usage, mapped_at_creation: false })
}
