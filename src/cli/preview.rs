//! `preview`: renders a lit preview of the surface.

use anyhow::Result;
use normalsmith::Map;
use normalsmith::config::{OptionDescriptor, OptionGroup};

use crate::cli::args::{DryRunArgs, InputArgs, JobArgs, OptionSet, is_source_option};
use crate::cli::console::Console;
use crate::cli::{generate, setup};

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
    fn accepts_option(descriptor: &OptionDescriptor) -> bool {
        is_source_option(descriptor) || matches!(descriptor.group, OptionGroup::Outputs | OptionGroup::Lighting)
    }
}

pub fn run(args: Args, console: &mut Console) -> Result<()> {
    let mut config = args.job.config;
    config.maps = vec![Map::Preview];
    generate::run_batch(setup::create_job(&config)?, &args.inputs.into_inputs()?, &config, args.mode.dry_run, console)
}
