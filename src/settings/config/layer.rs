//! Partial configurations, which override only the options that they specify.

use std::ffi::OsStr;

use super::{JobConfig, OptionDescriptor};
use crate::types::{Result, SettingError};

/// The options that one source specifies, such as a command line or a table in a file.
///
/// It deserializes as [`JobConfig`] does. A null value restores the option's default.
#[derive(Debug, Clone, Default)]
pub struct ConfigLayer {
    /// The values of the specified options. The other fields have their defaults.
    pub(super) values: JobConfig,
    pub(super) specified_options: Vec<&'static OptionDescriptor>,
}

impl ConfigLayer {
    /// Specifies an option: `text` is in the syntax of the command line, and `None` is the default.
    ///
    /// Fails if the key is unknown, the value is invalid, or the layer sets an option that conflicts with this one.
    pub fn insert_option(&mut self, key: &str, text: Option<&OsStr>) -> Result<()> {
        let (descriptor, mut values) = (JobConfig::find_descriptor(key)?, self.values.clone());
        match text {
            Some(text) => descriptor.parse_value(text, &mut values)?,
            None => descriptor.reset_value(&mut values),
        }
        values.mark_explicit(descriptor, text.is_some());
        validate_conflicts(descriptor, &values)?;
        self.values = values;
        self.specified_options.retain(|specified| specified.key != descriptor.key);
        self.specified_options.push(descriptor);
        Ok(())
    }

    /// Omits each option for which `is_retained` is false.
    pub fn retain_options(&mut self, is_retained: impl Fn(&OptionDescriptor) -> bool) {
        let removed_options = self.specified_options.extract_if(.., |descriptor| !is_retained(descriptor));
        removed_options.for_each(|descriptor| descriptor.reset_value(&mut self.values));
    }
}

/// Fails if `config` sets both this option and one that is mutually exclusive with it.
pub(super) fn validate_conflicts(descriptor: &OptionDescriptor, config: &JobConfig) -> Result<(), SettingError> {
    match descriptor.list_conflicts().find(|other| !other.is_default(config)) {
        Some(other) if !descriptor.is_default(config) => {
            Err(SettingError::ConflictingOptions { option: descriptor.key, other: other.key })
        }
        _ => Ok(()),
    }
}

impl JobConfig {
    /// Overrides the options that `layer` specifies, and resets those that conflict with them: a layer's `span` and
    /// `relief` replace an earlier `strength`.
    pub fn apply_layer(&mut self, layer: &ConfigLayer) {
        for descriptor in &layer.specified_options {
            descriptor.copy_value(&layer.values, self);
            self.mark_explicit(descriptor, descriptor.is_specified(&layer.values));
            if !descriptor.is_default(self) {
                descriptor.list_conflicts().for_each(|other| other.reset_value(self));
            }
        }
        if layer.specified_options.iter().any(|descriptor| descriptor.key == "maps") {
            self.retain_specified_maps();
        }
    }

    /// Applies a layer of one option, whose value is in the syntax of the command line. A switch is `true` or `false`.
    pub fn set_option(&mut self, key: &str, text: impl AsRef<OsStr>) -> Result<()> {
        let mut layer = ConfigLayer::default();
        layer.insert_option(key, Some(text.as_ref()))?;
        self.apply_layer(&layer);
        Ok(())
    }
}

impl From<ConfigLayer> for JobConfig {
    /// Applies the layer to the defaults.
    fn from(layer: ConfigLayer) -> Self {
        let mut config = Self::default();
        config.apply_layer(&layer);
        config
    }
}

impl From<JobConfig> for ConfigLayer {
    /// Specifies the options that differ from their defaults, or override those of a style.
    fn from(values: JobConfig) -> Self {
        let descriptors = JobConfig::list_descriptors().iter();
        Self { specified_options: descriptors.filter(|descriptor| descriptor.is_specified(&values)).collect(), values }
    }
}
