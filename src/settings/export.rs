//! Resolves the storage of output files from the user's options, the preset and the container.

use super::{Compression, MapRequest, OutputSize, Preset, Settings, Storage};
use crate::types::{BlockFormat, Container, Depth, Green, Quality, Result, Swizzle};

/// The storage options of output files. The preset and the container determine each field that is `None`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Export {
    /// The file format.
    pub container: Container,
    /// The engine that will load the files.
    pub preset: Option<Preset>,
    /// The y-axis convention: up (OpenGL) or down (DirectX).
    pub green: Option<Green>,
    /// The channel layout of the normal map.
    pub swizzle: Option<Swizzle>,
    /// See [`Storage::size`].
    pub size: Option<OutputSize>,
    /// Bits per channel. See [`Storage::depth`].
    pub depth: Option<Depth>,
    /// Block compression.
    pub compression: Option<Compression>,
    /// The effort level of block and lossless compression.
    pub quality: Quality,
    /// Omits the mipmaps from a DDS or KTX2 file.
    pub no_mips: bool,
    /// See [`Storage::keep_size`].
    pub keep_size: bool,
    /// Whether Zstandard supercompresses a KTX2 file. `None`: only for UASTC.
    pub zstd: Option<bool>,
}

impl Export {
    /// Returns `settings` with their green, swizzle and storage replaced. Fails if they are invalid for every image, if
    /// the container cannot store the result, or if the preset's engine cannot load it.
    pub fn apply(&self, settings: Settings) -> Result<Settings> {
        self.container.validate_zstd(self.zstd)?;
        let storage = self.resolve_storage();
        let swizzle = self.resolve_swizzle(storage.compression);
        let green = self.green.or(self.preset.map(Preset::green)).unwrap_or_default();
        let settings = Settings { green, swizzle, storage, ..settings };
        settings.check()?;

        self.preset.iter().try_for_each(|preset| preset.validate_map_set(&settings.maps))?;
        for &map in &settings.maps {
            storage.select_map_format(MapRequest::for_any_image(map, &settings))?;
        }
        Ok(settings)
    }

    /// Replaces the defaults by the storage of a KTX2 file. The result is the same for the file that it then writes.
    #[cfg(feature = "io")]
    pub(crate) fn inherit_storage(mut self, format: Option<BlockFormat>, is_supercompressed: bool) -> Self {
        if self.resolve_storage().compression == Compression::Auto {
            self.compression = format.map(Compression::Blocks).or(self.compression);
        }
        let is_default = self.resolve_storage().compression == Compression::Blocks(BlockFormat::Uastc);
        let uses_zstd = is_supercompressed || (is_default && format != Some(BlockFormat::Uastc));
        Self { zstd: self.zstd.or((uses_zstd != is_default).then_some(uses_zstd)), ..self }
    }

    /// `None`: the input's alpha decides, which it does only in a plain image without a preset.
    pub(super) fn resolve_swizzle(&self, compression: Compression) -> Option<Swizzle> {
        let is_eac = compression == Compression::Blocks(BlockFormat::EacRg11);
        let default_swizzle =
            self.container.is_gpu_texture().then_some(if is_eac { Swizzle::XY } else { Swizzle::XYZ });
        self.swizzle.or(self.preset.map(|preset| preset.swizzle(compression))).or(default_swizzle)
    }

    pub(super) fn resolve_storage(&self) -> Storage {
        let compression = match self.preset {
            _ if self.container == Container::Astc => Compression::Blocks(BlockFormat::Astc4x4),
            _ if !self.container.is_gpu_texture() || self.depth == Some(Depth::Sixteen) => Compression::None,
            // DDS cannot store UASTC, and the preset's own error is the more useful one.
            Some(Preset::Gltf) if self.container == Container::Dds => Compression::Auto,
            Some(preset) => preset.compression(),
            None => Compression::Auto,
        };
        Storage {
            size: self.size,
            // EXR stores floats, so 16-bit codes take no more space than 8-bit ones.
            depth: self.depth.or((self.container == Container::Exr).then_some(Depth::Sixteen)),
            mips: self.container.supports_mipmaps() && !self.no_mips,
            compression: self.compression.unwrap_or(compression),
            quality: self.quality,
            keep_size: self.keep_size,
            floats: self.depth.is_none() && matches!(self.container, Container::Tiff | Container::Exr),
            export: Some(*self),
        }
    }
}
