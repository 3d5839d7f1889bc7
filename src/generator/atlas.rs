//! Atlases. Each cell is a separate surface. Resizing, mipmaps and block compression run on the joined cells.

use rayon::prelude::*;

use super::gutters::Gutters;
use super::maps::TiltSums;
use super::outputs::{allocate_split_planes, execute_plan};
use super::{Generator, Maps, OutputMemory};
use crate::analysis::resolve_packed_cells;
use crate::graph::{Executor, InputPlane, PlaneId, Sink, Source};
use crate::planner::Plan;
use crate::settings::{AnalysisKey, CellEdges, CellGrid, Resolved, Settings};
use crate::types::{Edge, ImageView, Result, Size, Span, Window, X, Y};

/// Larger cells are computed one at a time, which then costs less than copying them apart.
const MAX_JOINT_CELL_SIDE: u32 = 255;
/// The minimum number of joined rows per fetch, as the input of mipmaps or block compression.
const MIN_FETCH_ROW_COUNT: u32 = 512;

struct Atlas<'a> {
    image: ImageView<'a>,
    grid: CellGrid,
    /// One plan for each distinct pair of edge modes among the cells. With a height layer, one for each cell.
    plans: Vec<Plan>,
    /// Each cell's index in `plans`, in row-major order.
    plan_indices: Vec<u32>,
}

/// Supplies the joined split planes of an atlas to the mipmap and compression stages.
struct JoinedCellSource<'a> {
    atlas: &'a Atlas<'a>,
    executor: &'a dyn Executor,
    /// The stages after the split planes.
    tail_plan: &'a Plan,
    gutters: Option<&'a Gutters<'a>>,
}

impl Generator {
    /// Detects which cells of an atlas tile, as a job does, for [`Settings::cell_edges`]. Returns `None` if the image is
    /// one cell. The result stays valid while the [`AnalysisKey`] of `settings` is unchanged.
    pub fn detect_cell_edges<'a>(
        &self,
        image: impl Into<ImageView<'a>>,
        settings: &Settings,
    ) -> Result<Option<CellEdges>> {
        let (image, settings) = (image.into(), &Settings { cell_edges: None, ..settings.clone() });
        let detect = |grid| self.run_on_pool(|| self.resolve_atlas(image, grid, settings)).map(|(_, edges)| edges);
        CellGrid::new(image.size(), settings)?.map(detect).transpose()
    }

    /// The analysis of the whole atlas, with the edges of its first cell, and the edges of every cell.
    fn resolve_atlas(&self, image: ImageView, grid: CellGrid, settings: &Settings) -> Result<(Resolved, CellEdges)> {
        let (key, instructions) = (AnalysisKey::new(settings), self.backends.cpu.instructions);
        let resolved = resolve_packed_cells(image, grid, settings, |cells| {
            Resolved::resolve_without_edges(&cells, settings, instructions)
        })?;
        let detect_edges = || resolved.detect_cell_edges(image, grid, &key, instructions);
        let edges = settings.cell_edges.clone().map_or_else(detect_edges, Ok)?;
        grid.validate_edges(&edges)?;
        Ok((Resolved { size: image.size(), edge: edges.get_edge([0; 2], key.edge), ..resolved }, edges))
    }

    /// The plan that computes every cell at once, if there is one.
    pub(super) fn plan_atlas(&self, image: ImageView, settings: &Settings) -> Result<Option<Plan>> {
        let Some(grid) = CellGrid::new(image.size(), settings)? else { return Ok(None) };
        let (resolved, edges) = self.resolve_atlas(image, grid, settings)?;
        resolved.plan_atlas(settings, grid, Some(&edges))
    }

    pub(super) fn generate_atlas(
        &self,
        image: ImageView,
        grid: CellGrid,
        settings: &Settings,
        mut memory: OutputMemory,
    ) -> Result<Maps> {
        let (resolved, edges) = self.resolve_atlas(image, grid, settings)?;
        if grid.cell_size.sides().iter().all(|&side| side <= MAX_JOINT_CELL_SIDE)
            && let Some(plan) = resolved.plan_atlas(settings, grid, Some(&edges))?
        {
            return self.run_plan(image, resolved, plan, memory);
        }

        let (cell_size, explicit) = (grid.cell_size, AnalysisKey::new(settings).edge);
        let image_spans = Span::from_rect(image.size().into());
        let cell_coords = (0..grid.counts[Y]).flat_map(|row| (0..grid.counts[X]).map(move |column| [column, row]));
        let cell_rects = cell_coords.clone().map(|[x, y]| Span::to_rect([grid.get_span(X, x), grid.get_span(Y, y)]));
        let mut atlas = Atlas { image, grid, plans: Vec::new(), plan_indices: Vec::new() };
        let mut distinct_edges: Vec<[Edge; 2]> = Vec::new();
        let tail_plan = &Plan::new_storage_plan(settings, &resolved)?;
        for (edge, rect) in cell_coords.map(|coord| edges.get_edge(coord, explicit)).zip(cell_rects) {
            let shared_index = distinct_edges.iter().position(|&other| other == edge);
            atlas.plan_indices.push(shared_index.unwrap_or(atlas.plans.len()) as u32);
            if shared_index.is_none() {
                distinct_edges.extend(settings.shaping.height_layer.is_none().then_some(edge));
                let cell_settings = settings.crop_height_layer(rect)?;
                atlas.plans.push(Plan::new(&cell_settings, &Resolved { size: cell_size, edge, ..resolved })?);
            }
        }

        memory.allocate(tail_plan)?;
        let create_gutters = || Gutters::new(image, settings, &resolved, tail_plan);
        let gutters = grid.has_gutters().then(create_gutters).transpose()?;
        let truncate_plans = |measures_tilt: bool| {
            let truncate =
                |plan: &Plan| Plan { tilt: plan.tilt.filter(|_| measures_tilt), ..plan.to_surface_plan(tail_plan) };
            Atlas {
                plans: atlas.plans.iter().map(truncate).collect(),
                plan_indices: atlas.plan_indices.clone(),
                ..atlas
            }
        };
        let (tilt, adapter) = self.backends.run(&atlas.plans[0].program, |executor| {
            let sinks = memory.create_sinks(tail_plan);
            if settings.has_independent_cells() && gutters.is_none() {
                return atlas.execute_cells(executor, image_spans, sinks);
            }
            execute_plan(
                tail_plan,
                executor,
                &JoinedCellSource { atlas: &truncate_plans(false), executor, tail_plan, gutters: gutters.as_ref() },
                sinks,
            )?;
            if atlas.plans[0].tilt.is_none() {
                return Ok(None);
            }
            truncate_plans(true).execute_cells(executor, image_spans, Vec::new())
        })?;
        Ok(Maps { textures: memory.textures, resolved, tilt: tilt.map(Into::into), relief_pixels: None, adapter })
    }
}

