//! A [`Read`] adapter for `fdeflate`, which decodes two literals per table lookup but has no streaming reader.

use std::io::{self, BufRead, Read};

use fdeflate::Decompressor;

/// The maximum distance of a deflate match.
const HISTORY_BYTES: usize = 1 << 15;
const WINDOW_BYTES: usize = 1 << 18;

/// Decompresses any zlib stream, and is fastest on those that consist mostly of literals. It ignores the checksum.
pub struct LiteralInflater<R> {
    input: R,
    decompressor: Box<Decompressor>,
    window: Vec<u8>,
    /// `window[read_offset..write_offset]` is the output that has not been read.
    read_offset: usize,
    write_offset: usize,
}

impl<R: BufRead> LiteralInflater<R> {
    pub fn new(input: R) -> Self {
        let mut decompressor = Box::new(Decompressor::new());
        decompressor.ignore_adler32();
        Self { input, decompressor, window: vec![0; WINDOW_BYTES], read_offset: 0, write_offset: 0 }
    }
}

impl<R: BufRead> Read for LiteralInflater<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        while self.read_offset == self.write_offset && !self.decompressor.is_done() {
            if self.write_offset == WINDOW_BYTES {
                self.window.copy_within(WINDOW_BYTES - HISTORY_BYTES.., 0);
                (self.read_offset, self.write_offset) = (HISTORY_BYTES, HISTORY_BYTES);
            }
            // `end_of_input` is never set: the caller detects truncation as missing output.
            let result = self.decompressor.read(self.input.fill_buf()?, &mut self.window, self.write_offset, false);
            let (consumed_bytes, produced_bytes) =
                result.map_err(|error| io::Error::other(format!("invalid deflate stream: {error:?}")))?;
            if (consumed_bytes, produced_bytes) == (0, 0) {
                break;
            }
            self.input.consume(consumed_bytes);
            self.write_offset += produced_bytes;
        }
        let byte_count = (&self.window[self.read_offset..self.write_offset]).read(output)?;
        self.read_offset += byte_count;
        Ok(byte_count)
    }
}
