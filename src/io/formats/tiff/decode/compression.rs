//! The decompression of one strip or tile.

use std::io::{self, BufRead, Cursor, ErrorKind, Read, Seek};

use image::ImageDecoder;
use image::codecs::webp::WebPDecoder;
use tiff::tags::Tag;
use weezl::{BitOrder, LzwStatus};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::directory::Decoder;
use super::fax::FaxCoding;
use super::lerc;
use crate::io::FileErrorKind;
use crate::io::decode_buffer::reserve_scratch;
use crate::io::deflate::backend::decompress_zlib_into;
use crate::io::formats::{image_crate, jpeg};
use crate::io::input_stream::InputStream;
use crate::io::packbits::unpack_bits;
use crate::types::Size;

const T4_OPTIONS: Tag = Tag::Unknown(292);
/// The LERC version, and the compression of its blobs.
const LERC_PARAMETERS: Tag = Tag::Unknown(50674);
/// Four times the dictionary of xz's highest preset.
const MAX_LZMA_MEMORY_KIB: u32 = 256 << 10;
/// How far an embedded JPEG or WebP may extend past its chunk, in texels.
const MAX_EMBEDDED_OVERHANG: u32 = 256;

/// The layout of a decompressed chunk.
#[derive(Clone, Copy)]
pub struct ChunkFormat {
    pub size: Size,
    /// The samples per texel within one chunk.
    pub sample_count: usize,
    pub bits_per_sample: usize,
    /// `FillOrder` 2: each byte of the compressed data has its bits in reverse order.
    pub is_bit_reversed: bool,
}

impl ChunkFormat {
    pub fn row_bytes(self) -> usize {
        (self.size.width as usize).saturating_mul(self.sample_count * self.bits_per_sample).div_ceil(8)
    }
}

pub enum Codec {
    None,
    PackBits,
    Lzw,
    Deflate,
    Zstandard,
    Lzma,
    Fax(FaxCoding),
    /// With the tables that all chunks share: a JPEG stream without a scan, or nothing.
    Jpeg(Vec<u8>),
    WebP,
    Lerc(lerc::BlobCompression),
}

impl Codec {
    pub fn new(decoder: &mut Decoder, format: ChunkFormat) -> Result<Self, FileErrorKind> {
        let reject = |name: &str| Err(FileErrorKind::unsupported(format!("TIFF with {name} compression")));
        let is_bilevel = format.sample_count * format.bits_per_sample == 1;
        Ok(match decoder.get_tag_unsigned::<u16>(Tag::Compression).unwrap_or(1) {
            1 => Self::None,
            2..=4 if !is_bilevel => return Err(FileErrorKind::corrupt("fax compression requires 1 bit per texel")),
            2 => Self::Fax(FaxCoding::ModifiedHuffman),
            3 if decoder.get_tag_u32(T4_OPTIONS).unwrap_or(0) & 1 == 1 => return reject("two-dimensional Fax 3"),
            3 => Self::Fax(FaxCoding::Group3),
            4 => Self::Fax(FaxCoding::Group4),
            5 => Self::Lzw,
            6 => return reject("old-style JPEG"),
            7 | 50001 if format.bits_per_sample != 8 => {
                return reject(&format!("{}-bit JPEG or WebP", format.bits_per_sample));
            }
            7 => Self::Jpeg(decoder.get_tag_u8_vec(Tag::JPEGTables).unwrap_or_default()),
            8 | 32946 => Self::Deflate,
            32773 => Self::PackBits,
            34712 => return reject("JPEG 2000"),
            34887 => {
                Self::Lerc(lerc::BlobCompression::new(&decoder.get_tag_u32_vec(LERC_PARAMETERS).unwrap_or_default())?)
            }
            34925 => Self::Lzma,
            50000 | 34926 => Self::Zstandard,
            50001 => Self::WebP,
            50002 | 52546 => return reject("JPEG XL"),
            other => return reject(&format!("type {other}")),
        })
    }

