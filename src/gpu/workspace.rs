//! The resources of one tile in flight, which later tiles reuse.

use wgpu::BufferUsages;

use super::bind_group::count_block_bytes;
use super::blocking::{Submission, capture_device_errors, submit_commands};
use super::pipelines::Pipelines;
use super::recorder::{Dispatch, Recorder};
use super::request::TileRequest;
use super::resource_cache::ResourceCache;
use super::surface::Surface;
use super::timestamps::Timestamps;
use super::transfer::{StagingLayout, count_staging_bytes};
use super::version::{get_mapped_range, get_mapped_range_mut};
use crate::graph::{InputPlane, Program, Sink};
use crate::simd::InstructionSet;
use crate::types::{DeviceError, Span, X, Y};

/// Large enough that the uniform buffer seldom grows, which would invalidate its bind groups.
const MIN_UNIFORM_BYTES: u64 = 1 << 16;

#[derive(Debug, Default)]
pub(super) struct Workspace {
    /// Holds the textures of the last tile. Reuse saves the clear that wgpu gives each new texture.
    cache: ResourceCache,
    /// Mapped between tiles.
    upload_buffer: Option<wgpu::Buffer>,
    readback_buffer: Option<wgpu::Buffer>,
}

/// A submitted tile.
pub(super) struct PendingTile {
    submission: Submission,
    readbacks: Vec<StagedReadback>,
    pub timestamps: Option<Timestamps>,
}

/// Part of a sink in the readback buffer.
struct StagedReadback {
    sink_index: usize,
    spans: [Span; 2],
    layout: StagingLayout,
}

/// Whether `size` is at least `required`, and exceeds it by about an eighth at most.
fn is_reusable_size(size: u64, required: u64) -> bool {
    (required..required + required / 8 + 2).contains(&size)
}

/// Replaces `buffer` unless it is reusable for `size` bytes. A new upload buffer is mapped.
fn reserve_staging(device: &wgpu::Device, buffer: &mut Option<wgpu::Buffer>, size: u64, usage: BufferUsages) {
    buffer.take_if(|buffer| !is_reusable_size(buffer.size(), size));
    let mapped_at_creation = usage.contains(BufferUsages::MAP_WRITE);
    let descriptor = wgpu::BufferDescriptor { label: Some("staging"), size, usage, mapped_at_creation };
    buffer.get_or_insert_with(|| device.create_buffer(&descriptor));
}

impl Workspace {
    /// Submits a tile's uploads, kernels and readbacks. After an error the workspace must be dropped.
    pub fn submit_tile(
        &mut self,
        (pipelines, instructions): (&Pipelines, InstructionSet),
        (program, input_planes): (&Program, &[InputPlane]),
        request: &TileRequest,
        is_timed: bool,
    ) -> Result<PendingTile, DeviceError> {
        let device = &pipelines.device;
        // In its own error scope: mapping a buffer whose allocation failed would hide the cause.
        let surfaces = capture_device_errors(device, || self.reserve_resources(pipelines, program, request))?;
        let mut encoder = device.create_command_encoder(&Default::default());
        let (readbacks, timestamps) = capture_device_errors(device, || {
            self.record_uploads(&mut encoder, instructions, input_planes, &surfaces)?;
            let recorder = Recorder::new(&mut encoder, pipelines, 0);
            let timestamps = self.record_kernels(recorder, pipelines, (program, request), &surfaces, is_timed)?;
            Ok::<_, DeviceError>((self.record_readbacks(&mut encoder, request, &surfaces), timestamps))
        })??;
        let staging_buffers = self.upload_buffer.iter().chain(&self.readback_buffer);
        let buffers = staging_buffers.chain(timestamps.as_ref().map(Timestamps::readback_buffer));
        let submission = submit_commands(device, &pipelines.queue, encoder, buffers)?;
        Ok(PendingTile { submission, readbacks, timestamps })
    }

    /// Waits for `tile`, and copies its results to `sinks`.
    pub fn finish_tile(
        &self,
        (pipelines, instructions): (&Pipelines, InstructionSet),
        tile: &PendingTile,
        sinks: &mut [Sink],
    ) -> Result<(), DeviceError> {
        tile.submission.wait(&pipelines.device)?;
        let buffer = self.readback_buffer.as_ref().expect("the tile was submitted");
        let bytes = get_mapped_range(buffer)?;
        for StagedReadback { sink_index, spans, layout } in &tile.readbacks {
            layout.read_rows(instructions, &bytes, &mut sinks[*sink_index].crop(*spans).expect("no readback is empty"));
        }
        drop(bytes);
        capture_device_errors(&pipelines.device, || buffer.unmap())
    }

