//! No run loses a source, and a scan distinguishes sources from earlier outputs.

use std::io::Cursor;

use normalsmith::io::Container;
use normalsmith::{Channels, Size};

use super::CliFixture;
use crate::support::LABELLED_CONTAINERS;

impl CliFixture {
    /// Changes one sample of a PNG as an editor does, with another encoder and the same text chunks.
    pub fn edit_png(&self, name: &str) {
        let mut reader = png::Decoder::new(Cursor::new(self.read_file(name))).read_info().unwrap();
        let mut samples = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut samples).unwrap();
        samples[0] ^= 1;
        let (mut info, mut bytes) = (reader.info().clone(), Vec::new());
        assert_eq!(info.uncompressed_latin1_text[0].keyword, "normalsmith");
        info.interlaced = false;
        let mut encoder = png::Encoder::with_info(&mut bytes, info).unwrap();
        encoder.set_compression(png::Compression::High);
        encoder.write_header().unwrap().write_image_data(&samples).unwrap();
        self.write_file(name, bytes);
    }

    /// Writes an unlabelled normal map that tilts along x by an amount that depends on the column.
    pub fn write_artist_normal_map(&self, name: &str) {
        self.write_png(name, Size::new(32, 32), Channels::Rgb, |x, y, channel| {
            let slopes = [(f64::from(x) * 0.4).sin() * 0.5, (f64::from(y) * 0.4).cos() * 0.5, 1.0];
            let length = slopes.iter().map(|slope| slope * slope).sum::<f64>().sqrt();
            (127.5 * (1.0 + slopes[channel] / length)).round() as u8
        });
    }

    /// Writes an unlabelled height map that differs from the ramps.
    fn write_artist_height_map(&self, name: &str) -> Vec<u8> {
        self.write_png(name, Size::new(32, 16), Channels::Grey, |_, y, _| 9 * y as u8);
        self.read_file(name)
    }
}

#[test]
fn overwrite_preserves_artist_height_map() {
    for arguments in ["art", "art --exclude *height*", "art --include wall.png", "art/wall.png", "art -o art/"] {
        let fixture = CliFixture::with_ramps("art/wall.png");
        let expected = fixture.write_artist_height_map("art/wall_height.png");
        for policy in ["", "--overwrite", "--overwrite --in-place"] {
            fixture
                .run_with_status(1, &format!("{arguments} --maps normal,height {policy}"))
                .assert_stderr_contains("never overwritten");
            assert_eq!(fixture.read_file("art/wall_height.png"), expected, "{arguments} {policy}");
        }
        fixture.run(&format!("{arguments} --maps normal,height --skip-existing"));
        assert!(fixture.resolve_path("art/wall_normal.png").exists());
    }
}

#[test]
fn scan_preserves_height_map_under_any_output_name() {
    for (name, arguments) in [
        ("wall_normal", "art"),
        ("wall_2", "art --name {stem}_2"),
        ("wall_2", "art --name {stem}_2 --exclude *_2*"),
        ("wall_2", "art --name {stem}_2 --maps ao"),
        ("wall_2", "preview art --name {stem}_2"),
    ] {
        let (fixture, path) = (CliFixture::with_ramps("art/wall.png"), format!("art/{name}.png"));
        let expected = fixture.write_artist_height_map(&path);
        assert!(!fixture.build_command(&format!("{arguments} --overwrite")).output().unwrap().status.success());
        assert_eq!(fixture.read_file(&path), expected, "{arguments}");
    }
}

#[test]
fn artist_height_map_is_input_and_generated_one_is_not() {
    let fixture = CliFixture::with_ramps("art/roof.png art/wall.png");
    fixture.write_artist_height_map("art/wall_height.png");
    fixture.run("art/roof.png --maps height");
    fixture.run("art -o out/").assert_stderr_contains("1 skipped as an earlier output");
    assert_eq!(fixture.list_files("out"), "roof_normal.png wall_height_normal.png wall_normal.png");
}

#[test]
fn edited_output_is_source() {
    let fixture = CliFixture::with_ramps("art/wall.png");
    fixture.run("art --maps normal,height");
    fixture.run("art --maps normal,height --overwrite --invert");
    fixture.edit_png("art/wall_height.png");
    let expected = fixture.read_file("art/wall_height.png");
    fixture.run_with_status(1, "art --maps normal,height --overwrite");
    assert_eq!(fixture.read_file("art/wall_height.png"), expected);
}

#[test]
fn checksum_detects_one_changed_byte_in_every_container() {
    for extension in LABELLED_CONTAINERS.map(Container::extension) {
        let (fixture, path) = (CliFixture::with_ramps("wall.png"), format!("wall_height.{extension}"));
        let command = format!("wall.png --maps height --ext {extension} --overwrite");
        fixture.run(&command);
        fixture.run(&format!("{command} --invert"));
        let original = fixture.read_file(&path);
        for offset in [20, original.len() / 2, original.len() - 1] {
            let mut bytes = original.clone();
            bytes[offset] ^= 1;
            fixture.write_file(&path, &bytes);
            fixture.run_with_status(1, &command);
            assert_eq!(fixture.read_file(&path), bytes, "{extension} at {offset}");
        }
    }
}

