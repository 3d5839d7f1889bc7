//! What a build regenerates.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::{
    MANIFEST, PROJECT, SOURCES, create_custom_project, create_project, list_inputs, list_outputs, list_rebuilt,
    remove_file, write_heights,
};
use crate::cli::CliFixture;
use crate::cli::gltf::create_external_model;

/// Longer than the time after which a file's hash is cached.
const SETTLING_TIME: Duration = Duration::from_millis(30);

#[test]
fn outputs_equal_those_of_the_command_line() {
    let fixture = create_project();
    let records = fixture.run("build --json").parse_json_lines();
    let expected =
        json!({ "built": 3, "unchanged": 0, "stale": 0, "skipped": 0, "failed": 0, "orphaned": 0, "pruned": 0 });
    assert_eq!((records.len(), &records[3]["summary"]), (4, &expected));
    assert_eq!(
        list_outputs(&fixture),
        "art/sprites/hero_cavity.png art/sprites/hero_normal.png art/walls/brick_normal.dds art/walls/old/stone_normal.dds"
    );
    fixture.run("art/walls/old/stone.png --strength 10 --blur 1.5 -o expected.dds");
    assert_eq!(fixture.read_file("out/art/walls/old/stone_normal.dds"), fixture.read_file("expected.dds"));
}

#[test]
fn only_changed_content_or_settings_rebuild() {
    let fixture = create_project();
    fixture.run("build");
    fixture.write_file(SOURCES[1], fixture.read_file(SOURCES[1]));
    assert_eq!(list_inputs(&fixture.run("build --json --threads 1"), "unchanged"), "brick.png hero.png stone.png");
    write_heights(&fixture, SOURCES[1], 9);
    assert_eq!(list_rebuilt(&fixture), "brick.png");
    fixture.write_file("normalsmith.toml", PROJECT.replace("1.5", "2"));
    assert_eq!(list_rebuilt(&fixture), "brick.png stone.png");
    fixture
        .write_file("normalsmith.toml", PROJECT.replace("1.5", "2.0\nao-radius = 3\ncavity-gain = 1 # No such map."));
    assert_eq!(list_rebuilt(&fixture), "");
    remove_file(&fixture, "out/art/sprites/hero_cavity.png");
    assert_eq!(list_rebuilt(&fixture), "hero.png");
    let manifest = String::from_utf8(fixture.read_file(MANIFEST)).unwrap();
    fixture.write_file(MANIFEST, manifest.replacen(env!("CARGO_PKG_VERSION"), "0.0.1", 1));
    assert_eq!(list_rebuilt(&fixture), "hero.png");
}

