//! EAC R11 and RG11: decoded error, invariants, and parity between backends.

use fastrand::Rng;
use normalsmith::BlockFormat::{EacR11, EacRg11};
use normalsmith::{
    BlockFormat, Channels, Edge, Format, Image, Layout, Map, Quality, SampleType, Settings, Size, Storage,
};

use super::decode::build_eac_palette;
use super::{
    QUALITIES, create_block_settings, create_random_blocks, create_terrain_codes, decode_level, encode_on_cpu,
    get_code, sum_squared_error,
};
use crate::support::{
    assert_backend_parity, create_grey, create_image, create_terrain, generate_on_cpu, list_other_generators,
    sample_hills,
};

/// With the unit disk constraint, without it, and with one channel.
const LAYOUTS: [(BlockFormat, &str); 3] = [(EacRg11, "xy"), (EacRg11, "zh"), (EacR11, "")];
/// The 11-bit value that is nearest to code 128, as a code.
const FLAT: f32 = 1028.0 * 255.0 / 2047.0;

/// One block for each lowest code, whose other codes are at most `range` above it.
fn create_narrow_blocks(range: u32) -> Image {
    let get_code = |x: u32, y: u32| (x / 4 + (4 * y + x % 4) % (range + 1)).min(255);
    create_grey(Size::new(1024, 4), SampleType::U8, |x, y| f64::from(get_code(x, y)) / 255.0)
}

/// Each code of a grey image, with its decoded value.
fn list_round_trips(codes: &Image, quality: Quality) -> Vec<(f32, f32)> {
    let texels = decode_level(&encode_on_cpu(codes, EacR11, quality, ""), 0);
    texels.iter().enumerate().map(|(index, texel)| (get_code(codes, index, 0).into(), texel[0])).collect()
}

/// The least squared error of a block, over every table and multiplier, and every base codeword near its codes.
fn compute_min_error(codes: [f32; 16]) -> f64 {
    let (low, high) = codes.iter().fold((255, 0), |(low, high), &code| (low.min(code as u8), high.max(code as u8)));
    let mut min_error = f32::MAX;
    for base in low.saturating_sub(3)..=high.saturating_add(3) {
        for multiplier_and_table in 0..=u8::MAX {
            let palette = build_eac_palette(base, multiplier_and_table);
            let mut error = 0.0;
            for code in codes {
                error += palette.iter().fold(f32::MAX, |min, value| min.min((value - code) * (value - code)));
                if error >= min_error {
                    break;
                }
            }
            min_error = min_error.min(error);
        }
    }
    min_error.into()
}

#[test]
fn error_is_within_tolerance_of_optimum_at_each_quality() {
    let terrain = create_terrain_codes("xy", 20.0);
    let codes = create_grey(Size::new(32, 16), SampleType::U8, |x, y| {
        f64::from(get_code(&terrain, (y * terrain.size().width + x) as usize, 0)) / 255.0
    });
    let get_block = |block: usize| {
        std::array::from_fn(|texel| {
            get_code(&codes, (block / 8 * 4 + texel / 4) * 32 + block % 8 * 4 + texel % 4, 0).into()
        })
    };
    let min_error: f64 = (0..32).map(|block| compute_min_error(get_block(block))).sum();
    for (quality, tolerance) in QUALITIES.into_iter().zip([2.5, 1.5, 0.3]) {
        let error = sum_squared_error(&codes, &decode_level(&encode_on_cpu(&codes, EacR11, quality, ""), 0), 0);
        let decibels = 10.0 * (error / min_error).log10();
        assert!((0.0..=tolerance).contains(&decibels), "{quality:?} is {decibels} dB above the optimum");
    }
}

#[test]
fn narrow_blocks_decode_to_their_codes_when_rounded_or_truncated() {
    for range in 0..=5 {
        for (code, value) in list_round_trips(&create_narrow_blocks(range), Quality::Fast) {
            let truncated = ((value * 2047.0 / 255.0).round() / 8.0).floor();
            assert_eq!((value.round(), truncated), (code, code), "range {range}");
        }
    }
}

