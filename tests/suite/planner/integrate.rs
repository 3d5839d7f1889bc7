//! Heights that are solved from a normal map.

use std::f64::consts::TAU;

use fastrand::Rng;
use normalsmith::{
    Channels, Depth, Detail, Edge, Faults, Green, Image, Input, Kernel, Kind, Layout, Map, Options, SampleType,
    Settings, Shaping, Size, Storage, Swizzle, TileSet,
};

use crate::model::{Field, normalise};
use crate::support::{
    assert_backend_parity, compute_max_difference, create_cpu_generator, create_grey, create_image, generate_on_cpu,
    read_codes,
};

const STRENGTH: f64 = 20.0;

/// Smooth heights from 0 to 1, which tile at `size`.
fn create_heights(size: Size) -> Image {
    create_grey(size, SampleType::U16, |x, y| {
        let [u, v] = [f64::from(x) / f64::from(size.width), f64::from(y) / f64::from(size.height)].map(|t| t * TAU);
        0.5 + 0.2 * (u + 1.0).sin() + 0.15 * (2.0 * u - 3.0 * v).sin() + 0.1 * (5.0 * u + 4.0 * v).cos()
    })
}

/// The normal map of `heights`, with black padding where `is_padding`.
fn create_normal_map(heights: &Image, edge: Edge, sample: SampleType, is_padding: impl Fn(u32, u32) -> bool) -> Image {
    let (size, normals) =
        (heights.size(), Field::from_image(heights, [edge; 2]).compute_normals(Kernel::Scharr, STRENGTH));
    create_image(size, Layout::new(Channels::Rgb, sample), |x, y, channel| match is_padding(x, y) {
        true => 0.0,
        false => normals[(y * size.width + x) as usize][channel] / 2.0 + 0.5,
    })
}

fn create_settings(map: Map, edge: Edge) -> Settings {
    let input = Input {
        swizzle: Some(Swizzle::XYZ),
        green: Some(Green::Up),
        faults: Some(Faults::NONE),
        ..Kind::Normal.into()
    };
    Settings { maps: vec![map], input, edge: [Some(edge); 2], ..Settings::default() }
}

/// The solved heights in pixels.
fn solve_heights(normal_map: &Image, edge: Edge) -> Vec<f64> {
    let maps = generate_on_cpu(normal_map, &create_settings(Map::Height, edge));
    let (codes, relief) = (read_codes(maps.get(Map::Height).unwrap(), 0), maps.relief_pixels.unwrap());
    assert!(relief == 0.0 || codes.contains(&0) && codes.contains(&65535));
    codes.into_iter().map(|code| f64::from(code) / 65535.0 * relief).collect()
}

