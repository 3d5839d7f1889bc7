//! Kernels bound to textures, and the layout of their uniform blocks.
//!
//! A uniform block is `Parameters` in the composed shader: the dispatch's rectangle, a [`Placement`] for each output
//! and each input, and each stage's parameters.

use bytemuck::{Pod, Zeroable};
use wgpu::{BindGroupEntry, BindingResource};

use super::compose::PipelineKey;
use super::pipelines::{Pipeline, Pipelines};
use super::surface::Surface;
use crate::graph::{Kernel, Program};
use crate::types::{DeviceError, PlaneDescriptor, X, Y};

/// Size of `Rect` in `shaders/common/plane.wgsl`, which starts every uniform block.
pub(crate) const RECT_BYTES: usize = 16;

/// A plane's window in its texture: `Plane` in `shaders/common/plane.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Placement {
    origin: [i32; 2],
    size: [i32; 2],
    edge: [i32; 2],
    window_size: [u32; 2],
}

impl Placement {
    pub fn new(descriptor: &PlaneDescriptor, surface: &Surface) -> Self {
        let (size, edge) = ([X, Y].map(|axis| descriptor.side(axis)), descriptor.edge.map(|edge| edge as i32));
        Self { origin: surface.window.origin, size, edge, window_size: surface.window.size.sides() }
    }
}

/// The size of `kernel`'s uniform block, without alignment padding.
pub(crate) fn count_block_bytes(program: &Program, kernel: &Kernel) -> usize {
    let stage_bytes: usize = program.iter_steps(kernel).map(|step| step.stage.parameters().len()).sum();
    RECT_BYTES + (kernel.outputs.len() + kernel.inputs.len()) * size_of::<Placement>() + stage_bytes
}

/// Everything that a bind group depends on, apart from the buffers of its cache.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct BindGroupKey {
    pub pipeline: PipelineKey,
    /// The outputs, then the inputs.
    pub views: Vec<wgpu::TextureView>,
    /// Size of the uniform block.
    pub block_bytes: usize,
}

/// A pipeline and its bind group.
#[derive(Debug, Clone)]
pub(crate) struct BoundPass {
    pub pipeline: Pipeline,
    pub bind_group: wgpu::BindGroup,
}

impl BoundPass {
    /// `output_buffer` is required if the pipeline has no output texture.
    pub(super) fn new(
        pipelines: &Pipelines,
        key: &BindGroupKey,
        uniform_buffer: &wgpu::Buffer,
        output_buffer: Option<&wgpu::Buffer>,
    ) -> Result<Self, DeviceError> {
        let pipeline = pipelines.get_or_compile(&key.pipeline)?;
        let size = wgpu::BufferSize::new(key.block_bytes as u64);
        let resources = [BindingResource::Buffer(wgpu::BufferBinding { buffer: uniform_buffer, offset: 0, size })]
            .into_iter()
            .chain(output_buffer.map(wgpu::Buffer::as_entire_binding))
            .chain(key.views.iter().map(BindingResource::TextureView));
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| BindGroupEntry { binding, resource }).collect();
        let bind_group = pipelines.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(&key.pipeline.format_label()),
            layout: &pipeline.bind_group_layout,
            entries: &entries,
        });
        Ok(Self { pipeline, bind_group })
    }
}

/// A bound pass with its parameters. Equal invocations write the same texels, given the same input texels.
#[derive(Debug)]
pub(crate) struct PassInvocation {
    pub pass: BoundPass,
    /// The uniform block after the rectangle.
    pub parameters: Vec<u8>,
}

impl PartialEq for PassInvocation {
    fn eq(&self, other: &Self) -> bool {
        self.pass.bind_group == other.pass.bind_group && self.parameters == other.parameters
    }
}
