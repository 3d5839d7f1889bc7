//! Repeats a build whenever one of its files changes.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use normalsmith::batch::project::{BuildSummary, Project};
use normalsmith::io::{is_model_path, is_readable_extension};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::cli::console::Console;
use crate::cli::hints::format_error;

/// A build starts once no file has changed for this long, so that a save is complete.
const DEBOUNCE_TIME: Duration = Duration::from_millis(100);
/// The longest delay, so that a file that is written continuously does not prevent builds.
const MAX_DELAY: Duration = Duration::from_secs(2);
/// The extensions of sidecars and model buffers, which become inputs when they appear.
const COMPANION_EXTENSIONS: [&str; 4] = ["prj", "msk", "xml", "bin"];

struct ProjectWatcher {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    /// Canonical, as are the paths of events.
    directories: BTreeSet<PathBuf>,
    output_directory: Option<PathBuf>,
    input_names: HashSet<OsString>,
}

/// Also accepts the empty path, as the current directory.
fn canonicalize_directory(directory: &Path) -> Option<PathBuf> {
    Path::new(".").join(directory).canonicalize().ok()
}

/// The errors of `read_project` and `build` are printed, and do not end the loop.
pub fn rebuild_on_change(
    project_path: &Path,
    console: &mut Console,
    read_project: impl Fn() -> Result<Project>,
    build: impl Fn(&Project, &mut Console) -> Result<BuildSummary>,
) -> Result<()> {
    let (sender, events) = mpsc::channel();
    let (watcher, directories) = (notify::recommended_watcher(sender)?, BTreeSet::new());
    let mut watcher =
        ProjectWatcher { watcher, events, directories, output_directory: None, input_names: HashSet::new() };
    watcher.watch_files(&[project_path.to_owned()])?;
    loop {
        let result = read_project().and_then(|project| {
            // Before the build, so that a change during it causes another.
            watcher.watch_directories(project.list_directories())?;
            let summary = build(&project, console);
            watcher.output_directory = canonicalize_directory(&project.get_output_directory());
            watcher.watch_files(&summary?.inputs)
        });
        result.unwrap_or_else(|error| console.print_error(format_error(error.as_ref())));
        console.print_message("watching for changes; press Ctrl-C to stop");
        watcher.wait_for_change()?;
    }
}

impl ProjectWatcher {
    /// A directory is watched again each time, because one that was replaced has lost its watch.
    fn watch_directories(&mut self, directories: BTreeSet<PathBuf>) -> Result<()> {
        for directory in directories.iter().filter_map(|directory| canonicalize_directory(directory)) {
            let result = self.watcher.watch(&directory, RecursiveMode::NonRecursive);
            if directory.is_dir() {
                result.with_context(|| format!("{}: cannot watch this directory", directory.display()))?;
            }
            self.directories.insert(directory);
        }
        Ok(())
    }

    /// Watches the directories of the files and of their link targets, because editors save by replacing a file.
    fn watch_files(&mut self, paths: &[PathBuf]) -> Result<()> {
        let targets =
            Vec::from_iter(paths.iter().filter(|path| path.is_symlink()).filter_map(|path| path.canonicalize().ok()));
        let paths = paths.iter().chain(&targets);
        self.input_names.extend(paths.clone().filter_map(|path| Some(path.file_name()?.to_owned())));
        self.watch_directories(paths.filter_map(|path| Some(path.parent()?.to_owned())).collect())
    }

    fn is_relevant_path(&self, path: &Path) -> bool {
        let (name, extension) =
            (path.file_name().unwrap_or_default(), path.extension().unwrap_or_default().to_string_lossy());
        let may_be_input = is_readable_extension(&extension)
            || is_model_path(path)
            || COMPANION_EXTENSIONS.contains(&&*extension.to_lowercase());
        let is_scanned = !name.as_encoded_bytes().starts_with(b".")
            && (may_be_input || path.is_dir() || self.directories.contains(path));
        let is_output = self.output_directory.as_ref().is_some_and(|directory| path.starts_with(directory));
        (is_scanned || self.input_names.contains(name)) && !is_output
    }

    fn wait_for_change(&self) -> Result<()> {
        // After an error, events may have been lost.
        while let Ok(event) = self.events.recv()?
            && !event.need_rescan()
            && (event.kind.is_access() || !event.paths.iter().any(|path| self.is_relevant_path(path)))
        {}
        let deadline = Instant::now() + MAX_DELAY;
        while Instant::now() < deadline && self.events.recv_timeout(DEBOUNCE_TIME).is_ok() {}
        Ok(())
    }
}
