//! Finds the file of a scan that another one was generated from.
//!
//! A label does not record the source, because equal images must give equal bytes under any name. So the label shows
//! that a file is an output, and the names show of which source.

use std::collections::HashMap;
use std::path::Path;

use super::map_names::is_packed_map_name;
use super::{InputFile, Job};
use crate::io::{self, Container, Provenance};
use crate::settings::{Map, OutputSize, find_word_ranges, replace_green_token};
use crate::types::Green;

/// The paths of the possible sources, by their lowercase [`normalize_stem`] and then by [`get_relative_directory`].
pub(super) struct SourceIndex<'a>(HashMap<String, HashMap<&'a Path, Vec<&'a Path>>>);

impl<'a> SourceIndex<'a> {
    pub fn new(files: impl IntoIterator<Item = &'a InputFile>) -> Self {
        let mut index = Self(HashMap::new());
        for file in files {
            let paths_by_directory = index.0.entry(normalize_stem(&file.path).to_lowercase()).or_default();
            paths_by_directory.entry(get_relative_directory(file)).or_default().push(&file.path);
        }
        index
    }

    /// Whether `file` is an unmodified output, and the index contains a file whose name it derives from. A packed map
    /// needs none, because it is never a source.
    pub fn has_source(&self, file: &InputFile, job: &Job) -> bool {
        let stem = normalize_stem(&file.path);
        let lowercase_stem = stem.to_lowercase();
        let strip_map_name = |&map: &Map| Some((lowercase_stem.strip_suffix(map.name())?.strip_suffix('_')?, map));
        is_packed_map_name(&stem) && io::is_generated_material_map(&file.path)
            || self.has_original(&lowercase_stem, file, job)
            || match Map::ALL.iter().find_map(strip_map_name) {
                Some((source_stem, map)) => {
                    let mut sources = self.find_mirrored(source_stem, file);
                    sources.extend(self.find_unique(source_stem).filter(|_| sources.is_empty()));
                    sources.into_iter().any(|source| job.is_generated(&file.path, source, map))
                }
                None => {
                    self.has_source_for_custom_name(&stem, file, job)
                        || self.has_source_for_size(&lowercase_stem, file, job)
                }
            }
    }

    /// Whether `file` is a conversion to another container or green, which keeps the stem.
    fn has_original(&self, stem: &str, file: &InputFile, job: &Job) -> bool {
        let is_original = |source: &Path| {
            !is_generated(source, job)
                || source.parent() == file.path.parent() && rank_copy(source) < rank_copy(&file.path)
        };
        let sources = self.find_mirrored(stem, file);
        !sources.is_empty() && is_generated(&file.path, job) && sources.into_iter().any(is_original)
    }

    /// Whether `file` is named `{stem}_{map}_{size}` after the only source with that stem, in any directory.
    fn has_source_for_size(&self, lowercase_stem: &str, file: &InputFile, job: &Job) -> bool {
        let Some(stem) = OutputSize::strip_name_suffix(lowercase_stem) else { return false };
        let find_source = |map: &Map| self.find_unique(stem.strip_suffix(map.name())?.strip_suffix('_')?);
        Map::ALL.iter().find_map(find_source).is_some() && is_generated(&file.path, job)
    }

    /// A name pattern other than the default contains the source's stem as a sequence of words.
    fn has_source_for_custom_name(&self, stem: &str, file: &InputFile, job: &Job) -> bool {
        let words = &find_word_ranges(stem);
        let substrings = (0..words.len())
            .flat_map(|first| words[first..].iter().map(move |last| &stem[words[first].start..last.end]))
            .filter(|substring| substring.len() < stem.len());
        let sources = Vec::from_iter(substrings.flat_map(|stem| self.find_mirrored(&stem.to_lowercase(), file)));
        !sources.is_empty()
            && is_generated(&file.path, job)
            && !sources.into_iter().all(|source| is_generated(source, job))
    }

    /// The other files with `stem` that are beside `output`, or whose directory it mirrors below an output directory.
    fn find_mirrored(&self, stem: &str, output: &InputFile) -> Vec<&'a Path> {
        let Some(paths_by_directory) = self.0.get(stem) else { return Vec::new() };
        let suffixes = std::iter::successors(Some(get_relative_directory(output)), |directory| {
            let mut components = directory.components();
            components.next().map(|_| components.as_path())
        });
        let paths = suffixes.filter_map(|directory| paths_by_directory.get(directory)).flatten().copied();
        paths.filter(|&path| path != output.path).collect()
    }

    /// The file with `stem`, if there is exactly one.
    fn find_unique(&self, stem: &str) -> Option<&'a Path> {
        let mut paths = self.0.get(stem)?.values().flatten();
        paths.next().filter(|_| paths.next().is_none()).copied()
    }
}

/// The stem with any green token set to one convention, because an output's name may have the other.
pub(super) fn normalize_stem(path: &Path) -> String {
    replace_green_token(&path.file_stem().unwrap_or_default().to_string_lossy(), Green::Down)
}

/// The directory of `file` below the scanned one. It is empty for a listed file, whose outputs are not mirrored.
fn get_relative_directory(file: &InputFile) -> &Path {
    let directory = file.scan_root.as_ref().and_then(|root| file.path.parent()?.strip_prefix(root).ok());
    directory.unwrap_or(Path::new(""))
}

fn is_generated(path: &Path, job: &Job) -> bool {
    job.read_provenance(path) == Provenance::Generated
}

/// Orders outputs that hold the same map, so that the best source is first: a plain image, then the oldest.
fn rank_copy(path: &Path) -> impl Ord {
    let container = Container::from_path(path);
    let modification_time = path.metadata().and_then(|metadata| metadata.modified()).ok();
    (container.is_some_and(Container::is_gpu_texture), modification_time, container != Some(Container::Png), path)
}
