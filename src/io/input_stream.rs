//! The stream that decoders read: buffered, of known length, and shareable between threads.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

const BUFFER_BYTES: usize = 1 << 16;

/// A buffered cursor over an encoded image, whose first byte is at offset 0.
pub struct InputStream<'a> {
    reader: BufReader<SourceCursor<'a>>,
}

impl<'a> InputStream<'a> {
    /// Covers `reader` from its current position to its end. Threads share it through a mutex.
    pub fn from_reader(mut reader: impl Read + Seek + Send + 'a) -> io::Result<Self> {
        let start = reader.stream_position()?;
        let length = reader.seek(SeekFrom::End(0))?.saturating_sub(start);
        let reader = Mutex::new(reader);
        Ok(Self::new(length, move |buffer, offset| {
            let mut reader = reader.lock().unwrap_or_else(PoisonError::into_inner);
            reader.seek(SeekFrom::Start(start + offset))?;
            reader.read(buffer)
        }))
    }

    /// Covers all of `file`. Positional reads need no mutex, so threads copy uncompressed TIFF strips concurrently.
    pub fn from_file(file: File) -> io::Result<Self> {
        cfg_select! {
            unix => {
                use std::os::unix::fs::FileExt;
                Ok(Self::new(file.metadata()?.len(), move |buffer, offset| file.read_at(buffer, offset)))
            }
            windows => {
                use std::os::windows::fs::FileExt;
                Ok(Self::new(file.metadata()?.len(), move |buffer, offset| file.seek_read(buffer, offset)))
            }
            _ => { Self::from_reader(file) }
        }
    }

    fn new(length: u64, read_at: impl Fn(&mut [u8], u64) -> io::Result<usize> + Send + Sync + 'a) -> Self {
        Self::from_source(Arc::new(Source { length, read_at: Box::new(read_at), first_error: Mutex::new(None) }))
    }

    /// An independent cursor at offset 0.
    pub fn from_source(source: Arc<Source<'a>>) -> Self {
        Self { reader: BufReader::with_capacity(BUFFER_BYTES, SourceCursor { source, position: 0 }) }
    }

    pub fn source(&self) -> Arc<Source<'a>> {
        self.reader.get_ref().source.clone()
    }

    /// The total length, in bytes.
    pub fn length(&self) -> u64 {
        self.reader.get_ref().source.length
    }
}

impl Read for InputStream<'_> {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer)
    }

    // `BufReader` specializes this for the short reads of the RLE decoders.
    #[inline]
    fn read_exact(&mut self, buffer: &mut [u8]) -> io::Result<()> {
        self.reader.read_exact(buffer)
    }
}

impl BufRead for InputStream<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.reader.fill_buf()
    }

    #[inline]
    fn consume(&mut self, byte_count: usize) {
        self.reader.consume(byte_count);
    }
}

impl Seek for InputStream<'_> {
    /// Preserves the buffer if it contains `target`, as TIFF seeks before every strip, however short.
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = self.stream_position()?;
        let offset = resolve_seek(target, position, self.length())?;
        match offset.checked_signed_diff(position) {
            Some(delta) => self.reader.seek_relative(delta).map(|()| offset),
            None => self.reader.seek(SeekFrom::Start(offset)),
        }
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.reader.stream_position()
    }
}

type ReadAt<'a> = dyn Fn(&mut [u8], u64) -> io::Result<usize> + Send + Sync + 'a;

/// The caller's reader, shared by all cursors.
pub struct Source<'a> {
    length: u64,
    read_at: Box<ReadAt<'a>>,
    /// Recorded here because decoder crates discard reader errors, or report them like corrupt data.
    first_error: Mutex<Option<io::Error>>,
}

impl Source<'_> {
    /// Removes and returns the first error of the caller's reader.
    pub fn take_error(&self) -> Option<io::Error> {
        self.first_error.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

/// Seeks never reach the caller's reader, so a corrupt offset yields end-of-file and not an I/O error.
struct SourceCursor<'a> {
    source: Arc<Source<'a>>,
    position: u64,
}

impl Read for SourceCursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.source.length {
            return Ok(0);
        }
        loop {
            match (self.source.read_at)(buffer, self.position) {
                Ok(byte_count) => {
                    self.position += byte_count as u64;
                    return Ok(byte_count);
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => {
                    let kind = error.kind();
                    self.source.first_error.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
                    return Err(kind.into());
                }
            }
        }
    }
}

impl Seek for SourceCursor<'_> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.position = resolve_seek(target, self.position, self.source.length)?;
        Ok(self.position)
    }
}

/// The absolute offset of `target` in a stream of `length` bytes whose cursor is at `position`.
pub fn resolve_seek(target: SeekFrom, position: u64, length: u64) -> io::Result<u64> {
    let offset = match target {
        SeekFrom::Start(offset) => Some(offset),
        SeekFrom::Current(delta) => position.checked_add_signed(delta),
        SeekFrom::End(delta) => length.checked_add_signed(delta),
    };
    offset.ok_or_else(|| io::Error::new(ErrorKind::InvalidInput, "seek offset out of range"))
}
