//! Applies the results of the tasks to a model's materials, textures and images.
//!
//! Textures and images are never renumbered, because an unknown extension may hold their indices.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;

use serde_json::{Map, Value, json};

use super::image_format::SourceKind;
use super::json::{count_references, get_elements, push_element, remove_member};
use super::materials::{Slot, TEXTURE_TRANSFORM, list_sources};
use super::model::Model;
use super::tasks::{Operation, TextureTask};
use super::texture::{OutputImage, TextureResult};
use crate::io::{self, WriteOptions};
use crate::settings::{NamedContent, replace_green_token};
use crate::types::{Channels, Format, Layout, SampleType, Size, Texture};

/// The new content of an image. The image's `uri` or `bufferView` still shows how its predecessor was stored.
pub struct NewImage {
    pub bytes: Vec<u8>,
    /// The file stem. `None`: it is a placeholder, which needs no file.
    pub stem: Option<String>,
}

/// Edits the document, and returns the new content of images by index.
pub fn apply_results(model: &mut Model, results: Vec<(&TextureTask, TextureResult)>) -> BTreeMap<usize, NewImage> {
    let original_extensions = list_texture_extensions(&model.document);
    let texture_counts = count_references(&model.document, |key| key == "index" || key.contains("texture"));
    let mut results: Vec<_> = results.into_iter().filter(|(_, result)| !result.images.is_empty()).collect();

    // All old images are detached first, so that a new image can take the index of one that is no longer used.
    let document = &mut model.document;
    let texture_lists =
        Vec::from_iter(results.iter().map(|(task, _)| prepare_textures(document, task, &texture_counts)));
    for ((_, result), textures) in results.iter_mut().zip(&texture_lists) {
        for (kind, image) in &result.images {
            if let OutputImage::Existing(image) = image {
                set_source(document, textures, *kind, *image);
            }
        }
    }
    let image_counts = count_references(document, |key| key == "source" || key.contains("image"));
    let old_images = results.iter().flat_map(|(task, _)| &task.sources).map(|&(_, image)| image);
    let mut unused_images: BTreeSet<_> = old_images.filter(|image| !image_counts.contains_key(image)).collect();

    let mut new_images = BTreeMap::new();
    for ((task, result), textures) in results.into_iter().zip(texture_lists) {
        for (kind, image) in result.images {
            let OutputImage::Encoded(bytes) = image else { continue };
            let predecessor = task.sources.iter().find(|source| source.0 == kind).unwrap_or(&task.sources[0]).1;
            let rename = |stem: &str| match task.operation {
                Operation::Convert => replace_green_token(stem, result.green),
                _ if NamedContent::from_stem(stem).is_some() => stem.to_owned(),
                _ => format!("{stem}_normal"),
            };
            let stem = model.find_image_stem(predecessor).map_or("normal".to_owned(), |stem| rename(&stem));
            let document = &mut model.document;
            let image = match unused_images.remove(&predecessor) {
                true => predecessor,
                false => {
                    let object = copy_members(&document["images"][predecessor], &["bufferView", "name", "uri"]);
                    push_element(document, "images", object)
                }
            };
            if let Some(Value::String(name)) = document["images"][image].get_mut("name") {
                *name = rename(name);
            }
            set_source(document, &textures, kind, image);
            new_images.insert(image, NewImage { bytes, stem: Some(stem) });
        }
    }
    new_images
        .extend(unused_images.into_iter().map(|image| (image, NewImage { bytes: encode_placeholder(), stem: None })));
    update_extension_lists(&mut model.document, &original_extensions);
    new_images
}

