//! Decoding, encoding and file output.

mod animation;
mod atomic;
#[cfg(feature = "avif")]
mod avif_decoding;
mod corruption;
mod decoding;
mod encoding;
mod fixtures;
mod gpu_textures;
#[cfg(feature = "jxl")]
mod jxl_decoding;
mod layers;
mod legacy_dds;
mod mobile_textures;
mod png_decoding;
mod psd_decoding;
mod raw_decoding;
mod streams;
mod tiff_compression;
pub mod tiff_decoding;
mod validity;

use std::fs;

use normalsmith::io::{self, Container, Decoded, FileError, ReadOptions, WriteOptions};
use normalsmith::{Channels, Format, Image, ImageView, Layout, SampleType, Samples, Size, Texture};

const RGB8: Layout = Layout::new(Channels::Rgb, SampleType::U8);

/// Reads `bytes` from a file called `name`, and asserts that `read_size` returns the same size.
fn read_as_file(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Decoded, FileError> {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join(name);
    fs::write(&path, bytes).unwrap();
    let decoded = io::read(&path, options)?;
    assert_eq!(io::read_size(&path, options).unwrap(), decoded.image.size());
    Ok(decoded)
}

/// Reads `bytes` from a file without an extension.
fn try_read_bytes(bytes: &[u8]) -> Result<Decoded, FileError> {
    read_as_file("input", bytes, &ReadOptions::default())
}

fn read_bytes(bytes: &[u8]) -> Decoded {
    try_read_bytes(bytes).unwrap()
}

fn create_write_options(container: Container) -> WriteOptions {
    WriteOptions { container, ..WriteOptions::default() }
}

/// Writes `texture` to a file, and returns its contents.
fn write_to_bytes(texture: &Texture, options: &WriteOptions) -> Vec<u8> {
    let directory = tempfile::tempdir().unwrap();
    io::write(directory.path().join("output"), texture, options).unwrap();
    fs::read(directory.path().join("output")).unwrap()
}

/// A texture of gradients with low-amplitude noise, whose middle third is flat.
fn create_texture(format: Format, size: Size, levels: u32) -> Texture {
    let mut rng = fastrand::Rng::with_seed(size.area());
    let mut texture = Texture::new(format, size, levels);
    for level in &mut texture.levels {
        let flat = level.bytes.len() / 3..level.bytes.len() / 3 * 2;
        for (index, byte) in level.bytes.iter_mut().enumerate() {
            // Under 127, so that no float is NaN.
            *byte = if flat.contains(&index) { 60 } else { (index / 50 % 100) as u8 + rng.u8(..20) };
        }
    }
    texture
}

fn create_image<T>(width: u32, channels: Channels, samples: Vec<T>) -> Image
where
    Vec<T>: Into<Samples>,
{
    let height = (samples.len() / channels.count()) as u32 / width;
    Image::new(Size::new(width, height), channels, samples).unwrap()
}

/// Every texel's red, green, blue and alpha.
fn collect_texels(view: ImageView) -> Vec<[f32; 4]> {
    let Size { width, height } = view.size();
    (0..height).flat_map(|y| (0..width).map(move |x| view.texel(x, y))).collect()
}
