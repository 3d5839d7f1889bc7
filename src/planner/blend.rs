//! Blends a detail map onto the normals.

use super::Builder;
use crate::graph::{Origin, PlaneId};
use crate::settings::{Blend, Resolved, Settings};
use crate::stages::normalise::Normalise;
use crate::stages::reorient::Reorient;
use crate::stages::resample::Resample;
use crate::types::{Edge, Texel};

impl Builder<'_> {
    /// Blends the detail map, if there is one, onto `base`. Holes of the height plane `hole_plane` stay flat.
    pub(super) fn add_blend(&mut self, base: PlaneId, hole_plane: Option<PlaneId>) -> PlaneId {
        let Some(blend) = &self.settings.shaping.blend else { return base };
        let (mut detail, descriptor) = (self.build_detail_normals(blend), self.get_descriptor(base));
        if blend.repeat != [1; 2] || blend.resolved.size != descriptor.size {
            let stage = Resample::new_tiled(blend.resolved.size, blend.repeat, descriptor.size, 3);
            detail = self.graph.add_stage("blend resample", stage, &[detail], descriptor);
        }
        let inputs = [base, detail, hole_plane.unwrap_or(base)];
        let rotated =
            self.graph.map_plane("blend reorient", Reorient::new(hole_plane.is_some()), &inputs, Texel::words(3));
        self.graph.map_plane("blend", Normalise::UNSCALED, &[rotated], Texel::words(3))
    }

    /// The unit normals of the detail map at its native size, planned as a separate job.
    fn build_detail_normals(&mut self, blend: &Blend) -> PlaneId {
        let settings = &Settings { kernel: self.settings.kernel, ..Settings::default() };
        let resolved = &Resolved { strength: self.resolved.strength, ..blend.resolved };
        let mut builder = Builder::new(settings, resolved, Origin::Image(blend.image.clone()));
        let normals = builder.build_unit_normals();
        builder.graph.set_edge(normals, [Edge::Wrap; 2]);
        self.graph.append_graph("blend", &builder.graph)[normals.0]
    }
}
