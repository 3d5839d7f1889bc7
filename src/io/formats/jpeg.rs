//! JPEG decoding.

use std::io::{Read, Seek};

use image::metadata::Orientation;
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::io::FileErrorKind;
use crate::io::decode::{PendingDecode, ReadOptions, StoredImage};
use crate::io::decode_buffer::DecodeBuffer;
use crate::io::input_stream::InputStream;
use crate::types::{Channels, Layout, SampleType, Size};

pub fn read_header<'a>(mut input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    let mut header = JpegDecoder::new_with_options(&mut input, create_lenient_options());
    header.decode_headers().map_err(convert_error)?;
    let (width, height) = header.info().map_or((0, 0), |info| (info.width, info.height));
    let size = options.validate_size(width.into(), height.into())?;
    let orientation = header.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
    Ok(PendingDecode::new(size, move || decode_samples(input, size)).with_orientation(orientation))
}

fn create_lenient_options() -> DecoderOptions {
    DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX)
}

fn decode_samples(mut input: InputStream, size: Size) -> Result<StoredImage, FileErrorKind> {
    // An 8×8 block needs at least one bit. The decoder would allocate all blocks before it detected the truncation.
    if size.area() / (64 * 8) > input.length() {
        return Err(FileErrorKind::Truncated);
    }
    // The decoder is faster on a slice, and the file is small relative to the decoded image.
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(input.length() as usize).map_err(|_| FileErrorKind::OutOfMemory(size))?;
    input.rewind()?;
    input.read_to_end(&mut bytes)?;
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&bytes[..]), create_lenient_options());
    decoder.decode_headers().map_err(convert_error)?;

    let (channels, colour_space) = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => (Channels::Grey, ColorSpace::Luma),
        _ => (Channels::Rgb, ColorSpace::RGB),
    };
    // Stray bytes between headers are common and harmless, but lenient mode fills a corrupt scan with grey.
    decoder.set_options(create_lenient_options().set_strict_mode(true).jpeg_set_out_colorspace(colour_space));
    let mut buffer = DecodeBuffer::new(size, Layout::new(channels, SampleType::U8))?;
    decoder.decode_into(buffer.bytes_mut()).map_err(convert_error)?;
    Ok(buffer.into())
}

pub fn convert_error(error: DecodeErrors) -> FileErrorKind {
    match error {
        DecodeErrors::Unsupported(_) => FileErrorKind::unsupported(error),
        // 12-bit samples are reported as a format error.
        _ if error.to_string().contains("not supported") => FileErrorKind::unsupported(error),
        _ if error.is_recoverable_eof() => FileErrorKind::Truncated,
        _ => FileErrorKind::corrupt(error),
    }
}
