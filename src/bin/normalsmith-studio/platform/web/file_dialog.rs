//! Receives the files that the user picks, drops or pastes.

use std::cell::RefCell;
use std::path::PathBuf;
use std::task::Waker;

use eframe::egui::Context;
use js_sys::Array;
use wasm_bindgen::prelude::*;

use super::host::{convert_exception, get_host};
use super::spawn_task;
use crate::platform::{BackgroundTask, DialogMode, DialogRequest};

thread_local! {
    static DROPPED_PATHS: RefCell<Vec<PathBuf>> = const { RefCell::new(Vec::new()) };
}

fn convert_paths(paths: &JsValue) -> Vec<PathBuf> {
    Array::from(paths).iter().filter_map(|path| Some(path.as_string()?.into())).collect()
}

pub(super) fn listen_for_files(context: Context) {
    let receive_paths = Closure::<dyn Fn(JsValue)>::new(move |paths| {
        DROPPED_PATHS.with_borrow_mut(|dropped_paths| dropped_paths.extend(convert_paths(&paths)));
        context.request_repaint();
    });
    get_host().files().listen(receive_paths.into_js_value());
}

/// The files that were dropped or pasted since the previous call.
pub fn take_dropped_files(_context: &Context) -> Vec<PathBuf> {
    DROPPED_PATHS.take()
}

/// One open dialog.
pub struct FileDialog(BackgroundTask<Vec<PathBuf>>);

impl FileDialog {
    pub fn open(DialogRequest { mode, .. }: DialogRequest, waker: &Waker) -> Self {
        Self(spawn_task(waker, async move {
            match mode {
                // The browser chooses the directory of a download.
                DialogMode::SaveFile(name) => Ok(vec![name.into()]),
                DialogMode::OpenDirectory => Ok(Vec::new()),
                DialogMode::OpenFile | DialogMode::OpenFiles => {
                    let paths = get_host().files().pick_files(mode == DialogMode::OpenFiles).await;
                    Ok(convert_paths(&paths.map_err(convert_exception)?))
                }
            }
        }))
    }

    /// Call it in every frame. Returns the paths when the dialog closes, which are empty if it was cancelled.
    pub fn poll(&mut self, _context: &Context) -> Option<Vec<PathBuf>> {
        self.0.take_result().map(Result::unwrap_or_default)
    }
}
