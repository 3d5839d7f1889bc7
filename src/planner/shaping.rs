//! The steps that shape the heights: de-terracing, the detail equaliser, the bevel and the height layer.

use super::Builder;
use super::heights::Heights;
use crate::graph::{Origin, PlaneId};
use crate::settings::{Channel, Detail, HeightLayer, HeightSource, Resolved, Settings, Step};
use crate::stages::bevel::Bevel;
use crate::stages::column_distance::ColumnDistance;
use crate::stages::deterrace::Deterrace;
use crate::stages::deterrace::Predictor::{self, Cubic, Linear};
use crate::stages::fixed::FULL_SCALE;
use crate::stages::sum_weighted::SumWeighted;
use crate::types::{Edge, Texel, X, Y};

/// The predictor of each de-terracing iteration. Increasing strides remove progressively wider terraces. The decreasing
/// strides that follow remove the seams where a wide filter stopped near a discontinuity.
const DETERRACE_PREDICTORS: [Predictor; 6] = [Cubic(4), Cubic(8), Cubic(16), Cubic(4), Linear(2), Linear(1)];
/// The label, and the ratio of image width to sigma, of each blur that separates two bands of the equaliser.
const CROSSOVERS: [(&str, f64); 2] = [("detail medium", 256.0), ("detail large", 32.0)];

/// The label of the plane that holds the image of the height layer.
pub(super) const HEIGHT_LAYER_LABEL: &str = "height layer";

/// A plane of heights whose scale is in pixels, and so does not depend on the strength.
struct Addend {
    plane: PlaneId,
    /// The level at which its height is `relief`, in units of [`FULL_SCALE`].
    max_level: f64,
    /// In pixels.
    relief: f64,
    /// The height that adds nothing, as a fraction of `relief`.
    zero: f64,
    /// The lowest and the highest height, as fractions of `relief`.
    bounds: [f64; 2],
}

impl Resolved {
    /// The heights of the lowest and the highest code of an integer height map, or `None` if the shaping in `settings`
    /// does not change them. They are in source units, where white is 1, and include [`Settings::datum`].
    pub fn compute_shaped_range(&self, settings: &Settings) -> Option<[f64; 2]> {
        if self.stretches_heights() {
            return None;
        }
        let settings = &*settings.fit_style(self);
        let shaping = &settings.shaping;
        let is_stretched = shaping.levels.is_some() && self.range.is_some();
        if !is_stretched
            && self.lower_color.is_none()
            && shaping.detail.is_none()
            && shaping.height_layer.is_none()
            && shaping.get_active_bevel(self).is_none()
        {
            return None;
        }
        let Heights { origin, source_span, range, .. } =
            Builder::new(settings, self, Origin::Source).build_height_plane();
        Some(range.map(|level| origin + source_span * f64::from(level) / f64::from(FULL_SCALE)))
    }
}

