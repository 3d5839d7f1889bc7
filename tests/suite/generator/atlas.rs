//! Each cell of an atlas is a separate surface.

use normalsmith::{
    Alpha, Blend, Channels, Depth, Detail, Edge, Image, Kind, Layout, Length, Map, Rect, SampleType, Settings, Shaping,
    Size, Statistics, Step, Storage,
};

use crate::model;
use crate::support::{
    compute_max_difference, create_grey, create_image, generate_on_cpu, list_other_generators, read_codes, sample_hills,
};

const CELL_SIZE: Size = Size::new(30, 350);

/// Odd cells tile along x, and even ones do not.
fn sample_cell_height(cell: u32, x: u32, y: u32) -> f64 {
    if cell % 2 == 1 { sample_hills(x.min(CELL_SIZE.width - x), y, cell.into()) } else { f64::from(x + cell) / 40.0 }
}

fn create_atlas() -> Image {
    let get_cell_index = |x, y| x / CELL_SIZE.width + 3 * (y / CELL_SIZE.height);
    create_grey(Size::new(3 * CELL_SIZE.width, 4 * CELL_SIZE.height), SampleType::U8, |x, y| {
        sample_cell_height(get_cell_index(x, y), x % CELL_SIZE.width, y % CELL_SIZE.height)
    })
}

#[test]
fn atlas_cells_match_separate_images() {
    let cell_settings = Settings {
        blur: Length::Percent(5.0),
        strength: Length::Percent(50.0).into(),
        statistics: Statistics::Full,
        ..Settings::default()
    };
    let joined = generate_on_cpu(&create_atlas(), &Settings { cells: Some(CELL_SIZE), ..cell_settings.clone() });
    let mut mean_z = 0.0;
    for cell in 0..12 {
        let expected = generate_on_cpu(
            &create_grey(CELL_SIZE, SampleType::U8, |x, y| sample_cell_height(cell, x, y)),
            &cell_settings,
        );
        assert_eq!(expected.resolved.edge[0], if cell % 2 == 1 { Edge::Wrap } else { Edge::Extend });
        let rect = Rect { x: cell % 3 * CELL_SIZE.width, y: cell / 3 * CELL_SIZE.height, size: CELL_SIZE };
        let (actual_view, expected_view) =
            (joined.normal().view().unwrap().crop(rect).unwrap(), expected.normal().view().unwrap());
        assert!((0..CELL_SIZE.height).all(|y| actual_view.row(y) == expected_view.row(y)), "cell {cell}");
        mean_z += expected.tilt.unwrap().mean_z / 12.0;
    }
    assert!((joined.tilt.unwrap().mean_z - mean_z).abs() < 1e-9);
}

#[test]
fn atlas_mipmaps_average_the_joined_cells() {
    let storage = Storage { depth: Some(Depth::Sixteen), ..Storage::default() };
    let without_mips =
        Settings { cells: Some(CELL_SIZE), swizzle: "xyzh".parse().ok(), storage, ..Settings::default() };
    let settings = Settings { storage: Storage { mips: true, ..storage }, ..without_mips.clone() };
    let maps = generate_on_cpu(&create_atlas(), &settings);
    let first_level = read_codes(maps.normal(), 0);
    assert_eq!(first_level, read_codes(generate_on_cpu(&create_atlas(), &without_mips).normal(), 0));

    let sum_axis = |axis: usize| first_level.chunks(4).map(|texel| f64::from(texel[axis]) / 32767.5 - 1.0).sum();
    let last_level = read_codes(maps.normal(), maps.normal().levels.len() - 1);
    assert!(
        compute_max_difference(
            &last_level[..3],
            &model::encode_normals(&[model::normalise([0, 1, 2].map(sum_axis))], 65535.0)
        ) <= 2
    );
    for (name, other) in list_other_generators() {
        assert!(other.generate(&create_atlas(), &settings).unwrap().textures == maps.textures, "{name}");
    }
}

