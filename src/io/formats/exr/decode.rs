//! EXR decoding: the data window of one layer, as 32-bit floats.

use std::collections::HashSet;

use exr::block::UncompressedBlock;
use exr::block::chunk::{Chunk, CompressedBlock};
use exr::block::reader::Reader;
use exr::error::Error;
use exr::math::Vec2;
use exr::meta::MetaData;
use exr::meta::attribute::{self, AttributeValue, Compression};
use exr::meta::header::Header;
use exr::prelude::f16;
use rayon::prelude::*;

use crate::io::decode::{PendingDecode, ReadOptions, StoredImage, alpha};
use crate::io::decode_buffer::{DecodeBuffer, infer_channels};
use crate::io::input_stream::InputStream;
use crate::io::label::METADATA_KEY;
use crate::io::{FileErrorKind, Metadata};
use crate::types::{Channels, Layout, SampleType, Size};

/// The approximate decompressed size of a batch of blocks: per thread, and the limit for all threads.
const BATCH_BYTES_PER_THREAD: usize = 2 << 20;
const MAX_BATCH_BYTES: usize = 64 << 20;

/// The channels of one part whose names are equal up to the last dot.
struct Layer {
    part: usize,
    /// In lower case, like the channels' names.
    name: String,
    /// Each channel's name after the last dot, and its index in the part.
    channels: Vec<(String, usize)>,
}

pub fn read_header<'a>(input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    let reader = exr::block::read(input, false).map_err(convert_error)?;
    let layer = select_main_layer(reader.headers())?;
    // The `exr` crate has validated that both sides fit an `i32`.
    let Vec2(width, height) = reader.headers()[layer.part].layer_size;
    let size = options.validate_size(width as u32, height as u32)?;
    let unpremultiply = options.unpremultiply;
    Ok(PendingDecode::new(size, move || decode_samples(reader, &layer, size, unpremultiply)))
}

fn decode_samples(
    reader: Reader<InputStream>,
    layer: &Layer,
    size: Size,
    unpremultiply: bool,
) -> Result<StoredImage, FileErrorKind> {
    let meta = reader.meta_data().clone();
    let header = &meta.headers[layer.part];
    let (channels, channel_indices) = layer.select_channels()?;
    let mut buffer = DecodeBuffer::new(size, Layout::new(channels, SampleType::F32))?;

    let chunks = reader.filter_chunks(false, |_, _, block| block.layer == layer.part && block.level == Vec2(0, 0));
    let mut chunks = chunks.map_err(convert_error)?;
    let mut decoded_positions = HashSet::new();
    let batch_bytes = MAX_BATCH_BYTES.min(BATCH_BYTES_PER_THREAD * rayon::current_num_threads());
    while chunks.len() > 0 {
        let batch = chunks.by_ref().take(batch_bytes.div_ceil(header.max_block_byte_size().max(1)));
        let batch: Vec<_> = batch.collect::<Result<_, _>>().map_err(convert_error)?;
        let blocks = batch.into_par_iter().map(|chunk| decompress_block(chunk, header, &meta));
        for block in blocks.collect::<Result<Vec<_>, _>>()? {
            // A foreign or duplicate block implies that an expected one is missing.
            let index = block.index;
            if index.layer != layer.part || index.level != Vec2(0, 0) || !decoded_positions.insert(index.pixel_position)
            {
                return Err(FileErrorKind::corrupt("missing EXR block"));
            }
            copy_block(&block, header, &channel_indices, &mut buffer);
        }
    }

    let metadata = match header.own_attributes.other.get(METADATA_KEY.as_bytes()) {
        Some(AttributeValue::Text(metadata_text)) => Metadata::from_text(metadata_text.bytes()),
        _ => Metadata::default(),
    };
    // EXR specifies premultiplied alpha, but files that store data in alpha ignore that, and no flag marks them.
    let is_premultiplied = unpremultiply && alpha::is_likely_premultiplied(&mut buffer);
    Ok(StoredImage { buffer, metadata, is_premultiplied })
}

/// Rejects a block that is too short for its texel count, before the `exr` crate allocates memory for it.
fn decompress_block(chunk: Chunk, header: &Header, meta: &MetaData) -> Result<UncompressedBlock, FileErrorKind> {
    let compressed_bytes = match &chunk.compressed_block {
        CompressedBlock::ScanLine(block) => block.compressed_pixels_le.len(),
        CompressedBlock::Tile(block) => block.compressed_pixels_le.len(),
        _ => 0,
    };
    // Deflate's maximum compression ratio is 1032. DWA applies it after a ratio of up to 64.
    let max_decompressed_bytes = match header.compression {
        Compression::DWAA(_) | Compression::DWAB(_) => compressed_bytes.saturating_mul(1 << 17).min(1 << 30),
        _ => compressed_bytes.saturating_mul(1 << 11),
    };
    let tile = header.get_block_data_indices(&chunk.compressed_block).map_err(convert_error)?;
    let texel_count = header.get_absolute_block_pixel_coordinates(tile).map_err(convert_error)?.size.area();
    if texel_count.saturating_mul(header.channels.bytes_per_pixel) > max_decompressed_bytes {
        return Err(FileErrorKind::corrupt(format!(
            "a block of {compressed_bytes} bytes is too short for {texel_count} texels"
        )));
    }
    UncompressedBlock::decompress_chunk(chunk, meta, false).map_err(convert_error)
}

