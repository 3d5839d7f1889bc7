//! Zstandard, `.astc`, and the containers that each block format needs.

use normalsmith::{Channels, Size};

use super::CliFixture;

#[test]
fn zstd_is_optional_and_the_default_for_uastc() {
    let fixture = CliFixture::with_ramps("wall.png");
    for (options, scheme) in [("", 0), ("--zstd", 2), ("--compress uastc", 2), ("--compress uastc --no-zstd", 0)] {
        fixture.run(format!("wall.png -o out.ktx2 {options}").trim());
        assert_eq!(fixture.read_file("out.ktx2")[44], scheme, "{options}");
        assert!(fixture.decode_file("out.ktx2").metadata.green.is_some(), "{options}");
    }
}

#[test]
fn error_names_the_containers_that_store_a_format() {
    let fixture = CliFixture::with_ramps("wall.png");
    for (options, expected) in [
        ("out.dds --compress astc", "DDS cannot store ASTC blocks; use ktx2 or astc"),
        ("out.dds --compress eac", "DDS cannot store EAC blocks; use ktx2"),
        ("out.png --compress uastc", "PNG cannot store UASTC blocks; use ktx2"),
        ("out.astc --compress bc7", "ASTC cannot store BC7 blocks; use dds or ktx2"),
        ("out.astc --compress none", "ASTC cannot store uncompressed texels"),
        ("out.dds --zstd", "DDS has no supercompression; use ktx2"),
    ] {
        fixture.run_with_status(2, &format!("wall.png -o {options}")).assert_stderr_contains(expected);
    }
    assert_eq!(fixture.list_files(""), "wall.png");
}

#[test]
fn astc_output_is_not_a_source_of_later_scans() {
    let fixture = CliFixture::with_ramps("art/wall.png");
    fixture.run("art --ext astc");
    let first_output = fixture.read_file("art/wall_normal.astc");
    fixture.run("art --ext astc --strength 50 --overwrite");
    assert_ne!(fixture.read_file("art/wall_normal.astc"), first_output);
    assert_eq!(fixture.list_files("art").split(' ').count(), 2);
}

#[test]
fn in_place_conversion_keeps_a_mobile_format_and_supercompression() {
    for options in
        ["--compress astc --zstd", "--compress eac", "--compress uastc", "--compress uastc --no-zstd", "--zstd"]
    {
        let fixture = CliFixture::with_ramps("wall.png");
        fixture.run(&format!("wall.png -o rock_n.ktx2 {options}"));
        fixture.run(&format!("rock_n.ktx2 --scale 2 -o expected.ktx2 {options}"));
        for _ in 0..2 {
            fixture.run("rock_n.ktx2 --scale 2 --in-place");
            let [actual, expected] = ["rock_n.ktx2", "expected.ktx2"].map(|name| fixture.read_file(name));
            // The header up to the supercompression scheme.
            assert_eq!(actual[..48], expected[..48], "{options}");
            assert!(
                fixture.decode_file("rock_n.ktx2").image == fixture.decode_file("expected.ktx2").image,
                "{options}"
            );
        }
    }
}

#[test]
fn astc_file_is_not_converted_in_place() {
    let fixture = CliFixture::with_ramps("wall.png");
    fixture.run("wall.png -o rock_n.astc");
    let expected = fixture.read_file("rock_n.astc");
    fixture.run_with_status(1, "rock_n.astc --scale 2 --in-place").assert_stderr_contains("never overwritten");
    assert_eq!(fixture.read_file("rock_n.astc"), expected);
}

#[test]
fn astc_height_map_of_another_source_is_not_overwritten() {
    let fixture = CliFixture::with_ramps("wall.png");
    let command = "wall.png --maps height --ext astc --overwrite";
    for _ in 0..2 {
        fixture.run(command);
    }
    fixture.write_png("sculpt.png", Size::new(8, 8), Channels::Grey, |x, y, _| (x * y) as u8);
    fixture.run("sculpt.png --maps height -o wall_height.astc");
    let expected = fixture.read_file("wall_height.astc");
    fixture.run_with_status(1, command).assert_stderr_contains("never overwritten");
    assert_eq!(fixture.read_file("wall_height.astc"), expected);
}
