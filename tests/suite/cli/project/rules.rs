//! The project file: which files its rules select, and its errors.

use serde_json::Value;

use super::{PROJECT, SOURCES, create_custom_project, create_project, list_inputs, list_outputs, list_rebuilt};

#[test]
fn globs_select_files() {
    let cases = [
        ("'art/*.png'", "a.png b.PNG"),
        ("'art/*'", "a.png b.PNG"),
        ("'./ART/'", "a.png b.PNG c.png"),
        ("'art'", "a.png b.PNG c.png"),
        (r"'art\deep\**'", "c.png"),
        ("['c.*', 'top.png']", "c.png top.png"),
        ("'**'\nexclude = ['art/deep', 'b.png']", "a.png top.png"),
        ("'art'\nexclude = 'deep/'", "a.png b.PNG"),
        ("'art/a_rough.png'", "a_rough.png"),
    ];
    for (include, expected) in cases {
        let names = "top.png art/a.png art/b.PNG art/a_rough.png art/deep/c.png art/.cache/d.png";
        let fixture = create_custom_project(&format!("[[rule]]\ninclude = {include}"), names);
        assert_eq!([list_rebuilt(&fixture), list_rebuilt(&fixture)], [expected, ""], "{include}");
    }
}

#[test]
fn later_rules_and_the_command_line_override() {
    let text = "[defaults]\nblur = 1\nstrength = 3\n[[rule]]\ninclude = '**'\nstrength = 9\ninvert = true\n[[rule]]\ninclude = 'b.*'\ninvert = false";
    let fixture = create_custom_project(text, "a.png b.png");
    fixture.run("build --blur 2");
    for (name, options) in [("a", "--invert"), ("b", "")] {
        fixture.run(&format!("{name}.png --strength 9 --blur 2 {options} -o expected.png"));
        assert_eq!(fixture.read_file(format!("out/{name}_normal.png")), fixture.read_file("expected.png"));
    }
}

#[test]
fn base_mirrors_sources_outside_the_project() {
    let fixture = create_custom_project("", "source/stone/a.png game/b.png");
    fixture.write_file("game/normalsmith.toml", "output = '../out'\n[[rule]]\ninclude = '../source/**'");
    fixture.run_with_status(2, "build game").assert_stderr_contains("line 2");
    fixture.write_file(
        "game/normalsmith.toml",
        "output = '../out'\n[[rule]]\ninclude = '../source/**'\nbase = '../source'",
    );
    fixture.run("build game");
    assert_eq!(list_outputs(&fixture), "stone/a_normal.png");
}

#[test]
fn every_scanned_file_has_a_record() {
    let names = "art/a.png art/a.psd art/Lamp_OcclusionRoughMetal.png art/b.xcf art/draft.png";
    let fixture =
        create_custom_project("[[rule]]\ninclude = 'art'\nexclude = 'draft*'\n[[rule]]\ninclude = 'none/**'", names);
    let output = fixture.run("build --json");
    assert_eq!(list_inputs(&output, "skipped"), "Lamp_OcclusionRoughMetal.png a.psd b.xcf draft.png");
    output.assert_stderr_contains("line 4: this rule matches no file");
    let records = fixture.run("art -o plain/ --json").parse_json_lines();
    assert_eq!((records.len(), records.iter().filter(|record| record["skipped"].is_string()).count()), (5, 3));
}

#[test]
fn invalid_project_names_its_line_and_writes_nothing() {
    let cases = [
        ("blur =", "blurr =", "line 10: unknown key `blurr`; the nearest is `blur`"),
        ("blur = 1.5", "no_mips = true", "line 10: unknown key `no_mips`; the nearest is `no-mips`"),
        ("include", "includes", "line 8: unknown key `includes`; the nearest is `include`"),
        ("[defaults]", "[default]", "line 4: unknown key `default`; the nearest is `defaults`"),
        ("1.5", "-1", "line 10: invalid blur"),
        ("1.5", "1,5", "line 10: invalid TOML"),
        ("1.5", "{ x = 1 }", "line 10: invalid blur: expected a boolean"),
        ("art/walls", r"art\walls", "with / as its separator"),
        ("art/walls/", r"art\tiles/", "line 8: invalid include: expected no control character"),
        ("art/walls/**", "art/[", "line 8: invalid include"),
        ("include = [\"art/walls/**\"]", "", "line 7: expected a [[rule]] with globs"),
        ("[defaults]", "", "line 5: `strength` is not allowed here"),
        ("blur = 1.5", "threads = 1", "line 10: `threads` is not allowed here"),
        ("blur = 1.5", "in-place = true", "does not apply to a build"),
        ("ext = \"dds\"", "compress = 'bc5'", "line 7: "),
        ("\"out\"", "'.'", "contains the project"),
        (
            "blur = 1.5",
            "name = '../{map}'\nbase = 'art'\n[[rule]]\ninclude = 'stone.png'\nname = '../../{map}'",
            "would both write",
        ),
    ];
    let fixture = create_project();
    for (original, replacement, expected) in cases {
        fixture.write_file("normalsmith.toml", PROJECT.replacen(original, replacement, 1));
        fixture.run_with_status(2, "build").assert_stderr_contains(expected);
        assert!(!fixture.resolve_path("out").exists(), "{expected}");
    }
    fixture.write_file("normalsmith.toml", PROJECT.replace("blur = 1.5", "name = '../../../{stem}'"));
    fixture.run_with_status(1, "build").assert_stderr_contains("outside the output directory");
    fixture.write_file("normalsmith.toml", PROJECT.replace("art/", "none/"));
    fixture.run_with_status(1, "build").assert_stderr_contains("no image or model matches");
}

#[test]
fn project_saved_on_windows_gives_the_same_outputs() {
    let (fixture, text) = (create_project(), format!("\u{feff}{}", PROJECT.replace('\n', "\r\n")));
    fixture.run("build");
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        fixture.write_file("normalsmith.toml", bytes);
        fixture.run("build --check");
    }
    fixture.write_file("normalsmith.toml", b"# caf\xe9");
    fixture.run_with_status(2, "build").assert_stderr_contains("save it as UTF-8");
}

#[test]
fn starter_builds_and_its_examples_are_in_the_schema() {
    let fixture = create_custom_project("", SOURCES[0]);
    fixture.run_with_status(1, "init").assert_stderr_contains("is kept");
    super::remove_file(&fixture, "normalsmith.toml");
    fixture.run_with_status(2, "build").assert_stderr_contains("normalsmith init");
    fixture.run("init");
    assert_eq!([list_rebuilt(&fixture), list_rebuilt(&fixture)], ["hero.png", ""]);
    fixture.run("build -o other");
    fixture.run("build --check");

    let schema: Value = serde_json::from_slice(&fixture.read_file("normalsmith.schema.json")).unwrap();
    assert_eq!(schema, serde_json::from_str::<Value>(&fixture.run("init --schema").stdout).unwrap());
    let starter = String::from_utf8(fixture.read_file("normalsmith.toml")).unwrap();
    let lines = starter
        .lines()
        .map(|line| line.trim_start_matches("# "))
        .filter(|line| line.contains(" = ") || line.starts_with('['));
    for (key, _) in lines.clone().filter_map(|line| line.split_once(" = ")).skip(1) {
        assert!(schema["properties"]["rule"]["items"]["properties"][key]["description"].is_string(), "{key}");
    }
    fixture.write_file("normalsmith.toml", Vec::from_iter(lines).join("\n"));
    assert_eq!(list_rebuilt(&fixture), "hero.png");
}
