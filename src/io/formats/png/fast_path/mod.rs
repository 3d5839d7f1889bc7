//! Decoding of non-interlaced 8-bit and 16-bit PNGs without a palette or `tRNS`, in a two-stage pipeline: one thread
//! inflates a band of rows while another unfilters the previous band.

mod chunks;
mod unfilter;

use std::io::{self, BufReader, Read};
use std::mem;

use png::{BitDepth, ColorType, Info};

use self::chunks::IdatReader;
use self::unfilter::{GROUP_ROW_COUNT, Unfilter};
use super::decode::extract_metadata;
use crate::io::decode_buffer::DecodeBuffer;
use crate::io::deflate::{LiteralInflater, backend};
use crate::io::input_stream::InputStream;
use crate::io::{FileErrorKind, Metadata};

/// The approximate size of a band, chosen to fit the L2 cache.
const BAND_BYTES: usize = 1 << 18;
/// Bounds the working memory, which is about 50 rows.
const MAX_ROW_BYTES: usize = 1 << 20;
const COMPRESSED_BUFFER_BYTES: usize = 1 << 16;

pub fn is_supported(info: &Info) -> bool {
    let needs_expansion = info.color_type == ColorType::Indexed || info.trns.is_some();
    let has_whole_bytes = matches!(info.bit_depth, BitDepth::Eight | BitDepth::Sixteen);
    has_whole_bytes && !needs_expansion && !info.interlaced && info.raw_row_length() <= MAX_ROW_BYTES
}

pub fn decode_samples(input: InputStream, buffer: &mut DecodeBuffer) -> Result<Metadata, FileErrorKind> {
    let mut idat = IdatReader::new(input)?;
    let mut compressed = BufReader::with_capacity(COMPRESSED_BUFFER_BYTES, &mut idat);
    let mut zlib_header = [0; 2];
    compressed.read_exact(&mut zlib_header)?;
    // An FLEVEL of 0 marks the fastest compressors, whose output is mostly literals. Neither inflater computes the
    // Adler-32, as every chunk has a CRC.
    if zlib_header[1] >> 6 == 0 {
        decode_bands(&mut LiteralInflater::new(zlib_header.chain(compressed)), buffer)?;
    } else {
        decode_bands(&mut backend::create_deflate_reader(compressed), buffer)?;
    }
    Ok(idat.finish()?.map(extract_metadata).unwrap_or_default())
}

fn decode_bands(inflater: &mut (dyn Read + Send), buffer: &mut DecodeBuffer) -> io::Result<()> {
    let row_bytes = buffer.row_bytes();
    let mut unfilter = Unfilter::new(buffer.layout, row_bytes);
    let mut inflate_band = |filtered: &mut Vec<u8>, band_bytes: usize| {
        // A filter type byte precedes each row.
        filtered.resize(band_bytes + band_bytes / row_bytes, 0);
        inflater.read_exact(filtered)
    };

    let rows_per_band = BAND_BYTES.div_ceil(row_bytes).next_multiple_of(GROUP_ROW_COUNT);
    let mut bands = buffer.bytes_mut().chunks_mut(rows_per_band * row_bytes);
    let mut band = bands.next().unwrap_or_default();
    let (mut filtered, mut next_filtered) = (Vec::new(), Vec::new());
    inflate_band(&mut filtered, band.len())?;
    if bands.len() > 0 {
        // The scope runs the loop on a pool thread, which avoids a thread handoff per band.
        rayon::scope(|_| {
            bands.try_for_each(|next_band| {
                let (inflate_result, unfilter_result) = rayon::join(
                    || inflate_band(&mut next_filtered, next_band.len()),
                    || unfilter.unfilter_rows(&filtered, band),
                );
                mem::swap(&mut filtered, &mut next_filtered);
                band = next_band;
                unfilter_result.and(inflate_result)
            })
        })?;
    }
    unfilter.unfilter_rows(&filtered, band)
}