#[test]
fn checksum_covers_every_segment_of_large_file() {
    let fixture = CliFixture::new();
    fixture.write_png("wall.png", Size::new(1500, 1000), Channels::Grey, |x, _, _| x as u8);
    // TGA is hashed while it is written. TIFF is read back, and has its label at the end.
    for extension in ["tga", "tif"] {
        let command = format!("wall.png --maps height --ext {extension} --quality fast --edge clamp");
        let path = format!("wall_height.{extension}");
        fixture.run(&command);
        fixture.run(&command).assert_stderr_contains("is up to date");
        let mut bytes = fixture.read_file(&path);
        bytes[1_200_000] ^= 1;
        fixture.write_file(&path, bytes);
        fixture.run_with_status(1, &format!("{command} --overwrite")).assert_stderr_contains("it is a source");
    }
}

#[test]
fn artist_normal_map_supersedes_its_height_map() {
    for (arguments, output) in [
        ("art -o out/", "out/wall_normal.png"),
        ("art/wall.png art/wall_normal.png -o out/", "out/wall_normal.png"),
        ("art --ext tga", "art/wall_normal.tga"),
        ("art -o out/ --name T_{stem}", "out/T_wall_normal.png"),
    ] {
        let fixture = CliFixture::with_ramps("art/wall.png");
        fixture.write_artist_normal_map("art/wall_normal.png");
        for _ in 0..2 {
            let result = fixture.run(&format!("{arguments} --input-green up --json"));
            let report = &result.assert_stderr_contains("wall.png: skipped").parse_json_lines()[0];
            assert!(report["skipped"].is_string() && report["outputs"].as_array().unwrap().is_empty(), "{report}");
            assert!(fixture.decode_file(output).image == fixture.decode_file("art/wall_normal.png").image);
        }
    }
}

#[test]
fn superseded_input_supplies_other_maps() {
    let fixture = CliFixture::with_ramps("art/wall.png");
    fixture.write_artist_normal_map("art/wall_normal.png");
    fixture.run("art -o out/ --maps normal,height");
    assert_eq!(fixture.list_files("out"), "wall_height.png wall_normal.png");
}

#[test]
fn artist_normal_map_at_output_path_follows_overwrite_policy() {
    let fixture = CliFixture::with_ramps("art/wall.png");
    fixture.write_artist_normal_map("art/wall_normal.png");
    let original = fixture.read_file("art/wall_normal.png");
    fixture.run_with_status(1, "art").assert_stderr_contains("--overwrite");
    fixture.run("art --skip-existing");
    fixture.run_with_status(1, "art/wall.png art/wall_normal.png --overwrite").assert_stderr_contains("also an input");
    assert_eq!(fixture.read_file("art/wall_normal.png"), original);
    fixture.run("art --overwrite");
    assert_ne!(fixture.read_file("art/wall_normal.png"), original);
}

#[test]
fn scan_omits_output_directory() {
    let fixture = CliFixture::with_ramps("art/wall.png art/out/other.png");
    assert_eq!(fixture.run_json("art -r -o art/../art/out/")["input"], "art/wall.png");
}

#[test]
fn generated_map_without_source_is_input() {
    let fixture = CliFixture::with_ramps("wall.png art/roof.png");
    fixture.run("wall.png -o art/");
    fixture.run("art -o out/ --ext dds");
    assert_eq!(fixture.list_files("out"), "roof_normal.dds wall_normal.dds");
}

#[test]
fn overwrite_preserves_linked_texture() {
    let fixture = CliFixture::with_ramps("art/wall.png");
    fixture.run("art --maps normal,roughness");
    let expected = ["normal", "roughness"].map(|map| fixture.read_file(format!("art/wall_{map}.png")));
    for options in ["--blend art/wall_normal.png", "--maps roughness --roughness-base art/wall_roughness.png"] {
        fixture.run_with_status(1, &format!("art {options} --overwrite --in-place")).assert_stderr_contains("an input");
    }
    assert_eq!(["normal", "roughness"].map(|map| fixture.read_file(format!("art/wall_{map}.png"))), expected);
}

#[cfg(unix)]
#[test]
fn overwrite_preserves_height_map_behind_link() {
    let fixture = CliFixture::with_ramps("wall.png");
    let expected = [fixture.write_artist_height_map("library/rock.png"), fixture.read_file("wall.png")];
    std::os::unix::fs::symlink("library/rock.png", fixture.resolve_path("wall_normal.png")).unwrap();
    std::os::unix::fs::symlink("wall.png", fixture.resolve_path("wall_ao.png")).unwrap();
    std::fs::hard_link(fixture.resolve_path("wall.png"), fixture.resolve_path("wall_cavity.png")).unwrap();
    for map in ["normal", "ao", "cavity"] {
        fixture.run_with_status(1, &format!("wall.png --maps {map} --overwrite --in-place"));
    }
    assert_eq!([fixture.read_file("library/rock.png"), fixture.read_file("wall.png")], expected);
}
