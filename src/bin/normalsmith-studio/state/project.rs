//! Opens and saves the options of the open images as a project file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use normalsmith::batch::project::{ConfigFileErrorKind, Project, parse_config_file};
use normalsmith::config::JobConfig;

use super::option_sets::{is_local_option, merge_options};
use super::workspace::format_image_count;
use super::{Message, Studio, Workspace};
use crate::platform;

/// The maximum number of images that opening a project opens.
const MAX_IMAGE_COUNT: usize = 32;

fn read_existing_file(path: &Path) -> Result<Vec<u8>> {
    platform::read_file(path)?.with_context(|| format!("{}: no such file", path.display()))
}

pub(super) fn read_project(path: &Path) -> Result<Project> {
    Ok(Project::parse(path, &read_existing_file(path)?)?)
}

/// The options of `stored`, and those of `current` that a project file does not store.
fn merge_stored_options(mut stored: JobConfig, current: &JobConfig) -> JobConfig {
    stored.iter_paths_mut().for_each(|path| *path = platform::resolve_path(path));
    merge_options(current, &stored, is_local_option)
}

impl Workspace {
    pub fn project_path(&self) -> Option<&Path> {
        self.project.as_ref().map(|project| project.path.as_path())
    }

    pub(super) fn find_project_options(&self, path: &Path) -> Option<JobConfig> {
        Some(merge_stored_options(self.project.as_ref()?.find_config(path)?, &self.active().job_state.config))
    }

    /// Opens the images that a project file names, and gives each image that matches a rule its options. A file of
    /// one job's options applies to the active image.
    pub(super) fn open_project(&mut self, path: &Path) -> Result<Message> {
        let bytes = read_existing_file(path)?;
        let project = match parse_config_file(path, &bytes) {
            Err(error) if matches!(error.kind, ConfigFileErrorKind::UnexpectedProject) => Project::parse(path, &bytes)?,
            layer => {
                let (stored, active_path) = (JobConfig::from(layer?), self.get_next_active_path().to_owned());
                self.assign_options(|input, config| {
                    (input == active_path).then(|| merge_stored_options(stored.clone(), config))
                });
                return Ok(Message::Success(format!("Applied {}", path.display())));
            }
        };
        let is_image = |input: &PathBuf| {
            input.extension().is_some_and(|text| normalsmith::io::is_readable_extension(&text.to_string_lossy()))
                && platform::path_exists(input)
        };
        let inputs = project.list_named_inputs().into_iter().filter(is_image).take(MAX_IMAGE_COUNT);
        for (index, input) in
            Vec::from_iter(inputs.filter(|input| self.find_index(input).is_none())).into_iter().enumerate()
        {
            self.queue_image(input, None, index == 0);
        }
        let sample_path =
            self.studios.iter().find(|studio| studio.document.is_sample()).map(|studio| studio.document.path.clone());
        let image_count = self.assign_options(|input, config| {
            let stored = project.find_config(input).filter(|_| Some(input) != sample_path.as_deref())?;
            Some(merge_stored_options(stored, config))
        });
        self.project = Some(project);
        Ok(Message::Success(match image_count {
            0 => format!("Opened {}. An image that matches its rules will open with their settings.", path.display()),
            _ => format!("Applied {} to {}", path.display(), format_image_count(image_count)),
        }))
    }

    /// Stores a rule for each open image in the project file at `path`. A rule refers to files, so edits are saved first.
    pub fn save_project(&mut self, path: PathBuf) {
        let has_extension = path.extension().is_some_and(|text| text.eq_ignore_ascii_case("toml"));
        self.pending_project_path = Some(if has_extension { path } else { path.with_added_extension("toml") });
        self.studios.iter_mut().for_each(Studio::save);
    }

    pub(super) fn poll_pending_project(&mut self) {
        let is_saving = self.studios.iter().any(Studio::is_saving);
        let Some(path) = self.pending_project_path.take_if(|_| !is_saving) else { return };
        if let Some(index) = self.studios.iter().position(|studio| studio.document.needs_saving()) {
            // That image shows the error of its save.
            return self.activate(index);
        }
        match self.write_project(&path) {
            Ok(project) => {
                self.project = Some(project);
                let text =
                    format!("Saved the settings of {} in {}", format_image_count(self.studios.len()), path.display());
                self.active_mut().message = Some(Message::Success(text));
            }
            Err(error) => self.active_mut().report_error(&error),
        }
    }

    fn write_project(&self, path: &Path) -> Result<Project> {
        let mut bytes = platform::read_file(path)?.unwrap_or_default();
        for studio in &self.studios {
            let (input, config) = (&studio.document.path, studio.build_job_config());
            studio.list_outputs_or_name_input()?;
            bytes = Project::update_rule(path, &bytes, input, &config)?.into_bytes();
        }
        platform::write_file(path, &bytes)?;
        Ok(Project::parse(path, &bytes)?)
    }
}
