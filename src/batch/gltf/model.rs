//! Reads a model, and validates the properties that a job relies on.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::buffers::{Buffer, ByteRange};
use super::container::{ModelFile, read_regular_file};
use super::error::{ModelError, ModelErrorKind, Result};
use super::image_format::SourceKind;
use super::json::{get_elements, get_referenced, select_values, to_index};
use super::materials::list_slots;
use super::uri::{Location, Resolver, decode_data_uri};

/// The arrays of objects that a job reads or edits.
const OBJECT_ARRAYS: [&str; 10] = [
    "/accessors",
    "/buffers",
    "/bufferViews",
    "/images",
    "/materials",
    "/meshes",
    "/meshes/*/primitives",
    "/nodes",
    "/samplers",
    "/textures",
];

/// Each property that holds an index, with the top-level array that it refers to.
const REFERENCES: [(&str, &str); 10] = [
    ("/accessors/*/bufferView", "bufferViews"),
    ("/bufferViews/*/buffer", "buffers"),
    ("/bufferViews/*/extensions/*/buffer", "buffers"),
    ("/images/*/bufferView", "bufferViews"),
    ("/meshes/*/primitives/*/attributes/*", "accessors"),
    ("/meshes/*/primitives/*/extensions/KHR_draco_mesh_compression/bufferView", "bufferViews"),
    ("/meshes/*/primitives/*/indices", "accessors"),
    ("/meshes/*/primitives/*/material", "materials"),
    ("/nodes/*/mesh", "meshes"),
    ("/textures/*/sampler", "samplers"),
];

/// A glTF 2.0 model with its buffers. Images are read on demand.
pub struct Model {
    pub(super) path: PathBuf,
    /// The file as it was read, without its BIN chunk.
    pub(super) file: ModelFile,
    pub(super) document: Value,
    /// One for each element of the document's `buffers`.
    pub(super) buffers: Vec<Buffer>,
    pub(super) resolver: Resolver,
}

impl Model {
    /// Reads a `.gltf` or `.glb` file. It may refer to files below its own directory and below `allowed_directories`.
    pub fn read(path: impl AsRef<Path>, allowed_directories: &[PathBuf]) -> Result<Self, ModelError> {
        let path = path.as_ref();
        Self::read_and_validate(path, allowed_directories).map_err(|kind| kind.with_path(path))
    }

    fn read_and_validate(path: &Path, allowed_directories: &[PathBuf]) -> Result<Self> {
        let file = ModelFile::read(path)?;
        let document = parse_document(&file.text)?;
        validate_document(&document)?;
        let resolver = Resolver::new(path, allowed_directories);
        let mut model = Self { path: path.to_owned(), file, document, buffers: Vec::new(), resolver };
        for index in 0..model.count_elements("buffers") {
            let binary = model.file.binary.take();
            model.buffers.push(model.read_buffer(index, binary)?);
        }
        model.validate_buffer_views()?;
        Ok(model)
    }

    pub(super) fn count_elements(&self, array: &str) -> usize {
        get_elements(&self.document[array]).len()
    }

    /// `binary` is the BIN chunk, if this buffer may refer to it.
    fn read_buffer(&self, index: usize, binary: Option<Vec<u8>>) -> Result<Buffer> {
        let pointer = format!("/buffers/{index}");
        let length_pointer = format!("{pointer}/byteLength");
        let length = to_index(&self.document["buffers"][index]["byteLength"]);
        let length = length.ok_or_else(|| ModelErrorKind::invalid(&length_pointer, "a length in bytes"))?;
        let mut bytes = match self.resolve_object(&pointer)? {
            None => binary,
            Some(Location::Url(_)) => None,
            Some(location) => Some(self.read_location(location, &pointer)?),
        };
        if let Some(bytes) = &mut bytes {
            if bytes.len() < length {
                let expected = format!("at most the {} bytes of {}", bytes.len(), self.format_label(&pointer));
                return Err(ModelErrorKind::invalid(length_pointer, expected));
            }
            bytes.truncate(length);
        }
        Ok(Buffer::new(bytes))
    }

    fn validate_buffer_views(&self) -> Result<()> {
        let compressed_views = select_values(&self.document, "/bufferViews/*/extensions/*");
        let compressed_views = compressed_views.into_iter().filter(|(name, _)| name.ends_with("_meshopt_compression"));
        for (pointer, view) in select_values(&self.document, "/bufferViews/*").into_iter().chain(compressed_views) {
            let Some(range) = ByteRange::from_json(view, &self.document) else {
                return Err(ModelErrorKind::invalid(pointer, "a byte range within its buffer"));
            };
            // Only an extension can supply the data of a buffer that has neither a URI nor a BIN chunk.
            let has_source = self.buffers[range.buffer].bytes.is_some()
                || self.document["buffers"][range.buffer].get("uri").is_some();
            if !has_source && self.document.get("extensionsUsed").is_none() {
                return Err(ModelErrorKind::invalid(format!("/buffers/{}", range.buffer), "a uri or a BIN chunk"));
            }
        }
        Ok(())
    }

    pub(super) fn get_uri(&self, pointer: &str) -> Option<&str> {
        self.document.pointer(pointer)?["uri"].as_str()
    }

