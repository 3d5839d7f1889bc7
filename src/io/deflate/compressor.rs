//! Deflate compression of filtered texels, in independent strips that concatenate to one zlib stream.
//!
//! The residuals of a normal map are noise and runs of zeros. A match search gains almost nothing on them, and takes
//! most of a general compressor's time, so only [`Quality::Best`] runs one. Otherwise each strip gets one Huffman code,
//! fitted to a sample of the strip.

use super::backend::{self, Adler32};
use super::block::{self, Histogram};
use crate::types::Quality;

/// Deflate with a 32 KiB window.
pub const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];

/// Terminates a zlib stream with an empty final block and the `checksum` of all uncompressed data.
pub fn append_zlib_trailer(checksum: Adler32, output: &mut Vec<u8>) {
    output.extend([0x03, 0x00]);
    output.extend(checksum.to_be_bytes());
}

/// The uncompressed size of a strip. It fits the L2 cache, except with a match search, where each boundary loses
/// matches.
pub fn get_strip_bytes(quality: Quality) -> usize {
    if quality == Quality::Best { 1 << 20 } else { 1 << 18 }
}

/// Scratch buffers that are reused between strips.
#[derive(Default)]
pub struct Compressor {
    buffer: Vec<u8>,
    pair_table: Vec<u32>,
}

impl Compressor {
    /// Compresses `data` to non-final blocks that reference no earlier data and end on a byte boundary.
    pub fn append_blocks(&mut self, data: &[u8], quality: Quality, output: &mut Vec<u8>) {
        if quality != Quality::Best {
            let block = self.encode_block(data, &Histogram::from_sample(data));
            // Outside this range the sample may be unrepresentative: it had mostly zero runs, or missed the noise.
            if (data.len() / 16..data.len()).contains(&block.len()) {
                return output.extend_from_slice(block);
            }
            return output.extend_from_slice(self.encode_block(data, &Histogram::from_data(data)));
        }

        self.reserve_buffer(backend::compute_output_bound(data.len()));
        let searched = backend::compress_blocks(data, &mut self.buffer);
        let (start, searched_bytes) = (output.len(), searched.len());
        output.extend_from_slice(searched);
        // On noise, matches cost more than the literals that they replace, so keep the shorter of both encodings.
        let strips = data.chunks(get_strip_bytes(Quality::Normal) / 2);
        strips.for_each(|strip| output.extend_from_slice(self.encode_block(strip, &Histogram::from_data(strip))));
        let middle = start + searched_bytes;
        output.drain(if output.len() - middle < searched_bytes { start..middle } else { middle..output.len() });
    }

    fn encode_block(&mut self, data: &[u8], histogram: &Histogram) -> &[u8] {
        self.reserve_buffer(block::compute_output_bound(data.len()));
        let length = block::write_block(data, histogram, &mut self.pair_table, &mut self.buffer);
        &self.buffer[..length]
    }

    fn reserve_buffer(&mut self, min_bytes: usize) {
        if self.buffer.len() < min_bytes {
            // Unlike `resize`, this leaves the pages untouched, and most are never written.
            self.buffer = vec![0; min_bytes];
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;
    use crate::io::deflate::LiteralInflater;

    /// Runs of zeros, small residuals and noise, with lengths around each limit of the format.
    fn generate_runs(rng: &mut fastrand::Rng) -> Vec<u8> {
        let mut data = Vec::new();
        for _ in 0..rng.usize(..30) {
            let max_length = rng.choice([10, 300, 600, 20_000]).unwrap();
            let max_value = rng.choice([0, 0, 1, 9, 255]).unwrap();
            data.extend((0..rng.usize(..max_length)).map(|_| rng.u8(..=max_value)));
        }
        data
    }

    fn assert_round_trip(strips: &[Vec<u8>], quality: Quality) -> usize {
        let (mut compressor, mut stream, expected) = (Compressor::default(), ZLIB_HEADER.to_vec(), strips.concat());
        strips.iter().for_each(|strip| compressor.append_blocks(strip, quality, &mut stream));
        append_zlib_trailer(Adler32::from_data(&expected), &mut stream);
        let (mut general, mut literal) = (Vec::new(), Vec::new());
        backend::create_zlib_reader(&stream[..]).read_to_end(&mut general).unwrap();
        LiteralInflater::new(&stream[..]).read_to_end(&mut literal).unwrap();
        assert!(general == expected && literal == expected);
        stream.len()
    }

    #[test]
    fn concatenated_strips_round_trip() {
        let mut rng = fastrand::Rng::with_seed(1);
        for quality in [Quality::Normal, Quality::Best].repeat(40) {
            assert_round_trip(&[generate_runs(&mut rng), generate_runs(&mut rng), Vec::new()], quality);
        }
    }

    #[test]
    fn zero_runs_round_trip_at_every_length_and_alignment() {
        let generate_run = |length: usize| [vec![7; length % 11], vec![0; length], vec![9; length % 2]].concat();
        assert_round_trip(&(0..1100).map(generate_run).collect::<Vec<_>>(), Quality::Normal);
    }

    /// Long strips of small residuals use the pair table. The rare bytes have codes that overflow it, or one write.
    #[test]
    fn rare_bytes_among_short_codes_round_trip() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut generate_strip = |rare_length: usize| {
            let generate_byte = |index: usize| if index % 5003 < rare_length { rng.u8(..) } else { rng.u8(..5) };
            (0..200_003).map(generate_byte).collect()
        };
        let strips = [0, 1, 3, 20].map(&mut generate_strip);
        assert!(assert_round_trip(&strips, Quality::Normal) < 4 * 200_003 / 3);
    }

    #[test]
    fn unsampled_noise_does_not_expand() {
        let mut rng = fastrand::Rng::with_seed(2);
        let generate_byte = |index| if index % block::SAMPLE_STRIDE < block::SAMPLE_BYTES { 1 } else { rng.u8(..) };
        assert!(assert_round_trip(&[(0..200_000).map(generate_byte).collect()], Quality::Normal) < 200_000);
    }
}
