//! Solves for the heights of a normal map. See [`crate::stages::integrate`] for the method.

use super::heights::Heights;
use super::store::replace_extend_with_clamp;
use super::{Builder, ReliefPlane};
use crate::graph::PlaneId;
use crate::stages::fixed::FULL_SCALE;
use crate::stages::integrate::block_offsets::BlockOffsets;
use crate::stages::integrate::prolong::ProlongHeights;
use crate::stages::integrate::relax::RelaxHeights;
use crate::stages::integrate::restrict::RestrictRises;
use crate::stages::integrate::rises::Rises;
use crate::stages::integrate::slopes::{MAX_SLOPE_BITS, Slopes};
use crate::stages::integrate::to_level::SolvedToLevel;
use crate::stages::reduce_bounds::ReduceBounds;
use crate::stages::stretch::Stretch;
use crate::types::{Edge, PlaneDescriptor, SampleType, Size, Texel, X};

/// The relaxation iterations at full size, which dominates the cost, and at each coarser level.
const ITERATION_COUNTS: [u32; 2] = [2, 4];
/// The first materialized level, and the interval between those. It bounds a tile's margins and the phase count.
const MATERIALIZED_LEVELS: (u32, u32) = (2, 3);
/// The levels of the solved plane span at least 2^10 pixels, or else twice the longer side.
const MIN_RELIEF_BITS: u32 = 10;

fn count_side_bits(size: Size) -> u32 {
    size.width.max(size.height).next_power_of_two().ilog2()
}

