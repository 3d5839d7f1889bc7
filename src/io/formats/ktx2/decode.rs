//! KTX2 decoding. The `ktx2` crate parses each section; its `Reader` would need the whole file in memory.

use std::io::{self, Read, Seek, SeekFrom};

use image::metadata::Orientation;
use ktx2::{ColorModel, Header, KeyValueDataIterator, LevelIndex, SupercompressionScheme as Scheme};

use super::descriptor::Descriptor;
use super::etc1s;
use super::texel_format::TexelFormat;
use crate::io::blocks::MobileFormat;
use crate::io::decode::{PendingDecode, ReadOptions, StoredImage};
use crate::io::decode_buffer::DecodeBuffer;
use crate::io::deflate::backend;
use crate::io::input_stream::InputStream;
use crate::io::label::METADATA_KEY;
use crate::io::{FileErrorKind, Metadata};
use crate::types::{BlockFormat, LayerShape, Size, Swizzle};

/// Decodes the layer of level 0 with the given index. The indices must ascend from 0.
type LayerDecoder<'a> = Box<dyn FnMut(u32) -> Result<DecodeBuffer, FileErrorKind> + 'a>;

pub fn read_header<'a>(mut input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    let header = Header::from_bytes(&read_array(&mut input)?).map_err(FileErrorKind::corrupt)?;
    // A height of 0 marks a one-dimensional texture.
    let size = options.validate_size(header.pixel_width, header.pixel_height.max(1))?;
    if header.pixel_depth > 1 {
        return Err(FileErrorKind::multiple_images("a volume"));
    }
    let array_length = (header.layer_count > 0).then_some(header.layer_count);
    let shape = LayerShape { array_length, is_cube_map: header.face_count > 1 };
    if header.face_count != shape.face_count() {
        return Err(FileErrorKind::corrupt(format!("invalid face count {}", header.face_count)));
    }
    options.validate_layers(size, shape)?;
    let level = LevelIndex::from_bytes(&read_array(&mut input)?);
    // The largest level is stored last, so this detects any truncation.
    if level.byte_offset.saturating_add(level.byte_length) > input.length() {
        return Err(FileErrorKind::Truncated);
    }

    let descriptor =
        Descriptor::parse(&read_section(&mut input, header.index.dfd_byte_offset, header.index.dfd_byte_length)?);
    let key_value_data = read_section(&mut input, header.index.kvd_byte_offset, header.index.kvd_byte_length)?;
    let get_value =
        |key| KeyValueDataIterator::new(&key_value_data).find(|pair| pair.0 == key).map_or(&[][..], |pair| pair.1);
    let orientation = match get_value("KTXorientation") {
        [b'r', b'u', ..] => Some(Orientation::FlipVertical),
        [b'l', b'u', ..] => Some(Orientation::Rotate180),
        [b'l', ..] => Some(Orientation::FlipHorizontal),
        _ => None,
    };
    let is_grey_alpha = get_value("KTXswizzle").starts_with(b"rrrg");

    let format = select_texel_format(&header, descriptor.color_model)?;
    let is_astc_or_basis = format.is_none_or(TexelFormat::is_astc_family);
    // The first release stored the metadata text under a key of its own.
    let mut metadata =
        Metadata::from_text(find_metadata_text(get_value("KTXwriter")).unwrap_or(get_value(METADATA_KEY)));
    metadata.prefers_rrrg = is_astc_or_basis;
    if is_astc_or_basis && has_normal_mode(get_value("KTXwriterScParams")) {
        metadata.swizzle.get_or_insert(Swizzle::RRRG);
    }

    let mut decode_layer: LayerDecoder = match format {
        Some(format) => {
            input.seek(SeekFrom::Start(level.byte_offset))?;
            open_level(input.take(level.byte_length), header.supercompression_scheme, format, size, shape)?
        }
        None => Box::new(etc1s::create_layer_decoder(input, size, shape)),
    };
    let decode_samples = move |index| {
        let mut buffer = decode_layer(index)?;
        if is_astc_or_basis {
            buffer.drop_redundant_channels();
        }
        if is_grey_alpha {
            buffer.reinterpret_as_grey_alpha();
        }
        Ok(StoredImage { buffer, metadata: metadata.clone(), is_premultiplied: descriptor.is_premultiplied })
    };
    Ok(PendingDecode::from_layers(size, shape, decode_samples).with_storage_order(orientation))
}

