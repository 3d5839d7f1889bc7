//! Files in the tab's memory, whose paths are their names. Writing one also downloads it.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::task::Waker;

use anyhow::{Context, Result, anyhow, ensure};
use js_sys::Uint8Array;
use normalsmith::Texture;
use normalsmith::io::{self, WriteOptions};

use super::host::{convert_exception, get_host};
use crate::platform::MAX_FILE_BYTES;

/// Paths below it are keys of `localStorage`. No other path is absolute.
const STATE_DIRECTORY: &str = "/normalsmith";

/// A stored file never changes, except when the studio writes it.
pub struct FileWatcher;

impl FileWatcher {
    pub fn new(_path: &Path, _waker: &Waker) -> Self {
        Self
    }

    pub fn take_change(&self) -> bool {
        false
    }

    pub fn is_unchanged(&self) -> bool {
        true
    }
}

pub fn resolve_path(path: &Path) -> PathBuf {
    path.components().filter(|component| *component != std::path::Component::CurDir).collect()
}

pub fn path_exists(path: &Path) -> bool {
    !matches!(find_stored_file(path), Ok(None))
}

/// `None` if the browser denies access to `localStorage`.
pub fn find_state_directory() -> Option<PathBuf> {
    get_host().read_storage(STATE_DIRECTORY).is_ok().then(|| STATE_DIRECTORY.into())
}

fn find_stored_file(path: &Path) -> Result<Option<Uint8Array>> {
    let content = get_host().files().read_file(&resolve_path(path).to_string_lossy());
    content.map_err(|exception| anyhow!("{}: {}", path.display(), convert_exception(exception)))
}

/// The bytes of a file, which stay outside this module's memory.
pub(super) fn get_stored_file(path: &Path) -> Result<Uint8Array> {
    find_stored_file(path)?.with_context(|| format!("{}: the file is not in this tab; choose it again", path.display()))
}

/// Reads a small file, such as a project file. `None`: it does not exist.
pub fn read_file(path: &Path) -> Result<Option<Vec<u8>>> {
    if path.starts_with(STATE_DIRECTORY) {
        return Ok(get_host()
            .read_storage(&path.to_string_lossy())
            .map_err(convert_exception)?
            .map(String::into_bytes));
    }
    let Some(bytes) = find_stored_file(path)? else { return Ok(None) };
    ensure!(
        u64::from(bytes.length()) <= MAX_FILE_BYTES,
        "{}: file size exceeds {MAX_FILE_BYTES} bytes",
        path.display()
    );
    Ok(Some(bytes.to_vec()))
}

pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let (host, path) = (get_host(), resolve_path(path));
    let key = path.to_string_lossy();
    if path.starts_with(STATE_DIRECTORY) {
        return host.write_storage(&key, &String::from_utf8_lossy(bytes)).map_err(convert_exception);
    }
    let bytes = Uint8Array::from(bytes);
    host.files().write_file(&key, &bytes);
    host.downloads().add_file(&key, &bytes);
    Ok(())
}

pub fn write_texture(path: &Path, texture: &Texture, options: &WriteOptions) -> Result<()> {
    let mut bytes = Vec::new();
    io::encode(Cursor::new(&mut bytes), texture, options)?;
    write_file(path, &bytes)
}
