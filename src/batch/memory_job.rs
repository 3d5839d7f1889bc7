//! Runs a job on an input in memory, and returns its maps or the content of its output files.

use std::path::PathBuf;

use super::{
    BatchError, Diagnostic, GeneratedMaps, GenerationReport, InputFile, Job, MemoryInput, Outputs, SourceView,
    TaskError,
};
use crate::generator::{Generator, MapBuffer, MapLayout};
use crate::io::{self, FileErrorKind};
use crate::settings::config::JobConfig;
use crate::settings::{Map, OutputSize, Statistics};
use crate::types::{Error, LayerShape, SettingError};

/// The program's job without its files: it is validated once, and then runs on any number of inputs, from any thread.
///
/// It uses the file system only for a path that an option or an input names.
///
/// ```
/// use normalsmith::batch::{MemoryInput, MemoryJob};
/// use normalsmith::{Generator, JobConfig};
///
/// let config: JobConfig = serde_json::from_str(r#"{ "maps": "normal,ao", "ext": "ktx2" }"#)?;
/// let (job, generator) = (MemoryJob::new(&config)?, Generator::new(&config.to_options())?);
/// let encoded = job.encode(&generator, MemoryInput::from_bytes("wall.pgm", b"P2 3 1 255 0 128 255 "))?;
/// assert_eq!(encoded.files[1].name.to_str(), Some("wall_ao.ktx2"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct MemoryJob {
    job: Job,
    outputs: Outputs,
}

/// The output files of one input.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct EncodedFiles {
    /// The files, in the order of [`GeneratedMaps::maps`].
    pub files: Vec<EncodedFile>,
    /// The details of the generation.
    pub report: GenerationReport,
}

/// One output file.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct EncodedFile {
    /// The path to which the program would write it.
    pub name: PathBuf,
    /// The map that it stores.
    pub map: Map,
    /// The requested size. `None`: the input's.
    pub size: Option<OutputSize>,
    /// The content.
    pub bytes: Vec<u8>,
}

impl From<Job> for MemoryJob {
    /// Output names are the default ones.
    fn from(job: Job) -> Self {
        Self { job, outputs: Outputs::default() }.with_statistics(Statistics::Sampled)
    }
}

impl MemoryJob {
    /// Validates `config`, then loads the files that its options name. Fails if it sets `tileset`, `materials` or
    /// `in-place`, which relate files on disk.
    pub fn new(config: &JobConfig) -> Result<Self, BatchError> {
        Self::with_linked_inputs(config, &[])
    }

    /// As [`Self::new`], but a path that is the name of one of `linked_inputs` refers to that input.
    pub fn with_linked_inputs(config: &JobConfig, linked_inputs: &[MemoryInput]) -> Result<Self, BatchError> {
        let file_options =
            [("tileset", config.tileset), ("materials", config.materials), ("in-place", config.in_place)];
        if let Some((option, _)) = file_options.into_iter().find(|&(_, is_set)| is_set) {
            return Err(Error::from(SettingError::RequiresFiles { option }).into());
        }
        let job = Self { job: Job::with_linked_inputs(config, linked_inputs)?, outputs: Outputs::from_config(config)? };
        Ok(job.with_statistics(Statistics::Sampled))
    }

    /// Selects the texels whose tilt the report measures. Default: [`Statistics::Sampled`].
    #[must_use]
    pub fn with_statistics(mut self, statistics: Statistics) -> Self {
        self.job.settings.statistics = statistics;
        self
    }

    /// Generates each map at each size, in the format in which the job's container stores it.
    pub fn generate<'a>(
        &self,
        generator: &Generator,
        input: impl Into<MemoryInput<'a>>,
    ) -> Result<GeneratedMaps, TaskError> {
        let job = &self.job;
        let sizes = job.list_sizes();
        job.import
            .process_input(generator, input.into(), &job.settings, |input| job.generate_maps(generator, input, &sizes))
    }

    /// Generates the maps, and encodes the files that the program writes for a file of the input's name.
    pub fn encode<'a>(
        &self,
        generator: &Generator,
        input: impl Into<MemoryInput<'a>>,
    ) -> Result<EncodedFiles, TaskError> {
        let input = input.into();
        let file = InputFile { path: input.name().to_owned(), scan_root: None };
        let names = self.derive_names(&file).map_err(|error| TaskError::Job { input: file.path, error })?;
        let GeneratedMaps { shape, maps, mut report } = self.generate(generator, input)?;
        let mut files = Vec::new();
        for (generated, name) in maps.into_iter().zip(names) {
            let encode =
                || io::encode_to_bytes_with_checksum(&generated.to_layered_texture(shape), &generated.write_options, 0);
            let bytes = generator.run_on_pool(encode).map_err(|kind| kind.with_path(&name))?;
            report.diagnostics.extend(Diagnostic::from_output_name(&name, generated.map, self.job.settings.green));
            files.push(EncodedFile { name, map: generated.map, size: generated.size, bytes });
        }
        Ok(EncodedFiles { files, report })
    }

    /// As [`Generator::describe_maps`]. Fails if there are several sizes or layers.
    pub fn describe_maps<'a>(
        &self,
        generator: &Generator,
        input: impl Into<MemoryInput<'a>>,
    ) -> Result<Vec<MapLayout>, TaskError> {
        self.process_single_image(generator, input.into(), |source| {
            generator.describe_maps(source.image, &source.settings)
        })
    }

    /// As [`Generator::generate_into`], but it returns only the maps that have no buffer. Fails if there are several
    /// sizes or layers.
    pub fn generate_into<'a>(
        &self,
        generator: &Generator,
        input: impl Into<MemoryInput<'a>>,
        buffers: &mut [MapBuffer],
    ) -> Result<GeneratedMaps, TaskError> {
        self.process_single_image(generator, input.into(), |source| {
            let mut maps = generator.generate_into(source.image, &source.settings, buffers)?;
            let report = GenerationReport::new(source, &maps);
            maps.textures.retain(|(map, _)| buffers.iter().all(|buffer| buffer.map != *map));
            let maps = self.job.group_by_map(vec![vec![maps]], &self.job.list_sizes(), |_, _| None);
            Ok(GeneratedMaps { shape: LayerShape::default(), maps, report })
        })
    }

    fn process_single_image<T: Send>(
        &self,
        generator: &Generator,
        input: MemoryInput,
        process: impl FnOnce(&SourceView) -> Result<T, Error> + Send,
    ) -> Result<T, TaskError> {
        self.job.import.process_input(generator, input, &self.job.settings, |input| match &input.layers[..] {
            [source] => {
                let result = self.job.require_single_size("output buffers").and_then(|()| process(source));
                result.map_err(|error| source.wrap_error(error))
            }
            layers => Err(FileErrorKind::multiple_images(input.shape).with_path(&layers[0].path).into()),
        })
    }

    fn derive_names(&self, input: &InputFile) -> Result<Vec<PathBuf>, Error> {
        self.outputs.validate_map_count(self.job.settings.maps.len())?;
        self.outputs.validate_size_count(self.job.sizes.len())?;
        self.job.iter_outputs().map(|(map, size)| self.outputs.derive_path(input, map, size, &self.job)).collect()
    }
}