#[test]
fn smooth_blocks_use_11_bit_precision() {
    // A multiplier of 1 would be off by up to half a code.
    for (range, tolerance) in [(0, 0.13), (1, 0.26), (2, 0.26)] {
        for (code, value) in list_round_trips(&create_narrow_blocks(range), Quality::Fast) {
            assert!((value - code).abs() <= tolerance, "{code} decodes to {value} in a block of range {range}");
        }
    }
}

#[test]
fn black_and_white_mask_decodes_exactly() {
    let mut rng = Rng::with_seed(2);
    // The share of white texels increases with x, from none to all.
    let mask = create_grey(Size::new(256, 8), SampleType::U8, |x, _| f64::from(u8::from(rng.u32(..63) < x / 4)));
    for quality in QUALITIES {
        assert!(list_round_trips(&mask, quality).iter().all(|(code, value)| code == value), "{quality:?}");
    }
}

#[test]
fn flat_input_decodes_to_nearest_value_in_every_mip() {
    let flat = create_grey(Size::new(22, 10), SampleType::U8, |_, _| 0.4);
    for (quality, keep_size) in QUALITIES.into_iter().zip([false, true, false]) {
        let mut settings = Settings { blur: 2.0.into(), ..create_block_settings(EacRg11, "") };
        settings.storage = Storage { quality, keep_size, ..settings.storage };
        let maps = generate_on_cpu(&flat, &settings);
        assert_eq!(maps.normal().levels.len(), 5);
        let mut texels = (0..5).flat_map(|level| decode_level(maps.normal(), level));
        assert!(texels.all(|texel| texel == [FLAT, FLAT, 0.0, 255.0]), "{quality:?}");
    }
}

/// The largest distance from the centre, of the exact values and of their 8-bit codes.
fn compute_max_radius(texels: &[[f32; 4]]) -> f32 {
    let compute_radius = |x: f32, y: f32| (x - 127.5).hypot(y - 127.5);
    texels.iter().map(|&[x, y, ..]| compute_radius(x, y).max(compute_radius(x.round(), y.round()))).fold(0.0, f32::max)
}

#[test]
fn normals_decode_inside_unit_disk() {
    // The second image has source codes far outside the disk.
    for codes in [create_terrain_codes("xy", 2000.0), create_random_blocks(Size::new(64, 32), 5)] {
        for quality in QUALITIES {
            let max_radius = compute_max_radius(&decode_level(&encode_on_cpu(&codes, EacRg11, quality, "xy"), 0));
            assert!((126.0..=127.5).contains(&max_radius), "{quality:?} has a maximum radius of {max_radius}");
        }
    }
}

#[test]
fn constant_blocks_at_the_rim_keep_their_codes_inside_unit_disk() {
    let codes = create_image(Size::new(1016, 8), Layout::new(Channels::Rg, SampleType::U8), |x, y, channel| {
        let red = f64::from(x / 4 + 1);
        let distance = ((127.5f64.powi(2) - (red - 127.5).powi(2)).sqrt() - 0.5).floor() + 0.5;
        [red, 127.5 + if y < 4 { distance } else { -distance }][channel] / 255.0
    });
    let texels = decode_level(&encode_on_cpu(&codes, EacRg11, Quality::Fast, "xy"), 0);
    assert!(compute_max_radius(&texels) <= 127.5);
    let rounded: Vec<_> = texels.iter().map(|texel| texel.map(f32::round)).collect();
    assert_eq!(sum_squared_error(&codes, &rounded, 0) + sum_squared_error(&codes, &rounded, 1), 0.0);
}

#[test]
fn mips_and_partial_blocks_decode_inside_unit_disk() {
    for swizzle_name in ["xyz", "yx"] {
        let mut settings = Settings { strength: 2000.0.into(), ..create_block_settings(EacRg11, swizzle_name) };
        settings.storage.keep_size = true;
        let maps = generate_on_cpu(&create_terrain(37, 18, SampleType::U8), &settings);
        let texels: Vec<_> = (0..6).flat_map(|level| decode_level(maps.normal(), level)).collect();
        assert!((126.0..=127.5).contains(&compute_max_radius(&texels)), "{swizzle_name}");
    }
}

