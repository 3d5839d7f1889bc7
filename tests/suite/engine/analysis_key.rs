//! A job gives the bytes of the CPU for as long as its analysis key is unchanged.

use normalsmith::{AnalysisKey, Depth, Edge, Image, SampleType, Settings, Size, Storage};

use super::fixture::{for_each_device, resolve_on_cpu};
use crate::support::{create_grey, sample_hills};

/// Float heights from 0 to 1, with one texel at `outlier`.
fn create_outlier_image(outlier: f64) -> Image {
    create_grey(
        Size::new(40, 40),
        SampleType::F32,
        |x, y| if (x, y) == (7, 9) { outlier } else { sample_hills(x, y, 0) },
    )
}

#[test]
fn strength_and_scale_updates_match_cpu_on_float_outliers() {
    let storage = Storage { depth: Some(Depth::Sixteen), ..Storage::default() };
    for_each_device(|fixture| {
        // An undeclared nodata value, and a height far outside an explicit range.
        for (outlier, range) in [(-999_999.0, None), (9999.0, Some([0.0, 1.0]))] {
            let image = create_outlier_image(outlier);
            let initial = Settings { range, storage, edge: [Some(Edge::Clamp); 2], ..Settings::default() };
            let mut bound = fixture.bind_job(&image, &initial, None);
            for (strength, scale) in [(6.0, 1.0), (0.01, 1.0), (900.0, 1.0), (6.0, 0.002), (0.0, 1.0)] {
                let settings = Settings { strength: strength.into(), scale, ..initial.clone() };
                assert_eq!(AnalysisKey::new(&settings), AnalysisKey::new(&initial));
                bound.job.update(&settings).unwrap();
                fixture.run_job(&mut bound.job);
                fixture.assert_targets_match_cpu(&bound, &image, &settings);
                assert_eq!(*bound.job.resolved(), resolve_on_cpu(&image, &settings));
            }
        }
    });
}
