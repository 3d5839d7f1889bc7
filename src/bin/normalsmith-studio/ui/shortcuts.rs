//! Keyboard shortcuts.

use eframe::egui::{Key, Modifiers, Ui};

use super::file_bar;
use super::path_picker::PathPicker;
use super::viewport::View;
use crate::state::Workspace;

type WorkspaceAction = fn(&mut Workspace, &mut PathPicker);

fn cycle_tabs(workspace: &mut Workspace, offset: usize) {
    workspace.activate((workspace.active_index() + offset) % workspace.studios().len());
}

pub fn handle_shortcuts(ui: &Ui, workspace: &mut Workspace, view: &mut View, picker: &mut PathPicker) {
    if workspace.active().unconfirmed_action().is_some() || ui.ctx().text_edit_focused() {
        return;
    }
    let consume_key = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
    let (command, command_shift) = (Modifiers::COMMAND, Modifiers::COMMAND | Modifiers::SHIFT);
    // `consume_key` ignores an extra Shift, so a shortcut with Shift must precede the same key without it.
    let workspace_shortcuts: [(Modifiers, Key, WorkspaceAction); 11] = [
        (command_shift, Key::Z, |workspace, _| workspace.active_mut().redo()),
        (command_shift, Key::S, file_bar::save_project),
        (command_shift, Key::E, |workspace, _| workspace.export_all()),
        (command, Key::Y, |workspace, _| workspace.active_mut().redo()),
        (command, Key::Z, |workspace, _| workspace.active_mut().undo()),
        (command, Key::S, |workspace, _| workspace.active_mut().save()),
        (command, Key::E, |workspace, _| workspace.active_mut().export()),
        (command, Key::O, |workspace, picker| file_bar::show_open_dialog(workspace, picker)),
        (command, Key::W, |workspace, _| workspace.close(workspace.active_index())),
        (command, Key::PageDown, |workspace, _| cycle_tabs(workspace, 1)),
        (command, Key::PageUp, |workspace, _| cycle_tabs(workspace, workspace.studios().len() - 1)),
    ];
    workspace_shortcuts
        .into_iter()
        .filter(|&(modifiers, key, _)| consume_key(modifiers, key))
        .for_each(|(.., action)| action(workspace, picker));
    view.handle_shortcuts(ui, workspace.active());
}
