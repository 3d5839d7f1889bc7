//! The grey maps: accuracy against float64, and backend parity.

use std::sync::Arc;

use fastrand::Rng;
use normalsmith::{
    Albedo, Animation, Cavity, Channels, Depth, Detail, Edge, Image, Kernel, Layout, Lighting, Map, Occlusion,
    Roughness, RoughnessBase, SampleType, Settings, Shaping, Size, Storage, Texture,
};

use crate::model::{self, Field};
use crate::support::{
    EDGES, assert_backend_parity, compute_max_difference, create_grey, create_image, create_random_image,
    create_terrain, generate_on_cpu, read_codes, sample_hills,
};

const STORAGE_16_BIT: Storage = Storage {
    depth: Some(Depth::Sixteen),
    mips: false,
    compression: normalsmith::Compression::None,
    ..Storage::TEXTURE
};

fn create_settings(map: Map, edge: Edge) -> Settings {
    Settings {
        maps: vec![map],
        edge: [Some(edge); 2],
        strength: 20.0.into(),
        storage: STORAGE_16_BIT,
        ..Settings::default()
    }
}

fn generate_first_map(image: &Image, settings: &Settings) -> Texture {
    generate_on_cpu(image, settings).textures.remove(0).1
}

fn quantise_levels(values: &[f64]) -> Vec<u16> {
    values.iter().map(|value| (value * 65535.0).round() as u16).collect()
}

fn read_floats(texture: &Texture) -> Vec<f32> {
    assert_eq!(texture.view().unwrap().layout(), Layout::new(Channels::Grey, SampleType::F32));
    bytemuck::pod_collect_to_vec(texture.bytes())
}

/// Terrain of 0 to 1 with a round hole and some scattered ones.
fn create_terrain_with_holes() -> Image {
    let is_hole =
        |x: u32, y: u32| x.abs_diff(30).pow(2) + y.abs_diff(20).pow(2) < 90 || (x * 7 + y * 3).is_multiple_of(41);
    create_grey(Size::new(70, 50), SampleType::F32, |x, y| if is_hole(x, y) { f64::NAN } else { sample_hills(x, y, 0) })
}

#[test]
fn height_map_preserves_codes_and_applies_invert_and_blur() {
    for sample in [SampleType::U8, SampleType::U16] {
        let image = create_terrain(33, 20, sample);
        let texture = generate_first_map(&image, &Settings { maps: vec![Map::Height], ..Settings::default() });
        assert!((0..20).all(|y| texture.view().unwrap().row(y) == image.view().row(y)));
    }
    let image = create_terrain(60, 45, SampleType::U8);
    let heights = Field::from_image(&image, [Edge::Mirror; 2]).blur(2.0);
    let expected = quantise_levels(&heights.map_coords(|x, y| 1.0 - heights.sample(x, y)).values);
    let settings = Settings { invert: true, blur: 2.0.into(), ..create_settings(Map::Height, Edge::Mirror) };
    assert!(compute_max_difference(&read_codes(&generate_first_map(&image, &settings), 0), &expected) <= 8);
}

#[test]
fn float_height_map_preserves_units_and_holes() {
    let storage = Storage { floats: true, ..Storage::default() };
    let settings = Settings { maps: vec![Map::Height], storage, ..Settings::default() };
    for (base, span, datum) in
        [(-300.0, 1300.0, 0.0), (0.0, 1e-20, 0.0), (4000.0, 0.5, 0.0), (0.0, 9.0, 1e5), (0.0, 1e29, 0.0)]
    {
        let sample_height =
            |x, y| if x == y { f64::NAN } else { f64::from((base + span * sample_hills(x, y, 1)) as f32) };
        let image = create_grey(Size::new(40, 30), SampleType::F32, sample_height);
        for invert in [false, true] {
            let maps = generate_on_cpu(&image, &Settings { datum, invert, ..settings.clone() });
            let [low, high] = maps.resolved.range.unwrap();
            for (index, actual) in (0..).zip(read_floats(&maps.textures[0].1)) {
                let stored = sample_height(index % 40, index / 40);
                let expected = datum + if invert { low + high - stored } else { stored };
                let tolerance = (1.3 * (high - low) + 1.1 * expected.abs()) / f64::from(1 << 24);
                let is_close = (f64::from(actual) - expected).abs() <= tolerance;
                assert!(is_close || (actual.is_nan() && stored.is_nan()), "{actual} for {expected}");
            }
        }
    }
    for span in [3.0, 4097.0, 60000.0] {
        let sample_metres = |x, y| (span * (sample_hills(x, y, 2) - 0.5)).round();
        let actual = read_floats(&generate_first_map(
            &create_grey(Size::new(40, 30), SampleType::I16, sample_metres),
            &settings,
        ));
        assert!(
            (0..).zip(actual).all(|(index, actual)| f64::from(actual) == sample_metres(index % 40, index / 40)),
            "{span}"
        );
    }
}

