//! `preview`, `animate` and `compare`.

use std::io::Cursor;

use normalsmith::{Channels, Size};

use super::{CliFixture, SLOPE_TENTH_STRENGTH};

/// Creates a ramp, and an animation map at full amplitude and one cycle a second.
fn create_animation_fixture() -> CliFixture {
    let fixture = CliFixture::with_ramps("in.png");
    fixture.write_png("map.png", Size::new(2, 2), Channels::Rgb, |_, _, channel| [255, 102, 0][channel]);
    fixture
}

#[test]
fn preview_lights_facing_slope_for_either_green() {
    let fixture = CliFixture::new();
    fixture.write_png("in.png", Size::new(8, 8), Channels::Grey, |_, y, _| 20 * y as u8);
    fixture.run("in.png -o down.png --green down");
    for input in ["in.png", "down.png"] {
        let [top, bottom] = [90, -90].map(|azimuth| {
            fixture.run(&format!("preview {input} --light {azimuth},30 -o lit.png"));
            fixture.read_uniform_texel("lit.png")[0]
        });
        assert!(top > bottom + 50, "{input}: {top} and {bottom}");
    }
    fixture.run_with_status(2, "preview in.png --light 0,91").assert_stderr_contains("elevation");
    fixture.run_with_status(1, "preview in.png --albedo down.png -o down.png").assert_stderr_contains("also an input");
}

#[test]
fn frame_sequence_matches_single_frames_and_preserves_existing_files() {
    let (fixture, command) =
        (create_animation_fixture(), format!("animate in.png --map map.png {SLOPE_TENTH_STRENGTH}"));
    let frames = format!("{command} --time 0.25 --frames 3 --fps 4 -o out/");
    fixture.run(&frames);
    assert_eq!(fixture.list_files("out"), "in_normal_0000.png in_normal_0001.png in_normal_0002.png");
    let texels = [0, 1, 2].map(|frame| fixture.read_uniform_texel(&format!("out/in_normal_000{frame}.png")));
    assert_eq!(texels, [[128, 128, 255], [121, 128, 255], [115, 128, 254]]);
    fixture.run(&format!("{command} --time 0.5 -o one.png"));
    assert_eq!(fixture.read_file("one.png"), fixture.read_file("out/in_normal_0001.png"));

    fixture.run_with_status(1, &format!("{frames} --frames 4 --time 0.5")).assert_stderr_contains("--overwrite");
    assert_eq!(
        fixture.run_json(&format!("{frames} --frames 4 --skip-existing"))["outputs"].as_array().unwrap().len(),
        1
    );
}

#[test]
fn gif_and_apng_store_lit_frames_with_correct_delays() {
    let (fixture, command) =
        (create_animation_fixture(), "animate in.png --map map.png --strength 200 --lit --frames 3 --fps 30");
    ["loop.gif", "loop.apng", "lit/"].iter().for_each(|output| _ = fixture.run(&format!("{command} -o {output}")));
    let mut apng = png::Decoder::new(Cursor::new(fixture.read_file("loop.apng"))).read_info().unwrap();
    let mut gif = gif::Decoder::new(Cursor::new(fixture.read_file("loop.gif"))).unwrap();
    let palette = gif.global_palette().unwrap().to_vec();
    for (frame, delay) in [3, 4, 3].into_iter().enumerate() {
        let expected = fixture.read_uniform_texel(&format!("lit/in_preview_000{frame}.png"));
        let mut texels = vec![0; apng.output_buffer_size().unwrap()];
        apng.next_frame(&mut texels).unwrap();
        assert!(texels.chunks(3).all(|texel| texel == expected));
        let gif_frame = gif.read_next_frame().unwrap().unwrap();
        assert_eq!(gif_frame.delay, delay);
        assert!(gif_frame.buffer.iter().all(|&index| palette[3 * usize::from(index)].abs_diff(expected[0]) <= 1));
    }
    assert!(gif.read_next_frame().unwrap().is_none());
}

#[test]
fn animate_rejects_invalid_options_with_hint() {
    let fixture = create_animation_fixture();
    for (arguments, expected_hint) in [
        ("--frames 2 -o loop.gif", "--lit"),
        ("--lit -o loop.gif", "--frames"),
        ("--frames 2 -o one.png", "directory"),
        ("--frames 2 --fps 60 --lit -o loop.gif", ".apng"),
        ("--frames 0 -o out/", "frames"),
        ("--time nan", "time"),
        ("--light 0,45", "--lit"),
    ] {
        fixture
            .run_with_status(2, &format!("animate in.png --map map.png {arguments}"))
            .assert_stderr_contains(expected_hint);
    }
    fixture.run_with_status(1, "animate in.png --map map.png -o map.png").assert_stderr_contains("also an input");
    assert_eq!(fixture.list_files(""), "in.png map.png");
}

