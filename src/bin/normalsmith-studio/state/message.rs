//! The notification that reports the result of an operation.

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Message {
    /// Dismissed automatically.
    Success(String),
    /// The operation succeeded with diagnostics.
    Warning(String),
    Error(String),
}

impl Message {
    /// One message with the lines of all, the most severe first, and with their highest severity.
    pub fn join(mut messages: Vec<Self>) -> Option<Self> {
        messages.sort_by_key(|message| (!matches!(message, Self::Error(_)), matches!(message, Self::Success(_))));
        let text = Vec::from_iter(messages.iter().map(Self::text)).join("\n");
        Some(match messages.first()? {
            Self::Success(_) => Self::Success(text),
            Self::Warning(_) => Self::Warning(text),
            Self::Error(_) => Self::Error(text),
        })
    }

    pub fn text(&self) -> &str {
        let (Self::Success(text) | Self::Warning(text) | Self::Error(text)) = self;
        text
    }
}