    /// The location of the `uri` of the object at `pointer`, if it has one.
    pub(super) fn resolve_object(&self, pointer: &str) -> Result<Option<Location<'_>>> {
        self.get_uri(pointer).map(|uri| self.resolver.resolve_uri(uri, pointer)).transpose()
    }

    /// The file that the object at `pointer` refers to, relative to the model's directory. It is not validated.
    pub(super) fn find_relative_path(&self, pointer: &str) -> Option<PathBuf> {
        if let Location::File(path) = self.resolver.locate_uri(self.get_uri(pointer)?) { Some(path) } else { None }
    }

    pub(super) fn read_location(&self, location: Location, pointer: &str) -> Result<Vec<u8>> {
        match location {
            Location::Embedded(payload) => decode_data_uri(payload, pointer),
            Location::Url(url) => Err(ModelErrorKind::Url { pointer: pointer.to_owned(), url: url.to_owned() }),
            Location::File(path) => read_regular_file(&self.resolver.directory.join(path))
                .map_err(|cause| ModelErrorKind::Resource { label: self.format_label(pointer), cause: cause.into() }),
        }
    }

    /// The encoded bytes of an image.
    pub(super) fn read_image(&self, index: usize) -> Result<Cow<'_, [u8]>> {
        let pointer = format!("/images/{index}");
        let Some(range) = self.find_image_range(index) else {
            let location = self.resolve_object(&pointer)?;
            let location = location.ok_or_else(|| ModelErrorKind::invalid(&pointer, "a uri or a bufferView"))?;
            return self.read_location(location, &pointer).map(Cow::Owned);
        };
        let buffer_pointer = format!("/buffers/{}", range.buffer);
        match (self.get_bytes(&range), self.get_uri(&buffer_pointer)) {
            (Some(bytes), _) => Ok(Cow::Borrowed(bytes)),
            (None, Some(url)) => Err(ModelErrorKind::Url { url: url.to_owned(), pointer: buffer_pointer }),
            (None, None) => Err(ModelErrorKind::invalid(buffer_pointer, "a uri or a BIN chunk")),
        }
    }

    pub(super) fn find_image_range(&self, index: usize) -> Option<ByteRange> {
        let view = get_referenced(&self.document, "bufferViews", &self.document["images"][index]["bufferView"]);
        ByteRange::from_json(view, &self.document)
    }

    /// The pointer of an object, followed by its file or its name, as in `/images/0 (wall.png)`.
    pub(super) fn format_label(&self, pointer: &str) -> String {
        let path = self.find_relative_path(pointer).map(|path| path.display().to_string());
        let name = path.or_else(|| Some(self.document.pointer(pointer)?["name"].as_str()?.to_owned()));
        name.map_or(pointer.to_owned(), |name| format!("{pointer} ({name})"))
    }

    /// The file stem of an image or, if it is embedded, its name without an image extension.
    pub(super) fn find_image_stem(&self, index: usize) -> Option<String> {
        let name = || self.document["images"][index]["name"].as_str().map(PathBuf::from);
        let path = self.find_relative_path(&format!("/images/{index}")).or_else(name)?;
        let has_extension =
            path.extension().is_some_and(|text| crate::io::is_readable_extension(&text.to_string_lossy()));
        Some(if has_extension { path.file_stem()? } else { path.file_name()? }.to_string_lossy().into_owned())
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Model").field("path", &self.path).finish_non_exhaustive()
    }
}

pub(super) fn parse_document(text: &str) -> Result<Value> {
    serde_json::from_str(text).map_err(|error| ModelErrorKind::InvalidJson { reason: error.to_string() })
}

fn validate_document(document: &Value) -> Result<()> {
    match document["asset"]["version"].as_str() {
        None => return Err(ModelErrorKind::invalid("/asset/version", "the glTF version \"2.0\"")),
        Some(version) if !version.starts_with("2.") => {
            return Err(ModelErrorKind::UnsupportedVersion { version: version.to_owned() });
        }
        Some(_) => {}
    }
    let validate_values = |pattern: &str, expected: &str, is_valid: &dyn Fn(&Value) -> bool| {
        let invalid_value = select_values(document, pattern).into_iter().find(|(_, value)| !is_valid(value));
        invalid_value.map_or(Ok(()), |(pointer, _)| Err(ModelErrorKind::invalid(pointer, expected)))
    };
    let validate_index = |pointer: String, index: &Value, array: &str| match get_referenced(document, array, index) {
        Value::Null => {
            let count = get_elements(&document[array]).len();
            Err(ModelErrorKind::invalid(pointer, format!("an index into /{array}, of length {count}, got {index}")))
        }
        _ => Ok(()),
    };

    for pattern in OBJECT_ARRAYS {
        validate_values(pattern, "an array", &Value::is_array)?;
        validate_values(&format!("{pattern}/*"), "an object", &Value::is_object)?;
    }
    for pattern in ["/textures/*/extensions", "/textures/*/extensions/*", "/materials/*/normalTexture"] {
        validate_values(pattern, "an object", &Value::is_object)?;
    }
    for pattern in ["/buffers/*/uri", "/images/*/uri"] {
        validate_values(pattern, "a string", &Value::is_string)?;
    }
    let sources = SourceKind::ALL.map(|kind| (format!("/textures/*{}", kind.get_pointer()), "images"));
    for (pattern, array) in REFERENCES.map(|(pattern, array)| (pattern.to_owned(), array)).into_iter().chain(sources) {
        for (pointer, index) in select_values(document, &pattern) {
            validate_index(pointer, index, array)?;
        }
    }
    for slot in list_slots(document).iter().filter(|slot| slot.is_standard()) {
        validate_index(format!("{}/index", slot.pointer), &slot.get_info(document)["index"], "textures")?;
    }
    Ok(())
}
