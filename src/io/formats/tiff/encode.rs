//! TIFF encoding: strips, with the horizontal predictor and deflate. Floats compress poorly, and are stored
//! uncompressed.

use std::io::{self, Seek, Write};

use tiff::encoder::{DirectoryEncoder, Rational, TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard};
use tiff::tags::{CompressionMethod, ExtraSamples, PhotometricInterpretation, Predictor, SampleFormat, Tag};
use tiff::{TiffError, TiffResult};

use super::GDAL_METADATA;
use crate::io::deflate::backend::Adler32;
use crate::io::deflate::{self, Compressor};
use crate::io::encode::PackedImage;
use crate::io::encode::strips::StripLayout;
use crate::io::encode::texels::TexelConverter;
use crate::io::endian::Endian;
use crate::io::filter::{Filter, FilterRow};
use crate::io::output_stream::OutputStream;
use crate::io::{Georeference, WriteOptions};
use crate::types::{Channels, Layout, Quality, SampleType};

/// Classic TIFF has 32-bit offsets. The margin covers the directory, and strips that deflate expands.
const MAX_CLASSIC_BYTES: u64 = (1 << 32) / 8 * 7;

#[derive(Default)]
struct Scratch {
    converted: Vec<u8>,
    differences: Vec<u8>,
    compressor: Compressor,
}

pub fn encode(
    output: &mut OutputStream,
    image: PackedImage,
    metadata_text: Option<&str>,
    options: &WriteOptions,
) -> io::Result<()> {
    // The `tiff` crate writes a native-endian header.
    let converter = TexelConverter::for_image_file(image.layout, Endian::NATIVE);
    let result = if image.size.area() * converter.layout.texel_bytes() as u64 <= MAX_CLASSIC_BYTES {
        encode_with_kind::<TiffKindStandard>(output, image, converter, metadata_text, options)
    } else {
        encode_with_kind::<TiffKindBig>(output, image, converter, metadata_text, options)
    };
    result.map_err(convert_error)
}

fn encode_with_kind<K: TiffKind + Send>(
    output: &mut OutputStream,
    image: PackedImage,
    converter: TexelConverter,
    metadata_text: Option<&str>,
    options: &WriteOptions,
) -> TiffResult<()> {
    let quality = options.quality;
    let Layout { channels, sample } = converter.layout;
    let is_compressed = quality != Quality::Fast && sample != SampleType::F32;
    let row_bytes = image.size.width as usize * converter.layout.texel_bytes();
    let strips = StripLayout::with_max_bytes(deflate::get_strip_bytes(quality), image.size.height, row_bytes);

    let mut encoder = TiffEncoder::<_, K>::new_generic(output)?;
    let mut directory = encoder.image_directory()?;
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    strips.encode_parallel(
        |rows, scratch: &mut Scratch, strip: &mut Vec<u8>| {
            let stored = converter.convert(image.get_rows(rows), &mut scratch.converted);
            if !is_compressed {
                return stored.clone_into(strip);
            }
            scratch.differences.resize(stored.len(), 0);
            for (row, output) in stored.chunks_exact(row_bytes).zip(scratch.differences.chunks_exact_mut(row_bytes)) {
                apply_horizontal_predictor(row, converter.layout, output);
            }
            deflate::ZLIB_HEADER[..].clone_into(strip);
            scratch.compressor.append_blocks(&scratch.differences, quality, strip);
            deflate::append_zlib_trailer(Adler32::from_data(&scratch.differences), strip);
        },
        |strip| {
            lengths.push(strip.len() as u64);
            // TIFF requires the data after the strips to start at an even offset.
            strip.resize(strip.len().next_multiple_of(2), 0);
            offsets.push(directory.write_data(&strip[..]).map_err(convert_error)?);
            Ok(())
        },
    )?;

    for (tag, values) in [(Tag::StripOffsets, offsets), (Tag::StripByteCounts, lengths)] {
        let values = values.into_iter().map(K::convert_offset).collect::<TiffResult<Vec<_>>>()?;
        directory.write_tag(tag, K::convert_slice(&values))?;
    }
    let format = if sample == SampleType::F32 { SampleFormat::IEEEFP } else { SampleFormat::Uint };
    let is_grey = channels == Channels::Grey;
    let photometric = if is_grey { PhotometricInterpretation::BlackIsZero } else { PhotometricInterpretation::RGB };
    directory.write_tag(Tag::ImageWidth, image.size.width)?;
    directory.write_tag(Tag::ImageLength, image.size.height)?;
    directory.write_tag(Tag::RowsPerStrip, strips.rows_per_strip as u32)?;
    directory.write_tag(Tag::SamplesPerPixel, channels.count() as u16)?;
    directory.write_tag(Tag::BitsPerSample, &[8 * sample.bytes() as u16; 4][..channels.count()])?;
    directory.write_tag(Tag::SampleFormat, &[format; 4][..channels.count()])?;
    directory.write_tag(Tag::PhotometricInterpretation, photometric)?;
    directory.write_tag(Tag::XResolution, Rational { n: 72, d: 1 })?;
    directory.write_tag(Tag::YResolution, Rational { n: 72, d: 1 })?;
    directory.write_tag(
        Tag::Compression,
        if is_compressed { CompressionMethod::Deflate } else { CompressionMethod::None },
    )?;
    if is_compressed {
        directory.write_tag(Tag::Predictor, Predictor::Horizontal)?;
    }
    if channels.has_alpha() {
        directory.write_tag(Tag::ExtraSamples, &[ExtraSamples::UnassociatedAlpha][..])?;
    }
    if let Some(metadata_text) = metadata_text {
        directory.write_tag(Tag::ImageDescription, &*pad_text(metadata_text))?;
    }
    if let Some(georeference) = &options.georeference {
        write_georeference(&mut directory, georeference)?;
        if is_grey && sample == SampleType::F32 {
            directory.write_tag(Tag::GdalNodata, "nan")?;
        } else if georeference.is_zero_no_data() {
            directory.write_tag(Tag::GdalNodata, "0")?;
        }
    }
    directory.finish()
}

