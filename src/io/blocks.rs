//! GPU texture formats, shared by DDS and KTX2: format identifiers, level validation and decoding.

mod mobile;

use std::cmp::Ordering;
use std::io::Read;

use dds::header::DxgiFormat;
use dds::{ColorFormat, DecodeOptions, DecodingError, Format as Dds, ImageViewMut, Precision};
use ktx2::Format as Vulkan;

pub(super) use self::mobile::{ASTC_BLOCK_SIZES, MobileFormat};
use super::FileErrorKind;
use super::decode_buffer::{DecodeBuffer, infer_channels};
use crate::types::{BlockFormat, Channels, Format, FormatError, Image, Layout, Result, SampleType, Size, Texture};

/// Decodes level 0 of `texture` to the values that a GPU samples, rounded to 8 bits.
///
/// BC4 and R11 yield grey, BC5 and RG11 red and green, and the other formats RGBA. An uncompressed texture is copied.
pub fn decode_blocks(texture: &Texture) -> Result<Image> {
    validate_levels(texture)?;
    let decoded = match texture.format {
        Format::Plain(layout) => DecodeBuffer::new(texture.size(), layout).map(|mut buffer| {
            buffer.bytes_mut().copy_from_slice(texture.bytes());
            buffer
        }),
        Format::Blocks(format) => decode_block_level(&mut texture.bytes(), format, texture.size()),
    };
    let image = decoded.and_then(DecodeBuffer::into_image);
    image.map_err(|kind| FormatError::DecodeFailed { size: texture.size(), reason: kind.to_string() }.into())
}

fn decode_block_level(reader: &mut dyn Read, format: BlockFormat, size: Size) -> Result<DecodeBuffer, FileErrorKind> {
    let mobile_format = match format {
        BlockFormat::Astc4x4 => MobileFormat::Astc([4, 4]),
        BlockFormat::EacR11 => MobileFormat::EacR11 { is_signed: false },
        BlockFormat::EacRg11 => MobileFormat::EacRg11 { is_signed: false },
        BlockFormat::Uastc => MobileFormat::Uastc,
        _ => return decode_level(reader, get_format_ids(Format::Blocks(format)).0.expect("a BC format"), size),
    };
    mobile_format.decode_level(reader, size)
}

/// Validates that the levels of `texture` form a non-empty mipmap chain, with the right length for each size.
pub(super) fn validate_levels(texture: &Texture) -> Result<()> {
    let base_level = texture.levels.first().filter(|level| level.size.area() > 0);
    let base_size = base_level.ok_or(FormatError::EmptyTexture)?.size;
    for (index, level) in (0..).zip(&texture.levels) {
        let (size, length_bytes) = (level.size, level.bytes.len());
        let expected_bytes =
            u128::from(texture.format.compute_grid_size(size).area()) * texture.format.element_bytes() as u128;
        if index >= base_size.mip_count()
            || size != base_size.get_mip_size(index)
            || length_bytes as u128 != expected_bytes
        {
            return Err(FormatError::InvalidLevel { index, base_size, size, length_bytes }.into());
        }
    }
    Ok(())
}

/// The DDS and KTX2 identifiers of `format`, which must have 1, 2 or 4 channels of unsigned or float samples.
/// `None`: Direct3D or Vulkan lacks the format.
pub(super) fn get_format_ids(format: Format) -> (Option<Dds>, Option<Vulkan>) {
    let (dds, vulkan) = match format {
        Format::Blocks(format) => {
            let dds = format.dxgi_format().and_then(|id| Dds::from_dxgi(DxgiFormat::try_from(id).ok()?));
            return (dds, Vulkan::new(format.vk_format()));
        }
        Format::Plain(Layout { channels, sample }) => match (channels.count(), sample.bytes()) {
            (1, 1) => (Dds::R8_UNORM, Vulkan::R8_UNORM),
            (2, 1) => (Dds::R8G8_UNORM, Vulkan::R8G8_UNORM),
            (_, 1) => (Dds::R8G8B8A8_UNORM, Vulkan::R8G8B8A8_UNORM),
            (1, 2) => (Dds::R16_UNORM, Vulkan::R16_UNORM),
            (2, 2) => (Dds::R16G16_UNORM, Vulkan::R16G16_UNORM),
            (_, 2) => (Dds::R16G16B16A16_UNORM, Vulkan::R16G16B16A16_UNORM),
            (1, _) => (Dds::R32_FLOAT, Vulkan::R32_SFLOAT),
            (2, _) => (Dds::R32G32_FLOAT, Vulkan::R32G32_SFLOAT),
            (_, _) => (Dds::R32G32B32A32_FLOAT, Vulkan::R32G32B32A32_SFLOAT),
        },
    };
    (Some(dds), Some(vulkan))
}

