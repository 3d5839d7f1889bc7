//! Engine presets: their defaults, and the validation of a map against the engine table.

mod profile;

use std::fmt;

pub(crate) use self::profile::StoredMap;
use crate::settings::{Compression, Map, Packing};
use crate::types::{
    BlockFormat, Component, Container, Format, FormatError, Green, LayerShape, Result, SettingError, Swizzle,
};

/// An engine or tool that maps are generated for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Preset {
    /// The `normalTexture` of a glTF 2.0 material.
    Gltf,
    /// Blender's Normal Map node.
    Blender,
    /// Godot 4.
    Godot,
    /// Bevy.
    Bevy,
    /// three.js.
    ThreeJs,
    /// Unity's editor, which packs the texture when it imports it.
    Unity,
    /// A texture that a Unity player loads itself, which must therefore be packed already.
    UnityRuntime,
    /// Unreal Engine's editor.
    Unreal,
    /// Torque3D.
    Torque,
    /// Valve's Source engine, whose tools compile an image to their own texture format.
    Source,
}

impl Preset {
    /// Every preset.
    pub const ALL: &[Self] = &[
        Self::Gltf,
        Self::Blender,
        Self::Godot,
        Self::Bevy,
        Self::ThreeJs,
        Self::Unity,
        Self::UnityRuntime,
        Self::Unreal,
        Self::Torque,
        Self::Source,
    ];

    /// The name in the option `preset`.
    pub const fn name(self) -> &'static str {
        self.get_profile().name
    }

    /// The engine's y-axis convention.
    pub const fn green(self) -> Green {
        self.get_profile().green
    }

    /// The default compression of a DDS or KTX2 file.
    pub const fn compression(self) -> Compression {
        self.get_profile().compression
    }

    /// The channel layout that the engine's shaders expect with this compression.
    pub const fn swizzle(self, compression: Compression) -> Swizzle {
        use BlockFormat::{Astc4x4, Bc1, Bc3, Bc5, EacRg11};
        match (self, compression) {
            // These formats sample with alpha 1, so Unity's x = red × alpha equals red.
            (Self::UnityRuntime, Compression::Blocks(Bc1 | Bc5 | EacRg11)) => Swizzle::XYZ,
            (Self::UnityRuntime, _) | (Self::Torque, Compression::Auto | Compression::Blocks(Bc3)) => Swizzle::DXT5NM,
            (Self::Torque, Compression::Blocks(Bc5)) => Swizzle::YX,
            // Bevy takes an unclamped root for z, and x² + y² ≤ 1 holds only where z is not stored.
            (Self::Bevy, Compression::Blocks(Astc4x4)) => Swizzle::XY,
            _ => Swizzle::XYZ,
        }
    }

    /// The channels in which the engine reads a greyscale map.
    pub(crate) fn get_packing(self, map: Map) -> Packing {
        self.get_profile().packings.iter().find(|entry| entry.0 == map).map_or(Packing::RED, |entry| entry.1)
    }

    /// Fails if `maps` has a map that the engine's materials would misread, without the one that they read instead.
    pub(crate) fn validate_map_set(self, maps: &[Map]) -> Result<(), SettingError> {
        let mut replacements = self.get_profile().replacements.iter();
        match replacements.find(|(map, replacement)| maps.contains(map) && !maps.contains(replacement)) {
            Some((map, replacement)) => {
                Err(SettingError::MapMisread { preset: self.name(), map: map.name(), replacement: replacement.name() })
            }
            None => Ok(()),
        }
    }

    /// Whether the engine may ignore a stored z in `format`, and take an unclamped square root instead. Bevy does so
    /// for ASTC, to which it transcodes UASTC where the GPU has it.
    pub(crate) fn needs_unit_disk(self, format: BlockFormat) -> bool {
        self == Self::Bevy && matches!(format, BlockFormat::Astc4x4 | BlockFormat::Uastc)
    }

    /// Fails if the engine would not load every layer of `shape`.
    #[cfg_attr(not(feature = "io"), expect(dead_code, reason = "only files have layers"))]
    pub(crate) fn validate_layers(self, container: Container, format: Format, shape: LayerShape) -> Result<()> {
        if shape.layer_count() > 1 && !(self.get_profile().loads_layers)(container, format, shape) {
            return Err(FormatError::LayersUnsupportedByPreset { preset: self.name(), container, shape }.into());
        }
        Ok(())
    }

    /// Fails if the engine cannot load `texture`, or if it is a normal map whose `swizzle` the engine would misread.
    pub(crate) fn validate_map(self, texture: StoredMap, swizzle: Swizzle) -> Result<()> {
        let (profile, StoredMap { map, container, format, .. }) = (self.get_profile(), texture);
        let (preset, hints) = (profile.name, Vec::new());
        let mut unsupported = profile.unsupported.iter().filter(|(containers, _)| containers.contains(&container));
        if let Some((_, content)) = unsupported.find(|(_, content)| (content.matches)(texture)) {
            let content = content.description;
            return Err(FormatError::UnsupportedByPreset { preset, container, map: map.name(), content, hints }.into());
        }
        if map != Map::Normal {
            return Ok(());
        }
        // A GPU samples a missing blue as 0, and a missing alpha as 1.
        let mut sampled = [Component::Zero, Component::Zero, Component::Zero, Component::One];
        let stored_count = swizzle.components().len().min(format.channel_count());
        sampled[..stored_count].copy_from_slice(&swizzle.components()[..stored_count]);
        let is_match = |layout: &[Option<Component>; 4]| {
            layout.iter().zip(sampled).all(|(expected, actual)| expected.is_none_or(|expected| expected == actual))
        };
        let decoder = profile.normal_decoders.iter().find(|decoder| (decoder.content.matches)(texture));
        if decoder.is_some_and(|decoder| decoder.layouts.iter().any(is_match)) {
            return Ok(());
        }
        Err(FormatError::SwizzleMisread { preset, container, format, swizzle, hints }.into())
    }
}

impl fmt::Display for Preset {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}
