//! The format and the channels of each map under each container and preset.

use normalsmith::io::{Container, decode_blocks};
use normalsmith::{
    BlockFormat, Channels, Error, Format, FormatError, Image, JobConfig, Layout, Map, Options, Preset, Result,
    SampleType, Settings, Size, Texture,
};

use crate::support::{
    assert_backend_parity, create_cpu_generator, create_grey, create_terrain, generate_on_cpu, list_other_generators,
};

/// Parses options such as `preset=bevy ext=dds`. A later value replaces an earlier one.
fn parse_settings(options: &str) -> Result<Settings> {
    let mut config = JobConfig::default();
    for (key, value) in options.split_whitespace().map(|option| option.split_once('=').unwrap()) {
        config.set_option(key, value).unwrap();
    }
    config.to_settings()
}

fn generate_texture(image: &Image, options: &str) -> Result<Texture> {
    let settings = parse_settings(options)?;
    let maps = create_cpu_generator(Options::default()).generate(image, &settings)?;
    Ok(maps.get(settings.maps[0]).unwrap().clone())
}

const fn to_plain_format(channels: Channels, sample: SampleType) -> Format {
    Format::Plain(Layout::new(channels, sample))
}

/// Each texel's red, green, blue and alpha in 8-bit codes, as a shader samples them.
fn sample_texture(texture: &Texture, container: Container) -> Vec<[f32; 4]> {
    let (image, Size { width, height }) = (decode_blocks(texture).unwrap(), texture.size());
    let is_red_only = container.is_gpu_texture() && texture.format.channel_count() == 1;
    let texels = (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).map(|(x, y)| image.view().texel(x, y));
    texels.map(|texel| if is_red_only { [texel[0], 0.0, 0.0, 1.0] } else { texel }.map(|value| value * 255.0)).collect()
}

/// What an engine's shader must sample for the code `value` of a greyscale map. `None`: it ignores the channel.
fn compute_expected_texel(preset: Preset, map: Map, value: f32) -> [Option<f32>; 4] {
    use Preset::{Bevy, Gltf, ThreeJs, Torque, Unity, UnityRuntime};
    match (preset, map) {
        (Gltf | Bevy, Map::Roughness) => [None, Some(value), Some(255.0), None],
        (Unity | UnityRuntime, Map::Roughness) => [Some(0.0), None, None, Some(255.0 - value)],
        (Gltf | Bevy, Map::Metallic) => [None, Some(255.0), Some(value), None],
        (ThreeJs | Torque, Map::Metallic) => [None, None, Some(value), None],
        (Unity | UnityRuntime, Map::Metallic) => [Some(value), Some(255.0), None, Some(255.0)],
        (Unity | UnityRuntime, Map::Smoothness) => [Some(0.0), Some(255.0), None, Some(value)],
        (ThreeJs | Torque, Map::Roughness) | (Unity | UnityRuntime, Map::Occlusion | Map::Height) => {
            [None, Some(value), None, None]
        }
        _ => [Some(value), None, None, None],
    }
}

#[test]
fn engine_samples_every_grey_map_or_hints_resolve_the_error() {
    let image = create_grey(Size::new(8, 8), SampleType::U8, |x, y| f64::from(100 + x * x / 4 + y) / 255.0);
    let mut accepted_count = 0;
    for &map in &Map::ALL[1..] {
        let base_options = format!("maps={map} ao-radius=2 cavity-radius=1 roughness-base=0.3 metallic=0.7");
        let expected = sample_texture(&generate_texture(&image, &base_options).unwrap(), Container::Png);
        for (&preset, container) in Preset::ALL.iter().flat_map(|preset| Container::ALL.map(|ext| (preset, ext))) {
            if map == Map::Smoothness && parse_settings(&format!("maps=smoothness preset={preset}")).is_err() {
                assert_hints_resolve_error(&image, &format!("{base_options} preset={preset}"));
                continue;
            }
            let formats: &[_] = match container {
                Container::Dds => &["compress=bc5", "compress=bc7"],
                Container::Ktx2 => &["compress=bc5", "compress=eac", "compress=astc", "compress=uastc"],
                _ => &[],
            };
            let variants: &[_] = if container.supports_mipmaps() { &["", "bits=16", "compress=none"] } else { &[""] };
            for variant in variants.iter().chain(formats) {
                let options = format!("{base_options} preset={preset} ext={} {variant}", container.extension());
                let Ok(texture) = generate_texture(&image, &options) else {
                    // With an explicit block format, another option may have to change too.
                    if !formats.contains(variant) {
                        assert_hints_resolve_error(&image, &options);
                    }
                    continue;
                };
                let max_error = if matches!(texture.format, Format::Blocks(_)) { 4.0 } else { 1.0 };
                for (actual, grey) in sample_texture(&texture, container).into_iter().zip(&expected) {
                    let expected = compute_expected_texel(preset, map, grey[0]);
                    let mut errors =
                        actual.iter().zip(expected).filter_map(|(actual, expected)| Some(actual - expected?));
                    assert!(errors.all(|error| error.abs() <= max_error), "{options}: {actual:?} for {expected:?}");
                }
                accepted_count += 1;
            }
        }
    }
    assert!(accepted_count > 250, "{accepted_count}");
}