    /// Whether the codec compresses plain bytes, to which the predictor applies.
    pub fn is_byte_stream(&self) -> bool {
        !matches!(self, Self::Fax(_) | Self::Jpeg(_) | Self::WebP | Self::Lerc(_))
    }

    /// Fills `rows` from the chunk of `length` bytes at the position of `input`. Returns the indices of the texels that
    /// the chunk declares invalid.
    pub fn decompress(
        &self,
        input: &mut InputStream,
        length: u64,
        format: ChunkFormat,
        rows: &mut [u8],
    ) -> Result<Vec<usize>, FileErrorKind> {
        let mut read_bytes = || {
            let mut bytes = Vec::new();
            input.by_ref().take(length).read_to_end(&mut bytes).map(|_| bytes)
        };
        match self {
            Self::Jpeg(tables) => {
                let bytes = read_bytes()?;
                // The JPEG decoder fills missing data with grey.
                if (bytes.len() as u64) < length && input.stream_position()? >= input.length() {
                    return Err(FileErrorKind::Truncated);
                }
                decode_jpeg(tables, &bytes, format, rows)?;
            }
            Self::WebP => decode_webp(&read_bytes()?, format, rows)?,
            Self::Lerc(compression) => return lerc::decode_chunk(read_bytes()?, *compression, format, rows),
            _ if format.is_bit_reversed => {
                let bytes: Vec<u8> = read_bytes()?.into_iter().map(u8::reverse_bits).collect();
                self.decompress_stream(&mut InputStream::from_reader(Cursor::new(bytes))?, length, format, rows)?;
            }
            _ => self.decompress_stream(input, length, format, rows)?,
        }
        Ok(Vec::new())
    }

    /// Codecs that delimit their own data ignore `length`, which some writers understate.
    fn decompress_stream(
        &self,
        input: &mut InputStream,
        length: u64,
        format: ChunkFormat,
        rows: &mut [u8],
    ) -> Result<(), FileErrorKind> {
        match self {
            Self::PackBits => unpack_bits(&mut input.take(length), rows)?,
            Self::Lzw => decompress_lzw(input.take(length), rows)?,
            Self::Deflate => decompress_zlib_into(input, rows)?,
            Self::Zstandard => read_checked(zstd::Decoder::with_buffer(input)?.single_frame(), rows)?,
            Self::Lzma => read_checked(lzma_rust2::XzReader::new_mem_limit(input, false, MAX_LZMA_MEMORY_KIB), rows)?,
            Self::Fax(coding) => coding.decode_rows(input.take(length), format, rows)?,
            _ => input.read_exact(rows)?,
        }
        Ok(())
    }
}

/// Fills `rows`, and reads once more so that a stream that ends there verifies its checksum. A missing one is tolerated.
fn read_checked(mut reader: impl Read, rows: &mut [u8]) -> io::Result<()> {
    reader.read_exact(rows)?;
    match reader.read(&mut [0]) {
        Err(error) if error.kind() != ErrorKind::UnexpectedEof => Err(error),
        _ => Ok(()),
    }
}

fn decompress_lzw(mut input: impl BufRead, mut rows: &mut [u8]) -> Result<(), FileErrorKind> {
    use weezl::decode::Configuration;
    // Before TIFF 6.0, codes were stored with the least significant bit first. The first code is always a clear code.
    let configuration = match input.fill_buf()? {
        [0, ..] => Configuration::new(BitOrder::Lsb, 8),
        _ => Configuration::with_tiff_size_switch(BitOrder::Msb, 8),
    };
    let mut decoder = configuration.with_yield_on_full_buffer(true).build();
    while !rows.is_empty() {
        let result = decoder.decode_bytes(input.fill_buf()?, rows);
        input.consume(result.consumed_in);
        rows = &mut rows[result.consumed_out..];
        let has_progress = result.consumed_in + result.consumed_out > 0;
        match result.status {
            _ if rows.is_empty() => {}
            Ok(LzwStatus::Ok | LzwStatus::NoProgress) if has_progress => {}
            Ok(_) => return Err(FileErrorKind::Truncated),
            Err(error) => return Err(FileErrorKind::corrupt(error)),
        }
    }
    Ok(())
}

