//! Converts one model: the options, and the order of the steps.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use super::error::{ModelError, ModelErrorKind, Result};
use super::image_format::ImageFormat;
use super::json::get_elements;
use super::materials::list_sources;
use super::model::Model;
use super::output_files::{OutputFiles, PlannedFile, list_referenced_files};
use super::report::TextureReport;
use super::tasks::{TextureTask, list_tasks};
use super::texture::{TextureProcessor, TextureResult, UASTC};
use super::{layout, rewrite};
use crate::batch::{BatchError, Destination, Job, ProtectedFiles, for_each_file};
use crate::generator::Generator;
use crate::io::{Decoder, FileErrorKind, is_model_path};
use crate::settings::config::{JobConfig, OptionGroup};
use crate::settings::{Compression, Export, Settings, Statistics};
use crate::types::{Container, Error, Green, SettingError};

/// The options of a [`JobConfig`] that select the storage, and apply to a model.
const STORAGE_OPTIONS: [&str; 3] = ["bits", "flip-x", "quality"];

/// The parameters that apply to each model.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ModelJob {
    /// Generates a normal texture from the base color of each material that has none. The options for pictures, such
    /// as the strength and the blur, then apply only to those. Default: off.
    pub generate: bool,
    /// The directories, besides its own, below which a model may refer to files. Default: none.
    pub allowed_directories: Vec<PathBuf>,
    /// Whether a file with a derived name may be replaced. Inputs and the files of other models never are.
    pub overwrite: bool,
    /// Whether the output may be the input. The files that the input refers to are never replaced.
    pub in_place: bool,
    /// Whether to measure the tilt of each normal texture. Default: sampled.
    pub statistics: Statistics,
    /// Whether file names are independent of the files that exist, which the caller then has to protect.
    pub(in crate::batch) has_fixed_names: bool,
    /// The main job with the same options, for a PNG.
    pub(super) base: Job,
    pub(super) export: Export,
    /// The settings of [`Self::base`], without the options for pictures.
    conversion_settings: Settings,
}

/// A converted model in memory, whose files are known to replace nothing that they must not.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ModelPlan {
    /// The input model, and the files that it refers to.
    pub inputs: Vec<PathBuf>,
    /// The output model, and then the files that it refers to, except those that it shares with the input.
    pub files: Vec<PlannedFile>,
    /// The result for each normal texture, and for each base color that [`ModelJob::generate`] selects.
    pub textures: Vec<TextureReport>,
}

impl ModelJob {
    /// Validates `config`, and loads the files that it names. glTF has one convention and two image formats, so the
    /// options for output paths, other maps, the preset, the file format, the swizzle and mipmaps are ignored.
    pub fn from_config(config: &JobConfig) -> Result<Self, BatchError> {
        validate_config(config).map_err(Error::from)?;
        let export = config.to_export();
        let (overwrite, in_place, mut config) = (config.overwrite, config.in_place, config.clone());
        let reset_options = |config: &mut JobConfig, groups: &[OptionGroup], retained_keys: &[&str]| {
            let descriptors = JobConfig::list_descriptors().iter();
            descriptors
                .filter(|descriptor| groups.contains(&descriptor.group) && !retained_keys.contains(&descriptor.key))
                .for_each(|descriptor| descriptor.reset_value(config));
        };
        let ignored_groups = [OptionGroup::Outputs, OptionGroup::Maps, OptionGroup::Storage, OptionGroup::TileSets];
        reset_options(&mut config, &ignored_groups, &STORAGE_OPTIONS);
        let base = Job::from_config(&config)?;
        Export { container: Container::Ktx2, preset: None, swizzle: None, ..export }.apply(base.settings.clone())?;

        reset_options(&mut config, &[OptionGroup::Surface, OptionGroup::Height, OptionGroup::Shaping], &["edge"]);
        Ok(Self {
            generate: false,
            allowed_directories: Vec::new(),
            overwrite,
            in_place,
            statistics: Statistics::Sampled,
            has_fixed_names: false,
            base,
            export,
            conversion_settings: config.to_settings()?,
        })
    }

