//! Names the files of an output model, so that they replace no input and no file of another model.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::container::ModelFile;
use super::error::{ModelError, ModelErrorKind};
use super::json::find_objects;
use super::model::parse_document;
use super::uri::{Location, Resolver, get_directory, to_contained_path};
use crate::batch::file_identity::{canonicalize_directory, fold_case, resolve_parent_components};
use crate::batch::{ConflictAction, OutputFile, ProtectedFiles};
use crate::io::{self, is_model_path};

/// One file of an output model.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlannedFile {
    /// The path, and whether an existing file is replaced.
    pub file: OutputFile,
    /// The content.
    pub bytes: Vec<u8>,
    /// Whether the file already has that content, and is not written.
    pub is_unchanged: bool,
}

impl std::fmt::Debug for PlannedFile {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("PlannedFile").field("file", &self.file).finish_non_exhaustive()
    }
}

impl PlannedFile {
    /// Fails if a file with other content exists, unless `may_replace`.
    pub(super) fn new(path: PathBuf, bytes: Vec<u8>, may_replace: bool) -> Result<Self, ModelError> {
        let is_unchanged = has_content(&path, &bytes);
        if !is_unchanged && !may_replace && resolve_parent_components(&path).symlink_metadata().is_ok() {
            return Err(ModelErrorKind::Exists.with_path(&path));
        }
        let on_conflict = if may_replace { ConflictAction::Replace } else { ConflictAction::RequireIdentical };
        Ok(Self { file: OutputFile { path, on_conflict }, bytes, is_unchanged })
    }

