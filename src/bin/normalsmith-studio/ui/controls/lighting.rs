//! Lighting and animation, which affect only the preview, and the files of the painted layers.

use eframe::egui::Ui;
use normalsmith::config::JobConfig;

use super::Controls;
use super::option_widgets::get_row_label;
use crate::platform::DialogMode;
use crate::state::LayerKind;
use crate::ui::widgets::{self, RowLabel, SliderRange};

impl Controls<'_> {
    pub(super) fn show_lighting(&mut self, ui: &mut Ui) {
        let (job_state, defaults) = (&mut self.studio.job_state, JobConfig::default());
        let config = &mut job_state.config;
        let ([azimuth, elevation], [default_azimuth, default_elevation]) = (&mut config.light, defaults.light);
        let (_, tooltip) = get_row_label("light");
        widgets::show_slider(ui, ("Azimuth", tooltip), azimuth, default_azimuth, SliderRange::linear(0.0, 360.0));
        let label = ("Elevation", "Angle of the light above the surface, in degrees");
        widgets::show_slider(ui, label, elevation, default_elevation, SliderRange::linear(0.0, 90.0));

        let label = ("Show the input's colors", "Uses a color input as the base color. Otherwise the surface is grey.");
        widgets::show_checkbox(ui, label, &mut self.view.uses_source_color);
        self.picker.show_linked_file(ui, get_row_label("albedo"), &mut config.albedo, &job_state.albedo, "the input");
    }

    pub(super) fn show_animation(&mut self, ui: &mut Ui) {
        let label = ("Animate", "Interpolates each texel between flat and its normal. Exports are not animated.");
        widgets::show_checkbox(ui, label, &mut self.studio.animation_player.is_enabled);
        if self.studio.animation_player.is_enabled {
            let label = ("Wave map", "Animation map: amplitude in red, frequency in green and phase in blue");
            self.show_layer_file(ui, label, LayerKind::Animation, "concentric rings");
            let time = &mut self.studio.animation_player.time;
            widgets::show_row(ui, ("Time", "In seconds"), |ui| widgets::show_number_field(ui, time, 0.0..=1e6));
        }
    }

    pub(super) fn show_height_layer(&mut self, ui: &mut Ui) {
        self.show_layer_file(ui, get_row_label("height-layer"), LayerKind::Height, "none");
    }

    /// The path of a painted layer. Another path loads that file, and clearing it removes the layer.
    fn show_layer_file(&mut self, ui: &mut Ui, label: RowLabel<'static>, kind: LayerKind, placeholder: &str) {
        let layers = &self.studio.document.layers;
        let current_path = layers.get_path(kind);
        let placeholder = if layers.is_layer_unsaved(kind) { "painted, not saved" } else { placeholder };
        let mut path = current_path.clone();
        self.picker.show_path_row(ui, label, (DialogMode::OpenFile, label.0), &mut path, placeholder);
        if path != current_path {
            self.studio.load_layer(kind, path.as_deref());
        }
    }
}
