//! DDS decoding.

use std::io::{Seek, SeekFrom};

use dds::header::{
    Caps, Caps2, DdsFlags, DxgiFormat, FourCC, Header, MiscFlags, ParseOptions, PixelFormatFlags, RawHeader,
};
use dds::{Format, PixelInfo};

use super::legacy::{self, AlphaMeaning};
use super::masked::MaskedFormat;
use crate::io::decode::{PendingDecode, ReadOptions, StoredImage};
use crate::io::input_stream::InputStream;
use crate::io::label::DDS_METADATA_BYTES;
use crate::io::{FileErrorKind, Metadata, blocks};
use crate::types::{Channels, LayerShape, Size};

/// The alignment of rows in files from DirectDraw surfaces.
const LEGACY_ROW_ALIGNMENT: u64 = 4;
/// Old tools stored levels under 4×4 without whole blocks, which takes up to this many bytes off a chain.
const MAX_TAIL_DEFICIT_BYTES: u64 = 64;

enum LevelDecoder {
    Library(Format),
    /// With the distance between rows, in bytes.
    Masked(MaskedFormat, u64),
}

pub fn read_header<'a>(mut input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    input.seek_relative(Header::MAGIC.len() as i64)?;
    let (header, alpha_meaning) = legacy::read_repaired_header(&mut input)?;
    let size = options.validate_size(header.width, header.height)?;
    if header.flags.contains(DdsFlags::DEPTH) && header.depth > 1 {
        return Err(FileErrorKind::multiple_images("a volume"));
    }
    let mut shape = read_layer_shape(&header)?;
    options.validate_layers(size, shape)?;
    let data_offset = input.stream_position()?;
    let data_bytes = input.length().saturating_sub(data_offset);
    // Some writers count the faces of one cube map as array elements.
    if shape == (LayerShape { array_length: Some(6), is_cube_map: true })
        && select_decoder(&header, size, data_bytes / 6).is_ok_and(|(_, layer_bytes)| layer_bytes == data_bytes / 6)
    {
        shape.array_length = None;
    }
    let (decoder, layer_bytes) = select_decoder(&header, size, data_bytes / shape.layer_count())?;
    // The tolerance for a wrong level count would move every layer but the first.
    if shape.layer_count() > 1 && layer_bytes > data_bytes / shape.layer_count() {
        return Err(FileErrorKind::Truncated);
    }

    let reserved = header.reserved1.map(u32::to_le_bytes);
    let pixel_format = &header.pixel_format;
    let metadata = Metadata {
        is_unmarked_ati2: pixel_format.four_cc == FourCC::ATI2 && pixel_format.rgb_bit_count.to_le_bytes() != *b"A2XY",
        ..Metadata::from_text(&reserved.as_flattened()[..DDS_METADATA_BYTES])
    };
    Ok(PendingDecode::from_layers(size, shape, move |index| {
        input.seek(SeekFrom::Start(data_offset + u64::from(index) * layer_bytes))?;
        let mut buffer = match &decoder {
            LevelDecoder::Library(format) => blocks::decode_level(&mut input, *format, size)?,
            LevelDecoder::Masked(format, pitch) => format.decode_level(&mut input, size, *pitch)?,
        };
        let is_alpha_data = alpha_meaning == AlphaMeaning::Data && buffer.layout.channels.has_alpha();
        if is_alpha_data {
            buffer.make_unused_alpha_opaque();
        }
        let is_premultiplied = alpha_meaning == AlphaMeaning::Premultiplied;
        Ok(StoredImage { buffer, metadata: Metadata { is_alpha_data, ..metadata.clone() }, is_premultiplied })
    }))
}

fn read_layer_shape(header: &RawHeader) -> Result<LayerShape, FileErrorKind> {
    let is_cube_map = header.caps2.contains(Caps2::CUBE_MAP);
    let faces = header.caps2 & Caps2::CUBE_MAP_ALL_FACES;
    match &header.dx10 {
        Some(extension) => Ok(LayerShape {
            array_length: (extension.array_size > 1).then_some(extension.array_size),
            is_cube_map: is_cube_map || extension.misc_flag.contains(MiscFlags::TEXTURE_CUBE),
        }),
        None if is_cube_map && !faces.is_empty() && faces != Caps2::CUBE_MAP_ALL_FACES => {
            Err(FileErrorKind::multiple_images("a cube map with fewer than six faces"))
        }
        None if is_cube_map && header.pixel_format.flags.contains(PixelFormatFlags::PAL8) => {
            Err(FileErrorKind::multiple_images("a cube map with a palette"))
        }
        None => Ok(LayerShape { array_length: None, is_cube_map }),
    }
}

