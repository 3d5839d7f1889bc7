//! Photoshop's PSD and PSB: the merged image.
//!
//! The `zune-psd` and `psd` crates have no 32-bit samples and take every extra channel for transparency.

mod header;

use std::io::{Read, Seek, SeekFrom};

use self::header::Header;
use crate::io::decode::{PendingDecode, ReadOptions, StoredImage};
use crate::io::decode_buffer::{DecodeBuffer, infer_channels, reserve_scratch};
use crate::io::endian::Endian;
use crate::io::input_stream::InputStream;
use crate::io::packbits::unpack_bits;
use crate::io::{FileErrorKind, Metadata};
use crate::types::{Layout, Sample, SampleType};

/// How far rounding may put a matted colour below the matte's share, as a fraction of white.
const MATTE_TOLERANCE: f32 = 2.5 / 255.0;

pub fn read_header<'a>(mut input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    let header = Header::read(&mut input, options)?;
    let should_remove_matte = header.has_transparency && options.unpremultiply;
    Ok(PendingDecode::new(header.size, move || {
        let mut buffer = decode_planes(&mut input, &header)?;
        if should_remove_matte {
            match header.sample {
                SampleType::U8 => remove_white_matte(&mut buffer, 255.0, |value| (value + 0.5) as u8),
                SampleType::U16 => remove_white_matte(&mut buffer, 65535.0, |value| (value + 0.5) as u16),
                _ => remove_white_matte(&mut buffer, 1.0, |value| value),
            }
        }
        let is_alpha_data = buffer.layout.channels.has_alpha() && !header.has_transparency;
        Ok(StoredImage { metadata: Metadata { is_alpha_data, ..Metadata::default() }, ..buffer.into() })
    }))
}

/// Interleaves the colour planes and the first extra plane.
fn decode_planes(input: &mut InputStream, header: &Header) -> Result<DecodeBuffer, FileErrorKind> {
    let Header { size, sample, .. } = *header;
    let channel_count = header.channel_count.min(header.colour_count + 1);
    let (row_count, row_bytes) = (size.height as usize, size.width as usize * sample.bytes());
    let mut row_lengths = Vec::new();
    match header::read_uint(input, 2)? {
        0 => {}
        1 => {
            let length_bytes = if header.is_large { 4 } else { 2 };
            for _ in 0..channel_count * row_count {
                row_lengths.push(header::read_uint(input, length_bytes)?);
            }
            input.seek_relative(((header.channel_count - channel_count) * row_count * length_bytes) as i64)?;
        }
        2 | 3 => return Err(FileErrorKind::unsupported("a merged PSD image with ZIP compression")),
        other => return Err(FileErrorKind::corrupt(format!("invalid PSD compression {other}"))),
    }

    let mut buffer = DecodeBuffer::new(size, Layout::new(infer_channels(channel_count), sample))?;
    let (mut scratch, mut row_lengths) = (Vec::new(), row_lengths.into_iter());
    let plane_row = reserve_scratch(&mut scratch, row_bytes, size)?;
    let interleave_row = match sample.bytes() {
        1 => interleave_row::<1>,
        2 => interleave_row::<2>,
        _ => interleave_row::<4>,
    };
    for channel in 0..channel_count {
        for row in buffer.bytes_mut().chunks_exact_mut(channel_count * row_bytes) {
            if let Some(length) = row_lengths.next() {
                let mut packed = input.by_ref().take(length);
                unpack_bits(&mut packed, plane_row)?;
                let padding_bytes = packed.limit();
                input.seek(SeekFrom::Current(padding_bytes as i64))?;
            } else {
                input.read_exact(plane_row)?;
            }
            interleave_row(plane_row, &mut row[channel * sample.bytes()..], channel_count);
        }
    }
    buffer.convert_to_native_endian(Endian::Big);
    Ok(buffer)
}

fn interleave_row<const N: usize>(plane_row: &[u8], row: &mut [u8], channel_count: usize) {
    let targets = row.as_chunks_mut::<N>().0.iter_mut().step_by(channel_count);
    targets.zip(plane_row.as_chunks().0).for_each(|(target, sample)| *target = *sample);
}

/// Photoshop composites the merged colours over white, which would raise the edge of a sprite. Other writers store
/// plain colours, and then some are darker than any composite can be.
fn remove_white_matte<T: Sample>(buffer: &mut DecodeBuffer, white: f32, quantize: impl Fn(f32) -> T) {
    let alpha_index = buffer.layout.channels.count() - 1;
    let samples: &mut [T] = bytemuck::cast_slice_mut(buffer.bytes_mut());
    let is_matted = samples.chunks_exact(alpha_index + 1).all(|texel| {
        let matte = white - texel[alpha_index].into();
        matte <= 0.0 || texel[..alpha_index].iter().all(|&colour| colour.into() >= matte - MATTE_TOLERANCE * white)
    });
    for texel in samples.chunks_exact_mut(alpha_index + 1).filter(|_| is_matted) {
        let alpha: f32 = texel[alpha_index].into();
        if alpha > 0.0 && alpha < white {
            let remove_matte =
                |colour: &mut T| *colour = quantize(((*colour).into() - (white - alpha)) * white / alpha);
            texel[..alpha_index].iter_mut().for_each(remove_matte);
        }
    }
}
