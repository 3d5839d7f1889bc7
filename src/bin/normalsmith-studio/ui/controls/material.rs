//! The options of the greyscale maps.

use std::path::Path;

use eframe::egui::Ui;
use normalsmith::config::{JobConfig, NumberOrPath};
use normalsmith::{Map, Resolved, Settings};

use super::Controls;
use super::option_widgets::get_descriptor;
use super::surface::BLUR_SLIDER;
use crate::platform::DialogMode;
use crate::state::{format_error, sections};
use crate::ui::widgets::{self, SliderRange};

const SIGMA_SLIDER: SliderRange = SliderRange::logarithmic(0.5, 128.0);
const GAIN_SLIDER: SliderRange = SliderRange::logarithmic(0.01, 64.0);

impl Controls<'_> {
    /// Editing an option also switches the view to the map that it affects.
    pub(super) fn show_material(&mut self, ui: &mut Ui) {
        let previous_config = self.config().clone();

        widgets::show_caption(ui, sections::ROUGHNESS);
        self.show_number_or_texture(ui, "roughness-base", "Roughness texture", |config| &mut config.roughness_base);
        self.show_length_option(ui, "roughness-radius", SIGMA_SLIDER);

        widgets::show_caption(ui, sections::METALLIC);
        self.show_number_or_texture(ui, "metallic", "Metallic texture", |config| &mut config.metallic);

        widgets::show_caption(ui, sections::OCCLUSION);
        self.show_length_option(ui, "ao-radius", SliderRange::logarithmic(1.0, 256.0));
        self.show_fitted_option(ui, "ao-depth", Resolved::compute_occlusion_depth);
        self.show_length_option(ui, "ao-blur", BLUR_SLIDER);

        widgets::show_caption(ui, sections::CAVITY);
        self.show_length_option(ui, "cavity-radius", SIGMA_SLIDER);
        self.show_fitted_option(ui, "cavity-gain", Resolved::compute_cavity_gain);

        widgets::show_caption(ui, sections::CURVATURE);
        self.show_length_option(ui, "curvature-radius", SIGMA_SLIDER);
        self.show_number_option(ui, "curvature-gain", GAIN_SLIDER);

        let config = &self.studio.job_state.config;
        let edited_map = JobConfig::list_descriptors().iter().find_map(|descriptor| {
            descriptor.map.filter(|_| descriptor.format_value(config) != descriptor.format_value(&previous_config))
        });
        edited_map.into_iter().for_each(|map| self.view.show_map(map));
    }

    /// Shows a slider for an option that is fitted to the input until it is edited.
    fn show_fitted_option(&mut self, ui: &mut Ui, key: &str, compute_value: fn(&Resolved, &Settings) -> f64) {
        let settings = self.studio.build_preview_settings(Map::Normal);
        let current_value = self.resolved.map_or(1.0, |resolved| compute_value(&resolved, &settings));
        self.show_number_slider(ui, key, current_value, GAIN_SLIDER);
    }

    fn show_number_or_texture(
        &mut self,
        ui: &mut Ui,
        key: &str,
        dialog_title: &'static str,
        get_field: fn(&mut JobConfig) -> &mut NumberOrPath,
    ) {
        let previous_path = match get_field(self.config()) {
            NumberOrPath::Path(path) => Some(path.clone()),
            NumberOrPath::Number(_) => None,
        };
        match &previous_path {
            Some(path) => self.show_load_error(ui, path),
            None => self.show_number_option(ui, key, SliderRange::linear(0.0, 1.0)),
        }
        let (label, mut path) = (("Texture", dialog_title), previous_path.clone());
        self.picker.show_path_row(ui, label, (DialogMode::OpenFile, dialog_title), &mut path, "none");
        match path {
            Some(path) => *get_field(self.config()) = NumberOrPath::Path(path),
            None if previous_path.is_some() => get_descriptor(key).reset_value(self.config()),
            None => {}
        }
    }

    pub(super) fn show_load_error(&self, ui: &mut Ui, path: &Path) {
        widgets::show_error(ui, self.studio.job_state.find_load_error(path).map(format_error));
    }
}
