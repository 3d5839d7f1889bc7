//! Repeated runs, in-place conversion, and the green token in derived names.

use std::process::Stdio;

use normalsmith::io::Container;
use normalsmith::{Green, replace_green_token};

use super::{CliFixture, ProcessOutput};

#[test]
fn repeated_command_leaves_outputs_untouched() {
    for extension in Container::ALL.map(Container::extension) {
        let (fixture, path) = (CliFixture::with_ramps("art/wall.png"), format!("art/wall_normal.{extension}"));
        let command = format!("art --maps normal,height,ao --ext {extension}");
        fixture.run(&command);
        let get_state = || (fixture.list_files(""), file_id::get_file_id(fixture.resolve_path(&path)).unwrap());
        let expected = get_state();
        let report = fixture.run_json(&command);
        assert_eq!((&report["unchanged"], report["outputs"].as_array().unwrap().len()), (&report["outputs"], 3));
        assert_eq!(get_state(), expected);
        assert_eq!(fixture.run(&format!("{command} --dry-run")).stdout, "");
    }
}

#[test]
fn changed_result_fails_before_any_map_is_written() {
    let fixture = CliFixture::with_ramps("wall.png");
    fixture.run("wall.png --maps height");
    fixture.run_with_status(1, "wall.png --maps normal,height --invert").assert_stderr_contains("--overwrite");
    assert_eq!(fixture.list_files(""), "wall.png wall_height.png");
}

#[test]
fn repeated_subcommand_succeeds() {
    let fixture = CliFixture::with_ramps("art/wall.png map.png");
    for command in ["preview art", "animate art/wall.png --map map.png --frames 2"] {
        fixture.run(command);
        fixture.run(command).assert_stderr_contains("up to date");
    }
    assert_eq!(fixture.run_json("art")["input"], "art/wall.png");
}

#[test]
fn second_run_with_other_options_reads_only_sources() {
    let first_runs = [
        "art --maps normal,height",
        "art --ext dds --maps normal,height",
        "art --name T_{stem}_N",
        "art --name maps/{stem}",
        "art -o art/assets/ --ext tga",
    ];
    let fixture = CliFixture::with_ramps("art/wall.png");
    for command in first_runs.into_iter().chain(["art --ext ktx2", "art -o out/", "art --maps ao"]) {
        assert_eq!(fixture.run_json(&format!("{command} -r"))["input"], "art/wall.png", "{command}");
    }
}

#[test]
fn scan_matches_outputs_to_sources_by_directory() {
    let fixture = CliFixture::with_ramps("art/a/height.png art/b/height.png height.png");
    fixture.run("art -r -o art/out/");
    fixture.run("height.png -o art/c/");
    fixture.run("art -r -o out/");
    assert_eq!(fixture.list_files("out"), "a/height_normal.png b/height_normal.png c/height_normal.png");
}

#[test]
fn conversions_of_one_map_do_not_collide() {
    for is_generated in [false, true] {
        let fixture = CliFixture::with_ramps("wall.png");
        if is_generated {
            fixture.run("wall.png -o art/");
        } else {
            fixture.write_artist_normal_map("art/wall_normal.png");
        }
        for options in ["--ext dds", "--ext tga", "--ext ktx2", "--ext dds", "-o out/"] {
            assert_eq!(fixture.run_json(&format!("art {options}"))["input"], "art/wall_normal.png", "{options}");
        }
    }
}

#[test]
fn shell_glob_may_list_earlier_outputs() {
    let fixture = CliFixture::with_ramps("wall.png");
    fixture.run("wall.png --maps normal,height");
    let inputs = "wall.png wall_height.png wall_normal.png --maps normal,height";
    fixture.run(inputs).assert_stderr_contains("it is an output of wall.png").assert_stderr_contains("2 up to date");
    fixture.run("wall.png wall_normal.png --ext dds");
    fixture.run_with_status(1, &format!("{inputs} --invert --overwrite")).assert_stderr_contains("--in-place");
    fixture.run(&format!("{inputs} --invert --in-place")).assert_stderr_contains("wrote 2 files");
}

#[test]
fn repeated_tile_set_succeeds() {
    let fixture = CliFixture::with_ramps("a_x0_y0.png a_x1_y0.png");
    fixture.run(". --tileset");
    for inputs in [".", "a_x0_y0.png a_x0_y0_normal.png a_x1_y0.png a_x1_y0_normal.png"] {
        fixture.run(&format!("{inputs} --tileset")).assert_stderr_contains("2 up to date");
    }
}

#[test]
fn concurrent_runs_succeed() {
    let names = Vec::from_iter((0..30).map(|index| format!("art/tile{index}.png")));
    let fixture = CliFixture::with_ramps(&names.join(" "));
    for options in ["-o skipped/ --skip-existing", "-o compared/", "--skip-existing"] {
        let spawn = || fixture.build_command(&format!("art -q {options}")).stderr(Stdio::piped()).spawn().unwrap();
        for child in [spawn(), spawn()] {
            ProcessOutput::with_expected_status(child.wait_with_output().unwrap(), 0);
        }
    }
    assert_eq!(fixture.list_files("").split(' ').count(), 4 * names.len());
}

