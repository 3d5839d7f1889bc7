//! Block compression: decoded error, invariants, and parity between backends.

#[cfg(feature = "io")]
mod astc;
#[cfg(feature = "io")]
mod bc7_uastc;
#[cfg(feature = "io")]
mod dds_crate;
mod decode;
mod eac;
#[cfg(gpu)]
mod gpu_decode;
mod optimum;

use fastrand::Rng;
use normalsmith::{
    BlockFormat, Channels, Component, Compression, Edge, Error, Format, Image, ImageError, Layout, Options, Quality,
    SampleType, Settings, Size, Storage, Swizzle, Texture,
};

use self::optimum::Optimum;
use crate::support::{
    assert_backend_parity, create_cpu_generator, create_grey, create_image, create_terrain, generate_on_cpu,
    list_other_generators, sample_hills,
};

const QUALITIES: [Quality; 3] = [Quality::Fast, Quality::Normal, Quality::Best];
/// Every format, with swizzles that put x and y in each kind of channel. An empty swizzle means a grey map.
const LAYOUTS: [(BlockFormat, &str); 14] = [
    (BlockFormat::Bc5, "xyz"),
    (BlockFormat::Bc5, "yx"),
    (BlockFormat::Bc4, ""),
    (BlockFormat::Bc3, "dxt5nm"),
    (BlockFormat::Bc3, "gggr"),
    (BlockFormat::Bc3, "xgxr"),
    (BlockFormat::Bc3, "ogxr"),
    (BlockFormat::Bc3, "xgbr"),
    (BlockFormat::Bc3, "hy0x"),
    (BlockFormat::Bc3, "xyzh"),
    (BlockFormat::Bc2, "1y0x"),
    (BlockFormat::Bc2, "xyzh"),
    (BlockFormat::Bc1, "xyz"),
    (BlockFormat::Bc1, "xy"),
];

fn encode_on_cpu(codes: &Image, format: BlockFormat, quality: Quality, swizzle_name: &str) -> Texture {
    create_cpu_generator(Options::default()).encode_blocks(codes, format, quality, swizzle_name.parse().ok()).unwrap()
}

fn decode_level(texture: &Texture, level: usize) -> Vec<[f32; 4]> {
    let Format::Blocks(format) = texture.format else { panic!("{:?} is not block-compressed", texture.format) };
    decode::decode_unrounded(format, texture.levels[level].size, &texture.levels[level].bytes)
}

fn create_block_settings(format: BlockFormat, swizzle_name: &str) -> Settings {
    let storage = Storage { compression: Compression::Blocks(format), ..Storage::TEXTURE };
    Settings { swizzle: swizzle_name.parse().ok(), storage, ..Settings::default() }
}

/// The 8-bit codes of a terrain's normal map, or of its heights if `swizzle_name` is empty.
fn create_terrain_codes(swizzle_name: &str, strength: f64) -> Image {
    let heights = create_terrain(64, 48, SampleType::U8);
    let Ok(swizzle) = swizzle_name.parse() else { return heights };
    let maps = generate_on_cpu(
        &heights,
        &Settings { swizzle: Some(swizzle), strength: strength.into(), ..Settings::default() },
    );
    let uncompressed = maps.normal().view().unwrap();
    Image::new(uncompressed.size(), uncompressed.layout().channels, maps.normal().bytes().to_vec()).unwrap()
}

/// Blocks with a random centre and range in each channel: flat, narrow, wide, clipped, or quantised to a few levels.
fn create_random_blocks(size: Size, seed: u64) -> Image {
    let mut texel_rng = Rng::with_seed(seed);
    create_image(size, Layout::new(Channels::Rgba, SampleType::U8), |x, y, channel| {
        let mut block_rng =
            Rng::with_seed(seed << 32 | u64::from(y / 4) << 20 | u64::from(x / 4) << 2 | channel as u64);
        let (centre, range, level_count) =
            (block_rng.f64(), 2.0 * block_rng.f64().powi(4), [1.0, 2.0, 5.0, 999.0][block_rng.usize(..4)]);
        (centre + range * ((texel_rng.f64() * level_count).round() / level_count - 0.5)).clamp(0.0, 1.0)
    })
}

fn get_code(codes: &Image, texel: usize, channel: usize) -> u8 {
    let (view, width) = (codes.view(), codes.size().width as usize);
    view.row((texel / width) as u32)[texel % width * view.layout().texel_bytes() + channel]
}

fn sum_squared_error(codes: &Image, texels: &[[f32; 4]], channel: usize) -> f64 {
    let compute_residual =
        |(texel, values): (usize, &[f32; 4])| values[channel] - f32::from(get_code(codes, texel, channel));
    texels.iter().enumerate().map(compute_residual).map(|residual| f64::from(residual * residual)).sum()
}

