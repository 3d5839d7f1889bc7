//! The viewport: what it shows, its bars, and its keys.

mod camera;
mod canvas;
mod handles;
mod navigation;
mod painting;
#[cfg(test)]
mod tests;
mod toolbar;

use anyhow::Result;
use eframe::egui::{Key, Modifiers, Ui};
use normalsmith::Map;

pub use canvas::Canvas;

use crate::render::{Model, Shape};
use crate::state::{
    Brush, BrushMode, JobSnapshot, LayerKind, PaneContent, PaneRequest, PreviewCompression, PreviewState, RevisionId,
    Studio,
};
use camera::Camera;

/// The initial brush radius, as a fraction of the image's longer side.
const DEFAULT_RADIUS_FRACTION: f32 = 0.035;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Tab {
    /// The material on a 3D shape.
    Model,
    /// The material, flat.
    Lit,
    Source,
    Map(Map),
}

/// The tabs that have a button, and a digit key.
const MAIN_TABS: [(Tab, &str, Key); 7] = [
    (Tab::Model, "3D", Key::Num1),
    (Tab::Lit, "Lit", Key::Num2),
    (Tab::Source, "Source", Key::Num3),
    (Tab::Map(Map::Normal), "Normal", Key::Num4),
    (Tab::Map(Map::Height), "Height", Key::Num5),
    (Tab::Map(Map::Roughness), "Roughness", Key::Num6),
    (Tab::Map(Map::Occlusion), "AO", Key::Num7),
];

/// What the left side of the wipe shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Reference {
    /// The input, which a 3D shape wears without maps.
    Source,
    /// The lit material, beside a map.
    Lit,
    Pinned,
    Uncompressed,
}

/// The view state. It is the same for every open image, except where noted.
pub struct View {
    tab: Tab,
    /// Whether the user chose `tab`. Until then, it follows the kind of image.
    is_tab_chosen: bool,
    /// Index of the channel to show as greyscale. `None` shows RGB.
    channel: Option<usize>,
    is_tiled: bool,
    camera: Camera,
    model: Model,
    /// Whether a color input is the base color.
    pub uses_source_color: bool,
    compression: PreviewCompression,
    /// The finest mip level of the compressed maps to show.
    mip_level: u32,
    reference: Option<Reference>,
    /// The position of the wipe, as a fraction of the canvas width.
    wipe_fraction: f32,
    /// The job of [`Reference::Pinned`], which belongs to the current image.
    pinned_job: Option<JobSnapshot>,
    /// The layer that the brush paints. `None` navigates.
    paint_layer: Option<LayerKind>,
    brush: Brush,
    /// The last mode for each layer, indexed by [`LayerKind`].
    brush_modes: [BrushMode; 2],
    is_painting: bool,
    /// Azimuth and elevation in degrees, derived from the pointer while it hovers over the flat material.
    pointer_light: Option<[f64; 2]>,
    /// The image that the camera and the brush were fitted to.
    image: Option<(RevisionId, normalsmith::Size)>,
}

impl Default for View {
    fn default() -> Self {
        Self {
            tab: Tab::Model,
            is_tab_chosen: false,
            channel: None,
            is_tiled: false,
            camera: Camera::default(),
            model: Model::new(Shape::Sphere),
            uses_source_color: true,
            compression: PreviewCompression::Off,
            mip_level: 0,
            reference: None,
            wipe_fraction: 0.5,
            pinned_job: None,
            paint_layer: None,
            brush: Brush::default(),
            brush_modes: [BrushMode::Raise, BrushMode::Flow],
            is_painting: false,
            pointer_light: None,
            image: None,
        }
    }
}

impl View {
    /// Shows the map whose options the user edits, unless the material already shows their effect.
    pub fn show_map(&mut self, map: Map) {
        if !self.is_lit() || !matches!(map, Map::Normal | Map::Occlusion | Map::Roughness | Map::Metallic) {
            self.select_tab(Tab::Map(map));
        }
    }

    fn is_lit(&self) -> bool {
        matches!(self.tab, Tab::Model | Tab::Lit)
    }

    fn select_tab(&mut self, tab: Tab) {
        (self.tab, self.is_tab_chosen) = (tab, true);
        if tab == Tab::Model {
            self.paint_layer = None;
        }
    }

    /// Switches to a tab that shows the strokes on `layer`.
    fn select_paint_layer(&mut self, layer: Option<LayerKind>) {
        self.paint_layer = layer;
        let Some(layer) = layer else { return };
        self.brush.mode = self.brush_modes[layer as usize];
        let shows_strokes = layer == LayerKind::Height && matches!(self.tab, Tab::Map(_));
        self.select_tab(if shows_strokes { self.tab } else { Tab::Lit });
    }