fn decode_jpeg(tables: &[u8], bytes: &[u8], format: ChunkFormat, rows: &mut [u8]) -> Result<(), FileErrorKind> {
    // The two streams are joined without the end marker of the first and the start marker of the second.
    let stream = match (tables, bytes) {
        ([tables @ .., _, _], [_, _, scan @ ..]) => &[tables, scan].concat(),
        _ => bytes,
    };
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(stream), options);
    decoder.decode_headers().map_err(jpeg::convert_error)?;
    let size = decoder.info().map_or(Size::new(0, 0), |info| Size::new(info.width.into(), info.height.into()));
    validate_embedded_size(size, format, rows)?;
    // The photometric interpretation applies to the stored components, so the decoder must not convert them.
    if let Some(colour_space) = decoder.input_colorspace() {
        decoder.set_options(options.jpeg_set_out_colorspace(colour_space));
    }
    copy_embedded_rows(&decoder.decode().map_err(jpeg::convert_error)?, size, format, rows)
}

fn decode_webp(bytes: &[u8], format: ChunkFormat, rows: &mut [u8]) -> Result<(), FileErrorKind> {
    let decoder =
        WebPDecoder::new(InputStream::from_reader(Cursor::new(bytes))?).map_err(image_crate::convert_error)?;
    let size = Size::from(<[u32; 2]>::from(decoder.dimensions()));
    validate_embedded_size(size, format, rows)?;
    let mut samples = Vec::new();
    let samples = reserve_scratch(&mut samples, decoder.total_bytes() as usize, size)?;
    decoder.read_image(samples).map_err(image_crate::convert_error)?;
    copy_embedded_rows(samples, size, format, rows)
}

/// Validates that an image of `size` covers `rows`, and is not much larger than the chunk.
pub fn validate_embedded_size(size: Size, format: ChunkFormat, rows: &[u8]) -> Result<(), FileErrorKind> {
    let row_count = (rows.len() / format.row_bytes()) as u32;
    let [max_width, max_height] = format.size.sides().map(|side| side.saturating_add(MAX_EMBEDDED_OVERHANG));
    let is_valid =
        (format.size.width..=max_width).contains(&size.width) && (row_count..=max_height).contains(&size.height);
    if !is_valid {
        return Err(FileErrorKind::corrupt(format!("a {} strip or tile holds a {size} image", format.size)));
    }
    Ok(())
}

/// Copies the top left of an 8-bit image of `size`. WebP omits an opaque alpha channel, which is restored.
fn copy_embedded_rows(samples: &[u8], size: Size, format: ChunkFormat, rows: &mut [u8]) -> Result<(), FileErrorKind> {
    let channel_count = samples.len() / size.area() as usize;
    if channel_count != format.sample_count && (channel_count, format.sample_count) != (3, 4) {
        return Err(FileErrorKind::corrupt(format!(
            "a strip or tile has {channel_count} channels, expected {}",
            format.sample_count
        )));
    }
    let source_rows = samples.chunks_exact(size.width as usize * channel_count);
    for (row, source) in rows.chunks_exact_mut(format.row_bytes()).zip(source_rows) {
        if channel_count == format.sample_count {
            row.copy_from_slice(&source[..row.len()]);
        } else {
            let texels = row.as_chunks_mut().0.iter_mut().zip(source.as_chunks().0);
            texels.for_each(|(texel, &[red, green, blue])| *texel = [red, green, blue, u8::MAX]);
        }
    }
    Ok(())
}
