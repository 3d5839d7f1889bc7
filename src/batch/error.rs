//! The errors of one input, and of a whole batch.

use std::path::PathBuf;
use std::sync::Arc;

use crate::io::FileError;
use crate::types::{Error, Hint};

/// The error of one input. Its message names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TaskError {
    /// The input could not be read, or an output could not be written.
    #[error(transparent)]
    File(#[from] FileError),
    /// The settings are invalid for this image, or the device failed.
    #[error("{}: {error}", input.display())]
    Job {
        /// The input's path.
        input: PathBuf,
        /// The cause.
        error: Error,
    },
    /// This output path refers to an input.
    #[error("{}: this output is also an input, which is never overwritten", .0.display())]
    WouldOverwriteInput(PathBuf),
    /// This output path is an input, which [`Outputs::in_place`](super::Outputs::in_place) allows to be replaced.
    #[error("{}: this output is also an input, which is never overwritten by default", .0.display())]
    InPlaceRequired(PathBuf),
    /// This derived path holds a height map or a photo that is not an unmodified output.
    #[error(
        "{}: this height map is not an unmodified output of normalsmith, so it is a source, which is never overwritten",
        .0.display()
    )]
    WouldOverwriteSource(PathBuf),
    /// This output of a project exists with other bytes than its manifest records.
    #[error("{}: this file was edited, or no build wrote it, so it is kept", .0.display())]
    ForeignOutput(PathBuf),
    /// This input of a tile set has no tile coordinates in its name.
    #[error("{}: invalid tileset name: expected <name>_x<X>_y<Y>, such as island_x0_y1.png", .0.display())]
    InvalidTileName(PathBuf),
    /// This tile's nodata value differs from that of the first tile of its set.
    #[error("{}: the nodata value differs from the first tile's; save all tiles with the same value", .0.display())]
    TileNoDataMismatch(PathBuf),
    /// The flag of [`Batch::with_cancellation`](super::Batch::with_cancellation) was set during a tile set.
    #[error("the batch was cancelled")]
    Cancelled,
    /// A tile of the input's set could not be loaded.
    #[error("{}: cannot load the tile set: {cause}", input.display())]
    TileSet {
        /// The input's path.
        input: PathBuf,
        /// The error of that tile, which every input of the set shares.
        cause: Arc<Self>,
    },
}

impl TaskError {
    /// Alternative changes of options that would avoid the error, the best first.
    pub fn list_hints(&self) -> Vec<Hint> {
        match self {
            Self::File(error) => error.list_hints(),
            Self::Job { error, .. } => error.list_hints(),
            Self::WouldOverwriteInput(_) => ["output", "ext", "name"].map(Hint::new).into(),
            Self::InPlaceRequired(_) => ["in-place", "output", "ext", "name"].map(Hint::new).into(),
            Self::WouldOverwriteSource(_) => ["skip-existing", "output", "name"].map(Hint::new).into(),
            Self::ForeignOutput(_) => vec![Hint::new("overwrite")],
            Self::InvalidTileName(_) | Self::TileNoDataMismatch(_) | Self::Cancelled => Vec::new(),
            Self::TileSet { cause, .. } => cause.list_hints(),
        }
    }
}

/// An error that prevents a batch from starting. Nothing was written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BatchError {
    /// An option is invalid regardless of the files' contents.
    #[error(transparent)]
    Setting(#[from] Error),
    /// A file that an option names, such as the detail map, cannot be loaded.
    #[error(transparent)]
    LinkedFile(#[from] TaskError),
    /// Two inputs have the same output path.
    #[error(
        "{} and {} would both write {}; omit one, or run them separately",
        inputs[0].display(), inputs[1].display(), output.display()
    )]
    Collision {
        /// The paths of the two inputs.
        inputs: [PathBuf; 2],
        /// The output path.
        output: PathBuf,
        /// Whether a directory scan found either input, so that a glob can exclude it.
        is_scanned: bool,
    },
}

impl BatchError {
    /// Alternative changes of options that would avoid the error, the best first.
    pub fn list_hints(&self) -> Vec<Hint> {
        match self {
            Self::Setting(error) => error.list_hints(),
            Self::LinkedFile(error) => error.list_hints(),
            Self::Collision { is_scanned, .. } => Vec::from_iter(is_scanned.then(|| Hint::new("exclude"))),
        }
    }
}

/// The hints of `error` if it is one of this crate's error types, and otherwise none.
pub fn list_error_hints(error: &(dyn std::error::Error + 'static)) -> Vec<Hint> {
    (error.downcast_ref().map(Error::list_hints))
        .or_else(|| error.downcast_ref().map(FileError::list_hints))
        .or_else(|| error.downcast_ref().map(TaskError::list_hints))
        .or_else(|| error.downcast_ref().map(BatchError::list_hints))
        .or_else(|| error.downcast_ref().map(super::gltf::ModelError::list_hints))
        .or_else(|| error.downcast_ref().map(super::project::BuildError::list_hints))
        .or_else(|| error.downcast_ref().map(super::project::ConfigFileError::list_hints))
        .unwrap_or_default()
}
