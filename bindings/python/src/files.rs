//! Runs a job on files, as the program does.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use normalsmith::batch::records::{build_paths_record, build_task_record};
use normalsmith::batch::{Batch, Inputs, Job, Outputs, TaskError, TaskReport};
use normalsmith::{Generator, JobConfig, Statistics};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::{Keywords, ToException, list_warnings};
use crate::runtime::Runtime;

const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Default, IntoPyObject)]
pub struct BatchResult(
    /// The JSON record of each input that succeeded or was skipped.
    Vec<String>,
    /// The exception of each input that failed.
    Vec<PyErr>,
    /// The warnings.
    Vec<String>,
);

/// If a signal handler raises, as that of Ctrl+C does, this completes the files in progress and starts no others.
pub fn convert_files(
    py: Python<'_>,
    runtime: &Runtime,
    config: &JobConfig,
    job: &Job,
    inputs: &Inputs,
) -> PyResult<BatchResult> {
    let (resources, is_cancelled) = (runtime.get_resources()?, &Arc::new(AtomicBool::new(false)));
    py.detach(|| {
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            let run = move || {
                sender.send(resources.run(|generator| run_batch(generator, config, job.clone(), inputs, is_cancelled)))
            };
            thread::Builder::new().spawn_scoped(scope, run)?;
            loop {
                match receiver.recv_timeout(SIGNAL_POLL_INTERVAL) {
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                        .inspect_err(|_| is_cancelled.store(true, Ordering::Relaxed))?,
                    result => return result.expect("the thread sends its result"),
                }
            }
        })
    })
}

fn run_batch(
    generator: &Generator,
    config: &JobConfig,
    mut job: Job,
    inputs: &Inputs,
    is_cancelled: &Arc<AtomicBool>,
) -> PyResult<BatchResult> {
    job.settings.statistics = Statistics::Full;
    let outputs = Outputs::from_config(config).map_err(ToException::into_exception)?;
    let batch = Batch::plan(&job, inputs, &outputs).map_err(ToException::into_exception)?;
    if let ([], [directory, ..]) = (&batch.tasks[..], &inputs.paths[..]) {
        let hint = if batch.skipped.subdirectories.is_empty() { "" } else { "; use `recursive=True`" };
        return Err(PyValueError::new_err(format!("{}: no images to read{hint}", directory.display())));
    }
    let skipped = batch.skipped.clone();
    let BatchResult(mut records, mut errors, mut warnings) = BatchResult::default();
    let add_result = |input: &Path, result: Result<TaskReport, TaskError>| match result {
        Ok(report) => {
            records.push(build_task_record(input, &report, &Keywords).to_string());
            let messages = report.generation.iter().flat_map(list_warnings);
            warnings.extend(messages.map(|message| format!("{}: {message}", input.display())));
        }
        Err(error) => errors.push(error.into_exception()),
    };
    batch.with_cancellation(Arc::clone(is_cancelled)).run_with_config(generator, &job, config, add_result);
    records.extend(
        skipped.iter_reasons().map(|(path, reason)| build_paths_record(path, &[], &[], Some(&reason)).to_string()),
    );
    Ok(BatchResult(records, errors, warnings))
}
