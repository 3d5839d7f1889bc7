//! Stores a model's images and buffers for its output: all in one GLB, or each as it was stored in the input.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::container::{ModelFile, is_glb_path};
use super::error::{ModelError, ModelErrorKind, Result};
use super::image_format::{ImageFormat, SourceKind};
use super::json::{find_objects, remove_member, write_edited};
use super::model::{Model, parse_document};
use super::output_files::{FileOrigin, OutputFiles};
use super::rewrite::NewImage;
use super::uri::{Location, encode_data_uri, encode_path, is_uri_of};

const BUFFER_MEDIA_TYPE: &str = "application/octet-stream";

/// Encodes the model for `output`, and adds the files that it refers to to `files`.
pub fn encode_model(
    model: Model,
    new_images: BTreeMap<usize, NewImage>,
    output: &Path,
    files: &mut OutputFiles,
) -> Result<Vec<u8>, ModelError> {
    let mut layout = ModelLayout { model, files, is_glb: is_glb_path(output) };
    let embedded_images = layout.store_images(new_images)?;
    layout.model.compact_buffers();
    let binary = if layout.is_glb { layout.build_binary_chunk(embedded_images) } else { None };
    for buffer in usize::from(binary.is_some())..layout.model.buffers.len() {
        layout.store_buffer(buffer)?;
    }
    layout.copy_extension_files()?;

    let ModelLayout { model: Model { file, document, .. }, is_glb, .. } = layout;
    let mut text = String::new();
    write_edited(&mut text, &file.text, &parse_document(&file.text).expect("the text was parsed before"), &document);
    let file = ModelFile { text, binary, ..file };
    if is_glb { file.encode_glb() } else { file.encode_text() }.map_err(|kind| kind.with_path(output))
}

struct ModelLayout<'a> {
    model: Model,
    files: &'a mut OutputFiles,
    is_glb: bool,
}

