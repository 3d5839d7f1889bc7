//! A graph as executors run it: stages fused into passes.

use std::sync::Arc;

use super::{Graph, InputPlane, Origin, PlaneId};
use crate::stages::{AccessPattern, AnyStage};
use crate::types::{PlaneDescriptor, Rect, Region, Span, X, Y};

/// The origin of one input of a stage in a pass.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    /// The result of the previous step.
    Previous,
    /// An index into [`Pass::inputs`].
    Input(usize),
}

#[derive(Debug, Clone)]
pub(crate) struct Step {
    pub stage: Arc<dyn AnyStage>,
    pub operands: Vec<Operand>,
    /// The plane that it computes. Only the last step's is stored.
    pub plane: PlaneId,
}

/// One stage and the per-texel stages that follow it. Intermediates stay in registers (GPU) or the L1 cache (CPU).
#[derive(Debug, Clone)]
pub(crate) struct Pass {
    pub steps: Vec<Step>,
    /// The first step's inputs come first.
    pub inputs: Vec<PlaneId>,
    pub output: PlaneId,
}

impl Pass {
    /// Whether it reads `input` anywhere but at the texel that it writes.
    pub fn is_gathered(&self, input: usize) -> bool {
        let head = &self.steps[0];
        input < head.operands.len() && head.stage.shader().access != AccessPattern::Texel
    }

    /// The span of `input` that a span of the output depends on.
    #[inline]
    pub fn map_input_span(&self, input: usize, axis: usize, output: Span) -> Span {
        let head = &self.steps[0];
        if input < head.operands.len() { head.stage.map_input_span(input, axis, output) } else { output }
    }
}

/// The passes that compute some planes of a graph, in order.
#[derive(Debug, Clone)]
pub(crate) struct Program {
    pub graph: Graph,
    pub passes: Vec<Pass>,
    /// The planes that a run returns.
    pub outputs: Vec<PlaneId>,
    /// Whether a GPU may run several passes as one kernel.
    #[cfg_attr(not(gpu), expect(dead_code, reason = "there are no kernels"))]
    pub is_fused: bool,
}

/// The texels that one tile depends on, indexed by plane.
pub(crate) struct RequiredRegions {
    /// The texels inside the plane that are read or written.
    pub regions: Vec<Region>,
    /// The texels that are read, including those beyond the plane's borders.
    pub reads: Vec<Region>,
}

impl RequiredRegions {
    /// The maximum column count and row count over all planes.
    pub fn extent(&self) -> [u32; 2] {
        [X, Y].map(|axis| self.regions.iter().map(|region| region.0[axis].count() as u32).max().unwrap_or(0))
    }
}

impl Program {
    pub fn new(graph: Graph, outputs: Vec<PlaneId>) -> Self {
        // The planes that read each plane, among those that an output depends on.
        let mut readers = vec![Vec::new(); graph.len()];
        for id in graph.ids().rev() {
            if outputs.contains(&id) || !readers[id.0].is_empty() {
                graph[id].inputs().iter().for_each(|input| readers[input.0].push(id));
            }
        }
        let mut passes: Vec<Pass> = Vec::new();
        for id in graph.ids().filter(|id| outputs.contains(id) || !readers[id.0].is_empty()) {
            let Origin::Stage(stage, inputs) = &graph[id].origin else { continue };
            let is_fusable = |pass: &Pass| {
                let is_only_reader =
                    inputs.contains(&pass.output) && readers[pass.output.0].iter().all(|&reader| reader == id);
                is_only_reader && !outputs.contains(&pass.output) && !graph[pass.output].is_materialized
            };
            let producer = passes.iter().position(is_fusable).filter(|_| stage.shader().access == AccessPattern::Texel);
            let mut pass =
                producer.map_or(Pass { steps: vec![], inputs: vec![], output: id }, |index| passes.remove(index));
            let mut add_operand = |&input: &PlaneId| {
                if input == pass.output {
                    return Operand::Previous;
                }
                pass.inputs.push(input);
                Operand::Input(pass.inputs.len() - 1)
            };
            let operands = inputs.iter().map(&mut add_operand).collect();
            pass.steps.push(Step { stage: Arc::clone(stage), operands, plane: id });
            pass.output = id;
            passes.push(pass);
        }
        Self { graph, passes, outputs, is_fused: true }
    }

