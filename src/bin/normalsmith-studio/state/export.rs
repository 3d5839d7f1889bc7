//! Validates, starts and reports the export of one image.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use normalsmith::batch::{Outputs, OverwritePolicy, ProtectedFiles, TaskReport};
use normalsmith::config::JobConfig;

use super::hints::append_hints;
use super::{DestructiveAction, LayerKind, Message, Studio, command, format_error};
use crate::platform::{self, ExportRequest, ExportResult};

/// Appended to a name pattern that would give an output the path of its input.
const CONVERTED_SUFFIX: &str = "_converted";

impl Studio {
    /// The options that reproduce this image's maps from files.
    pub fn build_job_config(&self) -> JobConfig {
        let mut config = self.job_state.config.clone();
        (config.albedo, config.height_layer) = (None, self.document.layers.get_path(LayerKind::Height));
        config
    }

    /// As [`Self::build_job_config`], with a name pattern under which no output is the input.
    pub fn build_export_config(&self) -> JobConfig {
        let (mut config, input) = (self.build_job_config(), &self.document.path);
        let is_input = |output: &PathBuf| output == input || ProtectedFiles::from_iter([input]).contains(output);
        if Outputs::list_paths(&config, input).is_ok_and(|outputs| outputs.iter().any(is_input)) {
            config.name += CONVERTED_SUFFIX;
        }
        config
    }

    /// The CLI command equivalent to [`Self::export`]. It is runnable only if [`super::Document::is_on_disk`].
    pub fn format_command_line(&self) -> Result<String> {
        self.list_outputs()?;
        command::format_command_line(&self.build_export_config(), &self.document.path)
    }

    /// The files that an export writes. Fails if the options are invalid, or a file that they read failed to load.
    pub fn list_outputs(&self) -> Result<Vec<PathBuf>> {
        let config = self.build_export_config();
        if let Some(error) = config.list_linked_files().iter().find_map(|path| self.job_state.find_load_error(path)) {
            bail!(format_error(error));
        }
        Ok(Outputs::list_paths(&config, &self.document.path)?)
    }

    /// As [`Self::list_outputs`], with the image's path in the error.
    pub(super) fn list_outputs_or_name_input(&self) -> Result<Vec<PathBuf>> {
        self.list_outputs().or_else(|error| bail!("{}: {}", self.document.path.display(), format_error(&error)))
    }

    /// Requests an export, which starts when no other background task is running.
    pub fn export(&mut self) {
        self.is_export_requested |= !self.export_task.is_running();
        self.waker.wake_by_ref();
    }

    pub fn is_exporting(&self) -> bool {
        let is_blocked = matches!(self.unconfirmed_action(), Some(DestructiveAction::Overwrite(_)));
        self.is_export_requested || self.export_task.is_running() || is_blocked
    }

    /// `overwrite_policy`, if set, overrides that of the options.
    pub(super) fn start_export(&mut self, overwrite_policy: Option<OverwritePolicy>) {
        if let Err(error) = self.list_outputs() {
            return self.report_error(&error);
        }
        let mut config = self.build_export_config();
        if let Some(policy) = overwrite_policy {
            config.overwrite = policy == OverwritePolicy::Replace;
            config.skip_existing = policy == OverwritePolicy::Skip;
        }
        // The layer in memory may be newer than its file.
        config.height_layer = None;
        let layers = &self.document.layers;
        let layer_paths = LayerKind::ALL.into_iter().filter_map(|kind| layers.get_path(kind));
        let request = ExportRequest {
            config,
            input: self.document.path.clone(),
            image: Arc::clone(&self.document.image),
            height_layer: layers.get_height_layer(),
            metadata: self.document.metadata.clone(),
            range: self.document.range,
            protected_paths: layer_paths.chain(self.job_state.list_linked_paths()).collect(),
        };
        self.message = None;
        self.export_task = platform::export_maps(request, &self.generator, &self.waker);
    }

    pub(super) fn finish_exporting(&mut self, exported: Result<ExportResult>) {
        match exported {
            Ok(ExportResult::Success(outcome)) => self.message = Some(format_outcome(&outcome)),
            #[cfg(target_family = "wasm")]
            Ok(ExportResult::Downloaded(message)) => self.message = Some(message),
            Ok(ExportResult::Blocked(files)) => {
                (self.unconfirmed_action, self.is_closing) = (Some(DestructiveAction::Overwrite(files)), false)
            }
            Err(error) => self.report_error(&error),
        }
    }
}

/// Formats one line per output file and per diagnostic.
fn format_outcome(TaskReport { outputs, unchanged_outputs, skipped_outputs, generation, .. }: &TaskReport) -> Message {
    let format_path_line = |verb, path: &PathBuf| format!("{verb} {}", platform::resolve_path(path).display());
    let diagnostics = generation.as_ref().map_or(&[][..], |report| &report.diagnostics);
    let select_verb = |path| if unchanged_outputs.contains(path) { "Up to date:" } else { "Wrote" };
    let mut lines: Vec<_> = outputs.iter().map(|path| format_path_line(select_verb(path), path)).collect();
    lines.extend(skipped_outputs.iter().map(|path| format_path_line("Skipped", path)));
    for diagnostic in diagnostics {
        lines.push(append_hints(format_args!("Note: {diagnostic}"), &diagnostic.list_hints()));
    }
    let text = lines.join("\n");
    if diagnostics.is_empty() { Message::Success(text) } else { Message::Warning(text) }
}
