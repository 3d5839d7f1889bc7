//! Builds the heights of the learned shape. The picture is reduced to the working size, where a network predicts its
//! slopes. Those are integrated, and the result is enlarged with the picture's finer detail.

mod network;
mod weights;

use super::Builder;
use super::heights::Heights;
use crate::graph::{Origin, PlaneId};
use crate::settings::{Channel, HeightSource, Shape};
use crate::stages::divide_by_coverage::DivideByCoverage;
use crate::stages::fixed::FULL_SCALE;
use crate::stages::learned::add_detail::AddDetail;
use crate::stages::learned::detail_terms::DetailTerms;
use crate::stages::learned::enlarge::Enlarge;
use crate::stages::learned::features::Features;
use crate::stages::learned::magnitude::Magnitude;
use crate::stages::learned::read_prediction::{PREDICTION_BITS, ReadPrediction};
use crate::stages::premultiply_mask::PremultiplyMask;
use crate::stages::sum_weighted::SumWeighted;
use crate::types::{Channels, Edge, Size, Texel, X, Y};

/// The sigma of the window in which colours are centred and their contrast is measured, as in training.
const WINDOW_SIGMA: f64 = 24.0;
/// The sigma of the blur of the detail gain, as in training.
const GAIN_SIGMA: f64 = 2.0;
/// The sigma of the blur that is subtracted from the heights. Wider forms are accumulated error, not prediction.
const DRIFT_SIGMA: f64 = 40.0;
/// Levels per working texel of height, as a power of two. The scale then spans 64 texels.
const LEVEL_BITS: u32 = 18;
/// The detail that is restored from luma is multiplied by the enlargement ratio to this power, so that grain stays
/// equally steep at every resolution.
const DETAIL_EXPONENT: f64 = -0.5;

const _: () = assert!(Shape::SIDE_MULTIPLE == 1 << network::REDUCTION_COUNT);

