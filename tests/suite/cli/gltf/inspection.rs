//! `inspect` on models, and models in scanned directories.

use super::*;

#[test]
fn inspect_prints_one_line_per_texture() {
    let fixture = CliFixture::new();
    create_external_model().write(&fixture, "in.gltf");
    let text = fixture.run("inspect in.gltf").stdout;
    let [normal, color] = Vec::from_iter(text.lines())[..] else { panic!("{text}") };
    assert!(normal.starts_with(
        "in.gltf: texture 0 (normalTexture), /images/0 (maps/bumpy wall.png): normal map, xyz, green down"
    ));
    assert!(color.contains("texture 1 (baseColorTexture)") && color.contains("96x80"), "{color}");

    std::fs::remove_file(fixture.resolve_path("maps/color.png")).unwrap();
    let lines = fixture.run_with_status(1, "inspect in.gltf --json").parse_json_lines();
    let fields = json!(["input", "texture", "kind", "green", "slots"].map(|key| &lines[0][key]));
    assert_eq!(fields, json!(["in.gltf", 0, "normal", "down", ["/materials/0/normalTexture"]]));
    assert!(lines[1]["error"].as_str().unwrap().contains("maps/color.png"));
}

#[test]
fn scan_reports_each_image_once() {
    let fixture = CliFixture::new();
    create_external_model().write(&fixture, "art/a.gltf");
    create_packed_model(&create_green_up_png()).write(&fixture, "art/b.glb");
    let list_inputs = |command| {
        let lines = fixture.run(command).parse_json_lines();
        Vec::from_iter(lines.iter().map(|line| line["input"].as_str().unwrap()[4..].replace('\\', "/"))).join(" ")
    };
    assert_eq!(list_inputs("inspect art --json"), "a.gltf a.gltf b.glb b.glb");
    assert_eq!(list_inputs("inspect art -r --json"), "maps/bumpy wall.png maps/color.png b.glb b.glb");
    assert_eq!(list_inputs("inspect art --exclude *.glb --json"), "a.gltf a.gltf");
}

#[test]
fn main_job_refers_models_to_the_gltf_command() {
    let fixture = CliFixture::new();
    create_packed_model(&create_green_up_png()).write(&fixture, "art/a.glb");
    create_external_model().write(&fixture, "art/b.gltf");
    for input in ["art/a.glb", "art/b.gltf", "art"] {
        fixture.run_with_status(1, input).assert_stderr_contains("`normalsmith gltf`");
    }
    fixture.run("art -r -o out/").assert_stderr_contains("2 skipped as a glTF model");
}
