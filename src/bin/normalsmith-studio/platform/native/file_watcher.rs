//! Detects file changes by polling.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Waker;
use std::thread;
use std::time::{Duration, SystemTime};

/// A change is reported once the stamp is stable for one interval, so a partially written file is rarely read.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// A file's modification time and size in bytes, or `None` if it does not exist.
type FileStamp = Option<(SystemTime, u64)>;

fn read_stamp(path: &Path) -> FileStamp {
    fs::metadata(path).and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok()
}

/// Watches a path rather than an inode, because editors save by renaming. Create it before reading the file.
pub struct FileWatcher {
    path: PathBuf,
    initial_stamp: FileStamp,
    has_changed: Arc<AtomicBool>,
}

impl FileWatcher {
    pub fn new(path: &Path, waker: &Waker) -> Self {
        let watcher = Self { path: path.to_owned(), initial_stamp: read_stamp(path), has_changed: Arc::default() };
        let (path, waker, has_changed) = (path.to_owned(), waker.clone(), Arc::downgrade(&watcher.has_changed));
        let (mut reported_stamp, mut previous_stamp) = (watcher.initial_stamp, watcher.initial_stamp);
        thread::spawn(move || {
            while let Some(has_changed) = has_changed.upgrade() {
                thread::sleep(POLL_INTERVAL);
                let current_stamp = read_stamp(&path);
                if current_stamp == previous_stamp && current_stamp != reported_stamp {
                    reported_stamp = current_stamp;
                    has_changed.store(true, Ordering::Relaxed);
                    waker.wake_by_ref();
                }
                previous_stamp = current_stamp;
            }
        });
        watcher
    }

    /// Returns true once per change.
    pub fn take_change(&self) -> bool {
        self.has_changed.swap(false, Ordering::Relaxed)
    }

    /// Whether the file's stamp equals its stamp when the watcher was created.
    pub fn is_unchanged(&self) -> bool {
        read_stamp(&self.path) == self.initial_stamp
    }
}
