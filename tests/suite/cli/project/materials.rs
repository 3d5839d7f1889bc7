//! `--materials`.

use normalsmith::{Channels, Size};

use super::{create_custom_project, list_outputs, list_rebuilt, remove_file, write_heights};
use crate::cli::CliFixture;

fn write_constant(fixture: &CliFixture, name: &str, codes: &[u8]) {
    let channels = if codes.len() == 1 { Channels::Grey } else { Channels::Rgb };
    fixture.write_png(name, Size::new(16, 8), channels, |_, _, channel| codes[channel]);
}

#[track_caller]
fn assert_map_source(fixture: &CliFixture, map: &str, source: &str) {
    fixture.run("art --materials --maps normal,height -o out/ --overwrite");
    fixture.run(&format!("art/{source} --maps {map} -o expected.png"));
    assert_eq!(fixture.read_file(format!("out/Rock_{map}.png")), fixture.read_file("expected.png"), "{source}");
}

#[test]
fn each_map_comes_from_its_best_source() {
    let fixture = create_custom_project("", "art/Rock_Color.png art/Rock_Displacement.png art/Rock_Displacement.jpg");
    write_constant(&fixture, "art/Rock_NormalGL.png", &[140, 120, 254]);
    write_constant(&fixture, "art/Rock_NormalDX.png", &[110, 135, 254]);
    assert_map_source(&fixture, "normal", "Rock_NormalGL.png");
    assert_map_source(&fixture, "height", "Rock_Displacement.png");
    assert_eq!(list_outputs(&fixture), "Rock_height.png Rock_normal.png");
    let sources =
        ["Rock_NormalGL.png", "Rock_NormalDX.png", "Rock_Displacement.png", "Rock_Displacement.jpg", "Rock_Color.png"];
    for [removed, next] in sources.array_windows() {
        remove_file(&fixture, &format!("art/{removed}"));
        assert_map_source(&fixture, "normal", next);
    }
}

#[test]
fn supplied_maps_are_packed_unchanged() {
    let names = "a/Rock_2K-JPG_Color.png a/Rock.png a/rusty_metal.png b/moss_diff_4k.png c/albedo.png";
    let fixture = create_custom_project("materials = true\n[[rule]]\ninclude = '**'\nmaps = ['orm', 'ao']", names);
    for (name, code) in [("AmbientOcclusion", 200), ("Roughness", 90), ("Metalness", 30)] {
        write_constant(&fixture, &format!("a/Rock_2K-JPG_{name}.png"), &[code]);
    }
    write_constant(&fixture, "b/moss_arm_4k.png", &[10, 20, 30]);
    write_constant(&fixture, "c/gloss.png", &[55]);
    assert_eq!(list_rebuilt(&fixture), "Rock_2K-JPG_Color.png albedo.png moss_diff_4k.png rusty_metal.png");
    assert_eq!(fixture.read_uniform_texel("out/a/Rock_2K-JPG_orm.png"), [200, 90, 30]);
    assert_eq!(fixture.read_uniform_texel("out/a/Rock_2K-JPG_ao.png"), [200]);
    assert_eq!(fixture.read_uniform_texel("out/b/moss_4k_orm.png"), [10, 20, 30]);
    assert_eq!(fixture.decode_file("out/c/c_orm.png").image.view().row(0)[1], 200);
    assert!(fixture.resolve_path("out/a/rusty_metal_orm.png").exists());

    write_heights(&fixture, "b/moss_ao_4k.png", 1);
    write_constant(&fixture, "a/Rock_2K-JPG_Roughness.png", &[91]);
    assert_eq!([list_rebuilt(&fixture), list_rebuilt(&fixture)], ["Rock_2K-JPG_Color.png moss_diff_4k.png", ""]);
}

#[test]
fn outputs_beside_a_material_never_become_or_replace_its_sources() {
    let fixture = create_custom_project("", "art/rock_color.png art/rock_disp.png art/rock_roughness.png");
    let roughness = fixture.read_file("art/rock_roughness.png");
    for options in ["", "", "--overwrite --blur 2"] {
        fixture.run(&format!("art --materials --maps normal,ao,orm {options}"));
        fixture.run(&format!("art/rock_disp.png {options} -o expected.png"));
        assert_eq!(fixture.read_file("art/rock_normal.png"), fixture.read_file("expected.png"));
    }
    fixture.run_with_status(1, "art --materials --maps roughness --overwrite");
    assert_eq!(
        (fixture.list_files("art").split(' ').count(), fixture.read_file("art/rock_roughness.png")),
        (6, roughness)
    );
}

#[test]
fn names_and_rules_neither_split_nor_join_materials() {
    let text = "materials = true\n[[rule]]\ninclude = '**'\nmaps = 'orm'\n[[rule]]\ninclude = '*_h.png'\nstrength = 12";
    let names =
        "albedo.png rock_d.png rock_h.png hill_height1.png hill_height2.png brick_col_01_4k.png brick_disp_4k.png";
    let fixture = create_custom_project(text, names);
    write_constant(&fixture, "rock_r.png", &[20]);
    fixture.run("build");
    assert_eq!(list_outputs(&fixture), "brick_4k_orm.png hill_1_orm.png hill_2_orm.png material_orm.png rock_orm.png");
    assert_eq!(fixture.decode_file("out/rock_orm.png").image.view().row(0)[1], 20);
}
