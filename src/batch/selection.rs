//! Resolves the overlaps between a batch's inputs and outputs, so that each output has one writer.

use std::collections::HashMap;
use std::collections::hash_map::Entry as MapEntry;
use std::fmt;
use std::path::{Path, PathBuf};

use super::file_identity::{FileId, canonicalize_path, fold_case, get_file_id, is_same_file};
use super::previous_outputs::{SourceIndex, normalize_stem};
use super::template::NORMAL_SUFFIX;
use super::{BatchError, InputFile, Job, Outputs, SkippedFiles, SuppliedTexture};
use crate::settings::{Map, OutputSize, green_from_name};
use crate::types::Result;

/// Why a task omits an input's normal map, or all of its maps. `Display` writes a message.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum SkipReason {
    /// This input, a normal map of the same surface, is converted instead.
    Superseded(PathBuf),
    /// The file was listed explicitly, but is an output of this input.
    OutputOf(PathBuf),
    /// The file is a working file or a copy for delivery, beside this input of the same name.
    CopyOf(PathBuf),
    /// The file belongs to the material of this name, whose outputs the other files give.
    PartOfMaterial(String),
    /// This model refers to the file.
    PartOfModel(PathBuf),
    /// See [`SkippedFiles::other_maps`].
    OtherMap,
    /// See [`SkippedFiles::previous_outputs`].
    PreviousOutput,
    /// See [`SkippedFiles::unreadable`].
    Unreadable,
    /// See [`SkippedFiles::models`].
    Model,
    /// A glob excludes the file.
    Excluded,
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Superseded(path) => write!(f, "skipped, because {} supplies its normal map", path.display()),
            Self::OutputOf(path) => write!(f, "skipped, because it is an output of {}", path.display()),
            Self::CopyOf(path) => write!(f, "skipped, because {} is the same image", path.display()),
            Self::PartOfMaterial(name) => {
                write!(f, "has no output of its own, because it is a part of the material {name}")
            }
            Self::PartOfModel(path) => write!(f, "skipped, because it is a texture of {}", path.display()),
            Self::OtherMap => f.write_str("skipped, because it is named as a map that holds no surface"),
            Self::PreviousOutput => f.write_str("skipped, because it is an earlier output"),
            Self::Unreadable => f.write_str("skipped, because its format cannot be read"),
            Self::Model => f.write_str("skipped, because it is a glTF model"),
            Self::Excluded => f.write_str("skipped, because a glob excludes it"),
        }
    }
}

/// An input and its output paths, before the overwrite policy is applied.
pub(super) struct Entry {
    pub input: InputFile,
    pub outputs: Vec<OutputPath>,
    pub skip_reason: Option<SkipReason>,
    pub supplied_textures: Vec<SuppliedTexture>,
    canonical_path: PathBuf,
    id: Option<FileId>,
    /// Whether the file was named explicitly. A scan may have found it too.
    pub is_listed: bool,
}

pub(super) struct OutputPath {
    pub map: Map,
    pub size: Option<OutputSize>,
    pub path: PathBuf,
    canonical_path: PathBuf,
    /// Identifies an existing file also where a case-insensitive file system lists it in another case.
    id: Option<FileId>,
}

impl OutputPath {
    /// The outputs of `input`, for those of the job's maps that `is_selected` accepts.
    pub fn derive_all(
        input: &InputFile,
        job: &Job,
        outputs: &Outputs,
        is_selected: impl Fn(Map) -> bool,
    ) -> Result<Vec<Self>> {
        let derive_output = |(map, size)| {
            let path = outputs.derive_path(input, map, size, job)?;
            Ok(Self { map, size, canonical_path: path.clone(), path, id: None })
        };
        job.iter_outputs().filter(|&(map, _)| is_selected(map)).map(derive_output).collect()
    }
}

