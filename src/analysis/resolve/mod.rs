//! Combines the analysis of an image with the settings. The CPU and the engine share [`Resolved::apply_settings`].

#[cfg(test)]
mod tests;

use crate::graph::ImageSource;
use crate::settings::{AnalysisKey, ColorRange, Resolved, Settings, Shape};
use crate::simd::InstructionSet;
#[cfg(gpu)]
use crate::types::{Layout, Size};
use crate::types::{Rect, Result, Swizzle, X, Y};

impl Resolved {
    /// Resolves `settings` for the whole of `image`, and the edges for `rect`, whose size the result has.
    pub(crate) fn resolve_region(
        image: &dyn ImageSource,
        rect: Rect,
        settings: &Settings,
        instructions: InstructionSet,
    ) -> Result<Self> {
        let resolved = Self::resolve_without_edges(image, settings, instructions)?;
        let edge = resolved.detect_edges(image, rect, &AnalysisKey::new(settings), instructions)?;
        Ok(Self { size: rect.size, edge, ..resolved })
    }

    /// Resolves `settings` for the whole of `image`, except for [`Self::detect_edges`].
    pub(crate) fn resolve_without_edges(
        image: &dyn ImageSource,
        settings: &Settings,
        instructions: InstructionSet,
    ) -> Result<Self> {
        // Invalid settings fail before the image is scanned.
        settings.check()?;
        Self::analyze_image(image, &AnalysisKey::new(settings), instructions)?.apply_settings(settings)
    }

    /// Resolves `settings` for an input whose pixels cannot be read, such as a GPU texture.
    #[cfg(gpu)]
    pub(crate) fn resolve_without_pixels(size: Size, layout: Layout, settings: &Settings) -> Result<Self> {
        let key = AnalysisKey::new(settings);
        Self::from_key(size, layout, key.input.assume_identity(layout)?, &key)?.apply_settings(settings)
    }

    /// Validates `settings` and applies them to this analysis, without reading pixels.
    ///
    /// If their [`AnalysisKey`] differs from the analyzed one, explicit values override the analyzed values, and
    /// settings that are `None` keep them.
    pub(crate) fn apply_settings(&self, settings: &Settings) -> Result<Self> {
        let key = AnalysisKey::new(settings);
        let surface_width = key.cells.unwrap_or(self.size).width;
        let settings = &*settings.fit_style(self);
        settings.validate_for_width(Some(surface_width))?;
        let input = key.input.override_identity(self.input, self.layout)?;
        let explicit = Self::from_key(self.size, self.layout, input, &key)?;
        let alpha = if key.alpha.is_some() { explicit.alpha } else { self.alpha };
        // A fitted tolerance stays valid for the same color.
        let merge_color = |explicit: Option<ColorRange>, analyzed: Option<ColorRange>| {
            let range = explicit?;
            analyzed.filter(|analyzed| analyzed.color == range.color && range.tolerance.is_none()).or(explicit)
        };
        let color_key = merge_color(explicit.color_key, self.color_key);
        let is_mask_changed = alpha != self.alpha || color_key != self.color_key;
        let is_shape_learned = settings.has_learned_shape() && input.encoding().is_none();
        let strength = settings.strength.to_pixels(match is_shape_learned {
            true => Shape::compute_working_size(key.cells.unwrap_or(self.size)).width,
            false => surface_width,
        });
        let mut resolved = Self {
            is_shape_learned,
            input,
            edge: [X, Y].map(|axis| key.edge[axis].unwrap_or(self.edge[axis])),
            alpha,
            range: explicit.range.or(self.range),
            strength: strength.map(|strength| strength * settings.scale),
            swizzle: if key.detects_swizzle { self.swizzle } else { settings.swizzle.unwrap_or(Swizzle::XYZ) },
            has_holes: self.has_holes || (is_mask_changed && explicit.has_holes),
            color_key,
            lower_color: merge_color(explicit.lower_color, self.lower_color),
            has_outliers: self.has_outliers || explicit.range.is_some(),
            ..*self
        };
        resolved.extent = resolved.compute_extent();
        Ok(resolved)
    }
}
