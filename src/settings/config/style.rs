//! Fills the options that a configuration does not specify with the defaults of its style.

use std::sync::LazyLock;

use super::{JobConfig, OptionDescriptor};
use crate::settings::{Resolved, Style};

/// The options of each of [`Style::ALL`], except for the strength, which is not a copy of one field.
static STYLE_CONFIGS: LazyLock<[JobConfig; Style::ALL.len()]> =
    LazyLock::new(|| Style::ALL.map(|style| JobConfig::from_settings_fields(style.to_settings())));

impl OptionDescriptor {
    /// Whether some [`Style`] changes the option's default.
    pub fn has_style_default(&self) -> bool {
        self.key != "style" && STYLE_CONFIGS.iter().any(|config| !self.is_default(config))
    }

    /// Whether `config` overrides the option's default, and so that of a style.
    pub fn is_specified(&self, config: &JobConfig) -> bool {
        !self.is_default(config) || config.explicit_defaults.contains(self.key)
    }
}

impl JobConfig {
    /// Records whether the option was just given a value. That matters only if the value is the plain default.
    pub(super) fn mark_explicit(&mut self, descriptor: &OptionDescriptor, is_explicit: bool) {
        match is_explicit && descriptor.is_default(self) && descriptor.has_style_default() {
            true => self.explicit_defaults.insert(descriptor.key),
            false => self.explicit_defaults.remove(descriptor.key),
        };
    }

    /// This configuration with the values that its style gives to the input of `resolved`, for display. The strength
    /// is [`Resolved::strength`].
    #[must_use]
    pub fn resolve_style(&self, resolved: &Resolved) -> Self {
        let fitted = Self::from_settings_fields(self.to_base_settings().fit_style(resolved).into_owned());
        let mut config = self.clone();
        let descriptors = Self::list_descriptors().iter();
        descriptors
            .filter(|descriptor| descriptor.has_style_default() && !descriptor.is_specified(self))
            .for_each(|descriptor| descriptor.copy_value(&fitted, &mut config));
        config
    }

    /// This configuration, with the style's value for each option that it does not specify.
    pub(super) fn apply_style(&self) -> Self {
        let mut config = self.clone();
        let Some(style) = self.style else { return config };
        for descriptor in Self::list_descriptors().iter().filter(|descriptor| !descriptor.is_specified(self)) {
            descriptor.copy_value(&STYLE_CONFIGS[style as usize], &mut config);
        }
        config.set_explicit_strength(self.get_explicit_strength().or(Some(style.to_settings().strength)));
        config
    }
}
