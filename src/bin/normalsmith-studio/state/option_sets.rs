//! Operations on groups of options: copying them between images, and selecting the maps of a material.

use normalsmith::config::{ConfigLayer, JobConfig, OptionDescriptor, OptionGroup};
use normalsmith::{ChannelSource, Map, PackedChannel};

/// The maps of a PBR material, the preferred packing first.
const MATERIAL_MAPS: [[Map; 3]; 2] = [[Map::Normal, Map::Height, Map::Orm], [Map::Normal, Map::Height, Map::Mask]];

/// Rounds to four significant digits, which keeps the command line short.
pub fn round_significant(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

/// Whether the option selects or groups the inputs or the device of a batch. The studio never sets it.
pub fn is_batch_option(descriptor: &OptionDescriptor) -> bool {
    matches!(descriptor.group, OptionGroup::TileSets | OptionGroup::Device)
        || ["base", "materials", "in-place"].contains(&descriptor.key)
}

/// The options of `config` that describe the user's files and engine rather than one surface. A new image starts with them.
pub fn inherit_options(config: &JobConfig) -> JobConfig {
    use OptionGroup::{Decoding, Outputs, Storage};
    let is_shared = |descriptor: &OptionDescriptor| {
        matches!(descriptor.group, Outputs | Storage | Decoding) || ["maps", "pack"].contains(&descriptor.key)
    };
    merge_options(config, &JobConfig::default(), is_shared)
}

/// Whether the option stays with an image when it takes the options of a project file.
pub fn is_local_option(descriptor: &OptionDescriptor) -> bool {
    descriptor.group == OptionGroup::Lighting || ["output", "overwrite", "skip-existing"].contains(&descriptor.key)
}

/// The options of `selected` for which `is_selected` is true, and the other options of `other`.
pub fn merge_options(
    selected: &JobConfig,
    other: &JobConfig,
    is_selected: impl Fn(&OptionDescriptor) -> bool,
) -> JobConfig {
    let mut config = JobConfig::default();
    for (source, expected) in [(other, false), (selected, true)] {
        let mut layer = ConfigLayer::from(source.clone());
        layer.retain_options(|descriptor| !is_batch_option(descriptor) && is_selected(descriptor) == expected);
        config.apply_layer(&layer);
    }
    // The trailing separator marks the path as a directory before it exists.
    config.output = config.output.map(|directory| directory.join(""));
    config
}

/// The maps of a material, in the packing that the engine of `config` reads.
pub fn list_material_maps(config: &JobConfig) -> Vec<Map> {
    let is_accepted = |maps: &[Map; 3]| {
        let mut candidate = JobConfig::default();
        (candidate.preset, candidate.maps) = (config.preset, maps.to_vec());
        candidate.to_settings().is_ok()
    };
    MATERIAL_MAPS.into_iter().find(is_accepted).unwrap_or(MATERIAL_MAPS[0]).to_vec()
}

/// Sets the exported maps. `pack` is set exactly while they include [`Map::Packed`], because it implies that map.
pub fn select_maps(config: &mut JobConfig, maps: Vec<Map>) {
    if !maps.contains(&Map::Packed) {
        config.pack.clear();
    } else if config.pack.is_empty() {
        let sources = [Map::Height, Map::Occlusion, Map::Roughness].map(ChannelSource::Map);
        config.pack = sources.map(PackedChannel::new).into();
    }
    config.maps = maps;
}
