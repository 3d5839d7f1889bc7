//! The desktop platform, which has a file system and threads.

mod export;
mod file_browser;
mod file_dialog;
mod file_watcher;
mod files;

use std::task::Waker;
use std::thread;
pub use std::time::Instant;

use anyhow::Result;
use normalsmith::wgpu;

use super::BackgroundTask;
pub use export::export_maps;
pub use file_dialog::{FileDialog, take_dropped_files};
pub use file_watcher::FileWatcher;
pub use files::{decode_image, find_state_directory, path_exists, read_file, resolve_path, write_file, write_texture};

/// Whether paths outlive the process. Without it there are no path fields, recent files or command line.
pub const HAS_FILE_SYSTEM: bool = true;
/// Whether [`BackgroundTask::start`] returns before its work is done.
pub const HAS_THREADS: bool = true;

impl<T: Send + 'static> BackgroundTask<T> {
    /// Runs `work` on a new thread, and wakes `waker` when it returns. The previous result is discarded.
    pub fn start(&mut self, waker: &Waker, work: impl FnOnce() -> Result<T> + Send + 'static) {
        let (task, complete) = Self::create_pending(waker);
        thread::spawn(move || complete(work()));
        *self = task;
    }
}

fn spawn_task<T: Send + 'static>(
    waker: &Waker,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> BackgroundTask<T> {
    let mut task = BackgroundTask::default();
    task.start(waker, work);
    task
}

/// The first error in `scope`. It blocks, so call it in a [`BackgroundTask`].
pub fn pop_error_scope(scope: wgpu::ErrorScopeGuard) -> Option<wgpu::Error> {
    pollster::block_on(scope.pop())
}

/// Calls `finish` when the GPU has completed the submission.
pub fn await_submission<T: Send + 'static>(
    (device, _queue): (&wgpu::Device, &wgpu::Queue),
    submission_index: wgpu::SubmissionIndex,
    waker: &Waker,
    finish: impl FnOnce() -> T + Send + 'static,
) -> BackgroundTask<T> {
    let device = device.clone();
    spawn_task(waker, move || {
        device.poll(wgpu::PollType::Wait { submission_index: Some(submission_index), timeout: None })?;
        Ok(finish())
    })
}
