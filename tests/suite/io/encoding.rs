//! Encoding: round trips, compatibility with other decoders, and invalid textures.

use std::io::Cursor;

use exr::prelude::{ReadChannels, ReadLayers};
use normalsmith::io::{self, Container, FileErrorKind, WriteOptions};
use normalsmith::{
    BlockFormat, Channels, Format, FormatError, Green, Layout, Quality, SampleType, Size, Swizzle, Texture,
};
use tiff::decoder::Decoder;

use super::{RGB8, collect_texels, create_texture, create_write_options, read_bytes, write_to_bytes};

const QUALITIES: [Quality; 3] = [Quality::Fast, Quality::Normal, Quality::Best];
/// Several strips in any layout but 8-bit grey.
const SIZE: Size = Size::new(403, 331);

fn list_layouts() -> impl Iterator<Item = Layout> {
    let samples = [SampleType::U8, SampleType::U16, SampleType::F32];
    let channels = [Channels::Grey, Channels::Rg, Channels::Rgb, Channels::Rgba];
    channels.into_iter().flat_map(move |channels| samples.map(|sample| Layout::new(channels, sample)))
}

#[test]
fn every_container_round_trips_supported_layouts() {
    for (container, layout) in
        Container::ALL.into_iter().flat_map(|container| list_layouts().map(move |layout| (container, layout)))
    {
        for size in [Size::new(1, 1), Size::new(37, 19)] {
            let texture = create_texture(Format::Plain(layout), size, 1);
            if container.validate_format(texture.format, size).is_ok() {
                let image = read_bytes(&write_to_bytes(&texture, &create_write_options(container))).image;
                assert_eq!(image.size(), size);
                assert!(
                    collect_texels(image.view()) == collect_texels(texture.view().unwrap()),
                    "{container} {layout:?} {size}"
                );
            }
        }
    }
}

#[test]
fn png_and_tiff_crates_decode_output_at_every_quality() {
    let integer_layouts =
        list_layouts().filter(|layout| layout.sample != SampleType::F32 && layout.channels != Channels::Rg);
    for (layout, quality) in integer_layouts.zip(QUALITIES.into_iter().chain([Quality::Normal]).cycle()) {
        let texture = create_texture(Format::Plain(layout), SIZE, 1);
        let encode_file = |container| {
            Cursor::new(write_to_bytes(&texture, &WriteOptions { quality, ..create_write_options(container) }))
        };

        let mut decode_options = png::DecodeOptions::default();
        decode_options.set_ignore_adler32(false);
        let mut png = png::Decoder::new_with_options(encode_file(Container::Png), decode_options).read_info().unwrap();
        let mut samples = vec![0; png.output_buffer_size().unwrap()];
        png.next_frame(&mut samples).unwrap();
        png.finish().unwrap();
        if layout.sample == SampleType::U16 {
            samples.as_chunks_mut().0.iter_mut().for_each(|bytes| *bytes = u16::from_be_bytes(*bytes).to_ne_bytes());
        }
        assert!(samples == texture.bytes(), "PNG {layout:?} {quality:?}");
        let info = png.info();
        assert!(info.gama_chunk.is_none() && info.srgb.is_none() && info.icc_profile.is_none());

        let mut tiff = Decoder::new(encode_file(Container::Tiff)).unwrap().read_image().unwrap();
        assert!(tiff.as_buffer(0).as_bytes() == texture.bytes(), "TIFF {layout:?} {quality:?}");
    }
}

#[test]
fn exr_crate_decodes_output_at_every_quality() {
    // Noise, which deflate does not shrink, and 2.5 blocks of compressible gradients.
    let mut noise = Texture::new(Format::Plain(Layout::new(Channels::Grey, SampleType::F32)), Size::new(3, 2), 1);
    noise.levels[0].bytes = (0..24).map(|index: u8| index.wrapping_mul(index) % 127).collect();
    let gradients = create_texture(Format::Plain(Layout::new(Channels::Grey, SampleType::U16)), Size::new(50, 40), 1);
    for (texture, quality) in
        [&noise, &gradients].into_iter().flat_map(|texture| QUALITIES.map(|quality| (texture, quality)))
    {
        let file =
            Cursor::new(write_to_bytes(texture, &WriteOptions { quality, ..create_write_options(Container::Exr) }));
        let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
        let image = reader.all_attributes().pedantic().from_buffered(file).unwrap();
        let samples = image.layer_data.channel_data.list[0].sample_data.values_as_f32();
        assert!(samples.eq(collect_texels(texture.view().unwrap()).iter().map(|texel| texel[0])), "{quality:?}");
    }
}