#[test]
fn shaped_height_map_preserves_units() {
    let sample_metres = |x: u32, y: u32| if x == 0 { f64::NAN } else { f64::from(100 + y) };
    let shaping = Shaping {
        detail: Some(Detail { fine: 3.0, medium: 1.0, large: 2.0 }),
        bevel: Some(4.0.into()),
        ..Shaping::default()
    };
    let storage = Storage { floats: true, ..Storage::default() };
    let settings =
        Settings { shaping, storage, datum: 50.0, strength: 0.5.into(), ..create_settings(Map::Height, Edge::Extend) };
    // A ramp lies entirely in the large band, and the bevel's 4 pixels equal 8 source units.
    let actual =
        read_floats(&generate_first_map(&create_grey(Size::new(40, 30), SampleType::F32, sample_metres), &settings))
            [15 * 40 + 20];
    assert!((actual - (2.0 * 165.0 + 8.0)).abs() < 1e-3, "{actual}");
}

#[test]
fn cavity_matches_model() {
    for (edge, image) in
        EDGES.into_iter().zip([create_terrain(90, 70, SampleType::U8), create_terrain_with_holes()].iter().cycle())
    {
        for (radius, gain) in [(8.0, 4.0), (1.5, 0.3)] {
            let heights = Field::from_image(image, [edge; 2]);
            let blurred = heights.blur(radius);
            // The maximum of NaN and 0 is 0, so a hole is white.
            let expected = heights
                .map_coords(|x, y| (1.0 - (gain * (blurred.sample(x, y) - heights.sample(x, y))).max(0.0)).max(0.0));
            let settings = Settings {
                cavity: Cavity { radius: radius.into(), gain: Some(gain) },
                ..create_settings(Map::Cavity, edge)
            };
            assert!(
                compute_max_difference(
                    &read_codes(&generate_first_map(image, &settings), 0),
                    &quantise_levels(&expected.values)
                ) <= 200,
                "{edge} {radius}"
            );
        }
    }
}

fn compute_toksvig(mean: [f64; 3], base: f64) -> f64 {
    let length = mean.iter().map(|component| component * component).sum::<f64>().sqrt();
    (base.powi(4) + 2.0 * (1.0 - length).max(0.0) / length).powf(0.25).min(1.0)
}

/// The Gaussian mean of the normals around each texel that is not a hole.
fn compute_mean_normals(heights: &Field) -> Vec<[f64; 3]> {
    let normals = heights.compute_normals(Kernel::Scharr, 20.0);
    let edge = heights.edge.map(|edge| if edge == Edge::Extend { Edge::Clamp } else { edge });
    let means = [0, 1, 2].map(|axis| {
        let component =
            heights.map_coords(|x, y| normals[(y * heights.width + x) as usize][axis] + 0.0 * heights.sample(x, y));
        Field { edge, ..component }.blur(2.0).values
    });
    let mean =
        |index: usize| if means[0][index].is_nan() { [0.0, 0.0, 1.0] } else { [0, 1, 2].map(|a| means[a][index]) };
    (0..normals.len()).map(mean).collect()
}

#[test]
fn roughness_mipmaps_match_toksvig_model() {
    for (edge, image) in
        EDGES.into_iter().zip([create_terrain(45, 36, SampleType::U16), create_terrain_with_holes()].iter().cycle())
    {
        let roughness = Roughness { base: RoughnessBase::Uniform(0.2), ..Roughness::default() };
        let storage = Storage { mips: true, ..STORAGE_16_BIT };
        let texture =
            generate_first_map(image, &Settings { roughness, storage, ..create_settings(Map::Roughness, edge) });
        let get_sides =
            |level: usize| [texture.levels[level].size.width, texture.levels[level].size.height].map(|n| n as usize);
        let mut means = compute_mean_normals(&Field::from_image(image, [edge; 2]));
        for level in 0..texture.levels.len() {
            if level > 0 {
                means = model::downsample(&means, get_sides(level - 1), get_sides(level));
            }
            let expected: Vec<_> = means.iter().map(|&mean| compute_toksvig(mean, 0.2)).collect();
            assert!(
                compute_max_difference(&read_codes(&texture, level), &quantise_levels(&expected)) <= 160,
                "{edge} level {level}"
            );
        }
    }
}

