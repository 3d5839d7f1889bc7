//! Format detection, and decoding of files from other encoders.

use std::io::Cursor;

use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, WritableImage};
use image::{ExtendedColorType, ImageFormat};
use jpeg_encoder::ColorType as Jpeg;
use normalsmith::io::{FileErrorKind, ReadOptions, is_readable_extension};
use normalsmith::{Channels, Size};

use super::{collect_texels, create_image, read_as_file, read_bytes, try_read_bytes};

/// A PNG of packed rows.
pub fn encode_png(size: [u32; 2], rows: &[u8], configure: impl FnOnce(&mut png::Info)) -> Vec<u8> {
    let (mut file, mut info) = (Vec::new(), png::Info::with_size(size[0], size[1]));
    configure(&mut info);
    png::Encoder::with_info(&mut file, info).unwrap().write_header().unwrap().write_image_data(rows).unwrap();
    file
}

pub fn encode_jpeg(width: u16, samples: &[u8], colour: Jpeg, progressive: bool) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut file, 100);
    encoder.set_progressive(progressive);
    encoder.encode(samples, width, 16, colour).unwrap();
    file
}

/// Encodes an image that is 8 texels wide.
pub fn encode_with_image_crate(samples: &[u8], colour: ExtendedColorType, format: ImageFormat) -> Vec<u8> {
    let (mut file, height) = (Cursor::new(Vec::new()), samples.len() as u32 / u32::from(colour.bits_per_pixel()));
    image::write_buffer_with_format(&mut file, samples, 8, height, colour, format).unwrap();
    file.into_inner()
}

/// A one-texel EXR whose channels hold 1, 2, 3 and so on.
pub fn encode_exr(names: &[&str]) -> Vec<u8> {
    encode_exr_row(names.iter().zip(1u8..).map(|(&name, value)| (name, vec![value.into()])).collect())
}

fn encode_exr_row(channels: Vec<(&str, Vec<f32>)>) -> Vec<u8> {
    let width = channels[0].1.len();
    let create_channel = |(name, samples)| AnyChannel::new(name, FlatSamples::F32(samples));
    let channels = AnyChannels::sort(channels.into_iter().map(create_channel).collect());
    let mut file = Cursor::new(Vec::new());
    exr::prelude::Image::from_channels((width, 1), channels).write().to_buffered(&mut file).unwrap();
    file.into_inner()
}

#[test]
fn format_is_detected_from_content() {
    let samples: Vec<u8> = (0..48).collect();
    for format in [ImageFormat::Bmp, ImageFormat::Tga, ImageFormat::WebP, ImageFormat::Pnm, ImageFormat::Qoi] {
        let file = encode_with_image_crate(&samples, ExtendedColorType::Rgb8, format);
        let decoded = read_as_file("wall.jpg", &file, &ReadOptions::default()).unwrap();
        assert_eq!(decoded.image, create_image(8, Channels::Rgb, samples.clone()), "{format:?}");
    }
    let grey = encode_with_image_crate(&samples, ExtendedColorType::L8, ImageFormat::Bmp);
    assert_eq!(read_bytes(&grey).image, create_image(8, Channels::Grey, samples));
    assert_eq!(
        read_bytes(b"#?RGBE\n\n-Y 1 +X 1\n\x80\x40\x20\x83").image,
        create_image(1, Channels::Rgb, vec![4f32, 2.0, 1.0])
    );
    assert!(matches!(try_read_bytes(b"these are somebody's notes").unwrap_err().kind, FileErrorKind::UnknownFormat));
    assert!(is_readable_extension("JPEG") && !is_readable_extension("txt"));
}

#[test]
fn gif_decodes_first_frame_on_its_canvas() {
    let encode = |frame_width, transparent| {
        let mut encoder = gif::Encoder::new(Vec::new(), 2, 1, &[7, 7, 7, 9, 9, 9]).unwrap();
        for indices in [[0, 1], [1, 0]] {
            let indices = &indices[..usize::from(frame_width)];
            encoder.write_frame(&gif::Frame::from_indexed_pixels(frame_width, 1, indices, transparent)).unwrap();
        }
        read_bytes(&encoder.into_inner().unwrap()).image
    };
    assert_eq!(encode(2, None), create_image(2, Channels::Grey, vec![7u8, 9]));
    assert_eq!(encode(2, Some(1)), create_image(2, Channels::Rgba, vec![7u8, 7, 7, 255, 9, 9, 9, 0]));
    assert_eq!(encode(1, None), create_image(2, Channels::Rgba, vec![7u8, 7, 7, 255, 0, 0, 0, 0]));
}

