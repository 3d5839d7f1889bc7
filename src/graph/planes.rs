//! The stage graph: planes are its nodes, and each is a source or the output of a stage.

use std::ops::Index;
use std::sync::Arc;

use crate::stages::{AnyStage, Stage};
use crate::types::{Edge, Image, PlaneDescriptor, Texel};

/// A plane's index in its [`Graph`]. A stage's inputs come before its output.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PlaneId(pub usize);

impl PlaneId {
    /// The input image, which is the first plane of every plan.
    pub const SOURCE_IMAGE: Self = Self(0);
}

/// Where a plane's texels come from.
#[derive(Debug, Clone)]
pub(crate) enum Origin {
    /// The caller supplies them for each run.
    Source,
    /// An image that is part of the settings.
    Image(Arc<Image>),
    Stage(Arc<dyn AnyStage>, Vec<PlaneId>),
}

impl Origin {
    /// Whether it produces the same texels as `other`, given equal inputs.
    pub fn is_equivalent(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Source, Self::Source) => true,
            (Self::Image(a), Self::Image(b)) => Arc::ptr_eq(a, b),
            (Self::Stage(a, _), Self::Stage(b, _)) => {
                a.shader().name == b.shader().name && a.parameters() == b.parameters()
            }
            _ => false,
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Plane {
    /// Unique in its graph, and the same in every plan for a plane with the same role, whatever the settings.
    pub label: String,
    pub descriptor: PlaneDescriptor,
    pub origin: Origin,
    /// Computed whole before it is read, and cached across tiles, whose margins would otherwise be too large.
    pub is_materialized: bool,
}

impl Plane {
    pub fn inputs(&self) -> &[PlaneId] {
        match &self.origin {
            Origin::Stage(_, inputs) => inputs,
            Origin::Source | Origin::Image(_) => &[],
        }
    }
}

/// Adding a plane under an existing label returns the existing plane, which is how maps share stages.
#[derive(Debug, Clone, Default)]
pub(crate) struct Graph {
    planes: Vec<Plane>,
}

impl Graph {
    /// Adds a plane that the caller supplies.
    pub fn add_source(&mut self, label: &str, descriptor: PlaneDescriptor) -> PlaneId {
        self.insert_plane(label, descriptor, Origin::Source)
    }

    /// Adds an image from the settings, with its channels as they are stored.
    pub fn add_image(&mut self, label: &str, image: &Arc<Image>, edge: [Edge; 2]) -> PlaneId {
        let descriptor = PlaneDescriptor { size: image.size(), texel: image.layout().into(), edge };
        self.insert_plane(label, descriptor, Origin::Image(Arc::clone(image)))
    }

    /// Adds the plane that `stage` computes from `inputs`.
    pub fn add_stage(
        &mut self,
        label: &str,
        stage: impl Stage,
        inputs: &[PlaneId],
        descriptor: PlaneDescriptor,
    ) -> PlaneId {
        self.insert_plane(label, descriptor, Origin::Stage(Arc::new(stage), inputs.to_vec()))
    }

    /// As [`Self::add`], for a plane with the size and the edges of its first input.
    pub fn map_plane(&mut self, label: &str, stage: impl Stage, inputs: &[PlaneId], texel: Texel) -> PlaneId {
        self.add_stage(label, stage, inputs, self[inputs[0]].descriptor.with_texel(texel))
    }

    /// Adds every plane of `other`, with `prefix` before its label, and returns their ids in this graph.
    pub fn append_graph(&mut self, prefix: &str, other: &Self) -> Vec<PlaneId> {
        let mut ids = Vec::new();
        for Plane { label, descriptor, mut origin, is_materialized } in other.planes.iter().cloned() {
            if let Origin::Stage(_, inputs) = &mut origin {
                inputs.iter_mut().for_each(|input| *input = ids[input.0]);
            }
            let id = self.insert_plane(&format!("{prefix} {label}"), descriptor, origin);
            self.planes[id.0].is_materialized = is_materialized;
            ids.push(id);
        }
        ids
    }

    /// See [`Plane::is_materialized`].
    pub fn materialize_plane(&mut self, plane: PlaneId) {
        self.planes[plane.0].is_materialized = true;
    }

    /// Changes a plane's addressing mode at its borders.
    pub fn set_edge(&mut self, plane: PlaneId, edge: [Edge; 2]) {
        self.planes[plane.0].descriptor.edge = edge;
    }

    /// Turns a computed plane into one that the caller supplies.
    pub fn replace_with_source(&mut self, plane: PlaneId) {
        (self.planes[plane.0].origin, self.planes[plane.0].is_materialized) = (Origin::Source, false);
    }

    pub fn find_plane(&self, label: &str) -> Option<PlaneId> {
        self.ids().find(|&id| self[id].label == label)
    }

    pub fn len(&self) -> usize {
        self.planes.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = PlaneId> + Clone + use<> {
        (0..self.len()).map(PlaneId)
    }

    pub fn insert_plane(&mut self, label: &str, descriptor: PlaneDescriptor, origin: Origin) -> PlaneId {
        if let Some(existing) = self.find_plane(label) {
            let is_same = self[existing].descriptor == descriptor && self[existing].origin.is_equivalent(&origin);
            debug_assert!(is_same, "two planes are labelled `{label}`");
            return existing;
        }
        self.planes.push(Plane { label: label.to_owned(), descriptor, origin, is_materialized: false });
        PlaneId(self.planes.len() - 1)
    }
}

impl Index<PlaneId> for Graph {
    type Output = Plane;

    fn index(&self, id: PlaneId) -> &Plane {
        &self.planes[id.0]
    }
}
