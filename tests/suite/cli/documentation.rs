//! The commands in the README and the docs succeed, and their links resolve.

use std::fs;
use std::path::{Path, PathBuf};

use super::CliFixture;

/// The command prefixes that invoke the program in a page.
const PROGRAM_PREFIXES: [&str; 2] = ["normalsmith ", "cargo run --release -- "];

fn get_repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read_pages() -> Vec<(PathBuf, String)> {
    let docs = get_repository_root().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = docs
        .filter(|path| path.is_file())
        .chain(["README.md", "CHANGELOG.md"].map(|name| get_repository_root().join(name)));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// Creates the samples, and the other input files that the pages' commands name.
fn create_example_files() -> CliFixture {
    let fixture =
        CliFixture::with_ramps("art/stone/wall.png rock_rough.png terrain/island_x0_y0.png terrain/island_x1_y0.png");
    for sample in get_repository_root().join("samples").read_dir().unwrap().map(Result::unwrap) {
        if !sample.file_name().to_string_lossy().contains("_normal") {
            fixture.write_file(Path::new("samples").join(sample.file_name()), fs::read(sample.path()).unwrap());
        }
    }
    fixture.write_file("island.r16", bytemuck::cast_slice(&Vec::from_iter(0..64u16)));
    fixture.write_file("dem.r32", bytemuck::cast_slice(&Vec::from_iter((0..64u8).map(f32::from))));
    super::gltf::create_external_model().write(&fixture, "chair.gltf");
    fixture.run("dem.r32 --maps height -o dem.tif");
    fixture.run("art/stone/wall.png -o rock_n.dds --swizzle dxt5nm");
    fixture.run("art/stone/wall.png -o rock_normal.png");
    fixture
}

/// An image, its painted layers and its project, as the studio saves them.
fn create_studio_files() -> CliFixture {
    let fixture = CliFixture::with_ramps("rock.png rock_layer.png rock_animation.png");
    fixture.write_file("normalsmith.toml", "output = 'maps'\n[[rule]]\ninclude = ['rock.png']\n");
    fixture
}

#[test]
fn documented_commands_succeed() {
    let mut command_count = 0;
    for (path, text) in read_pages() {
        let text = text.replace("\\\n", " ");
        let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
        let lines = blocks
            .flat_map(str::lines)
            .filter_map(|line| PROGRAM_PREFIXES.iter().find_map(|prefix| line.strip_prefix(prefix)));
        let fixture = match path.file_name().unwrap().to_str() {
            // The starter project takes every image, and `dem.r32` and `dem.tif` have the same output.
            Some("projects.md") => CliFixture::with_ramps("art/wall.png"),
            Some("studio.md") => create_studio_files(),
            _ => create_example_files(),
        };
        // Pipelines need other programs.
        for arguments in
            lines.filter_map(|line| line.split(" # ").next()).filter(|line| !line.contains(['|', '<', '$']))
        {
            // `doctor` has a separate test, and is slow on a software adapter.
            let needs_gpu = arguments.contains("--backend gpu") && crate::support::list_adapters().is_empty();
            if !needs_gpu && !arguments.starts_with("doctor") {
                fixture.run(arguments);
                command_count += 1;
            }
        }
    }
    assert!(command_count >= 30, "{command_count}");
}

/// The anchor that GitHub gives a heading.
fn format_anchor(heading: &str) -> String {
    let characters =
        heading.trim().chars().filter(|&character| character.is_alphanumeric() || " -_".contains(character));
    characters.collect::<String>().to_lowercase().replace(' ', "-")
}

#[test]
fn documented_links_resolve() {
    for (path, text) in read_pages() {
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{link} in {}", path.display());
            if !section.is_empty() {
                let text = fs::read_to_string(target).unwrap();
                let mut headings = text
                    .lines()
                    .filter(|line| line.starts_with('#'))
                    .map(|line| format_anchor(line.trim_start_matches('#')));
                assert!(headings.any(|heading| heading == section), "{link} in {}", path.display());
            }
        }
    }
}
