//! Results against known texels and the float64 model.

use normalsmith::{
    Channel, Channels, Depth, Edge, Green, Image, Kernel, Layout, SampleType, Settings, Size, Statistics, Storage,
    Strength,
};

use crate::model::{self, Field};
use crate::support::{
    EDGES, KERNELS, compute_max_difference, create_grey, create_image, create_terrain, generate_on_cpu, read_codes,
    sample_hills,
};

fn create_depth_settings(depth: Depth) -> Settings {
    Settings { storage: Storage { depth: Some(depth), ..Storage::default() }, ..Settings::default() }
}

fn generate_normal_codes(image: &Image, settings: &Settings) -> Vec<u16> {
    read_codes(generate_on_cpu(image, settings).normal(), 0)
}

#[track_caller]
fn assert_all_texels_equal(image: &Image, settings: Settings, texel: &[u16]) {
    assert_eq!(
        generate_normal_codes(image, &settings).chunks(texel.len()).find(|actual| *actual != texel),
        None,
        "{settings:?}"
    );
}

#[test]
fn known_ramps_give_expected_texels_up_to_border() {
    let size = Size::new(64, 48);
    let flat = create_grey(size, SampleType::U8, |_, _| 0.3);
    let rightward = create_grey(size, SampleType::U8, |x, _| f64::from(x) / 255.0);
    let downward = create_grey(size, SampleType::U8, |_, y| f64::from(y) / 255.0);
    let ramp_settings = || Settings { strength: 25.5.into(), ..Settings::default() };
    assert_all_texels_equal(&flat, Settings::default(), &[128, 128, 255]);
    assert_all_texels_equal(
        &flat,
        Settings { green: Green::Down, blur: 3.0.into(), ..ramp_settings() },
        &[128, 128, 255],
    );
    assert_all_texels_equal(
        &flat,
        Settings { blur: 20.0.into(), ..create_depth_settings(Depth::Sixteen) },
        &[32768, 32768, 65535],
    );
    assert_all_texels_equal(&rightward, ramp_settings(), &[115, 128, 254]);
    assert_all_texels_equal(&rightward, Settings { blur: 1.5.into(), ..ramp_settings() }, &[115, 128, 254]);
    assert_all_texels_equal(&rightward, Settings { blur: 9.0.into(), ..ramp_settings() }, &[115, 128, 254]);
    assert_all_texels_equal(&rightward, Settings { invert: true, ..ramp_settings() }, &[140, 128, 254]);
    assert_all_texels_equal(
        &rightward,
        Settings { strength: Strength::Terrain { span: 128.0, relief: 51.0 }, ..ramp_settings() },
        &[115, 128, 254],
    );
    assert_all_texels_equal(
        &rightward,
        Settings { swizzle: "dxt5nm".parse().ok(), ..ramp_settings() },
        &[255, 128, 0, 115],
    );
    assert_all_texels_equal(&rightward, Settings { swizzle: "yx".parse().ok(), ..ramp_settings() }, &[128, 115]);
    assert_all_texels_equal(
        &rightward,
        Settings { swizzle: "xyza".parse().ok(), ..ramp_settings() },
        &[115, 128, 254, 255],
    );
    assert_all_texels_equal(&downward, ramp_settings(), &[128, 140, 254]);
    assert_all_texels_equal(&downward, Settings { green: Green::Down, ..ramp_settings() }, &[128, 115, 254]);
}

#[test]
fn unblurred_grey_matches_model_within_one_code() {
    for (kernel, edge) in KERNELS.into_iter().flat_map(|kernel| EDGES.map(|edge| (kernel, edge))) {
        for (sample, depth, strength, max_code) in
            [(SampleType::U8, Depth::Eight, 7.3, 255.0), (SampleType::U16, Depth::Sixteen, 911.7, 65535.0)]
        {
            let image = create_terrain(97, 61, sample);
            let actual = generate_normal_codes(
                &image,
                &Settings { kernel, edge: [Some(edge); 2], strength: strength.into(), ..create_depth_settings(depth) },
            );
            let expected = model::encode_normals(
                &Field::from_image(&image, [edge; 2]).compute_normals(kernel, strength),
                max_code,
            );
            assert!(compute_max_difference(&actual, &expected) <= 1, "{kernel:?} {edge} {depth:?}");
            let mismatch_count = actual.iter().zip(&expected).filter(|(a, b)| a != b).count();
            assert!(
                depth == Depth::Sixteen || mismatch_count * 1000 <= actual.len(),
                "{kernel:?} {edge}: {mismatch_count}"
            );
        }
    }
}

#[test]
fn blur_matches_gaussian_within_one_code() {
    let image = create_grey(Size::new(96, 75), SampleType::U8, |x, y| {
        if (20..50).contains(&x) && y < 30 { 1.0 } else { sample_hills(x, y, 1) - 0.02 }
    });
    for (sigma, edge) in
        [0.3, 2.0, 4.0, 4.1, 7.9, 17.0, 40.0].into_iter().flat_map(|sigma| EDGES.map(|edge| (sigma, edge)))
    {
        let actual = generate_normal_codes(
            &image,
            &Settings { blur: sigma.into(), edge: [Some(edge); 2], strength: 100.0.into(), ..Settings::default() },
        );
        let expected = Field::from_image(&image, [edge; 2]).blur(sigma).compute_normals(Kernel::Scharr, 100.0);
        assert!(compute_max_difference(&actual, &model::encode_normals(&expected, 255.0)) <= 1, "{sigma} {edge}");
    }
}