    /// Converts the model at `input` in memory, on rayon's current thread pool. It writes nothing.
    ///
    /// `output` is a `.gltf` or `.glb` file, which is replaced, or a directory, in which the input's name is used.
    pub fn plan(
        &self,
        generator: &Generator,
        input: impl AsRef<Path>,
        output: impl AsRef<Path>,
    ) -> Result<ModelPlan, ModelError> {
        let input = input.as_ref();
        let (output, is_named) = match Destination::from_path(output.as_ref().to_owned()) {
            Destination::Directory(directory) => (directory.join(input.file_name().unwrap_or_default()), false),
            _ => (output.as_ref().to_owned(), true),
        };
        let mut model = Model::read(input, &self.allowed_directories)?;
        if !is_model_path(&output) {
            return Err(ModelErrorKind::UnknownOutputExtension.with_path(&output));
        }
        let inputs = [vec![input.to_owned()], list_referenced_files(input, &model.document)].concat();
        let protected_files = self.base.collect_protected_files(&inputs);
        let is_in_place = ProtectedFiles::from_iter([input]).contains(&output);
        match is_in_place {
            true if !self.in_place => return Err(ModelErrorKind::InPlaceRequired.with_path(&output)),
            false if protected_files.contains(&output) => {
                return Err(ModelErrorKind::WouldOverwriteInput.with_path(&output));
            }
            _ => {}
        }

        let tasks = list_tasks(&model, self.generate);
        let salt = if is_in_place { self.compute_salt() } else { 0 };
        let results = self.validate_images(&model).and_then(|()| self.run_tasks(generator, &model, &tasks, salt));
        let results = results.map_err(|kind| kind.with_path(input))?;
        let textures = results.iter().map(|result| result.report.clone()).collect();
        let new_images = rewrite::apply_results(&mut model, tasks.iter().zip(results).collect());

        let mut output_files = OutputFiles::new(input, &output, protected_files, self.overwrite);
        output_files.has_fixed_names = self.has_fixed_names;
        let bytes = layout::encode_model(model, new_images, &output, &mut output_files)?;
        let mut files = output_files.files;
        files.insert(0, PlannedFile::new(output, bytes, is_named || is_in_place || self.overwrite)?);
        Ok(ModelPlan { inputs, files, textures })
    }

    /// Fails if an image is missing, or if a texture refers to a file that is no image. An image at a URL is not read.
    fn validate_images(&self, model: &Model) -> Result<()> {
        let sources: Vec<_> = get_elements(&model.document["textures"]).iter().flat_map(list_sources).collect();
        for image in 0..model.count_elements("images") {
            let bytes = match model.read_image(image) {
                Err(ModelErrorKind::Url { .. }) => continue,
                result => result?,
            };
            if ImageFormat::detect(&bytes).is_none()
                && sources.iter().any(|source| source.1 == image)
                && let Err(cause @ FileErrorKind::UnknownFormat) =
                    Decoder::new(Cursor::new(&*bytes), &self.base.import.read)
            {
                return Err(model.wrap_image_error(image, cause));
            }
        }
        Ok(())
    }

    fn run_tasks(
        &self,
        generator: &Generator,
        model: &Model,
        tasks: &[TextureTask],
        salt: u32,
    ) -> Result<Vec<TextureResult>> {
        let inputs = tasks.iter().map(|task| (task, model.select_image(&task.sources, &self.base.import.read)));
        let mut results = Vec::new();
        for_each_file(
            inputs,
            |(_, (_, size))| self.export.size.map_or(0, |output| output.to_pixels(*size).area()).max(size.area()),
            |(task, (image, _))| TextureProcessor { job: self, generator, model, task, image, salt }.run_task(),
            |result| results.push(result),
        );
        results.into_iter().collect()
    }

    /// The settings for a base color, or else for an existing normal texture.
    pub(super) fn select_settings(&self, is_base_color: bool) -> Settings {
        let settings = if self.generate && !is_base_color { &self.conversion_settings } else { &self.base.settings };
        Settings { statistics: self.statistics, ..settings.clone() }
    }

    pub(super) fn requests_uastc(&self) -> bool {
        self.export.compression == Some(UASTC)
    }

    /// A hash of the options, which salts the checksum of the images that are converted in place. A repeated run thereby
    /// detects that the conversion was applied.
    pub(super) fn compute_salt(&self) -> u32 {
        let text = format!("{} {:?} {}", self.base.compute_salt(), self.export, self.generate);
        crc32fast::hash(text.as_bytes()) | 1
    }
}

impl ModelPlan {
    /// Writes the files that have changed, each atomically, and the model last. After an error, it removes the files
    /// that it created.
    pub fn write(&self) -> Result<(), ModelError> {
        let mut created_paths = Vec::new();
        for planned in self.files.iter().rev().filter(|planned| !planned.is_unchanged) {
            let is_new = !planned.file.path.exists();
            planned.write().inspect_err(|_| created_paths.iter().for_each(|path| _ = fs::remove_file(path)))?;
            created_paths.extend(is_new.then_some(&planned.file.path));
        }
        Ok(())
    }
}

fn validate_config(config: &JobConfig) -> Result<(), SettingError> {
    let reject_value = |option, expected| {
        let text = JobConfig::find_descriptor(option).ok().and_then(|descriptor| descriptor.format_value(config));
        Err(SettingError::InvalidSyntax { option, text: text.unwrap_or_default().display().to_string(), expected })
    };
    match (config.green, config.compress, config.size.len()) {
        (Some(Green::Down), ..) => reject_value("green", "up, which glTF requires (input-green describes the input)"),
        (_, Some(compression), _) if ![Compression::None, UASTC].contains(&compression) => {
            reject_value("compress", "none or uastc, which are the formats of glTF")
        }
        (.., size_count @ 2..) => Err(SettingError::SeveralSizes { job: "a model", size_count }),
        _ => Ok(()),
    }
}
