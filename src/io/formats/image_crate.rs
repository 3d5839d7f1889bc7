//! BMP, GIF, HDR, PNM, QOI and WebP decoding, and the adapter for decoders of the `image` crate.

use image::codecs::bmp::BmpDecoder;
use image::codecs::gif::GifDecoder;
use image::codecs::hdr::HdrDecoder;
use image::codecs::pnm::PnmDecoder;
use image::codecs::qoi::QoiDecoder;
use image::codecs::webp::WebPDecoder;
use image::{ImageDecoder, ImageError, ImageResult, Limits};

use crate::io::FileErrorKind;
use crate::io::decode::{PendingDecode, ReadOptions, StoredImage};
use crate::io::decode_buffer::{DecodeBuffer, infer_channels};
use crate::io::input_stream::InputStream;
use crate::types::{Layout, SampleType};

pub fn read_bmp_header<'a>(input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    // BMP stores grey only as a palette.
    wrap_decoder(BmpDecoder::new(input), options, |mut buffer| {
        buffer.collapse_grey_rgb();
        Ok(buffer.into())
    })
}

pub fn read_gif_header<'a>(input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    // The limit applies to the copy of a frame that does not fill the image, whose size is independent of the image's.
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(options.max_pixels.saturating_mul(4));
    let decoder = GifDecoder::new(input).and_then(|mut decoder| decoder.set_limits(limits).map(|()| decoder));
    // The decoder expands every palette to RGBA.
    wrap_decoder(decoder, options, |mut buffer| {
        buffer.drop_opaque_alpha();
        buffer.collapse_grey_rgb();
        Ok(buffer.into())
    })
}

pub fn read_qoi_header<'a>(input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    // QOI stores grey only as RGB.
    wrap_decoder(QoiDecoder::new(input), options, |mut buffer| {
        buffer.collapse_grey_rgb();
        Ok(buffer.into())
    })
}

pub fn read_hdr_header<'a>(input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    // The strict decoder rejects the signature `#?RGBE`.
    wrap_decoder(HdrDecoder::new_nonstrict(input), options, |buffer| Ok(buffer.into()))
}

pub fn read_webp_header<'a>(input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    wrap_decoder(WebPDecoder::new(input), options, |buffer| Ok(buffer.into()))
}

pub fn read_pnm_header<'a>(input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    let decoder = PnmDecoder::new(input).map_err(convert_error)?;
    let max = decoder.header().maximal_sample();
    wrap_decoder(Ok(decoder), options, move |buffer| rescale_to_16_bits(buffer, max).map(StoredImage::from))
}

/// The decoder scales `0..=max` to 8 bits, which makes equal steps unequal unless `max` divides 255. The scaling is
/// injective, so this inverts it and scales to 16 bits.
fn rescale_to_16_bits(mut buffer: DecodeBuffer, max: u32) -> Result<DecodeBuffer, FileErrorKind> {
    if max > 255 || 255u32.is_multiple_of(max) {
        return Ok(buffer);
    }
    let rescale = |value: u32, from: u32, to: u32| (value * to + from / 2) / from;
    let mut output = DecodeBuffer::new(buffer.size, Layout { sample: SampleType::U16, ..buffer.layout })?;
    for (sample, &mut code) in bytemuck::cast_slice_mut(output.bytes_mut()).iter_mut().zip(buffer.bytes_mut()) {
        *sample = rescale(rescale(code.into(), 255, max), max, 65535) as u16;
    }
    Ok(output)
}

/// Wraps `decoder`, which has parsed its header. `postprocess` receives the decoded texels.
pub fn wrap_decoder<'a>(
    decoder: ImageResult<impl ImageDecoder + 'a>,
    options: &ReadOptions,
    postprocess: impl FnOnce(DecodeBuffer) -> Result<StoredImage, FileErrorKind> + 'a,
) -> Result<PendingDecode<'a>, FileErrorKind> {
    let mut decoder = decoder.map_err(convert_error)?;
    let ((width, height), colour) = (decoder.dimensions(), decoder.color_type());
    let sample = match colour.bytes_per_pixel() / colour.channel_count() {
        1 => SampleType::U8,
        2 => SampleType::U16,
        _ => SampleType::F32,
    };
    let layout = Layout::new(infer_channels(colour.channel_count().into()), sample);
    let size = options.validate_size(width, height)?;
    let orientation = decoder.orientation().map_err(convert_error)?;
    let decode_samples = move || {
        let mut buffer = DecodeBuffer::new(size, layout)?;
        decoder.read_image(buffer.bytes_mut()).map_err(convert_error)?;
        postprocess(buffer)
    };
    Ok(PendingDecode::new(size, decode_samples).with_orientation(Some(orientation)))
}

pub fn convert_error(error: ImageError) -> FileErrorKind {
    match error {
        ImageError::IoError(error) => error.into(),
        ImageError::Unsupported(error) => FileErrorKind::unsupported(error),
        other => FileErrorKind::corrupt(other),
    }
}
