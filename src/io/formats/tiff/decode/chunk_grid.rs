//! The partition of a TIFF into chunks (strips or tiles), and the decoding of one chunk.

use std::io::{Seek, SeekFrom};

use tiff::decoder::ChunkType;
use tiff::tags::{ByteOrder, Tag};

use super::compression::{ChunkFormat, Codec};
use super::convert_error;
use super::directory::Decoder;
use super::predictor::Predictor;
use super::samples::SampleModel;
use crate::io::FileErrorKind;
use crate::io::decode_buffer::reserve_scratch;
use crate::io::input_stream::InputStream;
use crate::types::Size;

/// The approximate size of the virtual strips into which a single uncompressed strip is split.
const VIRTUAL_STRIP_BYTES: usize = 1 << 18;
/// How far a tile may extend past the image, in texels. A small image may be stored in one tile of a standard size.
const MAX_TILE_OVERHANG: u32 = 1 << 13;
/// Bounds a row of more bands than CMYK with alpha has. Each of its samples takes 8 bytes, whether it is used or not.
const MAX_ROW_SAMPLE_COUNT: u64 = 1 << 23;
/// The number of chunks from which the byte order of 24-bit integers is inferred, and the length of each that is used.
const PROBE_CHUNK_COUNT: usize = 8;
const PROBE_BYTES: usize = 1 << 20;

pub struct ChunkGrid {
    pub image_size: Size,
    pub chunk_size: Size,
    /// The samples per pixel in a planar file, else 1.
    pub plane_count: usize,
    pub format: ChunkFormat,
    codec: Codec,
    predictor: Predictor,
    /// Whether the bytes of each sample are stored in the reverse of the native order.
    is_swapped: bool,
    /// The file offset and length of each chunk, plane by plane. GDAL's sparse files have `(0, 0)` for a chunk that
    /// contains only nodata.
    byte_ranges: Vec<(u64, u64)>,
}

impl ChunkGrid {
    pub fn new(decoder: &mut Decoder, image_size: Size, model: &SampleModel) -> Result<Self, FileErrorKind> {
        let mut chunk_size = Size::from(<[u32; 2]>::from(decoder.chunk_dimensions()));
        let is_tiled = decoder.get_chunk_type() == ChunkType::Tile;
        let overhang =
            chunk_size.width.saturating_sub(image_size.width).max(chunk_size.height.saturating_sub(image_size.height));
        if !is_tiled {
            chunk_size.height = chunk_size.height.min(image_size.height);
        } else if overhang > MAX_TILE_OVERHANG {
            return Err(FileErrorKind::corrupt(format!(
                "tile size {chunk_size} is implausible for a {image_size} image"
            )));
        }
        if model.samples_per_pixel > 5
            && u64::from(chunk_size.width) * model.samples_per_pixel as u64 > MAX_ROW_SAMPLE_COUNT
        {
            let band_count = model.samples_per_pixel;
            return Err(FileErrorKind::unsupported(format!(
                "{band_count} bands in rows of {} texels",
                chunk_size.width
            )));
        }
        let tags =
            if is_tiled { [Tag::TileOffsets, Tag::TileByteCounts] } else { [Tag::StripOffsets, Tag::StripByteCounts] };
        let [offsets, lengths] = tags.map(|tag| decoder.get_tag_u64_vec(tag).map_err(convert_error));
        let byte_ranges: Vec<_> = offsets?.into_iter().zip(lengths?).collect();
        if byte_ranges.iter().all(|&byte_range| byte_range == (0, 0)) && model.no_data.is_none() {
            return Err(FileErrorKind::corrupt("all strips or tiles are missing"));
        }

        let mut get_tag_value = |tag| decoder.get_tag_unsigned::<u16>(tag).unwrap_or(1);
        let plane_count = if get_tag_value(Tag::PlanarConfiguration) == 2 { model.samples_per_pixel } else { 1 };
        let format = ChunkFormat {
            size: chunk_size,
            sample_count: model.samples_per_pixel / plane_count,
            bits_per_sample: model.bits_per_sample,
            is_bit_reversed: get_tag_value(Tag::FillOrder) == 2,
        };
        let predictor_tag = get_tag_value(Tag::Predictor);
        let codec = Codec::new(decoder, format)?;
        let predictor = Predictor::new(if codec.is_byte_stream() { predictor_tag } else { 1 }, model)?;
        // libtiff swaps the samples before any codec, even LERC, which compresses their values.
        let is_swapped = decoder.byte_order() != ByteOrder::native();
        let mut grid = Self { image_size, chunk_size, plane_count, format, codec, predictor, is_swapped, byte_ranges };

        if matches!(grid.codec, Codec::None) && !is_tiled && grid.byte_ranges.len() == plane_count {
            grid.split_single_strips(decoder.inner().length())?;
        }
        if model.bits_per_sample == 24 && !model.is_float() {
            grid.infer_24_bit_byte_order(decoder.inner())?;
        }
        Ok(grid)
    }

