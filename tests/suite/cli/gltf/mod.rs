//! `gltf`, and `inspect` on models. This file builds and parses models without the library's glTF code.

mod containers;
mod errors;
mod files;
mod generation;
mod inspection;
mod textures;

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use normalsmith::io::{self, ReadOptions, WriteOptions};
use normalsmith::{Format, Image, SampleType, Texture};
use serde_json::{Value, json};

use super::CliFixture;
use crate::normal_maps::{SIZE, create_encoded_image, create_valid_normal_map, remap_to_unorm};
use crate::support::create_terrain;

/// A model's JSON, its BIN chunk, and its files by relative path.
#[derive(Debug, Clone, Default)]
pub struct TestModel {
    document: Value,
    binary: Vec<u8>,
    files: BTreeMap<String, Vec<u8>>,
}

impl TestModel {
    fn new() -> Self {
        Self { document: json!({ "asset": { "version": "2.0" } }), ..Self::default() }
    }

    fn push_element(&mut self, array: &str, element: Value) -> usize {
        let mut elements = self.document[array].as_array().cloned().unwrap_or_default();
        elements.push(element);
        let index = elements.len() - 1;
        self.document[array] = elements.into();
        index
    }

    /// Appends to the BIN chunk, and returns the range's properties.
    fn add_bytes(&mut self, bytes: &[u8]) -> Value {
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        let range = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.document["buffers"] = json!([{ "byteLength": self.binary.len() }]);
        range
    }

    fn add_view(&mut self, bytes: &[u8]) -> usize {
        let range = self.add_bytes(bytes);
        self.push_element("bufferViews", range)
    }

    fn add_image(&mut self, bytes: &[u8]) -> usize {
        let view = self.add_view(bytes);
        self.push_element("images", json!({ "bufferView": view, "mimeType": "image/png" }))
    }

    /// Returns a `textureInfo` object.
    fn add_texture(&mut self, bytes: &[u8]) -> Value {
        let image = self.add_image(bytes);
        json!({ "index": self.push_element("textures", json!({ "source": image })) })
    }

    /// Adds a triangle of material 0, whose v increases downwards. The standard tangent is 1, 0, 0, 1.
    fn add_triangle(&mut self, tangent: [f32; 4]) {
        let attributes: [(&str, &[f32]); 4] = [
            ("POSITION", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]),
            ("NORMAL", &[0.0, 0.0, 1.0].repeat(3)),
            ("TANGENT", &tangent.repeat(3)),
            ("TEXCOORD_0", &[0.0, 1.0, 1.0, 1.0, 0.0, 0.0]),
        ];
        let mut primitive = json!({ "material": 0 });
        for (name, components) in attributes {
            let (view, kind) =
                (self.add_view(bytemuck::cast_slice(components)), format!("VEC{}", components.len() / 3));
            let accessor = json!({ "bufferView": view, "componentType": 5126, "count": 3, "type": kind });
            primitive["attributes"][name] = self.push_element("accessors", accessor).into();
        }
        self.push_element("meshes", json!({ "primitives": [primitive] }));
    }

    /// The extension of `name` selects the container.
    pub fn write(&self, fixture: &CliFixture, name: &str) {
        self.files.iter().for_each(|(path, bytes)| fixture.write_file(Path::new(name).with_file_name(path), bytes));
        let mut text = self.document.to_string().into_bytes();
        if name.ends_with(".gltf") {
            return fixture.write_file(name, text);
        }
        let mut binary = self.binary.clone();
        text.resize(text.len().next_multiple_of(4), b' ');
        binary.resize(binary.len().next_multiple_of(4), 0);
        let [total_length, text_length, binary_length] =
            [28 + text.len() + binary.len(), text.len(), binary.len()].map(|length| (length as u32).to_le_bytes());
        let parts: [&[u8]; 8] =
            [b"glTF\x02\0\0\0", &total_length, &text_length, b"JSON", &text, &binary_length, b"BIN\0", &binary];
        fixture.write_file(name, parts.concat());
    }

    /// Also reads every file and data URI that a buffer or an image refers to, by its URI.
    fn read(fixture: &CliFixture, name: &str) -> Self {
        let bytes = fixture.read_file(name);
        let read_word = |offset: usize| u32::from_le_bytes(*bytes[offset..].first_chunk().unwrap()) as usize;
        let (text, binary) = if name.ends_with(".glb") {
            assert_eq!((&bytes[..4], read_word(8), read_word(12) % 4), (&b"glTF"[..], bytes.len(), 0));
            (&bytes[20..][..read_word(12)], bytes.get(28 + read_word(12)..).unwrap_or_default())
        } else {
            (&bytes[..], &[][..])
        };
        let document: Value = serde_json::from_slice(text).unwrap();
        let objects = ["buffers", "images"].into_iter().filter_map(|array| document[array].as_array()).flatten();
        let uris = objects.filter_map(|object| object["uri"].as_str()).filter(|uri| !uri.starts_with("https:"));
        let read_uri = |uri: &str| match uri.split_once(";base64,") {
            Some((_, payload)) => STANDARD.decode(payload).unwrap(),
            None => {
                let path = percent_encoding::percent_decode_str(uri).decode_utf8().unwrap();
                fixture.read_file(Path::new(name).with_file_name(&*path))
            }
        };
        let files = uris.map(|uri| (uri.to_owned(), read_uri(uri))).collect();
        Self { document, binary: binary.to_vec(), files }
    }

    fn get_element(&self, array: &str, index: &Value) -> &Value {
        &self.document[array][index.as_u64().unwrap() as usize]
    }

    fn get_range_bytes(&self, range: &Value) -> &[u8] {
        let buffer = self.get_element("buffers", &range["buffer"]);
        let bytes = buffer["uri"].as_str().map_or(&self.binary, |uri| &self.files[uri]);
        let [offset, length, buffer_length] = [&range["byteOffset"], &range["byteLength"], &buffer["byteLength"]]
            .map(|value| value.as_u64().unwrap_or(0) as usize);
        assert_eq!(offset % 4, 0);
        &bytes[..buffer_length][offset..][..length]
    }

    fn get_image_bytes(&self, index: &Value) -> &[u8] {
        let image = self.get_element("images", index);
        match image["uri"].as_str() {
            Some(uri) => &self.files[uri],
            None => self.get_range_bytes(self.get_element("bufferViews", &image["bufferView"])),
        }
    }

    /// The texture of the `textureInfo` at `slot`, a JSON pointer below `/materials/`.
    fn get_texture(&self, slot: &str) -> &Value {
        self.get_element("textures", &self.document["materials"].pointer(&format!("/{slot}")).unwrap()["index"])
    }

    fn get_slot_bytes(&self, slot: &str) -> &[u8] {
        self.get_image_bytes(&self.get_texture(slot)["source"])
    }

    fn get_basis_bytes(&self, slot: &str) -> &[u8] {
        self.get_image_bytes(&self.get_texture(slot)["extensions"]["KHR_texture_basisu"]["source"])
    }

    /// Asserts that the BIN chunk has only the views and their padding.
    #[track_caller]
    fn assert_compact(&self) {
        let views = self.document["bufferViews"].as_array().unwrap().iter();
        let padded_lengths = views.map(|view| self.get_range_bytes(view).len().next_multiple_of(4));
        assert_eq!(self.binary.len(), padded_lengths.sum::<usize>());
    }
}

