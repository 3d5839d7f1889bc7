//! The pattern for derived output names.

use std::ffi::{OsStr, OsString};
use std::path::{Path, is_separator};
use std::str::FromStr;

use crate::settings::config::JobConfig;
use crate::settings::{Map, OutputSize, replace_green_token};
use crate::types::{Container, Error, Green, Result, SettingError};

pub(super) const NORMAL_SUFFIX: &str = "_normal";

/// The pattern for a derived file name without its extension. It parses from text with `{stem}`, `{map}`,
/// `{size}`, or `{suffix}`, which is [`Map::suffix`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NameTemplate(String);

impl Default for NameTemplate {
    fn default() -> Self {
        Self(JobConfig::default().name)
    }
}

impl FromStr for NameTemplate {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let pattern = text.to_owned();
        let literal_text = ["{stem}", "{map}", "{size}", "{suffix}"]
            .iter()
            .fold(text.to_owned(), |text, name| text.replace(name, "_"));
        let error = if literal_text.contains(['{', '}']) {
            SettingError::UnknownPlaceholder { pattern }
        } else if text.is_empty() || text.ends_with(is_separator) || Path::new(text).has_root() {
            SettingError::PatternNotFileName { pattern }
        } else if let Some(container) = text.rsplit_once('.').and_then(|(_, suffix)| Container::from_extension(suffix))
        {
            SettingError::PatternHasExtension { pattern, container }
        } else {
            return Ok(Self(pattern));
        };
        Err(error.into())
    }
}

impl NameTemplate {
    /// The pattern `{stem}`.
    pub(super) fn from_stem() -> Self {
        Self("{stem}".to_owned())
    }

    /// This pattern with `{size}` replaced by `size`. If `is_one_of_several`, a pattern without that placeholder gets the
    /// suffix `_{size}`.
    pub(super) fn apply_size(&self, size: Option<OutputSize>, is_one_of_several: bool) -> Result<Self> {
        match (size.map(OutputSize::format_name), self.0.contains("{size}")) {
            (None, true) => Err(SettingError::MissingOption { option: "name", required: "size" }.into()),
            (Some(name), true) => Ok(Self(self.0.replace("{size}", &name))),
            (Some(name), false) if is_one_of_several => Ok(Self(format!("{}_{name}", self.0))),
            _ => Ok(self.clone()),
        }
    }

    /// The name of one map of an input. For a normal map, a stem that ends in `_normal` does not get that suffix again,
    /// and a green token in the stem is replaced by that of `green`.
    pub(super) fn format_name(&self, stem: &OsStr, map: Map, green: Green) -> OsString {
        let is_normal = map == Map::Normal;
        let has_suffix = is_normal && stem.to_ascii_lowercase().as_encoded_bytes().ends_with(NORMAL_SUFFIX.as_bytes());
        let pattern = if has_suffix { &self.0.replace("{stem}_{map}", "{stem}") } else { &self.0 };
        let pattern = match is_normal && stem.as_encoded_bytes().ends_with(b"_N") {
            true => &pattern.replace("{stem}_{suffix}", "{stem}"),
            false => pattern,
        };
        let pattern = pattern.replace("{map}", map.name()).replace("{suffix}", map.suffix());
        let replaced_stem = stem.to_str().filter(|_| is_normal).map(|stem| replace_green_token(stem, green));
        let stem = replaced_stem.as_deref().map_or(stem, OsStr::new);
        pattern.split("{stem}").map(OsStr::new).collect::<Vec<_>>().join(stem)
    }

    /// Fails if different maps would get the same name.
    pub(super) fn require_map_placeholder(&self) -> Result<()> {
        if self.0.contains("{map}") || self.0.contains("{suffix}") {
            return Ok(());
        }
        Err(SettingError::MissingMapPlaceholder { pattern: self.0.clone() }.into())
    }
}
