//! ASTC, ETC2, EAC and Basis Universal in KTX2 and `.astc`, and Zstandard supercompression.

use std::io::Cursor;
use std::path::Path;

use normalsmith::io::{self, Container, FileErrorKind, ReadOptions, WriteOptions};
use normalsmith::{BlockFormat, Channels, Format, Input, Level, Quality, Size, Swizzle, Texture};

use super::fixtures::{decode_fixture, load_fixture};
use super::gpu_textures::encode_supercompressed_ktx2;
use super::{RGB8, collect_texels, create_texture, create_write_options, read_bytes, try_read_bytes, write_to_bytes};

/// An ASTC void-extent block of one RGBA colour.
fn encode_solid_astc_block(color: [u8; 4]) -> Vec<u8> {
    [&0xffff_ffff_ffff_fdfc_u64.to_le_bytes()[..], color.map(|code| [code; 2]).as_flattened()].concat()
}

/// A UASTC block of mode 8, which is one RGBA colour.
fn encode_solid_uastc_block(color: [u8; 4]) -> Vec<u8> {
    (0x17 | u128::from(u32::from_le_bytes(color)) << 5).to_le_bytes().into()
}

fn create_uniform_texture(format: BlockFormat, block: &[u8]) -> Texture {
    Texture { format: Format::Blocks(format), levels: vec![Level { size: Size::new(6, 5), bytes: block.repeat(4) }] }
}

/// A KTX2 file whose only level is `blocks`, for a 13×13 image.
fn wrap_in_ktx2(vk_format: u32, blocks: &[u8]) -> Vec<u8> {
    let placeholder = Texture::new(Format::Blocks(BlockFormat::Bc5), Size::new(13, 13), 1);
    let mut file = encode_supercompressed_ktx2(&placeholder, 0, |_| blocks.to_vec());
    file[12..16].copy_from_slice(&vk_format.to_le_bytes());
    file
}

#[test]
fn every_format_matches_independent_decoder() {
    let cases = load_fixture("mobile_blocks.bin");
    let (mut remaining, mut case_count) = (&cases[..], 0);
    while let Some(header) = remaining.split_off(..12) {
        let [vk_format, block_bytes, texel_bytes] =
            [0, 1, 2].map(|index| u32::from_le_bytes(header.as_chunks().0[index]));
        let [blocks, expected] =
            [block_bytes, texel_bytes].map(|length| remaining.split_off(..length as usize).unwrap());
        let image = read_bytes(&wrap_in_ktx2(vk_format, blocks)).image;
        let channel_count = image.layout().channels.count();
        let tolerance = match vk_format {
            ..=152 => 0.01,
            // The independent decoder of signed EAC also omits the clamp of a base of -128 to -127.
            154 | 156 => 2.01,
            // The independent decoders of EAC and ASTC round differently.
            _ => 1.01,
        };
        for (actual, expected) in collect_texels(image.view()).iter().zip(expected.chunks(4)) {
            // The colour of a transparent texel of punch-through ETC2 is black by the specification.
            let expected = if vk_format == 149 && expected[3] == 0 { &[0; 4] } else { expected };
            let is_close = |channel: usize| (255.0 * actual[channel] - f32::from(expected[channel])).abs() <= tolerance;
            assert!((0..channel_count).all(is_close), "VkFormat {vk_format}: {actual:?} for {expected:?}");
        }
        case_count += 1;
    }
    assert_eq!(case_count, 21);
}

#[test]
fn eac_rounds_eleven_bits_and_maps_signed_zero_to_flat() {
    // Multiplier 0, table 13 and index 4 give a modifier of 0.
    let encode_block = |base: u8| [base, 13, 0x92, 0x49, 0x24, 0x92, 0x49, 0x24].repeat(16);
    for (vk_format, base, expected) in [(153, 128, 128), (153, 255, 255), (154, 0, 128), (154, 127, 254), (154, 128, 1)]
    {
        let image = read_bytes(&wrap_in_ktx2(vk_format, &encode_block(base))).image;
        assert_eq!(image.view().row(12), [expected; 13], "VkFormat {vk_format}, base {base}");
    }
}

#[test]
fn normal_maps_of_other_encoders_have_their_swizzle_and_slopes() {
    for (name, swizzle, y_channel, max_mean_error) in [
        ("ridges_rrrg.astc", Swizzle::RRRG, 3, 4.0),
        ("ridges_rrrg_etc1s.ktx2", Swizzle::RRRG, 3, 5.0),
        ("ridges_rrrg_uastc.ktx2", Swizzle::RRRG, 3, 2.0),
        ("ridges_xyz_uastc.ktx2", Swizzle::XYZ, 1, 3.0),
    ] {
        let decoded = decode_fixture(name);
        let input = Input { hints: decoded.metadata.hints(Path::new("ridges")), ..Input::default() };
        let encoding = input.identify(decoded.image.view()).unwrap().encoding();
        assert_eq!(encoding.map(|encoding| encoding.swizzle), Some(swizzle), "{name}");
        let mut error_sum = 0.0;
        for (index, texel) in collect_texels(decoded.image.view()).into_iter().enumerate() {
            let [column, row] = [index % 24, index / 24].map(|coord| coord as f32 * std::f32::consts::PI);
            let [x, y] = [0.5 * (column / 6.0).sin(), 0.2 * (row / 4.0).sin()];
            let encode = |slope: f32| 127.5 * (1.0 + slope / (x * x + y * y + 1.0).sqrt());
            error_sum += (255.0 * texel[0] - encode(x)).abs() + (255.0 * texel[y_channel] - encode(y)).abs();
        }
        let mean_error = error_sum / (2.0 * 24.0 * 24.0);
        assert!(mean_error <= max_mean_error, "{name}: {mean_error}");
    }
}

