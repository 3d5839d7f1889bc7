//! The project file: its defaults and its rules.

use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::DeValue;

use super::config_file::{ConfigFile, TableEntry, read_bytes};
use super::globs::PathGlobs;
use super::{ConfigFileError, ConfigFileErrorKind};
use crate::settings::config::{ConfigLayer, JobConfig, OptionDescriptor, OptionGroup};

const TOP_LEVEL_KEYS: [&str; 4] = ["output", "materials", "defaults", "rule"];
/// The keys of a rule that are not job options.
const RULE_KEYS: [&str; 5] = ["include", "exclude", "reset", "generate", "allow-directory"];
const DEFAULT_OUTPUT: &str = "out";

/// A parsed project file.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Project {
    /// The path of the project file. The paths of inputs start with its directory.
    pub path: PathBuf,
    /// Options that apply after every rule, in order, such as `output`. Paths are relative to the current directory.
    pub overrides: Vec<ConfigLayer>,
    /// The directory that caches the hashes of unmodified files. Default: `.normalsmith` beside the project file.
    pub cache_directory: PathBuf,
    pub(super) defaults: Rule,
    pub(super) rules: Vec<Rule>,
}

/// A `[[rule]]`, or `[defaults]`.
#[derive(Debug, Clone, Default)]
pub(super) struct Rule {
    pub line: usize,
    pub include: PathGlobs,
    /// The globs of `include`, as they were written.
    pub include_texts: Vec<String>,
    pub exclude: PathGlobs,
    pub layer: ConfigLayer,
    generate: Option<bool>,
    allowed_directories: Vec<PathBuf>,
}

/// The result of applying the rules that match a file.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct FileOptions {
    pub config: JobConfig,
    /// See [`ModelJob::generate`](crate::batch::gltf::ModelJob::generate).
    pub generate: bool,
    pub allowed_directories: Vec<PathBuf>,
}

impl Project {
    /// The name of a project file.
    pub const FILE_NAME: &str = "normalsmith.toml";
    /// The text of a commented project file for a new user.
    pub const STARTER: &str = include_str!("starter.toml");

    /// Reads and validates a project file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ConfigFileError> {
        Self::parse(&path, &read_bytes(path.as_ref())?)
    }

    /// As [`Self::read`], for the content of the file at `path`.
    pub fn parse(path: impl AsRef<Path>, bytes: &[u8]) -> Result<Self, ConfigFileError> {
        let project = Self::parse_rules(&ConfigFile::decode(path.as_ref(), bytes)?)?;
        if project.rules.is_empty() {
            return Err(ConfigFileError { path: project.path, line: None, kind: ConfigFileErrorKind::MissingInclude });
        }
        Ok(project)
    }

    /// As [`Self::parse`], but it accepts a file without rules.
    pub(super) fn parse_rules(file: &ConfigFile) -> Result<Self, ConfigFileError> {
        let (mut default_entries, mut rules) = (Vec::new(), Vec::new());
        for entry in file.parse_entries()? {
            match (&*entry.key, entry.value.get_ref()) {
                ("output" | "materials", _) => default_entries.push(entry),
                ("defaults", DeValue::Table(table)) => default_entries.extend(file.list_entries(table.clone())),
                ("defaults", _) => return Err(entry.create_type_error("the header [defaults]")),
                ("rule", DeValue::Array(tables)) => {
                    rules = tables.iter().map(|table| parse_rule(file, &entry, table)).collect::<Result<_, _>>()?;
                }
                ("rule", _) => return Err(entry.create_type_error("the header [[rule]], with two brackets")),
                (key, _) if RULE_KEYS.contains(&key) || JobConfig::find_descriptor(key).is_ok() => {
                    return Err(create_misplaced_error(&entry, "it belongs below [defaults] or [[rule]]"));
                }
                _ => return Err(entry.create_unknown_key_error(&TOP_LEVEL_KEYS)),
            }
        }
        let (path, defaults) = (file.path.to_owned(), Rule::from_entries(file, &default_entries, true)?);
        let cache_directory = path.with_file_name(".normalsmith");
        Ok(Self { path, overrides: Vec::new(), cache_directory, defaults, rules })
    }

    /// Whether a build accepts this option. It decides itself which outputs exist, and never replaces an input.
    pub fn accepts_option(descriptor: &OptionDescriptor) -> bool {
        descriptor.group != OptionGroup::Lighting && !["skip-existing", "in-place"].contains(&descriptor.key)
    }

    /// The defaults with the overrides. They include the output directory and the device options.
    pub fn to_config(&self) -> JobConfig {
        self.merge_rules(&[]).config
    }

    pub(super) fn get_root(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// The directory below which the outputs mirror the inputs.
    pub fn get_output_directory(&self) -> PathBuf {
        self.to_config().output.unwrap_or_else(|| self.get_root().join(DEFAULT_OUTPUT))
    }

    /// The indices of the rules that include the file `key`, and do not exclude it.
    pub(super) fn match_rules(&self, key: &str) -> Vec<usize> {
        let is_match = |rule: &Rule| rule.include.is_match(key) && !rule.exclude.is_match(key);
        (0..self.rules.len())
            .filter(|&index| is_match(&self.rules[index]) && !self.defaults.exclude.is_match(key))
            .collect()
    }

    pub(super) fn merge_rules(&self, rule_indices: &[usize]) -> FileOptions {
        let mut options = FileOptions::default();
        for rule in [&self.defaults].into_iter().chain(rule_indices.iter().map(|&index| &self.rules[index])) {
            options.config.apply_layer(&rule.layer);
            options.generate = rule.generate.unwrap_or(options.generate);
            options.allowed_directories.extend_from_slice(&rule.allowed_directories);
        }
        self.overrides.iter().for_each(|layer| options.config.apply_layer(layer));
        options
    }
}

