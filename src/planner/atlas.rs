//! Plans all the cells of an atlas as one job.
//!
//! Each plane of one cell's graph becomes a plane that holds every cell. Before a stage reads around a texel,
//! [`CopyCells`] moves the cells apart and fills the gaps under the edge rule, so the stages themselves are unchanged.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use super::shaping::HEIGHT_LAYER_LABEL;
use super::{OutputMap, Plan, validate_size};
use crate::graph::{Graph, Origin, PlaneId, Program};
use crate::settings::{AnalysisKey, CellEdges, CellGrid, Resolved, Settings};
use crate::stages::AnyStage;
use crate::stages::bevel::Bevel;
use crate::stages::copy_cells::{CellLayout, CopyCells};
use crate::stages::tilt::Tilt;
use crate::types::{Edge, InputError, PlaneDescriptor, Result, Size, Span, X, Y};

/// Stands for the edges of an atlas whose cells all have the same ones.
static UNIFORM_EDGES: LazyLock<CellEdges> = LazyLock::new(|| CellEdges::new(Size::new(1, 1), vec![[0; 2]]));

/// The value that each split plane has in the gutters. `None` for the alpha, which is the source's there too.
pub(crate) type GutterTexels = Vec<Option<[i32; 4]>>;

/// A plane of the atlas's graph, and the position of the cells in it.
#[derive(Clone, Copy)]
struct CellPlane {
    id: PlaneId,
    layout: CellLayout,
}

impl CellPlane {
    /// Whether it does not depend on the source, and so holds only one cell.
    fn is_shared(&self) -> bool {
        self.layout.pitch == [0; 2]
    }
}

struct AtlasBuilder<'a> {
    graph: Graph,
    cell_graph: &'a Graph,
    grid: CellGrid,
    /// The plane of [`CellEdges::wraps`].
    wraps: PlaneId,
    /// Whether the cells differ in their addressing mode along each axis.
    is_mixed: [bool; 2],
    /// The counterparts of the planes of `cell_graph`.
    planes: HashMap<PlaneId, CellPlane>,
}

