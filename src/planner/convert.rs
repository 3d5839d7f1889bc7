//! Decodes an input normal map to vectors.

use super::Builder;
use super::store::replace_extend_with_clamp;
use crate::graph::PlaneId;
use crate::settings::{Alpha, Faults};
use crate::stages::fill_padding::FillPadding;
use crate::stages::find_padding::FindPadding;
use crate::stages::normalise::Normalise;
use crate::stages::repair::Repair;
use crate::stages::unpack::Unpack;
use crate::types::{Component, Format, SampleType, Texel};

impl Builder<'_> {
    /// Whether the input is a normal map whose normals are derived again, from its solved and then shaped heights.
    pub(super) fn reshapes_normals(&self) -> bool {
        self.resolved.solves_heights() && (self.is_height_shaped() || self.to_pixels(self.settings.blur) > 0.0)
    }

    /// The input's unit normals, if it is a normal map that is not reshaped. Its padding is flat.
    pub(super) fn build_converted_normals(&mut self) -> Option<PlaneId> {
        self.resolved.input.encoding().filter(|_| !self.reshapes_normals())?;
        let vectors = self.build_filled_vectors();
        let stage = Normalise::with_slope_scale(self.settings.scale);
        Some(self.graph.map_plane("normalise input", stage, &[vectors], Texel::words(3)))
    }

    /// The input's vectors at their stored length, which encode losslessly. `None` if the input is not a normal map, or
    /// if the settings modify its vectors.
    pub(super) fn build_lossless_normals(&mut self, format: Format, stores_z: bool) -> Option<PlaneId> {
        let encoding = self.resolved.input.encoding().filter(|_| !self.reshapes_normals())?;
        // An engine reconstructs z assuming unit length, so a non-unit vector would change direction.
        let needs_unit_length = encoding.faults.darkened || encoding.faults.not_unit && !stores_z;
        let is_modified = self.settings.renormalize || self.settings.scale != 1.0 || needs_unit_length;
        if is_modified || self.settings.shaping.blend.is_some() || self.settings.animation.is_some() {
            return None;
        }
        // Padding passes through only where the output can store it unchanged. Float padding may be NaN.
        let copies_codes = stores_z
            && encoding.swizzle.contains(Component::Z)
            && Faults { not_unit: false, ..encoding.faults } == Faults::NONE
            && self.resolved.layout.sample != SampleType::F32
            && matches!(format, Format::Plain(_));
        Some(if copies_codes { self.build_stored_vectors() } else { self.build_filled_vectors() })
    }

    /// A plane whose holes are the padding of the input normal map.
    pub(super) fn build_padding_plane(&mut self) -> PlaneId {
        let vectors = self.build_stored_vectors();
        let is_masked = self.resolved.alpha == Alpha::Mask && self.resolved.find_alpha_channel().is_some();
        let alpha = if is_masked { self.build_alpha_plane() } else { vectors };
        self.graph.map_plane("find padding", FindPadding::new(is_masked), &[vectors, alpha], Texel::words(1))
    }

    /// `normals` with zero vectors in the input's padding, as the input of mipmaps and resampling.
    pub(super) fn exclude_padding(&mut self, normals: PlaneId) -> PlaneId {
        if !self.settings.storage.is_filtered() || self.resolved.input.encoding().is_none() {
            return normals;
        }
        let padding = self.build_padding_plane();
        self.add_split_plane(padding);
        self.graph.map_plane("exclude padding", FillPadding::ZERO, &[normals, padding], Texel::words(3))
    }

    /// [`Self::build_stored_vectors`], with flat padding.
    fn build_filled_vectors(&mut self) -> PlaneId {
        let inputs = [self.build_stored_vectors(), self.build_padding_plane()];
        self.graph.map_plane("fill padding", FillPadding::FLAT, &inputs, Texel::words(3))
    }

    /// The vectors of the input normal map, converted to green up and with their faults repaired.
    pub(super) fn build_stored_vectors(&mut self) -> PlaneId {
        let (layout, encoding) =
            (self.resolved.layout, self.resolved.input.encoding().expect("the input is a normal map"));
        let find_channel = |component| encoding.swizzle.find_stored_channel(component, layout.channels);
        let [x, y] = [Component::X, Component::Y]
            .map(|axis| find_channel(axis).expect("the input layout has channels for x and y"));
        let stage = Unpack::new([x, y, find_channel(Component::Z).unwrap_or(y)], layout.sample, encoding.signed);
        let descriptor = replace_extend_with_clamp(self.get_descriptor(self.source)).with_texel(Texel::words(3));
        let unpacked = self.graph.add_stage("unpack", stage, &[self.source], descriptor);
        let stage = Repair::new(encoding, self.resolved.input.orientation, self.settings.invert);
        self.graph.map_plane("repair", stage, &[unpacked], descriptor.texel)
    }
}
