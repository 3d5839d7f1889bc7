//! Engine presets.

use normalsmith::{Channels, Green, Preset, Size, Swizzle};

use super::{CliFixture, SLOPE_TENTH_STRENGTH};

#[test]
fn preset_sets_default_green_and_swizzle() {
    let fixture = CliFixture::new();
    fixture.write_png("in.png", Size::new(8, 16), Channels::Grey, |_, y, _| y as u8);
    let cases: [(&str, &[u8]); 5] = [
        ("godot", &[128, 140, 254]),
        ("unreal", &[128, 115, 254]),
        ("unreal --green gl", &[128, 140, 254]),
        ("unity-runtime", &[255, 140, 0, 128]),
        ("unity-runtime --swizzle xgxr", &[255, 140, 255, 128]),
    ];
    for (options, texel) in cases {
        fixture.run(&format!("in.png -o out.png {SLOPE_TENTH_STRENGTH} --preset {options}"));
        assert_eq!(fixture.read_uniform_texel("out.png"), texel, "{options}");
    }
    for preset in Preset::ALL {
        fixture.run(&format!("in.png -o out.png --preset {preset}"));
        let green = if matches!(preset, Preset::Unreal | Preset::Source) { Green::Down } else { Green::Up };
        assert_eq!(fixture.decode_file("out.png").metadata.green, Some(green));
    }
}

#[test]
fn preset_swizzle_depends_on_block_format() {
    let fixture = CliFixture::with_ramps("in.png");
    for (options, four_cc, swizzle) in [
        ("bevy", b"ATI2", Swizzle::XYZ),
        ("torque", b"DXT5", Swizzle::DXT5NM),
        ("torque --compress bc5", b"ATI2", Swizzle::YX),
        ("torque --compress bc1", b"DXT1", Swizzle::XYZ),
        ("unity-runtime", b"DXT5", Swizzle::DXT5NM),
        ("unity-runtime --compress bc5", b"ATI2", Swizzle::XYZ),
        ("unreal", &[0; 4], Swizzle::XYZ),
    ] {
        fixture.run(&format!("in.png -o out.dds --preset {options}"));
        assert_eq!(&fixture.read_file("out.dds")[84..88], four_cc, "{options}");
        assert_eq!(fixture.decode_file("out.dds").metadata.swizzle, Some(swizzle), "{options}");
    }
}

#[test]
fn preset_error_suggests_loadable_format() {
    let fixture = CliFixture::with_ramps("in.png");
    for (preset, rejected, alternative) in [
        ("threejs", "dds", "ktx2"),
        ("threejs", "dds --bits 16", "png"),
        ("gltf", "dds", "png"),
        ("blender", "ktx2", "png"),
        ("godot", "ktx2 --compress none", "dds"),
        ("godot", "tif", "png"),
        ("unity", "ktx2", "png"),
        ("unity", "dds", "png"),
        ("unreal", "ktx2 --compress bc5", "png"),
        ("torque", "ktx2", "dds"),
    ] {
        fixture
            .run_with_status(2, &format!("in.png --preset {preset} --ext {rejected}"))
            .assert_stderr_contains(&format!("`--ext {alternative}`"));
        fixture.run(&format!("in.png --preset {preset} --ext {alternative} --overwrite"));
    }
}

#[test]
fn unloadable_map_fails_before_any_file_is_written() {
    let fixture = CliFixture::new();
    fixture.write_file("in.r16", bytemuck::cast_slice(&Vec::from_iter(0..36u16)));
    for (options, hint) in [("--ext tga", "`--bits 8`"), ("--preset bevy --ext dds --keep-size", "`--compress none`")] {
        fixture.run_with_status(1, &format!("in.r16 --maps ao,height {options}")).assert_stderr_contains(hint);
        assert_eq!(fixture.list_files(""), "in.r16");
    }
}

#[test]
fn tile_set_validates_size_of_each_tile() {
    let fixture = CliFixture::new();
    let options = "--tileset --tile-overlap 1 --preset bevy --ext dds --keep-size";
    for (directory, side, status) in [("aligned", 8, 0), ("unaligned", 6, 1)] {
        for column in 0..2 {
            let name = format!("{directory}/tile_x{column}_y0.png");
            fixture.write_png(name, Size::new(side, 8), Channels::Grey, |_, y, _| y as u8);
        }
        fixture.run_with_status(status, &format!("{directory} {options}"));
    }
}

#[test]
fn single_channel_roughness_texture_suggests_preset() {
    let fixture = CliFixture::with_ramps("in.png");
    for (options, is_suggested) in [("-o out.ktx2", true), ("-o out.ktx2 --preset godot", false), ("-o out.png", false)]
    {
        let output = fixture.run(&format!("in.png --maps roughness {options}"));
        assert_eq!(output.stderr.contains("`--preset`"), is_suggested, "{options}: {}", output.stderr);
    }
}