impl Entry {
    /// Until [`Self::identify_files`], each path counts as canonical, and as another file than any other path.
    pub fn new(input: InputFile, job: &Job, outputs: &Outputs) -> Result<Self> {
        Ok(Self {
            outputs: OutputPath::derive_all(&input, job, outputs, |_| true)?,
            skip_reason: None,
            supplied_textures: Vec::new(),
            canonical_path: input.path.clone(),
            id: None,
            is_listed: input.scan_root.is_none(),
            input,
        })
    }

    /// Resolves the links in the paths of the input and the outputs.
    pub fn identify_files(mut self) -> Self {
        (self.canonical_path, self.id) = (canonicalize_path(&self.input.path), get_file_id(&self.input.path).ok());
        for output in &mut self.outputs {
            output.canonical_path = canonicalize_path(&output.path);
            output.id = get_file_id(&output.canonical_path).ok();
        }
        self
    }

    pub fn has_existing_output(&self) -> bool {
        self.outputs.iter().any(|output| output.id.is_some())
    }

    fn find_normal_output(&self) -> Option<&OutputPath> {
        self.outputs.iter().find(|output| output.map == Map::Normal)
    }

    fn skip_as_output_of(&mut self, source: PathBuf) {
        self.outputs.clear();
        self.skip_reason = Some(SkipReason::OutputOf(source));
    }
}

/// Removes each entry that has the same input file and outputs as an earlier one.
pub(super) fn remove_duplicates(entries: &mut Vec<Entry>) {
    let mut indices_by_paths = HashMap::<_, usize>::new();
    for entry in std::mem::take(entries) {
        let first_output = entry.outputs.first().map(|output| output.canonical_path.clone());
        match indices_by_paths.entry((entry.canonical_path.clone(), first_output)) {
            MapEntry::Occupied(index) => entries[*index.get()].is_listed |= entry.is_listed,
            MapEntry::Vacant(index) => {
                index.insert(entries.len());
                entries.push(entry);
            }
        }
    }
}

/// Skips each scanned working file or copy for delivery, such as `wall.psd`, that has the stem of another input.
pub(super) fn skip_copies(entries: &mut [Entry]) {
    let is_copy = |entry: &Entry| {
        let extension = entry.input.path.extension().unwrap_or_default();
        ["psd", "psb", "gif", "avif", "jxl", "qoi", "pfm", "asc"]
            .iter()
            .any(|listed| extension.eq_ignore_ascii_case(listed))
    };
    let originals = entries.iter().filter(|entry| !is_copy(entry)).map(|entry| &entry.input.path);
    let originals: HashMap<_, _> = originals.map(|path| (path.with_extension(""), path.clone())).collect();
    for entry in entries.iter_mut().filter(|entry| !entry.is_listed && is_copy(entry)) {
        if let Some(original) = originals.get(&entry.input.path.with_extension("")) {
            entry.outputs.clear();
            entry.skip_reason = Some(SkipReason::CopyOf(original.clone()));
        }
    }
}

/// Removes the scanned files that an earlier run generated from another entry, or from one of `other_sources`.
pub(super) fn remove_previous_outputs(
    entries: &mut Vec<Entry>,
    other_sources: &[InputFile],
    job: &Job,
    skipped: &mut SkippedFiles,
) {
    let index = SourceIndex::new(entries.iter().map(|entry| &entry.input).chain(other_sources));
    let is_output = |entry: &Entry| !entry.is_listed && index.has_source(&entry.input, job);
    let mut output_flags = Vec::from_iter(entries.iter().map(is_output)).into_iter();
    let outputs = entries.extract_if(.., |_| output_flags.next() == Some(true));
    skipped.previous_outputs.extend(outputs.map(|entry| entry.input.path));
}

