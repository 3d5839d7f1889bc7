//! The maps that are assembled from channels: the packed maps, smoothness and the supplied maps.

use super::store::replace_extend_with_clamp;
use super::{Builder, OutputMap};
use crate::graph::PlaneId;
use crate::settings::{ChannelSource, Map, PackedChannel};
use crate::stages::fixed::FULL_SCALE;
use crate::stages::pack_channels::PackChannels;
use crate::stages::quantise::Quantise;
use crate::types::{Depth, Result, Size, Texel};

impl Builder<'_> {
    /// Each channel is filtered and quantised as its separate map is, and the codes of each level are then packed.
    pub(super) fn build_packed_map(&mut self, map: Map) -> Result<OutputMap> {
        let format = self.select_format(map)?;
        let (depth, size) =
            (Depth::from_format(format), self.settings.storage.compute_stored_size(format, self.resolved.size));
        let max_code = depth.max_code();
        let (mut terms, mut channel_levels) = ([0, 0, 0, max_code].map(|code| (code, 0)), [const { None }; 4]);
        let mut surface_levels = None;
        for (index, PackedChannel { source, is_inverted }) in (0..).zip(map.list_channels(&self.settings.pack)) {
            let (image_label, source) = match source {
                ChannelSource::Map(map) => (map.to_string(), self.settings.find_supplied_source(map).unwrap_or(source)),
                _ => (format!("pack {index}"), source),
            };
            let (offset, factor) = match source {
                ChannelSource::Constant(value) => (libm::round(value * f64::from(max_code)) as i32, 0),
                ChannelSource::Map(source) => {
                    let levels = self.build_map_codes(&format!("{map} "), source, size, depth);
                    surface_levels = Some(levels.clone());
                    channel_levels[index] = Some(levels);
                    (0, 1)
                }
                ChannelSource::Texture(image, channel) => {
                    let plane = self.build_image_plane(&format!("{image_label} texture"), &image, channel);
                    channel_levels[index] =
                        Some(self.build_texture_codes(&format!("{map} {index}"), plane, size, depth));
                    (0, 1)
                }
            };
            terms[index] = if is_inverted { (max_code - offset, -factor) } else { (offset, factor) };
        }

        let placeholders = surface_levels.unwrap_or_else(|| self.build_placeholder_levels(map, size));
        // `build_output` moves a greyscale map to the channel that the engine reads.
        let channel_count = if map.is_grey() { 1 } else { format.channel_count() };
        let (stage, texel) = (PackChannels::new(terms, channel_count), Texel::codes(channel_count, depth));
        let pack_level = |(level, placeholder): (usize, PlaneId)| {
            let [r, g, b, a] =
                channel_levels.each_ref().map(|levels| levels.as_ref().map_or(placeholder, |levels| levels[level]));
            self.graph.map_plane(&format!("{map} packing {level}"), stage, &[placeholder, r, g, b, a], texel)
        };
        let codes: Vec<_> = placeholders.into_iter().enumerate().map(pack_level).collect();
        self.build_output(map, &codes, format)
    }

    /// The codes of each level of a plane from [`Self::build_image_plane`].
    fn build_texture_codes(&mut self, label: &str, plane: PlaneId, size: Size, depth: Depth) -> Vec<PlaneId> {
        let (stage, texel) = (Quantise::new([0, FULL_SCALE], depth), Texel::codes(1, depth));
        let levels = self.build_levels_after_split_planes(label, plane, size).into_iter().enumerate();
        levels
            .map(|(level, values)| self.graph.map_plane(&format!("{label} codes {level}"), stage, &[values], texel))
            .collect()
    }

    /// Levels of zeros, for a map of only constants and textures. Atlases and tile sets need each map to depend on a
    /// split plane of the input.
    fn build_placeholder_levels(&mut self, map: Map, size: Size) -> Vec<PlaneId> {
        let descriptor = replace_extend_with_clamp(self.get_descriptor(self.source)).with_texel(Texel::words(1));
        let zeros = self.graph.add_stage("zeros", PackChannels::new([(0, 0); 4], 1), &[self.source; 5], descriptor);
        self.build_levels(&format!("{map} zeros"), zeros, size)
    }
}
