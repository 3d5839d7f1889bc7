//! The DDS pixel formats and header faults of old tools.

use normalsmith::io::FileErrorKind;
use normalsmith::{Channels, Image};

use super::{create_image, read_bytes, try_read_bytes};

const ALPHA_PIXELS: u32 = 0x1;
const ALPHA: u32 = 0x2;
const FOUR_CC: u32 = 0x4;
const PALETTE: u32 = 0x20;
const RGB: u32 = 0x40;
const RGBA: u32 = RGB | ALPHA_PIXELS;
const LUMINANCE: u32 = 0x2_0000;
const BUMP_LUMINANCE: u32 = 0x4_0000;
const BUMP: u32 = 0x8_0000;
/// A white BC3 block with an alpha of 51.
const BC3_BLOCK: [u8; 16] = [51, 51, 0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 0, 0, 0, 0];

/// `format` is the flags, the FourCC, the bit count and the four masks. All other flags and the pitch are 0.
fn encode_dds([width, height]: [u32; 2], format: [u32; 7], data: &[u8]) -> Vec<u8> {
    let mut words = [0; 32];
    words[..5].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0, height, width]);
    words[19] = 32;
    words[20..27].copy_from_slice(&format);
    [words.map(u32::to_le_bytes).as_flattened(), data].concat()
}

fn encode_four_cc(four_cc: &[u8; 4], data: &[u8]) -> Vec<u8> {
    encode_dds([1, 1], [FOUR_CC, u32::from_le_bytes(*four_cc), 0, 0, 0, 0, 0], data)
}

fn encode_dx10(dxgi_format: u32, alpha_mode: u32, data: &[u8]) -> Vec<u8> {
    encode_four_cc(b"DX10", &[[dxgi_format, 0, 0, 0, alpha_mode].map(u32::to_le_bytes).as_flattened(), data].concat())
}

fn set_word(mut file: Vec<u8>, index: usize, value: u32) -> Vec<u8> {
    file[4 * index..][..4].copy_from_slice(&value.to_le_bytes());
    file
}

fn create_texel<T>(channels: Channels, samples: &[T]) -> Image
where
    T: Clone,
    Vec<T>: Into<normalsmith::Samples>,
{
    create_image(1, channels, samples.to_vec())
}

pub fn create_legacy_dds_files() -> [Vec<u8>; 3] {
    [
        encode_dds([2, 2], [RGB, 0, 16, 0x7c00, 0x3e0, 0x1f, 0], &[7; 8]),
        encode_dds([2, 2], [PALETTE, 0, 8, 0, 0, 0, 0], &[7; 1028]),
        encode_dx10(28, 4, &[1, 2, 3, 4]),
    ]
}

