//! Converts a [`JobConfig`] to the library's parameter types. `batch` has the conversions that involve files.

use std::convert::Infallible;

use super::layer::validate_conflicts;
use super::{JobConfig, NumberOrPath};
use crate::settings::{Backend, ChannelSource, Export, Input, Metallic, Options, RoughnessBase, Settings, Strength};
use crate::types::{Result, SettingError};

impl JobConfig {
    /// The validated settings, with the [`Export`] applied.
    ///
    /// It reads no file, so the images of `height-layer`, `blend`, `roughness-base`, `metallic`, `pack` and `albedo` are
    /// absent: `batch::Job::from_config` loads them.
    pub fn to_settings(&self) -> Result<Settings> {
        self.validate_options()?;
        self.to_export().apply(self.to_base_settings())
    }

    /// As [`Self::to_settings`], but not validated, and with the default green, swizzle and storage.
    pub fn to_base_settings(&self) -> Settings {
        let config = self.apply_style();
        let (mut settings, ..) = config.copy_fields();
        settings.strength = config.get_explicit_strength().unwrap_or(settings.strength);
        [settings.lighting.azimuth, settings.lighting.elevation] = self.light;
        if let NumberOrPath::Number(base) = self.roughness_base {
            settings.roughness.base = RoughnessBase::Uniform(base);
        }
        if let NumberOrPath::Number(value) = self.metallic {
            settings.metallic = Metallic::Uniform(value);
        }
        let omit_texture = |_: &_, _| Ok::<_, Infallible>(ChannelSource::Constant(0.0));
        let Ok(pack) = self.pack.iter().map(|channel| channel.convert_texture(omit_texture)).collect();
        (settings.maps, settings.pack) = (self.list_maps(), pack);
        settings
    }

    /// The storage options, with the first value of `size`.
    pub fn to_export(&self) -> Export {
        let zstd = (self.zstd || self.no_zstd).then_some(self.zstd);
        Export { size: self.size.first().copied(), zstd, ..self.copy_fields().1 }
    }

    /// The device options.
    pub fn to_options(&self) -> Options {
        let default_backend = if self.adapter.is_some() { Backend::Gpu } else { Backend::Auto };
        Options { backend: self.backend.unwrap_or(default_backend), ..self.copy_fields().2 }
    }

    /// How the detail map of `blend` is interpreted.
    pub fn to_blend_input(&self) -> Input {
        Input { kind: self.blend_input, green: self.blend_green, ..Input::default() }
    }

    /// The strength from `strength`, or from `span` and `relief`. `None`: the default, or a GeoTIFF's scale, applies.
    pub fn get_explicit_strength(&self) -> Option<Strength> {
        let terrain = self.span.zip(self.relief).map(|(span, relief)| Strength::Terrain { span, relief });
        self.strength.map(Strength::Axes).or(terrain)
    }

    /// Sets either `strength`, or `span` and `relief`, and unsets the other.
    pub fn set_explicit_strength(&mut self, strength: Option<Strength>) {
        (self.strength, self.span, self.relief) = match strength {
            Some(Strength::Axes(lengths)) => (Some(lengths), None, None),
            Some(Strength::Terrain { span, relief }) => (None, Some(span), Some(relief)),
            None => (None, None, None),
        };
    }

    /// Validates what direct writes to the fields can violate.
    fn validate_options(&self) -> Result<(), SettingError> {
        for descriptor in Self::list_descriptors() {
            descriptor.validate_value(self)?;
            validate_conflicts(descriptor, self)?;
        }
        match (self.span, self.relief) {
            (Some(_), None) => Err(SettingError::MissingOption { option: "span", required: "relief" }),
            (None, Some(_)) => Err(SettingError::MissingOption { option: "relief", required: "span" }),
            _ => Ok(()),
        }
    }
}
