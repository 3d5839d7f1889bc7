//! Builds the height and alpha planes of a height image.

use super::Builder;
use crate::graph::{Origin, PlaneId};
use crate::settings::{Channel, HeightSource, ShapeGrid, get_normalized_extent};
use crate::stages::apply_coverage::ApplyCoverage;
use crate::stages::fixed::FULL_SCALE;
use crate::stages::premultiply_mask::PremultiplyMask;
use crate::stages::resample::Resample;
use crate::types::{Component, Depth, Edge, Texel};

/// The final height plane, from which every map is derived, and its scale.
#[derive(Debug, Clone, Copy)]
pub(super) struct Heights {
    pub plane: PlaneId,
    /// A separate plane for slopes along y. It is needed for a bevel to keep its shape when the strengths of the axes
    /// differ.
    pub plane_for_y: Option<PlaneId>,
    /// Whether any texel may be a hole.
    pub has_holes: bool,
    /// Whether a stage has rounded the heights, so that a flat area may vary by a level or two.
    pub has_rounding_noise: bool,
    /// The height of [`FULL_SCALE`] in pixels, for slopes along x and along y.
    pub relief: [f64; 2],
    /// The height of [`FULL_SCALE`] in source units, where white is 1.
    pub source_span: f64,
    /// The height of level 0 in source units.
    pub origin: f64,
    /// The levels that map to the lowest and the highest code of an integer height map.
    pub range: [i32; 2],
}

impl Builder<'_> {
    /// Reads the heights, and applies the blur and every shaping step. Those of a normal map are solved from its slopes,
    /// unless it has a height channel.
    pub(super) fn build_height_plane(&mut self) -> Heights {
        let mut heights = if self.resolved.is_shape_learned {
            self.predict_heights()
        } else if self.resolved.solves_heights() {
            self.solve_heights()
        } else {
            let heights = self.read_heights();
            self.add_deterrace(heights)
        };
        heights = self.add_levels(heights);
        heights = self.add_lowered_color(heights);
        heights = self.add_seam_removal(heights);
        let blurred = self.add_height_blur("blur", heights, self.to_pixels(self.settings.blur));
        heights.has_rounding_noise |= blurred != heights.plane;
        heights.plane = blurred;
        let equalised = self.add_equaliser(heights);
        let bevelled = self.add_bevel(equalised);
        self.add_height_layer(bevelled)
    }

    /// The heights for the `h` of a swizzle. A data channel of a normal map is copied, even if it is not a height.
    pub(super) fn build_packed_heights(&mut self) -> Heights {
        if self.resolved.solves_heights() && self.resolved.find_channel(Component::Height).is_some() {
            return self.read_heights();
        }
        self.build_stretched_heights()
    }

    fn read_heights(&mut self) -> Heights {
        self.read_heights_from(self.resolved.get_height_source(self.settings))
    }

    pub(super) fn read_heights_from(&mut self, source: HeightSource) -> Heights {
        let resolved = self.resolved;
        let mut plane = self.read_channel("height", source, resolved.extent);
        if resolved.has_gaps {
            let coverage =
                self.graph.add_source("coverage", self.get_descriptor(plane).with_texel(Texel::codes(1, Depth::Eight)));
            plane =
                self.graph.map_plane("apply coverage", ApplyCoverage::default(), &[plane, coverage], Texel::words(1));
        }
        let [low, high] = resolved.extent.map(f64::from);
        let to_level = |height: f64| libm::round((height - low) / (high - low) * f64::from(FULL_SCALE)) as i32;
        let bounds = resolved.range.unwrap_or([low, high]);
        let [bottom, top] = bounds.map(to_level);
        Heights {
            plane,
            plane_for_y: None,
            has_holes: resolved.has_holes,
            has_rounding_noise: false,
            relief: resolved.strength.map(|strength| strength * (high - low)),
            source_span: high - low,
            // Inversion reflects the heights about the midpoint of the range.
            origin: self.settings.datum + if self.settings.invert { bounds[0] + bounds[1] - high } else { low },
            range: if self.settings.invert { [FULL_SCALE - top, FULL_SCALE - bottom] } else { [bottom, top] },
        }
    }

    /// Extracts one level from each source texel. For float and signed samples, `extent` maps to 0..=[`FULL_SCALE`].
    pub(super) fn read_channel(&mut self, label: &str, source: HeightSource, extent: [f32; 2]) -> PlaneId {
        let stage = source.create_stage(self.resolved.layout.sample, extent);
        let descriptor = self.get_descriptor(self.source).with_texel(Texel::words(1));
        self.graph.insert_plane(label, descriptor, Origin::Stage(stage, vec![self.source]))
    }

    /// The ground shape of each texel and [`ShapeGrid::unit`], if the shapes vary. The cells of an atlas share one plan,
    /// and so one shape.
    pub(super) fn build_shape_plane(&mut self) -> Option<(PlaneId, f64)> {
        let terrain = self.settings.terrain.as_ref().filter(|_| self.settings.cells.is_none())?;
        let ShapeGrid { image, unit } = terrain.shape_grid.as_ref()?;
        let grid = self.graph.add_image("shape grid", image, [Edge::Extend; 2]);
        let stage = Resample::new(image.size(), self.resolved.size, 3);
        let descriptor = self.get_descriptor(self.source).with_texel(Texel::words(3)).with_edge([Edge::Clamp; 2]);
        Some((self.graph.add_stage("texel shape", stage, &[grid], descriptor), *unit))
    }

    /// The source's alpha, from 0 to [`FULL_SCALE`]. It is 0 on the color key.
    pub(super) fn build_alpha_plane(&mut self) -> PlaneId {
        let layout = self.resolved.layout;
        let channel = self.resolved.find_alpha_channel().unwrap_or(Channel::Alpha);
        let color_key = self.resolved.color_key;
        // A missing alpha channel reads as 0, so its inverse is opaque.
        let invert = color_key.is_some() && !layout.channels.has_alpha();
        let source = HeightSource { invert, color_key, ..HeightSource::from_channel(layout.channels, channel) };
        let alpha = self.read_channel("alpha", source, get_normalized_extent(layout.sample));
        if color_key.is_some() { self.fill_holes("keyed alpha", alpha) } else { alpha }
    }

    /// The heights with holes replaced by 0, for stages that do not handle holes.
    pub(super) fn fill_height_holes(&mut self, heights: Heights) -> PlaneId {
        let label = if self.graph[heights.plane].label == "stretch" { "filled solved height" } else { "filled height" };
        if heights.has_holes { self.fill_holes(label, heights.plane) } else { heights.plane }
    }

    /// Replaces the holes of a single-channel plane with 0.
    pub(super) fn fill_holes(&mut self, label: &str, plane: PlaneId) -> PlaneId {
        self.graph.map_plane(label, PremultiplyMask::for_values([0; 2]), &[plane], Texel::words(1))
    }
}
