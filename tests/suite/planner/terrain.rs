//! Terrain in memory: texels of varying shape, undeclared nodata, RGB-encoded elevations and fitted defaults.

use std::f64::consts::PI;

use normalsmith::{
    Channel, Channels, Depth, Edge, Image, Map, Occlusion, SampleType, Settings, Size, Storage, Terrain, TexelShape,
};

use crate::support::{
    assert_backend_parity, compute_max_difference, create_grey, expect_error, generate_on_cpu, read_codes, sample_hills,
};

const SIZE: Size = Size::new(45, 38);

fn create_settings(map: Map, strength: f64) -> Settings {
    Settings { maps: vec![map], strength: strength.into(), edge: [Some(Edge::Extend); 2], ..Settings::default() }
}

fn generate_codes(image: &Image, settings: &Settings) -> Vec<u16> {
    read_codes(&generate_on_cpu(image, settings).textures[0].1, 0)
}

/// Linear in the position, which is a fraction of the surface, so that interpolation is exact.
fn compute_shape(x: f64, y: f64) -> TexelShape {
    TexelShape { width: 0.3 + 1.2 * y, height: 1.2 - 0.4 * x, shear: 0.5 * x - 0.2 }
}

fn create_varying_terrain() -> Option<Terrain> {
    let shapes = [(0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)].map(|(x, y)| compute_shape(x, y));
    Some(Terrain::from_texel_shapes(Size::new(2, 2), &shapes).unwrap())
}

/// A plane that rises by 5 per column and 2 per row, and each texel's shape and ground slopes at strength 0.1.
fn create_plane() -> (Image, Vec<(TexelShape, [f64; 2])>) {
    let slopes = (0..SIZE.area() as u32).map(|index| {
        let [x, y] = [index % SIZE.width, index / SIZE.width].map(|coord| f64::from(coord) + 0.5);
        let shape = compute_shape(x / f64::from(SIZE.width), y / f64::from(SIZE.height));
        (shape, [0.5 / shape.width, (0.2 - shape.shear * 0.5 / shape.width) / shape.height])
    });
    (create_grey(SIZE, SampleType::F32, |x, y| f64::from(5 * x + 2 * y)), slopes.collect())
}

#[test]
fn normals_follow_texel_shapes() {
    let (image, slopes) = create_plane();
    let storage = Storage { depth: Some(Depth::Sixteen), ..Storage::default() };
    let settings = Settings { terrain: create_varying_terrain(), storage, ..create_settings(Map::Normal, 0.1) };
    let encode = |(_, [x, y]): (_, [f64; 2])| {
        [-x, y, 1.0].map(|value| ((value / x.hypot(y).hypot(1.0) + 1.0) * 32767.5).round() as u16)
    };
    let expected: Vec<_> = slopes.into_iter().flat_map(encode).collect();
    assert!(compute_max_difference(&generate_codes(&image, &settings), &expected) <= 2);
}

#[test]
fn occlusion_follows_texel_shapes() {
    let (image, slopes) = create_plane();
    let occlusion = Occlusion { radius: 6.0.into(), depth: Some(1.0), ..Occlusion::default() };
    let settings = Settings { terrain: create_varying_terrain(), occlusion, ..create_settings(Map::Occlusion, 0.1) };
    // Each pair of opposite rays has the weight of its sector on the ground, and one of the two points downhill.
    let compute_code = |(shape, [x, y]): (TexelShape, [f64; 2])| {
        let steps = [[2.0, 0.0], [2.0, 1.0], [2.0, 2.0], [1.0, 2.0], [0.0, 2.0], [-1.0, 2.0], [-2.0, 2.0], [-2.0, 1.0]];
        let angles = steps.map(|[dx, dy]: [f64; 2]| (dy * shape.height).atan2(dx * shape.width + dy * shape.shear));
        let compute_term = |pair: usize| {
            let sector = (angles[(pair + 1) % 8] - angles[(pair + 7) % 8]).rem_euclid(PI) / 2.0;
            let tangent = x * angles[pair].cos() + y * angles[pair].sin();
            sector * (1.0 + 1.0 / (1.0 + tangent * tangent))
        };
        ((0..8).map(compute_term).sum::<f64>() / (2.0 * PI) * 255.0).round() as u16
    };
    let expected: Vec<_> = slopes.into_iter().map(compute_code).collect();
    let difference = compute_max_difference(&generate_codes(&image, &settings), &expected);
    assert!(difference <= 1, "{difference}");
    assert!(generate_codes(&create_grey(SIZE, SampleType::F32, |_, _| 7.0), &settings).iter().all(|&code| code == 255));
}

#[test]
fn texel_shapes_have_backend_parity() {
    let get_height = |x, y| if (x + 3 * y) % 41 == 0 { -9999.0 } else { 300.0 * sample_hills(x, y, 0) };
    let image = create_grey(Size::new(83, 75), SampleType::F32, get_height);
    let polar_shapes = [1e-6, 0.4, 1.0].map(|width| TexelShape { width, height: 1.0, shear: 0.0 });
    let polar_terrain = Terrain::from_texel_shapes(Size::new(1, 3), &polar_shapes).ok();
    for (terrain, storage) in [(create_varying_terrain(), Storage::default()), (polar_terrain, Storage::TEXTURE)] {
        let occlusion = Occlusion { radius: 5.0.into(), ..Occlusion::default() };
        let maps = vec![Map::Normal, Map::Roughness, Map::Occlusion];
        let storage = Storage { compression: normalsmith::Compression::None, ..storage };
        assert_backend_parity(
            &image,
            &Settings { maps, terrain, storage, occlusion, ..create_settings(Map::Normal, 0.1) },
        );
    }
}

