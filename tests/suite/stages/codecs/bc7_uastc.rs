//! BC7 and UASTC: decoded by other libraries, directly and after transcoding.

use std::io::Cursor;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use normalsmith::io::{self, Container, WriteOptions};
use normalsmith::{
    BlockFormat, Channels, Component, Format, Image, Layout, Quality, SampleType, Settings, Size, Swizzle, Texture,
};

use super::{
    QUALITIES, create_block_settings, create_random_blocks, create_terrain_codes, encode_on_cpu, find_xy_channels,
    get_code, sum_squared_error,
};
use crate::support::{
    assert_backend_parity, create_grey, create_image, create_terrain, generate_on_cpu, list_other_generators,
    sample_hills,
};

const FORMATS: [BlockFormat; 2] = [BlockFormat::Bc7, BlockFormat::Uastc];
const RGBA: Layout = Layout::new(Channels::Rgba, SampleType::U8);
/// Opaque and translucent normal maps, with and without z; a grey map; packed maps.
const SWIZZLES: [&str; 8] = ["xyz", "xy", "rrrg", "xyzh", "xyza", "", "zha", "zhaa"];

type BlockDecoder = fn(&[u8], usize, usize, &mut [u32]) -> Result<(), &'static str>;

fn decode_rgba(decode: BlockDecoder, size: Size, blocks: &[u8]) -> Vec<[f32; 4]> {
    let mut texels = vec![0; size.area() as usize];
    decode(blocks, size.width as usize, size.height as usize, &mut texels).unwrap();
    let to_rgba = |[blue, green, red, alpha]: [u8; 4]| [red, green, blue, alpha].map(f32::from);
    texels.into_iter().map(u32::to_le_bytes).map(to_rgba).collect()
}

pub(super) fn decode_bc7(texture: &Texture) -> Vec<[f32; 4]> {
    decode_rgba(texture2ddecoder::decode_bc7, texture.size(), texture.bytes())
}

fn encode_ktx2(texture: &Texture) -> Vec<u8> {
    let options = WriteOptions { container: Container::Ktx2, zstd: Some(false), ..WriteOptions::default() };
    let mut file = Vec::new();
    io::encode(Cursor::new(&mut file), texture, &options).unwrap();
    file
}

/// Transcodes a level of a UASTC texture, and decodes the result.
fn transcode_level(texture: &Texture, level: usize, target: TargetFormat) -> Vec<[f32; 4]> {
    let file = encode_ktx2(texture);
    let bytes = Transcoder::new(&file).unwrap().transcode(level as u32, target, DecodeFlags::from_bits(0)).unwrap();
    let decode: BlockDecoder = match target {
        TargetFormat::Astc4x4Rgba => texture2ddecoder::decode_astc_4_4,
        TargetFormat::Bc7Rgba => texture2ddecoder::decode_bc7,
        TargetFormat::Etc2Rgba => texture2ddecoder::decode_etc2_rgba8,
        TargetFormat::Etc1Rgb => texture2ddecoder::decode_etc1,
        TargetFormat::Bc1Rgb => texture2ddecoder::decode_bc1,
        _ => return bytes.as_chunks().0.iter().map(|texel| texel.map(f32::from)).collect(),
    };
    decode_rgba(decode, texture.levels[level].size, &bytes)
}

/// Every decode of a level that the guarantees cover, with its name.
fn list_decodes(texture: &Texture, level: usize) -> Vec<(String, Vec<[f32; 4]>)> {
    if texture.format == Format::Blocks(BlockFormat::Bc7) {
        let level = &texture.levels[level];
        return vec![("BC7".into(), decode_rgba(texture2ddecoder::decode_bc7, level.size, &level.bytes))];
    }
    [TargetFormat::Rgba32, TargetFormat::Astc4x4Rgba, TargetFormat::Bc7Rgba]
        .map(|target| (format!("UASTC as {target:?}"), transcode_level(texture, level, target)))
        .into()
}

