//! Mouse and touch gestures that move the camera, the 3D shape and the light.

use std::f32::consts::FRAC_PI_2;

use eframe::egui::{CursorIcon, PointerButton, Rect, Response, Ui, Vec2};

use super::{Tab, View};
use crate::render::Shape;

/// The light's elevation at the rim of its range.
const MIN_LIGHT_ELEVATION_DEGREES: f64 = 5.0;
/// Scroll distance, in egui points, that doubles the zoom.
const SCROLL_POINTS_PER_ZOOM_DOUBLING: f32 = 160.0;
const MIN_MODEL_ZOOM: f32 = 0.05;
const MAX_MODEL_ZOOM: f32 = 40.0;
/// The rotation of a drag across half of the canvas, in radians.
const ORBIT_SPEED: f32 = 1.6;
/// The plane has no back, so it turns by at most this, in radians.
const MAX_PLANE_ROTATION: f32 = 1.45;

/// The azimuth and the elevation of a light at `offset` from the center of a unit disk, in degrees.
pub fn convert_offset_to_light(offset: Vec2) -> [f64; 2] {
    let elevation = 90.0 - f64::from(offset.length().min(1.0)) * (90.0 - MIN_LIGHT_ELEVATION_DEGREES);
    [f64::from(-offset.angle()).to_degrees().rem_euclid(360.0).round(), elevation.round()]
}

/// The inverse of [`convert_offset_to_light`].
pub fn convert_light_to_offset([azimuth, elevation]: [f64; 2]) -> Vec2 {
    Vec2::angled(-azimuth.to_radians() as f32)
        * ((90.0 - elevation) / (90.0 - MIN_LIGHT_ELEVATION_DEGREES)).min(1.0) as f32
}

impl View {
    /// `image` is in texels, and `light` is the job's.
    pub(super) fn navigate(&mut self, ui: &Ui, response: &Response, image: Rect, light: &mut [f64; 2]) {
        let (canvas, touch) = (response.rect, ui.input(|input| input.multi_touch()));
        let touch = touch.filter(|touch| canvas.contains(touch.start_pos));
        let wheel_factor = ui.input(|input| {
            input.zoom_delta() * (input.smooth_scroll_delta().y / SCROLL_POINTS_PER_ZOOM_DOUBLING).exp2()
        });
        let (zoom_factor, anchor) = match touch {
            Some(touch) => (touch.zoom_delta, touch.center_pos),
            None => response.hover_pos().map_or((1.0, canvas.center()), |pointer| (wheel_factor, pointer)),
        };
        let (is_shift_down, radius) = (ui.input(|input| input.modifiers.shift), canvas.size().min_elem() / 2.0);
        let is_primary_drag = response.dragged_by(PointerButton::Primary);
        let is_stroke = self.is_painting || (is_primary_drag && self.is_brush_active(ui));
        let drag =
            touch.map_or(if is_stroke { Vec2::ZERO } else { response.drag_delta() }, |touch| touch.translation_delta);
        if drag != Vec2::ZERO {
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        }
        let compute_light = |pointer| convert_offset_to_light((pointer - canvas.center()) / radius);

        if self.tab != Tab::Model {
            self.camera.pan(drag);
            if zoom_factor != 1.0 {
                self.camera.zoom_to(self.camera.zoom * zoom_factor, Some(anchor));
            }
            self.camera.set_bounds(canvas, if self.is_tiled { image.expand2(image.size()) } else { image });
            if !response.dragged() {
                let follows_pointer = self.paint_layer.is_none() && self.shows_material();
                self.pointer_light = response.hover_pos().filter(|_| follows_pointer).map(compute_light);
                *light = self.pointer_light.filter(|_| response.clicked()).unwrap_or(*light);
            }
            return;
        }
        self.pointer_light = None;
        if response.dragged_by(PointerButton::Secondary) {
            *light = response.interact_pointer_pos().map_or(*light, compute_light);
        } else if is_primary_drag && touch.is_none() && !is_shift_down {
            self.orbit_model(drag / radius);
        } else {
            self.model.pan = (Vec2::from(self.model.pan) + drag / radius).into();
        }
        self.zoom_model(zoom_factor, (anchor - canvas.center()) / radius);
        if response.double_clicked() {
            self.fit_cameras();
        }
    }

    /// `drag` is in halves of the canvas's shorter side.
    fn orbit_model(&mut self, drag: Vec2) {
        let rotation = Vec2::from(self.model.rotation) + drag * ORBIT_SPEED / self.model.zoom.max(1.0);
        let limit = match self.model.shape {
            Shape::Plane => Vec2::splat(MAX_PLANE_ROTATION),
            _ => Vec2::new(f32::INFINITY, FRAC_PI_2),
        };
        self.model.rotation = rotation.clamp(-limit, limit).into();
    }

    /// Zooms around `anchor`, which is in the units of `Model::pan`, and keeps the shape in view.
    fn zoom_model(&mut self, factor: f32, anchor: Vec2) {
        let (mut pan, model) = (Vec2::from(self.model.pan), &mut self.model);
        let zoom = (model.zoom * factor).clamp(MIN_MODEL_ZOOM, MAX_MODEL_ZOOM);
        if zoom != model.zoom {
            pan = anchor + (pan - anchor) * zoom / model.zoom;
        }
        let limit = Vec2::splat(0.5 + 0.8 * zoom);
        (model.zoom, model.pan) = (zoom, pan.clamp(-limit, limit).into());
    }
}
