//! `inspect`: identifies each image, and summarizes a set of textures.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use normalsmith::batch::gltf::{Model, TextureInspection, is_model_path};
use normalsmith::batch::records::{build_layer_record, build_texture_record, prepend_input};
use normalsmith::batch::{Import, ProtectedFiles, for_each_file};
use normalsmith::config::{OptionDescriptor, OptionGroup};
use normalsmith::{Alpha, Channels, Content, Inspection, LayerShape, Layout, SampleType};
use serde_json::Value;

use crate::cli::args::{AllowedDirectoryArgs, InputArgs, JobArgs, OptionSet};
use crate::cli::console::Console;
use crate::cli::report;
use crate::cli::setup::{self, OrUsageError};

/// The only warning that is not a fault.
const UNKNOWN_GREEN: &str = "green unknown";

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    inputs: InputArgs,
    /// Exit with status 1 if any texture has a fault
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    access: AllowedDirectoryArgs,
    #[command(flatten)]
    job: JobArgs<Self>,
}

impl OptionSet for Args {
    fn accepts_option(descriptor: &OptionDescriptor) -> bool {
        matches!(descriptor.group, OptionGroup::Decoding | OptionGroup::Device)
    }
}

pub fn run(args: Args, console: &mut Console) -> Result<()> {
    let (generator, inputs) = (setup::create_generator(&args.job.config)?, args.inputs.into_inputs()?);
    let import = Import { use_true_scale: false, ..Import::from_config(&args.job.config) };
    let mut scan = inputs.scan_files().or_usage_error()?;
    scan.errors.iter().for_each(|error| console.report_failure(&error.path, error));
    let other_maps = std::mem::take(&mut scan.skipped.other_maps);
    let scanned_models = std::mem::take(&mut scan.skipped.models);
    let (named_models, paths): (Vec<_>, Vec<_>) =
        scan.inputs.into_iter().map(|input| input.path).chain(other_maps).partition(|path| is_model_path(path));
    if paths.is_empty() && named_models.is_empty() && scanned_models.is_empty() {
        bail!(report::format_empty_scan(&inputs.paths, &scan.skipped));
    }
    report::format_scan_counts(&scan.skipped).iter().for_each(|count| console.print_message(count));

    let count_pixels = |path: &&PathBuf| {
        let dimensions = normalsmith::io::read_dimensions(path, &import.read);
        dimensions.map_or(0, |(size, shape)| size.area() * shape.layer_count())
    };
    let mut audit = Audit::default();
    console.start_progress(paths.len());
    for_each_file(
        &paths,
        count_pixels,
        |path| (path, import.inspect(&generator, path.as_path().into())),
        |(path, result)| {
            console.advance_progress();
            match result {
                Ok((shape, layers)) => {
                    for (index, inspection) in layers.iter().enumerate() {
                        print_layer(console, path, shape, index, inspection);
                    }
                    audit.add_file(path, &layers[0]);
                    layers[1..].iter().for_each(|inspection| audit.add_warnings(path, inspection));
                }
                Err(failure) => console.report_failure(path, &failure),
            }
        },
    );
    console.finish_progress();

    // A scanned model may refer to any scanned file, which is reported once, as a file.
    let scan_roots = inputs.paths.iter().filter(|path| path.is_dir()).cloned();
    let allowed_directories: Vec<_> = args.access.allow_directory.into_iter().chain(scan_roots).collect();
    let reported_files = ProtectedFiles::from_iter(paths.iter().filter(|_| !scanned_models.is_empty()));
    for path in named_models.iter().chain(&scanned_models) {
        let is_named = named_models.contains(path);
        match Model::read(path, &allowed_directories) {
            Ok(model) => {
                let textures =
                    model.inspect_textures(&generator, &import, |file| is_named || !reported_files.contains(&file));
                if is_named && textures.is_empty() {
                    console.print_message(format_args!("{}: the model has no textures", path.display()));
                }
                textures.iter().for_each(|texture| report_texture(path, texture, &mut audit, console));
            }
            Err(failure) => console.report_failure(path, &failure),
        }
    }
    let has_many_inputs = paths.len() + named_models.len() + scanned_models.len() > 1;
    if has_many_inputs && !console.is_json() {
        console.print_result(Value::Null, audit.format_summary());
    }
    if args.strict {
        let faults = audit.warnings.iter().filter(|&(&warning, _)| warning != UNKNOWN_GREEN);
        for (fault, paths) in faults {
            paths.iter().for_each(|path| console.print_error(format_args!("{}: {fault}", path.display())));
        }
    }
    Ok(())
}

