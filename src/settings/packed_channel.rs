//! The channels of the packed maps, and the single maps that a job depends on through them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::config::OptionEnum;
use super::validation::validate_range;
use super::{Channel, HeightSource, Map, Settings};
use crate::types::{Image, SettingError};

/// One channel of a packed map. `T` refers to a texture: its image in [`Settings`], or its path in a
/// [`JobConfig`](super::config::JobConfig).
///
/// ```
/// use normalsmith::{ChannelSource, Map, PackedChannel, Settings};
///
/// let pack = vec![
///     PackedChannel::new(ChannelSource::Map(Map::Height)),
///     PackedChannel::new(ChannelSource::Map(Map::Occlusion)).invert(),
///     PackedChannel::new(ChannelSource::Constant(0.5)),
/// ];
/// assert!(Settings { maps: vec![Map::Packed], pack, ..Settings::default() }.check().is_ok());
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct PackedChannel<T = Arc<Image>> {
    /// The origin of the values.
    pub source: ChannelSource<T>,
    /// Stores 1 − the value.
    pub is_inverted: bool,
}

/// The origin of the values of a [`PackedChannel`].
#[derive(Debug, Clone, PartialEq)]
pub enum ChannelSource<T = Arc<Image>> {
    /// A [greyscale](Map::is_grey) map, with its own mipmaps.
    Map(Map),
    /// A constant from 0 to 1.
    Constant(f64),
    /// Red, green, blue, alpha or the luma of a texture, which is stretched over the input.
    Texture(T, Channel),
}

impl<T> PackedChannel<T> {
    /// The channel count of [`Map::Packed`].
    const COUNT_RANGE: RangeInclusive<usize> = 2..=4;

    /// A channel that stores `source` unchanged.
    pub const fn new(source: ChannelSource<T>) -> Self {
        Self { source, is_inverted: false }
    }

    /// The channel that stores 1 − this one.
    #[must_use]
    pub fn invert(self) -> Self {
        Self { is_inverted: !self.is_inverted, ..self }
    }

    /// The same channel, with a texture replaced by the source that `convert` returns for it.
    pub(crate) fn convert_texture<U, E>(
        &self,
        convert: impl FnOnce(&T, Channel) -> Result<ChannelSource<U>, E>,
    ) -> Result<PackedChannel<U>, E> {
        let source = match self.source {
            ChannelSource::Map(map) => ChannelSource::Map(map),
            ChannelSource::Constant(value) => ChannelSource::Constant(value),
            ChannelSource::Texture(ref texture, channel) => convert(texture, channel)?,
        };
        Ok(PackedChannel { source, is_inverted: self.is_inverted })
    }

    /// Validates the option `pack`, except the contents of its textures. It is empty if it is unset.
    pub(super) fn validate_list(channels: &[Self]) -> Result<(), SettingError> {
        let (option, count) = ("pack", channels.len());
        if count != 0 && !Self::COUNT_RANGE.contains(&count) {
            let (min_count, max_count) = Self::COUNT_RANGE.into_inner();
            return Err(SettingError::WrongValueCount { option, count, min_count, max_count });
        }
        channels.iter().try_for_each(|channel| match channel.source {
            ChannelSource::Map(map) if !map.is_grey() => {
                let allowed = Map::ALL.iter().filter(|map| map.is_grey()).map(|map| map.name()).collect();
                Err(SettingError::UnknownValueName { option, text: map.to_string(), allowed })
            }
            ChannelSource::Constant(value) => validate_range(option, value, 0.0..=1.0),
            ChannelSource::Texture(_, channel) if channel.get_elevation_encoding().is_some() => {
                let (text, allowed) = (get_channel_name(channel).to_owned(), vec!["r", "g", "b", "a", "luma"]);
                Err(SettingError::UnknownValueName { option, text, allowed })
            }
            _ => Ok(()),
        })
    }
}

