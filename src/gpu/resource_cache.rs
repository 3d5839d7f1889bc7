//! Textures, buffers and bind groups that are reused across recordings.
//!
//! The owner decides what to reserve and evict. The cache drops the bind groups of every resource that it replaces.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use wgpu::{BufferUsages, TextureUsages};

use super::bind_group::{BindGroupKey, BoundPass, PassInvocation, Placement, count_block_bytes};
use super::compose::PipelineKey;
use super::pipelines::Pipelines;
use super::surface::{Surface, TexelFormat, get_texture_size};
use crate::graph::{Kernel, PlaneId, Program};
use crate::types::{DeviceError, Size, Window};

/// Identifies the texture for a plane, in any plan: a plane's label depends on its role alone.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct TextureKey {
    pub label: String,
    pub format: TexelFormat,
    pub usage: TextureUsages,
}

impl TextureKey {
    /// For a plane that is uploaded from memory if `is_uploaded`, and otherwise written by a kernel.
    pub fn new(program: &Program, plane: PlaneId, is_uploaded: bool) -> Self {
        let (label, texel) = (program.graph[plane].label.clone(), program.get_descriptor(plane).texel);
        match is_uploaded {
            true => Self { label, format: TexelFormat::for_upload(texel), usage: Surface::UPLOAD_USAGE },
            false => Self { label, format: TexelFormat::for_storage(texel), usage: Surface::STORAGE_USAGE },
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct ResourceCache {
    textures: HashMap<TextureKey, Surface>,
    /// Views of the caller's textures, by texture, mip level and format.
    external_views: HashMap<(wgpu::Texture, u32, TexelFormat), Surface>,
    uniform_buffer: Option<wgpu::Buffer>,
    /// The output of the pack kernel: rows to copy to a texture that has no storage usage.
    pack_buffer: Option<wgpu::Buffer>,
    passes: HashMap<BindGroupKey, BoundPass>,
}

/// Replaces `buffer` if it is smaller than `size` bytes, and returns whether it did.
fn grow_buffer(device: &wgpu::Device, buffer: &mut Option<wgpu::Buffer>, size: u64, usage: BufferUsages) -> bool {
    let is_too_small = buffer.as_ref().map_or(0, wgpu::Buffer::size) < size;
    if is_too_small {
        let descriptor = wgpu::BufferDescriptor { label: Some("normalsmith"), size, usage, mapped_at_creation: false };
        *buffer = Some(device.create_buffer(&descriptor));
    }
    is_too_small
}

impl ResourceCache {
    /// Creates or grows the texture for `key`, so that it covers `size`.
    pub fn reserve_texture(&mut self, device: &wgpu::Device, key: &TextureKey, mut size: Size) {
        if let Some(current_size) = self.textures.get(key).map(|surface| get_texture_size(&surface.texture)) {
            size = size.component_max(current_size);
            if size == current_size {
                return;
            }
            self.retain_textures(|other, _| other != key);
        }
        self.textures.insert(key.clone(), Surface::new(device, &key.label, key.format, size, key.usage));
    }

    /// Frees each texture whose key and size fail `predicate`.
    pub fn retain_textures(&mut self, predicate: impl Fn(&TextureKey, Size) -> bool) {
        for (_, evicted) in self.textures.extract_if(|key, surface| !predicate(key, get_texture_size(&surface.texture)))
        {
            self.passes.retain(|key, _| !key.views.contains(&evicted.view));
        }
    }

    /// Grows the uniform buffer to at least `size` bytes.
    pub fn reserve_uniform_buffer(&mut self, device: &wgpu::Device, size: u64) {
        if grow_buffer(device, &mut self.uniform_buffer, size, BufferUsages::UNIFORM | BufferUsages::COPY_DST) {
            self.passes.clear();
        }
    }

    /// Grows the pack buffer to at least `size` bytes.
    pub fn reserve_pack_buffer(&mut self, device: &wgpu::Device, size: u64) {
        if grow_buffer(device, &mut self.pack_buffer, size, BufferUsages::STORAGE | BufferUsages::COPY_SRC) {
            self.passes.retain(|key, _| !key.pipeline.writes_buffer());
        }
    }

    /// The reserved texture for `key`, holding `window` of its plane.
    pub fn get_surface(&self, key: &TextureKey, window: Window) -> Surface {
        Surface { window, ..self.textures[key].clone() }
    }

    /// One mip level of a caller's texture, holding a whole plane.
    pub fn get_external_surface(&mut self, texture: &wgpu::Texture, level: u32, format: TexelFormat) -> Surface {
        let entry = self.external_views.entry((texture.clone(), level, format));
        entry.or_insert_with(|| Surface::from_level(texture, level, format)).clone()
    }

    pub fn uniform_buffer(&self) -> &wgpu::Buffer {
        self.uniform_buffer.as_ref().expect("the uniform buffer was reserved")
    }

    pub fn pack_buffer(&self) -> &wgpu::Buffer {
        self.pack_buffer.as_ref().expect("the pack buffer was reserved")
    }

    /// The cached pass for `key`, which is created on first use. Its buffers must be reserved.
    pub fn bind_pass(&mut self, pipelines: &Pipelines, key: BindGroupKey) -> Result<BoundPass, DeviceError> {
        let uniform_buffer = self.uniform_buffer.as_ref().expect("the uniform buffer was reserved");
        match self.passes.entry(key) {
            Entry::Occupied(entry) => Ok(entry.get().clone()),
            Entry::Vacant(entry) => {
                let output_buffer = self.pack_buffer.as_ref().filter(|_| entry.key().pipeline.writes_buffer());
                let pass = BoundPass::new(pipelines, entry.key(), uniform_buffer, output_buffer)?;
                Ok(entry.insert(pass).clone())
            }
        }
    }

    /// Binds `kernel` to `surfaces`, which is indexed by plane.
    pub fn bind_kernel(
        &mut self,
        pipelines: &Pipelines,
        program: &Program,
        kernel: &Kernel,
        surfaces: &[Option<Surface>],
    ) -> Result<PassInvocation, DeviceError> {
        let get_surface = |plane: PlaneId| surfaces[plane.0].as_ref().expect("every plane of a kernel has a surface");
        let planes = kernel.outputs.iter().map(|&(plane, _)| plane).chain(kernel.inputs.iter().copied());
        let placements: Vec<_> =
            planes.clone().map(|plane| Placement::new(program.get_descriptor(plane), get_surface(plane))).collect();
        let mut parameters = bytemuck::cast_slice(&placements).to_vec();
        program.iter_steps(kernel).for_each(|step| parameters.extend(step.stage.parameters()));
        let key = BindGroupKey {
            pipeline: PipelineKey::new(program, kernel, |plane| get_surface(plane).format),
            views: planes.map(|plane| get_surface(plane).view.clone()).collect(),
            block_bytes: count_block_bytes(program, kernel),
        };
        Ok(PassInvocation { pass: self.bind_pass(pipelines, key)?, parameters })
    }

    /// The device memory in the cache's own textures and buffers.
    pub fn count_bytes(&self) -> u64 {
        let count_texture_bytes = |surface: &Surface| surface.format.count_bytes(surface.window.size);
        let buffers = self.uniform_buffer.iter().chain(&self.pack_buffer);
        self.textures.values().map(count_texture_bytes).chain(buffers.map(wgpu::Buffer::size)).sum()
    }
}
