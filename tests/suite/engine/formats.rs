//! Every kind of source and target texture matches the CPU.

use fastrand::Rng;
use normalsmith::engine::Binding;
use normalsmith::wgpu::TextureFormat::*;
use normalsmith::wgpu::{self, Features, TextureFormat, TextureUsages};
use normalsmith::{
    Alpha, BlockFormat, Channel, Channels, Compression, Depth, Edge, Green, Image, Kind, Layout, Map, SampleType,
    Settings, Size, Storage, Swizzle,
};

use super::fixture::{GpuFixture, create_fixtures, for_each_device, resolve_on_cpu};
use crate::support::{create_grey, create_image, create_random_image, create_terrain, generate_on_cpu, sample_hills};

const MIPS: Storage = Storage { compression: Compression::None, ..Storage::TEXTURE };

fn upload_source(fixture: &GpuFixture, size: Size, format: TextureFormat, bytes: &[u8]) -> wgpu::Texture {
    let texture = fixture.create_texture(size, 1, format, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST);
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(bytes.len() as u32 / size.height), ..Default::default() };
    fixture.queue.write_texture(texture.as_image_copy(), bytes, layout, texture.size());
    texture
}

fn collect_bytes(image: &Image) -> Vec<u8> {
    (0..image.size().height).flat_map(|y| image.view().row(y)).copied().collect()
}

/// Runs an unresolved job on `source`. It outputs the 16-bit height beside the normal, so any misread code shows.
fn assert_source_loads_as(fixture: &GpuFixture, source: &wgpu::Texture, image: &Image, settings: Settings) {
    let settings = Settings {
        input: Kind::Height.into(),
        alpha: Some(Alpha::Ignore),
        edge: [Some(Edge::Clamp); 2],
        swizzle: "xyha".parse().ok(),
        storage: Storage { depth: Some(Depth::Sixteen), ..Storage::default() },
        ..settings
    };
    let target =
        fixture.create_texture(image.size(), 1, Rgba16Uint, TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC);
    fixture
        .run_job(&mut fixture.pipelines.bind(&Binding::new(source).target(Map::Normal, &target), &settings).unwrap());
    fixture.assert_texture_eq(
        &target,
        generate_on_cpu(image, &settings).normal(),
        &format!("from {:?}", source.format()),
    );
}

#[test]
fn integer_sources_are_read_as_their_codes() {
    let formats = [
        (Channels::Grey, SampleType::U8, &[R8Unorm, R8Uint][..]),
        (Channels::Rg, SampleType::U8, &[Rg8Unorm]),
        (Channels::Rgba, SampleType::U8, &[Rgba8Unorm, Rgba8Uint, Rgba8UnormSrgb, Bgra8Unorm, Bgra8UnormSrgb]),
        (Channels::Grey, SampleType::U16, &[R16Unorm, R16Uint]),
        (Channels::Rgba, SampleType::U16, &[Rgba16Unorm, Rgba16Uint]),
    ];
    for_each_device(|fixture| {
        for (channels, sample, formats) in formats {
            // Every code, in every channel.
            let (side, max_code) = if sample == SampleType::U8 { (16, 255) } else { (256, 65535) };
            let code =
                |x, y, channel| f64::from(((y * side + x) * [1, 7, 13, 29][channel]) & max_code) / f64::from(max_code);
            let image = create_image(Size::new(side, side), Layout::new(channels, sample), code);
            for &format in
                formats.iter().filter(|format| fixture.device.features().contains(format.required_features()))
            {
                let mut bytes = collect_bytes(&image);
                if format.remove_srgb_suffix() == Bgra8Unorm {
                    bytes.chunks_mut(4).for_each(|texel| texel.swap(0, 2));
                }
                assert_source_loads_as(
                    fixture,
                    &upload_source(fixture, image.size(), format, &bytes),
                    &image,
                    Settings::default(),
                );
            }
        }
    });
}

