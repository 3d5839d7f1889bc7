//! The stream that encoders write.

use std::io::{self, BufWriter, Seek, SeekFrom, Write};

use super::input_stream::resolve_seek;

pub const BUFFER_BYTES: usize = 1 << 16;

trait SeekableWriter: Write + Seek + Send {}

impl<W: Write + Seek + Send> SeekableWriter for W {}

/// A buffered writer whose offset 0 is the initial position of the caller's writer, as TIFF and EXR store absolute
/// offsets. It seeks only to change position, so the other formats can be written to a pipe.
pub struct OutputStream<'a> {
    writer: BufWriter<&'a mut dyn SeekableWriter>,
    position: u64,
    length: u64,
}

impl<'a> OutputStream<'a> {
    pub fn new(writer: &'a mut (impl Write + Seek + Send)) -> Self {
        Self { writer: BufWriter::with_capacity(BUFFER_BYTES, writer), position: 0, length: 0 }
    }

    /// Flushes, and leaves the caller's writer positioned after the last byte.
    pub fn finish(mut self) -> io::Result<()> {
        self.seek(SeekFrom::End(0))?;
        self.flush()
    }
}

impl Write for OutputStream<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let byte_count = self.writer.write(bytes)?;
        self.position += byte_count as u64;
        self.length = self.length.max(self.position);
        Ok(byte_count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Seek for OutputStream<'_> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let offset = resolve_seek(target, self.position, self.length)?;
        if offset != self.position {
            self.writer.seek_relative(offset.wrapping_sub(self.position).cast_signed())?;
            self.position = offset;
        }
        Ok(offset)
    }
}
