//! Styles, their suggestion, and the options that correct a picture.

use normalsmith::{Channels, Size};

use super::CliFixture;

fn create_fixture() -> CliFixture {
    let fixture = CliFixture::with_ramps("ramp.png");
    for name in ["a.png", "b.png"] {
        fixture.write_png(name, Size::new(48, 48), Channels::Rgb, |x, y, channel| [x * 5, y * 3, 20][channel] as u8);
    }
    fixture
}

#[test]
fn style_is_suggested_once_per_run() {
    let fixture = create_fixture();
    let count_suggestions = |arguments| fixture.run(arguments).stderr.matches("--style photo").count();
    assert_eq!(count_suggestions("a.png b.png -o first/"), 1);
    fixture.run("a.png -o out.png").assert_stderr_contains("--shape learned");
    for arguments in [
        "a.png -o out.png --quiet",
        "a.png -o out.png --shape learned",
        "a.png -o out.png --style sprite",
        "ramp.png",
        "first/a_normal.png -o out.png",
    ] {
        assert_eq!(count_suggestions(arguments), 0, "{arguments}");
    }
}

#[test]
fn explicit_options_restore_plain_result() {
    let fixture = create_fixture();
    fixture.run("a.png -o expected.png --bits 16");
    fixture.run("a.png -o actual.png --bits 16 --blur 0 --strength 6 --style sprite --bevel-blur 1");
    assert_eq!(fixture.decode_file("actual.png").image, fixture.decode_file("expected.png").image);
}

#[test]
fn invalid_correction_values_write_nothing() {
    let fixture = create_fixture();
    for (option, value) in
        [("levels", "0.8,0.2"), ("levels", "full"), ("color-key", "pink"), ("lower-color", "808080,300")]
    {
        fixture.run_with_status(2, &format!("a.png -o out.png --{option} {value}")).assert_stderr_contains(option);
        assert!(!fixture.resolve_path("out.png").exists());
    }
    fixture.run("a.png -o out.png --color-key #ff00ff").assert_stderr_contains("no texel matches the color key");
}