/// Identifies the format, and validates that the `data_bytes` of one layer suffice for it. Also returns the length of
/// a layer with all of its declared levels.
fn select_decoder(header: &RawHeader, size: Size, data_bytes: u64) -> Result<(LevelDecoder, u64), FileErrorKind> {
    let four_cc = header.pixel_format.four_cc;
    let format = if let Some(extension) = &header.dx10 {
        let format = DxgiFormat::try_from(extension.dxgi_format).ok();
        format.and_then(Format::from_dxgi).ok_or_else(|| {
            FileErrorKind::unsupported(
                format.map_or(format!("DXGI format {}", extension.dxgi_format), |format| format!("{format:?}")),
            )
        })?
    } else if header.pixel_format.flags.contains(PixelFormatFlags::FOURCC) {
        let format = Format::from_four_cc(four_cc).or(legacy::get_unofficial_format(four_cc));
        format.ok_or_else(|| FileErrorKind::unsupported(format!("DDS format {four_cc:?}")))?
    } else {
        return select_masked_decoder(header, size, data_bytes);
    };
    let measure_level = |size: Size| PixelInfo::from(format).surface_bytes(dds::Size::new(size.width, size.height));
    let level_ends = list_level_ends(header, size, |size| measure_level(size).unwrap_or(u64::MAX));
    validate_length(&level_ends, data_bytes)?;
    Ok((LevelDecoder::Library(format), level_ends[level_ends.len() - 1]))
}

fn select_masked_decoder(
    header: &RawHeader,
    size: Size,
    data_bytes: u64,
) -> Result<(LevelDecoder, u64), FileErrorKind> {
    let masked = MaskedFormat::new(&header.pixel_format)?;
    let data_bytes = data_bytes.saturating_sub(masked.get_palette_bytes() as u64);
    let measure_row =
        |size: Size, alignment| (u64::from(size.width) * masked.texel_bytes as u64).next_multiple_of(alignment);
    let [tight_ends, aligned_ends] = [1, LEGACY_ROW_ALIGNMENT].map(|alignment| {
        list_level_ends(header, size, |size| measure_row(size, alignment).saturating_mul(size.height.into()))
    });
    // The declared pitch is often wrong, so rows have padding only if the length of the file proves it.
    let (row_bytes, declared_pitch) = (measure_row(size, 1), u64::from(header.pitch_or_linear_size));
    let pitch = if tight_ends.contains(&data_bytes) {
        row_bytes
    } else if aligned_ends.last() == Some(&data_bytes) {
        measure_row(size, LEGACY_ROW_ALIGNMENT)
    } else if tight_ends.len() == 1
        && declared_pitch > row_bytes
        && declared_pitch * u64::from(size.height) == data_bytes
    {
        declared_pitch
    } else {
        validate_length(&tight_ends, data_bytes)?;
        row_bytes
    };

    // The `dds` crate is faster where it knows the format, but it reads luminance with alpha as red and green. It also
    // assumes D3DX's exchanged masks for 10-bit red and blue, which NVIDIA's tools and GIMP write correctly.
    let is_signed_by = |signature: &[u8; 4]| header.reserved1.contains(&u32::from_le_bytes(*signature));
    let has_true_masks = header.pixel_format.g_bit_mask == 0xf_fc00
        && (is_signed_by(b"NVTT") || is_signed_by(b"GIMP") || header.pixel_format.four_cc != FourCC::NONE);
    let is_grey_alpha = masked.layout.channels == Channels::GreyAlpha;
    let library_format = Header::from_raw(header, &ParseOptions::new_permissive(None)).ok();
    let library_format = library_format.and_then(|header| Format::from_header(&header).ok());
    let decoder = match library_format {
        Some(format) if pitch == row_bytes && !has_true_masks && !is_grey_alpha => LevelDecoder::Library(format),
        _ => LevelDecoder::Masked(masked, pitch),
    };
    Ok((decoder, if pitch == row_bytes { tight_ends[tight_ends.len() - 1] } else { data_bytes }))
}

/// The offset of the end of each declared mipmap level, from the start of the first.
fn list_level_ends(header: &RawHeader, size: Size, measure_level: impl Fn(Size) -> u64) -> Vec<u64> {
    let has_mipmaps =
        header.flags.contains(DdsFlags::MIPMAP_COUNT) || header.caps.intersects(Caps::COMPLEX | Caps::MIPMAP);
    let level_count = if has_mipmaps { header.mipmap_count.clamp(1, size.mip_count()) } else { 1 };
    let add_level = |end: &mut u64, level| {
        *end = end.saturating_add(measure_level(size.get_mip_size(level)));
        Some(*end)
    };
    (0..level_count).scan(0, add_level).collect()
}

/// Only the first level is decoded, but a file that ends inside a later one is still truncated.
fn validate_length(level_ends: &[u64], data_bytes: u64) -> Result<(), FileErrorKind> {
    let (first_end, last_end) = (level_ends[0], level_ends[level_ends.len() - 1]);
    let tolerance_bytes = MAX_TAIL_DEFICIT_BYTES.min((last_end - first_end) / 8);
    if !level_ends.contains(&data_bytes) && data_bytes < last_end - tolerance_bytes {
        return Err(FileErrorKind::Truncated);
    }
    Ok(())
}
