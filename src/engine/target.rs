//! The caller's target textures: their formats, creation and validation.

use wgpu::{TextureFormat, TextureUsages};

use super::{Binding, Pipelines, formats, source};
use crate::gpu::surface::get_texture_size;
use crate::gpu::version::describe_texture;
use crate::planner::OutputMap;
use crate::settings::{Compression, Map, Settings, Storage};
use crate::types::{BlockFormat, Depth, Format, Result, Swizzle, TextureError, TextureRole};

/// The image formats that every graphics API supports as storage textures.
const STORAGE_FORMATS: [TextureFormat; 3] =
    [TextureFormat::Rgba8Unorm, TextureFormat::Rgba8Uint, TextureFormat::Rgba16Uint];

/// Whether a kernel can store directly to `target`.
pub(super) fn is_storable(target: &wgpu::Texture) -> bool {
    STORAGE_FORMATS.contains(&target.format()) && target.usage().contains(TextureUsages::STORAGE_BINDING)
}

impl Pipelines {
    /// Whether jobs can write the BC formats, which [`Compression::Auto`] selects.
    pub fn supports_blocks(&self) -> bool {
        self.supports_block_format(BlockFormat::Bc5)
    }

    /// Whether jobs can write textures of `format`. The device needs `Features::TEXTURE_COMPRESSION_BC`, `_ETC2` or
    /// `_ASTC`, and an API other than GL, where wgpu cannot copy the blocks of a small level from a buffer. No device
    /// supports UASTC.
    pub fn supports_block_format(&self, format: BlockFormat) -> bool {
        formats::to_texture_format(format)
            .is_some_and(|format| self.device.features().contains(format.required_features()))
            && self.device.adapter_info().backend != wgpu::Backend::Gl
    }

    /// The nearest settings that this device can store. Without [their block format](Self::supports_block_format) they select
    /// uncompressed texels with the same channels, so BC5 becomes `Rg8Unorm` and the sampling shader is unchanged.
    pub fn supported(&self, settings: &Settings) -> Settings {
        let mut settings = settings.clone();
        let is_supported = match settings.storage.compression {
            Compression::None => true,
            Compression::Auto => self.supports_blocks(),
            Compression::Blocks(format) => self.supports_block_format(format),
        };
        if is_supported {
            return settings;
        }
        let swizzle = settings.swizzle.unwrap_or(Swizzle::XYZ);
        let format = settings.storage.select_normal_format(swizzle, Depth::Eight);
        let has_two_channels = matches!(format, Ok(Format::Blocks(format)) if format.channel_count() == 2);
        settings.swizzle = Some(if has_two_channels { swizzle.truncate(2) } else { swizzle });
        // Without mips this is a plain image, whose depth would otherwise follow the source's.
        let depth = settings.storage.depth.or(Some(Depth::Eight));
        settings.storage = Storage { compression: Compression::None, depth, floats: false, ..settings.storage };
        settings
    }

    /// Describes the target texture for `map` of the binding's source: its size, mip levels, format and usage.
    ///
    /// Three channels get a format of four, with opaque alpha. 16-bit codes get a `Unorm` format if the device has
    /// `Features::TEXTURE_FORMAT_16BIT_NORM`, and else a `Uint` one.
    pub fn target_descriptor(
        &self,
        binding: &Binding,
        map: Map,
        settings: &Settings,
    ) -> Result<wgpu::TextureDescriptor<'static>> {
        let settings = Settings { maps: vec![map], ..settings.clone() };
        let (plan, _) = source::plan_maps(binding, &settings)?;
        let output = &plan.maps[0];
        self.validate_output(output)?;
        let format = formats::select_texture_format(output.format, self.device.features());
        let write_usage =
            if STORAGE_FORMATS.contains(&format) { TextureUsages::STORAGE_BINDING } else { TextureUsages::COPY_DST };
        let usage = write_usage | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
        Ok(describe_texture(map.name(), output.size, output.levels.len() as u32, format, usage))
    }

    /// Creates the texture that [`Self::target_descriptor`] describes.
    pub fn create_target(&self, binding: &Binding, map: Map, settings: &Settings) -> Result<wgpu::Texture> {
        Ok(self.device.create_texture(&self.target_descriptor(binding, map, settings)?))
    }

    /// Fails if the device has no texture that can hold the map.
    fn validate_output(&self, &OutputMap { map, format, size, .. }: &OutputMap) -> Result<(), TextureError> {
        let map = map.name();
        self.validate_size(size, || TextureRole::Target(map))?;
        match format {
            Format::Blocks(format) if !self.supports_block_format(format) => {
                let features = formats::to_texture_format(format).map(|format| format.required_features());
                Err(match features.and_then(|features| features.iter_names().next()) {
                    Some((feature, _)) => TextureError::CompressionUnsupported { map, feature },
                    None => TextureError::UastcTarget { map },
                })
            }
            Format::Blocks(_) if size.sides().iter().any(|side| side % 4 != 0) => {
                Err(TextureError::UnalignedBlockSize { map, size })
            }
            _ => Ok(()),
        }
    }

    /// Fails unless `target` can receive `output`.
    pub(super) fn validate_target(&self, output: &OutputMap, target: &wgpu::Texture) -> Result<(), TextureError> {
        let map = output.map.name();
        self.validate_output(output)?;
        formats::validate_single_layer_2d(target, TextureRole::Target(map))?;
        let is_compatible = match (output.format, formats::get_stored_format(target.format())) {
            (Format::Plain(expected), Some(Format::Plain(actual))) => {
                expected.sample == actual.sample && expected.channels.count() <= actual.channels.count()
            }
            (expected, actual) => Some(expected) == actual,
        };
        if !is_compatible {
            let expected = format!("{:?}", formats::select_texture_format(output.format, self.device.features()));
            return Err(TextureError::TargetFormat { map, actual: format!("{:?}", target.format()), expected });
        }
        let (size, level_count) = (get_texture_size(target), target.mip_level_count());
        if size != output.size {
            return Err(TextureError::TargetSize { map, actual: size, expected: output.size });
        }
        if level_count as usize > output.levels.len() {
            return Err(TextureError::TargetLevelCount { map, level_count });
        }
        if !is_storable(target) && !target.usage().contains(TextureUsages::COPY_DST) {
            let usage = if STORAGE_FORMATS.contains(&target.format()) { "STORAGE_BINDING" } else { "COPY_DST" };
            return Err(TextureError::MissingUsage { role: TextureRole::Target(map), usage });
        }
        Ok(())
    }
}
