//! The style, strength and blur, and the options of the gradient.

use eframe::egui::{Button, Ui};
use normalsmith::{Edge, Length, Map, Settings, Strength, Style};

use super::Controls;
use super::option_widgets::{get_row_label, limit_range, list_enum_choices};
use crate::state::round_significant;
use crate::ui::theme;
use crate::ui::widgets::{self, RowLabel, SliderRange};

pub const BLUR_SLIDER: SliderRange = SliderRange::logarithmic(0.2, 64.0);
const SCALE_SLIDER: SliderRange = SliderRange::logarithmic(0.05, 20.0);

impl Controls<'_> {
    pub(super) fn show_common_options(&mut self, ui: &mut Ui) {
        let has_heights = !self.is_normal_map();
        self.show_style_suggestion(ui);
        if has_heights {
            widgets::show_row(ui, get_row_label("style"), |ui| self.show_styles(ui));
            self.edit_strength(|strength, image_width| show_primary_strength(ui, strength, image_width));
            self.show_length_option(ui, "blur", BLUR_SLIDER);
        } else {
            widgets::show_caption(ui, "This is a normal map. It is converted, and the other maps derive from it.");
            self.show_number_option(ui, "scale", SCALE_SLIDER);
        }
        ui.horizontal_wrapped(|ui| {
            let tooltip = "Measure the image, and set the strength that gives a moderate mean tilt";
            if ui.button("Auto strength").on_hover_text(tooltip).clicked() {
                self.studio.fit_strength();
            }
            self.show_option(ui, "invert");
            self.show_option(ui, "seamless");
        });
    }

    fn show_styles(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.x = 3.0;
        for (style, label) in list_enum_choices("None") {
            let button = Button::new(label).selected(self.config().style == style);
            if ui.add(button).on_hover_text(describe_style(style)).clicked() {
                self.studio.select_style(style);
            }
        }
    }

    fn show_style_suggestion(&mut self, ui: &mut Ui) {
        let Some(style) = self.studio.tuning.suggested_style.filter(|_| self.displayed_config.style.is_none()) else {
            return;
        };
        let (question, action) = match style {
            Style::Sprite => ("Looks like a sprite.", "Round its outline"),
            Style::PixelArt => ("Looks like pixel art.", "Use the pixel art style"),
            _ => ("Looks like a photo.", "Use the photo style"),
        };
        let add_contents = |ui: &mut Ui| {
            ui.label(question);
            widgets::lay_out_from_right(ui, |ui| {
                if ui.add(Button::new("×").frame_when_inactive(false)).on_hover_text("Dismiss").clicked() {
                    self.studio.tuning.suggested_style = None;
                }
                if ui.add(theme::create_primary_button(action)).on_hover_text(describe_style(Some(style))).clicked() {
                    self.studio.select_style(Some(style));
                }
            });
        };
        theme::create_card_frame(theme::ACCENT).inner_margin(6).show(ui, |ui| ui.horizontal(add_contents));
    }

    pub(super) fn show_gradient(&mut self, ui: &mut Ui) {
        show_edge_modes(ui, &mut self.config().edge);
        self.show_option(ui, "cells");
        if self.config().cells.is_some() {
            self.show_option(ui, "cell-margin");
            self.show_option(ui, "cell-spacing");
        }
        self.show_option(ui, "kernel");
        self.show_number_option(ui, "scale", SCALE_SLIDER);
        self.edit_strength(|strength, image_width| show_advanced_strength(ui, strength, image_width));
        if self.studio.document.metadata.texel_size.is_some() {
            let label =
                ("Strength from GeoTIFF metadata", "Uses the texel size, which gives the terrain its true slopes");
            let mut use_metadata = self.config().get_explicit_strength().is_none();
            if widgets::show_checkbox(ui, label, &mut use_metadata) {
                self.config().set_explicit_strength((!use_metadata).then(|| Settings::default().strength));
            }
        }
    }

    /// Calls `edit` with the effective strength, which may come from metadata or the style. A change makes the strength
    /// explicit, and `edit` returns true to unset it.
    fn edit_strength(&mut self, edit: impl FnOnce(&mut Strength, u32) -> bool) {
        let Settings { strength, style, scale, .. } = self.studio.build_preview_settings(Map::Normal);
        let is_styled = style.is_some_and(|style| style.to_settings().strength == strength) && scale > 0.0;
        let fitted_lengths = |pixels: [f64; 2]| pixels.map(|pixels| round_significant(pixels / scale).into());
        let effective_strength = self
            .resolved
            .filter(|_| is_styled)
            .map_or(strength, |resolved| Strength::Axes(fitted_lengths(resolved.strength)));
        let mut strength = effective_strength;
        if edit(&mut strength, self.image_width) {
            self.config().set_explicit_strength(None);
        } else if strength != effective_strength {
            self.config().set_explicit_strength(Some(strength));
        }
    }
}

