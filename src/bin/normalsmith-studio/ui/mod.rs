//! The egui user interface.

mod bars;
mod controls;
mod file_bar;
mod overlays;
#[cfg(target_family = "wasm")]
mod page;
mod path_picker;
mod shortcuts;
mod theme;
mod viewport;
mod widgets;

use std::path::PathBuf;
use std::sync::Arc;
use std::task::{Wake, Waker};

use anyhow::{Context as _, Result};
use eframe::egui::{self, CentralPanel, Panel, Ui, ViewportCommand};
use eframe::wgpu;
use normalsmith::{Generator, Options};

use crate::platform;
use crate::state::{PreviewState, Workspace};
use path_picker::PathPicker;
use viewport::{Canvas, View};

pub struct App {
    workspace: Workspace,
    preview: PreviewState,
    view: View,
    canvas: Canvas,
    picker: PathPicker,
    adapter_name: String,
    title: String,
}

struct RepaintWaker(egui::Context);

impl Wake for RepaintWaker {
    fn wake(self: Arc<Self>) {
        self.0.request_repaint();
    }
}

impl App {
    pub fn new(context: &eframe::CreationContext, paths: Vec<PathBuf>) -> Result<Self> {
        let render_state = context.wgpu_render_state.as_ref().context("eframe has no wgpu device")?;
        theme::apply(&context.egui_ctx);
        let waker = Waker::from(Arc::new(RepaintWaker(context.egui_ctx.clone())));
        let (generator, state_directory) = (Generator::new(&Options::default())?, platform::find_state_directory());
        let workspace = Workspace::new(generator, waker.clone(), state_directory.as_deref(), paths);
        Ok(Self {
            workspace,
            preview: PreviewState::new(&render_state.device, &render_state.queue),
            view: View::default(),
            canvas: Canvas::new(render_state),
            picker: PathPicker::new(waker),
            adapter_name: describe_adapter(&render_state.adapter.get_info()),
            title: String::new(),
        })
    }

    /// Shows everything around the viewport.
    fn show_panels(&mut self, ui: &mut Ui) {
        let Self { workspace, preview, view, picker, adapter_name, .. } = self;
        let frame = theme::create_bar_frame();
        let clicked_index = Panel::top("file").frame(frame).show(ui, |ui| file_bar::show(ui, workspace, picker)).inner;
        if !theme::is_compact(ui.ctx()) {
            let activity = workspace.describe_activity();
            Panel::bottom("status")
                .frame(frame)
                .show(ui, |ui| bars::show_status_bar(ui, activity, preview, adapter_name));
            if platform::HAS_FILE_SYSTEM {
                Panel::bottom("command").frame(frame).show(ui, |ui| bars::show_command_bar(ui, workspace.active_mut()));
            }
        }
        controls::show(ui, workspace, preview.resolved, view, picker);
        if let Some(index) = clicked_index {
            workspace.activate(index);
            ui.ctx().request_repaint();
        }
    }

    fn show_viewport(&mut self, ui: &mut Ui) {
        let Self { workspace, preview, view, canvas, .. } = self;
        let studio = workspace.active_mut();
        let frame = theme::create_bar_frame();
        view.follow_document(studio, preview);
        Panel::top("views").frame(frame).show(ui, |ui| view.show_view_bar(ui, studio, preview));
        Panel::top("tools").frame(frame).show(ui, |ui| view.show_tool_bar(ui, studio));
        let rect = CentralPanel::no_frame().show(ui, |ui| view.show_canvas(ui, studio, preview, canvas)).inner;
        overlays::show(ui, rect, studio, preview);

        if studio.animation_player.is_advancing() && view.shows_material() {
            studio.animation_player.time += f64::from(ui.input(|input| input.stable_dt).min(0.1));
            ui.ctx().request_repaint();
        }
    }

    /// Updates the window title, and defers a close request until the workspace confirms it.
    fn update_viewport(&mut self, context: &egui::Context) {
        if context.input(|input| input.viewport().close_requested()) && !self.workspace.should_quit() {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.workspace.quit();
            context.request_repaint();
        } else if self.workspace.should_quit() {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
        let document = &self.workspace.active().document;
        let unsaved_marker = if document.layers.is_unsaved() { "*" } else { "" };
        let title = format!("{}{unsaved_marker} - normalsmith studio", document.file_name());
        if title != self.title {
            self.title.clone_from(&title);
            context.send_viewport_cmd(ViewportCommand::Title(title));
        }
    }
}

/// Labels a software adapter as such, because its timings do not represent a hardware GPU.
fn describe_adapter(adapter: &wgpu::AdapterInfo) -> String {
    if adapter.device_type == wgpu::DeviceType::Cpu { "software GPU".to_owned() } else { adapter.name.clone() }
}

impl eframe::App for App {
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        self.workspace.open(platform::take_dropped_files(context));
        self.workspace.poll();
        self.preview.poll(self.workspace.active());
        self.update_viewport(context);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        theme::apply_control_size(ui);
        self.picker.poll(ui.ctx());
        shortcuts::handle_shortcuts(ui, &mut self.workspace, &mut self.view, &mut self.picker);
        self.show_panels(ui);
        self.show_viewport(ui);
        let is_dragging = ui.input(|input| input.pointer.any_down());
        // A drag is one undo step.
        if !is_dragging {
            self.workspace.active_mut().commit_options();
        }
        // The widgets may have changed a linked path or a setting during this frame.
        self.workspace.poll();
        let studio = self.workspace.active();
        if !(is_dragging && self.preview.is_too_slow_for_drags()) || studio.document.layers.is_painting() {
            self.preview.request_render(studio, self.view.build_requests(studio));
        }
        self.update_viewport(&ui.ctx().clone());
    }
}
