//! Reads and writes the options of single inputs in a project file. An edit preserves all other text.

use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use toml::de::DeValue;

use super::config_file::ConfigFile;
use super::keys::create_key;
use super::project_file::is_global_option;
use super::{ConfigFileError, ConfigFileErrorKind, Project};
use crate::settings::config::{ConfigLayer, JobConfig, OptionDescriptor, OptionGroup, ValueKind};

const HEADER: &str = "# `normalsmith build` generates the maps of these rules. Paths are relative to this file.\n";

/// The options of a rule that an edit sets. Those that group several inputs keep their values.
fn iter_rule_options() -> impl Iterator<Item = &'static OptionDescriptor> {
    let descriptors = JobConfig::list_descriptors().iter();
    descriptors
        .filter(|descriptor| Project::accepts_option(descriptor) && !is_global_option(descriptor))
        .filter(|descriptor| descriptor.group != OptionGroup::TileSets && descriptor.key != "materials")
}

/// `path` relative to `directory`, with `/` as the separator.
fn create_relative_key(directory: &Path, path: &Path) -> String {
    let to_absolute = |path: &Path| {
        let absolute_path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
        PathBuf::from(create_key(Path::new(""), &absolute_path))
    };
    let (directory, path) = (to_absolute(directory), to_absolute(path));
    let common_count = directory.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let parents = directory.components().skip(common_count).map(|_| Component::ParentDir);
    create_key(Path::new(""), &parents.chain(path.components().skip(common_count)).collect::<PathBuf>())
}

/// Gives `key` a slash. Without one a glob matches that name in every directory, and a path may parse as a number.
fn anchor_key(key: &str) -> String {
    format!("{}{key}", if key.contains('/') { "" } else { "./" })
}

/// The key that `glob` names. `None`: `glob` has a wildcard.
fn parse_glob(glob: &str) -> Option<String> {
    let glob = glob.strip_prefix("./").unwrap_or(glob);
    let (mut key, mut remainder) = (String::new(), glob);
    while let Some((prefix, escaped)) = remainder.split_once('[') {
        key.extend([prefix, escaped.get(..1)?]);
        remainder = escaped.get(2..)?;
    }
    Some(key + remainder).filter(|key| globset::escape(key) == glob)
}

/// A JSON string is also a TOML string.
fn quote_text(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn format_array<'a>(elements: impl IntoIterator<Item = &'a str>) -> String {
    format!("[{}]", Vec::from_iter(elements.into_iter().map(quote_text)).join(", "))
}

/// The option's value as TOML. `None`: `config` does not specify it.
fn format_value(descriptor: &OptionDescriptor, config: &JobConfig) -> Option<String> {
    let text = descriptor.format_value(config).filter(|_| descriptor.is_specified(config))?.display().to_string();
    let is_number = text.parse().is_ok_and(|number: f64| number.abs() < 1e15 && number.to_string() == text);
    Some(match descriptor.kind {
        ValueKind::List => format_array(text.split(',')),
        ValueKind::Switch | ValueKind::SwitchOrScalar if text.parse::<bool>().is_ok() => text,
        _ if is_number => text,
        _ => quote_text(&text),
    })
}

impl Project {
    /// The layers of the defaults and of each rule that matches `input`. `None`: it is not an input of the project.
    pub fn find_layers(&self, input: impl AsRef<Path>) -> Option<Vec<ConfigLayer>> {
        let indices = self.match_rules(&create_relative_key(self.get_root(), input.as_ref()));
        let rules = [&self.defaults].into_iter().chain(indices.iter().map(|&index| &self.rules[index]));
        (!indices.is_empty()).then(|| rules.map(|rule| rule.layer.clone()).collect())
    }

    /// The options that a build uses for `input`. `None`: it is not an input of the project.
    pub fn find_config(&self, input: impl AsRef<Path>) -> Option<JobConfig> {
        let indices = self.match_rules(&create_relative_key(self.get_root(), input.as_ref()));
        (!indices.is_empty()).then(|| self.merge_rules(&indices).config)
    }

    /// The paths of the globs that have no wildcard. It does not check that they exist.
    pub fn list_named_inputs(&self) -> Vec<PathBuf> {
        let keys = self.rules.iter().flat_map(|rule| &rule.include_texts).filter_map(|glob| parse_glob(glob));
        keys.map(|key| create_key(Path::new(""), &self.get_root().join(key)).into()).collect()
    }

