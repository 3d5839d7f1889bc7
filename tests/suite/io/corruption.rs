//! Truncated, corrupt and oversized files.

use std::env;
use std::io::Cursor;

use image::{ExtendedColorType, ImageFormat};
use normalsmith::io::{self, Container, FileErrorKind, ReadOptions};
use normalsmith::{BlockFormat, Format, Hint, Size};

use super::decoding::{encode_exr, encode_jpeg, encode_png, encode_with_image_crate};
use super::{
    RGB8, create_texture, create_write_options, fixtures, gpu_textures, legacy_dds, psd_decoding, read_as_file,
    tiff_decoding, try_read_bytes, write_to_bytes,
};
use crate::support::LABELLED_CONTAINERS;

/// A valid file of each format and main variant.
pub fn create_valid_files() -> Vec<Vec<u8>> {
    let uncompressed = create_texture(Format::Plain(RGB8), Size::new(16, 16), 1);
    let create_blocks = |format, levels| create_texture(Format::Blocks(format), Size::new(10, 7), levels);
    let other_formats =
        [ImageFormat::Bmp, ImageFormat::Tga, ImageFormat::WebP, ImageFormat::Pnm, ImageFormat::Qoi, ImageFormat::Gif];
    let mut files =
        Vec::from(LABELLED_CONTAINERS.map(|container| write_to_bytes(&uncompressed, &create_write_options(container))));
    files.extend(
        other_formats.map(|format| encode_with_image_crate(uncompressed.bytes(), ExtendedColorType::Rgb8, format)),
    );
    files.extend(
        [false, true]
            .map(|progressive| encode_jpeg(16, uncompressed.bytes(), jpeg_encoder::ColorType::Rgb, progressive)),
    );
    files.extend([
        encode_with_image_crate(bytemuck::cast_slice(&[0.5f32; 48]), ExtendedColorType::Rgb32F, ImageFormat::Hdr),
        write_to_bytes(&create_blocks(BlockFormat::Bc3, 4), &create_write_options(Container::Dds)),
        write_to_bytes(&create_blocks(BlockFormat::Bc5, 4), &create_write_options(Container::Ktx2)),
        write_to_bytes(&create_blocks(BlockFormat::EacRg11, 4), &create_write_options(Container::Ktx2)),
        write_to_bytes(&create_blocks(BlockFormat::Bc7, 1), &create_write_options(Container::Dds)),
        gpu_textures::encode_supercompressed_ktx2(&create_blocks(BlockFormat::Bc1, 1), 2, |level| {
            zstd::encode_all(level, 3).unwrap()
        }),
        encode_png([16, 16], &uncompressed.bytes()[..256], |_| {}),
        encode_png([16, 16], &uncompressed.bytes()[..64], |info| info.bit_depth = png::BitDepth::Two),
        encode_exr(&["A", "N.X", "N.Y", "N.Z"]),
        tiff_decoding::encode_palette_tiff(),
        tiff_decoding::encode_tiled_terrain(),
        [b"Pf\n4 4\n-1\n".as_slice(), &[60; 64]].concat(),
    ]);
    files.extend(psd_decoding::create_psd_files());
    files.extend(legacy_dds::create_legacy_dds_files());
    files
}

#[test]
fn truncated_file_fails_with_path_or_decodes_fully() {
    for (file_index, file) in create_valid_files().iter().enumerate() {
        let expected = try_read_bytes(file).unwrap();
        for length in (0..file.len()).step_by(file.len() / 60 + 1).chain([file.len() - 1]) {
            match read_as_file("truncated.img", &file[..length], &ReadOptions::default()) {
                Err(error) => assert!(error.to_string().contains("truncated.img")),
                // Only padding or a footer was lost.
                Ok(decoded) => {
                    assert!(decoded == expected && length > file.len() * 9 / 10, "file {file_index} at length {length}")
                }
            }
        }
    }
}

#[test]
fn truncated_jpeg_scan_fails_despite_end_marker() {
    let samples = create_texture(Format::Plain(RGB8), Size::new(128, 16), 1);
    let file = encode_jpeg(128, samples.bytes(), jpeg_encoder::ColorType::Rgb, false);
    let terminated = [&file[..file.len() / 2], &[0xff, 0xd9]].concat();
    assert!(matches!(
        try_read_bytes(&terminated).unwrap_err().kind,
        FileErrorKind::Corrupt { .. } | FileErrorKind::Truncated
    ));
}

