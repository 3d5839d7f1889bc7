//! The georeference of TIFF outputs.

use tiff::decoder::Decoder;
use tiff::encoder::colortype::{Gray16, GrayI16};

use super::*;

pub fn open_tiff(fixture: &CliFixture, name: &str) -> Decoder<Cursor<Vec<u8>>> {
    Decoder::new(Cursor::new(fixture.read_file(name))).unwrap()
}

/// The first sample of a height map, after GDAL's scale and offset.
fn read_first_elevation(fixture: &CliFixture, name: &str) -> f64 {
    let xml = open_tiff(fixture, name).get_tag_ascii_string(GDAL_METADATA).unwrap();
    let parse_item = |role: &str| -> f64 {
        xml.split_once(&format!("role=\"{role}\">")).unwrap().1.split('<').next().unwrap().parse().unwrap()
    };
    let sample = match fixture.decode_file(name).image.samples() {
        Samples::U8(codes) => f64::from(codes[0]),
        Samples::U16(codes) => f64::from(codes[0]),
        Samples::I16(codes) => f64::from(codes[0]),
        Samples::F32(heights) => f64::from(heights[0]),
    };
    parse_item("offset") + parse_item("scale") * sample
}

#[test]
fn every_map_keeps_every_tag() {
    let file = GeoTiff::new_utm(&[[1025, 2], [4096, 5703]]).with_double_keys(&[(2057, 6_378_137.0)]);
    let fixture = file.with_text(Tag::GeoAsciiParamsTag, "UTM 32 north|WGS 84|").create_fixture();
    fixture.run("dem.tif --maps normal,height,cavity,roughness,ao --ext tif");
    for map in ["normal", "height", "cavity", "roughness", "ao"] {
        let (mut input, mut output) = (open_tiff(&fixture, "dem.tif"), open_tiff(&fixture, &format!("dem_{map}.tif")));
        for tag in [33550, 33922, 34735, 34736, 34737].map(Tag::from_u16_exhaustive) {
            assert_eq!(output.get_tag(tag).unwrap(), input.get_tag(tag).unwrap(), "{map} {tag:?}");
        }
        assert_eq!(output.get_tag_ascii_string(Tag::GdalNodata).ok().as_deref(), (map == "height").then_some("nan"));
    }
}

#[test]
fn height_map_keeps_true_elevations_at_every_depth() {
    let file = GeoTiff::new_utm(&[]).with_band_items(&[("scale", "0.5"), ("offset", "100"), ("unittype", "ft")]);
    let depths = GeoTiff { short_keys: [UTM, &[[4096, 5715]]].concat(), ..file.clone() };
    for (bytes, sign) in [
        (file.encode_ramp(), 1.0),
        (file.encode::<GrayI16>(|x, y| (500 + 5 * x + 2 * y) as i16), 1.0),
        (file.encode::<Gray16>(|x, y| (500 + 5 * x + 2 * y) as u16), 1.0),
        (depths.encode_ramp(), -1.0),
    ] {
        let fixture = CliFixture::new();
        fixture.write_file("dem.tif", bytes);
        for options in ["", "--bits 16", "--bits 16 --range 0,1000"] {
            fixture.run(&format!("dem.tif --maps height -o out.tif {options}"));
            assert!((read_first_elevation(&fixture, "out.tif") - 350.0).abs() < 0.01, "{options}");
            let slopes = generate_slopes(&fixture, "out.tif")[4][4];
            assert!((slopes[0] / (sign * 0.25 * 0.3048) - 1.0).abs() < 0.01, "{options}: {slopes:?}");
        }
    }
}

#[test]
fn other_maps_drop_the_height_scale() {
    let mut file = GeoTiff::new_utm(&[[4096, 5703]]).with_band_items(&[("unittype", "m")]);
    file.double_tags[0].1[2] = 0.1;
    let fixture = file.create_fixture();
    fixture.run("dem.tif --maps height,cavity --ext tif");
    let mut cavity = open_tiff(&fixture, "dem_cavity.tif");
    assert_eq!(cavity.get_tag_f64_vec(Tag::ModelPixelScaleTag).unwrap(), [10.0, 10.0, 0.0]);
    assert!(cavity.get_tag(GDAL_METADATA).is_err());
    assert_eq!(open_tiff(&fixture, "dem_height.tif").get_tag_f64_vec(Tag::ModelPixelScaleTag).unwrap()[2], 0.1);
}

#[test]
fn unsigned_height_map_declares_holes_unless_zero_is_a_height() {
    for (no_data, height, expected) in [(0, 500, Some(0.0)), (65535, 500, Some(0.0)), (65535, 0, None)] {
        let (fixture, file) =
            (CliFixture::new(), GeoTiff::new_utm(&[]).with_text(Tag::GdalNodata, &no_data.to_string()));
        fixture.write_file("dem.tif", file.encode::<Gray16>(|x, _| if x == 0 { no_data } else { height }));
        fixture.run("dem.tif --maps height -o out.tif");
        assert_eq!(fixture.decode_file("out.tif").metadata.no_data, expected);
    }
}

#[test]
fn orientation_moves_the_georeference_with_the_texels() {
    // Orientation 6 turns the image clockwise, so the bottom-left corner becomes the first.
    let fixture = GeoTiff { orientation: 6, ..GeoTiff::new_utm(&[]).with_size(8, 4) }.create_fixture();
    fixture.run("dem.tif -o out.tif");
    let matrix = open_tiff(&fixture, "out.tif").get_tag_f64_vec(Tag::ModelTransformationTag).unwrap();
    assert_eq!(matrix[..8], [0.0, 10.0, 0.0, 500_000.0, 10.0, 0.0, 0.0, 3_999_960.0]);
}

#[test]
fn resized_map_covers_the_same_area() {
    // The tiepoint of the second file is the centre of a texel.
    for (raster_type, offset) in [(1, 0.0), (2, 0.5)] {
        let fixture = GeoTiff::new_utm(&[[1025, raster_type]]).create_fixture();
        fixture.run("dem.tif --maps height --size 7x5 -o small.tif");
        let [expected, actual] = ["dem.tif", "small.tif"].map(|name| {
            let mut file = open_tiff(&fixture, name);
            let (width, height) = file.dimensions().unwrap();
            let [scale, tiepoint] =
                [Tag::ModelPixelScaleTag, Tag::ModelTiepointTag].map(|tag| file.get_tag_f64_vec(tag).unwrap());
            let corner = [tiepoint[3] - offset * scale[0], tiepoint[4] + offset * scale[1]];
            [corner[0], corner[1], f64::from(width) * scale[0], f64::from(height) * scale[1]]
        });
        assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6), "{actual:?} {expected:?}");
        assert_eq!(fixture.decode_file("small.tif").image.size(), normalsmith::Size::new(7, 5));
    }
}
