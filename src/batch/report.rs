//! The details of how one input's maps were generated.

use super::{Diagnostic, SourceView};
use crate::generator::{Maps, Tilt};
use crate::settings::{Resolved, Style};

/// The details of how one input's maps were generated. Of several layers it describes the first, with the diagnostics
/// of all.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct GenerationReport {
    /// The results of analyzing the input. The range is in the file's units.
    pub resolved: Resolved,
    /// The tilt statistics of the normals, if [`Settings::statistics`](crate::Settings::statistics) enables them.
    pub tilt: Option<Tilt>,
    /// See [`Maps::relief_pixels`].
    pub relief_pixels: Option<f64>,
    /// The GPU adapter's description, or `None` for the CPU.
    pub adapter: Option<String>,
    /// Messages for the user.
    pub diagnostics: Vec<Diagnostic>,
    /// The result of [`Style::suggest`]. A front end reports it once per run, as [`Diagnostic::StyleSuggested`].
    pub suggested_style: Option<Style>,
}

impl GenerationReport {
    pub(super) fn new(source: &SourceView, maps: &Maps) -> Self {
        Self {
            resolved: Resolved { range: source.compute_height_range(&maps.resolved), ..maps.resolved },
            tilt: maps.tilt,
            relief_pixels: maps.relief_pixels,
            adapter: maps.adapter.clone(),
            diagnostics: Diagnostic::collect_all(source, maps),
            suggested_style: Style::suggest(source.image, &source.settings, &maps.resolved),
        }
    }

    /// Adds those diagnostics of a later layer that are new. The input is flat only if every layer is.
    pub(super) fn merge_layer(mut self, mut layer: Self) -> Self {
        self.diagnostics.retain(|diagnostic| *diagnostic != Diagnostic::Flat || layer.diagnostics.contains(diagnostic));
        layer
            .diagnostics
            .retain(|diagnostic| *diagnostic != Diagnostic::Flat && !self.diagnostics.contains(diagnostic));
        self.diagnostics.extend(layer.diagnostics);
        self
    }
}
