//! Reads the options of a job from a TOML table, with the line of each error.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IntoDeserializer;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{ConfigFileError, ConfigFileErrorKind};
use crate::io::decode_unicode;
use crate::settings::config::{ConfigLayer, JobConfig, RawValue};

pub(super) struct ConfigFile<'a> {
    pub path: &'a Path,
    pub text: String,
}

/// One key of a table.
pub(super) struct TableEntry<'a> {
    file: &'a ConfigFile<'a>,
    pub key: String,
    pub line: usize,
    pub value: Spanned<DeValue<'a>>,
}

/// Reads a TOML file whose keys are the options of one job. Its paths are relative to the file.
pub fn read_config_file(path: impl AsRef<Path>) -> Result<ConfigLayer, ConfigFileError> {
    parse_config_file(&path, &read_bytes(path.as_ref())?)
}

pub(super) fn read_bytes(path: &Path) -> Result<Vec<u8>, ConfigFileError> {
    fs::read(path).map_err(|error| ConfigFileError {
        path: path.to_owned(),
        line: None,
        kind: ConfigFileErrorKind::Read(error),
    })
}

/// As [`read_config_file`], for the content of the file at `path`.
pub fn parse_config_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<ConfigLayer, ConfigFileError> {
    let (file, mut layer) = (ConfigFile::decode(path.as_ref(), bytes)?, ConfigLayer::default());
    let entries = file.parse_entries()?;
    if let Some(entry) = entries.iter().find(|entry| ["rule", "defaults"].contains(&&*entry.key)) {
        return Err(entry.create_error(ConfigFileErrorKind::UnexpectedProject));
    }
    entries.iter().try_for_each(|entry| entry.insert_option(&mut layer, &[]))?;
    file.resolve_paths(&mut layer);
    Ok(layer)
}

impl<'a> ConfigFile<'a> {
    pub fn decode(path: &'a Path, bytes: &[u8]) -> Result<Self, ConfigFileError> {
        let create_error = |kind| ConfigFileError { path: path.to_owned(), line: None, kind };
        Ok(Self { path, text: decode_unicode(bytes).ok_or_else(|| create_error(ConfigFileErrorKind::NotUnicode))? })
    }

    pub fn parse_entries(&self) -> Result<Vec<TableEntry<'_>>, ConfigFileError> {
        let table = DeTable::parse(&self.text).map_err(|error| {
            let line = error.span().map(|span| self.find_line(span.start));
            let has_escape = error.message().contains("escape") || error.message().contains("unicode");
            let advice = if has_escape { "; write a path with / as its separator" } else { "" };
            let kind = ConfigFileErrorKind::Syntax(format!("{}{advice}", error.message()));
            ConfigFileError { path: self.path.to_owned(), line, kind }
        })?;
        Ok(self.list_entries(table.into_inner()))
    }

    /// The entries in the order of the file.
    pub fn list_entries<'b>(&'b self, table: DeTable<'b>) -> Vec<TableEntry<'b>> {
        let mut entries = Vec::from_iter(table.into_iter().map(|(key, value)| TableEntry {
            file: self,
            line: self.find_line(key.span().start),
            key: key.into_inner().into_owned(),
            value,
        }));
        entries.sort_by_key(|entry| entry.line);
        entries
    }

    pub fn find_line(&self, offset: usize) -> usize {
        1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    /// Both slashes separate on every system, because the file is shared between them.
    pub fn resolve_path(&self, path: &Path) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(path.to_string_lossy().replace('\\', "/"))
    }

    pub fn resolve_paths(&self, layer: &mut ConfigLayer) {
        layer.iter_paths_mut().for_each(|path| *path = self.resolve_path(path));
    }
}

impl TableEntry<'_> {
    pub fn create_error(&self, kind: impl Into<ConfigFileErrorKind>) -> ConfigFileError {
        ConfigFileError { path: self.file.path.to_owned(), line: Some(self.line), kind: kind.into() }
    }

    pub fn create_type_error(&self, expected: &'static str) -> ConfigFileError {
        self.create_error(ConfigFileErrorKind::WrongType { key: self.key.clone(), expected })
    }

    /// The error for a key that is neither an option nor one of `other_keys`.
    pub fn create_unknown_key_error(&self, other_keys: &[&'static str]) -> ConfigFileError {
        let keys =
            other_keys.iter().copied().chain(JobConfig::list_descriptors().iter().map(|descriptor| descriptor.key));
        let typed_key = self.key.to_lowercase().replace('_', "-");
        let nearest = keys.min_by_key(|key| strsim::osa_distance(key, &typed_key)).unwrap_or_default();
        self.create_error(ConfigFileErrorKind::UnknownKey { key: self.key.clone(), nearest })
    }

    /// Adds the entry to `layer`. `other_keys` are those that its table accepts besides the options.
    pub fn insert_option(&self, layer: &mut ConfigLayer, other_keys: &[&'static str]) -> Result<(), ConfigFileError> {
        JobConfig::find_descriptor(&self.key).map_err(|_| self.create_unknown_key_error(other_keys))?;
        let value = RawValue::deserialize(self.value.clone().into_deserializer());
        let text = value.map_err(|_| self.create_type_error("a boolean, a number, a string or an array"))?.into_text();
        self.reject_control_characters(&text)?;
        layer.insert_option(&self.key, Some(text.as_ref())).map_err(|error| self.create_error(error))
    }

    /// A string, or an array of strings.
    pub fn parse_strings(&self) -> Result<Vec<String>, ConfigFileError> {
        let elements = self.value.get_ref().as_array().map_or(std::slice::from_ref(&self.value), |array| &array[..]);
        let parse_element = |element: &Spanned<DeValue>| {
            let text = element.get_ref().as_str().ok_or_else(|| self.create_type_error("an array of strings"))?;
            self.reject_control_characters(text).map(|()| text.to_owned())
        };
        elements.iter().map(parse_element).collect()
    }

    /// TOML reads the `\t` of "art\tiles" as a tab.
    fn reject_control_characters(&self, text: &str) -> Result<(), ConfigFileError> {
        if text.contains(char::is_control) {
            return Err(self.create_type_error("no control character; write a path with / as its separator"));
        }
        Ok(())
    }
}
