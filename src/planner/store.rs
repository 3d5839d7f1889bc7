//! Turns a full-size plane into the levels of a texture: resizing, mipmaps and block compression.

use super::{Builder, OutputMap, validate_size};
use crate::graph::{Graph, Origin, PlaneId, Program};
use crate::settings::{Map, MapRequest, Packing, Resolved, Settings, Storage};
use crate::stages::codecs::{CompressAstc, CompressBc7, CompressChannels, CompressColour, CompressEac, CompressUastc};
use crate::stages::mip::Mip;
use crate::stages::quantise::Quantise;
use crate::stages::swizzle::Swizzle as SwizzleStage;
use crate::types::{
    BlockFormat, Codec, Component, Depth, Edge, Format, Layout, PlaneDescriptor, Quality, Result, Size, Swizzle, Texel,
};

/// The interval between materialized mip levels. It limits a tile's input footprint to 2^interval texels per texel.
const MATERIALIZED_LEVEL_INTERVAL: u32 = 4;

/// Replaces [`Edge::Extend`] by [`Edge::Clamp`]. Extrapolation would take anything but heights out of range.
pub(super) fn replace_extend_with_clamp(descriptor: PlaneDescriptor) -> PlaneDescriptor {
    descriptor.with_edge(descriptor.edge.map(|edge| if edge == Edge::Extend { Edge::Clamp } else { edge }))
}

/// Fails if the container or the preset's engine does not support the size of a map. `resolved` must describe one whole
/// output: not a cell of an atlas, nor a whole tile set.
pub(crate) fn validate_output_size(settings: &Settings, resolved: &Resolved) -> Result<()> {
    settings.storage.size.iter().try_for_each(|size| size.validate(Some(resolved.size)))?;
    let size = settings.storage.compute_requested_size(resolved.size);
    let mut requests = settings.maps.iter().map(|&map| MapRequest::new(map, settings, resolved).with_size(size));
    requests.try_for_each(|request| settings.storage.select_map_format(request).map(drop))
}

/// A program whose only output is the source's alpha, under the label that it has as a split plane.
pub(crate) fn plan_alpha(settings: &Settings, resolved: &Resolved) -> Program {
    let mut builder = Builder::new(settings, resolved, Origin::Source);
    let alpha = builder.build_alpha_plane();
    Program::new(builder.graph, vec![alpha])
}

