//! The order of a build's steps.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::freshness::{Fingerprints, add_sidecars, list_model_files};
use super::hashes::HashCache;
use super::keys::{create_key, resolve_key};
use super::manifest::{Manifest, Record, lock_directory};
use super::orphans::{Leftovers, remove_orphan};
use super::plan::{Plan, Unit, Work};
use super::publisher::Publisher;
use super::runner::Runner;
use super::scan::Scan;
use super::{BuildError, BuildEvent, BuildSummary, ConfigFileError, ConfigFileErrorKind, Outcome, Project, Shard};
use crate::batch::file_identity::canonicalize_directory;
use crate::generator::Generator;
use crate::settings::Statistics;

/// What a build does besides generating the stale outputs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct BuildOptions {
    /// Writes nothing, and reports each stale input as [`Outcome::Stale`].
    pub check: bool,
    /// Removes the unmodified outputs that no input gives any longer.
    pub prune: bool,
    /// The part of the inputs to build. `None`: all.
    pub shard: Option<Shard>,
    /// Whether to measure the tilt of each normal map. It changes no output.
    pub statistics: Statistics,
}

impl Project {
    /// Brings the outputs up to date on rayon's current thread pool, and calls `report` on the calling thread.
    ///
    /// A failed input does not stop the others, and is counted in the summary. An output that no build wrote, or that
    /// was edited since, is replaced or removed only with the option `overwrite`.
    pub fn build(
        &self,
        generator: &Generator,
        options: &BuildOptions,
        mut report: impl FnMut(BuildEvent),
    ) -> Result<BuildSummary, BuildError> {
        let (root, output_directory, shard) = (self.get_root(), &self.get_output_directory(), options.shard);
        self.validate_output_directory(output_directory)?;
        let mut summary = BuildSummary::default();
        let mut report = |event: BuildEvent| {
            summary.count_event(&event);
            report(event);
        };
        let mut acquire_lock = |is_required: bool| {
            let lock = || lock_directory(output_directory, shard.is_some(), || report(BuildEvent::Waiting));
            (is_required && !options.check).then(lock).transpose()
        };

        let early_lock = acquire_lock(output_directory.is_dir())?;
        let mut manifest = Manifest::read(output_directory, shard)?;
        let hashes = HashCache::load(self.cache_directory.join(format!("hashes{}", Shard::format_suffix(shard))));
        let Scan { files, skipped, errors, directories, unmatched_rule_lines } = self.scan_files(output_directory);
        if files.is_empty() && errors.is_empty() && manifest.records.is_empty() {
            return Err(BuildError::NoInputs(self.path.clone()));
        }
        let mut plan =
            Plan::new(self, files, |path, options| list_model_files(path, options, root, &manifest, &hashes))?;
        plan.skipped.extend(skipped);
        // Only a valid project creates the output directory. Another build may have filled it meanwhile.
        let late_lock = acquire_lock(early_lock.is_none())?;
        if late_lock.is_some() {
            manifest = Manifest::read(output_directory, shard)?;
        }

        manifest.corrupt_paths.iter().for_each(|path| report(BuildEvent::CorruptManifest(path)));
        unmatched_rule_lines.into_iter().for_each(|line| report(BuildEvent::UnmatchedRule(line)));
        for (path, reason) in plan.skipped.iter().filter(|(path, _)| Shard::has_key(shard, &create_key(root, path))) {
            report(BuildEvent::Input(path, Outcome::Skipped(reason.clone())));
        }
        // A directory that cannot be read may hold the sources of outputs that look like orphans.
        let options = &BuildOptions { prune: options.prune && !options.check && errors.is_empty(), ..*options };
        for error in errors {
            report(BuildEvent::Input(&error.path.clone(), Outcome::Failed(Arc::new(error.into()))));
        }

        let fingerprints = Fingerprints::new(&plan, &hashes);
        let publisher = Publisher::new(&fingerprints, &manifest, self.to_config().overwrite);
        let units = Vec::from_iter(plan.units.iter().filter(|unit| Shard::has_key(shard, &unit.key)));
        let runner = Runner { publisher: &publisher, generator, statistics: options.statistics };
        let (records, partial_records): (Vec<_>, Vec<_>) = update_units(&runner, &units, options.check, &mut report)
            .into_iter()
            .partition(|record| record.from.is_some());
        let leftover_records = collect_leftovers(&publisher, &records, options, &mut report);

        summary.outputs = records
            .iter()
            .flat_map(|record| record.outputs.keys())
            .map(|key| resolve_key(output_directory, key))
            .collect();
        if !options.check {
            manifest.write_records(records.into_iter().chain(partial_records).chain(leftover_records).collect())?;
            hashes.save();
        }
        let inputs = units.iter().flat_map(|unit| unit.list_inputs()).chain(fingerprints.linked_files.iter().flatten());
        summary.inputs = Vec::from_iter(inputs)
            .into_par_iter()
            .flat_map_iter(|path| add_sidecars(path))
            .chain([self.path.clone()])
            .collect();
        Ok(BuildSummary { directories, ..summary })
    }

