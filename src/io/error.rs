//! Errors of decoding, encoding and file access.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use super::RawLayout;
use crate::types::{Error, Hint, SampleType, Size};

/// A [`FileErrorKind`] with the path of the file that caused it.
#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", path.display())]
pub struct FileError {
    /// The path, as the caller passed it.
    pub path: PathBuf,
    /// The cause.
    pub kind: FileErrorKind,
}

/// The cause of a [`FileError`]. Functions on streams, which have no path, return it directly.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileErrorKind {
    /// The operating system or the caller's reader returned an error.
    #[error("cannot read the file: {0}; check the path and its permissions")]
    Read(io::Error),
    /// The path is a directory, a device or a terminal, or only the header of a pipe was requested.
    #[error("not a regular file; pass the path of an image, or pipe one in")]
    NotAFile,
    /// The file has a length of 0.
    #[error("the file is empty; copy or export it again")]
    Empty,
    /// The content matches no known signature.
    #[error(
        "unknown format: expected PNG, JPEG, TGA, BMP, GIF, WebP, AVIF, JPEG XL, QOI, PSD, PNM, PFM, HDR, TIFF, EXR, \
         DDS, KTX2 or ASTC; convert the image or, for headerless samples, use the extension .raw, .r16 or .r32"
    )]
    UnknownFormat,
    /// The file is a glTF model, which [`batch::gltf`](crate::batch::gltf) reads.
    #[error("the file is a glTF model, not an image; process its textures with `normalsmith gltf`")]
    Model,
    /// The file is a Git LFS pointer whose object has not been fetched.
    #[error("the file is a Git LFS pointer; fetch the image with `git lfs pull`")]
    LfsPointer,
    /// The file ends before the image data does.
    #[error("the file is truncated; copy or export it again")]
    Truncated,
    /// The file violates its format.
    #[error("the file is corrupt ({reason}); copy or export it again")]
    Corrupt {
        /// The violation, on one line.
        reason: String,
    },
    /// A decoder panicked. The panic is caught so that the rest of a batch continues.
    #[error("the decoder panicked; the file is probably corrupt, so copy or export it again")]
    DecoderPanic,
    /// The file uses an unsupported format, or an unsupported feature of its format.
    #[error("unsupported content ({feature}); export the image as PNG, TIFF or EXR with default settings")]
    Unsupported {
        /// The format or feature, on one line.
        feature: String,
    },
    /// The decoder of the file's format was left out of this build.
    #[error("this build cannot read {format}; rebuild with the Cargo feature `{feature}`, or export the image as PNG")]
    DisabledFormat {
        /// The name of the format.
        format: &'static str,
        /// The Cargo feature that adds its decoder.
        feature: &'static str,
    },
    /// A layered PSD has a placeholder instead of its merged image.
    #[error("the PSD has no merged image; save it with \"Maximize Compatibility\", or export it as PNG or TIFF")]
    MissingMergedImage,
    /// [`ReadOptions::band`](super::ReadOptions::band) exceeds the bands of a GeoTIFF.
    #[error("band {band} was requested, but the file has {band_count} bands")]
    MissingBand {
        /// The number of the band, from 1.
        band: usize,
        /// The number of bands in the file.
        band_count: usize,
    },
    /// The file contains several images and no primary one.
    #[error("the file contains multiple images ({description}); export one of them separately")]
    MultipleImages {
        /// The kind of collection, or the names of its layers or channels.
        description: String,
    },
    /// The header declares more pixels than [`ReadOptions::max_pixels`](super::ReadOptions::max_pixels).
    #[error("image size {size} exceeds the max-pixels limit of {max_pixels}")]
    TooLarge {
        /// The size in the header.
        size: Size,
        /// The limit.
        max_pixels: u64,
    },
    /// The layers together have more pixels than [`ReadOptions::max_pixels`](super::ReadOptions::max_pixels).
    #[error("{layer_count} layers of {size} exceed the max-pixels limit of {max_pixels}")]
    LayersTooLarge {
        /// The size of each layer.
        size: Size,
        /// The number of layers, counting each face.
        layer_count: u64,
        /// The limit.
        max_pixels: u64,
    },
    /// The allocation for an image of this size failed.
    #[error("out of memory for a {0} image; split it into tiles")]
    OutOfMemory(Size),
    /// The length of a raw file does not match its size.
    #[error(
        "a length of {length_bytes} bytes does not match a {} image of {} samples",
        size.map_or("square".to_owned(), |size| size.to_string()),
        format_bit_depths(sample_types)
    )]
    RawSizeMismatch {
        /// The length of the file.
        length_bytes: u64,
        /// [`ReadOptions::raw_size`](super::ReadOptions::raw_size). `None` allows any size that can be inferred.
        size: Option<Size>,
        /// The sample types that the extension or the options allow.
        sample_types: &'static [SampleType],
    },
    /// The samples of a raw file do not clearly show its layout.
    #[error(
        "the samples do not clearly show the raw layout; a length of {length_bytes} bytes fits {}",
        layouts.iter().map(RawLayout::to_string).collect::<Vec<_>>().join(", ")
    )]
    AmbiguousRawLayout {
        /// The length of the file.
        length_bytes: u64,
        /// The squarest layouts of that length for each sample type, after the one that the samples suggest.
        layouts: Vec<RawLayout>,
    },
    /// The texture or the animation is invalid, or the format cannot store it.
    #[error(transparent)]
    Unstorable(Error),
    /// The file exists, and replacing it was not requested.
    #[error("the file exists")]
    Exists,
    /// The operating system or the caller's writer returned an error. An existing file is unchanged.
    #[error("cannot write the file: {0}; check that its directory exists, is writable and has free space")]
    Write(io::Error),
}