impl Builder<'_> {
    /// The least-squares heights of the input normal map, at a scale that does not depend on its texels.
    pub(super) fn solve_heights(&mut self) -> Heights {
        let (resolved, vectors, padding) = (self.resolved, self.build_stored_vectors(), self.build_padding_plane());
        // The steepest ramp across the image fits 32 bits.
        let fraction_bits = (31 - MAX_SLOPE_BITS).saturating_sub(count_side_bits(resolved.size)).min(16);
        let stage = Slopes::new(fraction_bits, resolved.layout.sample == SampleType::U8);
        let slopes = self.graph.map_plane("slopes", stage, &[vectors, padding], Texel::words(2));
        let (plane, level_bits) =
            self.solve_slopes(slopes, fraction_bits, resolved.has_padding.then_some(padding), resolved.edge);
        Heights {
            plane,
            plane_for_y: None,
            has_holes: resolved.has_padding,
            has_rounding_noise: true,
            relief: [self.settings.scale * f64::from(FULL_SCALE) / f64::from(1 << level_bits); 2],
            source_span: 1.0,
            origin: 0.0,
            range: [0, FULL_SCALE],
        }
    }

    /// Integrates `slopes` to a plane of levels with `edge` and the holes of `holes`. Also returns the number of levels
    /// per pixel of height, as a power of two.
    pub(super) fn solve_slopes(
        &mut self,
        slopes: PlaneId,
        fraction_bits: u32,
        holes: Option<PlaneId>,
        edge: [Edge; 2],
    ) -> (PlaneId, u32) {
        let descriptor = self.get_descriptor(slopes);
        // The rises across a border that does not wrap are weak, so the solver can address every plane as wrapping.
        let rises =
            self.graph.add_stage("rises 0", Rises::new(descriptor), &[slopes], descriptor.with_edge([Edge::Wrap; 2]));
        let [solved, coarsest_rises] = self.solve_level(0, rises);

        let relief_bits = (count_side_bits(descriptor.size) + 1).max(MIN_RELIEF_BITS);
        let level_bits = 24u32.saturating_sub(relief_bits).min(fraction_bits);
        // Without holes, `solved` is a placeholder that does not reach `HOLE`.
        let inputs = [solved, holes.unwrap_or(solved), coarsest_rises];
        let stage = SolvedToLevel::new(descriptor.size, fraction_bits - level_bits);
        let descriptor = descriptor.with_texel(Texel::words(1)).with_edge(edge);
        let plane = self.graph.add_stage("solved height", stage, &inputs, descriptor);
        // Several phases read it, and each would otherwise repeat the solver's finest levels.
        self.graph.materialize_plane(plane);
        (plane, level_bits)
    }

    /// Returns the heights of one level, from its `rises` and the solution of the next coarser level, and the rises of
    /// the coarsest level.
    fn solve_level(&mut self, level: u32, rises: PlaneId) -> [PlaneId; 2] {
        let fine = self.get_descriptor(rises);
        let coarse = fine.with_size(fine.size.map(|side| side.div_ceil(2)));
        let label = |name: &str| format!("{name} {level}");
        let stage = BlockOffsets::new(fine.size);
        let offsets =
            self.graph.add_stage(&label("block offsets"), stage, &[rises], coarse.with_texel(Texel::words(4)));
        let stage = RestrictRises::new(fine.size);
        let coarse_rises = self.graph.add_stage(&format!("rises {}", level + 1), stage, &[rises, offsets], coarse);
        let has_means = coarse.size.area() > 1;
        let [means, coarsest_rises] =
            if has_means { self.solve_level(level + 1, coarse_rises) } else { [coarse_rises; 2] };
        self.graph.materialize_plane(coarsest_rises);

        let (stage, texel) = (ProlongHeights::new(has_means), Texel::words(1));
        let mut heights = self.graph.add_stage(&label("prolong"), stage, &[means, offsets], fine.with_texel(texel));
        let iterations = RelaxHeights::list_iterations(fine.size, ITERATION_COUNTS[usize::from(level > 0)]);
        for (index, stage) in iterations.enumerate() {
            heights = self.graph.map_plane(
                &format!("relax {level} {index}"),
                stage,
                &[heights, rises, coarsest_rises],
                texel,
            );
        }
        if level % MATERIALIZED_LEVELS.1 == MATERIALIZED_LEVELS.0 {
            self.graph.materialize_plane(rises);
            self.graph.materialize_plane(heights);
        }
        [heights, coarsest_rises]
    }

    /// [`Self::build_height_plane`], with solved or learned heights stretched from black to white. The stretch is known
    /// only at run time, from [`ReliefPlane`], so the result's `relief` is then not valid.
    pub(super) fn build_stretched_heights(&mut self) -> Heights {
        let heights = self.build_height_plane();
        if !self.resolved.stretches_heights() {
            return heights;
        }
        let (stretched, bounds) = self.add_stretch("stretch", heights);
        let pixels_per_level = heights.relief[X] / f64::from(FULL_SCALE);
        self.relief = Some(ReliefPlane { plane: self.reduce_bounds("relief", bounds), pixels_per_level });
        stretched
    }

    /// Stretches `heights` from black to white, leaving their `relief` unchanged. Also returns the plane of their bounds.
    pub(super) fn add_stretch(&mut self, label: &str, heights: Heights) -> (Heights, PlaneId) {
        let (mut bounds, mut level) = (heights.plane, 0);
        while level == 0 || self.get_descriptor(bounds).size.area() > 1 {
            bounds = self.reduce_bounds(&format!("{label} bounds {level}"), bounds);
            self.graph.materialize_plane(bounds);
            level += 1;
        }
        let plane = self.graph.map_plane(label, Stretch::DEFAULT, &[heights.plane, bounds], Texel::words(1));
        (Heights { plane, plane_for_y: None, source_span: 1.0, origin: 0.0, range: [0, FULL_SCALE], ..heights }, bounds)
    }

    fn reduce_bounds(&mut self, label: &str, plane: PlaneId) -> PlaneId {
        let input = replace_extend_with_clamp(self.get_descriptor(plane));
        let size = ReduceBounds::compute_output_size(input.size);
        let descriptor = PlaneDescriptor { size, texel: Texel::words(2), ..input };
        self.graph.add_stage(label, ReduceBounds::new(input.size, input.texel.channels), &[plane], descriptor)
    }
}
