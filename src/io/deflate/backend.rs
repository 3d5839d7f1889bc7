//! General-purpose deflate and Adler-32. No other module names `sirocco` or `adler32furious`.

use std::io::{self, BufRead, ErrorKind, Read};

use sirocco::deflate::{Encoder, Flush, Level, compress_bound};
use sirocco::{Format, inflate};

/// The effort of the match search in [`compress_zlib`].
#[derive(Debug, Clone, Copy)]
pub enum SearchEffort {
    /// zlib's level 1.
    Fastest,
    /// zlib's level 6.
    Default,
}

/// Compresses `data` to a complete zlib stream.
pub fn compress_zlib(data: &[u8], effort: SearchEffort) -> Vec<u8> {
    let level = match effort {
        SearchEffort::Fastest => Level::FASTEST,
        SearchEffort::Default => Level::DEFAULT,
    };
    sirocco::compress(Format::Zlib, level, data)
}

/// The length of the buffer that [`compress_blocks`] needs for `data_bytes` of input.
pub fn compute_output_bound(data_bytes: usize) -> usize {
    // `compress_bound` excludes the empty block of the sync flush.
    compress_bound(Format::Deflate, data_bytes) + 16
}

/// Compresses `data` at zlib's level 9 to non-final blocks that end on a byte boundary, at the start of `buffer`.
pub fn compress_blocks<'a>(data: &[u8], buffer: &'a mut [u8]) -> &'a [u8] {
    Encoder::new(Format::Deflate, Level::BEST).compress(data, buffer, Flush::Sync).output
}

/// Decompresses a zlib stream, and verifies its checksum when the end is read.
pub fn create_zlib_reader<R: BufRead>(input: R) -> impl Read {
    inflate::Reader::new(Format::Zlib, input)
}

/// Fills `output` from a zlib stream, without an intermediate buffer. The checksum is verified if it follows directly.
pub fn decompress_zlib_into(mut input: impl BufRead, output: &mut [u8]) -> io::Result<()> {
    let (mut decoder, length) = (Box::new(inflate::Decoder::new(Format::Zlib)), output.len() as u64);
    loop {
        let bytes = input.fill_buf()?;
        let result = decoder.decompress(bytes, output, bytes.is_empty());
        let result = result.map(|progress| (progress.consumed, progress.done || progress.full));
        let is_filled = decoder.total_out() == length;
        match result {
            Ok((_, true)) | Err(inflate::Error::Truncated | inflate::Error::BufferFull) => {
                return if is_filled { Ok(()) } else { Err(ErrorKind::UnexpectedEof.into()) };
            }
            Ok((consumed_bytes, false)) => input.consume(consumed_bytes),
            Err(error) => return Err(error.into()),
        }
    }
}

/// Decompresses a raw deflate stream.
pub fn create_deflate_reader<R: BufRead>(input: R) -> impl Read {
    inflate::Reader::new(Format::Deflate, input)
}

/// The Adler-32 checksum of a byte sequence. The default is that of the empty sequence.
#[derive(Default, Clone, Copy)]
pub struct Adler32 {
    state: adler32furious::Adler32,
    length_bytes: u64,
}

impl Adler32 {
    pub fn from_data(data: &[u8]) -> Self {
        let mut state = adler32furious::Adler32::new();
        state.update(data);
        Self { state, length_bytes: data.len() as u64 }
    }

    /// Extends the sequence by the one that `next` covers.
    pub fn append(&mut self, next: Self) {
        self.state.combine(next.state, next.length_bytes);
        self.length_bytes += next.length_bytes;
    }

    pub fn to_be_bytes(self) -> [u8; 4] {
        self.state.checksum().to_be_bytes()
    }
}
