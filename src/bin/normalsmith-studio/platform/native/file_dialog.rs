//! Selects paths with the system's dialog or, where there is none, with a browser in the window.

use std::cell::Cell;
use std::path::PathBuf;
use std::task::Waker;

use eframe::egui::Context;

use super::file_browser::FileBrowser;
use super::{resolve_path, spawn_task};
use crate::platform::{BackgroundTask, DialogMode, DialogRequest};

thread_local! {
    /// Whether rfd found neither a desktop portal nor zenity on this thread.
    static IS_DIALOG_UNAVAILABLE: Cell<bool> = const { Cell::new(false) };
}

/// rfd returns `None` both for a cancelled dialog and for a missing one. Only its log distinguishes them.
struct DialogErrorLogger;

impl log::Log for DialogErrorLogger {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.level() == log::Level::Error && metadata.target().starts_with("rfd")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) && record.args().to_string().contains("zenity") {
            IS_DIALOG_UNAVAILABLE.set(true);
        }
    }

    fn flush(&self) {}
}

/// The files that were dropped on the window during this frame.
pub fn take_dropped_files(context: &Context) -> Vec<PathBuf> {
    let files = context.input_mut(|input| std::mem::take(&mut input.raw.dropped_files));
    files.iter().map(|file| file.path().to_owned()).collect()
}

enum DialogState {
    /// The task's result is `None` if the system has no dialog.
    System(DialogRequest, BackgroundTask<Option<Vec<PathBuf>>>),
    InWindow(FileBrowser),
}

/// One open dialog.
pub struct FileDialog(DialogState);

impl FileDialog {
    pub fn open(request: DialogRequest, waker: &Waker) -> Self {
        if log::set_logger(&DialogErrorLogger).is_ok() {
            log::set_max_level(log::LevelFilter::Error);
        }
        Self(DialogState::System(request.clone(), spawn_task(waker, move || Ok(run_system_dialog(&request)))))
    }

    /// Call it in every frame. Returns the absolute paths when the dialog closes, which are empty if it was cancelled.
    pub fn poll(&mut self, context: &Context) -> Option<Vec<PathBuf>> {
        let paths = match &mut self.0 {
            DialogState::InWindow(browser) => browser.show(context)?,
            DialogState::System(request, task) => match task.take_result()? {
                Ok(Some(paths)) => paths,
                Ok(None) | Err(_) => {
                    self.0 = DialogState::InWindow(FileBrowser::new(request.clone()));
                    return self.poll(context);
                }
            },
        };
        Some(paths.iter().map(|path| resolve_path(path)).collect())
    }
}

fn run_system_dialog(DialogRequest { mode, title, directory }: &DialogRequest) -> Option<Vec<PathBuf>> {
    let dialog = directory.iter().fold(rfd::FileDialog::new().set_title(*title), rfd::FileDialog::set_directory);
    let paths = match mode {
        DialogMode::OpenFile => Vec::from_iter(dialog.pick_file()),
        DialogMode::OpenFiles => dialog.pick_files().unwrap_or_default(),
        DialogMode::OpenDirectory => Vec::from_iter(dialog.pick_folder()),
        DialogMode::SaveFile(name) => Vec::from_iter(dialog.set_file_name(*name).save_file()),
    };
    (!IS_DIALOG_UNAVAILABLE.get()).then_some(paths)
}