    /// Splits planes that are each one uncompressed strip, so that they are read in parallel and with little memory.
    fn split_single_strips(&mut self, file_length: u64) -> Result<(), FileErrorKind> {
        let row_bytes = self.format.row_bytes();
        if self.byte_ranges.contains(&(0, 0)) {
            return Ok(());
        }
        // This also bounds the number of virtual strips.
        let sample_bytes = row_bytes as u128 * u128::from(self.image_size.height) * self.plane_count as u128;
        if sample_bytes > file_length.into() {
            return Err(FileErrorKind::Truncated);
        }
        self.chunk_size.height = VIRTUAL_STRIP_BYTES.div_ceil(row_bytes) as u32;
        let strip_bytes = row_bytes as u64 * u64::from(self.chunk_size.height);
        let strip_count = u64::from(self.image_size.height.div_ceil(self.chunk_size.height));
        let split_plane = |&(offset, _): &(u64, u64)| {
            (0..strip_count).map(move |index| (offset.saturating_add(index * strip_bytes), strip_bytes))
        };
        self.byte_ranges = self.byte_ranges.iter().flat_map(split_plane).collect();
        Ok(())
    }

    /// GDAL and ImageMagick store 24-bit integers in the opposite of the file's byte order, which libtiff expects, and no
    /// tag tells the two apart. This selects the opposite order unless the other clearly makes neighbours closer.
    fn infer_24_bit_byte_order(&mut self, input: &mut InputStream) -> Result<(), FileErrorKind> {
        let (row_bytes, chunk_count) = (self.format.row_bytes(), self.byte_ranges.len() / self.plane_count);
        let (mut scratch, mut differences) = (Vec::new(), [0u64; 2]);
        for index in (0..chunk_count).step_by(chunk_count.div_ceil(PROBE_CHUNK_COUNT)).filter(|&i| self.has_chunk(0, i))
        {
            let top = (index / self.column_count()) as u32 * self.chunk_size.height;
            let row_count = self.chunk_size.height.min(self.image_size.height - top) as usize;
            let length = row_bytes * row_count.min(PROBE_BYTES.div_ceil(row_bytes));
            let bytes = reserve_scratch(&mut scratch, length, self.image_size)?;
            self.read_chunk(input, 0, index, bytes)?;
            let samples = bytes.as_chunks::<3>().0;
            for (left, right) in samples.iter().zip(&samples[self.format.sample_count..]) {
                for (sum, is_reversed) in differences.iter_mut().zip([false, true]) {
                    let [left, right] = [left, right].map(|&[first, middle, last]| {
                        let is_big_endian = is_reversed != cfg!(target_endian = "big");
                        i32::from_be_bytes(if is_big_endian {
                            [first, middle, last, 0]
                        } else {
                            [last, middle, first, 0]
                        })
                    });
                    // The wrapping difference suits both signed and unsigned samples.
                    *sum += u64::from(left.wrapping_sub(right).unsigned_abs() >> 8);
                }
            }
        }
        self.is_swapped ^= 3 * differences[0] >= 2 * differences[1];
        Ok(())
    }

    /// The number of chunks per row.
    pub fn column_count(&self) -> usize {
        self.image_size.width.div_ceil(self.chunk_size.width) as usize
    }

    /// Whether a chunk may declare texels invalid.
    pub fn has_validity(&self) -> bool {
        matches!(self.codec, Codec::Lerc(_))
    }

    pub fn has_chunk(&self, plane: usize, chunk_index: usize) -> bool {
        self.get_byte_range(plane, chunk_index) != (0, 0)
    }

    fn get_byte_range(&self, plane: usize, chunk_index: usize) -> (u64, u64) {
        self.byte_ranges[plane * (self.byte_ranges.len() / self.plane_count) + chunk_index]
    }

    /// Fills `rows` with the first rows of a plane's chunk, in native byte order and with their padding. Returns the
    /// indices of the texels that the chunk declares invalid.
    pub fn read_chunk(
        &self,
        input: &mut InputStream,
        plane: usize,
        chunk_index: usize,
        rows: &mut [u8],
    ) -> Result<Vec<usize>, FileErrorKind> {
        let (offset, length) = self.get_byte_range(plane, chunk_index);
        input.seek(SeekFrom::Start(offset))?;
        let invalid_indices = self.codec.decompress(input, length, self.format, rows)?;
        self.predictor.reconstruct_rows(rows, self.format, self.is_swapped);
        Ok(invalid_indices)
    }
}
