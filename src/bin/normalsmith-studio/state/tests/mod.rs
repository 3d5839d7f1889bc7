//! Headless tests of the application state. `tests/studio.sh` tests the window.

#[cfg(unix)]
mod commands;
mod files;
mod hints;
mod history;
mod painting;
mod preview;
#[cfg(unix)]
mod projects;
mod session;
mod tuning;
mod viewport;
mod workspace;

use std::path::{Path, PathBuf};
use std::task::Waker;
use std::time::{Duration, Instant};
use std::{fs, thread};

use normalsmith::config::JobConfig;
use normalsmith::{Generator, Image, Options};
use tempfile::TempDir;

use super::{Brush, LayerKind, Message, Studio};

const TIMEOUT: Duration = Duration::from_secs(60);

/// A studio and a temporary directory.
struct StudioFixture {
    studio: Studio,
    directory: TempDir,
}

fn get_sample_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("samples").join(name)
}

impl StudioFixture {
    fn new() -> Self {
        let studio = Studio::new(Generator::new(&Options::default()).unwrap(), Waker::noop().clone());
        Self { studio, directory: tempfile::tempdir().unwrap() }
    }

    /// Replaces the texels of the sample.
    fn with_image(image: Image) -> Self {
        let mut fixture = Self::new();
        fixture.studio.document.image = image.into();
        fixture
    }

    /// Opens a temporary copy of the file `name` from `samples/`.
    fn with_sample(name: &str) -> Self {
        let mut fixture = Self::new();
        fixture.write_and_open(name, fs::read(get_sample_path(name)).unwrap());
        fixture
    }

    /// Opens `noise.pam`: 128×64 RGBA, with distinct channels, and transparent and partially transparent texels.
    fn with_noise_image() -> Self {
        let (mut fixture, mut rng) = (Self::new(), fastrand::Rng::with_seed(1));
        let mut generate_texel = |index: u32| {
            let (x, y) = (index % 128, index / 128);
            let alpha = if (x / 16 + y / 16) % 5 == 4 { 0 } else { 255 - 100 * u8::from(x % 16 == 3) };
            let [r, g, b] = [x, 2 * y, x + y].map(|gradient| gradient as u8 + rng.u8(..24));
            [r, g, b, alpha]
        };
        let header = "P7\nWIDTH 128\nHEIGHT 64\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n".bytes();
        fixture
            .write_and_open("noise.pam", header.chain((0..128 * 64).flat_map(&mut generate_texel)).collect::<Vec<_>>());
        assert_eq!(fixture.studio.document.file_name(), "noise.pam");
        fixture
    }

    fn config(&mut self) -> &mut JobConfig {
        &mut self.studio.job_state.config
    }

    fn join_path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    fn write_and_open(&mut self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.join_path(name), bytes).unwrap();
        self.studio.open(self.join_path(name));
        self.wait_until_idle();
    }

    fn wait_until(&mut self, condition: impl Fn(&Studio) -> bool) {
        let start = Instant::now();
        self.studio.poll();
        while !condition(&self.studio) {
            assert!(start.elapsed() < TIMEOUT, "timed out; last message: {:?}", self.studio.message);
            thread::sleep(Duration::from_millis(2));
            self.studio.poll();
        }
    }

    fn wait_until_idle(&mut self) {
        self.wait_until(|studio| studio.describe_activity().is_none());
    }

    fn export(&mut self) {
        self.wait_until_idle();
        self.studio.export();
        self.wait_until_idle();
    }

    fn clone_image(&self) -> Image {
        Image::clone(&self.studio.document.image)
    }

    fn clone_layer(&self, kind: LayerKind) -> Option<Image> {
        self.studio.document.layers.get_image(kind).map(|image| Image::clone(image))
    }

    fn expect_error_message(&self) -> &str {
        let Some(Message::Error(text)) = &self.studio.message else {
            panic!("expected an error, got {:?}", self.studio.message)
        };
        text
    }

    /// Paints through `coords` with wrapping, and leaves the stroke open.
    fn drag_brush(&mut self, brush: Brush, coords: &[[f32; 2]]) {
        coords.iter().for_each(|&coord| self.studio.paint(brush, coord, [true; 2]));
    }

    fn paint_stroke(&mut self, brush: Brush, coords: &[[f32; 2]]) {
        self.drag_brush(brush, coords);
        self.studio.end_stroke();
    }

    fn paint_test_stroke(&mut self) {
        self.paint_stroke(Brush::default(), &[[3.0, 40.0], [90.0, 130.0]]);
        assert!(self.studio.document.layers.is_unsaved());
    }
}
