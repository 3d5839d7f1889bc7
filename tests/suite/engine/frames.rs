//! Per-frame guarantees: no resource creation, shared submits, and non-blocking readback.

use std::cell::RefCell;

use fastrand::Rng;
use normalsmith::engine::{Job, Pipelines, Readback};
use normalsmith::{
    Backend, Channels, Edge, Generator, Green, Image, Map, Options, Rect, SampleType, Settings, Size, Storage,
};

use super::fixture::{for_each_device, with_every_map, with_images};
use crate::support::{EDGES, KERNELS, create_terrain, generate_on_cpu, list_adapters};

thread_local! {
    static CREATED: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// Collects wgpu's trace log, which also shows resources that are created and dropped again.
struct CreationLogger;

impl log::Log for CreationLogger {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("wgpu_core::device") && CREATED.with_borrow(Option::is_some)
    }

    fn log(&self, record: &log::Record) {
        let call = if self.enabled(record.metadata()) { record.args().to_string() } else { String::new() };
        if call.contains("::create_") && !call.contains("create_command_encoder") {
            CREATED.with_borrow_mut(|created| created.as_mut().map(|created| created.push(call)));
        }
    }

    fn flush(&self) {}
}

/// The result of `operation`, and the wgpu calls in it that created a resource.
fn capture_creations<T>(operation: impl FnOnce() -> T) -> (T, Vec<String>) {
    if log::set_logger(&CreationLogger).is_ok() {
        log::set_max_level(log::LevelFilter::Trace);
    }
    CREATED.set(Some(Vec::new()));
    (operation(), CREATED.take().unwrap())
}

/// Engines keep these in resources that threads share.
const _: () = {
    const fn assert_send_sync<T: Send + Sync>() {}
    assert_send_sync::<(Pipelines, Job, Readback)>();
};

#[test]
fn changing_settings_for_1000_frames_creates_no_resources() {
    let image = create_terrain(20, 12, SampleType::U8);
    for_each_device(|fixture| {
        let mut settings = with_images(with_every_map(Settings::default()));
        let (mut bound, created) = capture_creations(|| fixture.bind_job(&image, &settings, Some(20.0)));
        for kind in ["create_texture(", "create_view", "create_buffer", "create_bind_group "] {
            assert!(created.iter().any(|call| call.contains(kind)), "wgpu's log does not show `{kind}`");
        }

        let rng = &mut Rng::with_seed(0);
        let choose_radius =
            |rng: &mut Rng| [0.0, rng.f64() * 5.0, rng.f64() * 20.0, rng.u8(..=20).into()][rng.usize(..4)].into();
        let run_frame = |index| {
            settings.strength = (rng.f64() * 50.0).into();
            settings.blur = choose_radius(rng);
            [settings.cavity.radius, settings.roughness.radius, settings.occlusion.radius] =
                [(); 3].map(|()| choose_radius(rng));
            (settings.occlusion.blur, settings.curvature.radius) = (choose_radius(rng), choose_radius(rng));
            settings.animation.as_mut().unwrap().time = rng.f64();
            settings.lighting.azimuth = rng.f64() * 360.0;
            settings.kernel = rng.choice(KERNELS).unwrap();
            settings.green = rng.choice([Green::Up, Green::Down]).unwrap();
            settings.invert = rng.bool();
            settings.edge = [rng.choice(EDGES), rng.choice(EDGES)];
            bound.job.update(&settings).unwrap();
            bound.job.invalidate(Rect::new(rng.u32(..20), rng.u32(..12), 3, 3));
            // A software adapter is slow, so most encoders are dropped.
            let mut encoder = fixture.device.create_command_encoder(&Default::default());
            assert!(bound.job.record(&mut encoder).dispatches > 0);
            if index % 50 == 0 {
                fixture.queue.submit([encoder.finish()]);
            }
        };
        let ((), created) = capture_creations(|| (0..1000).for_each(run_frame));
        assert_eq!(created, [""; 0], "on {}", fixture.name);
        bound.job.invalidate_all();
        fixture.run_job(&mut bound.job);
        fixture.assert_targets_match_cpu(&bound, &image, &settings);
    });
}

#[test]
fn sliders_cross_every_fused_kernel_without_creating_anything() {
    let image = create_terrain(44, 32, SampleType::U8);
    for_each_device(|fixture| {
        let mut settings = Settings::default();
        let mut bound = fixture.bind_job(&image, &settings, Some(5.0));
        for (sigma, strength) in [0.0, 0.5, 1.2, 2.1, 5.0].into_iter().flat_map(|sigma| [(sigma, 9.0), (sigma, 90.0)]) {
            (settings.blur, settings.strength) = (sigma.into(), strength.into());
            let (work, created) =
                capture_creations(|| bound.job.update(&settings).map(|()| fixture.run_job(&mut bound.job)).unwrap());
            assert_eq!(created, [""; 0], "sigma {sigma}, strength {strength}, on {}", fixture.name);
            assert!(sigma > 4.0 || work.dispatches == 1, "{work:?} at sigma {sigma}");
            fixture.assert_targets_match_cpu(&bound, &image, &settings);
        }
    });
}

