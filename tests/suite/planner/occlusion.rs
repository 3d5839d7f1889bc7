//! Ambient occlusion: accuracy against an exhaustive float64 search and analytic values, and backend parity.

use std::f64::consts::PI;

use normalsmith::{Depth, Edge, Image, Map, Occlusion, Options, SampleType, Settings, Size, Storage, Strength};

use crate::model::Field;
use crate::support::{
    EDGES, assert_backend_parity, create_cpu_generator, create_grey, create_terrain, generate_on_cpu, read_codes,
    sample_hills,
};

/// One 8-bit code.
const CODE: f64 = 1.0 / 255.0;

/// `relief` is the height of white, in pixels.
fn create_settings(radius: f64, relief: f64, edge: Edge) -> Settings {
    Settings {
        maps: vec![Map::Occlusion],
        edge: [Some(edge); 2],
        strength: relief.into(),
        occlusion: Occlusion { radius: radius.into(), depth: Some(1.0), ..Occlusion::default() },
        storage: Storage { depth: Some(Depth::Sixteen), ..Storage::default() },
        ..Settings::default()
    }
}

/// The map's values, from 0 to 1.
fn generate_occlusion(image: &Image, settings: &Settings) -> Vec<f64> {
    let codes = read_codes(&generate_on_cpu(image, settings).textures[0].1, 0);
    codes.into_iter().map(|code| f64::from(code) / 65535.0).collect()
}

/// The mean and the maximum absolute difference, in 8-bit codes.
fn measure_errors(actual: &[f64], expected: &[f64]) -> [f64; 2] {
    assert_eq!(actual.len(), expected.len());
    let errors = actual.iter().zip(expected).map(|(actual, expected)| (actual - expected).abs() / CODE);
    [errors.clone().sum::<f64>() / actual.len() as f64, errors.fold(0.0, f64::max)]
}

/// Heights from 0 to 1 with a round hole and some scattered ones.
fn create_holed_terrain(size: Size) -> Image {
    let is_hole =
        |x: u32, y: u32| x.abs_diff(30).pow(2) + y.abs_diff(20).pow(2) < 90 || (x * 7 + y * 3).is_multiple_of(41);
    create_grey(size, SampleType::F32, |x, y| if is_hole(x, y) { f64::NAN } else { sample_hills(x, y, 0) })
}

/// Ambient occlusion from 16 rays that are sampled at every step, each weighted by the angle of its sector.
fn compute_occlusion(heights: &Field, relief: f64, radius: f64) -> Field {
    let is_ray = |&(x, y): &(i32, i32)| x.abs().max(y.abs()) == 2;
    let mut rays: Vec<_> = (-2..=2).flat_map(|x| (-2..=2).map(move |y| (x, y))).filter(is_ray).collect();
    let compute_angle = |(x, y): (i32, i32)| f64::from(y).atan2(x.into());
    rays.sort_by(|&a, &b| compute_angle(a).total_cmp(&compute_angle(b)));
    heights.map_coords(|x, y| {
        let compute_visibility = |ray: usize| {
            let (dx, dy) = (f64::from(rays[ray].0) / 2.0, f64::from(rays[ray].1) / 2.0);
            let compute_tangent = |steps: f64| {
                let sample =
                    |round: fn(f64) -> f64| heights.sample(x + round(steps * dx) as i64, y + round(steps * dy) as i64);
                (sample(f64::floor).midpoint(sample(f64::ceil)) - heights.sample(x, y)) * relief
                    / (steps * dx.hypot(dy))
            };
            let max_tangent =
                (1..=(radius / dx.hypot(dy)) as i32).map(|steps| compute_tangent(steps.into())).fold(0.0, f64::max);
            let weight = (compute_angle(rays[(ray + 1) % 16]) - compute_angle(rays[(ray + 15) % 16]))
                .rem_euclid(2.0 * PI)
                / (4.0 * PI);
            weight * max_tangent.atan().cos().powi(2)
        };
        (0..16).map(compute_visibility).sum()
    })
}

#[test]
fn occlusion_matches_exhaustive_search() {
    let images = [create_terrain(50, 41, SampleType::U8), create_holed_terrain(Size::new(70, 50))];
    for (edge, image) in EDGES.into_iter().zip(images.iter().cycle()) {
        for (radius, relief, max_mean_error, max_error) in [
            (0.0, 20.0, 1e-6, 1e-6),
            (4.0, 20.0, 2.5, 40.0),
            (5.5, 6.0, 1.5, 30.0),
            (32.0, 24.0, 4.0, 30.0),
            (100.0, 80.0, 7.5, 75.0),
        ] {
            let actual = generate_occlusion(image, &create_settings(radius, relief, edge));
            let expected = compute_occlusion(&Field::from_image(image, [edge; 2]), relief, radius);
            let errors = measure_errors(&actual, &expected.values);
            assert!(errors[0] <= max_mean_error && errors[1] <= max_error, "{errors:?} for {edge}, radius={radius}");
        }
    }
}

