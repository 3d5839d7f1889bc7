//! Widgets that edit an option by key. Its descriptor supplies the tooltip, value names, range and default.

use std::str::FromStr;

use eframe::egui::{DragValue, Ui};
use normalsmith::config::{JobConfig, OptionDescriptor, OptionEnum, ValueKind};
use normalsmith::{ColorRange, Length};

use super::Controls;
use crate::state::{format_error, get_label};
use crate::ui::widgets::{self, RowLabel, SliderRange};

/// Panics if `key` is not an option.
pub fn get_descriptor(key: &str) -> &'static OptionDescriptor {
    JobConfig::find_descriptor(key).unwrap_or_else(|error| panic!("{error}"))
}

pub fn get_row_label(key: &str) -> RowLabel<'static> {
    (get_label(key), get_descriptor(key).help)
}

/// Limits `range` to the valid values of the option `key`.
pub fn limit_range(key: &str, range: SliderRange) -> SliderRange {
    get_descriptor(key).range.clone().map_or(range, |valid_range| range.with_valid_range(valid_range))
}

/// Each value of an optional enumerated option with its label, after `None` with `unset_label`.
pub fn list_enum_choices<T: OptionEnum>(unset_label: &str) -> Vec<(Option<T>, &str)> {
    [(None, unset_label)].into_iter().chain(T::CHOICES.iter().map(|&(value, name)| (Some(value), name.label))).collect()
}

impl Controls<'_> {
    /// The text of the option's displayed value. It is empty if the option is unset.
    pub(super) fn format_option(&self, key: &str) -> String {
        get_descriptor(key).format_value(&self.displayed_config).unwrap_or_default().display().to_string()
    }

    /// The option's displayed value. `None`: it is not of type `T`.
    fn parse_option<T: FromStr>(&self, key: &str) -> Option<T> {
        self.format_option(key).parse().ok()
    }

    /// Whether `predicate` holds for the options that the style alone gives to the image.
    pub(super) fn has_style_value(&self, predicate: fn(&JobConfig) -> bool) -> bool {
        let mut config = JobConfig::default();
        config.style = self.displayed_config.style;
        self.resolved.is_some_and(|resolved| predicate(&config.resolve_style(&resolved)))
    }

    /// Shows a checkbox for a switch, a combo box for an enumerated option, and otherwise a text field.
    pub(super) fn show_option(&mut self, ui: &mut Ui, key: &str) {
        let (descriptor, label) = (get_descriptor(key), get_row_label(key));
        let current_text = self.format_option(key);
        let new_text = if descriptor.kind == ValueKind::Switch {
            let mut is_checked = current_text == "true";
            widgets::show_checkbox(ui, label, &mut is_checked).then(|| is_checked.to_string())
        } else if descriptor.choices.is_empty() {
            let placeholder = descriptor.default_help.as_deref().unwrap_or(descriptor.value_name);
            widgets::show_row(ui, label, |ui| widgets::show_text_field(ui, &current_text, placeholder))
        } else {
            let mut selected_name = current_text.as_str();
            widgets::show_combo_box(ui, label, &mut selected_name, &list_choices(descriptor));
            (selected_name != current_text).then(|| selected_name.to_owned())
        };
        self.commit_option(ui, key, new_text);
    }

    pub(super) fn show_number_option(&mut self, ui: &mut Ui, key: &str, range: SliderRange) {
        self.show_number_slider(ui, key, self.parse_option(key).unwrap_or_default(), range);
    }

    /// As [`Self::show_number_option`], for an option whose value may be derived.
    pub(super) fn show_number_slider(&mut self, ui: &mut Ui, key: &str, current_value: f64, range: SliderRange) {
        let mut value = current_value;
        let is_reset = widgets::show_slider(ui, get_row_label(key), &mut value, current_value, limit_range(key, range));
        let new_text = (value != current_value).then(|| value.to_string());
        self.commit_option(ui, key, is_reset.then(String::new).or(new_text));
    }

    pub(super) fn show_length_option(&mut self, ui: &mut Ui, key: &str, range: SliderRange) {
        let current_length = self.parse_option(key).unwrap_or(Length::Pixels(0.0));
        let (mut length, label, range) = (current_length, get_row_label(key), limit_range(key, range));
        let is_reset = widgets::show_length_slider(ui, label, &mut length, current_length, range, self.image_width);
        let new_text = (length != current_length).then(|| length.to_string());
        self.commit_option(ui, key, is_reset.then(String::new).or(new_text));
    }

    /// A checkbox, and while it is checked a color picker and an optional tolerance.
    pub(super) fn show_color_option(
        &mut self,
        ui: &mut Ui,
        key: &str,
        initial_color: [u8; 3],
        get_field: fn(&mut JobConfig) -> &mut Option<ColorRange>,
    ) {
        ui.horizontal(|ui| {
            let field = get_field(self.config());
            let Some(range) = widgets::show_optional(ui, get_row_label(key), field, initial_color.into()) else {
                return;
            };
            ui.color_edit_button_srgb(&mut range.color);
            let label = ("Tolerance", "In 8-bit codes. Otherwise it is fitted to the image.");
            if let Some(tolerance) = widgets::show_optional(ui, label, &mut range.tolerance, 24) {
                ui.add(DragValue::new(tolerance));
            }
        });
    }

    /// Stores `new_text`, where empty text restores the default. A parse error is shown until the option's next edit.
    pub(super) fn commit_option(&mut self, ui: &mut Ui, key: &str, new_text: Option<String>) {
        let error_id = ui.scope_id().with((key, &self.studio.document.path));
        if let Some(text) = new_text {
            let mut error_message = None;
            if text.trim().is_empty() {
                get_descriptor(key).reset_value(self.config());
            } else if let Err(error) = self.config().set_option(key, &text) {
                error_message = Some(format_error(&error.into()));
            }
            ui.data_mut(|data| _ = data.insert_temp(error_id, error_message));
        }
        let error_message = ui.data(|data| data.get_temp::<Option<String>>(error_id)).flatten();
        widgets::show_error(ui, error_message);
    }
}

/// Pairs of value name and label. An option that is unset by default starts with the empty name.
fn list_choices(descriptor: &OptionDescriptor) -> Vec<(&'static str, &'static str)> {
    let is_optional = descriptor.format_value(&JobConfig::default()).is_none();
    let unset_label = if descriptor.default_help.is_some() { "Auto" } else { "None" };
    let choices = descriptor.choices.iter().map(|choice| (choice.name, choice.label));
    is_optional.then_some(("", unset_label)).into_iter().chain(choices).collect()
}