#[test]
fn mutated_files_never_panic_a_decoder() {
    // `NORMALSMITH_CASES` lengthens the search.
    let case_count = env::var("NORMALSMITH_CASES").map_or(300, |count| count.parse().unwrap());
    let options = ReadOptions { max_pixels: 1 << 16, ..ReadOptions::default() };
    for (file_index, valid_file) in [create_valid_files(), fixtures::load_all_fixtures()].concat().iter().enumerate() {
        let mut rejected_count = 0;
        for seed in 0..case_count {
            let (mut rng, mut file) = (fastrand::Rng::with_seed(seed), valid_file.clone());
            for _ in 0..rng.usize(1..4) {
                // Headers and directories are at either end.
                let distance = rng.usize(..file.len().min(if seed % 3 == 0 { usize::MAX } else { 200 }));
                let offset = if rng.bool() { distance } else { file.len() - 1 - distance };
                file[offset] = [0, 255, rng.u8(..33), rng.u8(..)][rng.usize(..4)];
            }
            if let Err(error) = io::decode(Cursor::new(file), &options) {
                assert!(!matches!(error, FileErrorKind::DecoderPanic), "file {file_index}, seed {seed}");
                rejected_count += 1;
            }
        }
        assert!(rejected_count > 0, "no mutation reached the header of file {file_index}");
    }
}

#[test]
fn random_raw_files_decode_whole_or_fail() {
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (length, step) = (rng.usize(1..40) * rng.usize(1..100), rng.u8(1..));
        let file: Vec<u8> = (0..length).map(|index| (index as u8).wrapping_add(rng.u8(..step))).collect();
        match read_as_file(["a.raw", "a.r16", "a.r32"][rng.usize(..3)], &file, &ReadOptions::default()) {
            Ok(decoded) => {
                assert_eq!(decoded.image.size().area() as usize * decoded.image.layout().texel_bytes(), length)
            }
            Err(error) => assert_eq!(error.list_hints()[0].option, "raw-size", "seed {seed}: {error}"),
        }
    }
}

#[test]
fn every_format_enforces_max_pixels() {
    for file in create_valid_files() {
        let pixel_count = try_read_bytes(&file).unwrap().image.size().area();
        let read_with_limit =
            |max_pixels| read_as_file("big", &file, &ReadOptions { max_pixels, ..ReadOptions::default() });
        assert!(read_with_limit(pixel_count).is_ok());
        assert_eq!(
            read_with_limit(pixel_count - 1).unwrap_err().list_hints(),
            [Hint::with_value("max-pixels", pixel_count)]
        );
    }
}

#[test]
fn oversized_image_is_rejected_from_header() {
    let error = try_read_bytes(b"P5 2000000 2000000 255\n").unwrap_err();
    assert!(matches!(error.kind, FileErrorKind::TooLarge { size: Size { width: 2_000_000, .. }, .. }), "{error}");
}

#[test]
fn size_exceeding_file_length_is_rejected_before_decoding() {
    let find_offset = |file: &[u8], bytes: &[u8]| file.windows(bytes.len()).position(|window| window == bytes).unwrap();
    let mut photo = encode_jpeg(16, &[0; 256], jpeg_encoder::ColorType::Luma, true);
    let size_offset = find_offset(&photo, &[0xff, 0xc2]) + 5;
    photo[size_offset..][..4].fill(0xa0);
    assert!(matches!(try_read_bytes(&photo).unwrap_err().kind, FileErrorKind::Truncated));

    let mut render = write_to_bytes(
        &create_texture(Format::Plain(RGB8), Size::new(16, 16), 1),
        &create_write_options(Container::Exr),
    );
    // The right edge follows the attribute's type and length, and the top left corner.
    let right_edge_offset = find_offset(&render, b"dataWindow\0") + 11 + 6 + 4 + 8;
    render[right_edge_offset + 3] = 1;
    assert!(try_read_bytes(&render).unwrap_err().to_string().contains("too short"));
}

#[test]
fn directory_missing_and_empty_files_have_distinct_errors() {
    let directory = tempfile::tempdir().unwrap();
    let read_error = |path| io::read(path, &ReadOptions::default()).unwrap_err().kind;
    assert!(matches!(read_error(directory.path().to_owned()), FileErrorKind::NotAFile));
    assert!(matches!(read_error(directory.path().join("absent.png")), FileErrorKind::Read(_)));
    assert!(matches!(try_read_bytes(b"").unwrap_err().kind, FileErrorKind::Empty));
}
