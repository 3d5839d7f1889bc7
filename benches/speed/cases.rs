//! The benchmark cases: one job for each feature and each kind of input.

use std::sync::Arc;

use normalsmith::{
    Animation, Blend, BlockFormat, Channels, Compression, Depth, Detail, Edge, Green, Image, Map, Settings, Shape,
    Shaping, Size, Statistics, Step, Storage, Swizzle,
};

pub struct Case {
    pub name: &'static str,
    pub create_image: fn(Size) -> Image,
    pub settings: Settings,
}

/// Heights from 0 to 1 in row-major order: sine waves with a period of 64 texels, plus white noise.
fn iter_heights(size: Size) -> impl Iterator<Item = f32> {
    let wave: [f32; 64] = std::array::from_fn(|step| (step as f32 * std::f32::consts::TAU / 64.0).sin());
    let mut rng = fastrand::Rng::with_seed(1);
    iter_coords(size)
        .map(move |(x, y)| 0.47 + 0.3 * wave[x % 64] * wave[y % 64] + 0.15 * wave[(x + 2 * y) % 64] + 0.05 * rng.f32())
}

fn iter_coords(size: Size) -> impl Iterator<Item = (usize, usize)> {
    (0..size.height as usize).flat_map(move |y| (0..size.width as usize).map(move |x| (x, y)))
}

fn create_u8_image(size: Size, channels: Channels, levels: impl Iterator<Item = f32>) -> Image {
    Image::new(size, channels, levels.map(|level| (level * 255.0) as u8).collect::<Vec<_>>()).unwrap()
}

pub fn create_grey(size: Size) -> Image {
    create_u8_image(size, Channels::Grey, iter_heights(size))
}

fn create_colour(size: Size) -> Image {
    create_u8_image(
        size,
        Channels::Rgb,
        iter_heights(size).flat_map(|level| [0.9 * level, 0.7 * level, 0.2 + 0.3 * level]),
    )
}

fn create_sprites(size: Size) -> Image {
    create_u8_image(
        size,
        Channels::Rgba,
        iter_heights(size).flat_map(|level| [level, level, level, f32::from(level > 0.35)]),
    )
}

fn create_u16_grey(size: Size) -> Image {
    Image::new(size, Channels::Grey, iter_heights(size).map(|level| (level * 65535.0) as u16).collect::<Vec<_>>())
        .unwrap()
}

fn create_f32_grey(size: Size) -> Image {
    Image::new(size, Channels::Grey, iter_heights(size).collect::<Vec<_>>()).unwrap()
}

/// A diagonal gradient. It does not tile.
fn create_gradient(size: Size) -> Image {
    create_u8_image(
        size,
        Channels::Grey,
        iter_coords(size).map(|(x, y)| (x + y) as f32 / (size.width + size.height) as f32),
    )
}

fn create_noise(size: Size) -> Image {
    let mut rng = fastrand::Rng::with_seed(2);
    create_u8_image(size, Channels::Grey, iter_coords(size).map(|_| rng.f32()))
}

fn create_normal_map(size: Size) -> Image {
    let maps = normalsmith::generate(&create_grey(size), &Settings::default()).unwrap();
    Image::new(size, Channels::Rgb, maps.normal().bytes().to_vec()).unwrap()
}

pub fn list_cases() -> Vec<Case> {
    let defaults = Settings::default;
    let with_blur = |sigma: f64| Settings { blur: sigma.into(), ..defaults() };
    let with_storage = |storage| Settings { storage, ..defaults() };
    let with_map = |map| Settings { maps: vec![map], ..defaults() };
    let with_shaping = |shaping| Settings { shaping, ..defaults() };
    let small_size = Size::new(256, 256);
    let bc3 = Storage { compression: Compression::Blocks(BlockFormat::Bc3), ..Storage::TEXTURE };
    let case = |name, create_image, settings| Case { name, create_image, settings };
    vec![
        case("grey", create_grey as fn(Size) -> Image, defaults()),
        case("colour", create_colour, defaults()),
        case("16-bit in", create_u16_grey, defaults()),
        case("float in", create_f32_grey, defaults()),
        case("ramp", create_gradient, defaults()),
        case("noise", create_noise, defaults()),
        case("holes", create_sprites, defaults()),
        case("sigma 2", create_grey, with_blur(2.0)),
        case("sigma 4", create_grey, with_blur(4.0)),
        case("sigma 16", create_grey, with_blur(16.0)),
        case("holes, sigma 2", create_sprites, with_blur(2.0)),
        case(
            "16-bit out",
            create_u16_grey,
            with_storage(Storage { depth: Some(Depth::Sixteen), ..Storage::default() }),
        ),
        case("statistics", create_grey, Settings { statistics: Statistics::Full, ..defaults() }),
        case(
            "cells",
            create_grey,
            Settings { cells: Some(Size::new(32, 32)), edge: [Some(Edge::Clamp); 2], ..defaults() },
        ),
        case("mips", create_grey, with_storage(Storage { mips: true, ..Storage::default() })),
        case("BC5, mips", create_grey, with_storage(Storage::TEXTURE)),
        case("BC3, mips", create_grey, Settings { swizzle: Some(Swizzle::DXT5NM), ..with_storage(bc3) }),
        case("flip green", create_normal_map, Settings { green: Green::Down, ..defaults() }),
        case("height map", create_grey, with_map(Map::Height)),
        case("cavity", create_grey, with_map(Map::Cavity)),
        case("roughness", create_grey, with_map(Map::Roughness)),
        case("occlusion", create_grey, with_map(Map::Occlusion)),
        case("preview", create_grey, with_map(Map::Preview)),
        case(
            "animation",
            create_grey,
            Settings {
                animation: Some(Animation { map: Arc::new(create_colour(small_size)), time: 1.0 }),
                ..defaults()
            },
        ),
        case(
            "detail",
            create_grey,
            with_shaping(Shaping { detail: Some(Detail { fine: 0.5, medium: 2.0, large: 0.0 }), ..Shaping::default() }),
        ),
        case("learned shape", create_colour, Settings { shape: Shape::Learned, ..defaults() }),
        case("bevel", create_sprites, with_shaping(Shaping { bevel: Some(8.0.into()), ..Shaping::default() })),
        case("de-terrace", create_grey, with_shaping(Shaping { deterrace: Some(Step::OneCode), ..Shaping::default() })),
        case(
            "blend",
            create_grey,
            with_shaping(Shaping {
                blend: Blend::new(create_normal_map(small_size), Default::default()).ok(),
                ..Shaping::default()
            }),
        ),
    ]
}
