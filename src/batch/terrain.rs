//! Applies the georeference of an input to the settings, and derives that of each output.

use super::{Import, Source, SourceView};
use crate::generator::Maps;
use crate::io::{Georeference, Metadata};
use crate::settings::{Channel, Length, Map, Settings, Strength};
use crate::types::{Channels, Edge, Format, Image, Layout, Result, SampleType, Samples};

/// Whether the heights of a georeferenced image are elevations, as opposed to the brightness of an aerial photo.
fn is_elevation_grid(layout: Layout, channel: Channel) -> bool {
    match (layout.channels, channel) {
        (_, Channel::Terrarium | Channel::TerrainRgb) => true,
        (_, Channel::Alpha) => false,
        (Channels::Grey | Channels::GreyAlpha, _) => true,
        _ => channel != Channel::Luma && layout.sample.max_code().is_none(),
    }
}

/// The stored value of a height of 1. That is white for unsigned samples, which count one unit per code.
fn get_stored_unit(layout: Layout, channel: Channel) -> f64 {
    layout.sample.max_code().filter(|_| channel.get_elevation_encoding().is_none()).map_or(1.0, f64::from)
}

impl Import {
    /// Returns `settings` with the edges and the ground scale of a georeferenced image.
    pub(super) fn apply_georeference(&self, mut settings: Settings, layout: Layout, metadata: &Metadata) -> Settings {
        let Some(georeference) = &metadata.georeference else { return settings };
        for (edge, is_wrapped) in settings.edge.iter_mut().zip(georeference.wrapped_axes()) {
            let is_wrapped = settings.shaping.seamless || (is_wrapped && settings.cells.is_none());
            edge.get_or_insert(if is_wrapped { Edge::Wrap } else { Edge::Extend });
        }
        if !is_elevation_grid(layout, settings.channel) {
            return settings;
        }
        settings.terrain.get_or_insert_default();
        let Ok(ground_scale) = georeference.ground_scale() else { return settings };
        settings.invert ^= ground_scale.is_depth;
        if let Some(strength) = self.compute_true_strength(layout, settings.channel, metadata) {
            settings.strength = Strength::Axes(strength.map(Length::Pixels));
            settings.terrain = Some(ground_scale.terrain.clone());
        }
        settings
    }

    /// The strength per axis that reproduces the real slopes at a terrain's centre.
    fn compute_true_strength(&self, layout: Layout, channel: Channel, metadata: &Metadata) -> Option<[f64; 2]> {
        let texel_size = metadata.texel_size.filter(|_| self.use_true_scale && is_elevation_grid(layout, channel))?;
        Some(texel_size.map(|extent| get_stored_unit(layout, channel) / extent))
    }

    /// Fails if a requested map needs the ground scale of a terrain, and it cannot be established.
    pub(super) fn validate_ground_scale(&self, Source { image, metadata, settings, .. }: &Source) -> Result<()> {
        let uses_slopes = settings.uses_slopes();
        if let Some(georeference) = &metadata.georeference
            && self.use_true_scale
            && uses_slopes
            && is_elevation_grid(image.layout(), settings.channel)
        {
            georeference.ground_scale()?;
        }
        Ok(())
    }

    /// Converts unsigned codes to floats if the true strength would exceed [`Strength::MAX`], which happens at 16 bits
    /// when a texel is smaller than 0.66 height units.
    pub(super) fn convert_fine_terrain_to_float(&self, source: &mut Source) -> Result<()> {
        let Source { image, metadata, settings, .. } = source;
        let Layout { channels, sample } = image.layout();
        let strength = self.compute_true_strength(image.layout(), settings.channel, metadata);
        if strength.is_none_or(|[x, y]| x.max(y) <= Strength::MAX) || channels.count() > 2 {
            return Ok(());
        }
        let mut samples: Vec<f32> = match image.samples() {
            Samples::U8(codes) => codes.iter().map(|&code| code.into()).collect(),
            Samples::U16(codes) => codes.iter().map(|&code| code.into()).collect(),
            _ => return Ok(()),
        };
        let max_code = sample.max_code().unwrap_or(1) as f32;
        if channels.has_alpha() {
            samples.iter_mut().skip(1).step_by(2).for_each(|alpha| *alpha /= max_code);
        }
        *image = Image::new(image.size(), channels, samples)?;
        settings.range = Some([0.0, max_code.into()]);
        Ok(())
    }
}

impl Source {
    /// The georeference of `map`, which was generated from this source. That of a height map holds the scale and offset
    /// that convert its samples to elevations.
    pub fn derive_georeference(&self, maps: &Maps, map: Map) -> Option<Georeference> {
        self.view().derive_output_georeference(maps, map)
    }
}

impl SourceView<'_> {
    /// See [`Source::derive_georeference`].
    pub(super) fn derive_output_georeference(&self, maps: &Maps, map: Map) -> Option<Georeference> {
        let is_zero_unused = || {
            let mut rows = (0..self.image.size().height).map(|y| self.image.row(y));
            match self.image.layout().sample {
                SampleType::U8 => !rows.any(|row| row.contains(&0)),
                SampleType::U16 => !rows.any(|row| row.as_chunks().0.contains(&[0; 2])),
                _ => false,
            }
        };
        Some(self.adapt_georeference(self.metadata.georeference.as_ref()?, maps, map, is_zero_unused))
    }

    /// As [`Source::derive_georeference`], for a tile at `georeference` of this source's surface. `is_zero_unused`
    /// returns whether no sample of the surface is 0.
    pub(super) fn adapt_georeference(
        &self,
        georeference: &Georeference,
        maps: &Maps,
        map: Map,
        is_zero_unused: impl FnOnce() -> bool,
    ) -> Georeference {
        let (layout, channel) = (self.image.layout(), self.settings.channel);
        let output_sample = match maps.get(map).map(|texture| texture.format) {
            Some(Format::Plain(output)) if map == Map::Height && is_elevation_grid(layout, channel) => output.sample,
            _ => return georeference.without_heights(),
        };
        let to_stored =
            |range: Option<[f64; 2]>| range.unwrap_or([0.0, 1.0]).map(|bound| bound * get_stored_unit(layout, channel));
        let [low, high] = to_stored(self.compute_height_range(&maps.resolved));
        let (scale, offset) = match output_sample {
            SampleType::F32 => (1.0, 0.0),
            // A constant image has an empty range.
            sample => (if high > low { (high - low) / f64::from(sample.max_code().unwrap_or(1)) } else { 1.0 }, low),
        };
        // Depths were reflected within their range to become heights.
        if self.settings.invert && georeference.ground_scale().is_ok_and(|ground_scale| ground_scale.is_depth) {
            let [low, high] = to_stored(self.add_datum(maps.resolved.range));
            return georeference.with_sample_mapping(-scale, low + high - offset);
        }
        // Holes are stored as 0, which can be declared if no height has that code.
        let keeps_codes = [scale, offset] == [1.0, 0.0] && output_sample == layout.sample && !self.settings.invert;
        if keeps_codes && self.settings.no_data.is_some_and(|code| code == 0.0 || is_zero_unused()) {
            return georeference.with_zero_as_no_data();
        }
        georeference.with_sample_mapping(scale, offset)
    }
}