#[test]
fn flat_surface_with_holes_is_exactly_white() {
    let get_height = |x: u32, y: u32| if x.abs_diff(20) < 9 || (x + 5 * y).is_multiple_of(7) { f64::NAN } else { 0.37 };
    let image = create_grey(Size::new(45, 33), SampleType::F32, get_height);
    for (edge, radius) in EDGES.into_iter().zip([3.0, 32.0, 100.0, 256.0]) {
        let values = generate_occlusion(&image, &create_settings(radius, 1e5, edge));
        assert!(values.iter().all(|&value| value == 1.0), "{edge}");
    }
}

/// Half of the directions on a plane of slope s are open, and the others average 1 / √(1 + s²).
#[test]
fn plane_occlusion_matches_analytic_integral() {
    for ([step_x, step_y], radius) in [([5, 0], 16.0), ([3, 4], 32.0), ([1, 7], 100.0), ([6, 2], 256.0)] {
        let size = Size::new(321, 323);
        let image = create_grey(size, SampleType::U16, |x, y| f64::from(step_x * x + step_y * y) / 65535.0);
        let actual = generate_occlusion(&image, &create_settings(radius, 65535.0 / 5.0, Edge::Extend));
        let slope = f64::from(step_x).hypot(step_y.into()) / 5.0;
        let [_, max_error] = measure_errors(&actual, &vec![0.5 + 0.5 / slope.hypot(1.0); actual.len()]);
        assert!(max_error < 0.5, "{max_error} for {step_x},{step_y}");
    }
}

/// The occlusion at the floor of a groove with wall slope s is 1 / √(1 + s²), for any orientation.
#[test]
fn groove_occlusion_matches_analytic_integral() {
    for ([step_x, step_y], aspect_ratio, radius) in
        [([1, 0], 1.0, 32.0), ([1, 1], 1.0, 200.0), ([1, 0], 1.6, 9.0), ([0, 1], 1.6, 9.0)]
    {
        let sample_depth =
            |x: u32, y: u32| f64::from((step_x * x + step_y * y).abs_diff(32 * (step_x + step_y))) / 255.0;
        let settings = Settings {
            strength: Strength::Axes([255.0.into(), (255.0 * aspect_ratio).into()]),
            ..create_settings(radius, 0.0, Edge::Clamp)
        };
        let image = create_grey(Size::new(65, 65), SampleType::U8, sample_depth);
        let floor = generate_occlusion(&image, &settings)[32 * 65 + 32];
        let slope = f64::from(step_x).hypot(f64::from(step_y) * aspect_ratio);
        assert!((floor - 1.0 / slope.hypot(1.0)).abs() < 6.0 * CODE, "{floor} for {step_x},{step_y} at {aspect_ratio}");
    }
}

#[test]
fn thin_ridge_darkens_every_texel_within_radius() {
    for (radius, degrees) in [(7.0, 0.0), (32.0, 13.0), (33.0, 90.0), (50.0, 45.0), (100.0, 122.0), (256.0, 77.0)] {
        let side = 2 * radius as u32 + 41;
        let (sine, cosine) = f64::to_radians(degrees).sin_cos();
        let centre = f64::from(side / 2);
        let get_distance = |x: u32, y: u32| ((f64::from(x) - centre) * cosine + (f64::from(y) - centre) * sine).abs();
        // The thinnest connected line.
        let half_width = sine.abs().max(cosine.abs()) / 2.0;
        let image =
            create_grey(Size::new(side, side), SampleType::U8, |x, y| f64::from(get_distance(x, y) <= half_width));
        let values = generate_occlusion(&image, &create_settings(radius, radius, Edge::Clamp));
        // Every texel of a band across the ridge.
        for (x, y) in (0..side).flat_map(|y| (0..side).map(move |x| (x, y))) {
            let offset_along_ridge = (f64::from(y) - centre) * cosine - (f64::from(x) - centre) * sine;
            let (distance, value) = (get_distance(x, y), values[(y * side + x) as usize]);
            if offset_along_ridge.abs() > 10.0 {
                continue;
            }
            let context = format!("value={value} at distance={distance}, radius={radius}, degrees={degrees}");
            if distance <= half_width || distance > 1.1 * radius + 6.0 {
                assert!(value > 1.0 - CODE, "{context}");
            } else if distance <= radius {
                assert!(value < 1.0 - CODE, "{context}");
            }
        }
    }
}

