//! Several open images, and the fixture of the tests that use a [`Workspace`].

use std::path::PathBuf;
use std::task::Waker;
use std::time::{Duration, Instant};
use std::{fs, thread};

use normalsmith::config::JobConfig;
use normalsmith::{Generator, Map, Options, Preset};
use tempfile::TempDir;

use super::TIMEOUT;
use crate::state::{Brush, ConfirmationChoice, Message, Workspace, list_material_maps};

/// A workspace whose images and stored session are in a temporary directory.
pub struct WorkspaceFixture {
    pub workspace: Workspace,
    pub directory: TempDir,
}

fn create_workspace(directory: &TempDir) -> Workspace {
    let (generator, state_directory) = (Generator::new(&Options::default()).unwrap(), directory.path().join("state"));
    Workspace::new(generator, Waker::noop().clone(), Some(&state_directory), Vec::new())
}

impl WorkspaceFixture {
    /// Opens a different 32×32 height map under each of `names`.
    pub fn with_images(names: &[&str]) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let mut fixture = Self { workspace: create_workspace(&directory), directory };
        for (seed, name) in (1..).zip(names) {
            let samples = (0..32 * 32).map(|index: u32| ((index % 32).pow(2) / 8 + index / 32 * seed) as u8);
            fixture.write_file(name, Vec::from_iter(b"P5 32 32 255\n".iter().copied().chain(samples)));
        }
        fixture.open(names);
        fixture
    }

    pub fn join_path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn write_file(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.join_path(name).parent().unwrap()).unwrap();
        fs::write(self.join_path(name), bytes).unwrap();
    }

    pub fn read_file(&self, name: &str) -> Vec<u8> {
        fs::read(self.join_path(name)).unwrap_or_else(|error| panic!("{name}: {error}; {}", self.get_message_text()))
    }

    pub fn open(&mut self, names: &[&str]) {
        self.workspace.open(names.iter().map(|name| self.join_path(name)).collect());
        self.wait_until_idle();
    }

    pub fn config(&mut self) -> &mut JobConfig {
        &mut self.workspace.active_mut().job_state.config
    }

    /// Sets space-separated `key=value` pairs on the active image, as one undo step.
    pub fn set_options(&mut self, options: &str) {
        for (key, value) in options.split(' ').filter_map(|option| option.split_once('=')) {
            self.config().set_option(key, value).unwrap();
        }
        self.workspace.active_mut().commit_options();
    }

    pub fn wait_until(&mut self, condition: impl Fn(&Workspace) -> bool) {
        let start = Instant::now();
        self.workspace.poll();
        while !condition(&self.workspace) {
            assert!(start.elapsed() < TIMEOUT, "timed out; last message: {}", self.get_message_text());
            thread::sleep(Duration::from_millis(2));
            self.workspace.poll();
        }
    }

    pub fn wait_until_idle(&mut self) {
        self.wait_until(|workspace| workspace.describe_activity().is_none());
    }

    pub fn export(&mut self) {
        self.workspace.active_mut().export();
        self.wait_until_idle();
    }

    pub fn export_all(&mut self) {
        self.workspace.export_all();
        self.wait_until_idle();
    }

    pub fn quit(&mut self) {
        self.workspace.quit();
        self.wait_until(Workspace::should_quit);
    }

    /// Replaces the workspace by one that restores the stored session.
    pub fn restore_session(&mut self) {
        self.workspace = create_workspace(&self.directory);
        self.wait_until_idle();
    }

    pub fn list_names(&self) -> Vec<String> {
        self.workspace.studios().iter().map(|studio| studio.document.file_name()).collect()
    }

    pub fn list_configs(&self) -> Vec<JobConfig> {
        self.workspace.studios().iter().map(|studio| studio.job_state.config.clone()).collect()
    }

    pub fn get_message_text(&self) -> &str {
        self.workspace.active().message.as_ref().map_or("", Message::text)
    }

    pub fn paint_stroke(&mut self) {
        for coord in [[3.0, 4.0], [20.0, 25.0]] {
            self.workspace.active_mut().paint(Brush::default(), coord, [true; 2]);
        }
        self.workspace.active_mut().end_stroke();
    }

    fn resolve_confirmation(&mut self, choice: ConfirmationChoice) {
        self.wait_until(|workspace| workspace.active().unconfirmed_action().is_some());
        self.workspace.active_mut().resolve_confirmation(choice);
        self.wait_until_idle();
    }
}

#[test]
fn open_adds_tabs_in_order_and_reports_each_invalid_file() {
    let mut fixture = WorkspaceFixture::with_images(&["b.pgm", "a.pgm"]);
    assert_eq!((fixture.list_names(), fixture.workspace.active_index()), (vec!["b.pgm".into(), "a.pgm".into()], 0));
    fixture.write_file("notes.png", "not an image");
    fixture.open(&["a.pgm", "notes.png", "missing.png"]);
    assert_eq!((fixture.list_names().len(), fixture.workspace.active_index()), (2, 1));
    assert!(["notes.png", "missing.png"].iter().all(|name| fixture.get_message_text().contains(name)));
}

#[test]
fn new_image_inherits_only_export_options() {
    let mut fixture = WorkspaceFixture::with_images(&["a.pgm"]);
    fixture.set_options("detail=2,1,0 levels=auto style=photo preset=unreal maps=normal,orm size=16");
    fs::copy(fixture.join_path("a.pgm"), fixture.join_path("b.pgm")).unwrap();
    fixture.open(&["b.pgm"]);
    assert_eq!(fixture.config().to_arguments(), ["--size", "16", "--maps", "normal,orm", "--preset", "unreal"]);
}

