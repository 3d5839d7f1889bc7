//! Texture arrays and cube maps in DDS and KTX2.

use std::io::Cursor;

use dds::DataRegion;
use normalsmith::io::{self, Container, DecodedLayers, Decoder, FileErrorKind, ReadOptions, WriteOptions};
use normalsmith::{BlockFormat, Channels, Format, Hint, LayerShape, LayeredTexture, Layout, SampleType, Size, Texture};

use super::{create_texture, create_write_options, try_read_bytes};

const RGBA8: Format = Format::Plain(Layout::new(Channels::Rgba, SampleType::U8));
const ARRAY: LayerShape = LayerShape { array_length: Some(3), is_cube_map: false };
const CUBE_MAP: LayerShape = LayerShape { array_length: None, is_cube_map: true };
const CUBE_ARRAY: LayerShape = LayerShape { array_length: Some(2), is_cube_map: true };

/// Distinct 6×6 textures with three levels.
fn create_layers(format: Format, shape: LayerShape) -> Vec<Texture> {
    let create_layer = |index| {
        let mut texture = create_texture(format, Size::new(6, 6), 3);
        texture.levels.iter_mut().flat_map(|level| &mut level.bytes).for_each(|byte| *byte += 7 * index as u8);
        texture
    };
    (0..shape.layer_count()).map(create_layer).collect()
}

fn encode_layers(layers: &[Texture], shape: LayerShape, options: &WriteOptions) -> Result<Vec<u8>, FileErrorKind> {
    let mut file = Vec::new();
    io::encode_layers(Cursor::new(&mut file), &LayeredTexture { shape, layers: layers.iter().collect() }, options)?;
    Ok(file)
}

fn create_file(container: Container, shape: LayerShape) -> Vec<u8> {
    encode_layers(&create_layers(RGBA8, shape), shape, &create_write_options(container)).unwrap()
}

fn decode_layers(file: &[u8], options: &ReadOptions) -> Result<DecodedLayers, FileErrorKind> {
    Decoder::new(Cursor::new(file), options)?.decode_layers()
}

#[test]
fn every_layer_round_trips() {
    let zstd = WriteOptions { zstd: Some(true), ..create_write_options(Container::Ktx2) };
    for options in [create_write_options(Container::Dds), create_write_options(Container::Ktx2), zstd] {
        for shape in [ARRAY, CUBE_MAP, CUBE_ARRAY] {
            for format in [RGBA8, Format::Blocks(BlockFormat::Bc5), Format::Blocks(BlockFormat::Bc7)] {
                let layers = create_layers(format, shape);
                let file = encode_layers(&layers, shape, &options).unwrap();
                let decoded = decode_layers(&file, &ReadOptions::default()).unwrap();
                let expected = layers.iter().map(|layer| io::decode_blocks(layer).unwrap());
                assert_eq!(decoded.shape, shape);
                assert!(
                    decoded.layers.into_iter().map(|layer| layer.image).eq(expected),
                    "{options:?} {shape} {format:?}"
                );
                assert!(decode_layers(&file[..file.len() - 1], &ReadOptions::default()).is_err());
                assert!(try_read_bytes(&file).unwrap_err().to_string().contains(&shape.to_string()));
            }
        }
    }
}

#[test]
fn independent_parsers_find_each_layer_and_level() {
    for shape in [ARRAY, CUBE_MAP, CUBE_ARRAY] {
        let layers = create_layers(Format::Blocks(BlockFormat::Bc5), shape);
        let [dds_file, ktx2_file] = [Container::Dds, Container::Ktx2]
            .map(|container| encode_layers(&layers, shape, &create_write_options(container)).unwrap());

        let reader = ktx2::Reader::new(ktx2_file).unwrap();
        let header = reader.header();
        assert_eq!((header.layer_count, header.face_count), (shape.array_length.unwrap_or(0), shape.face_count()));
        for (index, level) in reader.levels().enumerate() {
            assert!(level.data.iter().eq(layers.iter().flat_map(|layer| &layer.levels[index].bytes)), "{shape}");
        }

        let decoder = dds::Decoder::new(Cursor::new(&dds_file)).unwrap();
        assert_eq!((decoder.format(), decoder.header().is_cube_map()), (dds::Format::BC5_UNORM, shape.is_cube_map));
        let expected: Vec<u8> =
            layers.iter().flat_map(|layer| &layer.levels).flat_map(|level| level.bytes.clone()).collect();
        assert!(decoder.layout().data_len() == expected.len() as u64 && dds_file.ends_with(&expected), "{shape}");
    }
}

#[test]
fn dds_cube_map_may_count_faces_as_array_elements() {
    let layers = create_layers(Format::Blocks(BlockFormat::Bc7), CUBE_MAP);
    let mut file = encode_layers(&layers, CUBE_MAP, &create_write_options(Container::Dds)).unwrap();
    let expected = decode_layers(&file, &ReadOptions::default()).unwrap();
    file[140] = 6;
    assert!(decode_layers(&file, &ReadOptions::default()).unwrap() == expected);
}

#[test]
fn limits_apply_to_all_layers() {
    for (container, length_offset) in [(Container::Dds, 140), (Container::Ktx2, 32)] {
        let mut file = create_file(container, ARRAY);
        let decode_with_limit =
            |max_pixels| decode_layers(&file, &ReadOptions { max_pixels, ..ReadOptions::default() });
        assert!(decode_with_limit(108).is_ok());
        assert_eq!(decode_with_limit(107).unwrap_err().list_hints(), [Hint::with_value("max-pixels", 108)]);
        file[length_offset + 2] = 1;
        assert!(decode_layers(&file, &ReadOptions::default()).unwrap_err().to_string().contains("65539 layers"));
    }
}

#[test]
fn invalid_layers_are_not_written() {
    let (mut layers, options) = (create_layers(RGBA8, ARRAY), create_write_options(Container::Ktx2));
    let get_message =
        |layers: &[Texture], shape, options| encode_layers(layers, shape, options).unwrap_err().to_string();
    assert!(get_message(&layers, CUBE_MAP, &options).contains("one texture for each layer"));
    let png_options = create_write_options(Container::Png);
    assert!(get_message(&layers, ARRAY, &png_options).contains("PNG cannot store an array of 3 layers"));
    layers[2] = Texture::new(RGBA8, Size::new(6, 4), 3);
    assert!(get_message(&layers, ARRAY, &options).contains("same format, size and level count"));
    assert!(get_message(&vec![layers[2].clone(); 6], CUBE_MAP, &options).contains("square faces"));
}

#[test]
fn mutated_headers_never_panic_a_decoder() {
    let (mut rng, options) =
        (fastrand::Rng::with_seed(1), ReadOptions { max_pixels: 1 << 16, ..ReadOptions::default() });
    let mut valid_files = vec![super::fixtures::load_fixture("array_etc1s.ktx2")];
    for container in [Container::Dds, Container::Ktx2] {
        valid_files.extend([ARRAY, CUBE_MAP].map(|shape| create_file(container, shape)));
    }
    for (index, valid_file) in valid_files.iter().enumerate() {
        for _ in 0..1000 {
            let mut file = valid_file.clone();
            let offset = rng.usize(..file.len().min(400));
            file[offset] = [0, 255, rng.u8(..8), rng.u8(..)][rng.usize(..4)];
            let is_panic = matches!(decode_layers(&file, &options), Err(FileErrorKind::DecoderPanic));
            assert!(!is_panic, "file {index}, byte {offset} = {}", file[offset]);
        }
    }
}