impl Atlas<'_> {
    /// Executes the parts of the cells in `spans`, which are whole rows. `sinks` cover `spans`, one per plan output, or are empty to measure only the
    /// tilt.
    fn execute_cells(
        &self,
        executor: &dyn Executor,
        spans: [Span; 2],
        mut sinks: Vec<Sink>,
    ) -> Result<Option<TiltSums>> {
        let split_sinks = |(row_index, rows): (usize, Span)| {
            let rows = rows.intersection(spans[Y]);
            (!rows.is_empty())
                .then(|| (row_index, sinks.iter_mut().map(|sink| sink.split_off_rows(rows.end)).collect()))
        };
        let cell_rows: Vec<(usize, Vec<Sink>)> = self.grid.iter_spans(Y).filter_map(split_sinks).collect();
        let sums =
            cell_rows.into_par_iter().map(|(row_index, sinks)| self.execute_cell_row(executor, row_index, sinks));
        sums.try_reduce(|| None, |a, b| Ok(a.into_iter().chain(b).reduce(TiltSums::merge)))
    }

    fn execute_cell_row(
        &self,
        executor: &dyn Executor,
        row_index: usize,
        mut sinks: Vec<Sink>,
    ) -> Result<Option<TiltSums>> {
        let (rows, mut sums) = (self.grid.get_span(Y, row_index as u32), None);
        for (column_index, columns) in self.grid.iter_spans(X) {
            let (cell_spans, cell_index) = ([columns, rows], row_index * self.grid.counts[X] as usize + column_index);
            let plan = &self.plans[self.plan_indices[cell_index] as usize];
            let to_cell_coords = |spans: [Span; 2]| [X, Y].map(|axis| spans[axis].translate(-cell_spans[axis].start));
            let cell_sinks = (sinks.iter_mut().filter_map(|sink| sink.crop(cell_spans)))
                .zip(&plan.program.outputs)
                .map(|(sink, &plane)| Sink { plane, spans: to_cell_coords(sink.spans), ..sink });
            let cell = self.image.crop(Span::to_rect(cell_spans))?;
            let cell_sums = execute_plan(plan, executor, &cell, cell_sinks.collect())?;
            sums = cell_sums.into_iter().chain(sums).reduce(TiltSums::merge);
        }
        Ok(sums)
    }
}

impl Source for JoinedCellSource<'_> {
    fn preferred_fetch_size(&self) -> Option<Size> {
        // A fetch also covers a few rows of the cells above and below, whose materialized planes are computed twice.
        Some(Size::new(self.atlas.image.size().width, MIN_FETCH_ROW_COUNT.max(2 * self.atlas.grid.cell_size.height)))
    }

    fn fetch(&self, windows: &[(PlaneId, Window)]) -> Result<Vec<InputPlane<'_>>> {
        let (rect, mut input_planes) = allocate_split_planes(self.tail_plan, windows);
        if let Some(gutters) = self.gutters {
            gutters.fill_planes(self.executor, &mut input_planes, rect)?;
        }
        let sinks = input_planes.iter_mut().map(|(plane, pixels)| pixels.create_sink(*plane, rect)).collect();
        self.atlas.execute_cells(self.executor, Span::from_rect(rect), sinks)?;
        Ok(input_planes)
    }
}