fn describe_style(style: Option<Style>) -> &'static str {
    match style {
        None => "Brightness is height, as in a height map",
        Some(Style::Sprite) => "Rounds off the shapes on a transparent background",
        Some(Style::PixelArt) => "Scales every radius to the size of one drawn pixel",
        Some(_) => "Predicts the relief from the picture, so that stains stay flat and pale mortar is sunk",
    }
}

fn show_edge_modes(ui: &mut Ui, modes: &mut [Option<Edge>; 2]) {
    let (text, tooltip) = get_row_label("edge");
    let choices = list_enum_choices("Auto");
    for (axis, mode) in ["x", "y"].into_iter().zip(modes) {
        widgets::show_combo_box(ui, (&format!("{text} in {axis}"), tooltip), mode, &choices);
    }
}

fn show_strength_slider(ui: &mut Ui, label: RowLabel, length: &mut Length, image_width: u32) -> bool {
    let range = limit_range("strength", SliderRange::logarithmic(0.25, 400.0));
    widgets::show_length_slider(ui, label, length, Strength::DEFAULT_PIXELS.into(), range, image_width)
}

/// Edits the relief, or the strength in x. The strength in y follows, keeping the ratio between the axes.
fn show_primary_strength(ui: &mut Ui, strength: &mut Strength, image_width: u32) -> bool {
    match strength {
        Strength::Axes([x, y]) => {
            let previous_lengths = [*x, *y];
            let is_reset = show_strength_slider(ui, get_row_label("strength"), x, image_width);
            if *x != previous_lengths[0] {
                let [previous_x, previous_y] = previous_lengths.map(|length| length.to_pixels(image_width));
                *y = if previous_x != previous_y && previous_x > 0.0 {
                    round_significant(x.to_pixels(image_width) * previous_y / previous_x).into()
                } else {
                    *x
                };
            }
            is_reset
        }
        Strength::Terrain { relief, .. } => {
            widgets::show_slider(ui, get_row_label("relief"), relief, 100.0, SliderRange::logarithmic(0.01, 10_000.0))
        }
    }
}

/// Switches between the two forms of [`Strength`], and edits the span or the strength in y.
fn show_advanced_strength(ui: &mut Ui, strength: &mut Strength, image_width: u32) -> bool {
    let mut is_terrain = matches!(strength, Strength::Terrain { .. });
    let label =
        ("Strength as span and relief", "For terrain: the width of the image and the height of white, in world units");
    if widgets::show_checkbox(ui, label, &mut is_terrain) {
        let [pixels, _] = strength.to_pixels(image_width);
        *strength = if is_terrain {
            Strength::Terrain { span: image_width.into(), relief: pixels }
        } else {
            Length::Pixels(round_significant(pixels)).into()
        };
    }
    match strength {
        Strength::Axes([_, y]) => show_strength_slider(ui, ("Strength in y", "For non-square texels"), y, image_width),
        Strength::Terrain { span, .. } => {
            let range = SliderRange::logarithmic(1.0, 1e5).with_valid_range(1e-9..=f64::MAX);
            widgets::show_slider(ui, get_row_label("span"), span, image_width.into(), range)
        }
    }
}
