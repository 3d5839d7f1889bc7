//! Checks and measures settings on an image, for an interactive front end.

use super::{Generator, Tilt};
use crate::planner::Plan;
use crate::settings::{Map, Resolved, Settings, Statistics, Storage};
use crate::types::{ImageView, Result};

impl Tilt {
    /// The mean tilt that suits most surfaces.
    pub const MODERATE_DEGREES: f64 = 15.0;

    /// The multiplier of the slopes that approximately gives [`Self::MODERATE_DEGREES`]. Infinite for a flat map.
    pub fn estimate_slope_factor(&self) -> f64 {
        libm::tan(Self::MODERATE_DEGREES.to_radians()) / libm::tan(self.mean_degrees.to_radians())
    }
}

impl Generator {
    /// As [`Self::resolve`], but also fails if an option cannot apply to this image.
    pub fn validate_input<'a>(&self, image: impl Into<ImageView<'a>>, settings: &Settings) -> Result<Resolved> {
        let resolved = self.resolve(image, settings)?;
        Plan::new(settings, &resolved)?;
        Ok(resolved)
    }

    /// The [`Settings::scale`] at which the mean tilt is [`Tilt::MODERATE_DEGREES`], without the slopes of a bevel or
    /// a detail map. `None`: the surface is flat.
    pub fn fit_scale<'a>(&self, image: impl Into<ImageView<'a>>, settings: &Settings) -> Result<Option<f64>> {
        // The mean angle is not proportional to the slopes, so the estimate is refined.
        const MAX_ITERATION_COUNT: usize = 4;
        const TOLERANCE: f64 = 0.03;
        let (image, mut settings) = (image.into(), settings.clone());
        (settings.maps, settings.storage, settings.statistics) =
            (vec![Map::Normal], Storage::default(), Statistics::Sampled);
        (settings.shaping.bevel, settings.shaping.blend, settings.animation, settings.scale) = (None, None, None, 1.0);
        for _ in 0..MAX_ITERATION_COUNT {
            let factor = self.generate(image, &settings)?.tilt.map(|tilt| tilt.estimate_slope_factor());
            let Some(factor) = factor.filter(|factor| factor.is_finite()) else { return Ok(None) };
            settings.scale = (settings.scale * factor).min(Settings::MAX_SCALE);
            if (factor - 1.0).abs() < TOLERANCE {
                break;
            }
        }
        Ok(Some(settings.scale))
    }
}