    fn select_reference(&mut self, reference: Option<Reference>, studio: &Studio) {
        self.reference = reference;
        self.pinned_job = (reference == Some(Reference::Pinned)).then(|| JobSnapshot::new(studio));
        match reference {
            Some(Reference::Lit) if self.is_lit() => self.select_tab(Tab::Map(Map::Normal)),
            Some(Reference::Uncompressed) if self.compression == PreviewCompression::Off => {
                self.compression = PreviewCompression::Export;
            }
            _ => {}
        }
        if self.tab == Tab::Source && self.get_active_reference() != reference {
            self.select_tab(Tab::Lit);
        }
    }

    /// The reference, unless it would equal the right side.
    fn get_active_reference(&self) -> Option<Reference> {
        self.reference.filter(|reference| match reference {
            Reference::Lit => !self.is_lit(),
            Reference::Uncompressed if self.compression == PreviewCompression::Off => false,
            _ => self.tab != Tab::Source,
        })
    }

    fn set_tiled(&mut self, is_tiled: bool) {
        self.is_tiled = is_tiled;
        self.camera.fit();
    }

    fn fit_cameras(&mut self) {
        self.camera.fit();
        let Model { shape, tile_count, displacement, .. } = self.model;
        self.model = Model { tile_count, displacement, ..Model::new(shape) };
    }

    /// Adapts the view to a newly opened image.
    pub fn follow_document(&mut self, studio: &Studio, preview: &PreviewState) {
        let (image_id, size) = (studio.document.image_id, studio.document.image.size());
        let previous = self.image.replace((image_id, size));
        if previous.is_none_or(|previous| previous.1 != size) {
            self.camera.fit();
            self.brush.radius = (DEFAULT_RADIUS_FRACTION * size.width.max(size.height) as f32).round().max(2.0);
        }
        if previous.is_some_and(|previous| previous.0 != image_id) {
            self.pinned_job = None;
            self.reference.take_if(|reference| *reference == Reference::Pinned);
        }
        if let Some(source) = preview.source.as_ref().filter(|_| !self.is_tab_chosen) {
            self.tab = if source.has_coverage { Tab::Lit } else { Tab::Model };
        }
    }

    /// The jobs of the right side, and then those of the left side if it has its own maps.
    pub fn build_requests(&self, studio: &Studio) -> Result<Vec<PaneRequest>> {
        let material = PaneContent::Material { is_displaced: self.tab == Tab::Model && self.model.displacement > 0.0 };
        let content = match self.tab {
            Tab::Map(map) => PaneContent::Map(map),
            // The source tab keeps the material, so that switching between them is immediate.
            Tab::Model | Tab::Lit | Tab::Source => material,
        };
        let job = JobSnapshot::new(studio);
        let current = job.build_request(content, self.compression)?;
        let reference = match (self.get_active_reference(), &self.pinned_job) {
            (Some(Reference::Lit), _) => Some(job.build_request(material, self.compression)?),
            (Some(Reference::Pinned), Some(pinned)) => {
                Some(pinned.with_animation_of(&job).build_request(content, self.compression)?)
            }
            (Some(Reference::Uncompressed), _) => Some(current.to_uncompressed()),
            _ => None,
        };
        Ok([current].into_iter().chain(reference).collect())
    }

    /// Whether any visible pane is lit, and so follows the light and the animation.
    pub fn shows_material(&self) -> bool {
        self.is_lit() || self.get_active_reference() == Some(Reference::Lit)
    }

    pub fn handle_shortcuts(&mut self, ui: &Ui, studio: &Studio) {
        type ViewAction = fn(&mut View);
        let consume_key = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let shortcuts: [(Key, ViewAction); 7] = [
            (Key::L, |view| view.select_paint_layer(None)),
            (Key::B, |view| view.select_paint_layer(Some(LayerKind::Height))),
            (Key::M, |view| view.select_paint_layer(Some(LayerKind::Animation))),
            (Key::T, Self::toggle_tiling),
            (Key::F, Self::fit_cameras),
            (Key::OpenBracket, |view| view.brush.radius = (view.brush.radius / 1.25).floor().max(1.0)),
            (Key::CloseBracket, |view| view.brush.radius = (view.brush.radius * 1.25).ceil().min(Brush::MAX_RADIUS)),
        ];
        shortcuts.into_iter().filter(|&(key, _)| consume_key(key)).for_each(|(_, action)| action(self));
        MAIN_TABS.into_iter().filter(|&(.., key)| consume_key(key)).for_each(|(tab, ..)| self.select_tab(tab));
        if consume_key(Key::S) {
            self.select_reference(self.get_active_reference().is_none().then_some(Reference::Source), studio);
        }
    }

    fn toggle_tiling(&mut self) {
        match self.tab {
            Tab::Model => self.model.tile_count = if self.model.tile_count == 1 { 3 } else { 1 },
            _ => self.set_tiled(!self.is_tiled),
        }
    }
}