#[test]
fn roughness_of_8_bit_heights_is_within_one_code_at_every_level() {
    let noise = create_grey(Size::new(45, 36), SampleType::U8, |x, y| Rng::with_seed((x + 99 * y).into()).f64());
    let images = [create_terrain(45, 36, SampleType::U8), noise];
    for ((edge, base), image) in
        EDGES.into_iter().zip([0.4, 0.5, 0.73, 1.0]).flat_map(|job| images.iter().map(move |image| (job, image)))
    {
        let roughness = Roughness { base: RoughnessBase::Uniform(base), ..Roughness::default() };
        let storage = Storage { mips: true, depth: None, ..STORAGE_16_BIT };
        let texture =
            generate_first_map(image, &Settings { roughness, storage, ..create_settings(Map::Roughness, edge) });
        let get_sides = |level: usize| {
            [texture.levels[level].size.width, texture.levels[level].size.height].map(|side| side as usize)
        };
        let mut means = compute_mean_normals(&Field::from_image(image, [edge; 2]));
        for level in 0..texture.levels.len() {
            if level > 0 {
                means = model::downsample(&means, get_sides(level - 1), get_sides(level));
            }
            let codes = read_codes(&texture, level).into_iter().map(f64::from);
            let errors = codes.zip(&means).map(|(code, &mean)| (code - 255.0 * compute_toksvig(mean, base)).abs());
            let max_error = errors.fold(0.0, f64::max);
            assert!(max_error < 1.1, "{max_error} at level {level}, with base {base} and {edge}");
        }
    }
}

#[test]
fn roughness_of_8_bit_plane_equals_base() {
    for (index, strength) in (0..40).zip([1.0, 6.0, 17.3, 32.0].into_iter().cycle()) {
        let plane =
            create_grey(Size::new(4, 3), SampleType::U8, |x, y| f64::from(index * x + 3 * (index % 17) * y) / 255.0);
        let base = 0.4 + 0.015 * f64::from(index);
        let roughness =
            Roughness { base: RoughnessBase::Uniform(base), radius: (0.4 + 0.09 * f64::from(index)).into() };
        let settings =
            Settings { roughness, strength: strength.into(), ..create_settings(Map::Roughness, Edge::Extend) };
        let texture = generate_first_map(&plane, &Settings { storage: Storage::default(), ..settings });
        assert_eq!(texture.bytes(), [(255.0 * base + 1e-9).round() as u8; 12], "plane {index}");
    }
}

#[test]
fn roughness_of_planar_surface_equals_base() {
    let size = Size::new(256, 256);
    let base = Arc::new(create_grey(size, SampleType::U16, |x, y| f64::from(x + 256 * y) / 65535.0));
    let plane = create_grey(size, SampleType::U16, |x, y| f64::from(3 * x + 7 * y) / 65535.0);
    for strength in [0.0, 77.0, 3210.0, 9000.0, 1e5] {
        let roughness = Roughness { base: RoughnessBase::Texture(Arc::clone(&base)), ..Roughness::default() };
        let settings =
            Settings { roughness, strength: strength.into(), ..create_settings(Map::Roughness, Edge::Extend) };
        assert!(read_codes(&generate_first_map(&plane, &settings), 0).into_iter().eq(0..=u16::MAX), "{strength}");
    }
}

#[test]
fn roughness_accepts_normal_map_and_packed_base() {
    let heights = create_terrain(48, 32, SampleType::U16);
    let stored = read_codes(&generate_first_map(&heights, &create_settings(Map::Normal, Edge::Clamp)), 0);
    let normals = Image::new(heights.size(), Channels::Rgb, stored).unwrap();
    // Four times as large, and striped, so that only a mean of all its texels gives 0.3.
    let packed = create_image(Size::new(192, 128), Layout::new(Channels::Rgb, SampleType::U16), |x, _, channel| {
        [1.0, if x % 4 == 0 { 0.6 } else { 0.2 }, 0.0][channel]
    });
    let roughness = Roughness { base: RoughnessBase::Texture(packed.into()), ..Roughness::default() };
    let actual = generate_first_map(&normals, &Settings { roughness, ..create_settings(Map::Roughness, Edge::Clamp) });
    let expected: Vec<_> = compute_mean_normals(&Field::from_image(&heights, [Edge::Clamp; 2]))
        .iter()
        .map(|&n| compute_toksvig(n, 0.3))
        .collect();
    assert!(compute_max_difference(&read_codes(&actual, 0), &quantise_levels(&expected)) <= 100);
}

