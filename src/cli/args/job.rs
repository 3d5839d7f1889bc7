//! Builds clap arguments from the library's option descriptors, and parses them into a [`JobConfig`].

use std::ffi::{OsStr, OsString};
use std::fmt::Write;
use std::marker::PhantomData;
use std::path::PathBuf;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::error::{Error, ErrorKind};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueHint};
use normalsmith::batch::project::{ConfigFileErrorKind, Project, read_config_file};
use normalsmith::config::{ConfigLayer, JobConfig, OptionDescriptor, OptionGroup, ValueKind};

use crate::cli::hints::format_error;
use crate::cli::setup::{OrUsageError, UsageError};

const CONFIG_ID: &str = "config";

/// Selects the job options that a command accepts.
pub trait OptionSet {
    /// Whether the command accepts this option.
    fn accepts_option(descriptor: &OptionDescriptor) -> bool;

    /// The ID of the command's own argument without which the lighting options have no effect.
    const LIGHTING_REQUIRES: Option<&'static str> = None;

    /// Whether the command reads a project file, which `--config` may then name.
    const HAS_PROJECT: bool = false;

    /// Whether the command calls [`JobArgs::apply_project_rules`], so that `--config` may name a project file.
    const APPLIES_PROJECT_RULES: bool = false;

    /// Whether `-h` lists this option.
    fn is_common_option(descriptor: &OptionDescriptor) -> bool {
        descriptor.is_common
    }
}

/// Whether an option affects how an input file becomes normals. Every command that generates normals accepts these.
pub fn is_source_option(descriptor: &OptionDescriptor) -> bool {
    use OptionGroup::{Conversion, Decoding, Device, Height, Shaping, Surface};
    matches!(descriptor.group, Surface | Height | Shaping | Conversion | Decoding | Device)
}

/// Replaces the help of a job option for one command, and lists it in `-h`.
pub fn describe_common_option(argument: Arg, help: &'static str) -> Arg {
    argument.help(help).long_help(help).hide_short_help(false).help_heading(None)
}

/// The job options of the command `S`. Those that it does not accept have their defaults.
pub struct JobArgs<S> {
    pub config: JobConfig,
    /// The layers that give `config`: that of `--config`, and then that of the command line.
    pub layers: Vec<ConfigLayer>,
    /// The value of `--config`, if it is a project file.
    pub project_path: Option<PathBuf>,
    option_set: PhantomData<S>,
}

impl<S: OptionSet> JobArgs<S> {
    fn list_descriptors() -> impl Iterator<Item = &'static OptionDescriptor> {
        JobConfig::list_descriptors().iter().filter(|descriptor| S::accepts_option(descriptor))
    }

    /// If `--config` is a project file, applies the options that it gives to `inputs`, which must all be the same.
    pub fn apply_project_rules(&mut self, inputs: &[PathBuf]) -> Result<(), UsageError> {
        let Some(path) = &self.project_path else { return Ok(()) };
        let project = Project::read(path).or_usage_error()?;
        let is_like_first =
            |input: &PathBuf| !input.is_dir() && project.find_config(input) == project.find_config(&inputs[0]);
        let first_input = inputs.first().filter(|_| inputs.iter().all(is_like_first));
        let mut layers = first_input.and_then(|input| project.find_layers(input)).ok_or_else(|| {
            UsageError(format!(
                "{}: a project file applies only to listed files that its rules give the same options; \
                 use `normalsmith build`",
                path.display()
            ))
        })?;
        // `output` and `base` describe the tree of a build.
        layers.iter_mut().for_each(|layer| layer.retain_options(|option| !["output", "base"].contains(&option.key)));
        self.config = JobConfig::default();
        layers.iter().chain(&self.layers).for_each(|layer| self.config.apply_layer(layer));
        Ok(())
    }

    /// Fails if an argument has no effect without an option that neither the command line nor `--config` sets.
    fn validate_requirements(&self, matches: &ArgMatches) -> Result<(), Error> {
        let is_set = |key: &str| {
            let mut descriptors = Self::list_descriptors().filter(|descriptor| descriptor.key == key);
            descriptors.any(|descriptor| is_given(matches, key) || !descriptor.is_default(&self.config))
        };
        let arguments = Self::list_descriptors().filter(|descriptor| is_given(matches, descriptor.key));
        let mut requirements = arguments.filter_map(|descriptor| Some((descriptor.key, descriptor.requires?)));
        match requirements.find(|&(_, required)| !(is_set(required) || required == "bevel" && is_set("style"))) {
            Some((key, required)) => {
                Err(Error::raw(ErrorKind::MissingRequiredArgument, format!("--{key} requires --{required}\n")))
            }
            None => Ok(()),
        }
    }
}

