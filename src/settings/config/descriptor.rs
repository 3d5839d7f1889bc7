//! Run-time descriptions of the options, from which a front end builds its arguments, widgets or keywords.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::definitions::build_descriptors;
use super::value_types::{ValueInfo, ValueType};
use super::{JobConfig, ValueName};
use crate::settings::Map;
use crate::types::{Result, SettingError};

static DESCRIPTORS: LazyLock<Vec<OptionDescriptor>> = LazyLock::new(build_descriptors);
static DEFAULT_CONFIG: LazyLock<JobConfig> = LazyLock::new(JobConfig::default);

/// A section of related options.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OptionGroup {
    /// Output paths and the overwrite policy.
    Outputs,
    /// How heights become slopes.
    Surface,
    /// How heights are read from an image.
    Height,
    /// De-terracing, the detail equalizer, the bevel and the detail map.
    Shaping,
    /// Normal maps as input.
    Conversion,
    /// How input files are decoded.
    Decoding,
    /// The maps to generate, and the parameters of the greyscale ones.
    Maps,
    /// File format, channel layout, mipmaps and compression.
    Storage,
    /// The shading of [`Map::Preview`].
    Lighting,
    /// Inputs that are the tiles of one surface.
    TileSets,
    /// The backend and its resources.
    Device,
}

impl OptionGroup {
    /// The heading of the section in help text.
    pub const fn heading(self) -> &'static str {
        match self {
            Self::Outputs => "Outputs",
            Self::Surface => "Surface",
            Self::Height => "Height",
            Self::Shaping => "Shaping",
            Self::Conversion => "Normal maps as input",
            Self::Decoding => "Decoding",
            Self::Maps => "Maps",
            Self::Storage => "Storage",
            Self::Lighting => "Lighting",
            Self::TileSets => "Tile sets",
            Self::Device => "Device (never changes the output bytes)",
        }
    }
}

/// The form of an option's value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ValueKind {
    /// `true` or `false`. On a command line it takes no value.
    Switch,
    /// A switch that optionally takes a value instead of `true`. On a command line the value follows `=`.
    SwitchOrScalar,
    /// One value, or a fixed number of comma-separated components.
    Scalar,
    /// Any number of comma-separated value names.
    List,
    /// A file or a directory.
    Path,
}

/// One option of a [`JobConfig`].
pub struct OptionDescriptor {
    /// The key in kebab-case, which is also the program's long option.
    pub key: &'static str,
    /// Another key that is accepted for it.
    pub alias: Option<&'static str>,
    /// The section that lists it.
    pub group: OptionGroup,
    /// One line of help, without a final period.
    pub help: &'static str,
    /// Further sentences of help. Often empty.
    pub details: String,
    /// The form of its value.
    pub kind: ValueKind,
    /// The placeholder for its value in a usage line, such as `SIGMA`. Empty for a switch.
    pub value_name: &'static str,
    /// The default, for display: its text, or how it is determined. `None`: the option is off by default.
    pub default_help: Option<String>,
    /// The range of each number in its value. That of a length is in pixels.
    pub range: Option<RangeInclusive<f64>>,
    /// The names that it accepts. Empty unless it is enumerated.
    pub choices: Vec<ValueName>,
    /// Whether a short summary of the options includes it.
    pub is_common: bool,
    /// The key of an option without which this one has no effect.
    pub requires: Option<&'static str>,
    /// The key of an option that is mutually exclusive with this one. Only one of the two names the other.
    pub conflicts_with: Option<&'static str>,
    /// The only map that it affects, if there is one.
    pub map: Option<Map>,
    field: Box<dyn ConfigField>,
}

impl JobConfig {
    /// Describes every option, in the order of the help text.
    pub fn list_descriptors() -> &'static [OptionDescriptor] {
        &DESCRIPTORS
    }

    /// Describes the option with this key. Fails if there is none.
    pub fn find_descriptor(key: &str) -> Result<&'static OptionDescriptor> {
        let descriptor = DESCRIPTORS.iter().find(|descriptor| descriptor.key == key || descriptor.alias == Some(key));
        descriptor.ok_or_else(|| SettingError::UnknownOption { key: key.to_owned() }.into())
    }
}

impl OptionDescriptor {
    /// The option's value in `config`, in the syntax that [`JobConfig::set_option`] parses. `None`: it is unset.
    pub fn format_value(&self, config: &JobConfig) -> Option<OsString> {
        self.field.format(config)
    }

    /// Whether the option has its default value in `config`.
    pub fn is_default(&self, config: &JobConfig) -> bool {
        self.field.is_default(config)
    }

    /// Whether the option has an effect in `config`: [`Self::requires`] is set, and [`Self::map`] is generated.
    pub fn is_active(&self, config: &JobConfig) -> bool {
        let is_set =
            |key| JobConfig::find_descriptor(key).is_ok_and(|required| !required.is_default(&config.apply_style()));
        self.requires.is_none_or(is_set) && self.map.is_none_or(|map| config.uses_map(map))
    }

