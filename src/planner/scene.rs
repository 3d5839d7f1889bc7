//! Animated normals, the lit preview, and auxiliary images from the settings, resampled to the input's size.

use std::sync::Arc;

use super::store::replace_extend_with_clamp;
use super::{Builder, OutputMap};
use crate::graph::{Origin, PlaneId};
use crate::settings::{Albedo, Alpha, Channel, HeightSource, Map, get_normalized_extent};
use crate::stages::animate::Animate;
use crate::stages::fixed::FULL_SCALE;
use crate::stages::light::Light;
use crate::stages::mip::Mip;
use crate::stages::normalise::Normalise;
use crate::stages::quantise::Quantise;
use crate::stages::resample::Resample;
use crate::stages::swizzle::Swizzle;
use crate::types::{Channels, Depth, Format, Image, Layout, Result, SampleType, Texel};

const CHANNELS: [Channel; 4] = [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha];

impl Builder<'_> {
    pub(super) fn build_preview_map(&mut self) -> Result<OutputMap> {
        let (lighting, depth) = (&self.settings.lighting, self.settings.storage.depth.unwrap_or(Depth::Eight));
        let size = self.settings.storage.compute_requested_size(self.resolved.size);
        let normals = self.build_animated_normals();
        let normals = self.resize_normals("preview normal", normals);
        // `normals` is a placeholder for channels that the albedo lacks, which the stage does not read.
        let mut inputs = [normals; 5];
        if let Some(albedo) = &lighting.albedo {
            let channels = &CHANNELS[..3 + usize::from(albedo.alpha == Some(Alpha::Ignore))];
            let is_masked = albedo.alpha == Some(Alpha::Mask);
            let alpha = is_masked.then(|| self.build_image_plane("albedo", &albedo.image, Channel::Alpha));
            for (input, &channel) in inputs[1..].iter_mut().zip(channels) {
                let plane = self.build_image_plane("albedo", &albedo.image, channel);
                *input = self.resize_color(&format!("preview albedo {channel:?}").to_lowercase(), plane, alpha, size);
            }
        }
        let mut codes = self.graph.map_plane("light", Light::new(lighting, depth), &inputs, Texel::codes(3, depth));
        let mut channels = Channels::Rgb;
        if let Some(coverage) = self.build_preview_coverage() {
            let coverage = self.add_resize("preview coverage", coverage, size);
            let stage = Quantise::new([0, FULL_SCALE], depth);
            let alpha = self.graph.map_plane("preview alpha", stage, &[coverage], Texel::codes(1, depth));
            let stage = Swizzle::new(crate::types::Swizzle::XYZA.components(), depth);
            codes = self.graph.map_plane("preview swizzle", stage, &[codes, codes, alpha], Texel::codes(4, depth));
            channels = Channels::Rgba;
        }
        self.build_output(Map::Preview, &[codes], Format::Plain(Layout::new(channels, depth.to_sample_type())))
    }

    /// The albedo's alpha if it is coverage, or else the input's. `None` if the preview is opaque.
    fn build_preview_coverage(&mut self) -> Option<PlaneId> {
        let (settings, resolved) = (self.settings, self.resolved);
        if let Some(Albedo { image, alpha: Some(Alpha::Mask) }) = &settings.lighting.albedo {
            return Some(self.build_image_plane("albedo", image, Channel::Alpha));
        }
        ((resolved.get_height_source(settings).is_masked || resolved.color_key.is_some()) && resolved.has_holes).then(
            || {
                let alpha = self.build_alpha_plane();
                self.add_split_plane(alpha)
            },
        )
    }

    /// The unit normals with the animation, if any, applied. The result is a split plane, or depends on one.
    pub(super) fn build_animated_normals(&mut self) -> PlaneId {
        let static_normals = self.build_unit_normals();
        let static_normals = self.add_split_plane(static_normals);
        let Some(animation) = &self.settings.animation else { return static_normals };
        let [r, g, b] = [0, 1, 2].map(|channel| self.build_image_plane("animation", &animation.map, CHANNELS[channel]));
        let mixed =
            self.graph.map_plane("animate", Animate::new(animation.time), &[static_normals, r, g, b], Texel::words(3));
        self.graph.map_plane("animate normalise", Normalise::UNSCALED, &[mixed], Texel::words(3))
    }

    /// One channel of `image` as levels, resampled to the input's size. Only stages after the split planes may read it.
    pub(super) fn build_image_plane(&mut self, label: &str, image: &Arc<Image>, channel: Channel) -> PlaneId {
        let (layout, size, edge) =
            (image.layout(), self.resolved.size, replace_extend_with_clamp(self.get_descriptor(self.source)).edge);
        let image_plane = self.graph.add_image(label, image, edge);
        let label = format!("{label} {channel:?}").to_lowercase();
        let stage = HeightSource::from_channel(layout.channels, channel)
            .create_stage(layout.sample, get_normalized_extent(layout.sample));
        let mut descriptor = self.get_descriptor(image_plane).with_texel(Texel::words(1));
        let mut plane = self.graph.insert_plane(&label, descriptor, Origin::Stage(stage, vec![image_plane]));
        if layout.sample == SampleType::F32 {
            plane = self.fill_holes(&format!("{label} filled"), plane);
        }
        // Bilinear sampling of a much larger image would alias, so it is mipmapped first.
        while descriptor.size.width / 2 >= size.width && descriptor.size.height / 2 >= size.height {
            let stage = Mip::new(descriptor.size, 1);
            descriptor.size = descriptor.size.get_mip_size(1);
            plane = self.graph.add_stage(&format!("{label} mip {}", descriptor.size), stage, &[plane], descriptor);
        }
        // Added even if the sizes match, because the label of a split plane must not depend on the size.
        let stage = Resample::new(descriptor.size, size, 1);
        let resampled = self.graph.add_stage(&format!("{label} resample"), stage, &[plane], descriptor.with_size(size));
        // For a tile set it is split with the surface. For an atlas it is applied after the cells are joined.
        if self.settings.cells.is_none() { self.add_split_plane(resampled) } else { resampled }
    }
}
