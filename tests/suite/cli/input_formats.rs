//! The options that decoding depends on, and what a file declares about its alpha.

use tiff::tags::Tag;

use super::{CliFixture, SLOPE_TENTH_TEXEL};
use crate::io::tiff_decoding::TagValue::{Doubles, Shorts};
use crate::io::tiff_decoding::{FLOAT, UNSIGNED, encode_tiff};

#[test]
fn raw_type_selects_sample_type() {
    let fixture = CliFixture::new();
    fixture.write_file("ramp.raw", (0..16).flat_map(|index| (index % 4 - 2i16).to_le_bytes()).collect::<Vec<_>>());
    fixture.run("ramp.raw --raw-type i16 --strength 0.1 -o out.png");
    assert_eq!(fixture.read_uniform_texel("out.png"), SLOPE_TENTH_TEXEL);
}

#[test]
fn channel_selects_geotiff_band_at_true_scale() {
    let samples: Vec<f32> = (0..16u8).flat_map(|index| [7.0, f32::from(index % 4)]).collect();
    let tags = [(Tag::ModelPixelScaleTag, Doubles(&[10.0, 10.0, 0.0])), (Tag::SamplesPerPixel, Shorts(&[2]))];
    let fixture = CliFixture::new();
    fixture.write_file("dem.tif", encode_tiff([4, 4], FLOAT, &[&samples], &tags));
    fixture.run("dem.tif -o first.png");
    fixture.run("dem.tif --channel g -o second.png");
    assert_eq!(fixture.read_uniform_texel("first.png"), [128, 128, 255]);
    assert_eq!(fixture.read_uniform_texel("second.png"), SLOPE_TENTH_TEXEL);
}

#[test]
fn undeclared_alpha_is_not_coverage_by_default() {
    let samples: Vec<u8> = (0..64).flat_map(|index| [index % 8 * 30, if index % 8 < 4 { 0 } else { 255 }]).collect();
    let tags = [(Tag::SamplesPerPixel, Shorts(&[2])), (Tag::ExtraSamples, Shorts(&[0]))];
    let fixture = CliFixture::new();
    fixture.write_file("wall.tif", encode_tiff([8, 8], UNSIGNED, &[&samples], &tags));
    let [default, ignored, masked] = ["auto", "ignore", "mask"].map(|mode| {
        fixture.run(&format!("wall.tif --alpha {mode} -o out.png"));
        fixture.read_file("out.png")
    });
    assert!(default == ignored && default != masked);
}
