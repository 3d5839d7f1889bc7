//! Generates the sample height map: a tileable brick wall.
//!
//!     cargo run --example wall -- samples/wall.png

use normalsmith::io::{self, WriteOptions};
use normalsmith::{Channels, Format, Layout, Quality, SampleType, Size, Texture};

const SIDE: u32 = 512;
/// A brick's width and height in pixels, including its mortar joint.
const BRICK_SIZE: [f64; 2] = [128.0, 64.0];
/// The width of a mortar joint, in pixels.
const JOINT_WIDTH: f64 = 9.0;

/// A value from 0 to 1 for each point of a lattice.
fn hash_lattice(x: u32, y: u32, seed: u32) -> f64 {
    let mixed = [x, y, seed, 0]
        .iter()
        .fold(0u32, |state, part| (state ^ state >> 15 ^ part).wrapping_mul(0x9e37_79b1).rotate_left(13));
    f64::from(mixed) / f64::from(u32::MAX)
}

fn smoothstep(t: f64) -> f64 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Value noise from −1 to 1, with `cell_count` lattice cells across the image.
fn sample_noise(coord: [f64; 2], cell_count: u32, seed: u32) -> f64 {
    let [x, y] = coord.map(|value| value * f64::from(cell_count) / f64::from(SIDE));
    let hash_corner =
        |right: u32, down: u32| hash_lattice((x as u32 + right) % cell_count, (y as u32 + down) % cell_count, seed);
    let interpolate = |a: f64, b: f64, t: f64| a + (b - a) * smoothstep(t.fract());
    2.0 * interpolate(
        interpolate(hash_corner(0, 0), hash_corner(1, 0), x),
        interpolate(hash_corner(0, 1), hash_corner(1, 1), x),
        y,
    ) - 1.0
}

/// Four octaves of [`sample_noise`].
fn sample_fractal_noise(coord: [f64; 2], cell_count: u32, seed: u32) -> f64 {
    (0..4).map(|octave| sample_noise(coord, cell_count << octave, seed + octave) / f64::from(2 << octave)).sum()
}

fn sample_height(coord: [f64; 2]) -> f64 {
    let row = (coord[1] / BRICK_SIZE[1]) as u32;
    let staggered_x = (coord[0] + f64::from(row % 2) * BRICK_SIZE[0] / 2.0) % f64::from(SIDE);
    let hash_brick = |seed| hash_lattice((staggered_x / BRICK_SIZE[0]) as u32, row, seed) - 0.5;
    // The offset from the brick's centre, then the signed distance to its rounded, perturbed outline (positive inside).
    let offset = [staggered_x % BRICK_SIZE[0] - BRICK_SIZE[0] / 2.0, coord[1] % BRICK_SIZE[1] - BRICK_SIZE[1] / 2.0];
    let [x, y] = [0, 1].map(|axis| offset[axis].abs() - (BRICK_SIZE[axis] - JOINT_WIDTH) / 2.0 + 5.0);
    let edge_distance =
        5.0 - x.max(0.0).hypot(y.max(0.0)) - x.max(y).min(0.0) + 2.6 * sample_fractal_noise(coord, 24, 10);

    let tilt = 0.0014 * hash_brick(1) * offset[0] + 0.003 * hash_brick(2) * offset[1];
    let pits = 0.1 * smoothstep((sample_fractal_noise(coord, 40, 20) - 0.42) * 5.0);
    let face = 0.76
        + 0.2 * hash_brick(3)
        + tilt
        + 0.07 * sample_fractal_noise(coord, 16, 30)
        + 0.012 * sample_noise(coord, 256, 40)
        - pits;
    let mortar = 0.16 + 0.07 * sample_fractal_noise(coord, 32, 50) + 0.02 * sample_noise(coord, 256, 60);
    mortar + (face - mortar) * smoothstep((edge_distance + 1.5) / 6.0)
}

fn main() -> Result<(), io::FileError> {
    let path = std::env::args_os().nth(1).unwrap_or("wall.png".into());
    let mut wall = Texture::new(Format::Plain(Layout::new(Channels::Grey, SampleType::U8)), Size::new(SIDE, SIDE), 1);
    for (index, code) in (0..).zip(&mut wall.levels[0].bytes) {
        *code = (255.0 * sample_height([index % SIDE, index / SIDE].map(|coord| f64::from(coord) + 0.5))).round() as u8;
    }
    io::write(path, &wall, &WriteOptions { quality: Quality::Best, replace: true, ..WriteOptions::default() })
}
