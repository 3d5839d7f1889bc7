//! What a file declares about its holes, its bands and its alpha.

use std::fs;

use normalsmith::io::{self, Decoded, FileErrorKind, ReadOptions};
use normalsmith::{Channels, Samples};
use tiff::tags::Tag;

use super::fixtures::{create_pattern, decode_fixture, load_fixture};
use super::tiff_decoding::TagValue::{self, Doubles, Shorts};
use super::tiff_decoding::{FLOAT, SIGNED, UNSIGNED, encode_tiff, encode_tiff_pages};
use super::{create_image, read_as_file, read_bytes, try_read_bytes};

const TEXEL_SIZE: (Tag, TagValue) = (Tag::ModelPixelScaleTag, Doubles(&[10.0, 10.0, 0.0]));

/// Reads one row of `samples` whose first texel a mask directory marks invalid.
fn read_masked<T: bytemuck::Pod>(format: u16, channel_count: u16, samples: &[T]) -> Decoded {
    let size = [samples.len() as u16 / channel_count, 1];
    let mask: Vec<u8> = (0..size[0].div_ceil(8)).map(|index| if index == 0 { 0x7f } else { 0xff }).collect();
    let tags = [(Tag::SamplesPerPixel, Shorts(&[channel_count]))];
    let mask_tags = [(Tag::NewSubfileType, Shorts(&[4])), (Tag::PhotometricInterpretation, Shorts(&[4]))];
    let pages = [
        (8 * size_of::<T>() as u16, format, &[bytemuck::cast_slice(samples)][..], &tags[..]),
        (1, UNSIGNED, &[&mask], &mask_tags),
    ];
    read_bytes(&encode_tiff_pages(size, &pages))
}

/// The samples of a grey image, with `None` for holes.
fn list_heights(decoded: Decoded) -> Vec<Option<f32>> {
    let heights: Vec<f32> = match decoded.image.into_samples() {
        Samples::U8(codes) => codes.into_iter().map(f32::from).collect(),
        Samples::U16(codes) => codes.into_iter().map(f32::from).collect(),
        Samples::I16(codes) => codes.into_iter().map(f32::from).collect(),
        Samples::F32(heights) => heights,
    };
    heights
        .into_iter()
        .map(|height| Some(height).filter(|height| !height.is_nan() && Some(*height) != decoded.metadata.no_data))
        .collect()
}

#[test]
fn mask_marks_holes_in_every_sample_type() {
    for decoded in [
        read_masked(UNSIGNED, 1, &[5u8, 0, 5]),
        read_masked(UNSIGNED, 1, &[5u16, 0, 5]),
        read_masked(SIGNED, 1, &[5i16, 0, 5]),
        read_masked(SIGNED, 1, &[5i32, 0, 5]),
        read_masked(FLOAT, 1, &[5f32, 0.0, 5.0]),
    ] {
        assert_eq!(list_heights(decoded), [None, Some(0.0), Some(5.0)]);
    }
}

#[test]
fn masked_values_change_nothing() {
    assert_eq!(read_masked(UNSIGNED, 1, &[0u8, 1, 2]), read_masked(UNSIGNED, 1, &[9u8, 1, 2]));
    let decoded = read_masked(FLOAT, 1, &[0.0, 6_371_000.125f64, 6_371_000.062_5]);
    assert_eq!(decoded.metadata.datum, 6_371_000.062_5);
    assert_eq!(list_heights(decoded), [None, Some(0.0625), Some(0.0)]);
}

#[test]
fn mask_becomes_alpha_where_no_code_is_free() {
    let colour = read_masked(UNSIGNED, 3, &[1u8, 2, 3, 4, 5, 6]);
    assert_eq!(colour.image, create_image(2, Channels::Rgba, vec![0u8, 0, 0, 0, 4, 5, 6, 255]));
    let grey = read_masked(UNSIGNED, 1, &[9].into_iter().chain(0..=255).collect::<Vec<u8>>());
    let expected = [0, 0].into_iter().chain((0..=255).flat_map(|code| [code, 255]));
    assert_eq!(grey.image, create_image::<u8>(257, Channels::GreyAlpha, expected.collect()));
    assert!(colour.metadata.is_alpha_mask && grey.metadata.is_alpha_mask);
}

#[test]
fn gdal_mask_and_lerc_mask_mark_holes() {
    let Samples::F32(pattern) = create_pattern(Channels::Grey, 8, |code| code as f32).into_samples() else {
        unreachable!()
    };
    let expected: Vec<_> = pattern.into_iter().map(|height| (height >= 40.0).then_some(height)).collect();
    for name in ["masked.tif", "lerc.tif"] {
        assert_eq!(list_heights(decode_fixture(name)), expected, "{name}");
    }
}

