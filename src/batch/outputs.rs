//! Output paths, and the overwrite policy.

use std::ffi::OsStr;
use std::fs;
use std::path::{Component, Path, PathBuf, is_separator};

use super::map_names::is_normal_map_name;
use super::{InputFile, Job, NameTemplate};
use crate::io::{self, FileError, FileErrorKind};
use crate::settings::{Map, OutputSize};
use crate::types::{Container, Result, SettingError};

/// The location of the outputs.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Destination {
    /// The directory of each input, with derived names.
    #[default]
    Beside,
    /// This directory, with derived names. It is created, and the tree below a scanned directory is mirrored in it.
    Directory(PathBuf),
    /// This one file. `-` is the standard output.
    File(PathBuf),
}

impl Destination {
    /// A directory if `path` is an existing directory or ends in a separator, else a file.
    pub fn from_path(path: PathBuf) -> Self {
        let last_byte = path.as_os_str().as_encoded_bytes().last();
        let is_directory = last_byte.is_some_and(|&byte| is_separator(byte.into())) || path.is_dir();
        if is_directory && !io::is_stdout(&path) { Self::Directory(path) } else { Self::File(path) }
    }

    pub(super) fn as_directory(&self) -> Option<&Path> {
        if let Self::Directory(path) = self { Some(path) } else { None }
    }

    /// The container that the output file's extension selects. Derived names, streams and devices use `default`.
    pub fn select_container(&self, default: Container) -> Result<Container> {
        let Self::File(path) = self else { return Ok(default) };
        match Container::from_path(path) {
            Some(container) => Ok(container),
            None if io::is_descriptor(path) || path.exists() && !path.is_file() => Ok(default),
            None => Err(SettingError::UnknownOutputExtension { path: path.clone() }.into()),
        }
    }
}

/// The policy for an output file that exists.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OverwritePolicy {
    /// Replace a [`Destination::File`]. Fail for a derived name, because that file may be an artist's work, unless it
    /// already has the result's bytes.
    #[default]
    ReplaceIfNamed,
    /// Replace the file, unless it has a derived name and is a height map that this crate did not generate.
    Replace,
    /// Leave the file unchanged, and skip its map.
    Skip,
}

/// The paths of the outputs, and the overwrite policy.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Outputs {
    /// The output file or directory.
    pub destination: Destination,
    /// The pattern for derived names.
    pub name: NameTemplate,
    /// The directory whose tree a [`Destination::Directory`] mirrors, also for explicitly listed files. `None`: each
    /// scanned directory.
    pub base: Option<PathBuf>,
    /// The policy for an output file that exists.
    pub overwrite_policy: OverwritePolicy,
    /// Whether an output may replace its own input. With the default destination and name, a normal map such as
    /// `rock_n.png` then also keeps its stem and, if the job has the default container, its container.
    pub in_place: bool,
}

/// What a write does if the file exists by then.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConflictAction {
    /// Replace the file.
    Replace,
    /// Replace the file, which is the input. The result is marked as a source, with the settings that were applied.
    ReplaceInput,
    /// Leave the file unchanged.
    Keep,
    /// Leave the file unchanged, and fail unless it has the result's bytes.
    RequireIdentical,
    /// As [`Self::RequireIdentical`], for a file that is an input.
    RequireIdenticalInput,
}

impl ConflictAction {
    /// Whether an existing file is replaced.
    pub const fn is_replacing(self) -> bool {
        matches!(self, Self::Replace | Self::ReplaceInput)
    }
}

/// An output file that the overwrite policy allows to be written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OutputFile {
    /// The file's path.
    pub path: PathBuf,
    /// The action for a file that exists at the time of the write.
    pub on_conflict: ConflictAction,
}

impl OutputFile {
    /// Whether the file exists and will not be replaced. The write then at most compares it with the result.
    pub fn is_retained(&self) -> bool {
        !self.on_conflict.is_replacing() && self.path.exists()
    }

