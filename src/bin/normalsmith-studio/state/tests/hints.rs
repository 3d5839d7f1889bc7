//! Messages name the studio's controls, never a CLI flag.

use std::fs;
use std::path::Path;

use normalsmith::Hint;
use normalsmith::config::JobConfig;

use super::StudioFixture;
use crate::state::Message;
use crate::state::hints::append_hints;
use crate::state::option_labels::CONTROL_GROUPS;

#[test]
fn every_label_belongs_to_an_option() {
    for (key, _) in CONTROL_GROUPS.iter().flat_map(|group| group.labels) {
        assert!(JobConfig::find_descriptor(key).is_ok(), "{key} is not an option");
    }
}

#[test]
fn hints_name_controls_and_value_labels() {
    let hints = [Hint::with_value("input-green", "down"), Hint::new("keep-size"), Hint::new("strength")];
    let expected = "cause; set \"Input > Green (Y)\" to Down (DirectX), or enable \"Storage > Keep size\", \
                    or change \"Strength\"";
    assert_eq!(append_hints("cause", &hints), expected);
}

#[test]
fn hints_without_a_control_are_omitted() {
    assert_eq!(append_hints("cause", &[Hint::new("tileset"), Hint::with_value("fps", 50)]), "cause");
}

#[test]
fn option_keys_are_replaced_by_controls() {
    assert_eq!(append_hints("a.png: invalid bits: cause", &[]), "a.png: invalid \"Storage > Bit depth\": cause");
}

/// The text of every error, diagnostic and tooltip is a literal in the library or the studio, or an option's help.
#[test]
fn no_message_names_a_flag() {
    let has_flag =
        |text: &str| text.split("--").skip(1).any(|suffix| suffix.starts_with(|c: char| c.is_lowercase() || c == '{'));
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    // These produce the CLI's own text and the copied command.
    let is_exempt = |path: &Path| ["cli", "tests", "config/arguments.rs"].iter().any(|name| path.ends_with(name));
    let entries = walkdir::WalkDir::new(root).into_iter().filter_entry(|entry| !is_exempt(entry.path()));
    let paths = Vec::from_iter(
        entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.extension() == Some("rs".as_ref())),
    );
    assert!(paths.iter().any(|path| path.ends_with("batch/diagnostic.rs")));
    for path in paths {
        // A byte string is the content of a file, such as the options that another tool recorded.
        let source = fs::read_to_string(&path).unwrap().replace("b\"--", "");
        let mut code_lines = source.lines().filter(|line| !line.trim_start().starts_with("//"));
        assert_eq!(code_lines.find(|line| has_flag(line)), None, "{}", path.display());
    }
    for descriptor in JobConfig::list_descriptors() {
        assert!(!has_flag(descriptor.help) && !has_flag(descriptor.default_help.as_deref().unwrap_or_default()));
    }
}

#[test]
fn load_error_names_the_control() {
    let mut fixture = StudioFixture::new();
    fixture.write_and_open("terrain.r16", [0; 12]);
    let message = fixture.expect_error_message();
    assert!(message.contains("\"Input > Raw size\"") && !message.contains("--"), "{message}");
}

#[test]
fn export_diagnostic_names_the_control() {
    let mut fixture = StudioFixture::new();
    fixture.write_and_open("odd.pgm", [b"P5 6 6 255\n".as_slice(), &[128; 36]].concat());
    fixture.config().set_option("ext", "dds").unwrap();
    fixture.export();
    let Some(Message::Warning(message)) = &fixture.studio.message else { panic!("{:?}", fixture.studio.message) };
    assert!(message.contains("\"Storage > Keep size\"") && !message.contains("--"), "{message}");
}
