//! The WebAssembly module of the npm package. `lib/index.js` validates the types of its arguments.
#![cfg(target_arch = "wasm32")]

mod input;
mod options;
mod output;

use std::cell::Cell;

use js_sys::Array;
use normalsmith::Generator;
use normalsmith::batch::records::build_layer_record;
use normalsmith::batch::{HintSyntax, Import, MemoryInput, MemoryJob, OptionKeys};
use normalsmith::config::JobConfig;
use wasm_bindgen::prelude::*;

use crate::input::{Input, JsInput};

thread_local! {
    static PANIC_MESSAGE: Cell<Option<String>> = const { Cell::new(None) };
}

/// An error's message, which JavaScript receives as a thrown string.
pub struct Failure(String);

impl<E: std::error::Error + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(OptionKeys.format_error(&error))
    }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        failure.0.into()
    }
}

#[wasm_bindgen(start)]
fn install_panic_hook() {
    std::panic::set_hook(Box::new(|info| PANIC_MESSAGE.set(Some(info.to_string()))));
}

/// The message of the panic that caused a trap, if one did.
#[wasm_bindgen(js_name = takePanicMessage)]
pub fn take_panic_message() -> Option<String> {
    PANIC_MESSAGE.take()
}

/// The arguments of a call, copied into this module's memory.
struct Call {
    config: JobConfig,
    generator: Generator,
    input: Input,
    /// Linked images and sidecars.
    other_inputs: Vec<Input>,
}

impl Call {
    fn new(input: &JsInput, options: &[String], other_inputs: &[JsInput]) -> Result<Self, Failure> {
        let config = options::parse_options(options)?;
        Ok(Self {
            generator: Generator::new(&config.to_options())?,
            config,
            input: Input::new(input)?,
            other_inputs: other_inputs.iter().map(Input::new).collect::<Result<_, _>>()?,
        })
    }

    fn borrow_input(&self) -> MemoryInput<'_> {
        self.input.borrow_with_sidecars(&self.other_inputs)
    }

    fn create_job(&self) -> Result<MemoryJob, Failure> {
        let linked_inputs: Vec<_> =
            self.other_inputs.iter().map(|input| input.borrow_with_sidecars(&self.other_inputs)).collect();
        for path in self.config.list_linked_files() {
            if linked_inputs.iter().all(|input| input.name() != path) {
                return Err(Failure(format!(
                    "no input is named {path:?}; pass the image itself, or list it in `files`"
                )));
            }
        }
        Ok(MemoryJob::with_linked_inputs(&self.config, &linked_inputs)?)
    }
}

/// Returns the maps and the report.
#[wasm_bindgen]
pub fn generate(input: &JsInput, options: Vec<String>, other_inputs: Vec<JsInput>) -> Result<JsValue, Failure> {
    let call = Call::new(input, &options, &other_inputs)?;
    Ok(output::convert_maps(&call.create_job()?.generate(&call.generator, call.borrow_input())?))
}

/// Returns the encoded files and the report.
#[wasm_bindgen]
pub fn encode(input: &JsInput, options: Vec<String>, other_inputs: Vec<JsInput>) -> Result<JsValue, Failure> {
    let call = Call::new(input, &options, &other_inputs)?;
    Ok(output::convert_files(&call.create_job()?.encode(&call.generator, call.borrow_input())?))
}

/// Returns a record for each layer.
#[wasm_bindgen]
pub fn inspect(input: &JsInput, options: Vec<String>, other_inputs: Vec<JsInput>) -> Result<JsValue, Failure> {
    let call = Call::new(input, &options, &other_inputs)?;
    let (shape, layers) = Import::from_config(&call.config).inspect(&call.generator, call.borrow_input())?;
    let records = layers.iter().enumerate().map(|(index, inspection)| build_layer_record(inspection, shape, index));
    Ok(records.map(|record| output::convert_record(&record)).collect::<Array>().into())
}
