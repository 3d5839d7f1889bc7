//! Converts the library's errors to Python's built-in exceptions, and its diagnostics to warnings.

use std::io;

use normalsmith::batch::{BatchError, Diagnostic, GenerationReport, HintSyntax, OptionKeys, TaskError};
use normalsmith::config::{JobConfig, ValueKind};
use normalsmith::io::{FileError, FileErrorKind};
use normalsmith::{Error, Hint};
use pyo3::PyErr;
use pyo3::exceptions::{PyFileExistsError, PyMemoryError, PyOSError, PyRuntimeError, PyValueError};

use crate::descriptors::to_keyword;

/// Writes hints as keyword arguments.
pub struct Keywords;

impl HintSyntax for Keywords {
    fn format_hint(&self, hint: &Hint) -> String {
        let is_switch = JobConfig::find_descriptor(hint.option).is_ok_and(|option| option.kind == ValueKind::Switch);
        OptionKeys.format_hint(hint) + if is_switch && hint.value.is_none() { "=True" } else { "" }
    }
}

/// An error of the library.
pub trait ToException: std::error::Error + Sized + 'static {
    /// The exception for this cause, with the message of the outermost error.
    fn create_exception(&self, message: String) -> PyErr;

    fn into_exception(self) -> PyErr {
        self.create_exception(Keywords.format_error(&self))
    }
}

impl ToException for Error {
    fn create_exception(&self, message: String) -> PyErr {
        match (self, self.get_option()) {
            (Self::Device(_), _) => PyRuntimeError::new_err(message),
            (_, Some(key)) => PyValueError::new_err(message.replacen(key, &to_keyword(key), 1)),
            _ => PyValueError::new_err(message),
        }
    }
}

impl ToException for FileError {
    fn create_exception(&self, message: String) -> PyErr {
        match &self.kind {
            FileErrorKind::Read(cause) | FileErrorKind::Write(cause) => create_os_error(cause, self, message),
            FileErrorKind::NotAFile if self.path.is_dir() => {
                io::Error::new(io::ErrorKind::IsADirectory, message).into()
            }
            FileErrorKind::Exists => PyFileExistsError::new_err(message),
            FileErrorKind::OutOfMemory(_) => PyMemoryError::new_err(message),
            _ => PyValueError::new_err(message),
        }
    }
}

impl ToException for TaskError {
    fn create_exception(&self, message: String) -> PyErr {
        match self {
            Self::File(cause) => cause.create_exception(message),
            Self::Job { error, .. } => error.create_exception(message),
            Self::TileSet { cause, .. } => cause.create_exception(message),
            Self::WouldOverwriteInput(_) | Self::InPlaceRequired(_) | Self::WouldOverwriteSource(_) => {
                PyFileExistsError::new_err(message)
            }
            _ => PyValueError::new_err(message),
        }
    }
}

impl ToException for BatchError {
    fn create_exception(&self, message: String) -> PyErr {
        match self {
            Self::Setting(cause) => cause.create_exception(message),
            Self::LinkedFile(cause) => cause.create_exception(message),
            _ => PyValueError::new_err(message),
        }
    }
}

/// `OSError` selects its subclass from the code, and formats the code and the path itself.
fn create_os_error(cause: &io::Error, error: &FileError, message: String) -> PyErr {
    let Some(code) = cause.raw_os_error() else { return io::Error::new(cause.kind(), message).into() };
    let description = error.kind.to_string().replace(&format!(" (os error {code})"), "");
    // The last argument is the Windows error code, which other platforms ignore.
    PyOSError::new_err((code, description, error.path.as_os_str().to_owned(), code))
}

/// The diagnostics that may need the user's attention. The others only describe the result, in the report's `notes`.
pub fn list_warnings(report: &GenerationReport) -> impl Iterator<Item = String> {
    let is_warning = |diagnostic: &&Diagnostic| match diagnostic {
        Diagnostic::HeightRange(_) | Diagnostic::ShapedHeightRange(_) => false,
        Diagnostic::Converted(_) => !diagnostic.list_hints().is_empty(),
        _ => true,
    };
    report.diagnostics.iter().filter(is_warning).map(|diagnostic| Keywords.format_diagnostic(diagnostic))
}
