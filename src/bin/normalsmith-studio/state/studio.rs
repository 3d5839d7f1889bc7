//! One open image with its options, and the state machine for reloading, saving, exporting and closing.

use std::path::PathBuf;
use std::sync::Arc;
use std::task::Waker;

use anyhow::Result;
use normalsmith::batch::{Import, OverwritePolicy};
use normalsmith::config::JobConfig;
use normalsmith::{Generator, Map, Settings};

use super::history::History;
use super::tuning::Tuning;
use super::{AnimationPlayer, Document, JobState, LayerKind, Message, SaveJob, SavedFiles, format_error};
use crate::platform::{BackgroundTask, ExportResult};

/// An action that can lose data, and then requires the user's confirmation.
pub enum DestructiveAction {
    /// Replace a document that has unsaved edits with this reload of its file.
    Open(Box<Document>),
    /// Close the image with unsaved edits.
    Close,
    /// Overwrite these existing files on export.
    Overwrite(Vec<PathBuf>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ConfirmationChoice {
    /// Proceed, but save the edits first, or skip the existing files.
    Preserve,
    /// Proceed, and discard the edits or overwrite the files.
    Discard,
    Cancel,
}

pub struct Studio {
    pub job_state: JobState,
    pub animation_player: AnimationPlayer,
    pub document: Document,
    pub tuning: Tuning,
    pub(super) history: History,
    pub message: Option<Message>,
    pub generator: Arc<Generator>,
    pub waker: Waker,
    /// The action that the confirmation dialog is open for.
    pub(super) unconfirmed_action: Option<DestructiveAction>,
    load_task: BackgroundTask<Document>,
    save_task: BackgroundTask<SavedFiles>,
    /// The action to perform when `save_task` succeeds.
    action_after_save: Option<DestructiveAction>,
    pub(super) is_export_requested: bool,
    pub(super) export_task: BackgroundTask<ExportResult>,
    pub(super) is_closing: bool,
}

impl Studio {
    /// Opens the built-in sample. Background tasks wake `waker` to request a call to [`Self::poll`].
    pub fn new(generator: Generator, waker: Waker) -> Self {
        Self::from_document(Document::load_sample(), JobConfig::default(), Arc::new(generator), waker)
    }

    pub fn from_document(document: Document, config: JobConfig, generator: Arc<Generator>, waker: Waker) -> Self {
        let mut studio = Self {
            history: History::new(config.clone()),
            job_state: JobState { config, ..JobState::default() },
            animation_player: AnimationPlayer::default(),
            document,
            tuning: Tuning::default(),
            message: None,
            generator,
            waker,
            unconfirmed_action: None,
            load_task: BackgroundTask::default(),
            save_task: BackgroundTask::default(),
            action_after_save: None,
            is_export_requested: false,
            export_task: BackgroundTask::default(),
            is_closing: false,
        };
        studio.validate_options();
        studio
    }

    /// The settings that render `map` in the preview.
    pub fn build_preview_settings(&self, map: Map) -> Settings {
        let animation = self.animation_player.build_animation(self.document.layers.get_image(LayerKind::Animation));
        let (import, settings) =
            (Import::from_config(&self.job_state.config), self.job_state.build_preview_settings(map));
        Settings { animation, ..self.document.apply_metadata(&import, settings) }
    }

    pub fn unconfirmed_action(&self) -> Option<&DestructiveAction> {
        self.unconfirmed_action.as_ref()
    }

    /// The status label of the running background task, if any.
    pub fn describe_activity(&self) -> Option<&'static str> {
        let is_loading_linked_file = self.job_state.is_loading() || self.document.layers.is_loading();
        let activities = [
            (self.export_task.is_running(), "Exporting"),
            (self.is_saving(), "Saving"),
            (self.load_task.is_running() || is_loading_linked_file, "Loading"),
            (self.tuning.is_running(), "Analyzing"),
        ];
        activities.into_iter().find_map(|(is_running, label)| is_running.then_some(label))
    }

    /// Whether a close was confirmed and no export is running.
    pub fn should_close(&self) -> bool {
        self.is_closing && !self.is_exporting()
    }

    /// Whether a close was requested, and was neither cancelled nor prevented by an error.
    pub(super) fn is_close_pending(&self) -> bool {
        let actions = [&self.unconfirmed_action, &self.action_after_save];
        self.is_closing || actions.iter().any(|action| matches!(action, Some(DestructiveAction::Close)))
    }

    /// Whether nothing is being written or confirmed.
    pub(super) fn is_idle(&self) -> bool {
        !self.is_exporting() && self.can_edit()
    }

    /// Loads `path` in the background. If loading fails, the current document and its edits are kept.
    pub fn open(&mut self, path: PathBuf) {
        self.load_task = Document::load(&path, Document::derive_import(&self.job_state.config), &self.waker);
    }

    pub fn close(&mut self) {
        self.request_action(DestructiveAction::Close);
    }

    /// Saves the unsaved layers, and the sample if it is the document.
    pub fn save(&mut self) {
        self.end_stroke();
        if !self.document.needs_saving() || self.is_saving() {
            return;
        }
        let (save, waker) = (SaveJob::new(&self.job_state.config, &self.document), self.waker.clone());
        self.save_task.start(&self.waker, move || save.run(&waker));
    }

    pub fn resolve_confirmation(&mut self, choice: ConfirmationChoice) {
        match (self.unconfirmed_action.take(), choice) {
            (Some(DestructiveAction::Overwrite(_)), ConfirmationChoice::Preserve) => {
                self.start_export(Some(OverwritePolicy::Skip))
            }
            (Some(action), ConfirmationChoice::Preserve) => {
                self.action_after_save = Some(action);
                self.save();
            }
            (Some(action), ConfirmationChoice::Discard) => self.perform_action(action),
            (_, ConfirmationChoice::Cancel) | (None, _) => {}
        }
    }

    /// Collects the results of background tasks, and starts reloading files that changed on disk.
    pub fn poll(&mut self) {
        self.job_state.poll_linked_files(&self.waker);
        if let Some(saved) = self.save_task.take_result() {
            self.finish_saving(saved);
        }
        // The remaining steps can open a confirmation or replace the document, so they wait until editing is idle.
        if self.unconfirmed_action.is_some() || self.document.layers.is_painting() || self.is_saving() {
            return;
        }
        self.poll_layers();
        self.poll_tuning();
        if let Some(exported) = self.export_task.take_result() {
            self.finish_exporting(exported);
        }
        if self.unconfirmed_action.is_none()
            && let Some(loaded) = self.load_task.take_result()
        {
            self.finish_loading(loaded);
        }
        if !self.load_task.is_running()
            && self.document.take_reload_request(Document::derive_import(&self.job_state.config))
        {
            self.open(self.document.path.clone());
        }
        if self.is_export_requested && self.unconfirmed_action.is_none() && self.describe_activity().is_none() {
            self.is_export_requested = false;
            self.start_export(None);
        }
    }

    pub(super) fn is_saving(&self) -> bool {
        self.save_task.is_running()
    }

    pub(super) fn can_edit(&self) -> bool {
        !self.document.layers.is_painting()
            && self.unconfirmed_action.is_none()
            && !self.is_saving()
            && !self.is_closing
    }

    /// Performs an action that replaces or closes the document, after a confirmation if there are unsaved edits.
    fn request_action(&mut self, action: DestructiveAction) {
        self.end_stroke();
        if self.is_saving() {
            self.action_after_save = Some(action);
        } else if self.document.layers.is_unsaved() {
            self.unconfirmed_action = Some(action);
        } else {
            self.perform_action(action);
        }
    }

    fn perform_action(&mut self, action: DestructiveAction) {
        match action {
            DestructiveAction::Open(document) => {
                self.history.remove_strokes();
                self.replace_document(*document);
            }
            DestructiveAction::Close => self.is_closing = true,
            DestructiveAction::Overwrite(_) => self.start_export(Some(OverwritePolicy::Replace)),
        }
    }

    fn replace_document(&mut self, document: Document) {
        (self.document, self.message) = (document, None);
        self.validate_options();
    }

    pub(super) fn report_error(&mut self, error: &anyhow::Error) {
        self.message = Some(Message::Error(format_error(error)));
        // Cancel a pending close so that the error stays visible.
        self.is_closing = false;
    }

    fn finish_loading(&mut self, loaded: Result<Document>) {
        match loaded {
            Ok(document) if document.has_same_source(&self.document) => self.message = None,
            // The layers still fit, so the reload loses nothing.
            Ok(mut document)
                if (&document.path, document.image.size()) == (&self.document.path, self.document.image.size()) =>
            {
                document.layers = std::mem::take(&mut self.document.layers);
                self.replace_document(document);
            }
            Ok(document) => self.request_action(DestructiveAction::Open(Box::new(document))),
            Err(error) => self.report_error(&error),
        }
    }

    fn finish_saving(&mut self, saved: Result<SavedFiles>) {
        let pending_action = self.action_after_save.take();
        let message = match saved {
            Ok(saved) => Message::Success(saved.apply(&mut self.document)),
            Err(error) => return self.report_error(&error),
        };
        if let Some(action) = pending_action {
            self.perform_action(action);
        }
        self.message = Some(message);
    }
}