#[test]
fn compare_is_independent_of_storage() {
    let fixture = CliFixture::new();
    fixture.write_png("in.png", Size::new(30, 20), Channels::Grey, |x, y, _| (x * x + 5 * y * y) as u8);
    for arguments in ["-o a.png", "-o c.dds --keep-size", "-o d.dds"] {
        fixture.run(&format!("in.png --blur 2 {arguments}"));
    }
    fixture.run("a.png -o b.tif --green down --swizzle dxt5nm");
    assert!(fixture.run_json("compare a.png b.tif")["psnr"].is_null());
    let formats = fixture.run("compare in.png --blur 2 --formats --json --sheet sheet.png").parse_json_lines();
    let stored = fixture.run_json("compare in.png c.dds --blur 2 --heatmap heat.png");
    assert_eq!((&formats[7]["format"], &formats[7]["mean_degrees"]), (&"bc5".into(), &stored["mean_degrees"]));
    for (index, options) in (8..).zip(["bc7", "eac", "astc", "astc --swizzle rrrg", "uastc", "uastc --swizzle rrrg"]) {
        fixture.run(&format!("in.png --blur 2 --keep-size -o e.ktx2 --compress {options}"));
        let stored = fixture.run_json("compare in.png e.ktx2 --blur 2");
        assert_eq!(formats[index]["format"], options.replace(" --swizzle ", "-"));
        assert_eq!(formats[index]["mean_degrees"], stored["mean_degrees"], "{options}");
    }
    assert_eq!(fixture.decode_file("heat.png").image.size(), Size::new(30, 20));

    fixture
        .run_with_status(1, "compare a.png d.dds")
        .assert_stderr_contains("d.dds")
        .assert_stderr_contains("--keep-size");
    fixture.run_with_status(1, "compare a.png b.tif --heatmap b.tif").assert_stderr_contains("also an input");
    fixture
        .write_png("photo.png", Size::new(30, 20), Channels::Rgb, |x, y, channel| [150 + x, 90 + y, 60][channel] as u8);
    fixture
        .run_with_status(1, "compare a.png photo.png")
        .assert_stderr_contains("photo.png: the image does not look like a normal map");
    fixture.run_with_status(2, "compare a.png");
}

#[test]
fn sprite_alpha_is_coverage_in_previews_and_animations() {
    let fixture = create_animation_fixture();
    let get_alpha = |x: u32, y: u32| 255 * u8::from(x.abs_diff(16).pow(2) + y.abs_diff(16).pow(2) < 100);
    let expected: Vec<u8> = (0..32 * 32).map(|index| get_alpha(index % 32, index / 32)).collect();
    let list_alphas = |bytes: &[u8]| bytes.iter().copied().skip(3).step_by(4).collect::<Vec<_>>();
    fixture.write_png("sprite.png", Size::new(32, 32), Channels::Rgba, |x, y, channel| {
        [90, 50, 20, get_alpha(x, y)][channel]
    });
    fixture.write_png("opaque.png", Size::new(32, 32), Channels::Rgb, |_, _, channel| [90, 50, 20][channel]);
    let render_center = |arguments: &str| {
        fixture.run(&format!("preview {arguments} --light 0,90 -o lit.png"));
        let image = fixture.decode_file("lit.png").image;
        let rows: Vec<u8> = (0..32).flat_map(|y| image.view().row(y).to_vec()).collect();
        assert_eq!(list_alphas(&rows), expected, "{arguments}");
        image.view().texel(16, 16)
    };
    // An opaque sprite texel has the default gloss, not that of alpha 1.
    let expected_center = render_center("sprite.png --albedo opaque.png");
    assert_eq!(render_center("sprite.png --albedo sprite.png"), expected_center);
    assert_eq!(render_center("opaque.png --albedo sprite.png"), expected_center);
    fixture.run("preview sprite.png --albedo sprite.png --alpha ignore -o gloss.png");
    assert_eq!(fixture.decode_file("gloss.png").image.layout().channels, Channels::Rgb);

    fixture.run("animate sprite.png --map map.png --lit --frames 2 -o lit.gif");
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames = options.read_info(Cursor::new(fixture.read_file("lit.gif"))).unwrap().into_iter();
    assert_eq!(
        frames.map(|frame| list_alphas(&frame.unwrap().buffer)).collect::<Vec<_>>(),
        [expected.clone(), expected]
    );
    fixture.run("animate sprite.png --map map.png --lit --frames 2 -o lit.apng");
    assert_eq!(fixture.decode_file("lit.apng").image.layout().channels, Channels::Rgba);
}
