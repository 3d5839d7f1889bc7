//! The serde representation of a [`Georeference`], in which it passes between WebAssembly instances.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Band, GeoTags, Georeference};
use crate::types::{Size, TerrainError};

/// The arguments of the constructor. An SRTM tile without a position has no tags.
type Arguments = (Option<(GeoTags, Band)>, [u32; 2]);

impl Serialize for Georeference {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let has_tags = self.0.ground_scale != Err(TerrainError::MissingTilePosition);
        (has_tags.then_some((&self.0.tags, &self.0.band)), self.0.size.sides()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Georeference {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (tags_and_band, [width, height]) = Arguments::deserialize(deserializer)?;
        Ok(match tags_and_band {
            Some((tags, band)) => Self::new(tags, band, Size::new(width, height)),
            None => Self::from_error(TerrainError::MissingTilePosition, Size::new(width, height)),
        })
    }
}
