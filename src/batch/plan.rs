//! Pairs every input with its outputs before anything is written.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::overwriting::OverwriteRules;
use super::selection::{self, Entry, OutputPath};
use super::{
    BatchError, Destination, FileTask, Inputs, Job, Outputs, OverwritePolicy, SkipReason, SkippedFiles, Target,
    TaskError, TaskReport, for_each_file, materials,
};
use crate::generator::Generator;
use crate::settings::Statistics;
use crate::settings::config::JobConfig;
use crate::types::Result;

/// A list of inputs, each with its planned outputs.
#[derive(Debug)]
#[non_exhaustive]
pub struct Batch {
    /// The path of each input, with its task or with the error that planning detected.
    pub tasks: Vec<(PathBuf, Result<FileTask, TaskError>)>,
    /// The scanned files that are not inputs.
    pub skipped: SkippedFiles,
    pub(super) is_cancelled: Arc<AtomicBool>,
}

impl Batch {
    /// Scans the inputs and derives their output paths. It writes nothing, and decodes only the existing files whose
    /// labels do not show whether they are sources.
    ///
    /// A file that several paths refer to is one input. A scan omits the output directory, and the unmodified outputs
    /// of its other files.
    pub fn plan(job: &Job, inputs: &Inputs, outputs: &Outputs) -> Result<Self, BatchError> {
        outputs.validate_map_count(job.settings.maps.len())?;
        outputs.validate_size_count(job.sizes.len())?;
        let mut scan = inputs.scan_outside(outputs.destination.as_directory())?;
        if job.groups_materials {
            scan.accept_other_maps();
        }
        let mut skipped = scan.skipped;
        // In parallel, because each entry blocks on the file system, which may be remote.
        let entries =
            scan.inputs.into_par_iter().map(|input| Entry::new(input, job, outputs).map(Entry::identify_files));
        let mut entries: Vec<_> = entries.collect::<Result<_>>()?;
        selection::remove_duplicates(&mut entries);
        selection::skip_copies(&mut entries);
        if job.groups_materials {
            materials::remove_previous_outputs(&mut entries, scan.other_sources, job, &mut skipped);
            materials::assign_maps(&mut entries, job, outputs, None)?;
            let other_maps = entries.extract_if(.., |entry| entry.skip_reason == Some(SkipReason::OtherMap));
            skipped.other_maps.extend(other_maps.map(|entry| entry.input.path));
            entries = entries.into_par_iter().map(Entry::identify_files).collect();
        } else {
            selection::remove_previous_outputs(&mut entries, &scan.other_sources, job, &mut skipped);
            if !matches!(outputs.destination, Destination::File(_)) {
                selection::select_normal_sources(&mut entries, job, outputs.in_place);
            }
            selection::skip_current_outputs(&mut entries, job, &mut skipped);
        }
        selection::detect_collisions(&entries)?;

        let rules = OverwriteRules::new(job, outputs, entries.iter().map(|entry| &entry.input.path).collect());
        // An existing output may have to be decoded. Those entries are planned one at a time, to bound the memory.
        let may_decode =
            outputs.overwrite_policy != OverwritePolicy::Skip && entries.iter().any(Entry::has_existing_output);
        let entries = entries.into_par_iter().with_min_len(if may_decode { usize::MAX } else { 1 });
        let mut tasks: Vec<_> = entries.map(|entry| (entry.input.path.clone(), create_task(entry, &rules))).collect();
        tasks.extend(scan.errors.into_iter().map(|error| (error.path.clone(), Err(error.into()))));
        Ok(Self { tasks, skipped, is_cancelled: Arc::default() })
    }

    /// Once `is_cancelled` is set, a run completes the files in progress and loads no further input.
    #[must_use]
    pub fn with_cancellation(self, is_cancelled: Arc<AtomicBool>) -> Self {
        Self { is_cancelled, ..self }
    }

    /// Runs the tasks concurrently in the current rayon pool, and calls `report` for each in input order, on the
    /// calling thread. A failed task does not stop the others.
    ///
    /// The tasks in progress total at most one 4096² image per thread, for at most eight threads. A larger input runs
    /// alone.
    pub fn run(self, generator: &Generator, job: &Job, mut report: impl FnMut(&Path, Result<TaskReport, TaskError>)) {
        let is_single_task = self.tasks.len() == 1;
        let count_pixels = |(_, task): &(PathBuf, Result<FileTask, TaskError>)| match task {
            Ok(task) if !is_single_task && !task.targets.is_empty() => job.estimate_pixels(task),
            _ => 0,
        };
        let run_task =
            |(input, task): (PathBuf, Result<FileTask, _>)| (input, task.and_then(|task| job.run(generator, &task)));
        let tasks = self.tasks.into_iter().take_while(|_| !self.is_cancelled.load(Ordering::Relaxed));
        for_each_file(tasks, count_pixels, run_task, |(input, outcome)| report(&input, outcome));
    }

    /// Calls [`Self::run_tile_sets`] if `config` sets `tileset`, and otherwise [`Self::run`].
    pub fn run_with_config(
        self,
        generator: &Generator,
        job: &Job,
        config: &JobConfig,
        report: impl FnMut(&Path, Result<TaskReport, TaskError>) + Send,
    ) {
        match config.tileset {
            true => self.run_tile_sets(generator, job, config.tile_origin, config.tile_overlap, report),
            false => self.run(generator, job, report),
        }
    }
}

/// The path of an input, and the result of its task.
pub type TaskResult = (PathBuf, Result<TaskReport, TaskError>);

/// Runs the program's main job on `inputs`, on the generator's thread pool. A failed task does not stop the others.
pub fn convert_files(
    generator: &Generator,
    config: &JobConfig,
    inputs: &Inputs,
) -> Result<Vec<TaskResult>, BatchError> {
    generator.run_on_pool(|| {
        let (mut job, mut results) = (Job::from_config(config)?, Vec::new());
        job.settings.statistics = Statistics::Sampled;
        let batch = Batch::plan(&job, inputs, &Outputs::from_config(config)?)?;
        batch.run_with_config(generator, &job, config, |input, result| results.push((input.to_owned(), result)));
        Ok(results)
    })
}

fn create_task(entry: Entry, rules: &OverwriteRules) -> Result<FileTask, TaskError> {
    let Entry { input, outputs, skip_reason, supplied_textures, .. } = entry;
    let (mut targets, mut skipped_outputs) = (Vec::new(), Vec::new());
    for OutputPath { map, size, path, .. } in outputs {
        match rules.resolve_target(&input, map, path.clone())? {
            Some(file) => targets.push(Target { map, size, file }),
            None => skipped_outputs.push(path),
        }
    }
    Ok(FileTask { input: input.path, targets, skipped_outputs, skip_reason, supplied_textures })
}
