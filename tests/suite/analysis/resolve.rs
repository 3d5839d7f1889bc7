//! The settings that a job resolves from its input, and those that it rejects.

use std::f64::consts::TAU;

use fastrand::Rng;
use normalsmith::{
    Alpha, Channel, Channels, Edge, Image, Layout, Length, Options, SampleType, Settings, Size, Swizzle,
};

use crate::support::{
    compute_max_difference, create_cpu_generator, create_grey, create_image, create_terrain, generate_on_cpu,
    read_codes, sample_hills,
};

fn detect_edges(image: &Image) -> [Edge; 2] {
    generate_on_cpu(image, &Settings::default()).resolved.edge
}

fn create_rgba_image(alpha: impl Fn(u32, u32) -> f64, value: impl Fn(u32, u32) -> f64) -> Image {
    create_image(Size::new(48, 48), Layout::new(Channels::Rgba, SampleType::U8), |x, y, channel| {
        if channel == 3 { alpha(x, y) } else { value(x, y) }
    })
}

#[test]
fn auto_edge_wraps_only_seamless_axes() {
    let sample_wave = |coord: u32, cross_coord: u32| {
        0.2 + 0.15 * (f64::from(coord) * TAU / 32.0).sin() + f64::from(cross_coord) / 600.0
    };
    assert_eq!(detect_edges(&create_grey(Size::new(96, 300), SampleType::U8, sample_wave)), [Edge::Wrap, Edge::Extend]);
    assert_eq!(
        detect_edges(&create_grey(Size::new(300, 96), SampleType::F32, |x, y| sample_wave(y, x))),
        [Edge::Extend, Edge::Wrap]
    );
}

#[test]
fn auto_edge_extends_a_ramp_with_an_interior_wall() {
    let sample_height = |x: u32, _| f64::from(x) / 400.0 + if (30..33).contains(&x) { 0.5 } else { 0.0 };
    assert_eq!(detect_edges(&create_grey(Size::new(64, 64), SampleType::U16, sample_height))[0], Edge::Extend);
}

#[test]
fn auto_edge_wraps_a_pattern_with_an_edge_on_the_seam() {
    for side in [32, 48, 64] {
        let checkerboard =
            create_grey(Size::new(side * 2, 96), SampleType::U8, |x, y| f64::from((x / 16 + y / 16) % 2));
        assert_eq!(detect_edges(&checkerboard), [Edge::Wrap; 2], "{side}");
    }
}

#[test]
fn auto_edge_separates_crops_from_shifted_textures() {
    const SIDE: u32 = 192;
    let (mut rng, mut wrap_counts) = (Rng::with_seed(3), [0; 2]);
    for _ in 0..20 {
        let waves: Vec<[f64; 3]> =
            (0..24).map(|_| [f64::from(rng.i32(-24..25)), f64::from(rng.i32(-24..25)), rng.f64()]).collect();
        let sample_texture = |x: u32, y: u32| {
            let compute_phase =
                |[u, v, phase]: [f64; 3]| (u * f64::from(x) + v * f64::from(y)) / f64::from(SIDE) + phase;
            0.5 + waves.iter().map(|&wave| (compute_phase(wave) * TAU).sin()).sum::<f64>() / 30.0
        };
        let sizes = [Size::new(rng.u32(64..144), rng.u32(64..144)), Size::new(SIDE, SIDE)];
        for (size, count) in sizes.into_iter().zip(&mut wrap_counts) {
            let edges = detect_edges(&create_grey(size, SampleType::U8, sample_texture));
            *count += edges.iter().filter(|&&edge| edge == Edge::Wrap).count();
        }
    }
    assert!(wrap_counts[0] <= 2 && wrap_counts[1] == 40, "{wrap_counts:?}");
}

#[test]
fn soft_or_translucent_sprite_has_no_slope_at_its_outline() {
    let alpha_profiles: [fn(f64) -> f64; 4] = [
        |radius| if radius < 15.0 { 254.0 / 255.0 } else { 0.0 },
        |radius| if radius < 15.0 { 0.4 } else { 0.0 },
        |radius| ((23.0 - radius) / 20.0).clamp(0.0, 1.0),
        |radius| ((30.0 - radius) / 28.0).clamp(0.0, 1.0),
    ];
    for (index, profile) in alpha_profiles.into_iter().enumerate() {
        let alpha =
            |x: u32, y: u32| (profile((f64::from(x) - 24.0).hypot(f64::from(y) - 24.0)) * 255.0).floor() / 255.0;
        let sprite = create_rgba_image(alpha, |x, y| if alpha(x, y) > 0.0 { 0.8 } else { 0.0 });
        let maps = generate_on_cpu(&sprite, &Settings::default());
        assert!(maps.normal().bytes().chunks(4).all(|texel| texel[..3] == [128, 128, 255]), "profile {index}");
    }
}

