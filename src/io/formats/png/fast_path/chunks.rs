//! The compressed image data of a PNG. The `png` crate parses the chunks and verifies their CRCs.

use std::io::{self, BufRead, ErrorKind, Read, Seek};

use png::chunk::{IDAT, IEND};
use png::{Decoded, Info, StreamingDecoder};

use crate::io::input_stream::InputStream;

/// Reads the concatenated contents of the `IDAT` chunks, which form one zlib stream.
pub struct IdatReader<'a> {
    input: InputStream<'a>,
    decoder: StreamingDecoder,
    is_past_image_data: bool,
}

impl<'a> IdatReader<'a> {
    /// Parses the chunks before the first `IDAT`.
    pub fn new(mut input: InputStream<'a>) -> io::Result<Self> {
        input.rewind()?;
        let mut reader = Self { input, decoder: StreamingDecoder::new(), is_past_image_data: false };
        reader.decoder.set_ignore_iccp_chunk(true);
        while !matches!(reader.skip_event()?, Decoded::ChunkBegin(_, IDAT)) {}
        Ok(reader)
    }

    /// Parses the remaining chunks, which verifies the CRC of the last `IDAT`, and returns the ancillary data.
    pub fn finish(&mut self) -> io::Result<Option<&Info<'static>>> {
        while !matches!(self.skip_event()?, Decoded::ChunkComplete(IEND)) {}
        Ok(self.decoder.info())
    }

    fn skip_event(&mut self) -> io::Result<Decoded> {
        let (byte_count, event) = self.parse_event(usize::MAX)?;
        self.input.consume(byte_count);
        Ok(event)
    }

    /// Parses at most `max_bytes` and returns their count, without consuming them from `input`.
    fn parse_event(&mut self, max_bytes: usize) -> io::Result<(usize, Decoded)> {
        let bytes = self.input.fill_buf()?;
        if bytes.is_empty() {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        // Without an output buffer, the decoder checksums image data and does not inflate it.
        let (byte_count, event) = self.decoder.update(&bytes[..max_bytes.min(bytes.len())], None)?;
        self.is_past_image_data |= matches!(event, Decoded::ImageDataFlushed);
        Ok((byte_count, event))
    }
}

impl Read for IdatReader<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let mut length = 0;
        while length < output.len() && !self.is_past_image_data {
            let (byte_count, event) = self.parse_event(output.len() - length)?;
            if matches!(event, Decoded::ImageData) {
                self.input.read_exact(&mut output[length..][..byte_count])?;
                length += byte_count;
            } else {
                self.input.consume(byte_count);
            }
        }
        Ok(length)
    }
}
