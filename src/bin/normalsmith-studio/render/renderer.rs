//! The pipelines and render targets of the viewport.

use std::ops::Range;

use normalsmith::wgpu::util::{BufferInitDescriptor, DeviceExt};
use normalsmith::wgpu::{self, BufferUsages, TextureFormat, TextureUsages};

use super::bindings::{Bindings, TEXTURE_COUNT};
use super::mesh::{Mesh, Vertex};
use super::{Content, Pane, Projection, Scene, Shape};

const LABEL: Option<&str> = Some("viewport");
/// The format that egui samples. The shaders write sRGB codes to it.
const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth24Plus;
/// The multisample count that every device supports.
const SAMPLE_COUNT: u32 = 4;
const MAX_ANISOTROPY: u16 = 16;

/// The arguments of [`Mesh::new`].
type MeshKey = (Shape, f32, bool);

struct MeshBuffers {
    key: MeshKey,
    mesh: Mesh,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
}

pub struct SceneRenderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    image_pipeline: wgpu::RenderPipeline,
    flat_material_pipeline: wgpu::RenderPipeline,
    backdrop_pipeline: wgpu::RenderPipeline,
    model_pipeline: wgpu::RenderPipeline,
    /// One that clamps, and one that wraps.
    samplers: [wgpu::Sampler; 2],
    /// For unused bindings: a float texture and an integer one.
    placeholders: [wgpu::TextureView; 2],
    mesh: Option<MeshBuffers>,
    /// The last scene, and its picture.
    output: Option<(Scene, wgpu::TextureView)>,
    /// The multisampled color and depth, while the scene is 3D.
    attachments: Option<[wgpu::TextureView; 2]>,
}

fn create_attachment(
    device: &wgpu::Device,
    size: [u32; 2],
    format: TextureFormat,
    sample_count: u32,
) -> wgpu::TextureView {
    let read_usage = if sample_count == 1 {
        TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC
    } else {
        TextureUsages::empty()
    };
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: LABEL,
        size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | read_usage,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

fn create_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    use wgpu::{BindingType, ShaderStages, TextureSampleType};
    let describe_texture = |sample_type| BindingType::Texture {
        sample_type,
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let uniforms =
        BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, has_dynamic_offset: false, min_binding_size: None };
    let types = [
        (ShaderStages::VERTEX_FRAGMENT, uniforms),
        (ShaderStages::FRAGMENT, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)),
        (ShaderStages::VERTEX, describe_texture(TextureSampleType::Uint)),
    ];
    let maps =
        [(ShaderStages::FRAGMENT, describe_texture(TextureSampleType::Float { filterable: true })); TEXTURE_COUNT];
    let entries: Vec<_> = (0..)
        .zip(types.into_iter().chain(maps))
        .map(|(binding, (visibility, ty))| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None })
        .collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: LABEL, entries: &entries })
}

/// Returns the pipelines of a flat image, a flat material, the backdrop and the model.
fn create_pipelines(device: &wgpu::Device, layout: &wgpu::BindGroupLayout) -> [wgpu::RenderPipeline; 4] {
    let source = wgpu::ShaderSource::Wgsl(concat!(include_str!("shading.wgsl"), include_str!("scene.wgsl")).into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: LABEL, source });
    let descriptor =
        wgpu::PipelineLayoutDescriptor { label: LABEL, bind_group_layouts: &[Some(layout)], immediate_size: 0 };
    let layout = device.create_pipeline_layout(&descriptor);
    let vertex_buffers = [Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x2, 4 => Float32],
    })];
    let create_pipeline = |fragment_entry_point, is_3d: bool, is_model: bool| {
        let blend = is_model.then_some(wgpu::BlendState::ALPHA_BLENDING);
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: LABEL,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(if is_model { "vs_model" } else { "vs_fullscreen" }),
                compilation_options: Default::default(),
                buffers: if is_model { &vertex_buffers } else { &[] },
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment_entry_point),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend, ..COLOR_FORMAT.into() })],
            }),
            primitive: wgpu::PrimitiveState { cull_mode: is_model.then_some(wgpu::Face::Back), ..Default::default() },
            depth_stencil: is_3d.then(|| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(is_model),
                depth_compare: Some(wgpu::CompareFunction::LessEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: if is_3d { SAMPLE_COUNT } else { 1 }, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    };
    [
        create_pipeline("fs_image", false, false),
        create_pipeline("fs_flat_material", false, false),
        create_pipeline("fs_backdrop", true, false),
        create_pipeline("fs_model", true, true),
    ]
}

/// The columns and the rows of `pane` that the scene covers.
fn compute_scissor(scene: &Scene, pane: &Pane) -> [Range<u32>; 2] {
    let bounds = [pane.columns.clone(), 0..scene.size[1]];
    let Projection::Flat { origin, size, is_tiled } = scene.projection else { return bounds };
    [0, 1].map(|axis| {
        let margin = if is_tiled { size[axis] } else { 0.0 };
        let [start, end] = [-margin, size[axis] + margin].map(|offset| (origin[axis] + offset).round() as u32);
        start.max(bounds[axis].start)..end.min(bounds[axis].end)
    })
}

