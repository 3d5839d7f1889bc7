//! Zoom and pan.

use eframe::egui::{Pos2, Rect, Vec2};

const MIN_ZOOM: f32 = 1.0 / 128.0;
const MAX_ZOOM: f32 = 128.0;
/// Margin around a fitted image, in points.
const FIT_MARGIN: f32 = 16.0;

pub struct Camera {
    /// In points per texel.
    pub zoom: f32,
    /// The image coordinate, in texels, that is drawn at `canvas_center`.
    focus: Pos2,
    canvas_center: Pos2,
    /// Whether the zoom tracks the sizes of the canvas and the image.
    pub is_fitted: bool,
}

impl Default for Camera {
    fn default() -> Self {
        Self { zoom: 1.0, focus: Pos2::ZERO, canvas_center: Pos2::ZERO, is_fitted: true }
    }
}

impl Camera {
    pub fn fit(&mut self) {
        self.is_fitted = true;
    }

    /// Sets the canvas rectangle and the content bounds, and clamps the focus so that the content stays visible.
    pub fn set_bounds(&mut self, canvas: Rect, texel_rect: Rect) {
        (self.canvas_center, self.focus) = (canvas.center(), texel_rect.clamp(self.focus));
        if self.is_fitted {
            self.zoom = (canvas.shrink(FIT_MARGIN).size() / texel_rect.size()).min_elem().clamp(MIN_ZOOM, MAX_ZOOM);
            self.focus = texel_rect.center();
        }
    }

    pub fn to_texel_coord(&self, point: Pos2) -> Pos2 {
        self.focus + (point - self.canvas_center) / self.zoom
    }

    pub fn to_screen_rect(&self, texel_rect: Rect) -> Rect {
        Rect::from_min_size(
            self.canvas_center + (texel_rect.min - self.focus) * self.zoom,
            texel_rect.size() * self.zoom,
        )
    }

    pub fn pan(&mut self, delta: Vec2) {
        self.focus -= delta / self.zoom;
        self.is_fitted &= delta == Vec2::ZERO;
    }

    /// Zooms around `point`, which defaults to the canvas center.
    pub fn zoom_to(&mut self, zoom: f32, point: Option<Pos2>) {
        let point = point.unwrap_or(self.canvas_center);
        let anchor = self.to_texel_coord(point);
        (self.zoom, self.is_fitted) = (zoom.clamp(MIN_ZOOM, MAX_ZOOM), false);
        self.focus += anchor - self.to_texel_coord(point);
    }
}
