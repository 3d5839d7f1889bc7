//! Path input, through a text field or a file dialog.

use std::path::{Path, PathBuf};
use std::task::Waker;

use eframe::egui::{Context, Label, RichText, Ui};

use super::widgets::{self, RowLabel};
use crate::platform::{self, DialogMode, DialogRequest, FileDialog};
use crate::state::{LinkedContent, LinkedFile, format_error};

/// A dialog's mode and title. The title identifies the control that opened it.
pub type DialogKind = (DialogMode, &'static str);

/// Owns the open dialog, and holds its result until the control that opened it takes it.
pub struct PathPicker {
    dialog: Option<(DialogKind, FileDialog)>,
    selection: Option<(DialogKind, Vec<PathBuf>)>,
    /// The directory of the last dialog or selection, in which the next dialog starts by default.
    directory: Option<PathBuf>,
    waker: Waker,
}

fn get_directory(path: &Path) -> Option<PathBuf> {
    path.parent().filter(|directory| directory.is_absolute()).map(Path::to_owned)
}

impl PathPicker {
    pub fn new(waker: Waker) -> Self {
        Self { dialog: None, selection: None, directory: None, waker }
    }

    /// Opens a dialog in the directory that contains `sibling_path`, unless that dialog is open.
    pub fn open_dialog(&mut self, kind: DialogKind, sibling_path: Option<&Path>) {
        // A browser may never report that its dialog was cancelled.
        if platform::HAS_FILE_SYSTEM && self.dialog.as_ref().is_some_and(|dialog| dialog.0 == kind) {
            return;
        }
        self.directory = sibling_path.and_then(get_directory).or(self.directory.take());
        let request = DialogRequest { mode: kind.0, title: kind.1, directory: self.directory.clone() };
        self.dialog = Some((kind, FileDialog::open(request, &self.waker)));
    }

    pub fn poll(&mut self, context: &Context) {
        if let Some((kind, dialog)) = &mut self.dialog
            && let Some(paths) = dialog.poll(context)
        {
            self.directory = paths.first().and_then(|path| get_directory(path)).or(self.directory.take());
            self.selection = Some((*kind, paths));
            self.dialog = None;
        }
    }

    /// The paths that the dialog `kind` has selected since the last call.
    pub fn take_selection(&mut self, kind: DialogKind) -> Vec<PathBuf> {
        self.selection.take_if(|selection| selection.0 == kind).map(|selection| selection.1).unwrap_or_default()
    }

    pub fn show_path_row(
        &mut self,
        ui: &mut Ui,
        label: RowLabel,
        kind: DialogKind,
        path: &mut Option<PathBuf>,
        placeholder: &str,
    ) {
        let add_contents = |ui: &mut Ui| {
            if path.is_some() && ui.button("×").on_hover_text("Clear").clicked() {
                *path = None;
            } else if path.is_none() && ui.button("…").on_hover_text("Browse").clicked() {
                self.open_dialog(kind, None);
            }
            let text = path.as_deref().map(Path::to_string_lossy).unwrap_or_default();
            if !platform::HAS_FILE_SYSTEM {
                let text = if text.is_empty() { RichText::new(placeholder).weak() } else { RichText::new(text) };
                widgets::lay_out_from_left(ui, |ui| _ = ui.add(Label::new(text).truncate()));
            } else if let Some(text) = widgets::show_text_field(ui, &text, placeholder) {
                *path = (!text.is_empty()).then(|| platform::resolve_path(text.as_ref()));
            }
            *path = self.take_selection(kind).pop().or(path.take());
        };
        widgets::show_row(ui, label, |ui| widgets::lay_out_from_right(ui, add_contents));
    }

    pub fn show_linked_file<T: LinkedContent>(
        &mut self,
        ui: &mut Ui,
        label: RowLabel<'static>,
        path: &mut Option<PathBuf>,
        linked_file: &LinkedFile<T>,
        placeholder: &str,
    ) {
        self.show_path_row(ui, label, (DialogMode::OpenFile, label.0), path, placeholder);
        widgets::show_error(ui, linked_file.error().map(format_error));
    }
}
