//! Keys: relative paths as text, which identify a file in the manifest on every system.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

/// Precedes the two hexadecimal digits of a byte that is not UTF-8. No file name contains it.
const ESCAPE: char = '\0';

fn escape_name(name: &OsStr) -> String {
    let mut text = String::new();
    for chunk in name.as_encoded_bytes().utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("{ESCAPE}{byte:02x}")));
    }
    text
}

/// `path` relative to `directory`, with `/` as the separator and without redundant components.
pub(super) fn create_key(directory: &Path, path: &Path) -> String {
    let mut names = Vec::new();
    for component in path.strip_prefix(directory).unwrap_or(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if names.last().is_some_and(|name| name != "..") => drop(names.pop()),
            Component::RootDir => names.push(String::new()),
            name => names.push(escape_name(name.as_os_str())),
        }
    }
    names.join("/")
}

/// The inverse of [`create_key`].
pub(super) fn resolve_key(directory: &Path, key: &str) -> PathBuf {
    #[cfg(unix)]
    if let Some((prefix, escaped)) = key.split_once(ESCAPE) {
        let mut bytes = Vec::from(prefix);
        for (digits, text) in escaped.split(ESCAPE).filter_map(|part| part.split_at_checked(2)) {
            bytes.push(u8::from_str_radix(digits, 16).ok().filter(|byte| !byte.is_ascii()).unwrap_or_default());
            bytes.extend(text.bytes());
        }
        return directory.join(<OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(&bytes));
    }
    directory.join(key)
}

/// Whether a key stays below the directory that it is relative to.
pub(super) fn is_contained(key: &str) -> bool {
    Path::new(key).components().all(|component| matches!(component, Component::Normal(_)))
}
