//! Runs a job on one input file, and writes its outputs.

use std::borrow::Cow;
use std::fs::File;
use std::path::Path;

use super::{
    ConflictAction, Diagnostic, FileTask, GeneratedMaps, Job, LayeredSource, OutputFile, Source, Target, TaskError,
    TaskReport, WriteOutcome,
};
use crate::generator::{Generator, Maps};
use crate::io::{self, Container, FileError, FileErrorKind, Georeference, WriteOptions};
use crate::settings::{Export, Map, Settings, Statistics};
use crate::types::{LayeredTexture, Result};

/// Writes the content of an output to an empty file.
pub(super) type Encode<'a> = &'a dyn Fn(&mut File) -> std::io::Result<()>;
/// Writes an output in place of its [`ConflictAction`], which applies if this is `None`.
pub(super) type Publish<'a> = Option<&'a (dyn Fn(&OutputFile, Encode) -> Result<WriteOutcome, TaskError> + Sync)>;

impl Job {
    /// Loads the task's input, generates its maps and writes them. Each output keeps the layers of a texture array or
    /// a cube map, and the task fails if its container cannot.
    pub fn run(&self, generator: &Generator, task: &FileTask) -> Result<TaskReport, TaskError> {
        self.run_with_publisher(generator, task, None)
    }

    pub(super) fn run_with_publisher(
        &self,
        generator: &Generator,
        task: &FileTask,
        publish: Publish,
    ) -> Result<TaskReport, TaskError> {
        self.run_layers(generator, task, publish, |settings| self.import.load_layers(&task.input, settings))
    }

    /// As [`Self::run`], but `load` supplies the input for the task's settings.
    #[doc(hidden)]
    pub fn run_with_loader(
        &self,
        generator: &Generator,
        task: &FileTask,
        load: impl FnOnce(&Settings) -> Result<Source, TaskError>,
    ) -> Result<TaskReport, TaskError> {
        self.run_layers(generator, task, None, |settings| load(settings).map(LayeredSource::from))
    }

    fn run_layers(
        &self,
        generator: &Generator,
        task: &FileTask,
        publish: Publish,
        load: impl FnOnce(&Settings) -> Result<LayeredSource, TaskError>,
    ) -> Result<TaskReport, TaskError> {
        if task.targets.is_empty() {
            return Ok(task.create_report());
        }
        if let [Target { file: OutputFile { path, on_conflict: ConflictAction::ReplaceInput }, .. }] = &task.targets[..]
            && let Cow::Owned(job) = self.adapt_to_file(path)?
        {
            return job.run_layers(generator, task, publish, load);
        }
        let (mut settings, mut sizes) = (self.settings.clone(), Vec::new());
        (settings.maps, settings.storage.size) = (Vec::new(), task.targets[0].size);
        for target in &task.targets {
            settings.maps.extend((!settings.maps.contains(&target.map)).then_some(target.map));
            sizes.extend((!sizes.contains(&target.size)).then_some(target.size));
        }
        task.supplied_textures.iter().try_for_each(|texture| texture.load_into(&mut settings, &self.import))?;
        let input = load(&settings)?;
        let generated = self.generate_maps(generator, input.view(), &sizes)?;
        drop(input);
        self.write_targets(generated, task, publish)
    }

    /// Writes the task's maps. Existing files are compared first, so that a conflict leaves every output unchanged.
    pub(super) fn write_targets(
        &self,
        GeneratedMaps { shape, maps, report: mut generation }: GeneratedMaps,
        task: &FileTask,
        publish: Publish,
    ) -> Result<TaskReport, TaskError> {
        let mut indices = Vec::from_iter(0..task.targets.len());
        indices.sort_by_cached_key(|&index| !task.targets[index].file.is_retained());
        let mut outcomes = vec![WriteOutcome::Written; indices.len()];
        for index in indices {
            let Target { map, size, file } = &task.targets[index];
            let generated = maps.iter().find(|generated| (generated.map, generated.size) == (*map, *size));
            let generated = generated.expect("every target was generated");
            let (texture, options) = (generated.to_layered_texture(shape), generated.write_options.clone());
            outcomes[index] = self.write_texture(&texture, options, file, publish)?;
        }
        let diagnose_name =
            |target: &Target| Diagnostic::from_output_name(&target.file.path, target.map, self.settings.green);
        generation.diagnostics.extend(task.targets.iter().filter_map(diagnose_name));
        let mut report = TaskReport { generation: Some(generation), ..task.create_report() };
        task.targets.iter().zip(outcomes).for_each(|(target, outcome)| report.add_output(&target.file.path, outcome));
        Ok(report)
    }

