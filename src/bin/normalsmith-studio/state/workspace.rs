//! The open images, and the operations on several of them: opening, closing, exporting all and quitting.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::task::Waker;

use anyhow::{Result, bail};
use normalsmith::Generator;
use normalsmith::batch::project::Project;
use normalsmith::config::JobConfig;

use super::option_sets::{inherit_options, merge_options};
use super::session::{RecentImage, Session, SessionStore};
use super::{Document, LayerKind, Message, Studio, format_error};
use crate::platform::{self, BackgroundTask};

/// An image that is queued for loading. Images load one at a time, which bounds the memory and keeps their order.
struct PendingImage {
    path: PathBuf,
    config: JobConfig,
    activates_tab: bool,
    task: BackgroundTask<Document>,
}

/// The progress of [`Workspace::export_all`].
struct ExportRun {
    /// The index of the image that is exporting.
    index: usize,
    messages: Vec<Message>,
}

pub struct Workspace {
    /// One per open image, in the order of their tabs. It is never empty.
    pub(super) studios: Vec<Studio>,
    active_index: usize,
    pending_images: VecDeque<PendingImage>,
    /// The messages of the queued images, which are shown together when the last one is done.
    load_messages: Vec<Message>,
    /// The project that supplies the options of the images that its rules match.
    pub(super) project: Option<Project>,
    /// The project file to write when every image is on disk.
    pub(super) pending_project_path: Option<PathBuf>,
    export_run: Option<ExportRun>,
    /// While quitting, the index of the image whose close is awaited. It is the image count when all are closed.
    quit_index: Option<usize>,
    session: Session,
    session_store: SessionStore,
}

impl Workspace {
    /// Opens `paths` or, if there are none, the images of the session that is stored in `state_directory`.
    pub fn new(generator: Generator, waker: Waker, state_directory: Option<&Path>, paths: Vec<PathBuf>) -> Self {
        let (session_store, session, warning) = SessionStore::open(state_directory);
        let mut workspace = Self {
            studios: vec![Studio::new(generator, waker)],
            active_index: 0,
            pending_images: VecDeque::new(),
            load_messages: Vec::from_iter(warning.map(Message::Warning)),
            project: None,
            pending_project_path: None,
            export_run: None,
            quit_index: None,
            session: session.clone(),
            session_store,
        };
        let active_image = session.recent_images.first();
        if let Some(image) = active_image {
            let config = inherit_options(&image.options);
            let Studio { generator, waker, .. } = workspace.active();
            workspace.studios[0] =
                Studio::from_document(Document::load_sample(), config, Arc::clone(generator), waker.clone());
        }
        if paths.is_empty() && platform::HAS_FILE_SYSTEM {
            for path in &session.open_paths {
                let is_active = active_image.is_some_and(|image| image.path == *path);
                workspace.queue_image(path.clone(), session.find_options(path).cloned(), is_active);
            }
            workspace.project = session.project_path.and_then(|path| super::project::read_project(&path).ok());
        }
        workspace.open(paths);
        workspace
    }

    pub fn studios(&self) -> &[Studio] {
        &self.studios
    }

    pub fn active_index(&self) -> usize {
        self.active_index
    }

    pub fn active(&self) -> &Studio {
        &self.studios[self.active_index]
    }

    pub fn active_mut(&mut self) -> &mut Studio {
        &mut self.studios[self.active_index]
    }

    /// Switches to the image at `index`, unless the active one awaits a confirmation.
    pub fn activate(&mut self, index: usize) {
        if self.active().unconfirmed_action().is_none() && index != self.active_index {
            self.active_mut().end_stroke();
            self.active_mut().commit_options();
            self.active_index = index;
        }
    }

    /// The recent images that are not open, the most recent first.
    pub fn iter_recent_paths(&self) -> impl Iterator<Item = &Path> {
        let paths = self.session.recent_images.iter().map(|image| image.path.as_path());
        paths.filter(|path| self.find_index(path).is_none())
    }

