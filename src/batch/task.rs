//! The outputs that are planned for one input file, and the result of writing them.

use std::path::{Path, PathBuf};

use super::{GenerationReport, OutputFile, SkipReason, SuppliedTexture};
use crate::settings::{Map, OutputSize};

/// One output of a [`FileTask`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Target {
    /// The map to write.
    pub map: Map,
    /// Its size. `None`: the input's.
    pub size: Option<OutputSize>,
    /// The file that receives it.
    pub file: OutputFile,
}

/// One input, and the outputs to generate from it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileTask {
    /// The input's path.
    pub input: PathBuf,
    /// The outputs to write.
    pub targets: Vec<Target>,
    /// The outputs that are skipped because they exist.
    pub skipped_outputs: Vec<PathBuf>,
    /// Why maps are omitted in favour of another input, if any are.
    pub skip_reason: Option<SkipReason>,
    /// The other files of the input's material that the targets read.
    pub supplied_textures: Vec<SuppliedTexture>,
}

impl FileTask {
    /// The report before any target is written.
    pub(super) fn create_report(&self) -> TaskReport {
        let (skipped_outputs, skip_reason) = (self.skipped_outputs.clone(), self.skip_reason.clone());
        TaskReport { skipped_outputs, skip_reason, ..TaskReport::default() }
    }

    /// The paths of the targets.
    pub fn list_outputs(&self) -> Vec<PathBuf> {
        self.targets.iter().map(|target| target.file.path.clone()).collect()
    }
}

/// The result of writing one map.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum WriteOutcome {
    /// The file was created or replaced.
    Written,
    /// The file already had the result's bytes.
    Unchanged,
    /// The file exists, and the action is [`ConflictAction::Keep`](super::ConflictAction::Keep).
    Kept,
}

/// The result of a successful [`FileTask`].
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct TaskReport {
    /// The files that hold the results.
    pub outputs: Vec<PathBuf>,
    /// Those of [`Self::outputs`] that already had the result's bytes, and were not written.
    pub unchanged_outputs: Vec<PathBuf>,
    /// See [`FileTask::skip_reason`].
    pub skip_reason: Option<SkipReason>,
    /// The outputs that were skipped because they existed.
    pub skipped_outputs: Vec<PathBuf>,
    /// The details of the generation. `None` if every output was skipped.
    pub generation: Option<GenerationReport>,
}

impl TaskReport {
    pub(super) fn add_output(&mut self, path: &Path, outcome: WriteOutcome) {
        let paths = if outcome == WriteOutcome::Kept { &mut self.skipped_outputs } else { &mut self.outputs };
        paths.push(path.to_owned());
        self.unchanged_outputs.extend((outcome == WriteOutcome::Unchanged).then(|| path.to_owned()));
    }
}
