//! Conversions between wgpu's texture formats and [`Format`].

use wgpu::TextureFormat::{self, *};

use crate::types::{BlockFormat, Channels, Format, Layout, SampleType, TextureError, TextureRole};

const CHANNELS: [Channels; 3] = [Channels::Grey, Channels::Rg, Channels::Rgba];

/// The formats of one, two and four channels for each sample type. Filterable formats come first.
const UNCOMPRESSED_FORMATS: [(SampleType, [TextureFormat; 3]); 6] = [
    (SampleType::U8, [R8Unorm, Rg8Unorm, Rgba8Unorm]),
    (SampleType::U8, [R8Uint, Rg8Uint, Rgba8Uint]),
    (SampleType::U16, [R16Unorm, Rg16Unorm, Rgba16Unorm]),
    (SampleType::U16, [R16Uint, Rg16Uint, Rgba16Uint]),
    (SampleType::I16, [R16Sint, Rg16Sint, Rgba16Sint]),
    (SampleType::F32, [R32Float, Rg32Float, Rgba32Float]),
];

const HALF_FLOAT_FORMATS: [TextureFormat; 3] = [R16Float, Rg16Float, Rgba16Float];

/// `None`: no GPU samples `format`.
pub(super) fn to_texture_format(format: BlockFormat) -> Option<TextureFormat> {
    Some(match format {
        BlockFormat::Bc1 => Bc1RgbaUnorm,
        BlockFormat::Bc2 => Bc2RgbaUnorm,
        BlockFormat::Bc3 => Bc3RgbaUnorm,
        BlockFormat::Bc4 => Bc4RUnorm,
        BlockFormat::Bc5 => Bc5RgUnorm,
        BlockFormat::Bc7 => Bc7RgbaUnorm,
        BlockFormat::Astc4x4 => Astc { block: wgpu::AstcBlock::B4x4, channel: wgpu::AstcChannel::Unorm },
        BlockFormat::EacR11 => EacR11Unorm,
        BlockFormat::EacRg11 => EacRg11Unorm,
        BlockFormat::Uastc => return None,
    })
}

/// The format of a texture's bytes, ignoring sRGB and BGRA order.
pub(super) fn get_stored_format(format: TextureFormat) -> Option<Format> {
    let format = if is_bgra(format) { Rgba8Unorm } else { format.remove_srgb_suffix() };
    let layout = UNCOMPRESSED_FORMATS.iter().find_map(|(sample, formats)| find_layout(format, formats, *sample));
    let block_format = BlockFormat::ALL.iter().copied().find(|&blocks| to_texture_format(blocks) == Some(format));
    layout.map(Format::Plain).or(block_format.map(Format::Blocks))
}

/// The layout that a shader loads from a texture, if the load is exact.
pub(super) fn get_loaded_layout(format: TextureFormat) -> Option<Layout> {
    match get_stored_format(format) {
        Some(Format::Plain(layout)) => Some(layout),
        Some(Format::Blocks(_)) => None,
        None => find_layout(format, &HALF_FLOAT_FORMATS, SampleType::F32),
    }
}

fn find_layout(format: TextureFormat, formats: &[TextureFormat; 3], sample: SampleType) -> Option<Layout> {
    formats.iter().position(|&other| other == format).map(|index| Layout::new(CHANNELS[index], sample))
}

pub(super) fn is_bgra(format: TextureFormat) -> bool {
    format.remove_srgb_suffix() == Bgra8Unorm
}

/// The smallest texture format that holds `format`. An uncompressed one requires only `features`.
pub(super) fn select_texture_format(format: Format, features: wgpu::Features) -> TextureFormat {
    match format {
        Format::Blocks(blocks) => to_texture_format(blocks).expect("`validate_output` rejects UASTC"),
        Format::Plain(Layout { channels, sample }) => {
            let index = if channels.has_alpha() { 2 } else { channels.count().min(3) - 1 };
            let mut formats = UNCOMPRESSED_FORMATS.iter().filter(|row| row.0 == sample).map(|row| row.1[index]);
            formats
                .find(|format| features.contains(format.required_features()))
                .expect("a Uint format needs no feature")
        }
    }
}

pub(super) fn validate_single_layer_2d(texture: &wgpu::Texture, role: TextureRole) -> Result<(), TextureError> {
    match (texture.dimension(), texture.depth_or_array_layers(), texture.sample_count()) {
        (wgpu::TextureDimension::D2, 1, 1) => Ok(()),
        (dimension, layer_count, sample_count) => {
            Err(TextureError::NotSingleLayer2d { role, dimension: format!("{dimension:?}"), layer_count, sample_count })
        }
    }
}
