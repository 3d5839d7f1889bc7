//! `--tileset`.

use super::CliFixture;

#[test]
fn unreadable_tile_fails_its_whole_set() {
    let fixture = CliFixture::with_ramps("art/a_x0_y0.png art/b_x0_y0.png art/single.png");
    fixture.write_file("art/a_x1_y0.png", "not an image");
    let output = fixture.run_with_status(1, "art --tileset -o out/");
    output.assert_stderr_contains("a_x0_y0.png: cannot load the tile set: art").assert_stderr_contains("3 failed");
    output.assert_stderr_contains("single.png: invalid tileset name");
    assert_eq!(fixture.list_files("out"), "b_x0_y0_normal.png");
}