/// Gives the task's materials textures that have no image and no other use. Returns their indices.
fn prepare_textures(document: &mut Value, task: &TextureTask, reference_counts: &BTreeMap<usize, usize>) -> Vec<usize> {
    let mut slots_by_texture = BTreeMap::<usize, Vec<&Slot>>::new();
    for slot in &task.slots {
        slots_by_texture.entry(slot.get_texture_index(document).expect("the model is valid")).or_default().push(slot);
    }
    let prepare_texture = |(texture, slots): (usize, Vec<&Slot>)| {
        let object = &document["textures"][texture];
        if task.operation != Operation::Convert {
            let object = copy_members(object, &["sampler"]);
            let texture = push_element(document, "textures", object);
            slots.iter().for_each(|base_color| add_normal_slot(document, base_color, texture));
            return texture;
        }
        let mut object = object.clone();
        remove_sources(&mut object);
        if reference_counts[&texture] == slots.len() {
            document["textures"][texture] = object;
            return texture;
        }
        let texture = push_element(document, "textures", object);
        for slot in slots {
            document.pointer_mut(&slot.pointer).expect("the slot exists")["index"] = texture.into();
        }
        texture
    };
    slots_by_texture.into_iter().map(prepare_texture).collect()
}

/// Adds a `normalTexture` that has the texture coordinates of `base_color`.
fn add_normal_slot(document: &mut Value, base_color: &Slot, texture: usize) {
    let base_info = base_color.get_info(document);
    let mut info = copy_members(base_info, &["texCoord"]);
    info["index"] = texture.into();
    if let Some(transform) = base_info["extensions"].get(TEXTURE_TRANSFORM) {
        info["extensions"] = json!({ TEXTURE_TRANSFORM: transform });
    }
    document["materials"][base_color.material]["normalTexture"] = info;
}

fn copy_members(object: &Value, keys: &[&str]) -> Value {
    keys.iter().filter_map(|&key| Some((key.to_owned(), object.get(key)?.clone()))).collect::<Map<_, _>>().into()
}

fn remove_sources(texture: &mut Value) {
    remove_member(texture, "source");
    if let Some(Value::Object(extensions)) = texture.get_mut("extensions") {
        extensions.retain(|name, _| SourceKind::ALL.iter().all(|kind| kind.get_extension() != Some(name)));
        if extensions.is_empty() {
            remove_member(texture, "extensions");
        }
    }
}

fn set_source(document: &mut Value, textures: &[usize], kind: SourceKind, image: usize) {
    for &texture in textures {
        let texture = &mut document["textures"][texture];
        let owner = if let Some(name) = kind.get_extension() { &mut texture["extensions"][name] } else { texture };
        owner["source"] = image.into();
    }
}

/// Each image extension that a texture has, and whether some texture has it without a fallback.
fn list_texture_extensions(document: &Value) -> BTreeMap<&'static str, bool> {
    let mut extensions = BTreeMap::new();
    for sources in get_elements(&document["textures"]).iter().map(list_sources) {
        for name in sources.iter().filter_map(|(kind, _)| kind.get_extension()) {
            *extensions.entry(name).or_default() |= sources[0].0 != SourceKind::Core;
        }
    }
    extensions
}

/// Declares the image extensions that the job introduced, and removes those that it eliminated.
fn update_extension_lists(document: &mut Value, original_extensions: &BTreeMap<&'static str, bool>) {
    let extensions = list_texture_extensions(document);
    for name in SourceKind::ALL.into_iter().filter_map(SourceKind::get_extension) {
        let is_required = extensions.get(name);
        if is_required == original_extensions.get(name) {
            continue;
        }
        for (list, is_listed) in
            [("extensionsUsed", is_required.is_some()), ("extensionsRequired", is_required == Some(&true))]
        {
            let mut names = get_elements(&document[list]).to_vec();
            names.retain(|other| is_listed || other != name);
            names.extend(Some(name.into()).filter(|name| is_listed && !names.contains(name)));
            if names.is_empty() {
                remove_member(document, list);
            } else {
                document[list] = names.into();
            }
        }
    }
}

/// A PNG of one texel, for an image that lost its last reference.
fn encode_placeholder() -> Vec<u8> {
    let texture = Texture::new(Format::Plain(Layout::new(Channels::Rgb, SampleType::U8)), Size::new(1, 1), 1);
    let mut bytes = Vec::new();
    io::encode(Cursor::new(&mut bytes), &texture, &WriteOptions::default()).expect("PNG stores RGB");
    bytes
}
