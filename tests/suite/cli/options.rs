//! The options and the messages of the main job.

use normalsmith::batch::{ConflictAction, Import, Job, OutputFile};
use normalsmith::io::Container;
use normalsmith::{Channels, Edge, Export, Generator, Kernel, Map, Options, Preset, SampleType, Settings, Size};
use serde_json::json;

use super::{CliFixture, SLOPE_TENTH_STRENGTH, SLOPE_TENTH_TEXEL};

#[test]
fn options_affect_output_texels() {
    let fixture = CliFixture::with_ramps("in.png");
    let cases: [(&str, &[u8]); 9] = [
        (SLOPE_TENTH_STRENGTH, &SLOPE_TENTH_TEXEL),
        ("--strength 0", &[128, 128, 255]),
        ("--strength 1 --strength 25.5,3 --blur 1.5 --kernel SOBEL", &SLOPE_TENTH_TEXEL),
        ("--strength 79.6875%", &SLOPE_TENTH_TEXEL),
        ("--span 64 --relief 51", &SLOPE_TENTH_TEXEL),
        ("--strength 25.5 --invert", &[140, 128, 254]),
        ("--strength 25.5 --swizzle dxt5nm", &[255, 128, 0, 115]),
        ("--strength 25.5 --edge extend,wrap --threads 1 --tile-size 7 --vectors baseline", &SLOPE_TENTH_TEXEL),
        ("--strength 0 --bits 16", &[0, 128, 0, 128, 255, 255]),
    ];
    for (options, texel) in cases {
        fixture.run(&format!("in.png -o out.png {options}"));
        assert_eq!(fixture.read_uniform_texel("out.png"), texel, "{options}");
    }
}

#[test]
fn invalid_options_fail_before_any_file_is_read() {
    let fixture = CliFixture::new();
    for (options, expected) in [
        ("--strength nan", "strength"),
        ("--strength 1,2,3", "1 or 2 comma-separated values"),
        ("--blur -1", "between 0 and 256"),
        ("--blur --invert", "invalid blur"),
        ("--name --overwrite", "a value is required"),
        ("--bevel-blur 2", "requires --bevel"),
        ("--span 10", "--relief"),
        ("--span 1 --relief 1 --strength 2", "cannot be used with"),
        ("--edge wrap,tile", "mirror"),
        ("--range 5,-5", "range"),
        ("--swizzle xq", "x y z h a 0 1"),
        ("--compress bc5", "use dds or ktx2"),
        ("--compress bc5 --bits 16 --ext dds", "--compress none"),
        ("--compress bc5 --swizzle xyzh --ext dds", "--compress bc3"),
        ("--bits 16 -o out.tga", "use png"),
        ("-o out.jpg", "png, tga"),
        ("-o out", "/ for a directory"),
        ("--name {steam}", "`stem`"),
        ("--name {stem}.dds", "--ext"),
        ("--include [", "include"),
        ("--overwrite --skip-existing", "cannot be used with"),
    ] {
        fixture.run_with_status(2, &format!("missing.png {options}")).assert_stderr_contains(expected);
    }
    fixture.run_with_status(1, "missing.png").assert_stderr_contains("missing.png: cannot read");
    assert_eq!(fixture.list_files(""), "");
}

#[test]
fn alpha_is_inherited_only_by_plain_image_without_preset() {
    let fixture = CliFixture::new();
    fixture.write_png("in.png", Size::new(8, 8), Channels::Rgba, |x, _, _| 30 * x as u8);
    for (options, swizzle) in [
        ("-o a.png", "xyza"),
        ("-o a.tga", "xyza"),
        ("-o a.png --preset unity", "xyz"),
        ("-o a.dds", "xyz"),
        ("-o a.ktx2 --no-mips --compress none", "xyz"),
    ] {
        assert_eq!(fixture.run_json(&format!("in.png {options}"))["swizzle"], swizzle, "{options}");
    }
}

#[test]
fn json_report_contains_resolved_values() {
    let report = CliFixture::with_ramps("in.png").run_json("in.png --strength 255");
    let expected = json!({
        "input": "in.png", "outputs": ["in_normal.png"], "kind": "height", "backend": "cpu", "adapter": null,
        "edge": ["extend", "wrap"], "strength": [255.0, 255.0], "notes": [],
    });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(report[key], *value, "{key}"));
    assert!((report["mean_z"].as_f64().unwrap() - 0.5_f64.sqrt()).abs() < 1e-4);
    assert!((report["max_tilt_degrees"].as_f64().unwrap() - 45.0).abs() < 0.01);
}

