//! The settings that depend on the input image, after analysis.

use super::{Alpha, AnalysisKey, Channel, ColorRange, HeightSource, Identity, Relief, Settings};
use crate::types::{Component, Edge, Layout, SampleType, Size, Swizzle};

/// The properties of a job's input, and the values chosen for the [`Settings`] that are `None`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Resolved {
    /// The input's size.
    pub size: Size,
    /// The input's channels and sample type.
    pub layout: Layout,
    /// Whether the input is a height source or a normal map, and the normal map's encoding.
    pub input: Identity,
    /// The addressing mode along x and along y. For an atlas, those of the first cell.
    pub edge: [Edge; 2],
    /// The interpretation of the alpha channel.
    pub alpha: Alpha,
    /// For float and signed input, the heights that map to the lowest and highest code of an integer height channel.
    pub range: Option<[f64; 2]>,
    /// The strength along x and y, in pixels. For the learned shape, those are of its working size.
    pub strength: [f64; 2],
    /// The channel layout of the output normal map.
    pub swizzle: Swizzle,
    /// For a picture, [`Settings::color_key`] with its fitted tolerance.
    pub color_key: Option<ColorRange>,
    /// For a picture, [`Shaping::lower_color`](super::Shaping::lower_color) with its fitted tolerance.
    pub lower_color: Option<ColorRange>,
    /// Whether the input is a picture whose surface the network predicts.
    pub(crate) is_shape_learned: bool,
    /// The bounds of automatic levels, as heights before inversion.
    pub(crate) percentiles: Option<[f64; 2]>,
    /// Whether each axis may have a seam. It is `false` only if analysis found that the axis tiles.
    pub(crate) has_seams: [bool; 2],
    /// The size of one unit of the style's lengths, in pixels, if it does not follow from `surface_width`.
    pub(crate) style_unit: Option<f64>,
    /// The width that percentages refer to: one cell's, or a whole tile set's.
    pub(crate) surface_width: u32,
    /// Whether any texel may be a hole (nodata or masked).
    pub(crate) has_holes: bool,
    /// Whether the sampled texels of a normal map include padding.
    pub(crate) has_padding: bool,
    /// Whether a tile set has missing tiles, which a second source plane (coverage) then marks.
    pub(crate) has_gaps: bool,
    /// The sample values that map to the ends of the fixed-point height scale: 0 and 1 for unsigned samples.
    pub(crate) extent: [f32; 2],
    /// For analyzed float and signed heights, the minimum and maximum sample outside the holes, over every channel
    /// that contributes to the height. `extent` is derived from these, `range` and `strength`.
    pub(crate) sample_bounds: Option<[f32; 2]>,
    /// Whether `range` may exclude samples: it was set explicitly, or an outlier was detected.
    pub(crate) has_outliers: bool,
    /// The highest undeclared nodata value that analysis found.
    pub(crate) max_fill_value: Option<f32>,
    /// The typical features of a terrain, if a requested map depends on them.
    pub(crate) relief: Option<Relief>,
}

impl Resolved {
    /// Whether the input is a normal map whose heights are solved from its slopes, because it stores none.
    pub(crate) fn solves_heights(&self) -> bool {
        self.input.encoding().is_some() && !self.input.stores_heights
    }

    /// Whether the heights have no range of their own, so that the height map spans their extremes.
    pub(crate) fn stretches_heights(&self) -> bool {
        self.solves_heights() || self.is_shape_learned
    }

    /// Returns the channels that hold the height under `settings`.
    pub(crate) fn get_height_source(&self, settings: &Settings) -> HeightSource {
        self.select_height_source(&AnalysisKey::new(settings))
    }

    /// Returns the channels that hold the height under the settings in `key`.
    pub(crate) fn select_height_source(&self, key: &AnalysisKey) -> HeightSource {
        let (channels, &AnalysisKey { channel, invert, .. }) = (self.layout.channels, key);
        if self.input.encoding().is_some() {
            let height_channel = self.find_channel(Component::Height).unwrap_or_default();
            return HeightSource { invert, ..HeightSource::from_channel(channels, height_channel) };
        }
        let masked = self.alpha == Alpha::Mask && channels.has_alpha() && channel != Channel::Alpha;
        HeightSource {
            channels,
            channel,
            invert,
            is_masked: masked,
            no_data: key.no_data(),
            max_fill_value: self.max_fill_value,
            color_key: self.color_key,
        }
    }

    /// Returns the channel that holds the source's alpha, or `None` if there is none or it holds a normal component.
    /// A color key gives every picture an alpha.
    pub(crate) fn find_alpha_channel(&self) -> Option<Channel> {
        let is_in_alpha = |component| self.find_channel(component) == Some(Channel::Alpha);
        let has_unused_alpha = self.layout.channels.has_alpha()
            && ![Component::X, Component::Y, Component::Z].into_iter().any(is_in_alpha);
        self.find_channel(Component::Alpha).or((has_unused_alpha || self.color_key.is_some()).then_some(Channel::Alpha))
    }

    /// Returns the channel in which an input normal map stores `component`.
    pub(crate) fn find_channel(&self, component: Component) -> Option<Channel> {
        let index = self.input.encoding()?.swizzle.find_preferred_channel(component)?;
        Some([Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha][index])
    }
}

/// Returns the sample values that represent 0 and 1 in alpha, in a packed height and in other normalized data.
pub(crate) fn get_normalized_extent(sample: SampleType) -> [f32; 2] {
    [0.0, if sample == SampleType::I16 { i16::MAX.into() } else { 1.0 }]
}
