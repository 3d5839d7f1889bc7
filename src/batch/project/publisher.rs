//! Writes a build's outputs, so that it replaces only its own files and can always recognize them.

use std::collections::HashSet;
use std::io::{self, Seek};
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::freshness::Fingerprints;
use super::hashes::Digest;
use super::keys::create_key;
use super::manifest::{Manifest, Record};
use crate::batch::file_job::Encode;
use crate::batch::{OutputFile, ProtectedFiles, TaskError, WriteOutcome};
use crate::io::{FileError, FileErrorKind, write_atomically};

pub(super) struct Publisher<'a> {
    pub fingerprints: &'a Fingerprints<'a>,
    pub manifest: &'a Manifest,
    /// Whether files that no build wrote are replaced.
    overwrites: bool,
    /// The lowercase key and the hash of each recorded output.
    recorded_outputs: OnceLock<HashSet<(String, Digest)>>,
    sources: OnceLock<ProtectedFiles>,
}

impl<'a> Publisher<'a> {
    pub fn new(fingerprints: &'a Fingerprints, manifest: &'a Manifest, overwrites: bool) -> Self {
        Self { fingerprints, manifest, overwrites, recorded_outputs: OnceLock::new(), sources: OnceLock::new() }
    }

    pub fn create_output_key(&self, path: &Path) -> String {
        create_key(&self.fingerprints.plan.output_directory, path)
    }

    /// Whether a build wrote a file with this path and hash.
    pub fn is_recorded(&self, path: &Path, digest: Digest) -> bool {
        let outputs = self.recorded_outputs.get_or_init(|| {
            let outputs = self.manifest.records.values().flatten().flat_map(|record| &record.outputs);
            outputs.map(|(key, &digest)| (key.to_lowercase(), digest)).collect()
        });
        outputs.contains(&(self.create_output_key(path).to_lowercase(), digest))
    }

    /// Fails unless the existing file at `path`, which has this hash, may be replaced or removed.
    pub fn validate_ownership(&self, path: &Path, digest: Digest) -> Result<(), TaskError> {
        if !self.overwrites && !self.is_recorded(path, digest) {
            return Err(TaskError::ForeignOutput(path.to_owned()));
        }
        let Fingerprints { plan, linked_files, .. } = self.fingerprints;
        let sources = self.sources.get_or_init(|| {
            let inputs = plan.units.iter().flat_map(|unit| unit.list_inputs());
            inputs.chain(linked_files.iter().flatten()).chain(plan.skipped.iter().map(|(path, _)| path)).collect()
        });
        sources.validate_output(path)
    }

    /// What writing content with this hash does. Fails if it must not be written.
    pub fn plan_write(&self, path: &Path, digest: Digest) -> Result<WriteOutcome, TaskError> {
        match path.exists().then(|| self.fingerprints.hashes.hash_file(path)).transpose()? {
            Some(existing) if existing == digest => Ok(WriteOutcome::Unchanged),
            Some(existing) => self.validate_ownership(path, existing).map(|()| WriteOutcome::Written),
            None => Ok(WriteOutcome::Written),
        }
    }

    /// Writes an output atomically, and adds it to `record`. Its hash is in the manifest before the file appears, and the
    /// existing file is examined only once the new one is complete.
    pub fn publish_file(
        &self,
        file: &OutputFile,
        encode: Encode,
        record: &Mutex<Record>,
    ) -> Result<WriteOutcome, TaskError> {
        let (path, key) = (&file.path, self.create_output_key(&file.path));
        let lock_record = || record.lock().unwrap_or_else(PoisonError::into_inner);
        if path.exists() && !path.is_file() {
            return Err(FileError { path: path.clone(), kind: FileErrorKind::NotAFile }.into());
        }
        file.create_parent_directories()?;
        let mut decision = None;
        let result = write_atomically(path, true, |temporary| {
            encode(temporary)?;
            temporary.rewind()?;
            let digest = Digest::from_reader(&*temporary)?;
            match decision.insert(self.plan_write(path, digest).map(|outcome| (outcome, digest))) {
                Ok((WriteOutcome::Written, _)) => self.manifest.append_record(&Record::new(
                    &lock_record().input,
                    None,
                    [(key.clone(), digest)].into(),
                )),
                // This discards the temporary file.
                _ => Err(io::ErrorKind::AlreadyExists.into()),
            }
        });
        let (outcome, digest) = match (decision, result) {
            (None | Some(Ok((WriteOutcome::Written, _))), Err(error)) => return Err(error.into()),
            (decision, _) => decision.expect("a write succeeds only after its decision")?,
        };
        if outcome == WriteOutcome::Written {
            self.fingerprints.hashes.insert_written_file(path, digest);
        }
        lock_record().outputs.insert(key, digest);
        Ok(outcome)
    }
}
