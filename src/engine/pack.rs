//! Copies planes to targets that no shader can store to: a kernel packs rows into a buffer, which is copied to them.

use bytemuck::{Pod, Zeroable};

use super::formats;
use super::layout::MAX_PACK_BYTES;
use super::schedule::TargetCopy;
use crate::gpu::recorder::{Dispatch, Recorder};
use crate::gpu::surface::to_extent;
use crate::gpu::transfer::{COPY_OFFSET_ALIGNMENT, describe_rows};
use crate::types::{Format, Rect, Size, Span, Texel};

const WORD_BYTES: u32 = 4;

/// The conversion from a plane's texels to a texture's bytes: `Packing` in `shaders/engine/pack.wgsl`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Packing {
    channel_bits: u32,
    plane_channel_count: u32,
    target_channel_count: u32,
    is_bgra: u32,
    opaque_alpha: u32,
    offset_words: u32,
    stride_words: u32,
    padding: u32,
}

impl Packing {
    pub fn new(texel: Texel, target_format: wgpu::TextureFormat) -> Self {
        let format = formats::get_stored_format(target_format).expect("the target was validated");
        Self {
            channel_bits: 8 * texel.channel_bytes() as u32,
            plane_channel_count: texel.channels as u32,
            target_channel_count: (format.element_bytes() / texel.channel_bytes()) as u32,
            is_bgra: formats::is_bgra(target_format).into(),
            opaque_alpha: if let Format::Plain(layout) = format { layout.sample.opaque_bits() } else { 0 },
            ..Self::zeroed()
        }
    }

    /// The size of a row of `width` texels or blocks.
    fn count_row_bytes(&self, width: u32) -> u32 {
        width * self.target_channel_count * self.channel_bits / 8
    }

    /// The size of a row, padded to wgpu's copy alignment.
    pub fn count_padded_row_bytes(&self, width: u32) -> u32 {
        self.count_row_bytes(width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
    }
}

/// Rows of a target copy, whose position in the pack buffer is in `packing`.
struct Band<'a> {
    copy: &'a TargetCopy,
    rect: Rect,
    packing: Packing,
}

/// Records those of `copies` that go through `buffer`, refilling it as often as needed.
pub(super) fn record_packed_copies(recorder: &mut Recorder, buffer: &wgpu::Buffer, copies: &[(&TargetCopy, Rect)]) {
    let (mut bands, mut used_bytes) = (Vec::new(), 0);
    for &(copy, rect) in copies {
        let (Some(packing), [columns, rows]) = (copy.packing, Span::from_rect(rect)) else { continue };
        let stride = packing.count_padded_row_bytes(rect.size.width);
        for rows in rows.chunks((MAX_PACK_BYTES / stride) as usize) {
            let band_bytes = stride * rows.len() as u32;
            if u64::from(used_bytes + band_bytes) > buffer.size() {
                record_bands(recorder, buffer, &std::mem::take(&mut bands));
                used_bytes = 0;
            }
            let packing =
                Packing { offset_words: used_bytes / WORD_BYTES, stride_words: stride / WORD_BYTES, ..packing };
            bands.push(Band { copy, rect: Span::to_rect([columns, rows]), packing });
            used_bytes += band_bytes.next_multiple_of(COPY_OFFSET_ALIGNMENT);
        }
    }
    record_bands(recorder, buffer, &bands);
}

fn record_bands(recorder: &mut Recorder, buffer: &wgpu::Buffer, bands: &[Band]) {
    let dispatches = bands.iter().map(|Band { copy, rect, packing }| Dispatch {
        // Each shader invocation writes one word.
        grid: Size::new(packing.count_row_bytes(rect.size.width).div_ceil(WORD_BYTES), rect.size.height),
        extra_parameters: bytemuck::bytes_of(packing),
        ..Dispatch::new(&copy.invocation, *rect)
    });
    recorder.record_pass(
        &wgpu::ComputePassDescriptor { label: Some("normalsmith pack"), ..Default::default() },
        dispatches,
    );
    for Band { copy: TargetCopy { target: (texture, level), .. }, rect, packing } in bands {
        let (block_side, _) = texture.format().block_dimensions();
        let layout = wgpu::TexelCopyBufferLayout {
            offset: (WORD_BYTES * packing.offset_words).into(),
            ..describe_rows((WORD_BYTES * packing.stride_words) as usize)
        };
        let origin = wgpu::Origin3d { x: rect.x * block_side, y: rect.y * block_side, z: 0 };
        recorder.encoder.copy_buffer_to_texture(
            wgpu::TexelCopyBufferInfo { buffer, layout },
            wgpu::TexelCopyTextureInfo { mip_level: *level, origin, ..texture.as_image_copy() },
            to_extent(rect.size.map(|side| side * block_side)),
        );
    }
}
