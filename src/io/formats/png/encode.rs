//! PNG encoding. Strips are filtered and compressed independently, and concatenated into one zlib stream.

use std::io::{self, Write};
use std::ops::Range;

use png::chunk::IDAT;
use png::{BitDepth, ColorType, EncodingError};

use crate::io::deflate::backend::Adler32;
use crate::io::deflate::{self, Compressor};
use crate::io::encode::PackedImage;
use crate::io::encode::strips::StripLayout;
use crate::io::encode::texels::TexelConverter;
use crate::io::endian::Endian;
use crate::io::filter::{Filter, FilterRow};
use crate::io::label::METADATA_KEY;
use crate::types::{Channels, Quality, SampleType};

/// Half of the maximum chunk length. Only a strip of one very long row can exceed it.
const MAX_CHUNK_BYTES: usize = 1 << 30;

#[derive(Default)]
struct Scratch {
    converted: Vec<u8>,
    filtered: Vec<u8>,
    compressor: Compressor,
}

#[derive(Default)]
struct EncodedStrip {
    is_last: bool,
    deflated: Vec<u8>,
    checksum: Adler32,
}

pub fn encode(
    output: &mut (impl Write + Send),
    image: PackedImage,
    metadata_text: Option<&str>,
    quality: Quality,
) -> io::Result<()> {
    let converter = TexelConverter::for_image_file(image.layout, Endian::Big);
    let mut encoder = png::Encoder::new(output, image.size.width, image.size.height);
    encoder.set_color(match converter.layout.channels {
        Channels::Grey => ColorType::Grayscale,
        Channels::GreyAlpha => ColorType::GrayscaleAlpha,
        Channels::Rg | Channels::Rgb => ColorType::Rgb,
        Channels::Rgba => ColorType::Rgba,
    });
    encoder.set_depth(if converter.layout.sample == SampleType::U8 { BitDepth::Eight } else { BitDepth::Sixteen });
    if let Some(metadata_text) = metadata_text {
        encoder.add_text_chunk(METADATA_KEY.to_owned(), metadata_text.to_owned()).map_err(convert_error)?;
    }
    let mut writer = encoder.write_header().map_err(convert_error)?;

    // A filter type byte precedes each row.
    let line_bytes = 1 + image.size.width as usize * converter.layout.texel_bytes();
    let strips = StripLayout::with_max_bytes(deflate::get_strip_bytes(quality), image.size.height, line_bytes);
    let mut checksum = Adler32::default();
    strips.encode_parallel(
        |rows, scratch: &mut Scratch, strip: &mut EncodedStrip| {
            filter_rows(image, converter, rows.clone(), quality, scratch);
            strip.checksum = Adler32::from_data(&scratch.filtered);
            strip.deflated.clear();
            if rows.start == 0 {
                strip.deflated.extend(deflate::ZLIB_HEADER);
            }
            scratch.compressor.append_blocks(&scratch.filtered, quality, &mut strip.deflated);
            strip.is_last = rows.end == strips.height;
        },
        |strip| {
            checksum.append(strip.checksum);
            if strip.is_last {
                deflate::append_zlib_trailer(checksum, &mut strip.deflated);
            }
            let mut chunks = strip.deflated.chunks(MAX_CHUNK_BYTES);
            chunks.try_for_each(|chunk| writer.write_chunk(IDAT, chunk)).map_err(convert_error)
        },
    )?;
    writer.finish().map_err(convert_error)
}

/// Writes the filter type and the residuals of each row in `rows` to `scratch.filtered`.
fn filter_rows(
    image: PackedImage,
    converter: TexelConverter,
    rows: Range<usize>,
    quality: Quality,
    scratch: &mut Scratch,
) {
    let texel_bytes = converter.layout.texel_bytes();
    let row_bytes = image.size.width as usize * texel_bytes;
    let first_row = rows.start.saturating_sub(1);
    let stored = converter.convert(image.get_rows(first_row..rows.end), &mut scratch.converted);
    let zeros = vec![0; if rows.start == 0 { row_bytes } else { 0 }];
    let get_row_bytes = |y: usize| &stored[(y - first_row) * row_bytes..][..row_bytes];
    let get_row = |y: usize| FilterRow {
        bytes: get_row_bytes(y),
        above: y.checked_sub(1).map_or(&zeros[..], get_row_bytes),
        texel_bytes,
    };

    scratch.filtered.resize(rows.len() * (1 + row_bytes), 0);
    let mut filter = match quality {
        Quality::Normal => get_row(rows.start.midpoint(rows.end)).select_filter(&mut scratch.filtered[..row_bytes]),
        Quality::Fast | Quality::Best => Filter::Up,
    };
    for (y, line) in rows.zip(scratch.filtered.chunks_exact_mut(1 + row_bytes)) {
        if quality == Quality::Best {
            filter = get_row(y).select_filter(&mut line[1..]);
        }
        line[0] = filter as u8;
        get_row(y).apply_filter(filter, &mut line[1..]);
    }
}

/// Preserves an I/O error, which the `png` crate's own conversion would reduce to a string.
fn convert_error(error: EncodingError) -> io::Error {
    match error {
        EncodingError::IoError(error) => error,
        other => io::Error::other(other),
    }
}
