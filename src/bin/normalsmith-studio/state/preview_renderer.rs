//! Records the GPU commands that generate the viewport's textures. Runs in a background task, and never submits them.

use std::sync::Arc;

use anyhow::{Result, bail};
use normalsmith::engine::{Pipelines, Work};
use normalsmith::{
    Albedo, AnalysisKey, BlockFormat, CellEdges, Depth, Format, Generator, Green, Image, Map, Resolved, Settings,
    Swizzle, wgpu,
};

use super::color_texture::{ColorEncoding, ColorTexture};
use super::preview_maps::{MapContext, MapSet, MapTexture, RenderCost};
use super::{PaneRequest, RevisionId};
use crate::platform;

/// The analyses to keep: enough for both panes, and for switching between tabs.
const MAX_CACHED_ANALYSES: usize = 8;

/// The images and settings to render.
#[derive(Clone, PartialEq)]
pub struct PreviewRequest {
    pub image_id: RevisionId,
    pub image: Arc<Image>,
    pub albedo: Option<Albedo>,
    /// The current settings, and then those that they are compared with, if any.
    pub panes: Vec<PaneRequest>,
}

/// The textures of one pane.
#[derive(Debug, Clone, PartialEq)]
pub struct PaneMaps {
    pub textures: Vec<MapTexture>,
    /// The 16-bit heights that displace a shape.
    pub heights: Option<wgpu::Texture>,
    /// The channel layout of the normal map.
    pub swizzle: Swizzle,
    /// Its block format, even if the texture holds decoded texels.
    pub normal_format: Option<BlockFormat>,
    /// The factors that convert its x and y to right and up.
    pub normal_signs: [f32; 2],
}

impl PaneMaps {
    fn new([maps, heights]: &[MapSet; 2], settings: &Settings) -> Self {
        let swizzle = maps.swizzle.unwrap_or(Swizzle::XYZ);
        let negations = [settings.flip_x, settings.green == Green::Down];
        Self {
            textures: maps.textures.clone(),
            heights: heights.textures.first().map(|stored| stored.texture.clone()),
            swizzle,
            normal_format: match settings.storage.select_normal_format(swizzle, Depth::Eight) {
                Ok(Format::Blocks(format)) => Some(format),
                _ => None,
            },
            normal_signs: negations.map(|is_negated| if is_negated { -1.0 } else { 1.0 }),
        }
    }

    pub fn get(&self, map: Map) -> Option<&MapTexture> {
        self.textures.iter().find(|stored| stored.map == map)
    }
}

/// `panes` are valid once `commands` has been submitted.
pub struct PreviewOutput {
    pub panes: Vec<PaneMaps>,
    pub commands: wgpu::CommandBuffer,
    pub cost: RenderCost,
}

/// The resources that belong to one image.
#[derive(Default)]
struct ImageCache {
    image_id: Option<RevisionId>,
    source: Option<wgpu::Texture>,
    analyses: Vec<(AnalysisKey, (Resolved, Option<CellEdges>))>,
    /// The analysis for the first pane of the latest request.
    resolved: Option<Resolved>,
    colors: Option<(ColorEncoding, ColorTexture)>,
    /// The maps and the displacement heights of each pane.
    map_sets: Vec<[MapSet; 2]>,
}

pub struct PreviewRenderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Pipelines,
    generator: Arc<Generator>,
    cache: ImageCache,
    albedo: Option<(Albedo, ColorTexture)>,
}

