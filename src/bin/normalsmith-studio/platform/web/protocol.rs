//! The messages between the page and a worker. Each is an array of `Uint8Array`: a header in postcard's format, and
//! then the buffers that it refers to by index, so that samples and files are never serialized.

use std::path::PathBuf;

use anyhow::Result;
use js_sys::{Array, Uint8Array};
use normalsmith::io::{Metadata, ReadOptions};
use normalsmith::{Image, Layout, SampleType, Samples, Size};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue};

/// Its response is a `Result` of the stated type, whose error is a message for the user.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Gives an [`ImageHandle`] and its `Metadata`.
    Decode { file: FileHandle, options: ReadOptions },
    /// Gives an [`ExportResponse`].
    Export(Box<ExportArguments>),
    /// Gives a sentence that describes the result.
    SelfTest,
}

#[derive(Serialize, Deserialize)]
pub struct ExportArguments {
    /// A `JobConfig` as JSON, because it needs a self-describing format.
    pub config: String,
    pub range: Option<[f64; 2]>,
    pub input: PathBuf,
    pub image: ImageHandle,
    pub metadata: Metadata,
    pub height_layer: Option<ImageHandle>,
    pub linked_files: Vec<FileHandle>,
}

#[derive(Serialize, Deserialize)]
pub struct ExportResponse {
    pub files: Vec<FileHandle>,
    pub notes: Vec<String>,
    pub used_gpu: bool,
}

#[derive(Serialize, Deserialize)]
pub struct FileHandle {
    pub path: PathBuf,
    buffer_index: u32,
}

#[derive(Serialize, Deserialize)]
pub struct ImageHandle {
    size: Size,
    layout: Layout,
    buffer_index: u32,
}

pub struct Envelope(Array);

impl Envelope {
    pub fn new() -> Self {
        Self(Array::new_with_length(1))
    }

    pub fn from_js(array: JsValue) -> Self {
        Self(array.unchecked_into())
    }

    pub fn into_js(self, header: &impl Serialize) -> Array {
        self.0.set(0, Uint8Array::from(&postcard::to_vec(header).expect("the header is plain data")[..]).into());
        self.0
    }

    pub fn read_header<T: DeserializeOwned>(&self) -> T {
        postcard::from_bytes(&self.get_buffer(0).to_vec()).expect("both sides are the same module")
    }

    pub fn add_file(&self, path: PathBuf, bytes: &Uint8Array) -> FileHandle {
        FileHandle { path, buffer_index: self.0.push(bytes) - 1 }
    }

    pub fn get_file(&self, file: &FileHandle) -> Uint8Array {
        self.get_buffer(file.buffer_index)
    }

    pub fn add_image(&self, image: &Image) -> ImageHandle {
        let bytes: &[u8] = match image.samples() {
            Samples::U8(samples) => samples,
            Samples::U16(samples) => bytemuck::cast_slice(samples),
            Samples::I16(samples) => bytemuck::cast_slice(samples),
            Samples::F32(samples) => bytemuck::cast_slice(samples),
        };
        ImageHandle {
            size: image.size(),
            layout: image.layout(),
            buffer_index: self.0.push(&Uint8Array::from(bytes)) - 1,
        }
    }

    pub fn copy_image(&self, &ImageHandle { size, layout, buffer_index }: &ImageHandle) -> Result<Image> {
        let bytes = self.get_buffer(buffer_index);
        let samples: Samples = match layout.sample {
            SampleType::U8 => copy_samples::<u8>(&bytes)?.into(),
            SampleType::U16 => copy_samples::<u16>(&bytes)?.into(),
            SampleType::I16 => copy_samples::<i16>(&bytes)?.into(),
            SampleType::F32 => copy_samples::<f32>(&bytes)?.into(),
        };
        Ok(Image::new(size, layout.channels, samples)?)
    }

    fn get_buffer(&self, index: u32) -> Uint8Array {
        self.0.get(index).unchecked_into()
    }
}

/// Fails instead of aborting if the allocation does, which would close every open image.
fn copy_samples<T: bytemuck::Pod>(bytes: &Uint8Array) -> Result<Vec<T>> {
    let Ok(mut samples) = bytemuck::allocation::try_zeroed_vec(bytes.length() as usize / size_of::<T>()) else {
        anyhow::bail!("out of memory; close another image");
    };
    bytes.copy_to(bytemuck::cast_slice_mut(&mut samples));
    Ok(samples)
}
