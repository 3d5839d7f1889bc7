//! The packed maps, smoothness and metallic: each channel equals its separate map at every level.

use std::sync::Arc;

use normalsmith::config::JobConfig;
use normalsmith::io::decode_blocks;
use normalsmith::{
    BlockFormat, Channel, ChannelSource, Channels, Depth, Format, Image, Layout, Map, Maps, Metallic, PackedChannel,
    SampleType, Settings, Size, Storage, Terrain,
};

use crate::support::{
    assert_backend_parity, create_grey, create_image, create_terrain, expect_error, generate_on_cpu, read_codes,
    sample_hills,
};

/// `options` are space-separated `key=value` pairs.
fn parse_settings(options: &str) -> normalsmith::Result<Settings> {
    let mut config = JobConfig::default();
    for (key, value) in options.split_whitespace().map(|option| option.split_once('=').unwrap()) {
        config.set_option(key, value)?;
    }
    config.set_option("ao-radius", "4")?;
    config.to_settings()
}

fn create_texture(size: Size, channels: Channels) -> Arc<Image> {
    create_image(size, Layout::new(channels, SampleType::U8), |x, y, channel| sample_hills(x, y, channel as u64 + 1))
        .into()
}

/// The codes of one channel of `map`, for all levels.
fn read_channel(maps: &Maps, map: Map, channel: usize) -> Vec<u16> {
    let texture = maps.get(map).unwrap();
    let codes = (0..texture.levels.len()).flat_map(|level| read_codes(texture, level));
    codes.skip(channel).step_by(texture.format.channel_count()).collect()
}

#[track_caller]
fn assert_channels_equal_separate_maps(image: &Image, settings: &Settings) {
    let max_code = if settings.storage.depth == Some(Depth::Sixteen) { 65535 } else { 255 };
    let read_separate =
        |map| read_channel(&generate_on_cpu(image, &Settings { maps: vec![map], ..settings.clone() }), map, 0);
    let invert = |codes: &[u16]| Vec::from_iter(codes.iter().map(|code| max_code - code));
    let [height, cavity, roughness, occlusion, curvature, smoothness, metallic] =
        <[Map; 7]>::try_from(&Map::ALL[1..]).unwrap().map(read_separate);
    assert_eq!(smoothness, invert(&roughness));

    let pack = parse_settings("pack=height,1-cavity,curvature,1-smoothness").unwrap().pack;
    let (zero, inverse_cavity) = (vec![0; height.len()], invert(&cavity));
    let cases: [(Map, &[_]); 3] = [
        (Map::Orm, &[&occlusion, &roughness, &metallic]),
        (Map::Mask, &[&metallic, &occlusion, &zero, &smoothness]),
        (Map::Packed, &[&height, &inverse_cavity, &curvature, &roughness]),
    ];
    // Alone, so that no other map requests the analysis that a channel needs.
    for (map, expected_channels) in cases {
        let maps = generate_on_cpu(image, &Settings { maps: vec![map], pack: pack.clone(), ..settings.clone() });
        assert_eq!(maps.get(map).unwrap().format.channel_count(), expected_channels.len());
        for (channel, &expected) in expected_channels.iter().enumerate() {
            assert!(read_channel(&maps, map, channel) == *expected, "channel {channel} of {map}");
        }
    }
}

#[test]
fn packed_channels_equal_separate_maps_at_every_level() {
    let image = create_terrain(36, 22, SampleType::U16);
    let texture = Metallic::Texture(create_texture(Size::new(50, 9), Channels::Rgb));
    for (depth, mips, metallic, cells) in [
        (Depth::Eight, true, Metallic::Uniform(0.2), None),
        (Depth::Sixteen, true, texture.clone(), None),
        (Depth::Eight, false, Metallic::Uniform(0.5), Some(Size::new(12, 11))),
        (Depth::Eight, false, texture, Some(Size::new(12, 11))),
    ] {
        let storage = Storage { depth: Some(depth), mips, ..Storage::default() };
        let settings = Settings { storage, metallic, cells, ..parse_settings("strength=30").unwrap() };
        assert_channels_equal_separate_maps(&image, &settings);
    }
}