#[test]
fn apply_to_all_is_undoable_and_resets_options_that_an_image_rejects() {
    let mut fixture = WorkspaceFixture::with_images(&["a.pgm", "b.pgm"]);
    fixture.export();
    fixture.open(&["a_normal.png", "a.pgm"]);
    fixture.workspace.activate(0);
    fixture.set_options("levels=auto deterrace=2 scale=2");
    fixture.workspace.apply_options_to_all();
    fixture.wait_until_idle();
    assert_eq!(fixture.list_configs()[1], fixture.list_configs()[0]);
    fixture.workspace.activate(2);
    assert_eq!(fixture.config().to_arguments(), ["--scale", "2"]);
    assert!(fixture.get_message_text().contains("\"Shaping > Levels\""), "{}", fixture.get_message_text());
    fixture.workspace.active_mut().undo();
    assert_eq!(*fixture.config(), JobConfig::default());
}

#[test]
fn reload_resets_options_that_the_new_content_rejects() {
    let mut fixture = WorkspaceFixture::with_images(&["a.pgm"]);
    fixture.export();
    fixture.set_options("levels=auto cells=5");
    fs::copy(fixture.join_path("a_normal.png"), fixture.join_path("a.pgm")).unwrap();
    fixture.wait_until(|workspace| workspace.active().job_state.config == JobConfig::default());
}

#[test]
fn normal_map_exports_under_another_name() {
    let mut fixture = WorkspaceFixture::with_images(&["bricks.pgm"]);
    fixture.export();
    let original = fixture.read_file("bricks_normal.png");
    fixture.write_file("T_Rock_N.png", &original);
    for (input, pattern, output) in [
        ("bricks_normal.png", "{stem}_{map}", "bricks_normal_converted.png"),
        ("T_Rock_N.png", "{stem}_{suffix}", "T_Rock_N_converted.png"),
    ] {
        fixture.open(&[input]);
        fixture.set_options(&format!("green=down name={pattern}"));
        fixture.export();
        assert!(fixture.read_file(output) != original && fixture.read_file(input) == original);
        assert!(fixture.workspace.active().format_command_line().unwrap().contains("_converted"));
    }
}

#[test]
fn material_maps_export_under_every_preset() {
    let mut fixture = WorkspaceFixture::with_images(&["a.pgm"]);
    for &preset in Preset::ALL {
        fixture.set_options(&format!("preset={0} name={0}_{{map}}", preset.name()));
        fixture.config().maps = list_material_maps(fixture.config());
        fixture.export();
        let map = if matches!(preset, Preset::Unity | Preset::UnityRuntime) { Map::Mask } else { Map::Orm };
        assert!(!fixture.read_file(&format!("{}_{map}.png", preset.name())).is_empty());
    }
}

#[test]
fn export_all_uses_the_options_of_each_image() {
    let mut fixture = WorkspaceFixture::with_images(&["a.pgm", "b.pgm", "c.pgm"]);
    fixture.set_options("ext=tga");
    fixture.write_file("b_normal.png", "existing content");
    for (choice, is_complete) in [(ConfirmationChoice::Cancel, false), (ConfirmationChoice::Preserve, true)] {
        fixture.workspace.export_all();
        fixture.resolve_confirmation(choice);
        assert_eq!(fixture.join_path("c_normal.png").exists(), is_complete);
    }
    assert_eq!(fixture.read_file("b_normal.png"), b"existing content");
    assert!(
        ["a_normal.tga", "b_normal.png", "c_normal.png"].iter().all(|name| fixture.get_message_text().contains(name))
    );
}

#[test]
fn export_all_rejects_colliding_outputs() {
    for (names, expected) in [(["a.pgm", "A.pnm"], "would both write"), (["a.pgm", "a_normal.png"], "which is open")] {
        let mut fixture = WorkspaceFixture::with_images(&names);
        fixture.export_all();
        assert!(fixture.get_message_text().contains(expected), "{}", fixture.get_message_text());
        assert!(!fixture.get_message_text().contains("Wrote"));
    }
}

#[test]
fn quit_confirms_each_unsaved_image_and_can_be_cancelled() {
    let mut fixture = WorkspaceFixture::with_images(&["a.pgm", "b.pgm", "c.pgm"]);
    for index in [1, 2] {
        fixture.workspace.activate(index);
        fixture.paint_stroke();
    }
    fixture.workspace.quit();
    fixture.resolve_confirmation(ConfirmationChoice::Discard);
    fixture.resolve_confirmation(ConfirmationChoice::Cancel);
    assert!(!fixture.workspace.should_quit() && fixture.list_names().len() == 3);
    assert!(fixture.workspace.studios()[1].can_undo());

    fixture.workspace.quit();
    fixture.resolve_confirmation(ConfirmationChoice::Discard);
    fixture.resolve_confirmation(ConfirmationChoice::Preserve);
    fixture.wait_until(Workspace::should_quit);
    assert!(fixture.join_path("c_layer.png").exists() && !fixture.join_path("b_layer.png").exists());
}

#[test]
fn closing_tabs_keeps_the_active_image_and_ends_with_the_sample() {
    let mut fixture = WorkspaceFixture::with_images(&["a.pgm", "b.pgm", "c.pgm"]);
    fixture.workspace.activate(1);
    for (index, expected_name) in [(0, "b.pgm"), (0, "c.pgm"), (0, "wall.png")] {
        fixture.workspace.close(index);
        fixture.wait_until_idle();
        assert_eq!(fixture.workspace.active().document.file_name(), expected_name);
    }
}