/// Selects one source for the normal map among the files of a directory that show the same surface: `wall_normal`
/// over `wall`, and of `wall_gl` and `wall_dx` the one that has the output's green. With `may_be_output`, that source
/// is selected even if it is the output file.
pub(super) fn select_normal_sources(entries: &mut [Entry], job: &Job, may_be_output: bool) {
    let mut groups: HashMap<(Option<&Path>, String), Vec<_>> = HashMap::new();
    for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| entry.find_normal_output().is_some()) {
        let path = &entry.input.path;
        let stem = normalize_stem(path).to_lowercase();
        let surface_name = stem.strip_suffix(NORMAL_SUFFIX);
        let named_green = green_from_name(&path.file_stem().unwrap_or_default().to_string_lossy());
        let rank = (surface_name.is_some(), named_green == Some(job.settings.green));
        groups.entry((path.parent(), surface_name.unwrap_or(&stem).to_owned())).or_default().push((rank, index));
    }
    for group in Vec::from_iter(groups.into_values()) {
        let Some(&(best_rank, best_index)) = group.iter().max() else { continue };
        for (rank, index) in group.into_iter().filter(|&(rank, _)| rank < best_rank) {
            let [best, other] = entries.get_disjoint_mut([best_index, index]).expect("the ranks differ");
            let (Some(best_output), Some(other_output)) = (best.find_normal_output(), other.find_normal_output())
            else {
                continue;
            };
            let has_same_output = fold_case(&best_output.canonical_path) == fold_case(&other_output.canonical_path);
            let has_suffix_alone = best_rank.0 != rank.0;
            if has_suffix_alone && job.is_generated(&best.input.path, &other.input.path, Map::Normal) {
                if has_same_output {
                    best.skip_as_output_of(other.input.path.clone());
                }
            } else if !has_suffix_alone || may_be_output || other_output.id != best.id {
                best.outputs.retain(|output| output.map == Map::Normal || !has_suffix_alone);
                other.outputs.retain(|output| output.map != Map::Normal);
                other.skip_reason = Some(SkipReason::Superseded(best.input.path.clone()));
            }
        }
    }
}

/// Skips each file that is at an output path of another entry, unless it is a picture that we did not generate. The
/// overwrite policy then decides about a scanned file, and a listed one stays protected as an input.
pub(super) fn skip_current_outputs(entries: &mut Vec<Entry>, job: &Job, skipped: &mut SkippedFiles) {
    let existing_outputs = entries.iter().flat_map(|entry| {
        let outputs = entry.outputs.iter().filter(|output| output.id != entry.id);
        outputs.filter_map(|output| Some((output.id?, (entry.input.path.clone(), output.map))))
    });
    let writers_by_id: HashMap<FileId, (PathBuf, Map)> = existing_outputs.collect();
    entries.retain_mut(|entry| {
        let Some((source, map)) = entry.id.and_then(|id| writers_by_id.get(&id)) else { return true };
        let is_generated = job.is_generated(&entry.input.path, source, *map);
        if !is_generated && job.is_picture(&entry.input.path, *map) {
            return true;
        }
        if is_generated && !entry.is_listed {
            skipped.previous_outputs.push(entry.input.path.clone());
        }
        entry.skip_as_output_of(source.clone());
        entry.is_listed
    });
}

pub(super) fn detect_collisions(entries: &[Entry]) -> Result<(), BatchError> {
    let mut writers_by_path: HashMap<String, Vec<(&InputFile, &Path)>> = HashMap::new();
    for Entry { input, outputs, .. } in entries {
        for OutputPath { path, canonical_path, .. } in outputs {
            let writers = writers_by_path.entry(fold_case(canonical_path)).or_default();
            if let Some((other, _)) = writers.iter().find(|(_, other_path)| is_same_file(other_path, canonical_path)) {
                return Err(BatchError::Collision {
                    inputs: [other.path.clone(), input.path.clone()],
                    output: path.clone(),
                    is_scanned: other.scan_root.is_some() || input.scan_root.is_some(),
                });
            }
            writers.push((input, canonical_path));
        }
    }
    Ok(())
}