impl ModelLayout<'_> {
    fn wrap_error(&self, kind: ModelErrorKind) -> ModelError {
        kind.with_path(&self.model.path)
    }

    /// Returns the images that move to the BIN chunk.
    fn store_images(&mut self, mut new_images: BTreeMap<usize, NewImage>) -> Result<Vec<(usize, Vec<u8>)>, ModelError> {
        let mut embedded_images = Vec::new();
        // In reverse, so that an added image leaves its predecessor's view before that image replaces the view's data.
        for image in (0..self.model.count_elements("images")).rev() {
            let bytes = match new_images.remove(&image) {
                Some(new_image) => self.store_new_image(image, new_image)?,
                None => self.store_unchanged_image(image)?,
            };
            embedded_images.extend(bytes.map(|bytes| (image, bytes)));
        }
        embedded_images.reverse();
        Ok(embedded_images)
    }

    /// Returns the image's bytes if it moves to the BIN chunk.
    fn store_new_image(
        &mut self,
        image: usize,
        NewImage { bytes, stem }: NewImage,
    ) -> Result<Option<Vec<u8>>, ModelError> {
        let format = ImageFormat::detect(&bytes).expect("a new image is PNG or KTX2");
        let pointer = format!("/images/{image}");
        let old_file = self.model.find_relative_path(&pointer);
        self.model.document["images"][image]["mimeType"] = format.get_media_type().into();
        match (self.model.find_image_range(image), old_file.zip(stem)) {
            (Some(range), _) => self.model.replace_image_view(image, range, &bytes),
            (None, _) if self.is_glb => return Ok(Some(bytes)),
            (None, Some((old_file, stem))) => {
                let extension = if format.get_source_kind() == SourceKind::Basis { "ktx2" } else { "png" };
                let path = self.files.add_file(
                    &old_file.with_file_name(format!("{stem}.{extension}")),
                    bytes,
                    FileOrigin::Encoded,
                )?;
                self.set_path(&pointer, &path);
            }
            (None, None) => self.set_uri(&pointer, encode_data_uri(format.get_media_type(), &bytes)),
        }
        Ok(None)
    }

    /// Returns the image's bytes if it moves to the BIN chunk.
    fn store_unchanged_image(&mut self, image: usize) -> Result<Option<Vec<u8>>, ModelError> {
        let pointer = format!("/images/{image}");
        let location = self.model.resolve_object(&pointer).map_err(|kind| self.wrap_error(kind))?;
        let is_file = match location {
            _ if self.model.find_image_range(image).is_some() => return Ok(None),
            None | Some(Location::Url(_)) => return Ok(None),
            Some(location) => matches!(location, Location::File(_)),
        };
        if self.is_glb {
            let bytes = self.model.read_image(image).map_err(|kind| self.wrap_error(kind))?.into_owned();
            let object = &mut self.model.document["images"][image];
            if let Some(format) = ImageFormat::detect(&bytes) {
                object["mimeType"] = format.get_media_type().into();
            }
            // An image in a buffer view must have a media type.
            if object.get("mimeType").is_some() {
                return Ok(Some(bytes));
            }
        }
        if is_file { self.copy_file(&pointer).map(|()| None) } else { Ok(None) }
    }

    /// Joins the buffers and `images`. `None` if there is no data.
    fn build_binary_chunk(&mut self, images: Vec<(usize, Vec<u8>)>) -> Option<Vec<u8>> {
        let model = &mut self.model;
        if images.is_empty() && !(0..model.buffers.len()).any(|buffer| model.is_joinable(buffer)) {
            return None;
        }
        model.join_buffers();
        let mut views = HashMap::new();
        for (image, bytes) in images {
            let view = *views.entry(bytes).or_insert_with_key(|bytes| model.add_buffer_view(0, bytes));
            let object = &mut model.document["images"][image];
            remove_member(object, "uri");
            object["bufferView"] = view.into();
        }
        model.buffers[0].bytes.take()
    }

    /// Stores a buffer other than the BIN chunk.
    fn store_buffer(&mut self, index: usize) -> Result<(), ModelError> {
        let pointer = format!("/buffers/{index}");
        let buffer = &mut self.model.buffers[index];
        let (Some(bytes), is_modified) = (buffer.bytes.take(), buffer.is_modified) else { return Ok(()) };
        match (self.model.find_relative_path(&pointer), self.model.get_uri(&pointer)) {
            (Some(_), _) if !is_modified && !self.is_glb => self.copy_file(&pointer)?,
            (None, Some(_)) if !is_modified => {}
            (old_file, uri) if !self.is_glb && (old_file.is_some() || uri.is_none()) => {
                let path = self.files.add_buffer(bytes)?;
                self.set_path(&pointer, &path);
            }
            _ => self.set_uri(&pointer, encode_data_uri(BUFFER_MEDIA_TYPE, &bytes)),
        }
        Ok(())
    }

    /// Extensions name files too, such as the light profiles of `EXT_lights_ies`. Other values of `uri` are ignored.
    fn copy_extension_files(&mut self) -> Result<(), ModelError> {
        let is_file = |pointer: &String| {
            let path = self.model.find_relative_path(pointer).filter(|_| pointer.contains("/extensions/"));
            path.is_some_and(|path| self.model.resolver.directory.join(path).is_file())
        };
        let objects = find_objects(&self.model.document, |object| object.contains_key("uri"));
        let pointers: Vec<_> = objects.into_iter().map(|(pointer, _)| pointer).filter(is_file).collect();
        pointers.iter().try_for_each(|pointer| self.copy_file(pointer))
    }

    /// Makes the unchanged file of the object at `pointer` available to the output.
    fn copy_file(&mut self, pointer: &str) -> Result<(), ModelError> {
        let location = self.model.resolve_object(pointer).map_err(|kind| self.wrap_error(kind))?;
        let Some(Location::File(mut path)) = location else { return Ok(()) };
        if !self.files.is_beside_input || path.is_absolute() {
            let bytes = self.model.read_location(Location::File(path.clone()), pointer);
            let bytes = bytes.map_err(|kind| self.wrap_error(kind))?;
            path = self.files.add_file(&path, bytes, FileOrigin::Copied)?;
        }
        self.set_path(pointer, &path);
        Ok(())
    }

    fn set_path(&mut self, pointer: &str, path: &Path) {
        if !self.model.get_uri(pointer).is_some_and(|uri| is_uri_of(uri, path)) {
            self.set_uri(pointer, encode_path(path));
        }
    }

    fn set_uri(&mut self, pointer: &str, uri: String) {
        self.model.document.pointer_mut(pointer).expect("the pointer is from this document")["uri"] = uri.into();
    }
}
