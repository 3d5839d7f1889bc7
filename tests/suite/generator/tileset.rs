//! The tiles of a set are one surface.

use std::sync::atomic::{AtomicUsize, Ordering};

use normalsmith::{
    Channels, Edge, Generator, Image, Layout, Map, Maps, Options, Roughness, RoughnessBase, SampleType, Settings, Size,
    Statistics, Storage, Swizzle, TileSet,
};

use crate::support::{
    EDGES, create_cpu_generator, create_grey, create_image, create_terrain, generate_on_cpu, list_other_generators,
    sample_hills,
};

/// A grid of 3×2 tiles, unordered and with a nonzero origin.
const TILE_COORDS: [[i32; 2]; 6] = [[1, 5], [-1, 4], [0, 5], [0, 4], [-1, 5], [1, 4]];

fn create_tile(tile_coord: [i32; 2], size: Size, overlap: u32) -> Image {
    let (left, top) =
        ((tile_coord[0] + 1) as u32 * (size.width - overlap), (tile_coord[1] - 4) as u32 * (size.height - overlap));
    create_grey(size, SampleType::U16, |x, y| sample_hills(left + x, top + y, 0))
}

fn create_tile_set(tile_coords: &[[i32; 2]], size: Size, overlap: u32) -> TileSet<'_> {
    TileSet::new(tile_coords, None, move |index| Ok(create_tile(tile_coords[index], size, overlap))).unwrap()
}

fn generate_all_tiles(generator: &Generator, set: &TileSet, settings: &Settings) -> Vec<Maps> {
    let (mut results, tile_indices) = (vec![None; set.rects().len()], Vec::from_iter(0..set.rects().len()));
    generator.generate_tiles(set, settings, &tile_indices, |index, maps| results[index] = Some(maps)).unwrap();
    results.into_iter().map(Option::unwrap).collect()
}

#[track_caller]
fn assert_tiles_match_joined(joined: &Maps, set: &TileSet, tiles: &[Maps]) {
    for (rect, maps) in set.rects().iter().zip(tiles) {
        for ((map, actual), (_, expected)) in maps.textures.iter().zip(&joined.textures) {
            let (actual, expected) = (actual.view().unwrap(), expected.view().unwrap().crop(*rect).unwrap());
            assert!((0..rect.size.height).all(|y| actual.row(y) == expected.row(y)), "{map} in {rect:?}");
        }
        assert_eq!(maps.resolved.edge, joined.resolved.edge);
    }
}

#[test]
fn tile_maps_equal_maps_of_joined_image() {
    let cpu = create_cpu_generator(Options::default());
    for (overlap, size) in [(0, Size::new(40, 30)), (1, Size::new(33, 33)), (1, Size::new(301, 270))] {
        let set = create_tile_set(&TILE_COORDS, size, overlap);
        assert_eq!((set.overlap(), set.size().width), (overlap, 3 * size.width - 2 * overlap));
        let joined = create_terrain(set.size().width, set.size().height, SampleType::U16);
        for (edge, sigma) in EDGES.map(Some).into_iter().chain([None]).zip([20.0, 0.0, 6.0, 40.0, 1.5]) {
            let settings =
                Settings { edge: [edge; 2], blur: sigma.into(), strength: 90.0.into(), ..Settings::default() };
            assert_tiles_match_joined(
                &generate_on_cpu(&joined, &settings),
                &set,
                &generate_all_tiles(&cpu, &set, &settings),
            );
        }
    }
}

#[test]
fn missing_tile_is_a_hole_on_every_backend() {
    let set = create_tile_set(&TILE_COORDS[1..], Size::new(40, 30), 0);
    let joined =
        create_image(set.size(), Layout::new(Channels::GreyAlpha, SampleType::U16), |x, y, channel| match channel {
            0 => sample_hills(x, y, 0),
            _ => f64::from(x < 80 || y < 30),
        });
    let settings = Settings { blur: 2.0.into(), strength: 90.0.into(), ..Settings::default() };
    let expected = generate_on_cpu(&joined, &Settings { swizzle: Some(Swizzle::XYZ), ..settings.clone() });
    list_other_generators()
        .iter()
        .for_each(|(_, other)| assert_tiles_match_joined(&expected, &set, &generate_all_tiles(other, &set, &settings)));
}

