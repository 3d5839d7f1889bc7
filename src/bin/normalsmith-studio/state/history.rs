//! The order of one image's undoable edits: changes of its options, and paint strokes.

use std::collections::VecDeque;

use normalsmith::config::JobConfig;

use super::Studio;

/// The oldest steps are evicted beyond this count.
const MAX_STEP_COUNT: usize = 1000;

enum Step {
    /// The options on the other side of the step.
    Options(Box<JobConfig>),
    /// The document stores the texels.
    Stroke,
}

#[derive(Default)]
pub struct History {
    undo_stack: VecDeque<Step>,
    redo_stack: Vec<Step>,
    /// The options after the last step. The current ones differ during a drag.
    committed_config: JobConfig,
}

impl History {
    pub fn new(config: JobConfig) -> Self {
        Self { committed_config: config, ..Self::default() }
    }

    pub fn committed_config(&self) -> &JobConfig {
        &self.committed_config
    }

    /// Call it after each stroke that the document can undo.
    pub fn record_stroke(&mut self) {
        self.push_step(Step::Stroke);
    }

    /// Call it when the document loses its strokes.
    pub fn remove_strokes(&mut self) {
        self.undo_stack.retain(|step| matches!(step, Step::Options(_)));
        self.redo_stack.retain(|step| matches!(step, Step::Options(_)));
    }

    /// Makes `config` the result of the last step.
    pub fn amend_options(&mut self, config: &JobConfig) {
        self.committed_config.clone_from(config);
    }

    fn push_step(&mut self, step: Step) {
        self.redo_stack.clear();
        if self.undo_stack.len() == MAX_STEP_COUNT {
            self.undo_stack.pop_front();
        }
        self.undo_stack.push_back(step);
    }
}

impl Studio {
    /// Makes all changes of the options since the last call one step. Do not call it during a drag.
    pub fn commit_options(&mut self) {
        let (history, config) = (&mut self.history, &self.job_state.config);
        if *config != history.committed_config {
            let previous_config = std::mem::replace(&mut history.committed_config, config.clone());
            history.push_step(Step::Options(Box::new(previous_config)));
        }
    }

    pub fn can_undo(&self) -> bool {
        let has_texels = self.document.layers.can_undo();
        has_texels || self.history.undo_stack.iter().any(|step| matches!(step, Step::Options(_)))
    }

    pub fn can_redo(&self) -> bool {
        !self.history.redo_stack.is_empty()
    }

    pub fn undo(&mut self) {
        if !self.can_edit() {
            return;
        }
        self.commit_options();
        while let Some(mut step) = self.history.undo_stack.pop_back() {
            match &mut step {
                Step::Options(config) => self.swap_options(config),
                Step::Stroke if self.document.layers.can_undo() => self.document.layers.undo(),
                // The document evicted its texels.
                Step::Stroke => continue,
            }
            return self.history.redo_stack.push(step);
        }
    }

    pub fn redo(&mut self) {
        if !self.can_edit() {
            return;
        }
        self.commit_options();
        let Some(mut step) = self.history.redo_stack.pop() else { return };
        match &mut step {
            Step::Options(config) => self.swap_options(config),
            Step::Stroke => self.document.layers.redo(),
        }
        self.history.undo_stack.push_back(step);
    }

    fn swap_options(&mut self, config: &mut JobConfig) {
        std::mem::swap(config, &mut self.job_state.config);
        self.history.amend_options(&self.job_state.config);
    }
}