#[test]
fn masked_texels_do_not_affect_a_flat_sprite() {
    let is_opaque = |x: u32, y: u32| (f64::from(x) - 24.0).hypot(f64::from(y) - 24.0) < 15.0;
    let sprite = create_rgba_image(
        |x, y| is_opaque(x, y).into(),
        |x, y| if is_opaque(x, y) { 0.35 } else { sample_hills(x, y, 0) },
    );
    for sigma in [0.0, 2.0, 9.0, 60.0] {
        let maps =
            generate_on_cpu(&sprite, &Settings { blur: sigma.into(), strength: 100.0.into(), ..Settings::default() });
        assert_eq!((maps.resolved.alpha, maps.resolved.swizzle), (Alpha::Mask, Swizzle::XYZA));
        for (index, texel) in (0..).zip(read_codes(maps.normal(), 0).chunks(4)) {
            assert_eq!(texel, [128, 128, 255, 255 * u16::from(is_opaque(index % 48, index / 48))], "{sigma}");
        }
    }
}

#[test]
fn data_alpha_creates_no_holes() {
    let settings = Settings { swizzle: Some(Swizzle::XYZ), ..Settings::default() };
    let expected = generate_on_cpu(&create_terrain(48, 48, SampleType::U8), &settings).textures;
    let sample_highlights =
        |x: u32, y: u32| if (x * 7 + y * 13).is_multiple_of(5) { sample_hills(x, y, 3) } else { 0.0 };
    for alpha in [|_, _| 0.0, |x, y| (sample_hills(x, y, 3) * 8.0).floor() / 7.0, sample_highlights] {
        assert!(
            generate_on_cpu(&create_rgba_image(alpha, |x, y| sample_hills(x, y, 0)), &settings).textures == expected
        );
    }
    let opaque = create_rgba_image(|_, _| 1.0, |x, y| sample_hills(x, y, 0));
    assert!(generate_on_cpu(&opaque, &Settings::default()).textures == expected);
}

#[test]
fn constant_or_nodata_float_image_gives_flat_normals() {
    for value in [0.0, -812.5, 1e30, 1e-42, f64::NAN, f64::NEG_INFINITY] {
        let maps = generate_on_cpu(
            &create_grey(Size::new(9, 5), SampleType::F32, |_, _| value),
            &Settings { blur: 1.0.into(), ..Settings::default() },
        );
        assert!(maps.normal().bytes().chunks(3).all(|texel| texel == [128, 128, 255]), "{value}");
    }
}

#[test]
fn generate_reports_the_option_that_does_not_fit_the_image() {
    let cases = [
        ("channel", Settings { channel: Channel::Alpha, ..Settings::default() }),
        ("blur", Settings { blur: Length::Percent(90.0), ..Settings::default() }),
        ("strength", Settings { strength: f64::NAN.into(), ..Settings::default() }),
        ("cells", Settings { cells: Some(Size::new(7, 2)), ..Settings::default() }),
        ("cells", Settings { cells: Some(Size::new(0, 0)), ..Settings::default() }),
    ];
    for (option, settings) in cases {
        let error = create_cpu_generator(Options::default())
            .generate(&create_terrain(300, 2, SampleType::U8), &settings)
            .unwrap_err();
        assert_eq!(error.get_option(), Some(option), "{error}");
    }
}

#[test]
fn outlier_preserves_precision_of_other_heights() {
    let create_with_corner = |corner: f64| {
        create_grey(Size::new(40, 40), SampleType::F32, |x, y| if x + y == 0 { corner } else { sample_hills(x, y, 0) })
    };
    for (corner, range) in [(-999_999.0, None), (1e20, None), (-9998.0, Some([0.0, 1.0])), (1e10, Some([0.0, 1.0]))] {
        let settings = Settings { range, edge: [Some(Edge::Clamp); 2], ..Settings::default() };
        let [without_outlier, with_outlier] =
            [0.5, corner].map(|corner| generate_on_cpu(&create_with_corner(corner), &settings));
        assert_eq!(with_outlier.resolved.range, without_outlier.resolved.range);
        let [without_outlier, with_outlier] = [without_outlier, with_outlier].map(|maps| read_codes(maps.normal(), 0));
        assert!(compute_max_difference(&with_outlier[3 * 80..], &without_outlier[3 * 80..]) <= 1, "{corner}");
        assert_eq!(with_outlier[3 + 2], 128, "expected a vertical slope next to {corner}");
    }
    let low_strength = Settings { strength: 1e-5.into(), edge: [Some(Edge::Clamp); 2], ..Settings::default() };
    // A slope of 13/32 along x and 3/32 along y.
    assert_eq!(generate_on_cpu(&create_with_corner(1e5), &low_strength).normal().bytes()[3..6], [175, 116, 245]);
    assert_eq!(generate_on_cpu(&create_with_corner(-9998.0), &Settings::default()).resolved.range.unwrap()[0], -9998.0);
}
