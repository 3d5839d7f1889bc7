//! All terminal output: results go to stdout, and messages and progress to stderr.

use std::error::Error;
use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use crate::cli::args::ConsoleArgs;
use crate::cli::hints::format_error;
use crate::cli::setup::UsageError;

pub struct Console {
    is_json: bool,
    is_quiet: bool,
    /// Drawn only on a terminal.
    progress: Option<ProgressBar>,
    is_stdout_open: bool,
    /// Whether an image is written to stdout.
    is_stdout_reserved: bool,
    has_failed: bool,
}

impl Console {
    pub fn new(args: &ConsoleArgs) -> Self {
        Self {
            is_json: args.json,
            is_quiet: args.quiet,
            progress: None,
            is_stdout_open: true,
            is_stdout_reserved: false,
            has_failed: false,
        }
    }

    /// If the image file `output` is stdout, sends the text results to stderr. Fails if stdout cannot take an image.
    pub fn reserve_stdout(&mut self, output: Option<&Path>) -> Result<(), UsageError> {
        self.is_stdout_reserved = output.is_some_and(normalsmith::io::is_stdout);
        let cause = match self.is_stdout_reserved {
            true if self.is_json => "--json also writes to stdout; omit it, or write the image to a file",
            true if io::stdout().is_terminal() => "stdout is a terminal; redirect it to a file or a pipe",
            _ => return Ok(()),
        };
        Err(UsageError(format!("invalid output: {cause}")))
    }

    pub fn is_json(&self) -> bool {
        self.is_json
    }

    /// Whether an error was reported, which makes the exit status 1.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Prints a result: `object` under `--json`, else `text`.
    pub fn print_result(&mut self, object: Value, text: impl Display) {
        if self.is_json {
            self.print_json(object)
        } else {
            self.write_stdout(format!("{}\n", escape_control_characters(text)).as_bytes())
        }
    }

    /// Prints one line under `--json`, and nothing otherwise.
    pub fn print_json(&mut self, object: Value) {
        if self.is_json {
            self.write_stdout(format!("{object}\n").as_bytes());
        }
    }

    /// Writes to stdout. A broken pipe does not stop the job, because the output files are its main result.
    pub fn write_stdout(&mut self, bytes: &[u8]) {
        if self.is_stdout_reserved {
            self.write_stderr(String::from_utf8_lossy(bytes).trim_end());
        } else if self.is_stdout_open
            && let Err(error) = self.suspend_progress(|| io::stdout().write_all(bytes).and(io::stdout().flush()))
        {
            self.is_stdout_open = false;
            if error.kind() != ErrorKind::BrokenPipe {
                self.print_error(format_args!("cannot write to stdout: {error}"));
            }
        }
    }

    /// Prints a message, unless `--quiet`.
    pub fn print_message(&self, message: impl Display) {
        if !self.is_quiet {
            self.write_stderr(message);
        }
    }

    pub fn print_error(&mut self, message: impl Display) {
        self.has_failed = true;
        self.write_stderr(format_args!("error: {message}"));
    }

    /// Reports a failed input with the error's hints. The error's message names the file.
    pub fn report_failure(&mut self, input: &Path, error: &(dyn Error + 'static)) {
        let message = format_error(error);
        self.print_json(json!({ "input": input.to_string_lossy(), "error": message }));
        self.print_error(message);
    }

    /// Shows a progress bar if `step_count` is greater than 1.
    pub fn start_progress(&mut self, step_count: usize) {
        let create_style =
            || ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left").expect("a valid template");
        self.progress =
            (step_count > 1 && !self.is_quiet).then(|| ProgressBar::new(step_count as u64).with_style(create_style()));
        self.progress.iter().for_each(ProgressBar::tick);
    }

    pub fn advance_progress(&self) {
        self.progress.iter().for_each(|bar| bar.inc(1));
    }

    pub fn set_progress(&self, position: u32) {
        self.progress.iter().for_each(|bar| bar.set_position(position.into()));
    }

    pub fn finish_progress(&mut self) {
        self.progress.take().iter().for_each(ProgressBar::finish_and_clear);
    }

    fn write_stderr(&self, message: impl Display) {
        // A single write keeps the lines of parallel processes from interleaving. Its error cannot be reported.
        _ = self.suspend_progress(|| {
            io::stderr().write_all(format!("{}\n", escape_control_characters(message)).as_bytes())
        });
    }

    fn suspend_progress<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.progress {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}

/// Replaces control characters, which a file name may contain and a terminal would interpret.
fn escape_control_characters(text: impl Display) -> String {
    text.to_string().replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}