impl Plan {
    /// `resolved` describes the whole atlas. Without `edges`, every cell has those of `resolved`. `get_gutter_texels`
    /// takes the storage plan.
    ///
    /// Returns `None` if a stage depends on its position in the cell, as the solver for heights does.
    pub fn new_atlas_plan(
        settings: &Settings,
        resolved: &Resolved,
        (grid, edges): (CellGrid, Option<&CellEdges>),
        get_gutter_texels: impl FnOnce(&Self) -> Result<GutterTexels>,
    ) -> Result<Option<Self>> {
        let explicit = AnalysisKey::new(settings).edge;
        edges.iter().try_for_each(|edges| grid.validate_edges(edges))?;
        let is_mixed = [X, Y].map(|axis| explicit[axis].is_none() && edges.is_some_and(|edges| edges.is_mixed(axis)));
        let first_edge = edges.map_or(resolved.edge, |edges| edges.get_edge([0; 2], explicit));
        // The plan for `extend` has the margins that any mode needs, and gives the bytes of `wrap` if they are wrapped.
        let edge = [X, Y].map(|axis| if is_mixed[axis] { Edge::Extend } else { first_edge[axis] });
        let storage_plan = Self::new_storage_plan(settings, resolved)?;
        let cell_settings = settings.crop_height_layer(grid.cell_size.into())?;
        let cell_plan = Self::new(&cell_settings, &Resolved { size: grid.cell_size, edge, ..*resolved })?;
        let edges = edges.filter(|_| is_mixed != [false; 2]).unwrap_or(&UNIFORM_EDGES);
        let mut builder = AtlasBuilder::new(&cell_plan.program.graph, grid, edges, is_mixed);
        // Like the source, the height layer holds every cell.
        if let Some((layer, plane)) =
            settings.shaping.height_layer.as_ref().zip(cell_plan.program.graph.find_plane(HEIGHT_LAYER_LABEL))
        {
            let id = builder.graph.add_image(HEIGHT_LAYER_LABEL, layer.image(), [Edge::Clamp; 2]);
            builder.planes.insert(plane, CellPlane { id, layout: grid.to_layout() });
        }

        // The planes of `storage_plan` where the cells are joined, and their counterparts in `cell_plan`.
        let (joined_planes, cell_planes) = match settings.has_independent_cells() && !grid.has_gutters() {
            true => (storage_plan.program.outputs.clone(), cell_plan.program.outputs.clone()),
            false => (storage_plan.split_planes.clone(), cell_plan.find_matching_split_planes(&storage_plan)),
        };
        let cell_planes = &cell_planes[..joined_planes.len()];
        let tilt_inputs = cell_plan.tilt.map_or(&[][..], |tilt| cell_plan.program.graph[tilt].inputs());
        if cell_planes.iter().chain(tilt_inputs).any(|&plane| builder.add_cells(plane).is_none()) {
            return Ok(None);
        }
        let fills = match grid.has_gutters() {
            true => get_gutter_texels(&storage_plan)?,
            false => vec![None; joined_planes.len()],
        };
        let (storage_graph, mut ids) = (&storage_plan.program.graph, HashMap::new());
        for ((&joined, &plane), fill) in joined_planes.iter().zip(cell_planes).zip(fills) {
            ids.insert(joined, builder.join_cells(&storage_graph[joined].label, plane, grid, fill));
        }
        let tilt = cell_plan.tilt.map(|tilt| builder.add_tilt(tilt, settings));

        let mut graph = builder.graph;
        let mut copy_map = |map: &OutputMap| OutputMap {
            levels: map.levels.iter().map(|&level| graph.copy_plane(storage_graph, level, &mut ids)).collect(),
            ..*map
        };
        let maps: Vec<_> = storage_plan.maps.iter().map(&mut copy_map).collect();
        graph.ids().try_for_each(|id| validate_size(graph[id].descriptor.size))?;
        let outputs = maps.iter().flat_map(|map| map.levels.iter().copied()).chain(tilt).collect();
        Ok(Some(Self { program: Program::new(graph, outputs), maps, tilt, relief: None, ..cell_plan }))
    }
}

impl CellGrid {
    /// Fails unless `edges` has an entry for each cell.
    pub(crate) fn validate_edges(&self, edges: &CellEdges) -> Result<(), InputError> {
        let (actual, expected) = (edges.wraps.size(), self.counts.into());
        if actual == expected { Ok(()) } else { Err(InputError::CellEdgeCount { actual, expected }) }
    }

    fn to_layout(self) -> CellLayout {
        let pitch = self.cell_size.sides().map(|side| side.saturating_add(self.spacing).min(1 << 30) as i32);
        CellLayout { pitch, offset: [self.margin as i32; 2] }
    }
}

impl Graph {
    /// Adds `plane` of `other` and all that it depends on, except for the planes that `ids` already maps to this graph.
    fn copy_plane(&mut self, other: &Self, plane: PlaneId, ids: &mut HashMap<PlaneId, PlaneId>) -> PlaneId {
        if let Some(&id) = ids.get(&plane) {
            return id;
        }
        let mut origin = other[plane].origin.clone();
        if let Origin::Stage(_, inputs) = &mut origin {
            inputs.iter_mut().for_each(|input| *input = self.copy_plane(other, *input, ids));
        }
        let id = self.insert_plane(&other[plane].label, other[plane].descriptor, origin);
        if other[plane].is_materialized {
            self.materialize_plane(id);
        }
        *ids.entry(plane).or_insert(id)
    }
}

