//! The errors of a project file, and of a build.

use std::path::PathBuf;

use crate::batch::gltf::ModelError;
use crate::batch::{BatchError, TaskError};
use crate::io::FileError;
use crate::types::{Error, Hint};

/// An invalid project file or configuration file.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {kind}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct ConfigFileError {
    /// The file's path.
    pub path: PathBuf,
    /// The line at fault, from 1.
    pub line: Option<usize>,
    /// The cause.
    pub kind: ConfigFileErrorKind,
}

/// The cause of a [`ConfigFileError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's comment and message describe its fields")]
pub enum ConfigFileErrorKind {
    /// The file cannot be read.
    #[error("cannot read it: {0}")]
    Read(std::io::Error),
    /// The text is in a legacy code page.
    #[error("the text is not Unicode; save it as UTF-8")]
    NotUnicode,
    /// The text is not TOML.
    #[error("invalid TOML: {0}")]
    Syntax(String),
    /// No option or table has this key.
    #[error("unknown key `{key}`; the nearest is `{nearest}`")]
    UnknownKey { key: String, nearest: &'static str },
    /// The key is valid only in another table, or on a command line.
    #[error("`{key}` is not allowed here: {reason}")]
    MisplacedKey { key: String, reason: &'static str },
    /// A file of one job's options has rules.
    #[error("this is a project file, but a list of one job's options was expected")]
    UnexpectedProject,
    /// A value has the wrong TOML type.
    #[error("invalid {key}: expected {expected}")]
    WrongType { key: String, expected: &'static str },
    /// A project has no rule, or a rule has no glob.
    #[error("expected a [[rule]] with globs, such as include = [\"art/**\"]")]
    MissingInclude,
    /// The output directory is the project's directory, or one above it.
    #[error("invalid output: {} contains the project, so outputs would become inputs; use a directory of its own", .0.display())]
    OutputContainsProject(PathBuf),
    /// No rule can give this input its options.
    #[error("cannot store a rule for {}: the project excludes it, or no relative path or glob can name it and its linked files", .0.display())]
    UnreachableInput(PathBuf),
    /// An option is invalid, alone or with those of the other rules that match a file.
    #[error(transparent)]
    Setting(Box<Error>),
}

impl<E: Into<Error>> From<E> for ConfigFileErrorKind {
    fn from(error: E) -> Self {
        Self::Setting(Box::new(error.into()))
    }
}

impl ConfigFileError {
    /// Alternative changes of options that would avoid the error, the best first.
    pub fn list_hints(&self) -> Vec<Hint> {
        if let ConfigFileErrorKind::Setting(error) = &self.kind { error.list_hints() } else { Vec::new() }
    }
}

/// The error of a whole build, or of one of its inputs.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// The project file is invalid.
    #[error(transparent)]
    Config(#[from] ConfigFileError),
    /// Two inputs have the same output, or a linked file cannot be loaded.
    #[error(transparent)]
    Batch(#[from] BatchError),
    /// A file cannot be read, converted or written.
    #[error(transparent)]
    Task(#[from] TaskError),
    /// A model cannot be converted.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// No file matches a rule of this project file.
    #[error("{}: no image or model matches a rule; globs are relative to this file", .0.display())]
    NoInputs(PathBuf),
    /// The option `name` leads to this path outside the output directory.
    #[error("{}: this output is outside the output directory; remove `..` from `name`", .0.display())]
    OutsideOutputDirectory(PathBuf),
    /// The rules give this tile other options than another tile of its set.
    #[error("{}: the tiles of a set must have the same options, but different rules match them", .0.display())]
    SplitTileSet(PathBuf),
    /// A manifest has a format of a later release.
    #[error("{}: the manifest has format version {version}, which this release cannot read; update normalsmith", path.display())]
    NewerManifest {
        /// The manifest's path.
        path: PathBuf,
        /// Its format version.
        version: u32,
    },
}

impl From<FileError> for BuildError {
    fn from(error: FileError) -> Self {
        Self::Task(error.into())
    }
}

impl BuildError {
    /// Alternative changes of options that would avoid the error, the best first.
    pub fn list_hints(&self) -> Vec<Hint> {
        match self {
            Self::Config(error) => error.list_hints(),
            Self::Batch(error) => error.list_hints(),
            Self::Task(error) => error.list_hints(),
            Self::Model(error) => error.list_hints(),
            _ => Vec::new(),
        }
    }
}
