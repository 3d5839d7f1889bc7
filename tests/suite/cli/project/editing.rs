//! `Project::update_rule`, the rule key `reset`, and `--config` with a project file.

use std::path::Path;

use normalsmith::batch::project::Project;
use normalsmith::config::JobConfig;
use serde_json::{Value, json};

use super::create_project;

const PATH: &str = "game/normalsmith.toml";

fn update_rule(text: &str, input: &str, options: Value) -> Result<String, String> {
    let config: JobConfig = serde_json::from_value(options).unwrap();
    let result = Project::update_rule(Path::new(PATH), text.as_bytes(), Path::new(input), &config);
    result.map_err(|error| error.to_string())
}

#[test]
fn update_appends_only_the_differences_from_other_rules() {
    let text =
        "# Walls\n[defaults]\npreset = 'bevy' # for now\nblur = 2\n\n[[rule]]\ninclude = '*.png'\nmaterials = true";
    let options = json!({ "blur": 2, "maps": "normal,orm", "invert": true, "blend": "game/12", "output": "maps/" });
    let expected = "\n\n[[rule]]\ninclude = [\"./a.png\"]\ninvert = true\nblend = \"./12\"\nmaps = [\"normal\", \"orm\"]\n\
                    reset = [\"preset\"]\n";
    assert_eq!(update_rule(text, "game/a.png", options).unwrap(), format!("{text}{expected}"));
    assert_eq!(update_rule(text, "game/a.png", json!({ "preset": "bevy", "blur": 2 })).unwrap(), text);
}

#[test]
fn update_edits_own_rule_and_keeps_comments() {
    let text = "\u{feff}[[rule]] # hero\ninclude = ['art/a.png']\n  strength = 3 # too flat?\nblur = 1 # soft\ninvert = true\n\
                edge = 'WRAP'\nz-factor = 2\n\n# Others\n[[rule]]\ninclude = ['b.png']\n";
    let expected = "\u{feff}[[rule]] # hero\ninclude = ['art/a.png']\n  strength = \"1%\" # too flat?\n# soft\n\
                    edge = 'WRAP'\nz-factor = 0.5\nstyle = \"photo\"\n\n# Others\n[[rule]]\ninclude = ['b.png']\n";
    for newline in ["\n", "\r\n"] {
        let options = json!({ "strength": "1%", "edge": "wrap", "scale": 0.5, "style": "photo" });
        let actual = update_rule(&text.replace('\n', newline), "game/art/a.png", options);
        assert_eq!(actual.unwrap(), expected.replace('\n', newline));
    }
}

#[test]
fn update_names_any_input_and_keeps_explicit_defaults() {
    for input in ["game/a [1] {x}*.png", "game/mur à \"côté\".png", "photos/a.png"] {
        let text = update_rule("", input, json!({ "style": "photo", "blur": 0 })).unwrap();
        let project = Project::parse(PATH, text.as_bytes()).unwrap();
        assert_eq!(project.list_named_inputs(), [Path::new(input)]);
        let config = project.find_config(input).unwrap();
        assert_eq!(config.to_base_settings().blur, 0.0.into());
        assert_eq!(config.base.is_some(), input.starts_with("photos"));
        assert!(project.find_config("game/art/a.png").is_none());
    }
}

#[test]
fn update_rejects_invalid_project_and_excluded_input() {
    for (text, expected) in [
        ("[package]\nname = 'game'", "unknown key `package`"),
        ("[defaults]\nexclude = ['a.png']", "the project excludes it"),
        ("[[rule]]\ninclude = 'b.png'\nreset = ['output']", "invalid reset"),
        ("[[rule]]\ninclude = 'b.png'\nreset = ['blurr']", "unknown option `blurr`"),
    ] {
        let error = update_rule(text, "game/a.png", json!({})).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn config_option_applies_the_rules_of_listed_files() {
    let fixture = create_project();
    fixture.run("build");
    fixture.run("art/walls/brick.png art/walls/old/stone.png --config normalsmith.toml");
    for name in ["art/walls/brick_normal.dds", "art/walls/old/stone_normal.dds"] {
        assert_eq!(fixture.read_file(name), fixture.read_file(format!("out/{name}")));
    }
    for inputs in ["art/walls/brick.png art/sprites/hero.png", "art/walls"] {
        fixture
            .run_with_status(2, &format!("{inputs} --config normalsmith.toml"))
            .assert_stderr_contains("same options");
    }
}
