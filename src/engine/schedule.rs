//! A job's layout bound to its resources, and the parts of it that are out of date.

use super::aliasing::Retention;
use super::dirty::DirtyRegion;
use super::image_diff::find_changed_rect;
use super::layout::{JobLayout, PlaneLocation, TargetLevel};
use super::pack::Packing;
use super::target::is_storable;
use super::{Binding, Pipelines, source};
use crate::gpu::bind_group::{BindGroupKey, PassInvocation, Placement, RECT_BYTES};
use crate::gpu::compose::PipelineKey;
use crate::gpu::resource_cache::ResourceCache;
use crate::gpu::surface::{ChannelMapping, Surface, TexelFormat};
use crate::gpu::transfer::{locate_rect, upload_rect};
use crate::graph::{Origin, PlaneId};
use crate::types::{Image, Rect, Result, Window};

/// Copies a finished plane to its target.
#[derive(Debug)]
pub(super) struct TargetCopy {
    pub plane: PlaneId,
    pub target: TargetLevel,
    pub invocation: PassInvocation,
    /// `Some` if the copy goes through the pack buffer, and `None` if the invocation stores to the target.
    pub packing: Option<Packing>,
}

#[derive(Debug)]
pub(super) struct Schedule {
    pub layout: JobLayout,
    /// Indexed by plane.
    pub surfaces: Vec<Option<Surface>>,
    /// One for each of the layout's kernels.
    pub invocations: Vec<PassInvocation>,
    pub target_copies: Vec<TargetCopy>,
}

impl Schedule {
    /// The layout's textures and buffers must be reserved in `cache`.
    pub fn new(layout: JobLayout, pipelines: &Pipelines, binding: &Binding, cache: &mut ResourceCache) -> Result<Self> {
        let program = &layout.program;
        let get_target_surface = |cache: &mut ResourceCache, plane, (target, level): &TargetLevel| {
            let mapping = ChannelMapping::ExpandedToRgba(program.get_descriptor(plane).texel.channels);
            cache.get_external_surface(target, *level, TexelFormat { texture: target.format(), mapping })
        };
        let source_format = source::get_source_format(binding.source.format(), layout.resolved.layout);
        let get_surface = |plane: PlaneId| {
            Some(match layout.locations[plane.0].as_ref()? {
                PlaneLocation::Source => cache.get_external_surface(&binding.source, 0, source_format),
                PlaneLocation::Target(target) => get_target_surface(cache, plane, target),
                PlaneLocation::Cached(key) => {
                    cache.get_surface(key, Window::from_size(program.get_descriptor(plane).size))
                }
            })
        };
        let surfaces: Vec<_> = program.graph.ids().map(get_surface).collect();
        let invocations = layout.kernels.iter().map(|kernel| cache.bind_kernel(pipelines, program, kernel, &surfaces));
        let invocations = invocations.collect::<Result<_, _>>()?;

        let bind_copy = |(plane, target): &(PlaneId, TargetLevel)| {
            let descriptor = program.get_descriptor(*plane);
            let input = surfaces[plane.0].as_ref().expect("every output has a surface");
            let output = is_storable(&target.0).then(|| get_target_surface(cache, *plane, target));
            let packing = output.is_none().then(|| Packing::new(descriptor.texel, target.0.format()));
            let parameters = bytemuck::bytes_of(&[Placement::new(descriptor, input); 2]).to_vec();
            let key = BindGroupKey {
                pipeline: PipelineKey::for_copy(input.format, output.as_ref().map(|output| output.format)),
                views: output.iter().chain([input]).map(|surface| surface.view.clone()).collect(),
                block_bytes: RECT_BYTES + parameters.len() + packing.map_or(0, |_| size_of::<Packing>()),
            };
            let invocation = PassInvocation { pass: cache.bind_pass(pipelines, key)?, parameters };
            Ok(TargetCopy { plane: *plane, target: target.clone(), invocation, packing })
        };
        let target_copies = layout.target_copies.iter().map(bind_copy).collect::<Result<_>>()?;
        Ok(Self { layout, surfaces, invocations, target_copies })
    }