impl FileError {
    /// Alternative changes of options that would avoid the error, the best first.
    pub fn list_hints(&self) -> Vec<Hint> {
        self.kind.list_hints()
    }
}

impl FileErrorKind {
    /// Alternative changes of options that would avoid the error, the best first.
    pub fn list_hints(&self) -> Vec<Hint> {
        match self {
            Self::TooLarge { size, .. } => vec![Hint::with_value("max-pixels", size.area())],
            Self::LayersTooLarge { size, layer_count, .. } => {
                vec![Hint::with_value("max-pixels", size.area().saturating_mul(*layer_count))]
            }
            Self::OutOfMemory(_) => vec![Hint::new("tileset")],
            Self::RawSizeMismatch { .. } => vec![Hint::with_value("raw-size", "WxH")],
            Self::AmbiguousRawLayout { layouts, .. } => {
                let has_many_types = layouts.iter().any(|layout| layout.sample != layouts[0].sample);
                let type_hint = has_many_types.then(|| Hint::with_value("raw-type", "TYPE"));
                [Hint::with_value("raw-size", "WxH")].into_iter().chain(type_hint).collect()
            }
            Self::MissingBand { .. } => vec![Hint::with_value("channel", "r")],
            Self::Unstorable(error) => error.list_hints(),
            Self::Exists => vec![Hint::new("overwrite"), Hint::new("skip-existing")],
            _ => Vec::new(),
        }
    }

    pub(crate) fn with_path(self, path: &Path) -> FileError {
        FileError { path: path.to_owned(), kind: self }
    }

    pub(super) fn corrupt(reason: impl Display) -> Self {
        Self::Corrupt { reason: sanitize_message(reason) }
    }

    pub(crate) fn multiple_images(description: impl Display) -> Self {
        Self::MultipleImages { description: sanitize_message(description) }
    }

    pub(super) fn unsupported(feature: impl Display) -> Self {
        Self::Unsupported { feature: sanitize_message(feature) }
    }
}

/// Puts a decoder's message on one line. It may quote the file, whose control characters must not reach a terminal.
fn sanitize_message(message: impl Display) -> String {
    message.to_string().replace(char::is_control, " ").trim_end_matches(['.', ' ']).to_owned()
}

fn format_bit_depths(sample_types: &[SampleType]) -> String {
    sample_types.iter().map(|sample| format!("{}-bit", 8 * sample.bytes())).collect::<Vec<_>>().join(" or ")
}

/// Classifies an error that occurred during decoding. Decoders report invalid data as `io::Error` too, but without an
/// OS error code.
impl From<io::Error> for FileErrorKind {
    fn from(error: io::Error) -> Self {
        match error.raw_os_error() {
            Some(_) => Self::Read(error),
            None if error.kind() == io::ErrorKind::UnexpectedEof => Self::Truncated,
            None => Self::corrupt(error),
        }
    }
}