    /// The same graph with every stage as a pass and an output of its own.
    pub fn to_unfused(&self) -> Self {
        let mut planes: Vec<_> = self.passes.iter().flat_map(|pass| &pass.steps).map(|step| step.plane).collect();
        planes.sort();
        Self { is_fused: false, ..Self::new(self.graph.clone(), planes) }
    }

    pub fn get_descriptor(&self, plane: PlaneId) -> &PlaneDescriptor {
        &self.graph[plane].descriptor
    }

    /// The planes that the caller supplies, in order.
    pub fn iter_sources(&self) -> impl Iterator<Item = PlaneId> + Clone {
        self.graph.ids().filter(|&id| matches!(self.graph[id].origin, Origin::Source))
    }

    /// Traces the `requested` rectangles back to every region that they depend on, stopping at `inputs`.
    pub fn compute_required_regions(
        &self,
        requested: impl IntoIterator<Item = (PlaneId, Rect)>,
        inputs: &[PlaneId],
    ) -> RequiredRegions {
        let [mut regions, mut reads] = [(); 2].map(|()| Vec::from_iter(self.graph.ids().map(|_| Region::default())));
        requested.into_iter().for_each(|(plane, rect)| regions[plane.0].insert(rect));
        for pass in self.passes.iter().rev().filter(|pass| !inputs.contains(&pass.output)) {
            let (upstream, downstream) = regions.split_at_mut(pass.output.0);
            if downstream[0].is_empty() {
                continue;
            }
            for (index, &input) in pass.inputs.iter().enumerate() {
                let descriptor = self.get_descriptor(input);
                for axis in [X, Y] {
                    for read in downstream[0].0[axis].iter().map(|span| pass.map_input_span(index, axis, span)) {
                        upstream[input.0].0[axis].extend(read.apply_edge(descriptor.side(axis), descriptor.edge[axis]));
                        reads[input.0].0[axis].insert(read);
                    }
                }
            }
        }
        RequiredRegions { regions, reads }
    }

    /// The outputs and the materialized planes, in groups that depend only on the materialized planes of earlier groups.
    pub fn list_phases(&self) -> Vec<Vec<PlaneId>> {
        let mut plane_phases = vec![0; self.graph.len()];
        let mut phases: Vec<Vec<PlaneId>> = Vec::new();
        for pass in &self.passes {
            let get_ready_phase =
                |&input: &PlaneId| plane_phases[input.0] + usize::from(self.graph[input].is_materialized);
            let phase = pass.inputs.iter().map(get_ready_phase).max().unwrap_or(0);
            plane_phases[pass.output.0] = phase;
            if self.graph[pass.output].is_materialized || self.outputs.contains(&pass.output) {
                phases.resize(phases.len().max(phase + 1), Vec::new());
                phases[phase].push(pass.output);
            }
        }
        phases
    }

    /// The estimated time for the `required` regions on one CPU core, except for the planes of `inputs`.
    pub fn estimate_region_cost_ns(&self, required: &RequiredRegions, inputs: &[InputPlane]) -> f64 {
        let estimate_pass = |pass: &Pass| {
            let [columns, rows] = &required.regions[pass.output.0].0;
            let texel_cost_ns: f64 = pass.steps.iter().map(|step| step.stage.estimate_cost_ns()).sum();
            (columns.count() * rows.count()) as f64 * texel_cost_ns
        };
        let is_pending = |pass: &&Pass| inputs.iter().all(|(input, _)| *input != pass.output);
        self.passes.iter().filter(is_pending).map(estimate_pass).sum()
    }

    /// The estimated time for the whole program on one CPU core.
    #[cfg_attr(not(gpu), expect(dead_code, reason = "there is no backend to choose"))]
    pub fn estimate_cost_ns(&self) -> f64 {
        let steps = self.passes.iter().flat_map(|pass| &pass.steps);
        steps.map(|step| self.get_descriptor(step.plane).size.area() as f64 * step.stage.estimate_cost_ns()).sum()
    }
}
