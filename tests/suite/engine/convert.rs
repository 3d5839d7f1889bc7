//! Normal maps as a job's source.

use normalsmith::engine::Binding;
use normalsmith::{Faults, Green, Input, Kind, Map, SampleType, Settings, Storage, Swizzle};

use super::fixture::for_each_device;
use crate::normal_maps::create_valid_normal_map;
use crate::support::generate_on_cpu;

#[test]
fn unresolved_source_converts_with_explicit_settings() {
    let input = Input { green: Some(Green::Down), faults: Some(Faults::NONE), ..Kind::Normal.into() };
    for_each_device(|fixture| {
        for sample in [SampleType::U8, SampleType::F32] {
            let (image, swizzle) = (create_valid_normal_map(sample), Some(Swizzle::DXT5NM));
            let storage = Storage { depth: Some(normalsmith::Depth::Eight), ..Storage::default() };
            let settings = Settings { input, swizzle, storage, ..Settings::default() };
            let source = fixture.pipelines.create_source(&image).unwrap();
            let target = fixture.pipelines.create_target(&Binding::new(&source), Map::Normal, &settings).unwrap();
            fixture.run_job(
                &mut fixture.pipelines.bind(&Binding::new(&source).target(Map::Normal, &target), &settings).unwrap(),
            );
            fixture.assert_texture_eq(&target, generate_on_cpu(&image, &settings).normal(), &format!("{sample:?}"));
        }
    });
}

#[test]
fn update_overrides_detected_encoding() {
    let image = create_valid_normal_map(SampleType::U8);
    for_each_device(|fixture| {
        let mut bound = fixture.bind_job(&image, &Settings::default(), None);
        let explicit = Input { green: Some(Green::Down), swizzle: "yxz".parse().ok(), ..Input::default() };
        for (input, scale) in [(explicit, 1.0), (Input::default(), 2.5), (Input::default(), 1.0)] {
            let settings = Settings { input, scale, ..Settings::default() };
            bound.job.update(&settings).unwrap();
            fixture.run_job(&mut bound.job);
            fixture.assert_targets_match_cpu(&bound, &image, &settings);
        }
        let height_settings = Settings { input: Kind::Height.into(), ..Settings::default() };
        assert!(bound.job.update(&height_settings).unwrap_err().to_string().contains("resolve"));
    });
}
