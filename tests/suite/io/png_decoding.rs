//! Decoding PNGs from other encoders.

use normalsmith::io::FileErrorKind;
use normalsmith::{Channels, Format, Layout, SampleType, Size};
use png::{BitDepth, ColorType, Compression, Filter};

use super::decoding::encode_png;
use super::{create_image, create_texture, read_bytes, try_read_bytes};

/// An 8-bit grey PNG with the given `IDAT` chunks.
fn encode_grey_png(width: u32, height: u32, interlaced: bool, chunks: &[&[u8]]) -> Vec<u8> {
    let (mut file, mut info) = (Vec::new(), png::Info::with_size(width, height));
    info.interlaced = interlaced;
    let mut writer = png::Encoder::with_info(&mut file, info).unwrap().write_header().unwrap();
    chunks.iter().for_each(|chunk| writer.write_chunk(png::chunk::IDAT, chunk).unwrap());
    drop(writer);
    file
}

/// Level 1 sets FLEVEL to 0, which selects the literal inflater.
fn compress_zlib(level: u8, rows: &[u8]) -> Vec<u8> {
    sirocco::compress(sirocco::Format::Zlib, sirocco::deflate::Level::new(level), rows)
}

#[test]
fn png_expands_low_depths_palettes_and_trns() {
    let two_bits = encode_png([4, 1], &[0b00_01_10_11], |info| info.bit_depth = png::BitDepth::Two);
    assert_eq!(read_bytes(&two_bits).image, create_image(4, Channels::Grey, vec![0u8, 85, 170, 255]));
    let keyed = encode_png([2, 1], &[1, 2, 3, 4], |info| {
        (info.bit_depth, info.trns) = (png::BitDepth::Sixteen, Some(vec![3, 4].into()));
    });
    assert_eq!(read_bytes(&keyed).image, create_image(2, Channels::GreyAlpha, vec![0x0102u16, 65535, 0x0304, 0]));

    let decode_indexed = |palette: [u8; 6], alpha: Option<Vec<u8>>| {
        let file = encode_png([2, 1], &[1, 0], |info| {
            info.color_type = png::ColorType::Indexed;
            (info.palette, info.trns) = (Some(palette.to_vec().into()), alpha.map(Into::into));
        });
        read_bytes(&file).image
    };
    assert_eq!(decode_indexed([5, 5, 5, 9, 9, 9], None), create_image(2, Channels::Grey, vec![9u8, 5]));
    assert_eq!(
        decode_indexed([1, 2, 3, 4, 5, 6], Some(vec![0])),
        create_image(2, Channels::Rgba, vec![4u8, 5, 6, 255, 1, 2, 3, 0])
    );
}

#[test]
fn every_layout_decodes_with_every_filter() {
    let colours = [
        (ColorType::Grayscale, Channels::Grey),
        (ColorType::GrayscaleAlpha, Channels::GreyAlpha),
        (ColorType::Rgb, Channels::Rgb),
        (ColorType::Rgba, Channels::Rgba),
    ];
    let filters = [Filter::NoFilter, Filter::Sub, Filter::Up, Filter::Avg, Filter::Paeth, Filter::Adaptive];
    // Less than one row group, one row more than a group, and several bands in the wider layouts.
    let mut sizes = [[1, 1], [3, 16], [47, 15], [17, 46], [331, 250]].into_iter().cycle();
    let mut compressions = [Compression::Fast, Compression::Balanced].into_iter().cycle();
    for ((colour, channels), filter) in colours.into_iter().flat_map(|colour| filters.map(|filter| (colour, filter))) {
        for (depth, sample) in [(BitDepth::Eight, SampleType::U8), (BitDepth::Sixteen, SampleType::U16)].repeat(2) {
            let size = Size::from(sizes.next().unwrap());
            let texture = create_texture(Format::Plain(Layout::new(channels, sample)), size, 1);
            let mut stored = texture.bytes().to_vec();
            if sample == SampleType::U16 {
                stored.as_chunks_mut().0.iter_mut().for_each(|bytes| *bytes = u16::from_ne_bytes(*bytes).to_be_bytes());
            }
            let mut file = Vec::new();
            let mut encoder = png::Encoder::new(&mut file, size.width, size.height);
            encoder.set_color(colour);
            encoder.set_depth(depth);
            encoder.set_compression(compressions.next().unwrap());
            encoder.set_filter(filter);
            encoder.write_header().unwrap().write_image_data(&stored).unwrap();
            let (image, expected) = (read_bytes(&file).image, texture.view().unwrap());
            let is_same = (0..size.height).all(|y| image.view().row(y) == expected.row(y));
            assert!(is_same && image.layout() == expected.layout(), "{colour:?} {depth:?} {filter:?} {size}");
        }
        compressions.next();
    }
}

