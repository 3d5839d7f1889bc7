//! TIFF codecs and bit depths.

use normalsmith::{Channels, Samples};
use tiff::tags::Tag;

use super::fixtures::{create_pattern, decode_fixture, measure_max_error};
use super::tiff_decoding::TagValue::{Doubles, Shorts};
use super::tiff_decoding::{FLOAT, SIGNED, UNSIGNED, encode_tiff};
use super::{create_image, read_bytes, try_read_bytes};

/// Packs a row of samples with the most significant bit first.
fn pack_row(samples: &[i64], bits: u16) -> Vec<u8> {
    let stream: Vec<u8> =
        samples.iter().flat_map(|sample| (0..bits).rev().map(move |bit| (sample >> bit & 1) as u8)).collect();
    stream.chunks(8).map(|bits| bits.iter().zip((0..8).rev()).map(|(bit, shift)| bit << shift).sum()).collect()
}

#[test]
fn files_from_other_encoders_decode() {
    let rgb = create_pattern(Channels::Rgb, 8, |code| code as u8);
    assert_eq!(decode_fixture("lzma.tif").image, create_pattern(Channels::Grey, 16, |code| code as u16));
    assert_eq!(decode_fixture("float_predictor.tif").image, create_pattern(Channels::Grey, 8, |code| code as f32));
    assert_eq!(decode_fixture("24_bit.tif").image, create_pattern(Channels::Grey, 24, |code| code as f32));
    assert_eq!(decode_fixture("webp.tif").image, rgb);
    assert!(measure_max_error(&decode_fixture("jpeg.tif").image, &rgb) < 4.0);
    let bilevel = create_pattern(Channels::Grey, 8, |code| if code >= 40 { 255u8 } else { 0 });
    for name in ["tiff_ccitt.tif", "group3.tif", "group4.tif"] {
        assert_eq!(decode_fixture(name).image, bilevel, "{name}");
    }
}

#[test]
fn every_unsigned_depth_spans_black_to_white() {
    // Samples of whole bytes have a byte order.
    for bits in (1..32).filter(|bits| ![16, 24].contains(bits)) {
        let max = (1 << bits) - 1;
        let rows = [pack_row(&[0, max, 1], bits), pack_row(&[max / 2, 0, max], bits)].concat();
        let image =
            read_bytes(&encode_tiff([3, 2], UNSIGNED, &[&rows], &[(Tag::BitsPerSample, Shorts(&[bits]))])).image;
        for (index, code) in (0..).zip([0, max, 1, max / 2, 0, max]) {
            let error = f64::from(image.view().texel(index % 3, index / 3)[0]) - code as f64 / max as f64;
            assert!(error.abs() < 0.51 / 65535.0, "{bits} bits, sample {index}: {error}");
        }
    }
}

#[test]
fn odd_depths_preserve_units() {
    let decode = |format, bits, samples: &[i64], tag| {
        let tags = [(Tag::BitsPerSample, Shorts(&[bits])), (tag, Doubles(&[1.0, 1.0, 0.0]))];
        read_bytes(&encode_tiff([samples.len() as u16, 1], format, &[&pack_row(samples, bits)], &tags))
            .image
            .into_samples()
    };
    let unrelated_tag = Tag::Unknown(60000);
    assert_eq!(decode(SIGNED, 12, &[-2048, 2047], unrelated_tag), Samples::I16(vec![-2048, 2047]));
    assert_eq!(decode(SIGNED, 20, &[-70_000, 5], unrelated_tag), Samples::F32(vec![-70_000.0, 5.0]));
    assert_eq!(decode(UNSIGNED, 12, &[7, 4095], Tag::ModelPixelScaleTag), Samples::U16(vec![7, 4095]));
}

#[test]
fn samples_of_24_bits_decode_in_either_byte_order() {
    let tags = [(Tag::BitsPerSample, Shorts(&[24]))];
    let heights = || (0..20).map(|index| 70 * index - 300);
    let expected = create_image::<f32>(20, Channels::Grey, heights().map(|height| height as f32).collect());
    for byte_order in [[0, 1, 2], [2, 1, 0]] {
        let row: Vec<u8> =
            heights().flat_map(|height: i32| byte_order.map(|byte| height.to_le_bytes()[byte])).collect();
        assert_eq!(read_bytes(&encode_tiff([20, 1], SIGNED, &[&row], &tags)).image, expected);
    }
    let float = if cfg!(target_endian = "big") { [0xc0, 0x40, 0] } else { [0u8, 0x40, 0xc0] };
    assert_eq!(
        read_bytes(&encode_tiff([1, 1], FLOAT, &[&float], &tags)).image.into_samples(),
        Samples::F32(vec![-2.5])
    );
}

#[test]
fn packbits_and_old_style_lzw_decode() {
    let samples = vec![7u8, 7, 7, 1, 2];
    let old_lzw = weezl::encode::Encoder::new(weezl::BitOrder::Lsb, 8).encode(&samples).unwrap();
    for (compression, strip) in [(32773, vec![254, 7, 128, 1, 1, 2]), (5, old_lzw)] {
        let file = encode_tiff([5, 1], UNSIGNED, &[&strip], &[(Tag::Compression, Shorts(&[compression]))]);
        assert_eq!(read_bytes(&file).image, create_image(5, Channels::Grey, samples.clone()));
    }
}

#[test]
fn deflate_checksum_is_verified() {
    // One stored block, whose Adler-32 ends in 8 for the sample 7.
    let encode = |sample: u8| {
        let strip = [0x78, 1, 1, 1, 0, 0xfe, 0xff, sample, 0, 8, 0, 8];
        encode_tiff([1, 1], UNSIGNED, &[&strip], &[(Tag::Compression, Shorts(&[8]))])
    };
    assert_eq!(read_bytes(&encode(7)).image, create_image(1, Channels::Grey, vec![7u8]));
    assert!(try_read_bytes(&encode(6)).unwrap_err().to_string().contains("corrupt"));
}
