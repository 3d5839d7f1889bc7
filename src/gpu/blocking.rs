//! Every call that blocks on wgpu: adapter and device requests, error scopes, and waiting for a submit.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

#[cfg(not(target_arch = "wasm32"))]
use pollster::block_on;

use super::Adapter;
#[cfg(target_arch = "wasm32")]
use super::suspension::{self, block_on};
use crate::types::DeviceError;

/// A tile takes milliseconds on a GPU and seconds on a software adapter. After this long the device counts as hung.
const SUBMIT_TIMEOUT: Duration = Duration::from_secs(300);
/// A device loss for which the driver gave no reason.
const DEVICE_LOST: DeviceError = DeviceError::Lost { detail: String::new() };

/// All adapters of those `backends` that `WGPU_BACKEND` allows.
pub(super) fn enumerate_adapters(backends: wgpu::Backends) -> Vec<wgpu::Adapter> {
    #[cfg(target_arch = "wasm32")]
    if !suspension::is_available() {
        return Vec::new();
    }
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    descriptor.backends &= backends;
    // No dispatch is indirect, and this would compile two pipelines for each new device.
    descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
    block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends))
}

pub(super) fn request_device(
    adapter: &wgpu::Adapter,
    descriptor: &wgpu::DeviceDescriptor,
) -> Result<(wgpu::Device, wgpu::Queue), DeviceError> {
    block_on(adapter.request_device(descriptor)).map_err(|error| DeviceError::RequestDevice {
        adapter: Adapter::from_wgpu(adapter).to_string(),
        cause: error.to_string(),
    })
}

/// Holds the driver's message once the device is lost. After a loss, wgpu's errors only report invalid objects.
#[derive(Debug)]
pub(super) struct DeviceLossMonitor(Arc<OnceLock<String>>);

impl DeviceLossMonitor {
    pub fn new(device: &wgpu::Device) -> Self {
        let detail = Arc::new(OnceLock::new());
        let callback_detail = Arc::clone(&detail);
        device.set_device_lost_callback(move |_, message| drop(callback_detail.set(message)));
        Self(detail)
    }

    /// The device loss if there was one, and otherwise `error`.
    pub fn find_root_cause(&self, device: &wgpu::Device, error: DeviceError) -> DeviceError {
        if self.0.get().is_none() {
            // wgpu reports some losses only when polled.
            drop(poll_device(device, wgpu::PollType::Poll));
        }
        self.0.get().map_or(error, |detail| DeviceError::Lost { detail: detail.clone() })
    }
}

/// Catches the panic that wgpu raises if the device is lost during the poll, as in a driver reset.
fn poll_device(device: &wgpu::Device, poll_type: wgpu::PollType) -> Result<(), DeviceError> {
    let result = catch_unwind(AssertUnwindSafe(|| device.poll(poll_type))).or(Err(DEVICE_LOST))?;
    result.map(drop).map_err(DeviceError::from_driver)
}

/// Runs `operation` in error scopes, so that wgpu's errors are returned instead of panicking.
pub(super) fn capture_device_errors<T>(device: &wgpu::Device, operation: impl FnOnce() -> T) -> Result<T, DeviceError> {
    // An engine in a browser cannot wait, so its errors go to the caller's scopes or to the device's handler.
    #[cfg(target_arch = "wasm32")]
    if !suspension::is_available() {
        return Ok(operation());
    }
    let filters = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::OutOfMemory];
    let scopes = filters.map(|filter| device.push_error_scope(filter));
    let result = operation();
    // Out of memory takes priority, because it causes validation errors.
    let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())).collect();
    match errors.first() {
        None => Ok(result),
        Some(wgpu::Error::OutOfMemory { .. }) => Err(DeviceError::OutOfMemory),
        Some(error) => Err(DeviceError::from_driver(error)),
    }
}

/// Submitted commands, and the buffer mappings that follow them.
pub(super) struct Submission {
    index: Option<wgpu::SubmissionIndex>,
    map_results: Vec<mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>>,
}

/// Submits without waiting, and requests a mapping of each of `buffers` in the mode that its usage allows.
pub(super) fn submit_commands<'a>(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    encoder: wgpu::CommandEncoder,
    buffers: impl IntoIterator<Item = &'a wgpu::Buffer>,
) -> Result<Submission, DeviceError> {
    let request_map = |buffer: &wgpu::Buffer| {
        let ((sender, receiver), is_read) = (mpsc::channel(), buffer.usage().contains(wgpu::BufferUsages::MAP_READ));
        let mode = if is_read { wgpu::MapMode::Read } else { wgpu::MapMode::Write };
        buffer.map_async(mode, .., move |result| {
            drop(sender.send(result));
            #[cfg(target_arch = "wasm32")]
            suspension::notify_receiver();
        });
        receiver
    };
    capture_device_errors(device, || {
        let index = super::version::into_submission_index(queue.submit([encoder.finish()]));
        Submission { index, map_results: buffers.into_iter().map(request_map).collect() }
    })
}

impl Submission {
    /// Blocks until the commands have run and the buffers are mapped.
    pub fn wait(&self, device: &wgpu::Device) -> Result<(), DeviceError> {
        let poll_type = wgpu::PollType::Wait { submission_index: self.index.clone(), timeout: Some(SUBMIT_TIMEOUT) };
        capture_device_errors(device, || poll_device(device, poll_type))??;
        // Another thread's poll may have dequeued the callbacks without having called them yet.
        let receive_result = |receiver: &mpsc::Receiver<_>| {
            cfg_select! {
                target_arch = "wasm32" => suspension::receive_message(receiver),
                _ => receiver.recv_timeout(SUBMIT_TIMEOUT).ok(),
            }
        };
        let is_mapped = self.map_results.iter().all(|receiver| matches!(receive_result(receiver), Some(Ok(()))));
        if is_mapped { Ok(()) } else { Err(DEVICE_LOST) }
    }
}
