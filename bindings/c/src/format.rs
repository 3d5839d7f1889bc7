//! The numbers that identify formats.

use normalsmith::{BlockFormat, Channels, Format, Layout, SampleType};

use crate::error::{Failure, Result};

/// The content of an input or a surface.
#[repr(C)]
#[expect(non_camel_case_types, dead_code, reason = "it declares C's constants, and structs store them as integers")]
pub enum NormalsmithFormat {
    /// The input's `name` is the path of an image file.
    NORMALSMITH_FORMAT_PATH = 1,
    /// The input's `data` is the content of an image file.
    NORMALSMITH_FORMAT_ENCODED = 2,
    /// Unsigned normalized bytes. RGBA is not premultiplied.
    NORMALSMITH_FORMAT_GREY_U8 = 100,
    NORMALSMITH_FORMAT_GREY_ALPHA_U8 = 101,
    NORMALSMITH_FORMAT_RG_U8 = 102,
    NORMALSMITH_FORMAT_RGB_U8 = 103,
    NORMALSMITH_FORMAT_RGBA_U8 = 104,
    /// Unsigned normalized words, in native byte order.
    NORMALSMITH_FORMAT_GREY_U16 = 200,
    NORMALSMITH_FORMAT_GREY_ALPHA_U16 = 201,
    NORMALSMITH_FORMAT_RG_U16 = 202,
    NORMALSMITH_FORMAT_RGB_U16 = 203,
    NORMALSMITH_FORMAT_RGBA_U16 = 204,
    /// Signed values, such as elevations in meters.
    NORMALSMITH_FORMAT_GREY_I16 = 300,
    NORMALSMITH_FORMAT_GREY_ALPHA_I16 = 301,
    NORMALSMITH_FORMAT_RG_I16 = 302,
    NORMALSMITH_FORMAT_RGB_I16 = 303,
    NORMALSMITH_FORMAT_RGBA_I16 = 304,
    /// Floats. NaN is a hole (nodata).
    NORMALSMITH_FORMAT_GREY_F32 = 400,
    NORMALSMITH_FORMAT_GREY_ALPHA_F32 = 401,
    NORMALSMITH_FORMAT_RG_F32 = 402,
    NORMALSMITH_FORMAT_RGB_F32 = 403,
    NORMALSMITH_FORMAT_RGBA_F32 = 404,
    /// Blocks of 4x4 texels, linear and unsigned normalized. Only outputs have these formats.
    NORMALSMITH_FORMAT_BC1 = 500,
    NORMALSMITH_FORMAT_BC2 = 501,
    NORMALSMITH_FORMAT_BC3 = 502,
    NORMALSMITH_FORMAT_BC4 = 503,
    NORMALSMITH_FORMAT_BC5 = 504,
    NORMALSMITH_FORMAT_BC7 = 505,
    NORMALSMITH_FORMAT_ASTC_4X4 = 506,
    NORMALSMITH_FORMAT_EAC_R11 = 507,
    NORMALSMITH_FORMAT_EAC_RG11 = 508,
    NORMALSMITH_FORMAT_UASTC = 509,
}

/// A number's hundreds select the sample type or blocks, and its remainder the channels or the block format.
fn iter_formats() -> impl Iterator<Item = (u32, Format)> {
    use BlockFormat::{Astc4x4, Bc1, Bc2, Bc3, Bc4, Bc5, Bc7, EacR11, EacRg11, Uastc};
    let samples = [(100, SampleType::U8), (200, SampleType::U16), (300, SampleType::I16), (400, SampleType::F32)];
    let plain_formats = samples.into_iter().flat_map(|(first, sample)| {
        let channels = [Channels::Grey, Channels::GreyAlpha, Channels::Rg, Channels::Rgb, Channels::Rgba];
        (first..).zip(channels.map(|channels| Format::Plain(Layout::new(channels, sample))))
    });
    let block_formats = [Bc1, Bc2, Bc3, Bc4, Bc5, Bc7, Astc4x4, EacR11, EacRg11, Uastc].map(Format::Blocks);
    plain_formats.chain((500..).zip(block_formats))
}

pub(crate) fn find_format(number: u32) -> Result<Format> {
    let format = iter_formats().find_map(|(other, format)| (other == number).then_some(format));
    format.ok_or_else(|| Failure::from_argument(format!("invalid format: expected a format of texels, got {number}")))
}

pub(crate) fn find_format_number(format: Format) -> u32 {
    iter_formats().find_map(|(number, other)| (other == format).then_some(number)).expect("every format has a number")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_name_their_formats() {
        let header = include_str!("../include/normalsmith.h").replace('_', "");
        for (number, format) in iter_formats() {
            let name = match format {
                Format::Plain(Layout { channels, sample }) => format!("{channels:?}{sample:?}"),
                Format::Blocks(format) => format!("{format:?}"),
            };
            assert!(header.contains(&format!("FORMAT{} = {number},", name.to_uppercase())), "{name} is not {number}");
        }
        for &format in BlockFormat::ALL {
            assert!(find_format_number(Format::Blocks(format)) >= 500);
        }
    }
}
