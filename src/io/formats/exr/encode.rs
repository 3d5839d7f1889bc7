//! EXR encoding: scan lines of 32-bit floats.

use std::{io, mem};

use exr::block::chunk::{Chunk, CompressedBlock, CompressedScanLineBlock};
use exr::block::writer::ChunksWriter;
use exr::error::Error;
use exr::meta::BlockDescription;
use exr::meta::attribute::{self, AttributeValue, ChannelDescription, Compression, LineOrder};
use exr::meta::header::Header;
use fearless_simd::{Level, dispatch};

use crate::io::deflate::backend::{self, SearchEffort};
use crate::io::encode::PackedImage;
use crate::io::encode::strips::StripLayout;
use crate::io::encode::texels::TexelConverter;
use crate::io::endian::Endian;
use crate::io::label::METADATA_KEY;
use crate::io::output_stream::OutputStream;
use crate::types::{Channels, Layout, Quality, SampleType};

#[derive(Default)]
struct Scratch {
    converted: Vec<u8>,
    /// Little-endian floats.
    floats: Vec<[u8; 4]>,
    reordered: Vec<u8>,
    differences: Vec<u8>,
}

pub fn encode(
    output: &mut OutputStream,
    image: PackedImage,
    metadata_text: Option<&str>,
    quality: Quality,
) -> io::Result<()> {
    let converter = TexelConverter::for_image_file(image.layout, Endian::NATIVE);
    // A file lists its channels alphabetically, which is the reverse of a texel's order.
    let names: &[&str] = match converter.layout.channels {
        Channels::Grey => &["Y"],
        Channels::Rgba => &["A", "B", "G", "R"],
        _ => &["B", "G", "R"],
    };
    let channels = names.iter().map(|&name| ChannelDescription::named(name, attribute::SampleType::F32)).collect();
    let (width, height) = (image.size.width as usize, image.size.height as usize);
    let compression = if quality == Quality::Fast { Compression::Uncompressed } else { Compression::ZIP16 };
    let mut header = Header::new(METADATA_KEY.into(), (width, height), channels).with_encoding(
        compression,
        BlockDescription::ScanLines,
        LineOrder::Increasing,
    );
    header.own_attributes.layer_name = None;
    header
        .own_attributes
        .other
        .extend(metadata_text.map(|metadata_text| (METADATA_KEY.into(), AttributeValue::Text(metadata_text.into()))));

    let strips =
        StripLayout { rows_per_strip: compression.scan_lines_per_block(), height, row_bytes: width * names.len() * 4 };
    let result = exr::block::write(output, [header].into_iter().collect(), true, |_, writer| {
        let mut index = 0;
        Ok(strips.encode_parallel(
            |rows, scratch: &mut Scratch, block: &mut Vec<u8>| {
                let texels = converter.convert(image.get_rows(rows), &mut scratch.converted);
                convert_to_planar(texels, width, converter.layout, &mut scratch.floats);
                let deflated = match quality {
                    Quality::Fast => None,
                    Quality::Normal => Some(compress_zip(scratch, SearchEffort::Fastest)),
                    Quality::Best => Some(compress_zip(scratch, SearchEffort::Default)),
                };
                // A block that does not shrink is stored uncompressed.
                let floats = scratch.floats.as_flattened();
                *block = deflated.filter(|deflated| deflated.len() < floats.len()).unwrap_or_else(|| floats.to_vec());
            },
            |block| {
                let (y_coordinate, compressed_pixels_le) = ((index * strips.rows_per_strip) as i32, mem::take(block));
                let lines = CompressedBlock::ScanLine(CompressedScanLineBlock { y_coordinate, compressed_pixels_le });
                writer.write_chunk(index, Chunk { layer_index: 0, compressed_block: lines }).map_err(convert_error)?;
                index += 1;
                Ok(())
            },
        )?)
    });
    result.map_err(convert_error)
}

/// EXR's ZIP compression of `floats`: the even bytes followed by the odd bytes, delta-coded and deflated. The `exr`
/// crate's implementation takes three times as long.
fn compress_zip(Scratch { floats, reordered, differences, .. }: &mut Scratch, effort: SearchEffort) -> Vec<u8> {
    let pairs = floats.as_flattened().as_chunks::<2>().0;
    reordered.resize(2 * pairs.len(), 0);
    differences.resize(2 * pairs.len(), 0);
    dispatch!(Level::new(), _simd => {
        let (even_bytes, odd_bytes) = reordered.split_at_mut(pairs.len());
        for ((even, odd), pair) in even_bytes.iter_mut().zip(odd_bytes).zip(pairs) {
            [*even, *odd] = *pair;
        }
        differences[0] = reordered[0];
        for (difference, (byte, &previous)) in differences[1..].iter_mut().zip(reordered[1..].iter().zip(&*reordered)) {
            *difference = byte.wrapping_sub(previous) ^ 128;
        }
    });
    backend::compress_zlib(differences, effort)
}

/// Converts each row to one line of floats per channel, in reverse channel order.
fn convert_to_planar(texels: &[u8], width: usize, layout: Layout, floats: &mut Vec<[u8; 4]>) {
    floats.resize(texels.len() / layout.sample.bytes(), [0; 4]);
    let convert_row = match layout.channels.count() {
        1 => convert_row::<1>,
        2 => convert_row::<2>,
        3 => convert_row::<3>,
        _ => convert_row::<4>,
    };
    let rows = texels.chunks_exact(width * layout.texel_bytes());
    for (row, lines) in rows.zip(floats.chunks_exact_mut(width * layout.channels.count())) {
        convert_row(row, layout.sample, lines);
    }
}

fn convert_row<const CHANNEL_COUNT: usize>(row: &[u8], sample: SampleType, lines: &mut [[u8; 4]]) {
    #[inline(always)]
    fn deinterleave<const N: usize, const CHANNEL_COUNT: usize>(
        row: &[u8],
        lines: &mut [[u8; 4]],
        to_float: impl Fn([u8; N]) -> f32,
    ) {
        let texels = row.as_chunks::<N>().0.as_chunks::<CHANNEL_COUNT>().0;
        for (channel, line) in (0..CHANNEL_COUNT).rev().zip(lines.chunks_exact_mut(texels.len())) {
            for (float, texel) in line.iter_mut().zip(texels) {
                *float = to_float(texel[channel]).to_le_bytes();
            }
        }
    }
    dispatch!(Level::new(), _simd => match sample {
        SampleType::U8 => deinterleave::<1, CHANNEL_COUNT>(row, lines, |[code]| f32::from(code) / 255.0),
        SampleType::F32 => deinterleave::<4, CHANNEL_COUNT>(row, lines, f32::from_ne_bytes),
        _ => deinterleave::<2, CHANNEL_COUNT>(row, lines, |code| f32::from(u16::from_ne_bytes(code)) / 65535.0),
    });
}

fn convert_error(error: Error) -> io::Error {
    match error {
        Error::Io(error) => error,
        other => io::Error::other(other),
    }
}