impl<'a> AtlasBuilder<'a> {
    fn new(cell_graph: &'a Graph, grid: CellGrid, edges: &CellEdges, is_mixed: [bool; 2]) -> Self {
        let mut graph = Graph::default();
        let descriptor = cell_graph[PlaneId::SOURCE_IMAGE].descriptor.with_size(grid.image_size);
        let id = graph.add_source("source", descriptor.with_edge([Edge::Clamp; 2]));
        let wraps = graph.add_image("cell edges", &edges.wraps, [Edge::Clamp; 2]);
        let planes = HashMap::from([(PlaneId::SOURCE_IMAGE, CellPlane { id, layout: grid.to_layout() })]);
        Self { graph, cell_graph, grid, wraps, is_mixed, planes }
    }

    /// The counterpart of `plane` of the cell's graph. `None` if one of its stages has no period.
    fn add_cells(&mut self, plane: PlaneId) -> Option<CellPlane> {
        if let Some(&cells) = self.planes.get(&plane) {
            return Some(cells);
        }
        let cell = &self.cell_graph[plane];
        let inputs = cell.inputs().iter().map(|&input| self.add_cells(input)).collect::<Option<Vec<_>>>()?;
        let (label, mut origin) = (format!("cell {}", cell.label), cell.origin.clone());
        let (mut descriptor, mut layout) = (cell.descriptor, CellLayout { pitch: [0; 2], offset: [0; 2] });
        if let Origin::Stage(stage, ids) = &mut origin {
            *ids = inputs.iter().map(|input| input.id).collect();
            if let Some(first) = inputs.iter().find(|input| !input.is_shared()) {
                let size;
                (layout, size, *ids) = self.arrange_inputs(plane, &**stage, first)?;
                descriptor = descriptor.with_size(size).with_edge([Edge::Clamp; 2]);
                if let Some(bevel) = (&**stage as &dyn Any).downcast_ref::<Bevel>() {
                    *stage = Arc::new(bevel.with_cell_layout(layout));
                }
            }
        }
        let id = self.graph.insert_plane(&label, descriptor, origin);
        Some(*self.planes.entry(plane).or_insert(CellPlane { id, layout }))
    }

    /// Returns the layout and the size of the counterpart of `plane`, and the inputs of its `stage` in matching layouts.
    /// `first` is an input that holds every cell.
    fn arrange_inputs(
        &mut self,
        plane: PlaneId,
        stage: &dyn AnyStage,
        first: &CellPlane,
    ) -> Option<(CellLayout, Size, Vec<PlaneId>)> {
        let (cell, period) = (&self.cell_graph[plane], stage.get_period()?);
        let (spans, indices) = (Span::from_rect(cell.descriptor.size.into()), 0..cell.inputs().len());
        let get_read_spans = |index| [X, Y].map(|axis| stage.map_input_span(index, axis, spans[axis]));
        // How far an input's texels move when those of the output move by `distance`, a multiple of the period.
        let scale_distance = |index, axis, distance| {
            stage.map_input_span(index, axis, spans[axis].translate(distance)).start - get_read_spans(index)[axis].start
        };
        let is_per_texel = indices.clone().all(|index| get_read_spans(index) == spans) && period == 1;
        let (mut layout, mut size) = (first.layout, self.graph[first.id].descriptor.size);
        if !is_per_texel {
            // The shortest distance that moves each input by at least `get_length` of the span that is read of it.
            let fit_distance = |axis: usize, min_distance: i32, get_length: fn(Span) -> i32| {
                let count_periods = |index| {
                    let length = get_length(get_read_spans(index)[axis]).max(0) as u32;
                    length.div_ceil(scale_distance(index, axis, period) as u32)
                };
                let min_count = (min_distance as u32).div_ceil(period as u32);
                period * indices.clone().map(count_periods).fold(min_count, u32::max) as i32
            };
            layout.pitch = [X, Y].map(|axis| fit_distance(axis, spans[axis].end, |read| read.end - read.start));
            layout.offset = [X, Y].map(|axis| fit_distance(axis, 0, |read| -read.start));
            size = self.compute_plane_size(layout, spans);
        }
        let inputs = cell.inputs().iter().enumerate().map(|(index, &input)| {
            let scale = |distances: [i32; 2]| [X, Y].map(|axis| scale_distance(index, axis, distances[axis]));
            let input_layout = CellLayout { pitch: scale(layout.pitch), offset: scale(layout.offset) };
            let (read, existing) = (get_read_spans(index), self.planes[&input]);
            let input_size = if is_per_texel { size } else { self.compute_plane_size(input_layout, read) };
            if is_per_texel && (existing.layout, self.graph[existing.id].descriptor.size) == (layout, size) {
                return existing.id;
            }
            // Only a plane of the cell's size has the cell's edges. A larger one has its own margin.
            let sides = self.cell_graph[input].descriptor.size.sides();
            let may_wrap = [X, Y].map(|axis| self.is_mixed[axis] && sides[axis] == self.grid.cell_size.sides()[axis]);
            let stage = self.create_copy(input, input_layout, read).with_wrapping(may_wrap);
            self.add_copy(&format!("cell {} input {index}", cell.label), stage, input, input_size)
        });
        Some((layout, size, inputs.collect()))
    }