    fn validate_output_directory(&self, directory: &Path) -> Result<(), ConfigFileError> {
        let [root, output] = [self.get_root(), directory].map(canonicalize_directory);
        if root.starts_with(&output) {
            let kind = ConfigFileErrorKind::OutputContainsProject(output);
            return Err(ConfigFileError { path: self.path.clone(), line: None, kind });
        }
        Ok(())
    }
}

/// Reports each unit, and builds the stale ones unless `is_check`. Returns the records of their current outputs.
fn update_units(runner: &Runner, units: &[&Unit], is_check: bool, report: &mut impl FnMut(BuildEvent)) -> Vec<Record> {
    let Publisher { fingerprints, manifest, .. } = runner.publisher;
    let results: Vec<_> =
        units.par_iter().map(|unit| fingerprints.find_current_record(unit, manifest).cloned()).collect();
    let (mut records, mut stale_units) = (Vec::new(), Vec::new());
    for (&unit, result) in units.iter().zip(results) {
        for (input, mut outputs) in unit.list_tasks() {
            match &result {
                Ok(record) => {
                    if let Work::Model { output, .. } = &unit.work {
                        let paths =
                            record.outputs.keys().map(|key| resolve_key(&fingerprints.plan.output_directory, key));
                        outputs.extend(paths.filter(|path| path != output));
                    }
                    report(BuildEvent::Input(input, Outcome::Unchanged(outputs)));
                }
                Err(reason) if is_check => report(BuildEvent::Input(input, Outcome::Stale(outputs, *reason))),
                Err(_) => {}
            }
        }
        stale_units.extend((result.is_err() && !is_check).then_some(unit));
        records.extend(result);
    }
    report(BuildEvent::Started(stale_units.iter().map(|unit| unit.list_tasks().len()).sum()));
    runner.run_units(&stale_units, |record, outcomes| {
        records.extend((!record.outputs.is_empty()).then_some(record));
        outcomes.into_iter().for_each(|(input, outcome)| report(BuildEvent::Input(&input, outcome)));
    });
    records
}

/// Reports or removes the orphans. Returns the earlier records that are still needed.
fn collect_leftovers(
    publisher: &Publisher,
    records: &[Record],
    options: &BuildOptions,
    report: &mut impl FnMut(BuildEvent),
) -> Vec<Record> {
    let Leftovers { mut retained_records, orphans } = Leftovers::find(publisher, records, options.shard);
    for (path, records) in orphans {
        // Another shard may be about to write in an empty directory.
        let result = options.prune.then(|| remove_orphan(publisher, (&path, &records), options.shard.is_none()));
        if !matches!(result, Some(Ok(()))) {
            retained_records.extend(records);
        }
        report(result.map_or(BuildEvent::Orphan(&path), |result| BuildEvent::Pruned(&path, result)));
    }
    retained_records
}
