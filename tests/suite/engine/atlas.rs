//! Atlases on the caller's device.

use normalsmith::{Map, Options, Rect, Settings, Size, Storage};

use super::fixture::for_each_device;
use crate::generator::atlas::create_mixed_atlas;
use crate::support::create_cpu_generator;

#[test]
fn atlas_matches_the_cpu_after_a_stroke_in_one_cell() {
    let cell_size = Size::new(16, 12);
    let [before, after] = [0, 1].map(|seed| create_mixed_atlas(cell_size, false, |cell| u64::from(cell == 5) * seed));
    let plain = Settings { cells: Some(cell_size), ..Settings::default() };
    let mips = Storage { mips: true, ..Storage::default() };
    for mut settings in [
        Settings { storage: mips, blur: 1.0.into(), ..plain.clone() },
        Settings { maps: vec![Map::Normal, Map::Cavity], ..plain },
    ] {
        settings.cell_edges = create_cpu_generator(Options::default()).detect_cell_edges(&before, &settings).unwrap();
        settings.cavity.gain = Some(4.0);
        for_each_device(|fixture| {
            let mut bound = fixture.bind_job(&before, &settings, None);
            fixture.run_job(&mut bound.job);
            fixture.assert_targets_match_cpu(&bound, &before, &settings);

            let rect = Rect::new(16, 12, 16, 12);
            fixture.pipelines.write_source(&bound.source, &after, rect).unwrap();
            bound.job.invalidate(rect);
            fixture.run_job(&mut bound.job);
            let [expected, actual] = [&after, &before].map(|image| image.view().row(15));
            assert_ne!(expected, actual);
            fixture.assert_targets_match_cpu(&bound, &after, &settings);
        });
    }
}