#[test]
fn masks_select_channels() {
    use Channels::{Grey, GreyAlpha, Rg, Rgb, Rgba};
    let low_red = [0x3ff, 0xf_fc00, 0x3ff0_0000, 0xc000_0000];
    for (flags, bits, masks, texel, expected) in [
        (RGBA, 16, [0xff, 0, 0, 0xff00], 0x0201u32, create_texel(GreyAlpha, &[1u8, 2])),
        (LUMINANCE | ALPHA_PIXELS, 8, [0xff, 0, 0, 0xff00], 0x0201, create_texel(GreyAlpha, &[1u8, 2])),
        (LUMINANCE | ALPHA_PIXELS, 8, [0xf, 0, 0, 0xf0], 0x21, create_texel(GreyAlpha, &[17u8, 34])),
        (LUMINANCE, 8, [0xff, 0xff, 0xff, 0xff00_0000], 7, create_texel(Grey, &[7u8])),
        (LUMINANCE, 16, [0; 4], 1000, create_texel(Grey, &[1000u16])),
        (RGB, 8, [0xff, 0, 0, 0], 7, create_texel(Grey, &[7u8])),
        (RGB, 16, [0xffff, 0, 0, 0], 1000, create_texel(Grey, &[1000u16])),
        (ALPHA | ALPHA_PIXELS, 8, [0, 0, 0, 0xff], 7, create_texel(Grey, &[7u8])),
        (RGB, 32, [0xffff, 0xffff_0000, 0, 0], 0x0002_0001, create_texel(Rg, &[1u16, 2])),
        (RGB, 8, [0xe0, 0x1c, 0x3, 0], 0xe1, create_texel(Rgb, &[255u8, 0, 85])),
        (RGB, 16, [0xf800, 0x7e0, 0x1f, 0], 0xf801, create_texel(Rgb, &[255u8, 0, 8])),
        (RGB, 16, [0x7c00, 0x3e0, 0x1f, 0], 0xfc01, create_texel(Rgb, &[255u8, 0, 8])),
        (RGBA, 16, [0x7c00, 0x3e0, 0x1f, 0x8000], 0xfc01, create_texel(Rgba, &[255u8, 0, 8, 255])),
        (RGBA, 16, [0xf000, 0xf00, 0xf0, 0xf], 0x1234, create_texel(Rgba, &[17u8, 34, 51, 68])),
        (RGB, 32, [0xff, 0xff00, 0xff_0000, 0], 0x0403_0201, create_texel(Rgb, &[1u8, 2, 3])),
        (RGBA, 32, [0xff_0000, 0xff00, 0xff, 0], 0x0403_0201, create_texel(Rgb, &[3u8, 2, 1])),
        (0, 0, [0xff_0000, 0xff00, 0xff, 0], 0x03_0201, create_texel(Rgb, &[3u8, 2, 1])),
        (RGB, 24, [0; 4], 0x03_0201, create_texel(Rgb, &[3u8, 2, 1])),
        (RGBA, 32, low_red, 0xc000_03ff, create_texel(Rgba, &[65535u16, 0, 0, 65535])),
        (BUMP, 16, [0xff, 0xff00, 0, 0], 0x8100, create_texel(Rg, &[128u8, 0])),
        (BUMP, 32, [0xffff, 0xffff_0000, 0, 0], 0x7fff_0000, create_texel(Rg, &[32768u16, 65535])),
        (BUMP | ALPHA_PIXELS, 32, low_red, 0xdff8_0000, create_texel(Rgba, &[32768u16, 0, 65535, 65535])),
        (BUMP_LUMINANCE, 32, [0xff, 0xff00, 0xff_0000, 0], 0x55_7f00, create_texel(Rg, &[128u8, 255])),
    ] {
        let file = encode_dds([1, 1], [flags, 0, bits, masks[0], masks[1], masks[2], masks[3]], &texel.to_le_bytes());
        assert_eq!(read_bytes(&file).image, expected, "flags {flags:#x}, masks {masks:x?}");
    }
}

#[test]
fn d3d_format_numbers_and_aliases_decode() {
    use Channels::{Grey, GreyAlpha, Rg, Rgb, Rgba};
    let encode_number = |number: u32, texel: u32| encode_four_cc(&number.to_le_bytes(), &texel.to_le_bytes());
    let bc5_block = [[10, 10, 0, 0, 0, 0, 0, 0], [20, 20, 0, 0, 0, 0, 0, 0]].concat();
    for (index, (file, expected)) in [
        (encode_number(21, 0x0403_0201), create_texel(Rgba, &[3u8, 2, 1, 4])),
        (encode_number(35, 0x3ff), create_texel(Rgba, &[0u16, 0, 65535, 0])),
        (encode_number(51, 0x0201), create_texel(GreyAlpha, &[1u8, 2])),
        (encode_number(81, 1000), create_texel(Grey, &[1000u16])),
        (encode_number(114, 2.5f32.to_bits()), create_texel(Grey, &[2.5f32])),
        (encode_number(117, 0x7f00), create_texel(Rg, &[128u8, 255])),
        (encode_four_cc(b"BC4U", &bc5_block[..8]), create_texel(Grey, &[10u8])),
        (encode_four_cc(b"A2XY", &bc5_block), create_texel(Rg, &[10u8, 20])),
        (encode_four_cc(b"RXGB", &BC3_BLOCK), create_texel(Rgb, &[51u8, 255, 255])),
        (encode_dx10(57, 0, &[1, 2]), create_texel(Grey, &[0x201u16])),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(read_bytes(&file).image, expected, "case {index}");
    }
}