/// The PSNR of the mean squared error, with a weight for each channel.
fn compute_psnr(codes: &Image, texels: &[[f32; 4]], weights: [u32; 4]) -> f64 {
    let channels = (0..4).filter(|&channel| weights[channel] > 0);
    let error: f64 =
        channels.map(|channel| f64::from(weights[channel]) * sum_squared_error(codes, texels, channel)).sum();
    10.0 * (255.0 * 255.0 * texels.len() as f64 * f64::from(weights.iter().sum::<u32>()) / error).log10()
}

/// A terrain's codes in the layout of `swizzle_name`. A packed map has height, x, y and z, or the first three of them.
fn create_codes(swizzle_name: &str) -> Image {
    create_terrain_codes(
        match swizzle_name {
            "zha" => "hxy",
            "zhaa" => "hxyz",
            name => name,
        },
        20.0,
    )
}

/// Random blocks, of which one in four is grey and one in two opaque.
fn create_mixed_blocks(size: Size, seed: u64) -> Image {
    let source = create_random_blocks(size, seed);
    create_image(size, RGBA, |x, y, channel| {
        let source_channel = if x / 4 % 4 == 1 && channel < 3 { 0 } else { channel };
        let code = get_code(&source, (y * size.width + x) as usize, source_channel);
        if channel == 3 && y / 4 % 2 == 0 { 1.0 } else { f64::from(code) / 255.0 }
    })
}

#[test]
fn error_is_bounded_and_falls_with_quality() {
    // The error weights, and the minimum PSNR at `Quality::Fast` in BC7 and in UASTC.
    let cases = [
        ("xyz", [4, 4, 1, 0], [36.0, 35.0]),
        ("xy", [1, 1, 0, 0], [38.0, 34.7]),
        ("rrrg", [1, 1, 1, 3], [38.1, 34.7]),
        ("xyzh", [4, 4, 1, 2], [32.8, 32.1]),
        ("", [1, 0, 0, 0], [50.9, 51.0]),
        ("zha", [1, 1, 1, 0], [32.7, 32.2]),
        ("zhaa", [1; 4], [32.7, 32.4]),
    ];
    for (swizzle_name, weights, min_psnrs) in cases {
        let codes = create_codes(swizzle_name);
        for (format, min_psnr) in FORMATS.into_iter().zip(min_psnrs) {
            let psnrs = QUALITIES.map(|quality| {
                let decodes = list_decodes(&encode_on_cpu(&codes, format, quality, swizzle_name), 0);
                decodes.iter().map(|(_, texels)| compute_psnr(&codes, texels, weights)).fold(f64::MAX, f64::min)
            });
            assert!(psnrs[0] >= min_psnr && psnrs.is_sorted(), "{format:?} {swizzle_name}: {psnrs:?} dB");
        }
    }
}

#[test]
fn smooth_rrrg_loses_little_in_transcoding_to_bc7() {
    let codes = create_terrain_codes("rrrg", 2.0);
    let texture = encode_on_cpu(&codes, BlockFormat::Uastc, Quality::Normal, "rrrg");
    let [astc_psnr, bc7_psnr] = [TargetFormat::Astc4x4Rgba, TargetFormat::Bc7Rgba]
        .map(|target| compute_psnr(&codes, &transcode_level(&texture, 0, target), [0, 1, 0, 1]));
    assert!(bc7_psnr >= astc_psnr - 1.5, "{astc_psnr} dB as ASTC, {bc7_psnr} dB as BC7");
}

#[test]
fn solid_blocks_decode_exactly() {
    let codes = create_image(Size::new(128, 32), RGBA, |x, y, channel| {
        f64::from((y / 4 * 32 + x / 4) * [1, 3, 255, 77][channel] % 256) / 255.0
    });
    for format in FORMATS {
        for (name, texels) in list_decodes(&encode_on_cpu(&codes, format, Quality::Fast, "xyzh"), 0) {
            assert_eq!(compute_psnr(&codes, &texels, [1; 4]), f64::INFINITY, "{name}");
        }
    }
}

