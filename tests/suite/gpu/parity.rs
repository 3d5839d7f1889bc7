//! Every backend, instruction set and tile size gives the same bytes, after every stage.

use fastrand::Rng;
use normalsmith::{
    Alpha, Channel, Channels, Depth, Edge, Green, Image, Layout, SampleType, Settings, Size, Statistics, Storage,
};

use crate::support::{
    EDGES, KERNELS, assert_backend_parity, create_grey, create_random_image, create_terrain, generate_on_cpu,
    list_other_generators, sample_hills,
};

fn create_random_job(seed: u64) -> (Image, Settings) {
    let rng = &mut Rng::with_seed(seed);
    let choose_side =
        |rng: &mut Rng| [rng.u32(1..4), rng.u32(4..40), rng.u32(40..150), 16 * rng.u32(1..8)][rng.usize(..4)];
    let channels =
        [Channels::Grey, Channels::GreyAlpha, Channels::Rg, Channels::Rgb, Channels::Rgba][seed as usize % 5];
    let sample = [SampleType::U8, SampleType::U16, SampleType::I16, SampleType::F32][seed as usize % 4];
    let size = Size::new(choose_side(rng), choose_side(rng));
    let settings = Settings {
        channel: rng.choice([Channel::Luma, Channel::Luma, Channel::Red, Channel::Green]).unwrap(),
        invert: rng.bool(),
        alpha: rng.choice([None, Some(Alpha::Mask)]).unwrap(),
        no_data: rng.choice([None, None, Some(0.0), Some(-32768.0)]).unwrap(),
        blur: [0.0, rng.f64() * 4.0, 4.0 + rng.f64() * 30.0][rng.usize(..3)].into(),
        kernel: rng.choice(KERNELS).unwrap(),
        strength: [0.0, 1e5, 10f64.powf(rng.f64() * 8.0 - 3.0), rng.f64() * 30.0, 6.0][rng.usize(..5)].into(),
        edge: [rng.choice(EDGES), rng.choice(EDGES)],
        green: rng.choice([Green::Up, Green::Down]).unwrap(),
        swizzle: rng.choice(["xyz", "xyz", "xy", "hy0x", "xyza"]).unwrap().parse().ok(),
        storage: Storage {
            depth: rng.choice([Depth::Eight, Depth::Sixteen]),
            mips: rng.u8(..3) == 0,
            ..Storage::default()
        },
        statistics: rng.choice([Statistics::Off, Statistics::Sampled, Statistics::Full]).unwrap(),
        ..Settings::default()
    };
    (create_random_image(rng, size, Layout::new(channels, sample)), settings)
}

/// `NORMALSMITH_CASES` sets the number of cases.
#[test]
fn random_jobs_match_on_every_backend() {
    for seed in 0..std::env::var("NORMALSMITH_CASES").map_or(40, |cases| cases.parse().unwrap()) {
        let (image, settings) = create_random_job(seed);
        assert_backend_parity(&image, &settings);
    }
}

#[test]
fn max_blur_of_tiny_image_matches_on_every_backend() {
    let settings = Settings {
        blur: 256.0.into(),
        strength: 1e5.into(),
        edge: [Some(Edge::Extend), Some(Edge::Wrap)],
        ..Settings::default()
    };
    assert_backend_parity(&create_terrain(5, 128, SampleType::U16), &settings);
}

#[test]
fn slopes_on_quantization_boundaries_match_on_every_backend() {
    let slopes = create_grey(Size::new(256, 256), SampleType::U16, |x, y| f64::from(x * y) / 65535.0);
    for strength in [255.0, 514.0, 1028.0, 65535.0] {
        assert_backend_parity(&slopes, &Settings { strength: strength.into(), ..Settings::default() });
    }
}

#[test]
fn image_wider_than_texture_limit_matches_on_every_backend() {
    let (image, settings) = (
        create_terrain(9001, 3, SampleType::U8),
        Settings { edge: [Some(Edge::Wrap); 2], blur: 1.5.into(), ..Settings::default() },
    );
    let expected = generate_on_cpu(&image, &settings).textures;
    for (name, other) in list_other_generators() {
        assert!(other.generate(&image, &settings).unwrap().textures == expected, "{name}");
    }
}

#[test]
fn unit_vector_rounding_matches_on_every_backend() {
    // Steps of every size, as a wrong rounding shows only in some texels, and a tie needs short mantissas.
    let mut rng = Rng::with_seed(5);
    let image =
        create_grey(Size::new(256, 256), SampleType::F32, |_, y| f64::from(rng.u32(..2 << (y / 11))) / 16_776_960.0);
    let storage = Storage { depth: Some(Depth::Sixteen), mips: true, ..Storage::default() };
    for strength in [1e-8, 65535.0 / 4096.0, 6.0, 65535.0, 1e5] {
        let settings = Settings { strength: strength.into(), range: Some([0.0, 1.0]), storage, ..Settings::default() };
        assert_backend_parity(&image, &settings);
    }
}

#[test]
fn extreme_float_ranges_match_on_every_backend() {
    for (offset, scale) in [(0.0, 1e-37), (-2e-38, 1e-37), (1e6, 3.0), (-1e6, 3.0), (2.0, 1.0), (-4e29, 9e29)] {
        let image = create_grey(Size::new(40, 9), SampleType::F32, |x, y| offset + scale * sample_hills(x, y, 0));
        assert_backend_parity(&image, &Settings::default());
    }
}
