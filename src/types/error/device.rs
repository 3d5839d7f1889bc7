//! [`DeviceError`].

use super::Hint;

/// There is no suitable GPU, or it failed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message describes its variant and its fields")]
pub enum DeviceError {
    #[error("no GPU adapter: this build has no wgpu feature")]
    NotCompiled,
    #[error("no GPU adapter was found; install a Vulkan driver")]
    NoAdapter,
    #[error("no GPU adapter matches `{requested}`; available: `{}`", available.join("`, `"))]
    NoMatchingAdapter { requested: String, available: Vec<String> },
    #[error("the GPU adapter {adapter} cannot create a device: {cause}")]
    RequestDevice { adapter: String, cause: String },
    #[error("the device's `{limit}` is {actual}; request at least {required}")]
    LimitTooLow { limit: &'static str, actual: u32, required: u32 },
    #[error("the GPU failed: out of device memory")]
    OutOfMemory,
    #[error("the GPU failed: out of device memory at the minimum tile budget ({min_tile_bytes} bytes)")]
    OutOfMemoryAtMinBudget { min_tile_bytes: u64 },
    #[error("the GPU failed: the device was lost{}{detail}", if detail.is_empty() { "" } else { ": " })]
    Lost { detail: String },
    #[error("the readback failed: the device was lost, or the command encoder was dropped")]
    ReadbackAborted,
    #[error("the GPU failed: {message}")]
    Driver { message: String },
}

impl DeviceError {
    /// Wraps an error from wgpu.
    #[cfg(gpu)]
    pub(crate) fn from_driver(error: impl ToString) -> Self {
        Self::Driver { message: error.to_string() }
    }

    pub(super) fn list_hints(&self) -> Vec<Hint> {
        match self {
            // The engine API has no CPU backend, and a typo in an adapter's name needs none.
            Self::LimitTooLow { .. } | Self::ReadbackAborted | Self::NoMatchingAdapter { .. } => Vec::new(),
            _ => vec![Hint::with_value("backend", "cpu")],
        }
    }
}
