//! The settings that image analysis depends on.

use super::{Alpha, Channel, ColorRange, Input, Kind, Levels, Map, Settings, Style};
use crate::types::{Edge, Size};

/// The cache key of [`Generator::resolve`](crate::Generator::resolve): the [`Settings`] that image analysis reads.
/// While the key and the pixels are unchanged, an earlier [`Resolved`](super::Resolved) stays valid.
///
/// The strength and the scale are not in the key, so a slider never needs a new analysis.
///
/// ```
/// use normalsmith::{AnalysisKey, Channel, Settings};
///
/// let key = AnalysisKey::new(&Settings::default());
/// assert_eq!(key, AnalysisKey::new(&Settings { strength: 40.0.into(), ..Settings::default() }));
/// assert_ne!(key, AnalysisKey::new(&Settings { channel: Channel::Red, ..Settings::default() }));
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AnalysisKey {
    /// [`Settings::input`], with the kind that [`Settings::channel`] implies.
    pub(crate) input: Input,
    pub(crate) channel: Channel,
    /// Inverted heights round differently, which can decide a tie in edge detection.
    pub(crate) invert: bool,
    pub(crate) alpha: Option<Alpha>,
    /// Compared as bits, as the height stages compare it. A NaN then equals itself.
    no_data_bits: Option<u32>,
    pub(crate) range: Option<[f64; 2]>,
    pub(crate) edge: [Option<Edge>; 2],
    /// Whether the source's alpha decides the output swizzle: none is set, and the output is a plain image.
    pub(crate) detects_swizzle: bool,
    pub(crate) cells: Option<Size>,
    /// The margin and the spacing of the cells.
    gutters: [u32; 2],
    pub(crate) flip_x: bool,
    /// Whether a requested map has a default that is fitted to the relief of a terrain.
    pub(crate) measures_relief: bool,
    pub(crate) is_terrain: bool,
    pub(crate) color_key: Option<ColorRange>,
    pub(crate) lower_color: Option<ColorRange>,
    /// Whether the levels are automatic.
    pub(crate) measures_percentiles: bool,
    pub(crate) is_seamless: bool,
    pub(crate) style: Option<Style>,
}

impl AnalysisKey {
    /// Extracts the key from `settings`.
    pub fn new(settings: &Settings) -> Self {
        let Settings { input, channel, invert, alpha, no_data, range, edge, swizzle, cells, flip_x, .. } = *settings;
        // Reading the height from alpha, or decoding an elevation, implies a height map, whatever the color channels hold.
        let is_height = channel == Channel::Alpha || channel.get_elevation_encoding().is_some();
        let kind = input.kind.or(is_height.then_some(Kind::Height));
        let shaping = &settings.shaping;
        // Levels replace the units of the heights, except on a terrain.
        let keeps_units = (shaping.levels.is_none() || settings.terrain.is_some()) && !settings.has_learned_shape();
        Self {
            input: Input { kind, ..input },
            channel,
            invert,
            alpha,
            no_data_bits: no_data.map(f32::to_bits),
            range,
            edge: edge.map(|edge| edge.or(shaping.seamless.then_some(Edge::Wrap))),
            detects_swizzle: swizzle.is_none() && settings.storage.is_plain_image(),
            cells,
            gutters: [settings.cell_margin, settings.cell_spacing],
            flip_x,
            measures_relief: keeps_units && (settings.uses_map(Map::Cavity) || settings.uses_map(Map::Occlusion)),
            is_terrain: settings.terrain.is_some(),
            color_key: settings.color_key,
            lower_color: shaping.lower_color,
            measures_percentiles: matches!(shaping.levels, Some(Levels::Auto { .. })) && !settings.has_learned_shape(),
            is_seamless: shaping.seamless,
            style: settings.style,
        }
    }

    pub(crate) fn no_data(&self) -> Option<f32> {
        self.no_data_bits.map(f32::from_bits)
    }
}
