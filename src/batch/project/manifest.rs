//! The manifest: which inputs and settings gave which outputs. docs/projects.md describes the format.
//!
//! Each record states a fact about content hashes that stays true. So records combine in any order, and a lost one only
//! causes a rebuild.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::hashes::Digest;
use super::{BuildError, Shard};
use crate::io::{FileError, FileErrorKind, write_atomically};

const FORMAT_VERSION: u32 = 1;
const FILE_STEM: &str = "normalsmith-manifest";
const EXTENSION: &str = ".jsonl";
const LOCK_FILE_NAME: &str = ".normalsmith.lock";

/// Content hashes by key.
pub(super) type FileDigests = BTreeMap<String, Digest>;

/// Everything that determines the outputs of a unit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    /// The version of the program.
    pub program: String,
    /// The options, and the contents of the files that they name.
    pub settings: Digest,
    pub inputs: FileDigests,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Record {
    version: u32,
    /// The key of the unit.
    pub input: String,
    /// `None`: the record only shows that a build wrote the outputs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<Fingerprint>,
    pub outputs: FileDigests,
}

impl Record {
    pub fn new(input: &str, from: Option<Fingerprint>, outputs: FileDigests) -> Self {
        Self { version: FORMAT_VERSION, input: input.to_owned(), from, outputs }
    }

    fn format_line(&self) -> String {
        serde_json::to_string(self).expect("every key is a string") + "\n"
    }
}

/// The records of every manifest file in an output directory.
pub(super) struct Manifest {
    /// The file that this build writes.
    path: PathBuf,
    /// The other files, which it replaces unless it is a shard.
    merged_paths: Vec<PathBuf>,
    /// By the key of their unit.
    pub records: HashMap<String, Vec<Record>>,
    /// The files that have lines which are not records.
    pub corrupt_paths: Vec<PathBuf>,
}

impl Manifest {
    pub fn read(output_directory: &Path, shard: Option<Shard>) -> Result<Self, BuildError> {
        let path = output_directory.join(format!("{FILE_STEM}{}{EXTENSION}", Shard::format_suffix(shard)));
        let mut manifest = Self { path, merged_paths: Vec::new(), records: HashMap::new(), corrupt_paths: Vec::new() };
        for entry in fs::read_dir(output_directory).into_iter().flatten().flatten() {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            let suffix = name.strip_prefix(FILE_STEM).and_then(|name| name.strip_suffix(EXTENSION));
            if suffix.is_some_and(Shard::is_suffix) {
                manifest.add_file(&path)?;
                manifest.merged_paths.extend((shard.is_none() && path != manifest.path).then_some(path));
            }
        }
        Ok(manifest)
    }

    fn add_file(&mut self, path: &Path) -> Result<(), BuildError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let bytes =
            fs::read(path).map_err(|error| FileError { path: path.to_owned(), kind: FileErrorKind::Read(error) })?;
        let mut is_corrupt = false;
        for line in bytes.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty()) {
            match serde_json::from_slice(line) {
                Ok(record @ Record { version: FORMAT_VERSION, .. }) => {
                    self.records.entry(record.input.clone()).or_default().push(record)
                }
                _ => match serde_json::from_slice(line) {
                    Ok(Versioned { version }) if version > FORMAT_VERSION => {
                        return Err(BuildError::NewerManifest { path: path.to_owned(), version });
                    }
                    _ => is_corrupt = true,
                },
            }
        }
        self.corrupt_paths.extend(is_corrupt.then(|| path.to_owned()));
        Ok(())
    }

    pub fn get_records(&self, key: &str) -> &[Record] {
        self.records.get(key).map_or(&[], Vec::as_slice)
    }

    /// Adds a record to the file at once. The first line break ends a line that a kill or a full disk cut short.
    pub fn append_record(&self, record: &Record) -> io::Result<()> {
        File::options()
            .append(true)
            .create(true)
            .open(&self.path)?
            .write_all(format!("\n{}", record.format_line()).as_bytes())
    }

    /// Replaces the file with `records`, unless it already has them.
    pub fn write_records(&self, records: Vec<Record>) -> Result<(), FileError> {
        let lines: BTreeSet<_> = records.par_iter().map(Record::format_line).collect();
        let text = String::from_iter(lines);
        if !fs::read(&self.path).is_ok_and(|bytes| bytes == text.as_bytes()) {
            write_atomically(&self.path, true, |file| file.write_all(text.as_bytes()))?;
        }
        // A file that remains only repeats records.
        self.merged_paths.iter().for_each(|path| _ = fs::remove_file(path));
        Ok(())
    }
}

/// Whether `directory` is the output directory of a build.
pub(super) fn has_manifest(directory: &Path) -> bool {
    [&format!("{FILE_STEM}{EXTENSION}"), LOCK_FILE_NAME].iter().any(|name| directory.join(name).exists())
}

/// Creates the output directory and locks it until the file is dropped. Shards share the lock.
///
/// A file system without locks is used unlocked: concurrent builds may then repeat work, but lose no file.
pub(super) fn lock_directory(directory: &Path, is_shared: bool, on_wait: impl FnOnce()) -> Result<File, FileError> {
    let path = directory.join(LOCK_FILE_NAME);
    let acquire_lock = || {
        fs::create_dir_all(directory)?;
        let file = File::options().read(true).append(true).create(true).open(&path)?;
        if let Err(TryLockError::WouldBlock) = if is_shared { file.try_lock_shared() } else { file.try_lock() } {
            on_wait();
            while let Err(error) = if is_shared { file.lock_shared() } else { file.lock() } {
                if error.kind() != ErrorKind::Interrupted {
                    return Err(error);
                }
            }
        }
        Ok(file)
    };
    acquire_lock().map_err(|error| FileError { path: path.clone(), kind: FileErrorKind::Write(error) })
}
