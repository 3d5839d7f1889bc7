//! Validity masks, which become holes in the decoded image.

use bytemuck::allocation::try_zeroed_vec;

use super::StoredImage;
use crate::io::FileErrorKind;
use crate::io::decode_buffer::{DecodeBuffer, encode_sample_bits, infer_channels};
use crate::types::{Channels, Layout, SampleType, Size};

/// A cleared flag per texel.
pub fn allocate_flags(size: Size) -> Result<Vec<bool>, FileErrorKind> {
    usize::try_from(size.area()).map_err(drop).and_then(try_zeroed_vec).map_err(|()| FileErrorKind::OutOfMemory(size))
}

pub fn validate_mask_size(mask_size: Size, size: Size) -> Result<(), FileErrorKind> {
    if mask_size != size {
        return Err(FileErrorKind::corrupt(format!("a {size} image has a {mask_size} mask")));
    }
    Ok(())
}

/// Flags the texels that are 0 in the first channel of `mask`.
pub fn convert_mask_to_flags(mut mask: DecodeBuffer) -> Result<Vec<bool>, FileErrorKind> {
    let (mut is_hole, layout) = (allocate_flags(mask.size)?, mask.layout);
    for (flag, texel) in is_hole.iter_mut().zip(mask.bytes_mut().chunks_exact(layout.texel_bytes())) {
        *flag = texel[..layout.sample.bytes()].iter().all(|&byte| byte == 0);
    }
    Ok(is_hole)
}

/// Makes the flagged texels holes, and erases their stored values.
///
/// A hole is NaN in floats, and a nodata code in grey integers. In colours, or if every code is in use, it is alpha 0.
pub fn mark_holes(mut stored: StoredImage, is_hole: &[bool]) -> Result<StoredImage, FileErrorKind> {
    if !is_hole.contains(&true) {
        return Ok(stored);
    }
    let Layout { channels, sample } = stored.buffer.layout;
    let colour_count = channels.count() - usize::from(channels.has_alpha());
    if sample == SampleType::F32 {
        fill_holes(&mut stored.buffer, is_hole, &f32::NAN.to_ne_bytes().repeat(colour_count));
        return Ok(stored);
    }
    let select_code =
        || stored.metadata.no_data.map(|code| code as i32).or_else(|| find_unused_code(&mut stored.buffer, is_hole));
    if let Some(code) = (colour_count == 1).then(select_code).flatten() {
        fill_holes(&mut stored.buffer, is_hole, &encode_sample_bits(code as u32, sample));
        stored.metadata.no_data = Some(code as f32);
        return Ok(stored);
    }
    if !channels.has_alpha() || stored.metadata.is_alpha_data {
        stored.buffer = add_opaque_alpha(stored.buffer, colour_count)?;
    }
    let transparent = vec![0; stored.buffer.layout.texel_bytes()];
    fill_holes(&mut stored.buffer, is_hole, &transparent);
    (stored.metadata.is_alpha_data, stored.metadata.is_alpha_mask) = (false, true);
    Ok(stored)
}

/// Overwrites the start of each flagged texel with `bytes`.
fn fill_holes(buffer: &mut DecodeBuffer, is_hole: &[bool], bytes: &[u8]) {
    let texel_bytes = buffer.layout.texel_bytes();
    for (texel, _) in buffer.bytes_mut().chunks_exact_mut(texel_bytes).zip(is_hole).filter(|(_, flag)| **flag) {
        texel[..bytes.len()].copy_from_slice(bytes);
    }
}

/// The lowest code that the first channel of no valid texel holds.
fn find_unused_code(buffer: &mut DecodeBuffer, is_hole: &[bool]) -> Option<i32> {
    let (layout, mut is_used) = (buffer.layout, vec![false; 1 << 16]);
    for (texel, _) in buffer.bytes_mut().chunks_exact(layout.texel_bytes()).zip(is_hole).filter(|(_, flag)| !**flag) {
        let bits =
            if layout.sample == SampleType::U8 { texel[0].into() } else { u16::from_ne_bytes([texel[0], texel[1]]) };
        is_used[usize::from(bits)] = true;
    }
    let mut codes = layout.sample.max_code().map_or(i16::MIN.into()..=i16::MAX.into(), |max| 0..=max as i32);
    codes.find(|&code| !is_used[usize::from(code as u16)])
}

/// Copies the first `colour_count` channels of an integer image, and appends opaque alpha.
fn add_opaque_alpha(mut buffer: DecodeBuffer, colour_count: usize) -> Result<DecodeBuffer, FileErrorKind> {
    let layout = buffer.layout;
    let channels = if layout.channels == Channels::Rg { Channels::Rgba } else { infer_channels(colour_count + 1) };
    let mut output = DecodeBuffer::new(buffer.size, Layout { channels, ..layout })?;
    let (opaque, colour_bytes) =
        (encode_sample_bits(layout.sample.opaque_bits(), layout.sample), colour_count * layout.sample.bytes());
    let texel_bytes = output.layout.texel_bytes();
    let texels = output.bytes_mut().chunks_exact_mut(texel_bytes);
    for (texel, source) in texels.zip(buffer.bytes_mut().chunks_exact(layout.texel_bytes())) {
        texel[..colour_bytes].copy_from_slice(&source[..colour_bytes]);
        texel[texel_bytes - opaque.len()..].copy_from_slice(&opaque);
    }
    Ok(output)
}