#[test]
fn disk_constraint_increases_error_by_under_50_percent() {
    let codes = create_terrain_codes("xy", 200.0);
    let [constrained, unconstrained] = ["xy", "zh"].map(|swizzle_name| {
        let values = decode_level(&encode_on_cpu(&codes, EacRg11, Quality::Normal, swizzle_name), 0);
        sum_squared_error(&codes, &values, 0) + sum_squared_error(&codes, &values, 1)
    });
    assert!(constrained < 1.5 * unconstrained, "error is {constrained} with the constraint, {unconstrained} without");
}

#[test]
fn channels_without_constraint_equal_r11_blocks() {
    let codes = create_random_blocks(Size::new(40, 12), 8);
    let both = encode_on_cpu(&codes, EacRg11, Quality::Normal, "zh");
    for channel in 0..2 {
        let get_value = |x, y| f64::from(get_code(&codes, (40 * y + x) as usize, channel)) / 255.0;
        let grey = create_grey(codes.size(), SampleType::U8, get_value);
        let actual: Vec<_> = both.bytes().chunks(8).skip(channel).step_by(2).flatten().copied().collect();
        assert_eq!(actual, encode_on_cpu(&grey, EacR11, Quality::Normal, "").bytes());
    }
}

#[test]
fn grey_map_is_stored_as_r11() {
    let heights = create_terrain(32, 16, SampleType::U8);
    let settings = Settings { maps: vec![Map::Occlusion], ..create_block_settings(EacRg11, "") };
    let uncompressed = generate_on_cpu(&heights, &Settings { storage: Storage::default(), ..settings.clone() });
    let codes = &uncompressed.textures[0].1;
    let expected = create_grey(codes.size(), SampleType::U8, |x, y| codes.view().unwrap().texel(x, y)[0].into());
    let actual = &generate_on_cpu(&heights, &settings).textures[0].1;
    assert_eq!(actual.format, Format::Blocks(EacR11));
    assert_eq!(actual.bytes(), encode_on_cpu(&expected, EacR11, Quality::Normal, "").bytes());
}

#[cfg(feature = "io")]
#[test]
fn library_decode_matches_reference_decode() {
    for (format, swizzle_name) in LAYOUTS {
        let texture = encode_on_cpu(&create_random_blocks(Size::new(70, 30), 4), format, Quality::Normal, swizzle_name);
        let decoded = normalsmith::io::decode_blocks(&texture).unwrap();
        for (index, expected) in (0..).zip(decode_level(&texture, 0)) {
            let actual = decoded.view().texel(index % 70, index / 70);
            for channel in 0..format.channel_count() {
                let difference = (255.0 * actual[channel] - expected[channel]).abs();
                assert!(difference <= 0.501, "{format:?} differs by {difference} in texel {index}");
            }
        }
    }
}

#[test]
fn backends_agree_for_every_layout_and_quality() {
    for (seed, (format, swizzle_name)) in (0..).zip(LAYOUTS) {
        for (quality, height) in QUALITIES.into_iter().zip([45, 45, 9]) {
            let codes = create_random_blocks(Size::new(150, height), seed);
            let expected = encode_on_cpu(&codes, format, quality, swizzle_name);
            for (name, generator) in list_other_generators() {
                let texture = generator.encode_blocks(&codes, format, quality, swizzle_name.parse().ok()).unwrap();
                assert!(texture == expected, "{format:?} {swizzle_name} {quality:?} on {name}");
            }
        }
    }
}

#[test]
fn backends_agree_on_complete_job() {
    let heights = create_grey(Size::new(83, 42), SampleType::U16, |x, y| sample_hills(x, y, 3));
    let mut settings = Settings {
        maps: vec![Map::Normal, Map::Curvature],
        strength: 300.0.into(),
        edge: [Some(Edge::Wrap); 2],
        ..create_block_settings(EacRg11, "")
    };
    settings.storage.keep_size = true;
    assert_backend_parity(&heights, &settings);
}