#[test]
fn packed_channels_use_the_defaults_of_a_terrain_with_holes() {
    let image =
        create_grey(
            Size::new(40, 36),
            SampleType::F32,
            |x, y| {
                if x == y { f64::NAN } else { 900.0 * sample_hills(x, y, 0) }
            },
        );
    let settings = parse_settings("strength=0.01 bits=8").unwrap();
    assert_channels_equal_separate_maps(&image, &Settings { terrain: Some(Terrain::default()), ..settings });
}

#[test]
fn texture_channels_and_constants_are_copied_exactly() {
    let size = Size::new(20, 12);
    let (image, texture) = (create_terrain(20, 12, SampleType::U8), create_texture(size, Channels::Rgba));
    let read_texture = |channel| {
        Vec::from_iter((0..12).flat_map(|y| {
            texture.view().row(y).iter().skip(channel).step_by(4).map(|&code| u16::from(code)).collect::<Vec<_>>()
        }))
    };
    let pack = vec![
        PackedChannel::new(ChannelSource::Texture(Arc::clone(&texture), Channel::Alpha)),
        PackedChannel::new(ChannelSource::Constant(0.2)).invert(),
        PackedChannel::new(ChannelSource::Map(Map::Metallic)),
        PackedChannel::new(ChannelSource::Texture(Arc::clone(&texture), Channel::Red)).invert(),
    ];
    let expected =
        [read_texture(3), vec![204; 240], read_texture(2), read_texture(0).iter().map(|code| 255 - code).collect()];
    for cells in [None, Some(Size::new(10, 4))] {
        let (pack, metallic) = (pack.clone(), Metallic::Texture(Arc::clone(&texture)));
        let maps = generate_on_cpu(
            &image,
            &Settings { maps: vec![Map::Packed], pack, metallic, cells, ..Settings::default() },
        );
        assert_eq!([0, 1, 2, 3].map(|channel| read_channel(&maps, Map::Packed, channel)), expected);
    }
}

#[test]
fn packed_format_holds_every_channel() {
    use BlockFormat::{Astc4x4, Bc1, Bc2, Bc3, Bc5, Bc7, EacRg11, Uastc};
    let to_plain_format = |channels, sample| Format::Plain(Layout::new(channels, sample));
    let image = create_grey(Size::new(16, 16), SampleType::U8, |x, y| f64::from(60 + x * x / 4 + y) / 255.0);
    for (options, expected_format) in [
        ("maps=orm metallic=1", Format::Blocks(Bc1)),
        ("maps=orm compress=bc5", Format::Blocks(Bc1)),
        ("maps=orm compress=bc3", Format::Blocks(Bc3)),
        ("maps=mask", Format::Blocks(Bc3)),
        ("maps=mask compress=bc1", Format::Blocks(Bc3)),
        ("pack=height,0,1,1 compress=bc2", Format::Blocks(Bc2)),
        ("pack=height,1-height", Format::Blocks(Bc5)),
        ("pack=height,1-height preset=threejs", Format::Blocks(Bc1)),
        ("pack=0.3,1-height,height", Format::Blocks(Bc1)),
        ("pack=height,ao compress=none preset=threejs", to_plain_format(Channels::Rgb, SampleType::U8)),
        ("maps=mask compress=bc7", Format::Blocks(Bc7)),
        ("maps=mask compress=astc", Format::Blocks(Astc4x4)),
        ("maps=orm compress=uastc", Format::Blocks(Uastc)),
        ("pack=height,1-height compress=astc", Format::Blocks(Astc4x4)),
        ("pack=height,1-height compress=eac", Format::Blocks(EacRg11)),
        ("maps=orm compress=eac", to_plain_format(Channels::Rgb, SampleType::U8)),
        ("maps=mask bits=16", to_plain_format(Channels::Rgba, SampleType::U16)),
    ] {
        let container = if options.contains("preset") { "ext=dds" } else { "ext=ktx2" };
        let [texture, plain] = [container, "ext=png compress=none"].map(|storage| {
            generate_on_cpu(&image, &parse_settings(&format!("{options} {storage}")).unwrap()).textures.remove(0).1
        });
        assert_eq!((texture.format, texture.levels.len()), (expected_format, 5), "{options}");
        let [actual, expected] = [&texture, &plain].map(|texture| decode_blocks(texture).unwrap());
        for (x, y) in (0..256).map(|index| (index % 16, index / 16)) {
            let [actual, expected] = [&actual, &expected].map(|image| image.view().texel(x, y));
            let is_close = |channel: usize| (actual[channel] - expected[channel]).abs() <= 10.0 / 255.0;
            assert!((0..plain.format.channel_count()).all(is_close), "{options}: {actual:?} for {expected:?}");
        }
    }
}

