//! A saved project gives the bytes of an export, and opens with the same options.

use std::process::Command;

use super::commands::find_cli_directory;
use super::workspace::WorkspaceFixture;

const EXISTING_PROJECT: &str = "# Our game\noutput = 'assets'\n\n[defaults]\npreset = 'unreal' # for now\nblur = 1\n\n\
                                [[rule]]\ninclude = ['art/**']\nstrength = 20\n";

impl WorkspaceFixture {
    fn save_project(&mut self, name: &str) {
        self.workspace.save_project(self.join_path(name));
        self.wait_until_idle();
    }

    fn run_cli(&self, arguments: &str) {
        let mut command = Command::new(find_cli_directory().join("normalsmith"));
        let output = command.args(arguments.split(' ')).current_dir(&self.directory).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn saved_project_gives_exported_bytes_in_build_and_config() {
    let mut fixture = WorkspaceFixture::with_images(&["game/art/a.pgm", "photos/[b].pgm"]);
    fixture.write_file("game/normalsmith.toml", EXISTING_PROJECT);
    let texture = fixture.join_path("photos/[b].pgm").display().to_string();
    fixture.set_options(&format!(
        "style=sprite blur=0 size=16,8 pack=1-ao,{texture}:luma maps=orm,packed metallic={texture}"
    ));
    fixture.workspace.activate(1);
    fixture.set_options("span=10 relief=2 ext=ktx2 bevel-blur=2");
    fixture.paint_stroke();
    fixture.save_project("game/normalsmith.toml");
    assert!(fixture.read_file("game/normalsmith.toml").starts_with(EXISTING_PROJECT.as_bytes()));

    fixture.export_all();
    fixture.run_cli("build game");
    for (input, built_directory) in [("game/art/a.pgm", "game/assets/art"), ("photos/[b].pgm", "game/assets")] {
        fixture.run_cli(&format!("{input} --config game/normalsmith.toml -o configured/"));
        fixture.open(&[input]);
        for path in fixture.workspace.active().list_outputs().unwrap() {
            let (name, exported) = (path.file_name().unwrap().display(), std::fs::read(&path).unwrap());
            assert!(fixture.read_file(&format!("{built_directory}/{name}")) == exported, "{name}");
            assert!(fixture.read_file(&format!("configured/{name}")) == exported, "{name}");
        }
    }

    let mut other = WorkspaceFixture::with_images(&[]);
    other.workspace.open(vec![fixture.join_path("game/normalsmith.toml")]);
    other.wait_until_idle();
    let text = fixture.read_file("game/normalsmith.toml");
    other.workspace.save_project(fixture.join_path("game/normalsmith.toml"));
    other.export_all();
    assert_eq!(other.get_message_text().matches("Up to date").count(), 5, "{}", other.get_message_text());
    assert!(fixture.read_file("game/normalsmith.toml") == text);
}

#[test]
fn open_project_supplies_the_options_of_matching_images() {
    let mut fixture = WorkspaceFixture::with_images(&["art/a.pgm", "b.pgm"]);
    fixture.write_file("normalsmith.toml", EXISTING_PROJECT);
    fixture.open(&["normalsmith.toml"]);
    fixture.write_file("art/c.pgm", fixture.read_file("b.pgm"));
    fixture.workspace.activate(1);
    fixture.open(&["art/c.pgm"]);
    let argument_counts = fixture.list_configs().into_iter().map(|config| config.to_arguments().len());
    assert_eq!(Vec::from_iter(argument_counts), [6, 0, 6]);
    assert_eq!(fixture.config().output, None);
}

#[test]
fn config_file_applies_to_active_image_as_one_undo_step() {
    let mut fixture = WorkspaceFixture::with_images(&["a.pgm", "b.pgm"]);
    fixture.write_file("job.toml", "blur = 2\ninvert = true\nthreads = 1");
    fixture.open(&["job.toml"]);
    assert_eq!(fixture.config().to_arguments(), ["--blur", "2", "--invert"]);
    fixture.workspace.active_mut().undo();
    assert_eq!(fixture.list_configs(), [Default::default(), Default::default()]);
}

#[test]
fn invalid_project_is_reported_and_never_overwritten() {
    let mut fixture = WorkspaceFixture::with_images(&["a.pgm"]);
    for (text, expected) in [("[package]\nname = 'game'", "line 1: unknown key"), ("[[rule]\n", "invalid TOML")] {
        fixture.write_file("other.toml", text);
        fixture.open(&["other.toml"]);
        assert!(fixture.get_message_text().contains(expected), "{}", fixture.get_message_text());
        fixture.workspace.active_mut().message = None;
        fixture.save_project("other.toml");
        assert!(fixture.get_message_text().contains(expected) && fixture.read_file("other.toml") == text.as_bytes());
    }
}