#[test]
fn from_texel_shapes_rejects_invalid_shapes() {
    let create_terrain =
        |size, width| Terrain::from_texel_shapes(size, &[TexelShape { width, height: 1.0, shear: 0.0 }]);
    assert!([0.0, f64::NAN, f64::INFINITY].into_iter().all(|width| create_terrain(Size::new(1, 1), width).is_err()));
    assert!(create_terrain(Size::new(2, 1), 1.0).is_err());
}

#[test]
fn undeclared_fill_values_are_holes() {
    let create_heights = |sample, fills: [f64; 2]| {
        let get_height =
            |x: u32, y| fills.get(x as usize / 4).copied().unwrap_or((400.0 * sample_hills(x, y, 0)).round());
        create_grey(SIZE, sample, get_height)
    };
    let settings = Settings { blur: 1.0.into(), ..create_settings(Map::Normal, 0.1) };
    let expected = generate_codes(&create_heights(SampleType::F32, [f64::NAN; 2]), &settings);
    for (sample, fills) in [
        (SampleType::F32, [-9999.0; 2]),
        (SampleType::F32, [-99999.0, f64::NAN]),
        (SampleType::I16, [-32768.0, -32767.0]),
        (SampleType::I16, [-9999.0, -32768.0]),
    ] {
        assert!(generate_codes(&create_heights(sample, fills), &settings) == expected, "{fills:?}");
    }
    let declared = Settings { no_data: Some(-500.0), ..settings.clone() };
    assert!(generate_codes(&create_heights(SampleType::I16, [-500.0, -9999.0]), &declared) == expected);
}

#[test]
fn fill_value_among_the_heights_is_a_height() {
    let resolve_range = |heights: [f64; 3], settings: &Settings| {
        let image = create_grey(Size::new(3, 1), SampleType::I16, |x, _| heights[x as usize]);
        generate_on_cpu(&image, settings).resolved.range.unwrap()
    };
    for heights in [[-9999.0, -9900.0, -9800.0], [-9999.0, -8000.0, 8000.0], [-32768.0, 0.0, 32767.0]] {
        assert_eq!(resolve_range(heights, &Settings::default()), [heights[0], heights[2]]);
    }
    assert_eq!(resolve_range([-9999.0, -6000.0, 3000.0], &Settings::default()), [-6000.0, 3000.0]);
    let disabled = Settings { no_data: Some(f32::NAN), ..Settings::default() };
    assert_eq!(resolve_range([-9999.0, 0.0, 5.0], &disabled), [-9999.0, 5.0]);
}

#[test]
fn rgb_elevations_equal_float_metres() {
    // Multiples of 0.5 m are exact in both encodings. The first column has code 0, which is nodata.
    let get_metres = |x, y| if x == 0 { f64::NAN } else { (900.0 * sample_hills(x, y, 0)).round() / 2.0 - 100.0 };
    let floats = create_grey(SIZE, SampleType::F32, get_metres);
    for (channel, min_metres, codes_per_metre) in
        [(Channel::Terrarium, -32768.0, 256.0), (Channel::TerrainRgb, -1e4, 10.0)]
    {
        let encode = |index: u32| {
            let code = ((get_metres(index % SIZE.width, index / SIZE.width) - min_metres) * codes_per_metre) as u32;
            [code >> 16, code >> 8, code].map(|byte| byte as u8)
        };
        let tile =
            Image::new(SIZE, Channels::Rgb, (0..SIZE.area() as u32).flat_map(encode).collect::<Vec<_>>()).unwrap();
        for map in [Map::Normal, Map::Height, Map::Cavity] {
            let float_settings = Settings { invert: map == Map::Height, ..create_settings(map, 1.0) };
            let settings = Settings { channel, ..float_settings.clone() };
            assert!(
                compute_max_difference(&generate_codes(&tile, &settings), &generate_codes(&floats, &float_settings))
                    <= 1
            );
            assert_eq!(
                generate_on_cpu(&tile, &settings).resolved.range,
                generate_on_cpu(&floats, &float_settings).resolved.range
            );
        }
        let settings = Settings { channel, ..create_settings(Map::Normal, 0.1) };
        assert_backend_parity(&tile, &settings);
        assert!(expect_error(&floats, &settings).to_string().contains("8-bit RGB"));
    }
}

#[test]
fn default_cavity_and_occlusion_fit_any_relief() {
    for map in [Map::Cavity, Map::Occlusion] {
        let generate = |relief: f64, strength| {
            let image = create_grey(Size::new(64, 64), SampleType::F32, |x, y| relief * sample_hills(x, y, 0));
            generate_codes(&image, &create_settings(map, strength))
        };
        let codes = generate(300.0, 1.0 / 30.0);
        let count_below = |limit| codes.iter().filter(|&&code| code < limit).count();
        assert!(count_below(32) < codes.len() / 50 && count_below(224) > codes.len() / 10, "{map}");
        for (relief, strength) in [(8000.0, 6.0), (20.0, 0.5)] {
            assert!(compute_max_difference(&generate(relief, strength), &codes) <= 1, "{map} {relief}");
        }
    }
}

#[test]
fn normalized_floats_and_planes_keep_plain_defaults() {
    let image = create_grey(SIZE, SampleType::F32, |x, y| sample_hills(x, y, 0));
    let settings = create_settings(Map::Cavity, 6.0);
    let resolved = generate_on_cpu(&image, &settings).resolved;
    assert_eq!([resolved.compute_cavity_gain(&settings), resolved.compute_occlusion_depth(&settings)], [4.0; 2]);
    assert!(generate_codes(&create_plane().0, &settings).iter().all(|&code| code == 255));
}
