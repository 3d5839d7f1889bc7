//! The greyscale material maps as files.

use normalsmith::{Channels, Samples, Size};

use super::CliFixture;

#[test]
fn every_container_stores_every_map() {
    let fixture = CliFixture::new();
    fixture.write_png("in.png", Size::new(10, 6), Channels::Grey, |_, _, _| 99);
    for ext in ["png", "tga", "tif", "exr", "dds", "ktx2"] {
        fixture.run(&format!("in.png --maps height,cavity,roughness,ao --roughness-base 0.2 --ext {ext}"));
        for (map, code) in [("height", 99.0), ("cavity", 255.0), ("roughness", 51.0), ("ao", 255.0)] {
            let grey = fixture.decode_file(&format!("in_{map}.{ext}")).image.view().texel(5, 3)[0];
            assert!((grey * 255.0 - code).abs() < 0.01, "{map} in {ext} is {grey}");
        }
    }
}

#[test]
fn height_map_preserves_floats_unless_bits_are_specified() {
    let fixture = CliFixture::new();
    let metres = [-256f32, 0.0, 128.0, 768.0];
    fixture.write_file("dem.r32", bytemuck::cast_slice(&metres));
    for name in ["out.tif", "out.exr"] {
        fixture.run(&format!("dem.r32 --maps height -o {name}"));
        let Samples::F32(actual) = fixture.decode_file(name).image.into_samples() else {
            panic!("{name} stores integer codes")
        };
        assert!(actual.iter().zip(metres).all(|(actual, metres)| (actual - metres).abs() < 1e-4), "{actual:?}");
    }
    for arguments in ["-o out.png", "-o out.tif --bits 16"] {
        fixture.run(&format!("dem.r32 --maps height {arguments}")).assert_stderr_contains("-256 to 768");
        assert_eq!(*fixture.decode_file(&arguments[3..10]).image.samples(), Samples::U16(vec![0, 16384, 24576, 65535]));
    }
}

#[test]
fn roughness_base_texture_is_loaded_and_protected() {
    let fixture = CliFixture::with_ramps("in.png in_roughness.png");
    let base = "--maps roughness --roughness-base in_roughness.png";
    fixture.run_with_status(1, &format!("in.png {base} --overwrite")).assert_stderr_contains("also an input");
    fixture.run(&format!("in.png {base} -o out.png"));
    assert_eq!(fixture.decode_file("out.png").image, fixture.decode_file("in_roughness.png").image);
    fixture
        .run_with_status(1, "in.png --maps roughness --roughness-base missing.png")
        .assert_stderr_contains("missing.png");
    fixture.run_with_status(2, "in.png --maps roughness --roughness-base 1.5").assert_stderr_contains("roughness-base");
}