    /// The dirty region of each plane, given the `previous` recorded schedule and the changes to the source since.
    /// Queues the upload of the changed part of each image of the settings.
    pub fn compute_dirty_regions(
        &self,
        queue: &wgpu::Queue,
        previous: Option<&Self>,
        source_region: &DirtyRegion,
    ) -> Vec<DirtyRegion> {
        let program = &self.layout.program;
        let update_input = |plane: PlaneId| match (&program.graph[plane].origin, &self.surfaces[plane.0]) {
            (Origin::Source, _) => source_region.clone(),
            (Origin::Image(image), Some(surface)) => {
                let uploaded = previous.and_then(|previous| previous.find_uploaded_image(self, plane));
                let mut region = DirtyRegion::default();
                if let Some(rect) = uploaded.map_or(Some(image.size().into()), |old| find_changed_rect(old, image)) {
                    upload_rect(queue, &image.view().into(), rect, locate_rect(surface, rect));
                    region.insert(rect);
                }
                region
            }
            _ => DirtyRegion::default(),
        };
        let mut regions: Vec<_> = program.graph.ids().map(update_input).collect();
        for (kernel, invocation) in self.layout.kernels.iter().zip(&self.invocations) {
            // Kernels for different planes have equal invocations if those planes share textures.
            let is_unchanged = previous.is_some_and(|Self { layout, invocations, .. }| {
                let mut candidates = layout.kernels.iter().zip(invocations).filter(|(_, other)| *other == invocation);
                candidates.any(|(other, _)| layout.iter_plane_roles(other).eq(self.layout.iter_plane_roles(kernel)))
            });
            for pass in kernel.passes.iter().map(|&(index, _)| &program.passes[index]) {
                regions[pass.output.0] = match is_unchanged {
                    true => DirtyRegion::from_pass(program, pass, &regions),
                    false => DirtyRegion::from_size(program.get_descriptor(pass.output).size),
                };
            }
        }
        regions
    }

    /// The region of each kernel to run: the `dirty_regions` of the planes that are kept, and whatever later kernels
    /// read of the transient ones.
    pub fn compute_dispatch_regions(&self, dirty_regions: &[DirtyRegion]) -> Vec<DirtyRegion> {
        let JobLayout { program, kernels, retentions, .. } = &self.layout;
        let (mut read_regions, mut dispatches) = (vec![DirtyRegion::default(); program.graph.len()], Vec::new());
        for kernel in kernels.iter().rev() {
            let get_region = |plane: PlaneId| match retentions[plane.0] {
                Retention::Transient => &read_regions[plane.0],
                _ => &dirty_regions[plane.0],
            };
            let region = DirtyRegion::from_kernel(kernel, get_region);
            // A kernel stores all its outputs across its region, so their inputs must be valid there.
            for &(plane, level) in &kernel.outputs {
                read_regions[plane.0] = region.scale_to_level(level, program.get_descriptor(plane).size);
            }
            for &(index, _) in kernel.passes.iter().rev() {
                DirtyRegion::insert_reads(program, &program.passes[index], &mut read_regions);
            }
            dispatches.push(region);
        }
        dispatches.reverse();
        dispatches
    }

    /// The image that this schedule holds in the texture that `other` uses for `other_plane`.
    fn find_uploaded_image(&self, other: &Self, other_plane: PlaneId) -> Option<&Image> {
        let get_view =
            |schedule: &Self, plane: PlaneId| schedule.surfaces[plane.0].as_ref().map(|surface| surface.view.clone());
        let graph = &self.layout.program.graph;
        let plane = graph.find_plane(&other.layout.program.graph[other_plane].label)?;
        let Origin::Image(image) = &graph[plane].origin else { return None };
        (get_view(self, plane) == get_view(other, other_plane)).then_some(image)
    }

    /// The rectangles that each target copy must write. `regions` is from [`Self::compute_dirty_regions`].
    pub fn list_pending_copies(&self, previous: Option<&Self>, regions: &[DirtyRegion]) -> Vec<(&TargetCopy, Rect)> {
        let mut pending = Vec::new();
        for copy in &self.target_copies {
            let is_same = |other: &TargetCopy| {
                (&other.target, &other.invocation, other.packing) == (&copy.target, &copy.invocation, copy.packing)
            };
            match previous.is_some_and(|previous| previous.target_copies.iter().any(is_same)) {
                true => pending.extend(regions[copy.plane.0].rects().iter().map(|&rect| (copy, rect))),
                false => pending.push((copy, self.layout.program.get_descriptor(copy.plane).size.into())),
            }
        }
        pending
    }
}
