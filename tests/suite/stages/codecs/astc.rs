//! ASTC 4×4: decoded error, invariants in both decode precisions, and parity between backends.
//! The decoders are those of the `basisu` and `texture2ddecoder` crates.

use std::collections::BTreeSet;

use basisu::astc::decode::{decode_block_hdr16, decode_block_ldr8};
use basisu::astc::unpack::unpack_block;
use fastrand::Rng;
use normalsmith::BlockFormat::Astc4x4;
use normalsmith::{
    Channels, Component, Compression, Edge, Format, Image, Layout, Map, Quality, SampleType, Settings, Size, Swizzle,
    Texture,
};

use super::{
    QUALITIES, create_block_settings, create_random_blocks, create_terrain_codes, encode_on_cpu, find_xy_channels,
    sum_squared_error,
};
use crate::support::{
    assert_backend_parity, create_grey, create_image, create_terrain, generate_on_cpu, list_other_generators,
    read_codes, sample_hills,
};

const RGBA: Layout = Layout::new(Channels::Rgba, SampleType::U8);

/// The decode modes of the LDR profile.
#[derive(Debug, Clone, Copy)]
enum Precision {
    HalfFloat,
    Unorm8,
}

const PRECISIONS: [Precision; 2] = [Precision::HalfFloat, Precision::Unorm8];

/// The value of a half float from 0 to 1, as a code.
fn convert_half_to_code(bits: u16) -> f32 {
    let (exponent, mantissa) = (i32::from(bits >> 10), f32::from(bits & 1023));
    255.0 * (mantissa + if exponent == 0 { 0.0 } else { 1024.0 }) * 2f32.powi(exponent.max(1) - 25)
}

fn decode_block(bytes: &[u8; 16], precision: Precision) -> [[f32; 4]; 16] {
    let block = unpack_block(bytes, 4, 4).expect("the block is valid");
    match precision {
        Precision::HalfFloat => {
            let mut texels = [[0; 4]; 16];
            decode_block_hdr16(&block, 4, 4, &mut texels).expect("the block is valid");
            texels.map(|texel| texel.map(convert_half_to_code))
        }
        Precision::Unorm8 => {
            let mut texels = [[0; 4]; 16];
            decode_block_ldr8(&block, 4, 4, false, &mut texels).expect("the block is valid and LDR");
            texels.map(|texel| texel.map(f32::from))
        }
    }
}

fn decode_level(texture: &Texture, level: usize, precision: Precision) -> Vec<[f32; 4]> {
    assert_eq!(texture.format, Format::Blocks(Astc4x4));
    let level = &texture.levels[level];
    let blocks: Vec<_> = level.bytes.as_chunks().0.iter().map(|bytes| decode_block(bytes, precision)).collect();
    let [width, height] = [level.size.width, level.size.height].map(|side| side as usize);
    let get_texel = |x: usize, y: usize| blocks[y / 4 * width.div_ceil(4) + x / 4][y % 4 * 4 + x % 4];
    (0..width * height).map(|index| get_texel(index % width, index / width)).collect()
}

/// Decodes level 0 to half floats, as fractional 8-bit codes.
#[cfg(gpu)]
pub(super) fn decode_half_floats(texture: &Texture) -> Vec<[f32; 4]> {
    decode_level(texture, 0, Precision::HalfFloat)
}

fn round_trip(codes: &Image, quality: Quality, swizzle_name: &str, precision: Precision) -> Vec<[f32; 4]> {
    decode_level(&encode_on_cpu(codes, Astc4x4, quality, swizzle_name), 0, precision)
}

fn compute_psnr(codes: &Image, texels: &[[f32; 4]], channels: &[usize]) -> f64 {
    let error: f64 = channels.iter().map(|&channel| sum_squared_error(codes, texels, channel)).sum();
    10.0 * (255.0 * 255.0 * (texels.len() * channels.len()) as f64 / error).log10()
}

