//! Every fused kernel gives the bytes of its stages run one by one, and the main job takes one dispatch.

use std::time::Duration;

use fastrand::Rng;
use normalsmith::{
    Backend, Channel, Channels, Compression, Depth, Edge, Generator, Green, Image, Kind, Layout, Options, SampleType,
    Settings, Size, Statistics, Storage,
};

use crate::support::{
    EDGES, KERNELS, assert_backend_parity, create_image, create_random_image, create_terrain, generate_on_cpu,
    list_adapters, list_other_generators, sample_hills,
};

const MIPS: Storage = Storage { compression: Compression::None, ..Storage::TEXTURE };

fn create_height_settings() -> Settings {
    Settings { input: Kind::Height.into(), ..Settings::default() }
}

/// `NORMALSMITH_CASES` sets the number of cases.
#[test]
fn narrow_kernels_match_their_chains() {
    for seed in 0..std::env::var("NORMALSMITH_CASES").map_or(24, |cases| cases.parse().unwrap()) {
        let rng = &mut Rng::with_seed(seed);
        // Around the minimum side for a fused blur, and around the footprints of workgroups.
        let mut choose_side = || {
            [rng.u32(1..4), rng.u32(27..35), rng.u32(95..135), 8 * rng.u32(4..34)][rng.usize(..4).max(rng.usize(..4))]
        };
        let size = Size::new(choose_side(), choose_side());
        let channels = [Channels::Grey, Channels::Rgb, Channels::Rg][seed as usize % 3];
        let settings = Settings {
            channel: rng.choice([Channel::Luma, Channel::Luma, Channel::Green]).unwrap(),
            invert: rng.bool(),
            blur: [0.0, 0.2 + rng.f64() * 1.8, rng.f64() * 4.0, 4.0, 6.0][seed as usize % 5].into(),
            kernel: rng.choice(KERNELS).unwrap(),
            strength: [1.0, 32.0, 1.0 + rng.f64() * 31.0][rng.usize(..3)].into(),
            edge: [Some(EDGES[seed as usize % 4]), rng.choice(EDGES)],
            green: rng.choice([Green::Up, Green::Down]).unwrap(),
            storage: if seed % 2 == 0 { MIPS } else { Storage::default() },
            statistics: rng.choice([Statistics::Off, Statistics::Sampled]).unwrap(),
            ..create_height_settings()
        };
        assert_backend_parity(&create_random_image(rng, size, Layout::new(channels, SampleType::U8)), &settings);
    }
}

#[test]
fn blurred_kernels_match_their_chains_at_every_border_and_inside() {
    let mut rng = Rng::with_seed(3);
    // Black and white noise takes reflected heights to the ends of their range.
    let noise = [SampleType::U8, SampleType::U16].map(|sample| {
        create_image(Size::new(262, 50), Layout::new(Channels::Grey, sample), |_, _, _| rng.bool().into())
    });
    for (index, edge) in EDGES.into_iter().enumerate() {
        for (image, sigma) in noise.iter().zip([[0.3, 2.0], [2.0, 0.3]][index % 2]) {
            let edge = [Some(edge), Some(EDGES[[2, 0, 1, 3][index]])];
            assert_backend_parity(image, &Settings { blur: sigma.into(), edge, ..Settings::default() });
        }
    }
}

#[test]
fn partial_workgroup_indexes_within_workgroup_memory() {
    // The last row and column each start a workgroup, whose strips fold far back. GL would crash on such an index.
    let (image, settings) =
        (create_terrain(1063, 33, SampleType::U16), Settings { blur: 1.0.into(), ..Settings::default() });
    for edge in [Edge::Extend, Edge::Mirror] {
        assert_backend_parity(&image, &Settings { edge: [Some(edge); 2], ..settings.clone() });
    }
}

#[test]
fn narrow_length_rounding_matches_at_every_magnitude() {
    // Each row has steps of its own size, and each strength another z, so squared lengths span 2^19 to 2^30.
    let mut rng = Rng::with_seed(7);
    let layout = Layout::new(Channels::Rgb, SampleType::U8);
    let image = create_image(Size::new(256, 256), layout, |_, y, _| f64::from(rng.u32(..=y)) / 255.0);
    for strength in [1.0, 2.7, 6.0, 13.3, 32.0] {
        assert_backend_parity(&image, &Settings { strength: strength.into(), ..create_height_settings() });
    }
}

#[test]
fn main_job_and_mip_groups_take_one_dispatch_each() {
    let size = Size::new(64, 32);
    let create_hills =
        |channels, sample| create_image(size, Layout::new(channels, sample), |x, y, _| 0.01 + sample_hills(x, y, 0));
    let sixteen_bit = Storage { depth: Some(Depth::Sixteen), ..Storage::default() };
    let jobs: [(Image, f64, Storage, usize); 5] = [
        (create_hills(Channels::Grey, SampleType::U8), 0.0, Storage::default(), 1),
        (create_hills(Channels::Rgb, SampleType::U8), 4.0, Storage::default(), 1),
        (create_hills(Channels::Rgba, SampleType::U8), 0.0, Storage::default(), 1),
        (create_hills(Channels::Grey, SampleType::U16), 2.0, sixteen_bit, 1),
        // Levels 0 and 1, 2 to 4, 5, and then 6, whose input has an odd side.
        (create_hills(Channels::Grey, SampleType::U8), 0.0, MIPS, 4),
    ];
    for adapter in list_adapters() {
        let options = Options { backend: Backend::Gpu, adapter: Some(adapter.clone()), ..Options::default() };
        let generator = Generator::new(&options).unwrap();
        for (image, sigma, storage, expected_count) in &jobs {
            let statistics = Statistics::Sampled;
            let settings =
                Settings { blur: (*sigma).into(), storage: *storage, statistics, ..create_height_settings() };
            let timings = generator.time(image, &settings, Duration::ZERO).unwrap();
            // A device without timestamp queries reports no dispatch.
            let is_timed = Some(timings.median) != timings.round_trip;
            assert_eq!(timings.passes.len(), expected_count * usize::from(is_timed), "{timings:?}");
            assert!(timings.passes.iter().all(|pass| pass.1 <= timings.median), "{timings:?}");
            assert_eq!(generator.generate(image, &settings).unwrap().tilt, generate_on_cpu(image, &settings).tilt);
        }
    }
}

#[test]
fn concurrent_jobs_on_one_device_match_cpu() {
    let create_job = |index: u32| {
        let settings =
            Settings { strength: f64::from(2 + index).into(), edge: [Some(Edge::Wrap); 2], ..Settings::default() };
        let image = create_terrain(150 + index % 3, 200 - index, SampleType::U8);
        (generate_on_cpu(&image, &settings).textures, image, settings)
    };
    let jobs: Vec<_> = (0..12).map(create_job).collect();
    for (name, generator) in list_other_generators() {
        std::thread::scope(|scope| {
            for (expected, image, settings) in &jobs {
                scope.spawn(move || {
                    (0..3).for_each(|_| {
                        assert!(generator.generate(image, settings).unwrap().textures == *expected, "{name}")
                    });
                });
            }
        });
    }
}
