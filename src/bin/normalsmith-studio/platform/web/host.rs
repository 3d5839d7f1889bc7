//! The services of the page, which `createHost` in main.js provides.

use std::cell::OnceCell;

use anyhow::anyhow;
use js_sys::{Array, Promise, Uint8Array};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "object")]
    #[derive(Clone)]
    pub type Host;
    #[wasm_bindgen(method, getter)]
    pub fn files(this: &Host) -> FileStore;
    #[wasm_bindgen(method, getter)]
    pub fn decoder(this: &Host) -> TaskWorker;
    #[wasm_bindgen(method, getter)]
    pub fn exporter(this: &Host) -> TaskWorker;
    #[wasm_bindgen(method, getter)]
    pub fn downloads(this: &Host) -> DownloadQueue;
    #[wasm_bindgen(method, setter, js_name = hasUnsavedChanges)]
    pub fn set_has_unsaved_changes(this: &Host, has_unsaved_changes: bool);
    /// A parameter in the page's URL.
    #[wasm_bindgen(method, js_name = getParameter)]
    pub fn get_parameter(this: &Host, name: &str) -> Option<String>;
    #[wasm_bindgen(method, catch, js_name = readStorage)]
    pub fn read_storage(this: &Host, key: &str) -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(method, catch, js_name = writeStorage)]
    pub fn write_storage(this: &Host, key: &str, text: &str) -> Result<(), JsValue>;
    /// Passes `text` to screen readers.
    #[wasm_bindgen(method)]
    pub fn announce(this: &Host, text: &str);
    /// Replaces the studio with `message`.
    #[wasm_bindgen(method, js_name = showOverlay)]
    pub fn show_overlay(this: &Host, message: &str);

    pub type FileStore;
    #[wasm_bindgen(method)]
    pub fn listen(this: &FileStore, receive_paths: JsValue);
    #[wasm_bindgen(method, js_name = pickFiles)]
    pub fn pick_files(this: &FileStore, multiple: bool) -> Promise;
    #[wasm_bindgen(method, catch, js_name = readFile)]
    pub fn read_file(this: &FileStore, path: &str) -> Result<Option<Uint8Array>, JsValue>;
    #[wasm_bindgen(method, js_name = writeFile)]
    pub fn write_file(this: &FileStore, path: &str, bytes: &Uint8Array);

    pub type TaskWorker;
    #[wasm_bindgen(method, js_name = runTask)]
    pub fn run_task(this: &TaskWorker, request: &Array) -> Promise;

    pub type DownloadQueue;
    #[wasm_bindgen(method, js_name = addFile)]
    pub fn add_file(this: &DownloadQueue, path: &str, bytes: &Uint8Array);
}

thread_local! {
    static HOST: OnceCell<Host> = const { OnceCell::new() };
}

pub fn set_host(host: Host) {
    HOST.with(|cell| _ = cell.set(host));
}

pub fn get_host() -> Host {
    HOST.with(|cell| cell.get().expect("only the page's instance uses the host").clone())
}

/// Converts a thrown `Error`.
pub fn convert_exception(exception: JsValue) -> anyhow::Error {
    anyhow!(String::from(exception.unchecked_into::<js_sys::Error>().message()))
}