/// 4×3 cells. Bit 0 of a cell's index makes it tile along x, and bit 1 along y.
pub fn create_mixed_atlas(cell_size: Size, has_holes: bool, get_seed: impl Fn(u32) -> u64) -> Image {
    let (Size { width, height }, channels) = (cell_size, if has_holes { Channels::GreyAlpha } else { Channels::Grey });
    create_image(Size::new(4 * width, 3 * height), Layout::new(channels, SampleType::U8), |x, y, channel| {
        let (cell, x, y) = (x / width + 4 * (y / height), x % width, y % height);
        let fold = |coord: u32, side: u32, bit: u32| if cell & bit == 0 { coord } else { coord.min(side - 1 - coord) };
        let (x, y) = (fold(x, width, 1), fold(y, height, 2));
        let ramp = f64::from(x + y) / f64::from(width + height);
        let is_solid = (x + 2 * y) % 11 != cell % 2;
        if channel == 1 { is_solid.into() } else { 0.9 * ramp + 0.1 * sample_hills(x, y, get_seed(cell)) }
    })
}

fn list_cell_settings() -> Vec<Settings> {
    let mut base = Settings { alpha: Some(Alpha::Mask), swizzle: "xyza".parse().ok(), ..Settings::default() };
    (base.cavity.gain, base.occlusion.depth) = (Some(4.0), Some(4.0));
    let detail_map = create_grey(Size::new(7, 5), SampleType::U8, |x, y| sample_hills(x, y, 3));
    let shaping = Shaping {
        deterrace: Some(Step::OneCode),
        detail: Some(Detail { fine: 2.0, medium: 1.0, large: 0.5 }),
        bevel: Some(3.0.into()),
        bevel_border: true,
        blend: Blend::new(detail_map, Kind::Height.into()).ok(),
        ..Shaping::default()
    };
    vec![
        base.clone(),
        Settings { blur: 1.5.into(), edge: [Some(Edge::Mirror), None], ..base.clone() },
        Settings { blur: 9.0.into(), edge: [None, Some(Edge::Clamp)], ..base.clone() },
        Settings { maps: Map::ALL.to_vec(), ..base.clone() },
        Settings { shaping, ..base },
    ]
}

#[test]
fn small_cells_with_mixed_edges_match_separate_images() {
    for (cell_size, has_holes) in
        [((16, 16), false), ((5, 3), true), ((37, 30), false), ((16, 21), true), ((1, 2), false)]
    {
        let cell_size = Size::new(cell_size.0, cell_size.1);
        let atlas = create_mixed_atlas(cell_size, has_holes, u64::from);
        for (index, settings) in list_cell_settings().iter().enumerate() {
            let joined = generate_on_cpu(&atlas, &Settings { cells: Some(cell_size), ..settings.clone() });
            for cell in 0..12 {
                let rect = Rect { x: cell % 4 * cell_size.width, y: cell / 4 * cell_size.height, size: cell_size };
                let separate = normalsmith::generate(atlas.view().crop(rect).unwrap(), settings).unwrap();
                if index == 0 && cell_size.width == 37 {
                    assert_eq!(separate.resolved.edge.map(|edge| edge == Edge::Wrap), [cell & 1 != 0, cell & 2 != 0]);
                }
                for ((map, actual), (_, expected)) in joined.textures.iter().zip(&separate.textures) {
                    let (actual, expected) = (actual.view().unwrap().crop(rect).unwrap(), expected.view().unwrap());
                    let is_equal = (0..cell_size.height).all(|y| actual.row(y) == expected.row(y));
                    assert!(is_equal, "{map} of cell {cell} of {cell_size} with settings {index}");
                }
            }
        }
    }
}

#[test]
fn small_cells_are_identical_on_every_backend() {
    let all_settings = list_cell_settings();
    for (index, cell_size, has_holes) in [(1, Size::new(29, 30), false), (4, Size::new(7, 5), true)] {
        let (atlas, settings) = (create_mixed_atlas(cell_size, has_holes, u64::from), all_settings[index].clone());
        let settings = Settings { cells: Some(cell_size), ..settings };
        let expected = generate_on_cpu(&atlas, &settings).textures;
        for (name, other) in list_other_generators() {
            assert!(other.generate(&atlas, &settings).unwrap().textures == expected, "{name} with settings {index}");
        }
    }
}
