//! Incremental updates recompute only what changed, and match a full run.

use fastrand::Rng;
use normalsmith::{
    Alpha, Channels, Compression, Detail, Edge, Green, Image, Kind, Layout, Map, Rect, SampleType, Settings, Shaping,
    Size, Step, Storage,
};

use super::fixture::{BoundJob, GpuFixture, for_each_device, resolve_on_cpu, with_every_map, with_images};
use crate::support::{EDGES, KERNELS, create_image, create_terrain, sample_hills};

const MIPS: Storage = Storage { compression: Compression::None, ..Storage::TEXTURE };

/// An image that is edited by strokes: grey, or grey and alpha, whose transparent texels are holes.
struct PaintedImage {
    size: Size,
    channels: Channels,
    strokes: Vec<Rect>,
}

impl PaintedImage {
    fn create_image(&self) -> Image {
        create_image(self.size, Layout::new(self.channels, SampleType::U8), |x, y, channel| {
            let contains_texel = |rect: &Rect| {
                (rect.x..rect.x + rect.size.width).contains(&x) && (rect.y..rect.y + rect.size.height).contains(&y)
            };
            let value =
                sample_hills(x, y, self.strokes.iter().rposition(contains_texel).map_or(0, |stroke| stroke as u64 + 1));
            if channel == 1 { f64::from(value > 0.3 && (x, y) != (0, 0)) } else { value }
        })
    }

    /// Paints a small rectangle, which touches a border half of the time.
    fn paint_stroke(&mut self, rng: &mut Rng, fixture: &GpuFixture, bound: &mut BoundJob) {
        let [(x, width), (y, height)] = [self.size.width, self.size.height].map(|side| {
            let length = rng.u32(1..=side.min(7));
            ([0, side - length, rng.u32(..=side - length), rng.u32(..=side - length)][rng.usize(..4)], length)
        });
        let rect = Rect::new(x, y, width, height);
        self.strokes.push(rect);
        fixture.pipelines.write_source(&bound.source, &self.create_image(), rect).unwrap();
        bound.job.invalidate(rect);
    }
}

fn create_random_settings(rng: &mut Rng, case: usize) -> Settings {
    let shaping = Shaping {
        deterrace: (case % 6 == 1).then_some(Step::OneCode),
        detail: (case % 6 == 3).then_some(Detail { fine: 2.0, medium: 1.0, large: 0.5 }),
        bevel: Some(5.0.into()),
        ..Shaping::default()
    };
    let mut settings = with_every_map(Settings {
        shaping,
        input: Kind::Height.into(),
        alpha: Some(Alpha::Mask),
        blur: [0.0, 1.3, 5.0, 0.6, 11.0][case % 5].into(),
        strength: 40.0.into(),
        edge: [Some(EDGES[case % 4]), rng.choice(EDGES)],
        swizzle: "xyz".parse().ok(),
        storage: [MIPS, Storage::default(), Storage::TEXTURE][case % 3],
        ..Settings::default()
    });
    // Short enough that a stroke does not reach all of a small image.
    (settings.cavity.radius, settings.occlusion.radius) = (3.0.into(), 9.0.into());
    if case % 4 == 3 { with_images(settings) } else { settings }
}

/// `NORMALSMITH_CASES` sets the number of cases.
#[test]
fn strokes_match_full_run_in_every_map_and_mip_level() {
    for_each_device(|fixture| {
        for case in 0..std::env::var("NORMALSMITH_CASES").map_or(8, |cases| cases.parse().unwrap()) {
            let rng = &mut Rng::with_seed(case as u64);
            let mut choose_side =
                || [rng.u32(1..9), rng.u32(60..170), 32 * rng.u32(3..6), 32 * rng.u32(3..6)][rng.usize(..4)];
            let channels = if case % 7 % 3 == 2 { Channels::GreyAlpha } else { Channels::Grey };
            let mut painted =
                PaintedImage { size: Size::new(choose_side(), choose_side()), channels, strokes: Vec::new() };
            let settings = fixture.pipelines.supported(&create_random_settings(rng, case));
            let mut bound = fixture.bind_job(&painted.create_image(), &settings, None);
            fixture.run_job(&mut bound.job);
            for stroke_count in [1, 1, 11] {
                (0..stroke_count).for_each(|_| painted.paint_stroke(rng, fixture, &mut bound));
                fixture.run_job(&mut bound.job);
                fixture.assert_targets_match_cpu(&bound, &painted.create_image(), &settings);
            }
        }
    });
}

#[test]
fn strokes_through_fused_kernels_match_full_run() {
    for_each_device(|fixture| {
        for (case, edge) in EDGES.into_iter().enumerate() {
            let rng = &mut Rng::with_seed(case as u64);
            let mut painted = PaintedImage { size: Size::new(272, 80), channels: Channels::Grey, strokes: Vec::new() };
            let blur = [2.0, 0.0, 1.5, 2.0][case].into();
            let settings = Settings { blur, edge: [Some(edge); 2], storage: MIPS, ..Settings::default() };
            let mut bound = fixture.bind_job(&painted.create_image(), &settings, None);
            fixture.run_job(&mut bound.job);
            for stroke_count in [1, 1, 11] {
                (0..stroke_count).for_each(|_| painted.paint_stroke(rng, fixture, &mut bound));
                fixture.run_job(&mut bound.job);
                fixture.assert_targets_match_cpu(&bound, &painted.create_image(), &settings);
            }
        }
    });
}

