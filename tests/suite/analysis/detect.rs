//! Normal map detection, on synthetic surfaces and images.

use std::f32::consts::TAU;

use normalsmith::{
    Channels, Component, Content, Encoding, Faults, Green, Image, ImageView, Layout, Rect, SampleType, Size, Swizzle,
    detect, detect_encoding, green_from_name,
};

const SIZE: Size = Size::new(128, 128);

/// A sum of waves in all directions: each has a frequency along x and y, in radians per texel, and a phase.
struct Surface(Vec<[f32; 3]>);

impl Surface {
    /// `min_wavelength` is in texels.
    fn new(seed: u64, min_wavelength: f32) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut create_wave = |index| {
            let (angle, frequency) = (index as f32 * TAU / 48.0, TAU / min_wavelength / (1.0 + 5.0 * rng.f32()));
            [frequency * angle.cos(), frequency * angle.sin(), rng.f32() * TAU]
        };
        Self((0..24).map(&mut create_wave).collect())
    }

    /// Returns a height of about 0.5 ± 0.1.
    fn sample_height(&self, x: f32, y: f32) -> f32 {
        0.5 + self.0.iter().map(|[u, v, phase]| (u * x + v * y + phase).sin()).sum::<f32>() / 35.0
    }

    /// Returns the normal with green up, for slopes of about `steepness`.
    fn sample_normal(&self, x: f32, y: f32, steepness: f32) -> [f32; 3] {
        let [right, down] = self.0.iter().fold([0.0; 2], |[right, down], &[u, v, phase]| {
            let slope = (u * x + v * y + phase).cos() * steepness / 3.5 / u.hypot(v);
            [right + u * slope, down + v * slope]
        });
        normalize([-right, down, 1.0])
    }
}

fn normalize(vector: [f32; 3]) -> [f32; 3] {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    vector.map(|value| value / length)
}

fn encode_unorm<const N: usize>(normal: [f32; N]) -> [f32; N] {
    normal.map(|value| value / 2.0 + 0.5)
}

fn sample_texels<const N: usize>(size: Size, mut texel: impl FnMut(f32, f32) -> [f32; N]) -> Vec<f32> {
    let coords = (0..size.height).flat_map(|y| (0..size.width).map(move |x| (x as f32, y as f32)));
    coords.flat_map(|(x, y)| texel(x, y)).collect()
}

fn quantize(values: &[f32]) -> Vec<u8> {
    values.iter().map(|value| (value * 255.0).round() as u8).collect()
}

fn create_sized_image<const N: usize>(size: Size, texel: impl FnMut(f32, f32) -> [f32; N]) -> Image {
    let channels = [Channels::Grey, Channels::Rg, Channels::Rgb, Channels::Rgba][N - 1];
    Image::new(size, channels, quantize(&sample_texels(size, texel))).unwrap()
}

fn create_test_image<const N: usize>(texel: impl FnMut(f32, f32) -> [f32; N]) -> Image {
    create_sized_image(SIZE, texel)
}

fn create_solid_image<const N: usize>(codes: [u8; N]) -> Image {
    create_test_image(|_, _| codes.map(|code| f32::from(code) / 255.0))
}

/// Renders the standard test surface. `encode` converts each normal and its coordinates to a texel.
fn create_normal_map<const N: usize>(mut encode: impl FnMut([f32; 3], f32, f32) -> [f32; N]) -> Image {
    let surface = Surface::new(1, 6.0);
    create_test_image(|x, y| encode(surface.sample_normal(x, y, 0.5), x, y))
}

