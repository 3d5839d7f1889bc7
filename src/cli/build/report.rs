//! Prints the events and the summary of a build.

use std::path::Path;
use std::time::Instant;

use normalsmith::batch::project::{BuildEvent, BuildSummary, Outcome, Project};
use normalsmith::batch::records::{build_paths_record, build_task_record, merge_objects};
use normalsmith::batch::{Diagnostic, HintSyntax};
use serde_json::{Map, Value, json};

use crate::cli::console::Console;
use crate::cli::gltf;
use crate::cli::hints::{Flags, format_error};
use crate::cli::report::format_counts;

pub struct Reporter<'a> {
    pub project: &'a Project,
    pub console: &'a mut Console,
    pub is_check: bool,
    pub start_time: Instant,
    pub is_style_suggested: bool,
}

impl Reporter<'_> {
    pub fn print_event(&mut self, event: BuildEvent) {
        let console = &mut *self.console;
        let create_json = |path: &Path, status| json!({ "output": path.to_string_lossy(), "status": status });
        match event {
            BuildEvent::Waiting => console.print_message("waiting for another build of this output directory"),
            BuildEvent::CorruptManifest(path) => {
                console.print_message(format_args!("{}: ignored lines that are not records", path.display()));
            }
            BuildEvent::UnmatchedRule(line) => {
                console.print_message(format_args!(
                    "{}, line {line}: this rule matches no file",
                    self.project.path.display()
                ));
            }
            BuildEvent::Started(input_count) => console.start_progress(input_count),
            BuildEvent::Input(path, outcome) => self.print_outcome(path, &outcome),
            BuildEvent::Orphan(path) => {
                console.print_json(create_json(path, "orphan"));
                let message = format_args!("{}: no input gives this output any longer; use `--prune`", path.display());
                if self.is_check { console.print_error(message) } else { console.print_message(message) }
            }
            BuildEvent::Pruned(path, Ok(())) => {
                console.print_json(create_json(path, "pruned"));
                console.print_message(format_args!("removed {}", path.display()));
            }
            BuildEvent::Pruned(path, Err(error)) => {
                let message = format_error(&error);
                console.print_json(merge_objects([create_json(path, "orphan"), json!({ "error": message })]));
                console.print_error(message);
            }
        }
    }

    fn print_outcome(&mut self, input: &Path, outcome: &Outcome) {
        let console = &mut *self.console;
        console.advance_progress();
        let details = match outcome {
            Outcome::Built(report, textures) => {
                let generation = report.generation.as_ref();
                let style = generation.and_then(|report| report.suggested_style).filter(|_| !self.is_style_suggested);
                self.is_style_suggested |= style.is_some();
                let suggestion = style.map(Diagnostic::StyleSuggested);
                let diagnostics = generation.into_iter().flat_map(|report| &report.diagnostics).chain(&suggestion);
                let notes = diagnostics.map(|diagnostic| Flags.format_diagnostic(diagnostic));
                for note in notes.chain(textures.iter().flat_map(gltf::list_notes)) {
                    console.print_message(format_args!("{}: {note}", input.display()));
                }
                let textures = (!textures.is_empty())
                    .then(|| json!({ "textures": Value::from_iter(textures.iter().map(gltf::build_texture_json)) }));
                merge_objects([build_task_record(input, report, &Flags), textures.unwrap_or_default()])
            }
            Outcome::Unchanged(outputs) if console.is_json() => build_paths_record(input, outputs, &[], None),
            Outcome::Stale(outputs, reason) => {
                console.print_error(format_args!("{}: stale, because {reason}", input.display()));
                merge_objects([build_paths_record(input, outputs, &[], None), json!({ "reason": reason.to_string() })])
            }
            Outcome::Skipped(reason) => build_paths_record(input, &[], &[], Some(reason)),
            Outcome::Failed(error) => {
                let message = format_error(&**error);
                console.print_error(&message);
                json!({ "error": message })
            }
            _ => return,
        };
        console.print_json(merge_objects([
            json!({ "input": input.to_string_lossy(), "status": outcome.name() }),
            details,
        ]));
    }

    pub fn print_summary(&mut self, summary: &BuildSummary) {
        let counts = [
            (summary.built_count, "built"),
            (summary.unchanged_count, "unchanged"),
            (summary.stale_count, "stale"),
            (summary.skipped_count, "skipped"),
            (summary.failed_count, "failed"),
            (summary.orphan_count, "orphaned"),
            (summary.pruned_count, "pruned"),
        ];
        let seconds = self.start_time.elapsed().as_secs_f64();
        let totals = Map::from_iter(counts.map(|(count, name)| (name.to_owned(), count.into())));
        self.console.print_json(json!({ "summary": totals, "seconds": seconds }));
        let text = Some(format_counts(counts).join(", ")).filter(|text| !text.is_empty());
        self.console.print_message(format_args!("{} in {seconds:.2} s", text.as_deref().unwrap_or("no inputs")));
    }
}
