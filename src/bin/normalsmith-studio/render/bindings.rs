//! Translates a pane of a scene to the uniforms and the textures of `scene.wgsl`.

use bytemuck::{Pod, Zeroable};
use normalsmith::{Component, Map, wgpu};

use super::mesh::Mesh;
use super::{Content, Material, Model, Projection, Scene, Shape};
use crate::state::PaneMaps;

/// The share of the viewport's shorter side that a fitted shape spans.
const FIT_FRACTION: f32 = 0.84;
const CHECKER_SIZE_POINTS: f32 = 10.0;
/// Occlusion, roughness and metallic of a surface without maps.
const DEFAULT_MATERIAL: [f32; 3] = [1.0, 0.5, 0.0];
/// The grey maps of the material, each with its channel in [`Map::Orm`] and in [`Map::Mask`].
const MATERIAL_CHANNELS: [(Map, usize, usize); 3] =
    [(Map::Occlusion, 0, 1), (Map::Roughness, 1, 3), (Map::Metallic, 2, 0)];
/// The number of float textures, from `main_map` on.
pub const TEXTURE_COUNT: usize = 6;

/// `Uniforms` in `scene.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Uniforms {
    normal_selectors: [[f32; 4]; 3],
    material_selectors: [[f32; 4]; 3],
    channel_selector: [f32; 4],
    material_offsets: [f32; 3],
    has_color: u32,
    light: [f32; 3],
    has_coverage: u32,
    origin: [f32; 2],
    scale: [f32; 2],
    viewport_size: [f32; 2],
    rotation: [f32; 2],
    tile_count: f32,
    displacement: f32,
    height_level: i32,
    pub is_wrapping: u32,
    checker_size: f32,
    max_mip_level: f32,
    is_source: u32,
    padding: u32,
}

pub struct Bindings {
    pub uniforms: Uniforms,
    pub heights: Option<wgpu::TextureView>,
    /// In binding order. `None` does not affect the picture.
    pub textures: [Option<wgpu::TextureView>; TEXTURE_COUNT],
}

fn create_selector(channel: Option<usize>, factor: f32) -> [f32; 4] {
    std::array::from_fn(|index| if Some(index) == channel { factor } else { 0.0 })
}

/// A view from `min_level` on, or of the last level if there are fewer.
fn create_view(texture: &wgpu::Texture, min_level: u32) -> Option<wgpu::TextureView> {
    let base_mip_level = min_level.min(texture.mip_level_count() - 1);
    Some(texture.create_view(&wgpu::TextureViewDescriptor { base_mip_level, ..Default::default() }))
}

impl Bindings {
    /// `mesh` is that of the scene's model, if it has one.
    pub fn new(scene: &Scene, content: &Content, mesh: Option<&Mesh>) -> Self {
        let [azimuth, elevation] = scene.light.map(|degrees| degrees.to_radians() as f32);
        let uniforms = Uniforms {
            light: [azimuth.cos() * elevation.cos(), azimuth.sin() * elevation.cos(), elevation.sin()],
            material_offsets: DEFAULT_MATERIAL,
            viewport_size: scene.size.map(|side| side as f32),
            checker_size: (CHECKER_SIZE_POINTS * scene.pixels_per_point).round(),
            ..Uniforms::zeroed()
        };
        let mut bindings = Self { uniforms, heights: None, textures: Default::default() };
        bindings.set_projection(scene.projection);
        match content {
            Content::Material(material) => {
                bindings.set_material(material, scene.min_mip_level);
                let heights = material.maps.as_ref().and_then(|maps| maps.heights.as_ref());
                if let (Projection::Perspective { model, .. }, Some(mesh), Some(heights)) =
                    (scene.projection, mesh, heights)
                {
                    bindings.set_displacement(model, mesh, heights);
                }
            }
            Content::Source(source) => {
                bindings.uniforms.is_source = 1;
                bindings.set_image(&source.texture, 0, source.has_coverage);
            }
            Content::Map { texture, channel, has_coverage } => {
                let channel = (texture.format().components() == 1).then_some(0).or(*channel);
                bindings.uniforms.channel_selector = create_selector(channel, 1.0);
                bindings.set_image(texture, scene.min_mip_level, *has_coverage && channel.is_none());
            }
        }
        bindings
    }

