//! Jobs whose targets have another size than their source.

use normalsmith::{Depth, Map, SampleType, Settings, Storage};

use super::fixture::for_each_device;
use crate::support::create_terrain;

#[test]
fn resized_targets_match_the_cpu() {
    let image = create_terrain(64, 48, SampleType::U8);
    for_each_device(|fixture| {
        for text in ["50%", "27x70"] {
            let storage = Storage { size: text.parse().ok(), depth: Some(Depth::Eight), ..Storage::default() };
            let settings = Settings { maps: vec![Map::Normal, Map::Height], storage, ..Settings::default() };
            let mut bound = fixture.bind_job(&image, &settings, None);
            fixture.run_job(&mut bound.job);
            fixture.assert_targets_match_cpu(&bound, &image, &settings);
        }
    });
}
