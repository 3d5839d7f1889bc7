//! Normal maps as input: lossless conversion of valid maps, and accuracy against float64 when vectors are modified.

use fastrand::Rng;
use normalsmith::{
    Channel, Channels, Compression, Content, Depth, Error, Faults, Green, GreenSource, Hint, Image, Input, Kernel,
    Kind, Layout, Options, SampleType, Settings, Size, Statistics, Storage, Swizzle,
};

use crate::model::{Field, downsample, encode_normals, normalise};
use crate::normal_maps::{
    SIZE, compute_reference_normals, create_encoded_image, create_object_space_map, create_valid_normal_map,
    remap_to_unorm,
};
use crate::support::{
    assert_backend_parity, compute_max_difference, create_cpu_generator, create_image, create_random_image,
    create_terrain, expect_error, generate_on_cpu, read_codes, sample_hills,
};

const MIPMAPPED_STORAGE: Storage = Storage { compression: Compression::None, ..Storage::TEXTURE };

fn read_samples(image: &Image) -> Vec<u16> {
    let (view, channels) = (image.view(), image.layout().channels.count());
    let max = view.layout().sample.max_code().unwrap() as f32;
    let coords = (0..view.size().height).flat_map(|y| (0..view.size().width).map(move |x| (x, y)));
    coords
        .flat_map(|(x, y)| view.texel(x, y).into_iter().take(channels))
        .map(|value| (value * max).round() as u16)
        .collect()
}

fn decode_vectors(codes: &[u16], max: f64) -> Vec<[f64; 3]> {
    codes.as_chunks::<3>().0.iter().map(|texel| texel.map(|code| f64::from(code) / max * 2.0 - 1.0)).collect()
}

fn convert_to_codes(image: &Image, settings: &Settings) -> Vec<u16> {
    read_codes(generate_on_cpu(image, settings).normal(), 0)
}

/// Settings that specify the whole input encoding, so that nothing is detected.
fn create_explicit_settings(swizzle: &str, faults: Faults) -> Settings {
    let input =
        Input { swizzle: swizzle.parse().ok(), green: Some(Green::Up), faults: Some(faults), ..Kind::Normal.into() };
    Settings { input, ..Settings::default() }
}

fn create_swizzle_settings(swizzle: &str) -> Settings {
    Settings { swizzle: swizzle.parse().ok(), ..Settings::default() }
}

fn create_all_codes_image(sample: SampleType) -> Image {
    let max = sample.max_code().unwrap();
    let compute_code = |x, y, channel| (x + 256 * y) * (2 * channel as u32 + 1) % (max + 1);
    create_image(Size::new(256, max / 256 + 1), Layout::new(Channels::Rgba, sample), |x, y, channel| {
        f64::from(compute_code(x, y, channel)) / f64::from(max)
    })
}

#[test]
fn conversion_preserves_or_mirrors_every_code() {
    for (sample, max) in [(SampleType::U8, 255), (SampleType::U16, 65535)] {
        let (image, settings) = (create_all_codes_image(sample), create_explicit_settings("xyz", Faults::NONE));
        let mut expected = read_samples(&image);
        assert!(convert_to_codes(&image, &settings) == expected);
        assert!(
            convert_to_codes(
                &image,
                &Settings { storage: MIPMAPPED_STORAGE, swizzle: Some(Swizzle::XYZA), ..settings.clone() }
            )
            .iter()
            .zip(&expected)
            .all(|(&actual, &code)| f64::from(actual) == (f64::from(code) * 255.0 / f64::from(max)).round())
        );
        expected.chunks_mut(4).for_each(|texel| texel[1] = max - texel[1]);
        assert!(convert_to_codes(&image, &Settings { green: Green::Down, ..settings }) == expected);
    }
    let storage_16_bit = Storage { depth: Some(Depth::Sixteen), ..Storage::default() };
    let image = create_all_codes_image(SampleType::U8);
    let widened = convert_to_codes(
        &image,
        &Settings { storage: storage_16_bit, ..create_explicit_settings("xyz", Faults::NONE) },
    );
    assert!(widened.iter().zip(read_samples(&image)).all(|(&wide, code)| wide == 257 * code));
}

