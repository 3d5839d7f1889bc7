//! A result that becomes available later, without blocking the UI thread.

use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::task::Waker;

use anyhow::{Result, anyhow};

/// A handle to at most one pending result.
pub struct BackgroundTask<T>(Option<Receiver<Result<T>>>);

impl<T> Default for BackgroundTask<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> BackgroundTask<T> {
    /// A running task, and the callback that completes it and wakes `waker`. Dropping the callback fails the task.
    pub fn create_pending(waker: &Waker) -> (Self, impl FnOnce(Result<T>) + use<T>) {
        let ((sender, receiver), waker) = (mpsc::channel(), waker.clone());
        (Self(Some(receiver)), move |result| _ = sender.send(result).map(|()| waker.wake()))
    }

    pub fn is_running(&self) -> bool {
        self.0.is_some()
    }

    /// Returns the result if it is ready. Each result is returned once.
    pub fn take_result(&mut self) -> Option<Result<T>> {
        let result = match self.0.as_ref()?.try_recv() {
            Ok(result) => result,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => Err(anyhow!("internal error: a background task panicked")),
        };
        self.0 = None;
        Some(result)
    }
}
