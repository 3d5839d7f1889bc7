//! PNG decoding: the header, and the general path through the `png` crate.

use std::io::{BufRead, Seek};

use image::metadata::Orientation;
use png::{BitDepth, ColorType, Decoder, DecodingError, Info, Limits, Reader, Transformations};

use super::fast_path;
use crate::io::decode::{PendingDecode, ReadOptions, StoredImage};
use crate::io::decode_buffer::{DecodeBuffer, infer_channels};
use crate::io::endian::Endian;
use crate::io::input_stream::InputStream;
use crate::io::label::METADATA_KEY;
use crate::io::{FileErrorKind, Metadata};
use crate::types::{Layout, SampleType};

/// The `png` crate's memory limit, which covers one row and the ancillary chunks.
const MAX_DECODER_BYTES: usize = 1 << 30;

pub fn read_header<'a>(mut input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    let (width, height) = Decoder::new(&mut input).read_header_info().map_err(convert_error)?.size();
    let size = options.validate_size(width, height)?;
    let header = create_expanding_reader(&mut input)?;
    let (colour, depth) = header.output_color_type();
    let sample = if depth == BitDepth::Sixteen { SampleType::U16 } else { SampleType::U8 };
    let layout = Layout::new(infer_channels(colour.samples()), sample);
    let use_fast_path = fast_path::is_supported(header.info());
    let orientation = header.info().exif_metadata.as_deref().and_then(Orientation::from_exif_chunk);

    let decode_samples = move || {
        let mut buffer = DecodeBuffer::new(size, layout)?;
        let decode_with = if use_fast_path { fast_path::decode_samples } else { decode_expanded };
        let metadata = decode_with(input, &mut buffer)?;
        Ok(StoredImage { metadata, ..buffer.into() })
    };
    Ok(PendingDecode::new(size, decode_samples).with_orientation(orientation))
}

/// A reader that expands a palette to RGB, `tRNS` to alpha, and 1, 2 or 4 bits to 8.
fn create_expanding_reader<R: BufRead + Seek>(mut input: R) -> Result<Reader<R>, FileErrorKind> {
    input.rewind()?;
    let mut decoder = Decoder::new_with_limits(input, Limits { bytes: MAX_DECODER_BYTES });
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_iccp_chunk(true);
    decoder.read_info().map_err(convert_error)
}

/// Decodes any valid PNG.
fn decode_expanded(input: InputStream, buffer: &mut DecodeBuffer) -> Result<Metadata, FileErrorKind> {
    let mut reader = create_expanding_reader(input)?;
    // The `png` crate panics on a partial entry.
    if let Some(length) = reader.info().palette.as_deref().map(<[u8]>::len)
        && reader.info().color_type == ColorType::Indexed
        && !length.is_multiple_of(3)
    {
        return Err(FileErrorKind::corrupt(format!("a palette of {length} bytes has a partial entry")));
    }
    reader.next_frame(buffer.bytes_mut()).map_err(convert_error)?;
    reader.finish().map_err(convert_error)?;
    buffer.convert_to_native_endian(Endian::Big);
    if reader.info().color_type == ColorType::Indexed {
        buffer.collapse_grey_rgb();
    }
    Ok(extract_metadata(reader.info()))
}

pub fn extract_metadata(info: &Info) -> Metadata {
    let text_chunk = info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == METADATA_KEY);
    text_chunk.map(|chunk| Metadata::from_text(chunk.text.as_bytes())).unwrap_or_default()
}

fn convert_error(error: DecodingError) -> FileErrorKind {
    match error {
        DecodingError::IoError(error) => error.into(),
        DecodingError::LimitsExceeded => FileErrorKind::unsupported("a PNG row or chunk over 1 GiB"),
        other => FileErrorKind::corrupt(other),
    }
}
