//! Tile sets of terrain.

use normalsmith::{Channels, Rect};

use super::outputs::open_tiff;
use super::*;
use crate::support::sample_hills;

/// Asserts that the output `name` equals `rect` of the output `whole_name`.
#[track_caller]
fn assert_equals_crop(fixture: &CliFixture, name: &str, whole_name: &str, rect: Rect) {
    let (tile, whole) = (fixture.decode_file(name).image, fixture.decode_file(whole_name).image);
    let expected = whole.view().crop(rect).unwrap();
    assert!((0..rect.size.height).all(|y| tile.view().row(y) == expected.row(y)), "{name}");
}

#[test]
fn georeferenced_tiles_equal_the_joined_grid() {
    let encode_rect = |Rect { x: left, y: top, size }| {
        let file = GeoTiff::new(GEOGRAPHIC, 0.5, [f64::from(left) / 2.0, 80.0 - f64::from(top) / 2.0]);
        let get_height = |x, y| 2e5 * sample_hills(left + x, top + y, 0) as f32;
        GeoTiff { size, ..file }.encode::<Gray32Float>(get_height)
    };
    let fixture = CliFixture::new();
    fixture.write_file("whole.tif", encode_rect(Rect::new(0, 0, 40, 48)));
    // The rows are numbered from the south.
    let tiles =
        [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| (format!("t_x{x}_y{y}"), Rect::new(20 * x, 24 - 24 * y, 20, 24)));
    tiles.iter().for_each(|(name, rect)| fixture.write_file(format!("tiles/{name}.tif"), encode_rect(*rect)));
    let options = "--maps normal,cavity,roughness,ao --ao-radius 6 --ext tif";
    fixture.run(&format!("whole.tif {options}"));
    fixture.run(&format!("tiles --tileset -o out/ {options}"));
    for (name, rect) in tiles {
        for map in ["normal", "cavity", "roughness", "ao"] {
            let output = format!("out/{name}_{map}.tif");
            assert_equals_crop(&fixture, &output, &format!("whole_{map}.tif"), rect);
            let read_tiepoint = |name: &str| open_tiff(&fixture, name).get_tag(Tag::ModelTiepointTag).unwrap();
            assert_eq!(read_tiepoint(&output), read_tiepoint(&format!("tiles/{name}.tif")));
        }
    }
}

#[test]
fn tile_origin_follows_the_borders_unless_it_is_set() {
    for (origin, overlap) in [("top", 0), ("top", 1), ("bottom", 0), ("bottom", 1)] {
        let (fixture, pitch) = (CliFixture::new(), 20 - overlap);
        let write_rows = |name: &str, top: u32, row_count| {
            let get_code = |x, y, _| (255.0 * sample_hills(x, top + y, 0)) as u8;
            fixture.write_png(name, Size::new(48, row_count), Channels::Grey, get_code);
        };
        let names = if origin == "top" { ["t_x0_y0", "t_x0_y1"] } else { ["t_x0_y1", "t_x0_y0"] };
        write_rows("whole.png", 0, pitch + 20);
        (0..).zip(names).for_each(|(row, name)| write_rows(&format!("tiles/{name}.png"), row * pitch, 20));
        fixture.run("whole.png --edge extend");
        let other_origin = if origin == "top" { "bottom" } else { "top" };
        for (directory, value) in [("auto", None), ("same", Some(origin)), ("other", Some(other_origin))] {
            let option = value.map_or(String::new(), |value| format!("--tile-origin {value}"));
            fixture.run(&format!("tiles --tileset --edge extend -o {directory}/ {option}"));
        }
        for (row, name) in (0..).zip(names) {
            let read_output = |directory: &str| fixture.decode_file(&format!("{directory}/{name}_normal.png")).image;
            assert_equals_crop(
                &fixture,
                &format!("auto/{name}_normal.png"),
                "whole_normal.png",
                Rect::new(0, row * pitch, 48, 20),
            );
            assert!(read_output("same") == read_output("auto") && read_output("other") != read_output("auto"));
        }
    }
}

#[test]
fn tiles_with_different_height_scales_fail() {
    let fixture = CliFixture::new();
    fixture.write_file("t_x0_y0.tif", GeoTiff::new_utm(&[]).encode_ramp());
    fixture.write_file("t_x1_y0.tif", GeoTiff::new_utm(&[]).with_band_items(&[("offset", "20")]).encode_ramp());
    fixture.run_with_status(1, ". --tileset").assert_stderr_contains("t_x1_y0.tif: the height scale, offset or unit");
}