#[test]
fn float_and_signed_sources_are_heights_in_their_own_units() {
    let size = Size::new(41, 23);
    let settings = Settings { range: Some([-64.0, 64.0]), strength: 0.1.into(), ..Settings::default() };
    // Sixteenths, which a half float holds exactly, and one hole.
    let sample_height = |x, y, channel| match (x, y, channel) {
        (_, _, 3) => 1.0,
        (9, 9, _) => f64::NAN,
        _ => (sample_hills(x, y, channel as u64) * 1600.0).round() / 16.0 - 50.0,
    };
    let to_half_float = |single: &[u8]| {
        let bits = bytemuck::pod_read_unaligned::<u32>(single);
        let exponent = (bits >> 23 & 0xff).saturating_sub(112).min(31);
        ((bits >> 16 & 0x8000 | exponent << 10 | bits >> 13 & 0x3ff) as u16).to_le_bytes()
    };
    for_each_device(|fixture| {
        for (channels, single, half_format) in
            [(Channels::Grey, R32Float, R16Float), (Channels::Rgba, Rgba32Float, Rgba16Float)]
        {
            let image = create_image(size, Layout::new(channels, SampleType::F32), sample_height);
            assert_source_loads_as(
                fixture,
                &upload_source(fixture, size, single, &collect_bytes(&image)),
                &image,
                settings.clone(),
            );
            let halves: Vec<u8> = collect_bytes(&image).chunks(4).flat_map(to_half_float).collect();
            assert_source_loads_as(
                fixture,
                &upload_source(fixture, size, half_format, &halves),
                &image,
                settings.clone(),
            );
        }
        let signed = create_grey(size, SampleType::I16, |x, y| sample_hills(x, y, 0) * 100.0 - 50.0);
        assert_source_loads_as(
            fixture,
            &upload_source(fixture, size, R16Sint, &collect_bytes(&signed)),
            &signed,
            settings.clone(),
        );
    });
}

#[test]
fn resolved_job_matches_generator() {
    let layouts = [
        (Channels::GreyAlpha, SampleType::U8),
        (Channels::Rgb, SampleType::U8),
        (Channels::Rgba, SampleType::U16),
        (Channels::Grey, SampleType::F32),
        (Channels::Rgb, SampleType::I16),
    ];
    for_each_device(|fixture| {
        for (seed, (channels, sample)) in (0..).zip(layouts) {
            let image =
                create_random_image(&mut Rng::with_seed(seed), Size::new(37, 29), Layout::new(channels, sample));
            let mut bound = fixture.bind_job(&image, &Settings::default(), None);
            let settings = Settings { strength: 3.0.into(), invert: true, blur: 1.0.into(), ..Settings::default() };
            bound.job.update(&settings).unwrap();
            fixture.run_job(&mut bound.job);
            fixture.assert_targets_match_cpu(&bound, &image, &settings);
        }
    });
}

#[test]
fn every_target_format_matches_cpu_in_every_mip_level() {
    let (storage_usage, copy_usage) = (TextureUsages::STORAGE_BINDING, TextureUsages::COPY_DST);
    let targets = [
        ("hxyh", Depth::Eight, Rgba8Unorm, storage_usage),
        ("hxy", Depth::Eight, Rgba8Unorm, storage_usage),
        ("xy", Depth::Eight, Rgba8Uint, storage_usage),
        ("xyz", Depth::Sixteen, Rgba16Uint, storage_usage),
        ("hxy", Depth::Eight, Rgba8Unorm, copy_usage),
        ("hxyh", Depth::Eight, Rgba8UnormSrgb, copy_usage),
        ("hxy", Depth::Eight, Bgra8Unorm, copy_usage),
        ("xy", Depth::Eight, Rg8Unorm, copy_usage),
        ("xy", Depth::Sixteen, Rg16Uint, copy_usage),
        ("xyz", Depth::Sixteen, Rgba16Unorm, copy_usage),
    ];
    let ramp = create_grey(Size::new(67, 21), SampleType::U8, |x, y| f64::from((x + 67 * y) % 256) / 255.0);
    for_each_device(|fixture| {
        let source = fixture.pipelines.create_source(&ramp).unwrap();
        for (swizzle, depth, format, usage) in targets {
            if !fixture.device.features().contains(format.required_features()) {
                continue;
            }
            let storage = Storage { depth: Some(depth), ..MIPS };
            let edge = [Some(Edge::Mirror); 2];
            let settings = Settings { swizzle: swizzle.parse().ok(), storage, edge, ..Settings::default() };
            let target =
                fixture.create_texture(ramp.size(), ramp.size().mip_count(), format, usage | TextureUsages::COPY_SRC);
            fixture.run_job(
                &mut fixture.pipelines.bind(&Binding::new(&source).target(Map::Normal, &target), &settings).unwrap(),
            );
            fixture.assert_texture_eq(&target, generate_on_cpu(&ramp, &settings).normal(), swizzle);
        }
    });
}