    /// The size of a plane that holds `spans` of each cell. It saturates at a size that no backend accepts.
    fn compute_plane_size(&self, layout: CellLayout, spans: [Span; 2]) -> Size {
        let compute_side = |axis: usize| {
            let last_offset = (self.grid.counts[axis] - 1).saturating_mul(layout.pitch[axis] as u32);
            last_offset.saturating_add((layout.offset[axis] + spans[axis].end) as u32)
        };
        [X, Y].map(compute_side).into()
    }

    /// The stage that copies `spans` of each cell of `plane`, a plane of the cell's graph, to `layout`.
    fn create_copy(&self, plane: PlaneId, layout: CellLayout, spans: [Span; 2]) -> CopyCells {
        let layouts = [self.planes[&plane].layout, layout];
        CopyCells::new(self.cell_graph[plane].descriptor, self.grid.counts.into(), layouts, spans)
    }

    fn add_copy(&mut self, label: &str, stage: CopyCells, plane: PlaneId, size: Size) -> PlaneId {
        let descriptor = PlaneDescriptor { size, edge: [Edge::Clamp; 2], ..self.cell_graph[plane].descriptor };
        self.graph.add_stage(label, stage, &[self.planes[&plane].id, self.wraps], descriptor)
    }

    /// Arranges the cells of `plane` as in `grid`, with `fill` in its gutters.
    fn join_cells(&mut self, label: &str, plane: PlaneId, grid: CellGrid, fill: Option<[i32; 4]>) -> PlaneId {
        let (cells, layout) = (self.planes[&plane], grid.to_layout());
        if fill.is_none() && (cells.layout, self.graph[cells.id].descriptor.size) == (layout, grid.image_size) {
            return cells.id;
        }
        let stage = self.create_copy(plane, layout, Span::from_rect(grid.cell_size.into()));
        self.add_copy(label, stage.with_fill(fill.unwrap_or_default()), plane, grid.image_size)
    }

    /// Measures the tilt of the joined cells, without their gutters. `plane` is that of one cell.
    fn add_tilt(&mut self, plane: PlaneId, settings: &Settings) -> PlaneId {
        let (cell, image_size) = (&self.cell_graph[plane], self.grid.compute_packed_size());
        let grid = CellGrid { image_size, margin: 0, spacing: 0, ..self.grid };
        let join_input = |&input| self.join_cells(&format!("tilt {}", self.cell_graph[input].label), input, grid, None);
        let inputs: Vec<_> = cell.inputs().iter().map(join_input).collect();
        let stage = Tilt::new(image_size, settings.statistics);
        self.graph.add_stage("tilt", stage, &inputs, cell.descriptor.with_size(stage.compute_output_size()))
    }
}
