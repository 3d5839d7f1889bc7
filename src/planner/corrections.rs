//! The steps that correct a picture's heights before they are blurred: levels, a lowered color and seam removal.

use super::Builder;
use super::heights::Heights;
use crate::settings::{Channel, ColorRange, HeightSource, Levels};
use crate::stages::fixed::FULL_SCALE;
use crate::stages::lower_matches::LowerMatches;
use crate::stages::match_color::MatchColor;
use crate::stages::remap_levels::RemapLevels;
use crate::stages::remove_seam::{BAND_COUNT, RemoveSeam};
use crate::stages::seam_step::SeamStep;
use crate::stages::sum_weighted::SumWeighted;
use crate::types::{Edge, Texel, X, Y};

/// The ratio of image width to the sigma of a lowered color's soft edge.
const SOFT_EDGE_RATIO: f64 = 512.0;
/// The ratio of a side to the distance over which the coarsest band of its seam fades out.
const SEAM_RADIUS_RATIO: f64 = 4.0;
/// The ratio of a band's radius to the sigma that separates it from the next coarser band.
const BAND_RADIUS_RATIO: f64 = 3.0;

impl Builder<'_> {
    pub(super) fn add_levels(&mut self, mut heights: Heights) -> Heights {
        let (resolved, levels) = (self.resolved, self.settings.shaping.levels);
        // Both steps refer to black and white, which a learned surface has only once it is stretched.
        if resolved.is_shape_learned && (levels.is_some() || resolved.lower_color.is_some()) {
            heights =
                Heights { relief: self.compute_enlarged_strength(), ..self.add_stretch("learned stretch", heights).0 };
        }
        let Some(bounds) = self.compute_level_bounds(heights) else { return heights };
        let plane = self.graph.map_plane("levels", RemapLevels::new(bounds), &[heights.plane], Texel::words(1));
        // The result spans 0 to 1, except that a terrain keeps its units and range.
        let [bottom, top] = heights.range.map(|level| heights.source_span * f64::from(level) / f64::from(FULL_SCALE));
        let is_terrain = self.settings.terrain.is_some() && bottom < top;
        let (origin, source_span) = if is_terrain { (heights.origin + bottom, top - bottom) } else { (0.0, 1.0) };
        let relief = heights.relief.map(|relief| relief * source_span / heights.source_span);
        Heights { plane, relief, source_span, origin, range: [0, FULL_SCALE], ..heights }
    }

    /// The heights that become black and white, in units of [`FULL_SCALE`]. `None`: the heights are not stretched.
    fn compute_level_bounds(&self, heights: Heights) -> Option<[f64; 2]> {
        let (settings, resolved) = (self.settings, self.resolved);
        let is_picture = resolved.input.encoding().is_none() && !resolved.is_shape_learned;
        let max_code = resolved.layout.sample.max_code().filter(|_| resolved.range.is_none());
        let [low, high] = match settings.shaping.levels? {
            Levels::Auto { max_gain } => {
                let [low, high] =
                    resolved.percentiles.filter(|[low, high]| low < high && !resolved.is_shape_learned)?;
                // Heights in their own units have no white that could bound the gain.
                let margin = if max_code.is_some() { (1.0 / max_gain - (high - low)).max(0.0) / 2.0 } else { 0.0 };
                [low - margin, high + margin]
            }
            Levels::Range(bounds) => match max_code {
                Some(max_code) if bounds[1] > 1.0 => bounds.map(|code| code / f64::from(max_code)),
                _ => bounds.map(|height| height - settings.datum),
            },
        };
        let origin = if is_picture { resolved.extent[0].into() } else { heights.origin };
        let [low, high] = [low, high].map(|height| (height - origin) / heights.source_span);
        Some(if settings.invert { [1.0 - high, 1.0 - low] } else { [low, high] })
    }

    pub(super) fn add_lowered_color(&mut self, heights: Heights) -> Heights {
        let Some(ColorRange { color, tolerance: Some(tolerance) }) = self.resolved.lower_color else { return heights };
        let channels = [("red", Channel::Red), ("green", Channel::Green), ("blue", Channel::Blue)];
        let [red, green, blue] = channels.map(|(name, channel)| {
            let source = HeightSource::from_channel(self.resolved.layout.channels, channel);
            self.read_channel(&format!("source {name}"), source, [0.0, 1.0])
        });
        let (stage, texel) = (MatchColor::new(color, tolerance), Texel::words(1));
        let matches = self.graph.map_plane("match color", stage, &[red, green, blue, heights.plane], texel);
        let blurred = self.add_blur("match blur", matches, f64::from(self.resolved.surface_width) / SOFT_EDGE_RATIO);
        let stage = LowerMatches::new(blurred != matches);
        let plane = self.graph.map_plane("lower color", stage, &[heights.plane, matches, blurred], texel);
        Heights { plane, range: [0, FULL_SCALE], ..widen_scale(heights, LowerMatches::DEPTH, 0.0) }
    }

    pub(super) fn add_seam_removal(&mut self, heights: Heights) -> Heights {
        let descriptor = self.get_descriptor(heights.plane);
        let has_seam = |axis: usize| self.resolved.has_seams[axis] && descriptor.edge[axis] == Edge::Wrap;
        let axes: Vec<_> = [("x", X), ("y", Y)].into_iter().filter(|&(_, axis)| has_seam(axis)).collect();
        if !self.settings.shaping.seamless || self.resolved.has_seams == [false; 2] {
            return heights;
        }
        // A correction can exceed the range of the heights by half of it.
        let stage = SumWeighted::new([0.5, 0.0, 0.0], 0.25);
        let mut plane = self.graph.map_plane("seam headroom", stage, &[heights.plane; 3], descriptor.texel);
        for (axis_name, axis) in axes {
            let mut sides = descriptor.size.sides();
            let max_radius = f64::from(std::mem::replace(&mut sides[axis], 1)) / SEAM_RADIUS_RATIO;
            // A geometric sequence, from a sigma of 1 texel on.
            let min_radius = BAND_RADIUS_RATIO.min(max_radius);
            let radii: [f64; BAND_COUNT] = std::array::from_fn(|band| {
                min_radius * libm::pow(max_radius / min_radius, band as f64 / (BAND_COUNT - 1) as f64)
            });
            let (label, step_descriptor) = (format!("seam step {axis_name}"), descriptor.with_size(sides.into()));
            let step = self.graph.add_stage(&label, SeamStep::new(axis), &[plane], step_descriptor);
            // Otherwise every tile would read both borders of the source.
            self.graph.materialize_plane(step);
            let mut inputs = vec![plane, step];
            for (band, radius) in radii[..BAND_COUNT - 1].iter().enumerate() {
                inputs.push(self.add_blur(&format!("{label} band {band}"), step, radius / BAND_RADIUS_RATIO));
            }
            let stage = RemoveSeam::new(axis, descriptor.side(axis), radii);
            plane = self.graph.add_stage(&format!("remove seam {axis_name}"), stage, &inputs, descriptor);
        }
        Heights { plane, ..widen_scale(heights, 0.5, 0.5) }
    }
}

/// The scale of a plane whose levels also cover `below` and `above` times the span of `heights` on each side.
fn widen_scale(heights: Heights, below: f64, above: f64) -> Heights {
    let span = below + 1.0 + above;
    Heights {
        has_rounding_noise: true,
        relief: heights.relief.map(|relief| relief * span),
        source_span: heights.source_span * span,
        origin: heights.origin - below * heights.source_span,
        range: heights.range.map(|level| libm::round((f64::from(level) + below * f64::from(FULL_SCALE)) / span) as i32),
        ..heights
    }
}
