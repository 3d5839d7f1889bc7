//! Selects the decoder of a KTX2 file's `vkFormat`.

use std::io::Read;

use dds::Format as Dds;
use ktx2::Format as Vulkan;

use crate::io::FileErrorKind;
use crate::io::blocks::{self, ASTC_BLOCK_SIZES, MobileFormat};
use crate::io::decode_buffer::DecodeBuffer;
use crate::io::endian::Endian;
use crate::types::{Channels, Layout, SampleType, Size};

#[derive(Clone, Copy)]
pub enum TexelFormat {
    Dds(Dds),
    /// Texels that are transparent in BC1 RGBA are opaque black in BC1 RGB.
    Bc1Rgb,
    /// The usual format for 16-bit RGB images. DDS has no equivalent.
    Rgb16,
    Mobile(MobileFormat),
}

impl TexelFormat {
    pub fn from_vulkan(format: Vulkan) -> Option<Self> {
        use MobileFormat::{Astc, EacR11, EacRg11, Etc2Rgb, Etc2RgbA1, Etc2Rgba};
        // Each block size has a UNORM and an sRGB format.
        let astc_index = format.value().wrapping_sub(Vulkan::ASTC_4x4_UNORM_BLOCK.value()) / 2;
        Some(match format {
            _ if let Some(&block_size) = ASTC_BLOCK_SIZES.get(astc_index as usize) => Self::Mobile(Astc(block_size)),
            Vulkan::ETC2_R8G8B8_UNORM_BLOCK | Vulkan::ETC2_R8G8B8_SRGB_BLOCK => Self::Mobile(Etc2Rgb),
            Vulkan::ETC2_R8G8B8A1_UNORM_BLOCK | Vulkan::ETC2_R8G8B8A1_SRGB_BLOCK => Self::Mobile(Etc2RgbA1),
            Vulkan::ETC2_R8G8B8A8_UNORM_BLOCK | Vulkan::ETC2_R8G8B8A8_SRGB_BLOCK => Self::Mobile(Etc2Rgba),
            Vulkan::EAC_R11_UNORM_BLOCK => Self::Mobile(EacR11 { is_signed: false }),
            Vulkan::EAC_R11_SNORM_BLOCK => Self::Mobile(EacR11 { is_signed: true }),
            Vulkan::EAC_R11G11_UNORM_BLOCK => Self::Mobile(EacRg11 { is_signed: false }),
            Vulkan::EAC_R11G11_SNORM_BLOCK => Self::Mobile(EacRg11 { is_signed: true }),
            Vulkan::BC1_RGB_UNORM_BLOCK | Vulkan::BC1_RGB_SRGB_BLOCK => Self::Bc1Rgb,
            Vulkan::R16G16B16_UNORM => Self::Rgb16,
            _ => Self::Dds(to_dds_format(format)?),
        })
    }

    /// Whether this is ASTC or UASTC. Those decode to RGBA whichever channels they store.
    pub fn is_astc_family(self) -> bool {
        matches!(self, Self::Mobile(MobileFormat::Astc(_) | MobileFormat::Uastc))
    }

    /// Decodes one layer of a level.
    pub fn decode_layer(self, reader: &mut dyn Read, size: Size) -> Result<DecodeBuffer, FileErrorKind> {
        match self {
            Self::Dds(format) => blocks::decode_level(reader, format, size),
            Self::Mobile(format) => format.decode_level(reader, size),
            Self::Bc1Rgb => {
                let mut buffer = blocks::decode_level(reader, Dds::BC1_UNORM, size)?;
                buffer.bytes_mut().as_chunks_mut().0.iter_mut().for_each(|[_, _, _, alpha]| *alpha = u8::MAX);
                Ok(buffer)
            }
            Self::Rgb16 => {
                let mut buffer = DecodeBuffer::new(size, Layout::new(Channels::Rgb, SampleType::U16))?;
                reader.read_exact(buffer.bytes_mut())?;
                buffer.convert_to_native_endian(Endian::Little);
                Ok(buffer)
            }
        }
    }
}

/// The DDS format with the same memory layout. sRGB is ignored, as the stored values are the heights.
fn to_dds_format(format: Vulkan) -> Option<Dds> {
    Some(match format {
        Vulkan::R8_UNORM | Vulkan::R8_SRGB => Dds::R8_UNORM,
        Vulkan::R8_SNORM => Dds::R8_SNORM,
        Vulkan::R8G8_UNORM | Vulkan::R8G8_SRGB => Dds::R8G8_UNORM,
        Vulkan::R8G8_SNORM => Dds::R8G8_SNORM,
        Vulkan::R8G8B8_UNORM | Vulkan::R8G8B8_SRGB => Dds::R8G8B8_UNORM,
        Vulkan::B8G8R8_UNORM | Vulkan::B8G8R8_SRGB => Dds::B8G8R8_UNORM,
        Vulkan::R8G8B8A8_UNORM | Vulkan::R8G8B8A8_SRGB => Dds::R8G8B8A8_UNORM,
        Vulkan::R8G8B8A8_SNORM => Dds::R8G8B8A8_SNORM,
        Vulkan::B8G8R8A8_UNORM | Vulkan::B8G8R8A8_SRGB => Dds::B8G8R8A8_UNORM,
        Vulkan::A2B10G10R10_UNORM_PACK32 => Dds::R10G10B10A2_UNORM,
        Vulkan::R16_UNORM => Dds::R16_UNORM,
        Vulkan::R16_SNORM => Dds::R16_SNORM,
        Vulkan::R16_SFLOAT => Dds::R16_FLOAT,
        Vulkan::R16G16_UNORM => Dds::R16G16_UNORM,
        Vulkan::R16G16_SNORM => Dds::R16G16_SNORM,
        Vulkan::R16G16_SFLOAT => Dds::R16G16_FLOAT,
        Vulkan::R16G16B16A16_UNORM => Dds::R16G16B16A16_UNORM,
        Vulkan::R16G16B16A16_SNORM => Dds::R16G16B16A16_SNORM,
        Vulkan::R16G16B16A16_SFLOAT => Dds::R16G16B16A16_FLOAT,
        Vulkan::R32_SFLOAT => Dds::R32_FLOAT,
        Vulkan::R32G32_SFLOAT => Dds::R32G32_FLOAT,
        Vulkan::R32G32B32_SFLOAT => Dds::R32G32B32_FLOAT,
        Vulkan::R32G32B32A32_SFLOAT => Dds::R32G32B32A32_FLOAT,
        Vulkan::BC1_RGBA_UNORM_BLOCK | Vulkan::BC1_RGBA_SRGB_BLOCK => Dds::BC1_UNORM,
        Vulkan::BC2_UNORM_BLOCK | Vulkan::BC2_SRGB_BLOCK => Dds::BC2_UNORM,
        Vulkan::BC3_UNORM_BLOCK | Vulkan::BC3_SRGB_BLOCK => Dds::BC3_UNORM,
        Vulkan::BC4_UNORM_BLOCK => Dds::BC4_UNORM,
        Vulkan::BC4_SNORM_BLOCK => Dds::BC4_SNORM,
        Vulkan::BC5_UNORM_BLOCK => Dds::BC5_UNORM,
        Vulkan::BC5_SNORM_BLOCK => Dds::BC5_SNORM,
        Vulkan::BC7_UNORM_BLOCK | Vulkan::BC7_SRGB_BLOCK => Dds::BC7_UNORM,
        _ => return None,
    })
}
