//! Reads, hashes and compares the bytes of files, in parallel.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crc32fast::Hasher;
use rayon::prelude::*;

use super::locator::{ChecksumField, Label};
use crate::io::deflate::ZLIB_HEADER;
use crate::io::input_stream::{InputStream, Source};
use crate::io::label::METADATA_KEY;

/// Every encoder writes the label within this distance from the start of the file or, in TIFF, from its end.
const LABEL_WINDOW_BYTES: u64 = 1 << 16;
/// The part of a file that one task reads and hashes.
const SEGMENT_BYTES: u64 = 1 << 20;
/// The end of a PNG's signature and `IHDR` chunk.
const PNG_HEADER_BYTES: usize = 33;

/// Random access to a file, from several threads.
pub struct FileBytes<'a> {
    source: Arc<Source<'a>>,
    length: u64,
}

impl<'a> FileBytes<'a> {
    pub fn open(path: &Path) -> io::Result<Self> {
        // Opening a FIFO would block.
        if path.is_file() { Self::new(File::open(path)?) } else { Err(io::ErrorKind::InvalidInput.into()) }
    }

    pub fn new(file: File) -> io::Result<Self> {
        let input = InputStream::from_file(file)?;
        Ok(Self { source: input.source(), length: input.length() })
    }

    pub fn from_content(content: &'a [u8]) -> io::Result<Self> {
        let input = InputStream::from_reader(io::Cursor::new(content))?;
        Ok(Self { source: input.source(), length: input.length() })
    }

    fn open_range(&self, range: Range<u64>) -> io::Result<impl BufRead + use<'a>> {
        let mut input = InputStream::from_source(self.source.clone());
        input.seek(SeekFrom::Start(range.start))?;
        Ok(input.take(range.end - range.start))
    }

    fn read_range(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity((range.end - range.start) as usize);
        self.open_range(range)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn find_label(&self) -> io::Result<Option<Label>> {
        for window_offset in [0, self.length.saturating_sub(LABEL_WINDOW_BYTES)] {
            let window = self.read_range(window_offset..window_offset + LABEL_WINDOW_BYTES)?;
            if let Some(label) = Label::find(&window, window_offset) {
                return Ok(Some(label));
            }
        }
        Ok(None)
    }

    pub fn verify_checksum(&self, field: &ChecksumField, salt: u32) -> io::Result<bool> {
        Ok(self.read_range(field.range.clone())? == field.format_bytes(self.hash_outside(field)?, salt))
    }

    /// The hash of all bytes but those of `field`.
    pub fn hash_outside(&self, field: &ChecksumField) -> io::Result<Hasher> {
        let mut hasher = self.hash_range(0..field.range.start)?;
        hasher.combine(&self.hash_range(field.range.end.min(self.length)..self.length)?);
        Ok(hasher)
    }

    fn hash_range(&self, range: Range<u64>) -> io::Result<Hasher> {
        let hash_segment = |segment| {
            let (mut reader, mut hasher) = (self.open_range(segment)?, Hasher::new());
            while let bytes @ [_, ..] = reader.fill_buf()? {
                hasher.update(bytes);
                let byte_count = bytes.len();
                reader.consume(byte_count);
            }
            Ok(hasher)
        };
        split_range(range).map(hash_segment).try_reduce(Hasher::new, |mut first, second| {
            first.combine(&second);
            Ok(first)
        })
    }

    pub fn is_equal(&self, other: &Self) -> io::Result<bool> {
        let compare_segment = |segment: Range<u64>| Ok(self.read_range(segment.clone())? == other.read_range(segment)?);
        if self.length != other.length {
            return Ok(false);
        }
        split_range(0..self.length).map(compare_segment).try_reduce(|| true, |first, second| Ok(first && second))
    }

    /// Whether it is a PNG that does not start as ours do: `IHDR`, an optional label, and `IDAT` with our zlib header.
    pub fn is_foreign_png(&self) -> io::Result<bool> {
        let prefix = self.read_range(0..256)?;
        let mut chunks = prefix.get(PNG_HEADER_BYTES..).unwrap_or_default();
        if let [0, 0, 0, data_length, b't', b'E', b'X', b't', rest @ ..] = chunks
            && rest.starts_with(METADATA_KEY.as_bytes())
        {
            chunks = rest.get(usize::from(*data_length) + size_of::<u32>()..).unwrap_or_default();
        }
        let has_own_layout =
            matches!(chunks, [_, _, _, _, b'I', b'D', b'A', b'T', data @ ..] if data.starts_with(&ZLIB_HEADER));
        Ok(prefix.starts_with(b"\x89PNG") && !has_own_layout)
    }
}

fn split_range(range: Range<u64>) -> impl IndexedParallelIterator<Item = Range<u64>> {
    let segment_count = (range.end - range.start).div_ceil(SEGMENT_BYTES) as usize;
    (0..segment_count).into_par_iter().map(move |index| {
        let start = range.start + index as u64 * SEGMENT_BYTES;
        start..range.end.min(start + SEGMENT_BYTES)
    })
}
