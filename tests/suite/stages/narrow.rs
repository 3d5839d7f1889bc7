//! The accuracy of the 16-bit stages against the float64 model, at the ends of their ranges.

use fastrand::Rng;
use normalsmith::{
    Channels, Compression, Edge, Green, Image, Kernel, Kind, Layout, SampleType, Settings, Size, Storage,
};

use crate::model::{self, Field};
use crate::support::{
    EDGES, KERNELS, compute_max_difference, create_grey, create_image, create_terrain, generate_on_cpu, read_codes,
    sample_hills,
};

fn create_settings(strength: f64, sigma: f64, edge: Edge) -> Settings {
    let (strength, blur, edge) = (strength.into(), sigma.into(), [Some(edge); 2]);
    Settings { strength, blur, edge, input: Kind::Height.into(), ..Settings::default() }
}

fn compute_expected(image: &Image, kernel: Kernel, strength: f64, sigma: f64, edge: Edge) -> Vec<u16> {
    model::encode_normals(&Field::from_image(image, [edge; 2]).blur(sigma).compute_normals(kernel, strength), 255.0)
}

fn compute_match_ratio(actual: &[u16], expected: &[u16]) -> f64 {
    actual.iter().zip(expected).filter(|(a, b)| a == b).count() as f64 / actual.len() as f64
}

#[test]
fn integer_heights_give_exact_codes_at_every_strength() {
    // A smooth image has few distinct gradients. At even strengths, the most frequent lie just below a quantization
    // boundary.
    let smooth = create_grey(Size::new(90, 60), SampleType::U8, |x, y| {
        0.5 + 0.1 * libm::sin(f64::from(x) / 19.0) + 0.1 * libm::cos(f64::from(y) / 23.0)
    });
    for image in [smooth, create_terrain(90, 60, SampleType::U8)] {
        for (index, strength) in [0.5, 1.0, 2.0, 4.0, 6.0, 7.3, 10.0, 19.9, 31.7, 32.0, 34.0].into_iter().enumerate() {
            let (kernel, edge) = (KERNELS[index % 4], EDGES[index % 3 + 1]);
            let actual = read_codes(
                generate_on_cpu(&image, &Settings { kernel, ..create_settings(strength, 0.0, edge) }).normal(),
                0,
            );
            let expected = compute_expected(&image, kernel, strength, 0.0, edge);
            let match_ratio = compute_match_ratio(&actual, &expected);
            assert!(
                compute_max_difference(&actual, &expected) <= 1 && match_ratio >= 0.997,
                "{kernel:?} at {strength}: {match_ratio}"
            );
        }
    }
}

#[test]
fn extended_corner_does_not_overflow() {
    let mut rng = Rng::with_seed(0);
    // Each corner differs from both its neighbours, which gives the maximum possible slope.
    let is_corner = |x, y| [0, 28].contains(&x) && [0, 28].contains(&y);
    let images = [
        create_grey(Size::new(29, 29), SampleType::U8, |x, y| is_corner(x, y).into()),
        create_grey(Size::new(29, 29), SampleType::U8, |x, y| (!is_corner(x, y)).into()),
        create_grey(Size::new(29, 29), SampleType::U8, |_, _| rng.bool().into()),
        create_grey(Size::new(3, 4), SampleType::U8, |x, y| ((x + y) % 2).into()),
    ];
    for (image, kernel) in images.iter().flat_map(|image| KERNELS.map(|kernel| (image, kernel))) {
        for (strength, sigma) in
            [1.0, 32.0].into_iter().flat_map(|strength| [0.0, 0.25, 1.0, 4.0].map(|sigma| (strength, sigma)))
        {
            let settings = Settings { kernel, ..create_settings(strength, sigma, Edge::Extend) };
            let expected = compute_expected(image, kernel, strength, sigma, Edge::Extend);
            assert!(
                compute_max_difference(&read_codes(generate_on_cpu(image, &settings).normal(), 0), &expected) <= 1,
                "{kernel:?} {strength} {sigma}"
            );
        }
    }
}

