//! Creates a command's job and generator from its options, and classifies the errors by exit status.

use std::error::Error;

use anyhow::Result;
use normalsmith::batch::{BatchError, Job};
use normalsmith::{Generator, JobConfig, Options};

use crate::cli::hints::format_error;

/// A command line that is invalid regardless of the files' contents. The exit status is 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);

/// Converts an error, with its hints, to a [`UsageError`].
pub trait OrUsageError<T> {
    fn or_usage_error(self) -> Result<T, UsageError>;
}

impl<T, E: Error + 'static> OrUsageError<T> for Result<T, E> {
    fn or_usage_error(self) -> Result<T, UsageError> {
        self.map_err(|error| UsageError(format_error(&error)))
    }
}

/// Validates the options, and loads the files that they name.
pub fn create_job(config: &JobConfig) -> Result<Job> {
    classify_job_error(Job::from_config(config))
}

/// Converts every error but that of a linked file to a [`UsageError`].
pub fn classify_job_error<T>(result: Result<T, BatchError>) -> Result<T> {
    match result {
        Err(BatchError::LinkedFile(failure)) => Err(failure.into()),
        result => Ok(result.or_usage_error()?),
    }
}

/// Applies `--threads` to the global rayon pool, which the codecs share. Call it once, before that pool is used.
pub fn create_generator(config: &JobConfig) -> Result<Generator> {
    let options = config.to_options();
    if let Some(thread_count) = options.get_thread_count() {
        rayon::ThreadPoolBuilder::new().num_threads(thread_count).build_global()?;
    }
    Ok(Generator::new(&Options { threads: None, ..options })?)
}
