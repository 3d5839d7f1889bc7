//! `build`: brings the outputs of a project up to date.

mod report;
mod watch;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use clap::ValueHint;
use normalsmith::batch::BatchError;
use normalsmith::batch::project::{BuildError, BuildOptions, BuildSummary, Project, Shard};
use normalsmith::config::{OptionDescriptor, OptionGroup};
use normalsmith::{Generator, Statistics};
use report::Reporter;

use crate::cli::args::{JobArgs, OptionSet, describe_common_option};
use crate::cli::console::Console;
use crate::cli::setup::{self, OrUsageError, UsageError};

#[derive(clap::Args)]
#[group(skip)]
#[command(
    after_help = "Job options, such as --quality fast, override the project file. --help lists them.",
    mut_arg("output", |argument| describe_common_option(argument, "Output directory, in place of the project's")),
    mut_arg("overwrite", |argument| describe_common_option(argument, "Also replace or prune outputs that were edited, or that no build wrote")),
)]
pub struct Args {
    /// A project file or its directory [default: the nearest normalsmith.toml, here or above]
    #[arg(value_name = "PROJECT", value_hint = ValueHint::AnyPath)]
    project: Option<PathBuf>,
    /// Write nothing, and exit with status 1 if an output is stale or has no source
    #[arg(long, conflicts_with_all = ["watch", "depfile"])]
    check: bool,
    /// Remove the outputs that no input gives any longer
    #[arg(long)]
    prune: bool,
    /// Build again whenever a file changes
    #[arg(long)]
    watch: bool,
    /// Build only part I of N, where I is from 1 to N
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Write the dependencies for Make or Ninja; their target is FILE with the extension .stamp
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    depfile: Option<PathBuf>,
    #[command(flatten)]
    job: JobArgs<Self>,
}

impl OptionSet for Args {
    const HAS_PROJECT: bool = true;

    fn accepts_option(descriptor: &OptionDescriptor) -> bool {
        Project::accepts_option(descriptor)
    }

    fn is_common_option(descriptor: &OptionDescriptor) -> bool {
        descriptor.is_common && descriptor.group == OptionGroup::Outputs
    }
}

pub fn run(args: &Args, console: &mut Console) -> Result<()> {
    let path = find_project_file(args.project.as_deref().or(args.job.project_path.as_deref()))?;
    let project = read_project(&path, args)?;
    let generator = setup::create_generator(&project.to_config())?;
    if !args.watch {
        return build_once(&project, &generator, args, console).map(drop);
    }
    let build = |project: &Project, console: &mut Console| build_once(project, &generator, args, console);
    watch::rebuild_on_change(&path, console, || read_project(&path, args), build)
}

fn find_project_file(argument: Option<&Path>) -> Result<PathBuf> {
    if let Some(path) = argument {
        return Ok(if path.is_dir() { path.join(Project::FILE_NAME) } else { path.to_owned() });
    }
    let depth = std::env::current_dir()?.ancestors().position(|directory| directory.join(Project::FILE_NAME).is_file());
    let message =
        || format!("no {} is here or in a directory above; `normalsmith init` creates one", Project::FILE_NAME);
    Ok(std::iter::repeat_n("..", depth.ok_or_else(|| UsageError(message()))?).chain([Project::FILE_NAME]).collect())
}

fn read_project(path: &Path, args: &Args) -> Result<Project> {
    let mut project = Project::read(path).or_usage_error()?;
    project.overrides.clone_from(&args.job.layers);
    Ok(project)
}

fn build_once(project: &Project, generator: &Generator, args: &Args, console: &mut Console) -> Result<BuildSummary> {
    let statistics = if console.is_json() { Statistics::Full } else { Statistics::Sampled };
    let options = BuildOptions { check: args.check, prune: args.prune, shard: args.shard, statistics };
    let mut reporter =
        Reporter { project, is_check: args.check, start_time: Instant::now(), console, is_style_suggested: false };
    let result = project.build(generator, &options, |event| reporter.print_event(event));
    reporter.console.finish_progress();
    let summary = match result {
        Err(BuildError::Config(_) | BuildError::Batch(BatchError::Collision { .. })) => result.or_usage_error()?,
        result => result?,
    };
    reporter.print_summary(&summary);
    args.depfile.iter().try_for_each(|path| summary.write_depfile(path))?;
    Ok(summary)
}