/// Asserts that `options` fail, and that each hint of the error makes them succeed. Returns the message.
#[track_caller]
fn assert_hints_resolve_error(image: &Image, options: &str) -> String {
    let Err(error) = generate_texture(image, options) else { panic!("{options} succeeded") };
    assert!(!error.list_hints().is_empty(), "{options}: {error}");
    for hint in error.list_hints() {
        let options = format!("{options} {}={}", hint.option, hint.value.unwrap());
        generate_texture(image, &options).unwrap_or_else(|error| panic!("{options}: {error}"));
    }
    error.to_string()
}

#[test]
fn preset_selects_smallest_format_that_engine_reads() {
    use BlockFormat::{Bc1, Bc3, Bc4};
    use Channels::{Grey, Rgb, Rgba};
    use SampleType::{F32, U8, U16};
    for (sample, options, expected) in [
        (U8, "maps=roughness ext=ktx2", Format::Blocks(Bc4)),
        (U8, "maps=roughness preset=godot ext=dds", Format::Blocks(Bc4)),
        (U8, "maps=roughness preset=godot ext=ktx2 compress=none", to_plain_format(Grey, U8)),
        (U8, "maps=roughness preset=bevy ext=ktx2", Format::Blocks(Bc1)),
        (U8, "maps=roughness preset=bevy ext=ktx2 compress=bc5", Format::Blocks(Bc1)),
        (U8, "maps=roughness preset=threejs ext=dds compress=bc3", Format::Blocks(Bc3)),
        (U8, "maps=roughness preset=threejs", to_plain_format(Grey, U8)),
        (U8, "maps=roughness preset=gltf", to_plain_format(Rgb, U8)),
        (U8, "maps=roughness preset=unity", to_plain_format(Rgba, U8)),
        (U8, "maps=roughness preset=unity-runtime ext=dds", Format::Blocks(Bc3)),
        (U8, "maps=ao preset=bevy ext=dds", Format::Blocks(Bc4)),
        (U8, "maps=ao preset=bevy ext=dds compress=none", to_plain_format(Rgb, U8)),
        (U8, "maps=ao preset=bevy ext=exr", to_plain_format(Rgb, U16)),
        (U8, "maps=ao preset=threejs ext=dds", Format::Blocks(Bc1)),
        (U8, "maps=ao preset=torque", to_plain_format(Rgb, U8)),
        (U8, "maps=height preset=torque", to_plain_format(Grey, U8)),
        (U8, "maps=height preset=threejs ext=dds", to_plain_format(Rgb, U8)),
        (U16, "maps=height preset=unity-runtime ext=ktx2", to_plain_format(Rgb, U16)),
        (U16, "maps=height preset=bevy ext=dds", to_plain_format(Grey, U16)),
        (F32, "maps=height preset=bevy ext=tif", to_plain_format(Rgb, F32)),
    ] {
        assert_eq!(generate_texture(&create_terrain(8, 8, sample), options).unwrap().format, expected, "{options}");
    }
}

#[test]
fn preset_rejects_what_engine_cannot_load() {
    let image = create_terrain(6, 5, SampleType::U8);
    for (options, cause) in [
        ("preset=blender ext=dds bits=16", "16-bit"),
        ("preset=blender ext=dds swizzle=xy compress=none", "two uncompressed channels"),
        ("preset=godot ext=ktx2 swizzle=xy compress=none", "8-bit channels"),
        ("preset=threejs ext=tif", "TIFF"),
        ("preset=threejs ext=dds", "BC5"),
        ("preset=threejs ext=dds bits=16", "16-bit"),
        ("preset=threejs ext=ktx2 compress=bc2", "BC2"),
        ("preset=threejs ext=ktx2 bits=16", "16-bit"),
        ("preset=torque ext=dds bits=16", "16-bit"),
        ("preset=torque ext=dds swizzle=xy compress=none", "two uncompressed channels"),
        ("preset=unity ext=dds", "DDS"),
        ("preset=threejs ext=dds compress=bc7", "BC7"),
        ("preset=torque ext=dds compress=bc7", "BC7"),
        ("preset=gltf ext=ktx2 compress=astc", "UASTC"),
        ("preset=gltf ext=ktx2 keep-size=true", "partial blocks"),
        ("preset=source ext=ktx2", "KTX2"),
        ("preset=unreal ext=dds compress=bc5", "compressed blocks"),
    ] {
        assert!(assert_hints_resolve_error(&image, options).contains(cause), "{options}");
    }
    let row = create_terrain(8, 1, SampleType::U8);
    assert!(assert_hints_resolve_error(&row, "preset=bevy ext=ktx2 compress=none").contains("side of 1"));
}