#[test]
fn flat_input_decodes_exactly_in_every_mip() {
    let flat = create_grey(Size::new(22, 10), SampleType::U8, |_, _| 0.4);
    for format in FORMATS {
        for (swizzle_name, expected) in [("xyz", [128.0, 128.0, 255.0, 255.0]), ("rrrg", [128.0; 4])] {
            let mut settings = create_block_settings(format, swizzle_name);
            settings.storage.keep_size = true;
            let maps = generate_on_cpu(&flat, &settings);
            assert_eq!(maps.normal().levels.len(), 5);
            for (name, texels) in (0..5).flat_map(|level| list_decodes(maps.normal(), level)) {
                assert!(texels.iter().all(|&texel| texel == expected), "{swizzle_name} in {name}");
            }
        }
    }
}

#[test]
fn flat_normals_stay_exact_beside_varying_channels() {
    let size = Size::new(32, 16);
    let source = create_random_blocks(size, 2);
    for swizzle_name in ["xyza", "xyzh", "xyh", "xyha", "hy0x"] {
        let swizzle: Swizzle = swizzle_name.parse().unwrap();
        let codes = create_image(size, RGBA, |x, y, channel| match swizzle.components().get(channel) {
            Some(Component::X | Component::Y) => 128.0 / 255.0,
            Some(Component::Height | Component::Alpha) => source.view().texel(x, y)[channel].into(),
            Some(Component::Zero) => 0.0,
            _ => 1.0,
        });
        let [x, y] = find_xy_channels(swizzle);
        for (format, quality) in FORMATS.into_iter().flat_map(|format| QUALITIES.map(|quality| (format, quality))) {
            for (name, texels) in list_decodes(&encode_on_cpu(&codes, format, quality, swizzle_name), 0) {
                assert!(
                    texels.iter().all(|texel| [texel[x], texel[y]] == [128.0; 2]),
                    "{swizzle_name} {quality:?} in {name}"
                );
            }
        }
    }
}

#[test]
fn constant_channels_decode_exactly() {
    let cases: [(&str, &[usize]); 4] = [("xyz", &[3]), ("xy", &[2, 3]), ("dxt5nm", &[0, 2]), ("0xy1", &[0, 3])];
    for (swizzle_name, channels) in cases {
        let codes = create_terrain_codes(swizzle_name, 20.0);
        let swizzle: Swizzle = swizzle_name.parse().unwrap();
        for format in FORMATS {
            // A transcoder's BC7 can be one code off, because it shares p-bits between the channels.
            let (name, texels) =
                list_decodes(&encode_on_cpu(&codes, format, Quality::Normal, swizzle_name), 0).swap_remove(0);
            for &channel in channels {
                let is_one =
                    swizzle.components().get(channel).map_or(channel == 3, |&component| component == Component::One);
                let expected = if is_one { 255.0 } else { 0.0 };
                assert!(texels.iter().all(|texel| texel[channel] == expected), "{swizzle_name} in {name}");
            }
        }
    }
}

#[test]
fn grey_decodes_as_opaque_grey() {
    for format in FORMATS {
        let (name, texels) =
            list_decodes(&encode_on_cpu(&create_codes(""), format, Quality::Normal, ""), 0).swap_remove(0);
        assert!(texels.iter().all(|&[red, green, blue, alpha]| [green, blue, alpha] == [red, red, 255.0]), "{name}");
    }
}

#[test]
fn uastc_file_declares_alpha_only_if_the_map_has_it() {
    // An opaque grey block has a mode with alpha.
    for (swizzle_name, expected) in [("", false), ("xyz", false), ("zha", false), ("xyzh", true), ("rrrg", true)] {
        let texture = encode_on_cpu(&create_codes(swizzle_name), BlockFormat::Uastc, Quality::Fast, swizzle_name);
        assert_eq!(Transcoder::new(&encode_ktx2(&texture)).unwrap().has_alpha(), expected, "{swizzle_name}");
    }
}

