//! Error metrics between normal maps, checked against an `f64` reference.

use normalsmith::{Edge, Kernel, SampleType, Settings};

use crate::model::Field;
use crate::support::{create_cpu_generator, create_terrain};

fn create_settings(strength: f64) -> Settings {
    Settings { strength: strength.into(), edge: [Some(Edge::Wrap); 2], ..Settings::default() }
}

#[test]
fn compare_matches_reference_angles_and_psnr() {
    let (image, generator) = (create_terrain(61, 40, SampleType::U16), create_cpu_generator(Default::default()));
    let [a, b] = [6.0, 9.0].map(|strength| generator.normals(&image, &create_settings(strength)).unwrap());
    let [first, second] =
        [6.0, 9.0].map(|strength| Field::from_image(&image, [Edge::Wrap; 2]).compute_normals(Kernel::Scharr, strength));
    let zip_normals = || first.iter().zip(&second);
    let angles: Vec<_> =
        zip_normals().map(|(a, b)| (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]).min(1.0).acos().to_degrees()).collect();
    let squared_error_sum: f64 =
        zip_normals().map(|(a, b)| ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)) / 8.0).sum();

    let (actual, texel_count) = (a.compare(&b).unwrap(), angles.len() as f64);
    let max_angle = angles.iter().copied().fold(0.0, f64::max);
    assert!((actual.mean_degrees - angles.iter().sum::<f64>() / texel_count).abs() < 1e-3);
    assert!((actual.max_degrees - max_angle).abs() < 3e-3);
    assert!((actual.psnr.unwrap() + 10.0 * (squared_error_sum / texel_count).log10()).abs() < 1e-3);

    let heat_map = a.heat_map(&b, actual.max_degrees).unwrap();
    let max_index = angles.iter().position(|&angle| angle == max_angle).unwrap();
    assert_eq!(heat_map.bytes()[3 * max_index..][..3], [255, 255, 230]);
    let identical = a.compare(&a).unwrap();
    assert_eq!((identical.mean_degrees, identical.max_degrees, identical.psnr), (0.0, 0.0, None));
    assert!(a.heat_map(&a, 0.0).unwrap().bytes().iter().all(|&code| code == 0));
}

#[cfg(feature = "io")]
#[test]
fn compare_formats_ranks_by_xy_precision_at_any_size() {
    let generator = create_cpu_generator(Default::default());
    let report =
        generator.compare_formats(&create_terrain(150, 37, SampleType::U8), &create_settings(20.0), true).unwrap();
    let get_error = |name| report.costs.iter().find(|cost| cost.name == name).unwrap().error.mean_degrees;
    assert!(
        0.0 < get_error("bc5")
            && get_error("bc5") < get_error("bc3-dxt5nm")
            && get_error("bc3-dxt5nm") < get_error("bc1")
    );
    for name in ["bc7", "eac", "astc", "astc-rrrg", "uastc", "uastc-rrrg"] {
        assert!(0.0 < get_error(name) && get_error(name) < get_error("bc1"), "{name}");
    }
    assert_eq!(report.sheet.unwrap().size().to_string(), "1184x723");
    assert!(
        generator
            .compare_formats(&create_terrain(1, 1, SampleType::U8), &create_settings(6.0), true)
            .unwrap()
            .sheet
            .is_some()
    );
}