    pub(super) fn write(&self) -> Result<(), ModelError> {
        self.file.create_parent_directories()?;
        let replace = self.file.on_conflict.is_replacing();
        Ok(io::write_atomically(&self.file.path, replace, |file| file.write_all(&self.bytes))?)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileOrigin {
    /// An unchanged file of the input.
    Copied,
    /// A new image.
    Encoded,
    /// A new or modified buffer.
    Buffer,
}

/// The files that an output model refers to.
pub struct OutputFiles {
    pub files: Vec<PlannedFile>,
    /// Whether the input model is in the same directory, so that the output can share its unchanged files.
    pub is_beside_input: bool,
    /// Whether only an unchanged file keeps its name, as another model can share no other, and existing files are replaced.
    pub has_fixed_names: bool,
    output: PathBuf,
    inputs: ProtectedFiles,
    overwrites: bool,
    /// The files of the model that the output replaces, and those of the other models in its directory.
    existing_files: OnceCell<[ProtectedFiles; 2]>,
}

impl OutputFiles {
    pub fn new(input: &Path, output: &Path, inputs: ProtectedFiles, overwrites: bool) -> Self {
        let [input_directory, output_directory] =
            [input, output].map(|path| canonicalize_directory(get_directory(path)));
        let is_beside_input = input_directory == output_directory;
        let (output, existing_files) = (output.to_owned(), OnceCell::new());
        Self { files: Vec::new(), is_beside_input, has_fixed_names: false, output, inputs, overwrites, existing_files }
    }

    /// As [`Self::add_file`], named after the output.
    pub fn add_buffer(&mut self, bytes: Vec<u8>) -> Result<PathBuf, ModelError> {
        let name = Path::new(self.output.file_name().unwrap_or_default()).with_extension("bin");
        self.add_file(&name, bytes, FileOrigin::Buffer)
    }

    /// Adds a file at or near `preferred_path`, and returns its path. Both are relative to the output's directory.
    pub fn add_file(
        &mut self,
        preferred_path: &Path,
        bytes: Vec<u8>,
        origin: FileOrigin,
    ) -> Result<PathBuf, ModelError> {
        let file_name = PathBuf::from(preferred_path.file_name().unwrap_or_default());
        let is_shared = origin == FileOrigin::Copied && to_contained_path(preferred_path).is_some();
        let preferred_path = to_contained_path(preferred_path).unwrap_or(file_name);
        // Beside the input, a name without the output's stem would look like a file of the input.
        let first_attempt =
            usize::from(self.is_beside_input && origin == FileOrigin::Encoded || self.has_fixed_names && !is_shared);
        for relative_path in (first_attempt..).map(|attempt| self.derive_path(&preferred_path, attempt)) {
            let path = get_directory(&self.output).join(&relative_path);
            match self.files.iter().find(|other| fold_case(&other.file.path) == fold_case(&path)) {
                Some(other) if other.file.path == path && other.bytes == bytes => return Ok(relative_path),
                Some(_) => continue,
                None if fold_case(&path) == fold_case(&self.output) => continue,
                None => {}
            }
            let mut may_replace = self.has_fixed_names;
            let existing_path = resolve_parent_components(&path);
            if !may_replace && existing_path.exists() && !has_content(&path, &bytes) {
                let [own_files, other_files] = self.existing_files.get_or_init(|| list_existing_files(&self.output));
                if self.inputs.contains(&path) || other_files.contains(&path) {
                    continue;
                }
                let is_replaceable = origin == FileOrigin::Buffer || io::has_checksum(&existing_path, 0);
                may_replace = self.overwrites || own_files.contains(&path) && is_replaceable;
            }
            self.files.push(PlannedFile::new(path, bytes, may_replace)?);
            return Ok(relative_path);
        }
        unreachable!("the attempts are unbounded")
    }

    /// `path`, then with the output's stem before its name, and then also with a number after it.
    fn derive_path(&self, path: &Path, attempt: usize) -> PathBuf {
        let [output_stem, stem] = [&*self.output, path].map(|path| path.file_stem().unwrap_or_default());
        let remainder = stem.as_encoded_bytes().strip_prefix(output_stem.as_encoded_bytes());
        let mut name = OsString::new();
        if attempt > 0 && !matches!(remainder, Some([] | [b'_', ..])) {
            name.extend([output_stem, "_".as_ref()]);
        }
        name.push(stem);
        if attempt > 1 {
            name.push(format!("_{attempt}"));
        }
        path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
    }
}

fn has_content(path: &Path, bytes: &[u8]) -> bool {
    let path = resolve_parent_components(path);
    fs::metadata(&path).is_ok_and(|metadata| metadata.is_file() && metadata.len() == bytes.len() as u64)
        && fs::read(&path).is_ok_and(|content| content == bytes)
}

/// The files that the document of the model at `path` refers to. None of them is read.
pub fn list_referenced_files(path: &Path, document: &serde_json::Value) -> Vec<PathBuf> {
    let resolver = Resolver::new(path, &[]);
    let objects = find_objects(document, |object| object.contains_key("uri")).into_iter();
    let locations = objects.filter_map(|(_, object)| Some(resolver.locate_uri(object["uri"].as_str()?)));
    let to_path =
        |location| if let Location::File(path) = location { Some(resolver.directory.join(path)) } else { None };
    locations.filter_map(to_path).collect()
}

/// The files that the model at `path` refers to, and may read. A model that cannot be parsed has none.
pub fn list_readable_files(path: &Path, allowed_directories: &[PathBuf]) -> Vec<PathBuf> {
    let Ok(document) = ModelFile::read(path).and_then(|file| parse_document(&file.text)) else { return Vec::new() };
    let resolver = Resolver::new(path, allowed_directories);
    list_referenced_files(path, &document).into_iter().filter(|file| resolver.is_allowed(file)).collect()
}

/// See [`OutputFiles::existing_files`]. A model that cannot be parsed has no files.
fn list_existing_files(output: &Path) -> [ProtectedFiles; 2] {
    let mut files = [ProtectedFiles::default(), ProtectedFiles::default()];
    let entries = fs::read_dir(canonicalize_directory(get_directory(output))).into_iter().flatten().flatten();
    for path in entries.map(|entry| entry.path()).filter(|path| is_model_path(path)) {
        if let Ok(document) = ModelFile::read(&path).and_then(|file| parse_document(&file.text)) {
            files[usize::from(path.file_name() != output.file_name())].extend(list_referenced_files(&path, &document));
        }
    }
    files
}