#[test]
fn normals_without_z_decode_inside_unit_disk() {
    for swizzle_name in ["rrrg", "xy", "hy0x"] {
        let [x, y] = find_xy_channels(swizzle_name.parse().unwrap());
        for format in FORMATS {
            let mut settings = Settings { strength: 400.0.into(), ..create_block_settings(format, swizzle_name) };
            settings.storage.keep_size = true;
            let steep = generate_on_cpu(&create_terrain(30, 21, SampleType::U8), &settings).normal().clone();
            // These source codes are far outside the disk.
            let random = encode_on_cpu(&create_mixed_blocks(Size::new(64, 16), 5), format, Quality::Fast, swizzle_name);
            for texture in [steep, random] {
                for level in 0..texture.levels.len() {
                    for (name, texels) in list_decodes(&texture, level) {
                        let radii = texels.iter().map(|texel| (texel[x] - 127.5).hypot(texel[y] - 127.5));
                        let (max_radius, min_radius) =
                            (radii.fold(0.0, f32::max), if level == 0 { 120.0 } else { 0.0 });
                        assert!((min_radius..=127.5).contains(&max_radius), "{swizzle_name} in {name}: {max_radius}");
                    }
                }
            }
        }
    }
}

#[test]
fn disk_constraint_costs_under_two_decibels_on_a_steep_map() {
    let codes = create_terrain_codes("rrrg", 400.0);
    for format in FORMATS {
        // As a packed map, the same codes have no constraint.
        let [unconstrained_psnr, psnr] = ["zzzh", "rrrg"].map(|swizzle_name| {
            let (_, texels) = list_decodes(&encode_on_cpu(&codes, format, Quality::Normal, swizzle_name), 0).remove(0);
            compute_psnr(&codes, &texels, [0, 1, 0, 1])
        });
        assert!(psnr > unconstrained_psnr - 2.0, "{format:?}: {psnr} dB, and {unconstrained_psnr} dB unconstrained");
    }
}

#[test]
fn transcoding_hints_bound_etc_and_bc1_error() {
    let cases = [
        ("xyz", TargetFormat::Etc1Rgb, [1, 1, 0, 0], 25.0),
        ("xyz", TargetFormat::Bc1Rgb, [1, 1, 0, 0], 28.5),
        ("rrrg", TargetFormat::Etc2Rgba, [0, 1, 0, 0], 31.3),
        ("rrrg", TargetFormat::Etc2Rgba, [0, 0, 0, 1], 36.5),
        ("rrrg", TargetFormat::Bc1Rgb, [0, 1, 0, 0], 33.0),
        ("zhaa", TargetFormat::Etc2Rgba, [1; 4], 26.3),
        ("", TargetFormat::Etc2Rgba, [1, 0, 0, 0], 39.8),
    ];
    for (swizzle_name, target, weights, min_psnr) in cases {
        let codes = create_codes(swizzle_name);
        let texture = encode_on_cpu(&codes, BlockFormat::Uastc, Quality::Normal, swizzle_name);
        let psnr = compute_psnr(&codes, &transcode_level(&texture, 0, target), weights);
        assert!(psnr >= min_psnr, "{swizzle_name} as {target:?}: {psnr} dB");
    }
    let flat = Image::new(Size::new(4, 4), Channels::Rgb, [128u8, 128, 255].repeat(16)).unwrap();
    let texture = encode_on_cpu(&flat, BlockFormat::Uastc, Quality::Fast, "xyz");
    assert_eq!(transcode_level(&texture, 0, TargetFormat::Etc2Rgba), [[128.0, 128.0, 255.0, 255.0]; 16]);
}

#[test]
fn backends_agree_for_every_layout_and_quality() {
    for (seed, swizzle_name) in (0..).zip(SWIZZLES) {
        let codes = create_mixed_blocks(Size::new(70, 7), seed);
        for (format, quality) in FORMATS.into_iter().flat_map(|format| QUALITIES.map(|quality| (format, quality))) {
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
    // The right half is flat.
    let heights =
        create_grey(Size::new(43, 22), SampleType::U16, |x, y| sample_hills(x.min(24), if x < 24 { y } else { 0 }, 3));
    for format in FORMATS {
        for swizzle_name in ["xyzh", "rrrg"] {
            let mut settings = Settings { strength: 100.0.into(), ..create_block_settings(format, swizzle_name) };
            settings.storage.keep_size = true;
            assert_backend_parity(&heights, &settings);
        }
    }
}
