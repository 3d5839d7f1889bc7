//! Settings with equal analysis keys share one analysis.

use crate::settings::{Alpha, AnalysisKey, Channel, Input, Length, Resolved, Settings, Storage, Strength};
use crate::simd::{InstructionSet, Vectors};
use crate::types::{Channels, Edge, Green, Image, Result, Size, Swizzle};

const SIZE: Size = Size::new(48, 40);

fn resolve_image(image: &Image, settings: &Settings) -> Result<Resolved> {
    Resolved::resolve_region(&image.view(), SIZE.into(), settings, InstructionSet::detect(Vectors::Widest))
}

fn create_samples<T, const N: usize>(compute_texel: impl Fn(f32, f32) -> [T; N]) -> Vec<T> {
    (0..SIZE.height)
        .flat_map(|y| (0..SIZE.width).map(move |x| (x, y)))
        .flat_map(|(x, y)| compute_texel(x as f32, y as f32))
        .collect()
}

/// Images that take each branch of the analysis.
fn create_images() -> [Image; 7] {
    let sample_height = |x: f32, y: f32| 0.5 + 0.4 * (x / 2.0).sin() * (y / 3.0).sin();
    let quantize = |value: f32| (value * 255.0).round() as u8;
    let is_marked = |x, y| (x, y) == (7.0, 9.0);
    let create_float =
        |marked_value| create_samples(|x, y| [if is_marked(x, y) { marked_value } else { sample_height(x, y) }]);
    let signed = create_samples(|x, y| [if is_marked(x, y) { i16::MIN } else { (sample_height(x, y) * 3.0) as i16 }]);
    let sprite = create_samples(|x, y| [sample_height(x, y), f32::from(x < 30.0)].map(quantize));
    // Green up, with one transparent texel.
    let normals = create_samples(|x, y| {
        let slopes = [
            sample_height(x - 0.5, y) - sample_height(x + 0.5, y),
            sample_height(x, y + 0.5) - sample_height(x, y - 0.5),
        ];
        let [nx, ny] = slopes.map(|slope| 2.0 * slope);
        let [r, g, b] = [nx, ny, 1.0].map(|value| value / (nx * nx + ny * ny + 1.0).sqrt() / 2.0 + 0.5);
        [r, g, b, f32::from(!is_marked(x, y))].map(quantize)
    });
    [
        Image::new(SIZE, Channels::Grey, create_samples(|x, y| [quantize(sample_height(x, y))])),
        Image::new(SIZE, Channels::Grey, create_float(0.5)),
        Image::new(SIZE, Channels::Grey, create_float(f32::NAN)),
        Image::new(SIZE, Channels::Grey, create_float(-999_999.0)),
        Image::new(SIZE, Channels::Grey, signed),
        Image::new(SIZE, Channels::GreyAlpha, sprite),
        Image::new(SIZE, Channels::Rgba, normals),
    ]
    .map(Result::unwrap)
}

/// Settings whose keys all differ.
fn list_key_variants() -> Vec<Settings> {
    let default = Settings::default;
    vec![
        default(),
        Settings { input: Input { green: Some(Green::Down), ..Input::default() }, ..default() },
        Settings { input: Input { swizzle: Some(Swizzle::XYZ), ..Input::default() }, ..default() },
        Settings { channel: Channel::Red, ..default() },
        Settings { invert: true, ..default() },
        Settings { alpha: Some(Alpha::Ignore), ..default() },
        Settings { alpha: Some(Alpha::Mask), ..default() },
        Settings { no_data: Some(-999_999.0), ..default() },
        Settings { no_data: Some(f32::NAN), ..default() },
        Settings { range: Some([0.25, 0.75]), ..default() },
        Settings { edge: [Some(Edge::Mirror), None], ..default() },
        Settings { storage: Storage { mips: true, ..Storage::default() }, ..default() },
        Settings { cells: Some(SIZE), ..default() },
    ]
}

/// Changes of `base` that leave its key unchanged.
fn list_equal_key_variants(base: &Settings) -> Vec<Settings> {
    let mut variants = vec![
        base.clone(),
        Settings { strength: 0.0.into(), ..base.clone() },
        Settings { strength: 0.01.into(), ..base.clone() },
        Settings { strength: Length::Percent(900.0).into(), ..base.clone() },
        Settings { strength: Strength::Terrain { span: 4000.0, relief: 1.0 }, ..base.clone() },
        Settings { scale: 0.002, ..base.clone() },
        Settings { blur: 3.0.into(), green: Green::Down, datum: 100.0, renormalize: true, ..base.clone() },
    ];
    if !base.storage.is_plain_image() {
        variants.push(Settings { swizzle: Some(Swizzle::DXT5NM), ..base.clone() });
    }
    variants
}

#[test]
fn apply_settings_matches_fresh_analysis_for_equal_keys() {
    for (index, image) in create_images().iter().enumerate() {
        for base in list_key_variants() {
            let analyzed = resolve_image(image, &base).unwrap();
            for settings in list_equal_key_variants(&base) {
                assert_eq!(AnalysisKey::new(&settings), AnalysisKey::new(&base));
                assert_eq!(analyzed.apply_settings(&settings), resolve_image(image, &settings), "image {index}");
            }
        }
    }
}

#[test]
fn edges_of_image_with_outlier_do_not_depend_on_strength() {
    let size = Size::new(64, 1000);
    let mut ramp: Vec<f32> = (0..size.area()).map(|index| (index % 64) as f32 / 63.0).collect();
    ramp[64 * 500] = -999_999.0;
    let image = Image::new(size, Channels::Grey, ramp).unwrap();
    let edges = [0.01, 6.0, 12.0, 5000.0].map(|strength| {
        let settings = Settings { strength: strength.into(), ..Settings::default() };
        let instructions = InstructionSet::detect(Vectors::Widest);
        Resolved::resolve_region(&image.view(), size.into(), &settings, instructions).unwrap().edge
    });
    assert_eq!(edges, [edges[0]; 4]);
}

#[test]
fn apply_settings_preserves_the_analyzed_identity() {
    let instructions = InstructionSet::detect(Vectors::Widest);
    for image in create_images() {
        for settings in list_key_variants() {
            let analyzed = Resolved::analyze_image(&image.view(), &AnalysisKey::new(&settings), instructions).unwrap();
            assert_eq!(analyzed.apply_settings(&settings).unwrap().input, analyzed.input);
        }
    }
    let [.., normal_map] = create_images();
    assert!(resolve_image(&normal_map, &list_key_variants()[1]).unwrap().input.green_disputed);
}

#[test]
fn key_differs_for_each_setting_that_analysis_reads() {
    let keys: Vec<_> = list_key_variants().iter().map(AnalysisKey::new).collect();
    for (index, key) in keys.iter().enumerate() {
        assert!(!keys[..index].contains(key), "{key:?}");
    }
}
