//! Compares the encoders with the decoder and the encoder of the `dds` crate.

use normalsmith::{BlockFormat, Quality, Size};

use super::{
    LAYOUTS, create_random_blocks, create_terrain_codes, decode, decode_level, encode_on_cpu, find_xy_channels,
    sum_squared_error,
};

fn to_dds_format(format: BlockFormat) -> dds::Format {
    dds::header::DxgiFormat::try_from(format.dxgi_format().unwrap()).ok().and_then(dds::Format::from_dxgi).unwrap()
}

#[test]
fn format_table_matches_dds_and_ktx2_crates() {
    for &format in BlockFormat::ALL.iter().filter(|format| format.dxgi_format().is_some()) {
        let name = format.name().to_uppercase();
        assert_eq!(format!("{:?}", to_dds_format(format)), format!("{name}_UNORM"));
        let vk_name = format!("{:?}", ktx2::Format::new(format.vk_format()).unwrap());
        assert!(vk_name.starts_with(&name) && vk_name.ends_with("_UNORM_BLOCK"), "{name} has the VkFormat {vk_name}");
    }
}

#[test]
fn dds_decoder_matches_reference_decode() {
    for (format, swizzle_name) in LAYOUTS {
        let texture = encode_on_cpu(&create_random_blocks(Size::new(64, 64), 2), format, Quality::Normal, swizzle_name);
        let mut actual = vec![0; 64 * 64 * 4];
        let view = dds::ImageViewMut::new(&mut actual, dds::Size::new(64, 64), dds::ColorFormat::RGBA_U8).unwrap();
        dds::decode(&mut texture.bytes(), view, to_dds_format(format), &dds::DecodeOptions::default()).unwrap();
        // The crate rounds, expands colour endpoints by division, and replicates BC4 into RGB.
        let (channel_count, tolerance) = match format {
            BlockFormat::Bc4 => (1, 0.5),
            BlockFormat::Bc5 => (2, 0.5),
            _ => (4, 1.25),
        };
        for (expected, actual) in decode_level(&texture, 0).iter().zip(actual.chunks(4)) {
            let is_close =
                (0..channel_count).all(|channel| (expected[channel] - f32::from(actual[channel])).abs() <= tolerance);
            assert!(is_close, "{format:?} {swizzle_name}: expected {expected:?}, decoded {actual:?}");
        }
    }
}

#[test]
fn bc3_xy_error_is_at_most_that_of_dds_encoder() {
    for (format, swizzle_name) in LAYOUTS.into_iter().filter(|&(format, _)| format == BlockFormat::Bc3) {
        let codes = create_terrain_codes(swizzle_name, 20.0);
        let (size, mut dds_blocks) = (codes.size(), Vec::new());
        let bytes: Vec<u8> = (0..size.height).flat_map(|y| codes.view().row(y)).copied().collect();
        let view = dds::ImageView::new(&bytes, dds::Size::new(size.width, size.height), dds::ColorFormat::RGBA_U8);
        dds::encode(&mut dds_blocks, view.unwrap(), to_dds_format(format), None, &dds::EncodeOptions::default())
            .unwrap();
        let [error, dds_error] = [encode_on_cpu(&codes, format, Quality::Normal, swizzle_name).bytes(), &dds_blocks]
            .map(|blocks| {
                let values = decode::decode_unrounded(format, size, blocks);
                find_xy_channels(swizzle_name.parse().unwrap())
                    .map(|channel| sum_squared_error(&codes, &values, channel))
                    .iter()
                    .sum::<f64>()
            });
        assert!(error <= dds_error, "{format:?} {swizzle_name}: error {error} exceeds that of dds, {dds_error}");
    }
}
