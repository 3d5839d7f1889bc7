//! How the input is decoded and interpreted, and how heights are read from it.

use std::ops::RangeInclusive;

use eframe::egui::Ui;
use normalsmith::Faults;

use super::Controls;
use super::option_widgets::get_row_label;
use crate::ui::widgets;

/// A sample of larger magnitude is nodata.
const VALID_HEIGHTS: RangeInclusive<f64> = -1e30..=1e30;

impl Controls<'_> {
    pub(super) fn show_height(&mut self, ui: &mut Ui) {
        self.show_option(ui, "channel");
        self.show_option(ui, "alpha");
        // The first texel of a sprite is nearly always its background.
        let [red, green, blue, _] = self.studio.document.image.view().texel(0, 0);
        let background = [red, green, blue].map(|value| (value * 255.0).round() as u8);
        self.show_color_option(ui, "color-key", background, |config| &mut config.color_key);
        let (metadata, config) = (self.studio.document.metadata.clone(), &mut self.studio.job_state.config);
        ui.horizontal(|ui| {
            let initial_value = metadata.no_data.unwrap_or(0.0);
            if let Some(no_data) =
                widgets::show_optional(ui, get_row_label("no-data"), &mut config.no_data, initial_value)
            {
                let mut value = f64::from(*no_data);
                widgets::show_number_field(ui, &mut value, VALID_HEIGHTS);
                *no_data = value as f32;
            }
        });
        let detected_range =
            self.resolved.and_then(|resolved| resolved.range).map(|range| range.map(|bound| bound + metadata.datum));
        if let Some(initial_range) = detected_range.or(config.range) {
            ui.horizontal(|ui| {
                let range = widgets::show_optional(ui, get_row_label("range"), &mut config.range, initial_range);
                for bound in range.into_iter().flatten() {
                    widgets::show_number_field(ui, bound, VALID_HEIGHTS);
                }
            });
        }
    }

    pub(super) fn show_input(&mut self, ui: &mut Ui) {
        self.show_option(ui, "input");

        widgets::show_caption(ui, "Normal map input");
        for key in ["input-swizzle", "input-green", "unknown-green", "renormalize"] {
            self.show_option(ui, key);
        }
        self.show_faults(ui);

        widgets::show_caption(ui, "Decoding");
        for key in ["no-auto-orient", "raw-size", "raw-type", "raw-big-endian"] {
            self.show_option(ui, key);
        }
    }

    fn show_faults(&mut self, ui: &mut Ui) {
        let encoding = self.resolved.and_then(|resolved| resolved.input.encoding());
        let detected_faults = encoding.map_or(Faults::NONE, |encoding| encoding.faults);
        let label = get_row_label("input-faults");
        if let Some(faults) = widgets::show_optional(ui, label, &mut self.config().input_faults, detected_faults) {
            ui.indent("faults", |ui| {
                ui.checkbox(&mut faults.gamma, "sRGB gamma applied");
                ui.checkbox(&mut faults.inverse_gamma, "Inverse sRGB gamma applied");
                ui.checkbox(&mut faults.darkened, "Darkened");
                ui.checkbox(&mut faults.full_range_z, "Z stored as 0 to 1");
                ui.checkbox(&mut faults.not_unit, "Not normalized");
            });
        }
    }
}
