//! The side of a worker, which worker.js calls.

use std::cell::{Cell, OnceCell};
use std::io::Cursor;
use std::rc::Rc;

use anyhow::{Result, bail};
use js_sys::{Array, Uint8Array};
use normalsmith::batch::{Diagnostic, MemoryInput, MemoryJob};
use normalsmith::config::JobConfig;
use normalsmith::io::{Decoded, Decoder, Metadata, ReadOptions};
use normalsmith::{Backend, Generator, Options, Suspender};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::protocol::{Envelope, ExportArguments, ExportResponse, FileHandle, ImageHandle, Request};
use crate::platform::validate_size;
use crate::state::{append_hints, format_error};

#[wasm_bindgen(raw_module = "../../page/suspension.js")]
extern "C" {
    fn suspend();
    fn resume();
}

thread_local! {
    /// The request, and then its response. A suspendable export is called without glue, so it has no parameters.
    static MESSAGE: Cell<JsValue> = const { Cell::new(JsValue::UNDEFINED) };
    static PANIC_MESSAGE: Cell<Option<String>> = const { Cell::new(None) };
    /// It keeps its device and pipelines from one export to the next.
    static GENERATOR: OnceCell<Rc<Generator>> = const { OnceCell::new() };
}

#[wasm_bindgen(js_name = setRequest)]
pub fn set_request(request: Array, can_suspend: bool) {
    std::panic::set_hook(Box::new(|info| PANIC_MESSAGE.set(Some(info.to_string()))));
    if can_suspend {
        Suspender { suspend, resume }.install();
    }
    MESSAGE.set(request.into());
}

#[wasm_bindgen(js_name = processRequest)]
pub fn process_request() {
    let (input, output) = (Envelope::from_js(MESSAGE.take()), Envelope::new());
    let response = match input.read_header() {
        Request::Decode { file, options } => pack_response(decode_file(&file, &options, &input, &output), output),
        Request::Export(arguments) => pack_response(export_files(*arguments, &input, &output), output),
        Request::SelfTest => pack_response(run_self_test(), output),
    };
    MESSAGE.set(response.into());
}

#[wasm_bindgen(js_name = takeResponse)]
pub fn take_response() -> JsValue {
    MESSAGE.take()
}

/// The message of the panic that caused a trap, if one did.
#[wasm_bindgen(js_name = takePanicMessage)]
pub fn take_panic_message() -> Option<String> {
    PANIC_MESSAGE.take()
}

fn pack_response(result: Result<impl Serialize>, output: Envelope) -> Array {
    output.into_js(&result.map_err(|error| format_error(&error)))
}

fn decode_file(
    file: &FileHandle,
    options: &ReadOptions,
    input: &Envelope,
    output: &Envelope,
) -> Result<(ImageHandle, Metadata)> {
    let bytes = input.get_file(file).to_vec();
    let extension = file.path.extension().unwrap_or_default().to_string_lossy();
    // `decode` reports an invalid header.
    if let Ok(header) =
        Decoder::with_extension(Cursor::new(&bytes), &extension, &ReadOptions { max_pixels: u64::MAX, ..*options })
    {
        validate_size(&file.path, header.size())?;
    }
    let Decoded { image, metadata } = MemoryInput::from_bytes(&file.path, &bytes).decode(options)?;
    Ok((output.add_image(&image), metadata))
}

fn export_files(arguments: ExportArguments, input: &Envelope, output: &Envelope) -> Result<ExportResponse> {
    let mut config: JobConfig = serde_json::from_str(&arguments.config)?;
    config.range = arguments.range.or(config.range);
    let linked_bytes = Vec::from_iter(arguments.linked_files.iter().map(|file| input.get_file(file).to_vec()));
    let linked_files = arguments.linked_files.iter().zip(&linked_bytes);
    let mut linked_inputs =
        Vec::from_iter(linked_files.map(|(file, bytes)| MemoryInput::from_bytes(&file.path, bytes)));
    let height_layer = arguments.height_layer.map(|layer| input.copy_image(&layer)).transpose()?;
    if let Some(layer) = &height_layer {
        // No stored file has an absolute path.
        linked_inputs.push(MemoryInput::from(layer).with_name(&*config.height_layer.insert("/height layer".into())));
    }
    let decoded = Decoded { image: input.copy_image(&arguments.image)?, metadata: arguments.metadata };

    let job = MemoryJob::with_linked_inputs(&config, &linked_inputs)?;
    let encoded = job.encode(&*get_generator(&config)?, MemoryInput::from_decoded(arguments.input, decoded))?;
    let files = encoded.files.into_iter().map(|file| output.add_file(file.name, &Uint8Array::from(&file.bytes[..])));
    let format_note =
        |diagnostic: &Diagnostic| append_hints(format_args!("Note: {diagnostic}"), &diagnostic.list_hints());
    Ok(ExportResponse {
        files: files.collect(),
        notes: encoded.report.diagnostics.iter().map(format_note).collect(),
        used_gpu: encoded.report.adapter.is_some(),
    })
}

fn get_generator(config: &JobConfig) -> Result<Rc<Generator>> {
    if let Some(generator) = GENERATOR.with(|cell| cell.get().cloned()) {
        return Ok(generator);
    }
    let generator = Rc::new(Generator::new(&config.to_options())?);
    Ok(GENERATOR.with(|cell| Rc::clone(cell.get_or_init(|| generator))))
}

fn run_self_test() -> Result<String> {
    let [cpu, gpu] =
        [Backend::Cpu, Backend::Gpu].map(|backend| Generator::new(&Options { backend, ..Options::default() }));
    match cpu?.self_test(&gpu?)? {
        None => Ok("WebGPU and the CPU give identical bytes in every stage.".to_owned()),
        Some(difference) => bail!("{difference}"),
    }
}