#[test]
fn preset_validates_swizzle() {
    let image = create_terrain(4, 4, SampleType::U8);
    for (options, accepted, rejected) in [
        ("preset=gltf", "xyz xyza xyzh", "xy xy0 yxz dxt5nm"),
        ("preset=blender", "xyz", "xy gggr"),
        ("preset=threejs", "xyz xyza", "xy xyh"),
        ("preset=threejs ext=ktx2", "xyz xy xy0 xyzh", "yx xy01 dxt5nm"),
        ("preset=bevy ext=dds", "xyz xy xyza", "yx xyh dxt5nm"),
        ("preset=bevy ext=dds compress=bc1", "xyz", "xy"),
        ("preset=bevy ext=ktx2 compress=none", "xyz xy", "xy0"),
        ("preset=godot", "xyz xy xyh", "yx dxt5nm"),
        ("preset=unreal", "xyz xy", "yx xgbr"),
        ("preset=unity", "xyz xyza", "xy dxt5nm"),
        ("preset=unity-runtime", "dxt5nm xgxr xgbr xyz xy", "gggr ogxr xyza xyzh yx"),
        ("preset=unity-runtime ext=dds", "dxt5nm xyz", "gggr hy0x"),
        ("preset=torque", "xyz xyzh", "xy dxt5nm"),
        ("preset=torque ext=dds", "dxt5nm hy0x gggr yx", "xyz xy xyzh"),
        ("preset=torque ext=dds compress=bc2", "xyz", "dxt5nm"),
    ] {
        for swizzle in accepted.split(' ') {
            parse_settings(&format!("{options} swizzle={swizzle}")).unwrap();
        }
        for swizzle in rejected.split(' ') {
            let message = assert_hints_resolve_error(&image, &format!("{options} swizzle={swizzle}"));
            assert!(message.starts_with("invalid swizzle"), "{options} {swizzle}: {message}");
        }
    }
}

#[test]
fn preset_accepts_only_the_mobile_formats_that_engine_loads() {
    for (options, expected) in [
        ("ext=dds compress=bc7", "blender godot bevy unity-runtime"),
        ("ext=ktx2 compress=bc7", "godot bevy threejs unity-runtime"),
        ("ext=ktx2 compress=astc", "godot bevy threejs unity-runtime"),
        ("ext=ktx2 compress=eac", "godot bevy threejs unity-runtime"),
        ("ext=ktx2 compress=uastc", "gltf godot bevy threejs unity-runtime"),
        ("ext=ktx2 compress=astc swizzle=rrrg", ""),
        ("ext=astc", "unity-runtime"),
    ] {
        let is_accepted = |name: &&str| parse_settings(&format!("preset={name} {options}")).is_ok();
        let accepted: Vec<_> = Preset::ALL.iter().map(|preset| preset.name()).filter(is_accepted).collect();
        assert_eq!(accepted.join(" "), expected, "{options}");
    }
    for (options, expected) in [
        ("compress=eac", "xy"),
        ("compress=astc", "xyz"),
        ("compress=astc preset=bevy", "xy"),
        ("compress=astc preset=unity-runtime", "1y0x"),
        ("compress=eac preset=unity-runtime", "xyz"),
    ] {
        assert_eq!(parse_settings(&format!("ext=ktx2 {options}")).unwrap().swizzle, expected.parse().ok(), "{options}");
    }
    assert_eq!(parse_settings("preset=source").unwrap().green, normalsmith::Green::Down);
}

#[test]
fn bevy_preset_keeps_astc_and_uastc_inside_unit_disk_even_with_z() {
    let image = create_terrain(16, 16, SampleType::U8);
    let sample = |options: &str| {
        sample_texture(&generate_texture(&image, &format!("strength=300 {options}")).unwrap(), Container::Ktx2)
    };
    let is_inside = |&[x, y, ..]: &[f32; 4]| (x - 127.5).hypot(y - 127.5) <= 127.5;
    let expected = sample("");
    for format in ["astc", "uastc"] {
        let options = format!("ext=ktx2 no-mips=true swizzle=xyz compress={format}");
        assert!(!sample(&options).iter().all(is_inside), "the map is not steep enough for {format}");
        let actual = sample(&format!("{options} preset=bevy"));
        assert!(actual.iter().all(is_inside), "{format}");
        let z_error_sum: f32 =
            actual.iter().zip(&expected).map(|(actual, expected)| (actual[2] - expected[2]).abs()).sum();
        assert!(z_error_sum < 8.0 * 256.0, "{format}: {z_error_sum}");
    }
}

