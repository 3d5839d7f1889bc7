//! Saves the painted layers, and the built-in sample. Only a file that the studio created is ever overwritten.

use std::path::PathBuf;
use std::sync::Arc;
use std::task::Waker;

use anyhow::Result;
use normalsmith::config::JobConfig;
use normalsmith::io::{Container, WriteOptions};
use normalsmith::{Format, Image, Level, Texture};

use super::{Document, LayerFile, LayerKind};
use crate::platform::{self, FileWatcher};

/// The files that a save wrote, each with its layer. `None` is the sample.
pub struct SavedFiles(Vec<(Option<LayerKind>, LayerFile)>);

struct PendingFile {
    layer: Option<LayerKind>,
    path: PathBuf,
    /// Whether `path` is that of a previous save.
    is_replacing: bool,
    image: Arc<Image>,
}

/// A snapshot of the inputs of a save, which can move to a background thread.
pub struct SaveJob(Vec<PendingFile>);

/// The first path of a PNG file that does not exist: `stem`, and then `stem` with a number.
fn find_unused_path(stem: PathBuf) -> PathBuf {
    let format_path = |number: u32| {
        let mut path = stem.clone().into_os_string();
        path.push(if number > 1 { format!("_{number}.png") } else { ".png".to_owned() });
        platform::resolve_path(path.as_ref())
    };
    (1..).map(format_path).find(|path| !platform::path_exists(path)).expect("the range is unbounded")
}

impl SaveJob {
    /// Snapshots what `document` has only in memory. New files go in the job's output directory, or else beside the input.
    pub fn new(config: &JobConfig, document: &Document) -> Self {
        let create_path = |suffix: &str| {
            let mut name = document.path.file_stem().unwrap_or_default().to_owned();
            name.push(suffix);
            let directory = config.output.as_ref();
            find_unused_path(
                directory.map_or_else(|| document.path.with_file_name(&name), |directory| directory.join(&name)),
            )
        };
        let mut files = Vec::new();
        if document.is_sample() {
            files.push(PendingFile {
                layer: None,
                path: create_path(""),
                is_replacing: false,
                image: Arc::clone(&document.image),
            });
        }
        for (kind, suffix) in [(LayerKind::Height, "_layer"), (LayerKind::Animation, "_animation")] {
            let layers = &document.layers;
            let Some(image) = layers.get_image(kind).filter(|_| layers.is_layer_unsaved(kind)) else { continue };
            let previous = layers.get_file(kind).filter(|file| file.is_saved_by_studio && file.watcher.is_unchanged());
            let path = previous.map_or_else(|| create_path(suffix), |file| file.path.clone());
            files.push(PendingFile {
                layer: Some(kind),
                path,
                is_replacing: previous.is_some(),
                image: Arc::clone(image),
            });
        }
        Self(files)
    }

    /// The paths that [`Self::run`] writes, joined for a sentence.
    pub fn format_paths(&self) -> String {
        self.0.iter().map(|file| file.path.to_string_lossy()).collect::<Vec<_>>().join(" and ")
    }

    pub fn run(self, waker: &Waker) -> Result<SavedFiles> {
        let write_file = |PendingFile { layer, path, is_replacing, image }| {
            let (size, view) = (image.size(), image.view());
            let bytes = (0..size.height).map(|y| view.row(y)).collect::<Vec<_>>().concat();
            let texture = Texture { format: Format::Plain(image.layout()), levels: vec![Level { size, bytes }] };
            let options = WriteOptions { container: Container::Png, replace: is_replacing, ..WriteOptions::default() };
            platform::write_texture(&path, &texture, &options)?;
            Ok((layer, LayerFile { watcher: FileWatcher::new(&path, waker), path, is_saved_by_studio: true }))
        };
        self.0.into_iter().map(write_file).collect::<Result<_>>().map(SavedFiles)
    }
}

impl SavedFiles {
    /// Links `document` to the files, and returns the message for the user.
    pub fn apply(self, document: &mut Document) -> String {
        let lines: Vec<_> = self.0.iter().map(|(_, file)| format!("Saved {}", file.path.display())).collect();
        for (layer, file) in self.0 {
            match layer {
                Some(kind) => document.layers.set_saved(kind, file),
                None => document.set_file(file.path, file.watcher),
            }
        }
        lines.join("\n")
    }
}