#[test]
fn luma_exceeds_source_precision() {
    let colour = create_image(Size::new(50, 40), Layout::new(Channels::Rgb, SampleType::U8), |x, y, channel| {
        sample_hills(x, y, channel as u64)
    });
    let settings =
        Settings { strength: 90.0.into(), edge: [Some(Edge::Wrap); 2], ..create_depth_settings(Depth::Sixteen) };
    let expected = Field::from_image(&colour, [Edge::Wrap; 2]).compute_normals(Kernel::Scharr, 90.0);
    assert!(
        compute_max_difference(&generate_normal_codes(&colour, &settings), &model::encode_normals(&expected, 65535.0))
            <= 2
    );
    let blue = create_grey(colour.size(), SampleType::U8, |x, y| sample_hills(x, y, 2));
    assert_eq!(
        generate_normal_codes(&colour, &Settings { channel: Channel::Blue, ..settings.clone() }),
        generate_normal_codes(&blue, &settings)
    );
}

#[test]
fn float_and_signed_heights_preserve_units_and_holes() {
    let is_hole = |x: u32, y: u32| sample_hills(x, y, 5) < 0.2;
    let sample_height = |x, y| (900.0 * sample_hills(x, y, 2) - 2000.0).round();
    let floats =
        create_grey(
            Size::new(70, 50),
            SampleType::F32,
            |x, y| if is_hole(x, y) { f64::NAN } else { sample_height(x, y) },
        );
    let signed =
        create_grey(floats.size(), SampleType::I16, |x, y| if is_hole(x, y) { -32768.0 } else { sample_height(x, y) });
    for (sigma, edge) in [0.0, 1.5, 9.0].into_iter().flat_map(|sigma| EDGES.map(|edge| (sigma, edge))) {
        let settings =
            Settings { blur: sigma.into(), edge: [Some(edge); 2], strength: 0.1.into(), ..Settings::default() };
        let actual = generate_normal_codes(&floats, &settings);
        let expected = Field::from_image(&floats, [edge; 2]).blur(sigma).compute_normals(Kernel::Scharr, 0.1);
        assert!(compute_max_difference(&actual, &model::encode_normals(&expected, 255.0)) <= 1, "{sigma} {edge}");
        assert_eq!(generate_normal_codes(&signed, &Settings { no_data: Some(-32768.0), ..settings }), actual);
    }
}

#[test]
fn range_scales_packed_height_without_clamping_slopes() {
    let ramp = create_grey(Size::new(101, 3), SampleType::F32, |x, _| f64::from(x) - 20.0);
    let settings = Settings { strength: 0.1.into(), swizzle: "xyzh".parse().ok(), ..Settings::default() };
    assert_eq!(generate_on_cpu(&ramp, &settings).resolved.range, Some([-20.0, 80.0]));
    let actual = generate_normal_codes(&ramp, &Settings { range: Some([0.0, 51.0]), ..settings });
    for (x, texel) in (0i32..101).zip(actual.chunks(4)) {
        assert_eq!(texel, [115, 128, 254, (5 * (x - 20)).clamp(0, 255) as u16]);
    }
}

#[test]
fn mipmaps_renormalise_mean_of_unquantised_parent() {
    let image = create_terrain(45, 22, SampleType::U16);
    let storage = Storage { mips: true, depth: Some(Depth::Sixteen), ..Storage::default() };
    let maps = generate_on_cpu(
        &image,
        &Settings { storage, strength: 20.0.into(), edge: [Some(Edge::Clamp); 2], ..Settings::default() },
    );
    let (mut vectors, mut previous_size) =
        (Field::from_image(&image, [Edge::Clamp; 2]).compute_normals(Kernel::Scharr, 20.0), [45, 22]);
    assert_eq!(maps.normal().levels.len(), 6);
    for (level, size) in [[22, 11], [11, 5], [5, 2], [2, 1], [1, 1]].into_iter().enumerate() {
        (vectors, previous_size) = (model::downsample(&vectors, previous_size, size), size);
        let unit_normals: Vec<_> = vectors.iter().map(|&vector| model::normalise(vector)).collect();
        assert!(
            compute_max_difference(
                &read_codes(maps.normal(), level + 1),
                &model::encode_normals(&unit_normals, 65535.0)
            ) <= 2,
            "{size:?}"
        );
    }
}

#[test]
fn two_channel_output_stays_within_unit_disk() {
    for (depth, max_code) in [(Depth::Eight, 255), (Depth::Sixteen, 65535)] {
        let settings = Settings { strength: 1e5.into(), swizzle: "xy".parse().ok(), ..create_depth_settings(depth) };
        let actual = generate_normal_codes(&create_terrain(90, 90, SampleType::U16), &settings);
        let compute_squared_length =
            |texel: &[u16]| texel.iter().map(|&code| (2 * i64::from(code) - max_code).pow(2)).sum::<i64>();
        assert!(actual.chunks(2).all(|texel| compute_squared_length(texel) <= max_code * max_code));
        assert!(actual.chunks(2).any(|texel| compute_squared_length(texel) > (max_code - 2).pow(2)));
    }
}

#[test]
fn tilt_excludes_holes() {
    let ramp = create_grey(Size::new(70, 200), SampleType::F32, |x, _| if x < 40 { x.into() } else { f64::NAN });
    for statistics in [Statistics::Sampled, Statistics::Full] {
        let tilt =
            generate_on_cpu(&ramp, &Settings { strength: 1.0.into(), statistics, ..Settings::default() }).tilt.unwrap();
        assert!((tilt.max_degrees - 45.0).abs() < 0.01 && (tilt.mean_degrees - 44.5).abs() < 0.1, "{tilt:?}");
        assert!((tilt.mean_z - 0.712).abs() < 0.001, "{tilt:?}");
    }
}
