//! Image file directories. The `tiff` crate parses them; the samples are decoded by the sibling modules.

use std::io::{self, Read, Seek, SeekFrom};

use tiff::tags::Tag;

use super::convert_error;
use crate::io::FileErrorKind;
use crate::io::input_stream::InputStream;

/// The bits of `NewSubfileType`.
pub const SUBFILE_REDUCED: u32 = 1;
const SUBFILE_MASK: u32 = 4;
/// Covers the overviews of any image, and ends a cyclic list.
const MAX_DIRECTORY_COUNT: usize = 128;

pub type Decoder<'a> = tiff::decoder::Decoder<InputStream<'a>>;

/// A decoder at the first directory.
pub fn open_decoder(mut input: InputStream<'_>) -> Result<Decoder<'_>, FileErrorKind> {
    validate_directory(&mut input, None)?;
    input.rewind()?;
    Decoder::new(input).map_err(convert_error)
}

/// The index and file offset of the full-resolution mask among the directories between the first image and the next.
pub fn find_mask_directory(decoder: &mut Decoder) -> Result<Option<(usize, u64)>, FileErrorKind> {
    let mut next_pointer = decoder.image_ifd().directory().next();
    for index in 1..MAX_DIRECTORY_COUNT {
        let Some(pointer) = next_pointer else { break };
        let directory = decoder.read_directory(pointer).map_err(convert_error)?;
        // The count is tested first, as the `tiff` crate allocates a tag's values before it reads them.
        let has_type = directory.get(Tag::NewSubfileType).is_some_and(|entry| entry.count() == 1);
        let subfile_type = has_type.then(|| decoder.read_directory_tags(&directory).get_tag_u32(Tag::NewSubfileType));
        match subfile_type.and_then(Result::ok).unwrap_or(0) & (SUBFILE_REDUCED | SUBFILE_MASK) {
            0 => break,
            SUBFILE_MASK => return Ok(Some((index, pointer.0))),
            _ => next_pointer = directory.next(),
        }
    }
    Ok(None)
}

/// A decoder at a directory that [`find_mask_directory`] returned.
pub fn open_mask_decoder(mut input: InputStream, (index, offset): (usize, u64)) -> Result<Decoder, FileErrorKind> {
    validate_directory(&mut input, Some(offset))?;
    let mut decoder = open_decoder(input)?;
    decoder.seek_to_image(index).map_err(convert_error)?;
    Ok(decoder)
}

/// Rejects two faults in the directory at `offset` (by default the first) that the `tiff` crate reports badly: it prints
/// a message for a huge value count, and does not name a missing photometric interpretation.
fn validate_directory(input: &mut InputStream, offset: Option<u64>) -> Result<(), FileErrorKind> {
    let mut prefix = [0; 4];
    input.rewind()?;
    input.read_exact(&mut prefix)?;
    let (is_little_endian, is_bigtiff) = (prefix[0] == b'I', prefix.contains(&43));
    let read_uint = |input: &mut InputStream, length: usize| {
        let bytes = &mut [0; 8][..length];
        input.read_exact(bytes)?;
        if is_little_endian {
            bytes.reverse();
        }
        io::Result::Ok(bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    };

    let (offset_bytes, count_bytes) = if is_bigtiff { (8, 8) } else { (4, 2) };
    input.seek(SeekFrom::Start(offset_bytes as u64))?;
    let first_offset = read_uint(input, offset_bytes)?;
    input.seek(SeekFrom::Start(offset.unwrap_or(first_offset)))?;
    let mut has_photometric = false;
    for _ in 0..read_uint(input, count_bytes)? {
        let (tag, _field_type, count) = (read_uint(input, 2)?, read_uint(input, 2)?, read_uint(input, offset_bytes)?);
        if count > input.length().max(1 << 20) {
            return Err(FileErrorKind::corrupt(format!(
                "TIFF tag {tag} has {count} values, which exceeds the file length"
            )));
        }
        has_photometric |= tag == u64::from(Tag::PhotometricInterpretation.to_u16());
        read_uint(input, offset_bytes)?;
    }
    if !has_photometric {
        return Err(FileErrorKind::corrupt("missing TIFF tag PhotometricInterpretation (262)"));
    }
    Ok(())
}
