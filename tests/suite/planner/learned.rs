//! The learned shape: what it predicts for plain cases, its invariants, and backend parity.

use fastrand::Rng;
use normalsmith::{
    Alpha, Channel, Channels, Depth, Detail, Edge, Image, Kind, Layout, Levels, Map, SampleType, Settings, Shape,
    Shaping, Size, Storage, Style, Swizzle,
};

use crate::support::{
    EDGES, assert_backend_parity, compute_max_difference, create_image, create_random_image, expect_error,
    generate_on_cpu, read_codes,
};

const RGB: Layout = Layout::new(Channels::Rgb, SampleType::U8);
const RGBA: Layout = Layout::new(Channels::Rgba, SampleType::U8);

fn create_settings(edge: Edge) -> Settings {
    Settings {
        shape: Shape::Learned,
        maps: vec![Map::Normal, Map::Height],
        input: Kind::Height.into(),
        edge: [Some(edge); 2],
        swizzle: Some(Swizzle::XYZ),
        storage: Storage { depth: Some(Depth::Sixteen), ..Storage::default() },
        ..Settings::default()
    }
}

/// The distance into the mortar at a point of a tiling wall that is 256 units wide. It is negative on a brick.
fn measure_mortar_depth(x: f64, y: f64) -> f64 {
    let (u, v) = ((x + 32.0 * (y / 32.0).floor()) % 64.0 - 32.0, y % 32.0 - 16.0);
    (u.abs() - 27.0).max(0.0).hypot((v.abs() - 11.0).max(0.0)) - 3.0
}

/// A grainy wall, shifted left by `shift` units.
fn create_wall(side: u32, mortar: [f64; 3], shift: f64) -> Image {
    create_image(Size::new(side, side), RGB, |x, y, channel| {
        let [x, y] = [x, y].map(|coord| (f64::from(coord) + 0.5) * 256.0 / f64::from(side));
        let x = (x + shift) % 256.0;
        let grain = 0.05 * Rng::with_seed((x / 2.0) as u64 * 999 + (y / 2.0) as u64).f64();
        let coverage = (measure_mortar_depth(x, y) * f64::from(side) / 256.0 + 0.5).clamp(0.0, 1.0);
        [0.6, 0.28, 0.2][channel] * (1.0 - coverage) + mortar[channel] * coverage + grain
    })
}

fn create_pale_wall(side: u32) -> Image {
    create_wall(side, [0.75, 0.72, 0.65], 0.0)
}

/// The codes of the normal map and of the height map.
fn generate_codes(image: &Image, settings: &Settings) -> [Vec<u16>; 2] {
    let maps = generate_on_cpu(image, settings);
    [0, 1].map(|index| read_codes(&maps.textures[index].1, 0))
}

/// The x and y of each normal, from −1 to 1.
fn decode_xy(codes: &[u16]) -> Vec<f64> {
    codes.chunks(3).flat_map(|texel| &texel[..2]).map(|&code| f64::from(code) / 32767.5 - 1.0).collect()
}

fn compute_rms(values: impl Iterator<Item = f64> + Clone) -> f64 {
    (values.clone().map(|value| value * value).sum::<f64>() / values.count() as f64).sqrt()
}

/// The RMS difference of two normal maps, relative to the RMS of the second's x and y.
fn compute_relative_error(actual: &[u16], expected: &[u16]) -> f64 {
    let [actual, expected] = [actual, expected].map(decode_xy);
    compute_rms(actual.iter().zip(&expected).map(|(a, b)| a - b)) / compute_rms(expected.iter().copied())
}

#[test]
fn mortar_is_below_bricks_whatever_its_brightness() {
    for mortar in [[0.75, 0.72, 0.65], [0.15, 0.13, 0.1]] {
        let settings = Settings { maps: vec![Map::Normal, Map::Height], ..Style::Photo.to_settings() };
        let [_, heights] = generate_codes(&create_wall(256, mortar, 0.0), &settings);
        let compute_mean = |is_mortar: bool| {
            let get_depth = |index: usize| measure_mortar_depth((index % 256) as f64 + 0.5, (index / 256) as f64 + 0.5);
            let indices = (0..heights.len()).filter(|&index| (get_depth(index) > 0.0) == is_mortar);
            indices.clone().map(|index| f64::from(heights[index])).sum::<f64>() / indices.count() as f64 / 65535.0
        };
        let [brick, joint] = [false, true].map(compute_mean);
        assert!(brick > joint + 0.2, "bricks at {brick} and mortar {mortar:?} at {joint}");
    }
}

#[test]
fn flat_color_is_exactly_flat() {
    let sizes = [(1, 1), (1, 40), (300, 1), (37, 23), (310, 270)].map(|(width, height)| Size::new(width, height));
    for (size, edge) in sizes.into_iter().zip(EDGES.into_iter().cycle()) {
        for has_holes in [false, true] {
            let image = create_image(size, RGBA, |x, y, channel| {
                if has_holes && (x + 2 * y) % 50 > 30 { 0.0 } else { [0.8, 0.3, 0.1, 1.0][channel] }
            });
            let [normals, heights] =
                generate_codes(&image, &Settings { alpha: Some(Alpha::Mask), ..create_settings(edge) });
            assert!(normals.chunks(3).all(|texel| texel == [32768, 32768, 65535]), "{size} under {edge}");
            assert!(heights.iter().all(|&code| code == 0), "{size} under {edge}");
        }
    }
}

