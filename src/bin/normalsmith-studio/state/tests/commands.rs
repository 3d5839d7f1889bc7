//! An export writes the same bytes as the copied command does when a shell runs it.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use normalsmith::config::{JobConfig, NumberOrPath};
use normalsmith::io::Container;
use normalsmith::{Alpha, Channel, Detail, Edge, Faults, Green, Kind, Length, Map, Size, Step, Strength};
use tiff::encoder::TiffEncoder;
use tiff::encoder::colortype::Gray16;
use tiff::tags::Tag;

use super::{StudioFixture, get_sample_path};
use crate::state::Message;
use crate::state::command::quote_for_powershell;

type FileContents = BTreeMap<PathBuf, Vec<u8>>;

fn read_directory(directory: &Path) -> FileContents {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

/// The profile directory that contains the CLI. Cargo defines `CARGO_BIN_EXE_*` only for integration tests.
pub fn find_cli_directory() -> PathBuf {
    let test_executable = env::current_exe().unwrap();
    let directory = test_executable.ancestors().find(|directory| directory.join("normalsmith").is_file());
    directory.expect("the CLI is not built; run `cargo build --features studio` first").to_owned()
}

impl StudioFixture {
    /// Asserts that the export and the command write identical files. Returns the command line and the files.
    fn assert_cli_parity(&mut self) -> (String, FileContents) {
        let output_directory = self.join_path("my maps");
        self.studio.job_state.set_output_directory(Some(output_directory.clone()));
        self.export();
        let (command_line, message) = (self.studio.format_command_line().unwrap(), &self.studio.message);
        assert!(matches!(message, Some(Message::Success(_) | Message::Warning(_))), "{command_line}: {message:?}");
        let exported_files = read_directory(&output_directory);
        assert_eq!(exported_files.len(), self.config().maps.len(), "{command_line}");
        fs::remove_dir_all(&output_directory).unwrap();

        let output = Command::new("/bin/sh")
            .args(["-c", &command_line])
            .env("PATH", find_cli_directory())
            .current_dir(&self.directory)
            .output()
            .unwrap();
        assert!(output.status.success(), "{command_line}: {}", String::from_utf8_lossy(&output.stderr));
        assert!(read_directory(&output_directory) == exported_files, "{command_line} differs from the export");
        fs::remove_dir_all(&output_directory).unwrap();
        (command_line, exported_files)
    }

    /// Applies `changes` cumulatively, and asserts parity after each. Each must alter the command and the files.
    fn assert_cli_parity_after_each(&mut self, changes: &[fn(&mut JobConfig)]) {
        let (mut previous_command, mut previous_files) = self.assert_cli_parity();
        for change in changes {
            change(self.config());
            let (command, files) = self.assert_cli_parity();
            assert!(
                command != previous_command && files != previous_files,
                "no change from {previous_command} to {command}"
            );
            (previous_command, previous_files) = (command, files);
        }
    }
}

#[test]
fn export_matches_cli_for_every_enumerated_value() {
    for key in
        ["preset", "shape", "maps", "ext", "channel", "alpha", "kernel", "edge", "green", "bits", "compress", "quality"]
    {
        let mut fixture = StudioFixture::with_noise_image();
        if key == "compress" {
            fixture.config().ext = Container::Ktx2;
        }
        let choices = &JobConfig::find_descriptor(key).unwrap().choices;
        assert!(!choices.is_empty(), "{key} is not enumerated");
        for choice in choices {
            fixture.config().set_option(key, choice.name).unwrap();
            fixture.config().pack.clear();
            if choice.name == "packed" {
                fixture.config().set_option("pack", "height,1-ao").unwrap();
            }
            fixture.assert_cli_parity();
        }
    }
}

#[test]
fn command_includes_overwrite_policy() {
    for key in ["overwrite", "skip-existing"] {
        let mut fixture = StudioFixture::with_noise_image();
        fixture.config().set_option(key, "true").unwrap();
        assert!(fixture.assert_cli_parity().0.contains(&format!("--{key}")));
    }
}

#[test]
fn export_matches_cli_for_height_map_options() {
    StudioFixture::with_noise_image().assert_cli_parity_after_each(&[
        |config| config.set_explicit_strength(Some(Strength::Terrain { span: 100.0, relief: 7.25 })),
        |config| config.set_explicit_strength(Some(Strength::Axes([Length::Percent(2.5), Length::Pixels(0.1 + 0.2)]))),
        |config| config.blur = Length::Percent(0.4),
        |config| config.edge = [Some(Edge::Mirror), None],
        |config| config.invert = true,
        |config| config.scale = 1.5,
        |config| config.deterrace = Some(Step::OneCode),
        |config| config.deterrace = Some(Step::Stored(4.0)),
        |config| config.detail = Some(Detail { fine: 2.0, medium: 0.5, large: 0.0 }),
        |config| config.bevel = Some(6.0.into()),
        |config| config.bevel_border = true,
        |config| config.bevel_blur = 1.5.into(),
        |config| config.blend = Some(get_sample_path("photo.png")),
        |config| config.blend_repeat = [2, 3],
        |config| config.cells = Some(Size::new(64, 32)),
        |config| config.swizzle = "xyzh".parse().ok(),
        |config| config.ext = Container::Ktx2,
        |config| config.no_mips = true,
        |config| config.name = "-{map} of {stem}".to_owned(),
    ]);
    StudioFixture::with_noise_image().assert_cli_parity_after_each(&[
        |config| config.maps = Map::ALL.to_vec(),
        |config| config.cavity_radius = 3.0.into(),
        |config| config.cavity_gain = Some(9.0),
        |config| config.roughness_radius = Length::Percent(1.0),
        |config| config.roughness_base = NumberOrPath::Number(0.2),
        |config| config.roughness_base = NumberOrPath::Path(get_sample_path("photo.png")),
        |config| config.ao_radius = 9.0.into(),
        |config| config.ao_depth = Some(11.0),
    ]);
}

#[test]
fn export_matches_cli_for_normal_map_options() {
    let mut fixture = StudioFixture::with_sample("hills.png");
    fixture.config().green = Some(Green::Down);
    fixture.export();
    *fixture.config() = JobConfig::default();
    fixture.write_and_open("rock.png", fs::read(fixture.join_path("hills_normal.png")).unwrap());
    fixture.config().blend = Some(fixture.join_path("hills_normal.png"));
    fixture.assert_cli_parity_after_each(&[
        |config| config.blend_green = Some(Green::Up),
        |config| config.blend_input = Some(Kind::Height),
        |config| config.blend = None,
        |config| config.input = Some(Kind::Height),
        |config| (config.input, config.unknown_green) = (Some(Kind::Normal), None),
        |config| config.input_green = Some(Green::Up),
        |config| config.input_swizzle = "yx".parse().ok(),
        |config| config.input_faults = Some(Faults { gamma: true, not_unit: true, ..Faults::NONE }),
        |config| config.input_faults = Some(Faults::NONE),
    ]);
    StudioFixture::with_noise_image().assert_cli_parity_after_each(&[
        |config| (config.input, config.input_swizzle) = (Some(Kind::Normal), "xyz".parse().ok()),
        |config| (config.input_faults, config.input_green) = (Some(Faults::NONE), Some(Green::Down)),
        |config| config.renormalize = true,
    ]);
}

#[test]
fn export_matches_cli_for_float_terrain() {
    let mut fixture = StudioFixture::new();
    fixture.write_and_open(
        "terrain.r32",
        (0..900).flat_map(|index| ((index % 37 - 20) as f32).to_le_bytes()).collect::<Vec<_>>(),
    );
    fixture.assert_cli_parity_after_each(&[
        |config| config.maps = vec![Map::Normal, Map::Height],
        |config| config.range = Some([-50.0, 60.5]),
        |config| config.no_data = Some(-20.0),
        |config| config.raw_size = Some(Size::new(45, 20)),
        |config| config.ext = Container::Dds,
        |config| config.keep_size = true,
        |config| (config.raw_big_endian, config.no_auto_orient) = (true, true),
    ]);
}

#[test]
fn geotiff_scale_is_preserved_by_command_and_save() {
    // At the smaller texel size, the import converts the integer samples to floats.
    for texel_size in [30.0, 0.25] {
        let mut file = Cursor::new(Vec::new());
        let mut encoder = TiffEncoder::new(&mut file).unwrap();
        let mut image = encoder.new_image::<Gray16>(100, 70).unwrap();
        image.encoder().write_tag(Tag::ModelPixelScaleTag, &[texel_size, 2.0 * texel_size, 0.0][..]).unwrap();
        image.encoder().write_tag(Tag::GeoKeyDirectoryTag, &[1u16, 1, 0, 1, 1024, 0, 1, 1][..]).unwrap();
        image.encoder().write_tag(Tag::GdalNodata, "105").unwrap();
        image.write_data(&(0..7000).map(|index| 100 + index % 13).collect::<Vec<u16>>()).unwrap();

        let mut fixture = StudioFixture::new();
        fixture.write_and_open("terrain.tif", file.into_inner());
        assert!(fixture.studio.document.metadata.texel_size.is_some());
        fixture.config().maps = vec![Map::Normal, Map::Height];
        fixture.assert_cli_parity_after_each(&[
            |config| config.set_explicit_strength(Some(900.0.into())),
            |config| config.set_explicit_strength(None),
        ]);

        fixture.paint_test_stroke();
        fixture.export();
        let painted = read_directory(&fixture.join_path("my maps"));
        fs::remove_dir_all(fixture.join_path("my maps")).unwrap();
        fixture.studio.job_state.set_output_directory(None);
        fixture.studio.save();
        assert!(!fixture.assert_cli_parity().0.contains("--strength"));
        fixture.export();
        assert!(read_directory(&fixture.join_path("my maps")).values().eq(painted.values()));
    }
}

#[test]
fn command_quotes_special_characters_in_paths() {
    let mut fixture = StudioFixture::new();
    for name in ["my wall.png", "it's \"$HOME\" `id`.png", "-r.png", "a;b&c*!#~\\.png", "mur à côté.png"] {
        fixture.write_and_open(name, fs::read(get_sample_path("hills.png")).unwrap());
        assert_eq!(fixture.studio.document.file_name(), name);
        fixture.assert_cli_parity();
    }
    fixture.write_and_open("bell\u{7}.png", fs::read(get_sample_path("hills.png")).unwrap());
    assert!(fixture.studio.format_command_line().unwrap_err().to_string().contains("cannot be pasted"));
    assert_eq!(["--blur", "1,2", "C:\\it's $a’"].map(quote_for_powershell), ["--blur", "'1,2'", "'C:\\it''s $a’’'"]);
}

#[test]
fn export_includes_edits_and_matches_cli_after_save() {
    let mut fixture = StudioFixture::with_noise_image();
    (fixture.config().channel, fixture.config().alpha) = (Channel::Green, Some(Alpha::Ignore));
    fixture.config().overwrite = true;
    let mut export_after = |paint: fn(&mut StudioFixture), name| {
        paint(&mut fixture);
        fixture.export();
        (fs::read(fixture.join_path(name)).unwrap(), fixture.studio.document.is_on_disk())
    };
    let (original, painted) =
        (export_after(|_| (), "noise_normal.png"), export_after(StudioFixture::paint_test_stroke, "noise_normal.png"));
    let saved = export_after(|fixture| fixture.studio.save(), "noise_normal.png");
    assert!(original.0 != painted.0 && painted.0 == saved.0);
    assert_eq!([original.1, painted.1, saved.1], [true, false, true]);
    assert!(fixture.assert_cli_parity().0.contains("noise_layer.png"));
}

#[test]
fn sample_export_matches_cli_after_save() {
    let mut fixture = StudioFixture::new();
    assert!(!fixture.studio.document.is_on_disk());
    fixture.studio.job_state.set_output_directory(Some(fixture.join_path("art")));
    fixture.studio.save();
    assert!(fixture.assert_cli_parity().0.contains("art/wall.png"));
    assert!(fixture.clone_image() == StudioFixture::with_sample("wall.png").clone_image());
}
