//! Converts between C's strings and arrays and Rust's.

use std::ffi::{CStr, CString, OsStr, c_char};

use crate::error::{Failure, Result};

/// Omits NUL bytes, which a message can quote from a file.
pub(crate) fn to_c_string(text: impl Into<Vec<u8>>) -> CString {
    let mut bytes = text.into();
    bytes.retain(|&byte| byte != 0);
    CString::new(bytes).unwrap_or_default()
}

pub(crate) fn require_pointer<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| Failure::from_null(name))
}

/// `text` must be null, or a NUL-terminated string that outlives `'a`.
unsafe fn borrow_c_str<'a>(text: *const c_char, name: &str) -> Result<&'a CStr> {
    if text.is_null() {
        return Err(Failure::from_null(name));
    }
    // SAFETY: the caller guarantees it.
    Ok(unsafe { CStr::from_ptr(text) })
}

/// As [`borrow_c_str`]. Fails unless it is UTF-8.
pub(crate) unsafe fn borrow_str<'a>(text: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: the caller guarantees it.
    let text = unsafe { borrow_c_str(text, name) }?;
    text.to_str().map_err(|_| Failure::from_argument(format!("invalid {name}: expected UTF-8, got {text:?}")))
}

/// As [`borrow_c_str`]. Except on Unix, it fails unless it is UTF-8.
pub(crate) unsafe fn borrow_os_str<'a>(text: *const c_char, name: &str) -> Result<&'a OsStr> {
    // SAFETY: the caller guarantees it.
    unsafe {
        cfg_select! {
            unix => { Ok(std::os::unix::ffi::OsStrExt::from_bytes(borrow_c_str(text, name)?.to_bytes())) }
            _ => { borrow_str(text, name).map(OsStr::new) }
        }
    }
}

/// Fails unless `count` elements at `start` can be a slice.
pub(crate) fn validate_array<T>(start: *const T, count: usize, name: &str) -> Result<()> {
    if start.is_null() {
        return Err(Failure::from_null(name));
    }
    let byte_count = count.checked_mul(size_of::<T>()).filter(|&byte_count| isize::try_from(byte_count).is_ok());
    match byte_count.and_then(|byte_count| start.addr().checked_add(byte_count)) {
        Some(_) => Ok(()),
        None => Err(Failure::from_argument(format!("invalid {name}: a length of {count} overflows the address space"))),
    }
}

/// Unless `count` is 0 or `start` is null, `count` elements at `start` must stay valid and unchanged for `'a`.
pub(crate) unsafe fn borrow_array<'a, T>(start: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    validate_array(start, count, name)?;
    // SAFETY: the caller guarantees what was not validated.
    Ok(unsafe { std::slice::from_raw_parts(start, count) })
}
