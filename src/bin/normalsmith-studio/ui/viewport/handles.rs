//! The controls that lie on the canvas: the light's dial and the wipe.

use eframe::egui::{Align2, Color32, CursorIcon, FontId, Painter, Pos2, Rect, Sense, Stroke, Ui, Vec2, pos2, vec2};

use super::navigation::{convert_light_to_offset, convert_offset_to_light};
use super::{Reference, Tab, View};
use crate::ui::theme;

/// In points.
const MARGIN: f32 = 14.0;
const DIAL_RADIUS: f32 = 30.0;
const WIPE_HANDLE_RADIUS: f32 = 13.0;
const BACKGROUND: Color32 = Color32::from_black_alpha(170);

fn draw_label(painter: &Painter, position: Pos2, anchor: Align2, text: &str) {
    let galley = painter.layout_no_wrap(text.to_owned(), FontId::proportional(13.0), Color32::WHITE);
    let rect = anchor.anchor_size(position, galley.size());
    painter.rect_filled(rect.expand2(vec2(6.0, 3.0)), 4.0, BACKGROUND);
    painter.galley(rect.min, galley, Color32::WHITE);
}

impl View {
    /// Returns the rectangles in which a press does not start a stroke.
    pub(super) fn show_handles(&mut self, ui: &Ui, canvas: Rect, light: &mut [f64; 2]) -> Vec<Rect> {
        let wipe = self.get_active_reference().map(|reference| self.show_wipe(ui, canvas, reference));
        let dial = self.shows_material().then(|| self.show_light_dial(ui, canvas, light));
        if self.tab == Tab::Model && canvas.width() > 560.0 {
            let (position, font) = (canvas.left_bottom() + vec2(MARGIN, -MARGIN), FontId::proportional(12.0));
            let text = "Drag to turn  ·  Scroll to zoom  ·  Right-drag to move the light";
            ui.painter_at(canvas).text(position, Align2::LEFT_BOTTOM, text, font, Color32::from_white_alpha(90));
        }
        wipe.into_iter().chain(dial).collect()
    }

    /// The sky as a disk, seen from the camera.
    fn show_light_dial(&self, ui: &Ui, canvas: Rect, light: &mut [f64; 2]) -> Rect {
        let center = canvas.right_bottom() - Vec2::splat(MARGIN + DIAL_RADIUS);
        let rect = Rect::from_center_size(center, Vec2::splat(2.0 * DIAL_RADIUS + MARGIN));
        let response = ui.interact(rect, ui.scope_id().with("light dial"), Sense::DRAG);
        if let Some(pointer) = response.interact_pointer_pos() {
            *light = convert_offset_to_light((pointer - center) / DIAL_RADIUS);
        }
        response.on_hover_cursor(CursorIcon::Grab).on_hover_text("Drag to move the light");
        let painter = ui.painter_at(canvas);
        painter.circle(center, DIAL_RADIUS, BACKGROUND, Stroke::new(1.0, Color32::from_gray(110)));
        painter.circle_stroke(center, DIAL_RADIUS / 2.0, Stroke::new(1.0, Color32::from_gray(60)));
        let sun = center + DIAL_RADIUS * convert_light_to_offset(self.pointer_light.unwrap_or(*light));
        painter.circle_filled(sun, 4.5, theme::ACCENT);
        for ray in (0..8).map(|index| Vec2::angled(index as f32 * std::f32::consts::FRAC_PI_4)) {
            painter.line_segment([sun + 6.5 * ray, sun + 9.5 * ray], Stroke::new(1.5, theme::ACCENT));
        }
        rect
    }

    fn show_wipe(&mut self, ui: &Ui, canvas: Rect, reference: Reference) -> Rect {
        let x = canvas.left() + self.wipe_fraction * canvas.width();
        let (center, painter) = (pos2(x, canvas.center().y), ui.painter_at(canvas));
        // While painting, only the knob moves the wipe, so that a stroke can start beside the line.
        let height = if self.paint_layer.is_some() { 2.0 * WIPE_HANDLE_RADIUS } else { canvas.height() };
        let rect = Rect::from_center_size(center, vec2(2.0 * WIPE_HANDLE_RADIUS, height));
        let response =
            ui.interact(rect, ui.scope_id().with("wipe"), Sense::DRAG).on_hover_cursor(CursorIcon::ResizeHorizontal);
        if response.dragged() {
            self.wipe_fraction = (self.wipe_fraction + response.drag_delta().x / canvas.width()).clamp(0.01, 0.99);
            ui.ctx().request_repaint();
        }
        painter.vline(x, canvas.y_range(), Stroke::new(1.0, Color32::from_white_alpha(200)));
        painter.circle(center, WIPE_HANDLE_RADIUS, BACKGROUND, Stroke::new(1.5, Color32::WHITE));
        for sign in [-1.0, 1.0] {
            let chevron = [vec2(3.0 * sign, -4.0), vec2(7.0 * sign, 0.0), vec2(3.0 * sign, 4.0)];
            painter.line(chevron.map(|offset| center + offset).into(), Stroke::new(1.5, Color32::WHITE));
        }
        let [left_text, right_text] = match reference {
            Reference::Source => ["Source", "Result"],
            Reference::Lit => ["Lit", if self.tab == Tab::Source { "Source" } else { "Map" }],
            Reference::Pinned => ["Pinned", "Current"],
            Reference::Uncompressed => ["Uncompressed", "Compressed"],
        };
        draw_label(&painter, pos2(x - MARGIN, canvas.top() + MARGIN), Align2::RIGHT_TOP, left_text);
        draw_label(&painter, pos2(x + MARGIN, canvas.top() + MARGIN), Align2::LEFT_TOP, right_text);
        rect
    }
}
