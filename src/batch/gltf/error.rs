//! The errors of reading, converting and writing a model.

use std::path::{Path, PathBuf};

use crate::io::{FileError, FileErrorKind};
use crate::types::{Error, Hint};

/// A [`ModelErrorKind`] with the path of the model, or of the output file, that caused it.
#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", path.display())]
pub struct ModelError {
    /// The path.
    pub path: PathBuf,
    /// The cause.
    pub kind: ModelErrorKind,
}

/// The cause of a [`ModelError`]. A `pointer` is a JSON pointer into the model, such as `/images/0/uri`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's comment and message describe its fields")]
pub enum ModelErrorKind {
    /// The file cannot be read or written, or its GLB container is invalid.
    #[error(transparent)]
    File(#[from] FileErrorKind),
    /// The path is a directory, a device or a pipe.
    #[error("not a regular file; pass the path of a .gltf or .glb file")]
    NotAFile,
    /// The content is neither GLB nor a JSON object.
    #[error("not a glTF model: expected a GLB header or a JSON object; export the model as glTF 2.0")]
    NotAModel,
    /// The JSON does not parse.
    #[error("invalid JSON ({reason}); export the model again")]
    InvalidJson { reason: String },
    /// The version of the asset or of the GLB container is not 2.
    #[error("unsupported glTF version {version}; export the model as glTF 2.0")]
    UnsupportedVersion { version: String },
    /// A property is missing, has the wrong type, or is out of range.
    #[error("invalid {pointer}: expected {expected}; export the model again")]
    InvalidProperty { pointer: String, expected: String },
    /// Data that the job needs is at a URL.
    #[error("{pointer} is the URL {url}, which is never fetched; save that file in the model's directory, and link it")]
    Url { pointer: String, url: String },
    /// A URI resolves to `path`, which is outside the model's directory and every allowed one.
    #[error("{pointer} refers to {}, which is outside the model's directory", path.display())]
    OutsideDirectory { pointer: String, path: PathBuf },
    /// A buffer or an image cannot be read or decoded.
    #[error("{label}: {cause}")]
    Resource { label: String, cause: Box<FileErrorKind> },
    /// The options are invalid for an image, or the device failed.
    #[error("{label}: {cause}")]
    Texture { label: String, cause: Box<Error> },
    /// The output's extension selects no container.
    #[error("invalid output name: expected the extension .gltf or .glb, or a directory that exists or ends in /")]
    UnknownOutputExtension,
    /// The input has GLB chunks of other types than JSON and BIN, and the output is not GLB.
    #[error("a .gltf file cannot store the model's additional GLB chunks; write a .glb file")]
    ExtraChunks,
    /// The length of the output does not fit in the GLB header.
    #[error("a length of {length_bytes} bytes exceeds the GLB limit of 4 GiB; write a .gltf file")]
    TooLargeForGlb { length_bytes: u64 },
    /// The output is the input, which [`ModelJob::in_place`](super::ModelJob::in_place) allows to be replaced.
    #[error("this output is also the input, which is never overwritten by default")]
    InPlaceRequired,
    /// The output is a file that the model or an option refers to.
    #[error("this output is also an input, which is never overwritten")]
    WouldOverwriteInput,
    /// A file of the output would replace one that has other content.
    #[error("the file exists, and differs from the result")]
    Exists,
}

pub(super) type Result<T, E = ModelErrorKind> = std::result::Result<T, E>;

impl ModelError {
    /// Alternative changes of options that would avoid the error, the best first.
    pub fn list_hints(&self) -> Vec<Hint> {
        match &self.kind {
            ModelErrorKind::OutsideDirectory { .. } => vec![Hint::with_value("allow-directory", "DIR")],
            ModelErrorKind::Resource { cause, .. } if matches!(**cause, FileErrorKind::TooLarge { .. }) => {
                cause.list_hints()
            }
            ModelErrorKind::Texture { cause, .. } => cause.list_hints(),
            ModelErrorKind::InPlaceRequired => ["in-place", "output"].map(Hint::new).into(),
            ModelErrorKind::WouldOverwriteInput => vec![Hint::new("output")],
            ModelErrorKind::Exists => ["overwrite", "output"].map(Hint::new).into(),
            _ => Vec::new(),
        }
    }
}

impl ModelErrorKind {
    pub(super) fn with_path(self, path: &Path) -> ModelError {
        ModelError { path: path.to_owned(), kind: self }
    }

    pub(super) fn invalid(pointer: impl Into<String>, expected: impl Into<String>) -> Self {
        Self::InvalidProperty { pointer: pointer.into(), expected: expected.into() }
    }
}

impl From<FileError> for ModelError {
    fn from(FileError { path, kind }: FileError) -> Self {
        Self { path, kind: if matches!(kind, FileErrorKind::Exists) { ModelErrorKind::Exists } else { kind.into() } }
    }
}