/// Blocks of every endpoint class, with channels that are correlated or not, and smooth along either axis or not.
fn create_varied_blocks(size: Size) -> Image {
    create_image(size, RGBA, |x, y, channel| {
        let block_seed = u64::from(y / 4 * size.width + x / 4);
        let mut rng = Rng::with_seed(block_seed);
        let (is_grey, is_opaque, smooth_axes) = (rng.u32(..3) == 0, rng.bool(), rng.u32(..4));
        if channel == 3 && is_opaque {
            return 1.0;
        }
        let (range, noise, independent_channel) = (rng.f64().powi(3), rng.f64().powi(4), rng.u64(..6));
        let channel = if is_grey && channel < 3 { 0 } else { channel as u64 };
        let plane_seed = 2 * block_seed + u64::from(channel == independent_channel);
        // A smooth axis interpolates between its first and last texel.
        let list_taps = |coord: u32, axis_bit: u32| match f64::from(coord % 4) / 3.0 {
            _ if smooth_axes & axis_bit == 0 => [(coord % 4, 1.0), (0, 0.0)],
            fraction => [(0, 1.0 - fraction), (3, fraction)],
        };
        let mut position = noise * Rng::with_seed(u64::from(y * size.width + x) << 8 | channel).f64();
        for (column, column_weight) in list_taps(x, 1) {
            for (row, row_weight) in list_taps(y, 2) {
                let sample = Rng::with_seed(plane_seed << 32 | u64::from(4 * row + column)).f64();
                position += column_weight * row_weight * sample;
            }
        }
        let mut rng = Rng::with_seed(block_seed << 40 | channel);
        (rng.f64() + range * (2.0 * rng.f64() - 1.0) * (position - 0.5)).clamp(0.0, 1.0)
    })
}

/// Each block has three facets of x, y and z, with or without noise. Some of them reach the rim of the unit disk.
fn create_facet_blocks(size: Size, swizzle_name: &str) -> Image {
    let swizzle: Swizzle = swizzle_name.parse().unwrap();
    create_image(size, RGBA, |x, y, channel| {
        let component = swizzle.components().get(channel);
        let Some(axis) = [Component::X, Component::Y, Component::Z].iter().position(|axis| Some(axis) == component)
        else {
            return 1.0;
        };
        let mut rng = Rng::with_seed(u64::from(y / 4 * size.width + x / 4));
        let (range, noise) = (rng.f64().powi(2), 0.3 * rng.f64().powi(2));
        let facets = [(); 3].map(|()| [(); 5].map(|()| rng.f64()));
        let compute_distance =
            |facet: &[f64; 5]| (3.0 * facet[0] - f64::from(x % 4)).hypot(3.0 * facet[1] - f64::from(y % 4));
        let facet = facets.iter().min_by(|a, b| compute_distance(a).total_cmp(&compute_distance(b))).unwrap();
        let jitter = noise * (Rng::with_seed(u64::from(y * size.width + x) << 16).f64() - 0.5);
        (0.5 + 0.7 * range * (facet[2 + axis] - 0.5 + jitter)).clamp(0.0, 1.0)
    })
}

/// Codes in the `rrrg` layout with four values that are 9 apart, as steep 8-bit heights give.
fn create_posterised_blocks(size: Size) -> Image {
    create_image(size, RGBA, |x, y, channel| {
        let mut rng = Rng::with_seed(2 * u64::from(y * size.width + x) + channel as u64 / 3);
        f64::from(110 + 9 * rng.u32(..4)) / 255.0
    })
}

/// The low 32 bits of each block that is not a void extent.
fn list_headers(texture: &Texture) -> impl Iterator<Item = u32> {
    let headers = texture.bytes().chunks(16).map(|block| u32::from_le_bytes(*block.first_chunk().unwrap()));
    headers.filter(|header| header & 0x1ff != 0x1fc)
}

#[test]
fn facets_use_every_partitioned_mode_and_reach_expected_psnr() {
    for (swizzle_name, mode_count, min_psnrs) in
        [("rrrg", 6, [45.3, 45.8]), ("xyz", 4, [40.6, 41.4]), ("xy", 4, [42.8, 43.3])]
    {
        let (codes, swizzle) = (create_facet_blocks(Size::new(64, 64), swizzle_name), swizzle_name.parse().unwrap());
        for (quality, min_psnr) in [Quality::Normal, Quality::Best].into_iter().zip(min_psnrs) {
            let texture = encode_on_cpu(&codes, Astc4x4, quality, swizzle_name);
            // The block mode, the partition count, and the endpoint mode that the partitions share.
            let modes: BTreeSet<_> = list_headers(&texture)
                .filter(|header| header >> 11 & 3 > 0)
                .map(|header| header & 0x1f80_1fff)
                .collect();
            assert_eq!(modes.len(), mode_count, "{swizzle_name} {quality:?}");
            let psnr =
                compute_psnr(&codes, &decode_level(&texture, 0, Precision::HalfFloat), &find_xy_channels(swizzle));
            assert!(psnr >= min_psnr, "{swizzle_name} {quality:?} has {psnr} dB");
            if swizzle_name == "xy" {
                assert!(decode_level(&texture, 0, Precision::HalfFloat).iter().all(|texel| texel[2..] == [0.0, 255.0]));
            }
            if swizzle_name != "xyz" {
                assert_inside_unit_disk(&texture, swizzle, 100.0);
            }
        }
    }
}

