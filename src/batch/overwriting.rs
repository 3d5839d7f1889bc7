//! Decides what happens to a file that exists at an output path.

use std::path::{Path, PathBuf};

use super::file_identity::{canonicalize_path, is_same_entry, resolve_parent_components};
use super::map_names::is_other_map_name;
use super::{
    ConflictAction, Destination, InputFile, Job, OutputFile, Outputs, OverwritePolicy, ProtectedFiles, TaskError,
};
use crate::io::{self, Container, FileError, FileErrorKind};
use crate::settings::Map;

/// The overwrite policy of one run, with the files that it reads.
pub(super) struct OverwriteRules<'a> {
    job: &'a Job,
    outputs: &'a Outputs,
    inputs: ProtectedFiles,
    linked_files: ProtectedFiles,
}

impl<'a> OverwriteRules<'a> {
    pub fn new(job: &'a Job, outputs: &'a Outputs, inputs: ProtectedFiles) -> Self {
        Self { job, outputs, inputs, linked_files: job.collect_protected_files(std::iter::empty::<&Path>()) }
    }

    /// The output file for `map` of `input` at `path`. `None`: the file exists, and is kept.
    pub fn resolve_target(&self, input: &InputFile, map: Map, path: PathBuf) -> Result<Option<OutputFile>, TaskError> {
        let is_named = matches!(self.outputs.destination, Destination::File(_));
        let action = match self.outputs.overwrite_policy {
            _ if io::is_descriptor(&path) => ConflictAction::Replace,
            OverwritePolicy::Skip => ConflictAction::Keep,
            OverwritePolicy::ReplaceIfNamed if !is_named => ConflictAction::RequireIdentical,
            OverwritePolicy::ReplaceIfNamed | OverwritePolicy::Replace => ConflictAction::Replace,
        };
        let existing_path = resolve_parent_components(&path);
        // A terminal or a socket is often both the standard input and the standard output.
        if !existing_path.exists() || io::is_descriptor(&path) && (path == *"-" || !path.is_file()) {
            return Ok(Some(OutputFile { path, on_conflict: action }));
        }

        let is_own_input = is_same_entry(&existing_path, &input.path) && !self.linked_files.contains(&path);
        let is_generated = || self.job.is_generated(&existing_path, &input.path, map);
        let on_conflict = match action {
            // An `.astc` file has no label to record a conversion in place, which every run would therefore repeat.
            _ if is_own_input && Container::from_path(&path) == Some(Container::Astc) => {
                return if action == ConflictAction::Keep {
                    Ok(None)
                } else {
                    Err(TaskError::WouldOverwriteInput(path))
                };
            }
            _ if is_own_input && io::has_checksum(&existing_path, self.job.adapt_to_file(&path)?.compute_salt()) => {
                return Ok(None);
            }
            _ if is_own_input && self.outputs.in_place => ConflictAction::ReplaceInput,
            ConflictAction::Keep => return Ok(None),
            _ if self.linked_files.contains(&path) => return Err(TaskError::WouldOverwriteInput(path)),
            _ if self.inputs.contains(&path) => match !is_named && !path.is_symlink() && is_generated() {
                true if self.outputs.in_place => ConflictAction::Replace,
                true => ConflictAction::RequireIdenticalInput,
                false if is_own_input => return Err(TaskError::InPlaceRequired(path)),
                false => return Err(TaskError::WouldOverwriteInput(path)),
            },
            _ if is_named => action,
            ConflictAction::Replace if !may_be_source(&existing_path, input, map) => action,
            _ if is_generated() => action,
            _ if may_be_source(&existing_path, input, map) && self.job.is_picture(&existing_path, map) => {
                return Err(TaskError::WouldOverwriteSource(path));
            }
            ConflictAction::Replace => action,
            _ => return Err(FileError { path, kind: FileErrorKind::Exists }.into()),
        };
        Ok(Some(OutputFile { path, on_conflict }))
    }
}

/// Whether a picture at `path` is a source even if this run does not read it: it has the name of a height map, it is
/// behind a link, or a scan of the input's directory would accept it but for the globs.
fn may_be_source(path: &Path, input: &InputFile, map: Map) -> bool {
    let is_below = |root: &PathBuf| canonicalize_path(path).starts_with(canonicalize_path(root));
    let is_other_map = || {
        let target = canonicalize_path(path);
        is_other_map_name(&target.file_stem().unwrap_or_default().to_string_lossy())
    };
    map == Map::Height || (path.is_symlink() || input.scan_root.as_ref().is_some_and(is_below)) && !is_other_map()
}
