//! `sirocco` and `adler32furious` against `zlib-rs`, and `fdeflate` against `sirocco`.

use std::hint::black_box;
use std::io::Read;

use normalsmith::io::Container;
use sirocco::Format;
use sirocco::deflate::Level;
use zlib_rs::{DeflateConfig, InflateConfig, ReturnCode};

use crate::codecs::{encode_with_normalsmith, encode_with_png_crate};
use crate::inputs::BenchmarkInput;
use crate::{compare_pair, print_heading};

/// The size of a strip at the best quality.
const STRIP_BYTES: usize = 1 << 20;

pub fn compare_backends(inputs: &[BenchmarkInput]) {
    print_heading("General-purpose deflate, on one strip", "`zlib-rs`");
    for input in inputs {
        let residuals = compute_residuals(input);
        for level in [1, 6, 9] {
            compare_pair(
                &input.name,
                &format!("deflate, level {level}"),
                || sirocco::compress(Format::Zlib, Level::new(level), &residuals).len(),
                || compress_with_zlib_rs(&residuals, level).len(),
            );
        }

        let compressed = compress_with_zlib_rs(&residuals, 6);
        let (mut own_output, mut peer_output) = (vec![0; residuals.len()], vec![0; residuals.len()]);
        let inflate_own = || inflate_with_sirocco(&compressed, &mut own_output);
        let inflate_peer =
            || zlib_rs::decompress_slice(&mut peer_output, &compressed, InflateConfig::default()).0.len();
        compare_pair(&input.name, "inflate", inflate_own, inflate_peer);
        assert!(own_output == residuals && peer_output == residuals);

        // Repeated, as one pass is too short for the timer.
        let repeat_checksum = |compute_checksum: fn(&[u8]) -> u32| {
            (0..64).map(|_| size_of_val(&black_box(compute_checksum(black_box(&residuals))))).sum()
        };
        compare_pair(
            &input.name,
            "Adler-32, 64 times",
            || repeat_checksum(adler32furious::adler32),
            || repeat_checksum(|data| zlib_rs::adler32::adler32(1, data)),
        );
    }
}

/// The PNG fast path selects `fdeflate` for the output of fast compressors, which is mostly literals.
pub fn compare_literal_inflaters(inputs: &[BenchmarkInput]) {
    print_heading("Inflating with `fdeflate`", "`sirocco`");
    for input in inputs {
        for (case_name, file) in [
            ("`png` fast", encode_with_png_crate(input, png::Compression::Fast)),
            ("normalsmith", encode_with_normalsmith(input, Container::Png)),
        ] {
            let compressed = extract_image_data(&file);
            let filtered_bytes = input.texture.bytes().len() + input.texture.size().height as usize;
            let (mut own_output, mut peer_output) = (vec![0; filtered_bytes], vec![0; filtered_bytes]);
            let inflate_own = || fdeflate::Decompressor::new().read(&compressed, &mut own_output, 0, true).unwrap().1;
            compare_pair(&input.name, case_name, inflate_own, || inflate_with_sirocco(&compressed, &mut peer_output));
            assert!(own_output == peer_output);
        }
    }
}

/// The concatenated `IDAT` chunks of a PNG.
fn extract_image_data(file: &[u8]) -> Vec<u8> {
    // After the signature, each chunk is a length, a type, the data and a CRC.
    let (mut chunks, mut image_data) = (&file[8..], Vec::new());
    while let Some(&length) = chunks.first_chunk() {
        let length = u32::from_be_bytes(length) as usize;
        if chunks[4..8] == *b"IDAT" {
            image_data.extend_from_slice(&chunks[8..][..length]);
        }
        chunks = &chunks[12 + length..];
    }
    image_data
}

fn inflate_with_sirocco(compressed: &[u8], output: &mut [u8]) -> usize {
    sirocco::inflate::Reader::new(Format::Zlib, compressed).read_exact(output).unwrap();
    output.len()
}

/// One strip of the residuals of PNG's `Up` filter.
fn compute_residuals(input: &BenchmarkInput) -> Vec<u8> {
    let (bytes, row_bytes) = (input.texture.bytes(), input.texture.size().width as usize * input.layout.texel_bytes());
    bytes[row_bytes..].iter().zip(bytes).take(STRIP_BYTES).map(|(byte, &above)| byte.wrapping_sub(above)).collect()
}

fn compress_with_zlib_rs(data: &[u8], level: u8) -> Vec<u8> {
    let mut output = vec![0; zlib_rs::compress_bound(data.len())];
    let (compressed, status) = zlib_rs::compress_slice(&mut output, data, DeflateConfig::new(level.into()));
    assert_eq!(status, ReturnCode::Ok);
    let length = compressed.len();
    output.truncate(length);
    output
}
