//! The parameters of the greyscale material maps: cavity, curvature, roughness, metallic and ambient occlusion.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::validation::validate_range;
use super::{Channel, ChannelSource, Length, Resolved, Settings};
use crate::types::{Channels, Image, SettingError};

/// The cavity map: 1 − clamp(gain × (a wide blur of the height − the height), 0, 1).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cavity {
    /// The wide blur's standard deviation, up to [`MAX_BLUR`](super::Settings::MAX_BLUR). Default: 8 pixels.
    pub radius: Length,
    /// The darkening at a depth of 1, which is white, or one unit of a float or signed height. `None`: 4, or
    /// fitted to the relief of a terrain.
    pub gain: Option<f64>,
}

impl Default for Cavity {
    fn default() -> Self {
        Self { radius: 8.0.into(), gain: None }
    }
}

impl Cavity {
    /// The gain for an input that is not a terrain.
    const DEFAULT_GAIN: f64 = 4.0;
    /// The darkening of a terrain's typical hollow.
    const TERRAIN_DARKENING: f64 = 0.5;
}

/// The curvature map: clamp(1/2 + gain × the divergence of the blurred normals, 0, 1). Convex is bright.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Curvature {
    /// The standard deviation of the blur, up to [`MAX_BLUR`](super::Settings::MAX_BLUR). Default: 1 pixel.
    pub radius: Length,
    /// The brightening at a divergence of 1 per pixel, up to 10^6. Default: 2.
    pub gain: f64,
}

impl Default for Curvature {
    fn default() -> Self {
        Self { radius: 1.0.into(), gain: 2.0 }
    }
}

/// The metallic map, which does not depend on the surface. Default: a constant 0.
#[derive(Debug, Clone, PartialEq)]
pub enum Metallic {
    /// A constant from 0 to 1.
    Uniform(f64),
    /// A greyscale texture, or the blue channel of a packed one, as in glTF. Of two channels it is the second. It is
    /// stretched over the input.
    Texture(Arc<Image>),
}

impl Default for Metallic {
    fn default() -> Self {
        Self::Uniform(Self::DEFAULT_VALUE)
    }
}

impl Metallic {
    pub(super) const DEFAULT_VALUE: f64 = 0.0;
    pub(super) const RANGE: RangeInclusive<f64> = 0.0..=1.0;

    pub(crate) fn to_source(&self) -> ChannelSource {
        match self {
            Self::Uniform(value) => ChannelSource::Constant(*value),
            Self::Texture(image) => {
                let channel = if image.layout().channels == Channels::Rg { Channel::Green } else { Channel::Blue };
                ChannelSource::Texture(Arc::clone(image), channel)
            }
        }
    }

    pub(super) fn validate(&self) -> Result<(), SettingError> {
        match *self {
            Self::Uniform(value) => validate_range("metallic", value, Self::RANGE),
            Self::Texture(_) => Ok(()),
        }
    }
}

/// The roughness map, by Toksvig's rule: min(1, (base⁴ + 2(1 − r) / r)^¼), where r is the length of the mean normal.
///
/// In a mipmap the mean includes every covered texel, so normal variance that downsampling removes becomes roughness.
#[derive(Debug, Clone, PartialEq)]
pub struct Roughness {
    /// The standard deviation of the Gaussian that weights the mean, up to [`MAX_BLUR`](super::Settings::MAX_BLUR). With 0, the
    /// first level is the base itself. Default: 2 pixels.
    pub radius: Length,
    /// The roughness of a flat surface. Default: 0.5.
    pub base: RoughnessBase,
}

/// glTF's perceptual roughness, before the normal variance is added.
#[derive(Debug, Clone, PartialEq)]
pub enum RoughnessBase {
    /// A constant from 0 to 1.
    Uniform(f64),
    /// A greyscale texture, or the green channel of a packed one, as in glTF. It is stretched over the input.
    Texture(Arc<Image>),
}

impl Default for Roughness {
    fn default() -> Self {
        Self { radius: 2.0.into(), base: RoughnessBase::Uniform(Self::DEFAULT_BASE) }
    }
}

impl Roughness {
    pub(super) const DEFAULT_BASE: f64 = 0.5;
    pub(super) const BASE_RANGE: RangeInclusive<f64> = 0.0..=1.0;
}

impl RoughnessBase {
    pub(super) fn validate(&self) -> Result<(), SettingError> {
        match *self {
            Self::Uniform(base) => validate_range("roughness-base", base, Roughness::BASE_RANGE),
            Self::Texture(_) => Ok(()),
        }
    }
}

/// The ambient occlusion map: the mean over directions of cos²(the horizon's elevation).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Occlusion {
    /// The horizon search radius, up to [`Self::MAX_RADIUS`]. Default: 32 pixels.
    pub radius: Length,
    /// A height multiplier, applied on top of the strength. `None`: 4, or fitted to the relief of a terrain.
    pub depth: Option<f64>,
    /// The standard deviation of a Gaussian blur of the surface that only this map sees, up to
    /// [`MAX_BLUR`](super::Settings::MAX_BLUR). Default: 0.
    pub blur: Length,
}

impl Default for Occlusion {
    fn default() -> Self {
        Self { radius: 32.0.into(), depth: None, blur: 0.0.into() }
    }
}

impl Occlusion {
    /// The maximum radius, in pixels.
    pub const MAX_RADIUS: f64 = 256.0;
    /// The depth for an input that is not a terrain.
    const DEFAULT_DEPTH: f64 = 4.0;
    /// The slope to which a terrain's typical slope is scaled.
    const TERRAIN_SLOPE: f64 = 1.0;
    /// The maximum fitted depth, so that a plain stays bright.
    const MAX_FITTED_DEPTH: f64 = 64.0;
}

/// The typical features of a terrain. Heights are in source units, where white is 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Relief {
    /// The rise per texel.
    pub slope: f64,
    /// The depth of a hollow below the blurred surface, per texel of the blur's standard deviation.
    pub depth_per_sigma: f64,
}

impl Resolved {
    /// [`Cavity::gain`], or its default for this input.
    pub fn compute_cavity_gain(&self, settings: &Settings) -> f64 {
        let sigma = settings.cavity.radius.to_pixels(self.surface_width).max(1.0);
        let fitted_gain = self.relief.map(|relief| Cavity::TERRAIN_DARKENING / (relief.depth_per_sigma * sigma));
        settings.cavity.gain.or(fitted_gain).unwrap_or(Cavity::DEFAULT_GAIN)
    }

    /// [`Occlusion::depth`], or its default for this input.
    pub fn compute_occlusion_depth(&self, settings: &Settings) -> f64 {
        // `Settings::scale` exaggerates the fitted surface, as it does any other.
        let [x, y] = settings.strength.to_pixels(self.surface_width);
        let fit_depth = |relief: Relief| {
            (Occlusion::TERRAIN_SLOPE / (relief.slope * x.midpoint(y))).min(Occlusion::MAX_FITTED_DEPTH)
        };
        settings.occlusion.depth.or(self.relief.map(fit_depth)).unwrap_or(Occlusion::DEFAULT_DEPTH)
    }
}
