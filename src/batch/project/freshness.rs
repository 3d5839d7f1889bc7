//! Decides whether a unit's outputs are up to date.

use std::path::{Path, PathBuf};

use super::StaleReason;
use super::hashes::{Digest, HashCache};
use super::keys::{create_key, is_contained, resolve_key};
use super::manifest::{Fingerprint, Manifest, Record};
use super::plan::{Plan, Unit, Work};
use super::project_file::{FileOptions, is_global_option};
use crate::batch::gltf::list_readable_files;
use crate::io::{FileError, Sidecars};
use crate::settings::config::JobConfig;

/// The hashes of a plan's files and settings.
pub(super) struct Fingerprints<'a> {
    pub plan: &'a Plan,
    pub hashes: &'a HashCache,
    /// For each group, its options as text.
    descriptions: Vec<String>,
    /// For each group, the files that its options name.
    pub linked_files: Vec<Vec<PathBuf>>,
}

/// The options that affect the outputs, with paths relative to `root`.
fn describe_options(options: &FileOptions, root: &Path) -> String {
    let mut config = options.config.clone();
    JobConfig::list_descriptors()
        .iter()
        .filter(|descriptor| is_global_option(descriptor))
        .for_each(|descriptor| descriptor.reset_value(&mut config));
    config.iter_paths_mut().for_each(|path| *path = create_key(root, path).into());
    let arguments = config.to_arguments().into_iter().map(|argument| argument.to_string_lossy().into_owned());
    let directories = options.allowed_directories.iter().map(|directory| create_key(root, directory));
    Vec::from_iter(arguments.chain([options.generate.to_string()]).chain(directories)).join("\0")
}

/// `path` and the sidecar files that it has.
pub(super) fn add_sidecars(path: &Path) -> impl Iterator<Item = PathBuf> {
    [path.to_owned()].into_iter().chain(Sidecars::new(path).list_existing())
}

/// The files that a model refers to: from a record of the same content if there is one, which spares reading it.
pub(super) fn list_model_files(
    path: &Path,
    options: &FileOptions,
    root: &Path,
    manifest: &Manifest,
    hashes: &HashCache,
) -> Vec<PathBuf> {
    let key = create_key(root, path);
    let mut recorded_inputs =
        manifest.get_records(&key).iter().filter_map(|record| Some(&record.from.as_ref()?.inputs));
    let directory = path.parent().map(|directory| create_key(root, directory)).unwrap_or_default();
    // Whether a file outside the model's directory is readable depends on the options.
    let is_local = |other: &String| {
        Path::new(other).strip_prefix(&directory).is_ok_and(|name| is_contained(&name.to_string_lossy()))
    };
    match recorded_inputs.find(|inputs| inputs.get(&key).copied() == hashes.hash_file(path).ok()) {
        Some(inputs) if options.allowed_directories.is_empty() && inputs.keys().all(is_local) => {
            inputs.keys().filter(|other| **other != key).map(|other| resolve_key(root, other)).collect()
        }
        _ => list_readable_files(path, &options.allowed_directories),
    }
}

impl<'a> Fingerprints<'a> {
    pub fn new(plan: &'a Plan, hashes: &'a HashCache) -> Self {
        let descriptions = plan.groups.iter().map(|group| describe_options(&group.options, &plan.root)).collect();
        let linked_files = plan.groups.iter().map(|group| group.options.config.list_linked_files()).collect();
        Self { plan, hashes, descriptions, linked_files }
    }

    /// The hash of a group's options, and of the current contents of the files that they name.
    pub fn hash_settings(&self, group_index: usize) -> Result<Digest, FileError> {
        let mut text = self.descriptions[group_index].clone();
        for path in self.linked_files[group_index].iter().flat_map(|path| add_sidecars(path)) {
            text += &String::from(self.hashes.hash_file(&path)?);
        }
        Ok(Digest::from_bytes(text.as_bytes()))
    }

    /// The unit's fingerprint, from the current contents of its files.
    pub fn compute(&self, unit: &Unit) -> Result<Fingerprint, FileError> {
        let paths = unit.list_inputs().into_iter().flat_map(|path| add_sidecars(path));
        let inputs = paths.map(|path| Ok((create_key(&self.plan.root, &path), self.hashes.hash_file(&path)?)));
        let (program, settings) = (env!("CARGO_PKG_VERSION").to_owned(), self.hash_settings(unit.group_index)?);
        Ok(Fingerprint { program, settings, inputs: inputs.collect::<Result<_, FileError>>()? })
    }

    /// The record that shows the unit to be up to date.
    pub fn find_current_record<'b>(&self, unit: &Unit, manifest: &'b Manifest) -> Result<&'b Record, StaleReason> {
        let records = manifest.get_records(&unit.key).iter();
        let mut records = records.filter_map(|record| Some((record, record.from.as_ref()?))).peekable();
        records.peek().ok_or(StaleReason::NotBuilt)?;
        let (current, mut reason) = (self.compute(unit).or(Err(StaleReason::InputChanged))?, StaleReason::NotBuilt);
        for (record, recorded) in records {
            reason = match () {
                () if recorded.inputs != current.inputs => StaleReason::InputChanged,
                () if recorded.program != current.program => StaleReason::ProgramChanged,
                () if recorded.settings != current.settings => StaleReason::SettingsChanged,
                () if !self.has_outputs(unit, record) => StaleReason::OutputChanged,
                () => return Ok(record),
            };
        }
        Err(reason)
    }

    /// Whether the record has exactly the unit's outputs, with their current contents.
    fn has_outputs(&self, unit: &Unit, record: &Record) -> bool {
        let directory = &self.plan.output_directory;
        let is_intact = |key: &str, path: &Path| {
            record.outputs.get(key).is_some_and(|&digest| self.hashes.hash_file(path).ok() == Some(digest))
        };
        let outputs = Vec::from_iter(unit.list_tasks().into_iter().flat_map(|(_, outputs)| outputs));
        outputs.iter().all(|path| is_intact(&create_key(directory, path), path))
            && match unit.work {
                Work::Model { .. } => {
                    record.outputs.keys().all(|key| is_contained(key) && is_intact(key, &resolve_key(directory, key)))
                }
                _ => record.outputs.len() == outputs.len(),
            }
    }
}
