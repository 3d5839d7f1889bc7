//! The settings panel: the most common options, a collapsible section per topic, and the export controls.

mod input;
mod lighting;
mod material;
mod option_widgets;
mod output;
mod packing;
mod shaping;
mod storage;
mod surface;
#[cfg(test)]
mod tests;

use eframe::egui::{Button, Frame, Margin, Panel, ScrollArea, Ui};
use normalsmith::Resolved;
use normalsmith::config::JobConfig;

use super::path_picker::PathPicker;
use super::theme;
use super::viewport::View;
use super::widgets::show_section;
use crate::state::{Studio, Workspace, sections};

/// In points.
const PANEL_WIDTH: f32 = 360.0;
/// A lower panel shows the adjustments and the export controls as two pages. In points.
const MIN_UNPAGED_HEIGHT: f32 = 540.0;
/// The part of the window's height that an open page takes in the compact layout.
const COMPACT_HEIGHT_RATIO: f32 = 0.44;
const MARGIN: Margin = Margin::symmetric(12, 8);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Page {
    Adjust,
    Export,
    /// Only the page buttons, which leaves the compact layout to the viewport.
    Collapsed,
}

/// The state that the sections read and edit during one frame.
struct Controls<'a> {
    studio: &'a mut Studio,
    resolved: Option<Resolved>,
    view: &'a mut View,
    picker: &'a mut PathPicker,
    /// The options at the start of the frame, with the values that the style supplies.
    displayed_config: JobConfig,
    /// The width that percentages refer to, in pixels: that of the image, or of one atlas cell.
    image_width: u32,
    /// The number of open images.
    image_count: usize,
    /// The operation on all images that a button requested.
    workspace_action: Option<fn(&mut Workspace)>,
}

/// Adds the panel to `ui`: at the left, or at the bottom in the compact layout.
pub fn show(
    ui: &mut Ui,
    workspace: &mut Workspace,
    resolved: Option<Resolved>,
    view: &mut View,
    picker: &mut PathPicker,
) {
    let (image_count, studio) = (workspace.studios().len(), workspace.active_mut());
    let config = &studio.job_state.config;
    let image_width = config.cells.unwrap_or(studio.document.image.size()).width;
    let displayed_config = resolved.map_or_else(|| config.clone(), |resolved| config.resolve_style(&resolved));
    let mut controls =
        Controls { studio, resolved, view, picker, displayed_config, image_width, image_count, workspace_action: None };
    controls.show_panel(ui);
    if let Some(action) = controls.workspace_action {
        action(workspace);
    }
}

fn show_scrolling(ui: &mut Ui, name: &str, add_contents: impl FnOnce(&mut Ui)) {
    let scroll_area = ScrollArea::vertical().id_salt(name).auto_shrink(false);
    scroll_area.show(ui, |ui| Frame::new().inner_margin(MARGIN).show(ui, add_contents));
}

/// Selecting the open page collapses the panel if `is_collapsible`.
fn show_page_buttons(ui: &mut Ui, current_page: &mut Page, is_collapsible: bool) {
    ui.columns(2, |columns| {
        for (ui, (page, label)) in columns.iter_mut().zip([(Page::Adjust, "Adjust"), (Page::Export, "Export")]) {
            let size = [ui.available_width(), ui.spacing().interact_size.y];
            if ui.add_sized(size, Button::new(label).selected(*current_page == page)).clicked() {
                *current_page = if *current_page == page && is_collapsible { Page::Collapsed } else { page };
            }
        }
    });
}

impl Controls<'_> {
    fn show_panel(&mut self, ui: &mut Ui) {
        let (is_compact, page_id) = (theme::is_compact(ui.ctx()), ui.scope_id().with("page"));
        let stored_page = ui.data(|data| data.get_temp(page_id)).filter(|page| is_compact || *page != Page::Collapsed);
        let mut page = stored_page.unwrap_or(Page::Adjust);
        let panel = match page {
            _ if !is_compact => Panel::left("controls").exact_size(PANEL_WIDTH),
            Page::Collapsed => Panel::bottom("page buttons").exact_size(ui.spacing().interact_size.y + 14.0),
            _ => Panel::bottom("pages").exact_size((COMPACT_HEIGHT_RATIO * ui.ctx().content_rect().height()).round()),
        };
        panel.resizable(false).frame(theme::create_side_frame()).show(ui, |ui| {
            if !is_compact && ui.available_height() >= MIN_UNPAGED_HEIGHT {
                let export_panel = Panel::bottom("export").frame(theme::create_export_frame().inner_margin(MARGIN));
                export_panel.show(ui, |ui| self.show_export(ui));
                return show_scrolling(ui, "adjust", |ui| self.show_sections(ui));
            }
            theme::create_bar_frame().show(ui, |ui| show_page_buttons(ui, &mut page, is_compact));
            match page {
                Page::Adjust => show_scrolling(ui, "adjust", |ui| self.show_sections(ui)),
                Page::Export => show_scrolling(ui, "export", |ui| self.show_export(ui)),
                Page::Collapsed => {}
            }
        });
        ui.data_mut(|data| _ = data.insert_temp(page_id, page));
    }

    fn show_sections(&mut self, ui: &mut Ui) {
        self.show_common_options(ui);
        let has_heights = !self.is_normal_map();
        show_section(ui, sections::SHAPING, |ui| {
            self.show_shaping(ui);
            self.show_height_layer(ui);
        });
        show_section(ui, sections::MATERIAL, |ui| self.show_material(ui));
        show_section(ui, sections::PACKING, |ui| self.show_packing(ui));
        show_section(ui, sections::HEIGHT, |ui| _ = ui.add_enabled_ui(has_heights, |ui| self.show_height(ui)));
        show_section(ui, sections::GRADIENT, |ui| self.show_gradient(ui));
        show_section(ui, sections::LIGHTING, |ui| {
            self.show_lighting(ui);
            self.show_animation(ui);
        });
        show_section(ui, sections::INPUT, |ui| self.show_input(ui));
        show_section(ui, sections::STORAGE, |ui| self.show_storage(ui));
        show_section(ui, sections::FILES, |ui| self.show_files(ui));
    }

    fn config(&mut self) -> &mut JobConfig {
        &mut self.studio.job_state.config
    }

    fn is_normal_map(&self) -> bool {
        self.resolved.is_some_and(|resolved| resolved.input.encoding().is_some())
    }
}
