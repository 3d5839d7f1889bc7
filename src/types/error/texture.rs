//! [`TextureError`].

use std::fmt;

use crate::types::{Layout, Size};

/// Identifies a texture in a [`TextureError`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextureRole {
    /// The input of a job.
    Source,
    /// The output for the map of this name.
    Target(&'static str),
    /// The job's own texture for the plane with this label.
    Intermediate(String),
}

impl fmt::Display for TextureRole {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Source => f.write_str("the source"),
            Self::Target(map) => write!(f, "the {map} target"),
            Self::Intermediate(label) => write!(f, "the stage `{label}`"),
        }
    }
}

/// A caller's GPU texture has the wrong format, size or usage. Formats are named as in wgpu.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message describes its variant and its fields")]
pub enum TextureError {
    #[error("{role} is {dimension} with {layer_count} layers and {sample_count} samples; use D2 with 1 of each")]
    NotSingleLayer2d { role: TextureRole, dimension: String, layer_count: u32, sample_count: u32 },
    #[error("{role} lacks a usage flag; add `{usage}`")]
    MissingUsage { role: TextureRole, usage: &'static str },
    #[error(
        "{role} needs a {size} texture, but the device's `max_texture_dimension_2d` is {limit}; \
         request a higher limit, or {}",
        match role {
            TextureRole::Source => "use a `Generator`, which has no size limit",
            TextureRole::Target(_) => "use a smaller source",
            TextureRole::Intermediate(_) => "use a smaller source or blur, or edges that wrap",
        }
    )]
    TooLarge { role: TextureRole, size: Size, limit: u32 },
    #[error(
        "the source is {format}; use R, Rg or Rgba with 8Unorm, 8Uint, 16Unorm, 16Uint, 16Sint, 16Float or 32Float, \
         or Rgba8UnormSrgb, Bgra8Unorm or Bgra8UnormSrgb"
    )]
    UnsupportedSourceFormat { format: String },
    #[error("missing range: a {format} source is not analyzed on the GPU; set its lowest and highest height")]
    MissingRange { format: String },
    #[error(
        "invalid cells: on GPU textures, an atlas cannot have the learned shape, seam removal, or heights from a \
         normal map; use a `Generator`, or bind a texture for each cell"
    )]
    CellsUnsupported,
    #[error(
        "the analysis of an atlas has the edges of its first cell only; set `Settings::edge`, or set \
         `Settings::cell_edges` from `Generator::detect_cell_edges`"
    )]
    MissingCellEdges,
    #[error(
        "the source is a {size} {format} texture, but a {resolved_size} {:?} {:?} image was resolved; \
         resolve the image that the texture holds",
        resolved_layout.sample,
        resolved_layout.channels
    )]
    ResolvedMismatch { size: Size, format: String, resolved_size: Size, resolved_layout: Layout },
    #[error("the image needs a {size} {format} texture with `COPY_DST` usage")]
    UploadMismatch { size: Size, format: String },
    #[error("the {map} map has no target; add one with `Binding::target`")]
    MissingTarget { map: &'static str },
    #[error("the {map} target is bound twice; give it a texture of its own")]
    DuplicateTarget { map: &'static str },
    #[error("the {map} target is {actual}, but the settings produce {expected}; change it, or `storage` and `swizzle`")]
    TargetFormat { map: &'static str, actual: String, expected: String },
    #[error("the {map} target is {actual}; expected {expected}")]
    TargetSize { map: &'static str, actual: Size, expected: Size },
    #[error("the {map} target has {level_count} mip levels; expected 1, or set `storage.mips`")]
    TargetLevelCount { map: &'static str, level_count: u32 },
    #[error(
        "the {map} map is block-compressed, which needs `Features::{feature}` and an API other than GL; \
         `Pipelines::supported` returns settings that this device can store"
    )]
    CompressionUnsupported { map: &'static str, feature: &'static str },
    #[error("the {map} map is UASTC, which no GPU samples; use ASTC or BC7 for a texture, or a `Generator` for a file")]
    UastcTarget { map: &'static str },
    #[error("the {map} map is {size}, but wgpu's compressed textures need multiples of 4; turn `keep_size` off")]
    UnalignedBlockSize { map: &'static str, size: Size },
    #[error("invalid maps: `{map}` is not among them, so it cannot be read back")]
    MapNotGenerated { map: &'static str },
}

impl TextureError {
    pub(super) fn get_option(&self) -> Option<&'static str> {
        match self {
            Self::MissingRange { .. } => Some("range"),
            Self::CellsUnsupported => Some("cells"),
            Self::MissingCellEdges => Some("edge"),
            Self::MapNotGenerated { .. } => Some("maps"),
            _ => None,
        }
    }
}