    /// Restores the option's default in `config`.
    pub fn reset_value(&self, config: &mut JobConfig) {
        self.copy_value(&DEFAULT_CONFIG, config);
        config.mark_explicit(self, false);
    }

    /// Parses and validates `text`, and stores the value. After an error `config` is unchanged.
    pub(super) fn parse_value(&self, text: &OsStr, config: &mut JobConfig) -> Result<(), SettingError> {
        self.field.parse(self.key, text, config)
    }

    pub(super) fn copy_value(&self, source: &JobConfig, target: &mut JobConfig) {
        self.field.copy(source, target);
    }

    pub(super) fn validate_value(&self, config: &JobConfig) -> Result<(), SettingError> {
        self.field.validate(self.key, config)
    }

    /// The options that are mutually exclusive with this one, whichever of the two declares it.
    pub(super) fn list_conflicts(&self) -> impl Iterator<Item = &'static Self> {
        let is_conflict =
            |other: &&Self| self.conflicts_with == Some(other.key) || other.conflicts_with == Some(self.key);
        DESCRIPTORS.iter().filter(is_conflict)
    }
}

/// The constructor and the builder methods that the option table calls.
impl OptionDescriptor {
    pub(super) fn new<T: Clone + PartialEq + 'static>(
        key: &'static str,
        group: OptionGroup,
        doc_lines: &[&'static str],
        value_type: impl ValueType<T> + Send + Sync + 'static,
        get: fn(&JobConfig) -> &T,
        get_mut: fn(&mut JobConfig) -> &mut T,
    ) -> Self {
        let ValueInfo { kind, range, choices } = value_type.describe();
        let is_switch = matches!(kind, ValueKind::Switch | ValueKind::SwitchOrScalar);
        let default_text = value_type.format(get(&DEFAULT_CONFIG)).filter(|_| !is_switch);
        Self {
            key,
            alias: None,
            group,
            help: doc_lines[0].trim(),
            details: doc_lines[1..].concat().trim().to_owned(),
            kind,
            value_name: "",
            default_help: default_text.map(|text| text.display().to_string()),
            range,
            choices,
            is_common: false,
            requires: None,
            conflicts_with: None,
            map: None,
            field: Box::new(TypedField { value_type, get, get_mut }),
        }
    }

    pub(super) fn with_value_name(self, value_name: &'static str) -> Self {
        Self { value_name, ..self }
    }

    pub(super) fn with_default_help(self, text: impl ToString) -> Self {
        Self { default_help: Some(text.to_string()), ..self }
    }

    pub(super) fn with_alias(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    pub(super) fn mark_common(self) -> Self {
        Self { is_common: true, ..self }
    }

    pub(super) fn require(self, key: &'static str) -> Self {
        Self { requires: Some(key), ..self }
    }

    pub(super) fn conflict_with(self, key: &'static str) -> Self {
        Self { conflicts_with: Some(key), ..self }
    }

    pub(super) fn restrict_to_map(self, map: Map) -> Self {
        Self { map: Some(map), ..self }
    }
}

impl fmt::Debug for OptionDescriptor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("OptionDescriptor").field("key", &self.key).finish_non_exhaustive()
    }
}

/// Type-erased access to one field of a [`JobConfig`].
trait ConfigField: Send + Sync {
    fn parse(&self, key: &'static str, text: &OsStr, config: &mut JobConfig) -> Result<(), SettingError>;
    fn format(&self, config: &JobConfig) -> Option<OsString>;
    fn validate(&self, key: &'static str, config: &JobConfig) -> Result<(), SettingError>;
    fn is_default(&self, config: &JobConfig) -> bool;
    fn copy(&self, source: &JobConfig, target: &mut JobConfig);
}

struct TypedField<T, V> {
    value_type: V,
    get: fn(&JobConfig) -> &T,
    get_mut: fn(&mut JobConfig) -> &mut T,
}

impl<T: Clone + PartialEq, V: ValueType<T> + Send + Sync> ConfigField for TypedField<T, V> {
    fn parse(&self, key: &'static str, text: &OsStr, config: &mut JobConfig) -> Result<(), SettingError> {
        let value = self.value_type.parse(key, text)?;
        self.value_type.validate(key, &value, None)?;
        *(self.get_mut)(config) = value;
        Ok(())
    }

    fn format(&self, config: &JobConfig) -> Option<OsString> {
        self.value_type.format((self.get)(config))
    }

    fn validate(&self, key: &'static str, config: &JobConfig) -> Result<(), SettingError> {
        self.value_type.validate(key, (self.get)(config), None)
    }

    fn is_default(&self, config: &JobConfig) -> bool {
        (self.get)(config) == (self.get)(&DEFAULT_CONFIG)
    }

    fn copy(&self, source: &JobConfig, target: &mut JobConfig) {
        (self.get_mut)(target).clone_from((self.get)(source));
    }
}
