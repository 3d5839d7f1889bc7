//! How maps are stored: size, bit depth, mipmaps and block compression.

use super::{Export, OutputSize};
use crate::types::{
    BlockFormat, Channels, Codec, Component, Depth, Format, Layout, Quality, Result, SettingError, Size, Swizzle,
};

/// The block compression of the maps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Compression {
    /// Uncompressed texels.
    #[default]
    None,
    /// By swizzle: BC5 for `xyz` or two channels, and BC3 for four. BC4 for a greyscale map, unless the preset's engine
    /// needs another format. None at 16 bits.
    Auto,
    /// This format for the normal map. The other maps get formats that the same GPUs sample: a greyscale one is BC4
    /// beside a BC format and R11 beside EAC, unless the preset needs more channels.
    Blocks(BlockFormat),
}

/// How maps are stored. The default is a plain image: one level of uncompressed texels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Storage {
    /// The size of the maps. `None`: the input's. Block compression rounds it up, unless [`Self::keep_size`] is set.
    pub size: Option<OutputSize>,
    /// Bits per channel. `None`: 8, but 16 if the input has more than 8 and the map is a height map, which is then not
    /// compressed, or an uncompressed conversion of a normal map.
    pub depth: Option<Depth>,
    /// A full mipmap chain, down to 1×1.
    pub mips: bool,
    /// Block compression.
    pub compression: Compression,
    /// The effort level of block compression.
    pub quality: Quality,
    /// Writes partial blocks instead of resampling the width and height up to multiples of 4.
    pub keep_size: bool,
    /// In a plain image, the height map of float or signed heights stores `f32` in their units, and NaN in holes.
    pub floats: bool,
    /// The options that [`Export::apply`] resolved to this storage. Their container and preset select the channels and
    /// the format of each map, and a job fails if they support none.
    pub export: Option<Export>,
}

impl Storage {
    /// An 8-bit texture for an engine: a full mipmap chain with [`Compression::Auto`].
    pub const TEXTURE: Self = Self {
        size: None,
        depth: Some(Depth::Eight),
        mips: true,
        compression: Compression::Auto,
        quality: Quality::Normal,
        keep_size: false,
        floats: false,
        export: None,
    };

    /// Whether this is one level of uncompressed texels.
    pub fn is_plain_image(&self) -> bool {
        !self.mips && self.compression == Compression::None
    }

    /// Whether a stored texel may depend on several texels of the surface: by resizing, mipmaps or compression.
    pub(crate) fn is_filtered(&self) -> bool {
        self.size.is_some() || !self.is_plain_image()
    }

    /// The format of a normal map with this swizzle. `default_depth` applies to uncompressed texels if
    /// [`Self::depth`] is `None`.
    pub fn select_normal_format(&self, swizzle: Swizzle, default_depth: Depth) -> Result<Format> {
        let components = swizzle.components();
        // BC5 drops z, which the shader reconstructs.
        let fits_two_channels = matches!(components, [_, _] | [_, _, Component::Z | Component::Zero]);
        let format = match (self.compression, self.depth) {
            (Compression::None, _) | (Compression::Auto, Some(Depth::Sixteen)) => {
                let channels = [Channels::Rg, Channels::Rgb, Channels::Rgba][components.len() - 2];
                return Ok(Format::Plain(Layout::new(channels, self.depth.unwrap_or(default_depth).to_sample_type())));
            }
            (Compression::Blocks(_), Some(Depth::Sixteen)) => {
                return Err(SettingError::CompressedSixteenBits.into());
            }
            (Compression::Auto, _) if fits_two_channels => BlockFormat::Bc5,
            (Compression::Auto, _) => BlockFormat::Bc3,
            (Compression::Blocks(format), _) => format,
        };
        let has_enough_channels = match format.channel_count() {
            1 => false,
            2 => fits_two_channels,
            3 => components.get(3).is_none_or(|&alpha| alpha == Component::One),
            _ => true,
        };
        if has_enough_channels {
            return Ok(Format::Blocks(format));
        }
        let alternative = match (format.codec(), fits_two_channels) {
            (Codec::Eac, true) => BlockFormat::EacRg11,
            (Codec::Eac, false) => BlockFormat::Astc4x4,
            (_, true) => BlockFormat::Bc5,
            (_, false) => BlockFormat::Bc3,
        };
        Err(SettingError::TooFewChannels { format, swizzle, alternative }.into())
    }

    /// The size of the first level of a map in `format`, for an input of `input_size`.
    pub(crate) fn compute_stored_size(&self, format: Format, input_size: Size) -> Size {
        self.align_to_blocks(format, self.compute_requested_size(input_size))
    }

    /// [`Self::size`] in pixels, for an input of `input_size`.
    pub(crate) fn compute_requested_size(&self, input_size: Size) -> Size {
        self.size.map_or(input_size, |size| size.to_pixels(input_size))
    }

    /// Rounds `size` up to whole blocks of `format`, unless partial blocks are allowed.
    pub(super) fn align_to_blocks(&self, format: Format, size: Size) -> Size {
        match format {
            Format::Blocks(_) if !self.keep_size => size.map(|side| side.next_multiple_of(4)),
            _ => size,
        }
    }
}