    /// The status label of a running background task, if any.
    pub fn describe_activity(&self) -> Option<&'static str> {
        let activity = self.studios.iter().find_map(Studio::describe_activity);
        let is_export_requested = self.studios.iter().any(|studio| studio.is_export_requested);
        activity
            .or((!self.pending_images.is_empty()).then_some("Loading"))
            .or(is_export_requested.then_some("Exporting"))
    }

    /// Opens each image in a tab of its own, and then reads each `.toml` file as a project.
    pub fn open(&mut self, paths: Vec<PathBuf>) {
        let paths = paths.iter().map(|path| platform::resolve_path(path));
        let is_project = |path: &PathBuf| path.extension().is_some_and(|text| text.eq_ignore_ascii_case("toml"));
        let (project_paths, image_paths): (Vec<_>, Vec<_>) = paths.partition(is_project);
        for (index, path) in image_paths.into_iter().enumerate() {
            let config = self.find_project_options(&path).or_else(|| self.session.find_options(&path).cloned());
            self.queue_image(path, config, index == 0);
        }
        for path in project_paths {
            let message = self.open_project(&path).unwrap_or_else(|error| Message::Error(format_error(&error)));
            self.load_messages.push(message);
        }
    }

    /// Without `config`, the image inherits the active image's shared options.
    pub(super) fn queue_image(&mut self, path: PathBuf, config: Option<JobConfig>, activates_tab: bool) {
        let inherit = || inherit_options(&self.active().job_state.config);
        let (config, task) = (config.unwrap_or_else(inherit), BackgroundTask::default());
        if self.pending_images.iter().all(|image| image.path != path) {
            self.pending_images.push_back(PendingImage { path, config, activates_tab, task });
        }
    }

    /// Replaces the options of each open or queued image for which `find_options` has some. Returns their count.
    pub(super) fn assign_options(&mut self, find_options: impl Fn(&Path, &JobConfig) -> Option<JobConfig>) -> usize {
        let mut image_count = 0;
        for studio in &mut self.studios {
            if let Some(config) = find_options(&studio.document.path, &studio.job_state.config) {
                studio.replace_options(config);
                image_count += 1;
            }
        }
        for image in &mut self.pending_images {
            if let Some(config) = find_options(&image.path, &image.config) {
                image.config = config;
                image_count += 1;
            }
        }
        image_count
    }

    /// The image that is active when all queued images are open.
    pub(super) fn get_next_active_path(&self) -> &Path {
        let pending_image = self.pending_images.iter().rfind(|image| image.activates_tab);
        pending_image.map_or(&self.active().document.path, |image| &image.path)
    }

    pub(super) fn find_index(&self, path: &Path) -> Option<usize> {
        self.studios.iter().position(|studio| !studio.document.is_sample() && studio.document.path == path)
    }

    /// Gives every image the active image's options, except those that only decode one file.
    pub fn apply_options_to_all(&mut self) {
        let (path, source) = (self.active().document.path.clone(), self.active().job_state.config.clone());
        let is_file_option = |key: &str| key.starts_with("raw-") || key.starts_with("input") || key == "no-data";
        let image_count = self.assign_options(|other_path, config| {
            (other_path != path).then(|| merge_options(config, &source, |descriptor| is_file_option(descriptor.key)))
        });
        self.active_mut().message =
            Some(Message::Success(format!("Applied the settings to {}.", format_image_count(image_count))));
    }

    /// Exports every image in turn. Nothing is written if the options of one are invalid, or its outputs collide.
    pub fn export_all(&mut self) {
        match self.validate_outputs() {
            Ok(()) if self.export_run.is_none() => {
                self.export_run = Some(ExportRun { index: 0, messages: Vec::new() });
                self.studios[0].export();
            }
            Ok(()) => {}
            Err(error) => self.active_mut().report_error(&error),
        }
    }

    fn validate_outputs(&self) -> Result<()> {
        let mut writers = HashMap::new();
        for studio in &self.studios {
            let input = studio.document.path.display();
            for output in studio.list_outputs_or_name_input()? {
                let advice = "change the \"Files > Name pattern\" of one, or close it";
                // Names that differ only in case are one file on Windows and macOS.
                let key = platform::resolve_path(&output).to_string_lossy().to_lowercase();
                if let Some(other) = writers.insert(key, &studio.document.path) {
                    bail!("{} and {input} would both write {}; {advice}", other.display(), output.display());
                }
                if self.find_index(&output).is_some() {
                    bail!("{input} would overwrite {}, which is open; {advice}", output.display());
                }
            }
        }
        Ok(())
    }

    /// Closes the image at `index`, after a confirmation if it has unsaved edits.
    pub fn close(&mut self, index: usize) {
        self.studios[index].close();
    }

    /// Closes every image in turn. A cancelled confirmation cancels the quit.
    pub fn quit(&mut self) {
        if self.quit_index.is_none() {
            self.quit_index = Some(0);
            self.studios[0].close();
        }
    }

    /// Whether every image is closed and the session is stored.
    pub fn should_quit(&self) -> bool {
        self.quit_index == Some(self.studios.len()) && !self.session_store.is_writing()
    }

    /// Collects the results of background tasks, and advances each operation on several images.
    pub fn poll(&mut self) {
        self.studios.iter_mut().for_each(Studio::poll);
        self.poll_pending_images();
        self.poll_pending_project();
        self.poll_export_run();
        self.update_session();
        self.poll_closing();
        if let Some(index) = self.studios.iter().position(|studio| studio.unconfirmed_action().is_some()) {
            self.activate(index);
        }
        let waker = self.active().waker.clone();
        if let Err(error) = self.session_store.poll(&self.session, &waker) {
            self.active_mut().message = Some(Message::Warning(error.to_string()));
        }
    }

    fn poll_pending_images(&mut self) {
        while let Some(mut image) = self.pending_images.pop_front_if(|_| self.quit_index.is_none()) {
            if let Some(index) = self.find_index(&image.path) {
                self.activate(if image.activates_tab { index } else { self.active_index });
                continue;
            }
            if !image.task.is_running() {
                image.task = Document::load(&image.path, Document::derive_import(&image.config), &self.active().waker);
            }
            match image.task.take_result() {
                Some(Ok(document)) => self.add_image(document, image.config, image.activates_tab),
                Some(Err(error)) => self.load_messages.push(Message::Error(format_error(&error))),
                None => return self.pending_images.push_front(image),
            }
        }
        if let Some(message) = Message::join(std::mem::take(&mut self.load_messages)) {
            self.active_mut().message = Some(message);
        }
    }

    fn add_image(&mut self, document: Document, config: JobConfig, activates_tab: bool) {
        let Studio { generator, waker, .. } = self.active();
        let studio = Studio::from_document(document, config, Arc::clone(generator), waker.clone());
        let is_placeholder =
            |studio: &Studio| studio.document.is_sample() && !studio.document.layers.is_unsaved() && studio.is_idle();
        match &mut self.studios[..] {
            [only] if is_placeholder(only) => *only = studio,
            _ => {
                self.studios.push(studio);
                self.activate(if activates_tab { self.studios.len() - 1 } else { self.active_index });
            }
        }
    }

    fn poll_export_run(&mut self) {
        let Some(run) = &mut self.export_run else { return };
        if self.studios[run.index].is_exporting() {
            return;
        }
        // An export ends without a message if its confirmation is cancelled, which cancels the others too.
        let message = self.studios[run.index].message.take();
        run.index = if message.is_some() { run.index + 1 } else { self.studios.len() };
        run.messages.extend(message);
        match self.studios.get_mut(run.index) {
            Some(studio) => studio.export(),
            None => self.active_mut().message = self.export_run.take().and_then(|run| Message::join(run.messages)),
        }
    }

    fn poll_closing(&mut self) {
        // A running operation refers to the images by index.
        if self.export_run.is_some() || self.pending_project_path.is_some() {
            return;
        }
        while let Some(index) = self.quit_index {
            match self.studios.get(index) {
                Some(studio) if studio.should_close() => {
                    self.quit_index = Some(index + 1);
                    self.studios.get_mut(index + 1).into_iter().for_each(Studio::close);
                }
                Some(studio) if !studio.is_close_pending() => {
                    self.quit_index = None;
                    self.studios.iter_mut().for_each(|studio| studio.is_closing = false);
                }
                _ => return,
            }
        }
        while let Some(index) = self.studios.iter().position(Studio::should_close) {
            let Studio { job_state, generator, waker, .. } = self.studios.remove(index);
            if self.studios.is_empty() {
                let config = inherit_options(&job_state.config);
                self.studios.push(Studio::from_document(Document::load_sample(), config, generator, waker));
            }
            self.active_index =
                (self.active_index - usize::from(index < self.active_index)).min(self.studios.len() - 1);
        }
    }

    fn update_session(&mut self) {
        let describe_image = |studio: &Studio| {
            let (path, mut options) = (studio.document.path.clone(), studio.history.committed_config().clone());
            options.height_layer = options.height_layer.or(studio.document.layers.get_path(LayerKind::Height));
            (!studio.document.is_sample()).then_some(RecentImage { path, options })
        };
        let mut images = Vec::from_iter(self.studios.iter().filter_map(describe_image));
        let pending_paths = self.pending_images.iter().map(|image| &image.path);
        self.session.open_paths = images.iter().map(|image| &image.path).chain(pending_paths).cloned().collect();
        self.session.project_path = self.project.as_ref().map(|project| project.path.clone());
        images.sort_by_key(|image| image.path != self.active().document.path);
        self.session.promote_images(images);
    }
}

pub(super) fn format_image_count(count: usize) -> String {
    format!("{count} image{}", if count == 1 { "" } else { "s" })
}