#[test]
fn generator_reuses_its_textures_staging_buffers_and_bind_groups() {
    let (image, settings) = (create_terrain(64, 48, SampleType::U8), Settings::default());
    for adapter in list_adapters() {
        let options = Options { backend: Backend::Gpu, adapter: Some(adapter.clone()), ..Options::default() };
        let generator = Generator::new(&options).unwrap();
        let created = [(); 2].map(|()| capture_creations(|| generator.generate(&image, &settings).unwrap()).1);
        assert!(!created[0].is_empty() && created[1].is_empty(), "{:?} on {adapter}", created[1]);
    }
}

#[test]
fn update_creates_resources_once_unless_prepared() {
    let image = create_terrain(20, 12, SampleType::U8);
    let with_swizzle = |swizzle: &str| Settings { swizzle: swizzle.parse().ok(), ..Settings::default() };
    for_each_device(|fixture| {
        let mut job = fixture.bind_job(&image, &Settings::default(), None).job;
        job.prepare(&with_swizzle("xyzh")).unwrap();
        let mut creates_resources = |settings| !capture_creations(|| job.update(&settings).unwrap()).1.is_empty();
        assert!(!creates_resources(with_swizzle("xyzh")));
        assert!(creates_resources(with_swizzle("1y0x")));
        assert!(!creates_resources(with_swizzle("xyzh")) && !creates_resources(with_swizzle("1y0x")));
    });
}

#[test]
fn one_submit_holds_four_recordings_of_many_jobs() {
    let images: Vec<_> = (0..12).map(|index| create_terrain(17 + index, 40 - index, SampleType::U8)).collect();
    let create_settings = |index: usize| Settings {
        strength: (3.0 + index as f64).into(),
        blur: (index as f64 / 3.0).into(),
        ..Settings::default()
    };
    for_each_device(|fixture| {
        let mut jobs: Vec<_> = images.iter().map(|image| fixture.bind_job(image, &Settings::default(), None)).collect();
        let mut readbacks = Vec::new();
        fixture.submit(|encoder| {
            for (round, job) in (0..4).flat_map(|round| (0..images.len()).map(move |job| (round, job))) {
                jobs[job].job.update(&create_settings(job + round)).unwrap();
                readbacks.push((job, job + round, jobs[job].job.read_back(encoder, Map::Normal).unwrap()));
            }
        });
        fixture.wait();
        for (job, index, mut readback) in readbacks {
            let expected = generate_on_cpu(&images[job], &create_settings(index));
            assert!(readback.try_get().unwrap().as_ref() == Some(expected.normal()), "job {job} on {}", fixture.name);
        }
    });
}

#[test]
fn readback_is_pending_until_submitted_then_matches_cpu() {
    let image = create_terrain(50, 31, SampleType::U16);
    for_each_device(|fixture| {
        let storage = Storage::TEXTURE;
        let settings =
            fixture.pipelines.supported(&Settings { maps: Map::ALL.to_vec(), storage, ..Settings::default() });
        let mut job = fixture.bind_job(&image, &settings, None).job;
        for (map, expected) in generate_on_cpu(&image, &settings).textures {
            let mut encoder = fixture.device.create_command_encoder(&Default::default());
            let mut readback = job.read_back(&mut encoder, map).unwrap();
            assert_eq!(readback.try_get(), Ok(None));
            fixture.queue.submit([encoder.finish()]);
            fixture.wait();
            assert!(readback.try_get() == Ok(Some(expected)), "{map} on {}", fixture.name);
        }
        let unsubmitted = job.read_back(&mut fixture.device.create_command_encoder(&Default::default()), Map::Normal);
        assert!(unsubmitted.unwrap().try_get().is_err());
    });
}

#[test]
fn memory_is_bounded_by_requested_passes() {
    let image = Image::new(Size::new(2048, 2048), Channels::Grey, vec![0u8; 1 << 22]).unwrap();
    let plain = Settings { edge: [Some(Edge::Wrap); 2], ..Settings::default() };
    let texture = Settings { storage: Storage::TEXTURE, ..plain.clone() };
    let material = Settings { maps: Map::ALL.to_vec(), ..texture.clone() };
    let five_maps = Settings {
        maps: vec![Map::Normal, Map::Height, Map::Cavity, Map::Roughness, Map::Occlusion],
        ..texture.clone()
    };
    let jobs = [
        (&plain, Some(4.0), 1),
        (&plain, Some(16.0), 16),
        (&texture, Some(16.0), 32),
        (&five_maps, Some(16.0), 110),
        (&material, Some(16.0), 137),
    ];
    for_each_device(|fixture| {
        for (settings, largest_blur, max_bytes_per_texel) in jobs {
            let memory = fixture.bind_job(&image, &fixture.pipelines.supported(settings), largest_blur).job.memory();
            let bytes_per_texel = memory as f64 / image.size().area() as f64;
            println!("{}: {bytes_per_texel:.0} bytes per texel", fixture.name);
            assert!(
                (0.0..f64::from(max_bytes_per_texel)).contains(&bytes_per_texel),
                "{bytes_per_texel} for {settings:?}"
            );
        }
    });
}
