//! The codecs applied to files: opening, atomic output, and the path in errors.

use std::fs::File;
use std::path::Path;

use super::encode::{encode_validated, validate_texture};
use super::formats::ktx2;
use super::{
    Decoded, DecodedLayers, FileError, FileErrorKind, FileStore, ReadOptions, WriteOptions, pipes, write_atomically,
};
use crate::types::{BlockFormat, LayerShape, LayeredTexture, Size, Texture};

/// Whether [`read`] supports the format that `extension` (without its dot, case-insensitive) usually denotes.
pub fn is_readable_extension(extension: &str) -> bool {
    const READABLE_EXTENSIONS: &str = "png jpg jpeg jpe jfif tga bmp webp pbm pgm ppm pnm pam hdr tif tiff exr dds ktx2 raw r16 r32 \
         psd psb gif qoi pfm jxl avif astc hgt asc";
    READABLE_EXTENSIONS.split(' ').any(|readable| extension.eq_ignore_ascii_case(readable))
}

/// Whether `path` has the extension of a glTF model, `.gltf` or `.glb`, in any case.
pub fn is_model_path(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["gltf", "glb"].iter().any(|name| extension.eq_ignore_ascii_case(name)))
}

/// Decodes an image file, as [`decode`](super::decode()) does a stream.
///
/// The format is detected from the content. Only raw files and SRTM tiles are identified by their extension. The
/// name of an SRTM tile and a `.prj` sidecar file add to the georeference. GDAL's mask file, `path` with `.msk`
/// appended, marks holes. `path` may also be a pipe, or `-` for the standard input.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Decoded, FileError> {
    FileStore::Disk.read(path.as_ref(), options)
}

/// As [`read`], but also accepts a texture array or a cube map, and returns each of its layers.
pub fn read_layers(path: impl AsRef<Path>, options: &ReadOptions) -> Result<DecodedLayers, FileError> {
    FileStore::Disk.read_layers(path.as_ref(), options)
}

/// The size of the image that [`read`] returns. Only the header is parsed, so later corruption is not detected.
pub fn read_size(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Size, FileError> {
    read_dimensions(path, options).map(|(size, _)| size)
}

/// As [`read_size`], with the arrangement of the layers that [`read_layers`] returns.
pub fn read_dimensions(path: impl AsRef<Path>, options: &ReadOptions) -> Result<(Size, LayerShape), FileError> {
    let path = path.as_ref();
    // Reading a pipe's header would consume it.
    if pipes::is_pipe(path) {
        return Err(FileErrorKind::NotAFile.with_path(path));
    }
    let decoder = FileStore::Disk.open_decoder(path, options).map_err(|kind| kind.with_path(path))?;
    Ok((decoder.size(), decoder.layer_shape()))
}

/// See [`ktx2::read_storage`].
pub(crate) fn read_ktx2_storage(path: &Path) -> Option<(Option<BlockFormat>, bool)> {
    ktx2::read_storage(&mut path.is_file().then(|| File::open(path))?.ok()?)
}

/// Encodes a texture to a file, as [`encode`](super::encode()) does to a stream, through [`write_atomically`].
pub fn write(path: impl AsRef<Path>, texture: &Texture, options: &WriteOptions) -> Result<(), FileError> {
    write_layers(path, &texture.into(), options)
}

/// As [`write()`], for a texture array or a cube map.
pub fn write_layers(path: impl AsRef<Path>, texture: &LayeredTexture, options: &WriteOptions) -> Result<(), FileError> {
    let path = path.as_ref();
    validate_texture(texture, options).map_err(|kind| kind.with_path(path))?;
    write_atomically(path, options.replace, |file| encode_validated(file, texture, options))
}
