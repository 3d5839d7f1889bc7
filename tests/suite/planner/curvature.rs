//! The curvature map: accuracy against float64, holes, normal map inputs and backend parity.

use fastrand::Rng;
use normalsmith::{
    Channels, Curvature, Depth, Edge, Green, Image, Kernel, Kind, Layout, Map, SampleType, Settings, Size, Storage,
};

use crate::model::Field;
use crate::support::{
    EDGES, assert_backend_parity, compute_max_difference, create_grey, create_image, create_random_image,
    create_terrain, generate_on_cpu, read_codes, sample_hills,
};

const STRENGTH: f64 = 20.0;

fn create_settings(edge: Edge, radius: f64, gain: f64) -> Settings {
    Settings {
        maps: vec![Map::Curvature],
        edge: [Some(edge); 2],
        strength: STRENGTH.into(),
        curvature: Curvature { radius: radius.into(), gain },
        storage: Storage { depth: Some(Depth::Sixteen), ..Storage::default() },
        ..Settings::default()
    }
}

fn generate_codes(image: &Image, settings: &Settings) -> Vec<u16> {
    read_codes(generate_on_cpu(image, settings).get(Map::Curvature).unwrap(), 0)
}

/// The 16-bit codes of the curvature of `heights`, in which NaN is a hole.
fn compute_curvature(heights: &Field, radius: f64, gain: f64) -> Vec<u16> {
    let normals = heights.compute_normals(Kernel::Scharr, STRENGTH);
    let edge = heights.edge.map(|edge| if edge == Edge::Extend { Edge::Clamp } else { edge });
    let [normal_x, normal_y] = [0, 1].map(|axis| {
        let values = normals.iter().zip(&heights.values).map(|(normal, height)| normal[axis] + 0.0 * height);
        Field { values: values.collect(), edge, ..*heights }.blur(radius)
    });
    let compute_code = |(x, y)| {
        let sample_tap = |field: &Field, dx, dy| {
            let value = field.sample(x + dx, y + dy);
            if value.is_nan() { field.sample(x, y) } else { value }
        };
        let difference = sample_tap(&normal_x, 1, 0) - sample_tap(&normal_x, -1, 0) + sample_tap(&normal_y, 0, -1)
            - sample_tap(&normal_y, 0, 1);
        let divergence = if heights.sample(x, y).is_nan() { 0.0 } else { difference / 2.0 };
        ((0.5 + gain * divergence).clamp(0.0, 1.0) * 65535.0).round() as u16
    };
    heights.iter_coords().map(compute_code).collect()
}

#[test]
fn curvature_matches_model() {
    let image = create_terrain(45, 30, SampleType::U16);
    // Without a blur only rounding remains. A blur is truncated, and is within a quarter of an 8-bit code.
    for (radius, gain, max_error) in [(0.0, 2.0, 2), (0.0, 0.1, 1), (1.0, 2.0, 64), (6.0, 8.0, 257)] {
        for edge in EDGES {
            let expected = compute_curvature(&Field::from_image(&image, [edge; 2]), radius, gain);
            let error =
                compute_max_difference(&generate_codes(&image, &create_settings(edge, radius, gain)), &expected);
            assert!(error <= max_error, "error={error} with {edge:?}, radius={radius}, gain={gain}");
        }
    }
}

#[test]
fn curvature_excludes_holes() {
    let image = create_grey(Size::new(40, 30), SampleType::F32, |x, y| {
        if x.abs_diff(20).pow(2) + y.abs_diff(15).pow(2) < 40 { f64::NAN } else { sample_hills(x, y, 0) }
    });
    let expected = compute_curvature(&Field::from_image(&image, [Edge::Clamp; 2]), 1.0, 2.0);
    let actual = generate_codes(&image, &create_settings(Edge::Clamp, 1.0, 2.0));
    assert_eq!(actual[15 * 40 + 20], 32768);
    assert!(compute_max_difference(&actual, &expected) <= 128);
}

#[test]
fn planar_surface_is_mid_grey_at_any_gain() {
    let ramp = create_grey(Size::new(24, 16), SampleType::U8, |x, y| f64::from(3 * x + y) / 255.0);
    for gain in [0.0, 2.0, 1e6] {
        let settings = Settings { storage: Storage::default(), ..create_settings(Edge::Extend, 1.0, gain) };
        assert!(generate_codes(&ramp, &settings).iter().all(|&code| code == 128), "gain={gain}");
    }
}

#[test]
fn dome_is_bright_from_heights_and_from_either_green() {
    let size = Size::new(33, 33);
    let dome = create_grey(size, SampleType::U16, |x, y| {
        1.0 - f64::from(x.abs_diff(16).pow(2) + y.abs_diff(16).pow(2)) / 512.0
    });
    let settings = create_settings(Edge::Clamp, 1.0, 2.0);
    let expected = generate_codes(&dome, &settings);
    assert!(expected[16 * 33 + 16] > 50000);
    for green in [Green::Up, Green::Down] {
        assert_eq!(generate_codes(&dome, &Settings { green, flip_x: true, ..settings.clone() }), expected);
        let maps = generate_on_cpu(&dome, &Settings { maps: vec![Map::Normal], green, ..settings.clone() });
        let codes = read_codes(maps.get(Map::Normal).unwrap(), 0);
        let mut settings = Settings { input: Kind::Normal.into(), ..settings.clone() };
        settings.input.green = Some(green);
        let actual = generate_codes(&Image::new(size, Channels::Rgb, codes).unwrap(), &settings);
        assert!(compute_max_difference(&actual, &expected) <= 8, "{green:?}");
    }
}

#[test]
fn padding_of_a_normal_map_adds_no_curvature() {
    let image = create_image(Size::new(32, 32), Layout::new(Channels::Rgb, SampleType::U8), |x, _, channel| {
        if x < 12 { 0.0 } else { [0.8, 0.5, 0.9][channel] }
    });
    let settings =
        Settings { input: Kind::Normal.into(), storage: Storage::default(), ..create_settings(Edge::Clamp, 1.0, 2.0) };
    assert!(generate_codes(&image, &settings).iter().all(|&code| code == 128));
}

#[test]
fn curvature_matches_on_all_backends() {
    for (seed, radius, gain) in [(0, 1.0, 2.0), (1, 0.0, 1e6), (2, 7.0, 0.01)] {
        let rng = &mut Rng::with_seed(seed);
        let layout = Layout::new(Channels::Grey, [SampleType::U8, SampleType::F32, SampleType::U16][seed as usize]);
        let settings = create_settings(EDGES[seed as usize + 1], radius, gain);
        assert_backend_parity(&create_random_image(rng, Size::new(75, 21), layout), &settings);
    }
}