#[test]
fn target_accepts_partial_mip_chain() {
    let image = create_terrain(40, 24, SampleType::U8);
    let settings =
        Settings { storage: MIPS, edge: [Some(Edge::Wrap); 2], channel: Channel::Red, ..Settings::default() };
    for_each_device(|fixture| {
        let source = fixture.pipelines.create_source(&image).unwrap();
        let target = fixture.create_texture(
            image.size(),
            3,
            Rgba8Unorm,
            TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC,
        );
        fixture.run_job(
            &mut fixture.pipelines.bind(&Binding::new(&source).target(Map::Normal, &target), &settings).unwrap(),
        );
        fixture.assert_texture_eq(&target, generate_on_cpu(&image, &settings).normal(), "three levels");
    });
}

#[test]
fn target_larger_than_pack_buffer_is_filled_in_bands() {
    let image =
        create_grey(Size::new(2100, 1030), SampleType::U8, |x, y| f64::from((x * x / 64 + 3 * y) % 256) / 255.0);
    let storage = Storage { depth: Some(Depth::Sixteen), ..Storage::default() };
    let settings =
        Settings { storage, swizzle: "xy01".parse().ok(), edge: [Some(Edge::Clamp); 2], ..Settings::default() };
    let expected = generate_on_cpu(&image, &settings);
    for_each_device(|fixture| {
        let source = fixture.pipelines.create_source(&image).unwrap();
        let target =
            fixture.create_texture(image.size(), 1, Rgba16Uint, TextureUsages::COPY_DST | TextureUsages::COPY_SRC);
        fixture.run_job(
            &mut fixture.pipelines.bind(&Binding::new(&source).target(Map::Normal, &target), &settings).unwrap(),
        );
        assert!(fixture.read_level(&target, 0) == expected.normal().bytes(), "on {}", fixture.name);
    });
}

#[test]
fn compressed_target_matches_cpu_in_every_mip_level() {
    // Its sides are resampled to multiples of 4, and its mips end in partial blocks.
    let image = create_terrain(70, 37, SampleType::U8);
    let formats = [
        ("xyz", BlockFormat::Bc5, [Bc5RgUnorm, Bc4RUnorm]),
        ("dxt5nm", BlockFormat::Bc3, [Bc3RgbaUnorm, Bc4RUnorm]),
        ("xyz", BlockFormat::Bc7, [Bc7RgbaUnorm, Bc4RUnorm]),
        ("xyz", BlockFormat::Bc1, [Bc1RgbaUnorm, Bc4RUnorm]),
        ("xy", BlockFormat::EacRg11, [EacRg11Unorm, EacR11Unorm]),
        ("rrrg", BlockFormat::Astc4x4, [Astc { block: wgpu::AstcBlock::B4x4, channel: wgpu::AstcChannel::Unorm }; 2]),
    ];
    for_each_device(|fixture| {
        for (swizzle, blocks, target_formats) in
            formats.into_iter().filter(|row| fixture.pipelines.supports_block_format(row.1))
        {
            let storage = Storage { compression: Compression::Blocks(blocks), ..Storage::TEXTURE };
            let maps = vec![Map::Normal, Map::Height];
            let settings = Settings { maps, swizzle: swizzle.parse().ok(), storage, ..Settings::default() };
            let mut bound = fixture.bind_job(&image, &settings, None);
            assert_eq!([0, 1].map(|map| bound.targets[map].1.format()), target_formats);
            fixture.run_job(&mut bound.job);
            fixture.assert_targets_match_cpu(&bound, &image, &settings);
        }
    });
}

