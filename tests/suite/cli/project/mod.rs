//! `build`, `init`, `--config` and `--materials`.

mod config_file;
mod editing;
mod incremental;
mod materials;
mod rules;
mod safety;
#[cfg(unix)]
mod tools;

use normalsmith::{Channels, Size};

use super::{CliFixture, ProcessOutput};

const MANIFEST: &str = "out/normalsmith-manifest.jsonl";
const PROJECT: &str = r#"
output = "out"

[defaults]
strength = 10

[[rule]]
include = ["art/walls/**"]
ext = "dds"
blur = 1.5

[[rule]]
include = ["art/sprites/*.png"]
maps = ["normal", "cavity"]
"#;
const SOURCES: [&str; 3] = ["art/sprites/hero.png", "art/walls/brick.png", "art/walls/old/stone.png"];

fn create_project() -> CliFixture {
    create_custom_project(PROJECT, &SOURCES.join(" "))
}

/// A project with another height map under each of the space-separated `names`.
fn create_custom_project(text: &str, names: &str) -> CliFixture {
    let fixture = CliFixture::new();
    fixture.write_file("normalsmith.toml", text);
    (1..).zip(names.split_whitespace()).for_each(|(seed, name)| write_heights(&fixture, name, seed));
    fixture
}

fn write_heights(fixture: &CliFixture, name: &str, seed: u32) {
    fixture.write_png(name, Size::new(16, 8), Channels::Grey, |x, y, _| (x * x * seed / 8 + y * seed) as u8);
}

fn remove_file(fixture: &CliFixture, name: &str) {
    std::fs::remove_file(fixture.resolve_path(name)).unwrap();
}

/// The file names of the inputs that have `status` in the JSON, sorted and separated by spaces.
fn list_inputs(output: &ProcessOutput, status: &str) -> String {
    let records = output.parse_json_lines().into_iter().filter(|record| record["status"] == status);
    let mut names = Vec::from_iter(
        records.map(|record| record["input"].as_str().unwrap().rsplit(['/', '\\']).next().unwrap().to_owned()),
    );
    names.sort();
    names.join(" ")
}

#[track_caller]
fn list_rebuilt(fixture: &CliFixture) -> String {
    list_inputs(&fixture.run("build --json"), "built")
}

/// The files below `out`, except the manifests and the lock.
fn list_outputs(fixture: &CliFixture) -> String {
    Vec::from_iter(fixture.list_files("out").split(' ').filter(|name| !name.contains("normalsmith"))).join(" ")
}
