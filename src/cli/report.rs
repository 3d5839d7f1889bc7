//! Reports the result of each input of a batch, and a summary of all of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use normalsmith::GreenSource;
use normalsmith::batch::records::{build_paths_record, build_task_record};
use normalsmith::batch::{Batch, Diagnostic, HintSyntax, OutputFile, SkipReason, SkippedFiles, TaskError, TaskReport};

use crate::cli::console::Console;
use crate::cli::hints::Flags;

/// The running totals of a batch.
pub struct Summary {
    start_time: Instant,
    input_count: usize,
    written_count: usize,
    unchanged_count: usize,
    skipped_count: usize,
    skipped_input_count: usize,
    failed_count: usize,
    /// The counts of the scanned files that are not inputs, as text.
    scan_counts: Vec<String>,
    /// The input normal maps whose green was assumed.
    unknown_green_paths: Vec<PathBuf>,
    is_style_suggested: bool,
}

impl Summary {
    pub fn new(input_count: usize) -> Self {
        Self {
            start_time: Instant::now(),
            input_count,
            written_count: 0,
            unchanged_count: 0,
            skipped_count: 0,
            skipped_input_count: 0,
            failed_count: 0,
            scan_counts: Vec::new(),
            unknown_green_paths: Vec::new(),
            is_style_suggested: false,
        }
    }

    pub fn from_batch(batch: &Batch) -> Self {
        Self { scan_counts: format_scan_counts(&batch.skipped), ..Self::new(batch.tasks.len()) }
    }

    /// Prints the result of one input, and adds it to the totals.
    pub fn report_input(&mut self, input: &Path, result: Result<TaskReport, TaskError>, console: &mut Console) {
        console.advance_progress();
        let outcome = match result {
            Ok(outcome) => outcome,
            Err(failure) => {
                self.failed_count += 1;
                return console.report_failure(input, &failure);
            }
        };
        self.written_count += outcome.outputs.len() - outcome.unchanged_outputs.len();
        self.unchanged_count += outcome.unchanged_outputs.len();
        self.skipped_input_count += usize::from(outcome.skip_reason.is_some());
        print_skip_reason(input, outcome.skip_reason.as_ref(), console);
        self.skipped_count += outcome.skipped_outputs.len();
        if let Some(report) = &outcome.generation {
            if report.resolved.input.green_source == Some(GreenSource::Assumed) {
                self.unknown_green_paths.push(input.to_owned());
            }
            let suggestion =
                report.suggested_style.filter(|_| !self.is_style_suggested).map(Diagnostic::StyleSuggested);
            self.is_style_suggested |= suggestion.is_some();
            for diagnostic in report.diagnostics.iter().chain(&suggestion) {
                console.print_message(format_args!("{}: {}", input.display(), Flags.format_diagnostic(diagnostic)));
            }
        }
        if self.is_single_input() {
            for path in &outcome.outputs {
                console.print_message(match outcome.unchanged_outputs.contains(path) {
                    true => format!("{} is up to date", path.display()),
                    false => format!("wrote {}", path.display()),
                });
            }
            outcome
                .skipped_outputs
                .iter()
                .for_each(|path| console.print_message(format_args!("kept {}", path.display())));
        }
        console.print_json(build_task_record(input, &outcome, &Flags));
    }

    /// Prints the totals, unless the batch is a single file.
    pub fn print_totals(&self, console: &Console) {
        if self.is_single_input() {
            return;
        }
        let elapsed_seconds = self.start_time.elapsed().as_secs_f64();
        let written = format!("wrote {} in {elapsed_seconds:.2} s", format_file_count(self.written_count));
        let counts = [
            (self.unchanged_count, "up to date"),
            (self.skipped_count, "kept as existing"),
            (self.skipped_input_count, "skipped in favour of another input"),
            (self.failed_count, "failed"),
        ];
        console.print_message([vec![written], format_counts(counts), self.scan_counts.clone()].concat().join("; "));
        if !self.unknown_green_paths.is_empty() {
            let heading = "green was assumed (see --input-green and --unknown-green)";
            console.print_message(format_file_list(heading, &self.unknown_green_paths));
        }
    }

    fn is_single_input(&self) -> bool {
        self.input_count == 1 && self.scan_counts.is_empty()
    }
}

