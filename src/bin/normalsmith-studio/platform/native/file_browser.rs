//! A file browser in a modal dialog, for a system that has no file dialog.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use eframe::egui::{Align, Button, Context, Id, Key, Label, Layout, Modal, RichText, ScrollArea, TextEdit, Ui, vec2};
use normalsmith::io::is_readable_extension;

use crate::platform::{DialogMode, DialogRequest};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct DirectoryEntry {
    is_file: bool,
    lowercase_name: String,
    path: PathBuf,
}

pub struct FileBrowser {
    request: DialogRequest,
    directory: PathBuf,
    entries: io::Result<Vec<DirectoryEntry>>,
    selected_paths: Vec<PathBuf>,
    /// A file name or a path, relative to `directory`. It takes precedence over `selected_paths`.
    typed_path: String,
}

/// The visible subdirectories and then the files that `mode` can select, in alphabetical order.
fn list_entries(directory: &Path, mode: DialogMode) -> io::Result<Vec<DirectoryEntry>> {
    let is_selectable = |path: &Path| {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let is_settings_file = extension.eq_ignore_ascii_case("toml");
        match mode {
            DialogMode::OpenFile => is_readable_extension(&extension),
            DialogMode::OpenFiles => is_readable_extension(&extension) || is_settings_file,
            DialogMode::OpenDirectory => false,
            DialogMode::SaveFile(_) => is_settings_file,
        }
    };
    let create_entry = |entry: fs::DirEntry| DirectoryEntry {
        is_file: !entry.path().is_dir(),
        lowercase_name: entry.file_name().to_string_lossy().to_lowercase(),
        path: entry.path(),
    };
    let mut entries = Vec::from_iter(fs::read_dir(directory)?.flatten().map(create_entry));
    entries.retain(|entry| !entry.lowercase_name.starts_with('.') && (!entry.is_file || is_selectable(&entry.path)));
    entries.sort();
    Ok(entries)
}

impl FileBrowser {
    pub fn new(request: DialogRequest) -> Self {
        let directory = request.directory.clone().filter(|directory| directory.is_dir());
        let directory = directory.or_else(|| env::current_dir().ok()).unwrap_or_default();
        let typed_path = if let DialogMode::SaveFile(name) = request.mode { name } else { "" }.to_owned();
        let entries = list_entries(&directory, request.mode);
        Self { request, directory, entries, selected_paths: Vec::new(), typed_path }
    }

    /// Returns the selected paths when the dialog closes, which are empty if it was cancelled.
    pub fn show(&mut self, context: &Context) -> Option<Vec<PathBuf>> {
        let size = (context.content_rect().size() - vec2(40.0, 200.0)).min(vec2(560.0, 360.0));
        let modal = Modal::new(Id::unique("file browser")).show(context, |ui| {
            ui.set_width(size.x);
            ui.label(RichText::new(self.request.title).strong());
            self.show_directory_bar(ui);
            ui.separator();
            let is_entry_activated = self.show_entries(ui, size.y);
            ui.separator();
            let (is_accepted, is_cancelled) = ui.horizontal(|ui| self.show_buttons(ui)).inner;
            if is_cancelled { Some(Vec::new()) } else { (is_accepted || is_entry_activated).then(|| self.accept())? }
        });
        modal.should_close().then(Vec::new).or(modal.inner)
    }

    fn change_directory(&mut self, directory: PathBuf) {
        *self = Self::new(DialogRequest { directory: Some(directory), ..self.request.clone() });
    }

    /// Returns the selection, or enters it if it is a typed directory and a file is expected.
    fn accept(&mut self) -> Option<Vec<PathBuf>> {
        let path = match (self.typed_path.strip_prefix('~'), env::home_dir()) {
            (Some(suffix), Some(home)) if suffix.is_empty() || suffix.starts_with('/') => {
                home.join(suffix.trim_start_matches('/'))
            }
            _ => self.directory.join(&self.typed_path),
        };
        if self.request.mode == DialogMode::OpenDirectory {
            Some(vec![path])
        } else if self.typed_path.is_empty() {
            (!self.selected_paths.is_empty()).then(|| self.selected_paths.clone())
        } else if path.is_dir() {
            self.change_directory(path.canonicalize().unwrap_or(path));
            None
        } else {
            Some(vec![path])
        }
    }

    fn show_directory_bar(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            for (label, directory) in [("Up", self.directory.parent().map(Path::to_owned)), ("Home", env::home_dir())] {
                if ui.add_enabled(directory.is_some(), Button::new(label)).clicked() {
                    self.change_directory(directory.unwrap_or_default());
                }
            }
            ui.add(Label::new(self.directory.to_string_lossy()).truncate());
        });
    }

    /// Returns whether a file was double-clicked.
    fn show_entries(&mut self, ui: &mut Ui, height: f32) -> bool {
        let entries = match &self.entries {
            Ok(entries) => entries,
            Err(error) => {
                ui.add_sized([ui.available_width(), height], Label::new(format!("Cannot list the directory: {error}")));
                return false;
            }
        };
        let mut click = None;
        let scroll_area = ScrollArea::vertical().id_salt(&self.directory).auto_shrink(false);
        let scroll_area = scroll_area.min_scrolled_height(height).max_height(height);
        scroll_area.show_rows(ui, ui.spacing().interact_size.y, entries.len(), |ui, row_range| {
            ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
                for DirectoryEntry { is_file, path, .. } in &entries[row_range] {
                    let name = path.file_name().unwrap_or_default().display();
                    let text = if *is_file {
                        RichText::new(name.to_string())
                    } else {
                        RichText::new(format!("{name}/")).strong()
                    };
                    let response = ui.add(Button::selectable(self.selected_paths.contains(path), text).truncate());
                    if response.clicked() {
                        click = Some((*is_file, path.clone(), response.double_clicked()));
                    }
                }
            });
        });
        let Some((is_file, path, is_double_click)) = click else { return false };
        // The first click of a double-click on a directory has already entered it.
        if is_double_click && !self.selected_paths.contains(&path) {
            return false;
        }
        if !is_file {
            self.change_directory(path);
            return false;
        }
        let is_additive = ui.input(|input| input.modifiers.command || input.modifiers.shift);
        if !is_additive || self.request.mode != DialogMode::OpenFiles {
            self.selected_paths.clear();
        }
        if self.selected_paths.extract_if(.., |selected| *selected == path).count() == 0 {
            self.selected_paths.push(path);
        }
        self.typed_path.clear();
        is_double_click
    }

    /// Returns whether the dialog was accepted, and whether it was cancelled.
    fn show_buttons(&mut self, ui: &mut Ui) -> (bool, bool) {
        let label = match self.request.mode {
            DialogMode::OpenFile | DialogMode::OpenFiles => "Open",
            DialogMode::OpenDirectory => "Select",
            DialogMode::SaveFile(_) => "Save",
        };
        let add_contents = |ui: &mut Ui| {
            let (is_accepted, is_cancelled) = (ui.button(label).clicked(), ui.button("Cancel").clicked());
            let field = TextEdit::singleline(&mut self.typed_path).hint_text("Name or path");
            let field = ui.add_sized(ui.available_size(), field);
            if ui.memory(|memory| memory.focused().is_none()) {
                field.request_focus();
            }
            (is_accepted || ui.input_mut(|input| input.consume_key(Default::default(), Key::Enter)), is_cancelled)
        };
        ui.with_layout(Layout::right_to_left(Align::Center), add_contents).inner
    }
}
