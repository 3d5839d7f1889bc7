//! The overwrite policy, and the protection of inputs.

use super::{CliFixture, SLOPE_TENTH_STRENGTH, SLOPE_TENTH_TEXEL};

#[test]
fn derived_name_replaces_file_only_with_overwrite() {
    let fixture = CliFixture::with_ramps("wall.png");
    fixture.write_file("wall_normal.png", "an artist's");
    fixture
        .run_with_status(1, "wall.png")
        .assert_stderr_contains("wall_normal.png")
        .assert_stderr_contains("--overwrite");
    assert_eq!(fixture.run_json("wall.png --skip-existing")["kept"][0], "wall_normal.png");
    fixture.run("wall.png -o wall_normal.png --skip-existing");
    assert_eq!(fixture.read_file("wall_normal.png"), b"an artist's");

    fixture.run(&format!("wall.png --overwrite {SLOPE_TENTH_STRENGTH}"));
    assert_eq!(fixture.read_uniform_texel("wall_normal.png"), SLOPE_TENTH_TEXEL);
    fixture.run("wall.png -o wall_normal.png --strength 0");
    assert_eq!(fixture.read_uniform_texel("wall_normal.png"), [128, 128, 255]);
}

#[test]
fn output_never_overwrites_input() {
    let fixture = CliFixture::with_ramps("wall.png art/a.png art/a_n.png Roof_Normal.png");
    let original_bytes = fixture.read_file("wall.png");
    for arguments in ["wall.png -o art/../wall.png", "wall.png --name {stem}", "Roof_Normal.png"] {
        fixture
            .run_with_status(1, &format!("{arguments} --overwrite"))
            .assert_stderr_contains("also an input")
            .assert_stderr_contains("`--output`, `--ext` or `--name`");
    }
    fixture
        .run_with_status(1, "art art/a_n.png --name {stem}_n --overwrite")
        .assert_stderr_contains("a_n.png: this output is also an input");
    for name in ["wall.png", "art/a_n.png", "Roof_Normal.png"] {
        assert_eq!(fixture.read_file(name), original_bytes, "{name}");
    }
    assert_eq!(fixture.run_json("Roof_Normal.png --ext tga --input height")["outputs"][0], "Roof_Normal.tga");
}

#[test]
fn overwrite_check_resolves_paths_through_missing_directories() {
    let fixture = CliFixture::with_ramps("wall.png wall_normal.png");
    let original_bytes = fixture.read_file("wall.png");
    for command in ["wall.png -o", "preview wall.png -o", "compare wall.png --formats --sheet"] {
        fixture.run_with_status(1, &format!("{command} new/../wall.png")).assert_stderr_contains("also an input");
    }
    assert_eq!(fixture.run_json("wall.png -o new/../ --skip-existing")["outputs"].as_array().unwrap().len(), 0);
    assert_eq!(
        [fixture.read_file("wall.png"), fixture.read_file("wall_normal.png")],
        [original_bytes.clone(), original_bytes]
    );
}

#[test]
fn output_collision_writes_nothing() {
    let fixture = CliFixture::with_ramps("a.png a.bmp b.png deep/b.png c.png");
    for arguments in
        ["c.png a.png a.bmp", "c.png b.png deep/b.png -o out/", "a.png b.png -o x.png", "a.png b.png --name x"]
    {
        fixture.run_with_status(2, &format!("{arguments} --overwrite")).assert_stderr_contains("would both write");
    }
    assert_eq!(fixture.list_files(""), "a.bmp a.png b.png c.png deep/b.png");
}

#[test]
fn collision_check_follows_file_system_case_sensitivity() {
    let fixture = CliFixture::with_ramps("a/Wall.png b/wall.png");
    if fixture.resolve_path("A").exists() {
        fixture.run_with_status(2, "a b -o out/").assert_stderr_contains("would both write");
    } else {
        fixture.run("a b -o out/");
        assert_eq!(fixture.list_files(""), "a/Wall.png b/wall.png out/Wall_normal.png out/wall_normal.png");
    }
}

#[test]
fn batch_deduplicates_inputs() {
    let fixture = CliFixture::with_ramps("art/a.png");
    assert_eq!(fixture.run("art/a.png art/../art/a.png art ./art --json").parse_json_lines().len(), 1);
}

#[test]
fn scan_excludes_previous_outputs() {
    for (options, files) in [
        ("", "a.png a_normal.png"),
        ("--name T_{stem}_N", "T_a_N.png a.png"),
        ("-r -o art/out/ --ext dds", "a.png out/a_normal.dds"),
    ] {
        let fixture = CliFixture::with_ramps("art/a.png");
        for policy in ["", "--overwrite", "--skip-existing"] {
            fixture.run(&format!("art {options} {policy}"));
            assert_eq!(fixture.list_files("art"), files, "{options} {policy}");
        }
    }
}
