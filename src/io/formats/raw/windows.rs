//! The parts of a raw file from which its layout is inferred.

use std::io::{self, Read, Seek, SeekFrom};

use super::width::MAX_ASPECT_RATIO;
use crate::io::input_stream::InputStream;

const WINDOW_COUNT: u64 = 16;
/// A window holds this many of the longest rows that are considered.
const WINDOW_ROW_COUNT: u64 = 4;
/// Bounds the memory for a file that will be rejected as too large.
const MAX_WINDOW_BYTES: u64 = 1 << 22;
/// The length of each of the spans over which statistics of neighbouring samples are taken.
const SPAN_BYTES: usize = 12 << 9;
/// A multiple of every sample width, and of 3 for interleaved RGB.
const ALIGNMENT_BYTES: u64 = 12;

/// Evenly spaced byte ranges of a file, or all of a small one.
pub struct Windows(pub Vec<Window>);

pub struct Window {
    /// The file offset of `bytes`, a multiple of [`ALIGNMENT_BYTES`].
    pub offset: u64,
    pub bytes: Vec<u8>,
}

impl Windows {
    pub fn read(input: &mut InputStream) -> io::Result<Self> {
        let length = input.length();
        // Rows are longest for 4-byte samples.
        let max_row_bytes = length.saturating_mul(4 * MAX_ASPECT_RATIO).isqrt();
        let window_bytes = MAX_WINDOW_BYTES.min(WINDOW_ROW_COUNT * max_row_bytes);
        let (count, window_bytes) =
            if WINDOW_COUNT * window_bytes < length { (WINDOW_COUNT, window_bytes) } else { (1, length) };
        let read_window = |index| {
            let offset =
                (length / count * index + (length / count - window_bytes) / 2) / ALIGNMENT_BYTES * ALIGNMENT_BYTES;
            let mut bytes = vec![0; window_bytes as usize];
            input.seek(SeekFrom::Start(offset))?;
            input.read_exact(&mut bytes).map(|()| Window { offset, bytes })
        };
        (0..count).map(read_window).collect::<io::Result<_>>().map(Self)
    }

    /// About [`WINDOW_COUNT`] aligned spans, spread over the file.
    pub fn list_spans(&self) -> impl Iterator<Item = &[u8]> {
        let span_count: usize = self.0.iter().map(|window| window.bytes.len().div_ceil(SPAN_BYTES)).sum();
        let spans = self.0.iter().flat_map(|window| window.bytes.chunks(SPAN_BYTES));
        spans.step_by((span_count / WINDOW_COUNT as usize).max(1))
    }
}
