//! TIFF sample formats and storage layouts, and GeoTIFF.

use std::io::Cursor;

use normalsmith::io::ReadOptions;
use normalsmith::{Channels, Samples};
use tiff::encoder::TiffEncoder;
use tiff::encoder::compression::{CompressionAlgorithm, Lzw};
use tiff::tags::Tag;

use super::{create_image, read_as_file, read_bytes, try_read_bytes};

pub const UNSIGNED: u16 = 1;
pub const SIGNED: u16 = 2;
pub const FLOAT: u16 = 3;

pub enum TagValue<'a> {
    Shorts(&'a [u16]),
    Doubles(&'a [f64]),
    Text(&'a str),
}
use TagValue::{Doubles, Shorts, Text};

/// An uncompressed file, grey unless `tags` override that. It is tiled if they include `TileWidth`.
pub fn encode_tiff<T: bytemuck::Pod>(
    size: [u16; 2],
    format: u16,
    chunks: &[&[T]],
    tags: &[(Tag, TagValue)],
) -> Vec<u8> {
    let chunks: Vec<&[u8]> = chunks.iter().map(|chunk| bytemuck::cast_slice(chunk)).collect();
    encode_tiff_pages(size, &[(8 * size_of::<T>() as u16, format, &chunks, tags)])
}

/// The bits per sample, the sample format, the chunks and the other tags of a directory.
type Page<'a> = (u16, u16, &'a [&'a [u8]], &'a [(Tag, TagValue<'a>)]);

/// As [`encode_tiff`], with one directory per page.
pub fn encode_tiff_pages(size: [u16; 2], pages: &[Page]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    for &(bits, format, chunks, tags) in pages {
        let mut directory = encoder.image_directory().unwrap();
        let offsets: Vec<u32> = chunks
            .iter()
            .map(|&chunk| if chunk.is_empty() { 0 } else { directory.write_data(chunk).unwrap() as u32 })
            .collect();
        let lengths: Vec<u32> = chunks.iter().map(|chunk| chunk.len() as u32).collect();
        let is_tiled = tags.iter().any(|(tag, _)| *tag == Tag::TileWidth);
        directory.write_tag(if is_tiled { Tag::TileOffsets } else { Tag::StripOffsets }, &offsets[..]).unwrap();
        directory.write_tag(if is_tiled { Tag::TileByteCounts } else { Tag::StripByteCounts }, &lengths[..]).unwrap();
        directory.write_tag(Tag::ImageWidth, size[0]).unwrap();
        directory.write_tag(Tag::ImageLength, size[1]).unwrap();
        directory.write_tag(Tag::SampleFormat, format).unwrap();
        directory.write_tag(Tag::BitsPerSample, bits).unwrap();
        directory.write_tag(Tag::PhotometricInterpretation, 1u16).unwrap();
        for (tag, value) in tags {
            match *value {
                Shorts(values) => directory.write_tag(*tag, values),
                Doubles(values) => directory.write_tag(*tag, values),
                Text(text) => directory.write_tag(*tag, text),
            }
            .unwrap();
        }
        directory.finish().unwrap();
    }
    file.into_inner()
}

pub fn encode_palette_tiff() -> Vec<u8> {
    let tags = [
        (Tag::BitsPerSample, Shorts(&[2])),
        (Tag::PhotometricInterpretation, Shorts(&[3])),
        (Tag::ColorMap, Shorts(&[10, 11, 12, 13, 20, 21, 22, 23, 30, 31, 32, 33])),
    ];
    encode_tiff([3, 2], UNSIGNED, &[&[0b11_00_01_00u8, 0b10_10_00_00]], &tags)
}

/// A 3×3 image in 2×2 tiles, of which the last is absent.
pub fn encode_tiled_terrain() -> Vec<u8> {
    let tags = [
        (Tag::TileWidth, Shorts(&[2])),
        (Tag::TileLength, Shorts(&[2])),
        (Tag::GdalNodata, Text("-32768")),
        (Tag::ModelPixelScaleTag, Doubles(&[30.0, 20.0, 0.0])),
        (Tag::GeoKeyDirectoryTag, Shorts(&[1, 1, 0, 1, 1024, 0, 1, 1])),
    ];
    encode_tiff([3, 3], SIGNED, &[&[-1i16, 2, 4, 5], &[3, 0, 6, 0], &[7, 8, 0, 0], &[]], &tags)
}

#[test]
fn signed_and_float_heights_preserve_units() {
    let half = [-2.5, 800.0].map(|value| exr::prelude::f16::from_f32(value).to_bits());
    for (file, expected) in [
        (encode_tiff([2, 1], SIGNED, &[&[-128i8, 127]], &[]), Samples::I16(vec![-128, 127])),
        (encode_tiff([2, 1], SIGNED, &[&[-70_000i32, 5]], &[]), Samples::F32(vec![-70_000.0, 5.0])),
        (encode_tiff([2, 1], UNSIGNED, &[&[0, u32::MAX]], &[]), Samples::F32(vec![0.0, 1.0])),
        (encode_tiff([2, 1], FLOAT, &[&half], &[]), Samples::F32(vec![-2.5, 800.0])),
        (encode_tiff([2, 1], FLOAT, &[&[-0.1f64, 8848.0]], &[]), Samples::F32(vec![-0.1, 8848.0])),
    ] {
        let decoded = read_bytes(&file);
        assert_eq!((decoded.image.into_samples(), decoded.metadata.datum), (expected, 0.0));
    }
}

#[test]
fn large_heights_are_offset_by_datum() {
    let heights = [6_371_000.125f64, 6_371_000.062_5, -9999.0];
    let decoded = read_bytes(&encode_tiff([3, 1], FLOAT, &[&heights], &[(Tag::GdalNodata, Text("-9999"))]));
    let Samples::F32(samples) = decoded.image.samples() else { panic!("not floats") };
    assert_eq!((&samples[..2], decoded.metadata.datum), (&[0.0625, 0.0][..], heights[1]));
    assert!(samples[2].is_nan());
}

#[test]
fn nodata_is_nan_for_floats_and_metadata_for_integers() {
    let decoded =
        read_bytes(&encode_tiff([2, 1], FLOAT, &[&[-3.4e38f32, 1.0]], &[(Tag::GdalNodata, Text("-3.4e+38"))]));
    assert!(matches!(decoded.image.samples(), Samples::F32(samples) if samples[0].is_nan() && samples[1] == 1.0));
    let read_no_data = |text| {
        read_bytes(&encode_tiff([1, 1], UNSIGNED, &[&[7u16]], &[(Tag::GdalNodata, Text(text))])).metadata.no_data
    };
    assert_eq!(["65535", "-9999", "nan"].map(read_no_data), [Some(65535.0), None, None]);
}

#[test]
fn absent_tile_decodes_as_nodata() {
    let decoded = read_bytes(&encode_tiled_terrain());
    assert_eq!(decoded.image, create_image(3, Channels::Grey, vec![-1i16, 2, 3, 4, 5, 6, 7, 8, -32768]));
    assert_eq!((decoded.metadata.no_data, decoded.metadata.texel_size), (Some(-32768.0), Some([30.0, 20.0])));
}

#[test]
fn planar_tiles_may_overhang_the_image() {
    let tags = [Tag::TileWidth, Tag::TileLength, Tag::SamplesPerPixel, Tag::PlanarConfiguration];
    let file = encode_tiff([1, 1], UNSIGNED, &[&[1u8, 0, 0, 0], &[2, 0, 0, 0]], &tags.map(|tag| (tag, Shorts(&[2]))));
    assert_eq!(read_bytes(&file).image, create_image(1, Channels::GreyAlpha, vec![1u8, 2]));
}

#[test]
fn single_strip_planes_decode_in_virtual_strips() {
    let heights: Vec<f64> = (0..300 * 301).map(f64::from).collect();
    let expected: Vec<f32> = heights.iter().map(|&height| height as f32).collect();
    assert!(
        read_bytes(&encode_tiff([300, 301], FLOAT, &[&expected], &[])).image
            == create_image(300, Channels::Grey, expected.clone())
    );

    let tags = [(Tag::SamplesPerPixel, Shorts(&[2])), (Tag::PlanarConfiguration, Shorts(&[2]))];
    let file = encode_tiff([300, 301], FLOAT, &[&heights, &vec![1.0; heights.len()]], &tags);
    let texels = expected.iter().flat_map(|&height| [height, 1.0]).collect();
    assert!(read_bytes(&file).image == create_image::<f32>(300, Channels::GreyAlpha, texels));
}

#[test]
fn big_endian_samples_are_swapped() {
    // Width, height, bits, black is zero, and the strip's offset and length.
    let entries = [[256u16, 2], [257, 1], [258, 16], [262, 1], [273, 8], [279, 4]];
    let directory = entries.into_iter().flat_map(|[tag, value]| [tag, 3, 0, 1, value, 0]);
    let words = [0x4d4d, 42, 0, 12, 1000, 2000, 6].into_iter().chain(directory).chain([0, 0]);
    let file: Vec<u8> = words.flat_map(u16::to_be_bytes).collect();
    assert_eq!(read_bytes(&file).image, create_image(2, Channels::Grey, vec![1000u16, 2000]));
}

#[test]
fn photometric_interpretations_convert_to_grey_or_rgb() {
    let create_tags =
        |photometric, samples| [(Tag::PhotometricInterpretation, photometric), (Tag::SamplesPerPixel, samples)];
    let inverted = encode_tiff([2, 1], UNSIGNED, &[&[0u16, 1000]], &create_tags(Shorts(&[0]), Shorts(&[1])));
    assert_eq!(read_bytes(&inverted).image, create_image(2, Channels::Grey, vec![65535u16, 64535]));
    let cmyk = encode_tiff([1, 1], UNSIGNED, &[&[255u8, 0, 55, 51]], &create_tags(Shorts(&[5]), Shorts(&[4])));
    assert_eq!(read_bytes(&cmyk).image, create_image(1, Channels::Rgb, vec![0u8, 204, 160]));
    let colours = [3u16, 0, 1, 2, 2, 0].map(|index| [10 + index, 20 + index, 30 + index]).concat();
    assert_eq!(read_bytes(&encode_palette_tiff()).image, create_image(3, Channels::Rgb, colours));

    let mut tags = Vec::from(create_tags(Shorts(&[2]), Shorts(&[4])));
    tags.extend([(Tag::PlanarConfiguration, Shorts(&[2])), (Tag::ExtraSamples, Shorts(&[0]))]);
    let planar = encode_tiff([2, 1], UNSIGNED, &[&[1u8, 5], &[2, 6], &[3, 7], &[4, 8]], &tags);
    assert_eq!(read_bytes(&planar).image, create_image(2, Channels::Rgba, (1..=8u8).collect()));
}

#[test]
fn associated_alpha_is_unpremultiplied_unless_disabled() {
    let create_tags = |extra| [(Tag::SamplesPerPixel, Shorts(&[2])), (Tag::ExtraSamples, Shorts(extra))];
    let stored = [200u8, 255, 40, 51, 0, 0];
    let [associated, straight] =
        [&[1], &[2]].map(|extra| encode_tiff([3, 1], UNSIGNED, &[&stored], &create_tags(extra)));
    assert_eq!(read_bytes(&associated).image, create_image(3, Channels::GreyAlpha, vec![200u8, 255, 200, 51, 0, 0]));
    assert_eq!(read_bytes(&straight).image, create_image(3, Channels::GreyAlpha, stored.to_vec()));
    let options = ReadOptions { unpremultiply: false, ..ReadOptions::default() };
    assert_eq!(read_as_file("sprite", &associated, &options).unwrap(), read_bytes(&straight));
}

#[test]
fn unsupported_tiff_error_names_feature() {
    let encode_with_tag = |tag, value| encode_tiff([1, 1], UNSIGNED, &[&[7u8]], &[(tag, Shorts(&[value]))]);
    for (file, expected_substring) in [
        (encode_with_tag(Tag::NewSubfileType, 1), "preview"),
        (encode_with_tag(Tag::Compression, 34712), "JPEG 2000"),
        (encode_with_tag(Tag::Predictor, 3), "predictor 3"),
        (encode_with_tag(Tag::BitsPerSample, 40), "40-bit"),
        (encode_with_tag(Tag::PhotometricInterpretation, 8), "CIELab"),
        (encode_tiff::<u8>([1, 1], UNSIGNED, &[&[]], &[]), "strips or tiles are missing"),
    ] {
        let message = try_read_bytes(&file).unwrap_err().to_string();
        assert!(message.contains(expected_substring), "{message}");
    }
}

#[test]
fn geotiff_texel_size_uses_height_unit() {
    let assert_texel_size = |keys: &[[u16; 2]], tags: Vec<(Tag, TagValue)>, expected: [f64; 2]| {
        let entries = keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]);
        let keys: Vec<u16> = [1, 1, 0, keys.len() as u16].into_iter().chain(entries).collect();
        let tags: Vec<_> = tags.into_iter().chain([(Tag::GeoKeyDirectoryTag, Shorts(&keys))]).collect();
        let size = read_bytes(&encode_tiff([1, 2], FLOAT, &[&[0f32; 2]], &tags)).metadata.texel_size.unwrap();
        assert!((0..2).all(|axis| (size[axis] / expected[axis] - 1.0).abs() < 1e-4), "{size:?} for {expected:?}");
    };
    let create_scale_tag = || (Tag::ModelPixelScaleTag, Doubles(&[10.0, 10.0, 0.0]));
    // A degree at 60° north, which is the middle row's latitude, is 55.80 km wide and 111.41 km long.
    let degrees = vec![
        (Tag::ModelPixelScaleTag, Doubles(&[1.0, 1.0, 0.0])),
        (Tag::ModelTiepointTag, Doubles(&[0.0, 0.0, 0.0, 10.0, 61.0, 0.0])),
    ];
    assert_texel_size(&[[1024, 2]], degrees, [55_800.0, 111_412.0]);
    assert_texel_size(&[[1024, 1], [3076, 9002]], vec![create_scale_tag()], [10.0; 2]);
    assert_texel_size(&[[1024, 1], [3076, 9002], [4099, 9001]], vec![create_scale_tag()], [3.048; 2]);
    // UTM, with heights in feet from the EPSG code or from GDAL's metadata.
    assert_texel_size(&[[1024, 1], [3072, 26910], [4096, 8228]], vec![create_scale_tag()], [32.808; 2]);
    let feet = (Tag::Unknown(42112), Text(r#"<Item name="UNITTYPE" sample="0" role="unittype">ft</Item>"#));
    assert_texel_size(&[[1024, 1], [3072, 32633]], vec![create_scale_tag(), feet], [32.808; 2]);
    let decimetres = (Tag::Unknown(42112), Text(r#"<Item name="SCALE" sample="0" role="scale">0.1</Item>"#));
    assert_texel_size(&[[1024, 1]], vec![create_scale_tag(), decimetres], [100.0; 2]);
    let rotation = [[3.0, 8.0, 0.0, 0.0], [4.0, -6.0, 0.0, 0.0], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
    assert_texel_size(&[[1024, 1]], vec![(Tag::ModelTransformationTag, Doubles(rotation.as_flattened()))], [5.0, 10.0]);
}

#[test]
fn overhanging_lzw_tiles_decode() {
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        // Writers pad with zeros, which makes the last LZW strings long.
        let tile: Vec<u8> = (0..32 * 32).map(|index| if index % 32 < 27 { rng.u8(..3) } else { 0 }).collect();
        let mut compressed = Vec::new();
        Lzw.write_to(&mut compressed, &tile).unwrap();
        let tags =
            [(Tag::TileWidth, Shorts(&[32])), (Tag::TileLength, Shorts(&[32])), (Tag::Compression, Shorts(&[5]))];
        let expected: Vec<u8> = tile.chunks(32).flat_map(|row| &row[..27]).copied().collect();
        assert_eq!(
            read_bytes(&encode_tiff([27, 32], UNSIGNED, &[&compressed], &tags)).image.samples(),
            &Samples::U8(expected),
            "{seed}"
        );
    }
}
