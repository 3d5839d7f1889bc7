//! Access to everything outside the process: files, dialogs, stored state, threads and the clock.
//!
//! Each platform exports the same names. A path is opaque to the rest of the studio: on a platform without a file
//! system it is the name of a file in memory.

mod background_task;
#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(target_family = "wasm")]
mod web;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use normalsmith::batch::TaskReport;
use normalsmith::config::JobConfig;
use normalsmith::io::Metadata;
use normalsmith::{HeightLayer, Image, Size};

pub use background_task::BackgroundTask;
#[cfg(not(target_family = "wasm"))]
pub use native::*;
#[cfg(target_family = "wasm")]
pub use web::*;

/// The size limit of [`read_file`].
const MAX_FILE_BYTES: u64 = 16 << 20;
/// Maximum width and height, in pixels: the default texture size limit of wgpu.
const MAX_DIMENSION: u32 = 8192;

/// Fails if a dimension of the file at `path` exceeds [`MAX_DIMENSION`].
fn validate_size(path: &Path, size: Size) -> Result<()> {
    ensure!(
        size.width.max(size.height) <= MAX_DIMENSION,
        "{}: image size {size} exceeds the studio's limit of {MAX_DIMENSION} pixels per side; \
         tune the settings on a crop, then convert the full image with the `normalsmith` program",
        path.display()
    );
    Ok(())
}

/// A snapshot of the inputs of one image's export.
#[cfg_attr(target_family = "wasm", expect(dead_code))]
pub struct ExportRequest {
    /// The export reads the files of [`JobConfig::list_linked_files`].
    pub config: JobConfig,
    /// The path that the output names derive from. The export does not read it.
    pub input: PathBuf,
    pub image: Arc<Image>,
    /// The painted heights, which may be unsaved. It replaces the option `height-layer`.
    pub height_layer: Option<HeightLayer>,
    pub metadata: Metadata,
    /// The height range that decoding determined, which replaces `Settings::range`.
    pub range: Option<[f64; 2]>,
    /// Other files that the export must not overwrite.
    pub protected_paths: Vec<PathBuf>,
}

#[cfg_attr(target_family = "wasm", expect(dead_code))]
pub enum ExportResult {
    Success(Box<TaskReport>),
    /// Nothing was written, because these output files exist.
    Blocked(Vec<PathBuf>),
    /// The browser downloads the files that the message lists.
    #[cfg(target_family = "wasm")]
    Downloaded(crate::state::Message),
}

/// What a [`FileDialog`] selects.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DialogMode {
    OpenFile,
    OpenFiles,
    OpenDirectory,
    /// A path to write, with this default file name.
    SaveFile(&'static str),
}

#[derive(Debug, Clone)]
#[cfg_attr(target_family = "wasm", expect(dead_code))]
pub struct DialogRequest {
    pub mode: DialogMode,
    pub title: &'static str,
    /// The initial directory.
    pub directory: Option<PathBuf>,
}
