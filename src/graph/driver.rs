//! Runs a program on an executor, for planes of any size. The partition into tiles never changes the output.

use super::{InputPlane, Sink, Source, partition};
use crate::graph::{Origin, PlaneId, Program};
use crate::types::{Result, Size, X, Y};

/// A backend.
pub(crate) trait Executor: Sync {
    /// Fills the sinks, in tiles of its own choosing.
    fn run(&self, program: &Program, input_planes: &[InputPlane], sinks: Vec<Sink>) -> Result<()>;

    /// The description of its GPU adapter, if it has one.
    fn adapter(&self) -> Option<String> {
        None
    }

    /// Whether it can run all of `program` at once, instead of one run for each phase of materialized planes.
    fn can_hold_all_planes(&self, program: &Program) -> bool;
}

/// Computes any part of any output of a program for one source, and caches its materialized planes.
pub(crate) struct Driver<'a> {
    program: &'a Program,
    executor: &'a dyn Executor,
    source: &'a dyn Source,
    /// The images of the settings, and the materialized planes that are complete.
    input_planes: Vec<InputPlane<'a>>,
}

impl<'a> Driver<'a> {
    pub fn new(program: &'a Program, executor: &'a dyn Executor, source: &'a dyn Source) -> Self {
        let images = program.graph.ids().filter_map(|id| match &program.graph[id].origin {
            Origin::Image(image) => Some((id, image.view().into())),
            Origin::Source | Origin::Stage(..) => None,
        });
        Self { program, executor, source, input_planes: images.collect() }
    }

    pub fn fill_sinks(&mut self, mut sinks: Vec<Sink>) -> Result<()> {
        if self.source.preferred_fetch_size().is_none() && self.executor.can_hold_all_planes(self.program) {
            return self.execute_phase(sinks);
        }
        for phase in self.program.list_phases() {
            let is_pending = |id: &&PlaneId| {
                self.program.graph[**id].is_materialized && self.input_planes.iter().all(|(input, _)| input != *id)
            };
            let mut materialized: Vec<InputPlane> =
                phase.iter().filter(is_pending).map(|&id| self.program.allocate_plane(id)).collect();
            let mut phase_sinks: Vec<Sink> = sinks.extract_if(.., |sink| phase.contains(&sink.plane)).collect();
            phase_sinks.extend(materialized.iter_mut().map(|(id, pixels)| pixels.create_plane_sink(*id)));
            self.execute_phase(phase_sinks)?;
            self.input_planes.append(&mut materialized);
        }
        Ok(())
    }

    /// Fills `sinks`, with one run of the executor for each tile of the source's preferred fetch size.
    fn execute_phase(&self, mut sinks: Vec<Sink>) -> Result<()> {
        if sinks.is_empty() {
            return Ok(());
        }
        let is_requested = |id: PlaneId| sinks.iter().any(|sink| sink.plane == id);
        let complete = self.input_planes.iter().filter(|(input, _)| !is_requested(*input));
        let complete: Vec<InputPlane> = complete.map(|(id, pixels)| (*id, pixels.as_borrowed())).collect();
        let counts = self.source.preferred_fetch_size().map(Size::sides).map_or([1; 2], |fetch_size| {
            let extent = partition::compute_required_regions(self.program, &complete, &sinks).extent();
            // Rounded to nearest, so that one tile of a tile set plus its margins is one fetch.
            [X, Y].map(|axis| ((extent[axis] + fetch_size[axis] / 2) / fetch_size[axis]).max(1))
        });
        partition::for_each_tile(&mut sinks, counts, |tile| {
            let regions = partition::compute_required_regions(self.program, &complete, &tile).regions;
            let sources = self.program.iter_sources().filter(|id| !regions[id.0].is_empty());
            let windows: Vec<_> =
                sources.map(|id| (id, regions[id.0].compute_window(self.program.get_descriptor(id).size))).collect();
            let mut input_planes = self.source.fetch(&windows)?;
            input_planes.extend(complete.iter().map(|(id, pixels)| (*id, pixels.as_borrowed())));
            self.executor.run(self.program, &input_planes, tile)
        })
    }
}
