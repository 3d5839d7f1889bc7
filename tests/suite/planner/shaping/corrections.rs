//! Levels, a lowered color, a color key and seam removal.

use fastrand::Rng;
use normalsmith::{
    Alpha, Channels, ColorRange, Edge, Image, Kernel, Kind, Layout, Levels, Map, SampleType, Settings, Shaping, Size,
    TileSet,
};

use super::{create_settings, create_sprite, generate_height_codes, measure_max_error, read_masked_heights};
use crate::model::Field;
use crate::support::{
    assert_backend_parity, create_cpu_generator, create_grey, create_image, create_random_image, create_terrain,
    expect_error, generate_on_cpu, read_codes, sample_hills,
};

const CLAMP: [Edge; 2] = [Edge::Clamp; 2];
const WRAP: [Edge; 2] = [Edge::Wrap; 2];
const RGB8: Layout = Layout::new(Channels::Rgb, SampleType::U8);
const MAGENTA: [u8; 3] = [255, 0, 255];

fn create_level_settings(levels: Levels) -> Settings {
    create_settings(Shaping { levels: Some(levels), ..Shaping::default() }, 6.0, CLAMP)
}

fn create_seamless_settings() -> Settings {
    Settings { edge: [None; 2], ..create_settings(Shaping { seamless: true, ..Shaping::default() }, 6.0, WRAP) }
}

#[track_caller]
fn assert_normals_match(image: &Image, settings: &Settings, expected: &Field) {
    let error = measure_max_error(image, settings, &expected.compute_normals(Kernel::Scharr, 6.0));
    assert!(error <= 4, "{error}");
    assert_backend_parity(image, settings);
}

#[test]
fn explicit_levels_match_model() {
    let image = create_terrain(70, 50, SampleType::U8);
    let source = Field::from_image(&image, CLAMP);
    for (range, [low, high], sign) in
        [([0.2, 0.6], [0.2, 0.6], 1.0), ([51.0, 153.0], [0.2, 0.6], -1.0), ([-1.0, 0.5], [-1.0, 0.5], 1.0)]
    {
        let expected = source.map_coords(|x, y| sign * ((source.sample(x, y) - low) / (high - low)).clamp(0.0, 1.0));
        let settings = Settings { invert: sign < 0.0, ..create_level_settings(Levels::Range(range)) };
        assert_normals_match(&image, &settings, &expected);
    }
}

#[test]
fn automatic_levels_use_percentiles_outside_holes() {
    let image = create_sprite(Size::new(70, 56), SampleType::U16);
    let source = read_masked_heights(&image, CLAMP);
    let mut heights: Vec<f64> = source.values.iter().copied().filter(|height| !height.is_nan()).collect();
    heights.sort_by(f64::total_cmp);
    let last = heights.len() - 1;
    let (low, high) = (heights[last / 200], heights[last - last / 200]);
    let expected = source.map_coords(|x, y| ((source.sample(x, y) - low) / (high - low)).clamp(0.0, 1.0));
    let settings = Settings { alpha: Some(Alpha::Mask), ..create_level_settings(Levels::AUTO) };
    assert_normals_match(&image, &settings, &expected);
}

#[test]
fn automatic_levels_handle_low_contrast_and_floats() {
    let measure_span = |sample, step: f64, levels| {
        let image = create_grey(Size::new(16, 4), sample, |x, _| 0.4 + if x < 8 { 0.0 } else { step });
        let codes = generate_height_codes(&image, &create_level_settings(levels));
        f64::from(codes[15] - codes[0]) / 65535.0
    };
    assert_eq!(measure_span(SampleType::U16, 0.1, Levels::AUTO), 1.0);
    assert_eq!(measure_span(SampleType::F32, 900.0, Levels::AUTO), 1.0);
    assert_eq!(measure_span(SampleType::U16, 0.0, Levels::AUTO), 0.0);
    assert!((measure_span(SampleType::U16, 0.1, Levels::Auto { max_gain: 3.0 }) - 0.3).abs() < 1e-3);
    assert!((measure_span(SampleType::F32, 100.0, Levels::Range([-100.0, 300.0])) - 0.25).abs() < 1e-3);
}

#[test]
fn lowered_color_matches_model() {
    let image = create_image(Size::new(512, 12), RGB8, |x, y, channel| sample_hills(x, y, channel as u64));
    let (luma, color) = (Field::from_image(&image, CLAMP), [90, 100, 80]);
    let matches = luma.map_coords(|x, y| {
        let texel = image.view().texel(x as u32, y as u32);
        let differences =
            [0, 1, 2].map(|channel| (255.0 * f64::from(texel[channel])).round() - f64::from(color[channel]));
        let shading = differences.iter().sum::<f64>() / 6.0;
        let distance = differences.iter().map(|difference| (difference - shading).abs()).fold(0.0, f64::max);
        ((30.0 - distance) / 10.0).clamp(0.0, 1.0)
    });
    assert!(matches.values.contains(&0.0) && matches.values.contains(&1.0));
    let blurred = matches.blur(1.0);
    let expected = luma.map_coords(|x, y| {
        let weight = (2.0 * blurred.sample(x, y)).max(matches.sample(x, y)).min(1.0);
        luma.sample(x, y) - weight * (0.75 * luma.sample(x, y) + 0.5)
    });
    let lower_color = Some(ColorRange { color, tolerance: Some(20) });
    let settings = create_settings(Shaping { lower_color, ..Shaping::default() }, 6.0, CLAMP);
    let error = measure_max_error(&image, &settings, &expected.compute_normals(Kernel::Scharr, 6.0));
    assert!(error <= 128, "{error}");
    assert_backend_parity(&image, &settings);
}

