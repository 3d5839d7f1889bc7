//! Normal maps as games store them: darkened, padded, rotated, or with other data beside x and y.

use fastrand::Rng;
use normalsmith::{
    Channels, Compression, Content, EncodingHints, Faults, Green, Hint, Image, Input, InputError, Layout, Map,
    NamedContent, Options, Orientation, SampleType, Settings, Size, Statistics, Storage, Swizzle,
};

use crate::model::{encode_normals, normalise};
use crate::normal_maps::{
    SIZE, compute_reference_normals, create_encoded_image, create_valid_normal_map, remap_to_unorm,
};
use crate::support::{
    assert_backend_parity, compute_max_difference, create_cpu_generator, create_image, create_terrain, expect_error,
    generate_on_cpu, read_codes, sample_hills,
};

const MIPMAPPED_STORAGE: Storage = Storage { compression: Compression::None, ..Storage::TEXTURE };

fn create_hinted_settings(hints: EncodingHints) -> Settings {
    Settings { input: Input { hints, ..Input::default() }, ..Settings::default() }
}

fn create_named_settings(stem: &str) -> Settings {
    create_hinted_settings(EncodingHints { file_name_content: NamedContent::from_stem(stem), ..Default::default() })
}

/// The codes of x and y of one level of the normal map.
fn convert_to_xy(image: &Image, settings: &Settings, level: usize) -> Vec<u16> {
    let maps = generate_on_cpu(image, settings);
    let channel_count = maps.normal().view().unwrap().layout().channels.count();
    read_codes(maps.normal(), level).chunks(channel_count).flat_map(|texel| [texel[0], texel[1]]).collect()
}

#[test]
fn darkened_maps_are_detected_and_repaired() {
    let decode_srgb = |value: f64| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    let darkened = Faults { darkened: true, ..Faults::NONE };
    type Darken<'a> = &'a dyn Fn(f64, u32, u32) -> f64;
    let cases: [(Darken, Faults, u16); 5] = [
        (&|value, _, _| value * 0.92, darkened, 6),
        (&|value, _, _| value * 0.82, darkened, 6),
        (&|value, _, _| value * 0.4, darkened, 12),
        (&|value, x, y| value * (0.5 + sample_hills(x, y, 4) / 2.0), darkened, 12),
        (&|value, _, _| decode_srgb(value), Faults { inverse_gamma: true, ..Faults::NONE }, 6),
    ];
    let expected = encode_normals(&compute_reference_normals(), 65535.0);
    for (index, (darken, faults, max_error)) in cases.into_iter().enumerate() {
        let create_map = |sample| {
            create_encoded_image(sample, |normal, x, y| remap_to_unorm(normal).map(|value| darken(value, x, y)))
        };
        for sample in [SampleType::U8, SampleType::U16] {
            let identity = Input::default().identify(create_map(sample).view()).unwrap();
            assert_eq!(identity.encoding().map(|encoding| encoding.faults), Some(faults), "case {index}, {sample:?}");
        }
        let image = create_map(SampleType::U16);
        let actual = read_codes(generate_on_cpu(&image, &Settings::default()).normal(), 0);
        let error = compute_max_difference(&actual, &expected);
        assert!(error <= max_error, "case {index}: {error}");
        assert_backend_parity(&image, &Settings::default());
    }
}

#[test]
fn dark_blue_picture_is_not_a_darkened_map() {
    let mut rng = Rng::with_seed(2);
    let denim = create_image(SIZE, Layout::new(Channels::Rgb, SampleType::U8), |x, y, channel| {
        [0.3, 0.3, 0.6][channel] * (0.5 + sample_hills(x, y, 0)) + 0.02 * rng.f64()
    });
    assert_eq!(normalsmith::detect(denim.view()), Content::Color);
}

#[test]
fn data_in_blue_does_not_change_x_and_y() {
    let expected = convert_to_xy(&create_valid_normal_map(SampleType::U8), &Settings::default(), 0);
    let blue_channels: [fn(f64) -> f64; 4] =
        [|data| (0.5 + data).min(1.0), |data| data, |data| f64::from(data > 0.5), |_| 0.6];
    for (index, get_blue) in blue_channels.into_iter().enumerate() {
        let image = create_encoded_image(SampleType::U8, |normal, x, y| {
            let [red, green, _] = remap_to_unorm(normal);
            [red, green, get_blue(sample_hills(y, x, 5)), sample_hills(x, y, 0)]
        });
        for swizzle in [Swizzle::XY, Swizzle::XYZ] {
            let actual = convert_to_xy(&image, &Settings { swizzle: Some(swizzle), ..Settings::default() }, 0);
            assert_eq!(compute_max_difference(&actual, &expected), 0, "blue {index} to {swizzle}");
        }
        let settings = Settings { maps: vec![Map::Height], ..Settings::default() };
        assert!(generate_on_cpu(&image, &settings).relief_pixels.is_some(), "blue {index} was taken for the height");
    }
}

