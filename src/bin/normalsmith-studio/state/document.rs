//! The open image, its source file and its metadata.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::task::Waker;

use normalsmith::batch::Import;
use normalsmith::config::JobConfig;
use normalsmith::io::{Decoded, Metadata};
use normalsmith::{Channels, Image, Settings, Size};

use super::{LayerKind, PaintLayers, RevisionId};
use crate::platform::{self, BackgroundTask, FileWatcher};

const SAMPLE_PNG: &[u8] = include_bytes!("../../../../samples/wall.png");

pub struct Document {
    /// Absolute, except for the built-in sample.
    pub path: PathBuf,
    pub image: Arc<Image>,
    pub image_id: RevisionId,
    pub layers: PaintLayers,
    pub metadata: Metadata,
    /// The height range, if decoding determined one.
    pub range: Option<[f64; 2]>,
    /// The import options of the last load attempt.
    import: Import,
    /// `None` for the sample.
    watcher: Option<FileWatcher>,
}

impl Document {
    /// Decodes the built-in sample that the studio opens by default.
    pub fn load_sample() -> Self {
        let mut reader = png::Decoder::new(Cursor::new(SAMPLE_PNG)).read_info().expect("the sample is a PNG");
        let size = Size::new(reader.info().width, reader.info().height);
        let mut samples = vec![0u8; size.area() as usize];
        reader.next_frame(&mut samples).expect("the sample is not truncated");
        let image = Image::new(size, Channels::Grey, samples).expect("the sample is 8-bit grey");
        Self::new("wall.png".into(), Decoded { image, metadata: Metadata::default() })
    }

    pub fn load(path: &Path, import: Import, waker: &Waker) -> BackgroundTask<Self> {
        let path = platform::resolve_path(path);
        let watcher = Some(FileWatcher::new(&path, waker));
        platform::decode_image(&path.clone(), import.get_read_options(&Settings::default()), waker, move |decoded| {
            let source = import.create_source(&path, decoded, &Settings::default())?;
            let decoded = Decoded { image: source.image, metadata: source.metadata };
            Ok(Self { range: source.settings.range, import, watcher, ..Self::new(path, decoded) })
        })
    }

    fn new(path: PathBuf, Decoded { image, metadata }: Decoded) -> Self {
        Self {
            path,
            image: Arc::new(image),
            image_id: RevisionId::allocate(),
            layers: PaintLayers::default(),
            metadata,
            range: None,
            import: Import::default(),
            watcher: None,
        }
    }

    /// Links the sample to the file that it was saved as.
    pub fn set_file(&mut self, path: PathBuf, watcher: FileWatcher) {
        (self.path, self.watcher) = (path, Some(watcher));
    }

    pub fn is_sample(&self) -> bool {
        self.watcher.is_none()
    }

    /// Whether the files that an export depends on exist: the image, and its height layer.
    pub fn is_on_disk(&self) -> bool {
        !self.is_sample() && !self.layers.is_layer_unsaved(LayerKind::Height)
    }

    /// Whether a save would write any file.
    pub fn needs_saving(&self) -> bool {
        self.is_sample() || self.layers.is_unsaved()
    }

    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The import options that `config` implies.
    pub fn derive_import(config: &JobConfig) -> Import {
        let import = Import::from_config(config);
        Import { read: import.get_read_options(&config.to_base_settings()), ..import }
    }

    /// Returns true once after each change to the file or to the import options that affect decoding.
    pub fn take_reload_request(&mut self, import: Import) -> bool {
        let Some(watcher) = &self.watcher else { return false };
        let previous_import = std::mem::replace(&mut self.import, import);
        let is_rescaled = self.metadata.texel_size.is_some() && previous_import.use_true_scale != import.use_true_scale;
        watcher.take_change() || previous_import.read != import.read || is_rescaled
    }

    /// Whether both documents were loaded from the same path, with the same samples and metadata.
    pub fn has_same_source(&self, other: &Self) -> bool {
        let describe_source = |document: &Self| {
            (document.path.clone(), document.image.size(), document.image.layout(), document.metadata.clone())
        };
        describe_source(self) == describe_source(other)
            && (0..self.image.size().height).all(|y| self.image.view().row(y) == other.image.view().row(y))
    }

    /// Overrides `settings.range` with the range that decoding determined, if any.
    pub fn apply_decoded_range(&self, settings: Settings) -> Settings {
        Settings { range: self.range.or(settings.range), ..settings }
    }

    /// Applies the file's metadata and name hints to `settings`, as the CLI does, and adds the height layer.
    pub fn apply_metadata(&self, import: &Import, settings: Settings) -> Settings {
        let mut settings = import.apply_metadata(&self.apply_decoded_range(settings), &self.image, &self.metadata);
        settings.input.hints = self.metadata.hints(&self.path);
        settings.shaping.height_layer = self.layers.get_height_layer();
        settings
    }
}
