//! Formats options as arguments of the `normalsmith` program.

use std::ffi::{OsStr, OsString};

use super::{JobConfig, OptionDescriptor, ValueKind};

impl JobConfig {
    /// The unquoted command-line arguments that reproduce this configuration, without the program and its inputs.
    ///
    /// They omit each option that has its default or [has no effect](OptionDescriptor::is_active).
    pub fn to_arguments(&self) -> Vec<OsString> {
        Self::list_descriptors()
            .iter()
            .filter(|descriptor| descriptor.is_specified(self) && descriptor.is_active(self))
            .filter_map(|descriptor| Some(descriptor.format_arguments(&descriptor.format_value(self)?)))
            .flatten()
            .collect()
    }
}

impl OptionDescriptor {
    /// The one or two command-line arguments that set this option to `text`. A switch takes `true`.
    pub fn format_arguments(&self, text: &OsStr) -> Vec<OsString> {
        let flag = OsString::from(format!("--{}", self.key));
        let is_switch = matches!(self.kind, ValueKind::Switch | ValueKind::SwitchOrScalar);
        if is_switch && text == "true" {
            vec![flag]
        } else if is_switch || text.as_encoded_bytes().starts_with(b"-") {
            // As a separate argument, the value would be parsed as an input or an option.
            vec![[&flag, text].join(OsStr::new("="))]
        } else {
            vec![flag, text.to_owned()]
        }
    }
}
