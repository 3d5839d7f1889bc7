//! The pipeline cache of one device.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use wgpu::{BindGroupLayoutEntry, BindingType};

use super::blocking::capture_device_errors;
use super::compose::PipelineKey;
use crate::types::DeviceError;

#[derive(Debug, Clone)]
pub(crate) struct Pipeline {
    pub compute: wgpu::ComputePipeline,
    pub bind_group_layout: wgpu::BindGroupLayout,
    pub workgroup: [u32; 2],
    /// The texels that one workgroup computes.
    pub footprint: [u32; 2],
}

/// The compiled shaders of one device, which all its jobs share. Clones share the same cache.
#[derive(Debug, Clone)]
pub struct Pipelines {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) limits: wgpu::Limits,
    cache: Arc<Mutex<HashMap<PipelineKey, Pipeline>>>,
}

impl Pipelines {
    /// Creates an empty cache. Each pipeline is compiled when the first job needs it.
    ///
    /// The device needs no feature, and only the default limits. The queue is written to, but never submitted to.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self { device: device.clone(), queue: queue.clone(), limits: device.limits(), cache: Arc::default() }
    }

    /// Rounds `bytes` up to the alignment of dynamic uniform offsets.
    pub(crate) fn align_uniform_bytes(&self, bytes: usize) -> u64 {
        (bytes as u64).next_multiple_of(self.limits.min_uniform_buffer_offset_alignment.into())
    }

    /// A failed compilation is not cached, so the next call retries it.
    pub(super) fn get_or_compile(&self, key: &PipelineKey) -> Result<Pipeline, DeviceError> {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if !cache.contains_key(key) {
            cache.insert(key.clone(), capture_device_errors(&self.device, || self.compile_pipeline(key))?);
        }
        Ok(cache[key].clone())
    }

    fn compile_pipeline(&self, key: &PipelineKey) -> Pipeline {
        let (device, label) = (&self.device, key.format_label());
        let (label, view_dimension) = (Some(label.as_str()), wgpu::TextureViewDimension::D2);
        let describe_buffer =
            |ty, has_dynamic_offset| BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
        let uniform = describe_buffer(wgpu::BufferBindingType::Uniform, true);
        let access = wgpu::StorageTextureAccess::WriteOnly;
        let output_buffer =
            key.writes_buffer().then(|| describe_buffer(wgpu::BufferBindingType::Storage { read_only: false }, false));
        let outputs = key.outputs.iter().map(|output| BindingType::StorageTexture {
            access,
            format: output.texture,
            view_dimension,
        });
        let inputs = key.inputs.iter().map(|input| BindingType::Texture {
            sample_type: input.sample_type(),
            view_dimension,
            multisampled: false,
        });
        let describe_entry =
            |(binding, ty)| BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None };
        let entries: Vec<_> = (0..)
            .zip([uniform].into_iter().chain(output_buffer).chain(outputs).chain(inputs))
            .map(describe_entry)
            .collect();
        let bind_group_layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });

        let layout = wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&bind_group_layout)],
            immediate_size: 0,
        };
        let source = wgpu::ShaderSource::Wgsl(key.generate_wgsl().into());
        let compute = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&layout)),
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
            entry_point: None,
            // Every stage initializes the workgroup memory that it reads.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        let geometry = key.compute_geometry();
        Pipeline { compute, bind_group_layout, workgroup: geometry.workgroup, footprint: geometry.footprint }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::surface::TexelFormat;
    use crate::gpu::{adapter, blocking};
    use crate::types::Texel;

    #[test]
    fn failed_pipeline_is_not_cached() {
        let Ok(adapter) = adapter::select_adapter(None) else { return };
        let required_limits =
            wgpu::Limits { max_storage_textures_per_shader_stage: 0, ..wgpu::Limits::downlevel_defaults() };
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) = blocking::request_device(&adapter, &descriptor).unwrap();
        let (pipelines, format) = (Pipelines::new(&device, &queue), TexelFormat::for_storage(Texel::words(1)));
        for _ in 0..2 {
            assert!(pipelines.get_or_compile(&PipelineKey::for_copy(format, Some(format))).is_err());
        }
        assert!(pipelines.cache.lock().unwrap().is_empty());
        assert!(pipelines.get_or_compile(&PipelineKey::for_copy(format, None)).is_ok());
    }
}
