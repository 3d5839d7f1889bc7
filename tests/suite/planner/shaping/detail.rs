use normalsmith::{Detail, Edge, Kernel, Map, SampleType, Settings, Shaping, Size, Storage};

use super::{create_settings, create_sprite, generate_height_codes, measure_max_error, read_masked_heights};
use crate::model::Field;
use crate::support::{EDGES, assert_backend_parity, create_grey, create_terrain, generate_on_cpu, sample_hills};

fn create_detail_settings([fine, medium, large]: [f64; 3], strength: f64, edge: [Edge; 2]) -> Settings {
    create_settings(Shaping { detail: Some(Detail { fine, medium, large }), ..Shaping::default() }, strength, edge)
}

fn equalise_heights(heights: &Field, [fine, medium, large]: [f64; 3]) -> Field {
    let [narrow, wide] = [256.0, 32.0].map(|ratio| heights.blur(heights.width as f64 / ratio));
    heights.map_coords(|x, y| {
        let (h, b1, b2) = (heights.sample(x, y), narrow.sample(x, y), wide.sample(x, y));
        fine * (h - b1) + medium * (b1 - b2) + large * b2
    })
}

#[test]
fn detail_matches_model_at_edges_and_holes() {
    let gains = [[0.5, 3.0, 8.0], [8.0, 0.0, 8.0], [1.0, 1.0, 0.0], [0.0, 8.0, 0.0]];
    for image in [create_terrain(200, 60, SampleType::U16), create_sprite(Size::new(170, 60), SampleType::U16)] {
        for (gains, edge) in gains.into_iter().zip(EDGES.map(|edge| [edge; 2])) {
            let expected =
                equalise_heights(&read_masked_heights(&image, edge), gains).compute_normals(Kernel::Scharr, 6.0);
            let error = measure_max_error(&image, &create_detail_settings(gains, 6.0, edge), &expected);
            assert!(error <= 128, "{error} for {gains:?} {edge:?}");
        }
    }
}

#[test]
fn equal_gains_match_scaled_strength() {
    let (image, edge) = (create_terrain(200, 60, SampleType::U16), [Edge::Extend; 2]);
    for gain in [0.3, 1.0, 8.0] {
        let expected = read_masked_heights(&image, edge).compute_normals(Kernel::Scharr, 12.0 * gain);
        assert!(measure_max_error(&image, &create_detail_settings([gain; 3], 12.0, edge), &expected) <= 1, "{gain}");
    }
}

#[test]
fn packed_height_range_follows_large_gain() {
    let (edge, flat_image) = ([Edge::Extend; 2], create_grey(Size::new(300, 9), SampleType::U16, |_, _| 0.2));
    for (gains, expected) in [([2.0, 3.0, 1.0], 13107), ([1.0, 1.0, 0.0], 32768), ([8.0; 3], 13107), ([0.5; 3], 6554)] {
        let heights = generate_height_codes(&flat_image, &create_detail_settings(gains, 6.0, edge));
        assert!(heights.iter().all(|code| code.abs_diff(expected) <= 1), "{} for {gains:?}", heights[0]);
    }
}

#[test]
fn detail_preserves_float_height_units() {
    let (image, edge) = (
        create_grey(Size::new(200, 40), SampleType::F32, |x, y| 300.0 + 50.0 * sample_hills(x, y, 0)),
        [Edge::Wrap; 2],
    );
    let storage = Storage { floats: true, ..Storage::default() };
    let maps = generate_on_cpu(
        &image,
        &Settings { maps: vec![Map::Height], storage, ..create_detail_settings([3.0, 1.0, 2.0], 1.0, edge) },
    );
    let actual: Vec<f32> = bytemuck::pod_collect_to_vec(maps.get(Map::Height).unwrap().bytes());
    let expected = equalise_heights(&read_masked_heights(&image, edge), [3.0, 1.0, 2.0]).values;
    assert!(actual.iter().zip(expected).all(|(&actual, expected)| (f64::from(actual) - expected).abs() < 0.1));
}

#[test]
fn detail_blur_may_exceed_max_blur() {
    let sample_wave = |x: u32| (f64::from(x) * std::f64::consts::TAU / 4608.0).sin();
    let (image, edge) =
        (create_grey(Size::new(9216, 1), SampleType::U16, |x, _| 0.5 + 0.5 * sample_wave(x)), [Edge::Wrap; 2]);
    let damping = (-0.5 * (std::f64::consts::TAU * 288.0 / 4608.0).powi(2)).exp();
    let expected = read_masked_heights(&image, edge)
        .map_coords(|x, _| 0.5 * damping * sample_wave(x as u32))
        .compute_normals(Kernel::Scharr, 100.0);
    assert!(measure_max_error(&image, &create_detail_settings([0.0, 0.0, 1.0], 100.0, edge), &expected) <= 8);
    assert_backend_parity(
        &create_terrain(1100, 9, SampleType::U8),
        &create_detail_settings([1.0, 2.0, 3.0], 6.0, [Edge::Extend; 2]),
    );
}