#[test]
fn pfm_decodes_bottom_up_in_either_byte_order() {
    // The first sample starts with a whitespace byte in little-endian order.
    let samples = [f32::from_bits(0x4120_000a), -2.5, 800.0];
    let [little, big] = [f32::to_le_bytes, f32::to_be_bytes].map(|encode| samples.map(encode).concat());
    let column = create_image(1, Channels::Grey, samples.into_iter().rev().collect::<Vec<_>>());
    for (header, bytes) in [("Pf\n1 3\n-1.0\n", &little), ("Pf\r\n# GIMP\r\n1 3\r\n2\r\n", &big)] {
        assert_eq!(read_bytes(&[header.as_bytes(), bytes].concat()).image, column);
    }
    assert_eq!(read_bytes(&[b"PF 1 1 1 ", &big[..]].concat()).image, create_image(1, Channels::Rgb, samples.to_vec()));
}

#[test]
fn jpeg_decodes_to_grey_or_rgb() {
    for (samples, colour, channels, expected) in [
        (&[51][..], Jpeg::Luma, Channels::Grey, [0.2; 3]),
        (&[51, 102, 204], Jpeg::Rgb, Channels::Rgb, [0.2, 0.4, 0.8]),
        (&[255, 0, 51, 51], Jpeg::Cmyk, Channels::Rgb, [0.0, 0.8, 0.64]),
    ] {
        let [image, progressive] = [false, true]
            .map(|is_progressive| read_bytes(&encode_jpeg(16, &samples.repeat(256), colour, is_progressive)).image);
        assert_eq!(image, progressive);
        assert_eq!(image.layout().channels, channels);
        let is_near =
            |texel: &[f32; 4]| texel.iter().zip(expected).all(|(actual, expected)| (actual - expected).abs() < 0.01);
        assert!(collect_texels(image.view()).iter().all(is_near), "{colour:?}");
    }
}

#[test]
fn pnm_samples_are_scaled_by_maxval() {
    assert_eq!(read_bytes(b"P2 3 1 100 0 1 100 ").image, create_image(3, Channels::Grey, vec![0u16, 655, 65535]));
    assert_eq!(
        read_bytes(b"P5 2 1 1023\n\x03\xff\x01\x55").image,
        create_image(2, Channels::Grey, vec![65535u16, 21845])
    );
}

#[test]
fn exr_decodes_main_layer() {
    for (names, channels, expected) in [
        (&["Z"][..], Channels::Grey, &[1f32][..]),
        (&["Y", "A"], Channels::GreyAlpha, &[1.0, 2.0]),
        (&["R", "G"], Channels::Rg, &[1.0, 2.0]),
        (&["R", "G", "B", "Z", "N.X"], Channels::Rgb, &[1.0, 2.0, 3.0]),
        (&["A", "N.X", "N.Y", "N.Z"], Channels::Rgb, &[2.0, 3.0, 4.0]),
        (&["View.AO.R", "View.Combined.R", "View.Combined.G", "View.Combined.B"], Channels::Rgb, &[2.0, 3.0, 4.0]),
    ] {
        assert_eq!(read_bytes(&encode_exr(names)).image, create_image(1, channels, expected.to_vec()), "{names:?}");
    }
}

#[test]
fn ambiguous_exr_error_lists_candidates() {
    for (names, expected_names) in [(["AO.Y", "Height.Y"], "layers ao, height"), (["Z", "mask"], "channels z, mask")] {
        let error = try_read_bytes(&encode_exr(&names)).unwrap_err();
        let FileErrorKind::MultipleImages { description } = &error.kind else { panic!("{error}") };
        assert!(description.ends_with(expected_names), "{error}");
    }
}

#[test]
fn exr_is_unpremultiplied_only_if_premultiplication_is_detected() {
    let decode_heights = |heights: [f32; 3], alpha: [f32; 3]| {
        let image = read_bytes(&encode_exr_row(vec![("Y", heights.into()), ("A", alpha.into())])).image;
        [0, 1, 2].map(|x| image.view().texel(x, 0)[0])
    };
    assert_eq!(decode_heights([0.0, 3.0, 6.0], [0.0, 0.5, 1.0]), [0.0, 6.0, 6.0]);
    for (stored, alpha) in [
        // A transparent texel has a non-zero height.
        ([2.0, 3.0, 6.0], [0.0, 0.5, 1.0]),
        // A height far exceeds the peak times its alpha.
        ([0.0, 3.0, 6.0], [0.0, 0.01, 1.0]),
        // No texel is transparent.
        ([6.0, 3.0, 6.0], [1.0, 0.5, 1.0]),
        // Alpha is a copy of the heights.
        ([0.0, 0.3, 0.6], [0.0, 0.3, 0.6]),
    ] {
        assert_eq!(decode_heights(stored, alpha), stored);
    }
}