    /// Writes one of `maps` atomically. Panics if `maps` does not contain `map`.
    pub fn write_map(&self, maps: &Maps, map: Map, target: &OutputFile) -> Result<WriteOutcome, TaskError> {
        self.write_georeferenced_map(maps, map, target, None)
    }

    /// As [`Self::write_map`]. A TIFF also stores `georeference`, from [`Source::derive_georeference`].
    pub fn write_georeferenced_map(
        &self,
        maps: &Maps,
        map: Map,
        target: &OutputFile,
        georeference: Option<Georeference>,
    ) -> Result<WriteOutcome, TaskError> {
        let texture = maps.get(map).expect("`Settings::maps` does not contain the map to write");
        self.write_texture(&texture.into(), self.create_write_options(maps, map, georeference), target, None)
    }

    fn write_texture(
        &self,
        texture: &LayeredTexture,
        options: WriteOptions,
        target: &OutputFile,
        publish: Publish,
    ) -> Result<WriteOutcome, TaskError> {
        let options = WriteOptions { replace: target.on_conflict.is_replacing(), ..options };
        if let Some(publish) = publish {
            return publish(target, &io::create_checksum_encoder(&target.path, texture, &options, 0)?);
        }
        target.create_parent_directories()?;
        let salt = if target.on_conflict == ConflictAction::ReplaceInput { self.compute_salt() } else { 0 };
        match io::write_with_checksum(&target.path, texture, &options, salt) {
            Ok(()) => Ok(WriteOutcome::Written),
            Err(error @ FileError { kind: FileErrorKind::Exists, .. }) => match target.on_conflict {
                ConflictAction::Keep => Ok(WriteOutcome::Kept),
                _ if io::has_same_bytes(&target.path, texture, &options)? => Ok(WriteOutcome::Unchanged),
                ConflictAction::RequireIdenticalInput => Err(TaskError::InPlaceRequired(error.path)),
                _ => Err(error.into()),
            },
            Err(error) => Err(error.into()),
        }
    }

    /// The job for converting the file at `path` in place, which keeps its container. By default a KTX2 file also keeps
    /// its supercompression and a mobile format, because the GPUs that it is for may lack BC5.
    pub(super) fn adapt_to_file(&self, path: &Path) -> Result<Cow<'_, Self>, TaskError> {
        let container = Container::from_path(path).unwrap_or(self.container);
        let mut export = Export { container, ..self.export };
        if container == Container::Ktx2
            && let Some((mobile_format, is_supercompressed)) = io::read_ktx2_storage(path)
        {
            export = export.inherit_storage(mobile_format, is_supercompressed);
        }
        if container == self.container && export == (Export { container, ..self.export }) {
            return Ok(Cow::Borrowed(self));
        }
        let settings = export.apply(self.settings.clone());
        let settings = settings.map_err(|error| TaskError::Job { input: path.to_owned(), error })?;
        Ok(Cow::Owned(Self { container, settings, export, ..self.clone() }))
    }

    /// A hash of the settings, which salts the checksum of a file that is converted in place. That file then counts as
    /// a source, and a repeated run detects that the conversion was applied.
    pub(super) fn compute_salt(&self) -> u32 {
        let settings = Settings { statistics: Statistics::Sampled, ..self.settings.clone() };
        crc32fast::hash(format!("{:?} {settings:?}", self.import).as_bytes()) | 1
    }
}
