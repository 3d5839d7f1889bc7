//! A plan mapped onto a binding: the texture that holds each plane, and the resources that this requires.

use super::aliasing::{Retention, select_retentions};
use super::dirty::MAX_RECT_COUNT;
use super::pack::Packing;
use super::target::is_storable;
use super::{Binding, Pipelines, source};
use crate::gpu::bind_group::{Placement, RECT_BYTES, count_block_bytes};
use crate::gpu::resource_cache::TextureKey;
use crate::graph::{Kernel, Origin, PlaneId, Program};
use crate::planner::{OutputMap, Plan};
use crate::settings::{Resolved, Settings, Statistics};
use crate::types::{Result, Size, TextureError, TextureRole};

/// Size limit of the pack buffer. Every device can bind this much.
pub(super) const MAX_PACK_BYTES: u32 = 16 << 20;

/// A caller's target texture and one of its mip levels.
pub(super) type TargetLevel = (wgpu::Texture, u32);

/// The texture that holds a plane.
#[derive(Debug, Clone)]
pub(super) enum PlaneLocation {
    Source,
    /// The plane's kernel writes directly to the target.
    Target(TargetLevel),
    Cached(TextureKey),
}

/// A plan that is valid for a binding. It owns no GPU resources.
#[derive(Debug, Clone)]
pub(super) struct JobLayout {
    pub program: Program,
    pub kernels: Vec<Kernel>,
    /// Truncated to the mip level counts of their targets.
    pub maps: Vec<OutputMap>,
    pub resolved: Resolved,
    /// Indexed by plane. `None` for a plane that is neither loaded nor stored.
    pub locations: Vec<Option<PlaneLocation>>,
    /// Indexed by plane.
    pub retentions: Vec<Retention>,
    /// The outputs that must be copied to their targets.
    pub target_copies: Vec<(PlaneId, TargetLevel)>,
}

impl JobLayout {
    pub fn new(pipelines: &Pipelines, binding: &Binding, settings: &Settings) -> Result<Self> {
        let settings = Settings { statistics: Statistics::Off, ..settings.clone() };
        let (Plan { program, mut maps, .. }, resolved) = source::plan_maps(binding, &settings)?;
        let mut outputs = Vec::new();
        for output in &mut maps {
            let target = binding.targets.iter().find(|(map, _)| *map == output.map);
            let (_, target) = target.ok_or(TextureError::MissingTarget { map: output.map.name() })?;
            pipelines.validate_target(output, target)?;
            output.levels.truncate(target.mip_level_count() as usize);
            outputs.extend((0..).zip(&output.levels).map(|(level, &plane)| (plane, (target.clone(), level))));
        }
        let program = Program::new(program.graph, outputs.iter().map(|&(plane, _)| plane).collect());
        let (kernels, locations) = (program.fuse(|_| true, &program.outputs), vec![None; program.graph.len()]);
        let retentions = select_retentions(&program);
        let mut layout = Self { locations, retentions, kernels, program, maps, resolved, target_copies: Vec::new() };
        layout.assign_locations(outputs);
        for (key, size) in layout.iter_cached_textures() {
            pipelines.validate_size(size, || TextureRole::Intermediate(key.label.clone()))?;
        }
        Ok(layout)
    }

    fn assign_locations(&mut self, outputs: Vec<(PlaneId, TargetLevel)>) {
        let graph = &self.program.graph;
        let inputs = self.kernels.iter().flat_map(|kernel| kernel.inputs.iter().copied());
        for plane in inputs.clone().chain(outputs.iter().map(|&(plane, _)| plane)) {
            self.locations[plane.0] = Some(match graph[plane].origin {
                Origin::Source => PlaneLocation::Source,
                Origin::Image(_) => PlaneLocation::Cached(TextureKey::new(&self.program, plane, true)),
                Origin::Stage(..) => PlaneLocation::Cached(TextureKey::new(&self.program, plane, false)),
            });
        }
        for (plane, target) in outputs {
            // GL drops stores to one mip level of a texture while another is read, so no kernel reads a target.
            let is_read = inputs.clone().any(|input| input == plane);
            let has_one_target = self.program.outputs.iter().filter(|&&output| output == plane).count() == 1;
            let is_computed = matches!(graph[plane].origin, Origin::Stage(..));
            if is_computed && !is_read && has_one_target && is_storable(&target.0) {
                self.locations[plane.0] = Some(PlaneLocation::Target(target));
            } else {
                self.target_copies.push((plane, target));
            }
        }
    }

    /// The textures that the job must allocate, with their sizes.
    pub fn iter_cached_textures(&self) -> impl Iterator<Item = (&TextureKey, Size)> {
        self.program.graph.ids().filter_map(|plane| match &self.locations[plane.0] {
            Some(PlaneLocation::Cached(key)) => Some((key, self.program.get_descriptor(plane).size)),
            _ => None,
        })
    }

    /// The label and the retention of each plane that `kernel` loads or stores.
    pub fn iter_plane_roles(&self, kernel: &Kernel) -> impl Iterator<Item = (&str, Retention)> {
        let planes = kernel.inputs.iter().copied().chain(kernel.outputs.iter().map(|output| output.0));
        planes.map(|plane| (self.program.graph[plane].label.as_str(), self.retentions[plane.0]))
    }

    /// An upper bound on the uniform blocks of one recording.
    pub fn count_uniform_bytes(&self, pipelines: &Pipelines) -> u64 {
        let kernel_bytes =
            self.kernels.iter().map(|kernel| pipelines.align_uniform_bytes(count_block_bytes(&self.program, kernel)));
        let copy_block_bytes = RECT_BYTES + 2 * size_of::<Placement>() + size_of::<Packing>();
        let copy_bytes = self.iter_packed_rows().map(|(_, stride, row_count)| {
            u64::from(row_count.div_ceil(MAX_PACK_BYTES / stride)) * pipelines.align_uniform_bytes(copy_block_bytes)
        });
        MAX_RECT_COUNT as u64 * kernel_bytes.chain(copy_bytes).sum::<u64>()
    }

    /// The size of the pack buffer: 0 if every target has storage usage.
    pub fn count_pack_bytes(&self) -> u64 {
        let packed = self.iter_packed_rows().filter(|(target, ..)| !is_storable(target));
        let bytes: u64 = packed.map(|(_, stride, row_count)| u64::from(stride) * u64::from(row_count)).sum();
        bytes.min(MAX_PACK_BYTES.into())
    }

    /// For each target copy: its texture, its row stride in bytes if packed, and its row count.
    fn iter_packed_rows(&self) -> impl Iterator<Item = (&wgpu::Texture, u32, u32)> {
        self.target_copies.iter().map(|(plane, (target, _))| {
            let descriptor = self.program.get_descriptor(*plane);
            let stride = Packing::new(descriptor.texel, target.format()).count_padded_row_bytes(descriptor.size.width);
            (target, stride, descriptor.size.height)
        })
    }
}
