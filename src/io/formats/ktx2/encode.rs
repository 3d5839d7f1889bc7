//! KTX2 encoding.

use std::io::{self, Write};

use ktx2::{Header, Index, LevelIndex, SupercompressionScheme};
use rayon::prelude::*;

use super::descriptor::encode_descriptor;
use crate::io::WriteOptions;
use crate::io::blocks::get_format_ids;
use crate::io::encode::texels::{to_gpu_format, write_level};
use crate::types::{BlockFormat, Format, LayeredTexture, Quality};

const WRITER_NAME: &str = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"));

pub fn encode(
    output: &mut impl Write,
    texture: &LayeredTexture,
    metadata_text: Option<&str>,
    options: &WriteOptions,
) -> io::Result<()> {
    let first_layer = texture.layers[0];
    let (format, level_count) = (to_gpu_format(first_layer.format), first_layer.levels.len());
    let level_lengths: Vec<_> =
        first_layer.levels.iter().map(|level| (format.level_bytes(level.size) * texture.layers.len()) as u64).collect();
    let compress = |(level, &length)| compress_level(texture, level, length, options.quality);
    let uses_zstd = options.zstd.unwrap_or(format == Format::Blocks(BlockFormat::Uastc));
    let frames: Option<Vec<_>> =
        uses_zstd.then(|| level_lengths.par_iter().enumerate().map(compress).collect::<io::Result<_>>()).transpose()?;

    let vulkan_format = get_format_ids(format).1;
    let (descriptor, type_size) = encode_descriptor(vulkan_format, texture, options.swizzle)?;
    // Khronos's validator warns of a custom key. An editing tool must replace this one, so the text cannot go stale.
    let writer = metadata_text.map_or(WRITER_NAME.to_owned(), |text| format!("{WRITER_NAME} ({text})"));
    let grey_swizzle = (format.channel_count() == 1).then_some(("KTXswizzle", "rrr1"));
    // Keys must be in ascending order.
    let entries = [Some(("KTXorientation", "rd")), grey_swizzle, Some(("KTXwriter", &writer))].into_iter().flatten();
    let key_value_data: Vec<u8> = entries.flat_map(|(key, value)| encode_key_value(key, value)).collect();

    let descriptor_offset = Header::LENGTH + level_count * LevelIndex::LENGTH;
    let key_value_offset = descriptor_offset + descriptor.len();
    let header = Header {
        format: vulkan_format,
        type_size,
        pixel_width: first_layer.size().width,
        pixel_height: first_layer.size().height,
        pixel_depth: 0,
        layer_count: texture.shape.array_length.unwrap_or(0),
        face_count: texture.shape.face_count(),
        level_count: level_count as u32,
        supercompression_scheme: uses_zstd.then_some(SupercompressionScheme::Zstandard),
        index: Index {
            dfd_byte_offset: descriptor_offset as u32,
            dfd_byte_length: descriptor.len() as u32,
            kvd_byte_offset: key_value_offset as u32,
            kvd_byte_length: key_value_data.len() as u32,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };

    // The index lists the largest level first, but the smallest is stored first. Without supercompression, each is
    // aligned to 4 and to the texel or block size.
    let alignment = if uses_zstd { 1 } else { format.element_bytes().max(4) as u64 };
    let mut end_offset = (key_value_offset + key_value_data.len()) as u64;
    let (mut index, mut paddings) = (Vec::new(), Vec::new());
    for (level, &uncompressed_byte_length) in level_lengths.iter().enumerate().rev() {
        let byte_offset = end_offset.next_multiple_of(alignment);
        let byte_length = frames.as_ref().map_or(uncompressed_byte_length, |frames| frames[level].len() as u64);
        index.insert(0, LevelIndex { byte_offset, byte_length, uncompressed_byte_length }.as_bytes());
        paddings.push((byte_offset - end_offset) as usize);
        end_offset = byte_offset + byte_length;
    }

    output.write_all(&[&header.as_bytes()[..], index.as_flattened(), &descriptor, &key_value_data].concat())?;
    for (level, padding) in (0..level_count).rev().zip(paddings) {
        output.write_all(&[0; 16][..padding])?;
        match &frames {
            Some(frames) => output.write_all(&frames[level])?,
            None => write_layers(output, texture, level)?,
        }
    }
    Ok(())
}

fn write_layers(output: &mut impl Write, texture: &LayeredTexture, level: usize) -> io::Result<()> {
    texture.layers.iter().try_for_each(|layer| write_level(output, layer.format, &layer.levels[level].bytes))
}

/// Compresses every layer of a level to one Zstandard frame, because some loaders read only the first.
fn compress_level(texture: &LayeredTexture, level: usize, length_bytes: u64, quality: Quality) -> io::Result<Vec<u8>> {
    let zstd_level = match quality {
        Quality::Fast => 1,
        Quality::Normal => 3,
        Quality::Best => 19,
    };
    let mut encoder = zstd::Encoder::new(Vec::new(), zstd_level)?;
    encoder.set_pledged_src_size(Some(length_bytes))?;
    encoder.include_checksum(true)?;
    write_layers(&mut encoder, texture, level)?;
    encoder.finish()
}

fn encode_key_value(key: &str, value: &str) -> Vec<u8> {
    let text = format!("{key}\0{value}\0");
    let mut entry = [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
    entry.resize(entry.len().next_multiple_of(4), 0);
    entry
}
