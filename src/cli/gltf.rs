//! `gltf`: repairs, generates or compresses the normal textures of a model.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueHint;
use normalsmith::Statistics;
use normalsmith::batch::gltf::{ModelError, ModelErrorKind, ModelJob, ModelPlan, TextureAction, TextureReport};
use normalsmith::batch::records::{build_generation_record, merge_objects};
use normalsmith::batch::{Diagnostic, HintSyntax};
use normalsmith::config::{OptionDescriptor, OptionGroup};
use serde_json::{Value, json};

use crate::cli::args::{
    AllowedDirectoryArgs, DryRunArgs, JobArgs, OptionSet, describe_common_option, is_source_option,
};
use crate::cli::console::Console;
use crate::cli::hints::Flags;
use crate::cli::setup::{self, OrUsageError};

#[derive(clap::Args)]
#[group(skip)]
#[command(
    mut_arg("size", |argument| describe_common_option(argument, "Size of the normal textures: WxH, the longer side or a percentage")),
    mut_arg("compress", |argument| describe_common_option(argument, "Format of the normal textures: uastc (KTX2) or none (PNG) [default: as in the input]")),
    mut_arg("input-green", |argument| argument.hide_short_help(false).help_heading(None)),
    mut_arg("green", |argument| argument.hide(true)),
    mut_arg("preset", |argument| argument.hide(true)),
)]
pub struct Args {
    /// A .gltf or .glb file
    #[arg(value_name = "MODEL", value_hint = ValueHint::FilePath)]
    model: PathBuf,
    /// Output model (.gltf or .glb) or directory
    #[arg(short, long, value_name = "MODEL", required_unless_present = "in_place", value_hint = ValueHint::AnyPath)]
    output: Option<PathBuf>,
    /// Replace the input model; the files that it refers to are kept
    #[arg(long)]
    in_place: bool,
    /// Generate a normal texture from the base color of each material that has none
    #[arg(long)]
    generate: bool,
    /// Replace existing files that have a derived name, unless they belong to another model
    #[arg(long, help_heading = OptionGroup::Outputs.heading(), hide_short_help = true)]
    overwrite: bool,
    #[command(flatten)]
    access: AllowedDirectoryArgs,
    #[command(flatten)]
    job: JobArgs<Self>,
    #[command(flatten)]
    mode: DryRunArgs,
}

impl OptionSet for Args {
    fn accepts_option(descriptor: &OptionDescriptor) -> bool {
        let keys =
            ["max-pixels", "size", "preset", "green", "flip-x", "bits", "compress", "quality", "zstd", "no-zstd"];
        is_source_option(descriptor) && descriptor.group != OptionGroup::Decoding || keys.contains(&descriptor.key)
    }
}

pub fn run(args: Args, console: &mut Console) -> Result<()> {
    let mut job = setup::classify_job_error(ModelJob::from_config(&args.job.config))?;
    (job.generate, job.in_place, job.overwrite) = (args.generate, args.in_place, args.overwrite);
    job.allowed_directories = args.access.allow_directory;
    job.statistics = if console.is_json() { Statistics::Full } else { Statistics::Sampled };
    let generator = setup::create_generator(&args.job.config)?;

    let result = job.plan(&generator, &args.model, args.output.as_ref().unwrap_or(&args.model));
    match result.and_then(|plan| if args.mode.dry_run { Ok(plan) } else { plan.write().map(|()| plan) }) {
        Ok(plan) => report_plan(&args.model, &plan, &job, args.mode.dry_run, console),
        Err(error @ ModelError { kind: ModelErrorKind::UnknownOutputExtension, .. }) => Err(error).or_usage_error()?,
        Err(error) => console.report_failure(&args.model, &error),
    }
    Ok(())
}

fn report_plan(input: &Path, plan: &ModelPlan, job: &ModelJob, is_dry_run: bool, console: &mut Console) {
    let print_message = |message: &str| console.print_message(format_args!("{}: {message}", input.display()));
    for texture in &plan.textures {
        let action = match texture.action {
            TextureAction::Generated => "generated a normal texture",
            action => action.name(),
        };
        print_message(&format!(
            "{}: {}",
            texture.label,
            [vec![action.to_owned()], list_notes(texture)].concat().join("; ")
        ));
    }
    if let Some(style) = plan.textures.iter().find_map(|texture| texture.generation.as_ref()?.suggested_style) {
        print_message(&Flags.format_diagnostic(&Diagnostic::StyleSuggested(style)));
    }
    match job.generate {
        _ if !plan.textures.is_empty() => {}
        true => print_message("no material has a normal texture or a base color texture"),
        false => print_message("no material has a normal texture; consider `--generate`"),
    }

    for planned in &plan.files {
        let path = &planned.file.path;
        match planned.is_unchanged {
            true => console.print_message(format_args!("{} is up to date", path.display())),
            false if !is_dry_run => console.print_message(format_args!("wrote {}", path.display())),
            false if console.is_json() => {}
            false => console.write_stdout(&[path.as_os_str().as_encoded_bytes(), b"\n"].concat()),
        }
    }
    let unchanged_files = plan.files.iter().filter(|planned| planned.is_unchanged);
    console.print_json(json!({
        "input": input.to_string_lossy(),
        "outputs": plan.files.iter().map(|planned| planned.file.path.to_string_lossy()).collect::<Value>(),
        "unchanged": unchanged_files.map(|planned| planned.file.path.to_string_lossy()).collect::<Value>(),
        "textures": plan.textures.iter().map(build_texture_json).collect::<Value>(),
    }));
}

pub fn list_notes(texture: &TextureReport) -> Vec<String> {
    let diagnostics = texture.generation.iter().flat_map(|report| &report.diagnostics);
    let notes = diagnostics.map(|diagnostic| Flags.format_diagnostic(diagnostic));
    notes.chain(texture.note.map(|note| Flags.append_hints(note, "consider", &note.list_hints()))).collect()
}

pub fn build_texture_json(texture: &TextureReport) -> Value {
    let object = json!({ "label": texture.label, "slots": texture.slots, "action": texture.action.name() });
    let details = texture.generation.as_ref().map(|report| build_generation_record(report, &Flags)).unwrap_or_default();
    merge_objects([object, details, json!({ "notes": list_notes(texture) })])
}
