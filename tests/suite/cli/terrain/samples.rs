//! GeoTIFF metadata: the texel size, the nodata value and the datum.

use std::io::Cursor;

use serde_json::json;
use tiff::encoder::colortype::{ColorType, Gray16, Gray32Float, Gray64Float, GrayI16};
use tiff::encoder::{TiffEncoder, TiffValue};
use tiff::tags::Tag;

use crate::cli::{CliFixture, SLOPE_TENTH_TEXEL};

/// Creates an 8×8 `dem.tif` from the height of each column. Its texels are `texel_width` metres along x, and twice
/// that along y.
fn create_terrain<C: ColorType>(texel_width: f64, no_data: &str, get_height: impl Fn(u16) -> C::Inner) -> CliFixture
where
    [C::Inner]: TiffValue,
{
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let mut image = encoder.new_image::<C>(8, 8).unwrap();
    image.encoder().write_tag(Tag::ModelPixelScaleTag, &[texel_width, 2.0 * texel_width, 0.0][..]).unwrap();
    image.encoder().write_tag(Tag::GdalNodata, no_data).unwrap();
    image.write_data(&(0..64).map(|index| get_height(index % 8)).collect::<Vec<_>>()).unwrap();
    let fixture = CliFixture::new();
    fixture.write_file("dem.tif", file.into_inner());
    fixture
}

#[test]
fn texel_size_gives_true_slopes_for_every_sample_type() {
    for fixture in [
        create_terrain::<Gray32Float>(30.0, "-9999", |x| 500.0 + 3.0 * f32::from(x)),
        create_terrain::<GrayI16>(30.0, "-9999", |x| 3 * x as i16 - 10),
        create_terrain::<Gray16>(30.0, "9999", |x| 500 + 3 * x),
    ] {
        fixture.run("dem.tif");
        assert_eq!(fixture.read_uniform_texel("dem_normal.png"), SLOPE_TENTH_TEXEL);
    }
}

#[test]
fn explicit_strength_overrides_texel_size() {
    let fixture = create_terrain::<Gray32Float>(0.25, "-9999", f32::from);
    assert_eq!(fixture.run_json("dem.tif -o a.png")["strength"], json!([4.0, 2.0]));
    assert_eq!(fixture.run_json("dem.tif -o a.png --strength 6")["strength"], json!([6.0, 6.0]));
}

#[test]
fn sixteen_bit_terrain_supports_texels_smaller_than_one_code() {
    let fixture = create_terrain::<Gray16>(0.5, "9999", |x| 500 + x);
    fixture.run("dem.tif");
    // A slope of 2.
    assert_eq!(fixture.read_uniform_texel("dem_normal.png"), [13, 128, 185]);
}

#[test]
fn nodata_produces_no_slope() {
    for (tag, option) in [("-32768", ""), ("-9999", "--no-data -32768")] {
        let fixture = create_terrain::<GrayI16>(30.0, tag, |x| if x == 3 { i16::MIN } else { 800 });
        assert_eq!(fixture.run_json(&format!("dem.tif {option}"))["range"], json!([800.0, 800.0]));
        assert_eq!(fixture.read_uniform_texel("dem_normal.png"), [128, 128, 255]);
    }
}

#[test]
fn range_uses_file_units() {
    let fixture = create_terrain::<Gray64Float>(30.0, "-9999", |x| 6_371_000.0 + f64::from(x) / 8.0);
    let generate_heights = |options: &str| {
        let report = fixture.run_json(&format!("dem.tif -o out.png --swizzle hxy {options}"));
        let image = fixture.decode_file("out.png").image;
        (report["range"].clone(), [0, 7].map(|x| image.view().row(0)[3 * x]))
    };
    assert_eq!(generate_heights(""), (json!([6_371_000.0, 6_371_000.875]), [0, 255]));
    assert_eq!(generate_heights("--range 6370999,6371004"), (json!([6_370_999.0, 6_371_004.0]), [51, 96]));
    fixture.run("dem.tif -o out.png --swizzle hxy").assert_stderr_contains("span 6371000 to 6371000.875");
}

#[test]
fn explicit_nodata_value_adds_to_the_declared_one() {
    let fixture = create_terrain::<Gray16>(30.0, "9999", |x| [9999, 500, 500, 7, 500, 500, 500, 500][usize::from(x)]);
    assert_eq!(fixture.run_json("dem.tif -o a.png --no-data 7")["max_tilt_degrees"], 0.0);
}