/// Whether an option applies to the whole build, so that a rule cannot set it.
pub(super) fn is_global_option(descriptor: &OptionDescriptor) -> bool {
    descriptor.group == OptionGroup::Device || ["output", "overwrite"].contains(&descriptor.key)
}

fn create_misplaced_error(entry: &TableEntry, reason: &'static str) -> ConfigFileError {
    entry.create_error(ConfigFileErrorKind::MisplacedKey { key: entry.key.clone(), reason })
}

fn parse_rule(file: &ConfigFile, header: &TableEntry, table: &Spanned<DeValue>) -> Result<Rule, ConfigFileError> {
    let entries = table.get_ref().as_table().ok_or_else(|| header.create_type_error("the header [[rule]]"))?;
    let (rule, line) =
        (Rule::from_entries(file, &file.list_entries(entries.clone()), false)?, file.find_line(table.span().start));
    if rule.include.is_empty() {
        return Err(ConfigFileError { line: Some(line), ..header.create_error(ConfigFileErrorKind::MissingInclude) });
    }
    Ok(Rule { line, ..rule })
}

impl Rule {
    fn from_entries(file: &ConfigFile, entries: &[TableEntry], is_defaults: bool) -> Result<Self, ConfigFileError> {
        let mut rule = Self::default();
        for entry in entries {
            let parse_globs =
                |option| PathGlobs::new(option, &entry.parse_strings()?).map_err(|error| entry.create_error(error));
            match (&*entry.key, JobConfig::find_descriptor(&entry.key)) {
                ("include", _) if is_defaults => {
                    return Err(create_misplaced_error(entry, "it belongs below [[rule]]"));
                }
                ("include", _) => {
                    (rule.include, rule.include_texts) = (parse_globs("include")?, entry.parse_strings()?)
                }
                ("reset", _) => {
                    for key in entry.parse_strings()? {
                        let descriptor = JobConfig::find_descriptor(&key).map_err(|error| entry.create_error(error))?;
                        if is_global_option(descriptor) || entries.iter().any(|other| other.key == key) {
                            return Err(entry.create_type_error("options of a rule that this table does not set"));
                        }
                        rule.layer.insert_option(&key, None).map_err(|error| entry.create_error(error))?;
                    }
                }
                ("exclude", _) => rule.exclude = parse_globs("exclude")?,
                ("generate", _) => {
                    let value = entry.value.get_ref().as_bool();
                    rule.generate = Some(value.ok_or_else(|| entry.create_type_error("true or false"))?);
                }
                ("allow-directory", _) => {
                    rule.allowed_directories =
                        entry.parse_strings()?.iter().map(|path| file.resolve_path(path.as_ref())).collect();
                }
                (_, Ok(descriptor)) if !Project::accepts_option(descriptor) => {
                    return Err(create_misplaced_error(entry, "it does not apply to a build"));
                }
                (_, Ok(descriptor)) if !is_defaults && is_global_option(descriptor) => {
                    return Err(create_misplaced_error(
                        entry,
                        "it applies to the whole build, so it belongs below [defaults]",
                    ));
                }
                _ => entry.insert_option(&mut rule.layer, &RULE_KEYS)?,
            }
        }
        file.resolve_paths(&mut rule.layer);
        Ok(rule)
    }
}