impl Builder<'_> {
    /// Whether any shaping step modifies the heights.
    pub(super) fn is_height_shaped(&self) -> bool {
        let shaping = &self.settings.shaping;
        let is_corrected = shaping.levels.is_some() || self.resolved.lower_color.is_some() || shaping.seamless;
        is_corrected
            || self.resolved.is_shape_learned
            || shaping.deterrace.is_some()
            || shaping.detail.is_some()
            || shaping.height_layer.is_some()
            || shaping.get_active_bevel(self.resolved).is_some()
    }

    pub(super) fn add_deterrace(&mut self, heights: Heights) -> Heights {
        let Some(step) = self.settings.shaping.deterrace else { return heights };
        let [low, high] = self.resolved.extent.map(f64::from);
        let encoding = self.settings.channel.get_elevation_encoding();
        let stored_span =
            self.resolved.layout.sample.max_code().filter(|_| encoding.is_none()).map_or(high - low, f64::from);
        let step = match step {
            Step::OneCode => encoding.map_or(1.0, |encoding| 1.0 / encoding.codes_per_metre),
            Step::Stored(step) => step,
        };
        let mut plane = heights.plane;
        for (iteration, predictor) in DETERRACE_PREDICTORS.into_iter().enumerate() {
            for (axis_name, axis) in [("y", Y), ("x", X)] {
                let stage = Deterrace::new(axis, predictor, step / stored_span);
                let label = format!("deterrace {iteration} {axis_name}");
                plane = self.graph.map_plane(&label, stage, &[plane, heights.plane], Texel::words(1));
            }
        }
        Heights { plane, has_rounding_noise: true, ..heights }
    }

    pub(super) fn add_equaliser(&mut self, heights: Heights) -> Heights {
        let Some(Detail { fine, medium, large }) = self.settings.shaping.detail else { return heights };
        let width = f64::from(self.resolved.surface_width);
        let [medium_blur, large_blur] =
            CROSSOVERS.map(|(label, ratio)| self.add_height_blur(label, heights, width / ratio));

        // In units of the input's `FULL_SCALE`, the sum spans `min_sum..=min_sum + span`, which maps to 0..=1.
        let gains = [fine, medium - fine, large - medium];
        let min_sum: f64 = gains.iter().map(|gain| gain.min(0.0)).sum();
        let span = gains.iter().map(|gain| gain.abs()).sum::<f64>().max(1.0);
        let stage = SumWeighted::new(gains.map(|gain| gain / span), -min_sum / span);
        let plane = self.graph.map_plane("detail", stage, &[heights.plane, medium_blur, large_blur], Texel::words(1));

        // The range follows the large band. It never shrinks, because the finer bands oscillate around that one.
        let [bottom, top] = heights.range.map(f64::from);
        let extent = (top - bottom) * large.max(1.0);
        let bottom = (large * bottom.midpoint(top) - extent / 2.0 - min_sum * f64::from(FULL_SCALE)).max(0.0);
        Heights {
            plane,
            has_rounding_noise: true,
            relief: heights.relief.map(|relief| relief * span),
            source_span: heights.source_span * span,
            origin: large * heights.origin + min_sum * heights.source_span,
            range: [bottom, bottom + extent].map(|level| libm::round(level / span) as i32),
            ..heights
        }
    }

    pub(super) fn add_bevel(&mut self, heights: Heights) -> Heights {
        let Some(radius) = self.settings.shaping.get_active_bevel(self.resolved) else { return heights };
        let radius = self.to_pixels(radius);
        let (bevel, bevel_height) = self.build_bevel_plane(heights, radius);
        let addend = Addend { plane: bevel, max_level: bevel_height, relief: radius, zero: 0.0, bounds: [0.0, 1.0] };
        self.add_relief("bevel sum", heights, addend)
    }

    pub(super) fn add_height_layer(&mut self, heights: Heights) -> Heights {
        let Some(layer) = &self.settings.shaping.height_layer else { return heights };
        let (layout, edge) = (layer.image().layout(), self.get_descriptor(heights.plane).edge);
        let image = self.graph.add_image(HEIGHT_LAYER_LABEL, layer.image(), edge);
        let stage = HeightSource::from_channel(layout.channels, Channel::Red).create_stage(layout.sample, [0.0, 1.0]);
        let descriptor = self.get_descriptor(image).with_texel(Texel::words(1));
        let plane = self.graph.insert_plane("height layer levels", descriptor, Origin::Stage(stage, vec![image]));
        let normalize_code = |code: u16| f64::from(code) / f64::from(u16::MAX);
        let addend = Addend {
            plane,
            max_level: 1.0,
            relief: f64::from(u16::MAX / HeightLayer::CODES_PER_PIXEL),
            zero: normalize_code(HeightLayer::ZERO_CODE),
            bounds: layer.code_bounds.map(normalize_code),
        };
        self.add_relief("height layer sum", heights, addend)
    }

    /// Divides [`FULL_SCALE`] between `heights` and `addend`, in proportion to their relief in pixels.
    fn add_relief(&mut self, label: &str, heights: Heights, addend: Addend) -> Heights {
        let relief = heights.relief.map(|relief| relief + addend.relief);
        let weights = relief.map(|relief| if addend.relief > 0.0 { addend.relief / relief } else { 0.0 });
        let mut add_sum = |label: &str, base_plane, weight: f64| {
            let stage = SumWeighted::new([1.0 - weight, weight / addend.max_level, 0.0], 0.0);
            self.graph.map_plane(label, stage, &[base_plane, addend.plane, addend.plane], Texel::words(1))
        };
        let plane = add_sum(label, heights.plane, weights[X]);
        let plane_for_y = (heights.relief[X] != heights.relief[Y])
            .then(|| add_sum(&format!("{label} for y"), heights.plane_for_y.unwrap_or(heights.plane), weights[Y]));

        let weight = weights[X];
        let range = [0, 1].map(|end| {
            let level = f64::from(heights.range[end]) * (1.0 - weight);
            libm::round(level + weight * addend.bounds[end] * f64::from(FULL_SCALE)) as i32
        });
        // At strength 0, pixels cannot be converted to source units, so the addend keeps the scale of the heights.
        let source_span = if weight < 1.0 { heights.source_span / (1.0 - weight) } else { heights.source_span };
        let origin = heights.origin - weight * addend.zero * source_span;
        Heights { plane, plane_for_y, has_rounding_noise: true, relief, source_span, origin, range, ..heights }
    }

    /// Returns the bevel's plane, and its maximum height in units of [`FULL_SCALE`].
    fn build_bevel_plane(&mut self, heights: Heights, radius: f64) -> (PlaneId, f64) {
        let descriptor = self.get_descriptor(heights.plane);
        // Only `wrap` can bring a hole nearer than those inside the plane. `clamp` is the cheapest other mode.
        let search_descriptor =
            descriptor.with_edge(descriptor.edge.map(|edge| if edge == Edge::Wrap { edge } else { Edge::Clamp }));
        let mut plane = heights.plane;
        let labels = ["bevel column distance 1", "bevel column distance 2"];
        for (label, stage) in labels.into_iter().zip(ColumnDistance::create_passes(radius)) {
            plane = self.graph.add_stage(label, stage, &[plane], search_descriptor);
        }
        let stage = Bevel::new(radius, self.settings.shaping.bevel_border.then_some(descriptor.size));
        plane = self.graph.add_stage("bevel", stage, &[plane], descriptor);
        let sigma = self.to_pixels(self.settings.shaping.bevel_blur);
        (self.add_height_blur("bevel blur", Heights { plane, ..heights }, sigma), stage.compute_max_height())
    }
}