#[test]
fn exchanged_red_and_blue_are_detected() {
    let image = create_encoded_image(SampleType::U8, |[x, y, z], _, _| remap_to_unorm([z, y, x]));
    let maps = generate_on_cpu(&image, &Settings::default());
    assert_eq!(read_codes(maps.normal(), 0), encode_normals(&compute_reference_normals(), 255.0));
}

#[test]
fn object_space_maps_are_rejected() {
    let y_up_terrain = create_encoded_image(SampleType::U8, |[x, y, z], _, _| remap_to_unorm([x, z, y]));
    let noisy_sphere = create_encoded_image(SampleType::U8, |_, x, y| {
        let ((sin_u, cos_u), (sin_v, cos_v)) = ((f64::from(x) / 15.0).sin_cos(), (f64::from(y) / 25.0).sin_cos());
        remap_to_unorm([sin_v * cos_u, cos_v, sin_v * sin_u].map(|value| value * (0.94 + 0.1 * sample_hills(x, y, 0))))
    });
    let cube = create_encoded_image(SampleType::U8, |_, x, _| {
        let face = x / 14;
        let normal = [0, 1, 2].map(|axis| f64::from(face / 2 == axis) * [1.0, -1.0][face as usize % 2]);
        if face < 6 { remap_to_unorm(normal) } else { [0.0; 3] }
    });
    for (index, image) in [y_up_terrain, noisy_sphere, cube].iter().enumerate() {
        for stem in ["model", "model_normal"] {
            let error = create_cpu_generator(Options::default()).generate(image, &create_named_settings(stem)).err();
            assert_eq!(error, Some(InputError::ObjectSpaceNormals.into()), "image {index} as {stem}");
        }
    }
    let error = expect_error(&create_valid_normal_map(SampleType::U8), &create_named_settings("head_normal_os"));
    assert_eq!(error, InputError::ObjectSpaceNormals.into());
}

#[test]
fn file_named_as_normal_map_is_converted_or_rejected() {
    // Flat, so only the name tells it from a picture.
    let flat = create_encoded_image(SampleType::U8, |_, _, _| [0.41, 0.41, 0.82]);
    assert_eq!(normalsmith::detect(flat.view()), Content::Color);
    let converted = convert_to_xy(&flat, &create_named_settings("unit_normals"), 0);
    assert!(converted.iter().all(|code| code.abs_diff(128) <= 1));

    let photo =
        create_encoded_image(SampleType::U8, |_, x, y| [0.9, 0.7, 0.4].map(|tint| tint * sample_hills(x, y, 0)));
    let heights = create_terrain(9, 9, SampleType::U8);
    for (image, stem) in [(&photo, "wall_normal"), (&photo, "wall_n"), (&heights, "wall_normal")] {
        let mut settings = create_named_settings(stem);
        assert!(expect_error(image, &settings).list_hints().contains(&Hint::with_value("input", "height")), "{stem}");
        settings.input.kind = Some(normalsmith::Kind::Height);
        assert_eq!(generate_on_cpu(image, &settings).textures, generate_on_cpu(image, &Settings::default()).textures);
    }
    assert_eq!(generate_on_cpu(&heights, &create_named_settings("dem_norm")).resolved.input.content, Content::Height);
}

#[test]
fn padding_is_excluded_from_mipmaps_statistics_and_roughness() {
    let normal = normalise([0.3, -0.2, 1.0]);
    let [red, green, blue] = remap_to_unorm(normal);
    let expected = encode_normals(&[normal], 255.0);
    let is_inside = |x: u32, y: u32| (7..57).contains(&x) && (9..40).contains(&y);
    // `None` is noise under alpha 0.
    let colors = [[0.0, 0.0, 0.0], [1.0; 3], [0.5; 3], [1.0, 0.0, 1.0], [0.5, 0.5, 0.0], [f64::NAN; 3]];
    let cases = colors.map(|color| (Some(color), "xyz")).into_iter();
    for (color, swizzle) in cases.chain([(Some([0.0; 3]), "xy"), (Some([1.0; 3]), "xy"), (None, "xyz")]) {
        let sample = if color.is_some_and(|color| color[0].is_nan()) { SampleType::F32 } else { SampleType::U8 };
        let mut rng = Rng::with_seed(4);
        let image = create_image(Size::new(64, 64), Layout::new(Channels::Rgba, sample), |x, y, channel| match color {
            _ if is_inside(x, y) => [red, green, blue, 1.0][channel],
            Some([red, green, blue]) => [red, green, blue, 1.0][channel],
            None => [rng.f64(), rng.f64(), rng.f64(), 0.0][channel],
        });
        let settings = Settings {
            input: Input { swizzle: swizzle.parse().ok(), faults: Some(Faults::NONE), ..Input::default() },
            maps: vec![Map::Normal, Map::Roughness],
            storage: Storage { depth: Some(normalsmith::Depth::Eight), ..MIPMAPPED_STORAGE },
            statistics: Statistics::Full,
            ..Settings::default()
        };
        let maps = generate_on_cpu(&image, &settings);
        assert_eq!(convert_to_xy(&image, &settings, 1)[..2], [128, 128], "{color:?}");
        assert!(compute_max_difference(&convert_to_xy(&image, &settings, 6), &expected[..2]) <= 1, "{color:?}");
        let tilt = maps.tilt.unwrap();
        let errors =
            [tilt.mean_degrees, tilt.max_degrees].map(|degrees| (degrees - normal[2].acos().to_degrees()).abs());
        assert!(errors[0].max(errors[1]) < 0.5, "{color:?}: {tilt:?}");
        let roughness = maps.get(Map::Roughness).unwrap().view().unwrap();
        assert!((0..64).all(|x| (roughness.texel(x, 20)[1] - 0.5).abs() < 0.01), "{color:?}");
        if color.is_none() || sample == SampleType::F32 {
            assert_backend_parity(&image, &settings);
        }
    }
}

