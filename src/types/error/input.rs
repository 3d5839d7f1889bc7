//! [`InputError`].

use super::Hint;
use crate::types::{Channels, Size, Swizzle};

/// The input does not suit the options.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// The image holds object-space normals, which cannot be converted without their mesh.
    #[error("object-space normals cannot be converted without their mesh; bake them again in tangent space")]
    ObjectSpaceNormals,
    /// A normal map is required, but the image's vectors are not of unit length.
    #[error("the image does not look like a normal map; generate a normal map from it first")]
    NotNormalMap,
    /// The file name declares a normal map, but no known encoding fits the texels.
    #[error("the file is named as a normal map, but its pixels are a {content} and hold no tangent-space normals")]
    MisnamedNormalMap {
        /// The name of the detected content.
        content: &'static str,
    },
    /// The y-axis convention of a normal map cannot be detected, and no fallback is allowed.
    #[error("neither the file name nor the pixels show whether green is up (OpenGL) or down (DirectX)")]
    UnknownGreen,
    /// The input swizzle reads x and y from the same channel of a greyscale image.
    #[error("invalid input-swizzle: `{swizzle}` reads both x and y from the one channel of a greyscale image")]
    SwizzleOnGreyscale {
        /// The input swizzle.
        swizzle: Swizzle,
    },
    /// The input swizzle reads x or y from a channel that the image lacks.
    #[error("invalid input-swizzle: `{swizzle}` reads x or y from a channel that a {channels:?} image lacks")]
    SwizzleChannelMissing {
        /// The input swizzle.
        swizzle: Swizzle,
        /// The image's channels.
        channels: Channels,
    },
    /// The height is read from a channel that the image lacks.
    #[error("invalid channel: the image has no {channel} channel")]
    HeightChannelMissing {
        /// The name of the missing channel.
        channel: &'static str,
    },
    /// An option that modifies heights is set for a normal map, which has no terraces, or stores its own heights.
    #[error("invalid {option}: it modifies heights, but the input is a normal map; pass the height map instead")]
    ShapingOnNormalMap {
        /// The key of the option.
        option: &'static str,
    },
    /// An option that selects a color is set for an image whose samples are not colors.
    #[error("invalid {option}: it needs a greyscale or RGB picture with 8-bit or 16-bit unsigned samples")]
    ColorsRequired {
        /// The key of the option.
        option: &'static str,
    },
    /// An option's automatic value was not measured, because the source was not resolved with that option.
    #[error(
        "invalid {option}: its automatic value needs analysis; resolve the source with these settings, or give the value"
    )]
    AnalysisRequired {
        /// The key of the option.
        option: &'static str,
    },
    /// Deterracing by one code is set for float heights.
    #[error("invalid deterrace: float heights have no quantization step; specify the height of one terrace")]
    DeterraceStepRequired,
    /// The input kind contradicts an earlier analysis.
    #[error("invalid input: the source was resolved as a {resolved_content}; resolve it again")]
    KindChanged {
        /// The name of the content that the analysis detected.
        resolved_content: &'static str,
    },
    /// The detail map exceeds the size limit.
    #[error("invalid blend: the detail map is {size}, but the maximum side is {max_side}; downscale it")]
    DetailMapTooLarge {
        /// The detail map's size.
        size: Size,
        /// The maximum width and height.
        max_side: u32,
    },
    /// The height layer's size differs from the input's.
    #[error("invalid height-layer: expected the input's size, {input_size}, got {size}")]
    HeightLayerSizeMismatch {
        /// The layer's size.
        size: Size,
        /// The input's size.
        input_size: Size,
    },
    /// The height layer has float or signed samples.
    #[error("invalid height-layer: expected 8-bit or 16-bit unsigned samples; save it as a PNG")]
    HeightLayerNotUnsigned,
    /// An atlas's size is not a multiple of its cell size.
    #[error(
        "invalid cells: {cell_size} does not divide the image size {image_size}; specify one cell's size in pixels"
    )]
    CellSizeMismatch {
        /// The size of one cell.
        cell_size: Size,
        /// The atlas's size.
        image_size: Size,
    },
    /// [`Settings::cell_edges`](crate::Settings::cell_edges) is for another grid.
    #[error("invalid cell_edges: expected {expected} cells, got {actual}; detect the edges again")]
    CellEdgeCount {
        /// The columns and rows of cells that the edges were detected for.
        actual: Size,
        /// Those of the atlas.
        expected: Size,
    },
    /// An atlas has no room for one cell after its margin.
    #[error("invalid cells: no cell of {cell_size} fits in the image size {image_size} with cell-margin={margin}")]
    NoCellFits {
        /// The size of one cell.
        cell_size: Size,
        /// The margin, in pixels.
        margin: u32,
        /// The atlas's size.
        image_size: Size,
    },
    /// Resizing the tiles of a set would leave seams between them.
    #[error(
        "invalid size: a tile set stays seamless only if its tiles do not overlap and are all reduced by the same \
         power of two, got {tile_size} to {output_size} with tile-overlap={overlap}"
    )]
    TileSetResize {
        /// The size of a tile.
        tile_size: Size,
        /// The requested size of that tile.
        output_size: Size,
        /// The number of rows or columns that neighbors share.
        overlap: u32,
    },
    /// A cell size is set for a tile set.
    #[error("invalid cells: a tile set is one surface, and cannot be an atlas")]
    CellsOnTileSet,
    /// The overlap of neighboring tiles covers a whole tile.
    #[error("invalid tile-overlap: expected less than the shortest tile side ({min_side}), got {overlap}")]
    TileOverlapTooLarge {
        /// The number of rows or columns that neighbors share.
        overlap: u32,
        /// The shortest side of any tile.
        min_side: u32,
    },
}

