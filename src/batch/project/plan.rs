//! Divides the scanned files into units, each of which is rebuilt as a whole.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::keys::{create_key, is_contained};
use super::project_file::FileOptions;
use super::scan::{FilesByRules, MatchedFile, share_material_rules};
use super::{BuildError, ConfigFileError, Project};
use crate::batch::selection::{self, Entry};
use crate::batch::{
    BatchError, ConflictAction, Destination, FileTask, InputFile, Job, OutputFile, Outputs, SkipReason, Target,
    materials,
};
use crate::generator::TileSet;
use crate::io::is_model_path;
use crate::types::Result;

/// The files that have the same options.
pub(super) struct Group {
    pub options: FileOptions,
    /// The line of the last rule that matches its first file.
    line: usize,
}

pub(super) enum Work {
    Image(FileTask),
    TileSet(Vec<FileTask>),
    /// Its other outputs are known only once it is converted.
    Model {
        input: PathBuf,
        referenced_files: Vec<PathBuf>,
        output: PathBuf,
    },
}

pub(super) struct Unit {
    /// Identifies it in the manifest: the key of its input, or the name of its tile set.
    pub key: String,
    pub group_index: usize,
    pub work: Work,
}

impl Unit {
    /// Each file that gets a report, with its planned outputs.
    pub fn list_tasks(&self) -> Vec<(&Path, Vec<PathBuf>)> {
        match &self.work {
            Work::Image(task) => vec![(&task.input, task.list_outputs())],
            Work::TileSet(tasks) => tasks.iter().map(|task| (&*task.input, task.list_outputs())).collect(),
            Work::Model { input, output, .. } => vec![(input, vec![output.clone()])],
        }
    }

    /// The files that it reads, except sidecars and the files that options name.
    pub fn list_inputs(&self) -> Vec<&PathBuf> {
        match &self.work {
            Work::Image(task) => {
                task.supplied_textures.iter().map(|texture| &texture.path).chain([&task.input]).collect()
            }
            Work::TileSet(tasks) => tasks.iter().map(|task| &task.input).collect(),
            Work::Model { input, referenced_files, .. } => referenced_files.iter().chain([input]).collect(),
        }
    }
}

pub(super) struct Plan {
    /// The project's directory.
    pub root: PathBuf,
    pub output_directory: PathBuf,
    pub groups: Vec<Group>,
    /// Sorted by key.
    pub units: Vec<Unit>,
    pub skipped: Vec<(PathBuf, SkipReason)>,
    /// The input that writes each planned output, by its lowercase key.
    pub writers: HashMap<String, PathBuf>,
}

impl Plan {
    /// `list_model_files` gives the files that a model refers to.
    pub fn new(
        project: &Project,
        files_by_rules: FilesByRules,
        list_model_files: impl Fn(&Path, &FileOptions) -> Vec<PathBuf> + Sync,
    ) -> Result<Self, BuildError> {
        let (root, output_directory) = (project.get_root().to_owned(), project.get_output_directory());
        let mut plan = Self {
            root,
            output_directory,
            groups: Vec::new(),
            units: Vec::new(),
            skipped: Vec::new(),
            writers: HashMap::new(),
        };
        let mut files_by_group = Vec::<Vec<_>>::new();
        for (rule_indices, files) in share_material_rules(project, files_by_rules) {
            let options = project.merge_rules(&rule_indices);
            match plan.groups.iter().position(|group| group.options == options) {
                Some(index) => files_by_group[index].extend(files),
                None => {
                    plan.groups.push(Group {
                        options,
                        line: rule_indices.last().map_or(0, |&index| project.rules[index].line),
                    });
                    files_by_group.push(files);
                }
            }
        }
        let create_error = |group: &Group, error: crate::types::Error| ConfigFileError {
            path: project.path.clone(),
            line: Some(group.line),
            kind: error.into(),
        };
        for (index, files) in files_by_group.iter_mut().enumerate() {
            let models = files.extract_if(.., |file| is_model_path(&file.path)).map(|file| file.path).collect();
            plan.add_models(index, models, &list_model_files)
                .map_err(|error| create_error(&plan.groups[index], error))?;
        }
        let models_by_file = plan.index_model_files();
        for (index, files) in files_by_group.into_iter().enumerate() {
            plan.add_images(index, files, &models_by_file).map_err(|error| create_error(&plan.groups[index], error))?;
        }
        plan.units.sort_by(|first, second| first.key.cmp(&second.key));
        plan.index_writers()?;
        Ok(plan)
    }

    fn create_outputs(&self, group_index: usize) -> Result<Outputs> {
        let outputs = Outputs::from_config(&self.groups[group_index].options.config)?;
        let destination = Destination::Directory(self.output_directory.clone());
        Ok(Outputs { destination, base: outputs.base.clone().or(Some(self.root.clone())), ..outputs })
    }

