//! Builds the normal map from the heights.

use super::store::replace_extend_with_clamp;
use super::{Builder, OutputMap};
use crate::graph::PlaneId;
use crate::settings::{Map, Statistics};
use crate::stages::clamp_to_unit_disk::ClampToUnitDisk;
use crate::stages::encode::Encode;
use crate::stages::fixed::FULL_SCALE;
use crate::stages::gradient::Gradient;
use crate::stages::gradient_to_normal::GradientToNormal;
use crate::stages::ground_normal::GroundNormal;
use crate::stages::normalise::Normalise;
use crate::stages::swizzle::Swizzle;
use crate::stages::tilt::Tilt;
use crate::types::{Component, Depth, Format, Green, Result, Size, Texel};

impl Builder<'_> {
    pub(super) fn build_normal_map(&mut self) -> Result<OutputMap> {
        let storage = self.settings.storage;
        let format = self.select_format(Map::Normal)?;
        let (depth, size) = (Depth::from_format(format), storage.compute_stored_size(format, self.resolved.size));
        let components = self.list_components(format);
        let has_component = |component| components.contains(&component);

        // These planes are added first, so that they are complete before the normals' kernel, which can then pack them.
        let heights = has_component(Component::Height).then(|| {
            let heights = self.build_packed_heights();
            let filled = self.fill_height_holes(heights);
            self.build_grey_codes("packed height", filled, heights.range, size, depth)
        });
        let alphas = has_component(Component::Alpha).then(|| {
            let alpha = self.build_alpha_plane();
            self.build_grey_codes("packed alpha", alpha, [0, FULL_SCALE], size, depth)
        });
        let normals = self.build_normal_codes(size, format, has_component(Component::Z));

        let mut levels = Vec::new();
        for (level, mut codes) in normals.into_iter().enumerate() {
            let mut current_layout: &[_] = &[Component::X, Component::Y, Component::Z];
            if has_component(Component::X) && has_component(Component::Y) && !has_component(Component::Z) {
                let label = format!("clamp to unit disk {level}");
                codes = self.graph.map_plane(&label, ClampToUnitDisk::new(depth), &[codes], Texel::codes(2, depth));
                current_layout = &current_layout[..2];
            }
            if components != current_layout {
                let [height, alpha] = [&heights, &alphas].map(|grey| grey.as_ref().map_or(codes, |grey| grey[level]));
                let (stage, texel) = (Swizzle::new(&components, depth), Texel::codes(components.len(), depth));
                codes = self.graph.map_plane(&format!("swizzle {level}"), stage, &[codes, height, alpha], texel);
            }
            levels.push(codes);
        }
        self.build_output(Map::Normal, &levels, format)
    }

    /// The component stored in each channel of `format`.
    fn list_components(&self, format: Format) -> Vec<Component> {
        let is_two_channel = matches!(format, Format::Blocks(format) if format.channel_count() == 2);
        let max_channel_count = if is_two_channel { 2 } else { 4 };
        let is_opaque = self.resolved.find_alpha_channel().is_none();
        let resolve_alpha =
            |&component| if component == Component::Alpha && is_opaque { Component::One } else { component };
        self.resolved.swizzle.components().iter().take(max_channel_count).map(resolve_alpha).collect()
    }

    /// The factors that convert x and y from green up (OpenGL) to the output's convention.
    pub(super) fn get_output_signs(&self) -> [i32; 2] {
        [self.settings.flip_x, self.settings.green == Green::Down].map(|is_negated| if is_negated { -1 } else { 1 })
    }

    /// The codes of x, y and z at each level.
    fn build_normal_codes(&mut self, size: Size, format: Format, stores_z: bool) -> Vec<PlaneId> {
        if self.is_narrow() {
            return self.build_narrow_codes(size);
        }
        let depth = Depth::from_format(format);
        let (signs, texel) = (self.get_output_signs(), Texel::codes(3, depth));
        let heights =
            (self.resolved.input.encoding().is_none() || self.reshapes_normals()).then(|| self.build_height_plane());
        let is_blended = self.settings.shaping.blend.is_some();
        let normals = self.build_animated_normals();
        let lossless = self.build_lossless_normals(format, stores_z);
        let weighted = self.exclude_padding(normals);
        let levels = self.build_levels_after_split_planes("normal", weighted, size).into_iter().enumerate();
        self.split_planes.extend(lossless);
        let encoded = levels.map(|(level, mut vectors)| {
            let is_mean = vectors != weighted;
            if is_mean {
                vectors = self.graph.map_plane(
                    &format!("normalise {level}"),
                    Normalise::UNSCALED,
                    &[vectors],
                    Texel::words(3),
                );
            } else {
                vectors = lossless.unwrap_or(normals);
            }
            let is_noisy = is_mean || is_blended || heights.is_some_and(|heights| heights.has_rounding_noise);
            let stage = Encode::new(depth, signs, is_noisy);
            self.graph.map_plane(&format!("encode {level}"), stage, &[vectors], texel)
        });
        encoded.collect()
    }

    /// The unquantised normals at full size, green up. Holes are flat.
    pub(super) fn build_unit_normals(&mut self) -> PlaneId {
        if let Some(converted) = self.build_converted_normals() {
            let padding = self.build_padding_plane();
            return self.add_blend(converted, Some(padding));
        }
        let (heights, normals) = (self.build_height_plane(), self.build_slope_normals(""));
        self.add_blend(normals, heights.has_holes.then_some(heights.plane))
    }

    /// The unit normals of the heights. Each label `prefix` creates separate planes.
    fn build_slope_normals(&mut self, prefix: &str) -> PlaneId {
        let heights = self.build_height_plane();
        let gradient = Gradient::new(self.settings.kernel, heights.has_holes);
        let descriptor = replace_extend_with_clamp(self.get_descriptor(heights.plane)).with_texel(Texel::words(2));
        let mut differences =
            self.graph.add_stage(&format!("{prefix}gradient"), gradient, &[heights.plane], descriptor);
        if let Some(plane) = heights.plane_for_y {
            let y_differences =
                self.graph.add_stage(&format!("{prefix}gradient for y"), gradient, &[plane], descriptor);
            // A swizzle takes y from its first input, and the height from the first channel of its second.
            let stage = Swizzle::new(&[Component::Height, Component::Y], Depth::Eight);
            let inputs = [y_differences, differences, y_differences];
            differences = self.graph.map_plane(&format!("{prefix}merge gradients"), stage, &inputs, descriptor.texel);
        }
        let (shapes, texel) = (self.build_shape_plane(), Texel::words(3));
        let relief = shapes.map_or(heights.relief, |(_, unit)| heights.relief.map(|relief| relief / unit));
        let to_normal = GradientToNormal::new(relief, gradient.compute_gain());
        let normals = self.graph.map_plane(&format!("{prefix}gradient to normal"), to_normal, &[differences], texel);
        let Some((shapes, _)) = shapes else { return normals };
        let vectors =
            self.graph.map_plane(&format!("{prefix}ground normal"), GroundNormal::DEFAULT, &[normals, shapes], texel);
        self.graph.map_plane(&format!("{prefix}ground normalise"), Normalise::UNSCALED, &[vectors], texel)
    }

    /// A plane whose holes are those of the normals, if analysis found any.
    pub(super) fn build_hole_plane(&mut self) -> Option<PlaneId> {
        if self.resolved.input.encoding().is_some() {
            return self.resolved.has_padding.then(|| self.build_padding_plane());
        }
        self.resolved.has_holes.then(|| self.build_height_plane().plane)
    }

    pub(super) fn build_tilt_plane(&mut self) -> PlaneId {
        // Sampled rows get separate planes, because a second consumer would prevent fusion of the map's own steps.
        let prefix = if self.settings.statistics == Statistics::Sampled { "tilt " } else { "" };
        let is_height_image = self.resolved.input.encoding().is_none();
        let normals = if self.is_narrow() {
            let narrow = self.build_narrow_normals(prefix, self.get_output_signs());
            self.graph.map_plane("tilt normalise", Normalise::UNSCALED, &[narrow], Texel::words(3))
        } else if is_height_image && self.settings.shaping.blend.is_none() {
            self.build_slope_normals(prefix)
        } else {
            self.build_unit_normals()
        };
        // Without holes, `normals` is a placeholder: a unit vector's x never equals `HOLE`.
        let hole_plane =
            if is_height_image { self.build_hole_plane().unwrap_or(normals) } else { self.build_padding_plane() };
        let stage = Tilt::new(self.resolved.size, self.settings.statistics);
        let descriptor =
            self.get_descriptor(normals).with_size(stage.compute_output_size()).with_texel(Texel::words(4));
        self.graph.add_stage("tilt", stage, &[normals, hole_plane], descriptor)
    }
}
