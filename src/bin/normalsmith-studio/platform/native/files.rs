//! Reads and writes files.

use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::task::Waker;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use normalsmith::Texture;
use normalsmith::io::{self, Decoded, ReadOptions, WriteOptions};

use super::spawn_task;
use crate::platform::{BackgroundTask, MAX_FILE_BYTES, validate_size};

/// The absolute form of `path`, or `path` if it has none.
pub fn resolve_path(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

/// Whether a file, a directory or a symbolic link has this path.
pub fn path_exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Decodes an image in the background, and passes it to `finish`. An oversized image is rejected from its header.
pub fn decode_image<T: Send + 'static>(
    path: &Path,
    options: ReadOptions,
    waker: &Waker,
    finish: impl FnOnce(Decoded) -> Result<T> + Send + 'static,
) -> BackgroundTask<T> {
    let path = path.to_owned();
    spawn_task(waker, move || {
        validate_size(&path, io::read_size(&path, &ReadOptions { max_pixels: u64::MAX, ..options })?)?;
        finish(io::read(&path, &options)?)
    })
}

/// Reads a small file, such as a project file. `None`: it does not exist.
pub fn read_file(path: &Path) -> Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    match fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        result => result.map_err(|error| anyhow::anyhow!("{}: cannot read: {error}", path.display()))?,
    };
    ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, "{}: file size exceeds {MAX_FILE_BYTES} bytes", path.display());
    Ok(Some(bytes))
}

/// Creates or replaces a file atomically.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    create_parent_directories(path)?;
    Ok(io::write_atomically(path, true, |file| file.write_all(bytes))?)
}

/// Encodes and writes an image atomically. It blocks, so call it in a [`BackgroundTask`].
pub fn write_texture(path: &Path, texture: &Texture, options: &WriteOptions) -> Result<()> {
    create_parent_directories(path)?;
    Ok(io::write(path, texture, options)?)
}

fn create_parent_directories(path: &Path) -> Result<()> {
    let directory = path.parent().with_context(|| format!("{}: expected a file name", path.display()))?;
    fs::create_dir_all(directory)
        .map_err(|error| anyhow::anyhow!("{}: cannot create the directory: {error}", directory.display()))
}

/// The directory of the state that persists between runs. `None`: nothing persists.
pub fn find_state_directory() -> Option<PathBuf> {
    let read_variable = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let default_suffix = match env::consts::OS {
        "macos" => "Library/Application Support",
        "windows" => "AppData/Local",
        _ => ".local/state",
    };
    let directory = read_variable("XDG_STATE_HOME").or_else(|| read_variable("LOCALAPPDATA"));
    Some(directory.or_else(|| Some(env::home_dir()?.join(default_suffix)))?.join("normalsmith"))
}