/// Prints a JSON record for each scanned file that is not an input.
pub fn print_skipped_files(skipped: &SkippedFiles, console: &mut Console) {
    skipped
        .iter_reasons()
        .for_each(|(path, reason)| console.print_json(build_paths_record(path, &[], &[], Some(&reason))));
}

/// Prints the planned outputs of one input, for `--dry-run`.
pub fn print_planned_outputs<'a>(
    input: &Path,
    targets: impl Iterator<Item = &'a OutputFile>,
    skipped_outputs: &[PathBuf],
    skip_reason: Option<&SkipReason>,
    console: &mut Console,
) {
    print_skip_reason(input, skip_reason, console);
    let (mut outputs, mut kept_outputs) = (Vec::new(), skipped_outputs.to_vec());
    for target in targets {
        if target.is_retained() {
            console.print_message(format_args!("{}: exists, and must equal the result", target.path.display()));
            kept_outputs.push(target.path.clone());
        } else {
            outputs.push(target.path.clone());
        }
    }
    if console.is_json() {
        return console.print_json(build_paths_record(input, &outputs, &kept_outputs, skip_reason));
    }
    outputs.iter().for_each(|path| console.write_stdout(&[path.as_os_str().as_encoded_bytes(), b"\n"].concat()));
}

fn print_skip_reason(input: &Path, skip_reason: Option<&SkipReason>, console: &Console) {
    skip_reason.iter().for_each(|reason| console.print_message(format_args!("{}: {reason}", input.display())));
}

/// Each count that is not zero, followed by its status.
pub fn format_counts<'a>(counts: impl IntoIterator<Item = (usize, &'a str)>) -> Vec<String> {
    counts.into_iter().filter(|&(count, _)| count > 0).map(|(count, status)| format!("{count} {status}")).collect()
}

/// The counts of the scanned images that were skipped without being excluded by a glob.
pub fn format_scan_counts(skipped: &SkippedFiles) -> Vec<String> {
    let extensions = skipped.unreadable.iter().filter_map(|path| path.extension());
    let extensions =
        BTreeSet::from_iter(extensions.map(|extension| format!(".{}", extension.display()).to_lowercase()));
    format_counts([
        (skipped.other_maps.len(), "skipped as another map"),
        (skipped.previous_outputs.len(), "skipped as an earlier output"),
        (skipped.models.len(), "skipped as a glTF model"),
        (
            skipped.unreadable.len(),
            &*format!("skipped in an unreadable format ({})", Vec::from_iter(extensions).join(", ")),
        ),
    ])
}

/// The error message for directories without inputs.
pub fn format_empty_scan(directories: &[PathBuf], skipped: &SkippedFiles) -> String {
    let mut causes = format_scan_counts(skipped);
    causes.extend(format_counts([(skipped.filtered.len(), "rejected by --include or --exclude")]));
    causes.extend(skipped.output_directory.as_ref().map(|path| format!("{} is the output directory", path.display())));
    let hints = [
        (skipped.other_maps.len() + skipped.previous_outputs.len() > 0, "pass a file's path to use it"),
        (!skipped.models.is_empty(), "process a model with `normalsmith gltf`"),
        (!skipped.unreadable.is_empty(), "export such images as PNG, TIFF or EXR"),
        (!skipped.subdirectories.is_empty(), "use -r to scan the subdirectories"),
    ];
    causes.extend(hints.into_iter().filter(|&(applies, _)| applies).map(|(_, hint)| hint.to_owned()));
    if causes.is_empty() {
        causes.push("no visible file has the extension of an image; check the path, or pass a file's path".to_owned());
    }
    let directories: Vec<_> = directories.iter().map(|path| path.to_string_lossy()).collect();
    format!("{}: no images to read; {}", directories.join(", "), causes.join("; "))
}

/// A heading with the file count, followed by one indented path per line.
pub fn format_file_list(heading: &str, paths: &[PathBuf]) -> String {
    let lines = paths.iter().map(|path| format!("\n    {}", path.display()));
    format!("{heading}: {}{}", format_file_count(paths.len()), lines.collect::<String>())
}

/// `1 file`, `2 files` and so on.
pub fn format_file_count(count: usize) -> String {
    format!("{count} file{}", if count == 1 { "" } else { "s" })
}
