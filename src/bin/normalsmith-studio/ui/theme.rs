//! The theme: neutral greys, which do not bias the perceived map colors, and one accent color.

use eframe::egui::{Button, Color32, Context, CornerRadius, Frame, Margin, RichText, Stroke, Theme, Ui, vec2};

pub const ACCENT: Color32 = Color32::from_rgb(232, 152, 72);
pub const ERROR: Color32 = Color32::from_rgb(255, 128, 116);
pub const CANVAS: Color32 = Color32::from_gray(18);
const PANEL: Color32 = Color32::from_gray(34);

/// A narrower window has the compact layout, with the settings below the viewport. In points.
const MIN_WIDE_LAYOUT_WIDTH: f32 = 700.0;

pub fn is_compact(context: &Context) -> bool {
    context.content_rect().width() < MIN_WIDE_LAYOUT_WIDTH
}

/// Enlarges the controls of the compact layout for touch. Call it in every frame.
pub fn apply_control_size(ui: &mut Ui) {
    let height = if is_compact(ui.ctx()) { 32.0 } else { 22.0 };
    ui.spacing_mut().interact_size.y = height;
    // Menus and dialogs take the context's style.
    ui.ctx().all_styles_mut(|style| style.spacing.interact_size.y = height);
}

pub fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    context.all_styles_mut(|style| {
        style.spacing.item_spacing = vec2(6.0, 6.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.slider_rail_height = 4.0;
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, Color32::from_gray(40), CANVAS);
        visuals.selection.bg_fill = Color32::from_rgb(150, 92, 38);
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        visuals.slider_trailing_fill = true;
        visuals.indent_has_left_vline = false;
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(190);
        visuals.widgets.noninteractive.bg_stroke.color = Color32::from_gray(52);
        visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(220);
    });
}

pub fn create_bar_frame() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(12, 6))
}

pub fn create_side_frame() -> Frame {
    Frame::new().fill(PANEL)
}

pub fn create_export_frame() -> Frame {
    Frame::new().fill(Color32::from_gray(40))
}

/// The frame of an overlay on the canvas.
pub fn create_card_frame(border: Color32) -> Frame {
    Frame::new().fill(PANEL).stroke(Stroke::new(1.0, border)).corner_radius(CornerRadius::same(6)).inner_margin(10)
}

/// A button in the accent color, for the default action.
pub fn create_primary_button(text: &str) -> Button<'static> {
    Button::new(RichText::new(text).color(Color32::BLACK)).fill(ACCENT)
}
