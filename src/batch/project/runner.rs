//! Generates the outputs of the stale units.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::hashes::Digest;
use super::manifest::{FileDigests, Record};
use super::plan::{Unit, Work};
use super::publisher::Publisher;
use super::{BuildError, Outcome};
use crate::batch::file_job::Encode;
use crate::batch::gltf::ModelJob;
use crate::batch::{
    Batch, BatchError, ConflictAction, FileTask, Job, OutputFile, SkippedFiles, TaskError, TaskReport, WriteOutcome,
    for_each_file,
};
use crate::generator::Generator;
use crate::settings::Statistics;

enum LoadedJob {
    Image(Box<Job>),
    Model(Box<ModelJob>),
}

/// A job, with the hash that its settings had before their files were loaded.
type LoadResult = Result<(LoadedJob, Digest), Arc<BuildError>>;

pub(super) struct Runner<'a> {
    pub publisher: &'a Publisher<'a>,
    pub generator: &'a Generator,
    pub statistics: Statistics,
}

impl Runner<'_> {
    /// Calls `report` for each unit in order, with the record of what it wrote and the outcome of each of its inputs.
    pub fn run_units(&self, units: &[&Unit], mut report: impl FnMut(Record, Vec<(PathBuf, Outcome)>)) {
        let get_job_key = |unit: &Unit| (unit.group_index, matches!(unit.work, Work::Model { .. }));
        let mut jobs = HashMap::new();
        for unit in units {
            jobs.entry(get_job_key(unit)).or_insert_with_key(|&key| self.load_job(key).map_err(Arc::new));
        }
        // Models run one at a time, because they may share files.
        let count_pixels = |unit: &&&Unit| match (&unit.work, &jobs[&get_job_key(unit)]) {
            (Work::Image(task), Ok((LoadedJob::Image(job), _))) => job.estimate_pixels(task),
            _ => u64::MAX,
        };
        let run_unit = |unit: &&Unit| self.run_unit(unit, &jobs[&get_job_key(unit)]);
        for_each_file(units, count_pixels, run_unit, |(record, outcomes)| report(record, outcomes));
    }

    fn load_job(&self, (group_index, is_model): (usize, bool)) -> Result<(LoadedJob, Digest), BuildError> {
        let fingerprints = self.publisher.fingerprints;
        let (settings, mut options) =
            (fingerprints.hash_settings(group_index)?, fingerprints.plan.groups[group_index].options.clone());
        options.config.output = None;
        let job = if is_model {
            let mut job = ModelJob::from_config(&options.config)?;
            // The publisher decides which files are replaced.
            (job.generate, job.allowed_directories, job.overwrite) =
                (options.generate, options.allowed_directories, true);
            (job.statistics, job.has_fixed_names) = (self.statistics, true);
            LoadedJob::Model(job.into())
        } else {
            let mut job = Job::from_config(&options.config)?;
            job.settings.statistics = self.statistics;
            LoadedJob::Image(job.into())
        };
        Ok((job, settings))
    }

    fn run_unit(&self, unit: &Unit, job: &LoadResult) -> (Record, Vec<(PathBuf, Outcome)>) {
        let fingerprints = self.publisher.fingerprints;
        let (before, record) =
            (fingerprints.compute(unit), Mutex::new(Record::new(&unit.key, None, FileDigests::new())));
        let result =
            job.as_ref().map_err(Arc::clone).and_then(|(job, _)| self.run_job(unit, job, &record).map_err(Arc::new));
        let outcomes = result.unwrap_or_else(|error| {
            unit.list_tasks()
                .into_iter()
                .map(|(input, _)| (input.to_owned(), Outcome::Failed(Arc::clone(&error))))
                .collect()
        });
        let mut record = record.into_inner().unwrap_or_else(PoisonError::into_inner);
        // A file that was saved meanwhile may have been read in either state, so the unit stays stale.
        if let (Ok(before), Ok((_, settings))) = (before, job)
            && !outcomes.iter().any(|(_, outcome)| matches!(outcome, Outcome::Failed(_)))
            && before.settings == *settings
            && fingerprints.compute(unit).is_ok_and(|after| after == before)
        {
            record.from = Some(before);
            // This only lets an interrupted build resume. Writing the whole manifest reports any error.
            _ = self.publisher.manifest.append_record(&record);
        }
        (record, outcomes)
    }

    fn run_job(
        &self,
        unit: &Unit,
        job: &LoadedJob,
        record: &Mutex<Record>,
    ) -> Result<Vec<(PathBuf, Outcome)>, BuildError> {
        let publish = |file: &OutputFile, encode: Encode| self.publisher.publish_file(file, encode, record);
        let to_outcome = |result: Result<TaskReport, TaskError>| match result {
            Ok(report) => Outcome::Built(report.into(), Vec::new()),
            Err(error) => Outcome::Failed(Arc::new(error.into())),
        };
        match (&unit.work, job) {
            (Work::Image(task), LoadedJob::Image(job)) => {
                let result = job.run_with_publisher(self.generator, &self.mark_foreign_outputs(task), Some(&publish));
                Ok(vec![(task.input.clone(), to_outcome(result))])
            }
            (Work::TileSet(tasks), LoadedJob::Image(job)) => {
                let config = &self.publisher.fingerprints.plan.groups[unit.group_index].options.config;
                let tasks =
                    tasks.iter().map(|task| (task.input.clone(), Ok(self.mark_foreign_outputs(task)))).collect();
                let (batch, mut outcomes) =
                    (Batch { tasks, skipped: SkippedFiles::default(), is_cancelled: Default::default() }, Vec::new());
                let report = |input: &Path, result| outcomes.push((input.to_owned(), to_outcome(result)));
                batch.run_tile_sets_with_publisher(
                    self.generator,
                    (job, Some(&publish)),
                    config.tile_origin,
                    config.tile_overlap,
                    report,
                );
                Ok(outcomes)
            }
            (Work::Model { input, output, .. }, LoadedJob::Model(job)) => {
                Ok(vec![(input.clone(), self.convert_model(job, [input, output], publish)?)])
            }
            _ => unreachable!("the job was loaded for this kind of work"),
        }
    }

    /// A job writes these outputs first, so that a conflict leaves the others unchanged.
    fn mark_foreign_outputs(&self, task: &FileTask) -> FileTask {
        let mut task = task.clone();
        for file in task.targets.iter_mut().map(|target| &mut target.file) {
            if self
                .publisher
                .fingerprints
                .hashes
                .hash_file(&file.path)
                .is_ok_and(|digest| !self.publisher.is_recorded(&file.path, digest))
            {
                file.on_conflict = ConflictAction::RequireIdentical;
            }
        }
        task
    }

    fn convert_model(
        &self,
        job: &ModelJob,
        [input, output]: [&PathBuf; 2],
        publish: impl Fn(&OutputFile, Encode) -> Result<WriteOutcome, TaskError>,
    ) -> Result<Outcome, BuildError> {
        let (model_plan, mut report) = (job.plan(self.generator, input, output)?, TaskReport::default());
        for planned in &model_plan.files {
            let path = &planned.file.path;
            let writer =
                self.publisher.fingerprints.plan.writers.get(&self.publisher.create_output_key(path).to_lowercase());
            if let Some(other) = writer.filter(|&other| other != input) {
                return Err(BatchError::Collision {
                    inputs: [other.clone(), input.clone()],
                    output: path.clone(),
                    is_scanned: false,
                }
                .into());
            }
            self.publisher.plan_write(path, Digest::from_bytes(&planned.bytes))?;
        }
        // The model is last, so that it never refers to a missing file.
        for planned in model_plan.files.iter().rev() {
            report.add_output(&planned.file.path, publish(&planned.file, &|file| file.write_all(&planned.bytes))?);
        }
        report.outputs.reverse();
        Ok(Outcome::Built(report.into(), model_plan.textures))
    }
}
