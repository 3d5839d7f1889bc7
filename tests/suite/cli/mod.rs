//! End-to-end tests of the `normalsmith` program, each in a temporary directory.

mod batches;
mod commands;
mod containers;
mod documentation;
mod gltf;
mod help;
mod input_formats;
mod label_v1;
mod layers;
mod material;
mod memory_job;
mod normal_maps;
mod options;
mod overwriting;
mod packing;
mod pipes;
mod presets;
mod preview;
mod project;
mod second_runs;
mod shaping;
mod sizes;
mod sources;
mod styles;
mod terrain;
mod tile_sets;
#[cfg(unix)]
mod unix;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use normalsmith::io::{self, Container, Decoded, ReadOptions, WriteOptions};
use normalsmith::{Channels, Format, Layout, SampleType, Size, Texture};
use serde_json::Value;
use tempfile::TempDir;

/// The strength at which a ramp of one code per texel has a slope of 0.1.
const SLOPE_TENTH_STRENGTH: &str = "--strength 25.5";
/// The encoded normal of a slope of 0.1 that rises to the right.
const SLOPE_TENTH_TEXEL: [u8; 3] = [115, 128, 254];

/// A temporary working directory for the program.
pub struct CliFixture(TempDir);

/// The captured output of one run.
pub struct ProcessOutput {
    pub stdout: String,
    pub stderr: String,
}

impl CliFixture {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Creates an image that rises to the right by one code per texel, under each of the space-separated `names`.
    pub fn with_ramps(names: &str) -> Self {
        let fixture = Self::new();
        names.split(' ').for_each(|name| fixture.write_png(name, Size::new(32, 16), Channels::Grey, |x, _, _| x as u8));
        fixture
    }

    pub fn resolve_path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a PNG regardless of the extension. `get_code` receives the column, the row and the channel.
    pub fn write_png(
        &self,
        name: impl AsRef<Path>,
        size: Size,
        channels: Channels,
        get_code: impl Fn(u32, u32, usize) -> u8,
    ) {
        let mut texture = Texture::new(Format::Plain(Layout::new(channels, SampleType::U8)), size, 1);
        for (offset, byte) in texture.levels[0].bytes.iter_mut().enumerate() {
            let texel = (offset / channels.count()) as u32;
            *byte = get_code(texel % size.width, texel / size.width, offset % channels.count());
        }
        self.write_file(&name, "");
        let options = WriteOptions { container: Container::Png, replace: true, ..WriteOptions::default() };
        io::write(self.resolve_path(name), &texture, &options).unwrap();
    }

    pub fn write_file(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.resolve_path(&name).parent().unwrap()).unwrap();
        fs::write(self.resolve_path(name), bytes).unwrap();
    }

    pub fn read_file(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.resolve_path(name)).unwrap()
    }

    pub fn decode_file(&self, name: &str) -> Decoded {
        io::read(self.resolve_path(name), &ReadOptions::default()).unwrap()
    }

    /// Asserts that all texels of an image are equal, and returns one texel's bytes.
    #[track_caller]
    pub fn read_uniform_texel(&self, name: &str) -> Vec<u8> {
        let image = self.decode_file(name).image;
        let view = image.view();
        let mut texels = (0..view.size().height).flat_map(|y| view.row(y).chunks(view.layout().texel_bytes()));
        let first = texels.next().unwrap();
        assert!(texels.all(|texel| texel == first), "{name} is not uniformly {first:?}");
        first.to_vec()
    }

    /// The relative paths of all files below `directory`, sorted and separated by spaces.
    pub fn list_files(&self, directory: &str) -> String {
        let entries = walkdir::WalkDir::new(self.resolve_path(directory)).sort_by_file_name().into_iter().flatten();
        let to_relative =
            |path: &Path| path.strip_prefix(self.resolve_path(directory)).unwrap().to_string_lossy().replace('\\', "/");
        entries
            .filter(|entry| !entry.file_type().is_dir())
            .map(|entry| to_relative(entry.path()))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// A command for the program. `arguments` is split at whitespace.
    pub fn build_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_normalsmith"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    #[track_caller]
    pub fn run_with_status(&self, status: i32, arguments: &str) -> ProcessOutput {
        ProcessOutput::with_expected_status(self.build_command(arguments).output().unwrap(), status)
    }

    #[track_caller]
    pub fn run(&self, arguments: &str) -> ProcessOutput {
        self.run_with_status(0, arguments)
    }

    /// The object that `--json` prints for one input. Those of the files that a scan skipped may follow.
    #[track_caller]
    pub fn run_json(&self, arguments: &str) -> Value {
        let mut records = self.run(&format!("{arguments} --json")).parse_json_lines();
        assert!(records[1..].iter().all(|record| record["skipped"].is_string()), "{records:?}");
        records.swap_remove(0)
    }
}

impl ProcessOutput {
    #[track_caller]
    pub fn with_expected_status(output: Output, status: i32) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert_eq!(output.status.code(), Some(status), "{stderr}");
        Self { stdout, stderr }
    }

    #[track_caller]
    pub fn assert_stderr_contains(&self, expected: &str) -> &Self {
        assert!(self.stderr.contains(expected), "`{expected}` is not in: {}", self.stderr);
        self
    }

    pub fn parse_json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
