//! Atomic file output: the data goes to a temporary file in the target's directory, which is published when complete.
//!
//! There are two kinds of temporary file, because the portable kind leaves a partial file after `SIGKILL`:
//!
//! - Anonymous (`O_TMPFILE`, on most local Linux file systems). The kernel deletes it however the process ends.
//! - Named, everywhere else. This includes NFS, which may defer write errors until a flush, so only this kind is
//!   synced.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::{NamedTempFile, TempPath};

use super::output_stream::BUFFER_BYTES;
use super::{FileError, FileErrorKind, pipes};

/// Atomically creates the file at `path` with the data that `write_contents` writes.
///
/// Without `replace`, an existing file is an error, even one that is created concurrently. With it, the new file
/// inherits the old one's permissions. Symbolic links are followed. A device, a pipe, or `-` for the standard output,
/// receives the data once it is complete. Atomicity covers a failed or killed process, but not a power failure.
///
/// The file that `write_contents` receives is always empty, readable and seekable.
pub fn write_atomically(
    path: impl AsRef<Path>,
    replace: bool,
    write_contents: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<(), FileError> {
    let path = path.as_ref();
    create_atomically(path, replace, write_contents).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists if !replace => FileErrorKind::Exists.with_path(path),
        _ => FileErrorKind::Write(error).with_path(path),
    })
}

/// Deletes the named temporary files of all writes in progress, and prevents new ones. Call it from the thread that
/// handles Ctrl-C, before exiting: outside Linux, and on some network file systems, they would otherwise remain.
pub fn discard_unfinished_files() {
    for path in lock_registry().take().into_iter().flatten() {
        // The process is exiting, so the error cannot be reported.
        let _ = fs::remove_file(path);
    }
}

/// The paths of all named temporary files; `None` after [`discard_unfinished_files`]. Locked while one is created.
fn lock_registry() -> MutexGuard<'static, Option<Vec<PathBuf>>> {
    static REGISTRY: Mutex<Option<Vec<PathBuf>>> = Mutex::new(Some(Vec::new()));
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

fn create_atomically(
    path: &Path,
    replace: bool,
    write_contents: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    if pipes::is_descriptor(path) {
        return copy_to_stream(path, write_contents);
    }
    let permissions = match fs::metadata(path) {
        Ok(existing) if existing.is_dir() => return Err(ErrorKind::IsADirectory.into()),
        Ok(_) if !replace => return Err(ErrorKind::AlreadyExists.into()),
        Ok(existing) if !existing.is_file() => return copy_to_stream(path, write_contents),
        Ok(existing) => Some(existing.permissions()),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = resolve_symlinks(path)?;
    let directory = target.parent().ok_or(ErrorKind::IsADirectory)?;
    let write_contents = |file: &mut File| {
        permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
        write_contents(file)
    };

    #[cfg(target_os = "linux")]
    if let Some(mut file) = anonymous::create(directory) {
        write_contents(&mut file)?;
        return match anonymous::link(&file, &target) {
            // `linkat` cannot replace a file, so link to a temporary name and rename that.
            Err(error) if replace && error.kind() == ErrorKind::AlreadyExists => {
                NamedTemporary::new(directory, |name| anonymous::link(&file, name))?.1.publish(&target, replace)
            }
            result => result,
        };
    }
    create_via_named_file(directory, &target, replace, write_contents)
}

fn copy_to_stream(path: &Path, write_contents: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let (mut writer, mut file) = (pipes::open_writer(path)?, create_scratch_file()?);
    write_contents(&mut file)?;
    file.rewind()?;
    io::copy(&mut io::BufReader::with_capacity(BUFFER_BYTES, file), &mut writer)?;
    writer.flush()
}

/// An anonymous file in the temporary directory. If that is not writable, Linux provides one in memory.
pub(super) fn create_scratch_file() -> io::Result<File> {
    let file = tempfile::tempfile();
    #[cfg(target_os = "linux")]
    let file = file.or_else(|_| Ok(rustix::fs::memfd_create("normalsmith", rustix::fs::MemfdFlags::CLOEXEC)?.into()));
    file
}

fn create_via_named_file(
    directory: &Path,
    target: &Path,
    replace: bool,
    write_contents: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let (mut file, temporary) = NamedTemporary::new(directory, |name| File::create_new(name))?;
    write_contents(&mut file)?;
    // Network file systems may report a full disk only when the data is flushed, and dropping a `File` ignores errors.
    file.sync_data()?;
    #[cfg_attr(target_arch = "wasm32", allow(clippy::drop_non_drop))]
    drop(file);
    temporary.publish(target, replace)
}

/// The absolute path of `path` with symbolic links in its last component resolved. The target need not exist.
pub(crate) fn resolve_symlinks(path: &Path) -> io::Result<PathBuf> {
    /// Linux's `MAXSYMLINKS`.
    const MAX_LINK_COUNT: usize = 40;
    let mut target = std::path::absolute(path)?;
    for _ in 0..MAX_LINK_COUNT {
        let Ok(link) = fs::read_link(&target) else { return Ok(target) };
        target.pop();
        target.push(link);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// A hidden file that is deleted on drop, unless it is published.
struct NamedTemporary {
    path: TempPath,
    _registration: Registration,
}

/// An entry in [`lock_registry`], removed on drop.
struct Registration(PathBuf);

impl NamedTemporary {
    fn new<T>(directory: &Path, create_file: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(T, Self)> {
        let mut paths = lock_registry();
        let paths = paths.as_mut().ok_or(ErrorKind::Interrupted)?;
        let named_file =
            tempfile::Builder::new().prefix(".normalsmith-").suffix(".tmp").make_in(directory, create_file);
        let (created, path) = named_file.map(NamedTempFile::into_parts)?;
        paths.push(path.to_path_buf());
        Ok((created, Self { _registration: Registration(path.to_path_buf()), path }))
    }

    fn publish(self, target: &Path, replace: bool) -> io::Result<()> {
        Ok(if replace { self.path.persist(target) } else { self.path.persist_noclobber(target) }?)
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        lock_registry().iter_mut().for_each(|paths| paths.retain(|path| *path != self.0));
    }
}

#[cfg(target_os = "linux")]
mod anonymous {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    /// An `O_TMPFILE` file, if the file system supports it and `/proc` is mounted, which [`link`] requires.
    pub fn create(directory: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(directory, flags, Mode::from_raw_mode(0o666)).ok()?);
        get_descriptor_path(&file).exists().then_some(file)
    }

    /// Links `file` at the path `name`. Fails if that exists.
    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, get_descriptor_path(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn get_descriptor_path(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    /// Calls the fallback directly, as Linux prefers `O_TMPFILE`.
    #[test]
    fn named_temporary_is_registered_until_published_or_dropped() {
        let directory = tempfile::tempdir().unwrap();
        let (directory, target) = (directory.path(), &directory.path().join("map.png"));
        let count_registered = || lock_registry().iter().flatten().filter(|path| path.starts_with(directory)).count();
        let write_text = |replace, text: &str| {
            create_via_named_file(directory, target, replace, |file| {
                assert_eq!(count_registered(), 1);
                file.write_all(text.as_bytes())
            })
        };
        write_text(false, "first").unwrap();
        write_text(true, "second").unwrap();
        assert_eq!(write_text(false, "third").unwrap_err().kind(), ErrorKind::AlreadyExists);
        assert!(create_via_named_file(directory, target, true, |_| Err(ErrorKind::StorageFull.into())).is_err());
        assert_eq!(fs::read(target).unwrap(), b"second");
        assert_eq!((count_registered(), fs::read_dir(directory).unwrap().count()), (0, 1));
    }
}
