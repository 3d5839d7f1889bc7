//! Planes stored in textures, and the texture formats that hold them.

use wgpu::{TextureFormat, TextureSampleType, TextureUsages};

use super::version::describe_texture;
use crate::types::{ChannelType, Size, Texel, Window};

/// The mapping between a texture's texels and a plane's channels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct TexelFormat {
    pub texture: TextureFormat,
    pub mapping: ChannelMapping,
}

/// Which of a texture's channels hold which of a plane's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ChannelMapping {
    Identity,
    /// Two 32-bit words in four 16-bit channels, because GL cannot store `rg32uint`.
    SplitWords,
    /// A caller's source holds two channels in red and alpha.
    GreyAlpha,
    /// A caller's RGBA target holds a plane with this channel count.
    ExpandedToRgba(usize),
}

impl TexelFormat {
    /// For a plane that a pass writes. Every graphics API supports these storage formats.
    pub fn for_storage(texel: Texel) -> Self {
        let format = match (texel.channel_type, texel.channels) {
            (ChannelType::U8, _) => TextureFormat::Rgba8Uint,
            (ChannelType::U16, _) | (ChannelType::Word, 2) => TextureFormat::Rgba16Uint,
            (_, 1) => TextureFormat::R32Uint,
            (ChannelType::I16 | ChannelType::Narrow, _) => TextureFormat::Rgba16Sint,
            (ChannelType::Word, _) => TextureFormat::Rgba32Uint,
        };
        Self {
            texture: format,
            mapping: if texel == Texel::words(2) { ChannelMapping::SplitWords } else { ChannelMapping::Identity },
        }
    }

    /// For a read-only plane, which keeps its memory layout unless it has three channels.
    pub fn for_upload(texel: Texel) -> Self {
        let formats = match texel.channel_type {
            ChannelType::U8 => [TextureFormat::R8Uint, TextureFormat::Rg8Uint, TextureFormat::Rgba8Uint],
            ChannelType::U16 => [TextureFormat::R16Uint, TextureFormat::Rg16Uint, TextureFormat::Rgba16Uint],
            ChannelType::I16 | ChannelType::Narrow => {
                [TextureFormat::R16Sint, TextureFormat::Rg16Sint, TextureFormat::Rgba16Sint]
            }
            ChannelType::Word => [TextureFormat::R32Uint, TextureFormat::Rg32Uint, TextureFormat::Rgba32Uint],
        };
        Self { texture: formats[texel.channels.min(3) - 1], mapping: ChannelMapping::Identity }
    }

    pub fn texel_bytes(self) -> usize {
        get_texel_bytes(self.texture)
    }

    /// The memory in a texture of `size`.
    pub fn count_bytes(self, size: Size) -> u64 {
        size.area() * self.texel_bytes() as u64
    }

    fn channel_bytes(self) -> usize {
        self.texel_bytes() / usize::from(self.texture.components())
    }

    pub fn sample_type(self) -> TextureSampleType {
        match self.texture.sample_type(None, None).expect("a colour format has one sample type") {
            TextureSampleType::Float { .. } => TextureSampleType::Float { filterable: false },
            integer => integer,
        }
    }

    /// The WGSL type of the texture as an input.
    pub fn format_sampled_type(self) -> &'static str {
        match self.sample_type() {
            TextureSampleType::Sint => "texture_2d<i32>",
            TextureSampleType::Uint => "texture_2d<u32>",
            _ => "texture_2d<f32>",
        }
    }

    /// The WGSL type of the texture as an output.
    pub fn format_storage_type(self) -> String {
        format!("texture_storage_2d<{}, write>", format!("{:?}", self.texture).to_lowercase())
    }

    /// The WGSL expression that converts a loaded `texel` to a `vec4i`.
    pub fn format_load_expression(self) -> String {
        use TextureFormat::{R16Unorm, Rg16Unorm, Rgba16Unorm};
        let converter = match self.sample_type() {
            _ if self.mapping == ChannelMapping::SplitWords => "join_halves",
            TextureSampleType::Sint | TextureSampleType::Uint => "vec4i",
            _ if self.texture != self.texture.remove_srgb_suffix() => "from_srgb",
            _ if self.channel_bytes() == 1 => "from_unorm8",
            _ if matches!(self.texture, R16Unorm | Rg16Unorm | Rgba16Unorm) => "from_unorm16",
            _ => "bitcast<vec4i>",
        };
        match self.mapping {
            ChannelMapping::GreyAlpha => format!("from_grey_alpha({converter}(texel))"),
            _ => format!("{converter}(texel)"),
        }
    }

    /// The WGSL expression that converts `value`, a `vec4i`, to the texel to store.
    pub fn format_store_expression(self) -> String {
        match (self.mapping, self.texture) {
            (ChannelMapping::SplitWords, _) => "split_halves(value)".into(),
            (ChannelMapping::ExpandedToRgba(channels), TextureFormat::Rgba8Unorm) => {
                format!("vec4f(expand_to_rgba(value, {channels}, 255)) / 255.0")
            }
            (ChannelMapping::ExpandedToRgba(channels), _) => {
                format!("vec4u(expand_to_rgba(value, {channels}, {}))", (1u32 << (8 * self.channel_bytes())) - 1)
            }
            _ if self.sample_type() == TextureSampleType::Sint => "value".into(),
            _ => "vec4u(value)".into(),
        }
    }
}

/// A mip level of a texture that holds a window of a plane, starting at texel (0, 0).
#[derive(Debug, Clone)]
pub(crate) struct Surface {
    pub texture: wgpu::Texture,
    pub level: u32,
    pub view: wgpu::TextureView,
    pub format: TexelFormat,
    pub window: Window,
}

impl Surface {
    /// Usage of a texture that a kernel writes.
    pub const STORAGE_USAGE: TextureUsages =
        TextureUsages::TEXTURE_BINDING.union(TextureUsages::STORAGE_BINDING).union(TextureUsages::COPY_SRC);
    /// Usage of a texture that is uploaded from memory.
    pub const UPLOAD_USAGE: TextureUsages = TextureUsages::TEXTURE_BINDING.union(TextureUsages::COPY_DST);

    pub fn new(device: &wgpu::Device, label: &str, format: TexelFormat, size: Size, usage: TextureUsages) -> Self {
        let texture = device.create_texture(&describe_texture(label, size, 1, format.texture, usage));
        Self::from_level(&texture, 0, format)
    }

    /// A mip level that holds a whole plane.
    pub fn from_level(texture: &wgpu::Texture, level: u32, format: TexelFormat) -> Self {
        let descriptor =
            wgpu::TextureViewDescriptor { base_mip_level: level, mip_level_count: Some(1), ..Default::default() };
        let window = Window::from_size(get_texture_size(texture).get_mip_size(level));
        Self { texture: texture.clone(), level, view: texture.create_view(&descriptor), format, window }
    }
}

pub(crate) fn get_texel_bytes(format: TextureFormat) -> usize {
    format.block_copy_size(None).expect("a colour format has one size") as usize
}

pub(crate) fn get_texture_size(texture: &wgpu::Texture) -> Size {
    Size::new(texture.width(), texture.height())
}

pub(crate) fn to_extent(size: Size) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.width, height: size.height, depth_or_array_layers: 1 }
}