impl Builder<'_> {
    pub(super) fn predict_heights(&mut self) -> Heights {
        let resolved = self.resolved;
        // A seam that is removed later must not look like a crack.
        let edge = [X, Y].map(|axis| match resolved.edge[axis] {
            Edge::Wrap if self.settings.shaping.seamless && resolved.has_seams[axis] => Edge::Extend,
            edge => edge,
        });
        let source = HeightSource { invert: false, ..resolved.get_height_source(self.settings) };
        let luma = self.read_heights_from(source);
        let luma = self.add_deterrace(luma);
        let size = Shape::compute_working_size(resolved.size);
        let colors = self.build_working_colors(luma, size, edge);
        let (features, contrast) = self.build_features(colors, luma.has_holes);
        let outputs = self.add_network(features);

        let slopes =
            self.graph.map_plane("learned slopes", ReadPrediction::SLOPES, &[outputs, contrast], Texel::words(2));
        let (solved, level_bits) = self.solve_slopes(slopes, PREDICTION_BITS, None, extend_unless_wrapped(edge));
        let drift = self.add_blur("learned drift", solved, DRIFT_SIGMA);
        let gain = self.graph.map_plane("learned gain", ReadPrediction::GAIN, &[outputs, contrast], Texel::words(1));
        let gain = self.add_height_blur("learned gain blur", Heights { plane: gain, ..luma }, GAIN_SIGMA);
        let detail_scale = libm::pow(Shape::compute_enlargement(resolved.size), DETAIL_EXPONENT);
        let height_scale = if self.settings.invert { -1 } else { 1 } << (LEVEL_BITS - level_bits);
        let stage = DetailTerms::new(height_scale, detail_scale);
        let descriptor = self.get_descriptor(solved).with_texel(Texel::words(2)).with_edge(edge);
        let mut terms = self.graph.add_stage("learned terms", stage, &[solved, drift, gain, colors[0]], descriptor);
        self.graph.materialize_plane(terms);

        let mut sides = size.sides();
        for (label, axis) in [("learned enlarge x", X), ("learned enlarge y", Y)] {
            let input_side = std::mem::replace(&mut sides[axis], resolved.size.sides()[axis]);
            if input_side != sides[axis] {
                let stage = Enlarge::new(axis, input_side, sides[axis]);
                terms = self.graph.add_stage(label, stage, &[terms], descriptor.with_size(sides.into()));
            }
        }
        let descriptor = self.get_descriptor(luma.plane);
        let plane = self.graph.add_stage("learned height", AddDetail::default(), &[terms, luma.plane], descriptor);
        let source_span = f64::from(FULL_SCALE) / f64::from(1 << LEVEL_BITS) / Shape::NATURAL_STRENGTH;
        Heights {
            plane,
            has_rounding_noise: true,
            relief: self.compute_enlarged_strength().map(|strength| strength * source_span),
            source_span,
            origin: 0.0,
            range: [0, FULL_SCALE],
            ..luma
        }
    }

    /// The strength in pixels of the full size, instead of the working size.
    pub(super) fn compute_enlarged_strength(&self) -> [f64; 2] {
        self.resolved.strength.map(|strength| strength * Shape::compute_enlargement(self.resolved.size))
    }

    /// Luma, red and blue at the working size. Holes have no weight, and remain where they cover a whole texel.
    fn build_working_colors(&mut self, luma: Heights, size: Size, edge: [Edge; 2]) -> [PlaneId; 3] {
        let resolved = self.resolved;
        let edge = edge.map(|edge| if edge == Edge::Wrap { edge } else { Edge::Mirror });
        let descriptor = self.get_descriptor(luma.plane).with_edge(edge);
        let reduce = |builder: &mut Self, label: &str, plane| {
            let reduced = builder.add_filter_passes(label, plane, size, None);
            builder.graph.materialize_plane(reduced);
            reduced
        };
        let reduce_masked = |builder: &mut Self, label: &str, stage, plane| {
            let premultiplied = builder.graph.add_stage(&format!("{label} premultiply"), stage, &[plane], descriptor);
            reduce(builder, label, premultiplied)
        };
        let is_color = matches!(resolved.layout.channels, Channels::Rgb | Channels::Rgba);
        [("luma", Channel::Luma), ("red", Channel::Red), ("blue", Channel::Blue)].map(|(name, channel)| {
            // Equal labels share their planes.
            let (name, channel) = if is_color { (name, channel) } else { ("luma", Channel::Luma) };
            let (label, source) =
                (format!("learned {name}"), HeightSource::from_channel(resolved.layout.channels, channel));
            let origin = Origin::Stage(source.create_stage(resolved.layout.sample, resolved.extent), vec![self.source]);
            let plane = self.graph.insert_plane(&label, descriptor, origin);
            if !luma.has_holes {
                return reduce(self, &label, plane);
            }
            let copy_holes = SumWeighted::new([0.0, 1.0, 0.0], 0.0);
            let plane =
                self.graph.add_stage(&format!("{label} holes"), copy_holes, &[luma.plane, plane, plane], descriptor);
            let inputs = [
                reduce_masked(self, &label, PremultiplyMask::for_values([0; 2]), plane),
                reduce_masked(self, "learned mask", PremultiplyMask::for_mask([0; 2]), luma.plane),
            ];
            self.graph.map_plane(&format!("{label} mean"), DivideByCoverage::FOR_ALPHA, &inputs, descriptor.texel)
        })
    }

    /// The network's input, and the local contrast.
    fn build_features(&mut self, colors: [PlaneId; 3], has_holes: bool) -> (PlaneId, PlaneId) {
        let (stage, texel) = (SumWeighted::new([0.5, -0.5, 0.0], 0.0), Texel::words(1));
        let add_window = |builder: &mut Self, label: &str, plane| match has_holes {
            true => builder.add_masked_blur(label, "learned window mask", plane, WINDOW_SIGMA),
            false => builder.add_blur(label, plane, WINDOW_SIGMA),
        };
        let [(centred_luma, mean), (red, _), (blue, _)] = colors.map(|plane| {
            let label = self.graph[plane].label.clone();
            let mean = add_window(self, &format!("{label} window"), plane);
            (self.graph.map_plane(&format!("{label} centred"), stage, &[plane, mean, mean], texel), mean)
        });
        let magnitude = self.graph.map_plane("learned magnitude", Magnitude::default(), &[centred_luma], texel);
        let contrast = add_window(self, "learned contrast", magnitude);
        let descriptor = self.get_descriptor(contrast).with_texel(Texel::words(2));
        let edge = descriptor.edge.map(|edge| if edge == Edge::Wrap { edge } else { Edge::Clamp });
        let inputs = [centred_luma, red, blue, contrast, mean];
        let features = self.graph.add_stage("learned features", Features::DEFAULT, &inputs, descriptor.with_edge(edge));
        (features, contrast)
    }
}

/// With these edge modes, a blur preserves the ramp that a bias in the slopes integrates to.
fn extend_unless_wrapped(edge: [Edge; 2]) -> [Edge; 2] {
    edge.map(|edge| if edge == Edge::Wrap { edge } else { Edge::Extend })
}
