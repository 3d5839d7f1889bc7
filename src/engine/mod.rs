//! Generates maps on your own wgpu device: from your texture, into your textures, in your command encoder.
//!
//! Create one [`Pipelines`] per device and one [`Job`] per source texture, and call [`Job::record`] in each frame.
//! Nothing here submits or blocks.
//!
//! ```no_run
//! use normalsmith::engine::{Binding, Pipelines};
//! use normalsmith::{Map, Rect, Settings, wgpu};
//!
//! # fn render_frames(device: &wgpu::Device, queue: &wgpu::Queue, heights: &wgpu::Texture) -> normalsmith::Result<()> {
//! let pipelines = Pipelines::new(device, queue);
//! let mut settings = Settings::default();
//! let binding = Binding::new(heights).largest_blur(16.0);
//! let normals = pipelines.create_target(&binding, Map::Normal, &settings)?;
//! let mut job = pipelines.bind(&binding.target(Map::Normal, &normals), &settings)?;
//!
//! // In each frame:
//! settings.strength = 12.0.into(); // a slider moved
//! job.update(&settings)?;
//! job.invalidate(Rect::new(40, 40, 16, 16)); // the source was painted
//! let mut encoder = device.create_command_encoder(&Default::default());
//! job.record(&mut encoder);
//! queue.submit([encoder.finish()]);
//! # Ok(()) }
//! ```

mod aliasing;
mod binding;
mod dirty;
mod formats;
mod image_diff;
mod job;
mod layout;
mod pack;
mod readback;
mod schedule;
mod source;
mod target;
mod variants;

pub use binding::Binding;
pub use job::Job;
pub use readback::Readback;

pub use crate::gpu::pipelines::Pipelines;
pub use crate::gpu::recorder::Work;