#[test]
fn comparison_excludes_padding() {
    let create_normals = |x_slope: f64, padding: [f64; 3]| {
        let image = create_encoded_image(SampleType::U16, |_, x, _| match x {
            ..48 => remap_to_unorm(normalise([x_slope, 0.0, 1.0])),
            _ => padding,
        });
        create_cpu_generator(Options::default()).normals(&image, &Settings::default()).unwrap()
    };
    let comparison = create_normals(0.01, [0.0; 3]).compare(&create_normals(0.5, [1.0; 3])).unwrap();
    let expected = (0.5f64.atan() - 0.01f64.atan()).to_degrees();
    assert!((comparison.mean_degrees - expected).abs() < 0.01 && (comparison.max_degrees - expected).abs() < 0.01);
}

#[test]
fn orientation_turns_vectors_with_their_texels() {
    let normals = compute_reference_normals();
    for (index, y_sign) in (0..8).flat_map(|index| [(index, 1.0), (index, -1.0)]) {
        let orientation @ Orientation { is_transposed, flips } =
            Orientation { is_transposed: index & 4 != 0, flips: [index & 1 != 0, index & 2 != 0] };
        let size = if is_transposed { Size::new(SIZE.height, SIZE.width) } else { SIZE };
        let get_stored_normal = |x: u32, y: u32| {
            let [x, y] =
                [if flips[0] { size.width - 1 - x } else { x }, if flips[1] { size.height - 1 - y } else { y }];
            normals[(if is_transposed { x * SIZE.width + y } else { y * SIZE.width + x }) as usize]
        };
        let image = create_image(size, Layout::new(Channels::Rgb, SampleType::U8), |x, y, channel| {
            get_stored_normal(x, y)[channel] * [1.0, y_sign, 1.0][channel] / 2.0 + 0.5
        });
        let turn_normal = |index: u32| {
            let [x, y, z] = get_stored_normal(index % size.width, index / size.width);
            let [x, y] = if is_transposed { [-y, -x] } else { [x, y] };
            [if flips[0] { -x } else { x }, if flips[1] { -y } else { y }, z]
        };
        let expected: Vec<_> = (0..size.area() as u32).map(turn_normal).collect();
        let settings = create_hinted_settings(EncodingHints { orientation, ..Default::default() });
        let maps = generate_on_cpu(&image, &settings);
        assert!(
            compute_max_difference(&read_codes(maps.normal(), 0), &encode_normals(&expected, 255.0)) <= 1,
            "{index}"
        );
        // The result is the gradient of a surface again.
        let detected = normalsmith::detect_encoding(maps.normal().view().unwrap(), None);
        assert_eq!(detected.green, Some(Green::Up), "{orientation:?}");
        if index == 5 {
            assert_backend_parity(&image, &settings);
        }
    }
}

#[test]
fn flip_x_negates_only_x() {
    let images = [
        create_terrain(50, 40, SampleType::U8),
        create_terrain(50, 40, SampleType::U16),
        create_valid_normal_map(SampleType::U8),
    ];
    let flipped = Settings { flip_x: true, ..Settings::default() };
    for image in &images {
        let [plain, negated] = [&Settings::default(), &flipped].map(|settings| convert_to_xy(image, settings, 0));
        for (plain, negated) in plain.chunks(2).zip(negated.chunks(2)) {
            assert!(negated[1] == plain[1] && (negated[0] == 255 - plain[0] || [plain[0], negated[0]] == [128; 2]));
        }
        assert_backend_parity(image, &flipped);
    }
    // A map whose red points left looks like green down, but only its x is to change.
    let left_handed = create_encoded_image(SampleType::U16, |[x, y, z], _, _| remap_to_unorm([-x, y, z]));
    let actual = read_codes(generate_on_cpu(&left_handed, &flipped).normal(), 0);
    assert!(compute_max_difference(&actual, &encode_normals(&compute_reference_normals(), 65535.0)) <= 1);
}
