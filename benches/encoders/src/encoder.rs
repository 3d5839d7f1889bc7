//! A common interface to the compared encoders.

use std::fmt;

use anyhow::{Context, Result};
use dds::CompressionQuality;
use normalsmith::{BlockFormat, Channels, Generator, ImageView, Quality, Size, Swizzle};

#[derive(Clone, Copy)]
pub enum Encoder<'a> {
    Normalsmith(&'a Generator, Quality),
    Dds(CompressionQuality),
    /// BC5 only.
    Intel,
}

impl Encoder<'_> {
    /// The channel layout to pass for `swizzle`. The `dds` crate does not accept two-channel images.
    pub fn get_input_swizzle(self, swizzle: Swizzle) -> Swizzle {
        match (self, swizzle) {
            (Self::Dds(_), Swizzle::XY) => "xy01".parse().expect("the swizzle is valid"),
            _ => swizzle,
        }
    }

    /// `codes` has the layout of `swizzle`, with two or four channels.
    pub fn encode(self, format: BlockFormat, swizzle: Swizzle, size: Size, codes: &[u8]) -> Result<Vec<u8>> {
        let Size { width, height } = size;
        match self {
            Self::Normalsmith(generator, quality) => {
                let channels = if swizzle == Swizzle::XY { Channels::Rg } else { Channels::Rgba };
                let image = ImageView::new(size, channels, codes)?;
                Ok(generator.encode_blocks(image, format, quality, Some(swizzle))?.levels.remove(0).bytes)
            }
            Self::Dds(quality) => {
                let image = dds::ImageView::new(codes, dds::Size::new(width, height), dds::ColorFormat::RGBA_U8);
                let format = match format {
                    BlockFormat::Bc1 => dds::Format::BC1_UNORM,
                    BlockFormat::Bc3 => dds::Format::BC3_UNORM,
                    _ => dds::Format::BC5_UNORM,
                };
                let (mut options, mut blocks) = (dds::EncodeOptions::default(), Vec::new());
                options.quality = quality;
                dds::encode(
                    &mut blocks,
                    image.context("the length of `codes` does not match `size`")?,
                    format,
                    None,
                    &options,
                )?;
                Ok(blocks)
            }
            Self::Intel => {
                let surface = intel_tex_2::RgSurface { data: codes, width, height, stride: 2 * width };
                Ok(intel_tex_2::bc5::compress_blocks(&surface))
            }
        }
    }
}

impl fmt::Display for Encoder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&match self {
            Self::Normalsmith(_, quality) => format!("normalsmith {quality:?}").to_lowercase(),
            Self::Dds(quality) => format!("dds {quality:?}"),
            Self::Intel => "intel_tex_2".to_owned(),
        })
    }
}