/// Selects the unnamed layer, else a renderer's combined pass, else the only layer. Alpha-only layers rank last.
fn select_main_layer(headers: &[Header]) -> Result<Layer, FileErrorKind> {
    let mut layers: Vec<Layer> = Vec::new();
    for (part, header) in headers.iter().enumerate().filter(|(_, header)| !header.deep) {
        for (index, channel) in header.channels.list.iter().enumerate() {
            let full_name = channel.name.to_string().to_lowercase();
            let (name, channel) = full_name.rsplit_once('.').unwrap_or(("", &full_name));
            match layers.iter_mut().rfind(|layer| layer.part == part && layer.name == name) {
                Some(layer) => layer.channels.push((channel.to_owned(), index)),
                None => layers.push(Layer { part, name: name.to_owned(), channels: vec![(channel.to_owned(), index)] }),
            }
        }
    }
    let is_alpha = |layer: &Layer| layer.channels.iter().all(|(name, _)| name == "a");
    if !layers.iter().all(is_alpha) {
        layers.retain(|layer| !is_alpha(layer));
    }
    let find_by_suffix = |suffix| layers.iter().position(|layer| layer.name.rsplit('.').next() == Some(suffix));
    match (["", "combined", "rgba"].into_iter().find_map(find_by_suffix), layers.len()) {
        (Some(main), _) => Ok(layers.swap_remove(main)),
        (None, 0) => Err(FileErrorKind::unsupported("deep EXR data")),
        (None, 1) => Ok(layers.swap_remove(0)),
        (None, _) => Err(create_ambiguity_error("layers", layers.iter().map(|layer| &layer.name))),
    }
}

fn create_ambiguity_error<'a>(noun: &str, names: impl Iterator<Item = &'a String>) -> FileErrorKind {
    FileErrorKind::multiple_images(format!("the {noun} {}", names.map(String::as_str).collect::<Vec<_>>().join(", ")))
}

impl Layer {
    /// The channels of the decoded image, and the index of each in the part.
    fn select_channels(&self) -> Result<(Channels, Vec<usize>), FileErrorKind> {
        let find_index = |name: &str| self.channels.iter().find(|channel| channel.0 == name).map(|channel| channel.1);
        let channel_sets = ["r g b", "x y z", "x y", "y", "r g"];
        let recognized_indices = channel_sets.into_iter().find_map(|names| names.split(' ').map(find_index).collect());
        let list_non_alpha = || self.channels.iter().filter(|channel| channel.0 != "a");
        let mut indices: Vec<usize> = match recognized_indices {
            Some(indices) => indices,
            None if list_non_alpha().count() > 1 => {
                return Err(create_ambiguity_error("channels", list_non_alpha().map(|channel| &channel.0)));
            }
            None => vec![list_non_alpha().next().unwrap_or(&self.channels[0]).1],
        };
        if indices.len() == 2 {
            return Ok((Channels::Rg, indices));
        }
        indices.extend(find_index("a").filter(|alpha| !indices.contains(alpha)));
        Ok((infer_channels(indices.len()), indices))
    }
}

fn copy_block(block: &UncompressedBlock, header: &Header, channel_indices: &[usize], buffer: &mut DecodeBuffer) {
    let (width, channel_count) = (buffer.size.width as usize, channel_indices.len());
    let samples: &mut [f32] = bytemuck::cast_slice_mut(buffer.bytes_mut());
    for line in block.lines(&header.channels) {
        let Some(channel) = channel_indices.iter().position(|&index| index == line.location.channel) else { continue };
        let Vec2(x, y) = line.location.position;
        let targets = samples[(y * width + x) * channel_count + channel..].iter_mut().step_by(channel_count);
        let (halves, words) = (line.value.as_chunks().0, line.value.as_chunks().0);
        match header.channels.list[line.location.channel].sample_type {
            attribute::SampleType::F16 => {
                targets.zip(halves).for_each(|(target, &bytes)| *target = f16::from_ne_bytes(bytes).to_f32())
            }
            attribute::SampleType::F32 => {
                targets.zip(words).for_each(|(target, &bytes)| *target = f32::from_ne_bytes(bytes))
            }
            attribute::SampleType::U32 => {
                targets.zip(words).for_each(|(target, &bytes)| *target = u32::from_ne_bytes(bytes) as f32)
            }
        }
    }
}

fn convert_error(error: Error) -> FileErrorKind {
    match error {
        Error::Io(error) => error.into(),
        Error::NotSupported(feature) => FileErrorKind::unsupported(feature),
        other => FileErrorKind::corrupt(other),
    }
}
