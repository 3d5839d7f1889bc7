//! DDS and KTX2.

use ddsfile::{D3DFormat, DxgiFormat};
use normalsmith::io::{Container, WriteOptions, decode_blocks};
use normalsmith::{BlockFormat, Channels, Format, Green, Layout, Level, SampleType, Size, Swizzle, Texture};

use super::{
    RGB8, collect_texels, create_image, create_texture, create_write_options, read_bytes, try_read_bytes,
    write_to_bytes,
};

const BLOCK_FORMATS: [(BlockFormat, &[u8; 4], u32); 5] = [
    (BlockFormat::Bc1, b"DXT1", 133),
    (BlockFormat::Bc2, b"DXT3", 135),
    (BlockFormat::Bc3, b"DXT5", 137),
    (BlockFormat::Bc4, b"ATI1", 139),
    (BlockFormat::Bc5, b"ATI2", 141),
];

fn read_u32(file: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(*file[offset..].first_chunk().unwrap())
}

fn create_single_block(format: BlockFormat, bytes: &[u8]) -> Texture {
    Texture { format: Format::Blocks(format), levels: vec![Level { size: Size::new(4, 1), bytes: bytes.to_vec() }] }
}

/// A KTX2 file of one level, with the supercompression `scheme`.
pub fn encode_supercompressed_ktx2(texture: &Texture, scheme: u8, compress: impl Fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
    let mut file = write_to_bytes(texture, &create_write_options(Container::Ktx2));
    let level = compress(&file.split_off(read_u32(&file, 80) as usize));
    file[44] = scheme;
    file[88..96].copy_from_slice(&(level.len() as u64).to_le_bytes());
    [file, level].concat()
}

#[test]
fn compressed_dds_has_legacy_header() {
    for (format, four_cc, _) in BLOCK_FORMATS {
        let texture = create_texture(Format::Blocks(format), Size::new(22, 9), 5);
        let file = write_to_bytes(&texture, &create_write_options(Container::Dds));
        assert_eq!([12, 16, 20, 28].map(|offset| read_u32(&file, offset)), [9, 22, texture.bytes().len() as u32, 5]);
        // The FourCC flag alone, without the alpha-pixels flag.
        assert_eq!((read_u32(&file, 80), &file[84..88]), (4, &four_cc[..]));
        assert!(file[128..].iter().eq(texture.levels.iter().flat_map(|level| &level.bytes)));
        // Bevy's parser.
        let parsed = ddsfile::Dds::read(&file[..]).unwrap();
        assert_eq!((parsed.get_width(), parsed.get_height(), parsed.get_num_mipmap_levels()), (22, 9, 5));
        assert_eq!(parsed.get_format().unwrap().get_block_size(), Some(format.block_bytes() as u32));
        assert_eq!(read_bytes(&file).image, decode_blocks(&texture).unwrap());
    }
}

#[test]
fn ktx2_is_linear_with_aligned_levels_smallest_first() {
    for (format, _, vulkan) in BLOCK_FORMATS {
        let texture = create_texture(Format::Blocks(format), Size::new(22, 9), 5);
        let file = write_to_bytes(&texture, &create_write_options(Container::Ktx2));
        let reader = ktx2::Reader::new(&file).unwrap();
        assert_eq!(reader.header().format.unwrap().value(), vulkan);
        assert_eq!(
            (reader.transfer_function(), reader.color_primaries()),
            (Some(ktx2::TransferFunction::Linear), None)
        );
        assert!(reader.key_value_data().any(|pair| pair == ("KTXorientation", b"rd\0")));
        assert!(reader.levels().map(|level| level.data).eq(texture.levels.iter().map(|level| &level.bytes)));
        let offsets = [4, 3, 2, 1, 0].map(|level| read_u32(&file, 80 + 24 * level) as usize);
        assert!(offsets.is_sorted() && offsets.iter().all(|offset| offset % format.block_bytes() == 0));
        assert_eq!(read_bytes(&file).image, decode_blocks(&texture).unwrap());
    }
}

