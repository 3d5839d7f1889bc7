//! The painted layers of a document, their files, and the order of their strokes.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::task::Waker;

use anyhow::{Result, anyhow, ensure};
use normalsmith::batch::Import;
use normalsmith::io::ReadOptions;
use normalsmith::{Channels, HeightLayer, Image, Layout, SampleType, Size};

use super::editable_image::{EditableImage, RevisionId};
use super::stroke::Stroke;
use crate::platform::{self, BackgroundTask, FileWatcher};

/// No motion, and a loop of one second once an amplitude is painted.
const STILL_CODES: [u8; 3] = [0, 102, 0];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LayerKind {
    /// A [`HeightLayer`].
    Height,
    /// The map of a [`normalsmith::Animation`].
    Animation,
}

impl LayerKind {
    pub const ALL: [Self; 2] = [Self::Height, Self::Animation];

    pub fn name(self) -> &'static str {
        ["height layer", "animation map"][self as usize]
    }

    /// An image that a brush can paint, with the content of `source`, or else without effect.
    fn create_paintable_image(self, source: Option<&Image>, size: Size) -> Image {
        let texel_count = size.area() as usize;
        let image = match (self, source) {
            (Self::Height, _) => Image::new(size, Channels::Grey, vec![HeightLayer::ZERO_CODE; texel_count]),
            (Self::Animation, None) => Image::new(size, Channels::Rgb, STILL_CODES.repeat(texel_count)),
            (Self::Animation, Some(source)) => Image::new(size, Channels::Rgb, stretch_colors(source, size)),
        };
        image.expect("the sample count matches the size")
    }
}

/// The 8-bit RGB codes of `source`, resampled bilinearly to `size`.
fn stretch_colors(source: &Image, size: Size) -> Vec<u8> {
    let list_taps = |coord: u32, side: u32, source_side: u32| {
        let position = ((coord as f32 + 0.5) * source_side as f32 / side as f32 - 0.5).max(0.0);
        [(position as u32, 1.0 - position.fract()), ((position as u32 + 1).min(source_side - 1), position.fract())]
    };
    let (view, source_size) = (source.view(), source.size());
    let sample_texel = |index: u32| {
        let mut sum = [0.5; 3];
        for (y, y_weight) in list_taps(index / size.width, size.height, source_size.height) {
            for (x, x_weight) in list_taps(index % size.width, size.width, source_size.width) {
                sum.iter_mut()
                    .zip(view.texel(x, y))
                    .for_each(|(sum, value)| *sum += 255.0 * x_weight * y_weight * value);
            }
        }
        sum.map(|value| value as u8)
    };
    (0..size.area() as u32).flat_map(sample_texel).collect()
}

/// The file that a layer was loaded from or saved to.
pub struct LayerFile {
    pub path: PathBuf,
    pub watcher: FileWatcher,
    /// Whether the studio created the file, which allows a later save to overwrite it.
    pub is_saved_by_studio: bool,
}

struct Layer {
    image: EditableImage,
    /// The revision before the first stroke of a new layer, which counts as no layer.
    blank_revision: Option<RevisionId>,
    file: Option<LayerFile>,
}

#[derive(Default)]
pub struct PaintLayers {
    /// Indexed by [`LayerKind`].
    layers: [Option<Layer>; 2],
    load_tasks: [BackgroundTask<Layer>; 2],
    stroke: Option<Stroke>,
    /// The layer of each stroke that can be undone or redone, the next one last.
    undo_order: Vec<LayerKind>,
    redo_order: Vec<LayerKind>,
    /// Cached, because creating it scans the image.
    height_layer: OnceCell<Option<HeightLayer>>,
}

impl PaintLayers {
    /// `None` for a blank layer.
    fn get_layer(&self, kind: LayerKind) -> Option<&Layer> {
        let is_blank =
            |layer: &Layer| layer.blank_revision == Some(layer.image.revision()) && !layer.image.has_open_stroke();
        self.layers[kind as usize].as_ref().filter(|layer| !is_blank(layer))
    }

    fn edit_layer(&mut self, kind: LayerKind) -> &mut Option<Layer> {
        if kind == LayerKind::Height {
            self.height_layer.take();
        }
        &mut self.layers[kind as usize]
    }

    pub fn get_image(&self, kind: LayerKind) -> Option<&Arc<Image>> {
        Some(self.get_layer(kind)?.image.image())
    }

    pub fn get_height_layer(&self) -> Option<HeightLayer> {
        let create_layer = |image| HeightLayer::new(Arc::clone(image)).expect("the layer has 16-bit samples");
        self.height_layer.get_or_init(|| self.get_image(LayerKind::Height).map(create_layer)).clone()
    }

    pub fn get_file(&self, kind: LayerKind) -> Option<&LayerFile> {
        self.get_layer(kind)?.file.as_ref()
    }

    pub fn get_path(&self, kind: LayerKind) -> Option<PathBuf> {
        Some(self.get_file(kind)?.path.clone())
    }

    pub fn is_layer_unsaved(&self, kind: LayerKind) -> bool {
        self.get_layer(kind).is_some_and(|layer| layer.image.is_unsaved())
    }

    pub fn is_unsaved(&self) -> bool {
        LayerKind::ALL.into_iter().any(|kind| self.is_layer_unsaved(kind))
    }

    /// Records that `file` holds the layer's current content.
    pub fn set_saved(&mut self, kind: LayerKind, file: LayerFile) {
        if let Some(layer) = &mut self.layers[kind as usize] {
            layer.image.set_saved(true);
            layer.file = Some(file);
        }
    }

