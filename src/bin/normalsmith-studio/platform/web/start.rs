//! Starts the studio on the page's canvas.

use std::cell::Cell;
use std::path::Path;
use std::sync::Arc;

use eframe::web_sys::HtmlCanvasElement;
use eframe::{egui, wgpu};
use wasm_bindgen::prelude::*;

use super::file_dialog::listen_for_files;
use super::host::{Host, get_host, set_host};
use super::protocol::{Envelope, Request};
use super::tasks::send_request;
use crate::ui;

thread_local! {
    /// The latest error that WebGPU reported, until the next frame shows it.
    static DEVICE_ERROR: Cell<Option<String>> = const { Cell::new(None) };
}

pub(super) fn report_device_error(error: &wgpu::Error) {
    let advice = "try a smaller image. Downloads still work.";
    DEVICE_ERROR.set(Some(format!("the GPU failed to render the preview ({error}); {advice}")));
}

#[wasm_bindgen(js_name = startStudio, wasm_bindgen_futures = js_sys::futures)]
pub async fn start_studio(canvas: HtmlCanvasElement, host: Host) -> Result<(), JsValue> {
    set_host(host.clone());
    if host.get_parameter("self-test").is_some() {
        let result =
            send_request::<String>(host.exporter(), (&Request::SelfTest, Envelope::new()), Path::new("worker"));
        host.show_overlay(
            &result.await.map_or_else(|error| format!("The self-test failed: {error}"), |(text, _)| text),
        );
        return Ok(());
    }
    let runner = eframe::WebRunner::new();
    let log_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |info| {
        get_host().show_overlay(&format!("The studio stopped after an internal error. Reload the page.\n\n{info}"));
        log_panic(info);
    }));
    let options = eframe::WebOptions { wgpu_options: crate::create_wgpu_configuration(), ..Default::default() };
    runner.start(canvas, options, Box::new(|context| Ok(Box::new(WebApp::new(context)?)))).await
}

/// The studio, with its state mirrored to the page.
struct WebApp {
    app: ui::App,
    announced_text: String,
}

impl WebApp {
    fn new(context: &eframe::CreationContext) -> anyhow::Result<Self> {
        listen_for_files(context.egui_ctx.clone());
        if let Some(render_state) = &context.wgpu_render_state {
            render_state.device.on_uncaptured_error(Arc::new(|error| report_device_error(&error)));
            render_state.device.set_device_lost_callback(|_, cause| {
                get_host().show_overlay(&format!("The browser has reset the GPU. Reload the page.\n\n{cause}"));
            });
        }
        Ok(Self { app: ui::App::new(context, Vec::new())?, announced_text: String::new() })
    }
}

impl eframe::App for WebApp {
    fn logic(&mut self, context: &egui::Context, frame: &mut eframe::Frame) {
        self.app.logic(context, frame);
    }

    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        if let Some(text) = DEVICE_ERROR.take() {
            self.app.show_error(text);
        }
        self.app.ui(ui, frame);
        let (host, text) = (get_host(), self.app.describe_state());
        host.set_has_unsaved_changes(self.app.has_unsaved_changes());
        if text != self.announced_text {
            host.announce(&text);
            self.announced_text = text;
        }
    }
}
