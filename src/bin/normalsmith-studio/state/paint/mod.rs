//! Painting on the height layer and on the animation map. The input image is never modified.

mod brush;
mod editable_image;
mod layers;
mod stroke;
mod surface;

pub use brush::{Brush, BrushMode};
pub use editable_image::RevisionId;
pub use layers::{LayerFile, LayerKind, PaintLayers};

use std::path::Path;

use normalsmith::Map;

use super::Studio;
use stroke::Stroke;
use surface::HeightTarget;

impl Studio {
    /// Starts a stroke at `coord` (in texels), or extends the current stroke to it.
    pub fn paint(&mut self, brush: Brush, coord: [f32; 2], wrap_axes: [bool; 2]) {
        if self.document.layers.is_painting() {
            return self.document.layers.extend_stroke(coord);
        }
        if !self.can_edit() || self.document.layers.is_loading() {
            return;
        }
        let (image, settings) = (&self.document.image, self.build_preview_settings(Map::Height));
        let begin_stroke = |target| {
            self.document.layers.begin_stroke(Stroke::new(brush, target, coord, wrap_axes), image.size());
        };
        let result = HeightTarget::new(brush, image, settings, coord, wrap_axes).map(begin_stroke);
        result.unwrap_or_else(|error| self.report_error(&error));
        if brush.mode.get_layer() == LayerKind::Animation {
            self.animation_player.is_enabled = true;
        }
    }

    pub fn end_stroke(&mut self) {
        if self.document.layers.end_stroke() {
            self.commit_options();
            self.history.record_stroke();
        }
    }

    /// Replaces a layer with the file at `path`, or removes it.
    pub fn load_layer(&mut self, kind: LayerKind, path: Option<&Path>) {
        let result = self.document.layers.load(kind, path, self.document.image.size(), &self.waker);
        result.unwrap_or_else(|error| self.report_error(&error));
    }

    /// Moves the job's `height-layer`, as a project or a session sets it, to the document, and loads changed layer files.
    pub(super) fn poll_layers(&mut self) {
        if let Some(path) = self.job_state.config.height_layer.clone() {
            self.commit_options();
            self.job_state.config.height_layer = None;
            self.history.amend_options(&self.job_state.config);
            if self.document.layers.get_path(LayerKind::Height).as_ref() != Some(&path) {
                self.load_layer(LayerKind::Height, Some(&path));
            }
        }
        let result = self.document.layers.poll(self.document.image.size(), &self.waker);
        result.unwrap_or_else(|error| self.report_error(&error));
    }
}
