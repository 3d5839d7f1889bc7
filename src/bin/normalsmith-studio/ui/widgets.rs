//! The labelled rows that the settings panel is built from.

use std::ops::RangeInclusive;

use eframe::egui::{
    Align, Align2, Button, CollapsingHeader, ComboBox, DragValue, Key, Label, Layout, RichText, Sense, Separator,
    Slider, SliderClamping, TextEdit, Ui, vec2,
};
use normalsmith::Length;

use super::theme;
use crate::state::round_significant;

const LABEL_WIDTH: f32 = 84.0;
const NUMBER_WIDTH: f32 = 52.0;
const UNIT_WIDTH: f32 = 30.0;

/// A row's label and tooltip. The pair is also the row's egui ID, so it must be unique within its section.
pub type RowLabel<'a> = (&'a str, &'a str);

/// The bounds of a slider and of its number field.
#[derive(Clone, Copy)]
pub struct SliderRange {
    slider_bounds: [f64; 2],
    field_bounds: [f64; 2],
    /// The smallest positive value of a logarithmic slider. `None`: the slider is linear.
    min_positive: Option<f64>,
}

impl SliderRange {
    pub const fn linear(min: f64, max: f64) -> Self {
        Self { slider_bounds: [min, max], field_bounds: [min, max], min_positive: None }
    }

    /// A slider that starts at 0 and is logarithmic from `min_positive` to `max`. The field has no upper bound.
    pub const fn logarithmic(min_positive: f64, max: f64) -> Self {
        Self { slider_bounds: [0.0, max], field_bounds: [0.0, f64::MAX], min_positive: Some(min_positive) }
    }

    /// Makes the field accept exactly `valid_range`, and clamps the slider to it.
    pub fn with_valid_range(self, valid_range: RangeInclusive<f64>) -> Self {
        let (min, max) = valid_range.into_inner();
        Self { slider_bounds: self.slider_bounds.map(|bound| bound.clamp(min, max)), field_bounds: [min, max], ..self }
    }

    fn scale_by(self, factor: f64) -> Self {
        let [slider_bounds, field_bounds] =
            [self.slider_bounds, self.field_bounds].map(|bounds| bounds.map(|bound| bound * factor));
        Self { slider_bounds, field_bounds, min_positive: self.min_positive.map(|value| value * factor) }
    }
}

/// Lays out right to left, so that the last widget can fill the remaining width.
pub fn lay_out_from_right(ui: &mut Ui, add_contents: impl FnOnce(&mut Ui)) {
    ui.with_layout(Layout::right_to_left(Align::Center), add_contents);
}

pub fn lay_out_from_left(ui: &mut Ui, add_contents: impl FnOnce(&mut Ui)) {
    ui.with_layout(Layout::left_to_right(Align::Center), add_contents);
}

pub fn show_section(ui: &mut Ui, title: &str, add_contents: impl FnOnce(&mut Ui)) {
    ui.add(Separator::default().spacing(0.0));
    CollapsingHeader::new(RichText::new(title).strong()).show_unindented(ui, add_contents);
}

/// Returns the result of `add_contents`, and whether the label was double-clicked, which requests the default value.
fn show_resettable_row<T>(ui: &mut Ui, label: RowLabel, add_contents: impl FnOnce(&mut Ui) -> T) -> (T, bool) {
    let (text, tooltip) = label;
    let add_row = |ui: &mut Ui| {
        let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        let response = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.add(Label::new(text).sense(Sense::CLICK)).on_hover_text(tooltip)
        });
        (add_contents(ui), response.inner.double_clicked())
    };
    ui.push_id(label, |ui| ui.horizontal(add_row).inner).inner
}

pub fn show_row<T>(ui: &mut Ui, label: RowLabel, add_contents: impl FnOnce(&mut Ui) -> T) -> T {
    show_resettable_row(ui, label, add_contents).0
}

/// A field for typing or dragging a number. It rejects NaN and infinity.
pub fn show_number_field(ui: &mut Ui, value: &mut f64, range: RangeInclusive<f64>) {
    let (previous_value, speed) = (*value, (value.abs() / 100.0).max(0.005));
    let format_value =
        |value: f64, _| if value.abs() < 1000.0 { round_significant(value) } else { value.round() }.to_string();
    let field = DragValue::new(value).range(range).clamp_existing_to_range(false).speed(speed);
    let field = field.custom_formatter(format_value).update_while_editing(false);
    ui.add_sized([NUMBER_WIDTH, ui.spacing().interact_size.y], field);
    if !value.is_finite() {
        *value = previous_value;
    }
}