    pub fn is_painting(&self) -> bool {
        self.stroke.is_some()
    }

    pub fn is_loading(&self) -> bool {
        self.load_tasks.iter().any(BackgroundTask::is_running)
    }

    /// Replaces a layer with the file at `path` in the background, or removes it. Fails if it has unsaved strokes.
    pub fn load(&mut self, kind: LayerKind, path: Option<&Path>, size: Size, waker: &Waker) -> Result<()> {
        ensure!(!self.is_layer_unsaved(kind), "the {} has unsaved strokes; save or undo them first", kind.name());
        let Some(path) = path.map(platform::resolve_path) else {
            self.load_tasks[kind as usize] = BackgroundTask::default();
            self.replace_layer(kind, None);
            return Ok(());
        };
        let options = ReadOptions { unpremultiply: false, ..Import::default().get_linked_read_options() };
        let file = LayerFile { watcher: FileWatcher::new(&path, waker), path: path.clone(), is_saved_by_studio: false };
        self.load_tasks[kind as usize] = platform::decode_image(&path, options, waker, move |decoded| {
            let mut image = Arc::new(decoded.image);
            if kind == LayerKind::Height {
                let layer = HeightLayer::new(image).and_then(|layer| layer.validate_size(size).map(|()| layer));
                image = Arc::clone(layer.map_err(|error| anyhow!("{}: {error}", file.path.display()))?.image());
            }
            Ok(Layer { image: EditableImage::new(image), blank_revision: None, file: Some(file) })
        });
        Ok(())
    }

    /// Collects finished loads, and reloads the files that changed. Unsaved strokes take precedence over those.
    pub(super) fn poll(&mut self, size: Size, waker: &Waker) -> Result<()> {
        for kind in LayerKind::ALL {
            if let Some(layer) = self.load_tasks[kind as usize].take_result() {
                self.replace_layer(kind, Some(layer?));
            }
            let (is_unsaved, Some(layer)) = (self.is_layer_unsaved(kind), &mut self.layers[kind as usize]) else {
                continue;
            };
            let Some(file) = layer.file.take_if(|file| file.watcher.take_change()) else { continue };
            if !is_unsaved && layer.blank_revision != Some(layer.image.revision()) {
                self.load(kind, Some(&file.path), size, waker)?;
            }
            // Until a load replaces it, the layer exists only in memory.
            self.layers[kind as usize].iter_mut().for_each(|layer| layer.image.set_saved(false));
        }
        Ok(())
    }

    fn replace_layer(&mut self, kind: LayerKind, layer: Option<Layer>) {
        *self.edit_layer(kind) = layer;
        [&mut self.undo_order, &mut self.redo_order].into_iter().for_each(|order| order.retain(|&other| other != kind));
    }

    /// Paints the stroke's first dab. `size` is the input's.
    pub(super) fn begin_stroke(&mut self, mut stroke: Stroke, size: Size) {
        let kind = stroke.get_layer();
        let layer = self.edit_layer(kind).get_or_insert_with(|| {
            let image = EditableImage::new(kind.create_paintable_image(None, size).into());
            Layer { blank_revision: Some(image.revision()), image, file: None }
        });
        // The phase wraps around, which resampling would blend into a line, so the map is painted at the input's size.
        let image = layer.image.image();
        if kind == LayerKind::Animation
            && (image.size(), image.layout()) != (size, Layout::new(Channels::Rgb, SampleType::U8))
        {
            layer.image = EditableImage::new(kind.create_paintable_image(Some(image), size).into());
            layer.image.set_saved(false);
        }
        stroke.reach_pointer(&mut layer.image);
        self.stroke = Some(stroke);
    }

    pub(super) fn extend_stroke(&mut self, coord: [f32; 2]) {
        let Some(mut stroke) = self.stroke.take() else { return };
        self.edit_layer(stroke.get_layer()).iter_mut().for_each(|layer| stroke.extend(&mut layer.image, coord));
        self.stroke = Some(stroke);
    }

    /// Returns whether there was a stroke that changed a texel.
    pub(super) fn end_stroke(&mut self) -> bool {
        let Some(mut stroke) = self.stroke.take() else { return false };
        let Some(layer) = self.edit_layer(stroke.get_layer()) else { return false };
        stroke.reach_pointer(&mut layer.image);
        let is_changed = layer.image.end_stroke();
        if is_changed {
            self.undo_order.push(stroke.get_layer());
            self.redo_order.clear();
        }
        is_changed
    }

    pub fn cancel_stroke(&mut self) {
        let Some(stroke) = self.stroke.take() else { return };
        self.edit_layer(stroke.get_layer()).iter_mut().for_each(|layer| layer.image.cancel_stroke());
    }

    pub fn can_undo(&self) -> bool {
        let layer = self.undo_order.last().and_then(|&kind| self.layers[kind as usize].as_ref());
        layer.is_some_and(|layer| layer.image.can_undo())
    }

    pub fn undo(&mut self) {
        let can_undo = self.can_undo();
        let Some(kind) = self.undo_order.pop_if(|_| can_undo) else { return };
        self.edit_layer(kind).iter_mut().for_each(|layer| layer.image.undo());
        self.redo_order.push(kind);
    }

    pub fn redo(&mut self) {
        let Some(kind) = self.redo_order.pop() else { return };
        self.edit_layer(kind).iter_mut().for_each(|layer| layer.image.redo());
        self.undo_order.push(kind);
    }
}
