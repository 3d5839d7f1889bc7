//! `--config` and `inspect --strict`.

use normalsmith::{Channels, Size};

use super::create_custom_project;

#[test]
fn config_file_equals_its_options_and_yields_to_arguments() {
    let fixture = create_custom_project("", "a.png jobs/detail.png");
    fixture.write_file("jobs/job.toml", "span = 16\nrelief = 2\nblur = 1\nblend = 'detail.png'\ngreen = 'down'");
    for (command, green) in [("", "--green down"), ("preview", "")] {
        fixture.run(&format!("{command} a.png --config jobs/job.toml --strength 9 --blend-repeat 2 -o actual.png"));
        fixture.run(&format!(
            "{command} a.png --strength 9 --blur 1 --blend jobs/detail.png --blend-repeat 2 {green} -o expected.png"
        ));
        assert_eq!(fixture.read_file("actual.png"), fixture.read_file("expected.png"));
    }
    fixture.run("inspect a.png --config jobs/job.toml");
    fixture.run_with_status(2, "a.png --blend-repeat 2").assert_stderr_contains("--blend-repeat requires --blend");
    for (text, expected) in [
        ("\nstrenght = 1", "line 2: unknown key `strenght`; the nearest is `strength`"),
        ("[[rule]]\ninclude = 'b.png'", "project file"),
    ] {
        fixture.write_file("job.toml", text);
        fixture.run_with_status(2, "a.png --config job.toml").assert_stderr_contains(expected);
    }
    fixture.run_with_status(2, "a.png --config none.toml").assert_stderr_contains("none.toml: cannot read it");
}

#[test]
fn strict_inspection_fails_on_a_fault() {
    let fixture = create_custom_project("", "art/a.png");
    fixture
        .write_png("art/flat_normal.png", Size::new(16, 16), Channels::Rgb, |_, _, channel| [128, 128, 255][channel]);
    fixture.run("inspect art --strict");
    super::write_heights(&fixture, "art/b_normal.png", 1);
    fixture.run("inspect art");
    fixture
        .run_with_status(1, "inspect art --strict --json")
        .assert_stderr_contains("b_normal.png: named as a normal map");
}
