//! What a build reports while it runs, and when it ends.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::BuildError;
use crate::batch::gltf::TextureReport;
use crate::batch::{SkipReason, TaskError, TaskReport};

/// A step of a build.
#[derive(Debug)]
#[non_exhaustive]
pub enum BuildEvent<'a> {
    /// Another build has locked the output directory, and this one waits for it.
    Waiting,
    /// Some lines of this manifest are not records, and are ignored.
    CorruptManifest(&'a Path),
    /// The rule at this line of the project file matches no file.
    UnmatchedRule(usize),
    /// This many inputs are stale, and will be built.
    Started(usize),
    /// The result for one scanned file.
    Input(&'a Path, Outcome),
    /// No input gives this output any longer, and it is kept.
    Orphan(&'a Path),
    /// The result of removing such an output.
    Pruned(&'a Path, Result<(), TaskError>),
}

/// The result for one scanned file.
#[derive(Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// Its outputs were generated. A model also has a report for each normal texture.
    Built(Box<TaskReport>, Vec<TextureReport>),
    /// These outputs are up to date.
    Unchanged(Vec<PathBuf>),
    /// These outputs are out of date, and the build only checks.
    Stale(Vec<PathBuf>, StaleReason),
    /// It has no outputs.
    Skipped(SkipReason),
    /// It cannot be built. Several inputs may share the error.
    Failed(Arc<BuildError>),
}

impl Outcome {
    /// The `status` in JSON.
    pub const fn name(&self) -> &'static str {
        match self {
            Self::Built(..) => "built",
            Self::Unchanged(_) => "unchanged",
            Self::Stale(..) => "stale",
            Self::Skipped(_) => "skipped",
            Self::Failed(_) => "failed",
        }
    }
}

/// Why an input's outputs are out of date. `Display` writes a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum StaleReason {
    /// The manifest has no record of it.
    NotBuilt,
    /// The input, or a file that belongs to it, has other content.
    InputChanged,
    /// Another version of the program built it.
    ProgramChanged,
    /// An option has another value, or a file that an option names has other content.
    SettingsChanged,
    /// An output is missing or has other content.
    OutputChanged,
}

impl fmt::Display for StaleReason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::NotBuilt => "the manifest has no record of it",
            Self::InputChanged => "its content has changed",
            Self::ProgramChanged => "another version of normalsmith built it",
            Self::SettingsChanged => "its options, or a file that they name, have changed",
            Self::OutputChanged => "an output is missing or was edited",
        })
    }
}

/// The totals of a build, and the files that it depends on.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BuildSummary {
    /// The count of [`Outcome::Built`].
    pub built_count: usize,
    /// The count of [`Outcome::Unchanged`].
    pub unchanged_count: usize,
    /// The count of [`Outcome::Stale`].
    pub stale_count: usize,
    /// The count of [`Outcome::Skipped`].
    pub skipped_count: usize,
    /// The count of [`Outcome::Failed`], and of orphans that could not be removed.
    pub failed_count: usize,
    /// The count of [`BuildEvent::Orphan`].
    pub orphan_count: usize,
    /// The count of removed orphans.
    pub pruned_count: usize,
    /// The project file, the inputs, their sidecars, and the files that options name.
    pub inputs: Vec<PathBuf>,
    /// The scanned directories, in which a new file may be an input.
    pub directories: BTreeSet<PathBuf>,
    /// The outputs that are up to date.
    pub outputs: Vec<PathBuf>,
}

impl BuildSummary {
    pub(super) fn count_event(&mut self, event: &BuildEvent) {
        *match event {
            BuildEvent::Input(_, Outcome::Built(..)) => &mut self.built_count,
            BuildEvent::Input(_, Outcome::Unchanged(_)) => &mut self.unchanged_count,
            BuildEvent::Input(_, Outcome::Stale(..)) => &mut self.stale_count,
            BuildEvent::Input(_, Outcome::Skipped(_)) => &mut self.skipped_count,
            BuildEvent::Input(_, Outcome::Failed(_)) | BuildEvent::Pruned(_, Err(_)) => &mut self.failed_count,
            BuildEvent::Orphan(_) => &mut self.orphan_count,
            BuildEvent::Pruned(_, Ok(())) => &mut self.pruned_count,
            _ => return,
        } += 1;
    }
}
