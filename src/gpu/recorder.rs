//! Records dispatches into a command encoder, and collects their uniform blocks.

use std::ops::AddAssign;

use super::bind_group::PassInvocation;
use super::pipelines::Pipelines;
use crate::types::{Rect, Size, Span, X, Y};

/// The GPU work that one [`Job::record`](crate::engine::Job::record) recorded.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Work {
    /// The number of compute dispatches: 0 if the targets were up to date.
    pub dispatches: u32,
    /// The total number of shader invocations. Each computes one texel, or up to 16 in a fused kernel.
    pub invocations: u64,
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        self.dispatches += other.dispatches;
        self.invocations += other.invocations;
    }
}

/// One run of a pass over a rectangle.
pub(crate) struct Dispatch<'a> {
    pub invocation: &'a PassInvocation,
    /// The texels to write, in the kernel's first mip level.
    pub rect: Rect,
    /// The size that the workgroups must cover.
    pub grid: Size,
    /// Appended to the invocation's parameters.
    pub extra_parameters: &'a [u8],
}

impl<'a> Dispatch<'a> {
    pub fn new(invocation: &'a PassInvocation, rect: Rect) -> Self {
        Self { invocation, rect, grid: rect.size, extra_parameters: &[] }
    }
}

/// One recording in progress. [`Self::finish`] must be called before the encoder is submitted.
pub(crate) struct Recorder<'a> {
    pub encoder: &'a mut wgpu::CommandEncoder,
    pipelines: &'a Pipelines,
    /// Byte offset of `uniforms` in the uniform buffer.
    uniform_offset: u64,
    uniforms: Vec<u8>,
    work: Work,
}

impl<'a> Recorder<'a> {
    /// The recording's uniform blocks start at byte `uniform_offset` of the uniform buffer.
    pub fn new(encoder: &'a mut wgpu::CommandEncoder, pipelines: &'a Pipelines, uniform_offset: u64) -> Self {
        Self { encoder, pipelines, uniform_offset, uniforms: Vec::new(), work: Work::default() }
    }

    /// Records `dispatches` in order, as one compute pass. Records nothing if there are none.
    pub fn record_pass<'d>(
        &mut self,
        descriptor: &wgpu::ComputePassDescriptor,
        dispatches: impl IntoIterator<Item = Dispatch<'d>>,
    ) {
        let mut dispatches = dispatches.into_iter().peekable();
        if dispatches.peek().is_none() {
            return;
        }
        let mut compute_pass = self.encoder.begin_compute_pass(descriptor);
        for Dispatch { invocation: PassInvocation { pass, parameters }, rect, grid, extra_parameters } in dispatches {
            let ([columns, rows], offset) = (Span::from_rect(rect), self.uniform_offset + self.uniforms.len() as u64);
            self.uniforms.extend(bytemuck::bytes_of(&[columns.start, rows.start, columns.end, rows.end]));
            self.uniforms.extend(parameters.iter().chain(extra_parameters));
            self.uniforms.resize(self.pipelines.align_uniform_bytes(self.uniforms.len()) as usize, 0);

            let group_counts =
                Size::from([X, Y].map(|axis| grid.sides()[axis].div_ceil(pass.pipeline.footprint[axis])));
            compute_pass.set_pipeline(&pass.pipeline.compute);
            compute_pass.set_bind_group(0, &pass.bind_group, &[offset as u32]);
            compute_pass.dispatch_workgroups(group_counts.width, group_counts.height, 1);
            let invocations = group_counts.area() * Size::from(pass.pipeline.workgroup).area();
            self.work += Work { dispatches: 1, invocations };
        }
    }

    /// Queues the write of the uniform blocks to `uniform_buffer`, which the passes are bound to.
    pub fn finish(self, uniform_buffer: &wgpu::Buffer) -> Work {
        if !self.uniforms.is_empty() {
            self.pipelines.queue.write_buffer(uniform_buffer, self.uniform_offset, &self.uniforms);
        }
        self.work
    }
}