#[cfg(unix)]
#[test]
fn edit_that_keeps_size_and_modification_time_is_detected() {
    let fixture = create_custom_project("[[rule]]\ninclude = '*.r16'", "");
    let write_samples = |step: u16| {
        fixture.write_file("a.r16", bytemuck::cast_slice(&Vec::from_iter((0..64).map(|index| index * step))));
        fs::File::open(fixture.resolve_path("a.r16")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        std::thread::sleep(SETTLING_TIME);
    };
    write_samples(100);
    assert_eq!([list_rebuilt(&fixture), list_rebuilt(&fixture)], ["a.r16", ""]);
    write_samples(300);
    assert_eq!(list_rebuilt(&fixture), "a.r16");
}

#[test]
fn copy_of_the_tree_is_up_to_date() {
    let (fixture, copy) = (create_project(), CliFixture::new());
    fixture.write_file("normalsmith.toml", format!("{PROJECT}blend = 'art/walls/brick.png'"));
    fixture.run("build");
    for name in fixture.list_files("").split(' ') {
        copy.write_file(format!("clone/{name}"), fixture.read_file(name));
    }
    // Git may convert the line endings.
    copy.write_file(
        format!("clone/{MANIFEST}"),
        String::from_utf8(fixture.read_file(MANIFEST)).unwrap().replace('\n', "\r\n"),
    );
    copy.run("build clone --check");
    copy.run(&format!("build --config {} --check", copy.resolve_path("clone/normalsmith.toml").display()));
    let mut command = copy.build_command("build --check");
    assert!(command.current_dir(copy.resolve_path("clone/art/walls")).output().unwrap().status.success());
}

#[test]
fn check_reports_the_cause_and_writes_nothing() {
    let fixture = create_project();
    let files = fixture.list_files("");
    assert_eq!(
        list_inputs(&fixture.run_with_status(1, "build --check --json"), "stale"),
        "brick.png hero.png stone.png"
    );
    assert_eq!((fixture.list_files(""), fixture.resolve_path("out").exists()), (files, false));
    fixture.run("build");
    fixture.run("build --check");
    write_heights(&fixture, SOURCES[0], 9);
    fixture
        .run_with_status(1, "build --check")
        .assert_stderr_contains("hero.png: stale, because its content has changed");
    fixture.run("build");
    remove_file(&fixture, SOURCES[1]);
    fixture.run_with_status(1, "build --check --prune").assert_stderr_contains("brick_normal.dds: no input gives");
    assert!(fixture.resolve_path("out/art/walls/brick_normal.dds").exists());
}

#[test]
fn files_that_options_name_are_inputs() {
    let rules = "[[rule]]\ninclude = 'a.png'\nblend = 'linked/detail.png'\n\
        [[rule]]\ninclude = 'b.png'\nmaps = 'roughness'\nroughness-base = 'linked\\base.png'\n\
        [[rule]]\ninclude = 'c.png'\npack = ['height', 'linked/base.png:g']";
    let fixture = create_custom_project(rules, "a.png b.png c.png linked/detail.png linked/base.png");
    fixture.run("build");
    write_heights(&fixture, "linked/detail.png", 9);
    assert_eq!(list_rebuilt(&fixture), "a.png");
    write_heights(&fixture, "linked/base.png", 9);
    assert_eq!(list_rebuilt(&fixture), "b.png c.png");
    remove_file(&fixture, "linked/detail.png");
    let output = fixture.run_with_status(1, "build --json");
    assert_eq!(list_inputs(output.assert_stderr_contains("detail.png"), "failed"), "a.png");
}

#[test]
fn sidecar_is_an_input() {
    let fixture = create_custom_project("[[rule]]\ninclude = '*.asc'", "");
    fixture.write_file("dem.asc", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 10\n1 2\n3 5\n");
    fixture.run("build");
    fixture.write_file("dem.asc.aux.xml", r#"<PAMRasterBand band="1"><Scale>2</Scale></PAMRasterBand>"#);
    assert_eq!([list_rebuilt(&fixture), list_rebuilt(&fixture)], ["dem.asc", ""]);
}

#[test]
fn changed_tile_rebuilds_its_set() {
    let names = "t/a_x0_y0.png t/a_x1_y0.png t/b_x0_y0.png";
    let fixture = create_custom_project("[[rule]]\ninclude = 't'\ntileset = true", names);
    fixture.run("build");
    write_heights(&fixture, "t/a_x1_y0.png", 9);
    assert_eq!([list_rebuilt(&fixture), list_rebuilt(&fixture)], ["a_x0_y0.png a_x1_y0.png", ""]);
    fixture.run("t --tileset -o expected/");
    assert_eq!(fixture.read_file("out/t/a_x0_y0_normal.png"), fixture.read_file("expected/a_x0_y0_normal.png"));
    fixture.write_file(
        "normalsmith.toml",
        "[[rule]]\ninclude = 't'\ntileset = true\n[[rule]]\ninclude = '*x1*'\nblur = 1",
    );
    fixture.run_with_status(1, "build").assert_stderr_contains("the tiles of a set must have the same options");
}

#[test]
fn model_is_rebuilt_when_a_file_of_it_changes() {
    let fixture = create_custom_project("[[rule]]\ninclude = '**'\nexclude = 'expected'", "wall.png");
    create_external_model().write(&fixture, "chair.gltf");
    for expected in ["chair.gltf wall.png", ""] {
        let output = fixture.run("build --json");
        assert_eq!(
            [list_inputs(&output, "built"), list_inputs(&output, "skipped")],
            [expected, "bumpy wall.png color.png"]
        );
    }
    fixture.run("gltf chair.gltf -o expected/");
    assert_eq!(fixture.read_file("out/maps/chair_bumpy wall.png"), fixture.read_file("expected/maps/bumpy wall.png"));
    fixture.write_file("mesh.bin", "VERTEX");
    assert_eq!(
        (list_rebuilt(&fixture), fixture.read_file("out/mesh.bin")),
        ("chair.gltf".to_owned(), b"VERTEX".to_vec())
    );

    fixture.write_file("out/mesh.bin", "edited");
    fixture.run_with_status(1, "build").assert_stderr_contains("mesh.bin: this file was edited");
    fixture.write_file("normalsmith.toml", "[[rule]]\ninclude = 'wall.png'");
    fixture.run_with_status(1, "build --prune");
    assert_eq!(list_outputs(&fixture), "mesh.bin wall_normal.png");
}

#[test]
fn models_that_share_files_keep_their_output_names() {
    let fixture = create_custom_project("[[rule]]\ninclude = '*.gltf'\n[[rule]]\ninclude = 'b.gltf'\nscale = 2", "");
    ["a.gltf", "b.gltf"].iter().for_each(|name| create_external_model().write(&fixture, name));
    for seed in 1..=2 {
        write_heights(&fixture, "maps/color.png", seed);
        assert_eq!(list_rebuilt(&fixture), "a.gltf b.gltf");
        fixture.run("build --check");
        assert_eq!(
            list_outputs(&fixture),
            "a.gltf b.gltf maps/a_bumpy wall.png maps/b_bumpy wall.png maps/color.png mesh.bin"
        );
    }
}

#[test]
fn shards_combine_into_the_whole_build() {
    let names = Vec::from_iter((0..9).map(|index| format!("art/walls/{index}.png"))).join(" ");
    let [whole, combined] = [(); 2].map(|()| create_custom_project(PROJECT, &names));
    whole.run("build");
    let mut built_count = 0;
    for number in 1..=3 {
        combined.run_with_status(1, "build --check");
        let machine = create_custom_project(PROJECT, &names);
        built_count +=
            list_inputs(&machine.run(&format!("build --shard {number}/3 --json")), "built").split(' ').count();
        for name in machine.list_files("out").split(' ').map(|name| format!("out/{name}")) {
            combined.write_file(&name, machine.read_file(&name));
        }
    }
    combined.run("build --check");
    assert_eq!((built_count, list_rebuilt(&combined)), (9, String::new()));
    assert_eq!(combined.list_files("out"), whole.list_files("out"));
    assert_eq!(combined.read_file(MANIFEST), whole.read_file(MANIFEST));

    remove_file(&combined, "art/walls/0.png");
    (1..=2).for_each(|number| drop(combined.run(&format!("build --prune --shard {number}/2"))));
    assert_eq!(list_outputs(&combined), list_outputs(&whole).replace("art/walls/0_normal.dds ", ""));
    for shard in ["0/2", "3/2", "1", "1/0"] {
        combined.run_with_status(2, &format!("build --shard {shard}")).assert_stderr_contains("I from 1 to N");
    }
}
