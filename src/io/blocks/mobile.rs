//! Decodes the block formats of mobile GPUs and of Basis Universal.

use std::io::Read;

use basisu::astc::decode::decode_block_ldr8;
use basisu::astc::unpack::unpack_block;
use basisu::uastc::unpack::unpack_uastc;
use rayon::prelude::*;
use texture2ddecoder::{decode_etc2_a8_block, decode_etc2_rgb_block, decode_etc2_rgba1_block, decode_etc2_rgba8_block};

use crate::io::FileErrorKind;
use crate::io::decode_buffer::DecodeBuffer;
use crate::types::{Channels, Layout, SampleType, Size};

/// The 2D block sizes of ASTC, in the order of their `VkFormat` values.
#[rustfmt::skip]
pub const ASTC_BLOCK_SIZES: [[u8; 2]; 14] = [
    [4, 4], [5, 4], [5, 5], [6, 5], [6, 6], [8, 5], [8, 6], [8, 8],
    [10, 5], [10, 6], [10, 8], [10, 10], [12, 10], [12, 12],
];

/// The RGBA texels of a block, row by row. It fits the largest one.
type BlockTexels = [[u8; 4]; 12 * 12];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MobileFormat {
    /// The LDR profile, with one of [`ASTC_BLOCK_SIZES`].
    Astc([u8; 2]),
    Uastc,
    Etc2Rgb,
    Etc2RgbA1,
    Etc2Rgba,
    EacR11 {
        is_signed: bool,
    },
    EacRg11 {
        is_signed: bool,
    },
}

impl MobileFormat {
    /// The block size in texels and in bytes, and the decoded channels.
    fn describe_block(self) -> ([u8; 2], usize, Channels) {
        match self {
            Self::Astc(block_size) => (block_size, 16, Channels::Rgba),
            Self::Uastc | Self::Etc2Rgba => ([4, 4], 16, Channels::Rgba),
            Self::Etc2Rgb => ([4, 4], 8, Channels::Rgb),
            Self::Etc2RgbA1 => ([4, 4], 8, Channels::Rgba),
            Self::EacR11 { .. } => ([4, 4], 8, Channels::Grey),
            Self::EacRg11 { .. } => ([4, 4], 16, Channels::Rg),
        }
    }

    /// Decodes one level to 8 bits, on rayon's current thread pool. Signed 0 becomes 128.
    pub fn decode_level(self, reader: &mut dyn Read, size: Size) -> Result<DecodeBuffer, FileErrorKind> {
        let (block_size, block_bytes, channels) = self.describe_block();
        let [block_width, block_height] = block_size.map(usize::from);
        let block_row_bytes = (size.width as usize).div_ceil(block_width) * block_bytes;
        let level_bytes = (block_row_bytes as u64).saturating_mul((size.height as usize).div_ceil(block_height) as u64);
        let mut blocks = Vec::new();
        if (reader.take(level_bytes).read_to_end(&mut blocks)? as u64) < level_bytes {
            return Err(FileErrorKind::Truncated);
        }

        let mut buffer = DecodeBuffer::new(size, Layout::new(channels, SampleType::U8))?;
        let (row_bytes, channel_count) = (buffer.row_bytes(), channels.count());
        let bands = buffer.bytes_mut().par_chunks_mut(block_height * row_bytes).zip(blocks.par_chunks(block_row_bytes));
        let result = bands.try_for_each(|(band, blocks)| {
            let mut texels = [[0; 4]; _];
            for (index, block) in blocks.chunks(block_bytes).enumerate() {
                self.decode_block(block, &mut texels)?;
                for (row, texels) in band.chunks_mut(row_bytes).zip(texels.chunks(block_width)) {
                    let outputs = row[index * block_width * channel_count..].chunks_mut(channel_count);
                    outputs.zip(texels).for_each(|(output, texel)| output.copy_from_slice(&texel[..channel_count]));
                }
            }
            Some(())
        });
        match (result, self) {
            (Some(()), _) => Ok(buffer),
            (None, Self::Astc(_)) => Err(FileErrorKind::unsupported("an HDR or invalid ASTC block")),
            (None, _) => Err(FileErrorKind::corrupt("invalid UASTC block")),
        }
    }

    /// `None`: the block is invalid. Every ETC2 and EAC block is valid.
    fn decode_block(self, block: &[u8], texels: &mut BlockTexels) -> Option<()> {
        match self {
            Self::Astc(block_size) => {
                let [width, height] = block_size.map(u32::from);
                decode_block_ldr8(&unpack_block(block.first_chunk()?, width, height)?, width, height, false, texels)?;
            }
            Self::Uastc => {
                texels[..16].copy_from_slice(&unpack_uastc(block.first_chunk()?, false)?.map(|color| color.c))
            }
            Self::Etc2Rgb => texels[..16].copy_from_slice(&decode_etc2_block(block, decode_etc2_rgb_block)),
            Self::Etc2RgbA1 => {
                // The format defines a transparent texel as black, but the library leaves a colour in it.
                let clear_transparent = |texel: [u8; 4]| if texel[3] == 0 { [0; 4] } else { texel };
                texels[..16].copy_from_slice(&decode_etc2_block(block, decode_etc2_rgba1_block).map(clear_transparent))
            }
            Self::Etc2Rgba => texels[..16].copy_from_slice(&decode_etc2_block(block, decode_etc2_rgba8_block)),
            Self::EacR11 { is_signed } | Self::EacRg11 { is_signed } => {
                for (channel, &block) in block.as_chunks().0.iter().enumerate() {
                    texels
                        .iter_mut()
                        .zip(decode_eac_block(block, is_signed))
                        .for_each(|(texel, code)| texel[channel] = code);
                }
            }
        }
        Some(())
    }
}

fn decode_etc2_block(block: &[u8], decode: fn(&[u8], &mut [u32])) -> [[u8; 4]; 16] {
    let mut texels = [0; 16];
    decode(block, &mut texels);
    texels.map(u32::to_le_bytes).map(|[blue, green, red, alpha]| [red, green, blue, alpha])
}

/// The R11 decoder of `texture2ddecoder` reads the indices in the wrong byte order, and truncates to 8 bits. Its alpha
/// decoder has the same indices and modifiers, and returns them for a base of 128 and a multiplier of 1.
fn decode_eac_block(block: [u8; 8], is_signed: bool) -> [u8; 16] {
    let (base, max_value) = if is_signed {
        (8 * i32::from(block[0].cast_signed().max(-127)) + 1023, 2046)
    } else {
        (8 * i32::from(block[0]) + 4, 2047)
    };
    let multiplier = (8 * i32::from(block[1] >> 4)).max(1);
    let mut unit_block = block;
    (unit_block[0], unit_block[1]) = (128, 1 << 4 | block[1] & 0xf);
    decode_etc2_block(&unit_block, decode_etc2_a8_block).map(|[.., alpha]| {
        let value = (base + multiplier * (i32::from(alpha) - 128)).clamp(0, max_value);
        ((255 * value + max_value / 2) / max_value) as u8
    })
}
