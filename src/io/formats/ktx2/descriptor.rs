//! The data format descriptor of a KTX2 file.

use std::io;

use ktx2::dfd::{Basic, Block};
use ktx2::{ColorModel, Format as Vulkan};

use crate::types::{LayeredTexture, Swizzle};

/// The channel identifiers of the UASTC colour model.
const UASTC_RGB: u8 = 0;
const UASTC_RGBA: u8 = 3;
const UASTC_RRRG: u8 = 5;

/// The fields of a descriptor that affect decoding. A short descriptor yields their defaults.
pub struct Descriptor {
    pub color_model: Option<ColorModel>,
    pub is_premultiplied: bool,
}

impl Descriptor {
    pub fn parse(bytes: &[u8]) -> Self {
        // These fields follow the total length and the header of the first block.
        let [color_model, _primaries, _transfer, flags] =
            bytes.get(12..).and_then(<[u8]>::first_chunk).copied().unwrap_or_default();
        Self { color_model: ColorModel::new(color_model), is_premultiplied: flags & 1 != 0 }
    }
}

/// Returns the descriptor of `texture`, and the header's `typeSize`. A `format` of `None` is UASTC.
pub fn encode_descriptor(
    format: Option<Vulkan>,
    texture: &LayeredTexture,
    swizzle: Option<Swizzle>,
) -> io::Result<(Vec<u8>, u32)> {
    // UASTC has the block size and the single sample of ASTC 4×4.
    let (mut basic, type_size) =
        Basic::from_format(format.unwrap_or(Vulkan::ASTC_4x4_UNORM_BLOCK)).map_err(io::Error::other)?;
    if format.is_none() {
        basic.color_model = Some(ColorModel::UASTC);
        // A loader transcodes RGB to a format without alpha.
        let mut blocks =
            texture.layers.iter().flat_map(|layer| &layer.levels).flat_map(|level| level.bytes.as_chunks().0);
        basic.sample_information[0].channel_type = match swizzle {
            Some(Swizzle::RRRG) => UASTC_RRRG,
            _ if blocks.all(is_opaque_uastc_block) => UASTC_RGB,
            _ => UASTC_RGBA,
        };
    }
    // Linear transfer and no primaries: data, not colour.
    basic.color_primaries = None;
    let block = Block::Basic(basic).to_vec();
    Ok(([&(4 + block.len() as u32).to_le_bytes()[..], &block].concat(), type_size))
}

/// Whether the mode of `block`, a prefix code in its lowest bits, stores no alpha, or a constant alpha of 255.
fn is_opaque_uastc_block(block: &[u8; 16]) -> bool {
    let bits = u128::from_le_bytes(*block);
    match bits & 0x1f {
        // Mode 8: one RGBA colour follows.
        0x17 => (bits >> 29) as u8 == u8::MAX,
        // Modes 0 and 18, whose codes have 4 bits, and modes 2 to 7.
        0x01 | 0x11 | 0x09 | 0x19 | 0x1d | 0x03 | 0x13 | 0x0b | 0x1b | 0x07 => true,
        // Mode 15, whose alpha endpoints follow the code, the hints and the luminance endpoints.
        _ if bits & 0x7f == 0x05 => (bits >> 46) as u16 == u16::MAX,
        // Mode 1.
        _ => bits & 0x3f == 0x35,
    }
}
