//! Generates the sample images for shaping: two synthetic photos, a sprite sheet, pixel art and an 8-bit terrain.
//!
//!     cargo run --example shaping_samples -- samples

use std::path::{Path, PathBuf};

use normalsmith::io::{self, ReadOptions, WriteOptions};
use normalsmith::{Channels, Format, ImageView, Layout, Quality, SampleType, Size, Texture};

const SIDE: u32 = 256;
/// The side of each of the sprite sheet's four cells, in pixels.
const CELL_SIDE: f64 = 128.0;

/// The sample wall at half size, with uneven lighting and sensor noise. `noise` is 0 to 1.
fn sample_photo(wall: ImageView, [x, y]: [f64; 2], noise: f64) -> f64 {
    let lamp = (-((x - 70.0).hypot(y - 80.0) / 45.0).powi(2)).exp();
    let shadow = ((x + y - 330.0) / 25.0).tanh();
    let brick = f64::from(wall.texel(2 * x as u32, 2 * y as u32)[0]);
    0.27 + 0.13 * brick + 0.36 * lamp - 0.22 * shadow + 0.06 * (noise - 0.5)
}

/// Red bricks in pale mortar, with grain and a brightness gradient that keeps it from tiling. `noise` is 0 to 1.
fn sample_bricks([x, y]: [f64; 2], noise: f64) -> [f64; 3] {
    let row = (y / 32.0).floor();
    let shifted_x = x + 32.0 * (row % 2.0) + 12.0;
    let (u, v) = (shifted_x % 64.0 - 32.0, y % 32.0 - 16.0);
    let waviness = 0.7 * (x / 7.0 + row).sin() * (y / 5.0).cos();
    let distance = (u.abs() - 25.0).max(0.0).hypot((v.abs() - 9.0).max(0.0)) - 4.0 + waviness;
    let (mortar, tone) =
        ((distance + 0.5).clamp(0.0, 1.0), 0.9 + 0.15 * (2.3 * (shifted_x / 64.0).floor() + 1.7 * row).sin());
    // Four grain levels keep the file small.
    let grain = 0.025 * ((4.0 * noise).floor() - 1.5);
    let light = 1.05 - 0.25 * x / f64::from(SIDE);
    [(0.7, 0.8), (0.3, 0.77), (0.22, 0.7)]
        .map(|(brick, pale)| light * (brick * tone * (1.0 - mortar) + pale * mortar) + grain)
}

/// A 16-pixel mushroom on a magenta background, enlarged to [`SIDE`].
fn sample_pixel_art(coord: [f64; 2]) -> [f64; 3] {
    let [x, y] = coord.map(|coord| (coord * 16.0 / f64::from(SIDE)).floor() + 0.5);
    let is_spot = [(5.0, 5.0), (10.0, 4.0), (12.0, 7.0)].iter().any(|(u, v)| (x - u).hypot(y - v) < 1.2);
    let is_cap = y < 10.0 && (x - 8.0).hypot(y - 8.0) < 7.0;
    match (is_cap, (x - 8.0).abs() < 3.0 && (10.0..15.0).contains(&y)) {
        (true, _) if is_spot => [1.0, 0.95, 0.85],
        (true, _) if y > 9.0 => [0.55, 0.12, 0.15],
        (true, _) => [0.85, 0.2, 0.2],
        (_, true) => [0.9, 0.8, 0.6],
        _ => [1.0, 0.0, 1.0],
    }
}

/// A flower, a ring, a heart and a cloud. Each is one flat colour.
fn sample_sprite([x, y]: [f64; 2]) -> [f64; 4] {
    let [u, v] = [x, y].map(|coord| (coord % CELL_SIDE) / (CELL_SIDE / 2.0) - 1.0);
    let (radius, angle) = (u.hypot(v), v.atan2(u));
    let cloud_circles = [(-0.5, 0.15, 0.4), (-0.1, -0.2, 0.5), (0.45, 0.1, 0.45), (0.0, 0.25, 0.4)];
    let (is_inside, colour) = match (x < CELL_SIDE, y < CELL_SIDE) {
        (true, true) => (radius < 0.76 + 0.22 * (5.0 * angle).cos(), [0.95, 0.75, 0.2]),
        (false, true) => ((0.4..0.98).contains(&radius), [0.35, 0.75, 0.45]),
        (true, false) => (u.hypot(1.15 * v - 0.3 + 0.7 * u.abs().sqrt()) < 0.8, [0.9, 0.25, 0.3]),
        (false, false) => {
            (cloud_circles.iter().any(|(x, y, radius)| (u - x).hypot(v - y) < *radius), [0.6, 0.75, 0.95])
        }
    };
    if is_inside { [colour[0], colour[1], colour[2], 1.0] } else { [0.0; 4] }
}

/// Low-amplitude hills that use few of the 256 levels, and a plateau with near-vertical sides.
fn sample_hills([x, y]: [f64; 2]) -> f64 {
    let hill_height = 6.0 * (x / 34.0).sin() * (y / 27.0 + (x / 70.0).sin()).cos() + 2.0 * ((x + 2.0 * y) / 45.0).sin();
    let plateau_distance = (x - 170.0).hypot(y - 160.0) - 42.0 - 5.0 * (x / 11.0).sin() * (y / 14.0).cos();
    (100.0 + hill_height + x / 25.0 + 9.0 * (0.5 - plateau_distance / 2.0).clamp(0.0, 1.0)) / 255.0
}

fn write_image<const N: usize>(
    path: &Path,
    channels: Channels,
    mut sample_texel: impl FnMut([f64; 2]) -> [f64; N],
) -> Result<(), io::FileError> {
    let mut texture = Texture::new(Format::Plain(Layout::new(channels, SampleType::U8)), Size::new(SIDE, SIDE), 1);
    for (index, codes) in (0..).zip(texture.levels[0].bytes.as_chunks_mut::<N>().0) {
        *codes = sample_texel([index % SIDE, index / SIDE].map(|coord| f64::from(coord) + 0.5))
            .map(|value| (255.0 * value).round() as u8);
    }
    io::write(path, &texture, &WriteOptions { quality: Quality::Best, replace: true, ..WriteOptions::default() })
}

fn main() -> Result<(), io::FileError> {
    let output_directory = std::env::args_os().nth(1).map_or(PathBuf::new(), PathBuf::from);
    let wall = io::read(concat!(env!("CARGO_MANIFEST_DIR"), "/samples/wall.png"), &ReadOptions::default())?.image;
    let mut rng = fastrand::Rng::with_seed(1);
    write_image(&output_directory.join("photo.png"), Channels::Grey, |coord| {
        [sample_photo(wall.view(), coord, rng.f64())]
    })?;
    write_image(&output_directory.join("bricks.png"), Channels::Rgb, |coord| sample_bricks(coord, rng.f64()))?;
    write_image(&output_directory.join("mushroom.png"), Channels::Rgb, sample_pixel_art)?;
    write_image(&output_directory.join("sprites.png"), Channels::Rgba, sample_sprite)?;
    write_image(&output_directory.join("hills.png"), Channels::Grey, |coord| [sample_hills(coord)])
}