#[test]
fn shifting_tiling_photo_shifts_its_normals() {
    let settings = create_settings(Edge::Wrap);
    let [mut expected, _] = generate_codes(&create_pale_wall(256), &settings);
    let [actual, _] = generate_codes(&create_wall(256, [0.75, 0.72, 0.65], 48.0), &settings);
    expected.chunks_mut(3 * 256).for_each(|row| row.rotate_left(3 * 48));
    // The solver's blocks are not shifted.
    assert!(compute_relative_error(&actual, &expected) < 0.03);
}

#[test]
fn shape_is_independent_of_resolution() {
    let mut settings = create_settings(Edge::Wrap);
    settings.storage.size = Some(Size::new(128, 128).into());
    let [[expected, _], [actual, _]] = [384, 768].map(|side| generate_codes(&create_pale_wall(side), &settings));
    let error = compute_relative_error(&actual, &expected);
    assert!(error < 0.2, "{error}");
}

#[test]
fn height_map_and_relief_reproduce_normals() {
    let (image, settings) = (create_pale_wall(300), create_settings(Edge::Wrap));
    let maps = generate_on_cpu(&image, &settings);
    let heights = Image::new(image.size(), Channels::Grey, read_codes(&maps.textures[1].1, 0)).unwrap();
    let plain = Settings { shape: Shape::Luma, strength: maps.relief_pixels.unwrap().into(), ..settings };
    assert!(compute_relative_error(&generate_codes(&heights, &plain)[0], &read_codes(maps.normal(), 0)) < 0.005);
}

#[test]
fn strength_and_inversion_scale_slopes() {
    let (image, settings) = (create_pale_wall(72), create_settings(Edge::Extend));
    let generate_slopes = |strength: f64, invert| {
        let [codes, _] = generate_codes(&image, &Settings { strength: strength.into(), invert, ..settings.clone() });
        let z = codes.chunks(3).flat_map(|texel| [f64::from(texel[2]) / 32767.5 - 1.0; 2]);
        decode_xy(&codes).into_iter().zip(z).map(|(component, z)| component / z).collect::<Vec<_>>()
    };
    let (plain, scaled) = (generate_slopes(2.0, false), generate_slopes(6.0, true));
    assert!(compute_rms(plain.iter().copied()) > 0.02);
    assert!(plain.iter().zip(scaled).all(|(plain, scaled)| (3.0 * plain + scaled).abs() < 0.002));
}

#[test]
fn colors_in_holes_are_ignored() {
    let wall = create_pale_wall(90);
    let [first, second] = [0.0, 1.0].map(|hidden| {
        let sprite = create_image(wall.size(), RGBA, |x, y, channel| match x.abs_diff(45) + y.abs_diff(45) < 40 {
            true => wall.view().texel(x, y)[channel].into(),
            false => [hidden, 0.5, hidden, 0.0][channel],
        });
        generate_codes(&sprite, &Settings { alpha: Some(Alpha::Mask), ..create_settings(Edge::Extend) })
    });
    assert!(first == second && first[0][..3] == [32768, 32768, 65535]);
}

#[test]
fn seamless_removes_step_at_borders() {
    let wall = create_pale_wall(128);
    let crop = create_image(Size::new(100, 72), RGB, |x, y, channel| wall.view().texel(x, y)[channel].into());
    let mut settings = Settings { edge: [None; 2], ..create_settings(Edge::Wrap) };
    settings.shaping.seamless = true;
    let [_, heights] = generate_codes(&crop, &settings);
    let rows: Vec<_> = heights.chunks(100).collect();
    let max_inner_step = rows.array_windows().map(|[above, below]| compute_max_difference(above, below)).max();
    assert!(Some(compute_max_difference(rows[0], rows[71])) < max_inner_step);
}

#[test]
fn explicit_channel_overrides_style_and_conflicts_with_shape() {
    let image = create_pale_wall(32);
    let styled = Settings { channel: Channel::Red, ..Style::Photo.to_settings() };
    let expected = generate_on_cpu(&image, &Settings { shape: Shape::Luma, ..styled.clone() });
    assert!(generate_on_cpu(&image, &styled).textures == expected.textures);
    let conflicting = Settings { channel: Channel::Red, ..create_settings(Edge::Wrap) };
    assert_eq!(expect_error(&image, &conflicting).get_option(), Some("shape"));
}

/// `NORMALSMITH_CASES` sets the number of cases.
#[test]
fn random_jobs_match_on_all_backends() {
    let layouts =
        [RGB, RGBA, Layout::new(Channels::Grey, SampleType::U16), Layout::new(Channels::Rgb, SampleType::F32)];
    for seed in 0..std::env::var("NORMALSMITH_CASES").map_or(4, |cases| cases.parse().unwrap()) {
        let rng = &mut Rng::with_seed(seed);
        let size = Size::new(rng.u32(1..80), if seed % 4 == 2 { 1 } else { rng.u32(1..60) });
        let shaping = Shaping {
            levels: [None, Some(Levels::AUTO), Some(Levels::Range([0.2, 0.9]))][rng.usize(..3)],
            detail: rng.bool().then_some(Detail { fine: 2.0, medium: 1.0, large: 0.5 }),
            bevel: rng.bool().then(|| 5.0.into()),
            ..Shaping::default()
        };
        let edge = [(); 2].map(|()| rng.choice(EDGES));
        let settings =
            Settings { shaping, edge, invert: rng.bool(), alpha: Some(Alpha::Mask), ..create_settings(Edge::Wrap) };
        assert_backend_parity(&create_random_image(rng, size, layouts[seed as usize % 4]), &settings);
    }
}