fn show_slider_and_field(ui: &mut Ui, value: &mut f64, range: SliderRange) {
    let SliderRange { slider_bounds: [slider_min, slider_max], field_bounds: [min, max], min_positive } = range;
    ui.spacing_mut().slider_width =
        ui.available_width() - NUMBER_WIDTH - UNIT_WIDTH - 2.0 * ui.spacing().item_spacing.x;
    let slider = Slider::new(value, slider_min..=slider_max).show_value(false).clamping(SliderClamping::Edits);
    ui.add(slider.logarithmic(min_positive.is_some()).smallest_positive(min_positive.unwrap_or(1.0)));
    show_number_field(ui, value, min..=max);
}

/// Returns whether the default was requested.
pub fn show_slider(ui: &mut Ui, label: RowLabel, value: &mut f64, default: f64, range: SliderRange) -> bool {
    let ((), is_reset) = show_resettable_row(ui, label, |ui| show_slider_and_field(ui, value, range));
    if is_reset {
        *value = default;
    }
    is_reset
}

/// As [`show_slider`], with a button that toggles between pixels and a percentage of `image_width`. `range` is in
/// pixels.
pub fn show_length_slider(
    ui: &mut Ui,
    label: RowLabel,
    length: &mut Length,
    default: Length,
    range: SliderRange,
    image_width: u32,
) -> bool {
    let percent_per_pixel = 100.0 / f64::from(image_width);
    let ((), is_reset) = show_resettable_row(ui, label, |ui| {
        let (value, factor, unit) = match length {
            Length::Pixels(value) => (value, 1.0, "px"),
            Length::Percent(value) => (value, percent_per_pixel, "%"),
        };
        show_slider_and_field(ui, value, range.scale_by(factor));
        let unit_button = Button::new(unit).frame_when_inactive(false);
        let response = ui.add_sized([UNIT_WIDTH, ui.spacing().interact_size.y], unit_button);
        if response.on_hover_text("Pixels, or a percentage of the width, which is resolution-independent").clicked() {
            *length = match *length {
                Length::Pixels(pixels) => Length::Percent(round_significant(pixels * percent_per_pixel)),
                Length::Percent(percent) => Length::Pixels(round_significant(percent / percent_per_pixel)),
            };
        }
    });
    if is_reset {
        *length = default;
    }
    is_reset
}

/// A combo box that fills the remaining width. `choices` are pairs of value and label.
pub fn show_choices<T: Copy + PartialEq>(ui: &mut Ui, id: &str, value: &mut T, choices: &[(T, &str)]) {
    let selected_text = choices.iter().find(|(choice, _)| choice == value).map_or("", |(_, text)| text);
    lay_out_from_left(ui, |ui| {
        let combo_box = ComboBox::from_id_salt(id).width(ui.available_width()).height(400.0).truncate();
        combo_box.selected_text(selected_text).show_ui(ui, |ui| {
            for &(choice, text) in choices {
                ui.selectable_value(value, choice, text);
            }
        });
    });
}

pub fn show_combo_box<T: Copy + PartialEq>(ui: &mut Ui, label: RowLabel, value: &mut T, choices: &[(T, &str)]) {
    show_row(ui, label, |ui| show_choices(ui, label.0, value, choices));
}

/// Returns whether the user toggled the checkbox.
pub fn show_checkbox(ui: &mut Ui, (text, tooltip): RowLabel, is_checked: &mut bool) -> bool {
    ui.checkbox(is_checked, text).on_hover_text(tooltip).changed()
}

/// A checkbox that switches `value` between `None` and `Some(initial_value)`. Returns the value while it is set.
pub fn show_optional<'a, T>(
    ui: &mut Ui,
    label: RowLabel,
    value: &'a mut Option<T>,
    initial_value: T,
) -> Option<&'a mut T> {
    let mut is_checked = value.is_some();
    if show_checkbox(ui, label, &mut is_checked) {
        *value = is_checked.then_some(initial_value);
    }
    value.as_mut()
}

/// A single-line text field that fills the remaining width. Returns the new text when an edit is committed.
pub fn show_text_field(ui: &mut Ui, current_text: &str, placeholder: &str) -> Option<String> {
    let id = ui.scope_id().with("text");
    let mut text = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| current_text.to_owned());
    let field = TextEdit::singleline(&mut text).id(id).hint_text(placeholder).align(Align2::LEFT_CENTER);
    let response = ui.add_sized([ui.available_width(), ui.spacing().interact_size.y], field);
    if response.has_focus() {
        ui.data_mut(|data| _ = data.insert_temp(id, text.clone()));
    }
    let is_committed = response.lost_focus() && !ui.input(|input| input.key_pressed(Key::Escape));
    (is_committed && text != current_text).then_some(text)
}

pub fn show_error(ui: &mut Ui, message: Option<String>) {
    if let Some(message) = message {
        ui.add(Label::new(RichText::new(message).color(theme::ERROR)).wrap());
    }
}

pub fn show_caption(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).weak()).wrap());
}