impl<S: OptionSet> Args for JobArgs<S> {
    fn augment_args(command: Command) -> Command {
        let config_argument = Arg::new(CONFIG_ID)
            .long(CONFIG_ID)
            .value_name("FILE")
            .value_parser(clap::value_parser!(PathBuf))
            .value_hint(ValueHint::FilePath)
            .help("Read job options from a TOML file; those on the command line take precedence")
            .help_heading("Inputs")
            .hide_short_help(true);
        command.arg(config_argument).args(Self::list_descriptors().map(|descriptor| {
            let is_accepted = |key: &&str| Self::list_descriptors().any(|other| other.key == *key);
            let argument = build_argument(descriptor, S::is_common_option(descriptor))
                .conflicts_with_all(descriptor.conflicts_with.filter(is_accepted));
            match S::LIGHTING_REQUIRES {
                Some(id) if descriptor.group == OptionGroup::Lighting => argument.requires(id),
                _ => argument,
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<S: OptionSet> FromArgMatches for JobArgs<S> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let mut args =
            Self { config: JobConfig::default(), layers: Vec::new(), project_path: None, option_set: PhantomData };
        args.update_from_arg_matches(matches)?;
        Ok(args)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        if let Some(path) = matches.get_one::<PathBuf>(CONFIG_ID) {
            match read_config_file(path) {
                Ok(mut layer) => {
                    // Several commands can thereby share one file.
                    layer.retain_options(S::accepts_option);
                    self.layers.push(layer);
                }
                Err(error)
                    if (S::HAS_PROJECT || S::APPLIES_PROJECT_RULES)
                        && matches!(error.kind, ConfigFileErrorKind::UnexpectedProject) =>
                {
                    self.project_path = Some(path.clone());
                }
                Err(error) => return Err(create_usage_error(&error)),
            }
        }
        let mut layer = ConfigLayer::default();
        for descriptor in Self::list_descriptors().filter(|descriptor| is_given(matches, descriptor.key)) {
            // A list accumulates over repeated occurrences. For any other option clap retains only the last.
            let Some(values) = matches.get_raw(descriptor.key) else { continue };
            let text = values.collect::<Vec<_>>().join(OsStr::new(","));
            layer.insert_option(descriptor.key, Some(&text)).map_err(|error| create_usage_error(&error))?;
        }
        self.layers.push(layer);
        self.layers.iter().for_each(|layer| self.config.apply_layer(layer));
        // A rule of the project may supply a required option.
        if S::HAS_PROJECT || self.project_path.is_some() { Ok(()) } else { self.validate_requirements(matches) }
    }
}

/// Clap gives an absent switch the value `false`, which must not override a file.
fn is_given(matches: &ArgMatches, key: &str) -> bool {
    matches.value_source(key) == Some(ValueSource::CommandLine)
}

fn create_usage_error(error: &(dyn std::error::Error + 'static)) -> Error {
    Error::raw(ErrorKind::ValueValidation, format!("{}\n", format_error(error)))
}

/// Rewrites `--deterrace 2` to `--deterrace=2`. Clap cannot take an optional value only if it is a number, and would
/// take the file in `--deterrace wall.png`.
pub fn join_optional_values(arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let has_optional_value = |argument: &OsString| {
        let descriptor = argument.to_str().and_then(|flag| JobConfig::find_descriptor(flag.strip_prefix("--")?).ok());
        descriptor.is_some_and(|descriptor| descriptor.kind == ValueKind::SwitchOrScalar)
    };
    // A decimal comma counts too, so that it is reported as an invalid value and not as a missing file.
    let is_number = |argument: &OsString| argument.to_string_lossy().trim().replace(',', ".").parse::<f64>().is_ok();
    let (mut arguments, mut joined) = (arguments.into_iter().peekable(), Vec::new());
    while let Some(mut argument) = arguments.next_if(|argument| argument != "--") {
        if has_optional_value(&argument)
            && let Some(value) = arguments.next_if(is_number)
        {
            argument.extend([OsStr::new("="), &value]);
        }
        joined.push(argument);
    }
    joined.extend(arguments);
    joined
}

fn build_argument(descriptor: &'static OptionDescriptor, is_common: bool) -> Arg {
    let argument = Arg::new(descriptor.key)
        .long(descriptor.key)
        .visible_aliases(descriptor.alias)
        .short((descriptor.key == "output").then_some('o'))
        .help(format_short_help(descriptor))
        .long_help(format_long_help(descriptor))
        .help_heading((!is_common).then_some(descriptor.group.heading()))
        .hide_short_help(!is_common)
        .value_parser(RawValueParser(descriptor));
    match descriptor.kind {
        ValueKind::Switch => argument.num_args(0).default_missing_value("true"),
        ValueKind::SwitchOrScalar => argument
            .value_name(descriptor.value_name)
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true"),
        kind => {
            // Values such as `-100,900` and `-inf` start with a hyphen. Allowing that is safe only if the option's
            // parser rejects a flag that follows a forgotten value.
            let rejects_flags = JobConfig::default().set_option(descriptor.key, "--flag").is_err();
            argument
                .value_name(descriptor.value_name)
                .action(if kind == ValueKind::List { ArgAction::Append } else { ArgAction::Set })
                .allow_hyphen_values(rejects_flags)
                .allow_negative_numbers(true)
                .value_hint(if kind == ValueKind::Path { ValueHint::AnyPath } else { ValueHint::Unknown })
                .hide_possible_values(true)
        }
    }
}

fn format_short_help(descriptor: &OptionDescriptor) -> String {
    let mut text = descriptor.help.to_owned();
    let names: Vec<_> = descriptor.choices.iter().map(|choice| choice.name).collect();
    if !names.iter().all(|name| text.contains(name)) {
        _ = write!(text, ": {}", names.join(", "));
    }
    if let Some(default) = &descriptor.default_help {
        _ = write!(text, " [default: {default}]");
    }
    text
}

fn format_long_help(descriptor: &OptionDescriptor) -> String {
    let choices = descriptor.choices.iter().map(|choice| match choice.aliases {
        [] => choice.name.to_owned(),
        aliases => format!("{} ({})", choice.name, aliases.join(", ")),
    });
    let choices: Vec<_> = choices.collect();
    let properties = [
        (!choices.is_empty()).then(|| format!("[values: {}]", choices.join(", "))),
        descriptor.range.as_ref().map(|range| format!("[range: {} to {}]", range.start(), range.end())),
        descriptor.default_help.as_ref().map(|default| format!("[default: {default}]")),
    ];
    let properties = properties.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let lines = [descriptor.help, &descriptor.details, &properties];
    lines.into_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Accepts any text, which the library parses later, and gives the option's value names to shell completions.
#[derive(Clone)]
struct RawValueParser(&'static OptionDescriptor);

impl TypedValueParser for RawValueParser {
    type Value = OsString;

    fn parse_ref(&self, _command: &Command, _argument: Option<&Arg>, text: &OsStr) -> Result<OsString, Error> {
        Ok(text.to_owned())
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let values = self.0.choices.iter().map(|choice| PossibleValue::new(choice.name));
        (!self.0.choices.is_empty()).then(|| Box::new(values) as _)
    }
}