#[test]
fn mortar_lies_below_bricks_at_any_brightness() {
    for (brick, mortar) in [([60, 20, 15], [250, 250, 240]), ([200, 90, 60], [30, 30, 30]), ([150; 3], [200; 3])] {
        let mut rng = Rng::with_seed(1);
        let image = create_image(Size::new(48, 8), RGB8, |x, _, channel| {
            f64::from(if x % 16 < 3 { mortar } else { brick }[channel] + rng.u8(..5)) / 255.0
        });
        let shaping = Shaping { lower_color: Some(mortar.into()), ..Shaping::default() };
        let settings = Settings { input: Kind::Height.into(), ..create_settings(shaping, 6.0, CLAMP) };
        let codes = generate_height_codes(&image, &settings);
        // Black is at a third of the range.
        assert!(codes.iter().enumerate().all(|(index, &code)| (code < 21845) == (index % 16 < 3)), "{mortar:?}");
    }
}

fn is_in_disc(x: u32, y: u32) -> bool {
    (f64::from(x) - 20.0).hypot(f64::from(y) - 18.0) < 14.0
}

#[test]
fn color_key_equals_alpha_mask() {
    for sample in [SampleType::U8, SampleType::U16] {
        let create_disc = |channels| {
            create_image(Size::new(44, 37), Layout::new(channels, sample), |x, y, channel| match channel {
                3 => is_in_disc(x, y).into(),
                // One texel differs from the key by a single code.
                _ if (x, y) == (20, 18) => [1.0, 1.0 / 255.0, 1.0][channel],
                _ if is_in_disc(x, y) => sample_hills(x, y, channel as u64),
                _ => f64::from(MAGENTA[channel]) / 255.0,
            })
        };
        let shaping = Shaping { bevel: Some(5.0.into()), levels: Some(Levels::AUTO), ..Shaping::default() };
        let masked = Settings { maps: [Map::ALL, &[Map::Preview]].concat(), shaping, ..Settings::default() };
        let keyed = Settings { color_key: Some(MAGENTA.into()), ..masked.clone() };
        let expected = generate_on_cpu(&create_disc(Channels::Rgba), &masked).textures;
        for channels in [Channels::Rgb, Channels::Rgba] {
            assert!(generate_on_cpu(&create_disc(channels), &keyed).textures == expected, "{channels:?} {sample:?}");
        }
        assert_backend_parity(&create_disc(Channels::Rgb), &Settings { maps: vec![Map::Normal], ..keyed });
    }
}

#[test]
fn color_key_tolerance_covers_compression_noise() {
    let mut rng = Rng::with_seed(2);
    let image = create_image(Size::new(44, 37), RGB8, |x, y, channel| {
        let amplitude = 20.0 * (20.0 - (f64::from(x) - 20.0).hypot(f64::from(y) - 18.0)).clamp(1.0, 6.0) / 6.0;
        let code = (f64::from(MAGENTA[channel]) - amplitude * rng.f64()).abs();
        if is_in_disc(x, y) { [0.3, 0.6, 0.2][channel] } else { code / 255.0 }
    });
    let settings = Settings { color_key: Some(MAGENTA.into()), input: Kind::Height.into(), ..Settings::default() };
    let codes = read_codes(generate_on_cpu(&image, &settings).normal(), 0);
    assert!((0..).zip(codes.chunks(4)).all(|(index, texel)| (texel[3] == 255) == is_in_disc(index % 44, index / 44)));
}

#[test]
fn color_range_parses_documented_forms() {
    for (text, tolerance) in
        [("#FF00ff", None), ("ff00ff, 51", Some(51)), ("ff00ff,20%", Some(51)), ("ff00ff,0.2", Some(51))]
    {
        assert_eq!(text.parse(), Ok(ColorRange { color: MAGENTA, tolerance }));
    }
    for text in ["", "ff00f", "+f00ff", "ff00ffff", "magenta", "ff00ff,256", "ff00ff,-1", "ff00ff,nan", "ff00ff,"] {
        assert!(text.parse::<ColorRange>().is_err(), "{text}");
    }
}