#[test]
fn posterised_normals_reach_expected_psnr() {
    let codes = create_posterised_blocks(Size::new(64, 32));
    let psnr = compute_psnr(&codes, &round_trip(&codes, Quality::Normal, "rrrg", Precision::HalfFloat), &[0, 3]);
    assert!(psnr >= 58.0, "{psnr} dB");
}

#[test]
fn second_decoder_agrees_on_every_mode() {
    let size = Size::new(128, 64);
    let facet_cases = ["rrrg", "xyz"].map(|name| (create_facet_blocks(size, name), name));
    for (codes, swizzle_name) in facet_cases.into_iter().chain([(create_varied_blocks(size), "zhaa")]) {
        let texture = encode_on_cpu(&codes, Astc4x4, Quality::Normal, swizzle_name);
        let mut texels = vec![0; 128 * 64];
        texture2ddecoder::decode_astc_4_4(texture.bytes(), 128, 64, &mut texels).unwrap();
        for (texel, expected) in texels.into_iter().zip(decode_level(&texture, 0, Precision::HalfFloat)) {
            let [blue, green, red, alpha] = texel.to_le_bytes().map(f32::from);
            // This decoder rounds to a code, and the other truncates to a half float.
            let is_equal = [red, green, blue, alpha].iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.63);
            assert!(is_equal, "{swizzle_name} gives {:?}, expected {expected:?}", [red, green, blue, alpha]);
        }
    }
}

#[test]
fn normal_maps_reach_expected_psnr_at_each_quality() {
    let cases: [(&str, &[usize], [f64; 3]); 5] = [
        ("xyz", &[0, 1], [36.4, 37.1, 37.5]),
        ("xyz", &[2], [34.0, 34.8, 35.0]),
        ("rrrg", &[0, 1, 2, 3], [37.6, 38.4, 38.5]),
        ("dxt5nm", &[1, 3], [34.5, 35.7, 36.0]),
        ("xyzh", &[0, 1, 2, 3], [32.0, 32.3, 32.4]),
    ];
    for (swizzle_name, channels, min_psnrs) in cases {
        let codes = create_terrain_codes(swizzle_name, 20.0);
        for (quality, min_psnr) in QUALITIES.into_iter().zip(min_psnrs) {
            let psnr = compute_psnr(&codes, &round_trip(&codes, quality, swizzle_name, Precision::HalfFloat), channels);
            assert!(psnr >= min_psnr, "{swizzle_name} {channels:?} {quality:?} has {psnr} dB");
        }
    }
}

#[test]
fn every_mode_is_selected_and_decodes_near_its_source() {
    let codes = create_varied_blocks(Size::new(256, 128));
    let texture = encode_on_cpu(&codes, Astc4x4, Quality::Best, "zhaa");
    // The block mode, the partition count and the endpoint class, without the bit that selects offsets.
    let modes: BTreeSet<_> = list_headers(&texture).map(|header| header & 0x1_9fff).collect();
    assert_eq!(modes.len(), 54);
    let psnr = compute_psnr(&codes, &decode_level(&texture, 0, Precision::HalfFloat), &[0, 1, 2, 3]);
    assert!(psnr >= 41.9, "{psnr} dB");
}

#[test]
fn grey_map_decodes_as_opaque_grey() {
    let codes = create_terrain_codes("", 0.0);
    let texels = round_trip(&codes, Quality::Normal, "", Precision::HalfFloat);
    assert!(texels.iter().all(|&[red, green, blue, alpha]| (green, blue, alpha) == (red, red, 255.0)));
    let psnr = compute_psnr(&codes, &texels, &[0]);
    assert!(psnr >= 58.3, "{psnr} dB");
}

