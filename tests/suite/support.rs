//! Images, generators and comparisons that many tests share.

use std::io::Write;
use std::num::NonZero;
use std::sync::LazyLock;

use fastrand::Rng;
use normalsmith::io::Container;
use normalsmith::{
    Backend, Channels, Edge, Error, Generator, Image, Kernel, Layout, Maps, Options, SampleType, Settings, Size,
    Texture, Vectors,
};

pub const EDGES: [Edge; 4] = [Edge::Wrap, Edge::Clamp, Edge::Mirror, Edge::Extend];
pub const KERNELS: [Kernel; 4] = [Kernel::Scharr, Kernel::Sobel, Kernel::Prewitt, Kernel::Central];

pub fn create_cpu_generator(options: Options) -> Generator {
    Generator::new(&Options { backend: Backend::Cpu, ..options }).unwrap()
}

pub fn generate_on_cpu(image: &Image, settings: &Settings) -> Maps {
    create_cpu_generator(Options::default()).generate(image, settings).unwrap()
}

pub fn expect_error(image: &Image, settings: &Settings) -> Error {
    create_cpu_generator(Options::default()).generate(image, settings).unwrap_err()
}

/// The descriptions of the adapters. With none, it panics under `NORMALSMITH_REQUIRE_GPU`, and otherwise warns once.
pub fn list_adapters() -> &'static [String] {
    static ADAPTERS: LazyLock<Vec<String>> = LazyLock::new(|| {
        #[cfg(gpu)]
        let adapters: Vec<_> = normalsmith::adapters().iter().map(ToString::to_string).collect();
        #[cfg(not(gpu))]
        let adapters = Vec::new();
        if adapters.is_empty() {
            assert!(std::env::var_os("NORMALSMITH_REQUIRE_GPU").is_none(), "no GPU adapter was found");
            // Bypasses the test harness's output capture.
            std::io::stderr().write_all(b"\nNO GPU ADAPTER: the GPU side of these tests is skipped\n\n").unwrap();
        }
        adapters
    });
    &ADAPTERS
}

/// Named generators to compare with the default CPU one: each adapter and instruction set, whole and in small tiles.
pub fn list_other_generators() -> &'static [(String, Generator)] {
    static GENERATORS: LazyLock<Vec<(String, Generator)>> = LazyLock::new(|| {
        let cpu = Options { backend: Backend::Cpu, ..Options::default() };
        let mut configurations = vec![
            Options { vectors: Vectors::Baseline, threads: NonZero::new(1), ..cpu.clone() },
            Options { vectors: Vectors::Avx2, tile_size: NonZero::new(37), ..cpu.clone() },
            Options { threads: NonZero::new(3), tile_size: NonZero::new(16), ..cpu },
        ];
        for (index, adapter) in list_adapters().iter().enumerate() {
            // A device compiles its own pipelines, which is slow, so there is one for each adapter.
            let tile_size = NonZero::new(if index == 0 { 70 } else { 0 });
            configurations.push(Options {
                backend: Backend::Gpu,
                adapter: Some(adapter.clone()),
                tile_size,
                ..Options::default()
            });
        }
        configurations.into_iter().map(|options| (format!("{options:?}"), Generator::new(&options).unwrap())).collect()
    });
    &GENERATORS
}

/// Compares every stage, alone and fused, on [`list_other_generators`] with the CPU. A failure names the stage and texel.
#[track_caller]
pub fn assert_backend_parity(image: &Image, settings: &Settings) {
    let reference = create_cpu_generator(Options::default());
    for (name, other) in list_other_generators() {
        if let Some(difference) = reference.first_difference(other, image, settings).unwrap() {
            panic!("{difference}\n  on {name}\n  for {} {:?}\n  with {settings:?}", image.size(), image.layout());
        }
    }
}

