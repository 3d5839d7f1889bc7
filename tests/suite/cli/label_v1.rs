//! The files that commit bf52b6c wrote: normal maps with a version 1 label, and height maps without one.

use std::fs;
use std::path::Path;

use normalsmith::Green;
use normalsmith::io::Container;

use super::CliFixture;
use crate::support::LABELLED_CONTAINERS;

/// The options that the fixtures were written with.
const FIXTURE_OPTIONS: &str = "--edge extend --strength 25.5 --green down --swizzle dxt5nm";

/// Copies the source, and its normal and height maps with `extension`, to `art`.
fn create_fixture(extension: &str) -> CliFixture {
    let (fixture, directory) =
        (CliFixture::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/label_v1"));
    for name in ["wall.png".to_owned(), format!("wall_normal.{extension}"), format!("wall_height.{extension}")] {
        fixture.write_file(format!("art/{name}"), fs::read(directory.join(name.clone())).unwrap());
    }
    fixture
}

#[test]
fn label_supplies_green_and_swizzle() {
    for extension in LABELLED_CONTAINERS.map(Container::extension) {
        let (fixture, input) = (create_fixture(extension), format!("art/wall_normal.{extension}"));
        let metadata = fixture.decode_file(&input).metadata;
        assert_eq!((metadata.green, metadata.swizzle), (Some(Green::Down), "1y0x".parse().ok()), "{extension}");

        fixture.run(&format!("{input} -o up.png --swizzle xyz --bits 8"));
        // The slopes are 0.8 and 1.2, so the normal is (-0.456, 0.684, 0.570). BC3 stores y within one code.
        let texel = fixture.read_uniform_texel("up.png");
        let is_close = texel.iter().zip([69, 215, 200]).all(|(actual, expected)| actual.abs_diff(expected) <= 1);
        assert!(is_close, "{extension}: {texel:?}");
    }
}

#[test]
fn height_map_keeps_its_samples() {
    for extension in ["png", "tga", "tif"] {
        let fixture = create_fixture(extension);
        let [actual, expected] =
            [&format!("art/wall_height.{extension}"), "art/wall.png"].map(|name| fixture.decode_file(name));
        assert!(actual.image == expected.image, "{extension}");
    }
}

#[test]
fn scan_omits_version_1_outputs() {
    for extension in ["png", "tga", "tif", "exr"] {
        for options in ["", "--blur 2"] {
            let fixture = create_fixture(extension);
            fixture.run(&format!("art -o out/ {options}")).assert_stderr_contains("2 skipped as an earlier output");
            assert_eq!(fixture.list_files("out"), "wall_normal.png", "{extension}");
        }
    }
    for extension in ["dds", "ktx2"] {
        let report = create_fixture(extension).run_json("art -o out/ --exclude *height*");
        assert_eq!(report["input"], "art/wall.png", "{extension}");
    }
}

#[test]
fn repeated_command_accepts_version_1_outputs() {
    for extension in ["png", "tga", "tif", "exr"] {
        let fixture = create_fixture(extension);
        let read_outputs = || ["normal", "height"].map(|map| fixture.read_file(format!("art/wall_{map}.{extension}")));
        let (expected, command) = (read_outputs(), format!("art --maps normal,height --ext {extension}"));
        fixture.run(&format!("{command} {FIXTURE_OPTIONS}")).assert_stderr_contains("2 up to date");
        assert_eq!(read_outputs(), expected);

        fixture.run_with_status(1, &format!("{command} --invert")).assert_stderr_contains("--overwrite");
        fixture.run(&format!("{command} --invert --overwrite")).assert_stderr_contains("wrote 2 files");
    }
}

/// A change of this format would turn every existing output into a source.
#[test]
fn version_2_checksum_is_crc_without_its_digits() {
    let fixture = create_fixture("tga");
    fixture.run(&format!("art/wall.png -o wall.dds {FIXTURE_OPTIONS}"));
    let bytes = fixture.read_file("wall.dds");
    let checksum = crc32fast::hash(&[&bytes[..53], &bytes[60..]].concat()) & 0xfff_ffff;
    assert_eq!(String::from_utf8_lossy(&bytes[32..60]), format!("normalsmith d 1y0x 2:{checksum:07x}"));
}

#[test]
fn png_from_another_encoder_is_source_despite_label() {
    let fixture = create_fixture("png");
    fixture.edit_png("art/wall_normal.png");
    fixture.run("art -o out/").assert_stderr_contains("art/wall_normal.png supplies its normal map");
}
