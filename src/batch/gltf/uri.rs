//! Resolves the URIs of a model to embedded data or to files, and confines those files to allowed directories.

use std::fs;
use std::path::{Component, Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_PAD_INDIFFERENT};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use super::error::{ModelErrorKind, Result};
use crate::batch::file_identity::{canonicalize_directory, canonicalize_path, fold_case};

/// All but the unreserved characters of RFC 3986.
const RESERVED_CHARACTERS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// What a URI refers to.
pub enum Location<'a> {
    /// A data URI, after `data:`.
    Embedded(&'a str),
    /// A path, relative to the model's directory unless the URI is absolute. The file need not exist.
    File(PathBuf),
    Url(&'a str),
}

/// Resolves the URIs of one model.
#[derive(Debug)]
pub struct Resolver {
    /// The directory of the model, as its path names it.
    pub directory: PathBuf,
    /// The canonical directories below which files may be read.
    roots: Vec<PathBuf>,
}

impl Resolver {
    pub fn new(model_path: &Path, allowed_directories: &[PathBuf]) -> Self {
        let directory = get_directory(model_path).to_owned();
        let roots = allowed_directories.iter().chain([&directory]).map(|root| canonicalize_directory(root)).collect();
        Self { directory, roots }
    }

    /// Fails if the file is outside the allowed directories, after symbolic links are resolved.
    pub fn resolve_uri<'a>(&self, uri: &'a str, pointer: &str) -> Result<Location<'a>> {
        let location = self.locate_uri(uri);
        if let Location::File(path) = &location {
            let path = canonicalize_path(&self.directory.join(path));
            if !self.is_allowed(&path) {
                return Err(ModelErrorKind::OutsideDirectory { pointer: pointer.to_owned(), path });
            }
        }
        Ok(location)
    }

    /// Whether `path` is below an allowed directory, after symbolic links are resolved.
    pub fn is_allowed(&self, path: &Path) -> bool {
        let path = canonicalize_path(path);
        self.roots.iter().any(|root| path.starts_with(root))
    }

    /// As [`Self::resolve_uri`], for a file that is not read.
    pub fn locate_uri<'a>(&self, uri: &'a str) -> Location<'a> {
        let uri = uri.trim_matches(|character| character <= ' ');
        // A scheme of one letter is a Windows drive.
        let is_scheme = |text: &str| {
            text.len() > 1
                && text.chars().all(|character| character.is_ascii_alphanumeric() || "+-.".contains(character))
        };
        match uri.split_once(':') {
            Some((scheme, payload)) if scheme.eq_ignore_ascii_case("data") => Location::Embedded(payload),
            Some((scheme, _)) if is_scheme(scheme) => Location::Url(uri),
            _ if uri.chars().take_while(|character| matches!(character, '/' | '\\')).count() > 1 => Location::Url(uri),
            _ => Location::File(self.find_file(uri)),
        }
    }

    /// Exporters also write unescaped names, backslashes, queries, and a case that only their file system ignores.
    fn find_file(&self, uri: &str) -> PathBuf {
        let without_query = uri.split(['?', '#']).next().unwrap_or(uri);
        let candidates = [decode_path(uri), uri.replace('\\', "/").into(), decode_path(without_query)];
        let exact_match = candidates.iter().find(|path| self.directory.join(path).is_file()).cloned();
        exact_match.or_else(|| self.find_ignoring_case(&candidates[0])).unwrap_or_else(|| decode_path(uri))
    }

    /// The only file below the model's directory whose path equals `path` apart from case.
    fn find_ignoring_case(&self, path: &Path) -> Option<PathBuf> {
        to_contained_path(path)?.iter().try_fold(PathBuf::new(), |parent, name| {
            let entries = fs::read_dir(Path::new(".").join(&self.directory).join(&parent)).ok()?.flatten();
            let mut names = entries.map(|entry| entry.file_name());
            let is_match = |other: &std::ffi::OsString| fold_case(other.as_ref()) == fold_case(name.as_ref());
            names.find(is_match).filter(|_| !names.any(|other| is_match(&other))).map(|name| parent.join(name))
        })
    }
}

pub fn get_directory(model_path: &Path) -> &Path {
    model_path.parent().unwrap_or(Path::new(""))
}

/// `path` without `.` components. `None` if it is absolute or has a `..` component.
pub fn to_contained_path(path: &Path) -> Option<PathBuf> {
    let components = path.components().filter(|component| *component != Component::CurDir);
    components.map(|component| matches!(component, Component::Normal(_)).then_some(component)).collect()
}

fn decode_path(uri: &str) -> PathBuf {
    percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/").into()
}

/// Whether every loader resolves `uri` to the relative `path`.
pub fn is_uri_of(uri: &str, path: &Path) -> bool {
    let decoded = PathBuf::from(&*percent_decode_str(uri).decode_utf8_lossy());
    !uri.contains(['\\', '?', '#']) && (decoded == path || to_contained_path(&decoded).is_some_and(|own| own == path))
}

pub fn encode_path(path: &Path) -> String {
    let segments = path.iter().map(|name| percent_encode(name.as_encoded_bytes(), RESERVED_CHARACTERS).to_string());
    segments.collect::<Vec<_>>().join("/")
}

/// Decodes the payload of [`Location::Embedded`].
pub fn decode_data_uri(payload: &str, pointer: &str) -> Result<Vec<u8>> {
    let create_error = || ModelErrorKind::invalid(pointer, "a data URI with valid base64");
    let (media_type, data) = payload.split_once(',').ok_or_else(create_error)?;
    let mut bytes = Vec::from_iter(percent_decode_str(data));
    if !media_type.to_ascii_lowercase().ends_with(";base64") {
        return Ok(bytes);
    }
    bytes.retain(|byte| !byte.is_ascii_whitespace());
    STANDARD_PAD_INDIFFERENT.decode(bytes).map_err(|_| create_error())
}

pub fn encode_data_uri(media_type: &str, bytes: &[u8]) -> String {
    let mut uri = format!("data:{media_type};base64,");
    STANDARD.encode_string(bytes, &mut uri);
    uri
}