#[test]
fn integer_lerc_mask_marks_holes() {
    let mut mask = lerc::bitmask::BitMask::new(4);
    [0, 2].into_iter().for_each(|index| mask.set_valid(index));
    let blob = lerc::encode_slice_masked(4, 1, &[0i16, 9, -5, 9], &mask, lerc::Precision::Lossless).unwrap();
    let tags = [(Tag::BitsPerSample, 16), (Tag::Compression, 34887), (Tag::TileWidth, 4), (Tag::TileLength, 1)]
        .map(|(tag, value)| (tag, [value]));
    let tags = tags.each_ref().map(|(tag, value)| (*tag, Shorts(value)));
    // The tile overhangs the narrower image.
    for width in [3, 4] {
        let actual = list_heights(read_bytes(&encode_tiff([width, 1], SIGNED, &[&blob], &tags)));
        assert_eq!(actual, [Some(0.0), None, Some(-5.0), None][..width.into()]);
    }
}

#[test]
fn geotiff_that_ends_before_its_mask_is_truncated() {
    let file = load_fixture("masked.tif");
    let expected = read_bytes(&file);
    assert!(
        (0..file.len())
            .step_by(7)
            .all(|length| try_read_bytes(&file[..length]).ok().is_none_or(|actual| actual == expected))
    );
}

#[test]
fn mask_sidecar_marks_holes() {
    let directory = tempfile::tempdir().unwrap();
    let [path, mask_path] = ["dem.tif", "dem.tif.msk"].map(|name| directory.path().join(name));
    fs::write(&path, encode_tiff([2, 1], FLOAT, &[&[0f32, 7.0]], &[])).unwrap();
    fs::write(&mask_path, encode_tiff([2, 1], UNSIGNED, &[&[0u8, 255]], &[])).unwrap();
    assert_eq!(list_heights(io::read(&path, &ReadOptions::default()).unwrap()), [None, Some(7.0)]);
    fs::write(&mask_path, encode_tiff([1, 1], UNSIGNED, &[&[0u8]], &[])).unwrap();
    assert_eq!(io::read(&path, &ReadOptions::default()).unwrap_err().path, mask_path);
}

#[test]
fn multiband_geotiff_yields_one_band() {
    for band_count in 2..=5 {
        let bands: Vec<[f32; 1]> = (0..band_count).map(|band| [f32::from(10 + band)]).collect();
        let planes: Vec<&[f32]> = bands.iter().map(|band| &band[..]).collect();
        for (configuration, chunks) in [(1, &[bands.as_flattened()][..]), (2, &planes)] {
            let tags = [
                TEXEL_SIZE,
                (Tag::SamplesPerPixel, Shorts(&[band_count])),
                (Tag::PlanarConfiguration, Shorts(&[configuration])),
            ];
            let file = encode_tiff([1, 1], FLOAT, chunks, &tags);
            let read_band =
                |band| read_as_file("dem", &file, &ReadOptions { band: Some(band), ..ReadOptions::default() });
            assert_eq!(read_bytes(&file).image, create_image(1, Channels::Grey, vec![10f32]));
            assert_eq!(read_band(1).unwrap().image, create_image(1, Channels::Grey, vec![11f32]));
            assert!(matches!(read_band(band_count).unwrap_err().kind, FileErrorKind::MissingBand { .. }));
        }
    }
}

#[test]
fn geotiff_alpha_band_is_validity() {
    let tags = [TEXEL_SIZE, (Tag::SamplesPerPixel, Shorts(&[3])), (Tag::ExtraSamples, Shorts(&[0, 2]))];
    let decoded = read_bytes(&encode_tiff([1, 1], UNSIGNED, &[&[1u16, 2, 3]], &tags));
    assert_eq!(
        (decoded.image, decoded.metadata.is_alpha_mask),
        (create_image(1, Channels::GreyAlpha, vec![1u16, 3]), true)
    );
}

#[test]
fn unspecified_tiff_sample_is_data() {
    let is_alpha_data = |extras| {
        let tags = [
            (Tag::PhotometricInterpretation, Shorts(&[2])),
            (Tag::SamplesPerPixel, Shorts(&[4])),
            (Tag::ExtraSamples, Shorts(extras)),
        ];
        read_bytes(&encode_tiff([1, 1], UNSIGNED, &[&[1u8, 2, 3, 0]], &tags[..2 + extras.len()])).metadata.is_alpha_data
    };
    assert_eq!([&[0][..], &[2], &[]].map(is_alpha_data), [true, false, false]);
}

#[test]
fn tga_declares_meaning_of_alpha() {
    let decode = |alpha_bits: u8, attributes_type: Option<u8>, alpha: u8| {
        let mut file = vec![0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 32, alpha_bits, 10, 10, 10, alpha];
        if let Some(value) = attributes_type {
            file.extend([&[0; 494][..], &[value, 22, 0, 0, 0, 0, 0, 0, 0], b"TRUEVISION-XFILE.\0"].concat());
        }
        let Decoded { image, metadata } = read_bytes(&file);
        let Samples::U8(texel) = image.into_samples() else { panic!("not 8 bits") };
        (texel[0], texel[3], metadata.is_alpha_data)
    };
    assert_eq!(decode(8, None, 51), (10, 51, false));
    assert_eq!(decode(0, None, 51), (10, 51, true));
    assert_eq!(decode(0, None, 0), (10, 255, true));
    assert_eq!(decode(8, Some(2), 51), (10, 51, true));
    assert_eq!(decode(0, Some(3), 51), (10, 51, false));
    assert_eq!(decode(8, Some(4), 51), (50, 51, false));
}