#[test]
fn blurred_colour_matches_model_within_one_code() {
    let layout = Layout::new(Channels::Rgb, SampleType::U8);
    let colour = create_image(Size::new(120, 90), layout, |x, y, channel| sample_hills(x, y, channel as u64));
    for (sigma, edge) in [0.0, 0.6, 2.0, 4.0, 9.0].into_iter().zip(EDGES.into_iter().cycle()) {
        for (strength, min_match_ratio) in [(6.0, 0.98), (32.0, 0.92)] {
            let actual = read_codes(generate_on_cpu(&colour, &create_settings(strength, sigma, edge)).normal(), 0);
            let expected = compute_expected(&colour, Kernel::Scharr, strength, sigma, edge);
            let match_ratio = compute_match_ratio(&actual, &expected);
            assert!(
                compute_max_difference(&actual, &expected) <= 1 && match_ratio >= min_match_ratio,
                "{sigma} at {strength}: {match_ratio}"
            );
        }
    }
}

#[test]
fn grey_gives_identical_bytes_in_every_layout() {
    let (size, reference) = (Size::new(70, 40), create_terrain(70, 40, SampleType::U8));
    for channels in [Channels::GreyAlpha, Channels::Rgb, Channels::Rgba] {
        let is_alpha = |channel| channels.has_alpha() && channel + 1 == channels.count();
        let sample_value = |x, y, channel| if is_alpha(channel) { 1.0 } else { sample_hills(x, y, 0) };
        let widened = create_image(size, Layout::new(channels, SampleType::U8), sample_value);
        for (sigma, invert) in [(0.0, false), (0.0, true), (1.5, true)] {
            let settings = Settings { invert, ..create_settings(9.0, sigma, Edge::Extend) };
            assert!(
                generate_on_cpu(&widened, &settings).textures == generate_on_cpu(&reference, &settings).textures,
                "{channels:?} {sigma}"
            );
        }
    }
}

#[test]
fn green_down_mirrors_y_codes() {
    let (image, up) = (create_terrain(70, 40, SampleType::U8), create_settings(13.0, 1.5, Edge::Wrap));
    let [up, down] = [Green::Up, Green::Down]
        .map(|green| read_codes(generate_on_cpu(&image, &Settings { green, ..up.clone() }).normal(), 0));
    for (up, down) in up.chunks(3).zip(down.chunks(3)) {
        assert!((up[0], up[2]) == (down[0], down[2]) && (up[1] + down[1] == 255 || [up[1], down[1]] == [128; 2]));
    }
}

#[test]
fn mipmaps_match_model_and_average_opposite_slopes_to_flat() {
    let storage = Storage { compression: Compression::None, ..Storage::TEXTURE };
    let image = create_terrain(88, 44, SampleType::U8);
    let maps = generate_on_cpu(&image, &Settings { storage, ..create_settings(32.0, 0.0, Edge::Clamp) });
    let (mut vectors, mut previous_size) =
        (Field::from_image(&image, [Edge::Clamp; 2]).compute_normals(Kernel::Scharr, 32.0), [88, 44]);
    for (level, size) in [[44, 22], [22, 11], [11, 5], [5, 2], [2, 1], [1, 1]].into_iter().enumerate() {
        (vectors, previous_size) = (model::downsample(&vectors, previous_size, size), size);
        let unit_normals: Vec<_> = vectors.iter().map(|&vector| model::normalise(vector)).collect();
        assert!(
            compute_max_difference(&read_codes(maps.normal(), level + 1), &model::encode_normals(&unit_normals, 255.0))
                <= 1,
            "{size:?}"
        );
    }

    let ridges = create_grey(Size::new(256, 256), SampleType::U8, |x, y| f64::from(x / 2 % 2 + y / 2 % 2) / 2.0);
    for strength in [1.0, 5.3, 32.0] {
        let maps = generate_on_cpu(&ridges, &Settings { storage, ..create_settings(strength, 0.0, Edge::Wrap) });
        for level in 2..9 {
            assert!(
                read_codes(maps.normal(), level).chunks(3).all(|texel| texel == [128, 128, 255]),
                "{strength} {level}"
            );
        }
    }
}