#[test]
fn default_conversion_preserves_opengl_and_flips_directx() {
    for sample in [SampleType::U8, SampleType::U16] {
        let (up, down) = (
            create_valid_normal_map(sample),
            create_encoded_image(sample, |[x, y, z], _, _| remap_to_unorm([x, -y, z])),
        );
        assert!(convert_to_codes(&up, &Settings::default()) == read_samples(&up));
        assert!(compute_max_difference(&convert_to_codes(&down, &Settings::default()), &read_samples(&up)) <= 1);
        let detected = generate_on_cpu(&down, &Settings::default()).resolved.input;
        assert_eq!((detected.known_green(), detected.green_source), (Some(Green::Down), Some(GreenSource::Pixels)));
    }
}

#[test]
fn explicit_height_input_multiplies_strength_by_scale() {
    let (image, height_input) =
        (create_valid_normal_map(SampleType::U8), Settings { input: Kind::Height.into(), ..Settings::default() });
    let maps = generate_on_cpu(&image, &Settings { scale: 2.0, ..height_input });
    let expected =
        encode_normals(&Field::from_image(&image, maps.resolved.edge).compute_normals(Kernel::Scharr, 12.0), 255.0);
    assert!(compute_max_difference(&read_codes(maps.normal(), 0), &expected) <= 1);

    let with_height = create_encoded_image(SampleType::U8, |n, x, y| {
        [remap_to_unorm(n)[0], remap_to_unorm(n)[1], remap_to_unorm(n)[2], sample_hills(x, y, 1)]
    });
    let from_alpha = generate_on_cpu(&with_height, &Settings { channel: Channel::Alpha, ..Settings::default() });
    assert_eq!(from_alpha.resolved.input.content, Content::Height);
}

#[test]
fn conversion_unpacks_swizzles_and_reconstructs_z() {
    let expected = read_samples(&create_valid_normal_map(SampleType::U8));
    for swizzle in ["xy", "yx", "xy0", "1y0x", "yyyx", "1y1x", "0y1x", "1yzx", "xxxy"] {
        let packed = generate_on_cpu(&create_valid_normal_map(SampleType::U8), &create_swizzle_settings(swizzle));
        let actual = create_cpu_generator(Options::default())
            .generate(packed.normal().view().unwrap(), &Settings::default())
            .unwrap();
        let actual = read_codes(actual.normal(), 0);
        assert!(actual.chunks(3).zip(expected.chunks(3)).all(|(a, b)| a[..2] == b[..2]), "{swizzle}");
        assert!(compute_max_difference(&actual, &expected) <= 2, "{swizzle}");
    }
    let normals = compute_reference_normals();
    let grey_and_alpha = create_image(SIZE, Layout::new(Channels::GreyAlpha, SampleType::U8), |x, y, channel| {
        remap_to_unorm(normals[(y * SIZE.width + x) as usize])[1 - channel]
    });
    assert!(compute_max_difference(&convert_to_codes(&grey_and_alpha, &Settings::default()), &expected) <= 2);
}

#[test]
fn conversion_reconstructs_z_for_every_code_pair() {
    let pairs = create_image(Size::new(256, 256), Layout::new(Channels::Rg, SampleType::U8), |x, y, channel| {
        f64::from([x, y][channel]) / 255.0
    });
    let settings = Settings {
        storage: Storage { depth: Some(Depth::Sixteen), ..Storage::default() },
        ..create_explicit_settings("xy", Faults::NONE)
    };
    for [x, y, z] in decode_vectors(&convert_to_codes(&pairs, &settings), 65535.0) {
        assert!((z * z - (1.0 - x * x - y * y).max(0.0)).abs() < 4e-5 && z >= 0.0, "{x} {y} {z}");
    }
    assert_backend_parity(&pairs, &settings);
}

#[test]
fn conversion_preserves_alpha_and_height() {
    let sample_data = |x, y| sample_hills(x, y, 5);
    let one_transparent_texel = |x, y| f64::from((x, y) != (17, 41));
    for alpha in [&sample_data as &dyn Fn(u32, u32) -> f64, &one_transparent_texel] {
        let image = create_encoded_image(SampleType::U16, |n, x, y| {
            [remap_to_unorm(n)[0], remap_to_unorm(n)[1], remap_to_unorm(n)[2], alpha(x, y)]
        });
        let maps = generate_on_cpu(&image, &Settings::default());
        assert!(read_codes(maps.normal(), 0) == read_samples(&image));
        assert_eq!(maps.resolved.input.encoding().unwrap().swizzle, Swizzle::XYZA);
    }
    let torque_packed = create_encoded_image(SampleType::U8, |n, x, y| {
        [sample_data(x, y), remap_to_unorm(n)[1], 0.0, remap_to_unorm(n)[0]]
    });
    let moved = convert_to_codes(&torque_packed, &create_swizzle_settings("xyha"));
    assert!(
        moved
            .chunks(4)
            .zip(read_samples(&torque_packed).chunks(4))
            .all(|(actual, source)| actual == [source[3], source[1], source[0], 255])
    );
}

