//! Builds the graph of planes and stages for resolved settings. Only this module decides the order of stages.

mod atlas;
mod blend;
mod blur;
mod convert;
mod corrections;
mod heights;
mod integrate;
mod learned;
mod material;
mod merge;
mod narrow;
mod normals;
mod occlusion;
mod packed;
mod resize;
mod scene;
mod shaping;
mod store;

pub(crate) use atlas::GutterTexels;
#[cfg(gpu)]
pub(crate) use blur::list_representative_sigmas;
#[cfg(gpu)]
pub(crate) use narrow::REPRESENTATIVE_STRENGTHS;
#[cfg(gpu)]
pub(crate) use occlusion::list_representative_occlusion_radii;
pub(crate) use resize::find_exact_mip_level;
pub(crate) use store::{plan_alpha, validate_output_size};

use crate::graph::{Graph, Origin, PlaneId, Program};
use crate::settings::{Length, Map, Resolved, Settings, Statistics};
use crate::stages::blur::MAX_SIGMA;
use crate::types::{Edge, Format, ImageError, MAX_SIDE, PlaneDescriptor, Result, Size};

fn validate_size(size: Size) -> Result<()> {
    if size.width.max(size.height) > MAX_SIDE {
        return Err(ImageError::TooLarge { size, max_side: MAX_SIDE }.into());
    }
    Ok(())
}

/// One output map of a plan.
#[derive(Debug, Clone)]
pub(crate) struct OutputMap {
    pub map: Map,
    pub format: Format,
    /// The size of the first level, in texels.
    pub size: Size,
    /// The plane of each mipmap level. For a block-compressed format, each texel of the plane is one block.
    pub levels: Vec<PlaneId>,
}

/// The plane of one texel that holds the lowest and the highest level of the heights that were solved from normals.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ReliefPlane {
    pub plane: PlaneId,
    pub pixels_per_level: f64,
}

/// The program of one job, and the roles of its planes.
#[derive(Debug, Clone)]
pub(crate) struct Plan {
    /// Its outputs are the levels of each of `maps`, followed by `tilt` and `relief`.
    pub program: Program,
    pub maps: Vec<OutputMap>,
    /// The plane of partial sums from which [`Tilt`](crate::generator::Tilt) is computed.
    pub tilt: Option<PlaneId>,
    pub relief: Option<ReliefPlane>,
    /// Whether the tilt is computed from sampled rows that each depend on only a few source rows.
    pub is_tilt_sparse: bool,
    /// The full-size planes between surface generation and storage (resampling, mipmaps and compression). An atlas is
    /// joined and a tile set is split at these planes, so their labels must not depend on the size or the edge modes.
    pub split_planes: Vec<PlaneId>,
}

/// A graph under construction. Each submodule implements the methods for its own steps.
struct Builder<'a> {
    graph: Graph,
    settings: &'a Settings,
    resolved: &'a Resolved,
    /// The input image, in its stored channel layout.
    source: PlaneId,
    split_planes: Vec<PlaneId>,
    relief: Option<ReliefPlane>,
}

impl Plan {
    pub fn new(settings: &Settings, resolved: &Resolved) -> Result<Self> {
        validate_size(resolved.size)?;
        let settings = &*settings.fit_style(resolved);
        settings.shaping.validate_input(resolved)?;
        let mut builder = Builder::new(settings, resolved, Origin::Source);

        let mut maps: Vec<OutputMap> = Vec::new();
        for &map in &settings.maps {
            if maps.iter().all(|existing| existing.map != map) {
                maps.push(builder.build_map(map)?);
            }
        }
        let tilt = (settings.statistics != Statistics::Off).then(|| builder.build_tilt_plane());
        let is_tilt_sparse = settings.statistics == Statistics::Sampled
            && !builder.is_height_shaped()
            && !builder.reshapes_normals()
            && builder.to_pixels(settings.blur) <= MAX_SIGMA;
        let measurements = tilt.into_iter().chain(builder.relief.map(|relief| relief.plane));
        let outputs = maps.iter().flat_map(|map| map.levels.iter().copied()).chain(measurements).collect();
        Ok(Self {
            program: Program::new(builder.graph, outputs),
            maps,
            tilt,
            relief: builder.relief,
            is_tilt_sparse,
            split_planes: builder.split_planes,
        })
    }

    /// Plans only the storage of a finished surface. The split planes become the program's sources.
    pub fn new_storage_plan(settings: &Settings, resolved: &Resolved) -> Result<Self> {
        validate_output_size(settings, resolved)?;
        let settings = Settings { statistics: Statistics::Off, ..settings.clone() };
        let mut plan = Self::new(&settings, &Resolved { edge: [Edge::Clamp; 2], ..*resolved })?;
        let Program { mut graph, mut outputs, .. } = plan.program;
        outputs.truncate(outputs.len() - usize::from(plan.relief.take().is_some()));
        plan.split_planes.iter().for_each(|&split_plane| graph.replace_with_source(split_plane));
        plan.program = Program::new(graph, outputs);
        Ok(plan)
    }

    /// The part of this plan that generates the surface. Its outputs are the split planes of `storage_plan`, followed
    /// by the tilt and the relief.
    pub fn to_surface_plan(&self, storage_plan: &Self) -> Self {
        let split_planes = self.find_matching_split_planes(storage_plan);
        let outputs = split_planes.iter().copied().chain(self.tilt).chain(self.relief.map(|relief| relief.plane));
        let program = Program::new(self.program.graph.clone(), outputs.collect());
        Self { program, maps: Vec::new(), split_planes, ..*self }
    }

    /// The planes of this plan that match the split planes of `other`, a plan with the same settings and another size.
    pub fn find_matching_split_planes(&self, other: &Self) -> Vec<PlaneId> {
        let find_matching =
            |&split_plane: &PlaneId| self.program.graph.find_plane(&other.program.graph[split_plane].label);
        other
            .split_planes
            .iter()
            .map(|split_plane| find_matching(split_plane).expect("split planes depend only on the settings"))
            .collect()
    }
}

impl<'a> Builder<'a> {
    /// `origin` provides the texels of the input image.
    fn new(settings: &'a Settings, resolved: &'a Resolved, origin: Origin) -> Self {
        let mut graph = Graph::default();
        let descriptor = PlaneDescriptor { size: resolved.size, texel: resolved.layout.into(), edge: resolved.edge };
        let source = graph.insert_plane("source", descriptor, origin);
        Self { graph, settings, resolved, source, split_planes: Vec::new(), relief: None }
    }

    fn build_map(&mut self, map: Map) -> Result<OutputMap> {
        match map {
            Map::Normal => self.build_normal_map(),
            Map::Occlusion if self.settings.occlusion_texture.is_some() => self.build_packed_map(map),
            Map::Height | Map::Cavity | Map::Roughness | Map::Occlusion | Map::Curvature => self.build_grey_map(map),
            Map::Smoothness | Map::Metallic | Map::Orm | Map::Mask | Map::Packed => self.build_packed_map(map),
            Map::Preview => self.build_preview_map(),
        }
    }

    fn get_descriptor(&self, plane: PlaneId) -> PlaneDescriptor {
        self.graph[plane].descriptor
    }

    fn to_pixels(&self, length: Length) -> f64 {
        length.to_pixels(self.resolved.surface_width)
    }
}