#[test]
fn tga_handles_any_origin_and_alpha_bit_count() {
    for (origin, stored) in [(0x00, [3, 4, 1, 2]), (0x10, [4, 3, 2, 1]), (0x20, [1, 2, 3, 4]), (0x30, [2, 1, 4, 3])] {
        let create_header = |image_type, depth, alpha: u8| {
            [0, 0, image_type, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, depth, origin | alpha]
        };
        assert_eq!(
            read_bytes(&[&create_header(3, 8, 0)[..], &stored].concat()).image,
            create_image(2, Channels::Grey, vec![1u8, 2, 3, 4])
        );
        // One packet of four texels, blue first.
        let colour = [&create_header(10, 24, 8)[..], &[3], &stored.map(|red| [9, 8, red]).concat()].concat();
        assert_eq!(
            read_bytes(&colour).image,
            create_image(2, Channels::Rgb, [1u8, 2, 3, 4].map(|red| [red, 8, 9]).concat())
        );
    }
}

#[test]
fn unsupported_format_error_names_format() {
    let pointer = format!("{:128}", "version https://git-lfs.github.com/spec/v1\noid sha256:0\n");
    for (name, bytes, expected_substring) in [
        ("wall.png", &b"gimp xcf v011"[..], "XCF"),
        ("wall.jpg", b"\0\0\0\x1cftypheic", "HEIF"),
        ("wall.ktx2", b"\xabKTX 11\xbb", "KTX 1"),
        // Its length matches a square raw image.
        ("hills.r16", pointer.as_bytes(), "git lfs pull"),
    ] {
        let message = read_as_file(name, bytes, &ReadOptions::default()).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains(expected_substring), "{message}");
    }
}

#[test]
fn exif_orientation_is_applied_unless_disabled() {
    // Taller and wider than a band of the transposition.
    let stored = image::GrayImage::from_fn(70, 67, |x, y| [(x * 3 + y * 5) as u8].into());
    for code in 1..=8 {
        let exif = [b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0", &[code, 0, 0, 0, 0, 0, 0][..]].concat();
        let file = encode_png([70, 67], &stored, |info| info.exif_metadata = Some(exif.into()));
        let mut expected = image::DynamicImage::from(stored.clone());
        expected.apply_orientation(image::metadata::Orientation::from_exif(code).unwrap());
        assert_eq!(
            read_bytes(&file).image,
            create_image(expected.width(), Channels::Grey, expected.into_bytes()),
            "{code}"
        );
        let unoriented = read_as_file("photo", &file, &ReadOptions { auto_orient: false, ..ReadOptions::default() });
        assert_eq!(unoriented.unwrap().image, create_image(70, Channels::Grey, stored.to_vec()));
    }
}

#[test]
fn raw_defaults_to_square_little_endian() {
    let (bytes, default_options) = ([1, 0, 2, 0, 3, 0, 4, 0], ReadOptions::default());
    let read_raw = |name, bytes: &[u8], options| read_as_file(name, bytes, &options).map(|decoded| decoded.image);
    assert_eq!(
        read_raw("a.RAW", &bytes, default_options).unwrap(),
        create_image(2, Channels::Grey, vec![1u16, 2, 3, 4])
    );
    assert_eq!(
        read_raw("a.r32", &(-2.5f32).to_le_bytes(), default_options).unwrap(),
        create_image(1, Channels::Grey, vec![-2.5f32])
    );
    let explicit_options = ReadOptions { raw_size: Some(Size::new(4, 1)), raw_big_endian: true, ..default_options };
    assert_eq!(
        read_raw("a.r16", &bytes, explicit_options).unwrap(),
        create_image(4, Channels::Grey, vec![256u16, 512, 768, 1024])
    );
    for options in [default_options, explicit_options] {
        let error = read_raw("a.r16", &bytes[..6], options).unwrap_err();
        assert!(matches!(error.kind, FileErrorKind::RawSizeMismatch { length_bytes: 6, .. }), "{error}");
        assert_eq!(error.list_hints()[0].option, "raw-size");
    }
    // Raw samples may match a short signature by chance, but a long signature takes precedence.
    assert_eq!(read_raw("a.raw", b"BMNO", default_options).unwrap(), create_image(2, Channels::Grey, b"BMNO".to_vec()));
    assert_eq!(
        read_raw("a.raw", &encode_png([1, 1], &[9], |_| {}), default_options).unwrap(),
        create_image(1, Channels::Grey, vec![9u8])
    );
}
