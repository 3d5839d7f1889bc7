//! The files beside an input that reading it may use.

use std::path::{Path, PathBuf};

/// The paths of an input's sidecar files, which need not exist.
pub(crate) struct Sidecars {
    /// GDAL's validity mask.
    pub mask: PathBuf,
    /// GDAL's metadata.
    pub metadata: PathBuf,
    /// The coordinate system, in order of precedence.
    pub projections: [PathBuf; 2],
}

impl Sidecars {
    pub fn new(input: &Path) -> Self {
        let [mask, metadata] = ["msk", "aux.xml"].map(|extension| input.with_added_extension(extension));
        Self { mask, metadata, projections: ["prj", "PRJ"].map(|extension| input.with_extension(extension)) }
    }

    pub fn list_existing(self) -> Vec<PathBuf> {
        let projection = self.projections.into_iter().find(|path| path.is_file());
        [self.mask, self.metadata].into_iter().filter(|path| path.is_file()).chain(projection).collect()
    }
}
