//! Inference of a raw file's layout.

use normalsmith::io::{FileError, FileErrorKind, ReadOptions};
use normalsmith::{Channels, Image, SampleType, Size};

use super::{create_image, read_as_file};

/// Smooth, non-periodic heights in 0.1..=0.9.
fn generate_heights(width: u32, height: u32) -> impl Iterator<Item = f32> + Clone {
    (0..width * height).map(move |index| {
        let (x, y) = ((index % width) as f32, (index / width) as f32);
        0.5 + 0.2 * (x / 5.0 + y / 9.0).sin() + 0.2 * (y / 4.0 - x / 13.0).cos()
    })
}

fn encode_samples<T: bytemuck::Pod>(samples: &[T], is_big_endian: bool) -> Vec<u8> {
    let mut bytes = bytemuck::cast_slice(samples).to_vec();
    if is_big_endian != cfg!(target_endian = "big") {
        bytes.chunks_exact_mut(size_of::<T>()).for_each(<[u8]>::reverse);
    }
    bytes
}

fn read_raw(name: &str, bytes: &[u8]) -> Result<Image, FileError> {
    read_as_file(name, bytes, &ReadOptions::default()).map(|decoded| decoded.image)
}

#[track_caller]
fn assert_inferred<T: normalsmith::Sample>(width: u32, samples: impl Iterator<Item = T>, is_big_endian: bool)
where
    Vec<T>: Into<normalsmith::Samples>,
{
    let samples: Vec<T> = samples.collect();
    let actual = read_raw("terrain.raw", &encode_samples(&samples, is_big_endian));
    assert_eq!(actual.unwrap(), create_image(width, Channels::Grey, samples), "big-endian: {is_big_endian}");
}

#[test]
fn samples_reveal_type_byte_order_and_size() {
    for (width, height) in [(64, 64), (64, 32), (48, 75), (128, 32), (600, 500)] {
        let heights = generate_heights(width, height);
        assert_inferred(width, heights.clone().map(|height| (height * 255.0) as u8), false);
        assert_inferred(width, heights.clone().map(|height| (height * 255.0) as u16 * 257), false);
        for is_big_endian in [false, true] {
            assert_inferred(width, heights.clone().map(|height| (height * 65535.0) as u16), is_big_endian);
            assert_inferred(width, heights.clone().map(|height| (height * 900.0 - 300.0) as i16), is_big_endian);
            assert_inferred(width, heights.clone().map(|height| (height * 900.0).round()), is_big_endian);
        }
    }
}

#[test]
fn no_data_code_reveals_signed_samples() {
    let heights = generate_heights(64, 64).map(|height| if height > 0.8 { i16::MIN } else { (height * 2000.0) as i16 });
    assert_inferred(64, heights, true);
}

#[test]
fn square_little_endian_file_keeps_default_layout() {
    let patterns: [fn(u32, u32) -> u32; 9] = [
        |_, _| 128,
        |x, _| 4 * x,
        |_, y| 4 * y,
        |x, y| (x + 64 * y) / 16,
        |x, y| (x + y) % 2 * 255,
        |x, y| y % 2 * 100 + x + y,
        |x, y| x % 32 * 3 + y % 32 * 5,
        |x, y| x / 2 * 3 + y / 2 * 5,
        |x, y| fastrand::Rng::with_seed((x + 64 * y).into()).u32(..256),
    ];
    for pattern in patterns {
        let codes = (0..64 * 64).map(|index| pattern(index % 64, index / 64) as u8);
        assert_inferred(64, codes.clone(), false);
        for factor in [1, 100, 256, 257] {
            assert_inferred(64, codes.clone().map(|code| u16::from(code) * factor), false);
        }
    }
}

#[test]
fn ambiguous_raw_error_lists_layouts() {
    let error = read_raw("flat.r16", &[0; 2 * 64 * 32]).unwrap_err();
    assert!(error.to_string().contains("64x32 u16, 32x64 u16"), "{error}");
    assert_eq!(error.list_hints()[0].option, "raw-size");
}

#[test]
fn foreign_data_is_rejected() {
    let codes = || generate_heights(64, 64).map(|height| (height * 255.0) as u8);
    let square: Vec<u16> = generate_heights(65, 65).map(|height| (height * 65535.0) as u16).collect();
    for (name, bytes) in [
        ("rgb.raw", codes().flat_map(|code| [code, 255 - code, code / 3]).collect::<Vec<_>>()),
        ("rgba.raw", codes().flat_map(|code| [code, 255 - code, code / 3, 255]).collect()),
        ("float.r16", encode_samples(&generate_heights(64, 64).collect::<Vec<_>>(), false)),
        // 66×64 samples, which would be sheared.
        ("truncated.r16", encode_samples(&square[..square.len() - 1], false)),
    ] {
        assert!(matches!(read_raw(name, &bytes).unwrap_err().kind, FileErrorKind::AmbiguousRawLayout { .. }), "{name}");
    }
}

#[test]
fn stated_layout_outranks_samples_and_extension() {
    let codes: Vec<u16> = generate_heights(64, 32).map(|height| (height * 65535.0) as u16).collect();
    let options =
        ReadOptions { raw_size: Some(Size::new(32, 64)), raw_type: Some(SampleType::I16), ..ReadOptions::default() };
    let expected = create_image::<i16>(32, Channels::Grey, codes.iter().map(|code| code.swap_bytes() as i16).collect());
    for name in ["terrain.r32", "terrain"] {
        assert_eq!(read_as_file(name, &encode_samples(&codes, true), &options).unwrap().image, expected);
    }
}