#[test]
fn in_place_conversion_is_applied_once() {
    for (name, options) in [
        ("bricks_normal.png", "--green down"),
        ("bricks_normal.PNG", "--green down --input-green up"),
        ("bricks_normal.png", "--scale 2"),
        ("bricks_n.png", "--green down --input-green up"),
    ] {
        let fixture = CliFixture::new();
        fixture.write_artist_normal_map(name);
        fixture.run(&format!("{name} {options} -o out/expected.png"));
        if name.contains("_normal") {
            fixture.run_with_status(1, &format!("{name} {options}")).assert_stderr_contains("`--in-place`");
        }
        for input in [name, name, "."] {
            fixture.run(&format!("{input} {options} --in-place"));
            assert!(fixture.decode_file(name).image == fixture.decode_file("out/expected.png").image, "{options}");
        }
        assert_eq!(fixture.list_files(""), format!("{name} out/expected.png"));
    }
}

#[test]
fn in_place_conversion_keeps_each_container() {
    let fixture = CliFixture::with_ramps("wall.png");
    let names = "a_n.dds b_normal.tga c_nrm.tiff";
    names.split(' ').for_each(|name| _ = fixture.run(&format!("wall.png -o art/{name}")));
    fixture.run("art --green down --in-place").assert_stderr_contains("wrote 3 files");
    fixture.run("art --green down --in-place").assert_stderr_contains("3 kept");
    assert_eq!(fixture.list_files("art"), names);
    assert!(fixture.read_file("art/a_n.dds").starts_with(b"DDS "));
    for name in names.split(' ') {
        assert_eq!(fixture.decode_file(&format!("art/{name}")).metadata.green, Some(Green::Down), "{name}");
    }
}

#[test]
fn in_place_result_remains_source() {
    let fixture = CliFixture::with_ramps("art/wall.png art/roof_n.png");
    fixture.write_artist_normal_map("art/wall_normal.png");
    let heights = fixture.read_file("art/roof_n.png");
    fixture.run("art --green down --in-place --input-green up --exclude roof*");
    fixture.run("art/roof_n.png --in-place --input height");
    assert_eq!(fixture.read_file("art/roof_n.png"), heights);
    fixture.run("art -o out/ --exclude roof*").assert_stderr_contains("wall_normal.png supplies its normal map");
}

#[test]
fn green_token_is_replaced_in_its_case() {
    for (up, down) in [
        ("fabric_nor_gl_1k", "fabric_nor_dx_1k"),
        ("Bricks_2K_NormalGL", "Bricks_2K_NormalDX"),
        ("brickNormalGl", "brickNormalDx"),
        ("WALL_NORMALGL", "WALL_NORMALDX"),
        ("wall_normalgl2", "wall_normaldx2"),
        ("Wall_Normal_OpenGL", "Wall_Normal_DirectX"),
        ("mur é-opengl", "mur é-directx"),
        ("GL_Normal_gl", "DX_Normal_dx"),
    ] {
        for (stem, green, expected) in [(up, Green::Down, down), (down, Green::Up, up), (up, Green::Up, up)] {
            assert_eq!(replace_green_token(stem, green), expected);
        }
    }
    assert_eq!(replace_green_token("wall_ogl", Green::Down), "wall_dx");
    for stem in ["glass_dxt5", "wall_dx10", "gl_hero_skin", "wall_gl_dx", "WebGL"] {
        assert_eq!([Green::Up, Green::Down].map(|green| replace_green_token(stem, green)), [stem; 2]);
    }
}

#[test]
fn derived_name_has_output_green() {
    let fixture = CliFixture::new();
    fixture.write_artist_normal_map("art/fabric_nor_gl_1k.png");
    for _ in 0..2 {
        assert_eq!(fixture.run_json("art --preset unreal")["outputs"][0], "art/fabric_nor_dx_1k_normal.png");
    }
    assert_eq!(fixture.run_json("art --name {stem} -o out/ --green down")["outputs"][0], "out/fabric_nor_dx_1k.png");
}

#[test]
fn pair_of_conventions_converts_matching_file() {
    let fixture = CliFixture::new();
    ["art/Rock_NormalGL.png", "art/Rock_NormalDX.png"].iter().for_each(|name| fixture.write_artist_normal_map(name));
    fixture.run("art -o out/ --green down").assert_stderr_contains("Rock_NormalDX.png supplies its normal map");
    fixture.run("art -o out/").assert_stderr_contains("Rock_NormalGL.png supplies its normal map");
    assert_eq!(fixture.list_files("out"), "Rock_NormalDX_normal.png Rock_NormalGL_normal.png");
}