#[test]
fn conversion_detects_and_repairs_faults() {
    let encode_srgb =
        |value: f64| if value <= 0.0031308 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 };
    for sample in [SampleType::U8, SampleType::U16, SampleType::F32] {
        let expected =
            encode_normals(&compute_reference_normals(), if sample == SampleType::U8 { 255.0 } else { 65535.0 });
        let srgb_encoded = create_encoded_image(sample, |normal, _, _| remap_to_unorm(normal).map(encode_srgb));
        let full_range = create_encoded_image(sample, |normal, _, _| {
            [remap_to_unorm(normal)[0], remap_to_unorm(normal)[1], normal[2]]
        });
        for faulty in [srgb_encoded, full_range] {
            assert!(
                compute_max_difference(&convert_to_codes(&faulty, &Settings::default()), &expected) <= 2,
                "{sample:?}"
            );
        }
    }
}

#[test]
fn gamma_repair_decodes_every_srgb_code() {
    let image = create_image(Size::new(256, 256), Layout::new(Channels::Rgba, SampleType::U16), |x, y, channel| {
        [f64::from(x + 256 * y) / 65535.0, 0.73, 1.0, 0.5][channel]
    });
    let settings = create_explicit_settings("xyz", Faults { gamma: true, ..Faults::NONE });
    for (actual, stored) in convert_to_codes(&image, &settings).chunks(4).zip(read_samples(&image).chunks(4)) {
        let value = f64::from(stored[0]) / 65535.0;
        let linear = if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
        assert!((f64::from(actual[0]) - linear * 65535.0).abs() < 0.65, "{stored:?} gave {actual:?}");
    }
    assert_backend_parity(&image, &settings);
}

#[test]
fn float_and_signed_inputs_keep_16_bits_and_flatten_nan() {
    let expected = encode_normals(&compute_reference_normals(), 65535.0);
    let images = [
        create_valid_normal_map(SampleType::F32),
        create_encoded_image(SampleType::F32, |normal, _, _| normal),
        create_encoded_image(SampleType::I16, |normal, _, _| normal.map(|component| component * 32767.0)),
    ];
    for image in images {
        assert!(
            compute_max_difference(&convert_to_codes(&image, &Settings::default()), &expected) <= 1,
            "{:?}",
            image.layout()
        );
    }
    let damaged =
        create_encoded_image(SampleType::F32, |n, x, _| if x == 0 { [0.1, f64::NAN, 0.9] } else { remap_to_unorm(n) });
    assert_eq!(convert_to_codes(&damaged, &Settings::default())[..3], [32768, 32768, 65535]);
}

#[test]
fn scale_multiplies_slopes() {
    let image = create_valid_normal_map(SampleType::U16);
    for scale in [0.0, 0.01, 0.5, 1.0002, 3.0, 1000.0] {
        let scaled = decode_vectors(&read_samples(&image), 65535.0)
            .into_iter()
            .map(|[x, y, z]| normalise([x * scale, y * scale, z]));
        let actual = convert_to_codes(&image, &Settings { scale, ..Settings::default() });
        // A large scale amplifies the rounding error of a 20-bit component.
        assert!(
            compute_max_difference(&actual, &encode_normals(&scaled.collect::<Vec<_>>(), 65535.0))
                <= 1 + (scale / 50.0) as u16,
            "{scale}"
        );
    }
}

#[test]
fn conversion_renormalises_on_request_or_without_z() {
    let short =
        create_encoded_image(SampleType::U16, |normal, _, _| remap_to_unorm(normal.map(|component| component * 0.85)));
    let expected = encode_normals(&compute_reference_normals(), 65535.0);
    assert!(convert_to_codes(&short, &Settings::default()) == read_samples(&short));
    assert!(
        compute_max_difference(
            &convert_to_codes(&short, &Settings { renormalize: true, ..Settings::default() }),
            &expected
        ) <= 2
    );
    let pairs: Vec<u16> = expected.chunks(3).flat_map(|texel| [texel[0], texel[1]]).collect();
    assert!(compute_max_difference(&convert_to_codes(&short, &create_swizzle_settings("xy")), &pairs) <= 2);
}