#[test]
fn exchanged_10_bit_masks_are_trusted_only_from_nvidia_tools() {
    let file = encode_dds([1, 1], [RGBA, 0, 32, 0x3ff0_0000, 0xf_fc00, 0x3ff, 0xc000_0000], &[255, 3, 0, 0]);
    assert_eq!(read_bytes(&file).image, create_texel(Channels::Rgba, &[65535u16, 0, 0, 0]));
    let signed = set_word(file, 17, u32::from_le_bytes(*b"NVTT"));
    assert_eq!(read_bytes(&signed).image, create_texel(Channels::Rgba, &[0u16, 0, 65535, 0]));
}

#[test]
fn palette_is_applied() {
    let palette = (0..=255u8).flat_map(|index| [index, 2, 3, 0]);
    let file = encode_dds([1, 1], [PALETTE, 0, 8, 0, 0, 0, 0], &palette.chain([9]).collect::<Vec<_>>());
    assert_eq!(read_bytes(&file).image, create_texel(Channels::Rgb, &[9u8, 2, 3]));
}

#[test]
fn wrong_header_fields_are_ignored() {
    let file = encode_four_cc(b"DXT5", &BC3_BLOCK);
    // The header size, the flags, the linear size, the depth, the level count, the format's size and its flags.
    for (index, value) in
        [(1, 0), (1, 128), (2, 0x80_0000), (5, 999), (6, 1), (7, 9), (19, 0), (20, 0), (20, 0x8000_0044)]
    {
        let actual = read_bytes(&set_word(file.clone(), index, value)).image;
        assert_eq!(actual, create_texel(Channels::Rgba, &[255u8, 255, 255, 51]), "word {index} = {value:#x}");
    }
}

#[test]
fn row_padding_follows_file_length() {
    let encode = |pitch, data: &[u8]| set_word(encode_dds([3, 2], [LUMINANCE, 0, 8, 0xff, 0, 0, 0], data), 5, pitch);
    for file in [
        encode(4, &[1, 2, 3, 4, 5, 6]),
        encode(0, &[1, 2, 3, 0, 4, 5, 6, 0]),
        encode(5, &[1, 2, 3, 0, 0, 4, 5, 6, 0, 0]),
    ] {
        assert_eq!(read_bytes(&file).image, create_image(3, Channels::Grey, vec![1u8, 2, 3, 4, 5, 6]));
    }
}

#[test]
fn missing_levels_are_tolerated_unless_one_is_cut() {
    let encode = |length| {
        let file = encode_dds([8, 8], [LUMINANCE, 0, 8, 0xff, 0, 0, 0], &vec![7; length]);
        set_word(set_word(file, 2, 0x2_0000), 7, 4)
    };
    assert_eq!(read_bytes(&encode(64 + 16)), read_bytes(&encode(64 + 16 + 4 + 1)));
    assert!(matches!(try_read_bytes(&encode(64 + 8)).unwrap_err().kind, FileErrorKind::Truncated));
}

#[test]
fn header_declares_meaning_of_alpha() {
    let texel = [10, 20, 30, 51];
    let read_alpha = |file: Vec<u8>| {
        let decoded = read_bytes(&file);
        (decoded.metadata.is_alpha_data, decoded.image)
    };
    let create_expected = |is_alpha_data, texel: [u8; 4]| (is_alpha_data, create_texel(Channels::Rgba, &texel));
    assert_eq!(read_alpha(encode_dx10(28, 1, &texel)), create_expected(false, texel));
    assert_eq!(read_alpha(encode_dx10(28, 2, &texel)), create_expected(false, [50, 100, 150, 51]));
    assert_eq!(read_alpha(encode_dx10(28, 3, &[1, 2, 3, 0])), create_expected(true, [1, 2, 3, 255]));
    assert_eq!(read_alpha(encode_dx10(28, 4, &texel)), create_expected(true, texel));
    assert_eq!(read_alpha(encode_four_cc(b"xGxR", &BC3_BLOCK)), create_expected(true, [255, 255, 255, 51]));
    let encode_with_flags = |flags| encode_dds([1, 1], [flags, 0, 32, 0xff, 0xff00, 0xff_0000, 0xff00_0000], &texel);
    assert_eq!(read_alpha(encode_with_flags(RGB)), create_expected(true, texel));
    assert_eq!(read_alpha(encode_with_flags(RGBA | 0x8000)), create_expected(false, [50, 100, 150, 51]));
    assert!(read_alpha(encode_with_flags(BUMP)).0);
}
