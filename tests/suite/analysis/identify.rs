//! Identifying and inspecting a normal map: the sources of its encoding, its tilt and its seams.

use fastrand::Rng;
use normalsmith::{
    Channels, Component, Content, EncodingHints, Green, GreenSource, Hint, Image, Input, InputError, Layout, Options,
    SampleType, Settings, Swizzle,
};

use crate::model::normalise;
use crate::normal_maps::{
    SIZE, compute_reference_normals, create_encoded_image, create_stripes, create_valid_normal_map, remap_to_unorm,
};
use crate::support::{create_cpu_generator, create_random_image, create_terrain, expect_error, sample_hills};

#[test]
fn green_follows_source_precedence() {
    let (up, down) = (Some(Green::Up), Some(Green::Down));
    let create_input = |green, metadata_green, file_name_green| Input {
        green,
        hints: EncodingHints { metadata_green, file_name_green, ..EncodingHints::default() },
        unknown_green: down,
        ..Input::default()
    };
    let cases = [
        (create_valid_normal_map(SampleType::U8), create_input(down, up, up), GreenSource::Flag, down, true),
        (create_valid_normal_map(SampleType::U8), create_input(None, up, down), GreenSource::Pixels, up, false),
        (create_valid_normal_map(SampleType::U8), create_input(None, down, None), GreenSource::Pixels, up, true),
        (create_valid_normal_map(SampleType::U8), create_input(None, None, down), GreenSource::Pixels, up, true),
        (create_stripes(), create_input(None, up, down), GreenSource::Metadata, up, false),
        (create_stripes(), create_input(None, None, down), GreenSource::Name, down, false),
        (create_valid_normal_map(SampleType::U8), create_input(None, None, None), GreenSource::Pixels, up, false),
        (create_stripes(), create_input(None, None, None), GreenSource::Assumed, down, false),
    ];
    for (image, input, source, green, disputed) in cases {
        let detected = input.identify(image.view()).unwrap();
        assert_eq!(
            (detected.green_source, detected.encoding().unwrap().green, detected.green_disputed),
            (Some(source), green, disputed)
        );
    }
    let strict = Settings { input: Input { unknown_green: None, ..Input::default() }, ..Settings::default() };
    let error = expect_error(&create_stripes(), &strict);
    assert_eq!(error, InputError::UnknownGreen.into());
    assert_eq!(error.list_hints(), [Hint::new("input-green")]);
}

#[test]
fn metadata_swizzle_applies_only_to_compatible_images() {
    let with_metadata = |swizzle| Input {
        hints: EncodingHints { metadata_swizzle: Some(swizzle), ..EncodingHints::default() },
        ..Input::default()
    };
    let swizzle =
        |input: Input, image: Image| input.identify(image.view()).unwrap().encoding().map(|detected| detected.swizzle);
    let two_channels = create_encoded_image(SampleType::U8, |[x, y, _], _, _| [x / 2.0 + 0.5, y / 2.0 + 0.5]);
    assert_eq!(swizzle(with_metadata(Swizzle::XYZ), two_channels.clone()), Some(Swizzle::XY));
    assert_eq!(swizzle(with_metadata(Swizzle::YX), two_channels), Some(Swizzle::XY));
    assert_eq!(swizzle(with_metadata(Swizzle::XY), create_stripes()), Some(Swizzle::XYZ));
    let noise = create_random_image(&mut Rng::with_seed(1), SIZE, Layout::new(Channels::Rgb, SampleType::U8));
    assert_eq!(swizzle(with_metadata(Swizzle::XYZ), noise), None);
    let with_alpha = create_encoded_image(SampleType::U8, |normal, x, y| {
        let [red, green, blue] = remap_to_unorm(normal);
        [red, green, blue, sample_hills(x, y, 1)]
    });
    assert_eq!(swizzle(with_metadata(Swizzle::DXT5NM), with_alpha), Some(Swizzle::XYZA));
    assert_eq!(swizzle(with_metadata(Swizzle::DXT5NM), create_valid_normal_map(SampleType::U8)), Some(Swizzle::XYZ));
    assert_eq!(swizzle(with_metadata(Swizzle::XYZ), create_terrain(9, 9, SampleType::U8)), None);
    let grey_in_rgb = create_encoded_image(SampleType::U8, |_, x, y| [sample_hills(x, y, 0); 3]);
    assert_eq!(swizzle(with_metadata(Swizzle::XYZ), grey_in_rgb), None);
}

#[test]
fn inspect_measures_tilt_and_detects_seams_per_axis() {
    let inspect =
        |image: &Image| create_cpu_generator(Options::default()).inspect(image, &Settings::default()).unwrap();
    let tilt = inspect(&create_valid_normal_map(SampleType::U16)).tilt.unwrap();
    let cosines: Vec<f64> = compute_reference_normals().iter().map(|normal| normal[2]).collect();
    assert!((tilt.mean_z - cosines.iter().sum::<f64>() / cosines.len() as f64).abs() < 1e-4);
    assert!((tilt.max_degrees - cosines.iter().copied().fold(1.0, f64::min).acos().to_degrees()).abs() < 0.01);

    let padded = create_encoded_image(SampleType::U8, |_, x, _| if x < 30 { [0.0; 3] } else { [0.5, 0.5, 1.0] });
    assert!(inspect(&padded).tilt.unwrap().max_degrees < 0.5);

    let dome = create_encoded_image(SampleType::U8, |_, x, y| {
        let [x, y, _] = remap_to_unorm(normalise([
            (f64::from(x) - 47.5) / 99.0,
            (f64::from(y) * std::f64::consts::TAU / 40.0).sin() / 3.0,
            1.0,
        ]));
        [1.0, y, 0.0, x]
    });
    let detected = inspect(&dome);
    assert_eq!((detected.tiles, detected.alpha), ([false, true], None));
    assert_eq!(detected.identity.encoding().unwrap().swizzle.position(Component::X), Some(3));
    let height_input = inspect(&create_terrain(40, 40, SampleType::F32));
    assert!(
        height_input.identity.content == Content::Height && height_input.tilt.is_none() && height_input.range.is_some()
    );
}
