//! TGA. The metadata text is stored in the image ID field.

use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16};
use image::codecs::tga::TgaDecoder;

use super::image_crate::wrap_decoder;
use crate::io::decode::{PendingDecode, StoredImage};
use crate::io::encode::PackedImage;
use crate::io::encode::strips::StripLayout;
use crate::io::encode::texels::TexelConverter;
use crate::io::endian::Endian;
use crate::io::input_stream::InputStream;
use crate::io::{FileErrorKind, Metadata, ReadOptions};
use crate::types::Channels;

/// The size of the parts that are converted in parallel, which fit the L2 cache.
const STRIP_BYTES: usize = 1 << 18;
const VECTOR_BYTES: usize = 16;
const HEADER_BYTES: usize = 18;
const IMAGE_TYPE_TRUE_COLOUR: u8 = 2;
const IMAGE_TYPE_GREY: u8 = 3;
const IMAGE_TYPE_RLE_GREY: u8 = 11;
/// The footer of TGA 2.0: the offsets of the extension area and of the developer area, and this signature.
const FOOTER_BYTES: usize = 26;
const FOOTER_SIGNATURE: &[u8] = b"TRUEVISION-XFILE.\0";
/// The offset of the attributes type in the extension area, and two of its values. Lower ones deny that it is alpha.
const ATTRIBUTES_TYPE_OFFSET: u64 = 494;
const ATTRIBUTES_ALPHA: u8 = 3;
const ATTRIBUTES_PREMULTIPLIED: u8 = 4;

/// TGA has no signature, but few other files start with a valid palette flag, image type and bit depth.
pub fn is_plausible_header(prefix: &[u8]) -> bool {
    matches!(prefix.first_chunk::<HEADER_BYTES>(), Some([_, 0 | 1, 1..=3 | 9..=11, .., 8 | 15 | 16 | 24 | 32, _]))
}

pub fn read_header<'a>(mut input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    let attributes_type = read_attributes_type(&mut input)?;
    input.rewind()?;
    let mut header = [0; HEADER_BYTES];
    input.read_exact(&mut header)?;
    let [id_length, has_palette, image_type, .., bit_depth, descriptor] = header;
    // The alpha bit count does not cover a palette's entries.
    let has_alpha_bits = descriptor & 0x0f != 0 || has_palette == 1;
    let is_declared_alpha = attributes_type.map_or(has_alpha_bits, |value| value >= ATTRIBUTES_ALPHA);
    // Writers often store a wrong alpha bit count, so the layout is derived from the bit depth.
    let is_grey_alpha = matches!((image_type, bit_depth), (IMAGE_TYPE_GREY | IMAGE_TYPE_RLE_GREY, 16));
    header[HEADER_BYTES - 1] = descriptor & 0xf0 | if is_grey_alpha { 8 } else { 0 };
    let mut image_id = vec![0; id_length.into()];
    input.read_exact(&mut image_id)?;
    let metadata = Metadata::from_text(&image_id);
    let decoder = TgaDecoder::new(Cursor::new([&header[..], &image_id].concat()).chain(input));
    wrap_decoder(decoder, options, move |mut buffer| {
        if has_palette == 1 {
            buffer.collapse_grey_rgb();
        }
        let is_alpha_data = buffer.layout.channels.has_alpha() && !is_declared_alpha;
        if is_alpha_data {
            buffer.make_unused_alpha_opaque();
        }
        let is_premultiplied = attributes_type == Some(ATTRIBUTES_PREMULTIPLIED);
        Ok(StoredImage { buffer, metadata: Metadata { is_alpha_data, ..metadata }, is_premultiplied })
    })
}

