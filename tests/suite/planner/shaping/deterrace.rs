use normalsmith::{Edge, Kernel, SampleType, Settings, Shaping, Size, Step};

use super::{create_settings, create_sprite, generate_height_codes, measure_max_error, read_masked_heights};
use crate::model::Field;
use crate::support::{EDGES, compute_max_difference, create_grey, generate_on_cpu, read_codes};

fn create_deterrace_settings(step: Step, strength: f64, edge: [Edge; 2]) -> Settings {
    create_settings(Shaping { deterrace: Some(step), ..Shaping::default() }, strength, edge)
}

fn deterrace_heights(original: &Field, step: f64) -> Field {
    let (cubic, linear) = ([-1.0, 4.0, 10.0, 4.0, -1.0], [0.0, 4.0, 8.0, 4.0, 0.0]);
    let iterations = [(4, cubic), (8, cubic), (16, cubic), (4, cubic), (2, linear), (1, linear)];
    let passes = iterations.into_iter().flat_map(|(stride, weights)| [([0, stride], weights), ([stride, 0], weights)]);
    passes.fold(original.clone(), |heights, ([dx, dy], weights)| {
        heights.map_coords(|x, y| {
            let taps = (-2..=2).zip(weights).filter(|tap| tap.1 != 0.0);
            let residual = taps.map(|(i, weight)| weight / 16.0 * heights.sample(x + i * dx, y + i * dy)).sum::<f64>()
                - heights.sample(x, y);
            if residual.is_nan() {
                return heights.sample(x, y);
            }
            let rise =
                |i: i64| (heights.sample(x + i * dx, y + i * dy) - heights.sample(x, y)) / (2 * (dx + dy)) as f64;
            let curvature = if weights == cubic { (rise(2) + rise(-2)).abs() } else { 0.0 };
            let moved = heights.sample(x, y)
                + residual.abs().min(step / 2.0 - residual.abs() - curvature).max(0.0).copysign(residual);
            moved.clamp(original.sample(x, y) - step / 2.0, original.sample(x, y) + step / 2.0)
        })
    })
}

/// Smooth terrain that spans 18 8-bit codes.
fn sample_gentle_terrain(x: u32, y: u32) -> f64 {
    let (x, y) = (f64::from(x), f64::from(y));
    (100.0 + 5.0 * (x / 30.0).sin() * (y / 40.0).cos() + x / 20.0) / 255.0
}

#[test]
fn deterrace_matches_model_at_edges_and_holes() {
    let size = Size::new(90, 70);
    for (image, step) in
        [(create_grey(size, SampleType::U8, sample_gentle_terrain), 1.0), (create_sprite(size, SampleType::U8), 20.0)]
    {
        for edge in EDGES.map(|edge| [edge; 2]) {
            let expected = deterrace_heights(&read_masked_heights(&image, edge), step / 255.0)
                .compute_normals(Kernel::Scharr, 100.0);
            let error =
                measure_max_error(&image, &create_deterrace_settings(Step::Stored(step), 100.0, edge), &expected);
            assert!(error <= 4, "{error} for {edge:?}");
        }
    }
}

#[test]
fn deterrace_reduces_8_bit_error_tenfold() {
    let (size, edge) = (Size::new(200, 160), [Edge::Extend; 2]);
    let generate_normals = |sample, settings: &Settings| {
        read_codes(generate_on_cpu(&create_grey(size, sample, sample_gentle_terrain), settings).normal(), 0)
    };
    let plain = create_settings(Shaping::default(), 255.0, edge);
    let expected = generate_normals(SampleType::U16, &plain);
    let sum_errors =
        |actual: Vec<u16>| actual.iter().zip(&expected).map(|(a, b)| u64::from(a.abs_diff(*b))).sum::<u64>();
    let deterraced_error =
        sum_errors(generate_normals(SampleType::U8, &create_deterrace_settings(Step::OneCode, 255.0, edge)));
    let terraced_error = sum_errors(generate_normals(SampleType::U8, &plain));
    assert!(10 * deterraced_error < terraced_error, "{deterraced_error} against {terraced_error}");
}

#[test]
fn deterrace_displaces_at_most_half_a_step() {
    let (image, edge) = (create_sprite(Size::new(90, 70), SampleType::U8), [Edge::Extend; 2]);
    let original = generate_height_codes(&image, &create_settings(Shaping::default(), 6.0, edge));
    let moved = compute_max_difference(
        &generate_height_codes(&image, &create_deterrace_settings(Step::OneCode, 6.0, edge)),
        &original,
    );
    assert_eq!(moved, 257 / 2);
}

#[test]
fn deterrace_smooths_steps_and_preserves_discontinuities() {
    let sample_stairs = |x: u32| f64::from(x / 8 + if x >= 128 { 40 } else { 0 });
    for (sample, level, step) in [
        (SampleType::U8, 1.0 / 255.0, Step::OneCode),
        (SampleType::U16, 1.0 / 255.0, Step::Stored(257.0)),
        (SampleType::I16, 1.0, Step::OneCode),
        (SampleType::F32, 0.25, Step::Stored(0.25)),
    ] {
        let image = create_grey(Size::new(256, 3), sample, |x, _| level * sample_stairs(x));
        let normals = read_codes(
            generate_on_cpu(&image, &create_deterrace_settings(step, 0.8 / level, [Edge::Extend; 2])).normal(),
            0,
        );
        // In 8-bit codes, where a slope of 0.1 is 114.8.
        let get_red = |x: usize| f64::from(normals[3 * x]) / 257.0;
        assert!((24..104).chain(152..232).all(|x| (get_red(x) - 114.8).abs() < 1.75), "{sample:?}");
        assert!(get_red(127).max(get_red(128)) < 1.0 && get_red(125).min(get_red(130)) > 90.0, "{sample:?}");
    }
}
