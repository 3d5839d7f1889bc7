//! Atlases with a margin and a spacing, and resized atlases.

use normalsmith::{Alpha, Channels, Edge, Image, Layout, Map, Rect, SampleType, Settings, Size, Storage};

use crate::support::{create_grey, create_image, expect_error, generate_on_cpu, list_other_generators, sample_hills};

/// The coordinate without gutters, for cells of 12 pixels with margin 3 and spacing 2.
fn to_packed_coord(coord: u32, cell_count: u32) -> Option<u32> {
    let offset = coord.checked_sub(3)?;
    (offset % 14 < 12 && offset / 14 < cell_count).then_some(offset / 14 * 12 + offset % 14)
}

/// An atlas of 3×2 cells with a remainder at the right, and the same cells without gutters.
fn create_atlases(layout: Layout, gutter_scale: f64) -> [Image; 2] {
    let get_value = |x, y, channel| if channel == 1 { 1.0 } else { sample_hills(x, y, 0) };
    let spaced =
        create_image(Size::new(50, 32), layout, |x, y, channel| match (to_packed_coord(x, 3), to_packed_coord(y, 2)) {
            (Some(x), Some(y)) => get_value(x, y, channel),
            _ => gutter_scale * sample_hills(x, y, 5),
        });
    [spaced, create_image(Size::new(36, 24), layout, get_value)]
}

fn with_gutters(settings: &Settings) -> Settings {
    Settings { cell_margin: 3, cell_spacing: 2, ..settings.clone() }
}

#[test]
fn gutters_do_not_affect_the_cells() {
    for (sample, gutter_scale) in [(SampleType::U8, 1.0), (SampleType::F32, 900.0)] {
        let [spaced, packed] = create_atlases(Layout::new(Channels::Grey, sample), gutter_scale);
        let settings = Settings { maps: Map::ALL.to_vec(), cells: Some(Size::new(12, 12)), ..Settings::default() };
        let (actual, expected) =
            (generate_on_cpu(&spaced, &with_gutters(&settings)), generate_on_cpu(&packed, &settings));
        for ((map, actual), (_, expected)) in actual.textures.iter().zip(&expected.textures) {
            let (actual, expected) = (actual.view().unwrap(), expected.view().unwrap());
            for (x, y) in (0..32).flat_map(|y| (0..50).map(move |x| (x, y))) {
                let expected_texel = match (to_packed_coord(x, 3), to_packed_coord(y, 2)) {
                    (Some(x), Some(y)) => expected.texel(x, y),
                    _ => actual.texel(0, 0),
                };
                assert_eq!(actual.texel(x, y), expected_texel, "{map} at {x}, {y}");
            }
        }
        assert_eq!(actual.normal().bytes()[..3], [128, 128, 255]);
        assert_eq!(actual.get(Map::Occlusion).unwrap().bytes()[0], 255);
    }
}

#[test]
fn gutters_are_flat_and_keep_their_alpha() {
    let [spaced, _] = create_atlases(Layout::new(Channels::GreyAlpha, SampleType::U8), 1.0);
    let mut settings = Settings { cells: Some(Size::new(12, 12)), alpha: Some(Alpha::Mask), ..Settings::default() };
    (settings.shaping.bevel, settings.shaping.bevel_border) = (Some(3.0.into()), true);
    settings.maps.push(Map::Occlusion);
    let maps = generate_on_cpu(&spaced, &with_gutters(&settings));
    assert_eq!(maps.get(Map::Occlusion).unwrap().bytes()[0], 255);
    for (index, texel) in (0..).zip(maps.normal().bytes().as_chunks::<4>().0) {
        let (x, y) = (index % 50, index / 50);
        assert_eq!(texel[3], spaced.view().row(y)[2 * x as usize + 1]);
        assert!(to_packed_coord(x, 3).and(to_packed_coord(y, 2)).is_some() || texel[..3] == [128, 128, 255]);
    }
}

#[test]
fn resized_atlas_is_identical_on_every_backend() {
    let [spaced, _] = create_atlases(Layout::new(Channels::Grey, SampleType::U8), 1.0);
    let storage = Storage { size: "31x45".parse().ok(), mips: true, ..Storage::default() };
    let settings = with_gutters(&Settings { cells: Some(Size::new(12, 12)), storage, ..Settings::default() });
    let expected = generate_on_cpu(&spaced, &settings).textures;
    for (name, generator) in list_other_generators() {
        assert!(generator.generate(&spaced, &settings).unwrap().textures == expected, "{name}");
    }
}

#[test]
fn resizing_does_not_mix_cells() {
    let image = create_grey(Size::new(24, 12), SampleType::U8, |x, _| {
        f64::from(if x < 12 { 9 * x } else { 250 - 9 * x }) / 255.0
    });
    for (text, side) in [("10", 5), ("60", 30)] {
        let storage = Storage { size: text.parse().ok(), ..Storage::default() };
        let settings =
            Settings { cells: Some(Size::new(12, 12)), edge: [Some(Edge::Extend); 2], storage, ..Settings::default() };
        let maps = generate_on_cpu(&image, &settings);
        let [left, right] = [0, side].map(|x| maps.normal().view().unwrap().crop(Rect::new(x, 0, side, side)).unwrap());
        assert_ne!(left.texel(0, 0), right.texel(0, 0));
        assert!([left, right].iter().all(|cell| (0..side).all(|x| cell.texel(x, 2) == cell.texel(0, 0))), "{text}");
    }
}

#[test]
fn margin_without_room_for_a_cell_is_an_error() {
    let image = create_grey(Size::new(14, 14), SampleType::U8, |_, _| 0.0);
    let error =
        expect_error(&image, &with_gutters(&Settings { cells: Some(Size::new(12, 12)), ..Settings::default() }));
    assert!(error.to_string().contains("no cell of 12x12 fits"), "{error}");
}
