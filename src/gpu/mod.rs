//! Compute kernels on storage textures, and the executor that runs them on the library's own device.
//!
//! The executor and the engine API share [`resource_cache`] and [`recorder`], each with its own allocation policy.
//! Only [`blocking`] waits for the device.

mod adapter;
mod auto_select;
pub(crate) mod bind_group;
mod blocking;
pub(crate) mod compose;
mod copy_baseline;
mod executor;
pub(crate) mod pipelines;
mod pool;
pub(crate) mod recorder;
mod request;
pub(crate) mod resource_cache;
pub(crate) mod surface;
#[cfg(target_arch = "wasm32")]
mod suspension;
pub(crate) mod template;
mod timestamps;
pub(crate) mod transfer;
mod validation;
pub(crate) mod version;
mod workspace;

pub use adapter::{Adapter, adapters};
pub(crate) use auto_select::LazyGpu;
pub(crate) use executor::Gpu;
#[cfg(target_arch = "wasm32")]
pub use suspension::Suspender;