/// The name of `channel` in the options.
pub(super) fn get_channel_name(channel: Channel) -> &'static str {
    channel.get_value_name().expect("every channel has a name").name
}

impl Map {
    /// The channels of this map, where `pack` has those of [`Self::Packed`]. A single map is its own channel, and
    /// smoothness is inverted roughness.
    pub(crate) fn list_channels<T: Clone>(self, pack: &[PackedChannel<T>]) -> Vec<PackedChannel<T>> {
        let from_map = |map| PackedChannel::new(ChannelSource::Map(map));
        let channels = match self {
            Self::Orm => [Self::Occlusion, Self::Roughness, Self::Metallic].map(from_map).into(),
            Self::Mask => {
                let detail_mask = PackedChannel::new(ChannelSource::Constant(0.0));
                vec![from_map(Self::Metallic), from_map(Self::Occlusion), detail_mask, from_map(Self::Smoothness)]
            }
            Self::Packed => pack.to_vec(),
            _ => vec![from_map(self)],
        };
        let replace_smoothness = |channel: PackedChannel<T>| match channel.source {
            ChannelSource::Map(Self::Smoothness) => {
                PackedChannel { source: ChannelSource::Map(Self::Roughness), ..channel.invert() }
            }
            _ => channel,
        };
        channels.into_iter().map(replace_smoothness).collect()
    }

    /// Whether one of [`Self::list_channels`] holds `source`.
    pub(crate) fn has_source<T: Clone>(self, source: Self, pack: &[PackedChannel<T>]) -> bool {
        let is_source = |channel: &PackedChannel<T>| matches!(channel.source, ChannelSource::Map(map) if map == source);
        self == source || self.list_channels(pack).iter().any(is_source)
    }
}

impl Settings {
    /// Whether the job computes `map`: as one of [`Self::maps`], as a channel of one, or as the roughness that
    /// smoothness inverts.
    pub fn uses_map(&self, map: Map) -> bool {
        self.maps.iter().any(|output| output.has_source(map, &self.pack))
    }

    /// Whether a map of the job depends on the strength.
    #[cfg(feature = "io")]
    pub(crate) fn uses_slopes(&self) -> bool {
        [Map::Normal, Map::Preview, Map::Roughness, Map::Occlusion, Map::Curvature]
            .into_iter()
            .any(|map| self.uses_map(map))
    }

    /// The values of a greyscale map that is not computed from the surface.
    pub(crate) fn find_supplied_source(&self, map: Map) -> Option<ChannelSource> {
        match map {
            Map::Metallic => Some(self.metallic.to_source()),
            Map::Occlusion => self.occlusion_texture.clone().map(|image| ChannelSource::Texture(image, Channel::Red)),
            _ => None,
        }
    }

    /// Whether a supplied map or [`Self::pack`] has a texture.
    pub(super) fn has_channel_texture(&self) -> bool {
        let supplied_sources = Map::ALL.iter().filter_map(|&map| self.find_supplied_source(map));
        let mut sources = self.pack.iter().map(|channel| channel.source.clone()).chain(supplied_sources);
        sources.any(|source| matches!(source, ChannelSource::Texture(..)))
    }

    /// Validates [`Self::pack`] and [`Self::metallic`].
    pub(super) fn validate_channels(&self) -> Result<(), SettingError> {
        if self.pack.is_empty() && self.maps.contains(&Map::Packed) {
            return Err(SettingError::MissingOption { option: "maps", required: "pack" });
        }
        PackedChannel::validate_list(&self.pack)?;
        for (index, PackedChannel { source, .. }) in self.pack.iter().enumerate() {
            if let ChannelSource::Texture(image, channel) = source
                && HeightSource::from_channel(image.layout().channels, *channel).get_channel_weights() == [0.0; 4]
            {
                return Err(SettingError::MissingTextureChannel { index, channel: get_channel_name(*channel) });
            }
        }
        self.metallic.validate()
    }
}
