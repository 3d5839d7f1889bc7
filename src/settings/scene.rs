//! The parameters of animation and of the lit preview.

use std::sync::Arc;

use super::Alpha;
use super::validation::validate_range;
use crate::types::{Image, SettingError};

/// Blends each texel between flat and its normal, in the normal map and the preview.
///
/// With r, g and b from `map`, the normal's weight is 1/2 + r × sin(−5π × g × time + 4π × b) / 2.
#[derive(Debug, Clone, PartialEq)]
pub struct Animation {
    /// Amplitude in red, frequency in green and phase in blue. It is stretched over the input.
    pub map: Arc<Image>,
    /// In seconds, within ±[`Self::MAX_TIME`]. Precision does not decrease with time.
    pub time: f64,
}

impl Animation {
    /// The maximum time, in seconds: about 30 years.
    pub const MAX_TIME: f64 = 1e9;

    pub(super) fn validate_time(&self) -> Result<(), SettingError> {
        validate_range("time", self.time, -Self::MAX_TIME..=Self::MAX_TIME)
    }
}

/// The color texture of the preview, stretched over the input. Clones share the image.
#[derive(Debug, Clone, PartialEq)]
pub struct Albedo {
    pub(crate) image: Arc<Image>,
    /// [`Alpha::Mask`] for coverage, [`Alpha::Ignore`] for gloss, and `None` if alpha is absent or opaque coverage.
    pub(crate) alpha: Option<Alpha>,
}

impl Albedo {
    /// The color texture.
    pub fn image(&self) -> &Arc<Image> {
        &self.image
    }

    /// Whether its alpha outlines a shape.
    pub fn has_coverage(&self) -> bool {
        self.alpha == Some(Alpha::Mask)
    }
}

/// The shading of [`Map::Preview`](super::Map::Preview): Blinn-Phong with one directional light, viewed from above.
#[derive(Debug, Clone, PartialEq)]
pub struct Lighting {
    /// The direction to the light, in degrees: 0 is the right and 90 the top. Default: 135.
    pub azimuth: f64,
    /// The light's angle above the surface, 0 to 90 degrees. Default: 30.
    pub elevation: f64,
    /// The surface color. `None`: light grey.
    pub albedo: Option<Albedo>,
    /// The specular exponent, 1 to [`Self::MAX_SHININESS`]. Default: 32.
    pub shininess: u32,
}

impl Default for Lighting {
    fn default() -> Self {
        let [azimuth, elevation] = Self::DEFAULT_DIRECTION;
        Self { azimuth, elevation, albedo: None, shininess: 32 }
    }
}

impl Lighting {
    /// The maximum specular exponent.
    pub const MAX_SHININESS: u32 = 4096;
    /// Azimuth and elevation, in degrees.
    pub(super) const DEFAULT_DIRECTION: [f64; 2] = [135.0, 30.0];

    pub(super) fn validate_direction(&self) -> Result<(), SettingError> {
        if self.azimuth.abs() <= 1e9 && (0.0..=90.0).contains(&self.elevation) {
            return Ok(());
        }
        Err(SettingError::InvalidLightDirection { azimuth: self.azimuth, elevation: self.elevation })
    }
}
