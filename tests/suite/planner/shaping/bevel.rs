use normalsmith::{Edge, Kernel, Length, SampleType, Settings, Shaping, Size, Strength};

use super::{create_settings, create_sprite, generate_height_codes, measure_max_error, read_masked_heights};
use crate::model::{self, Field};
use crate::support::{EDGES, assert_backend_parity, create_terrain, generate_on_cpu};

const SIZE: Size = Size::new(101, 70);

fn create_bevel_settings(radius: f64, strength: f64, edge: [Edge; 2]) -> Settings {
    create_settings(Shaping { bevel: Some(radius.into()), ..Shaping::default() }, strength, edge)
}

fn compute_profile(radius: f64, distance: f64) -> f64 {
    (radius.powi(2) - (radius - distance).max(0.0).powi(2)).sqrt()
}

/// The bevel height in pixels, by brute-force search of all holes in the field and in a margin of its own size.
fn compute_bevel(heights: &Field, radius: f64) -> Field {
    let padded_coords =
        (-heights.height..2 * heights.height).flat_map(|y| (-heights.width..2 * heights.width).map(move |x| (x, y)));
    let holes: Vec<_> = padded_coords.filter(|&(x, y)| heights.sample(x, y).is_nan()).collect();
    heights.map_coords(|x, y| match holes.iter().map(|hole| (hole.0 - x).pow(2) + (hole.1 - y).pow(2)).min().unwrap() {
        0 => f64::NAN,
        square => compute_profile(radius, (square as f64).sqrt()),
    })
}

fn compute_bevelled_normals(heights: &Field, bevel_heights: &Field, strength: f64) -> Vec<[f64; 3]> {
    heights
        .map_coords(|x, y| strength * heights.sample(x, y) + bevel_heights.sample(x, y))
        .compute_normals(Kernel::Scharr, 1.0)
}

#[test]
fn bevel_profile_is_quarter_circle_of_euclidean_distance() {
    let image = create_sprite(SIZE, SampleType::U16);
    let cases = [(40.0, 6.0), (2.5, 0.0), (11.0, 30.0), (17.0, 1e-4), (0.4, 6.0), (0.0, 6.0), (9.0, 6.0), (64.5, 6.0)];
    for ((radius, strength), edge) in cases.into_iter().zip(EDGES.map(|edge| [edge; 2]).into_iter().cycle()) {
        let heights = read_masked_heights(&image, edge);
        let expected = compute_bevelled_normals(&heights, &compute_bevel(&heights, radius), strength);
        let error = measure_max_error(&image, &create_bevel_settings(radius, strength, edge), &expected);
        assert!(error <= 1, "{error} at radius {radius}");
    }
}

#[test]
fn bevel_with_max_radius_wraps_around_small_image() {
    let (image, edge) = (create_sprite(Size::new(30, 8), SampleType::U8), [Edge::Wrap; 2]);
    let (heights, settings) = (read_masked_heights(&image, edge), create_bevel_settings(Shaping::MAX_BEVEL, 6.0, edge));
    assert!(
        measure_max_error(
            &image,
            &settings,
            &compute_bevelled_normals(&heights, &compute_bevel(&heights, Shaping::MAX_BEVEL), 6.0)
        ) <= 4
    );
    assert_backend_parity(&image, &settings);
}

#[test]
fn bevel_shape_is_independent_of_axis_strengths() {
    let (image, edge) = (create_sprite(SIZE, SampleType::U8), [Edge::Clamp; 2]);
    let heights = read_masked_heights(&image, edge);
    let [x_normals, y_normals] =
        [0.0, 20.0].map(|strength| compute_bevelled_normals(&heights, &compute_bevel(&heights, 12.0), strength));
    let expected: Vec<_> =
        x_normals.iter().zip(y_normals).map(|(a, b)| model::normalise([a[0] / a[2], b[1] / b[2], 1.0])).collect();
    let strength = Strength::Axes([0.0, 20.0].map(Length::Pixels));
    assert!(
        measure_max_error(&image, &Settings { strength, ..create_bevel_settings(12.0, 0.0, edge) }, &expected) <= 1
    );
}

#[test]
fn bevel_blur_does_not_blur_source_heights() {
    let (image, edge) = (create_sprite(SIZE, SampleType::U8), [Edge::Mirror; 2]);
    let (heights, mut settings) = (read_masked_heights(&image, edge), create_bevel_settings(12.0, 6.0, edge));
    settings.shaping.bevel_blur = 1.5.into();
    assert!(
        measure_max_error(
            &image,
            &settings,
            &compute_bevelled_normals(&heights, &compute_bevel(&heights, 12.0).blur(1.5), 6.0)
        ) <= 64
    );
}

#[test]
fn packed_height_includes_bevel() {
    let (image, edge) = (create_sprite(SIZE, SampleType::U16), [Edge::Clamp; 2]);
    let heights = read_masked_heights(&image, edge);
    let (bevel_heights, actual) =
        (compute_bevel(&heights, 10.0), generate_height_codes(&image, &create_bevel_settings(10.0, 6.0, edge)));
    for ((x, y), code) in heights.iter_coords().zip(actual) {
        let expected = (6.0 * heights.sample(x, y) + bevel_heights.sample(x, y)) / 16.0 * 65535.0;
        assert!(code.abs_diff(expected.round() as u16) <= 1, "{code} at {x},{y}");
    }
    let settings = create_bevel_settings(10.0, 6.0, edge);
    let [low, high] = generate_on_cpu(&image, &settings).resolved.compute_shaped_range(&settings).unwrap();
    assert!(low == 0.0 && (high - 16.0 / 6.0).abs() < 1e-6, "{low} to {high}");
}

#[test]
fn bevel_border_treats_border_as_outline() {
    let (image, edge) = (create_terrain(50, 37, SampleType::U8), [Edge::Mirror; 2]);
    let (heights, mut settings) = (read_masked_heights(&image, edge), create_bevel_settings(15.0, 6.0, edge));
    settings.shaping.bevel_border = true;
    let bevel_heights =
        heights.map_coords(|x, y| compute_profile(15.0, (x + 1).min(50 - x).min(y + 1).min(37 - y) as f64));
    assert!(measure_max_error(&image, &settings, &compute_bevelled_normals(&heights, &bevel_heights, 6.0)) <= 1);
}

#[test]
fn bevel_has_no_effect_without_holes() {
    let (image, edge) = (create_terrain(40, 30, SampleType::U8), [Edge::Extend; 2]);
    let plain = generate_on_cpu(&image, &create_settings(Shaping::default(), 6.0, edge));
    assert!(generate_on_cpu(&image, &create_bevel_settings(8.0, 6.0, edge)).textures == plain.textures);
}