#[test]
fn two_valued_grey_blocks_are_lossless() {
    let mut rng = Rng::with_seed(1);
    let codes = create_grey(Size::new(1024, 4), SampleType::U8, |x, _| {
        f64::from([x / 4, x / 4 * 37 % 256][rng.usize(..2)]) / 255.0
    });
    for quality in [Quality::Normal, Quality::Best] {
        assert_eq!(
            sum_squared_error(&codes, &round_trip(&codes, quality, "", Precision::Unorm8), 0),
            0.0,
            "{quality:?}"
        );
    }
}

#[test]
fn packed_and_grey_maps_decode_near_their_uncompressed_codes() {
    let heights = create_terrain(32, 32, SampleType::U8);
    let mut settings =
        Settings { maps: vec![Map::Orm, Map::Mask, Map::Occlusion], ..create_block_settings(Astc4x4, "") };
    let compressed = generate_on_cpu(&heights, &settings);
    settings.storage.compression = Compression::None;
    for (map, expected) in &generate_on_cpu(&heights, &settings).textures {
        let (codes, texels) =
            (read_codes(expected, 0), decode_level(compressed.get(*map).unwrap(), 0, Precision::Unorm8));
        let pairs =
            codes.chunks(codes.len() / texels.len()).zip(&texels).flat_map(|(codes, texel)| codes.iter().zip(texel));
        let error: f32 = pairs.map(|(&code, value)| (f32::from(code) - value).powi(2)).sum();
        let rms_error = (error / codes.len() as f32).sqrt();
        assert!(rms_error < 1.7, "{map} has an RMS error of {rms_error} codes");
    }
}

#[test]
fn flat_input_decodes_exactly_in_every_mip() {
    let flat = create_grey(Size::new(22, 10), SampleType::U8, |_, _| 0.4);
    for (swizzle_name, expected) in [("xyz", [128.0, 128.0, 255.0, 255.0]), ("rrrg", [128.0; 4])] {
        for (quality, keep_size) in QUALITIES.into_iter().zip([false, true, false]) {
            let mut settings = Settings { blur: 2.0.into(), ..create_block_settings(Astc4x4, swizzle_name) };
            (settings.storage.quality, settings.storage.keep_size) = (quality, keep_size);
            let maps = generate_on_cpu(&flat, &settings);
            assert_eq!(maps.normal().levels.len(), 5);
            // A half float holds 128 / 255 to within 0.002 codes.
            for (precision, tolerance) in PRECISIONS.into_iter().zip([0.002, 0.0]) {
                for texel in (0..5).flat_map(|level| decode_level(maps.normal(), level, precision)) {
                    let is_flat = texel.iter().zip(expected).all(|(value, code)| (value - code).abs() <= tolerance);
                    assert!(is_flat, "{swizzle_name} {quality:?} {precision:?} gives {texel:?}");
                }
            }
        }
    }
}

#[test]
fn flat_normals_stay_exact_beside_varying_alpha() {
    let mut rng = Rng::with_seed(2);
    let codes = create_image(Size::new(64, 8), RGBA, |x, _, channel| {
        [128.0 / 255.0, 128.0 / 255.0, 1.0, rng.f64() * f64::from(x) / 64.0][channel]
    });
    for quality in QUALITIES {
        let texels = round_trip(&codes, quality, "xyza", Precision::Unorm8);
        assert!(texels.iter().all(|texel| texel[..3] == [128.0, 128.0, 255.0]), "{quality:?}");
    }
}

#[test]
fn constant_channels_decode_exactly() {
    for (swizzle_name, expected) in [("dxt5nm", [255.0, 0.0]), ("ogxr", [0.0, 255.0])] {
        for strength in [5.0, 300.0] {
            let codes = create_terrain_codes(swizzle_name, strength);
            let texels = round_trip(&codes, Quality::Normal, swizzle_name, Precision::HalfFloat);
            assert!(texels.iter().all(|texel| [texel[0], texel[2]] == expected), "{swizzle_name} {strength}");
        }
    }
}

fn assert_inside_unit_disk(texture: &Texture, swizzle: Swizzle, min_radius: f64) {
    let [x, y] = find_xy_channels(swizzle);
    for precision in PRECISIONS {
        let texels = (0..texture.levels.len()).flat_map(|level| decode_level(texture, level, precision));
        let radii = texels.map(|texel| (f64::from(texel[x]) - 127.5).hypot(f64::from(texel[y]) - 127.5));
        let max_radius = radii.fold(0.0, f64::max);
        assert!((min_radius..=127.5).contains(&max_radius), "{swizzle} {precision:?} has a radius of {max_radius}");
    }
}