/// Prints one line for a texture of the model at `path`.
fn report_texture(path: &Path, texture: &TextureInspection, audit: &mut Audit, console: &mut Console) {
    let inspection = match &texture.result {
        Ok(inspection) => inspection,
        Err(failure) => return console.report_failure(path, failure),
    };
    let slot_names = BTreeSet::from_iter(texture.slots.iter().filter_map(|pointer| pointer.rsplit('/').next()));
    let usage = if slot_names.is_empty() { "no material".to_owned() } else { Vec::from_iter(slot_names).join(", ") };
    let name = format!("{}: texture {} ({usage}), {}", path.display(), texture.texture, texture.label);
    let text = format!("{name}: {}; {}", inspection.identity, format_details(inspection));
    console.print_result(prepend_input(path, build_texture_record(inspection, texture)), text);
    audit.add_file(Path::new(&name), inspection);
}

fn print_layer(console: &mut Console, path: &Path, shape: LayerShape, index: usize, inspection: &Inspection) {
    let mut text = format_text(path, inspection);
    if shape != LayerShape::default() {
        text += &format!(", layer {index} of {shape}");
    }
    console.print_result(prepend_input(path, build_layer_record(inspection, shape, index)), text);
}

fn format_text(path: &Path, inspection: &Inspection) -> String {
    format!("{}: {}\n    {}", path.display(), inspection.identity, format_details(inspection))
}

fn format_details(inspection: &Inspection) -> String {
    let tiling = match inspection.tiles {
        [true, true] => "tiles",
        [true, false] => "tiles in x only",
        [false, true] => "tiles in y only",
        [false, false] => "does not tile",
    };
    let details = [
        Some(format!("{} {}", inspection.size, format_layout(inspection.layout))),
        inspection.alpha.map(|alpha| if alpha == Alpha::Mask { "alpha is a mask" } else { "alpha is data" }.to_owned()),
        Some(tiling.to_owned()),
        inspection.range.map(|[low, high]| format!("heights {} to {}", low as f32, high as f32)),
        inspection.tilt.map(|tilt| format!("mean tilt {:.0}°, max tilt {:.0}°", tilt.mean_degrees, tilt.max_degrees)),
    ];
    details.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn format_layout(Layout { channels, sample }: Layout) -> String {
    let depth = match sample {
        SampleType::U8 => "8-bit",
        SampleType::U16 => "16-bit",
        SampleType::I16 => "signed 16-bit",
        SampleType::F32 => "float",
    };
    let channels = match channels {
        Channels::Grey => "grey",
        Channels::GreyAlpha => "grey and alpha",
        Channels::Rg => "RG",
        Channels::Rgb => "RGB",
        Channels::Rgba => "RGBA",
    };
    format!("{depth} {channels}")
}

/// Counts the properties of a set of textures, and lists the files that have each warning.
#[derive(Default)]
struct Audit {
    kind_counts: BTreeMap<&'static str, usize>,
    green_counts: BTreeMap<&'static str, usize>,
    swizzle_counts: BTreeMap<String, usize>,
    warnings: BTreeMap<&'static str, Vec<PathBuf>>,
}

impl Audit {
    fn add_file(&mut self, path: &Path, inspection: &Inspection) {
        let identity = inspection.identity;
        *self.kind_counts.entry(identity.content.name()).or_default() += 1;
        if let Some(encoding) = identity.encoding() {
            *self.green_counts.entry(identity.known_green().map_or("unknown", |green| green.name())).or_default() += 1;
            *self.swizzle_counts.entry(encoding.swizzle.to_string()).or_default() += 1;
        }
        self.add_warnings(path, inspection);
    }

    /// Lists a file once under each warning, however many of its layers have it.
    fn add_warnings(&mut self, path: &Path, Inspection { identity, .. }: &Inspection) {
        let mut warnings = Vec::new();
        if let Some(encoding) = identity.encoding() {
            warnings.extend(encoding.faults.iter_names());
            warnings.extend(identity.known_green().is_none().then_some(UNKNOWN_GREEN));
        }
        warnings.extend(identity.green_disputed.then_some("green contradicts the pixels"));
        warnings.extend(identity.name_disputed.then_some("named as a normal map, but is not one"));
        warnings.extend((identity.content == Content::ObjectSpace).then_some("object space"));
        for warning in warnings {
            let paths = self.warnings.entry(warning).or_default();
            paths.extend(paths.last().is_none_or(|last| last != path).then(|| path.to_owned()));
        }
    }

    fn format_summary(&self) -> String {
        let mut text = format!(
            "\n{}: {}",
            report::format_file_count(self.kind_counts.values().sum()),
            format_counts(&self.kind_counts)
        );
        if !self.green_counts.is_empty() {
            text += &format!(
                "\ngreen: {}\nswizzle: {}",
                format_counts(&self.green_counts),
                format_counts(&self.swizzle_counts)
            );
        }
        for (warning, paths) in &self.warnings {
            text += &format!("\n{}", report::format_file_list(warning, paths));
        }
        text
    }
}

/// Lists the names with their counts, in descending order of count.
fn format_counts(counts: &BTreeMap<impl std::fmt::Display, usize>) -> String {
    let mut counts: Vec<_> = counts.iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts.iter().map(|(name, count)| format!("{name} {count}")).collect::<Vec<_>>().join(", ")
}