/// Returns the writable format that is nearest to a file's mobile or Basis Universal one, if it has such a format, and
/// whether the file is supercompressed. `None`: it is not a readable KTX2 file.
pub fn read_storage(reader: &mut impl Read) -> Option<(Option<BlockFormat>, bool)> {
    let header = Header::from_bytes(&read_array(reader).ok()?).ok()?;
    let mobile_format = match header.format.map(TexelFormat::from_vulkan) {
        None => Some(BlockFormat::Uastc),
        Some(Some(TexelFormat::Mobile(MobileFormat::Astc(_)))) => Some(BlockFormat::Astc4x4),
        Some(Some(TexelFormat::Mobile(_))) => Some(BlockFormat::EacRg11),
        Some(_) => None,
    };
    Some((mobile_format, header.supercompression_scheme.is_some()))
}

/// `None`: ETC1S, whose blocks exist only in a BasisLZ stream.
fn select_texel_format(header: &Header, color_model: Option<ColorModel>) -> Result<Option<TexelFormat>, FileErrorKind> {
    match (header.format, color_model) {
        (Some(format), _) => TexelFormat::from_vulkan(format)
            .map(Some)
            .ok_or_else(|| FileErrorKind::unsupported(format!("Vulkan format {format:?}"))),
        (None, Some(ColorModel::UASTC)) => Ok(Some(TexelFormat::Mobile(MobileFormat::Uastc))),
        (None, Some(ColorModel::ETC1S)) => Ok(None),
        (None, _) => Err(FileErrorKind::unsupported("a Basis Universal codec other than UASTC LDR 4×4 and ETC1S")),
    }
}

/// Whether the encoder options that KTX-Software recorded select its normal mode, which stores `rrrg`.
fn has_normal_mode(options: &[u8]) -> bool {
    options.split(|byte| matches!(byte, b' ' | 0)).any(|option| matches!(option, b"--normal_mode" | b"--normal-mode"))
}

/// The text in parentheses in a `KTXwriter` value that this crate wrote.
fn find_metadata_text(writer: &[u8]) -> Option<&[u8]> {
    let after_name = str::from_utf8(writer).ok()?.strip_prefix(env!("CARGO_PKG_NAME"))?;
    Some(after_name.split_once('(')?.1.rsplit_once(')')?.0.as_bytes())
}

fn open_level<'a>(
    level_data: io::Take<InputStream<'a>>,
    scheme: Option<Scheme>,
    format: TexelFormat,
    size: Size,
    shape: LayerShape,
) -> Result<LayerDecoder<'a>, FileErrorKind> {
    let mut texels: Box<dyn Read> = match scheme {
        None => Box::new(level_data),
        Some(Scheme::Zstandard) => Box::new(zstd::Decoder::with_buffer(level_data)?),
        Some(Scheme::ZLIB) => Box::new(backend::create_zlib_reader(level_data)),
        Some(other) => return Err(FileErrorKind::unsupported(format!("{other:?} supercompression"))),
    };
    Ok(Box::new(move |index| {
        let buffer = format.decode_layer(&mut texels, size)?;
        // Reading to the end also makes the decompressor verify its checksum.
        if u64::from(index) + 1 == shape.layer_count() && texels.read(&mut [0])? > 0 {
            return Err(FileErrorKind::corrupt(format!("level 0 is too long for {size} texels")));
        }
        Ok(buffer)
    }))
}

fn read_section(input: &mut InputStream, offset: u32, length: u32) -> Result<Vec<u8>, FileErrorKind> {
    if u64::from(offset) + u64::from(length) > input.length() {
        return Err(FileErrorKind::Truncated);
    }
    let mut bytes = vec![0; length as usize];
    input.seek(SeekFrom::Start(offset.into()))?;
    input.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn read_array<const N: usize>(reader: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes).map(|()| bytes)
}