/// The channels that a shader reads x and y from.
fn find_xy_channels(swizzle: Swizzle) -> [usize; 2] {
    let find_channel =
        |component| [3, 1, 0].into_iter().find(|&channel| swizzle.components().get(channel) == Some(&component));
    [Component::X, Component::Y].map(|component| find_channel(component).unwrap())
}

#[test]
fn error_is_within_tolerance_of_optimum_at_each_quality() {
    let optimum = Optimum::new();
    for (format, swizzle_name, channel_count) in [(BlockFormat::Bc5, "xy", 2), (BlockFormat::Bc4, "", 1)] {
        let codes = create_terrain_codes(swizzle_name, 20.0);
        let min_error: f64 = (0..channel_count)
            .map(|channel| optimum.compute_min_error(codes.size(), |texel| get_code(&codes, texel, channel)))
            .sum();
        for (quality, tolerance) in QUALITIES.into_iter().zip([1.3, 0.3, 0.06]) {
            let values = decode_level(&encode_on_cpu(&codes, format, quality, swizzle_name), 0);
            let error: f64 = (0..channel_count).map(|channel| sum_squared_error(&codes, &values, channel)).sum();
            let decibels = 10.0 * (error / min_error).log10();
            assert!((0.0..=tolerance).contains(&decibels), "{format:?} {quality:?} is {decibels} dB above the optimum");
        }
    }
}

#[test]
fn bc4_encodes_narrow_and_two_valued_blocks_losslessly() {
    let mut rng = Rng::with_seed(1);
    let codes = create_grey(Size::new(1024, 8), SampleType::U8, |x, y| {
        let low = x / 4;
        f64::from(if y < 4 { (low + rng.u32(..8)).min(255) } else { [low, low * 37 % 256][rng.usize(..2)] }) / 255.0
    });
    for quality in QUALITIES {
        assert_eq!(
            sum_squared_error(&codes, &decode_level(&encode_on_cpu(&codes, BlockFormat::Bc4, quality, ""), 0), 0),
            0.0
        );
    }
}

#[test]
fn bc4_encodes_black_and_white_with_fixed_indices() {
    let row = [0, 255, 100, 102, 104, 106, 108, 110u8];
    let codes = Image::new(Size::new(4, 4), Channels::Grey, row.repeat(2)).unwrap();
    assert_eq!(
        sum_squared_error(&codes, &decode_level(&encode_on_cpu(&codes, BlockFormat::Bc4, Quality::Normal, ""), 0), 0),
        0.0
    );
}

#[test]
fn flat_input_decodes_exactly_in_every_mip() {
    let flat = create_grey(Size::new(24, 10), SampleType::U8, |_, _| 0.4);
    let cases =
        [(BlockFormat::Bc5, "xyz", [128.0, 128.0, 0.0, 255.0]), (BlockFormat::Bc3, "1y0x", [255.0, 128.0, 0.0, 128.0])];
    for (format, swizzle_name, expected) in cases {
        for quality in QUALITIES {
            let mut settings = Settings { blur: 2.0.into(), ..create_block_settings(format, swizzle_name) };
            settings.storage.quality = quality;
            let maps = generate_on_cpu(&flat, &settings);
            assert_eq!(maps.normal().levels.len(), 5);
            assert!(
                (0..5).flat_map(|level| decode_level(maps.normal(), level)).all(|texel| texel == expected),
                "{quality:?}"
            );
        }
    }
}

#[test]
fn constant_channels_decode_exactly() {
    for (swizzle_name, [red, blue]) in [("dxt5nm", [255.0, 0.0]), ("xgxr", [255.0; 2]), ("ogxr", [0.0, 255.0])] {
        let texture =
            encode_on_cpu(&create_terrain_codes(swizzle_name, 300.0), BlockFormat::Bc3, Quality::Normal, swizzle_name);
        assert!(decode_level(&texture, 0).iter().all(|texel| texel[0] == red && texel[2] == blue), "{swizzle_name}");
    }
}

#[test]
fn height_in_red_increases_y_error_by_under_25_percent() {
    let compute_y_error = |swizzle_name| {
        let codes = create_terrain_codes(swizzle_name, 20.0);
        sum_squared_error(
            &codes,
            &decode_level(&encode_on_cpu(&codes, BlockFormat::Bc3, Quality::Normal, swizzle_name), 0),
            1,
        )
    };
    assert!(compute_y_error("hy0x") < 1.25 * compute_y_error("1y0x"));
}