/// Renders the standard surface as RGBA in `swizzle`, with y multiplied by `sign`, and up to `noise` codes of noise.
fn create_swizzled_map(swizzle: Swizzle, sign: f32, noise: f32) -> Image {
    let (other, mut rng) = (Surface::new(2, 9.0), fastrand::Rng::with_seed(3));
    create_normal_map(|[nx, ny, nz], x, y| {
        let [nx, ny, nz] = encode_unorm([nx, ny * sign, nz]);
        let mut texel = [0.0, 0.0, 0.0, 1.0];
        for (value, component) in texel.iter_mut().zip(swizzle.components()) {
            *value = (rng.f32() * 2.0 - 1.0) * noise / 255.0
                + match component {
                    Component::X => nx,
                    Component::Y => ny,
                    Component::Z => nz,
                    Component::Height | Component::Alpha => other.sample_height(x, y),
                    Component::Zero => 0.0,
                    Component::One => 1.0,
                    _ => unimplemented!("{component:?}"),
                };
        }
        texel
    })
}

fn encode_srgb(linear: f32) -> f32 {
    if linear <= 0.0031308 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

#[track_caller]
fn expect_normal_map(image: &Image) -> Encoding {
    match detect(image.view()) {
        Content::Normal(encoding) => encoding,
        other => panic!("expected a normal map, got {other:?}"),
    }
}

fn create_faultless_encoding(swizzle: Swizzle, green: Option<Green>) -> Encoding {
    Encoding { swizzle, green, faults: Faults::NONE, signed: false }
}

#[test]
fn detect_finds_swizzle_and_green_despite_noise() {
    let swizzles = "xyz xyza xy yx xy0a xyh 1y0x yyyx 1y1x 0y1x 0y0x 1yzx hy0x xxxy";
    for swizzle in swizzles.split(' ').map(|letters| letters.parse().unwrap()) {
        for (sign, green) in [(1.0, Green::Up), (-1.0, Green::Down)] {
            for noise in [0.0, 4.0] {
                assert_eq!(
                    expect_normal_map(&create_swizzled_map(swizzle, sign, noise)),
                    create_faultless_encoding(swizzle, Some(green)),
                    "{swizzle}, {noise}"
                );
            }
        }
    }
}

#[test]
fn detect_accepts_two_channel_maps() {
    let up = Some(Green::Up);
    assert_eq!(
        expect_normal_map(&create_normal_map(|[x, y, _], _, _| encode_unorm([x, y]))),
        create_faultless_encoding(Swizzle::XY, up)
    );
    assert_eq!(
        expect_normal_map(&create_normal_map(|[x, y, _], _, _| encode_unorm([y, x]))),
        create_faultless_encoding(Swizzle::YX, up)
    );
    assert_eq!(
        expect_normal_map(&create_normal_map(|[x, y, _], _, _| encode_unorm([x, y, 1.0]))),
        create_faultless_encoding(Swizzle::XY, up)
    );
    // As a PNG optimizer stores `yyyx`.
    let samples = create_normal_map(|[x, y, _], _, _| encode_unorm([y, x])).into_samples();
    assert_eq!(
        expect_normal_map(&Image::new(SIZE, Channels::GreyAlpha, samples).unwrap()),
        create_faultless_encoding(Swizzle::GGGR, up)
    );
}

#[test]
fn detect_reports_no_faults_at_any_steepness_or_wavelength() {
    for (wavelength, steepness, side) in [(6.0, 0.03, 128), (6.0, 8.0, 128), (3.0, 0.5, 16), (150.0, 0.2, 512)] {
        let surface = Surface::new(4, wavelength);
        let image =
            create_sized_image(Size::new(side, side), |x, y| encode_unorm(surface.sample_normal(x, y, steepness)));
        assert_eq!(
            expect_normal_map(&image),
            create_faultless_encoding(Swizzle::XYZ, Some(Green::Up)),
            "{wavelength}, {steepness}"
        );
    }
}

#[test]
fn detect_accepts_constant_maps_with_unknown_green() {
    for codes in [[128, 128, 255], [127, 127, 255], [123, 125, 255], [115, 128, 254], [128, 64, 238]] {
        assert_eq!(
            expect_normal_map(&create_solid_image(codes)),
            create_faultless_encoding(Swizzle::XYZ, None),
            "{codes:?}"
        );
    }
    assert_eq!(expect_normal_map(&create_solid_image([128, 128, 255, 0])).swizzle, Swizzle::XYZA);
    assert_eq!(expect_normal_map(&create_solid_image([255, 128, 0, 128])).swizzle, Swizzle::DXT5NM);
    assert_eq!(expect_normal_map(&create_solid_image([128, 128, 128, 128])).swizzle, Swizzle::GGGR);
    assert_eq!(expect_normal_map(&create_solid_image([128, 128])).swizzle, Swizzle::XY);
    assert!(expect_normal_map(&create_solid_image([188, 188, 255])).faults.gamma);
}

#[test]
fn detect_leaves_green_unknown_for_axis_aligned_ridges() {
    let encode_normal =
        |x: f32, y: f32| encode_unorm(normalize([0.4 * (x * TAU / 16.0).cos(), 0.3 * (y * TAU / 32.0).cos(), 1.0]));
    assert_eq!(expect_normal_map(&create_test_image(encode_normal)), create_faultless_encoding(Swizzle::XYZ, None));
    let gggr = create_test_image(|x, y| [1, 1, 1, 0].map(|component| encode_normal(x, y)[component]));
    assert_eq!(expect_normal_map(&gggr), create_faultless_encoding(Swizzle::GGGR, None));
}

#[test]
fn detect_leaves_green_unknown_for_slopes_with_curl() {
    for seed in 0..20 {
        let (a, b) = (Surface::new(seed, 5.0), Surface::new(seed + 100, 5.0));
        let image = create_test_image(|x, y| {
            encode_unorm(normalize([a.sample_height(x, y) * 4.0 - 2.0, b.sample_height(x, y) * 4.0 - 2.0, 1.0]))
        });
        assert_eq!(expect_normal_map(&image).green, None, "seed {seed}");
    }
    // Rotating a map in an image editor swaps its axes.
    assert_eq!(
        expect_normal_map(&create_normal_map(|[x, y, z], _, _| encode_unorm([y, x, z]))),
        create_faultless_encoding(Swizzle::XYZ, None)
    );
}

#[test]
fn detect_ignores_padding() {
    let is_inside = |x: f32, y: f32| (x - 40.0).hypot(y - 70.0) < 30.0;
    let black = [0.0, 0.0, 0.0, 1.0];
    for padding in [black, [1.0; 4], [0.5, 0.5, 0.5, 1.0], [1.0, 0.0, 1.0, 1.0], [0.0; 4], [0.9, 0.2, 0.3, 0.0]] {
        let image = create_normal_map(
            |[nx, ny, nz], x, y| if is_inside(x, y) { encode_unorm([nx, ny, nz, 1.0]) } else { padding },
        );
        let swizzle = if padding[3] == 0.0 { Swizzle::XYZA } else { Swizzle::XYZ };
        assert_eq!(expect_normal_map(&image), create_faultless_encoding(swizzle, Some(Green::Up)), "{padding:?}");
    }
    let image = create_normal_map(|[nx, ny, _], x, y| if is_inside(x, y) { encode_unorm([nx, ny]) } else { [0.0; 2] });
    assert_eq!(expect_normal_map(&image), create_faultless_encoding(Swizzle::XY, Some(Green::Up)));
}

#[test]
fn detect_rejects_sprite_on_transparent_flat_normals() {
    let sample_sprite = |x: f32, y: f32| [0.8 + 0.1 * (x / 3.0).sin(), 0.4 + 0.1 * (y / 2.0).sin(), 0.1, 1.0];
    let image =
        create_normal_map(
            |_, x, y| if (x - 40.0).hypot(y - 70.0) < 14.0 { sample_sprite(x, y) } else { [0.5, 0.5, 1.0, 0.0] },
        );
    assert_eq!(detect(image.view()), Content::Color);
}

#[test]
fn detect_reports_each_fault() {
    let with_faults = |faults| Encoding { faults, ..create_faultless_encoding(Swizzle::XYZ, Some(Green::Up)) };
    assert_eq!(
        expect_normal_map(&create_normal_map(|normal, _, _| encode_unorm(normal).map(encode_srgb))),
        with_faults(Faults { gamma: true, ..Faults::NONE })
    );
    let full_range = create_normal_map(|[x, y, z], _, _| [x / 2.0 + 0.5, y / 2.0 + 0.5, z]);
    assert_eq!(expect_normal_map(&full_range), with_faults(Faults { full_range_z: true, ..Faults::NONE }));
    let short = create_normal_map(|normal, _, _| encode_unorm(normal.map(|value| value * 0.75)));
    assert_eq!(expect_normal_map(&short), with_faults(Faults { not_unit: true, ..Faults::NONE }));
}

#[test]
fn detect_does_not_mistake_filtering_or_slope_for_faults() {
    // Averaging shortens vectors, as z stored from 0 to 1 does.
    let surface = Surface::new(5, 3.0);
    let averaged = create_test_image(|x, y| {
        let normals = [0.0, 1.0, 2.0, 3.0].map(|step| surface.sample_normal(x * 4.0 + step, y * 4.0 + step, 1.0));
        encode_unorm([0, 1, 2].map(|component| normals.iter().map(|normal| normal[component]).sum::<f32>() / 4.0))
    });
    assert_eq!(expect_normal_map(&averaged).faults, Faults { not_unit: true, ..Faults::NONE });
    // A slope towards the top right has the same red and green as an sRGB-encoded map.
    let sloped = create_normal_map(|[x, y, z], _, _| encode_unorm(normalize([x / z + 0.7, y / z + 0.7, 1.0])));
    assert_eq!(expect_normal_map(&sloped), create_faultless_encoding(Swizzle::XYZ, Some(Green::Up)));
}

#[test]
fn detect_reads_16_bit_float_and_signed_samples() {
    let surface = Surface::new(6, 6.0);
    let normals = sample_texels(SIZE, |x, y| surface.sample_normal(x, y, 0.5));
    let unorm_floats: Vec<f32> = normals.iter().map(|value| value / 2.0 + 0.5).collect();
    let unorm_integers: Vec<u16> = unorm_floats.iter().map(|value| (value * 65535.0).round() as u16).collect();
    let signed_integers: Vec<i16> = normals.iter().map(|value| (value * 32767.0).round() as i16).collect();
    let pairs: Vec<f32> = normals.chunks(3).flat_map(|normal| [normal[0], normal[1]]).collect();
    let mut with_nans = unorm_floats.clone();
    with_nans[..600].fill(f32::NAN);
    for (image, swizzle, signed) in [
        (Image::new(SIZE, Channels::Rgb, unorm_integers), Swizzle::XYZ, false),
        (Image::new(SIZE, Channels::Rgb, unorm_floats), Swizzle::XYZ, false),
        (Image::new(SIZE, Channels::Rgb, with_nans), Swizzle::XYZ, false),
        (Image::new(SIZE, Channels::Rgb, normals), Swizzle::XYZ, true),
        (Image::new(SIZE, Channels::Rgb, signed_integers), Swizzle::XYZ, true),
        (Image::new(SIZE, Channels::Rg, pairs), Swizzle::XY, true),
    ] {
        assert_eq!(
            expect_normal_map(&image.unwrap()),
            Encoding { signed, ..create_faultless_encoding(swizzle, Some(Green::Up)) }
        );
    }
    assert!(expect_normal_map(&Image::new(Size::new(1, 1), Channels::Rgb, vec![0.0f32, 0.0, 1.0]).unwrap()).signed);
}

#[test]
fn detect_classifies_greyscale_images_as_heights() {
    let (a, b) = (Surface::new(7, 6.0), Surface::new(8, 6.0));
    let create_with_alpha = |alpha: &dyn Fn(f32, f32) -> f32| {
        create_test_image(|x, y| [a.sample_height(x, y), a.sample_height(x, y), a.sample_height(x, y), alpha(x, y)])
    };
    let create_floats = |scale: f32| sample_texels(SIZE, |x, y| [(a.sample_height(x, y) - 0.4) * scale; 3]);
    let images = [
        create_test_image(|x, y| [a.sample_height(x, y)]),
        create_with_alpha(&|_, _| 1.0),
        create_with_alpha(&|_, _| 0.5),
        create_with_alpha(&|x, y| b.sample_height(x, y)),
        create_with_alpha(&|x, y| a.sample_height(x, y)),
        create_with_alpha(&|x, y| 1.0 - a.sample_height(x, y)),
        create_with_alpha(&|x, y| (a.sample_height(x, y) + b.sample_height(x, y)) / 2.0),
        create_with_alpha(&|x, y| (40.0 - (x - 64.0).hypot(y - 64.0)).clamp(0.0, 1.0)),
        create_test_image(|x, y| [0.5, 0.5, 0.5, 1.0 - (x - 64.0).hypot(y - 64.0) / 91.0]),
        Image::new(SIZE, Channels::Rgb, create_floats(1.0)).unwrap(),
        Image::new(SIZE, Channels::Rgb, create_floats(3000.0)).unwrap(),
        create_solid_image([201, 201, 201]),
    ];
    for (index, image) in images.iter().enumerate() {
        assert_eq!(detect(image.view()), Content::Height, "image {index}");
    }
}

#[test]
fn detect_rejects_color_images() {
    let [a, b, c] = [9, 10, 11].map(|seed| Surface::new(seed, 6.0));
    let mut rng = fastrand::Rng::with_seed(12);
    let images = [
        create_test_image(|_, _| [rng.f32(), rng.f32(), rng.f32()]),
        create_test_image(|_, _| [rng.f32(), rng.f32()]),
        create_test_image(|x, y| [a.sample_height(x, y), b.sample_height(x, y), c.sample_height(x, y)]),
        // Two noises, a UV ramp, occlusion with roughness, a sky with clouds and blue cloth.
        create_test_image(|x, y| [a.sample_height(x, y), b.sample_height(x, y), 0.0]),
        create_test_image(|x, y| [x / 127.0, y / 127.0, 0.0]),
        create_test_image(|x, y| [a.sample_height(x, y) + 0.4, b.sample_height(x, y), 0.0]),
        create_test_image(|x, y| {
            [0.3, 0.5, 0.9].map(|sky| sky + (1.0 - sky) * (a.sample_height(x, y) * 3.0 - 1.3).max(0.0))
        }),
        create_test_image(|x, y| [1.0, 1.0, 1.6].map(|tint| tint * a.sample_height(x, y))),
        create_solid_image([100, 100, 230]),
        create_solid_image([135, 206, 235]),
        create_solid_image([100, 149, 237]),
        create_solid_image([128, 128, 64]),
        create_solid_image([0, 0, 255]),
    ];
    for (index, image) in images.iter().enumerate() {
        assert_eq!(detect(image.view()), Content::Color, "image {index}");
    }
}

#[test]
fn detect_accepts_under_half_a_percent_of_solid_colors() {
    let mut rng = fastrand::Rng::with_seed(13);
    let is_accepted = |_: &u32| {
        let color = [rng.u8(..), rng.u8(..), rng.u8(..)];
        matches!(detect(ImageView::new(Size::new(1, 1), Channels::Rgb, &color).unwrap()), Content::Normal(_))
    };
    assert!((0..10_000).filter(is_accepted).count() < 50);
}

#[test]
fn detect_classifies_object_space_normals() {
    let sphere = create_test_image(|x, y| {
        let (longitude, latitude) = (x / 128.0 * TAU, y / 256.0 * TAU);
        encode_unorm([latitude.sin() * longitude.cos(), latitude.cos(), latitude.sin() * longitude.sin()])
    });
    assert_eq!(detect(sphere.view()), Content::ObjectSpace);
}

#[test]
fn detect_encoding_keeps_explicit_swizzle() {
    let blue_first = "zyx".parse().unwrap();
    let image = create_swizzled_map(blue_first, -1.0, 0.0);
    assert_eq!(
        detect_encoding(image.view(), Some(blue_first)),
        create_faultless_encoding(blue_first, Some(Green::Down))
    );
    let image = create_swizzled_map(Swizzle::YX, 1.0, 0.0);
    assert_eq!(detect_encoding(image.view(), Some(Swizzle::XY)), create_faultless_encoding(Swizzle::XY, None));
    assert_eq!(detect_encoding(image.view(), None), create_faultless_encoding(Swizzle::YX, Some(Green::Up)));
    assert!(
        detect_encoding(
            create_normal_map(|normal, _, _| encode_unorm(normal).map(encode_srgb)).view(),
            Some(Swizzle::XYZ)
        )
        .faults
        .gamma
    );
}

#[test]
fn detect_encoding_guesses_swizzle_of_rejected_image() {
    let guess_swizzle = |image: Image| detect_encoding(image.view(), None).swizzle;
    assert_eq!(guess_swizzle(create_solid_image([100, 100, 200])), Swizzle::XYZ);
    assert_eq!(guess_swizzle(create_solid_image([200, 200, 200, 90])), Swizzle::XYZA);
    assert_eq!(guess_swizzle(create_solid_image([200, 90, 0])), Swizzle::XY);
    assert_eq!(guess_swizzle(create_solid_image([255, 90, 0, 200])), Swizzle::DXT5NM);
}

#[test]
fn detect_handles_every_layout_size_and_byte_pattern() {
    let mut rng = fastrand::Rng::with_seed(14);
    let noise: Vec<u8> = std::iter::repeat_with(|| rng.u8(..)).take(1 << 16).collect();
    for channels in [Channels::Grey, Channels::GreyAlpha, Channels::Rg, Channels::Rgb, Channels::Rgba] {
        for sample in [SampleType::U8, SampleType::U16, SampleType::I16, SampleType::F32] {
            for size in [[1, 1], [1, 2000], [2000, 1], [3, 2], [49, 41]].map(Size::from) {
                for bytes in [&noise[1..], &[0; 1 << 16], &[255; 1 << 16]] {
                    let layout = Layout::new(channels, sample);
                    let stride = size.width as usize * layout.texel_bytes() + 1;
                    let image = ImageView::with_stride(size, layout, stride, bytes).unwrap();
                    let is_normal = matches!(detect(image), Content::Normal(_));
                    let is_noise = bytes[0] != bytes[1] && size.area() > 100;
                    assert!(!(is_normal && is_noise), "{layout:?} {size}");
                    assert_eq!(detect_encoding(image, None).green, None, "{layout:?} {size}");
                    assert_eq!(detect_encoding(image, Some(Swizzle::GGGR)).swizzle, Swizzle::GGGR);
                }
            }
        }
    }
    let image = create_swizzled_map(Swizzle::XYZ, 1.0, 0.0);
    let row = image.view().crop(Rect::new(5, 7, 100, 1)).unwrap();
    assert_eq!(detect(row), Content::Normal(create_faultless_encoding(Swizzle::XYZ, None)));
}

#[test]
fn green_from_name_matches_only_whole_words() {
    let up = "rock_nor_gl_4k Bricks076C_2K-JPG_NormalGL wall_OpenGL wall_ogl WallGL wall_normalgl Normal_Open_GL \
              gl_normal_wall wall.GL.001 Metal_NormalGL2K normal_ogl";
    let down = "wall_dx Normal-DirectX rock_nor_dx_1k Wood_NormalDX T_Wall_NDX WALL_NORMAL_DIRECTX DirectX_wall \
                wall_direct_x WallDXNormal";
    let neither = "wall_normal wall_dxt5 wall_DXT5nm glass angle_normal goggles_n Gloss BC5u_RG_DX10 wall_normal_dx11 \
                   WebGL_logo GL_coupe_normal wall_dx_to_gl gltf_normal index größe _";
    for (names, green) in [(up, Some(Green::Up)), (down, Some(Green::Down)), (neither, None)] {
        for name in names.split(' ') {
            assert_eq!(green_from_name(name), green, "{name}");
        }
    }
}
