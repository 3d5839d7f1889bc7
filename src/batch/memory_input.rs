//! An input that need not be a file on disk.

use std::path::{Path, PathBuf};

use crate::io::{Decoded, DecodedLayers, FileError, FileStore, Metadata, ReadOptions};
use crate::types::{Image, ImageView, LayerShape};

/// An image, or the content of an image file, with its name.
///
/// The name is used as a file's is: output names derive from it, its extension identifies raw samples, and a token such
/// as `_dx` indicates a normal map's green.
#[derive(Debug, Clone)]
pub struct MemoryInput<'a> {
    name: PathBuf,
    content: Content<'a>,
    sidecars: Vec<(PathBuf, &'a [u8])>,
}

#[derive(Debug, Clone)]
enum Content<'a> {
    Image(ImageView<'a>),
    Decoded(Box<Decoded>),
    Encoded(&'a [u8]),
    File(PathBuf),
}

impl<'a> MemoryInput<'a> {
    /// Borrows samples. The name is `image`.
    pub fn from_image(image: ImageView<'a>) -> Self {
        Self::new("image", Content::Image(image))
    }

    /// Borrows the content of a file in any readable format.
    pub fn from_bytes(name: impl Into<PathBuf>, bytes: &'a [u8]) -> Self {
        Self::new(name, Content::Encoded(bytes))
    }

    /// Takes samples with their metadata.
    pub fn from_decoded(name: impl Into<PathBuf>, decoded: Decoded) -> Self {
        Self::new(name, Content::Decoded(decoded.into()))
    }

    /// Refers to a file on disk, and to its sidecar files.
    pub fn from_path(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self::new(path.clone(), Content::File(path))
    }

    fn new(name: impl Into<PathBuf>, content: Content<'a>) -> Self {
        Self { name: name.into(), content, sidecars: Vec::new() }
    }

    /// Replaces the name.
    #[must_use]
    pub fn with_name(self, name: impl Into<PathBuf>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Adds a file beside that of [`Self::from_bytes`]. For `dem.tif`, decoding reads `dem.prj`, `dem.tif.aux.xml` and
    /// `dem.tif.msk`.
    #[must_use]
    pub fn with_sidecar(mut self, name: impl Into<PathBuf>, bytes: &'a [u8]) -> Self {
        self.sidecars.push((name.into(), bytes));
        self
    }

    /// The name.
    pub fn name(&self) -> &Path {
        &self.name
    }

    pub(super) fn as_image(&self) -> Option<ImageView<'a>> {
        if let Content::Image(image) = self.content { Some(image) } else { None }
    }

    /// The samples and the metadata, as [`io::read`](crate::io::read) returns them. Fails if there are several layers.
    pub fn decode(self, options: &ReadOptions) -> Result<Decoded, FileError> {
        self.decode_with(options, |store, path| store.read(path, options), |decoded| decoded)
    }

    pub(super) fn decode_layers(self, options: &ReadOptions) -> Result<DecodedLayers, FileError> {
        let wrap_layer = |decoded| DecodedLayers { shape: LayerShape::default(), layers: vec![decoded] };
        self.decode_with(options, |store, path| store.read_layers(path, options), wrap_layer)
    }

    /// Calls `read_file` for encoded content, and `wrap_decoded` for samples.
    fn decode_with<T>(
        mut self,
        options: &ReadOptions,
        read_file: impl FnOnce(FileStore, &Path) -> Result<T, FileError>,
        wrap_decoded: impl FnOnce(Decoded) -> T,
    ) -> Result<T, FileError> {
        match self.content {
            Content::Image(image) => {
                let size = image.size();
                options.validate_size(size.width, size.height).map_err(|kind| kind.with_path(&self.name))?;
                Ok(wrap_decoded(Decoded { image: image.to_image(), metadata: Metadata::default() }))
            }
            Content::Decoded(decoded) => Ok(wrap_decoded(*decoded)),
            Content::Encoded(bytes) => {
                self.sidecars.insert(0, (self.name.clone(), bytes));
                read_file(FileStore::Memory(&self.sidecars), &self.name)
            }
            Content::File(path) => read_file(FileStore::Disk, &path),
        }
    }
}

impl<'a> From<ImageView<'a>> for MemoryInput<'a> {
    fn from(image: ImageView<'a>) -> Self {
        Self::from_image(image)
    }
}

impl<'a> From<&'a Image> for MemoryInput<'a> {
    fn from(image: &'a Image) -> Self {
        Self::from_image(image.view())
    }
}

impl From<&Path> for MemoryInput<'_> {
    fn from(path: &Path) -> Self {
        Self::from_path(path)
    }
}