#[test]
fn normals_without_z_decode_inside_unit_disk() {
    for (format, swizzle_name) in LAYOUTS {
        let Ok(swizzle) = swizzle_name.parse::<Swizzle>() else { continue };
        if swizzle.contains(Component::Z) && format != BlockFormat::Bc5 {
            continue;
        }
        let [x, y] = find_xy_channels(swizzle);
        // The second image has source codes far outside the disk.
        for codes in [create_terrain_codes(swizzle_name, 2000.0), create_random_blocks(Size::new(128, 64), 5)] {
            for quality in QUALITIES {
                let values = decode_level(&encode_on_cpu(&codes, format, quality, swizzle_name), 0);
                let max_radius =
                    values.iter().map(|texel| (texel[x] - 127.5).hypot(texel[y] - 127.5)).fold(0.0, f32::max);
                assert!(
                    (120.0..127.5001).contains(&max_radius),
                    "{format:?} {swizzle_name} {quality:?} has a maximum radius of {max_radius}"
                );
            }
        }
    }
}

#[test]
fn disk_constraint_increases_error_by_under_50_percent() {
    let codes = create_terrain_codes("xy", 200.0);
    let compute_error = |swizzle_name| {
        let values = decode_level(&encode_on_cpu(&codes, BlockFormat::Bc5, Quality::Normal, swizzle_name), 0);
        sum_squared_error(&codes, &values, 0) + sum_squared_error(&codes, &values, 1)
    };
    let (constrained, unconstrained) = (compute_error("xy"), compute_error("xh"));
    assert!(
        constrained < 1.5 * unconstrained,
        "error is {constrained} with the constraint, and {unconstrained} without"
    );
}

#[test]
fn partial_block_repeats_last_texel_when_map_wraps() {
    let (heights, edge) = (create_terrain(9, 6, SampleType::U8), [Some(Edge::Wrap); 2]);
    let mut settings = Settings { edge, strength: 40.0.into(), ..create_block_settings(BlockFormat::Bc5, "xy") };
    settings.storage.keep_size = true;
    let uncompressed = generate_on_cpu(&heights, &Settings { storage: Storage::default(), ..settings.clone() });
    let padded = create_image(Size::new(12, 8), Layout::new(Channels::Rg, SampleType::U8), |x, y, channel| {
        uncompressed.normal().view().unwrap().texel(x.min(8), y.min(5))[channel].into()
    });
    let expected = encode_on_cpu(&padded, BlockFormat::Bc5, Quality::Normal, "xy");
    assert_eq!(generate_on_cpu(&heights, &settings).normal().bytes(), expected.bytes());
}

#[test]
fn encode_blocks_rejects_incompatible_source_or_swizzle() {
    let generator = create_cpu_generator(Options::default());
    let get_error =
        |codes: &Image, format, swizzle| generator.encode_blocks(codes, format, Quality::Fast, swizzle).unwrap_err();
    let invalid_sources =
        [(SampleType::U16, BlockFormat::Bc4, None, 1), (SampleType::U8, BlockFormat::Bc5, Some(Swizzle::XY), 2)];
    for (sample, format, swizzle, min_channel_count) in invalid_sources {
        let codes = create_terrain(4, 4, sample);
        let expected = ImageError::InvalidBlockSource { min_channel_count, layout: codes.layout() };
        assert_eq!(get_error(&codes, format, swizzle), Error::Image(expected));
    }
    let error = get_error(&create_terrain_codes("1y0x", 6.0), BlockFormat::Bc5, Some(Swizzle::DXT5NM));
    assert_eq!(error.get_option(), Some("compress"));
}

#[test]
fn backends_agree_for_every_layout_and_quality() {
    for (seed, (format, swizzle_name)) in (0..).zip(LAYOUTS) {
        let codes = create_random_blocks(Size::new(150, 45), seed);
        for quality in QUALITIES {
            let expected = encode_on_cpu(&codes, format, quality, swizzle_name);
            for (name, generator) in list_other_generators() {
                let texture = generator.encode_blocks(&codes, format, quality, swizzle_name.parse().ok()).unwrap();
                assert!(texture == expected, "{format:?} {swizzle_name} {quality:?} on {name}");
            }
        }
    }
}

#[test]
fn backends_agree_on_complete_jobs() {
    let heights = create_grey(Size::new(83, 42), SampleType::U16, |x, y| sample_hills(x, y, 3));
    let create_steep_settings =
        |format, swizzle_name| Settings { strength: 300.0.into(), ..create_block_settings(format, swizzle_name) };
    assert_backend_parity(&heights, &create_steep_settings(BlockFormat::Bc5, "xyz"));
    let mut partial = Settings { edge: [Some(Edge::Wrap); 2], ..create_steep_settings(BlockFormat::Bc3, "hy0x") };
    partial.storage.keep_size = true;
    assert_backend_parity(&heights, &partial);
}
