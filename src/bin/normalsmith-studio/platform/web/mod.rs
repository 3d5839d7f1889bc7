//! The browser platform, which has no file system and no shared-memory threads. Its JavaScript is bindings/web/page.

mod file_dialog;
mod files;
mod host;
mod protocol;
mod start;
mod tasks;
mod worker;

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use anyhow::Result;
use normalsmith::wgpu;
pub use web_time::Instant;

use super::BackgroundTask;
pub use file_dialog::{FileDialog, take_dropped_files};
pub use files::{FileWatcher, find_state_directory, path_exists, read_file, resolve_path, write_file, write_texture};
pub use tasks::{decode_image, export_maps};

/// Whether paths outlive the process.
pub const HAS_FILE_SYSTEM: bool = false;
/// Whether [`BackgroundTask::start`] returns before its work is done.
pub const HAS_THREADS: bool = false;

impl<T: 'static> BackgroundTask<T> {
    /// Runs `work` now, because a closure cannot move to a worker. The previous result is discarded.
    pub fn start(&mut self, waker: &Waker, work: impl FnOnce() -> Result<T> + 'static) {
        let (task, complete) = Self::create_pending(waker);
        complete(work());
        *self = task;
    }
}

fn spawn_task<T: 'static>(waker: &Waker, future: impl Future<Output = Result<T>> + 'static) -> BackgroundTask<T> {
    let (task, complete) = BackgroundTask::create_pending(waker);
    js_sys::futures::spawn_local(async { complete(future.await) });
    task
}

/// The first error in `scope`. WebGPU reports it later, so there it is shown as a message.
pub fn pop_error_scope(scope: wgpu::ErrorScopeGuard) -> Option<wgpu::Error> {
    let mut error = Box::pin(scope.pop());
    if let Poll::Ready(error) = pin!(&mut error).poll(&mut Context::from_waker(Waker::noop())) {
        return error;
    }
    js_sys::futures::spawn_local(async {
        if let Some(error) = error.await {
            start::report_device_error(&error);
        }
    });
    None
}

/// Calls `finish` when the GPU has completed the submitted work.
pub fn await_submission<T: Send + 'static>(
    (_device, queue): (&wgpu::Device, &wgpu::Queue),
    _submission_index: wgpu::SubmissionIndex,
    waker: &Waker,
    finish: impl FnOnce() -> T + Send + 'static,
) -> BackgroundTask<T> {
    let (task, complete) = BackgroundTask::create_pending(waker);
    queue.on_submitted_work_done(|| complete(Ok(finish())));
    task
}
