//! Packed maps in the program: options, linked files, names and repeated runs.

use normalsmith::{Channels, Size};

use super::CliFixture;

#[test]
fn pack_selects_the_packed_map_and_adds_to_explicit_maps() {
    let fixture = CliFixture::with_ramps("in.png");
    for (options, expected_maps) in [
        ("--pack ao,0", "packed"),
        ("--pack ao,0 --maps normal", "normal packed"),
        ("--maps orm --pack ao,0", "orm packed"),
        ("--maps all --preset bevy", "normal height cavity roughness ao curvature smoothness metallic"),
    ] {
        let expected: String = expected_maps.split(' ').map(|map| format!("in_{map}.png\n")).collect();
        assert_eq!(fixture.run(&format!("in.png {options} --dry-run")).stdout, expected);
    }
}

#[test]
fn packed_maps_read_and_protect_linked_files() {
    let fixture = CliFixture::with_ramps("in.png");
    fixture.write_png("linked.png", Size::new(8, 8), Channels::Rgb, |_, _, channel| [10, 100, 200][channel]);
    let linked_bytes = fixture.read_file("linked.png");
    let cases: [(_, &[u8]); 3] = [
        ("--maps orm --roughness-base linked.png --metallic linked.png", &[255, 100, 200]),
        ("--maps mask --roughness-base linked.png --metallic 0.2", &[51, 255, 0, 155]),
        ("--pack linked.png:b,1-linked.png:r,0.5", &[200, 245, 128]),
    ];
    for (options, expected) in cases {
        fixture.run(&format!("in.png --strength 0 {options} -o out.png"));
        assert_eq!(fixture.read_uniform_texel("out.png"), expected);
        fixture.run_with_status(1, &format!("in.png {options} -o linked.png --overwrite"));
        assert_eq!(fixture.read_file("linked.png"), linked_bytes);
    }
}

#[test]
fn invalid_packing_writes_nothing() {
    let fixture = CliFixture::with_ramps("in.png");
    for (status, options, message) in [
        (1, "--pack ao,absent.png:r", "absent.png"),
        (1, "--maps orm --metallic absent.png", "absent.png"),
        (2, "--pack ao,in.png:a", "no channel `a`"),
        (2, "--maps orm --preset unity", "--maps mask"),
    ] {
        fixture.run_with_status(status, &format!("in.png {options}")).assert_stderr_contains(message);
    }
    assert_eq!(fixture.list_files(""), "in.png");
}

#[test]
fn second_run_recognizes_a_material_set() {
    for (name, expected_files) in [
        (
            "T_{stem}_{suffix}",
            "Rock.png T_Rock_AO.png T_Rock_Cavity.png T_Rock_Curvature.png T_Rock_H.png T_Rock_M.png T_Rock_Mask.png \
             T_Rock_N.png T_Rock_ORM.png T_Rock_Packed.png T_Rock_R.png T_Rock_Smoothness.png",
        ),
        (
            "{stem}_{map}",
            "Rock.png Rock_ao.png Rock_cavity.png Rock_curvature.png Rock_height.png Rock_mask.png Rock_metallic.png \
             Rock_normal.png Rock_orm.png Rock_packed.png Rock_roughness.png Rock_smoothness.png",
        ),
    ] {
        let fixture = CliFixture::with_ramps("art/Rock.png");
        for _ in 0..2 {
            fixture
                .run(&format!("art --preset unreal --maps all,orm,mask --pack height,ao --ao-radius 2 --name {name}"));
            assert_eq!(fixture.list_files("art"), expected_files);
        }
    }
}

#[test]
fn normal_suffix_is_not_repeated() {
    let fixture = CliFixture::with_ramps("in.png");
    fixture.run("in.png -o T_Rock_N.png");
    fixture.run("T_Rock_N.png --input normal --name {stem}_{suffix} -o out/");
    assert_eq!(fixture.list_files("out"), "T_Rock_N.png");
}

#[test]
fn scan_skips_packed_outputs_without_their_source() {
    let fixture = CliFixture::with_ramps("rock.png art/snow_packed.png");
    fixture.run("rock.png --maps mask --pack 0,1 --ao-radius 2 -o art/");
    fixture.run("rock.png --maps mask --ao-radius 2 -o art/T_rock_Mask_64x32.png");
    fixture.run("rock.png -o art/gas_mask.png");
    fixture.run("art --maps metallic -o out/");
    assert_eq!(fixture.list_files("out"), "gas_mask_metallic.png snow_packed_metallic.png");
}
