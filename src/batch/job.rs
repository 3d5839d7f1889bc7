//! The parameters that apply to each input.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{FileTask, Import, ProtectedFiles, TaskError};
use crate::io::{self, Container};
use crate::settings::{Export, Map, OutputSize, Settings};
use crate::types::{Image, Result, SettingError, Size};

/// The parameters that apply to each input file.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Job {
    /// The parameters for loading an input.
    pub import: Import,
    /// The settings, with the [`Export`] applied.
    pub settings: Settings,
    /// The file format of the outputs.
    pub container: Container,
    /// Two or more sizes at which a [`Batch`](super::Batch) writes each map, in place of [`Export::size`]. Default: none.
    pub sizes: Vec<OutputSize>,
    /// Whether a [`Batch`](super::Batch) treats files such as `Rock_Color` and `Rock_NormalGL` as one material.
    /// Default: off.
    pub groups_materials: bool,
    /// The argument of [`Self::new`].
    pub(super) export: Export,
    /// The paths that were passed to [`Self::load_texture`].
    pub(super) texture_paths: Vec<PathBuf>,
}

impl Job {
    /// Fails if the combination is invalid for every image: see [`Export::apply`].
    pub fn new(import: Import, settings: Settings, export: &Export) -> Result<Self> {
        Ok(Self {
            import,
            settings: export.apply(settings)?,
            container: export.container,
            sizes: Vec::new(),
            groups_materials: false,
            export: *export,
            texture_paths: Vec::new(),
        })
    }

    /// As [`Import::load_texture`], and protects the file from being overwritten.
    pub fn load_texture(&mut self, path: impl AsRef<Path>) -> Result<Arc<Image>, TaskError> {
        self.texture_paths.push(path.as_ref().to_owned());
        self.import.load_texture(path)
    }

    /// The map and the size of each output of one input.
    pub(super) fn iter_outputs(&self) -> impl Iterator<Item = (Map, Option<OutputSize>)> {
        self.list_sizes().into_iter().flat_map(|size| self.settings.maps.iter().map(move |&map| (map, size)))
    }

    pub(super) fn list_sizes(&self) -> Vec<Option<OutputSize>> {
        match self.sizes.is_empty() {
            true => vec![self.settings.storage.size],
            false => self.sizes.iter().copied().map(Some).collect(),
        }
    }

    /// The pixel count of an input of `input_size`, or that of one map at every size if that is larger.
    pub(super) fn count_pixels(&self, input_size: Size) -> u64 {
        let areas = self.list_sizes().into_iter().flatten().map(|size| size.to_pixels(input_size).area());
        areas.fold(0, u64::saturating_add).max(input_size.area())
    }

    /// The pixel count of the task's input or outputs, from the input's header. It is 0 if that cannot be read.
    pub(super) fn estimate_pixels(&self, task: &FileTask) -> u64 {
        let dimensions = io::read_dimensions(&task.input, &self.import.read);
        let count_layer_pixels = |size| self.count_pixels(size).saturating_mul(1 + task.supplied_textures.len() as u64);
        dimensions.map_or(0, |(size, shape)| count_layer_pixels(size).saturating_mul(shape.layer_count()))
    }

    /// Fails if [`Self::sizes`] is set. `job` names the kind of job that does not support it.
    pub fn require_single_size(&self, job: &'static str) -> Result<()> {
        match self.sizes.len() {
            0 => Ok(()),
            size_count => Err(SettingError::SeveralSizes { job, size_count }.into()),
        }
    }

    /// The files that the job must not overwrite: `inputs`, and the textures that its settings refer to.
    #[doc(hidden)]
    pub fn collect_protected_files(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> ProtectedFiles {
        let mut protected: ProtectedFiles = inputs.into_iter().collect();
        protected.extend(&self.texture_paths);
        protected.extend(self.settings.shaping.blend.iter().filter_map(|blend| blend.path()));
        protected
    }
}
