//! The height layer: its scale, atlases, invalid layers and backend parity.

use normalsmith::{HeightLayer, InputError, Map, Rect};

use super::*;
use crate::support::{create_grey, expect_error};

const SIZE: Size = Size::new(64, 48);

/// Offsets of up to 20 pixels in each direction.
fn create_layer() -> Image {
    create_grey(SIZE, SampleType::U16, |x, y| (108.0 + 40.0 * sample_hills(x, y, 3)) / 255.0)
}

fn create_shaping(layer: Image) -> Shaping {
    Shaping { height_layer: Some(HeightLayer::new(layer).unwrap()), ..Shaping::default() }
}

#[test]
fn layer_equals_a_height_map_of_strength_255_on_a_flat_input() {
    let flat = create_grey(SIZE, SampleType::U8, |_, _| 0.3);
    let reference_settings = create_settings(Shaping::default(), 255.0, [Edge::Extend; 2]);
    let expected = read_codes(generate_on_cpu(&create_layer(), &reference_settings).normal(), 0);
    for strength in [[0.0; 2], [6.0; 2], [2.0, 90.0]] {
        let mut settings = create_settings(create_shaping(create_layer()), 0.0, [Edge::Extend; 2]);
        settings.strength = Strength::Axes(strength.map(Length::Pixels));
        let actual = read_codes(generate_on_cpu(&flat, &settings).normal(), 0);
        assert!(compute_max_difference(&actual, &expected) <= 3, "strength {strength:?}");
    }
}

#[test]
fn neutral_and_transparent_layers_keep_normals_and_heights() {
    let image = create_terrain(SIZE.width, SIZE.height, SampleType::U16);
    let plain_settings = create_settings(Shaping::default(), 20.0, [Edge::Wrap; 2]);
    let neutral = create_grey(SIZE, SampleType::U8, |_, _| 128.0 / 255.0);
    let transparent = create_image(SIZE, Layout::new(Channels::Rgba, SampleType::U8), |_, _, _| 0.0);
    for layer in [neutral, transparent] {
        let settings = Settings { shaping: create_shaping(layer), ..plain_settings.clone() };
        let [actual, expected] =
            [&settings, &plain_settings].map(|settings| read_codes(generate_on_cpu(&image, settings).normal(), 0));
        assert!(compute_max_difference(&actual, &expected) <= 3);
        let [actual, expected] = [&settings, &plain_settings].map(|settings| generate_height_codes(&image, settings));
        assert!(compute_max_difference(&actual, &expected) <= 1);
    }
}

#[test]
fn height_range_grows_by_the_extreme_offsets() {
    let layer = create_grey(SIZE, SampleType::U8, |x, _| [123.0, 128.0, 148.0][x as usize % 3] / 255.0);
    let settings = create_settings(create_shaping(layer), 10.0, [Edge::Clamp; 2]);
    let resolved = generate_on_cpu(&create_grey(SIZE, SampleType::U8, |_, _| 0.5), &settings).resolved;
    let [low, high] = resolved.compute_shaped_range(&settings).unwrap();
    assert!((low + 0.5).abs() < 1e-4 && (high - 3.0).abs() < 1e-4, "{low} to {high}");
}

#[test]
fn each_atlas_cell_takes_its_own_part_of_the_layer() {
    let (image, layer) = (create_terrain(SIZE.width, SIZE.height, SampleType::U8), create_layer());
    let settings = create_settings(create_shaping(layer.clone()), 6.0, [Edge::Clamp; 2]);
    let rect = Rect::new(32, 24, 32, 24);
    let crop = |image: &Image| {
        create_grey(rect.size, image.layout().sample, |x, y| image.view().texel(rect.x + x, rect.y + y)[0].into())
    };
    let cell = generate_on_cpu(&crop(&image), &Settings { shaping: create_shaping(crop(&layer)), ..settings.clone() });
    let settings = Settings { cells: Some(rect.size), ..settings };
    let atlas = generate_on_cpu(&image, &settings);
    let (actual, expected) = (atlas.normal().view().unwrap().crop(rect).unwrap(), cell.normal().view().unwrap());
    assert!((0..rect.size.height).all(|y| actual.row(y) == expected.row(y)));

    let settings = Settings { cells: Some(Size::new(30, 22)), cell_margin: 1, cell_spacing: 2, ..settings };
    assert_backend_parity(&image, &settings);
}

#[test]
fn invalid_layers_are_rejected() {
    let settings = create_settings(create_shaping(create_layer()), 6.0, [Edge::Clamp; 2]);
    let image = create_terrain(32, 24, SampleType::U8);
    for cells in [None, Some(Size::new(8, 8))] {
        let expected = InputError::HeightLayerSizeMismatch { size: SIZE, input_size: image.size() };
        assert_eq!(expect_error(&image, &Settings { cells, ..settings.clone() }), expected.into());
    }
    let error = HeightLayer::new(create_terrain(4, 4, SampleType::F32)).unwrap_err();
    assert_eq!(error, InputError::HeightLayerNotUnsigned.into());
}

#[test]
fn layer_matches_on_all_backends() {
    let shaping = Shaping { bevel: Some(5.0.into()), ..create_shaping(create_layer()) };
    let settings = Settings {
        maps: vec![Map::Normal, Map::Height, Map::Cavity],
        strength: Strength::Axes([4.0.into(), 9.0.into()]),
        alpha: Some(Alpha::Mask),
        ..create_settings(shaping, 0.0, [Edge::Wrap, Edge::Extend])
    };
    assert_backend_parity(&create_sprite(SIZE, SampleType::U8), &settings);
}
