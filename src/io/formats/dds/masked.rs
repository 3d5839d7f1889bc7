//! Uncompressed legacy DDS formats, which bit masks or a palette describe.

use std::io::{Read, Seek};

use dds::header::{PixelFormatFlags as Flags, RawPixelFormat};

use crate::io::FileErrorKind;
use crate::io::decode_buffer::{DecodeBuffer, infer_channels, reserve_scratch};
use crate::io::input_stream::InputStream;
use crate::types::{Channels, Layout, SampleType, Size};

/// 256 entries of red, green, blue and alpha, between the header and the texels.
const PALETTE_BYTES: usize = 1024;

/// The bits of one channel.
#[derive(Clone, Copy)]
struct Field {
    shift: u32,
    bit_count: u32,
    is_signed: bool,
}

impl Field {
    /// Scales the field of `word` to `0..=max_code`. A signed 0 becomes the flat code.
    fn extract(self, word: u64, max_code: u32) -> u32 {
        let max = (1 << self.bit_count) - 1;
        let bits = (word >> self.shift) as u32 & max;
        // The two lowest signed values both mean -1.
        let (value, max) =
            if self.is_signed { ((bits ^ max.div_ceil(2)).saturating_sub(1), max - 1) } else { (bits, max) };
        (value * max_code + max / 2) / max.max(1)
    }
}

pub struct MaskedFormat {
    pub texel_bytes: usize,
    pub layout: Layout,
    fields: Vec<Field>,
    /// Whether the first byte of a texel is an index. The fields then apply to the palette entry, followed by the rest.
    has_palette: bool,
}

impl MaskedFormat {
    /// `format` must be from a repaired header.
    pub fn new(format: &RawPixelFormat) -> Result<Self, FileErrorKind> {
        let RawPixelFormat { flags, rgb_bit_count, r_bit_mask, g_bit_mask, b_bit_mask, a_bit_mask, .. } = *format;
        let create_error = || {
            let masks = [r_bit_mask, g_bit_mask, b_bit_mask, a_bit_mask];
            FileErrorKind::unsupported(format!(
                "DDS flags {:#x} with {rgb_bit_count} bits and masks {masks:x?}",
                flags.bits()
            ))
        };
        let has_palette = flags.contains(Flags::PAL8);
        let [red, green, blue, alpha] = [r_bit_mask, g_bit_mask, b_bit_mask, a_bit_mask].map(u64::from);
        let (mut masks, alpha) = match (red, green, blue) {
            _ if has_palette && rgb_bit_count == 16 => (vec![0xff, 0xff00, 0xff_0000], 0xff << 32),
            _ if has_palette => {
                (vec![0xff, 0xff00, 0xff_0000], if flags.contains(Flags::ALPHAPIXELS) { 0xff << 24 } else { 0 })
            }
            (0, 0, 0) => (vec![alpha], 0),
            (_, 0, 0) => (vec![red], alpha),
            _ if red == green && green == blue => (vec![red], alpha),
            // The luminance of a bump format is not z.
            _ if blue == 0 || flags.contains(Flags::BUMP_LUMINANCE) => (vec![red, green], 0),
            _ => (vec![red, green, blue], alpha),
        };
        let colour_count = masks.len();
        masks.extend((alpha != 0).then_some(alpha));
        let is_bump = flags.intersects(Flags::BUMP_DUDV | Flags::BUMP_LUMINANCE);
        let create_field = |(index, mask): (usize, &u64)| {
            let (shift, bit_count) = (mask.trailing_zeros(), mask.count_ones());
            let is_signed = is_bump && (index < colour_count || !flags.contains(Flags::ALPHAPIXELS));
            ((1..=16).contains(&bit_count) && (mask >> shift).trailing_ones() == bit_count).then_some(Field {
                shift,
                bit_count,
                is_signed,
            })
        };
        let fields: Vec<Field> =
            masks.iter().enumerate().map(create_field).collect::<Option<_>>().ok_or_else(create_error)?;
        if flags.contains(Flags::YUV) || !matches!(rgb_bit_count, 8 | 16 | 24 | 32) {
            return Err(create_error());
        }
        let channels = if colour_count == 2 { Channels::Rg } else { infer_channels(fields.len()) };
        let sample = if fields.iter().all(|field| field.bit_count <= 8) { SampleType::U8 } else { SampleType::U16 };
        Ok(Self { texel_bytes: rgb_bit_count as usize / 8, layout: Layout::new(channels, sample), fields, has_palette })
    }

    /// The bytes between the header and the first row.
    pub fn get_palette_bytes(&self) -> usize {
        if self.has_palette { PALETTE_BYTES } else { 0 }
    }

    /// Decodes one level whose rows start `pitch` bytes apart.
    pub fn decode_level(&self, input: &mut InputStream, size: Size, pitch: u64) -> Result<DecodeBuffer, FileErrorKind> {
        let mut palette = [[0; 4]; PALETTE_BYTES / 4];
        input.read_exact(&mut palette.as_flattened_mut()[..self.get_palette_bytes()])?;
        let (mut buffer, mut scratch) = (DecodeBuffer::new(size, self.layout)?, Vec::new());
        let stored_row = reserve_scratch(&mut scratch, size.width as usize * self.texel_bytes, size)?;
        let row_bytes = buffer.row_bytes();
        for row in buffer.bytes_mut().chunks_exact_mut(row_bytes) {
            input.read_exact(stored_row)?;
            input.seek_relative(pitch as i64 - stored_row.len() as i64)?;
            let texels = row.chunks_exact_mut(self.layout.texel_bytes());
            for (texel, stored) in texels.zip(stored_row.chunks_exact(self.texel_bytes)) {
                let mut word = stored.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
                if self.has_palette {
                    word = u64::from(u32::from_le_bytes(palette[usize::from(stored[0])])) | word >> 8 << 32;
                }
                for (channel, field) in self.fields.iter().enumerate() {
                    match self.layout.sample {
                        SampleType::U8 => texel[channel] = field.extract(word, 255) as u8,
                        _ => texel[2 * channel..][..2]
                            .copy_from_slice(&(field.extract(word, 65535) as u16).to_ne_bytes()),
                    }
                }
            }
        }
        if self.has_palette {
            buffer.collapse_grey_rgb();
        }
        Ok(buffer)
    }
}
