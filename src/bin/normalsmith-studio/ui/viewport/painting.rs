//! Turns pointer events into strokes, and draws the brush's outline.

use eframe::egui::{Color32, CursorIcon, Event, Key, PointerButton, Pos2, Rect, Response, Stroke, Ui, vec2};
use normalsmith::Edge;

use super::View;
use crate::state::{Brush, BrushMode, PreviewState, Studio};

impl View {
    /// Whether a primary drag paints. Space, or a second finger, navigates instead.
    pub(super) fn is_brush_active(&self, ui: &Ui) -> bool {
        self.paint_layer.is_some() && !ui.input(|input| input.key_down(Key::Space) || input.multi_touch().is_some())
    }

    /// Processes every pointer event, because one slow frame can contain a whole curve.
    pub(super) fn paint_strokes(
        &mut self,
        ui: &Ui,
        response: &Response,
        handle_rects: &[Rect],
        studio: &mut Studio,
        preview: &PreviewState,
    ) {
        // The first finger of a pinch has started a stroke.
        if ui.input(|input| input.multi_touch().is_some()) {
            studio.document.layers.cancel_stroke();
        }
        if !self.is_brush_active(ui) {
            self.is_painting = false;
            return studio.end_stroke();
        }
        let mut brush = self.brush;
        for event in ui.input(|input| input.events.clone()) {
            let point = match event {
                Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, modifiers } => {
                    let is_uncovered = ui.ctx().layer_id_at(pos).is_none_or(|layer| layer == ui.layer_id())
                        && !handle_rects.iter().any(|rect| rect.contains(pos));
                    self.is_painting = response.rect.contains(pos) && is_uncovered;
                    brush.mode = match (self.brush.mode, modifiers.shift) {
                        (BrushMode::Raise, true) => BrushMode::Lower,
                        (BrushMode::Lower, true) => BrushMode::Raise,
                        (mode, _) => mode,
                    };
                    pos
                }
                Event::PointerMoved(point) => point,
                Event::PointerButton { button: PointerButton::Primary, .. } | Event::WindowFocused(false) => {
                    self.is_painting = false;
                    studio.end_stroke();
                    continue;
                }
                _ => continue,
            };
            if self.is_painting {
                self.paint_at(point, brush, studio, preview);
            }
        }
        if let Some(pointer) = response.hover_pos() {
            ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
            for (width, color) in [(3.0, Color32::from_black_alpha(140)), (1.0, Color32::WHITE)] {
                let radius = self.brush.radius * self.camera.zoom;
                ui.painter_at(response.rect).circle_stroke(pointer, radius, Stroke::new(width, color));
            }
        }
    }

    fn paint_at(&self, point: Pos2, brush: Brush, studio: &mut Studio, preview: &PreviewState) {
        let Some(resolved) = preview.resolved else { return };
        let is_atlas = studio.job_state.config.cells.is_some();
        let wrap_axes = resolved.edge.map(|edge| self.is_tiled || edge == Edge::Wrap && !is_atlas);
        let (coord, size) = (self.camera.to_texel_coord(point), studio.document.image.size());
        // In the untiled view, a stroke outside the image must not wrap onto it.
        let bounds = Rect::from_min_size(Pos2::ZERO, vec2(size.width as f32, size.height as f32)).expand(brush.radius);
        if self.is_tiled || bounds.contains(coord) {
            studio.paint(brush, coord.into(), wrap_axes);
        } else {
            studio.end_stroke();
        }
    }
}
