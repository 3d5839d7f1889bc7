//! The recorded outputs that no input gives any longer.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::Shard;
use super::keys::{is_contained, resolve_key};
use super::manifest::Record;
use super::plan::Unit;
use super::publisher::Publisher;
use crate::batch::{ProtectedFiles, TaskError};
use crate::io::{FileError, FileErrorKind};

/// The records from before a build that its results do not replace.
pub(super) struct Leftovers {
    /// Those of the units that are not up to date, and of outputs that another shard may have taken over.
    pub retained_records: Vec<Record>,
    /// For each orphan, the records that show that a build wrote it.
    pub orphans: BTreeMap<PathBuf, Vec<Record>>,
}

impl Leftovers {
    /// `current_records` are those of the shard's units that are up to date.
    pub fn find(publisher: &Publisher, current_records: &[Record], shard: Option<Shard>) -> Self {
        let (plan, manifest) = (publisher.fingerprints.plan, publisher.manifest);
        let current_by_key = HashMap::<_, _>::from_iter(current_records.iter().map(|record| (&record.input, record)));
        let open_keys = HashSet::<_>::from_iter(
            plan.units.iter().map(|unit| &unit.key).filter(|key| !current_by_key.contains_key(key)),
        );
        let open_records = Vec::from_iter(open_keys.iter().flat_map(|key| manifest.get_records(key)));
        let current_outputs = HashSet::<_>::from_iter(current_records.iter().flat_map(|record| record.outputs.keys()));
        let open_outputs = HashSet::<_>::from_iter(open_records.iter().flat_map(|record| record.outputs.keys()));
        let open_tasks = plan.units.iter().filter(|unit| open_keys.contains(&unit.key)).flat_map(Unit::list_tasks);
        let planned_outputs = HashSet::<_>::from_iter(
            open_tasks.flat_map(|(_, paths)| paths).map(|path| publisher.create_output_key(&path)),
        );

        let mut retained_records =
            Vec::from_iter(open_records.into_iter().filter(|record| Shard::has_key(shard, &record.input)).cloned());
        let mut orphans = BTreeMap::<_, Vec<_>>::new();
        for (input, records) in
            manifest.records.iter().filter(|(key, _)| !open_keys.contains(key) && Shard::has_key(shard, key))
        {
            for (key, &digest) in
                records.iter().flat_map(|record| &record.outputs).filter(|(key, _)| !current_outputs.contains(key))
            {
                let (path, record) = (
                    resolve_key(&plan.output_directory, key),
                    Record::new(input, None, [(key.clone(), digest)].into()),
                );
                match is_contained(key) && path.is_file() {
                    true if open_outputs.contains(key) || planned_outputs.contains(key) => {
                        retained_records.push(record);
                    }
                    true => orphans.entry(path).or_default().push(record),
                    false => {}
                }
            }
        }
        if !orphans.is_empty() {
            // Where the file system ignores case, an output that was renamed in that way is still the same file.
            let current_files =
                ProtectedFiles::from_iter(current_outputs.iter().map(|key| resolve_key(&plan.output_directory, key)));
            orphans.retain(|path, _| !current_files.contains(path));
        }
        Self { retained_records, orphans }
    }
}

/// Removes an orphan unless it was edited. With `removes_directories`, also the directories that it leaves empty.
pub(super) fn remove_orphan(
    publisher: &Publisher,
    (path, records): (&Path, &[Record]),
    removes_directories: bool,
) -> Result<(), TaskError> {
    // Behind a dangling link, as to an unmounted share, the source may still exist.
    for input in records.iter().map(|record| resolve_key(&publisher.fingerprints.plan.root, &record.input)) {
        for link in input.ancestors().filter(|ancestor| ancestor.is_symlink()) {
            link.metadata().map_err(|error| FileError { path: link.to_owned(), kind: FileErrorKind::Read(error) })?;
        }
    }
    publisher.validate_ownership(path, publisher.fingerprints.hashes.hash_file(path)?)?;
    fs::remove_file(path).map_err(|error| FileError { path: path.to_owned(), kind: FileErrorKind::Write(error) })?;
    let is_removable =
        |directory: &&Path| removes_directories && *directory != publisher.fingerprints.plan.output_directory;
    _ = path.ancestors().skip(1).take_while(is_removable).try_for_each(fs::remove_dir);
    Ok(())
}