#[test]
fn suggested_strength_produces_no_diagnostic() {
    let fixture = CliFixture::with_ramps("in.png");
    for (strength, description) in [("1", "nearly flat"), ("5000", "very steep")] {
        // A slope of 1/255 tilts the normal by 15° at a strength of 255 tan 15°.
        fixture
            .run(&format!("in.png -o out.png --strength {strength}"))
            .assert_stderr_contains(description)
            .assert_stderr_contains("consider `--strength 68`\n");
    }
    assert_eq!(fixture.run("in.png -o out.png --strength 68").stderr, "wrote out.png\n");
    assert_eq!(fixture.run("in.png -o out.png --strength 1 --quiet").stderr, "");
}

#[test]
fn block_resampling_is_reported() {
    let fixture = CliFixture::new();
    fixture.write_png("in.png", Size::new(10, 7), Channels::Grey, |x, _, _| 9 * x as u8);
    fixture.run("in.png -o out.dds").assert_stderr_contains("resampled from 10x7 to 12x8");
    assert_eq!(fixture.run("in.png -o kept.dds --keep-size").stderr, "wrote kept.dds\n");
    assert_eq!(fixture.decode_file("kept.dds").image.size(), Size::new(10, 7));
}

#[test]
fn exr_stores_more_than_eight_bits() {
    let fixture = CliFixture::with_ramps("in.png");
    fixture.run(&format!("in.png --ext exr {SLOPE_TENTH_STRENGTH}"));
    let image = fixture.decode_file("in_normal.exr").image;
    assert_eq!(image.layout().sample, SampleType::F32);
    assert!((image.view().texel(3, 3)[0] - (0.5 - 0.05 / 1.01_f32.sqrt())).abs() < 1e-5);
}

#[test]
fn library_output_matches_program_output() {
    let fixture = CliFixture::new();
    fixture.write_png("in.png", Size::new(40, 28), Channels::Rgb, |x, y, channel| (x * y + 50 * channel as u32) as u8);
    fixture.run("in.png -o program.dds --input height --preset torque --blur 2 --kernel prewitt --edge mirror");

    let edge = [Some(Edge::Mirror); 2];
    let settings = Settings { blur: 2.0.into(), kernel: Kernel::Prewitt, edge, ..Settings::default() };
    let export = Export { container: Container::Dds, preset: Some(Preset::Torque), ..Export::default() };
    let job = Job::new(Import::default(), settings, &export).unwrap();
    let source = job.import.load(fixture.resolve_path("in.png"), &job.settings).unwrap();
    let maps = Generator::new(&Options::default()).unwrap().generate(&source.image, &source.settings).unwrap();
    job.write_map(
        &maps,
        Map::Normal,
        &OutputFile { path: fixture.resolve_path("library.dds"), on_conflict: ConflictAction::Keep },
    )
    .unwrap();
    assert_eq!(fixture.read_file("library.dds"), fixture.read_file("program.dds"));
}

#[test]
fn list_option_accumulates_over_repeated_flags() {
    let output = CliFixture::with_ramps("in.png").run("in.png --maps ao --maps normal,ao --dry-run");
    assert_eq!(output.stdout, "in_normal.png\nin_ao.png\n");
}

#[test]
fn hints_appear_as_flags_in_stderr_and_json() {
    let fixture = CliFixture::with_ramps("in.png in_normal.png");
    let output = fixture.run_with_status(1, "in.png --json");
    let message = output.parse_json_lines()[0]["error"].as_str().unwrap().to_owned();
    assert!(message.ends_with("; use `--overwrite` or `--skip-existing`"), "{message}");
    output.assert_stderr_contains(&message);

    let report = fixture.run_json("in.png -o out.png --strength 1");
    assert!(report["notes"][0].as_str().unwrap().ends_with("; consider `--strength 68`"), "{report}");
}

#[test]
fn equivalent_spellings_give_same_file() {
    let fixture = CliFixture::with_ramps("in.png");
    let cases = [
        ("in.png --ext tiff", "in.png --ext tif"),
        ("in.png --ext .dds", "in.png --ext dds"),
        ("in.png --ext .TIFF", "in.png --ext tif"),
        ("in.png --ext PNG", "in.png"),
        ("in.png --cells 16 --edge wrap", "in.png --cells 16x16 --edge wrap"),
        ("in.png --deterrace 2", "in.png --deterrace=2"),
        ("--deterrace 2.5 in.png", "in.png --deterrace=2.5"),
        ("--deterrace in.png", "in.png --deterrace"),
    ];
    for (index, (actual, expected)) in cases.into_iter().enumerate() {
        let output = fixture.run_json(&format!("{expected} -o {index}/"))["outputs"].clone();
        assert_eq!(fixture.run_json(&format!("{actual} -o {index}/"))["unchanged"], output, "{actual}");
    }
    for options in ["--deterrace -1", "--deterrace 0,5", "--cells 0", "--ext jpg"] {
        fixture.run_with_status(2, &format!("in.png {options}")).assert_stderr_contains("invalid");
    }
}
