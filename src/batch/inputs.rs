//! Finds the input files.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};
use walkdir::WalkDir;

use super::SkipReason;
use super::file_identity::{FileId, get_file_id, resolve_parent_components};
use super::map_names::is_other_map_name;
use crate::io::{FileError, FileErrorKind, is_model_path, is_readable_extension, is_stdin};
use crate::types::{Result, SettingError};

/// Selects the input files.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Inputs {
    /// Files, which are always inputs, and directories, which are scanned by extension. A scan skips hidden entries.
    /// `-` is the standard input.
    pub paths: Vec<PathBuf>,
    /// Whether scans descend into subdirectories.
    pub recursive: bool,
    /// Unless it is empty, a scan accepts only files that match one of these globs. Each glob is matched, ignoring
    /// case, against the file name and against the path relative to the scanned directory.
    pub include: Vec<String>,
    /// A scan skips the files and subdirectories that match one of these globs.
    pub exclude: Vec<String>,
}

/// One input file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InputFile {
    /// The file's path.
    pub path: PathBuf,
    /// The scanned directory that contains it. `None` if the file was listed explicitly.
    pub scan_root: Option<PathBuf>,
}

/// The result of [`Inputs::scan_files`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ScanResult {
    /// The inputs, in the order of [`Inputs::paths`]. Those of a directory are sorted by name.
    pub inputs: Vec<InputFile>,
    /// The scanned files that are not inputs.
    pub skipped: SkippedFiles,
    /// The errors from unreadable directories and dangling symbolic links.
    pub errors: Vec<FileError>,
    /// The images that are excluded or named as another map. An earlier run may have had them as inputs.
    pub(super) other_sources: Vec<InputFile>,
    /// The subdirectories that were scanned.
    pub(super) directories: Vec<PathBuf>,
}

impl ScanResult {
    /// Makes an input of each image that is named as another map.
    pub(super) fn accept_other_maps(&mut self) {
        let paths = HashSet::<_>::from_iter(std::mem::take(&mut self.skipped.other_maps));
        self.inputs.extend(self.other_sources.extract_if(.., |file| paths.contains(&file.path)));
    }
}

/// What a scan found besides its inputs, by cause.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SkippedFiles {
    /// Images that are named as another map, such as `wall_roughness.png`.
    pub other_maps: Vec<PathBuf>,
    /// Unmodified outputs of other scanned files.
    pub previous_outputs: Vec<PathBuf>,
    /// Images in a format that cannot be read.
    pub unreadable: Vec<PathBuf>,
    /// glTF models, which [`gltf`](super::gltf) processes.
    pub models: Vec<PathBuf>,
    /// Images and subdirectories that the globs reject.
    pub filtered: Vec<PathBuf>,
    /// The subdirectories of a scan that is not recursive.
    pub subdirectories: Vec<PathBuf>,
    /// The output directory, if it is below a scanned one.
    pub output_directory: Option<PathBuf>,
}

impl SkippedFiles {
    /// Each skipped file with its cause, except those that the globs reject.
    pub fn iter_reasons(&self) -> impl Iterator<Item = (&Path, SkipReason)> {
        let lists = [
            (&self.other_maps, SkipReason::OtherMap),
            (&self.previous_outputs, SkipReason::PreviousOutput),
            (&self.unreadable, SkipReason::Unreadable),
            (&self.models, SkipReason::Model),
        ];
        lists.into_iter().flat_map(|(paths, reason)| paths.iter().map(move |path| (&**path, reason.clone())))
    }
}

impl Inputs {
    /// Lists the input files. Fails only if a glob is invalid.
    #[doc(hidden)]
    pub fn scan_files(&self) -> Result<ScanResult> {
        self.scan_outside(None)
    }

    /// As [`Self::scan_files`], without descending into `output_directory`.
    pub(super) fn scan_outside(&self, output_directory: Option<&Path>) -> Result<ScanResult> {
        let include = &compile_globs("include", &self.include)?;
        let exclude = &compile_globs("exclude", &self.exclude)?;
        let mut result = ScanResult::default();
        for path in &self.paths {
            if path.is_dir() && !is_stdin(path) {
                let is_match = |globs: &GlobSet, entry: &Path| {
                    entry.file_name().is_some_and(|name| globs.is_match(name))
                        || entry.strip_prefix(path).is_ok_and(|relative_path| globs.is_match(relative_path))
                };
                let is_included = |entry: &Path| include.is_empty() || is_match(include, entry);
                let is_excluded = |entry: &Path| is_match(exclude, entry);
                Scanner::new(path, &is_included, &is_excluded, output_directory).scan_root(self.recursive, &mut result);
            } else {
                result.inputs.push(InputFile { path: path.clone(), scan_root: None });
            }
        }
        Ok(result)
    }
}

fn compile_globs(option: &'static str, patterns: &[String]) -> Result<GlobSet, SettingError> {
    let globs = patterns.iter().map(|pattern| GlobBuilder::new(pattern).case_insensitive(true).build());
    globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new).map_err(|error| SettingError::InvalidGlob {
        option,
        glob: error.glob().unwrap_or_default().to_owned(),
        reason: error.kind().to_string(),
    })
}

