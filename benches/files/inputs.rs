//! The images to encode and decode.

use normalsmith::io::{self, ReadOptions};
use normalsmith::{Channels, Format, Layout, Level, SampleType, Size, Texture};

const SIZE: Size = Size::new(2048, 2048);

pub struct BenchmarkInput {
    pub name: String,
    pub layout: Layout,
    pub texture: Texture,
}

impl BenchmarkInput {
    fn new(name: &str, size: Size, layout: Layout, bytes: Vec<u8>) -> Self {
        let texture = Texture { format: Format::Plain(layout), levels: vec![Level { size, bytes }] };
        Self { name: name.to_owned(), layout, texture }
    }
}

/// Loads an 8-bit or 16-bit grey, RGB or RGBA image.
pub fn load_input(path: &String) -> BenchmarkInput {
    let image = io::read(path, &ReadOptions::default()).unwrap_or_else(|error| panic!("{error}")).image;
    let bytes = (0..image.size().height).flat_map(|y| image.view().row(y)).copied().collect();
    BenchmarkInput::new(path, image.size(), image.layout(), bytes)
}

pub fn generate_inputs() -> Vec<BenchmarkInput> {
    let (smooth, noisy) = (generate_heights(0.0), generate_heights(0.02));
    let grey8 = noisy.iter().map(|height| (height * 255.0) as u8).collect();
    let grey16 = noisy.iter().flat_map(|height| ((height * 65535.0) as u16).to_ne_bytes()).collect();
    let rgb8 = Layout::new(Channels::Rgb, SampleType::U8);
    vec![
        BenchmarkInput::new("8-bit heights", SIZE, Layout::new(Channels::Grey, SampleType::U8), grey8),
        BenchmarkInput::new("16-bit heights", SIZE, Layout::new(Channels::Grey, SampleType::U16), grey16),
        BenchmarkInput::new("noisy normals", SIZE, rgb8, compute_normals(&noisy)),
        BenchmarkInput::new("smooth normals", SIZE, rgb8, compute_normals(&smooth)),
    ]
}

/// Aperiodic hills plus white noise, within 0 to 1.
fn generate_heights(noise_amplitude: f32) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(1);
    let compute_height = |index: u32| {
        let (x, y) = ((index % SIZE.width) as f32, (index / SIZE.width) as f32);
        let hills = 0.3 * (0.031 * x).sin() * (0.023 * y).sin() + 0.15 * (0.053 * x + 0.071 * y).sin();
        0.47 + hills + noise_amplitude * rng.f32()
    };
    (0..SIZE.width * SIZE.height).map(compute_height).collect()
}

/// An 8-bit RGB normal map, from central differences.
fn compute_normals(heights: &[f32]) -> Vec<u8> {
    const STRENGTH: f32 = 8.0;
    let compute_slope = |index: usize, step: usize| {
        STRENGTH * (heights[index.saturating_sub(step)] - heights[(index + step).min(heights.len() - 1)])
    };
    let encode_normal = |index| {
        let normal = [compute_slope(index, 1), compute_slope(index, SIZE.width as usize), 1.0];
        let length = normal.iter().map(|component| component * component).sum::<f32>().sqrt();
        normal.map(|component| (127.5 * component / length + 128.0) as u8)
    };
    (0..heights.len()).flat_map(encode_normal).collect()
}