#[test]
fn output_is_independent_of_thread_count() {
    // More strips than one batch of a single thread.
    let tall = create_texture(Format::Plain(RGB8), Size::new(400, 2000), 1);
    let short = create_texture(Format::Plain(RGB8), Size::new(30, 300), 1);
    for (container, texture) in [(Container::Png, &tall), (Container::Tiff, &tall), (Container::Exr, &short)] {
        let [single_threaded, multi_threaded] = [1, 5].map(|thread_count| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
            pool.install(|| write_to_bytes(texture, &create_write_options(container)))
        });
        assert!(single_threaded == multi_threaded, "{container}");
        assert!(
            collect_texels(read_bytes(&single_threaded).image.view()) == collect_texels(texture.view().unwrap()),
            "{container}"
        );
    }
}

#[test]
fn png_compresses_flat_maps_and_best_quality_finds_matches() {
    let mut flat = Texture::new(Format::Plain(RGB8), Size::new(1024, 1024), 1);
    flat.levels[0].bytes.as_chunks_mut().0.fill([128, 128, 255]);
    assert!(write_to_bytes(&flat, &create_write_options(Container::Png)).len() < flat.bytes().len() / 400);

    // A pattern that repeats along the row, which only a search for matches finds.
    let mut tiled = create_texture(Format::Plain(RGB8), SIZE, 1);
    let tile = tiled.bytes()[..300].to_vec();
    tiled.levels[0].bytes.iter_mut().zip(tile.iter().cycle()).for_each(|(byte, &repeated)| *byte = repeated);
    let [_, normal, best] = QUALITIES
        .map(|quality| write_to_bytes(&tiled, &WriteOptions { quality, ..create_write_options(Container::Png) }));
    assert!(best.len() < normal.len() / 10 && read_bytes(&best) == read_bytes(&normal));
}

#[test]
fn green_and_swizzle_round_trip() {
    let texture = create_texture(Format::Plain(RGB8), Size::new(4, 4), 1);
    let conventions =
        [(None, None), (Some(Green::Up), None), (None, Some(Swizzle::YX)), (Some(Green::Down), Some(Swizzle::DXT5NM))];
    for container in crate::support::LABELLED_CONTAINERS {
        for (green, swizzle) in conventions {
            let metadata = read_bytes(&write_to_bytes(
                &texture,
                &WriteOptions { green, swizzle, ..create_write_options(container) },
            ))
            .metadata;
            assert_eq!((metadata.green, metadata.swizzle), (green, swizzle), "{container}");
        }
    }
}

#[test]
fn unsupported_texture_error_lists_alternative_containers() {
    let get_error_message = |container: Container, format, width| {
        container.validate_format(format, Size::new(width, 4)).unwrap_err().to_string()
    };
    let rgb16 = Format::Plain(Layout::new(Channels::Rgb, SampleType::U16));
    assert!(
        get_error_message(Container::Png, Format::Blocks(BlockFormat::Bc5), 4).ends_with("BC5 blocks; use dds or ktx2")
    );
    assert!(get_error_message(Container::Tga, rgb16, 4).contains("16-bit samples; use png"));
    assert!(get_error_message(Container::Tga, Format::Plain(RGB8), 65536).contains("65535"));
    assert_eq!(Container::from_extension("TIFF"), Some(Container::Tiff));
}

#[test]
fn invalid_texture_fails_without_creating_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("map");
    let mipmapped = create_texture(Format::Plain(RGB8), Size::new(8, 8), 4);
    let mut short = mipmapped.clone();
    short.levels[2].bytes.pop();
    let empty = Texture { levels: Vec::new(), ..mipmapped };
    let (base_size, size) = (Size::new(8, 8), Size::new(2, 2));
    for (texture, container, expected) in [
        (&mipmapped, Container::Png, FormatError::UnsupportedMipmaps { container: Container::Png, level_count: 4 }),
        (&short, Container::Dds, FormatError::InvalidLevel { index: 2, base_size, size, length_bytes: 11 }),
        (&empty, Container::Ktx2, FormatError::EmptyTexture),
    ] {
        let error = io::write(&path, texture, &create_write_options(container)).unwrap_err();
        assert!(
            matches!(&error.kind, FileErrorKind::Unstorable(actual) if *actual == expected.clone().into()),
            "{error}"
        );
        assert!(!path.exists());
    }
}