impl PreviewRenderer {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, pipelines: Pipelines, generator: Arc<Generator>) -> Self {
        let (device, queue) = (device.clone(), queue.clone());
        Self { device, queue, pipelines, generator, cache: ImageCache::default(), albedo: None }
    }

    /// The analysis of the latest request.
    pub fn resolved(&self) -> Option<Resolved> {
        self.cache.resolved
    }

    /// The colors of the latest request's input, and its albedo.
    pub fn get_color_textures(&self) -> [Option<ColorTexture>; 2] {
        [self.cache.colors.as_ref().map(|colors| colors.1.clone()), self.albedo.as_ref().map(|albedo| albedo.1.clone())]
    }

    /// Returns device errors, such as out of memory, as `Err`. wgpu's default handler panics, losing unsaved edits.
    pub fn render(&mut self, request: &PreviewRequest) -> Result<PreviewOutput> {
        use wgpu::ErrorFilter::{OutOfMemory, Validation};
        let [validation_scope, memory_scope] =
            [Validation, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        // After a failure, the jobs may have recordings that are never submitted.
        let output = self.record_commands(request).inspect_err(|_| self.cache.map_sets.clear());
        let [memory_error, validation_error] = [memory_scope, validation_scope].map(platform::pop_error_scope);
        let Some(error) = memory_error.or(validation_error) else { return output };
        (self.cache, self.albedo) = Default::default();
        bail!("the GPU failed to render the preview ({error}); try a smaller image. Saving and exporting still work.")
    }

    fn record_commands(&mut self, request: &PreviewRequest) -> Result<PreviewOutput> {
        let PreviewRequest { image_id, image, panes, .. } = request;
        if self.cache.image_id != Some(*image_id) {
            self.cache = ImageCache::default();
            let has_compute_shaders = self.device.limits().max_compute_invocations_per_workgroup > 0;
            self.cache.source = has_compute_shaders.then(|| self.pipelines.create_source(&**image)).transpose()?;
            self.cache.image_id = Some(*image_id);
        }
        self.cache.resolved = None;
        let (resolved, _) = self.analyze_image(image, &panes[0].settings)?;
        self.cache.resolved = Some(resolved);
        self.update_colors(request, &resolved);

        let (mut encoder, mut cost) =
            (self.device.create_command_encoder(&Default::default()), RenderCost::Gpu(Work::default()));
        self.cache.map_sets.resize_with(panes.len(), Default::default);
        for (pane_index, pane) in panes.iter().enumerate() {
            for (set_index, settings) in [Some(&pane.settings), pane.height_settings.as_ref()].into_iter().enumerate() {
                let Some(settings) = settings else {
                    self.cache.map_sets[pane_index][set_index] = MapSet::default();
                    continue;
                };
                let (resolved, cell_edges) = self.analyze_image(image, settings)?;
                let settings = &Settings { cell_edges, ..settings.clone() };
                let Self { device, queue, pipelines, generator, cache, .. } = self;
                let context = MapContext { device, queue, pipelines, generator, image, source: cache.source.as_ref() };
                cost = cost.combine(cache.map_sets[pane_index][set_index].update(
                    &context,
                    settings,
                    &resolved,
                    &mut encoder,
                )?);
            }
        }
        let panes =
            self.cache.map_sets.iter().zip(panes).map(|(sets, pane)| PaneMaps::new(sets, &pane.settings)).collect();
        Ok(PreviewOutput { panes, commands: encoder.finish(), cost })
    }

    /// Runs the analysis only for a new [`AnalysisKey`].
    fn analyze_image(&mut self, image: &Image, settings: &Settings) -> Result<(Resolved, Option<CellEdges>)> {
        let (key, analyses) = (AnalysisKey::new(settings), &mut self.cache.analyses);
        if let Some((_, analysis)) = analyses.iter().find(|cached| cached.0 == key) {
            return Ok(analysis.clone());
        }
        let analysis = (self.generator.resolve(image, settings)?, self.generator.detect_cell_edges(image, settings)?);
        analyses.insert(0, (key, analysis.clone()));
        analyses.truncate(MAX_CACHED_ANALYSES);
        Ok(analysis)
    }

    fn update_colors(&mut self, request: &PreviewRequest, resolved: &Resolved) {
        let create_texture = |image: &Image, encoding| ColorTexture::new(&self.device, &self.queue, image, encoding);
        let encoding = ColorEncoding::for_input(&request.panes[0].settings, resolved);
        if self.cache.colors.as_ref().is_none_or(|colors| colors.0 != encoding) {
            self.cache.colors = Some((encoding, create_texture(&request.image, encoding)));
        }
        if self.albedo.as_ref().map(|albedo| &albedo.0) != request.albedo.as_ref() {
            let convert_albedo = |albedo: &Albedo| create_texture(albedo.image(), ColorEncoding::for_albedo(albedo));
            self.albedo = request.albedo.as_ref().map(|albedo| (albedo.clone(), convert_albedo(albedo)));
        }
    }
}