type PathFilter<'a> = &'a dyn Fn(&Path) -> bool;

pub(super) struct Scanner<'a> {
    root: &'a Path,
    /// Applies to files.
    is_included: PathFilter<'a>,
    /// Applies to files and directories.
    is_excluded: PathFilter<'a>,
    output_directory_id: Option<FileId>,
}

impl<'a> Scanner<'a> {
    pub fn new(
        root: &'a Path,
        is_included: PathFilter<'a>,
        is_excluded: PathFilter<'a>,
        output_directory: Option<&Path>,
    ) -> Self {
        let output_directory_id = output_directory.and_then(|path| get_file_id(resolve_parent_components(path)).ok());
        Self { root, is_included, is_excluded, output_directory_id }
    }

    pub fn scan_root(&self, is_recursive: bool, result: &mut ScanResult) {
        let max_depth = if is_recursive { usize::MAX } else { 1 };
        let walker = WalkDir::new(self.root).min_depth(1).max_depth(max_depth).follow_links(true).sort_by_file_name();
        let mut entries = walker.into_iter().filter_entry(|entry| !is_hidden(entry.path()));
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {
                    if !self.add_directory(entry.into_path(), is_recursive, result) {
                        entries.skip_current_dir();
                    }
                }
                Ok(entry) if entry.file_type().is_file() => self.add_file(entry.into_path(), result),
                Ok(_) => {}
                Err(error) => result.errors.extend(self.convert_walk_error(error)),
            }
        }
    }

    /// Returns whether to descend into the directory.
    fn add_directory(&self, path: PathBuf, is_recursive: bool, result: &mut ScanResult) -> bool {
        let skipped = &mut result.skipped;
        if self.output_directory_id.is_some_and(|id| get_file_id(&path).ok() == Some(id)) {
            skipped.output_directory = Some(path);
        } else if (self.is_excluded)(&path) {
            skipped.filtered.push(path);
        } else if !is_recursive {
            skipped.subdirectories.push(path);
        } else {
            result.directories.push(path);
            return true;
        }
        false
    }

    fn add_file(&self, path: PathBuf, result: &mut ScanResult) {
        let is_readable = has_extension(&path, is_readable_extension);
        if !is_readable && !has_extension(&path, is_image_extension) && !is_model_path(&path) {
            return;
        }
        let file = InputFile { path: path.clone(), scan_root: Some(self.root.to_owned()) };
        if !(self.is_included)(&path) {
            result.skipped.filtered.push(path);
        } else if (self.is_excluded)(&path) {
            result.skipped.filtered.push(path);
            result.other_sources.extend(is_readable.then_some(file));
        } else if is_model_path(&path) {
            result.skipped.models.push(path);
        } else if !is_readable {
            result.skipped.unreadable.push(path);
        } else if path.file_stem().is_some_and(|stem| is_other_map_name(&stem.to_string_lossy())) {
            result.skipped.other_maps.push(path);
            result.other_sources.push(file);
        } else {
            result.inputs.push(file);
        }
    }

    /// `None` if the error cannot conceal an input: a symbolic link cycle, or a dangling link that is not an image.
    fn convert_walk_error(&self, error: walkdir::Error) -> Option<FileError> {
        let path = error.path().unwrap_or(self.root).to_owned();
        let cause = error.into_io_error()?;
        let is_image = has_extension(&path, is_readable_extension) && (self.is_included)(&path);
        let is_excluded = is_hidden(&path) || (self.is_excluded)(&path);
        let is_relevant = !is_excluded && (cause.kind() != ErrorKind::NotFound || is_image);
        (is_relevant || path == self.root).then_some(FileError { path, kind: FileErrorKind::Read(cause) })
    }
}

/// Hidden entries are version control data, engine caches, or macOS's `._` sidecar files.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn has_extension(path: &Path, is_listed: fn(&str) -> bool) -> bool {
    path.extension().and_then(|extension| extension.to_str()).is_some_and(is_listed)
}

/// Whether `extension` denotes an image, texture or elevation format, whether or not this build can read it.
fn is_image_extension(extension: &str) -> bool {
    const IMAGE_EXTENSIONS: &str = "afphoto apng arw asc astc avif basis bil bip blp bpg bsq bt cin clip cr2 cr3 crn \
        ctex dem dib dng dpx dt0 dt1 dt2 ecw ff fits flif flt gif heic heif hgt hif icns ico iff img j2c j2k jp2 jpf \
        jpx jxl jxr kra ktx lbm mng nef ora orf pcx pdn pfm pic pict pkm psb psd pvr qoi raf ras rgb rgba rw2 sgi sid \
        svg ter tx vtf wbmp wdp xbm xcf xpm";
    IMAGE_EXTENSIONS.split(' ').any(|listed| extension.eq_ignore_ascii_case(listed))
}