#[test]
fn mipmaps_and_tilt_are_per_tile() {
    let set = create_tile_set(&TILE_COORDS, Size::new(32, 1104), 0);
    let without_mips = Settings { statistics: Statistics::Sampled, edge: [Some(Edge::Wrap); 2], ..Settings::default() };
    let settings = Settings { storage: Storage { mips: true, ..Storage::default() }, ..without_mips.clone() };
    let tiles = generate_all_tiles(&create_cpu_generator(Options::default()), &set, &settings);
    let joined = generate_on_cpu(
        &create_terrain(96, 2208, SampleType::U16),
        &Settings { statistics: Statistics::Full, ..settings },
    );
    assert_tiles_match_joined(&joined, &set, &tiles);
    let mean_z = tiles.iter().map(|maps| maps.tilt.unwrap().mean_z / 6.0).sum::<f64>();
    assert!((mean_z - joined.tilt.unwrap().mean_z).abs() < 1e-9);
    // For the top-left tile, the first row of level 4 equals that of the joined image.
    assert_eq!(tiles[1].normal().levels[4].bytes[..6], joined.normal().levels[4].bytes[..6]);
    assert_eq!(tiles[1].normal().levels.len(), 11);
}

#[test]
fn set_larger_than_cache_has_bounded_read_count() {
    let (size, read_count) = (Size::new(1500, 1500), AtomicUsize::new(0));
    let tile_coords: Vec<_> = (0..9).map(|index| [index % 3, index / 3]).collect();
    let read_tile = |index| {
        read_count.fetch_add(1, Ordering::Relaxed);
        Image::new(size, Channels::Rgba, vec![index as u8 + 1; 4 * size.area() as usize])
    };
    let set = TileSet::new(&tile_coords, None, read_tile).unwrap();
    let settings =
        Settings { alpha: Some(normalsmith::Alpha::Ignore), edge: [Some(Edge::Wrap); 2], ..Settings::default() };
    create_cpu_generator(Options::default()).generate_tiles(&set, &settings, &Vec::from_iter(0..9), |_, _| ()).unwrap();
    assert!((10..=27).contains(&read_count.load(Ordering::Relaxed)), "{read_count:?}");
}

#[test]
fn tile_set_rejects_inconsistent_tiles() {
    let cases = [
        ([1, 0], create_terrain(8, 9, SampleType::U8), None, "tile x1 y0 is 8x9, but its column and row require 8x8"),
        ([0, 1], create_terrain(8, 8, SampleType::U16), None, "tile x0 y1 is Grey U16"),
        ([0, 0], create_terrain(8, 8, SampleType::U8), None, "duplicate tile x0 y0"),
        ([i32::MAX, i32::MIN], create_terrain(8, 8, SampleType::U8), None, "count tiles, not pixels"),
        ([1, 0], create_terrain(8, 8, SampleType::U8), Some(8), "tile-overlap"),
    ];
    for (tile_coord, second, overlap, message) in cases {
        let read_tile = |index| Ok(if index == 0 { create_terrain(8, 8, SampleType::U8) } else { second.clone() });
        let error = TileSet::new(&[[0, 0], tile_coord], overlap, read_tile).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn roughness_base_spans_the_set_with_or_without_mipmaps() {
    let set = create_tile_set(&TILE_COORDS, Size::new(40, 30), 0);
    let base = RoughnessBase::Texture(create_terrain(50, 70, SampleType::U8).into());
    for mips in [false, true] {
        let settings = Settings {
            maps: [Map::ALL, &[Map::Mask]].concat(),
            metallic: normalsmith::Metallic::Texture(create_terrain(30, 20, SampleType::U8).into()),
            roughness: Roughness { base: base.clone(), ..Roughness::default() },
            storage: Storage { mips, ..Storage::default() },
            ..Settings::default()
        };
        let tiles = generate_all_tiles(&create_cpu_generator(Options::default()), &set, &settings);
        assert_tiles_match_joined(&generate_on_cpu(&create_terrain(120, 60, SampleType::U16), &settings), &set, &tiles);
    }
}
