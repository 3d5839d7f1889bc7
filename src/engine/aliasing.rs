//! Lets intermediate planes share textures, if no layout needs them at the same time.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::layout::{JobLayout, PlaneLocation};
use crate::gpu::resource_cache::TextureKey;
use crate::graph::{Kernel, Origin, PlaneId, Program};
use crate::stages::Stencil;

/// How long a job keeps the texels of a plane.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Retention {
    /// Until its last reader has run. It is computed again wherever a reader needs it.
    Transient,
    /// Until the settings select other heights, so that a new strength does not repeat their blur and shaping.
    Heights,
    /// In a texture of its own.
    Permanent,
}

/// The retention of each plane of `program`.
pub(super) fn select_retentions(program: &Program) -> Vec<Retention> {
    let graph = &program.graph;
    let (mut retentions, mut reads_source) = (Vec::new(), Vec::new());
    for id in graph.ids() {
        let is_stage = matches!(graph[id].origin, Origin::Stage(..));
        let is_permanent = !is_stage || graph[id].is_materialized || program.outputs.contains(&id);
        retentions.push(if is_permanent { Retention::Permanent } else { Retention::Transient });
        reads_source.push(id == PlaneId::SOURCE_IMAGE || graph[id].inputs().iter().any(|input| reads_source[input.0]));
    }
    for pass in program.passes.iter().filter(|pass| reads_source[pass.output.0]) {
        // A resampled image of the settings outlasts every stroke and slider.
        for input in pass.inputs.iter().filter(|input| !reads_source[input.0]) {
            retentions[input.0] = Retention::Permanent;
        }
        if pass.steps[0].stage.stencil() == Some(Stencil::Gradient) {
            retentions[pass.inputs[0].0] = retentions[pass.inputs[0].0].max(Retention::Heights);
        }
    }
    retentions
}

/// The indices of the kernels from the one that writes `plane` to the last that reads it.
fn compute_lifetime(kernels: &[Kernel], plane: PlaneId, retention: Retention) -> RangeInclusive<usize> {
    let first = kernels.iter().position(|kernel| kernel.outputs.iter().any(|output| output.0 == plane));
    let last = kernels.iter().rposition(|kernel| kernel.inputs.contains(&plane));
    match (first, last, retention) {
        (Some(first), Some(last), Retention::Transient) => first..=last,
        _ => 0..=usize::MAX,
    }
}

/// One occurrence of a plane in a list of layouts.
struct PlaneUse {
    layout_index: usize,
    plane: PlaneId,
    lifetime: RangeInclusive<usize>,
}

/// A texture that several planes take turns in.
#[derive(Debug)]
struct SharedTexture {
    key: TextureKey,
    retention: Retention,
}

/// The texture of each plane. It stays the same across layouts where it can, so that their bind groups do too.
#[derive(Debug, Default)]
pub(super) struct Aliases {
    textures: Vec<SharedTexture>,
    texture_indices: HashMap<(TextureKey, Retention), usize>,
}

impl Aliases {
    /// Moves each plane of `layouts` that is not permanent to a shared texture.
    pub fn assign_textures(&mut self, layouts: &mut [JobLayout]) {
        let mut planes = Vec::from_iter(collect_plane_uses(layouts));
        // Planes that have a texture keep it. Of the others, the larger ones come first, so that the smaller fit.
        planes.sort_by_cached_key(|(role, uses)| {
            let area = layouts[uses[0].layout_index].program.get_descriptor(uses[0].plane).size.area();
            (!self.texture_indices.contains_key(role), Reverse(area), uses[0].layout_index, uses[0].plane)
        });
        // By texture and layout.
        let mut lifetimes = HashMap::<_, Vec<RangeInclusive<usize>>>::new();
        for (role, uses) in planes {
            let (key, retention) = &role;
            let is_available = |&index: &usize| {
                let is_free = |PlaneUse { layout_index, lifetime, .. }: &PlaneUse| {
                    let mut others = lifetimes.get(&(index, *layout_index)).into_iter().flatten();
                    others.all(|other| other.end() < lifetime.start() || lifetime.end() < other.start())
                };
                let texture = &self.textures[index];
                (texture.key.format, texture.retention) == (key.format, *retention) && uses.iter().all(is_free)
            };
            let mut candidates = self.texture_indices.get(&role).copied().into_iter().chain(0..self.textures.len());
            let index = candidates.find(is_available).unwrap_or(self.textures.len());
            if index == self.textures.len() {
                let key = TextureKey { label: format!("shared plane {index}"), ..key.clone() };
                self.textures.push(SharedTexture { key, retention: *retention });
            }
            for PlaneUse { layout_index, plane, lifetime } in uses {
                layouts[layout_index].locations[plane.0] =
                    Some(PlaneLocation::Cached(self.textures[index].key.clone()));
                lifetimes.entry((index, layout_index)).or_default().push(lifetime);
            }
            self.texture_indices.insert(role, index);
        }
    }
}

fn collect_plane_uses(layouts: &[JobLayout]) -> HashMap<(TextureKey, Retention), Vec<PlaneUse>> {
    let mut uses = HashMap::<_, Vec<_>>::new();
    for (layout_index, JobLayout { program, kernels, locations, retentions, .. }) in layouts.iter().enumerate() {
        for (plane, &retention) in program.graph.ids().zip(retentions) {
            if retention != Retention::Permanent && locations[plane.0].is_some() {
                let lifetime = compute_lifetime(kernels, plane, retention);
                let role = (TextureKey::new(program, plane, false), retention);
                uses.entry(role).or_default().push(PlaneUse { layout_index, plane, lifetime });
            }
        }
    }
    uses
}