#[test]
fn one_job_stores_a_channel_at_different_sizes_and_depths() {
    let settings = parse_settings("maps=all,orm,mask pack=height,ao ext=dds").unwrap();
    let maps = generate_on_cpu(&create_terrain(18, 10, SampleType::U16), &settings);
    assert_eq!(maps.textures.len(), 11);
    assert_eq!([Map::Height, Map::Packed].map(|map| maps.get(map).unwrap().size().width), [18, 20]);
}

#[test]
fn invalid_channels_are_rejected() {
    for (options, message) in [
        ("pack=ao", "expected 2 to 4 comma-separated values, got 1"),
        ("pack=0,0,0,0,0", "got 5"),
        ("pack=ao,roughnes", "got `roughnes`"),
        ("pack=ao,,1", "got ``"),
        ("pack=ao,normal", "got `normal`"),
        ("pack=ao,orm", "got `orm`"),
        ("pack=ao,1.5", "between 0 and 1"),
        ("pack=ao,nan", "between 0 and 1"),
        (r"pack=ao,C:\gloss.png", r"got `C:\gloss.png`"),
        ("pack=ao,gloss.png:terrarium", "got `terrarium`"),
        ("maps=packed", "maps requires pack"),
        ("metallic=2", "invalid metallic"),
        ("curvature-gain=-1", "invalid curvature-gain"),
        ("maps=orm preset=unity", "reads the mask map"),
        ("maps=mask preset=bevy", "reads the orm map"),
        ("maps=smoothness preset=gltf", "reads the roughness map"),
    ] {
        let error = parse_settings(options).unwrap_err().to_string();
        assert!(error.contains(message), "{options}: {error}");
    }
    let opaque = create_texture(Size::new(4, 4), Channels::Rgb);
    let pack = [Channel::Red, Channel::Alpha]
        .map(|channel| PackedChannel::new(ChannelSource::Texture(opaque.clone(), channel)));
    let error = expect_error(&opaque, &Settings { maps: vec![Map::Packed], pack: pack.into(), ..Settings::default() });
    assert_eq!(error.to_string(), "invalid pack: the texture of value 2 has no channel `a`");
}

#[test]
fn pack_option_round_trips_paths() {
    let (mut config, text) = (JobConfig::default(), r"1-C:\Art, old\gloss.png:g,./1-a.png:luma,1-ao,0.25");
    config.set_option("pack", text).unwrap();
    assert_eq!(
        config.pack[0],
        PackedChannel::new(ChannelSource::Texture(r"C:\Art, old\gloss.png".into(), Channel::Green)).invert()
    );
    assert_eq!(config.to_arguments(), ["--pack", text]);
    assert_eq!(serde_json::from_value::<JobConfig>(serde_json::to_value(&config).unwrap()).unwrap(), config);
    assert_eq!(config.list_maps(), [Map::Packed]);
    let config: JobConfig = serde_json::from_str(r#"{ "maps": ["normal"], "pack": ["ao", 0.5] }"#).unwrap();
    assert_eq!(config.list_maps(), [Map::Normal, Map::Packed]);
}

#[test]
fn packed_maps_match_on_all_backends() {
    let image = create_terrain(75, 10, SampleType::U16);
    let metallic = Metallic::Texture(create_texture(Size::new(9, 7), Channels::Grey));
    for options in ["maps=orm,mask ext=dds no-mips=true", "maps=smoothness,metallic pack=1-height,0.3 bits=16"] {
        assert_backend_parity(&image, &Settings { metallic: metallic.clone(), ..parse_settings(options).unwrap() });
    }
    assert_backend_parity(&image, &parse_settings("maps=metallic metallic=0.4 ext=dds compress=none").unwrap());
}
