//! `compare`: measures the error between two normal maps, or of each block format on one.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use normalsmith::batch::records::{build_comparison_record, build_format_record, merge_objects, prepend_input};
use normalsmith::batch::{ConflictAction, Destination, Job, OutputFile};
use normalsmith::config::{OptionDescriptor, OptionGroup};
use normalsmith::io::{self, Container, WriteOptions};
use normalsmith::{Comparison, Generator, Texture};
use serde_json::json;

use crate::cli::args::{JobArgs, OptionSet, is_source_option};
use crate::cli::console::Console;
use crate::cli::hints::format_error;
use crate::cli::setup::{self, OrUsageError};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// A normal map, or a height map to generate one from
    #[arg(value_name = "A")]
    first: PathBuf,
    /// The map to compare with A
    #[arg(value_name = "B", required_unless_present = "formats", conflicts_with_all = ["formats", "sheet", "quality"])]
    second: Option<PathBuf>,
    /// Write a heat map of the angular error: black is zero and white is the maximum
    #[arg(long, value_name = "FILE", conflicts_with = "formats")]
    heatmap: Option<PathBuf>,
    /// The angle that is white in the heat map [default: the maximum error]
    #[arg(long, value_name = "DEGREES", requires = "heatmap", value_parser = parse_angle)]
    heatmap_max: Option<f64>,
    /// Measure the error of every block format on A
    #[arg(long)]
    formats: bool,
    /// Write a contact sheet with a lit preview of each format
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,
    #[command(flatten)]
    job: JobArgs<Self>,
}

impl OptionSet for Args {
    const LIGHTING_REQUIRES: Option<&str> = Some("sheet");

    fn accepts_option(descriptor: &OptionDescriptor) -> bool {
        is_source_option(descriptor) || descriptor.group == OptionGroup::Lighting || descriptor.key == "quality"
    }
}

fn parse_angle(text: &str) -> Result<f64, &'static str> {
    let degrees = text.parse().ok().filter(|&degrees| degrees > 0.0 && degrees <= 180.0);
    degrees.ok_or("expected an angle greater than 0 and at most 180 degrees")
}

pub fn run(args: &Args, console: &mut Console) -> Result<()> {
    let image_path = args.heatmap.as_ref().or(args.sheet.as_ref());
    console.reserve_stdout(image_path.map(PathBuf::as_path))?;
    let mut config = args.job.config.clone();
    if let Some(path) = image_path {
        config.ext = Destination::File(path.clone()).select_container(config.ext).or_usage_error()?;
    }
    let job = setup::create_job(&config)?;
    let generator = setup::create_generator(&config)?;

    let protected = job.collect_protected_files([&args.first].into_iter().chain(&args.second));
    let mut run_comparison = || -> Result<()> {
        image_path.iter().try_for_each(|path| protected.validate_output(path))?;
        let image = match &args.second {
            Some(second) => compare_pair(args, second, &generator, &job, console)?,
            None => compare_formats(args, &generator, &job, console)?,
        };
        image_path.zip(image).map_or(Ok(()), |(path, image)| write_image(path, &image, job.container, console))
    };
    if let Err(error) = run_comparison() {
        console.report_failure(&args.first, error.as_ref());
    }
    Ok(())
}

/// Prints the error between the two maps. Returns the heat map, if one was requested.
fn compare_pair(
    args: &Args,
    second_path: &Path,
    generator: &Generator,
    job: &Job,
    console: &mut Console,
) -> Result<Option<Texture>> {
    let first_path = args.first.as_path();
    let [first, second] = job.import.load_normal_pair(generator, [first_path, second_path], &job.settings)?;
    for (path, normals) in [(first_path, &first), (second_path, &second)] {
        console.print_message(format_args!("{}: {}", path.display(), normals.identity()));
    }
    let comparison = first
        .compare(&second)
        .map_err(|error| anyhow!("{} and {}: {}", first_path.display(), second_path.display(), format_error(&error)))?;
    let fields = json!({ "input": first_path.to_string_lossy(), "other": second_path.to_string_lossy() });
    let Comparison { mean_degrees, max_degrees, psnr, .. } = comparison;
    console.print_result(
        merge_objects([fields, build_comparison_record(&comparison)]),
        format_args!("mean {mean_degrees:.3}°, max {max_degrees:.3}°, PSNR {}", format_psnr(psnr)),
    );
    let white_degrees = args.heatmap_max.unwrap_or(max_degrees);
    Ok(args.heatmap.is_some().then(|| first.heat_map(&second, white_degrees)).transpose()?)
}

/// Prints the error of each block format. Returns the contact sheet, if one was requested.
fn compare_formats(args: &Args, generator: &Generator, job: &Job, console: &mut Console) -> Result<Option<Texture>> {
    let source = job.import.load(&args.first, &job.settings)?;
    let formats = generator
        .compare_formats(&source.image, &source.settings, args.sheet.is_some())
        .map_err(|error| source.wrap_error(error))?;
    console.print_message(format_args!("{}: {}", args.first.display(), formats.identity));
    if !console.is_json() {
        console.write_stdout(b"format      bits     mean      max      PSNR\n");
    }
    for cost in &formats.costs {
        let (name, bits_per_texel) = (cost.name, cost.format.block_bytes() / 2);
        let Comparison { mean_degrees, max_degrees, psnr, .. } = cost.error;
        let row =
            format!("{name:<11}{bits_per_texel:>5}{mean_degrees:>8.3}°{max_degrees:>8.2}°{:>10}", format_psnr(psnr));
        console.print_result(prepend_input(&args.first, build_format_record(cost)), row);
    }
    Ok(formats.sheet)
}

fn format_psnr(psnr: Option<f64>) -> String {
    psnr.map_or("infinite".to_owned(), |psnr| format!("{psnr:.2} dB"))
}

fn write_image(path: &Path, image: &Texture, container: Container, console: &Console) -> Result<()> {
    OutputFile { path: path.to_owned(), on_conflict: ConflictAction::Replace }.create_parent_directories()?;
    io::write(path, image, &WriteOptions { container, replace: true, ..WriteOptions::default() })?;
    console.print_message(format_args!("wrote {}", path.display()));
    Ok(())
}