fn compute_std_dev(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let count = values.clone().count() as f64;
    let mean = values.clone().sum::<f64>() / count;
    (values.map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt()
}

/// The RMS error of the round trip outside the padding, relative to the strength.
fn measure_round_trip(heights: &Image, edge: Edge, sample: SampleType, is_padding: fn(u32, u32) -> bool) -> f64 {
    let (actual, width) =
        (solve_heights(&create_normal_map(heights, edge, sample, is_padding), edge), heights.size().width);
    let coords =
        (0..actual.len() as u32).map(|index| (index % width, index / width)).filter(|&(x, y)| !is_padding(x, y));
    compute_std_dev(
        coords.map(|(x, y)| actual[(y * width + x) as usize] / STRENGTH - f64::from(heights.view().texel(x, y)[0])),
    )
}

#[test]
fn round_trip_recovers_heights_at_any_size() {
    for size in [[64, 64], [129, 65], [250, 77], [97, 1], [1, 70]] {
        let heights = create_heights(size.into());
        for (edge, sample, max_error) in [
            (Edge::Wrap, SampleType::U16, 5e-4),
            (Edge::Extend, SampleType::U16, 1e-3),
            (Edge::Extend, SampleType::U8, 4e-3),
        ] {
            let error = measure_round_trip(&heights, edge, sample, |_, _| false);
            assert!(error < max_error, "{size:?} {edge} {sample:?}: {error}");
        }
    }
}

#[test]
fn round_trip_recovers_heights_around_padding() {
    let paddings: [fn(u32, u32) -> bool; 3] = [
        |x, y| x.abs_diff(70).pow(2) + y.abs_diff(50).pow(2) < 900,
        |x, y| x.abs_diff(70).pow(2) + y.abs_diff(50).pow(2) > 2000,
        |x, y| (x * 7 + y * 13) % 47 == 0 && x % 3 == 1,
    ];
    for (index, is_padding) in paddings.into_iter().enumerate() {
        let error = measure_round_trip(&create_heights(Size::new(150, 110)), Edge::Extend, SampleType::U16, is_padding);
        assert!(error < 3e-3, "padding {index}: {error}");
    }
}

#[test]
fn constant_slope_is_a_ramp_unless_it_wraps_and_flat_stays_flat() {
    let create_constant = |sample, normal: [f64; 3]| {
        create_image(Size::new(200, 9), Layout::new(Channels::Rgb, sample), |_, _, channel| normal[channel] / 2.0 + 0.5)
    };
    let tilted = create_constant(SampleType::U16, normalise([-0.5, 0.0, 1.0]));
    assert!((solve_heights(&tilted, Edge::Extend)[199] - 99.5).abs() < 0.02);
    assert!(compute_std_dev(solve_heights(&tilted, Edge::Wrap).into_iter()) < 1e-3);
    for sample in [SampleType::U8, SampleType::U16] {
        assert!(
            solve_heights(&create_constant(sample, [0.0, 0.0, 1.0]), Edge::Extend).iter().all(|&height| height == 0.0)
        );
    }
}

#[test]
fn curl_does_not_change_the_heights() {
    // The rotated gradient of any periodic field is orthogonal to every gradient.
    let size = Size::new(96, 80);
    let heights = create_heights(size);
    let normals = Field::from_image(&heights, [Edge::Wrap; 2]).compute_normals(Kernel::Scharr, STRENGTH);
    let image = create_image(size, Layout::new(Channels::Rgb, SampleType::U16), |x, y, channel| {
        let get_slopes = |x: u32, y: u32| {
            let [nx, ny, nz] = normals[(y % size.height * size.width + x % size.width) as usize];
            [nx / nz, ny / nz]
        };
        let ([p, q], [other_p, other_q]) = (get_slopes(x, y), get_slopes(x + 31, y + 17));
        normalise([p - 0.3 * other_q, q + 0.3 * other_p, 1.0])[channel] / 2.0 + 0.5
    });
    let expected = solve_heights(&create_normal_map(&heights, Edge::Wrap, SampleType::U16, |_, _| false), Edge::Wrap);
    let actual = solve_heights(&image, Edge::Wrap);
    let error = compute_std_dev(actual.iter().zip(&expected).map(|(a, b)| (a - b) / STRENGTH));
    assert!(error < 5e-3, "{error}");
}

#[test]
fn other_maps_and_shaping_follow_the_solved_heights() {
    let heights = create_heights(Size::new(128, 96));
    let normal_map = create_normal_map(&heights, Edge::Wrap, SampleType::U16, |_, _| false);
    let detail = Shaping { detail: Some(Detail { fine: 1.0, medium: 2.0, large: 0.5 }), ..Shaping::default() };
    let storage = Storage { depth: Some(Depth::Eight), ..Storage::default() };
    let cases = [
        create_settings(Map::Occlusion, Edge::Wrap),
        Settings { blur: 3.0.into(), ..create_settings(Map::Normal, Edge::Wrap) },
        Settings { invert: true, ..create_settings(Map::Normal, Edge::Wrap) },
        Settings { shaping: detail, ..create_settings(Map::Normal, Edge::Wrap) },
    ];
    for (index, settings) in cases.into_iter().enumerate() {
        let settings = Settings { strength: STRENGTH.into(), storage, ..settings };
        let [actual, expected] = [(&normal_map, settings.input), (&heights, Input::default())].map(|(image, input)| {
            read_codes(&generate_on_cpu(image, &Settings { input, ..settings.clone() }).textures[0].1, 0)
        });
        let error = compute_max_difference(&actual, &expected);
        assert!(error <= 4, "case {index}: {error}");
    }
}

#[test]
fn tile_set_is_solved_as_one_surface() {
    let image = create_normal_map(&create_heights(Size::new(80, 33)), Edge::Extend, SampleType::U8, |_, _| false);
    let read_tile = |index: usize| {
        Ok(create_image(Size::new(40, 33), image.layout(), |x, y, channel| {
            image.view().texel(40 * index as u32 + x, y)[channel].into()
        }))
    };
    let (set, settings) =
        (TileSet::new(&[[0, 0], [1, 0]], Some(0), read_tile).unwrap(), create_settings(Map::Height, Edge::Extend));
    let expected = generate_on_cpu(&image, &settings);
    let expected_codes = read_codes(&expected.textures[0].1, 0);
    let verify_tile = |index: usize, maps: normalsmith::Maps| {
        let columns: Vec<u16> = expected_codes.chunks(40).skip(index).step_by(2).flatten().copied().collect();
        assert!(read_codes(&maps.textures[0].1, 0) == columns && maps.relief_pixels == expected.relief_pixels);
    };
    create_cpu_generator(Options::default()).generate_tiles(&set, &settings, &[0, 1], verify_tile).unwrap();
}

#[test]
fn solver_matches_on_every_backend() {
    let mut rng = Rng::with_seed(9);
    for (size, edge) in [([131, 90], Edge::Wrap), ([33, 70], Edge::Extend), ([1, 1], Edge::Clamp)] {
        let noise = create_image(size.into(), Layout::new(Channels::Rgb, SampleType::U8), |_, _, _| rng.f64());
        assert_backend_parity(
            &noise,
            &Settings { maps: vec![Map::Height, Map::Cavity], ..create_settings(Map::Height, edge) },
        );
    }
}
