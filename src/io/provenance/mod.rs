//! Distinguishes the unmodified outputs of this crate from all other files.
//!
//! Editors preserve metadata, so a label alone proves nothing. A version 2 label holds the low 28 bits of the file's
//! CRC-32, computed without those digits and, in PNG, without the CRC of their chunk.

mod file_bytes;
mod hashing_writer;
mod locator;

use std::fs::File;
use std::io::{self, Cursor, Seek, SeekFrom, Write};
use std::path::Path;

use file_bytes::FileBytes;
use hashing_writer::HashingWriter;
use locator::Label;

use super::atomic::create_scratch_file;
use super::encode::{encode_with_label, validate_texture};
use super::label::LabelVersion;
use super::{Container, FileError, FileErrorKind, WriteOptions, write_atomically};
use crate::types::LayeredTexture;

/// What the bytes of a file show about its origin.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Provenance {
    /// Its checksum matches, or it has a version 1 label and no sign of another encoder.
    Generated,
    /// It has no label, like the grey maps that were written with version 1, and no sign of another encoder.
    Unlabelled,
    /// Another program wrote or modified it, its checksum has another salt, or it cannot be read.
    Foreign,
}

/// As [`write`](super::write()), with a version 2 label. `salt` is XORed into the checksum.
pub(crate) fn write_with_checksum(
    path: &Path,
    texture: &LayeredTexture,
    options: &WriteOptions,
    salt: u32,
) -> Result<(), FileError> {
    write_atomically(path, options.replace, create_checksum_encoder(path, texture, options, salt)?)
}

/// Validates `texture`, and returns a function that writes the content of [`write_with_checksum`] to an empty file.
pub(crate) fn create_checksum_encoder(
    path: &Path,
    texture: &LayeredTexture,
    options: &WriteOptions,
    salt: u32,
) -> Result<impl Fn(&mut std::fs::File) -> io::Result<()>, FileError> {
    validate_texture(texture, options).map_err(|kind| kind.with_path(path))?;
    Ok(move |file: &mut File| encode_with_checksum(file, texture, options, salt))
}

/// Whether the file at `path` has the bytes that encoding `texture` gives, with the file's own label version.
pub(crate) fn has_same_bytes(path: &Path, texture: &LayeredTexture, options: &WriteOptions) -> Result<bool, FileError> {
    validate_texture(texture, options).map_err(|kind| kind.with_path(path))?;
    let compare = || -> io::Result<bool> {
        let Ok(existing) = FileBytes::open(path) else { return Ok(false) };
        let mut expected = create_scratch_file()?;
        match existing.find_label()?.and_then(|label| label.checksum) {
            Some(_) => encode_with_checksum(&mut expected, texture, options, 0)?,
            None => encode_with_label(&mut expected, texture, options, LabelVersion::V1)?,
        }
        existing.is_equal(&FileBytes::new(expected)?)
    };
    compare().map_err(|error| FileErrorKind::Write(error).with_path(path))
}

/// Reads the whole file only if it has a version 2 label.
pub(crate) fn read_provenance(path: &Path) -> Provenance {
    let classify = || -> io::Result<Provenance> {
        let bytes = FileBytes::open(path)?;
        Ok(match bytes.find_label()? {
            Some(Label { checksum: Some(field), .. }) if bytes.verify_checksum(&field, 0)? => Provenance::Generated,
            Some(Label { checksum: Some(_), .. }) => Provenance::Foreign,
            _ if bytes.is_foreign_png()? => Provenance::Foreign,
            Some(_) => Provenance::Generated,
            None => Provenance::Unlabelled,
        })
    };
    classify().unwrap_or(Provenance::Foreign)
}

/// Whether the file is an unmodified output, and not a normal map.
pub(crate) fn is_generated_material_map(path: &Path) -> bool {
    let label = FileBytes::open(path).and_then(|bytes| bytes.find_label());
    matches!(label, Ok(Some(Label { is_normal_map: false, .. }))) && has_checksum(path, 0)
}

/// Whether [`write_with_checksum`] wrote the file with `salt`, and it is unmodified.
pub(crate) fn has_checksum(path: &Path, salt: u32) -> bool {
    FileBytes::open(path).is_ok_and(|bytes| has_valid_checksum(&bytes, salt))
}

/// As [`has_checksum`], for the content of a file.
pub(crate) fn has_checksum_in_bytes(content: &[u8], salt: u32) -> bool {
    FileBytes::from_content(content).is_ok_and(|bytes| has_valid_checksum(&bytes, salt))
}

fn has_valid_checksum(bytes: &FileBytes, salt: u32) -> bool {
    let field = bytes.find_label().ok().flatten().and_then(|label| label.checksum);
    field.is_some_and(|field| bytes.verify_checksum(&field, salt).unwrap_or(false))
}

/// The content of the file that [`write_with_checksum`] writes.
pub(crate) fn encode_to_bytes_with_checksum(
    texture: &LayeredTexture,
    options: &WriteOptions,
    salt: u32,
) -> Result<Vec<u8>, FileErrorKind> {
    validate_texture(texture, options)?;
    let mut content = Cursor::new(Vec::new());
    encode_with_checksum(&mut content, texture, options, salt).map_err(FileErrorKind::Write)?;
    Ok(content.into_inner())
}

/// A writer whose content can be read back.
trait ReadableOutput: Write + Seek + Send {
    fn read_back(&self) -> io::Result<FileBytes<'_>>;
}

impl ReadableOutput for File {
    fn read_back(&self) -> io::Result<FileBytes<'_>> {
        FileBytes::new(self.try_clone()?)
    }
}

impl ReadableOutput for Cursor<Vec<u8>> {
    fn read_back(&self) -> io::Result<FileBytes<'_>> {
        FileBytes::from_content(self.get_ref())
    }
}

/// `file` must be empty and readable.
fn encode_with_checksum(
    file: &mut impl ReadableOutput,
    texture: &LayeredTexture,
    options: &WriteOptions,
    salt: u32,
) -> io::Result<()> {
    // The container has no field for a label.
    if options.container == Container::Astc {
        return encode_with_label(file, texture, options, LabelVersion::V2);
    }
    let mut writer = HashingWriter::new(&mut *file);
    encode_with_label(&mut writer, texture, options, LabelVersion::V2)?;
    let (field, hasher) = match writer.finish() {
        Some(result) => result,
        // TIFF and EXR rewrite their offsets, so they are read back.
        None => {
            let bytes = file.read_back()?;
            // Very large metadata after a TIFF's label can hide it. The file then counts as a source, which is safe.
            let Some(Label { checksum: Some(field), .. }) = bytes.find_label()? else { return Ok(()) };
            let hasher = bytes.hash_outside(&field)?;
            (field, hasher)
        }
    };
    file.seek(SeekFrom::Start(field.range.start))?;
    file.write_all(&field.format_bytes(hasher, salt))
}
