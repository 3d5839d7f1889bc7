//! The state that the web page mirrors.

use super::App;
use crate::state::Message;

impl App {
    pub fn has_unsaved_changes(&self) -> bool {
        self.workspace.studios().iter().any(|studio| studio.document.layers.is_unsaved())
    }

    /// The name of the active image and the current message, on a line each.
    pub fn describe_state(&self) -> String {
        let studio = self.workspace.active();
        format!("{}\n{}", studio.document.file_name(), studio.message.as_ref().map_or("", Message::text))
    }

    pub fn show_error(&mut self, text: String) {
        self.workspace.active_mut().message = Some(Message::Error(text));
    }
}
