//! Converts the values of `_images.convert_image` to the library's inputs.

use std::path::{Path, PathBuf};

use normalsmith::batch::MemoryInput;
use normalsmith::config::JobConfig;
use normalsmith::io::{Decoded, FileError, Metadata};
use normalsmith::{Channels, Content, ImageView, Kind, Layout, Size, detect};
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::arrays::{InputArray, find_channels};
use crate::errors::ToException;

/// The fields of `_images.Samples`.
#[derive(FromPyObject)]
pub struct Samples<'py> {
    #[pyo3(from_py_with = InputArray::borrow)]
    buffer: InputArray<'py>,
    width: u32,
    height: u32,
    channel_count: usize,
    row_stride: usize,
    name: PathBuf,
    datum: f64,
    holes: Option<PyReadonlyArray1<'py, bool>>,
    exif_orientation: u8,
    has_alpha: bool,
}

/// Keeps an argument's memory alive during a call.
pub enum Argument<'py> {
    Path(PathBuf),
    Bytes(Bound<'py, PyBytes>),
    Samples(Samples<'py>),
}

/// An argument that can be read without the GIL.
pub enum Source<'a> {
    Samples(SampleSource<'a>),
    File(MemoryInput<'a>),
}

pub struct SampleSource<'a> {
    image: ImageView<'a>,
    /// Two channels as x and y. It replaces `image` if its texels are those of a normal map.
    vector_image: Option<ImageView<'a>>,
    name: &'a Path,
    datum: f64,
    holes: &'a [bool],
    exif_orientation: u8,
}

impl<'py> Argument<'py> {
    pub fn borrow(value: &Bound<'py, PyAny>) -> PyResult<Self> {
        Ok(match value.cast::<PyBytes>() {
            Ok(bytes) => Self::Bytes(bytes.clone()),
            _ if value.is_instance_of::<PyString>() => Self::Path(value.extract()?),
            _ => Self::Samples(value.extract()?),
        })
    }

    pub fn as_path(&self) -> Option<&Path> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }

    pub fn to_source(&self, config: &JobConfig) -> PyResult<Source<'_>> {
        match self {
            Self::Path(path) => Ok(Source::File(MemoryInput::from_path(path))),
            // Raw samples have no signature, so only an extension selects their decoder.
            Self::Bytes(bytes) => {
                let is_raw = config.raw_size.is_some() || config.raw_type.is_some();
                Ok(Source::File(MemoryInput::from_bytes(if is_raw { "image.raw" } else { "image" }, bytes.as_bytes())))
            }
            Self::Samples(samples) => samples.to_source(config).map(Source::Samples),
        }
    }
}

impl Samples<'_> {
    fn to_source(&self, config: &JobConfig) -> PyResult<SampleSource<'_>> {
        let ((sample, bytes), size) = (self.buffer.as_bytes()?, Size::new(self.width, self.height));
        let create_view = |channels| {
            ImageView::with_stride(size, Layout::new(channels, sample), self.row_stride * sample.bytes(), bytes)
                .map_err(ToException::into_exception)
        };
        let may_be_vectors = self.channel_count == 2 && !self.has_alpha && config.input != Some(Kind::Height);
        let is_normal_map = config.input == Some(Kind::Normal) || config.input_swizzle.is_some();
        let channels = find_channels(self.channel_count, may_be_vectors && is_normal_map);
        Ok(SampleSource {
            image: create_view(channels.ok_or_else(|| PyValueError::new_err("expected 1 to 4 channels"))?)?,
            vector_image: may_be_vectors.then(|| create_view(Channels::Rg)).transpose()?,
            name: &self.name,
            datum: self.datum,
            holes: self.holes.as_ref().map(|holes| holes.as_slice()).transpose()?.unwrap_or_default(),
            exif_orientation: if config.no_auto_orient { 1 } else { self.exif_orientation },
        })
    }
}

impl SampleSource<'_> {
    /// Whether the samples must be copied to apply their attributes.
    fn has_attributes(&self) -> bool {
        self.datum != 0.0 || !self.holes.is_empty() || self.exif_orientation != 1
    }
}

impl<'a> Source<'a> {
    /// The image, if it is the whole input: it has no attributes, and no file name that could imply a convention.
    pub fn as_plain_image(&self) -> Option<ImageView<'a>> {
        let Self::Samples(source) = self else { return None };
        (!source.has_attributes() && source.vector_image.is_none() && source.name == "image").then_some(source.image)
    }

    /// Call it on the runtime's threads.
    pub fn into_input(self) -> PyResult<MemoryInput<'a>> {
        let source = match self {
            Self::Samples(source) => source,
            Self::File(input) => return Ok(input),
        };
        let is_normal_map = |&image: &ImageView| matches!(detect(image), Content::Normal(_));
        let (image, name) = (source.vector_image.filter(is_normal_map).unwrap_or(source.image), source.name);
        if !source.has_attributes() {
            return Ok(MemoryInput::from_image(image).with_name(name));
        }
        let decoded =
            Decoded { image: image.to_image(), metadata: Metadata { datum: source.datum, ..Metadata::default() } };
        let decoded = decoded.apply_mask_and_orientation(source.holes, source.exif_orientation);
        let decoded = decoded.map_err(|kind| FileError { path: name.into(), kind }.into_exception())?;
        Ok(MemoryInput::from_decoded(name, decoded))
    }
}
