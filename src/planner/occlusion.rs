//! Ambient occlusion: a max-height pyramid, and a cascade of horizon searches from its coarsest level down.

use super::Builder;
use super::store::replace_extend_with_clamp;
use crate::graph::PlaneId;
use crate::stages::far_horizons::FarHorizons;
use crate::stages::ground_occlusion::GroundOcclusion;
use crate::stages::horizon::{PAIRS_PER_PLANE, Search};
use crate::stages::occlusion::Occlusion;
use crate::stages::reduce_surface::ReduceSurface;
use crate::types::{Edge, Texel};

/// Lists the largest radius of each pyramid depth. The plans for these contain every pass of any radius, and every
/// plane at its maximum size.
#[cfg(gpu)]
pub(crate) fn list_representative_occlusion_radii() -> impl Iterator<Item = f64> {
    use crate::stages::horizon::{LAST_STEPS, compute_level_radius};
    (1..LAST_STEPS.len()).map(compute_level_radius)
}

impl Builder<'_> {
    /// The full-size plane of levels, without holes.
    pub(super) fn build_occlusion_plane(&mut self) -> PlaneId {
        let (heights, settings) = (self.build_height_plane(), self.settings.occlusion);
        let surface = self.add_height_blur("occlusion blur", heights, self.to_pixels(settings.blur));
        let radius = self.to_pixels(settings.radius);
        let relief = heights.relief.map(|relief| relief * self.resolved.compute_occlusion_depth(self.settings));
        let descriptor = replace_extend_with_clamp(self.get_descriptor(surface));
        match self.build_shape_plane() {
            Some((shapes, unit)) => {
                let (stage, search) = GroundOcclusion::new(radius, relief.map(|relief| relief / unit));
                let inputs = [&self.add_far_horizons(surface, &search)[..], &[shapes]].concat();
                self.graph.add_stage("ground occlusion", stage, &inputs, descriptor)
            }
            None => {
                let search = Search::new(radius, relief);
                let inputs = self.add_far_horizons(surface, &search);
                self.graph.add_stage("occlusion", Occlusion::new(&search, relief), &inputs, descriptor)
            }
        }
    }

    /// Adds the coarse levels of `search`. Returns the inputs of its full-size level: `heights`, the half-size surface,
    /// and the two half-size planes of horizons.
    fn add_far_horizons(&mut self, heights: PlaneId, search: &Search) -> [PlaneId; 4] {
        // The edge mode of the heights fills the margin, so a side need not be divisible by a level's texel size.
        let (fine, margin, depth) = (self.get_descriptor(heights), search.compute_margin(), search.compute_depth());
        let mut surfaces = vec![heights];
        for level in 1..=depth {
            let size = fine.size.map(|side| (side + 2 * margin as u32).div_ceil(1 << level));
            let descriptor = fine.with_size(size).with_texel(Texel::words(2)).with_edge([Edge::Clamp; 2]);
            let stage = if level == 1 { ReduceSurface::from_heights(margin) } else { ReduceSurface::from_surface() };
            let label = format!("occlusion surface 1/{}", 1 << level);
            surfaces.push(self.graph.add_stage(&label, stage, &[surfaces[level - 1]], descriptor));
        }
        let [first, second] = [0, 1].map(|plane_index| {
            // The coarsest level has no parent, and takes its own surface as a placeholder.
            (1..=depth).rev().fold(surfaces[depth], |parent_horizons, level| {
                let label = format!("horizons {plane_index} 1/{}", 1 << level);
                let inputs = [surfaces[level], surfaces[depth.min(level + 1)], parent_horizons];
                let stage = FarHorizons::new(search, level, plane_index);
                self.graph.map_plane(&label, stage, &inputs, Texel::words(PAIRS_PER_PLANE))
            })
        });
        [heights, surfaces[1], first, second]
    }
}
