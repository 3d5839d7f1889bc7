//! Output file formats and their capabilities.

use std::fmt;
use std::path::Path;

use crate::types::{BlockFormat, Channels, Format, FormatError, LayerShape, Layout, Result, SampleType, Size};

/// An output file format.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Container {
    /// 8 or 16 bits.
    #[default]
    Png,
    /// 8 bits, with sides up to 65535.
    Tga,
    /// 8 or 16 bits, or floats.
    Tiff,
    /// Floats. Integer codes are stored as code / max.
    Exr,
    /// Uncompressed or block-compressed, with mipmaps.
    Dds,
    /// Uncompressed or block-compressed, with mipmaps.
    Ktx2,
    /// One level of ASTC blocks, without metadata.
    Astc,
}

impl Container {
    /// Every container.
    pub const ALL: [Self; 7] = [Self::Png, Self::Tga, Self::Tiff, Self::Exr, Self::Dds, Self::Ktx2, Self::Astc];

    /// The container for `extension` (without its dot, case-insensitive).
    pub fn from_extension(extension: &str) -> Option<Self> {
        let container = Self::ALL.into_iter().find(|container| extension.eq_ignore_ascii_case(container.extension()));
        container.or(extension.eq_ignore_ascii_case("tiff").then_some(Self::Tiff))
    }

    /// The container for the extension of `path`.
    pub fn from_path(path: &Path) -> Option<Self> {
        Self::from_extension(path.extension()?.to_str()?)
    }

    /// The canonical extension, without the dot.
    pub const fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Tga => "tga",
            Self::Tiff => "tif",
            Self::Exr => "exr",
            Self::Dds => "dds",
            Self::Ktx2 => "ktx2",
            Self::Astc => "astc",
        }
    }

    /// Whether the container supports mipmaps, texture arrays and cube maps.
    pub const fn supports_mipmaps(self) -> bool {
        matches!(self, Self::Dds | Self::Ktx2)
    }

    /// Whether the container stores GPU formats, such as compressed blocks, and not an image.
    pub const fn is_gpu_texture(self) -> bool {
        matches!(self, Self::Dds | Self::Ktx2 | Self::Astc)
    }

    /// Validates that the container can store the layers of `shape`.
    pub fn validate_layer_shape(self, shape: LayerShape) -> Result<()> {
        if shape.layer_count() > 1 && !self.supports_mipmaps() {
            return Err(FormatError::UnsupportedLayers { container: self, shape }.into());
        }
        Ok(())
    }

    /// Validates that the container supports Zstandard, if `zstd` requests it.
    pub(crate) fn validate_zstd(self, zstd: Option<bool>) -> Result<()> {
        if zstd == Some(true) && self != Self::Ktx2 {
            return Err(FormatError::UnsupportedZstd { container: self }.into());
        }
        Ok(())
    }

    /// Validates that the container can store a texture of `format` and `size`. The error lists those that can.
    pub fn validate_format(self, format: Format, size: Size) -> Result<()> {
        if size.area() == 0 {
            return Err(FormatError::EmptyTexture.into());
        }
        let list_alternatives = || {
            let is_capable = |other: &Self| other.find_limitation(format, size, Vec::new).is_none();
            Self::ALL.into_iter().filter(is_capable).collect()
        };
        self.find_limitation(format, size, list_alternatives).map_or(Ok(()), |error| Err(error.into()))
    }

    /// The maximum width and height, in texels.
    const fn max_side(self) -> u32 {
        match self {
            Self::Tga => u16::MAX as u32,
            Self::Astc => (1 << 24) - 1,
            Self::Png => i32::MAX as u32,
            // OpenEXR limits coordinates to less than `i32::MAX / 2`.
            Self::Exr => i32::MAX as u32 / 2 - 1,
            Self::Tiff | Self::Dds | Self::Ktx2 => u32::MAX,
        }
    }

    /// The first limit of the container that a texture of `format` and `size` violates.
    fn find_limitation(
        self,
        format: Format,
        size: Size,
        list_alternatives: impl FnOnce() -> Vec<Self>,
    ) -> Option<FormatError> {
        let (container, max_side) = (self, self.max_side());
        if size.width.max(size.height) > max_side {
            return Some(FormatError::SideTooLong { container, size, max_side, alternatives: list_alternatives() });
        }
        match format {
            Format::Blocks(_) if self == Self::Ktx2 => None,
            Format::Blocks(BlockFormat::Astc4x4) if self == Self::Astc => None,
            Format::Blocks(format) if self == Self::Dds && format.dxgi_format().is_some() => None,
            Format::Blocks(format) => {
                Some(FormatError::UnsupportedCompression { container, format, alternatives: list_alternatives() })
            }
            Format::Plain(Layout { channels, sample }) => {
                let feature = match (self, channels, sample) {
                    (Self::Astc, ..) => "uncompressed texels",
                    (_, Channels::GreyAlpha, _) => "grey with alpha",
                    (_, _, SampleType::I16) => "signed samples",
                    (Self::Png | Self::Tga, _, SampleType::F32) => "float samples",
                    (Self::Tga, _, SampleType::U16) => "16-bit samples",
                    _ => return None,
                };
                Some(FormatError::UnsupportedLayout { container, feature, alternatives: list_alternatives() })
            }
        }
    }
}

impl fmt::Display for Container {
    /// Writes the format's name, such as `TIFF`.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_uppercase())
    }
}
