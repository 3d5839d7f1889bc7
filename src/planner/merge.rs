//! Joins the plans of one surface at several sizes, so that the planes that they share are computed once.

use super::{OutputMap, Plan};
use crate::graph::{Graph, Origin, Plane, PlaneId, Program};

impl Plan {
    /// Appends the maps of `other`, a plan for the same source. Returns `false` and changes nothing if the plans share an
    /// output plane, because an executor fills one sink per plane.
    #[must_use]
    pub fn merge_maps(&mut self, other: &Self) -> bool {
        let mut graph = self.program.graph.clone();
        let ids = graph.merge_graph(&other.program.graph);
        let translate = |map: &OutputMap| OutputMap { levels: map.levels.iter().map(|id| ids[id.0]).collect(), ..*map };
        let maps: Vec<_> = other.maps.iter().map(translate).collect();
        if maps.iter().flat_map(|map| &map.levels).any(|level| self.program.outputs.contains(level)) {
            return false;
        }
        self.maps.extend(maps);
        let levels = self.maps.iter().flat_map(|map| map.levels.iter().copied());
        let other_outputs = self.program.outputs.iter().copied().filter(|&id| levels.clone().all(|level| level != id));
        self.program = Program::new(graph, levels.clone().chain(other_outputs).collect());
        true
    }
}

impl Graph {
    /// Adds each plane of `other` that has no equivalent here, and returns the ids of all of them in this graph.
    fn merge_graph(&mut self, other: &Self) -> Vec<PlaneId> {
        let (mut ids, own_ids, suffix) = (Vec::new(), self.ids(), self.len());
        for mut plane in other.ids().map(|id| other[id].clone()) {
            if let Origin::Stage(_, inputs) = &mut plane.origin {
                inputs.iter_mut().for_each(|input| *input = ids[input.0]);
            }
            // The label keeps apart the planes that are duplicated to allow fusion.
            let is_equivalent = |own: &Plane| {
                (&own.label, own.descriptor, own.inputs()) == (&plane.label, plane.descriptor, plane.inputs())
                    && own.origin.is_equivalent(&plane.origin)
            };
            let id = match own_ids.clone().find(|&id| is_equivalent(&self[id])) {
                Some(id) => id,
                None => self.insert_plane(&format!("{} #{suffix}", plane.label), plane.descriptor, plane.origin),
            };
            if plane.is_materialized {
                self.materialize_plane(id);
            }
            ids.push(id);
        }
        ids
    }
}
