//! The shaping options.

use normalsmith::{Channels, Size};
use serde_json::json;

use super::{CliFixture, SLOPE_TENTH_STRENGTH, SLOPE_TENTH_TEXEL};

#[test]
fn detail_and_deterrace_options_affect_output() {
    let fixture = CliFixture::with_ramps("in.png");
    for options in ["--strength 12.75 --detail 0,5,2", "--strength 25.5 --deterrace", "--strength 25.5 --deterrace=3"] {
        fixture.run(&format!("{options} in.png -o out.png"));
        assert_eq!(fixture.read_uniform_texel("out.png"), SLOPE_TENTH_TEXEL, "{options}");
    }
    for options in ["--detail 1,1", "--detail 1,1,9", "--bevel 513", "--deterrace=0", "--blend-repeat 2"] {
        fixture.run_with_status(2, &format!("in.png {options}"));
    }
}

#[test]
fn detail_map_uses_green_from_name_and_is_protected() {
    let fixture = CliFixture::with_ramps("in.png ramp.png");
    fixture.write_png("tilted_dx.png", Size::new(4, 4), Channels::Rgb, |_, _, channel| [128, 115, 254][channel]);
    let flat = "in.png -o out.png --strength 0 --blend tilted_dx.png --blend-input normal";
    for (options, green) in [("--blend-repeat 3,2", 140), ("--blend-green up", 115)] {
        fixture.run(&format!("{flat} {options}"));
        assert_eq!(fixture.read_uniform_texel("out.png"), [128, green, 254]);
    }
    fixture.run(&format!("in.png -o out.png --blend ramp.png {SLOPE_TENTH_STRENGTH}"));
    assert_eq!(fixture.read_uniform_texel("out.png"), [102, 128, 252]);
    fixture.run_with_status(1, "in.png -o ramp.png --blend ramp.png").assert_stderr_contains("also an input");
    fixture.run_with_status(1, "in.png --blend missing.png").assert_stderr_contains("missing.png");
}

#[test]
fn shaping_reports_height_range_and_missing_outline() {
    let fixture = CliFixture::with_ramps("in.png");
    assert_eq!(fixture.run_json("in.png -o out.png --maps height --detail 2,2,2")["range"], json!([0.0, 2.0]));
    fixture
        .run("in.png -o out.png --maps height --bevel 3 --bevel-border")
        .assert_stderr_contains("from 0.0000 to 1.5000");
    fixture.run("in.png -o out.png --bevel 3").assert_stderr_contains("the bevel had no effect");
}
