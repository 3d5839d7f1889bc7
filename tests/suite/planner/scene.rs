//! Animated normals and the lit preview against float64. `material.rs` tests their backend parity.

use std::f64::consts::PI;
use std::sync::Arc;

use fastrand::Rng;
use normalsmith::{
    Albedo, Animation, Channels, Depth, Edge, Green, Image, Kernel, Layout, Lighting, Map, SampleType, Settings, Size,
    Storage,
};

use crate::model::{self, Field};
use crate::support::{compute_max_difference, create_image, create_terrain, generate_on_cpu, read_codes};

const SIZE: Size = Size::new(48, 40);

/// Returns a height image, settings for 16-bit output, and the expected normals.
fn create_fixture() -> (Image, Settings, Vec<[f64; 3]>) {
    let heights = create_terrain(SIZE.width, SIZE.height, SampleType::U16);
    let storage = Storage { depth: Some(Depth::Sixteen), ..Storage::default() };
    let settings = Settings { strength: 15.0.into(), edge: [Some(Edge::Clamp); 2], storage, ..Settings::default() };
    let normals = Field::from_image(&heights, [Edge::Clamp; 2]).compute_normals(Kernel::Scharr, 15.0);
    (heights, settings, normals)
}

/// Returns a random RGBA image, and the channel values of each texel.
fn create_noise_image() -> (Arc<Image>, Vec<[f64; 4]>) {
    let mut rng = Rng::with_seed(6);
    let values: Vec<_> = (0..SIZE.area()).map(|_| [(); 4].map(|()| f64::from(rng.u8(..)) / 255.0)).collect();
    let layout = Layout::new(Channels::Rgba, SampleType::U8);
    (create_image(SIZE, layout, |x, y, channel| values[(y * SIZE.width + x) as usize][channel]).into(), values)
}

fn animate_normal(normal: [f64; 3], [r, g, b, _]: [f64; 4], time: f64) -> [f64; 3] {
    let t = 0.5 + r * (-5.0 * PI * g * time + 4.0 * PI * b).sin() / 2.0;
    model::normalise([t * normal[0], t * normal[1], 1.0 - t + t * normal[2]])
}

#[test]
fn animation_matches_model_up_to_one_year() {
    let ((heights, settings, normals), (map, control)) = (create_fixture(), create_noise_image());
    for time in [0.0, 0.37, -2.5, 3600.25, 31_557_600.016] {
        let animation = Some(Animation { map: Arc::clone(&map), time });
        let actual = generate_on_cpu(&heights, &Settings { animation, ..settings.clone() });
        let expected: Vec<_> =
            normals.iter().zip(&control).map(|(&n, &control)| animate_normal(n, control, time)).collect();
        assert!(
            compute_max_difference(&read_codes(actual.normal(), 0), &model::encode_normals(&expected, 65535.0)) <= 1,
            "{time}"
        );
    }
}

#[test]
fn animation_map_is_resampled_for_normal_input_and_mipmaps() {
    let (heights, settings, normals) = create_fixture();
    let stored =
        read_codes(generate_on_cpu(&heights, &Settings { green: Green::Down, ..settings.clone() }).normal(), 0);
    let control = [0.8, 0.4, 0.2, 1.0];
    let map =
        create_image(Size::new(3, 2), Layout::new(Channels::Rgb, SampleType::U8), |_, _, channel| control[channel]);
    let settings = Settings {
        animation: Some(Animation { map: map.into(), time: 0.3 }),
        storage: Storage { mips: true, ..settings.storage },
        ..settings
    };
    let actual = generate_on_cpu(&Image::new(SIZE, Channels::Rgb, stored).unwrap(), &settings);
    let first: Vec<_> = normals.iter().map(|&normal| animate_normal(normal, control, 0.3)).collect();
    let second: Vec<_> = model::downsample(&first, [48, 40], [24, 20]).into_iter().map(model::normalise).collect();
    for (level, expected) in [first, second].iter().enumerate() {
        assert!(
            compute_max_difference(&read_codes(actual.normal(), level), &model::encode_normals(expected, 65535.0)) <= 2,
            "{level}"
        );
    }
}

fn shade_normal(normal: [f64; 3], [red, green, blue, gloss]: [f64; 4], lighting: &Lighting) -> [u16; 3] {
    let (azimuth, elevation) = (lighting.azimuth.to_radians(), lighting.elevation.to_radians());
    let light = [azimuth.cos() * elevation.cos(), azimuth.sin() * elevation.cos(), elevation.sin()];
    let clamped_cosine = |direction: [f64; 3]| normal.iter().zip(direction).map(|(a, b)| a * b).sum::<f64>().max(0.0);
    let highlight =
        clamped_cosine(model::normalise([light[0], light[1], light[2] + 1.0])).powi(lighting.shininess as i32);
    let (diffuse, specular) = ((1.0 + 15.0 * clamped_cosine(light)) / 16.0, gloss * clamped_cosine(light) * highlight);
    [red, green, blue].map(|albedo| ((albedo * albedo * diffuse + specular).min(1.0).sqrt() * 65535.0).round() as u16)
}

#[test]
fn preview_matches_blinn_phong_with_green_down() {
    let ((heights, settings, normals), (albedo, colours)) = (create_fixture(), create_noise_image());
    for (azimuth, elevation, shininess, has_albedo) in
        [(135.0, 30.0, 32, false), (0.0, 0.0, 1, true), (-70.0, 90.0, 7, true), (90.0, 60.0, 301, true)]
    {
        let lighting = Lighting {
            azimuth,
            elevation,
            shininess,
            albedo: has_albedo.then(|| Albedo::new(Arc::clone(&albedo), None).unwrap()),
        };
        let get_material = |index: usize| if has_albedo { colours[index] } else { [0.85, 0.85, 0.85, 0.4] };
        let expected: Vec<_> =
            (0..normals.len()).flat_map(|index| shade_normal(normals[index], get_material(index), &lighting)).collect();
        let actual = generate_on_cpu(
            &heights,
            &Settings { maps: vec![Map::Preview], green: Green::Down, lighting, ..settings.clone() },
        );
        assert!(
            compute_max_difference(&read_codes(actual.get(Map::Preview).unwrap(), 0), &expected) <= 20,
            "{azimuth},{elevation}"
        );
    }
}