    /// Creates the missing parent directories.
    #[doc(hidden)]
    pub fn create_parent_directories(&self) -> Result<(), FileError> {
        let result = self.path.parent().map_or(Ok(()), fs::create_dir_all);
        result.map_err(|error| FileError { path: self.path.clone(), kind: FileErrorKind::Write(error) })
    }
}

impl Outputs {
    /// The path of one map of an input, at one size. Fails if the input is outside [`Self::base`].
    pub(super) fn derive_path(
        &self,
        input: &InputFile,
        map: Map,
        size: Option<OutputSize>,
        job: &Job,
    ) -> Result<PathBuf> {
        // A descriptor is treated as a file in the current directory.
        let (input_directory, stem) = match &input.path {
            path if io::is_stdin(path) => (None, Some(OsStr::new("stdin"))),
            path if io::is_descriptor(path) => (None, path.file_stem()),
            path => (path.parent(), path.file_stem()),
        };
        let input_directory = input_directory.unwrap_or(Path::new(""));
        let output_directory = match &self.destination {
            Destination::File(path) => return Ok(path.clone()),
            Destination::Beside => input_directory.to_owned(),
            Destination::Directory(directory) => directory.join(self.strip_base(input, input_directory)?),
        };
        let stem = stem.unwrap_or_default();
        let keeps_stem = self.is_converted_in_place(&input.path, map, job);
        let template = if keeps_stem { &NameTemplate::from_stem() } else { &self.name };
        let template = template.apply_size(size, job.sizes.len() > 1)?;
        let mut file_name = template.format_name(stem, map, job.settings.green);

        // `wall_normal.PNG` and `wall_normal.tiff` are their own outputs too.
        let accepts_any_container = keeps_stem && job.container == Container::default() && job.settings.maps.len() == 1;
        let keeps_extension = file_name == stem
            && self.destination == Destination::Beside
            && Container::from_path(&input.path)
                .is_some_and(|container| accepts_any_container || container == job.container);
        let extension = input.path.extension().filter(|_| keeps_extension);
        file_name.extend([OsStr::new("."), extension.unwrap_or(OsStr::new(job.container.extension()))]);
        Ok(output_directory.join(file_name))
    }

    /// Whether [`Self::in_place`] selects the name. Both the name and the content of `input` must show a normal map.
    fn is_converted_in_place(&self, input: &Path, map: Map, job: &Job) -> bool {
        self.in_place
            && (map, &self.destination, &self.name) == (Map::Normal, &Destination::Beside, &NameTemplate::default())
            && is_normal_map_name(input)
            && input.is_file()
            && !job.is_picture(input, map)
    }

    /// Fails if this many maps of one input would have the same path.
    pub(super) fn validate_map_count(&self, map_count: usize) -> Result<()> {
        match self.destination {
            _ if map_count < 2 => Ok(()),
            Destination::File(_) => Err(SettingError::SeveralMapsInOneFile { map_count }.into()),
            Destination::Beside | Destination::Directory(_) => self.name.require_map_placeholder(),
        }
    }

    /// Fails if this many sizes of one map would have the same path.
    pub(super) fn validate_size_count(&self, size_count: usize) -> Result<()> {
        match self.destination {
            Destination::File(_) if size_count > 1 => Err(SettingError::SeveralSizesInOneFile { size_count }.into()),
            _ => Ok(()),
        }
    }

    /// The path of `input_directory` relative to the root of the mirrored tree.
    pub(super) fn strip_base(&self, input: &InputFile, input_directory: &Path) -> Result<PathBuf> {
        let Some(base) = self.base.as_ref().or(input.scan_root.as_ref()) else { return Ok(PathBuf::new()) };
        let to_absolute =
            |path: &Path| std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
        match to_absolute(input_directory).strip_prefix(to_absolute(base)) {
            Ok(relative_path) if !relative_path.components().any(|component| component == Component::ParentDir) => {
                Ok(relative_path.to_owned())
            }
            _ => Err(SettingError::InputOutsideBase { input: input.path.clone(), base: base.clone() }.into()),
        }
    }
}
