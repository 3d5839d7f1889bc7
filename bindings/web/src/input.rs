//! Copies an input from JavaScript.

use js_sys::{Float32Array, Int16Array, Uint8Array, Uint16Array};
use normalsmith::batch::MemoryInput;
use normalsmith::{Channels, Image, Samples, Size};
use wasm_bindgen::prelude::*;

use crate::Failure;

#[wasm_bindgen]
extern "C" {
    /// The result of `normalizeInput` in `lib/input.js`.
    #[wasm_bindgen(typescript_type = "object")]
    pub type JsInput;
    #[wasm_bindgen(method, getter)]
    fn name(this: &JsInput) -> String;
    #[wasm_bindgen(method, getter)]
    fn data(this: &JsInput) -> JsValue;
    #[wasm_bindgen(method, getter)]
    fn width(this: &JsInput) -> u32;
    #[wasm_bindgen(method, getter)]
    fn height(this: &JsInput) -> u32;
    /// From 1 to 4. `None` for an encoded file.
    #[wasm_bindgen(method, getter)]
    fn channels(this: &JsInput) -> Option<u32>;
    /// Whether two channels are x and y, and not grey and alpha.
    #[wasm_bindgen(method, getter, js_name = isRg)]
    fn is_rg(this: &JsInput) -> bool;
}

enum Content {
    Image(Image),
    File(Vec<u8>),
}

pub struct Input {
    name: String,
    content: Content,
}

impl Input {
    pub fn new(input: &JsInput) -> Result<Self, Failure> {
        let channels = match input.channels() {
            None => {
                let bytes = input.data().unchecked_into::<Uint8Array>().to_vec();
                return Ok(Self { name: input.name(), content: Content::File(bytes) });
            }
            Some(1) => Channels::Grey,
            Some(2) if input.is_rg() => Channels::Rg,
            Some(2) => Channels::GreyAlpha,
            Some(3) => Channels::Rgb,
            Some(_) => Channels::Rgba,
        };
        let image = Image::new(Size::new(input.width(), input.height()), channels, copy_samples(&input.data()))?;
        Ok(Self { name: input.name(), content: Content::Image(image) })
    }

    /// The library selects the sidecars among `candidates` by name.
    pub fn borrow_with_sidecars<'a>(&'a self, candidates: &'a [Self]) -> MemoryInput<'a> {
        let input = match &self.content {
            Content::Image(image) => MemoryInput::from(image).with_name(&self.name),
            Content::File(bytes) => MemoryInput::from_bytes(&self.name, bytes),
        };
        candidates.iter().fold(input, |input, candidate| match &candidate.content {
            Content::File(bytes) => input.with_sidecar(&candidate.name, bytes),
            Content::Image(_) => input,
        })
    }
}

fn copy_samples(array: &JsValue) -> Samples {
    if let Some(array) = array.dyn_ref::<Uint16Array>() {
        array.to_vec().into()
    } else if let Some(array) = array.dyn_ref::<Int16Array>() {
        array.to_vec().into()
    } else if let Some(array) = array.dyn_ref::<Float32Array>() {
        array.to_vec().into()
    } else {
        array.unchecked_ref::<Uint8Array>().to_vec().into()
    }
}
