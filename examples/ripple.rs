//! Generates the sample animation map: concentric waves that move outward from the centre at 1 Hz.
//!
//!     cargo run --example ripple -- samples/ripple.png

use normalsmith::io::{self, WriteOptions};
use normalsmith::{Channels, Format, Layout, Quality, SampleType, Size, Texture};

const SIDE: u32 = 512;
/// The radius at which the amplitude reaches 0, in pixels.
const FALLOFF_RADIUS: f64 = 150.0;
/// The distance between wave crests, in pixels.
const WAVELENGTH: f64 = 100.0;

fn main() -> Result<(), io::FileError> {
    let mut map = Texture::new(Format::Plain(Layout::new(Channels::Rgb, SampleType::U8)), Size::new(SIDE, SIDE), 1);
    for (index, texel) in (0..).zip(map.levels[0].bytes.as_chunks_mut().0) {
        let [x, y] = [index % SIDE, index / SIDE].map(|coord| f64::from(coord) + 0.5 - f64::from(SIDE / 2));
        let distance = libm::hypot(x, y).min(FALLOFF_RADIUS);
        // Full-scale green is 2.5 Hz, and full-scale blue is a phase of two cycles.
        let (amplitude, frequency, phase) =
            (4.0 * (1.0 - distance / FALLOFF_RADIUS), 1.0 / 2.5, distance / WAVELENGTH / 2.0);
        *texel = [amplitude, frequency, phase].map(|value| (255.0 * value).round() as u8);
    }
    let path = std::env::args_os().nth(1).unwrap_or("ripple.png".into());
    io::write(path, &map, &WriteOptions { quality: Quality::Best, replace: true, ..WriteOptions::default() })
}
