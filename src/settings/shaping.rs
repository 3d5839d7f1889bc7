//! Operations that modify the surface of photos, sprites and coarse terrain.

use super::{Blend, ColorRange, HeightLayer, Length};
use crate::settings::Resolved;
use crate::types::{InputError, Result, SampleType};

/// Operations that modify the surface for every map. Each is disabled by default, and then has no cost.
///
/// Their order is de-terrace, levels, lower color, seamless, [blur](super::Settings::blur), detail, bevel, height layer,
/// slope, blend.
///
/// ```
/// use normalsmith::{Detail, Settings, Shaping};
///
/// let without_uneven_light = Detail { fine: 0.5, medium: 2.0, large: 0.0 };
/// let shaping = Shaping { detail: Some(without_uneven_light), ..Shaping::default() };
/// assert!(Settings { shaping, ..Settings::default() }.check().is_ok());
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Shaping {
    /// Removes quantization terraces of this height. No texel moves by more than half of it, which preserves edges.
    pub deterrace: Option<Step>,
    /// Stretches an interval of the heights to black and white, and clips the others.
    pub levels: Option<Levels>,
    /// Lowers a color of a picture with unsigned samples, such as mortar, below black. A difference in brightness counts
    /// half towards the tolerance.
    pub lower_color: Option<ColorRange>,
    /// Removes the step between opposite borders, and makes [`Edge::Wrap`](crate::Edge::Wrap) the default. An axis with
    /// another addressing mode is unchanged.
    pub seamless: bool,
    /// A three-band equalizer for the heights.
    pub detail: Option<Detail>,
    /// Rounds the surface towards its holes with a quarter-circle profile of this radius, independent of the strength.
    /// At most [`Self::MAX_BEVEL`]. An image without holes is unchanged.
    pub bevel: Option<Length>,
    /// Whether the bevel also runs along the borders of the image or cell, for a tightly cropped sprite.
    pub bevel_border: bool,
    /// The standard deviation of a blur of the bevel only, which softens the ridges from a jagged outline.
    /// Default: 0.
    pub bevel_blur: Length,
    /// Offsets that are added to the heights.
    pub height_layer: Option<HeightLayer>,
    /// A detail map over the normals.
    pub blend: Option<Blend>,
}

impl Default for Shaping {
    fn default() -> Self {
        Self {
            deterrace: None,
            levels: None,
            lower_color: None,
            seamless: false,
            detail: None,
            bevel: None,
            bevel_border: false,
            bevel_blur: 0.0.into(),
            height_layer: None,
            blend: None,
        }
    }
}

/// The heights that are stretched to black and white, before [inversion](super::Settings::invert).
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Levels {
    /// The percentiles 0.5 and 99.5 outside the holes, which requires analysis. Of a learned surface, its extremes.
    Auto {
        /// The largest factor for the luma of unsigned samples, at least 1. It keeps a plain surface from turning to noise.
        max_gain: f64,
    },
    /// A low and a high height. For unsigned samples they are 0 to 1, or stored codes if the high one exceeds 1.
    Range([f64; 2]),
}

impl Levels {
    /// [`Self::Auto`] with an unlimited gain.
    pub const AUTO: Self = Self::Auto { max_gain: f64::INFINITY };
}

/// The height of one terrace.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Step {
    /// One code of an integer image. It is invalid for float heights.
    OneCode,
    /// This many codes, or units of a float height: 257 for an 8-bit map that was saved with 16 bits.
    Stored(f64),
}

/// The gains of three frequency bands of the heights, each 0 to [`Self::MAX_GAIN`]. Gains of 1 change nothing.
///
/// The bands are separated by Gaussian blurs of 1/256 and 1/32 of the image's width.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Detail {
    /// The high frequencies, which the narrow blur removes.
    pub fine: f64,
    /// The difference of the two blurs.
    pub medium: f64,
    /// The low frequencies, which the wide blur retains: large forms, and a photo's uneven lighting.
    pub large: f64,
}

impl Detail {
    /// The maximum gain.
    pub const MAX_GAIN: f64 = 8.0;
    /// The maximum surface width, in pixels. The wide blur's margins grow with the width, regardless of the height.
    pub const MAX_WIDTH: u32 = 65536;
}

impl Shaping {
    /// The maximum radius of a bevel, in pixels.
    pub const MAX_BEVEL: f64 = 512.0;

    /// The radius of the bevel, if it is enabled and this input has an outline: holes, or the border.
    pub(crate) fn get_active_bevel(&self, resolved: &Resolved) -> Option<Length> {
        self.bevel.filter(|_| resolved.has_holes || resolved.has_padding || self.bevel_border)
    }

    /// Fails if an enabled operation cannot apply to this input.
    pub(crate) fn validate_input(&self, resolved: &Resolved) -> Result<()> {
        let operations = [
            ("deterrace", self.deterrace.is_some()),
            ("levels", self.levels.is_some()),
            ("seamless", self.seamless && !resolved.solves_heights()),
            ("detail", self.detail.is_some() && !resolved.solves_heights()),
            ("bevel", self.bevel.is_some() && !resolved.solves_heights()),
            ("height-layer", self.height_layer.is_some() && !resolved.solves_heights()),
        ];
        if let Some((option, _)) = operations.into_iter().find(|&(_, is_enabled)| is_enabled)
            && resolved.input.encoding().is_some()
        {
            return Err(InputError::ShapingOnNormalMap { option }.into());
        }
        self.height_layer.iter().try_for_each(|layer| layer.validate_size(resolved.size))?;
        let lacks_tolerance = |range: Option<ColorRange>| range.is_some_and(|range| range.tolerance.is_none());
        let lacks_percentiles =
            resolved.percentiles.is_none() && resolved.input.encoding().is_none() && !resolved.is_shape_learned;
        let automatic_values = [
            ("levels", matches!(self.levels, Some(Levels::Auto { .. })) && lacks_percentiles),
            ("lower-color", lacks_tolerance(resolved.lower_color)),
            ("color-key", lacks_tolerance(resolved.color_key)),
        ];
        if let Some((option, _)) = automatic_values.into_iter().find(|&(_, is_missing)| is_missing) {
            return Err(InputError::AnalysisRequired { option }.into());
        }
        if self.deterrace == Some(Step::OneCode) && resolved.layout.sample == SampleType::F32 {
            return Err(InputError::DeterraceStepRequired.into());
        }
        Ok(())
    }
}
