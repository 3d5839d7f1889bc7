//! Finds the files that match a project's rules. It enters only the directories that a glob can match.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::Project;
use super::keys::create_key;
use super::manifest::has_manifest;
use crate::batch::SkipReason;
use crate::batch::inputs::{ScanResult, Scanner};
use crate::batch::materials::group_files;
use crate::io::{FileError, is_model_path};

/// Images and models, by the indices of the rules that match them.
pub(super) type FilesByRules = BTreeMap<Vec<usize>, Vec<MatchedFile>>;

#[derive(Default)]
pub(super) struct Scan {
    pub files: FilesByRules,
    pub skipped: Vec<(PathBuf, SkipReason)>,
    pub errors: Vec<FileError>,
    /// The directories in which a new entry may be an input, or lead to one.
    pub directories: BTreeSet<PathBuf>,
    /// The lines of the rules that match no file.
    pub unmatched_rule_lines: Vec<usize>,
}

#[derive(Clone)]
pub(super) struct MatchedFile {
    pub path: PathBuf,
    /// Whether it is an input only as a part of a material.
    pub is_other_map: bool,
}

impl Project {
    /// The directories that a build scans, in which a new file may be an input.
    pub fn list_directories(&self) -> BTreeSet<PathBuf> {
        self.scan_files(&self.get_output_directory()).directories
    }

    pub(super) fn scan_files(&self, output_directory: &Path) -> Scan {
        let root = self.get_root();
        let prefixes = Vec::from_iter(self.rules.iter().flat_map(|rule| rule.include.iter_prefixes(root)));
        let count_parents = |key: &str| key.split('/').take_while(|&name| name == "..").count();
        let scan_root = Path::new(".").join(root);
        let is_unreachable = |path: &Path| {
            let key = create_key(&scan_root, path).to_lowercase();
            let mut prefixes = prefixes.iter().filter(|prefix| count_parents(prefix) == count_parents(&key));
            !prefixes.any(|prefix| Path::new(&key).starts_with(prefix) || Path::new(prefix).starts_with(&key))
        };
        let mut result = ScanResult::default();
        for parent_count in BTreeSet::from_iter(prefixes.iter().map(|prefix| count_parents(prefix))) {
            let directory = PathBuf::from_iter([&*scan_root].into_iter().chain(vec![Path::new(".."); parent_count]));
            Scanner::new(&directory, &|_| true, &is_unreachable, Some(output_directory)).scan_root(true, &mut result);
            result.directories.push(directory);
        }

        // The outputs of a build with another output directory are inputs only if a glob starts there.
        let is_selected = |path: &Path| {
            prefixes.iter().any(|prefix| Path::new(prefix).starts_with(create_key(&scan_root, path).to_lowercase()))
        };
        let other_outputs =
            Vec::from_iter(result.directories.iter().filter(|path| has_manifest(path) && !is_selected(path)).cloned());
        let is_other_output = |path: &Path| other_outputs.iter().any(|directory| path.starts_with(directory));
        result.directories.retain(|path| !is_other_output(path));

        let to_project_path = |path: &Path| root.join(path.strip_prefix(&scan_root).unwrap_or(path));
        let mut scan = Scan {
            directories: result.directories.iter().map(|path| to_project_path(path)).collect(),
            ..Scan::default()
        };
        let inputs = result.inputs.iter().map(|input| (&*input.path, None));
        let mut matched_rules = vec![false; self.rules.len()];
        for (path, reason) in inputs.chain(result.skipped.iter_reasons().map(|(path, reason)| (path, Some(reason)))) {
            let key = create_key(&scan_root, path);
            let mut indices =
                Vec::from_iter((0..self.rules.len()).filter(|&index| self.rules[index].include.is_match(&key)));
            if indices.is_empty() || is_other_output(path) {
                continue;
            }
            indices.iter().for_each(|&index| matched_rules[index] = true);
            indices.retain(|&index| !self.defaults.exclude.is_match(&key) && !self.rules[index].exclude.is_match(&key));
            let path = to_project_path(path);
            match reason {
                _ if indices.is_empty() => scan.skipped.push((path, SkipReason::Excluded)),
                Some(reason @ SkipReason::Unreadable) => scan.skipped.push((path, reason)),
                _ => {
                    let is_other_map = reason == Some(SkipReason::OtherMap)
                        && !indices.iter().any(|&index| self.rules[index].include.is_named(&key));
                    scan.files.entry(indices).or_default().push(MatchedFile { path, is_other_map });
                }
            }
        }
        let errors = result
            .errors
            .into_iter()
            .filter(|error| !self.defaults.exclude.is_match(&create_key(&scan_root, &error.path)));
        scan.errors = errors.map(|error| FileError { path: to_project_path(&error.path), ..error }).collect();
        let unmatched_rules = self.rules.iter().zip(matched_rules).filter(|&(_, is_matched)| !is_matched);
        scan.unmatched_rule_lines = unmatched_rules.map(|(rule, _)| rule.line).collect();
        scan
    }
}

/// Gives every file of a material the rules that match any of them, so that no rule splits it.
pub(super) fn share_material_rules(project: &Project, mut files_by_rules: FilesByRules) -> FilesByRules {
    let mut parts = Vec::new();
    for (indices, files) in
        files_by_rules.iter_mut().filter(|(indices, _)| project.merge_rules(indices).config.materials)
    {
        parts.extend(files.extract_if(.., |file| !is_model_path(&file.path)).map(|file| (indices.clone(), file)));
    }
    for material in group_files(parts.iter().map(|(_, file)| &*file.path).enumerate(), Some(project.get_root())) {
        let indices = BTreeSet::from_iter(material.files.iter().flat_map(|&(index, _)| parts[index].0.iter().copied()));
        let files = files_by_rules.entry(Vec::from_iter(indices)).or_default();
        files.extend(material.files.iter().map(|&(index, _)| parts[index].1.clone()));
    }
    files_by_rules
}
