//! Converts errors and panics to a status, and to the calling thread's message.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use normalsmith::Error;
use normalsmith::batch::{BatchError, HintSyntax, OptionKeys, TaskError};
use normalsmith::io::FileErrorKind;

use crate::pointers::to_c_string;

/// The outcome of a call.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(non_camel_case_types, reason = "C has no namespaces")]
pub enum NormalsmithStatus {
    NORMALSMITH_OK = 0,
    /// A pointer is NULL, or a size, a stride, a format or a buffer is invalid.
    NORMALSMITH_ERROR_ARGUMENT = 1,
    /// An option is unknown, has an invalid value, or conflicts with another.
    NORMALSMITH_ERROR_OPTION = 2,
    /// An input is corrupt, unsupported or too large, or does not suit the options.
    NORMALSMITH_ERROR_INPUT = 3,
    /// A file cannot be read or written, or must not be overwritten.
    NORMALSMITH_ERROR_FILE = 4,
    /// The options require a GPU, and there is none or it failed.
    NORMALSMITH_ERROR_DEVICE = 5,
    /// A defect in the library caused a panic.
    NORMALSMITH_ERROR_INTERNAL = 6,
}

use NormalsmithStatus::*;

#[derive(Debug)]
pub(crate) struct Failure {
    pub status: NormalsmithStatus,
    pub message: String,
}

pub(crate) type Result<T> = std::result::Result<T, Failure>;

/// The pointer through which a function returns a handle.
pub(crate) type HandleOutput<'a, T> = Option<&'a mut MaybeUninit<Option<Box<T>>>>;

thread_local! {
    static ERROR_MESSAGE: RefCell<CString> = RefCell::default();
}

impl Failure {
    pub fn from_argument(message: String) -> Self {
        Self { status: NORMALSMITH_ERROR_ARGUMENT, message }
    }

    pub fn from_null(name: &str) -> Self {
        Self::from_argument(format!("invalid {name}: expected a pointer, got NULL"))
    }
}

fn classify_error(error: &Error) -> NormalsmithStatus {
    match error {
        Error::Setting(_) | Error::Format(_) => NORMALSMITH_ERROR_OPTION,
        Error::Image(_) => NORMALSMITH_ERROR_ARGUMENT,
        Error::Device(_) => NORMALSMITH_ERROR_DEVICE,
        _ => NORMALSMITH_ERROR_INPUT,
    }
}

fn classify_task_error(error: &TaskError) -> NormalsmithStatus {
    use FileErrorKind::{Exists, NotAFile, Read, Unstorable, Write};
    match error {
        TaskError::Job { error, .. } => classify_error(error),
        TaskError::File(error) => match &error.kind {
            Read(_) | Write(_) | NotAFile | Exists => NORMALSMITH_ERROR_FILE,
            Unstorable(error) => classify_error(error),
            _ => NORMALSMITH_ERROR_INPUT,
        },
        TaskError::TileSet { cause, .. } => classify_task_error(cause),
        TaskError::InvalidTileName(_) | TaskError::TileNoDataMismatch(_) => NORMALSMITH_ERROR_INPUT,
        _ => NORMALSMITH_ERROR_FILE,
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { status: classify_error(&error), message: OptionKeys.format_error(&error) }
    }
}

impl From<TaskError> for Failure {
    fn from(error: TaskError) -> Self {
        Self { status: classify_task_error(&error), message: OptionKeys.format_error(&error) }
    }
}

impl From<BatchError> for Failure {
    fn from(error: BatchError) -> Self {
        match error {
            BatchError::Setting(error) => error.into(),
            BatchError::LinkedFile(error) => error.into(),
            error => Self { status: NORMALSMITH_ERROR_FILE, message: OptionKeys.format_error(&error) },
        }
    }
}

/// Runs the body of an exported function. No panic escapes it.
pub(crate) fn capture_failure(body: impl FnOnce() -> Result<()>) -> NormalsmithStatus {
    // A body changes a handle only by assigning a complete value, so a panic leaves none inconsistent.
    let result = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| {
        let cause = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref().map(String::as_str));
        let message = format!("internal error: {}", cause.unwrap_or("panic"));
        Err(Failure { status: NORMALSMITH_ERROR_INTERNAL, message })
    });
    let Err(Failure { status, message }) = result else { return NORMALSMITH_OK };
    // This fails only while the thread exits.
    _ = ERROR_MESSAGE.try_with(|last_message| last_message.replace(to_c_string(message)));
    status
}

/// As [`capture_failure`], for a function that returns a handle through the required parameter `name`.
pub(crate) fn create_handle<T>(
    output: HandleOutput<T>,
    name: &str,
    create: impl FnOnce() -> Result<T>,
) -> NormalsmithStatus {
    capture_failure(|| {
        let handle = output.ok_or_else(|| Failure::from_null(name))?.write(None);
        *handle = Some(Box::new(create()?));
        Ok(())
    })
}

/// Returns the message of this thread's latest failure, in UTF-8, or "". It is valid until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn normalsmith_get_error_message() -> *const c_char {
    ERROR_MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn panic_becomes_a_status_and_a_null_handle() {
        let mut handle = MaybeUninit::new(Some(Box::new(0)));
        let status = create_handle(Some(&mut handle), "handle", || panic!("index {} is \0out of bounds", 1 + 2));
        // SAFETY: it was initialized.
        assert_eq!((status, unsafe { handle.assume_init() }), (NORMALSMITH_ERROR_INTERNAL, None));
        assert_eq!(ERROR_MESSAGE.take(), c"internal error: index 3 is out of bounds");
    }
}
