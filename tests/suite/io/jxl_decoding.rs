//! JPEG XL sample types.

use normalsmith::{Channels, Samples};

use super::fixtures::{create_pattern, decode_fixture};

#[test]
fn lossless_jxl_preserves_samples() {
    assert_eq!(decode_fixture("rgba8.jxl").image, create_pattern(Channels::Rgba, 8, |code| code as u8));
    assert_eq!(decode_fixture("grey16.jxl").image, create_pattern(Channels::Grey, 16, |code| code as u16));
    assert_eq!(decode_fixture("float.jxl").image, create_pattern(Channels::Grey, 8, |code| code as f32 + 100.0));
}

#[test]
fn lossy_jxl_is_not_dithered() {
    let Samples::U8(codes) = decode_fixture("flat_lossy.jxl").image.into_samples() else { panic!("not 8 bits") };
    assert!(codes[0].abs_diff(101) <= 1 && codes.chunks(3).all(|texel| texel == &codes[..3]), "{codes:?}");
}