#[test]
fn normals_without_z_decode_inside_unit_disk() {
    // Its source codes are far outside the disk, and include constant blocks.
    let random_codes = create_random_blocks(Size::new(64, 32), 5);
    for swizzle_name in ["rrrg", "gggr", "xy", "hy0x"] {
        for quality in QUALITIES {
            let texture = encode_on_cpu(&random_codes, Astc4x4, quality, swizzle_name);
            assert_inside_unit_disk(&texture, swizzle_name.parse().unwrap(), 126.0);
        }
    }
}

#[test]
fn steep_map_decodes_inside_unit_disk_with_mips_and_partial_blocks() {
    let mut settings = Settings { strength: 2000.0.into(), ..create_block_settings(Astc4x4, "rrrg") };
    settings.storage.keep_size = true;
    let maps = generate_on_cpu(&create_terrain(61, 43, SampleType::U16), &settings);
    assert_inside_unit_disk(maps.normal(), Swizzle::RRRG, 126.0);
}

#[test]
fn constant_blocks_at_the_rim_move_by_at_most_two_codes() {
    let codes = create_image(Size::new(1016, 8), RGBA, |x, y, channel| {
        let red = f64::from(x / 4 + 1);
        let distance = ((127.5f64.powi(2) - (red - 127.5).powi(2)).sqrt() - 0.5).floor() + 0.5;
        (if channel < 3 { red } else { 127.5 + if y < 4 { distance } else { -distance } }) / 255.0
    });
    let texture = encode_on_cpu(&codes, Astc4x4, Quality::Fast, "rrrg");
    assert_inside_unit_disk(&texture, Swizzle::RRRG, 127.0);
    for (index, texel) in decode_level(&texture, 0, Precision::Unorm8).into_iter().enumerate() {
        let expected = [0, 1, 2, 3].map(|channel| f32::from(super::get_code(&codes, index, channel)));
        assert!(
            texel.iter().zip(expected).all(|(value, code)| (value - code).abs() <= 2.0),
            "{expected:?} gives {texel:?}"
        );
    }
}

#[test]
fn disk_constraint_costs_under_one_decibel() {
    let codes = create_terrain_codes("rrrg", 100.0);
    let [constrained, unconstrained] = ["rrrg", "zhaa"]
        .map(|name| compute_psnr(&codes, &round_trip(&codes, Quality::Normal, name, Precision::HalfFloat), &[0, 3]));
    assert!(constrained > unconstrained - 1.0, "{constrained} dB with the constraint, and {unconstrained} dB without");
}

#[test]
fn backends_agree_for_every_layout_and_quality() {
    let size = Size::new(82, 13);
    let (random_codes, varied_codes) = (create_random_blocks(size, 7), create_varied_blocks(size));
    let mut cases = vec![(create_posterised_blocks(size), "rrrg")];
    cases.extend(["xy", "rrrg", "hy0x", "xyza"].map(|name| (random_codes.clone(), name)));
    cases.extend(["", "xyz", "zh", "zhaa"].map(|name| (varied_codes.clone(), name)));
    cases.extend(["xyz", "yx", "gggr"].map(|name| (create_facet_blocks(size, name), name)));
    for (codes, swizzle_name) in cases {
        for quality in QUALITIES {
            let expected = encode_on_cpu(&codes, Astc4x4, quality, swizzle_name);
            for (name, generator) in list_other_generators() {
                let texture = generator.encode_blocks(&codes, Astc4x4, quality, swizzle_name.parse().ok()).unwrap();
                assert!(texture == expected, "{swizzle_name} {quality:?} on {name}");
            }
        }
    }
}

#[test]
fn backends_agree_on_complete_jobs() {
    let heights = create_grey(Size::new(43, 14), SampleType::U16, |x, y| sample_hills(x, y, 3));
    let mut settings = Settings {
        maps: vec![Map::Normal, Map::Orm],
        strength: 300.0.into(),
        edge: [Some(Edge::Wrap); 2],
        ..create_block_settings(Astc4x4, "rrrg")
    };
    settings.storage.keep_size = true;
    assert_backend_parity(&heights, &settings);
}