impl Builder<'_> {
    pub(super) fn select_format(&self, map: Map) -> Result<Format> {
        self.settings.storage.select_map_format(MapRequest::new(map, self.settings, self.resolved))
    }

    /// Resizes `plane` to `size`, adds its mipmaps if the settings request them, and returns every level.
    /// `plane` must be full-size and free of holes (nodata). It becomes a split plane.
    pub(super) fn build_levels(&mut self, label: &str, plane: PlaneId, size: Size) -> Vec<PlaneId> {
        self.add_split_plane(plane);
        self.build_levels_after_split_planes(label, plane, size)
    }

    /// Adds `plane` to [`Plan::split_planes`](super::Plan::split_planes), through which every map is computed.
    pub(super) fn add_split_plane(&mut self, plane: PlaneId) -> PlaneId {
        if !self.split_planes.contains(&plane) {
            self.split_planes.push(plane);
        }
        plane
    }

    /// As [`Self::levels`], for a plane that depends only on split planes and on the images in the settings.
    pub(super) fn build_levels_after_split_planes(&mut self, label: &str, plane: PlaneId, size: Size) -> Vec<PlaneId> {
        let first_level = self.add_resize(label, plane, size);
        self.add_mips(label, first_level, if self.settings.storage.mips { size.mip_count() - 1 } else { 0 })
    }

    /// Returns `plane`, followed by its mip levels from 1 to `last_level`.
    pub(super) fn add_mips(&mut self, label: &str, plane: PlaneId, last_level: u32) -> Vec<PlaneId> {
        let base = replace_extend_with_clamp(self.get_descriptor(plane));
        let (mut previous_level, mut levels) = (plane, vec![plane]);
        for level in 1..=last_level {
            let stage = Mip::new(base.size.get_mip_size(level - 1), base.texel.channels);
            previous_level = self.graph.add_stage(
                &format!("{label} mip {level}"),
                stage,
                &[previous_level],
                base.with_size(base.size.get_mip_size(level)),
            );
            if level % MATERIALIZED_LEVEL_INTERVAL == 0 {
                self.graph.materialize_plane(previous_level);
            }
            levels.push(previous_level);
        }
        levels
    }

    /// The [`Self::levels`] of a single-channel plane, quantised so that the codes span `range`.
    pub(super) fn build_grey_codes(
        &mut self,
        label: &str,
        plane: PlaneId,
        range: [i32; 2],
        size: Size,
        depth: Depth,
    ) -> Vec<PlaneId> {
        let (stage, texel) = (Quantise::new(range, depth), Texel::codes(1, depth));
        let levels = self.build_levels(label, plane, size).into_iter().enumerate();
        levels
            .map(|(level, values)| self.graph.map_plane(&format!("{label} {level}"), stage, &[values], texel))
            .collect()
    }

    /// Builds the output of `map` from the codes of each level. It expands a greyscale map to the channels of `format`,
    /// and compresses the codes if that is a block format.
    pub(super) fn build_output(&mut self, map: Map, codes: &[PlaneId], format: Format) -> Result<OutputMap> {
        let PlaneDescriptor { size, texel, .. } = self.get_descriptor(codes[0]);
        let (mut levels, mut swizzle) = (codes.to_vec(), (map == Map::Normal).then_some(self.resolved.swizzle));
        if Map::PACKED.contains(&map) {
            swizzle = Some(Packing::select_packed_swizzle(texel.channels));
        }
        if texel.channels == 1 && format.channel_count() > 1 {
            let (packing, channels) = (self.settings.storage.get_packing(map), format.channel_count());
            let stage = SwizzleStage::for_grey(&packing.list_components(channels), Depth::from_format(format));
            for (level, plane) in levels.iter_mut().enumerate() {
                let label = format!("{map} channels {level}");
                *plane = self.graph.map_plane(&label, stage, &[*plane; 3], Texel { channels, ..texel });
            }
            swizzle = Some(packing.to_encoder_swizzle());
        }
        if let Format::Blocks(format) = format {
            let Storage { quality, export, .. } = self.settings.storage;
            if map == Map::Normal
                && export.and_then(|export| export.preset).is_some_and(|preset| preset.needs_unit_disk(format))
            {
                // An encoder keeps x and y in the unit disk if no channel is z.
                swizzle = swizzle.map(|swizzle| swizzle.replace_component(Component::Z, Component::Height));
            }
            for (level, plane) in levels.iter_mut().enumerate() {
                *plane = self.graph.add_compression(&format!("{map} blocks {level}"), *plane, format, quality, swizzle);
            }
        }
        Ok(OutputMap { map, format, size, levels })
    }
}

impl Graph {
    /// Adds the encoder stage of `format`, whose plane has one texel per block of `codes`. A partial block is padded
    /// by clamping even if the map wraps, because texels from the opposite side would only reduce its precision.
    fn add_compression(
        &mut self,
        label: &str,
        codes: PlaneId,
        format: BlockFormat,
        quality: Quality,
        swizzle: Option<Swizzle>,
    ) -> PlaneId {
        let edge = [Edge::Clamp; 2];
        self.set_edge(codes, edge);
        let size = Format::Blocks(format).compute_grid_size(self[codes].descriptor.size);
        let descriptor = PlaneDescriptor { size, texel: Texel::words(format.block_bytes() / 4), edge };
        match format.codec() {
            Codec::Colour(alpha_block) => {
                self.add_stage(label, CompressColour::new(format, alpha_block, quality, swizzle), &[codes], descriptor)
            }
            Codec::Channels => {
                self.add_stage(label, CompressChannels::new(format, quality, swizzle), &[codes], descriptor)
            }
            Codec::Eac => self.add_stage(label, CompressEac::new(format, quality, swizzle), &[codes], descriptor),
            Codec::Astc => self.add_stage(label, CompressAstc::new(quality, swizzle), &[codes], descriptor),
            Codec::Uastc => self.add_stage(label, CompressUastc::new(quality, swizzle), &[codes], descriptor),
            Codec::Bc7 => self.add_stage(label, CompressBc7::new(quality, swizzle), &[codes], descriptor),
        }
    }
}

impl Program {
    /// A program that only compresses its source, which already holds the 8-bit codes.
    pub fn for_compression(
        size: Size,
        layout: Layout,
        format: BlockFormat,
        quality: Quality,
        swizzle: Option<Swizzle>,
    ) -> Result<Self> {
        validate_size(size)?;
        let mut graph = Graph::default();
        let source = graph.add_source("source", PlaneDescriptor { size, texel: layout.into(), edge: [Edge::Clamp; 2] });
        let blocks = graph.add_compression("blocks", source, format, quality, swizzle);
        Ok(Self::new(graph, vec![blocks]))
    }
}
