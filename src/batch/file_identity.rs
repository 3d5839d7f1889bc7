//! Determines whether two paths refer to the same file.

use std::collections::HashSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

#[cfg(not(target_arch = "wasm32"))]
pub(super) use file_id::{FileId, get_file_id};

use super::TaskError;

/// WebAssembly has no file system, so no path has an ID.
#[cfg(target_arch = "wasm32")]
pub(super) type FileId = u64;

#[cfg(target_arch = "wasm32")]
pub(super) fn get_file_id(_path: impl AsRef<Path>) -> std::io::Result<FileId> {
    Err(std::io::ErrorKind::Unsupported.into())
}

/// The files that a job must not overwrite through any path or link.
#[derive(Debug, Clone, Default)]
pub struct ProtectedFiles(HashSet<FileId>);

impl ProtectedFiles {
    /// Fails if `output` is a protected file.
    pub fn validate_output(&self, output: &Path) -> Result<(), TaskError> {
        if self.contains(output) { Err(TaskError::WouldOverwriteInput(output.to_owned())) } else { Ok(()) }
    }

    /// Whether `output` refers to a protected file.
    pub fn contains(&self, output: &Path) -> bool {
        output != "-" && get_file_id(resolve_parent_components(output)).is_ok_and(|id| self.0.contains(&id))
    }
}

impl<P: AsRef<Path>> Extend<P> for ProtectedFiles {
    fn extend<I: IntoIterator<Item = P>>(&mut self, paths: I) {
        // The standard input may be redirected from a file.
        let get_id = |path: &Path| get_file_id(if path == "-" { Path::new("/dev/stdin") } else { path }).ok();
        self.0.extend(paths.into_iter().filter_map(|path| get_id(path.as_ref())));
    }
}

impl<P: AsRef<Path>> FromIterator<P> for ProtectedFiles {
    fn from_iter<I: IntoIterator<Item = P>>(paths: I) -> Self {
        let mut protected = Self::default();
        protected.extend(paths);
        protected
    }
}

/// The canonical path of the file that a write to `path` would create or replace. The file need not exist.
pub(super) fn canonicalize_path(path: &Path) -> PathBuf {
    let target = crate::io::resolve_symlinks(path).unwrap_or_else(|_| path.to_owned());
    let existing_ancestor = target.ancestors().find_map(|ancestor| Some((fs::canonicalize(ancestor).ok()?, ancestor)));
    let Some((mut canonical_path, ancestor)) = existing_ancestor else { return target };
    for component in target.components().skip(ancestor.components().count()) {
        match component {
            Component::ParentDir => {
                canonical_path = fs::canonicalize(&canonical_path).unwrap_or(canonical_path);
                canonical_path.pop();
            }
            name => canonical_path.push(name),
        }
    }
    canonical_path
}

/// As [`canonicalize_path`], and accepts the empty path as the current directory.
pub(super) fn canonicalize_directory(directory: &Path) -> PathBuf {
    canonicalize_path(&Path::new(".").join(directory))
}

/// Removes `..` components. The OS cannot resolve `new/../a.png` to an existing `a.png` until `new` is created.
pub(super) fn resolve_parent_components(path: &Path) -> PathBuf {
    let has_parent_component = path.components().any(|component| component == Component::ParentDir);
    if has_parent_component { canonicalize_path(path) } else { path.to_owned() }
}

/// Whether two paths are the same existing directory entry. A link to a file is another entry than that file.
pub(super) fn is_same_entry(first: &Path, second: &Path) -> bool {
    let fold_name = |path: &Path| path.file_name().map(|name| fold_case(name.as_ref()));
    let identify_entry = |path: &Path| {
        let directory_id = get_file_id(Path::new(".").join(path.parent()?)).ok()?;
        Some((directory_id, get_file_id(path).ok()?, path.is_symlink()))
    };
    fold_name(first) == fold_name(second) && identify_entry(first).is_some_and(|id| Some(id) == identify_entry(second))
}

/// A key that is equal for canonical paths that a case-insensitive file system treats as equal.
pub(super) fn fold_case(canonical_path: &Path) -> String {
    canonical_path.to_string_lossy().to_lowercase()
}

/// Whether two canonical paths with equal [`fold_case`] keys are the same file. If they differ in case, it creates a
/// temporary file to test whether the file system is case-insensitive.
pub(super) fn is_same_file(first: &Path, second: &Path) -> bool {
    let is_case_insensitive = |directory: &Path| {
        let probe = tempfile::Builder::new().prefix(".normalsmith-").tempfile_in(directory).ok()?;
        Some(directory.join(probe.path().file_name()?.to_ascii_uppercase()).exists())
    };
    first == second
        || first.ancestors().skip(1).find(|ancestor| ancestor.is_dir()).and_then(is_case_insensitive).unwrap_or(true)
}
