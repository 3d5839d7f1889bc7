//! The PNG and TIFF encoders and the PNG fast path, against the `png` and `tiff` crates.

use std::hint::black_box;
use std::io::Cursor;

use normalsmith::io::{self, Container, ReadOptions, WriteOptions};
use normalsmith::{Channels, Format, Layout, SampleType, Size, Texture};
use tiff::encoder::{Compression, DeflateLevel, Predictor, TiffEncoder, colortype};

use crate::inputs::BenchmarkInput;
use crate::{compare_pair, print_heading};

pub fn compare_encoders(inputs: &[BenchmarkInput]) {
    print_heading("Encoding at normal quality", "The crate at its fast setting");
    for input in inputs {
        let encode_png = || encode_with_normalsmith(input, Container::Png).len();
        compare_pair(&input.name, "PNG", encode_png, || encode_with_png_crate(input, png::Compression::Fast).len());
        let encode_tiff = || encode_with_normalsmith(input, Container::Tiff).len();
        compare_pair(&input.name, "TIFF", encode_tiff, || encode_with_tiff_crate(input).len());
    }
}

pub fn compare_png_decoders(inputs: &[BenchmarkInput]) {
    print_heading("PNG decoding", "`png`");
    for input in inputs {
        for (case_name, file) in [
            ("zlib level 6", encode_with_png_crate(input, png::Compression::Balanced)),
            ("`png` fast", encode_with_png_crate(input, png::Compression::Fast)),
            ("normalsmith", encode_with_normalsmith(input, Container::Png)),
        ] {
            let decode_own = || {
                let image = black_box(io::decode(Cursor::new(&file), &ReadOptions::default()).unwrap().image);
                image.size().area() as usize * image.layout().texel_bytes()
            };
            compare_pair(&input.name, case_name, decode_own, || black_box(decode_with_png_crate(&file)).len());
        }
    }
}

pub fn encode_with_normalsmith(input: &BenchmarkInput, container: Container) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    io::encode(&mut file, &input.texture, &WriteOptions { container, ..WriteOptions::default() }).unwrap();
    file.into_inner()
}

pub fn encode_with_png_crate(input: &BenchmarkInput, compression: png::Compression) -> Vec<u8> {
    let (mut file, size) = (Vec::new(), input.texture.size());
    let mut encoder = png::Encoder::new(&mut file, size.width, size.height);
    encoder.set_color(match input.layout.channels {
        Channels::Grey => png::ColorType::Grayscale,
        Channels::Rgba => png::ColorType::Rgba,
        _ => png::ColorType::Rgb,
    });
    encoder.set_compression(compression);
    if input.layout.sample == SampleType::U16 {
        encoder.set_depth(png::BitDepth::Sixteen);
        let mut bytes = input.texture.bytes().to_vec();
        convert_big_endian(&mut bytes);
        encoder.write_header().unwrap().write_image_data(&bytes).unwrap();
    } else {
        encoder.write_header().unwrap().write_image_data(input.texture.bytes()).unwrap();
    }
    file
}

fn decode_with_png_crate(file: &[u8]) -> Vec<u8> {
    let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
    let mut samples = allocate_huge_pages(reader.output_buffer_size().unwrap());
    if reader.next_frame(&mut samples).unwrap().bit_depth == png::BitDepth::Sixteen {
        convert_big_endian(&mut samples);
    }
    samples
}

/// Zeroed bytes in huge pages, so that page faults cost both decoders the same.
fn allocate_huge_pages(length_bytes: usize) -> Vec<u8> {
    let format = Format::Plain(Layout::new(Channels::Grey, SampleType::U8));
    Texture::new(format, Size::new(length_bytes.try_into().unwrap(), 1), 1).levels.remove(0).bytes
}

/// Converts 16-bit samples between native and big-endian byte order.
fn convert_big_endian(samples: &mut [u8]) {
    samples.as_chunks_mut().0.iter_mut().for_each(|bytes| *bytes = u16::from_ne_bytes(*bytes).to_be_bytes());
}

fn encode_with_tiff_crate(input: &BenchmarkInput) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let encoder = TiffEncoder::new(&mut file).unwrap().with_predictor(Predictor::Horizontal);
    let mut encoder = encoder.with_compression(Compression::Deflate(DeflateLevel::Fast));
    let (Size { width, height }, bytes) = (input.texture.size(), input.texture.bytes());
    let get_words = || bytemuck::cast_slice(bytes);
    match (input.layout.channels, input.layout.sample) {
        (Channels::Grey, SampleType::U8) => encoder.write_image::<colortype::Gray8>(width, height, bytes),
        (Channels::Grey, _) => encoder.write_image::<colortype::Gray16>(width, height, get_words()),
        (Channels::Rgba, SampleType::U8) => encoder.write_image::<colortype::RGBA8>(width, height, bytes),
        (Channels::Rgba, _) => encoder.write_image::<colortype::RGBA16>(width, height, get_words()),
        (_, SampleType::U8) => encoder.write_image::<colortype::RGB8>(width, height, bytes),
        (_, _) => encoder.write_image::<colortype::RGB16>(width, height, get_words()),
    }
    .unwrap();
    file.into_inner()
}