const NORMAL_SLOT: &str = "0/normalTexture";
const COLOR_SLOT: &str = "0/pbrMetallicRoughness/baseColorTexture";

fn encode_png(image: &Image) -> Vec<u8> {
    let mut texture = Texture::new(Format::Plain(image.layout()), image.size(), 1);
    texture.levels[0].bytes = list_samples(image);
    let mut bytes = Vec::new();
    io::encode(Cursor::new(&mut bytes), &texture, &WriteOptions::default()).unwrap();
    bytes
}

fn decode_image(bytes: &[u8]) -> Image {
    io::decode(Cursor::new(bytes), &ReadOptions::default()).unwrap().image
}

fn list_samples(image: &Image) -> Vec<u8> {
    (0..image.size().height).flat_map(|y| image.view().row(y)).copied().collect()
}

fn create_color_png() -> Vec<u8> {
    encode_png(&create_terrain(SIZE.width, SIZE.height, SampleType::U8))
}

fn create_green_up_png() -> Vec<u8> {
    encode_png(&create_valid_normal_map(SampleType::U8))
}

fn create_green_down_png() -> Vec<u8> {
    encode_png(&create_encoded_image(SampleType::U8, |[x, y, z], _, _| remap_to_unorm([x, -y, z])))
}

/// The mean absolute difference of red, green and blue, in 8-bit codes.
fn compute_mean_difference(first: &[u8], second: &[u8]) -> f32 {
    let [first, second] = [first, second].map(decode_image);
    assert_eq!(first.size(), second.size());
    let list_colors = |image: &Image| {
        let samples = list_samples(image);
        Vec::from_iter(samples.chunks(image.layout().texel_bytes()).flat_map(|texel| &texel[..3]).copied())
    };
    let differences = list_colors(&first).into_iter().zip(list_colors(&second)).map(|(a, b)| f32::from(a.abs_diff(b)));
    differences.sum::<f32>() / (3 * first.size().area()) as f32
}

#[track_caller]
fn assert_green_up(png: &[u8]) {
    let difference = compute_mean_difference(png, &create_green_up_png());
    assert!(png.starts_with(b"\x89PNG") && difference < 0.01, "{difference}");
}

/// One material whose normal texture precedes its base color in the BIN chunk.
fn create_packed_model(normal_png: &[u8]) -> TestModel {
    let mut model = TestModel::new();
    let [normal, color] = [normal_png, &create_color_png()].map(|png| model.add_texture(png));
    model.push_element(
        "materials",
        json!({ "normalTexture": normal, "pbrMetallicRoughness": { "baseColorTexture": color } }),
    );
    model
}

/// One material whose normal texture is green down, with the images and one buffer in files.
pub fn create_external_model() -> TestModel {
    let mut model = create_packed_model(&[]);
    model.document["images"] = json!([{ "uri": "maps/bumpy%20wall.png" }, { "uri": "maps/color.png" }]);
    model.document["buffers"] = json!([{ "uri": "mesh.bin", "byteLength": 6 }]);
    model.document["bufferViews"] = json!([{ "buffer": 0, "byteLength": 6 }]);
    let files = [
        ("maps/bumpy wall.png", create_green_down_png()),
        ("maps/color.png", create_color_png()),
        ("mesh.bin", b"vertex".to_vec()),
    ];
    model.files = files.map(|(path, bytes)| (path.to_owned(), bytes)).into();
    model
}

/// Converts `model` from GLB to GLB.
#[track_caller]
fn convert_model(model: &TestModel, options: &str) -> (TestModel, Value) {
    let fixture = CliFixture::new();
    model.write(&fixture, "in.glb");
    let report = fixture.run_json(&format!("gltf in.glb -o out.glb {options}"));
    (TestModel::read(&fixture, "out.glb"), report)
}
