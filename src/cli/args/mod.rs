//! The command line. Job options come from the library's descriptors, and each command adds its own arguments.

mod inputs;
mod job;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, CommandFactory, FromArgMatches, Parser, Subcommand, ValueHint};
pub use inputs::InputArgs;
use job::join_optional_values;
pub use job::{JobArgs, OptionSet, describe_common_option, is_source_option};
use normalsmith::config::OptionGroup;

use crate::cli::{animate, bench, build, compare, completions, doctor, generate, gltf, init, inspect, preview};

const SHORT_HELP_FOOTER: &str = "These are the common options. --help lists all options, with examples.";

const EXAMPLES: &str = "\
Examples:
  normalsmith wall.png                             writes wall_normal.png
  normalsmith wall.png --strength 12 --blur 1.5    steeper and smoother
  normalsmith wall.png -o wall.ktx2                BC5 with mipmaps
  normalsmith rock_n.dds -o rock.png --green down  converts a normal map to DirectX
  normalsmith art -r -o assets/ --preset unreal    processes a directory tree";

/// Generates normal maps from height maps and photos, with identical bytes on every GPU and CPU
#[derive(Parser)]
#[command(version, after_help = SHORT_HELP_FOOTER, after_long_help = EXAMPLES, max_term_width = 100)]
#[command(override_usage = "normalsmith [OPTIONS] <INPUT>..., or normalsmith <COMMAND>")]
#[command(args_override_self = true, subcommand_negates_reqs = true, arg_required_else_help = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub generate: generate::Args,
    #[command(flatten)]
    pub console: ConsoleArgs,
}

impl Cli {
    /// Parses the arguments, of which the first is the program's name, or exits with a usage error.
    pub fn from_command_line(arguments: impl IntoIterator<Item = OsString>) -> Self {
        let mut program = Self::command();
        let matches =
            program.try_get_matches_from_mut(join_optional_values(arguments)).unwrap_or_else(|error| error.exit());
        // Clap assigns a non-global option that precedes a subcommand to the main job, which would ignore it.
        let is_main_job_argument = |argument: &&Arg| {
            !argument.is_global_set()
                && matches.ids().any(|id| id == argument.get_id())
                && matches.value_source(argument.get_id().as_str()) == Some(ValueSource::CommandLine)
        };
        let misplaced_option = program.get_arguments().find(is_main_job_argument).map(ToString::to_string);
        if let Some((command, option)) = matches.subcommand_name().zip(misplaced_option) {
            let message =
                format!("'{option}' must come after the command '{command}'; a file of that name is './{command}'");
            program.error(ErrorKind::ArgumentConflict, message).exit();
        }
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }
}

// Building the arguments of every command would take longer than a small job.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Build a project's outputs, or only those that are out of date
    Build(Box<build::Args>),
    /// Create a project file, normalsmith.toml
    Init(init::Args),
    /// Identify each image or model texture, or audit the textures in a directory
    Inspect(Box<inspect::Args>),
    /// Measure the error between two normal maps, or of each block format on one
    Compare(Box<compare::Args>),
    /// Render a lit preview of the surface
    Preview(Box<preview::Args>),
    /// Generate animated normals: one frame, numbered frames, or a lit GIF or APNG
    Animate(Box<animate::Args>),
    /// Repair, generate or compress the normal textures of a glTF model
    Gltf(Box<gltf::Args>),
    /// Benchmark the main job in memory
    Bench(Box<bench::Args>),
    /// List the GPU adapters, and verify that each one matches the CPU's output
    Doctor(doctor::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

#[derive(clap::Args)]
pub struct ConsoleArgs {
    /// Print one JSON object per input on stdout
    #[arg(long, global = true, display_order = 900)]
    pub json: bool,
    /// Suppress all messages except errors
    #[arg(short, long, global = true, display_order = 900)]
    pub quiet: bool,
}

#[derive(clap::Args)]
pub struct DryRunArgs {
    /// Print the output paths without writing anything
    #[arg(long, help_heading = OptionGroup::Outputs.heading(), hide_short_help = true)]
    pub dry_run: bool,
}

#[derive(clap::Args)]
pub struct AllowedDirectoryArgs {
    /// Let a model refer to files below this directory, besides its own; may be repeated
    #[arg(long, value_name = "DIR", help_heading = "Inputs", hide_short_help = true, value_hint = ValueHint::DirPath)]
    pub allow_directory: Vec<PathBuf>,
}

#[test]
fn argument_definitions_are_consistent() {
    Cli::command().debug_assert();
}