impl SceneRenderer {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let layout = create_layout(device);
        let [image_pipeline, flat_material_pipeline, backdrop_pipeline, model_pipeline] =
            create_pipelines(device, &layout);
        let samplers = [wgpu::AddressMode::ClampToEdge, wgpu::AddressMode::Repeat].map(|address_mode| {
            device.create_sampler(&wgpu::SamplerDescriptor {
                label: LABEL,
                address_mode_u: address_mode,
                address_mode_v: address_mode,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                anisotropy_clamp: MAX_ANISOTROPY,
                ..Default::default()
            })
        });
        Self {
            device: device.clone(),
            queue: queue.clone(),
            layout,
            image_pipeline,
            flat_material_pipeline,
            backdrop_pipeline,
            model_pipeline,
            samplers,
            placeholders: [COLOR_FORMAT, TextureFormat::R16Uint]
                .map(|format| create_attachment(device, [1; 2], format, 1)),
            mesh: None,
            output: None,
            attachments: None,
        }
    }

    /// Returns the picture of `scene`, which is transparent around a flat image. It submits work only if the scene
    /// changed.
    pub fn render(&mut self, scene: Scene) -> wgpu::TextureView {
        let output = match self.output.take() {
            Some((previous, output)) if previous == scene => return self.output.insert((scene, output)).1.clone(),
            Some((previous, output)) if previous.size == scene.size => output,
            _ => {
                self.attachments = None;
                create_attachment(&self.device, scene.size, COLOR_FORMAT, 1)
            }
        };
        if let Projection::Perspective { model, aspect_ratio } = scene.projection {
            self.prepare_model((model.shape, aspect_ratio, model.displacement > 0.0), scene.size);
        } else {
            (self.mesh, self.attachments) = (None, None);
        }
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = self.begin_pass(&mut encoder, &output);
        scene.panes.iter().for_each(|pane| self.draw_pane(&mut pass, &scene, pane));
        // GL resolves multisampling only inside the last scissor rectangle.
        pass.set_scissor_rect(0, 0, scene.size[0], scene.size[1]);
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.output.insert((scene, output)).1.clone()
    }

    fn create_buffer(&self, contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&BufferInitDescriptor { label: LABEL, contents, usage })
    }

    fn prepare_model(&mut self, key: MeshKey, size: [u32; 2]) {
        if self.mesh.as_ref().is_none_or(|mesh| mesh.key != key) {
            let mesh = Mesh::new(key.0, key.1, key.2);
            let vertices = self.create_buffer(bytemuck::cast_slice(&mesh.vertices), BufferUsages::VERTEX);
            let indices = self.create_buffer(bytemuck::cast_slice(&mesh.indices), BufferUsages::INDEX);
            self.mesh = Some(MeshBuffers { key, mesh, vertices, indices });
        }
        let create_attachment = |format| create_attachment(&self.device, size, format, SAMPLE_COUNT);
        self.attachments.get_or_insert_with(|| [COLOR_FORMAT, DEPTH_FORMAT].map(create_attachment));
    }

    fn begin_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        output: &wgpu::TextureView,
    ) -> wgpu::RenderPass<'a> {
        use wgpu::{LoadOp, Operations, StoreOp};
        let (view, resolve_target, store) = match &self.attachments {
            Some([color, _]) => (color, Some(output), StoreOp::Discard),
            None => (output, None, StoreOp::Store),
        };
        let ops = Operations { load: LoadOp::Clear(wgpu::Color::TRANSPARENT), store };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: LABEL,
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target,
                ops,
            })],
            depth_stencil_attachment: self.attachments.as_ref().map(|[_, view]| {
                wgpu::RenderPassDepthStencilAttachment {
                    view,
                    depth_ops: Some(Operations { load: LoadOp::Clear(1.0), store }),
                    stencil_ops: None,
                }
            }),
            ..Default::default()
        })
    }

    fn draw_pane(&self, pass: &mut wgpu::RenderPass, scene: &Scene, pane: &Pane) {
        let [columns, rows] = compute_scissor(scene, pane);
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        pass.set_scissor_rect(columns.start, rows.start, columns.len() as u32, rows.len() as u32);
        let bindings = Bindings::new(scene, &pane.content, self.mesh.as_ref().map(|buffers| &buffers.mesh));
        pass.set_bind_group(0, &self.create_bind_group(&bindings), &[]);
        pass.set_pipeline(match (&self.mesh, &pane.content) {
            (Some(_), _) => &self.backdrop_pipeline,
            (None, Content::Material(_)) => &self.flat_material_pipeline,
            (None, _) => &self.image_pipeline,
        });
        pass.draw(0..3, 0..1);
        if let Some(MeshBuffers { mesh, vertices, indices, .. }) = &self.mesh {
            pass.set_pipeline(&self.model_pipeline);
            pass.set_vertex_buffer(0, vertices.slice(..));
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..mesh.indices.len() as u32, 0, 0..1);
        }
    }

    fn create_bind_group(&self, Bindings { uniforms, heights, textures }: &Bindings) -> wgpu::BindGroup {
        use wgpu::BindingResource::{Sampler, TextureView};
        let buffer = self.create_buffer(bytemuck::bytes_of(uniforms), BufferUsages::UNIFORM);
        let [float_placeholder, integer_placeholder] = &self.placeholders;
        let resources = [
            buffer.as_entire_binding(),
            Sampler(&self.samplers[uniforms.is_wrapping as usize]),
            TextureView(heights.as_ref().unwrap_or(integer_placeholder)),
        ];
        let maps = textures.iter().map(|view| TextureView(view.as_ref().unwrap_or(float_placeholder)));
        let entries: Vec<_> = (0..)
            .zip(resources.into_iter().chain(maps))
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: LABEL,
            layout: &self.layout,
            entries: &entries,
        })
    }
}