/// Removes the seam of the x axis, or of the y axis if `is_vertical`. `radii` are those of the four bands.
fn remove_seam(field: &Field, is_vertical: bool, side: i64, radii: [f64; 4]) -> Field {
    let sample_line = |x, y, index| if is_vertical { field.sample(x, index) } else { field.sample(index, y) };
    let step = field.map_coords(|x, y| (sample_line(x, y, 0) - sample_line(x, y, -1)) / 2.0);
    let blurs = [0, 1, 2].map(|band| step.blur(radii[band] / 3.0));
    field.map_coords(|x, y| {
        let coord = if is_vertical { y } else { x };
        let steps = [step.sample(x, y), blurs[0].sample(x, y), blurs[1].sample(x, y), blurs[2].sample(x, y), 0.0];
        let distance = coord.min(side - 1 - coord) as f64 + 0.5;
        let compute_weight = |band: usize| (1.0 - 2.0 * distance / (2.0 * radii[band]).round()).max(0.0).powi(2);
        let correction: f64 = (0..4).map(|band| (steps[band] - steps[band + 1]) * compute_weight(band)).sum();
        field.sample(x, y) + if 2 * coord < side { -correction } else { correction }
    })
}

#[test]
fn seam_removal_matches_model() {
    let (image, radii) = (create_terrain(96, 96, SampleType::U16), [3.0, 6.0, 12.0, 24.0]);
    let expected = remove_seam(&remove_seam(&Field::from_image(&image, WRAP), false, 96, radii), true, 96, radii);
    let settings = create_seamless_settings();
    assert_eq!(generate_on_cpu(&image, &settings).resolved.edge, WRAP);
    let error = measure_max_error(&image, &settings, &expected.compute_normals(Kernel::Scharr, 6.0));
    assert!(error <= 32, "{error}");
    assert_backend_parity(&image, &settings);
}

#[test]
fn seam_removal_keeps_tiling_image_and_clamped_axis() {
    let checkerboard = create_grey(Size::new(32, 32), SampleType::U16, |x, y| f64::from((x / 8 + y / 8) % 2));
    let plain = create_settings(Shaping::default(), 6.0, WRAP);
    assert_eq!(
        generate_height_codes(&checkerboard, &create_seamless_settings()),
        generate_height_codes(&checkerboard, &plain)
    );

    let ramp = create_grey(Size::new(64, 64), SampleType::U16, |x, y| f64::from(x + y) / 256.0 + 0.25);
    let codes =
        generate_height_codes(&ramp, &Settings { edge: [None, Some(Edge::Clamp)], ..create_seamless_settings() });
    assert!(codes[0].abs_diff(codes[63]) < 1100 && codes[0].abs_diff(codes[63 * 64]) > 16000);
}

#[test]
fn corrections_match_on_all_backends_at_any_size() {
    for (seed, (width, height)) in (0..).zip([(1, 1), (2, 70), (131, 3), (203, 77)]) {
        let layout = Layout::new(Channels::Rgba, [SampleType::U8, SampleType::U16][seed as usize % 2]);
        let image = create_random_image(&mut Rng::with_seed(seed), Size::new(width, height), layout);
        let mut settings =
            Settings { alpha: Some(Alpha::Mask), color_key: Some([0; 3].into()), ..create_seamless_settings() };
        (settings.shaping.levels, settings.shaping.lower_color) = (Some(Levels::AUTO), Some([85; 3].into()));
        assert_backend_parity(&image, &Settings { input: Kind::Height.into(), ..settings });
    }
}

#[test]
fn corrected_tiles_equal_joined_image() {
    let create_region =
        |left, top, size| create_image(size, RGB8, |x, y, channel| sample_hills(left + x, top + y, channel as u64));
    let tile_coords = [[0, 0], [1, 0], [2, 0], [0, 1], [1, 1], [2, 1]];
    let read_tile = |index: usize| {
        let [column, row] = tile_coords[index].map(|coord: i32| coord as u32);
        Ok(create_region(40 * column, 30 * row, Size::new(40, 30)))
    };
    let set = TileSet::new(&tile_coords, Some(0), read_tile).unwrap();
    let mut settings =
        Settings { color_key: "5a6450,9".parse().ok(), input: Kind::Height.into(), ..create_seamless_settings() };
    (settings.shaping.levels, settings.shaping.lower_color) = (Some(Levels::AUTO), Some([160; 3].into()));
    let joined = generate_on_cpu(&create_region(0, 0, set.size()), &settings);
    let compare_tile = |index: usize, maps: normalsmith::Maps| {
        let (actual, expected) = (maps.normal().view().unwrap(), joined.normal().view().unwrap());
        assert!((0..30).all(|y| actual.row(y) == expected.crop(set.rects()[index]).unwrap().row(y)), "{index}");
    };
    create_cpu_generator(Default::default())
        .generate_tiles(&set, &settings, &[0, 1, 2, 3, 4, 5], compare_tile)
        .unwrap();
}

#[test]
fn invalid_corrections_report_option() {
    let floats = create_terrain(8, 8, SampleType::F32);
    let lowered = Shaping { lower_color: Some(MAGENTA.into()), ..Shaping::default() };
    for (settings, option) in [
        (Settings { color_key: Some(MAGENTA.into()), ..Settings::default() }, "color-key"),
        (Settings { shaping: lowered, ..Settings::default() }, "lower-color"),
        (create_level_settings(Levels::Range([0.5, 0.5])), "levels"),
        (create_level_settings(Levels::Auto { max_gain: f64::NAN }), "levels"),
    ] {
        assert_eq!(expect_error(&floats, &settings).get_option(), Some(option));
    }
}
