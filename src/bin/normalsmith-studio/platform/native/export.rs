//! Exports the maps of an open image through the same batch API as the CLI.

use std::sync::Arc;
use std::task::Waker;

use anyhow::{Context, Result};
use normalsmith::batch::{
    Batch, FileTask, Inputs, Job, Outputs, OverwritePolicy, ProtectedFiles, TaskError, TaskReport,
};
use normalsmith::io::{Decoded, FileError, FileErrorKind};
use normalsmith::{Generator, Image, Statistics};

use super::spawn_task;
use crate::platform::{BackgroundTask, ExportRequest, ExportResult};

/// Generates and writes the maps of `request` in the background.
pub fn export_maps(request: ExportRequest, generator: &Arc<Generator>, waker: &Waker) -> BackgroundTask<ExportResult> {
    let generator = Arc::clone(generator);
    spawn_task(waker, move || ExportJob::new(request)?.run(&generator))
}

struct ExportJob {
    request: ExportRequest,
    job: Job,
    outputs: Outputs,
}

impl ExportJob {
    fn new(request: ExportRequest) -> Result<Self> {
        let mut job = Job::from_config(&request.config)?;
        job.settings.range = request.range.or(job.settings.range);
        job.settings.shaping.height_layer.clone_from(&request.height_layer);
        job.settings.statistics = Statistics::Sampled;
        Ok(Self { job, outputs: Outputs::from_config(&request.config)?, request })
    }

    fn run(&self, generator: &Generator) -> Result<ExportResult> {
        match self.plan_task(self.outputs.overwrite_policy)?.and_then(|task| self.run_task(generator, &task)) {
            Err(TaskError::File(FileError { kind: FileErrorKind::Exists, .. })) => self.list_existing_outputs(),
            // The confirmation offers to export the other maps.
            Err(TaskError::WouldOverwriteSource(_)) if self.outputs.overwrite_policy != OverwritePolicy::Replace => {
                self.list_existing_outputs()
            }
            outcome => Ok(ExportResult::Success(Box::new(outcome?))),
        }
    }

    fn list_existing_outputs(&self) -> Result<ExportResult> {
        Ok(ExportResult::Blocked(self.plan_task(OverwritePolicy::Skip)??.skipped_outputs))
    }

    fn run_task(&self, generator: &Generator, task: &FileTask) -> Result<TaskReport, TaskError> {
        let ExportRequest { input, image, metadata, protected_paths, .. } = &self.request;
        let protected: ProtectedFiles = protected_paths.iter().collect();
        task.list_outputs().iter().try_for_each(|output| protected.validate_output(output))?;
        let decoded = Decoded { image: Image::clone(image), metadata: metadata.clone() };
        self.job.run_with_loader(generator, task, |settings| self.job.import.create_source(input, decoded, settings))
    }

    fn plan_task(&self, overwrite_policy: OverwritePolicy) -> Result<Result<FileTask, TaskError>> {
        let input = &self.request.input;
        let inputs = Inputs { paths: vec![input.clone()], ..Inputs::default() };
        let mut batch = Batch::plan(&self.job, &inputs, &Outputs { overwrite_policy, ..self.outputs.clone() })?;
        Ok(batch.tasks.pop().with_context(|| format!("{} is now a directory", input.display()))?.1)
    }
}