#[test]
fn roughness_base_covers_whole_atlas() {
    let size = Size::new(40, 24);
    let base = Arc::new(create_grey(size, SampleType::U8, |x, y| sample_hills(x, y, 3)));
    let roughness = Roughness { base: RoughnessBase::Texture(Arc::clone(&base)), ..Roughness::default() };
    let maps = vec![Map::Normal, Map::Roughness];
    let settings = Settings { maps, roughness, cells: Some(Size::new(20, 12)), ..Settings::default() };
    let generated =
        generate_on_cpu(&create_grey(size, SampleType::U8, |x, y| f64::from(x / 20 + y / 12) / 2.0), &settings);
    let actual = generated.get(Map::Roughness).unwrap().view().unwrap();
    assert!((0..24).all(|y| actual.row(y) == base.view().row(y)));
    assert!(generated.normal().bytes().chunks(3).all(|texel| texel == [128, 128, 255]));
}

fn create_random_texture(rng: &mut Rng) -> Arc<Image> {
    let channels = rng.choice([Channels::Grey, Channels::Rg, Channels::Rgba]).unwrap();
    let sample = rng.choice([SampleType::U8, SampleType::U16, SampleType::F32]).unwrap();
    let size = Size::new(rng.u32(1..200), rng.u32(1..200));
    create_random_image(rng, size, Layout::new(channels, sample)).into()
}

#[test]
fn random_maps_match_on_all_backends() {
    for seed in 0..std::env::var("NORMALSMITH_CASES").map_or(6, |cases| cases.parse().unwrap()) {
        let rng = &mut Rng::with_seed(seed);
        let sample = [SampleType::U8, SampleType::F32, SampleType::U16, SampleType::I16][seed as usize % 4];
        let (size, sample_log_uniform) =
            (Size::new(rng.u32(1..90), rng.u32(1..50)), |rng: &mut Rng| 10f64.powf(rng.f64() * 6.0 - 2.0));
        let base = [RoughnessBase::Uniform(rng.f64()), RoughnessBase::Texture(create_random_texture(rng))];
        let settings = Settings {
            maps: [Map::ALL, &[Map::Preview]].concat(),
            invert: rng.bool(),
            datum: [0.0, -sample_log_uniform(rng)][rng.usize(..2)],
            strength: normalsmith::Strength::Axes([sample_log_uniform(rng).into(), sample_log_uniform(rng).into()]),
            edge: [rng.choice(EDGES), rng.choice(EDGES)],
            cavity: Cavity { radius: (rng.f64() * 12.0).into(), gain: Some(sample_log_uniform(rng)) },
            roughness: Roughness { radius: (rng.f64() * 6.0).into(), base: rng.choice(base).unwrap() },
            occlusion: Occlusion {
                radius: (rng.f64().powi(2) * 80.0).into(),
                depth: Some(rng.f64() * 8.0),
                ..Occlusion::default()
            },
            animation: rng
                .bool()
                .then(|| Animation { map: create_random_texture(rng), time: sample_log_uniform(rng) - 1.0 }),
            lighting: Lighting {
                azimuth: rng.f64() * 360.0,
                elevation: rng.f64() * 90.0,
                albedo: rng.bool().then(|| Albedo::new(create_random_texture(rng), None).unwrap()),
                shininess: rng.u32(1..200),
            },
            storage: Storage {
                mips: seed % 3 == 2,
                floats: true,
                depth: rng.choice([Depth::Eight, Depth::Sixteen]),
                ..STORAGE_16_BIT
            },
            ..Settings::default()
        };
        let channels = if seed % 4 == 2 { Channels::GreyAlpha } else { Channels::Grey };
        assert_backend_parity(&create_random_image(rng, size, Layout::new(channels, sample)), &settings);
    }
}