/// Decodes one level. SNORM becomes UNORM, with 0 as the flat code (128 or 32768).
pub(super) fn decode_level(reader: &mut dyn Read, format: Dds, size: Size) -> Result<DecodeBuffer, FileErrorKind> {
    let ColorFormat { channels, precision } = format.color();
    let sample = match precision {
        Precision::U8 => SampleType::U8,
        Precision::U16 => SampleType::U16,
        Precision::F32 => SampleType::F32,
    };
    let decode_rows = |reader: &mut dyn Read, rows: &mut [u8], height| {
        let view = ImageViewMut::new(rows, dds::Size::new(size.width, height), format.color());
        let view = view.ok_or(FileErrorKind::OutOfMemory(size))?;
        dds::decode(reader, view, format, &DecodeOptions::default()).map_err(|error| match error {
            DecodingError::Io(error) => error.into(),
            other => FileErrorKind::corrupt(other),
        })
    };

    let channels = if has_two_channels(format) { Channels::Rg } else { infer_channels(channels.count().into()) };
    let mut buffer = DecodeBuffer::new(size, Layout::new(channels, sample))?;
    let row_bytes = buffer.row_bytes();
    let block_rows = buffer.bytes_mut().chunks_mut(4 * row_bytes).map(|rows| ((rows.len() / row_bytes) as u32, rows));
    if channels == Channels::Rg {
        // The `dds` crate decodes two channels as RGB.
        let mut band =
            DecodeBuffer::new(Size::new(size.width, size.height.min(4)), Layout::new(Channels::Rgb, sample))?;
        for (height, rows) in block_rows {
            let band = &mut band.bytes_mut()[..rows.len() / 2 * 3];
            decode_rows(reader, band, height)?;
            match precision {
                Precision::U8 => drop_blue::<u8>(band, rows),
                Precision::U16 => drop_blue::<u16>(band, rows),
                Precision::F32 => drop_blue::<f32>(band, rows),
            }
        }
    } else if matches!(format, Dds::BC3_UNORM | Dds::BC3_UNORM_RXGB) {
        let mut blocks = vec![[0; 16]; size.width.div_ceil(4) as usize];
        for (height, rows) in block_rows {
            reader.read_exact(blocks.as_flattened_mut())?;
            blocks.iter_mut().for_each(sort_endpoints_descending);
            decode_rows(&mut blocks.as_flattened(), rows, height)?;
        }
    } else {
        decode_rows(reader, buffer.bytes_mut(), size.height)?;
    }
    Ok(buffer)
}

/// Rewrites a BC3 block to an equivalent one. GPUs decode four colours for either endpoint order, but the `dds` crate
/// applies the BC1 rule, under which `color0 <= color1` selects three colours and black.
fn sort_endpoints_descending(block: &mut [u8; 16]) {
    let (endpoints, indices) = block[8..].split_at_mut(4);
    match (endpoints[1], endpoints[0]).cmp(&(endpoints[3], endpoints[2])) {
        Ordering::Greater => {}
        Ordering::Equal => indices.fill(0),
        Ordering::Less => {
            endpoints.rotate_left(2);
            indices.iter_mut().for_each(|row| *row ^= 0b0101_0101);
        }
    }
}

fn has_two_channels(format: Dds) -> bool {
    use Dds::*;
    let uncompressed = [R8G8_UNORM, R8G8_SNORM, R16G16_UNORM, R16G16_SNORM, R16G16_FLOAT, R32G32_FLOAT];
    uncompressed.contains(&format) || matches!(format, BC5_UNORM | BC5_SNORM)
}

fn drop_blue<T: bytemuck::Pod>(rgb: &[u8], rg: &mut [u8]) {
    for (rg, &[red, green, _]) in bytemuck::cast_slice_mut(rg).iter_mut().zip(bytemuck::cast_slice::<_, [T; 3]>(rgb)) {
        *rg = [red, green];
    }
}
