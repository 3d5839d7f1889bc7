//! Which files are read and written.

use normalsmith::batch::gltf::{ModelJob, TextureAction};
use normalsmith::{JobConfig, Options};

use super::*;
use crate::support::create_cpu_generator;

const INPUT_FILES: &str = "in.gltf maps/bumpy wall.png maps/color.png mesh.bin";

fn create_fixture() -> CliFixture {
    let fixture = CliFixture::new();
    create_external_model().write(&fixture, "in.gltf");
    fixture
}

#[test]
fn output_beside_the_input_shares_its_unchanged_files() {
    let fixture = create_fixture();
    assert_eq!(
        fixture.run("gltf in.gltf -o out.gltf --dry-run").stdout.replace('\\', "/"),
        "out.gltf\nmaps/out_bumpy wall.png\n"
    );
    assert_eq!(fixture.list_files(""), INPUT_FILES);
    assert_eq!(fixture.run_json("gltf in.gltf -o out.gltf")["unchanged"], json!([]));
    assert_eq!(fixture.read_file("maps/bumpy wall.png"), create_green_down_png());
    let report = fixture.run_json("gltf in.gltf -o out.gltf");
    assert_eq!(report["unchanged"], report["outputs"]);

    fixture.run("gltf in.gltf -o out.gltf --size 8");
    assert_eq!(fixture.decode_file("maps/out_bumpy wall.png").image.size().width, 8);
    assert_eq!(fixture.list_files("maps"), "bumpy wall.png color.png out_bumpy wall.png");
}

#[test]
fn existing_file_needs_overwrite_and_blocks_every_output() {
    let fixture = create_fixture();
    fixture.write_file("out/maps/bumpy wall.png", "painted");
    fixture.run_with_status(1, "gltf in.gltf -o out/").assert_stderr_contains("bumpy wall.png: the file exists");
    assert_eq!(
        (&*fixture.list_files("out"), &*fixture.read_file("out/maps/bumpy wall.png")),
        ("maps/bumpy wall.png", &b"painted"[..])
    );
    fixture.run("gltf in.gltf -o out/ --overwrite");
    assert_eq!(fixture.list_files("out"), INPUT_FILES);
}

#[test]
fn files_of_another_model_are_never_replaced() {
    let fixture = create_fixture();
    let mut other = create_external_model();
    other.files.insert("mesh.bin".to_owned(), b"others".to_vec());
    other.write(&fixture, "out/other.gltf");
    fixture.run("gltf in.gltf -o out/new.gltf --overwrite");
    other.files.iter().for_each(|(path, bytes)| assert_eq!(&fixture.read_file(format!("out/{path}")), bytes));
    let result = TestModel::read(&fixture, "out/new.gltf");
    assert_eq!(Vec::from_iter(result.files.keys()), ["maps/color.png", "maps/new_bumpy%20wall.png", "new_mesh.bin"]);
    assert_eq!(result.files["new_mesh.bin"], b"vertex");
}

#[test]
fn input_is_replaced_only_in_place_and_only_once() {
    let fixture = create_fixture();
    for output in ["in.gltf", "./", "maps/../in.gltf"] {
        fixture
            .run_with_status(1, &format!("gltf in.gltf -o {output} --overwrite"))
            .assert_stderr_contains("--in-place");
    }
    for _ in 0..2 {
        fixture.run("gltf in.gltf --in-place --input-green down");
        assert_green_up(TestModel::read(&fixture, "in.gltf").get_slot_bytes(NORMAL_SLOT));
        assert_eq!(fixture.read_file("maps/bumpy wall.png"), create_green_down_png());
        assert_eq!(fixture.list_files("maps"), "bumpy wall.png color.png in_bumpy wall.png");
    }
}

#[test]
fn misspelled_uris_resolve_and_are_corrected() {
    for uri in ["maps\\wall #1%20.png", "./maps/wall%20%231%2520.png?v=2", "MAPS/Wall%20%231%2520.PNG"] {
        let (fixture, mut model) = (CliFixture::new(), create_external_model());
        model.files.insert("maps/wall #1%20.png".to_owned(), create_color_png());
        model.document["images"][1]["uri"] = uri.into();
        model.write(&fixture, "in.gltf");
        fixture.run("gltf in.gltf -o out/");
        assert_eq!(TestModel::read(&fixture, "out/in.gltf").get_slot_bytes(COLOR_SLOT), create_color_png(), "{uri}");
    }
}

#[test]
fn file_outside_the_directory_needs_permission() {
    let (fixture, mut model) = (CliFixture::new(), create_external_model());
    fixture.write_file("common/color.png", create_color_png());
    let absolute_path = fixture.resolve_path("common/color.png").to_string_lossy().into_owned();
    let mut uris = vec!["../common/color.png", "maps/%2e%2e/%2E%2E/common/color.png", &absolute_path];
    #[cfg(unix)]
    {
        model.write(&fixture, "art/in.gltf");
        std::os::unix::fs::symlink("../common", fixture.resolve_path("art/link")).unwrap();
        std::os::unix::fs::symlink("../common/color.png", fixture.resolve_path("art/link.png")).unwrap();
        uris.extend(["link/color.png", "link.png"]);
    }
    for (index, uri) in uris.into_iter().enumerate() {
        model.document["images"][1]["uri"] = uri.into();
        model.write(&fixture, "art/in.gltf");
        for command in [format!("gltf art/in.gltf -o out{index}/"), "inspect art/in.gltf".to_owned()] {
            fixture
                .run_with_status(1, &command)
                .assert_stderr_contains("outside the model's directory; use `--allow-directory");
            assert!(command.starts_with("inspect") || !fixture.resolve_path(format!("out{index}")).exists());
            fixture.run(&format!("{command} --allow-directory common"));
        }
        let result = TestModel::read(&fixture, &format!("out{index}/in.gltf"));
        assert!(
            result.get_slot_bytes(COLOR_SLOT) == create_color_png()
                && result.files.keys().all(|uri| !uri.contains(".."))
        );
    }
}

#[test]
fn url_is_kept_unless_its_image_is_needed() {
    let (fixture, mut model) = (CliFixture::new(), create_external_model());
    let url = "https://example.invalid/map.png";
    model.document["images"][1]["uri"] = url.into();
    model.write(&fixture, "in.gltf");
    fixture.run("gltf in.gltf -o out.glb");
    assert_eq!(TestModel::read(&fixture, "out.glb").document["images"][1], json!({ "uri": url }));
    model.document["images"][0]["uri"] = url.into();
    model.write(&fixture, "in.gltf");
    fixture.run_with_status(1, "gltf in.gltf -o out.glb").assert_stderr_contains("/images/0 is the URL https:");
}

#[test]
fn library_plans_the_files_of_extensions_too() {
    let (fixture, mut model) = (CliFixture::new(), create_external_model());
    model.document["extensions"] = json!({ "EXT_lights_ies": { "lights": [{ "uri": "lamp.ies" }] } });
    model.files.insert("lamp.ies".to_owned(), b"IESNA".to_vec());
    model.write(&fixture, "in.gltf");
    let job = ModelJob::from_config(&JobConfig::default()).unwrap();
    let generator = create_cpu_generator(Options::default());
    let plan = job.plan(&generator, fixture.resolve_path("in.gltf"), fixture.resolve_path("out/a.glb")).unwrap();
    assert_eq!((plan.inputs.len(), plan.textures[0].action), (5, TextureAction::Converted));
    assert!(!fixture.resolve_path("out").exists());
    plan.write().unwrap();
    assert_eq!(fixture.list_files("out"), "a.glb lamp.ies");
}
