//! The sections of a PSD that precede the merged image.

use std::io::{self, Read, Seek, SeekFrom};

use crate::io::FileErrorKind;
use crate::io::decode::ReadOptions;
use crate::io::input_stream::InputStream;
use crate::types::{SampleType, Size};

const MAX_CHANNEL_COUNT: usize = 56;
/// The image resource whose fifth byte tells whether the merged image is real.
const VERSION_INFO_RESOURCE: u64 = 1057;
/// The tagged blocks whose length takes 8 bytes in a PSB.
const LARGE_BLOCK_KEYS: [&[u8; 4]; 17] = [
    b"LMsk", b"Lr16", b"Lr32", b"Layr", b"Mt16", b"Mt32", b"Mtrn", b"Alph", b"FMsk", b"lnk2", b"lnk3", b"lnkE",
    b"FEid", b"FXid", b"PxSD", b"pths", b"cinf",
];

pub struct Header {
    pub size: Size,
    pub sample: SampleType,
    /// Whether this is a PSB, in which some lengths are twice as wide.
    pub is_large: bool,
    pub channel_count: usize,
    pub colour_count: usize,
    /// Whether the first extra channel is the transparency of the layers, and not a saved selection or a spot colour.
    pub has_transparency: bool,
}

impl Header {
    /// Leaves `input` at the merged image.
    pub fn read(input: &mut InputStream, options: &ReadOptions) -> Result<Self, FileErrorKind> {
        input.seek_relative(4)?;
        let is_large = match read_uint(input, 2)? {
            version @ (1 | 2) => version == 2,
            version => return Err(FileErrorKind::corrupt(format!("invalid PSD version {version}"))),
        };
        input.seek_relative(6)?;
        let (channel_count, height, width) =
            (read_uint(input, 2)? as usize, read_uint(input, 4)?, read_uint(input, 4)?);
        let size = options.validate_size(width as u32, height as u32)?;
        let (bits, mode) = (read_uint(input, 2)?, read_uint(input, 2)?);
        let reject_mode = |name| Err(FileErrorKind::unsupported(format!("PSD in {name} mode")));
        let colour_count = match mode {
            // A duotone image stores grey.
            1 | 8 => 1,
            3 => 3,
            0 => return reject_mode("Bitmap"),
            2 => return reject_mode("Indexed Color"),
            4 => return reject_mode("CMYK"),
            7 => return reject_mode("Multichannel"),
            9 => return reject_mode("Lab"),
            _ => return Err(FileErrorKind::corrupt(format!("invalid PSD colour mode {mode}"))),
        };
        let sample = match bits {
            8 => SampleType::U8,
            16 => SampleType::U16,
            32 => SampleType::F32,
            _ => return Err(FileErrorKind::corrupt(format!("invalid PSD depth of {bits} bits"))),
        };
        if !(colour_count..=MAX_CHANNEL_COUNT).contains(&channel_count) {
            return Err(FileErrorKind::corrupt(format!("invalid PSD channel count {channel_count}")));
        }

        let length_bytes = if is_large { 8 } else { 4 };
        read_section(input, 4, |_, _| Ok(()))?;
        let has_merged_image = read_section(input, 4, read_merged_image_flag)?;
        let layers = read_section(input, length_bytes, |input, end| read_layer_summary(input, end, length_bytes))?;
        if !has_merged_image && layers.has_layers {
            return Err(FileErrorKind::MissingMergedImage);
        }
        let has_transparency = layers.has_transparency && channel_count > colour_count;
        Ok(Self { size, sample, is_large, channel_count, colour_count, has_transparency })
    }
}

/// Reads a big-endian integer of up to 8 bytes.
pub fn read_uint(input: &mut InputStream, length_bytes: usize) -> io::Result<u64> {
    let mut bytes = [0; 8];
    input.read_exact(&mut bytes[8 - length_bytes..])?;
    Ok(u64::from_be_bytes(bytes))
}

/// Reads a length, calls `read_body` with the offset of the section's end, and seeks to that end.
fn read_section<'a, T>(
    input: &mut InputStream<'a>,
    length_bytes: usize,
    read_body: impl FnOnce(&mut InputStream<'a>, u64) -> io::Result<T>,
) -> io::Result<T> {
    let end = read_uint(input, length_bytes)?.saturating_add(input.stream_position()?);
    if end > input.length() {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let body = read_body(input, end)?;
    input.seek(SeekFrom::Start(end))?;
    Ok(body)
}

/// False if the image resources declare that the merged image is a placeholder.
fn read_merged_image_flag(input: &mut InputStream, end: u64) -> io::Result<bool> {
    // Each resource is a signature, an identifier, a name and data. The last two are padded to even lengths.
    while input.stream_position()? + 12 <= end && read_uint(input, 4)?.to_be_bytes()[4..].is_ascii() {
        let (identifier, name_length) = (read_uint(input, 2)?, read_uint(input, 1)?);
        input.seek_relative((name_length | 1) as i64)?;
        let length = read_uint(input, 4)?;
        if identifier == VERSION_INFO_RESOURCE && length >= 5 {
            return Ok(read_uint(input, 5)? & 0xff != 0);
        }
        input.seek_relative(length.next_multiple_of(2) as i64)?;
    }
    Ok(true)
}

#[derive(Default)]
struct LayerSummary {
    has_layers: bool,
    has_transparency: bool,
}

impl LayerSummary {
    /// Reads the layer count at the start of a list that ends at `end`. A negative count declares transparency.
    fn read_layer_count(&mut self, input: &mut InputStream, end: u64) -> io::Result<()> {
        if input.stream_position()? + 2 <= end {
            let count = read_uint(input, 2)? as i16;
            self.has_layers |= count != 0;
            self.has_transparency |= count < 0;
        }
        Ok(())
    }
}

/// The section holds the layers of an 8-bit file, a global mask, and tagged blocks, which hold the layers of deeper files.
fn read_layer_summary(input: &mut InputStream, end: u64, length_bytes: usize) -> io::Result<LayerSummary> {
    let mut summary = LayerSummary::default();
    if input.stream_position()? + length_bytes as u64 <= end {
        read_section(input, length_bytes, |input, end| summary.read_layer_count(input, end))?;
    }
    let mut is_mask_next = true;
    while input.stream_position()? + 12 <= end {
        let mut prefix = [[0; 4]; 2];
        input.read_exact(prefix.as_flattened_mut())?;
        let [signature, key] = &prefix;
        let is_block = matches!(signature, b"8BIM" | b"8B64");
        if is_block {
            let is_large = LARGE_BLOCK_KEYS.contains(&key);
            read_section(input, if is_large { length_bytes } else { 4 }, |input, end| match key {
                b"Layr" | b"Lr16" | b"Lr32" => summary.read_layer_count(input, end),
                _ => Ok(()),
            })?;
            summary.has_transparency |= matches!(key, b"Mtrn" | b"Mt16" | b"Mt32");
        } else if is_mask_next {
            input.seek_relative(i64::from(u32::from_be_bytes(*signature)) - 4)?;
        } else if signature[0] == 0 {
            // Writers pad blocks to 2 or 4 bytes, or not at all.
            input.seek_relative(-7)?;
        } else {
            break;
        }
        is_mask_next = false;
    }
    Ok(summary)
}
