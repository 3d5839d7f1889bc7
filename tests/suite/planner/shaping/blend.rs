use normalsmith::{Blend, Channels, Edge, Green, Image, Input, Kernel, Kind, SampleType, Settings, Shaping, Size};

use super::{create_settings, create_sprite, measure_max_error, read_masked_heights};
use crate::model::{self, Field};
use crate::support::{assert_backend_parity, create_grey, create_terrain, sample_hills};

const EDGE: [Edge; 2] = [Edge::Extend; 2];

fn create_blend_settings(detail: Image, input: Input, repeat: [u32; 2]) -> Settings {
    let mut blend = Blend::new(detail, input).unwrap();
    blend.repeat = repeat;
    create_settings(Shaping { blend: Some(blend), ..Shaping::default() }, 9.0, EDGE)
}

/// A 16-bit normal map, and its normals.
fn create_normal_map(size: Size, seed: u64, green: Green) -> (Image, Vec<[f64; 3]>) {
    let normals = read_masked_heights(&create_grey(size, SampleType::U16, |x, y| sample_hills(x, y, seed)), EDGE)
        .compute_normals(Kernel::Scharr, 9.0);
    let stored: Vec<_> = normals.iter().map(|&[x, y, z]| [x, if green == Green::Up { y } else { -y }, z]).collect();
    (Image::new(size, Channels::Rgb, model::encode_normals(&stored, 65535.0)).unwrap(), normals)
}

fn create_normal_input(green: Green) -> Input {
    Input { green: Some(green), ..Kind::Normal.into() }
}

/// Rodrigues' rotation of each bilinear sample, from (0, 0, 1) to the base normal. Holes stay flat.
fn compute_blended_normals(
    heights: &Field,
    base: &[[f64; 3]],
    detail: &[[f64; 3]],
    size: Size,
    repeat: [u32; 2],
) -> Vec<[f64; 3]> {
    let (width, height) = (i64::from(size.width), i64::from(size.height));
    let rotate = |((x, y), &[bx, by, cosine]): ((i64, i64), &[f64; 3])| {
        let u = (x as f64 + 0.5) * (width * i64::from(repeat[0])) as f64 / heights.width as f64 - 0.5;
        let v = (y as f64 + 0.5) * (height * i64::from(repeat[1])) as f64 / heights.height as f64 - 0.5;
        let corners = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| (u.floor() as i64 + dx, v.floor() as i64 + dy));
        let compute_weight = |(i, j): (i64, i64)| (1.0 - (u - i as f64).abs()) * (1.0 - (v - j as f64).abs());
        let get_texel = |(i, j): (i64, i64)| detail[(j.rem_euclid(height) * width + i.rem_euclid(width)) as usize];
        let [dx, dy, dz] = [0, 1, 2]
            .map(|axis| corners.iter().map(|&coord| compute_weight(coord) * get_texel(coord)[axis]).sum::<f64>());
        let axial_term = (bx * dy - by * dx) / (1.0 + cosine);
        let rotated = [
            dx * cosine + bx * dz - by * axial_term,
            dy * cosine + by * dz + bx * axial_term,
            dz * cosine - bx * dx - by * dy,
        ];
        if heights.sample(x, y).is_nan() { [0.0, 0.0, 1.0] } else { model::normalise(rotated) }
    };
    heights.iter_coords().zip(base).map(rotate).collect()
}

#[test]
fn blend_tiles_normal_map_of_any_size() {
    let image = create_sprite(Size::new(96, 70), SampleType::U16);
    let heights = read_masked_heights(&image, EDGE);
    let base = heights.compute_normals(Kernel::Scharr, 9.0);
    for (size, repeat, green) in [
        (Size::new(96, 70), [1, 1], Green::Up),
        (Size::new(48, 35), [2, 2], Green::Down),
        (Size::new(13, 200), [1, 1], Green::Up),
        (Size::new(15, 9), [13, 3], Green::Down),
        (Size::new(300, 40), [7, 1], Green::Up),
    ] {
        let (detail, normals) = create_normal_map(size, 1, green);
        let error = measure_max_error(
            &image,
            &create_blend_settings(detail, create_normal_input(green), repeat),
            &compute_blended_normals(&heights, &base, &normals, size, repeat),
        );
        assert!(error <= 2, "{error} for {size}");
    }
}

#[test]
fn blend_height_image_uses_job_strength_and_kernel() {
    let (image, detail_image) = (create_terrain(1100, 20, SampleType::U8), create_terrain(40, 30, SampleType::U8));
    let settings =
        Settings { kernel: Kernel::Central, ..create_blend_settings(detail_image.clone(), Input::default(), [3, 2]) };
    let (heights, edge) = (read_masked_heights(&image, EDGE), settings.shaping.blend.as_ref().unwrap().resolved().edge);
    let [base, detail] =
        [&heights, &read_masked_heights(&detail_image, edge)].map(|field| field.compute_normals(Kernel::Central, 9.0));
    assert!(
        measure_max_error(
            &image,
            &settings,
            &compute_blended_normals(&heights, &base, &detail, detail_image.size(), [3, 2])
        ) <= 2
    );
}

#[test]
fn blend_accepts_normal_map_as_base() {
    let size = Size::new(50, 40);
    let [(image, base), (detail, normals)] = [1, 2].map(|seed| create_normal_map(size, seed, Green::Up));
    let settings =
        Settings { input: create_normal_input(Green::Up), ..create_blend_settings(detail, Input::default(), [1, 1]) };
    assert!(
        measure_max_error(
            &image,
            &settings,
            &compute_blended_normals(&read_masked_heights(&image, EDGE), &base, &normals, size, [1, 1])
        ) <= 2
    );
    assert_backend_parity(&image, &settings);
}
