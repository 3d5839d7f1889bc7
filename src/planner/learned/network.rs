//! The topology of the network: a U-Net, as in `run_layers` of `scripts/shape_model/network.py`.

use super::weights::{LAYERS, Layer};
use crate::graph::PlaneId;
use crate::planner::Builder;
use crate::stages::learned::convolve::Convolve;
use crate::stages::learned::merge_levels::MergeLevels;
use crate::types::Edge;

/// The number of times that the network halves the size.
pub(super) const REDUCTION_COUNT: u32 = 4;

impl Builder<'_> {
    /// The network's four outputs. Each edge mode of `features` must be `wrap` or `clamp`.
    pub(super) fn add_network(&mut self, features: PlaneId) -> PlaneId {
        let mut layer_indices = 0..;
        let mut add_layer = |builder: &mut Self, input| builder.add_layer(layer_indices.next().unwrap_or(0), input);
        let (mut activations, mut skipped) = (add_layer(self, features), Vec::new());
        for _ in 0..REDUCTION_COUNT {
            skipped.push(activations);
            let reduced = add_layer(self, activations);
            activations = add_layer(self, reduced);
        }
        for (level, fine) in skipped.into_iter().enumerate().rev() {
            let coarse = add_layer(self, activations);
            let (fine_descriptor, coarse_descriptor) = (self.get_descriptor(fine), self.get_descriptor(coarse));
            let stage = MergeLevels::new(coarse_descriptor, LAYERS[2 * level].shape.count_output_groups());
            let merged =
                self.graph.add_stage(&format!("network merge {level}"), stage, &[fine, coarse], fine_descriptor);
            activations = add_layer(self, merged);
        }
        add_layer(self, activations)
    }

    fn add_layer(&mut self, index: usize, input: PlaneId) -> PlaneId {
        let (Layer { shape, parameters }, descriptor) = (&LAYERS[index], self.get_descriptor(input));
        let parameters = self.graph.add_image(&format!("network parameters {index}"), parameters, [Edge::Clamp; 2]);
        let (label, stage) = (format!("network layer {index}"), Convolve::new(*shape, descriptor));
        let output = self.graph.add_stage(&label, stage, &[input, parameters], shape.describe_output(descriptor));
        // An output texel depends on most of the picture, so bands and tiles would otherwise repeat most of the work.
        let is_streamed = shape.kernel_size == 1 || shape.stride == 2 || index + 2 == LAYERS.len();
        if !is_streamed {
            self.graph.materialize_plane(output);
        }
        output
    }
}