    /// Frees what `request` cannot reuse, and allocates the rest. Returns the surfaces, indexed by plane.
    fn reserve_resources(
        &mut self,
        pipelines: &Pipelines,
        program: &Program,
        request: &TileRequest,
    ) -> Vec<Option<Surface>> {
        let device = &pipelines.device;
        self.cache.retain_textures(|key, size| {
            let required =
                request.textures.iter().find(|texture| texture.key == *key).map(|texture| texture.window.size);
            required.is_some_and(|required| {
                [X, Y].iter().all(|&axis| is_reusable_size(size.sides()[axis].into(), required.sides()[axis].into()))
            })
        });
        let mut surfaces = vec![None; program.graph.len()];
        for texture in &request.textures {
            self.cache.reserve_texture(device, &texture.key, texture.window.size);
            surfaces[texture.plane.0] = Some(self.cache.get_surface(&texture.key, texture.window));
        }
        let kernel_bytes = request.kernels.iter().map(|kernel| {
            request.list_dispatches(kernel).len() as u64
                * pipelines.align_uniform_bytes(count_block_bytes(program, kernel))
        });
        self.cache.reserve_uniform_buffer(device, kernel_bytes.sum::<u64>().next_power_of_two().max(MIN_UNIFORM_BYTES));
        let (upload_usage, readback_usage) =
            (BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        reserve_staging(device, &mut self.upload_buffer, request.upload_bytes, upload_usage);
        reserve_staging(device, &mut self.readback_buffer, request.readback_bytes, readback_usage);
        surfaces
    }

    fn record_uploads(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        instructions: InstructionSet,
        input_planes: &[InputPlane],
        surfaces: &[Option<Surface>],
    ) -> Result<(), DeviceError> {
        let buffer = self.upload_buffer.as_ref().expect("the buffer was reserved");
        let (mut bytes, mut offset) = (get_mapped_range_mut(buffer)?, 0);
        for (plane, pixels) in input_planes {
            let Some(surface) = &surfaces[plane.0] else { continue };
            let layout = StagingLayout::new(surface.format, surface.window.size, offset);
            layout.write_window(instructions, pixels, surface.window, &mut bytes);
            layout.record_upload(encoder, buffer, surface);
            offset += count_staging_bytes(surface.format, surface.window.size);
        }
        drop(bytes);
        buffer.unmap();
        Ok(())
    }

    /// Records one compute pass for each kernel, so that each can have its own timestamps.
    fn record_kernels(
        &mut self,
        mut recorder: Recorder,
        pipelines: &Pipelines,
        (program, request): (&Program, &TileRequest),
        surfaces: &[Option<Surface>],
        is_timed: bool,
    ) -> Result<Option<Timestamps>, DeviceError> {
        let labels: Vec<_> = request.kernels.iter().map(|kernel| program.format_label(kernel)).collect();
        let timestamps = is_timed.then(|| Timestamps::new(&pipelines.device, &labels));
        if let Some(timestamps) = &timestamps {
            timestamps.record_start(recorder.encoder);
        }
        for (index, kernel) in request.kernels.iter().enumerate() {
            let invocation = self.cache.bind_kernel(pipelines, program, kernel, surfaces)?;
            let timestamp_writes = timestamps.as_ref().map(|timestamps| timestamps.get_writes(index));
            let dispatches = request.list_dispatches(kernel).into_iter().map(|rect| Dispatch::new(&invocation, rect));
            recorder.record_pass(
                &wgpu::ComputePassDescriptor { label: Some(&labels[index]), timestamp_writes },
                dispatches,
            );
        }
        if let Some(timestamps) = &timestamps {
            timestamps.record_resolve(recorder.encoder);
        }
        recorder.finish(self.cache.uniform_buffer());
        Ok(timestamps)
    }

    fn record_readbacks(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        request: &TileRequest,
        surfaces: &[Option<Surface>],
    ) -> Vec<StagedReadback> {
        let (buffer, mut offset) = (self.readback_buffer.as_ref().expect("the buffer was reserved"), 0);
        let readbacks = request.readbacks.iter().map(|readback| {
            let surface = surfaces[readback.plane.0].as_ref().expect("every sink's plane is stored");
            let layout = StagingLayout::record_readback(encoder, surface, readback.rect, (buffer, offset));
            offset += count_staging_bytes(surface.format, readback.rect.size);
            StagedReadback { sink_index: readback.sink_index, spans: Span::from_rect(readback.rect), layout }
        });
        readbacks.collect()
    }
}