#[test]
fn preset_rejects_partial_blocks_only_if_output_has_them() {
    let [aligned, unaligned] = [12, 10].map(|width| create_terrain(width, 12, SampleType::U8));
    for target in ["bevy ext=dds", "godot ext=dds", "threejs ext=ktx2", "torque ext=dds", "unity-runtime ext=ktx2"] {
        for map in ["normal", "roughness"] {
            let options = format!("preset={target} maps={map} keep-size=true");
            assert!(assert_hints_resolve_error(&unaligned, &options).contains("partial blocks"), "{options}");
            generate_texture(&aligned, &options).unwrap();
            generate_texture(&aligned, &format!("{options} cells=6x6")).unwrap();
            assert!(generate_texture(&unaligned, &format!("{options} cells=5x6")).is_err(), "{options}");
        }
    }
    generate_texture(&unaligned, "preset=blender ext=dds keep-size=true").unwrap();
}

#[test]
fn height_map_keeps_sixteen_bits_unless_eight_are_requested() {
    for sample in [SampleType::U16, SampleType::I16, SampleType::F32] {
        let image = create_grey(Size::new(6, 5), sample, |x, y| match sample {
            SampleType::U16 => f64::from(x * 7 + y) / 65535.0,
            _ => f64::from(x * 7 + y),
        });
        let expected = generate_texture(&image, "maps=height").unwrap();
        assert_eq!(expected.format, to_plain_format(Channels::Grey, SampleType::U16));
        for options in ["ext=dds", "ext=ktx2", "ext=dds compress=none no-mips=true", "ext=dds compress=bc5"] {
            let actual = generate_texture(&image, &format!("maps=height {options}")).unwrap();
            assert_eq!((actual.format, &actual.levels[0]), (expected.format, &expected.levels[0]), "{options}");
        }
        let reduced = generate_texture(&image, "maps=height ext=dds bits=8").unwrap();
        assert_eq!(reduced.format, Format::Blocks(BlockFormat::Bc4));
        for options in ["ext=tga", "ext=dds preset=blender", "ext=ktx2 preset=threejs", "ext=dds preset=torque"] {
            assert!(assert_hints_resolve_error(&image, &format!("maps=height {options}")).contains("16"), "{options}");
        }
        generate_texture(&image, "maps=normal,cavity,roughness ext=tga").unwrap();
    }
}

#[test]
fn uncompressed_conversion_keeps_sixteen_bits() {
    let expected = generate_texture(&create_terrain(12, 12, SampleType::U16), "bits=16").unwrap();
    let (image, input) = (decode_blocks(&expected).unwrap(), "input-swizzle=xyz input-green=up");
    for options in ["ext=dds compress=none", "ext=ktx2 compress=none"] {
        let actual = generate_texture(&image, &format!("{input} {options}")).unwrap();
        assert_eq!((actual.format, &actual.levels[0]), (expected.format, &expected.levels[0]), "{options}");
    }
    assert_eq!(generate_texture(&image, &format!("{input} ext=dds")).unwrap().format, Format::Blocks(BlockFormat::Bc5));
    assert_hints_resolve_error(&image, &format!("{input} ext=tga"));
    let error = generate_texture(&image, &format!("{input} ext=tga")).unwrap_err();
    assert!(matches!(error, Error::Format(FormatError::DepthLoss { .. })), "{error}");
}

#[test]
fn expanded_grey_maps_match_on_every_backend() {
    for (sample, options) in [
        (SampleType::U8, "maps=roughness,height preset=unity-runtime ext=dds"),
        (SampleType::U8, "maps=roughness preset=bevy ext=ktx2"),
        (SampleType::U16, "maps=roughness preset=unity bits=16"),
        (SampleType::F32, "maps=height preset=bevy ext=exr"),
    ] {
        let (image, settings) = (create_terrain(22, 18, sample), parse_settings(options).unwrap());
        assert_backend_parity(&image, &settings);
        let expected = generate_on_cpu(&image, &settings);
        for (name, generator) in list_other_generators() {
            let actual = generator.generate(&image, &settings).unwrap();
            assert!(settings.maps.iter().all(|&map| actual.get(map) == expected.get(map)), "{options} on {name}");
        }
    }
}