#[test]
fn mipmaps_average_unit_normals_in_images_and_atlases() {
    let image = create_valid_normal_map(SampleType::U8);
    let maps = generate_on_cpu(&image, &Settings { storage: MIPMAPPED_STORAGE, ..Settings::default() });
    assert!(read_codes(maps.normal(), 0) == read_samples(&image));
    let unit_normals: Vec<_> = decode_vectors(&read_samples(&image), 255.0).into_iter().map(normalise).collect();
    let means: Vec<_> = downsample(&unit_normals, [96, 80], [12, 10]).into_iter().map(normalise).collect();
    assert!(compute_max_difference(&read_codes(maps.normal(), 3), &encode_normals(&means, 255.0)) <= 1);

    for storage in [Storage::default(), MIPMAPPED_STORAGE, Storage { mips: false, ..Storage::TEXTURE }] {
        let image_settings = Settings { storage, ..Settings::default() };
        let cells = Settings { cells: Some(Size::new(32, 40)), ..image_settings.clone() };
        assert!(
            generate_on_cpu(&image, &cells).textures == generate_on_cpu(&image, &image_settings).textures,
            "{storage:?}"
        );
    }
}

#[test]
fn invalid_conversion_reports_option_and_hints() {
    let normal = Settings { input: Kind::Normal.into(), ..Settings::default() };
    let create_valid_map = || create_valid_normal_map(SampleType::U8);
    let as_height = || vec![Hint::with_value("input", "height")];
    let cases = [
        (create_object_space_map(), Settings::default(), None, as_height()),
        (create_terrain(9, 9, SampleType::U8), normal, Some("input-swizzle"), as_height()),
        (create_valid_map(), create_explicit_settings("1y0x", Faults::NONE), Some("input-swizzle"), vec![]),
        (create_valid_map(), create_explicit_settings("xz", Faults::NONE), Some("input-swizzle"), vec![]),
        (create_valid_map(), Settings { scale: f64::NAN, ..Settings::default() }, Some("scale"), vec![]),
    ];
    for (image, settings, option, hints) in cases {
        let error = expect_error(&image, &settings);
        assert_eq!((error.get_option(), error.list_hints()), (option, hints), "{error}");
    }
}

#[test]
fn random_conversions_match_on_all_backends() -> Result<(), Error> {
    for seed in 0..16 {
        let rng = &mut Rng::with_seed(seed);
        let sample = [SampleType::U8, SampleType::U16, SampleType::I16, SampleType::F32][seed as usize % 4];
        let packings = [
            (Channels::Rgb, "zyx"),
            (Channels::Rgba, "xyza"),
            (Channels::Rgba, "hy0x"),
            (Channels::GreyAlpha, "yyyx"),
            (Channels::Rg, "xy"),
        ];
        let (channels, swizzle) = packings[seed as usize % 5];
        let faults = Faults::NAMED
            .into_iter()
            .filter(|_| rng.u8(..3) == 0)
            .map(|named| named.1)
            .fold(Faults::NONE, Faults::union);
        let Settings { input, .. } = create_explicit_settings(swizzle, faults);
        let settings = Settings {
            input: Input { green: rng.choice([Green::Up, Green::Down]), signed: Some(rng.bool()), ..input },
            scale: [1.0, 1.0, 0.3, 7.0][rng.usize(..4)],
            swizzle: Some(if swizzle == "hy0x" { "xyha" } else { "xyza" }.parse()?),
            storage: if rng.u8(..4) == 0 { MIPMAPPED_STORAGE } else { Storage::default() },
            statistics: Statistics::Full,
            ..Settings::default()
        };
        let size = Size::new(rng.u32(1..90), rng.u32(1..90));
        let image = match sample {
            SampleType::F32 if seed % 8 == 3 => {
                create_image(size, Layout::new(channels, sample), |_, _, _| rng.f64() * 2.4 - 1.2)
            }
            _ => create_random_image(rng, size, Layout::new(channels, sample)),
        };
        assert_backend_parity(&image, &settings);
    }
    Ok(())
}
