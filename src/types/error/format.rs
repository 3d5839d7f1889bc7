//! [`FormatError`].

use super::Hint;
use crate::types::{BlockFormat, Container, Format, LayerShape, Size, Swizzle};

/// A texture or an animation is malformed, a file format cannot store it, or an engine cannot load it.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// The texture has no levels, or a side of 0.
    #[error("cannot store a texture without texels")]
    EmptyTexture,
    /// A mipmap level has the wrong size or length for its index.
    #[error("invalid mipmap level {index} of a {base_size} texture: got {size} in {length_bytes} bytes")]
    InvalidLevel {
        /// The index of the level.
        index: u32,
        /// The size of level 0.
        base_size: Size,
        /// The size of the level.
        size: Size,
        /// The length of its data.
        length_bytes: usize,
    },
    /// The layers of a texture do not match each other or their shape.
    #[error("invalid layers: {shape} needs {expected}")]
    InvalidLayers {
        /// The declared arrangement.
        shape: LayerShape,
        /// The violated requirement, such as `square faces`.
        expected: &'static str,
    },
    /// The texels of a texture could not be decoded.
    #[error("cannot decode the {size} texture: {reason}")]
    DecodeFailed {
        /// The size of the texture.
        size: Size,
        /// The cause, such as a failed allocation.
        reason: String,
    },
    /// The container does not support the channels or the sample type.
    #[error("invalid ext: {container} cannot store {feature}; {}", format_alternatives(alternatives))]
    UnsupportedLayout {
        /// The requested container.
        container: Container,
        /// The unsupported property, such as `float samples`.
        feature: &'static str,
        /// The containers that can store the texture.
        alternatives: Vec<Container>,
    },
    /// The container does not support the block format.
    #[error(
        "invalid ext: {container} cannot store {} blocks; {}",
        format.name().to_uppercase(),
        format_alternatives(alternatives)
    )]
    UnsupportedCompression {
        /// The requested container.
        container: Container,
        /// The block format of the texture.
        format: BlockFormat,
        /// The containers that can store the texture.
        alternatives: Vec<Container>,
    },
    /// The container does not support mipmaps.
    #[error("invalid ext: {container} cannot store {level_count} mipmap levels; use dds or ktx2")]
    UnsupportedMipmaps {
        /// The requested container.
        container: Container,
        /// The number of levels in the texture.
        level_count: usize,
    },
    /// The container stores only one image.
    #[error("invalid ext: {container} cannot store {shape}; use dds or ktx2, which keep every layer")]
    UnsupportedLayers {
        /// The requested container.
        container: Container,
        /// The arrangement of the layers.
        shape: LayerShape,
    },
    /// Zstandard was requested for a container other than KTX2.
    #[error("invalid zstd: {container} has no supercompression; use ktx2")]
    UnsupportedZstd {
        /// The requested container.
        container: Container,
    },
    /// The width or the height exceeds the limit of the container.
    #[error(
        "invalid ext: {container} cannot store a side over {max_side}, got {size}; {}",
        format_alternatives(alternatives)
    )]
    SideTooLong {
        /// The requested container.
        container: Container,
        /// The size of the texture.
        size: Size,
        /// The limit, in texels.
        max_side: u32,
        /// The containers that can store the texture.
        alternatives: Vec<Container>,
    },
    /// The container stores only 8 bits, the map has more, and no depth was requested.
    #[error("invalid ext: {container} stores 8 bits per channel, and the {map} map of this input has 16")]
    DepthLoss {
        /// The requested container.
        container: Container,
        /// The name of the map.
        map: &'static str,
        /// Alternative changes of options.
        hints: Vec<Hint>,
    },
    /// The preset's engine cannot load this container, or cannot load `content` from it.
    #[error(
        "invalid preset: {preset} cannot load {}",
        content.map_or(container.to_string(), |content| format!("{content} from {container}, for the {map} map"))
    )]
    UnsupportedByPreset {
        /// The name of the preset.
        preset: &'static str,
        /// The requested container.
        container: Container,
        /// The name of the map.
        map: &'static str,
        /// The unsupported property, such as `16-bit samples`. `None`: the engine loads nothing from the container.
        content: Option<&'static str>,
        /// Alternative changes of options.
        hints: Vec<Hint>,
    },
    /// The preset's engine would not load every layer.
    #[error("invalid preset: {preset} cannot load {shape} from {container} in this format")]
    LayersUnsupportedByPreset {
        /// The name of the preset.
        preset: &'static str,
        /// The requested container.
        container: Container,
        /// The arrangement of the layers.
        shape: LayerShape,
    },
    /// The preset's engine would read x, y or z from another channel than the one that stores it.
    #[error(
        "invalid swizzle: {preset} cannot decode `{swizzle}` from {} {container}",
        match format {
            Format::Plain(_) => "uncompressed".to_owned(),
            Format::Blocks(format) => format!("{} in", format.name().to_uppercase()),
        }
    )]
    SwizzleMisread {
        /// The name of the preset.
        preset: &'static str,
        /// The requested container.
        container: Container,
        /// The format of the normal map.
        format: Format,
        /// The requested swizzle.
        swizzle: Swizzle,
        /// Alternative changes of options.
        hints: Vec<Hint>,
    },
    /// A frame of an animation is not 8-bit RGB or RGBA, or differs in size from the first frame.
    #[error("invalid animation frame: expected {expected_size} 8-bit RGB or RGBA, got {size} {format:?}")]
    InvalidFrame {
        /// The format of the frame.
        format: Format,
        /// The size of the frame.
        size: Size,
        /// The size of the first frame.
        expected_size: Size,
    },
    /// The width or the height of a frame exceeds the limit of GIF.
    #[error("GIF cannot store a side over {max_side}, got {size}; use .apng")]
    GifSideTooLong {
        /// The size of the frame.
        size: Size,
        /// The limit, in texels.
        max_side: u32,
    },
    /// The frame rate is higher than GIF viewers play.
    #[error("invalid fps: GIF viewers play at most {max_fps} frames per second, got {fps}; .apng has no such limit")]
    GifFrameRateTooHigh {
        /// The requested frame rate.
        fps: f64,
        /// The limit.
        max_fps: f64,
    },
}

