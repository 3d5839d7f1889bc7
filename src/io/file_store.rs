//! Opens an input and its sidecar files, on disk or in memory.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use super::georeference::complete_georeference;
use super::input_stream::InputStream;
use super::{Decoded, DecodedLayers, Decoder, FileError, FileErrorKind, ReadOptions, Sidecars, is_model_path, pipes};

/// The files that paths refer to.
#[derive(Debug, Clone, Copy)]
pub(crate) enum FileStore<'a> {
    Disk,
    /// The path and the content of each file.
    Memory(&'a [(PathBuf, &'a [u8])]),
}

impl<'a> FileStore<'a> {
    /// See [`read`](super::read).
    pub fn read(self, path: &Path, options: &ReadOptions) -> Result<Decoded, FileError> {
        let decoded = self.open_masked_decoder(path, options)?.decode().map_err(|kind| kind.with_path(path))?;
        complete_georeference(decoded, path, self)
    }

    /// See [`read_layers`](super::read_layers).
    pub fn read_layers(self, path: &Path, options: &ReadOptions) -> Result<DecodedLayers, FileError> {
        let DecodedLayers { shape, layers } =
            self.open_masked_decoder(path, options)?.decode_layers().map_err(|kind| kind.with_path(path))?;
        let layers = layers.into_iter().map(|layer| complete_georeference(layer, path, self));
        Ok(DecodedLayers { shape, layers: layers.collect::<Result<_, _>>()? })
    }

    pub(super) fn is_file(self, path: &Path) -> bool {
        match self {
            Self::Disk => path.is_file(),
            Self::Memory(files) => files.iter().any(|(name, _)| name == path),
        }
    }

    pub(super) fn open_stream(self, path: &Path) -> io::Result<InputStream<'a>> {
        match self {
            Self::Disk => InputStream::from_file(File::open(path)?),
            Self::Memory(files) => {
                let &(_, content) = files.iter().find(|(name, _)| name == path).ok_or(io::ErrorKind::NotFound)?;
                InputStream::from_reader(Cursor::new(content))
            }
        }
    }

    pub(super) fn open_decoder(self, path: &Path, options: &ReadOptions) -> Result<Decoder<'a>, FileErrorKind> {
        if let Self::Disk = self {
            if pipes::is_stdin(path) || pipes::is_pipe(path) {
                return pipes::open_decoder(path, options);
            }
            if !fs::metadata(path).map_err(FileErrorKind::Read)?.is_file() {
                return Err(FileErrorKind::NotAFile);
            }
        }
        let input = self.open_stream(path).map_err(FileErrorKind::Read)?;
        match Decoder::from_input(input, path.extension().and_then(OsStr::to_str).unwrap_or_default(), options) {
            Err(FileErrorKind::UnknownFormat) if is_model_path(path) => Err(FileErrorKind::Model),
            result => result,
        }
    }

    /// As [`Self::open_decoder`], with the mask sidecar attached if it exists.
    fn open_masked_decoder(self, path: &Path, options: &ReadOptions) -> Result<Decoder<'a>, FileError> {
        let decoder = self.open_decoder(path, options).map_err(|kind| kind.with_path(path))?;
        let mask_path = Sidecars::new(path).mask;
        if !self.is_file(&mask_path) {
            return Ok(decoder);
        }
        let mask = self.open_decoder(&mask_path, &ReadOptions { band: None, ..*options });
        mask.and_then(|mask| decoder.with_mask(mask)).map_err(|kind| kind.with_path(&mask_path))
    }
}