    fn add_models(
        &mut self,
        group_index: usize,
        paths: Vec<PathBuf>,
        list_model_files: &(impl Fn(&Path, &FileOptions) -> Vec<PathBuf> + Sync),
    ) -> Result<()> {
        let outputs = self.create_outputs(group_index)?;
        let create_unit = |input: PathBuf| {
            let file = InputFile { path: input.clone(), scan_root: None };
            let directory = self.output_directory.join(outputs.strip_base(&file, input.parent().unwrap_or(&input))?);
            let (key, output) = (create_key(&self.root, &input), directory.join(input.file_name().unwrap_or_default()));
            let referenced_files = list_model_files(&input, &self.groups[group_index].options);
            Ok(Unit { key, group_index, work: Work::Model { input, referenced_files, output } })
        };
        let units = paths.into_par_iter().map(create_unit).collect::<Result<Vec<_>>>()?;
        self.units.extend(units);
        Ok(())
    }

    /// A model that refers to each file, by the file's key.
    fn index_model_files(&self) -> HashMap<String, PathBuf> {
        let mut models = HashMap::new();
        for unit in &self.units {
            if let Work::Model { input, referenced_files, .. } = &unit.work {
                models.extend(referenced_files.iter().map(|file| (create_key(&self.root, file), input.clone())));
            }
        }
        models
    }

    fn add_images(
        &mut self,
        group_index: usize,
        files: Vec<MatchedFile>,
        models_by_file: &HashMap<String, PathBuf>,
    ) -> Result<()> {
        let (mut config, mut inputs) = (self.groups[group_index].options.config.clone(), Vec::new());
        for MatchedFile { path, is_other_map } in files {
            match models_by_file.get(&create_key(&self.root, &path)) {
                Some(model) => self.skipped.push((path, SkipReason::PartOfModel(model.clone()))),
                None if is_other_map && !config.materials => self.skipped.push((path, SkipReason::OtherMap)),
                None => inputs.push(InputFile { path, scan_root: Some(self.root.clone()) }),
            }
        }
        if inputs.is_empty() {
            return Ok(());
        }
        config.output = None;
        let (job, outputs) = (&Job::without_linked_files(&config)?, &self.create_outputs(group_index)?);
        outputs.validate_map_count(job.settings.maps.len())?;
        let mut entries =
            inputs.into_par_iter().map(|input| Entry::new(input, job, outputs)).collect::<Result<Vec<_>>>()?;
        selection::skip_copies(&mut entries);
        if config.materials {
            materials::assign_maps(&mut entries, job, outputs, Some(&self.root))?;
        } else {
            selection::select_normal_sources(&mut entries, job, true);
        }

        let mut tile_sets = BTreeMap::<_, Vec<_>>::new();
        for Entry { input: InputFile { path: input, .. }, outputs, skip_reason, supplied_textures, .. } in entries {
            if outputs.is_empty() {
                self.skipped.extend(skip_reason.map(|reason| (input, reason)));
                continue;
            }
            let targets = outputs.into_iter().map(|output| Target {
                map: output.map,
                size: output.size,
                file: OutputFile { path: output.path, on_conflict: ConflictAction::Replace },
            });
            let task = FileTask {
                input,
                targets: targets.collect(),
                skipped_outputs: Vec::new(),
                skip_reason,
                supplied_textures,
            };
            if config.tileset {
                let stem = task.input.file_stem().unwrap_or_default().to_string_lossy();
                let name = TileSet::parse_tile_name(&stem).map_or(&*stem, |(name, _)| name).to_lowercase();
                tile_sets
                    .entry(create_key(&self.root, &task.input.with_file_name(name + "_x*_y*")))
                    .or_default()
                    .push(task);
            } else {
                self.units.push(Unit {
                    key: create_key(&self.root, &task.input),
                    group_index,
                    work: Work::Image(task),
                });
            }
        }
        self.units.extend(tile_sets.into_iter().map(|(key, tasks)| Unit {
            key,
            group_index,
            work: Work::TileSet(tasks),
        }));
        Ok(())
    }

    /// Outputs that differ only in case collide on every system, because a repository is shared between systems.
    fn index_writers(&mut self) -> Result<(), BuildError> {
        let mut tile_set_keys = HashSet::new();
        for unit in &self.units {
            if let Work::TileSet(tasks) = &unit.work
                && !tile_set_keys.insert(&unit.key)
            {
                return Err(BuildError::SplitTileSet(tasks[0].input.clone()));
            }
            for (input, outputs) in unit.list_tasks() {
                for output in outputs {
                    let key = create_key(&self.output_directory, &output).to_lowercase();
                    if !is_contained(&key) {
                        return Err(BuildError::OutsideOutputDirectory(output));
                    }
                    if let Some(other) = self.writers.insert(key, input.to_owned()) {
                        return Err(BatchError::Collision {
                            inputs: [other, input.to_owned()],
                            output,
                            is_scanned: false,
                        }
                        .into());
                    }
                }
            }
        }
        Ok(())
    }
}
