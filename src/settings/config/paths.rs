//! The options whose values are paths.

use std::path::PathBuf;

use super::{ConfigLayer, JobConfig, NumberOrPath};
use crate::settings::{ChannelSource, Map};

impl JobConfig {
    /// The files that the job reads besides its inputs, such as the detail map.
    pub fn list_linked_files(&self) -> Vec<PathBuf> {
        let mut config = self.clone();
        for (map, value) in [(Map::Roughness, &mut config.roughness_base), (Map::Metallic, &mut config.metallic)] {
            if !self.uses_map(map) {
                *value = NumberOrPath::Number(0.0);
            }
        }
        (config.output, config.base) = (None, None);
        config.iter_paths_mut().map(std::mem::take).collect()
    }

    /// The path in each option that has one, including `output` and `base`.
    pub fn iter_paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let files = [&mut self.output, &mut self.base, &mut self.height_layer, &mut self.blend, &mut self.albedo]
            .into_iter()
            .flatten();
        let textures = [&mut self.roughness_base, &mut self.metallic].into_iter().filter_map(|value| match value {
            NumberOrPath::Path(path) => Some(path),
            NumberOrPath::Number(_) => None,
        });
        let channels = self.pack.iter_mut().filter_map(|channel| match &mut channel.source {
            ChannelSource::Texture(path, _) => Some(path),
            _ => None,
        });
        files.chain(textures).chain(channels)
    }
}

impl ConfigLayer {
    /// As [`JobConfig::iter_paths_mut`].
    pub fn iter_paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.values.iter_paths_mut()
    }
}