    /// The text of the project file at `path`, changed so that a build uses `config` for `input`. `bytes` is its
    /// current content, which is empty for a new file.
    ///
    /// It edits the last rule that matches `input` if that names no other file, and otherwise appends one. Options
    /// that apply to a whole build, such as `output`, are not stored.
    pub fn update_rule(path: &Path, bytes: &[u8], input: &Path, config: &JobConfig) -> Result<String, ConfigFileError> {
        let file = ConfigFile::decode(path, bytes)?;
        let mut project = Self::parse_rules(&file)?;
        let key = create_relative_key(project.get_root(), input);
        let mut indices = project.match_rules(&key);
        let include_text = anchor_key(&globset::escape(&key));
        let own_index = indices.pop_if(|index| project.rules[*index].include_texts == [include_text.as_str()]);

        let root = project.get_root().to_owned();
        let relativize_paths = |mut config: JobConfig| {
            config.iter_paths_mut().for_each(|path| *path = anchor_key(&create_relative_key(&root, path)).into());
            config
        };
        let (inherited, mut config) = (relativize_paths(project.merge_rules(&indices).config), config.clone());
        let current = relativize_paths(project.find_config(input).unwrap_or_default());
        // `base` places the outputs, so the file's value stays. An input outside the project's directory requires one.
        config.base = project.find_config(input).unwrap_or_else(|| project.to_config()).base;
        config.base = config.base.or_else(|| input.parent().filter(|_| key.starts_with("../")).map(Path::to_owned));
        let config = relativize_paths(config);
        let has_same_options = |other: &JobConfig| {
            iter_rule_options().all(|descriptor| format_value(descriptor, other) == format_value(descriptor, &config))
        };
        if project.find_config(input).is_some() && has_same_options(&current) {
            return Ok(file.text);
        }

        let (mut entries, mut reset_keys, mut unchanged_keys) = (Vec::new(), Vec::new(), Vec::new());
        for descriptor in iter_rule_options() {
            let value = format_value(descriptor, &config);
            let is_inherited = value == format_value(descriptor, &inherited);
            if value.is_some() && value == format_value(descriptor, &current) {
                unchanged_keys.push(descriptor.key);
            }
            match value {
                _ if is_inherited => {}
                Some(value) => entries.push((descriptor.key, value)),
                None => reset_keys.push(descriptor.key),
            }
        }
        entries.extend((!reset_keys.is_empty()).then(|| ("reset", format_array(reset_keys))));
        let text = match own_index {
            Some(index) => edit_rule(&file, index, entries, &unchanged_keys)?,
            None => append_rule(&file.text, &include_text, &entries),
        };

        project = Self::parse(path, text.as_bytes())?;
        match project.find_config(input).map(relativize_paths) {
            Some(stored) if has_same_options(&stored) => Ok(text),
            _ => Err(ConfigFileError {
                path: path.to_owned(),
                line: None,
                kind: ConfigFileErrorKind::UnreachableInput(input.to_owned()),
            }),
        }
    }
}

fn detect_newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// Each line starts with its newline.
fn format_lines(entries: &[(&str, String)], newline: &str) -> String {
    entries.iter().map(|(key, value)| format!("{newline}{key} = {value}")).collect()
}

fn append_rule(text: &str, glob: &str, entries: &[(&str, String)]) -> String {
    let (text, newline) = (if text.is_empty() { HEADER } else { text }, detect_newline(text));
    let terminator = if text.ends_with('\n') { "" } else { newline };
    let (include, options) = (format_array([glob]), format_lines(entries, newline));
    format!("{text}{terminator}{newline}[[rule]]{newline}include = {include}{options}{newline}")
}

/// Makes `entries` the options of the rule at `index`. The lines of `unchanged_keys` keep their text.
fn edit_rule(
    file: &ConfigFile,
    index: usize,
    mut entries: Vec<(&str, String)>,
    unchanged_keys: &[&str],
) -> Result<String, ConfigFileError> {
    let (text, top_level_entries) = (&file.text, file.parse_entries()?);
    let rules = top_level_entries.iter().find(|entry| entry.key == "rule").map(|entry| entry.value.get_ref());
    let table = rules.and_then(DeValue::as_array).and_then(|rules| rules[index].get_ref().as_table());
    let find_line_end = |offset: usize| text[offset..].find(['\r', '\n']).map_or(text.len(), |length| offset + length);

    let (mut replacements, mut table_end) = (Vec::<(Range<usize>, String)>::new(), 0);
    for (spanned_key, value) in table.expect("the rule was parsed from this text") {
        let key: &str = spanned_key.get_ref();
        let key = JobConfig::find_descriptor(key).map_or(key, |descriptor| descriptor.key);
        let (new_entry, line_end) =
            (entries.extract_if(.., |entry| entry.0 == key).last(), find_line_end(value.span().end));
        table_end = table_end.max(line_end);
        if unchanged_keys.contains(&key)
            || key != "reset" && iter_rule_options().all(|descriptor| descriptor.key != key)
        {
            continue;
        }
        let (start, comment) = (spanned_key.span().start, text[value.span().end..line_end].trim_start());
        replacements.push(match new_entry {
            Some((_, new_value)) => (value.span(), new_value),
            None if comment.is_empty() => {
                let previous_line = text[..start].trim_end_matches([' ', '\t']);
                (previous_line.strip_suffix(detect_newline(text)).map_or(start, str::len)..line_end, String::new())
            }
            None => (start..line_end, comment.to_owned()),
        });
    }
    replacements.push((table_end..table_end, format_lines(&entries, detect_newline(text))));
    replacements.sort_by_key(|(range, _)| range.start);
    let mut text = text.clone();
    replacements.into_iter().rev().for_each(|(range, replacement)| text.replace_range(range, &replacement));
    Ok(text)
}
