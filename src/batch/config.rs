//! Converts a [`JobConfig`] to the types that read and write files.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{BatchError, Destination, Import, InputFile, Job, MemoryInput, Outputs, OverwritePolicy, TaskError};
use crate::io::ReadOptions;
use crate::settings::config::{JobConfig, NumberOrPath};
use crate::settings::{Albedo, ChannelSource, HeightLayer, Map, Metallic, RoughnessBase};
use crate::types::Result;

impl Import {
    /// The decoding options. A GeoTIFF's scale applies unless `config` has an explicit strength.
    pub fn from_config(config: &JobConfig) -> Self {
        let read = ReadOptions {
            max_pixels: config.max_pixels,
            auto_orient: !config.no_auto_orient,
            raw_size: config.raw_size,
            raw_type: config.raw_type,
            raw_big_endian: config.raw_big_endian,
            ..ReadOptions::default()
        };
        Self { read, use_true_scale: config.get_explicit_strength().is_none() }
    }
}

impl Outputs {
    /// The output options. Fails if `name` is not a valid pattern.
    pub fn from_config(config: &JobConfig) -> Result<Self> {
        let overwrite_policy = match (config.overwrite, config.skip_existing) {
            (true, _) => OverwritePolicy::Replace,
            (_, true) => OverwritePolicy::Skip,
            _ => OverwritePolicy::ReplaceIfNamed,
        };
        let destination = config.output.clone().map_or(Destination::Beside, Destination::from_path);
        Ok(Self {
            destination,
            name: config.name.parse()?,
            base: config.base.clone(),
            overwrite_policy,
            in_place: config.in_place,
        })
    }

    /// The path of each map and size that `config` derives from `input`. Fails if `config` is invalid for every image.
    pub fn list_paths(config: &JobConfig, input: &Path) -> Result<Vec<PathBuf>> {
        let (job, outputs) = (Job::without_linked_files(config)?, Self::from_config(config)?);
        outputs.validate_map_count(job.settings.maps.len())?;
        outputs.validate_size_count(job.sizes.len())?;
        let input = InputFile { path: input.to_owned(), scan_root: None };
        job.iter_outputs().map(|(map, size)| outputs.derive_path(&input, map, size, &job)).collect()
    }
}

impl Job {
    /// Validates `config`, then loads the files that its options name. An output file's extension overrides `ext`.
    pub fn from_config(config: &JobConfig) -> Result<Self, BatchError> {
        Self::with_linked_inputs(config, &[])
    }

    /// As [`Self::from_config`], but a path that is the name of one of `linked_inputs` refers to that input.
    pub fn with_linked_inputs(config: &JobConfig, linked_inputs: &[MemoryInput]) -> Result<Self, BatchError> {
        let mut job = Self::without_linked_files(config)?;
        let find_input = |path: &Path| {
            let input = linked_inputs.iter().find(|input| input.name() == path);
            input.cloned().unwrap_or_else(|| MemoryInput::from_path(path))
        };
        let mut load_texture = |path: &Path| {
            job.texture_paths.push(path.to_owned());
            job.import.decode_texture(find_input(path))
        };
        if let Some(path) = &config.height_layer {
            job.settings.shaping.height_layer = Some(HeightLayer::new(load_texture(path)?)?);
        }
        if let Some(path) = &config.blend {
            let blend = job.import.decode_blend(find_input(path), config.to_blend_input())?;
            job.settings.shaping.blend.insert(blend).repeat = config.blend_repeat;
        }
        if let NumberOrPath::Path(path) = &config.roughness_base
            && config.uses_map(Map::Roughness)
        {
            job.settings.roughness.base = RoughnessBase::Texture(load_texture(path)?);
        }
        if let NumberOrPath::Path(path) = &config.metallic
            && config.uses_map(Map::Metallic)
        {
            job.settings.metallic = Metallic::Texture(load_texture(path)?);
        }
        // Several channels often come from one file, which is decoded once.
        let mut images = HashMap::new();
        for (index, channel) in config.pack.iter().enumerate() {
            job.settings.pack[index] = channel.convert_texture(|path, channel| {
                let image = match images.entry(path.clone()) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => entry.insert(load_texture(path)?),
                };
                Ok::<_, TaskError>(ChannelSource::Texture(Arc::clone(image), channel))
            })?;
        }
        job.settings.check()?;
        if let Some(path) = &config.albedo {
            job.settings.lighting.albedo = Some(Albedo::new(load_texture(path)?, config.alpha)?);
        }
        Ok(job)
    }

    /// As [`Self::from_config`], but it loads no file. The job can plan outputs, but not generate them.
    pub(super) fn without_linked_files(config: &JobConfig) -> Result<Self> {
        let mut config = config.clone();
        config.ext = Outputs::from_config(&config)?.destination.select_container(config.ext)?;
        let mut job = Self::new(Import::from_config(&config), config.to_settings()?, &config.to_export())?;
        job.groups_materials = config.materials;
        if config.size.len() > 1 {
            job.sizes.clone_from(&config.size);
        }
        if config.tileset {
            job.require_single_size("a tile set")?;
        }
        Ok(job)
    }
}