#[test]
fn interleaved_settings_and_strokes_match_full_run() {
    for_each_device(|fixture| {
        let rng = &mut Rng::with_seed(1);
        let mut painted = PaintedImage { size: Size::new(44, 29), channels: Channels::Grey, strokes: Vec::new() };
        let mut settings = create_random_settings(rng, 0);
        let mut bound = fixture.bind_job(&painted.create_image(), &settings, None);
        for _ in 0..25 {
            for _ in 0..rng.u8(1..4) {
                match rng.u8(..10) {
                    0 => settings.strength = (rng.f64() * 50.0).into(),
                    1 => settings.blur = rng.choice([0.0, 0.0, 2.0, 7.0, 20.0]).unwrap().into(),
                    2 => settings.edge[rng.usize(..2)] = rng.choice(EDGES),
                    3 => settings.kernel = rng.choice(KERNELS).unwrap(),
                    4 => settings.green = rng.choice([Green::Up, Green::Down]).unwrap(),
                    5 => settings.swizzle = rng.choice(["xyz", "xyzh"]).unwrap().parse().ok(),
                    6 => settings.maps = rng.choice([Map::ALL, &[Map::Normal]]).unwrap().to_vec(),
                    7 => settings = with_images(settings),
                    _ => painted.paint_stroke(rng, fixture, &mut bound),
                }
                bound.job.update(&settings).unwrap();
            }
            fixture.run_job(&mut bound.job);
            fixture.assert_targets_match_cpu(&bound, &painted.create_image(), &settings);
        }
    });
}

#[test]
fn update_skips_unchanged_blur_and_unchanged_settings() {
    let image = create_terrain(64, 64, SampleType::U8);
    let mut settings = Settings { blur: 9.0.into(), ..Settings::default() };
    for_each_device(|fixture| {
        let mut bound = fixture.bind_job(&image, &settings, None);
        assert!(fixture.run_job(&mut bound.job).dispatches > 5);
        bound.job.update(&settings).unwrap();
        bound.job.invalidate(Rect::new(64, u32::MAX, u32::MAX, 5));
        assert_eq!(fixture.run_job(&mut bound.job).dispatches, 0);

        settings.scale += 1.0;
        bound.job.update(&settings).unwrap();
        assert_eq!(fixture.run_job(&mut bound.job).dispatches, 1);
        fixture.assert_targets_match_cpu(&bound, &image, &settings);
    });
}

#[test]
fn animation_time_change_takes_one_dispatch() {
    let image = create_terrain(64, 64, SampleType::U8);
    for_each_device(|fixture| {
        let mut settings = with_images(Settings { blur: 2.0.into(), ..Settings::default() });
        settings.shaping.blend = None;
        let mut bound = fixture.bind_job(&image, &settings, None);
        fixture.run_job(&mut bound.job);
        for time in [1.0, 2.5] {
            settings.animation.as_mut().unwrap().time = time;
            bound.job.update(&settings).unwrap();
            assert_eq!(fixture.run_job(&mut bound.job).dispatches, 1);
            fixture.assert_targets_match_cpu(&bound, &image, &settings);
        }
    });
}

#[test]
fn small_stroke_dispatches_under_two_percent_of_full_run() {
    let image = Image::new(Size::new(4096, 4096), Channels::Grey, vec![0u8; 1 << 24]).unwrap();
    for_each_device(|fixture| {
        for (blur, storage) in [(0.0, Storage::default()), (2.0, Storage::TEXTURE), (16.0, Storage::TEXTURE)] {
            let settings = Settings { blur: blur.into(), storage, edge: [Some(Edge::Wrap); 2], ..Settings::default() };
            let mut job = fixture.bind_job(&image, &fixture.pipelines.supported(&settings), None).job;
            // Recorded and not submitted, as a software adapter would take seconds.
            let mut encoder = fixture.device.create_command_encoder(&Default::default());
            let full_count = job.record(&mut encoder).invocations;
            for stroke in [Rect::new(1001, 2003, 128, 128), Rect::new(0, 3968, 128, 128)] {
                job.invalidate(stroke);
                let stroke_invocation_count = job.record(&mut encoder).invocations;
                println!(
                    "{}, blur {blur}, mips {}: {:.2}%",
                    fixture.name,
                    storage.mips,
                    100.0 * stroke_invocation_count as f64 / full_count as f64
                );
                assert!(
                    16 * stroke_invocation_count >= 128 * 128 && 50 * stroke_invocation_count < full_count,
                    "{stroke_invocation_count} of {full_count} at blur {blur}"
                );
            }
        }
    });
}

#[test]
fn job_recovers_from_rejected_update_and_dropped_encoder() {
    let (image, settings) = (create_terrain(20, 20, SampleType::U8), Settings::default());
    for_each_device(|fixture| {
        let mut bound = fixture.bind_job(&image, &settings, None);
        bound.job.record(&mut fixture.device.create_command_encoder(&Default::default()));
        let other = resolve_on_cpu(&create_terrain(21, 20, SampleType::U8), &settings);
        assert!(bound.job.update_resolved(&settings, &other).is_err());
        assert!(bound.job.update(&Settings { blur: 300.0.into(), ..settings.clone() }).is_err());
        bound.job.invalidate_all();
        fixture.run_job(&mut bound.job);
        fixture.assert_targets_match_cpu(&bound, &image, &settings);
        bound.job.update(&settings).unwrap();
    });
}
