//! The canvas: it assembles the scene, and shows its picture.

use eframe::egui::{Align2, Color32, FontId, Pos2, Rect, Sense, TextureId, Ui, pos2, vec2};
use eframe::egui_wgpu::RenderState;
use eframe::wgpu::{FilterMode, TextureView};
use normalsmith::{Component, Map};

use super::{Reference, Tab, View};
use crate::render::{Content, Material, Pane, Projection, Scene, SceneRenderer};
use crate::state::{PaneMaps, PreviewCompression, PreviewState, Studio};
use crate::ui::theme;

/// Draws scenes, and passes their picture to egui.
pub struct Canvas {
    render_state: RenderState,
    renderer: SceneRenderer,
    picture: Option<(TextureId, TextureView)>,
    /// Where the picture was drawn, in points. `None` if it is of another image.
    picture_rect: Option<Rect>,
}

impl Canvas {
    pub fn new(render_state: &RenderState) -> Self {
        let renderer = SceneRenderer::new(&render_state.device, &render_state.queue);
        Self { render_state: render_state.clone(), renderer, picture: None, picture_rect: None }
    }

    fn render(&mut self, scene: Scene, rect: Rect) {
        let view = self.renderer.render(scene);
        self.picture_rect = Some(rect);
        if self.picture.as_ref().is_some_and(|picture| picture.1 == view) {
            return;
        }
        let (device, mut egui_renderer) = (&self.render_state.device, self.render_state.renderer.write());
        let id = egui_renderer.register_native_texture(device, &view, FilterMode::Nearest);
        self.picture.replace((id, view)).iter().for_each(|(previous_id, _)| egui_renderer.free_texture(previous_id));
    }
}

impl View {
    /// Fills the remaining space of `ui`, and returns that rectangle.
    pub fn show_canvas(
        &mut self,
        ui: &mut Ui,
        studio: &mut Studio,
        preview: &PreviewState,
        canvas: &mut Canvas,
    ) -> Rect {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
        let (rect, size) = (response.rect, studio.document.image.size());
        let image = Rect::from_min_size(Pos2::ZERO, vec2(size.width as f32, size.height as f32));
        self.navigate(ui, &response, image, &mut studio.job_state.config.light);

        // The picture covers whole pixels, so that egui copies it without filtering.
        let pixels_per_point = ui.pixels_per_point();
        let pixels = Rect::from_min_max((rect.min * pixels_per_point).round(), (rect.max * pixels_per_point).round());
        let max_side = canvas.render_state.device.limits().max_texture_dimension_2d;
        let size = [pixels.width(), pixels.height()].map(|side| (side as u32).clamp(1, max_side));
        if let Some(panes) = self.list_panes(preview, size[0]) {
            let scene = Scene {
                size,
                pixels_per_point,
                projection: self.build_projection(image, pixels.min, pixels_per_point),
                light: self.pointer_light.unwrap_or(studio.job_state.config.light),
                min_mip_level: if self.compression == PreviewCompression::Off { 0 } else { self.mip_level },
                panes,
                texture_revision: preview.revision,
            };
            canvas.render(scene, pixels / pixels_per_point);
        } else if preview.source.is_none() {
            canvas.picture_rect = None;
        }

        painter.rect_filled(rect, 0.0, theme::CANVAS);
        // While the maps of another tab are generated, the previous picture stays.
        if let Some(((id, _), picture_rect)) = canvas.picture.as_ref().zip(canvas.picture_rect) {
            painter.image(*id, picture_rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
        } else if preview.error.is_none() {
            let (font, color) = (FontId::proportional(14.0), ui.visuals().weak_text_color());
            painter.text(rect.center(), Align2::CENTER_CENTER, "Generating the maps…", font, color);
        }
        if preview.error.is_some() {
            // Dim the maps, which are stale after a failed render.
            painter.rect_filled(rect, 0.0, theme::CANVAS.gamma_multiply(0.85));
        }
        let handle_rects = self.show_handles(ui, rect, &mut studio.job_state.config.light);
        self.paint_strokes(ui, &response, &handle_rects, studio, preview);
        rect
    }

    /// `corner` is the canvas's top left corner, in pixels.
    fn build_projection(&self, image: Rect, corner: Pos2, pixels_per_point: f32) -> Projection {
        if self.tab == Tab::Model {
            return Projection::Perspective { model: self.model, aspect_ratio: image.aspect_ratio() };
        }
        let pixels = self.camera.to_screen_rect(image) * pixels_per_point;
        let origin = (pixels.min - corner).round().into();
        Projection::Flat { origin, size: pixels.size().into(), is_tiled: self.is_tiled }
    }

    /// `None` until the textures of the current tab exist. `width` is in pixels.
    fn list_panes(&self, preview: &PreviewState, width: u32) -> Option<Vec<Pane>> {
        let current = self.select_content(preview, self.tab, preview.panes.first())?;
        let reference = self.get_active_reference().and_then(|reference| match reference {
            Reference::Source if self.tab == Tab::Model => Some(self.build_material(preview, None)),
            Reference::Source => self.select_content(preview, Tab::Source, None),
            Reference::Lit => self.select_content(preview, Tab::Lit, preview.panes.get(1)),
            Reference::Pinned | Reference::Uncompressed => self.select_content(preview, self.tab, preview.panes.get(1)),
        });
        let split = reference.as_ref().map_or(0, |_| (self.wipe_fraction * width as f32).round() as u32);
        let reference_pane = reference.map(|content| Pane { columns: 0..split, content });
        Some(reference_pane.into_iter().chain([Pane { columns: split..width, content: current }]).collect())
    }

    fn select_content(&self, preview: &PreviewState, tab: Tab, maps: Option<&PaneMaps>) -> Option<Content> {
        match tab {
            Tab::Source => preview.source.clone().map(Content::Source),
            Tab::Model | Tab::Lit => {
                Some(self.build_material(preview, Some(maps.filter(|maps| maps.textures.len() > 1)?)))
            }
            Tab::Map(map) => {
                let maps = maps?;
                let has_coverage = map == Map::Normal && maps.swizzle.position(Component::Alpha) == Some(3);
                let channel = self.channel.filter(|_| !map.is_grey());
                Some(Content::Map { texture: maps.get(map)?.texture.clone(), channel, has_coverage })
            }
        }
    }

    fn build_material(&self, preview: &PreviewState, maps: Option<&PaneMaps>) -> Content {
        let source_color = preview.source.as_ref().filter(|source| source.has_color && self.uses_source_color);
        Content::Material(Box::new(Material {
            color: preview.albedo.as_ref().or(source_color).cloned(),
            coverage: [&preview.albedo, &preview.source]
                .into_iter()
                .flatten()
                .find(|color| color.has_coverage)
                .cloned(),
            maps: maps.cloned(),
        }))
    }
}