    fn set_projection(&mut self, projection: Projection) {
        let uniforms = &mut self.uniforms;
        match projection {
            Projection::Flat { origin, size, is_tiled } => {
                (uniforms.origin, uniforms.scale, uniforms.is_wrapping) = (origin, size, is_tiled.into());
            }
            Projection::Perspective { model, .. } => {
                let [width, height] = uniforms.viewport_size;
                let [unit_x, unit_y] = [width, height].map(|side| width.min(height) / side);
                uniforms.origin = [model.pan[0] * unit_x, -model.pan[1] * unit_y];
                uniforms.scale = [unit_x, unit_y].map(|unit| unit * FIT_FRACTION * model.zoom);
                (uniforms.rotation, uniforms.tile_count) = (model.rotation, model.tile_count as f32);
                uniforms.is_wrapping = (model.shape != Shape::Plane || model.tile_count > 1).into();
            }
        }
    }

    fn set_image(&mut self, texture: &wgpu::Texture, min_level: u32, has_coverage: bool) {
        self.uniforms.max_mip_level = (texture.mip_level_count() - 1).saturating_sub(min_level) as f32;
        (self.uniforms.has_coverage, self.textures[0]) = (has_coverage.into(), create_view(texture, min_level));
    }

    fn set_material(&mut self, Material { color, coverage, maps }: &Material, min_level: u32) {
        (self.uniforms.has_color, self.uniforms.has_coverage) = (color.is_some().into(), coverage.is_some().into());
        [self.textures[1], self.textures[2]] = [color, coverage].map(|color| create_view(&color.as_ref()?.texture, 0));
        let Some(maps) = maps else { return };
        self.set_normals(maps, min_level);
        for (index, (map, orm_channel, mask_channel)) in MATERIAL_CHANNELS.into_iter().enumerate() {
            let sources = [(Map::Orm, orm_channel), (Map::Mask, mask_channel), (map, 0)];
            let stored = sources.into_iter().find_map(|(source, channel)| Some((maps.get(source)?, channel)));
            let Some((stored, channel)) = stored else { continue };
            let is_smoothness = (map, stored.map) == (Map::Roughness, Map::Mask);
            let (factor, offset) = if is_smoothness { (-1.0, 1.0) } else { (1.0, 0.0) };
            self.uniforms.material_selectors[index] = create_selector(Some(channel), factor);
            self.uniforms.material_offsets[index] = offset;
            self.textures[3 + index] = create_view(&stored.texture, min_level);
        }
    }

    fn set_normals(&mut self, maps: &PaneMaps, min_level: u32) {
        let Some(normals) = maps.get(Map::Normal) else { return };
        let channel_count = normals.texture.format().components().into();
        // Among duplicates, green and alpha have the most precision under block compression.
        let find_channel = |component| {
            let has_component = |&channel: &usize| maps.swizzle.components().get(channel) == Some(&component);
            [1, 3, 0, 2].into_iter().filter(|&channel| channel < channel_count).find(has_component)
        };
        let [x_sign, y_sign] = maps.normal_signs;
        self.uniforms.normal_selectors = [(Component::X, x_sign), (Component::Y, y_sign), (Component::Z, 1.0)]
            .map(|(component, sign)| create_selector(find_channel(component), sign));
        self.textures[0] = create_view(&normals.texture, min_level);
    }

    fn set_displacement(&mut self, model: Model, mesh: &Mesh, heights: &wgpu::Texture) {
        let tile_width = mesh.tile_width / model.tile_count as f32;
        // Texels that are finer than the vertices would alias into a sawtooth.
        let texels_per_vertex = heights.width() as f32 * mesh.vertex_spacing / tile_width;
        let level = (texels_per_vertex.log2().ceil() as u32).min(heights.mip_level_count() - 1);
        (self.uniforms.displacement, self.uniforms.height_level) = (model.displacement * tile_width, level as i32);
        self.heights = create_view(heights, 0);
    }
}