#[test]
fn height_map_fills_float_grey_and_rgba_targets() {
    let image = create_grey(Size::new(33, 9), SampleType::F32, |x, y| sample_hills(x, y, 0) * 90.0);
    for_each_device(|fixture| {
        let (storage_usage, copy_usage) = (TextureUsages::STORAGE_BINDING, TextureUsages::COPY_DST);
        for (format, usage) in
            [(R32Float, copy_usage), (R8Unorm, copy_usage), (Rgba8Unorm, storage_usage), (Rgba8UnormSrgb, copy_usage)]
        {
            let storage = Storage { floats: format == R32Float, depth: Some(Depth::Eight), ..Storage::default() };
            let settings =
                Settings { maps: vec![Map::Height], storage, range: Some([0.0, 90.0]), ..Settings::default() };
            let target = fixture.create_texture(image.size(), 1, format, usage | TextureUsages::COPY_SRC);
            let binding = Binding::new(&fixture.pipelines.create_source(&image).unwrap()).target(Map::Height, &target);
            fixture.run_job(
                &mut fixture.pipelines.bind(&binding.resolved(&resolve_on_cpu(&image, &settings)), &settings).unwrap(),
            );
            fixture.assert_texture_eq(&target, &generate_on_cpu(&image, &settings).textures[0].1, "heights");
        }
    });
}

#[test]
fn normal_map_conversion_matches_cpu() {
    let maps = generate_on_cpu(&create_terrain(48, 40, SampleType::U8), &Settings::default());
    let normals = Image::new(maps.normal().size(), Channels::Rgb, maps.normal().bytes().to_vec()).unwrap();
    let variants = [
        Settings::default(),
        Settings { green: Green::Down, storage: MIPS, ..Settings::default() },
        Settings {
            scale: 2.5,
            storage: Storage::TEXTURE,
            maps: vec![Map::Normal, Map::Roughness],
            ..Settings::default()
        },
    ];
    for_each_device(|fixture| {
        for settings in variants.iter().map(|settings| fixture.pipelines.supported(settings)) {
            let mut bound = fixture.bind_job(&normals, &settings, None);
            assert!(bound.job.resolved().input.encoding().is_some());
            fixture.run_job(&mut bound.job);
            fixture.assert_targets_match_cpu(&bound, &normals, &settings);
        }
    });
}

#[test]
fn supported_settings_replace_bc5_with_rg8_without_compression() {
    let (image, requested) =
        (create_terrain(30, 18, SampleType::U8), Settings { storage: Storage::TEXTURE, ..Settings::default() });
    for fixture in create_fixtures(Features::empty(), &wgpu::Limits::default()) {
        let settings = fixture.pipelines.supported(&requested);
        assert_eq!(
            (settings.swizzle, settings.storage),
            (Some(Swizzle::XY), Storage { depth: Some(Depth::Eight), ..MIPS })
        );
        let mut bound = fixture.bind_job(&image, &settings, None);
        assert_eq!(bound.targets[0].1.format(), Rg8Unorm);
        fixture.run_job(&mut bound.job);
        fixture.assert_targets_match_cpu(&bound, &image, &settings);

        let error = fixture.pipelines.create_target(&Binding::new(&bound.source), Map::Normal, &requested).unwrap_err();
        assert!(error.to_string().contains("`Pipelines::supported`"), "{error}");
    }
}

#[test]
fn unsupported_block_format_names_its_feature_and_has_an_uncompressed_fallback() {
    let image = create_terrain(8, 8, SampleType::U8);
    for fixture in create_fixtures(Features::empty(), &wgpu::Limits::default()) {
        let source = fixture.pipelines.create_source(&image).unwrap();
        for (format, cause, fallback_format) in [
            (BlockFormat::Bc7, "TEXTURE_COMPRESSION_BC", Rgba8Unorm),
            (BlockFormat::EacRg11, "TEXTURE_COMPRESSION_ETC2", Rg8Unorm),
            (BlockFormat::Astc4x4, "TEXTURE_COMPRESSION_ASTC", Rgba8Unorm),
            (BlockFormat::Uastc, "UASTC", Rgba8Unorm),
        ] {
            let storage = Storage { compression: Compression::Blocks(format), ..Storage::TEXTURE };
            let settings = Settings { storage, ..Settings::default() };
            let describe_target = |settings: &Settings| {
                fixture.pipelines.target_descriptor(&Binding::new(&source), Map::Normal, settings)
            };
            let error = describe_target(&settings).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
            assert_eq!(describe_target(&fixture.pipelines.supported(&settings)).unwrap().format, fallback_format);
        }
    }
}