impl InputError {
    pub(super) fn get_option(&self) -> Option<&'static str> {
        match self {
            Self::ObjectSpaceNormals | Self::NotNormalMap | Self::MisnamedNormalMap { .. } | Self::UnknownGreen => None,
            Self::SwizzleOnGreyscale { .. } | Self::SwizzleChannelMissing { .. } => Some("input-swizzle"),
            Self::HeightChannelMissing { .. } => Some("channel"),
            Self::ShapingOnNormalMap { option } => Some(option),
            Self::ColorsRequired { option } | Self::AnalysisRequired { option } => Some(option),
            Self::DeterraceStepRequired => Some("deterrace"),
            Self::KindChanged { .. } => Some("input"),
            Self::DetailMapTooLarge { .. } => Some("blend"),
            Self::HeightLayerSizeMismatch { .. } | Self::HeightLayerNotUnsigned => Some("height-layer"),
            Self::CellSizeMismatch { .. }
            | Self::NoCellFits { .. }
            | Self::CellEdgeCount { .. }
            | Self::CellsOnTileSet => Some("cells"),
            Self::TileSetResize { .. } => Some("size"),
            Self::TileOverlapTooLarge { .. } => Some("tile-overlap"),
        }
    }

    pub(super) fn list_hints(&self) -> Vec<Hint> {
        match self {
            Self::ObjectSpaceNormals | Self::SwizzleOnGreyscale { .. } | Self::ShapingOnNormalMap { .. } => {
                vec![Hint::with_value("input", "height")]
            }
            Self::MisnamedNormalMap { .. } => vec![Hint::with_value("input", "height"), Hint::new("input-swizzle")],
            Self::NotNormalMap => vec![Hint::with_value("input", "normal")],
            Self::TileSetResize { overlap: 0, .. } => vec![Hint::with_value("size", "50%")],
            Self::UnknownGreen => vec![Hint::new("input-green")],
            Self::HeightChannelMissing { .. } => vec![Hint::with_value("channel", "luma")],
            Self::DeterraceStepRequired => vec![Hint::with_value("deterrace", 0.5)],
            _ => Vec::new(),
        }
    }
}
