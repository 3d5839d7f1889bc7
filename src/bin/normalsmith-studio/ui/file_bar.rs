//! The top bar: the file menu, a tab for each open image, and undo.

use std::path::PathBuf;

use eframe::egui::{Button, ScrollArea, TextWrapMode, Ui};

use super::path_picker::{DialogKind, PathPicker};
use super::{theme, widgets};
use crate::platform::{DialogMode, HAS_FILE_SYSTEM};
use crate::state::Workspace;

const OPEN_DIALOG: DialogKind = (DialogMode::OpenFiles, "Open photos, height maps, normal maps or a project");
const PROJECT_DIALOG: DialogKind =
    (DialogMode::SaveFile(normalsmith::batch::project::Project::FILE_NAME), "Save the settings in a project file");
const MAX_RECENT_COUNT: usize = 10;
/// In characters.
const MAX_TAB_TITLE_LENGTH: usize = 28;

pub fn show_open_dialog(workspace: &Workspace, picker: &mut PathPicker) {
    let recent_path = workspace.iter_recent_paths().next().filter(|_| workspace.active().document.is_sample());
    picker.open_dialog(OPEN_DIALOG, recent_path.or(Some(&workspace.active().document.path)));
}

fn show_project_dialog(workspace: &Workspace, picker: &mut PathPicker) {
    picker.open_dialog(PROJECT_DIALOG, workspace.project_path().or(Some(&workspace.active().document.path)));
}

/// Asks for a path unless a project is open.
pub fn save_project(workspace: &mut Workspace, picker: &mut PathPicker) {
    match workspace.project_path() {
        Some(path) => workspace.save_project(path.to_owned()),
        None => show_project_dialog(workspace, picker),
    }
}

/// Returns the index of a clicked tab. Activate it after the settings panel, where that click may commit a text field.
pub fn show(ui: &mut Ui, workspace: &mut Workspace, picker: &mut PathPicker) -> Option<usize> {
    let mut clicked_index = None;
    workspace.open(picker.take_selection(OPEN_DIALOG));
    if let Some(path) = picker.take_selection(PROJECT_DIALOG).pop() {
        workspace.save_project(path);
    }
    ui.horizontal(|ui| {
        let is_sample = workspace.active().document.is_sample();
        let open_button = if is_sample { theme::create_primary_button("Open…") } else { Button::new("Open…") };
        if ui.add(open_button).on_hover_text("Open images or a project (Ctrl+O)").clicked() {
            show_open_dialog(workspace, picker);
        }
        ui.menu_button("File", |ui| show_menu(ui, workspace, picker));
        widgets::lay_out_from_right(ui, |ui| {
            let studio = workspace.active_mut();
            if ui.add_enabled(studio.can_redo(), Button::new("Redo")).on_hover_text("Ctrl+Shift+Z").clicked() {
                studio.redo();
            }
            if ui.add_enabled(studio.can_undo(), Button::new("Undo")).on_hover_text("Ctrl+Z").clicked() {
                studio.undo();
            }
            if theme::is_compact(ui.ctx()) && workspace.describe_activity().is_some() {
                ui.spinner();
            }
            widgets::lay_out_from_left(ui, |ui| clicked_index = show_tabs(ui, workspace));
        });
    });
    clicked_index
}

fn show_menu(ui: &mut Ui, workspace: &mut Workspace, picker: &mut PathPicker) {
    let has_keyboard = !theme::is_compact(ui.ctx());
    let show_item = |ui: &mut Ui, is_enabled: bool, text: &str, shortcut: &str| {
        let button = Button::new(text).shortcut_text(if has_keyboard { shortcut } else { "" });
        ui.add_enabled(is_enabled, button.wrap_mode(TextWrapMode::Extend)).clicked()
    };
    if HAS_FILE_SYSTEM {
        let paths = Vec::from_iter(workspace.iter_recent_paths().take(MAX_RECENT_COUNT).map(PathBuf::from));
        ui.add_enabled_ui(!paths.is_empty(), |ui| {
            ui.menu_button("Open recent", |ui| show_recent(ui, workspace, paths))
        });
    }
    if show_item(ui, true, "Save project", "Ctrl+Shift+S") {
        save_project(workspace, picker);
    }
    if HAS_FILE_SYSTEM && show_item(ui, true, "Save project as…", "") {
        show_project_dialog(workspace, picker);
    }
    if show_item(ui, workspace.active().document.needs_saving(), "Save painting", "Ctrl+S") {
        workspace.active_mut().save();
    }
    ui.separator();
    let has_several_images = workspace.studios().len() > 1;
    if show_item(ui, true, "Reset settings", "") {
        workspace.active_mut().reset_options();
    }
    if show_item(ui, has_several_images, "Apply settings to all images", "") {
        workspace.apply_options_to_all();
    }
    if show_item(ui, true, "Export", "Ctrl+E") {
        workspace.active_mut().export();
    }
    if show_item(ui, has_several_images, "Export all images", "Ctrl+Shift+E") {
        workspace.export_all();
    }
    ui.separator();
    if show_item(ui, true, "Close image", if HAS_FILE_SYSTEM { "Ctrl+W" } else { "" }) {
        workspace.close(workspace.active_index());
    }
}

fn show_recent(ui: &mut Ui, workspace: &mut Workspace, paths: Vec<PathBuf>) {
    for path in paths {
        let button = Button::new(path.file_name().unwrap_or_default().to_string_lossy());
        if ui.add(button.wrap_mode(TextWrapMode::Extend)).on_hover_text(path.to_string_lossy()).clicked() {
            workspace.open(vec![path]);
        }
    }
}

/// Elides the middle of a long name, because the files of one material differ at the end.
fn shorten_title(name: &str) -> String {
    let (characters, half_length) = (Vec::from_iter(name.chars()), MAX_TAB_TITLE_LENGTH / 2);
    if characters.len() <= MAX_TAB_TITLE_LENGTH {
        return name.to_owned();
    }
    characters[..half_length].iter().chain(&['…']).chain(&characters[characters.len() - half_length..]).collect()
}

fn show_tabs(ui: &mut Ui, workspace: &mut Workspace) -> Option<usize> {
    if let [only] = workspace.studios()
        && only.document.is_sample()
    {
        let text = match theme::is_compact(ui.ctx()) {
            true => "This is a sample.",
            false => "This is a sample. Open or drop a photo, a sprite, a height map or a normal map.",
        };
        ui.weak(text);
        return None;
    }
    let mut clicked_index = None;
    let (id, active_index) = (ui.scope_id().with("active tab"), workspace.active_index());
    let has_switched = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or(id, 0), active_index)) != active_index;
    ui.style_mut().always_scroll_the_only_direction = true;
    ScrollArea::horizontal().show(ui, |ui| {
        for index in 0..workspace.studios().len() {
            let document = &workspace.studios()[index].document;
            let unsaved_marker = if document.layers.is_unsaved() { "*" } else { "" };
            let title = format!("{}{unsaved_marker}", shorten_title(&document.file_name()));
            if index > 0 {
                ui.separator();
            }
            let tab = ui.selectable_label(index == active_index, title).on_hover_text(document.path.to_string_lossy());
            let close_button = ui.add(Button::new("×").frame_when_inactive(false)).on_hover_text("Close");
            if has_switched && index == active_index {
                tab.union(close_button.clone()).scroll_to_me(None);
            }
            if tab.clicked() {
                clicked_index = Some(index);
            } else if close_button.clicked() || tab.middle_clicked() {
                workspace.close(index);
            }
        }
    });
    clicked_index
}
