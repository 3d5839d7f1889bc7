//! The shape, the detail equalizer, levels, de-terracing, the bevel and the detail map.

use eframe::egui::{DragValue, Ui};
use normalsmith::{Detail, Length, Levels, SampleType, Step};

use super::Controls;
use super::option_widgets::{get_descriptor, get_row_label, limit_range};
use super::surface::BLUR_SLIDER;
use crate::ui::widgets::{self, SliderRange};

const UNITY_GAINS: Detail = Detail { fine: 1.0, medium: 1.0, large: 1.0 };
/// Disables the levels of a style, which an unset option cannot.
const IDENTITY_LEVELS: Levels = Levels::Range([0.0, 1.0]);

impl Controls<'_> {
    pub(super) fn show_shaping(&mut self, ui: &mut Ui) {
        let has_heights = !self.is_normal_map();
        ui.add_enabled_ui(has_heights, |ui| self.show_option(ui, "shape"));
        self.show_equalizer(ui);
        // An option that is set stays editable, so that the error which it causes can be resolved.
        let is_set = self.config().levels.is_some() || self.config().deterrace.is_some();
        ui.add_enabled_ui(has_heights || is_set, |ui| {
            self.show_levels(ui);
            self.show_color_option(ui, "lower-color", [160, 160, 160], |config| &mut config.lower_color);
            let is_float = self.studio.document.image.layout().sample == SampleType::F32;
            show_deterrace(ui, &mut self.config().deterrace, is_float);
        });
        self.show_bevel(ui);
        self.show_blend(ui);
    }

    /// Unsets the option while every gain is 1, unless that would restore a style's gains.
    fn show_equalizer(&mut self, ui: &mut Ui) {
        let mut gains = self.displayed_config.detail.unwrap_or(UNITY_GAINS);
        let previous_gains = gains;
        let (help, range) = (get_row_label("detail").1, limit_range("detail", SliderRange::logarithmic(0.1, f64::MAX)));
        for (label, gain) in
            [("Fine detail", &mut gains.fine), ("Medium detail", &mut gains.medium), ("Large detail", &mut gains.large)]
        {
            widgets::show_slider(ui, (label, help), gain, 1.0, range);
        }
        if gains != previous_gains {
            self.config().detail =
                (gains != UNITY_GAINS || self.has_style_value(|config| config.detail.is_some())).then_some(gains);
        }
    }

    fn show_levels(&mut self, ui: &mut Ui) {
        let is_styled = self.has_style_value(|config| config.levels.is_some());
        let previous_levels = self.displayed_config.levels.filter(|levels| *levels != IDENTITY_LEVELS);
        let mut levels = previous_levels;
        let auto_levels = previous_levels.filter(|levels| matches!(levels, Levels::Auto { .. }));
        let detected_range = self.resolved.and_then(|resolved| resolved.range).filter(|[low, high]| low < high);
        let initial_range = Levels::Range(detected_range.unwrap_or([0.1, 0.9]));
        let choices = [
            (None, "Off"),
            (auto_levels.or(Some(Levels::AUTO)), "Auto"),
            (previous_levels.filter(|_| auto_levels.is_none()).or(Some(initial_range)), "Manual"),
        ];
        widgets::show_combo_box(ui, get_row_label("levels"), &mut levels, &choices);
        if let Some(Levels::Range([low, high])) = &mut levels {
            let [min, max] = detected_range.unwrap_or([0.0, 1.0]);
            let range = SliderRange::linear(min, max).with_valid_range(-1e30..=1e30);
            widgets::show_slider(ui, ("Black", "The height that becomes black"), low, min, range);
            widgets::show_slider(ui, ("White", "The height that becomes white"), high, max, range);
            if low >= high {
                return;
            }
        }
        if levels != previous_levels {
            self.config().levels = levels.or(is_styled.then_some(IDENTITY_LEVELS));
        }
    }

    /// A radius of 0 disables the bevel.
    fn show_bevel(&mut self, ui: &mut Ui) {
        let previous_radius = self.displayed_config.bevel.unwrap_or(Length::Pixels(0.0));
        let (mut radius, range) = (previous_radius, limit_range("bevel", SliderRange::logarithmic(1.0, 128.0)));
        let label = get_row_label("bevel");
        if widgets::show_length_slider(ui, label, &mut radius, previous_radius, range, self.image_width) {
            self.config().bevel = None;
        } else if radius != previous_radius {
            let is_disabled = radius.to_pixels(1) == 0.0 && !self.has_style_value(|config| config.bevel.is_some());
            self.config().bevel = (!is_disabled).then_some(radius);
        }
        ui.add_enabled_ui(self.displayed_config.bevel.is_some(), |ui| {
            self.show_length_option(ui, "bevel-blur", BLUR_SLIDER);
            self.show_option(ui, "bevel-border");
        });
    }

    fn show_blend(&mut self, ui: &mut Ui) {
        let job_state = &mut self.studio.job_state;
        self.picker.show_linked_file(ui, get_row_label("blend"), &mut job_state.config.blend, &job_state.blend, "none");
        if job_state.config.blend.is_none() {
            return;
        }
        let range = get_descriptor("blend-repeat").range.clone().expect("the repeat count has a range");
        widgets::show_row(ui, get_row_label("blend-repeat"), |ui| {
            for count in &mut job_state.config.blend_repeat {
                ui.add(DragValue::new(count).range(range.clone()).speed(0.1));
            }
        });
        self.show_option(ui, "blend-input");
        self.show_option(ui, "blend-green");
    }
}

fn show_deterrace(ui: &mut Ui, step: &mut Option<Step>, is_float: bool) {
    let Some(step) = widgets::show_optional(ui, get_row_label("deterrace"), step, Step::OneCode) else { return };
    let mut height = if let Step::Stored(height) = *step { height } else { 1.0 };
    let label = ("Step", "Height of one terrace, in integer codes or in a float image's units");
    widgets::show_slider(
        ui,
        label,
        &mut height,
        1.0,
        SliderRange::logarithmic(0.01, 512.0).with_valid_range(1e-6..=1e30),
    );
    *step = if height == 1.0 && !is_float { Step::OneCode } else { Step::Stored(height) };
}
