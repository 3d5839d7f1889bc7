//! LERC, Esri's raster codec, whose blobs carry a validity mask.

use std::io::Read;

use lerc::SampleData;

use super::compression::{ChunkFormat, validate_embedded_size};
use crate::io::FileErrorKind;
use crate::io::deflate::backend::create_zlib_reader;
use crate::types::Size;

/// The compression applied to each blob.
#[derive(Clone, Copy)]
pub enum BlobCompression {
    None,
    Deflate,
    Zstandard,
}

impl BlobCompression {
    /// `parameters` are the values of the tag `LercParameters`.
    pub fn new(parameters: &[u32]) -> Result<Self, FileErrorKind> {
        match parameters.get(1) {
            None | Some(0) => Ok(Self::None),
            Some(1) => Ok(Self::Deflate),
            Some(2) => Ok(Self::Zstandard),
            Some(other) => Err(FileErrorKind::unsupported(format!("LERC with additional compression {other}"))),
        }
    }

    fn decompress(self, bytes: Vec<u8>, format: ChunkFormat) -> Result<Vec<u8>, FileErrorKind> {
        // A blob is at most the plain samples, their mask and a header per band.
        let max_bytes = (format.row_bytes() as u64).saturating_mul(2 * u64::from(format.size.height));
        let max_bytes = max_bytes.saturating_add(256 * format.sample_count as u64);
        let mut blob = Vec::new();
        match self {
            Self::None => return Ok(bytes),
            Self::Deflate => create_zlib_reader(&bytes[..]).take(max_bytes).read_to_end(&mut blob)?,
            Self::Zstandard => {
                zstd::Decoder::with_buffer(&bytes[..])?.single_frame().take(max_bytes).read_to_end(&mut blob)?
            }
        };
        Ok(blob)
    }
}

/// Fills `rows` with native-endian samples, and returns the indices of the invalid texels.
pub fn decode_chunk(
    bytes: Vec<u8>,
    compression: BlobCompression,
    format: ChunkFormat,
    rows: &mut [u8],
) -> Result<Vec<usize>, FileErrorKind> {
    let blob = compression.decompress(bytes, format)?;
    let info = lerc::decode_info(&blob).map_err(FileErrorKind::corrupt)?;
    validate_embedded_size(Size::new(info.width, info.height), format, rows)?;
    let (depth, band_count) = (info.depth as usize, info.bands as usize);
    // libtiff stores an 8-bit alpha channel that is only 0 or 255 as the mask.
    let is_mask_alpha = format.bits_per_sample == 8 && band_count == 1 && depth + 1 == format.sample_count;
    let create_mismatch_error = || FileErrorKind::corrupt("a LERC blob does not match the TIFF's sample layout");
    if !is_mask_alpha && depth.checked_mul(band_count) != Some(format.sample_count) {
        return Err(create_mismatch_error());
    }

    let image = lerc::decode(&blob).map_err(FileErrorKind::corrupt)?;
    let (samples, nan): (&[u8], &[u8]) = match &image.data {
        SampleData::I8(samples) => (bytemuck::cast_slice(samples), &[]),
        SampleData::U8(samples) => (samples, &[]),
        SampleData::I16(samples) => (bytemuck::cast_slice(samples), &[]),
        SampleData::U16(samples) => (bytemuck::cast_slice(samples), &[]),
        SampleData::I32(samples) => (bytemuck::cast_slice(samples), &[]),
        SampleData::U32(samples) => (bytemuck::cast_slice(samples), &[]),
        SampleData::F32(samples) => (bytemuck::cast_slice(samples), bytemuck::bytes_of(&f32::NAN)),
        SampleData::F64(samples) => (bytemuck::cast_slice(samples), bytemuck::bytes_of(&f64::NAN)),
    };
    let (blob_width, blob_area) = (info.width as usize, info.width as usize * info.height as usize);
    let sample_bytes = format.bits_per_sample / 8;
    // The bytes of one texel in one of the blob's bands.
    let part_bytes = depth * sample_bytes;
    let is_complete = samples.len() == blob_area * band_count * part_bytes && image.valid_masks.len() == band_count;
    if !is_complete || part_bytes == 0 || !format.bits_per_sample.is_multiple_of(8) {
        return Err(create_mismatch_error());
    }

    let (width, mut invalid_indices) = (format.size.width as usize, Vec::new());
    for (index, texel) in rows.chunks_exact_mut(format.sample_count * sample_bytes).enumerate() {
        let blob_index = if width == blob_width { index } else { index / width * blob_width + index % width };
        for (band, (part, mask)) in texel.chunks_exact_mut(part_bytes).zip(&image.valid_masks).enumerate() {
            part.copy_from_slice(&samples[(band * blob_area + blob_index) * part_bytes..][..part_bytes]);
            if mask.is_valid(blob_index) || is_mask_alpha {
                continue;
            }
            // Each band of floats has its own holes.
            match nan {
                [] => invalid_indices.push(index),
                _ => part.chunks_exact_mut(nan.len()).for_each(|sample| sample.copy_from_slice(nan)),
            }
        }
        if is_mask_alpha {
            texel[depth] = if image.valid_masks[0].is_valid(blob_index) { u8::MAX } else { 0 };
        }
    }
    Ok(invalid_indices)
}