#[test]
fn uncompressed_dds_uses_formats_that_bevy_loads() {
    use SampleType::{F32, U8, U16};
    for (channels, sample, legacy, dx10) in [
        (Channels::Grey, F32, Some(D3DFormat::R32F), None),
        (Channels::Rg, U8, None, Some(DxgiFormat::R8G8_UNorm)),
        (Channels::Rg, U16, None, Some(DxgiFormat::R16G16_UNorm)),
        (Channels::Grey, U16, None, Some(DxgiFormat::R16_UNorm)),
        (Channels::Rgba, U16, Some(D3DFormat::A16B16G16R16), None),
    ] {
        let texture = create_texture(Format::Plain(Layout::new(channels, sample)), Size::new(5, 3), 3);
        let parsed = ddsfile::Dds::read(&write_to_bytes(&texture, &create_write_options(Container::Dds))[..]).unwrap();
        assert_eq!((parsed.get_d3d_format(), parsed.get_dxgi_format()), (legacy, dx10));
        assert!(parsed.data.iter().eq(texture.levels.iter().flat_map(|level| &level.bytes)));
    }
}

#[test]
fn premultiplied_textures_are_unpremultiplied() {
    // Alpha 51, and a premultiplied green of 40.
    let block = [51, 51, 0, 0, 0, 0, 0, 0, 0x40, 0x01, 0x40, 0x01, 0, 0, 0, 0];
    let [mut dds, mut ktx2] = [Container::Dds, Container::Ktx2].map(|container| {
        write_to_bytes(&create_single_block(BlockFormat::Bc3, &block), &create_write_options(container))
    });
    dds[84..88].copy_from_slice(b"DXT4");
    let descriptor = read_u32(&ktx2, 48) as usize;
    ktx2[descriptor + 15] = 1;
    assert_eq!(ktx2::Reader::new(&ktx2).unwrap().is_alpha_premultiplied(), Some(true));
    for file in [dds, ktx2] {
        assert_eq!(read_bytes(&file).image, create_image(4, Channels::Rgba, [0u8, 200, 0, 51].repeat(4)));
    }
}

#[test]
fn rgb_mipmaps_are_stored_as_opaque_rgba_in_ktx2() {
    let texture = create_texture(Format::Plain(RGB8), Size::new(5, 3), 3);
    let append_alpha = |level: &Level| level.bytes.chunks(3).flat_map(|rgb| [rgb[0], rgb[1], rgb[2], 255]).collect();
    let levels: Vec<Vec<u8>> = texture.levels.iter().map(append_alpha).collect();
    let ktx2 = ktx2::Reader::new(write_to_bytes(&texture, &create_write_options(Container::Ktx2))).unwrap();
    assert!(ktx2.levels().map(|level| level.data).eq(&levels));
}

#[test]
fn eight_bit_colour_is_stored_as_bgra_in_dds() {
    for channels in [Channels::Rgb, Channels::Rgba] {
        let texture = create_texture(Format::Plain(Layout { channels, ..RGB8 }), Size::new(5, 3), 3);
        let file = write_to_bytes(&texture, &create_write_options(Container::Dds));
        // Torque3D compares the whole pixel format: size, flags, FourCC, bit count and masks.
        let pixel_format: Vec<_> = (76..108).step_by(4).map(|offset| read_u32(&file, offset)).collect();
        assert_eq!(pixel_format, [32, 0x41, 0, 32, 0xff_0000, 0xff00, 0xff, 0xff00_0000]);
        let texels = texture.levels.iter().flat_map(|level| level.bytes.chunks(channels.count()));
        let expected = texels.flat_map(|texel| [texel[2], texel[1], texel[0], *texel.get(3).unwrap_or(&255)]);
        assert_eq!(file[128..], expected.collect::<Vec<_>>());
    }
}

