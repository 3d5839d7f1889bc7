//! `--size`: names, second runs and messages.

use normalsmith::Size;

use super::{CliFixture, SLOPE_TENTH_STRENGTH, SLOPE_TENTH_TEXEL};

#[test]
fn one_size_keeps_the_name_and_the_slope() {
    let fixture = CliFixture::with_ramps("wall.png");
    let output = fixture.run(&format!("wall.png --size 20 {SLOPE_TENTH_STRENGTH}"));
    assert_eq!(output.stderr, "wrote wall_normal.png\n");
    assert_eq!(fixture.read_uniform_texel("wall_normal.png"), SLOPE_TENTH_TEXEL);
    fixture.run("preview wall.png --size 20");
    for name in ["wall_normal.png", "wall_preview.png"] {
        assert_eq!(fixture.decode_file(name).image.size(), Size::new(20, 10));
    }
}

#[test]
fn several_sizes_end_in_their_names() {
    let fixture = CliFixture::with_ramps("art/wall.png");
    let command = "art --size 24,50%,8x12,24 --maps normal,height";
    let expected = "wall.png wall_height_24.png wall_height_50pct.png wall_height_8x12.png wall_normal_24.png \
                    wall_normal_50pct.png wall_normal_8x12.png";
    assert_eq!(fixture.run(&format!("{command} --dry-run")).stdout.lines().count(), 6);
    assert_eq!(fixture.run_json(command)["outputs"].as_array().unwrap().len(), 6);
    assert_eq!(fixture.run_json(command)["unchanged"].as_array().unwrap().len(), 6);
    std::fs::remove_file(fixture.resolve_path("art/wall_height_8x12.png")).unwrap();
    assert_eq!(fixture.run_json(&format!("{command} --skip-existing"))["outputs"].as_array().unwrap().len(), 1);
    assert_eq!(fixture.decode_file("art/wall_height_8x12.png").image.size(), Size::new(8, 12));
    assert_eq!(fixture.list_files("art"), expected);
    fixture.run("art -o out/");
    assert_eq!(fixture.list_files("out"), "wall_normal.png");
}

#[test]
fn size_placeholder_replaces_the_suffix() {
    let fixture = CliFixture::with_ramps("wall.png");
    let output = fixture.run("wall.png --size 2K,1k --name {size}/{stem}_{map} --dry-run");
    assert_eq!(output.stdout.replace('\\', "/"), "2K/wall_normal.png\n1k/wall_normal.png\n");
}

#[test]
fn invalid_sizes_write_nothing() {
    let fixture = CliFixture::with_ramps("wall.png wall.tga");
    for (status, options, message) in [
        (2, "--size 16,8 -o out.png", "a file stores one size"),
        (2, "--size 16,8 --tileset", "one size for a tile set"),
        (2, "--size 16,8 wall.tga", "wall_normal_16.png"),
        (2, "--name {stem}_{size}", "name requires size"),
        (2, "--size 0", "invalid size"),
        (2, "--size 100000", "65536"),
        (2, "--size 60000x60000", "in total"),
        (1, "--size 16,900000%", "per side"),
        (2, "--cell-margin 1", "--cells"),
    ] {
        fixture.run_with_status(status, &format!("wall.png {options}")).assert_stderr_contains(message);
    }
    assert_eq!(fixture.list_files(""), "wall.png wall.tga");
}

#[test]
fn only_rounding_to_blocks_is_reported() {
    let fixture = CliFixture::with_ramps("wall.png");
    let run = |options: &str| fixture.run(&format!("wall.png -o a.dds {SLOPE_TENTH_STRENGTH} {options}"));
    assert_eq!(run("--size 16").stderr, "wrote a.dds\n");
    assert_eq!(run("--size 18 --keep-size").stderr, "wrote a.dds\n");
    assert_eq!(fixture.decode_file("a.dds").image.size(), Size::new(18, 9));
    run("--size 18").assert_stderr_contains("rounded the size 18x9 up to 20x12").assert_stderr_contains("--keep-size");
    assert!(!run("--size 18 --preset bevy").assert_stderr_contains("20x12").stderr.contains("--keep-size"));
}
