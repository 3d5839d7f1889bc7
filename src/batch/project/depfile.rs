//! Tells Make and Ninja when a build has to run again.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{MAIN_SEPARATOR, Path};

use super::BuildSummary;
use crate::batch::{ConflictAction, OutputFile};
use crate::io::{FileError, write_atomically};

/// Replaces a path that the syntax cannot hold. It never exists, so the build always runs.
const MISSING_PREREQUISITE: &str = "normalsmith-always-run";

/// `None` if Make or Ninja could read a character of `path` as syntax, even with an escape.
fn escape_path(path: &Path) -> Option<String> {
    let text = path.to_str()?.replace(MAIN_SEPARATOR, "/");
    let is_plain = |character: char| {
        character.is_alphanumeric() || "/_.,+@- #$()".contains(character) || cfg!(windows) && character == ':'
    };
    // Make reads `a(b)` as a member of an archive.
    let is_valid = text.chars().all(is_plain) && !text.ends_with([')', ' ']);
    let escaped = text.replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$");
    is_valid.then(|| if escaped.is_empty() { ".".to_owned() } else { escaped })
}

impl BuildSummary {
    /// Writes a Makefile rule to `path`, whose prerequisites are the inputs, their directories and the outputs.
    ///
    /// The target is `path` with the extension `stamp`. That file is written last, and only if no input failed.
    pub fn write_depfile(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let (path, stamp_path) = (path.as_ref(), path.as_ref().with_extension("stamp"));
        let escape = |path: &Path| escape_path(path).unwrap_or_else(|| MISSING_PREREQUISITE.to_owned());
        let paths = self.inputs.iter().chain(&self.directories).chain(&self.outputs);
        let prerequisites = BTreeSet::from_iter(paths.map(|path| escape(path)));
        let mut text = format!("{}:", escape(&stamp_path));
        prerequisites.iter().for_each(|prerequisite| text.extend([" \\\n  ", prerequisite]));
        // An empty rule lets Make continue when the file has been deleted.
        prerequisites.iter().for_each(|prerequisite| text.extend(["\n", prerequisite, ":"]));
        text.push('\n');

        OutputFile { path: path.to_owned(), on_conflict: ConflictAction::Replace }.create_parent_directories()?;
        if !fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes()) {
            write_atomically(path, true, |file| file.write_all(text.as_bytes()))?;
        }
        let update_stamp = || match self.failed_count {
            // Creating the file changes its directory, which may be a prerequisite.
            0 => fs::File::options()
                .append(true)
                .create(true)
                .open(&stamp_path)?
                .set_modified(std::time::SystemTime::now()),
            _ if stamp_path.exists() => fs::remove_file(&stamp_path),
            _ => Ok(()),
        };
        update_stamp()
            .map_err(|error| FileError { path: stamp_path.clone(), kind: crate::io::FileErrorKind::Write(error) })
    }
}
