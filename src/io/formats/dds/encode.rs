//! DDS encoding. The legacy header is used where possible, as not every engine supports the DX10 header.

use std::io::{self, Write};

use dds::header::{FourCC, Header};

use crate::io::blocks::get_format_ids;
use crate::io::encode::texels::{to_gpu_format, write_bgra_level, write_level};
use crate::io::label::DDS_METADATA_BYTES;
use crate::types::{BlockFormat, Channels, Format, LayeredTexture, Layout, SampleType};

pub fn encode(output: &mut impl Write, layered: &LayeredTexture, metadata_text: Option<&str>) -> io::Result<()> {
    let (shape, texture) = (layered.shape, layered.layers[0]);
    let (size, gpu_format) = (texture.size(), to_gpu_format(texture.format));
    // three.js rejects the RGBA order, and Torque3D swaps its red and blue. Every reader supports BGRA (A8R8G8B8).
    let is_bgra = gpu_format == Format::Plain(Layout::new(Channels::Rgba, SampleType::U8));
    let dds_format = if is_bgra {
        dds::Format::B8G8R8A8_UNORM
    } else {
        get_format_ids(gpu_format).0.expect("`validate_texture` rejects other formats")
    };
    let create_header = if shape.is_cube_map { Header::new_cube_map } else { Header::new_image };
    let mut header = create_header(size.width, size.height, dds_format).with_mipmap_count(texture.levels.len() as u32);
    if let Header::Dx10(header) = &mut header {
        header.array_size = shape.array_length.unwrap_or(1);
    }
    // With a legacy header, Bevy rejects RG8, and loads R16 and RG16 as integer formats.
    let needs_dx10 = matches!(
        gpu_format,
        Format::Plain(
            Layout { channels: Channels::Rg, .. } | Layout { channels: Channels::Grey, sample: SampleType::U16 }
        )
    );
    let is_array = shape.array_length.is_some_and(|length| length > 1);
    let mut raw_header = header.to_dx9().filter(|_| !needs_dx10 && !is_array).map_or(header, Header::Dx9).to_raw();
    // More readers recognize these than `BC4U` and `BC5U`.
    match texture.format {
        _ if is_array => {}
        Format::Blocks(BlockFormat::Bc4) => raw_header.pixel_format.four_cc = FourCC::ATI1,
        Format::Blocks(BlockFormat::Bc5) => {
            raw_header.pixel_format.four_cc = FourCC::ATI2;
            // NVIDIA's marker that the first block of each pair is red.
            raw_header.pixel_format.rgb_bit_count = u32::from_le_bytes(*b"A2XY");
        }
        _ => {}
    }
    let metadata_text = format!("{:\0<DDS_METADATA_BYTES$}", metadata_text.unwrap_or_default());
    for (word, &bytes) in raw_header.reserved1.iter_mut().zip(metadata_text.as_bytes().as_chunks().0) {
        *word = u32::from_le_bytes(bytes);
    }

    output.write_all(&Header::MAGIC)?;
    raw_header.write(output)?;
    layered.layers.iter().flat_map(|layer| &layer.levels).try_for_each(|level| match texture.format {
        Format::Plain(layout) if is_bgra => write_bgra_level(output, layout.channels, &level.bytes),
        format => write_level(output, format, &level.bytes),
    })
}
