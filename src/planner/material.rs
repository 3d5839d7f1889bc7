//! The grey maps of the surface: height, cavity, ambient occlusion, curvature and roughness.

use super::heights::Heights;
use super::store::replace_extend_with_clamp;
use super::{Builder, OutputMap};
use crate::graph::PlaneId;
use crate::settings::{Channel, Length, Map, RoughnessBase};
use crate::stages::Stage;
use crate::stages::cavity::Cavity;
use crate::stages::curvature::Curvature;
use crate::stages::fixed::FULL_SCALE;
use crate::stages::normal_deviation::NormalDeviation;
use crate::stages::quantise::Quantise;
use crate::stages::to_float::ToFloat;
use crate::stages::toksvig::Toksvig;
use crate::types::{Depth, Format, Layout, Result, SampleType, Size, Texel, X, Y};

const FULL_RANGE: [i32; 2] = [0, FULL_SCALE];

impl Builder<'_> {
    /// Builds a greyscale map that is computed from the surface.
    pub(super) fn build_grey_map(&mut self, map: Map) -> Result<OutputMap> {
        let format = self.select_format(map)?;
        if matches!(format, Format::Plain(Layout { sample: SampleType::F32, .. })) {
            let heights = self.build_stretched_heights();
            return self.build_float_height_map(heights, format);
        }
        if map == Map::Height
            && let heights = self.build_stretched_heights()
            && self.is_resized_around_no_data(heights)
        {
            return self.build_no_data_height_map(heights, format);
        }
        let size = self.settings.storage.compute_stored_size(format, self.resolved.size);
        let codes = self.build_map_codes("", map, size, Depth::from_format(format));
        self.build_output(map, &codes, format)
    }

    /// The codes of each level of a greyscale map that is computed from the surface. Each label `prefix` creates
    /// separate levels from the same full-size planes, because outputs may differ in `size` and `depth`.
    pub(super) fn build_map_codes(&mut self, prefix: &str, map: Map, size: Size, depth: Depth) -> Vec<PlaneId> {
        let (plane, range) = match map {
            Map::Height => self.build_height_levels(),
            Map::Cavity => (self.build_cavity_plane(), FULL_RANGE),
            Map::Occlusion => (self.build_occlusion_plane(), FULL_RANGE),
            Map::Curvature => (self.build_curvature_plane(), FULL_RANGE),
            Map::Roughness => return self.build_roughness_codes(prefix, size, depth),
            _ => unreachable!("`Settings::check` admits only greyscale maps as channels, got {map}"),
        };
        self.build_grey_codes(&format!("{prefix}{map} map"), plane, range, size, depth)
    }

    /// The heights without holes, and the levels that map to the lowest and the highest code.
    fn build_height_levels(&mut self) -> (PlaneId, [i32; 2]) {
        let heights = self.build_stretched_heights();
        (self.fill_height_holes(heights), heights.range)
    }

    fn build_cavity_plane(&mut self) -> PlaneId {
        let (heights, settings) = (self.build_stretched_heights(), self.settings.cavity);
        let blurred = self.add_height_blur("cavity blur", heights, self.to_pixels(settings.radius));
        let stage = Cavity::new(self.resolved.compute_cavity_gain(self.settings) * heights.source_span);
        self.add_grey_plane("cavity", stage, &[blurred, heights.plane])
    }

    fn build_curvature_plane(&mut self) -> PlaneId {
        let settings = self.settings.curvature;
        let components = [(X, "curvature x"), (Y, "curvature y")]
            .map(|(axis, label)| self.build_mean_deviation(label, "curvature mask", axis, settings.radius));
        self.add_grey_plane("curvature", Curvature::new(settings.gain), &components)
    }

    /// Mipmaps the mean normal and the base roughness, then applies Toksvig's formula to each level. Holes are flat.
    fn build_roughness_codes(&mut self, prefix: &str, size: Size, depth: Depth) -> Vec<PlaneId> {
        if depth == Depth::Eight
            && let Some(codes) = self.build_narrow_roughness_codes(prefix, size)
        {
            return codes;
        }
        let [x, y, z] = [(0, "mean x"), (1, "mean y"), (2, "mean z")].map(|(axis, label)| {
            let mut mean = self.build_mean_deviation(label, "mean mask", axis, self.settings.roughness.radius);
            if self.build_hole_plane().is_some() {
                mean = self.fill_holes(&format!("{label} filled"), mean);
            }
            self.build_levels(&format!("{prefix}{label}"), mean, size)
        });
        let (stage, bases) = match &self.settings.roughness.base {
            RoughnessBase::Uniform(base) => (Toksvig::new(Some(*base)), x.clone()),
            RoughnessBase::Texture(image) => {
                let base = self.build_image_plane("roughness base", image, Channel::Green);
                (
                    Toksvig::new(None),
                    self.build_levels_after_split_planes(&format!("{prefix}roughness base"), base, size),
                )
            }
        };
        let (quantise, texel) = (Quantise::new(FULL_RANGE, depth), Texel::codes(1, depth));
        let build_level = |level: usize| {
            let inputs = [x[level], y[level], z[level], bases[level]];
            let plane = self.add_grey_plane(&format!("{prefix}toksvig {level}"), stage, &inputs);
            self.graph.map_plane(&format!("{prefix}roughness map {level}"), quantise, &[plane], texel)
        };
        (0..bases.len()).map(build_level).collect()
    }

    /// One component of the Gaussian mean normal minus the flat normal. Holes have no weight in the mean, and are
    /// preserved. Components with the same `mask_label` must have the same `radius`.
    fn build_mean_deviation(&mut self, label: &str, mask_label: &str, axis: usize, radius: Length) -> PlaneId {
        let (normals, sigma) = (self.build_unit_normals(), self.to_pixels(radius));
        let hole_plane = self.build_hole_plane();
        // Without holes, `normals` is a placeholder: a unit vector's x never equals `HOLE`.
        let inputs = [normals, hole_plane.unwrap_or(normals)];
        let deviation = self.add_grey_plane(&format!("{label} deviation"), NormalDeviation::new(axis), &inputs);
        match hole_plane {
            Some(_) => self.add_masked_blur(label, mask_label, deviation, sigma),
            None => self.add_blur(label, deviation, sigma),
        }
    }

    fn build_float_height_map(&mut self, heights: Heights, format: Format) -> Result<OutputMap> {
        let stage = ToFloat::new(heights.origin, heights.source_span, self.resolved.layout.sample == SampleType::I16);
        let resized = self.resize_heights(heights);
        let floats = self.add_grey_plane("height map", stage, &[resized]);
        self.build_output(Map::Height, &[floats], format)
    }

    /// Adds a single-channel plane that is not a height, and so cannot use the `extend` edge mode.
    fn add_grey_plane(&mut self, label: &str, stage: impl Stage, inputs: &[PlaneId]) -> PlaneId {
        let descriptor = replace_extend_with_clamp(self.get_descriptor(inputs[0])).with_texel(Texel::words(1));
        self.graph.add_stage(label, stage, inputs, descriptor)
    }
}