/// Pads `text` to an even length including its NUL terminator, which keeps the following offsets even.
fn pad_text(text: &str) -> String {
    format!("{text}{}", if text.len().is_multiple_of(2) { " " } else { "" })
}

fn write_georeference<W: Write + Seek, K: TiffKind>(
    directory: &mut DirectoryEncoder<W, K>,
    georeference: &Georeference,
) -> TiffResult<()> {
    let tags = georeference.tags();
    let double_tags = [
        (Tag::ModelPixelScaleTag, &tags.pixel_scale),
        (Tag::ModelTiepointTag, &tags.tiepoints),
        (Tag::ModelTransformationTag, &tags.transformation),
        (Tag::GeoDoubleParamsTag, &tags.double_params),
    ];
    for (tag, values) in double_tags.into_iter().filter(|(_, values)| !values.is_empty()) {
        directory.write_tag(tag, &values[..])?;
    }
    if !tags.key_directory.is_empty() {
        directory.write_tag(Tag::GeoKeyDirectoryTag, &tags.key_directory[..])?;
    }
    if let Some(xml) = georeference.band().format_gdal_metadata() {
        directory.write_tag(GDAL_METADATA, &*pad_text(&xml))?;
    }
    if !tags.ascii_params.is_empty() {
        directory.write_tag(Tag::GeoAsciiParamsTag, &*tags.ascii_params)?;
        // Pads outside the tag, so that its value is unchanged. A short value is stored in the directory.
        if tags.ascii_params.len().is_multiple_of(2) && tags.ascii_params.len() >= size_of::<K::OffsetType>() {
            directory.write_data(&[0u8][..])?;
        }
    }
    Ok(())
}

/// Replaces each sample by its difference from the same channel of the texel to its left.
fn apply_horizontal_predictor(row: &[u8], layout: Layout, output: &mut [u8]) {
    let texel_bytes = layout.texel_bytes();
    if layout.sample == SampleType::U8 {
        return FilterRow { bytes: row, above: row, texel_bytes }.apply_filter(Filter::Sub, output);
    }
    output[..texel_bytes].copy_from_slice(&row[..texel_bytes]);
    let pairs = row[texel_bytes..].as_chunks().0.iter().zip(row.as_chunks().0);
    for (output, (&sample, &left)) in output[texel_bytes..].as_chunks_mut().0.iter_mut().zip(pairs) {
        *output = u16::from_ne_bytes(sample).wrapping_sub(u16::from_ne_bytes(left)).to_ne_bytes();
    }
}

fn convert_error(error: TiffError) -> io::Error {
    match error {
        TiffError::IoError(error) => error,
        other => io::Error::other(other),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use tiff::decoder::{Decoder, DecodingResult};

    use super::*;
    use crate::types::Size;

    #[test]
    fn bigtiff_round_trips_samples() {
        let bytes: Vec<u8> = (0..60).collect();
        let layout = Layout::new(Channels::Rgb, SampleType::U8);
        let image = PackedImage { size: Size::new(5, 4), layout, bytes: &bytes };
        let mut file = Cursor::new(Vec::new());
        let converter = TexelConverter::for_image_file(layout, Endian::NATIVE);
        let mut output = OutputStream::new(&mut file);
        encode_with_kind::<TiffKindBig>(&mut output, image, converter, None, &WriteOptions::default()).unwrap();
        output.finish().unwrap();
        file.set_position(0);
        let decoded = Decoder::new(file).unwrap().read_image().unwrap();
        assert!(matches!(decoded, DecodingResult::U8(samples) if samples == bytes));
    }
}