#[test]
fn random_filters_decode_as_in_png_crate() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (width, height) = (1000, 700);
    let generate_byte = |index: u32| if index.is_multiple_of(width + 1) { rng.u8(..5) } else { rng.u8(..) };
    let rows: Vec<u8> = (0..(width + 1) * height).map(generate_byte).collect();
    for level in [1, 6] {
        let file = encode_grey_png(width, height, false, &compress_zlib(level, &rows).chunks(8192).collect::<Vec<_>>());
        let mut expected = vec![0u8; (width * height) as usize];
        png::Decoder::new(std::io::Cursor::new(&file)).read_info().unwrap().next_frame(&mut expected).unwrap();
        assert!(read_bytes(&file).image == create_image(width, Channels::Grey, expected));
    }
}

#[test]
fn idat_splits_anywhere_and_requires_every_row() {
    // Constant rows, so that the last few compressed bytes expand to many rows.
    for (level, height) in [1, 6].into_iter().flat_map(|level| [1, 224, 270, 271, 272, 541].map(|rows| (level, rows))) {
        let stream = compress_zlib(level, &[&[1, 7][..], &[0; 1022]].concat().repeat(height as usize));
        let tiny_chunks: Vec<&[u8]> = stream.chunks(1).flat_map(|byte| [byte, &[]]).collect();
        for chunks in [&[&stream[..]][..], &tiny_chunks] {
            let expected = create_image(1023, Channels::Grey, vec![7u8; 1023 * height as usize]);
            assert!(read_bytes(&encode_grey_png(1023, height, false, chunks)).image == expected, "{level} {height}");
            let error = try_read_bytes(&encode_grey_png(1023, height + 1, false, chunks)).unwrap_err();
            assert!(matches!(error.kind, FileErrorKind::Truncated), "{error}");
        }
    }
    let error = try_read_bytes(&encode_grey_png(1, 1, false, &[&compress_zlib(6, &[5, 0])])).unwrap_err();
    assert!(error.to_string().contains("filter"), "{error}");
}

#[test]
fn interlaced_png_is_deinterlaced() {
    // Of a 2×2 image, pass 1 holds the first texel, pass 6 the second, and pass 7 the lower row.
    let file = encode_grey_png(2, 2, true, &[&compress_zlib(6, &[0, 1, 0, 2, 0, 3, 4])]);
    assert_eq!(read_bytes(&file).image, create_image(2, Channels::Grey, vec![1u8, 2, 3, 4]));
}

#[test]
fn any_flipped_bit_is_detected() {
    for level in [1, 6] {
        let valid_file = encode_grey_png(3, 1, false, &[&compress_zlib(level, &[0, 1, 2, 3])]);
        for bit in 0..8 * valid_file.len() {
            let mut file = valid_file.clone();
            file[bit / 8] ^= 1 << (bit % 8);
            assert!(try_read_bytes(&file).is_err(), "bit {bit} at level {level}");
        }
    }
}

#[test]
fn palette_with_partial_entry_is_corrupt() {
    let file = encode_png([1, 1], &[0], |info| {
        (info.color_type, info.palette) = (ColorType::Indexed, Some(vec![1, 2, 3, 4].into()));
    });
    assert!(matches!(try_read_bytes(&file).unwrap_err().kind, FileErrorKind::Corrupt { .. }));
}
