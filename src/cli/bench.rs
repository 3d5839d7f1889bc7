//! `bench`: benchmarks the main job in memory.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use normalsmith::batch::records::get_backend_name;
use normalsmith::batch::{Job, TaskError};
use normalsmith::config::{OptionDescriptor, OptionGroup};
use normalsmith::{Generator, Size, Timings};
use serde_json::{Value, json};

use crate::cli::args::{JobArgs, OptionSet, is_source_option};
use crate::cli::console::Console;
use crate::cli::setup::{self, OrUsageError};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Images to benchmark, in sequence
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Minimum duration per input; the job runs at least three times
    #[arg(long, value_name = "S", default_value = "1", value_parser = parse_seconds)]
    seconds: Duration,
    #[command(flatten)]
    job: JobArgs<Self>,
}

impl OptionSet for Args {
    fn accepts_option(descriptor: &OptionDescriptor) -> bool {
        is_source_option(descriptor)
            || descriptor.key == "size"
            || matches!(descriptor.group, OptionGroup::Maps | OptionGroup::Storage) && descriptor.key != "materials"
    }
}

fn parse_seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub fn run(args: &Args, console: &mut Console) -> Result<()> {
    let job = setup::create_job(&args.job.config)?;
    job.require_single_size("bench").or_usage_error()?;
    let generator = setup::create_generator(&args.job.config)?;
    for input in &args.inputs {
        match measure_input(&generator, &job, input, args.seconds) {
            Ok((size, timings)) => {
                console.print_result(build_json(input, size, &timings), format_text(input, size, &timings)?);
            }
            Err(failure) => console.report_failure(input, &failure),
        }
    }
    Ok(())
}

fn measure_input(
    generator: &Generator,
    job: &Job,
    input: &Path,
    duration: Duration,
) -> Result<(Size, Timings), TaskError> {
    let source = job.import.load(input, &job.settings)?;
    let timings =
        generator.time(&source.image, &source.settings, duration).map_err(|error| source.wrap_error(error))?;
    Ok((source.image.size(), timings))
}

fn to_ms(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

fn to_megapixels(size: Size) -> f64 {
    size.area() as f64 / 1e6
}

fn build_json(input: &Path, size: Size, timings: &Timings) -> Value {
    let mut object = json!({
        "input": input.to_string_lossy(),
        "backend": get_backend_name(timings.adapter.as_deref()),
        "adapter": timings.adapter,
        "megapixels": to_megapixels(size),
        "runs": timings.runs,
        "median_ms": to_ms(timings.median),
        "min_ms": to_ms(timings.min),
    });
    if let Some(round_trip) = timings.round_trip {
        object["passes"] =
            timings.passes.iter().map(|(name, time)| json!({ "name": name, "ms": to_ms(*time) })).collect();
        object["round_trip_ms"] = to_ms(round_trip).into();
        object["copy_ms"] = timings.copy.map(to_ms).into();
        object["hardware"] = (!timings.software).into();
    }
    object
}

fn format_text(input: &Path, size: Size, timings: &Timings) -> Result<String> {
    let Timings { runs, median, min, .. } = *timings;
    let mut text = format!("{}: {size} on {}\n", input.display(), timings.adapter.as_deref().unwrap_or("the CPU"));
    let megapixels_per_second = to_megapixels(size) / median.as_secs_f64();
    write!(
        text,
        "{:10.3} ms  median of {runs} runs: {megapixels_per_second:.0} Mpx/s\n{:10.3} ms  fastest",
        to_ms(median),
        to_ms(min)
    )?;
    for (name, time) in &timings.passes {
        write!(text, "\n{:10.3} ms  pass: {name}", to_ms(*time))?;
    }
    if let Some(round_trip) = timings.round_trip {
        write!(text, "\n{:10.3} ms  with upload and readback", to_ms(round_trip))?;
    }
    if let Some(copy) = timings.copy {
        write!(text, "\n{:10.3} ms  a plain RGBA8 texture copy", to_ms(copy))?;
    }
    if timings.software {
        text += "\nThis is a software adapter: its timings are not representative of a GPU.";
    }
    Ok(text)
}
