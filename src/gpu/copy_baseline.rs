//! A plain texture copy: the memory-bandwidth baseline for a device's timings.

use std::time::{Duration, Instant};

use wgpu::{TextureFormat, TextureUsages};

use super::blocking::{capture_device_errors, submit_commands};
use super::pipelines::Pipelines;
use super::version::describe_texture;
use crate::types::{DeviceError, Size};

/// Copies per submit, which amortize the submit's overhead.
const COPY_COUNT: u32 = 64;
/// A larger image is timed at this side, and the time is scaled by area.
const MAX_SIDE: u32 = 4096;

/// The time to copy an RGBA8 texture of `size`.
pub(crate) fn measure_copy_time(pipelines: &Pipelines, size: Size) -> Result<Duration, DeviceError> {
    let (device, timed_size) = (&pipelines.device, size.map(|side| side.min(MAX_SIDE)));
    let usage = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    let descriptor = describe_texture("copy", timed_size, 1, TextureFormat::Rgba8Uint, usage);
    let [source, destination] = capture_device_errors(device, || [(); 2].map(|()| device.create_texture(&descriptor)))?;
    let time_copies = |copy_count| -> Result<Duration, DeviceError> {
        let mut encoder = device.create_command_encoder(&Default::default());
        for _ in 0..copy_count {
            encoder.copy_texture_to_texture(source.as_image_copy(), destination.as_image_copy(), source.size());
        }
        let start = Instant::now();
        submit_commands(device, &pipelines.queue, encoder, [])?.wait(device)?;
        Ok(start.elapsed())
    };
    // Warm-up: wgpu clears a texture on first use.
    time_copies(1)?;
    Ok(time_copies(COPY_COUNT)?.mul_f64(size.area() as f64 / timed_size.area() as f64) / COPY_COUNT)
}
