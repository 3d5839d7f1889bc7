//! The `normalsmith-studio` program: a GUI that previews the maps while their settings are edited.

// In a browser, the page and its workers call the exports of `platform::web`.
#![cfg_attr(target_family = "wasm", no_main)]

#[cfg(not(wgpu = "30"))]
compile_error!("the studio shares eframe's wgpu 30; build it without the features `wgpu-29` and `wgpu-31`");

mod platform;
mod render;
mod state;
mod ui;

use std::sync::Arc;

use eframe::{egui_wgpu, wgpu};

/// Previews normal maps interactively, and exports the same bytes as `normalsmith`
#[cfg(not(target_family = "wasm"))]
#[derive(clap::Parser)]
#[command(name = "normalsmith-studio", version)]
struct Args {
    /// Images or a project file to open [default: the images of the last session, or a sample wall]
    #[arg(value_name = "FILE")]
    paths: Vec<std::path::PathBuf>,
}

fn create_wgpu_configuration() -> eframe::WgpuConfiguration {
    // Request the adapter's limits. eframe's defaults exclude compute shaders on GL, and textures large enough to hold
    // the largest image plus its margin.
    let device_descriptor = Arc::new(|adapter: &wgpu::Adapter| wgpu::DeviceDescriptor {
        required_limits: adapter.limits(),
        required_features: adapter.features() & state::COMPRESSION_FEATURES,
        ..Default::default()
    });
    let setup =
        egui_wgpu::WgpuSetupCreateNew { device_descriptor, ..egui_wgpu::WgpuSetupCreateNew::without_display_handle() };
    eframe::WgpuConfiguration { wgpu_setup: egui_wgpu::WgpuSetup::CreateNew(setup), ..Default::default() }
}

#[cfg(not(target_family = "wasm"))]
fn main() -> anyhow::Result<()> {
    let Args { paths } = clap::Parser::parse();
    let viewport =
        eframe::egui::ViewportBuilder::default().with_inner_size([1280.0, 800.0]).with_min_inner_size([360.0, 480.0]);
    #[cfg_attr(not(target_os = "macos"), expect(unused_mut))]
    let mut options =
        eframe::NativeOptions { viewport, wgpu_options: create_wgpu_configuration(), ..Default::default() };
    // The default menu's Cmd+Q terminates the process immediately, which skips the prompt for unsaved changes.
    #[cfg(target_os = "macos")]
    {
        use winit::platform::macos::EventLoopBuilderExtMacOS;
        options.event_loop_builder = Some(Box::new(|builder| _ = builder.with_default_menu(false)));
    }
    eframe::run_native("normalsmith-studio", options, Box::new(|context| Ok(Box::new(ui::App::new(context, paths)?))))
        .map_err(|error| {
            anyhow::anyhow!("cannot open a window: {error}; `normalsmith` generates the same maps without a display")
        })
}