/// An image from the value of each channel of each texel: 0 to 1 for unsigned samples, else in their own units.
pub fn create_image(size: Size, layout: Layout, mut get_value: impl FnMut(u32, u32, usize) -> f64) -> Image {
    let coords = (0..size.height).flat_map(|y| (0..size.width).map(move |x| (x, y)));
    let values = coords.flat_map(|(x, y)| (0..layout.channels.count()).map(move |channel| (x, y, channel)));
    let values = values.map(|(x, y, channel)| get_value(x, y, channel));
    let channels = layout.channels;
    match layout.sample {
        SampleType::U8 => {
            Image::new(size, channels, values.map(|value| (value * 255.0).round() as u8).collect::<Vec<_>>())
        }
        SampleType::U16 => {
            Image::new(size, channels, values.map(|value| (value * 65535.0).round() as u16).collect::<Vec<_>>())
        }
        SampleType::I16 => Image::new(size, channels, values.map(|value| value.round() as i16).collect::<Vec<_>>()),
        SampleType::F32 => Image::new(size, channels, values.map(|value| value as f32).collect::<Vec<_>>()),
    }
    .unwrap()
}

pub fn create_grey(size: Size, sample: SampleType, mut get_value: impl FnMut(u32, u32) -> f64) -> Image {
    create_image(size, Layout::new(Channels::Grey, sample), |x, y, _| get_value(x, y))
}

/// Hills, a cliff and noise, from 0 to 1. It does not tile, and is the same on every platform.
pub fn sample_hills(x: u32, y: u32, seed: u64) -> f64 {
    let noise = Rng::with_seed(seed << 40 | u64::from(y) << 20 | u64::from(x)).f64();
    let (x, y, phase) = (f64::from(x), f64::from(y), seed as f64);
    let cliff = if (x + 0.4 * y) % 67.0 < 21.0 { 0.3 } else { 0.0 };
    0.32 + 0.2 * libm::sin(x / 9.0 + phase) * libm::cos(y / 13.0)
        + 0.1 * libm::sin((x - y) / 31.0)
        + cliff
        + 0.04 * noise
}

pub fn create_terrain(width: u32, height: u32, sample: SampleType) -> Image {
    create_grey(Size::new(width, height), sample, |x, y| sample_hills(x, y, 0))
}

/// The codes of one mip level of an uncompressed texture, at either depth.
pub fn read_codes(texture: &Texture, level: usize) -> Vec<u16> {
    let bytes = &texture.levels[level].bytes;
    match texture.view().unwrap().layout().sample {
        SampleType::U8 => bytes.iter().map(|&code| code.into()).collect(),
        _ => bytemuck::pod_collect_to_vec(bytes),
    }
}

/// The largest difference between two lists of codes.
#[track_caller]
pub fn compute_max_difference(actual: &[u16], expected: &[u16]) -> u16 {
    assert_eq!(actual.len(), expected.len());
    actual.iter().zip(expected).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

/// Samples that stress the arithmetic: noise, the extremes, flat areas, and for floats NaN and infinities.
pub fn create_random_image(rng: &mut Rng, size: Size, layout: Layout) -> Image {
    let (style, seed) = (rng.u8(..4), rng.u64(..99));
    let (base, scale) = match layout.sample {
        SampleType::U8 | SampleType::U16 => (0.0, 1.0),
        SampleType::I16 => (-32768.0, 65535.0),
        SampleType::F32 => ([0.0, -0.5, 300.0][rng.usize(..3)], 10f64.powi(rng.i32(-6..9))),
    };
    create_image(size, layout, |x, y, channel| {
        if layout.channels.has_alpha() && channel + 1 == layout.channels.count() {
            let opaque = if layout.sample == SampleType::I16 { 32767.0 } else { 1.0 };
            return opaque * (sample_hills(x, y, seed) * 9.0 - 3.0).clamp(0.0, 1.0);
        }
        let value = match style {
            _ if layout.sample == SampleType::F32 && rng.u8(..) == 0 => {
                [f64::NAN, f64::INFINITY, -3e38][rng.usize(..3)]
            }
            0 => rng.f64(),
            1 => f64::from(rng.bool()),
            2 => (sample_hills(x, y, seed) * 3.0).round() / 3.0,
            _ => sample_hills(x, y, seed + channel as u64),
        };
        (base / scale + value) * scale
    })
}

/// The containers that store uncompressed texels and a label: all but `.astc`.
pub const LABELLED_CONTAINERS: [Container; 6] =
    [Container::Png, Container::Tga, Container::Tiff, Container::Exr, Container::Dds, Container::Ktx2];