impl FormatError {
    pub(super) fn get_option(&self) -> Option<&'static str> {
        match self {
            Self::UnsupportedLayout { .. }
            | Self::UnsupportedCompression { .. }
            | Self::UnsupportedMipmaps { .. }
            | Self::UnsupportedLayers { .. }
            | Self::SideTooLong { .. }
            | Self::DepthLoss { .. } => Some("ext"),
            Self::UnsupportedByPreset { .. } | Self::LayersUnsupportedByPreset { .. } => Some("preset"),
            Self::UnsupportedZstd { .. } => Some("zstd"),
            Self::SwizzleMisread { .. } => Some("swizzle"),
            Self::GifFrameRateTooHigh { .. } => Some("fps"),
            _ => None,
        }
    }

    /// Where only another container helps, the message lists those, because an output path's extension overrides `ext`.
    pub(super) fn list_hints(&self) -> Vec<Hint> {
        match self {
            Self::GifFrameRateTooHigh { max_fps, .. } => vec![Hint::with_value("fps", max_fps)],
            Self::DepthLoss { hints, .. }
            | Self::UnsupportedByPreset { hints, .. }
            | Self::SwizzleMisread { hints, .. } => hints.clone(),
            _ => Vec::new(),
        }
    }

    /// The hints of a variant that stores them.
    pub(crate) fn get_hints_mut(&mut self) -> Option<&mut Vec<Hint>> {
        match self {
            Self::DepthLoss { hints, .. }
            | Self::UnsupportedByPreset { hints, .. }
            | Self::SwizzleMisread { hints, .. } => Some(hints),
            _ => None,
        }
    }
}

fn format_alternatives(containers: &[Container]) -> String {
    match containers.iter().map(|container| container.extension()).collect::<Vec<_>>().split_last() {
        None => "no other container can".to_owned(),
        Some((last, [])) => format!("use {last}"),
        Some((last, rest)) => format!("use {} or {last}", rest.join(", ")),
    }
}