/// The attributes type, if the file has an extension area with a valid one.
fn read_attributes_type(input: &mut InputStream) -> io::Result<Option<u8>> {
    let Some(footer_offset) = input.length().checked_sub(FOOTER_BYTES as u64) else { return Ok(None) };
    let mut footer = [0; FOOTER_BYTES];
    input.seek(SeekFrom::Start(footer_offset))?;
    input.read_exact(&mut footer)?;
    let extension_offset = u64::from(u32::from_le_bytes([footer[0], footer[1], footer[2], footer[3]]));
    let offset = extension_offset + ATTRIBUTES_TYPE_OFFSET;
    if !footer.ends_with(FOOTER_SIGNATURE) || extension_offset == 0 || offset >= footer_offset {
        return Ok(None);
    }
    let mut value = [0];
    input.seek(SeekFrom::Start(offset))?;
    input.read_exact(&mut value)?;
    Ok(Some(value[0]).filter(|&value| value <= ATTRIBUTES_PREMULTIPLIED))
}

/// Encodes without compression. The `image` crate's encoder copies the whole image, and cannot write an image ID.
pub fn encode(output: &mut (impl Write + Send), image: PackedImage, metadata_text: Option<&str>) -> io::Result<()> {
    let converter = TexelConverter::for_image_file(image.layout, Endian::Little);
    let channels = converter.layout.channels;
    let metadata_text = metadata_text.unwrap_or_default();

    let mut header = [0; HEADER_BYTES];
    header[0] = metadata_text.len() as u8;
    header[2] = if channels == Channels::Grey { IMAGE_TYPE_GREY } else { IMAGE_TYPE_TRUE_COLOUR };
    header[12..14].copy_from_slice(&(image.size.width as u16).to_le_bytes());
    header[14..16].copy_from_slice(&(image.size.height as u16).to_le_bytes());
    header[16] = 8 * channels.count() as u8;
    // The alpha bit count. The origin is the bottom left, the only one that every reader supports.
    header[17] = if channels.has_alpha() { 8 } else { 0 };
    output.write_all(&header)?;
    output.write_all(metadata_text.as_bytes())?;

    let row_bytes = image.size.width as usize * converter.layout.texel_bytes();
    let strips = StripLayout::with_max_bytes(STRIP_BYTES, image.size.height, row_bytes);
    strips.encode_parallel(
        |rows, converted: &mut Vec<u8>, strip: &mut Vec<u8>| {
            strip.resize(rows.len() * row_bytes, 0);
            let texels =
                converter.convert(image.get_rows(strips.height - rows.end..strips.height - rows.start), converted);
            for (row, stored) in texels.chunks_exact(row_bytes).rev().zip(strip.chunks_exact_mut(row_bytes)) {
                match channels.count() {
                    3 => swap_red_and_blue::<3>(row, stored),
                    4 => swap_red_and_blue::<4>(row, stored),
                    _ => stored.copy_from_slice(row),
                }
            }
        },
        |strip| output.write_all(strip),
    )
}

fn swap_red_and_blue<const CHANNEL_COUNT: usize>(row: &[u8], swapped: &mut [u8]) {
    let get_source_index = |index: usize| index - index % CHANNEL_COUNT + [2, 1, 0, 3][index % CHANNEL_COUNT];
    // The whole texels in a vector. The next store overwrites the byte after them.
    let step_bytes = VECTOR_BYTES / CHANNEL_COUNT * CHANNEL_COUNT;
    let vector_count = row.len().saturating_sub(VECTOR_BYTES) / step_bytes;
    dispatch!(Level::new(), simd => {
        let indices = u8x16::from_fn(simd, |index| get_source_index(index.min(step_bytes - 1)) as u8);
        for start in (0..vector_count).map(|index| index * step_bytes) {
            let texels = u8x16::from_slice(simd, &row[start..][..VECTOR_BYTES]);
            texels.swizzle_dyn_within_blocks(indices).store_slice(&mut swapped[start..][..VECTOR_BYTES]);
        }
    });
    for index in vector_count * step_bytes..row.len() {
        swapped[index] = row[get_source_index(index)];
    }
}