#[test]
fn ktx2_has_only_standard_keys_in_ascending_order() {
    let options = WriteOptions { green: Some(Green::Down), ..create_write_options(Container::Ktx2) };
    for (format, expected_keys) in [
        (BlockFormat::Bc5, &["KTXorientation", "KTXwriter"][..]),
        (BlockFormat::Bc4, &["KTXorientation", "KTXswizzle", "KTXwriter"]),
    ] {
        let file = write_to_bytes(&create_texture(Format::Blocks(format), Size::new(4, 4), 1), &options);
        let reader = ktx2::Reader::new(&file).unwrap();
        assert_eq!(reader.key_value_data().map(|pair| pair.0).collect::<Vec<_>>(), expected_keys);
        assert!(reader.key_value_data().all(|(key, value)| key != "KTXswizzle" || value == b"rrr1\0"));
        assert_eq!(read_bytes(&file).metadata.green, Some(Green::Down));
    }
}

#[test]
fn ktx2_metadata_is_read_from_custom_key_of_first_release() {
    let metadata = read_bytes(include_bytes!("../../fixtures/custom_key.ktx2")).metadata;
    assert_eq!((metadata.green, metadata.swizzle), (Some(Green::Down), Some(Swizzle::DXT5NM)));
}

#[test]
fn bc5_decodes_red_first_and_snorm_zero_as_flat() {
    // Indices 0, 1, 2 and 7.
    let block = [140, 70, 0b1000_1000, 0b1110, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    let mut file =
        write_to_bytes(&create_single_block(BlockFormat::Bc5, &block), &create_write_options(Container::Dds));
    let decoded = read_bytes(&file);
    assert_eq!(decoded.image, create_image(4, Channels::Rg, vec![140u8, 0, 70, 0, 130, 0, 80, 0]));
    assert!(!decoded.metadata.is_unmarked_ati2);
    file[88..92].fill(0);
    assert!(read_bytes(&file).metadata.is_unmarked_ati2);
    file[84..88].copy_from_slice(b"BC5S");
    assert!(collect_texels(read_bytes(&file).image.view()).iter().all(|texel| texel[1] == 128.0 / 255.0));
}

#[test]
fn bc3_has_four_colours_for_either_endpoint_order() {
    let decode_palette = |first, second| {
        let block = [255, 255, 0, 0, 0, 0, 0, 0, first, first, second, second, 0b11_10_01_00, 0, 0, 0];
        let decoded = decode_blocks(&create_single_block(BlockFormat::Bc3, &block)).unwrap();
        [0, 1, 2, 3].map(|x| decoded.view().row(0)[4 * x + 1])
    };
    assert_eq!(
        [decode_palette(255, 0), decode_palette(0, 255), decode_palette(255, 255)],
        [[255, 0, 170, 85], [0, 255, 85, 170], [255; 4]]
    );
}

#[test]
fn dds_luminance_alpha_decodes_as_grey_alpha() {
    let texture = create_texture(Format::Plain(Layout { channels: Channels::Rg, ..RGB8 }), Size::new(3, 2), 1);
    let mut file = write_to_bytes(&texture, &create_write_options(Container::Dds));
    file.drain(128..148);
    file[80..108].copy_from_slice([0x2_0001, 0, 16, 0xff, 0, 0, 0xff00].map(u32::to_le_bytes).as_flattened());
    assert_eq!(read_bytes(&file).image, create_image(3, Channels::GreyAlpha, texture.bytes().to_vec()));
}

#[test]
fn ktx2_decodes_zstd_and_zlib_supercompression() {
    let texture = create_texture(Format::Blocks(BlockFormat::Bc5), Size::new(24, 24), 1);
    let zstd = encode_supercompressed_ktx2(&texture, 2, |level| zstd::encode_all(level, 3).unwrap());
    let zlib = encode_supercompressed_ktx2(&texture, 3, |level| {
        sirocco::compress(sirocco::Format::Zlib, Default::default(), level)
    });
    for file in [zstd, zlib] {
        assert_eq!(read_bytes(&file).image, decode_blocks(&texture).unwrap());
    }
}

#[test]
fn unsupported_ktx2_error_names_feature() {
    let file = write_to_bytes(
        &create_texture(Format::Plain(RGB8), Size::new(4, 4), 1),
        &create_write_options(Container::Ktx2),
    );
    for (offset, value, name) in [(12, 0, "Basis"), (12, 143, "BC6H"), (36, 6, "cube map")] {
        let mut file = file.clone();
        file[offset] = value;
        let error = try_read_bytes(&file).unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
    }
}
