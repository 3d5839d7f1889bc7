//! Plans the normal map and the roughness in 16-bit planes, and decides which jobs qualify.

use std::ops::RangeInclusive;

use super::Builder;
use super::store::replace_extend_with_clamp;
use crate::graph::PlaneId;
use crate::settings::{Roughness, RoughnessBase};
use crate::stages::blur::{Blur, MAX_SIGMA, is_wider_than_blur};
use crate::stages::narrow::blur::NarrowBlur;
use crate::stages::narrow::component::NarrowComponent;
use crate::stages::narrow::encode::NarrowEncode;
use crate::stages::narrow::gradient::NarrowGradient;
use crate::stages::narrow::gradient_to_normal::NarrowGradientToNormal;
use crate::stages::narrow::height::NarrowHeight;
use crate::stages::narrow::level::NarrowLevel;
use crate::stages::narrow::normalise::NarrowNormalise;
use crate::stages::narrow::toksvig::NarrowToksvig;
use crate::stages::narrow::vector::NarrowVector;
use crate::types::{ChannelType, Depth, SampleType, Size, Texel, X, Y};

/// The strengths that the narrow stages support, in pixels. Below the lower bound, z overflows 16 bits. At the upper
/// bound, the rounding error of blurred heights is 0.1 codes RMS.
const STRENGTH_RANGE: RangeInclusive<f64> = 1.0..=32.0;
/// One strength for the narrow stages and one for the 32-bit ones.
#[cfg(gpu)]
pub(crate) const REPRESENTATIVE_STRENGTHS: [f64; 2] = [*STRENGTH_RANGE.end() / 2.0, *STRENGTH_RANGE.end() * 2.0];

const HEIGHT_TEXEL: Texel = Texel { channels: 1, channel_type: ChannelType::Narrow };
const GRADIENT_TEXEL: Texel = Texel { channels: 2, channel_type: ChannelType::Narrow };
const VECTOR_TEXEL: Texel = Texel { channels: 3, channel_type: ChannelType::I16 };

impl Builder<'_> {
    /// Whether the normals use the narrow stages. This determines the split planes, so it must not depend on the size
    /// or the edge modes.
    pub(super) fn is_narrow(&self) -> bool {
        let (settings, resolved) = (self.settings, self.resolved);
        let is_solid_height_image = resolved.input.encoding().is_none() && !resolved.has_holes;
        let is_8_bit = resolved.layout.sample == SampleType::U8 && settings.storage.depth != Some(Depth::Sixteen);
        let is_shaped = self.is_height_shaped() || settings.shaping.blend.is_some() || settings.animation.is_some();
        let is_strength_supported =
            resolved.strength[X] == resolved.strength[Y] && STRENGTH_RANGE.contains(&resolved.strength[X]);
        let has_varying_texels = settings.terrain.as_ref().is_some_and(|terrain| terrain.shape_grid.is_some());
        // An RGB-encoded elevation has a range.
        let is_plain_surface = !is_shaped && !has_varying_texels && resolved.range.is_none();
        is_solid_height_image && is_8_bit && is_plain_surface && is_strength_supported
    }

    /// The 8-bit codes of x, y and z at each level.
    pub(super) fn build_narrow_codes(&mut self, size: Size) -> Vec<PlaneId> {
        let normals = self.build_narrow_normals("", self.get_output_signs());
        let levels = self.build_levels("narrow normal", normals, size).into_iter().enumerate();
        let encoded = levels.map(|(level, mut vectors)| {
            let is_mean = vectors != normals;
            if is_mean {
                let label = format!("narrow normalise {level}");
                vectors = self.graph.map_plane(&label, NarrowNormalise::DEFAULT, &[vectors], VECTOR_TEXEL);
            }
            let label = format!("narrow encode {level}");
            self.graph.map_plane(&label, NarrowEncode::new(is_mean), &[vectors], Texel::codes(3, Depth::Eight))
        });
        encoded.collect()
    }

    /// The 8-bit codes of the roughness at each level, if the narrow stages are precise enough for its settings.
    pub(super) fn build_narrow_roughness_codes(&mut self, prefix: &str, size: Size) -> Option<Vec<PlaneId>> {
        let Roughness { radius, base: RoughnessBase::Uniform(base) } = self.settings.roughness else { return None };
        let sigma = self.to_pixels(radius);
        if !self.is_narrow() || base < NarrowToksvig::MIN_BASE || sigma > MAX_SIGMA {
            return None;
        }
        let [x_blur, y_blur] = Blur::for_both_axes(sigma)?.map(NarrowBlur::for_component);
        // The signs are fixed, so that the output's convention changes no rounding.
        let normals = self.build_narrow_normals("roughness ", [1; 2]);
        let components = [(0, "x"), (1, "y"), (2, "z")].map(|(axis, name)| {
            let label = format!("narrow mean {name}");
            let component = self.graph.map_plane(&label, NarrowComponent::new(axis), &[normals], HEIGHT_TEXEL);
            let vertical = self.graph.map_plane(&format!("{label} blur y"), y_blur, &[component], HEIGHT_TEXEL);
            self.graph.map_plane(&format!("{label} blur x"), x_blur, &[vertical], HEIGHT_TEXEL)
        });
        let means = self.graph.map_plane("narrow mean", NarrowVector::DEFAULT, &components, VECTOR_TEXEL);
        let levels = self.build_levels(&format!("{prefix}narrow mean"), means, size).into_iter().enumerate();
        let (stage, texel) = (NarrowToksvig::new(base), Texel::codes(1, Depth::Eight));
        let add_level =
            |(level, means)| self.graph.map_plane(&format!("{prefix}narrow toksvig {level}"), stage, &[means], texel);
        Some(levels.map(add_level).collect())
    }

    /// The unit normals at full size, with `signs` for x and y. Each label `prefix` creates separate planes.
    pub(super) fn build_narrow_normals(&mut self, prefix: &str, signs: [i32; 2]) -> PlaneId {
        let heights = self.build_narrow_heights();
        let gradient = NarrowGradient::new(self.settings.kernel, signs);
        let descriptor = replace_extend_with_clamp(self.get_descriptor(heights)).with_texel(GRADIENT_TEXEL);
        let differences = self.graph.add_stage(&format!("{prefix}narrow gradient"), gradient, &[heights], descriptor);
        let to_normal = NarrowGradientToNormal::new(self.resolved.strength[X], gradient.compute_gain());
        self.graph.map_plane(&format!("{prefix}narrow gradient to normal"), to_normal, &[differences], VECTOR_TEXEL)
    }

    fn build_narrow_heights(&mut self) -> PlaneId {
        let sigma = self.to_pixels(self.settings.blur);
        let blurs = Blur::for_both_axes(sigma.min(MAX_SIGMA));
        if sigma > MAX_SIGMA || (blurs.is_some() && !is_wider_than_blur(self.resolved.size)) {
            let blurred = self.build_height_plane().plane;
            return self.graph.map_plane("narrow level", NarrowLevel::new(), &[blurred], HEIGHT_TEXEL);
        }
        let stage = NarrowHeight::new(self.resolved.get_height_source(self.settings), blurs.is_some());
        let heights = self.graph.map_plane("narrow height", stage, &[self.source], HEIGHT_TEXEL);
        let Some(blurs) = blurs else { return heights };
        let vertical = self.graph.map_plane("narrow blur y", NarrowBlur::new(blurs[Y]), &[heights], HEIGHT_TEXEL);
        self.graph.map_plane("narrow blur x", NarrowBlur::new(blurs[X]), &[vertical], HEIGHT_TEXEL)
    }
}