#[test]
fn etc1s_array_has_distinct_layers() {
    let decoder = io::Decoder::new(Cursor::new(load_fixture("array_etc1s.ktx2")), &ReadOptions::default()).unwrap();
    let layers = decoder.decode_layers().unwrap().layers;
    // The flat layer has x = 0 where the ridges have their largest slope.
    let reds: Vec<_> = layers.iter().map(|layer| layer.image.view().texel(3, 0)[0]).collect();
    assert!(reds.len() == 2 && (reds[0] - 0.5).abs() < 0.04 && reds[1] > 0.62, "{reds:?}");
}

#[test]
fn astc_container_has_standard_header_and_reads_back() {
    let texture = create_uniform_texture(BlockFormat::Astc4x4, &encode_solid_astc_block([7, 7, 7, 255]));
    let file = write_to_bytes(&texture, &create_write_options(Container::Astc));
    assert_eq!(file, [b"\x13\xab\xa1\x5c\x04\x04\x01\x06\0\0\x05\0\0\x01\0\0", texture.bytes()].concat());
    let image = read_bytes(&file).image;
    assert_eq!((image.layout().channels, image.view().row(4)), (Channels::Grey, &[7; 6][..]));

    assert!(matches!(try_read_bytes(&file[..file.len() - 1]).unwrap_err().kind, FileErrorKind::Truncated));
    // Byte 17 holds the HDR flag of the first block.
    for (offset, value, cause) in [(4, 7, "block size"), (13, 2, "volume"), (17, 0xff, "HDR")] {
        let mut file = file.clone();
        file[offset] = value;
        assert!(try_read_bytes(&file).unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn uastc_descriptor_declares_its_channels_and_zstd_is_the_default() {
    for (alpha, swizzle, channel_id) in [(255, None, 0), (9, None, 3), (9, Some(Swizzle::RRRG), 5)] {
        let texture = create_uniform_texture(BlockFormat::Uastc, &encode_solid_uastc_block([1, 2, 3, alpha]));
        for (zstd, scheme) in [(None, Some(ktx2::SupercompressionScheme::Zstandard)), (Some(false), None)] {
            let file =
                write_to_bytes(&texture, &WriteOptions { swizzle, zstd, ..create_write_options(Container::Ktx2) });
            let header = ktx2::Reader::new(&file).unwrap().header();
            assert_eq!((header.format, header.type_size, header.supercompression_scheme), (None, 1, scheme));
            let descriptor = &file[header.index.dfd_byte_offset as usize..][..header.index.dfd_byte_length as usize];
            let words: Vec<_> = descriptor.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
            let sample = channel_id << 24 | 127 << 16;
            assert_eq!(words, [44, 0, 40 << 16 | 2, 1 << 16 | 166, 0x0303, 16, 0, sample, 0, 0, u32::MAX]);
            let texel = read_bytes(&file).image.view().texel(5, 4).map(|value| (value * 255.0).round() as u8);
            assert_eq!(texel, [1, 2, 3, alpha]);
        }
    }
}

#[test]
fn zstd_holds_the_same_levels_and_detects_corruption() {
    for format in [Format::Plain(RGB8), Format::Blocks(BlockFormat::EacR11)] {
        let texture = create_texture(format, Size::new(37, 19), 6);
        let plain = write_to_bytes(&texture, &create_write_options(Container::Ktx2));
        for quality in [Quality::Fast, Quality::Normal, Quality::Best] {
            let options = WriteOptions { zstd: Some(true), quality, ..create_write_options(Container::Ktx2) };
            let mut file = write_to_bytes(&texture, &options);
            let [actual, expected] = [&file, &plain].map(|file| ktx2::Reader::new(file).unwrap());
            assert_eq!(actual.levels().len(), 6);
            for (actual, expected) in actual.levels().zip(expected.levels()) {
                assert_eq!(zstd::decode_all(actual.data).unwrap(), expected.data);
                assert_eq!(actual.uncompressed_byte_length, expected.data.len() as u64);
            }
            assert!(read_bytes(&file) == read_bytes(&plain));
            let offset = file.len() - 10;
            file[offset] ^= 1;
            assert!(try_read_bytes(&file).is_err());
        }
    }
}

#[test]
fn zstd_level_is_not_decompressed_past_its_image() {
    // A run-length frame of 64 GiB: each 4-byte block expands to 128 KiB of zeros.
    let encode_block = |is_last: u32| (128 << 13 | 1 << 1 | is_last).to_le_bytes();
    let frame = [&b"\x28\xb5\x2f\xfd\0\x38"[..], &encode_block(0).repeat(1 << 19), &encode_block(1)].concat();
    for format in [Format::Plain(RGB8), Format::Blocks(BlockFormat::Bc5), Format::Blocks(BlockFormat::EacRg11)] {
        let texture = Texture::new(format, Size::new(16, 16), 1);
        let error = try_read_bytes(&encode_supercompressed_ktx2(&texture, 2, |_| frame.clone())).unwrap_err();
        assert!(error.to_string().contains("level 0 is too long for 16x16 texels"), "{error}");
    }
}

#[test]
fn random_blocks_decode_or_fail_without_panic() {
    let (mut rng, mut decoded_count) = (fastrand::Rng::with_seed(1), 0);
    for format in [BlockFormat::Astc4x4, BlockFormat::Uastc, BlockFormat::Bc7, BlockFormat::EacRg11] {
        for _ in 0..2000 {
            let texture = create_uniform_texture(format, &rng.u128(..).to_le_bytes());
            decoded_count += usize::from(io::decode_blocks(&texture).is_ok());
        }
    }
    assert!((5000..8000).contains(&decoded_count), "{decoded_count}");
}
