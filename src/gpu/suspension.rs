//! Waiting for WebGPU, whose results arrive only through the browser's event loop.

use std::pin::pin;
use std::sync::{Arc, OnceLock, mpsc};
use std::task::{Context, Poll, Wake, Waker};

static SUSPENDER: OnceLock<Arc<Suspender>> = OnceLock::new();

/// The host functions with which a [`Generator`](crate::Generator) on `wasm32` waits for WebGPU, through JavaScript
/// Promise Integration. Until one is installed, there are no adapters.
#[derive(Debug, Clone, Copy)]
pub struct Suspender {
    /// Suspends the WebAssembly stack, and runs the event loop until `resume` is called.
    pub suspend: fn(),
    /// Ends the current suspension. It has no effect if there is none.
    pub resume: fn(),
}

impl Suspender {
    /// Installs it for this instance of the module. Later calls have no effect.
    pub fn install(self) {
        SUSPENDER.get_or_init(|| Arc::new(self));
    }
}

impl Wake for Suspender {
    fn wake(self: Arc<Self>) {
        (self.resume)();
    }
}

pub(super) fn is_available() -> bool {
    SUSPENDER.get().is_some()
}

fn get_suspender() -> &'static Arc<Suspender> {
    SUSPENDER.get().expect("a device is created only with a suspender")
}

pub(super) fn block_on<T>(future: impl Future<Output = T>) -> T {
    let (mut future, waker) = (pin!(future), Waker::from(Arc::clone(get_suspender())));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => (get_suspender().suspend)(),
        }
    }
}

/// Ends the wait of [`receive_message`].
pub(super) fn notify_receiver() {
    (get_suspender().resume)();
}

/// Waits for a message, after which the sender must call [`notify_receiver`].
pub(super) fn receive_message<T>(receiver: &mpsc::Receiver<T>) -> Option<T> {
    loop {
        match receiver.try_recv() {
            Err(mpsc::TryRecvError::Empty) => (get_suspender().suspend)(),
            result => return result.ok(),
        }
    }
}
