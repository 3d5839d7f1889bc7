//! `animate`: generates animated normals, as one frame, numbered frames, or a lit GIF or APNG.

use std::path::PathBuf;

use anyhow::Result;
use normalsmith::batch::{FrameSequence, Inputs, Job, Outputs};
use normalsmith::config::{JobConfig, OptionDescriptor, OptionGroup};
use normalsmith::io::{AnimationTiming, Container};
use normalsmith::{Animation, Map, Statistics};

use crate::cli::args::{DryRunArgs, JobArgs, OptionSet, is_source_option};
use crate::cli::console::Console;
use crate::cli::generate;
use crate::cli::report::{self, Summary};
use crate::cli::setup::{self, OrUsageError, UsageError};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// A height map or a normal map
    #[arg(value_name = "INPUT")]
    path: PathBuf,
    /// The animation map: amplitude in red, frequency in green and phase in blue
    #[arg(long, value_name = "FILE")]
    map: PathBuf,
    /// The time of the frame, or of the first one, in seconds
    #[arg(long, value_name = "T", default_value = "0", allow_negative_numbers = true)]
    time: f64,
    /// Write this many frames to a directory, or with --lit to a .gif or .apng
    #[arg(long, value_name = "N")]
    frames: Option<u32>,
    /// Frames per second
    #[arg(long, value_name = "F", default_value = "30", requires = "frames", allow_negative_numbers = true)]
    fps: f64,
    /// Write lit previews, as `preview` does, instead of normal maps
    #[arg(long)]
    lit: bool,
    #[command(flatten)]
    job: JobArgs<Self>,
    #[command(flatten)]
    mode: DryRunArgs,
}

impl OptionSet for Args {
    const LIGHTING_REQUIRES: Option<&str> = Some("lit");

    fn accepts_option(descriptor: &OptionDescriptor) -> bool {
        use OptionGroup::{Lighting, Outputs, Storage};
        is_source_option(descriptor) || matches!(descriptor.group, Outputs | Storage | Lighting)
    }
}

pub fn run(mut args: Args, console: &mut Console) -> Result<()> {
    args.job.config.maps = vec![if args.lit { Map::Preview } else { Map::Normal }];
    let outputs = Outputs::from_config(&args.job.config).or_usage_error()?;
    match args.frames {
        Some(frames) => {
            generate_sequence(&args, AnimationTiming { frame_count: frames, fps: args.fps }, &outputs, console)
        }
        None => generate_single_frame(&args, &outputs, console),
    }
}

fn generate_single_frame(args: &Args, outputs: &Outputs, console: &mut Console) -> Result<()> {
    let config = &args.job.config;
    if let Err(error) = outputs.destination.select_container(config.ext) {
        return Err(UsageError(format!("{error}; a .gif or .apng needs --frames")).into());
    }
    let inputs = Inputs { paths: vec![args.path.clone()], ..Inputs::default() };
    generate::run_batch(create_animated_job(args, config)?, &inputs, config, args.mode.dry_run, console)
}

fn generate_sequence(args: &Args, timing: AnimationTiming, outputs: &Outputs, console: &mut Console) -> Result<()> {
    let mut config = args.job.config.clone();
    console.reserve_stdout(config.output.as_deref().filter(|_| !args.mode.dry_run))?;
    let format = FrameSequence::select_format(&outputs.destination, config.maps[0], timing).or_usage_error()?;
    if format.is_some() {
        // The frames of an animation file have the pixel format of a PNG.
        (config.output, config.ext) = (None, Container::Png);
    }
    let mut job = create_animated_job(args, &config)?;
    job.settings.statistics = Statistics::Sampled;
    let generator = setup::create_generator(&config)?;
    let mut summary = Summary::new(if format.is_some() { 1 } else { timing.frame_count as usize });
    let sequence = match FrameSequence::plan(&job, &args.path, timing, outputs) {
        Ok(sequence) if args.mode.dry_run => {
            report::print_planned_outputs(
                &args.path,
                sequence.iter_targets(),
                &sequence.skipped_outputs,
                None,
                console,
            );
            return Ok(());
        }
        sequence => sequence,
    };
    console.start_progress(timing.frame_count as usize);
    let result = sequence.and_then(|sequence| sequence.run(&generator, &job, |index| console.set_progress(index)));
    console.finish_progress();
    summary.report_input(&args.path, result, console);
    summary.print_totals(console);
    Ok(())
}

fn create_animated_job(args: &Args, config: &JobConfig) -> Result<Job> {
    let mut job = setup::create_job(config)?;
    job.settings.animation = Some(Animation { map: job.load_texture(&args.map)?, time: args.time });
    job.settings.check().or_usage_error()?;
    Ok(job)
}
