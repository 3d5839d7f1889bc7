//! AVIF depths, colour conversion, transforms and grids.

use normalsmith::io::ReadOptions;
use normalsmith::{Channels, Size};

use super::fixtures::{compute_pattern_code, create_pattern, decode_fixture, load_fixture, measure_max_error};
use super::{create_image, read_as_file};

#[test]
fn deep_avif_scales_to_16_bits() {
    for (name, channels, bits) in [("grey12.avif", Channels::Grey, 12), ("rgba10.avif", Channels::Rgba, 10)] {
        let max = (1 << bits) - 1;
        let expected = create_pattern(channels, bits, |code| ((code * 65535 + max / 2) / max) as u16);
        assert!(measure_max_error(&decode_fixture(name).image, &expected) < 1.5 / 257.0, "{name}");
    }
}

#[test]
fn limited_range_subsampled_avif_converts_to_rgb() {
    let expected = create_pattern(Channels::Rgb, 8, |code| code as u8);
    // The encoder's rounding to limited range and its subsampling cause nearly all of the error.
    assert!(measure_max_error(&decode_fixture("limited_420.avif").image, &expected) < 3.5);
}

#[test]
fn avif_is_cropped_then_rotated_then_mirrored() {
    // A 2×4 crop at (4, 2). A quarter turn anticlockwise and an exchange of top and bottom transpose it.
    let texels = (4..6)
        .flat_map(|x| (2..6).flat_map(move |y| [0, 1, 2].map(|channel| compute_pattern_code(x, y, channel, 8) as u8)));
    assert_eq!(decode_fixture("oriented.avif").image, create_image::<u8>(4, Channels::Rgb, texels.collect()));
    let options = ReadOptions { auto_orient: false, ..ReadOptions::default() };
    assert_eq!(read_as_file("stored", &load_fixture("oriented.avif"), &options).unwrap().image.size(), Size::new(2, 4));
}

#[test]
fn premultiplied_avif_is_unpremultiplied() {
    let expected = create_pattern(Channels::Rgba, 8, |code| code as u8);
    // The lowest alpha is 61, which amplifies rounding by 4.2.
    assert!(measure_max_error(&decode_fixture("premultiplied.avif").image, &expected) < 4.5);
}

#[test]
fn avif_grid_joins_tiles() {
    let codes = (0..128 * 64).map(|index| compute_pattern_code(index % 128, index / 128, 0, 8) as u8);
    assert_eq!(decode_fixture("grid.avif").image, create_image::<u8>(128, Channels::Grey, codes.collect()));
}
