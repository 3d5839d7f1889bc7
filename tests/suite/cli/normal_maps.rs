//! Normal maps as input, and `inspect`.

use normalsmith::{Channels, Image, SampleType};
use serde_json::json;

use super::CliFixture;
use crate::normal_maps::{create_object_space_map, create_stripes, create_valid_normal_map};

/// Writes an 8-bit RGB image without metadata.
fn write_image(fixture: &CliFixture, name: &str, image: &Image) {
    fixture.write_png(name, image.size(), Channels::Rgb, |x, y, channel| image.view().row(y)[3 * x as usize + channel]);
}

fn create_fixture(files: &[(&str, &Image)]) -> CliFixture {
    let fixture = CliFixture::new();
    files.iter().for_each(|(name, image)| write_image(&fixture, name, image));
    fixture
}

#[test]
fn normal_map_round_trips_through_lossless_containers_using_metadata() {
    let fixture = create_fixture(&[("in.png", &create_stripes())]);
    for output in ["a.png", "a.tga", "a.tif", "a.exr", "a.dds --compress none", "a.ktx2 --compress none"] {
        fixture
            .run(&format!("in.png --green down --swizzle xgbr -o {output}"))
            .assert_stderr_contains("assumed up")
            .assert_stderr_contains("flipped");
        let report = fixture.run_json(&format!("{} -o back.png --bits 8", output.split(' ').next().unwrap()));
        let detected = ["kind", "input_swizzle", "input_green", "green_source"].map(|key| &report[key]);
        assert_eq!(detected, ["normal", "1yzx", "down", "metadata"], "{output}");
        assert!(fixture.decode_file("back.png").image == create_stripes(), "{output}");
    }
}

#[test]
fn misleading_output_name_is_reported_and_overridden_by_metadata() {
    let fixture = create_fixture(&[("wall_dx.png", &create_stripes())]);
    fixture
        .run("wall_dx.png -o wall_dx_normal.png")
        .assert_stderr_contains("green down (by its name)")
        .assert_stderr_contains("wall_dx_normal.png is green up");
    assert!(fixture.decode_file("wall_dx_normal.png").image != create_stripes());
    assert_eq!(fixture.run_json("inspect wall_dx_normal.png")["green"], "up");
    fixture.run("wall_dx_normal.png -o again.png");
    assert_eq!(fixture.read_file("again.png"), fixture.read_file("wall_dx_normal.png"));
}

#[test]
fn unknown_green_is_reported_or_fails() {
    let fixture = create_fixture(&[
        ("art/bumps.png", &create_valid_normal_map(SampleType::U8)),
        ("art/stripes.png", &create_stripes()),
    ]);
    let output = fixture.run("art -o up/");
    let listed = output.stderr.split_once("green was assumed").unwrap().1;
    assert!(listed.contains("stripes.png") && !listed.contains("bumps.png"), "{listed}");
    fixture
        .run_with_status(1, "art -o strict/ --unknown-green fail")
        .assert_stderr_contains("stripes.png")
        .assert_stderr_contains("--input-green");
    assert_eq!(fixture.list_files("strict"), "bumps_normal.png");
    assert_eq!(fixture.run_json("art/stripes.png -o a.png --unknown-green dx")["input_green"], "down");
    assert_eq!(fixture.run_json("art/bumps.png -o a.png --input-green down")["green_source"], "flag");
}

#[test]
fn conversion_reports_inapplicable_options() {
    let fixture = create_fixture(&[("in.png", &create_valid_normal_map(SampleType::U8))]);
    for option in ["--strength 20", "--channel r"] {
        fixture.run(&format!("in.png -o a.png {option}")).assert_stderr_contains("--scale");
    }
    assert!(!fixture.run("in.png -o a.png --scale 2").stderr.contains("--input height"));
    assert!(fixture.run_json("in.png -o maps/ --maps height,ao")["relief_pixels"].as_f64().unwrap() > 1.0);
    fixture.run_with_status(2, "in.png -o a.png --scale -1").assert_stderr_contains("scale");
    fixture.run_with_status(2, "in.png -o a.png --input-swizzle xz").assert_stderr_contains("both x and y");
    assert_eq!(
        fixture.run_json("in.png -o a.png --input-faults gamma,not-unit")["faults"],
        json!(["gamma", "not-unit"])
    );
}

#[test]
fn inspect_audits_a_directory() {
    let bumps = create_valid_normal_map(SampleType::U8);
    let fixture = create_fixture(&[
        ("art/a.png", &bumps),
        ("art/b_dx.png", &bumps),
        ("art/c.png", &create_stripes()),
        ("art/d.png", &create_object_space_map()),
    ]);
    fixture.write_png("art/e_roughness.png", bumps.size(), Channels::Grey, |x, _, _| x as u8);
    let objects = fixture.run("inspect art --json").parse_json_lines();
    let collect_field = |key| objects.iter().map(|object| object[key].clone()).collect::<serde_json::Value>();
    assert_eq!(collect_field("kind"), json!(["normal", "normal", "normal", "color", "height"]));
    assert_eq!(collect_field("green"), json!(["up", "up", "unknown", null, null]));
    assert_eq!(collect_field("green_source"), json!(["pixels", "pixels", null, null, null]));
    assert_eq!((&objects[4]["tiles"], &objects[4]["width"]), (&json!([false, true]), &json!(96)));

    fixture.write_file("art/f.png", "not an image");
    let output = fixture.run_with_status(1, "inspect art");
    let text = output.assert_stderr_contains("f.png").stdout.replace('\\', "/");
    for expected in [
        "art/a.png: normal map, xyz, green up (by its pixels)\n    96x80 8-bit RGB",
        "5 files: normal map 3,",
        "green contradicts the pixels: 1 file\n    art/b_dx.png",
        "green unknown: 1 file\n    art/c.png",
        "object space: 1 file\n    art/d.png",
    ] {
        assert!(text.contains(expected), "`{expected}` is not in {text}");
    }
}

#[test]
fn exif_orientation_turns_the_vectors() {
    let fixture = CliFixture::new();
    let mut info = png::Info::with_size(2, 1);
    info.color_type = png::ColorType::Rgb;
    // Orientation 6: a quarter turn clockwise, after which a normal that leaned right leans down.
    info.exif_metadata = Some(b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"[..].into());
    let mut file = Vec::new();
    png::Encoder::with_info(&mut file, info)
        .unwrap()
        .write_header()
        .unwrap()
        .write_image_data(&[166, 128, 249].repeat(2))
        .unwrap();
    fixture.write_file("in.png", file);
    fixture.run("in.png -o turned.png");
    assert_eq!(fixture.read_uniform_texel("turned.png"), [128, 89, 249]);
    fixture.run("in.png -o stored.png --no-auto-orient");
    assert_eq!(fixture.read_uniform_texel("stored.png"), [166, 128, 249]);
}

#[test]
fn picture_named_as_normal_map_is_rejected() {
    let fixture = CliFixture::with_ramps("wall_normal.png");
    fixture.run_with_status(1, "wall_normal.png -o a.png").assert_stderr_contains("--input height");
    assert_eq!(fixture.run_json("inspect wall_normal.png")["name_disputed"], true);
    assert_eq!(fixture.run_json("wall_normal.png -o a.png --input height")["kind"], "height");
}