#[test]
fn top_of_cliff_is_white() {
    let is_top = |x: u32, y: u32| x.abs_diff(40).pow(2) + y.abs_diff(37).pow(2) < 500;
    let image = create_grey(Size::new(80, 80), SampleType::U8, |x, y| f64::from(is_top(x, y)));
    let values = generate_occlusion(&image, &create_settings(128.0, 60.0, Edge::Clamp));
    assert!((0..).zip(values).all(|(index, value)| !is_top(index % 80, index / 80) || value > 1.0 - CODE / 2.0));
}

/// The 7 rays that point at the cliff are blocked, however high it is, and the others are open.
#[test]
fn small_radius_leaves_base_of_cliff_half_open() {
    let image = create_grey(Size::new(20, 4), SampleType::U8, |x, _| f64::from(x >= 10));
    let value = generate_occlusion(&image, &create_settings(3.0, 5000.0, Edge::Clamp))[9];
    assert!((value - (1.0 - (PI - 0.5f64.atan()) / (2.0 * PI))).abs() < CODE, "{value}");
}

/// The repeated image has no border where the tiles meet, so its map is seamless there.
#[test]
fn wrapped_occlusion_matches_repeated_image() {
    for (width, height, max_error) in [(48, 32, 0.0), (45, 31, 4.0)] {
        let get_height = |x: u32, y: u32| {
            let [u, v] = [(x, width), (y, height)].map(|(i, side)| 2.0 * PI * f64::from(i % side) / f64::from(side));
            0.5 + 0.25 * (u + 1.0).sin() + 0.25 * (u + 2.0 * v).cos()
        };
        let [tile, repeated] = [1, 3].map(|count| {
            let image = create_grey(Size::new(count * width, count * height), SampleType::U16, get_height);
            generate_occlusion(&image, &create_settings(32.0, 24.0, Edge::Wrap))
        });
        let get_middle_value =
            |index| repeated[((index / width + height) * 3 * width + index % width + width) as usize];
        let errors = measure_errors(&tile, &(0..width * height).map(get_middle_value).collect::<Vec<_>>());
        assert!(errors[1] <= max_error, "{errors:?} for width={width}");
    }
}

#[test]
fn occlusion_blur_changes_only_occlusion() {
    let image = create_holed_terrain(Size::new(60, 45));
    let plain = Settings { maps: Map::ALL.to_vec(), ..create_settings(32.0, 30.0, Edge::Extend) };
    let occlusion = Occlusion { blur: 2.0.into(), ..plain.occlusion };
    let [actual, unblurred, blurred] =
        [Settings { occlusion, ..plain.clone() }, plain.clone(), Settings { blur: 2.0.into(), ..plain }]
            .map(|settings| generate_on_cpu(&image, &settings));
    for &map in Map::ALL {
        let expected = if map == Map::Occlusion { &blurred } else { &unblurred };
        assert!(actual.get(map).unwrap().bytes() == expected.get(map).unwrap().bytes(), "{map}");
    }
    assert!(actual.get(Map::Occlusion).unwrap().bytes() != unblurred.get(Map::Occlusion).unwrap().bytes());
}

#[test]
fn occlusion_is_independent_of_tile_size() {
    // Wider than two blocks of the CPU implementation.
    let image = create_holed_terrain(Size::new(1101, 37));
    let settings = create_settings(32.0, 40.0, Edge::Wrap);
    let tiled = create_cpu_generator(Options { tile_size: std::num::NonZero::new(75), ..Options::default() })
        .generate(&image, &settings);
    assert!(tiled.unwrap().textures[0].1.bytes() == generate_on_cpu(&image, &settings).textures[0].1.bytes());
}

#[test]
fn occlusion_has_backend_parity_at_every_depth() {
    for (edge, (radius, relief)) in EDGES.into_iter().zip([(2.5, 1e5), (37.3, 30.0), (100.0, 0.5), (256.0, 900.0)]) {
        // Each tile computes its whole margin, so a large radius takes a small image.
        let image = create_holed_terrain(if radius < 64.0 { Size::new(47, 33) } else { Size::new(11, 7) });
        let mut settings = create_settings(radius, relief, edge);
        settings.strength = Strength::Axes([relief.into(), (0.3 * relief).into()]);
        assert_backend_parity(&image, &settings);
    }
}
