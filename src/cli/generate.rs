//! The main job: generates maps from input files.

use std::path::Path;

use anyhow::{Result, bail};
use normalsmith::Statistics;
use normalsmith::batch::{Batch, Inputs, Job, Outputs};
use normalsmith::config::{JobConfig, OptionDescriptor, OptionGroup};

use crate::cli::args::{DryRunArgs, InputArgs, JobArgs, OptionSet};
use crate::cli::console::Console;
use crate::cli::report::{self, Summary};
use crate::cli::setup::{self, OrUsageError};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    job: JobArgs<Self>,
    #[command(flatten)]
    mode: DryRunArgs,
}

impl OptionSet for Args {
    const APPLIES_PROJECT_RULES: bool = true;

    fn accepts_option(descriptor: &OptionDescriptor) -> bool {
        descriptor.group != OptionGroup::Lighting
    }
}

pub fn run(mut args: Args, console: &mut Console) -> Result<()> {
    let inputs = args.inputs.into_inputs()?;
    args.job.apply_project_rules(&inputs.paths)?;
    let config = &args.job.config;
    run_batch(setup::create_job(config)?, &inputs, config, args.mode.dry_run, console)
}

/// Runs `job` on every input, and reports each result. `config` supplies the output, tile set and device options.
pub fn run_batch(
    mut job: Job,
    inputs: &Inputs,
    config: &JobConfig,
    is_dry_run: bool,
    console: &mut Console,
) -> Result<()> {
    console.reserve_stdout(config.output.as_deref().filter(|_| !is_dry_run))?;
    job.settings.statistics = if console.is_json() { Statistics::Full } else { Statistics::Sampled };
    let generator = setup::create_generator(config)?;

    let batch = Batch::plan(&job, inputs, &Outputs::from_config(config).or_usage_error()?).or_usage_error()?;
    if batch.tasks.is_empty() {
        bail!(report::format_empty_scan(&inputs.paths, &batch.skipped));
    }
    if is_dry_run {
        print_plan(&batch, console);
        return Ok(());
    }
    let (mut summary, skipped) = (Summary::from_batch(&batch), batch.skipped.clone());
    console.start_progress(batch.tasks.len());
    let report_input = |input: &Path, result| summary.report_input(input, result, console);
    batch.run_with_config(&generator, &job, config, report_input);
    console.finish_progress();
    report::print_skipped_files(&skipped, console);
    summary.print_totals(console);
    Ok(())
}

/// Prints the planned outputs, and the errors that planning detected.
fn print_plan(batch: &Batch, console: &mut Console) {
    for (input, task) in &batch.tasks {
        match task {
            Err(failure) => console.report_failure(input, failure),
            Ok(task) => {
                let (targets, skip_reason) =
                    (task.targets.iter().map(|target| &target.file), task.skip_reason.as_ref());
                report::print_planned_outputs(input, targets, &task.skipped_outputs, skip_reason, console);
            }
        }
    }
    report::print_skipped_files(&batch.skipped, console);
    report::format_scan_counts(&batch.skipped).iter().for_each(|count| console.print_message(count));
}
