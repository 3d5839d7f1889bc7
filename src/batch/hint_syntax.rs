//! Appends [`Hint`]s to messages, in the syntax of a front end.

use std::error::Error;
use std::fmt::Display;

use super::{Diagnostic, list_error_hints};
use crate::types::Hint;

/// How a front end writes options.
pub trait HintSyntax {
    /// The option and its value, as the user would write them.
    fn format_hint(&self, hint: &Hint) -> String;

    /// The text that follows a list of `hints`. Default: none.
    fn format_remark(&self, _hints: &[Hint]) -> &'static str {
        ""
    }

    /// `message`, followed by `verb` and the alternatives in `hints`, if there are any.
    fn append_hints(&self, message: impl Display, verb: &str, hints: &[Hint]) -> String {
        let options: Vec<_> = hints.iter().map(|hint| format!("`{}`", self.format_hint(hint))).collect();
        let alternatives = match options.split_last() {
            None => return message.to_string(),
            Some((only, [])) => only.clone(),
            Some((last, others)) => format!("{} or {last}", others.join(", ")),
        };
        format!("{message}; {verb} {alternatives}{}", self.format_remark(hints))
    }

    /// The error's message, followed by its hints if it is one of this crate's errors.
    fn format_error(&self, error: &(dyn Error + 'static)) -> String {
        self.append_hints(error, "use", &list_error_hints(error))
    }

    /// The diagnostic's message, followed by its hints.
    fn format_diagnostic(&self, diagnostic: &Diagnostic) -> String {
        self.append_hints(diagnostic, "consider", &diagnostic.list_hints())
    }
}

/// The syntax of the language bindings: each option's key with `_` for `-`, and a value that is a number or a string.
///
/// ```
/// use normalsmith::Hint;
/// use normalsmith::batch::{HintSyntax, OptionKeys};
///
/// let hints = [Hint::with_value("input-green", "down"), Hint::with_value("scale", 2), Hint::new("in-place")];
/// let message = OptionKeys.append_hints("failed", "use", &hints);
/// assert_eq!(message, r#"failed; use `input_green="down"`, `scale=2` or `in_place`"#);
/// ```
#[derive(Debug, Clone, Copy)]
pub struct OptionKeys;

impl HintSyntax for OptionKeys {
    fn format_hint(&self, Hint { option, value }: &Hint) -> String {
        let key = option.replace('-', "_");
        match value {
            None => key,
            Some(value) if value.parse().is_ok_and(f64::is_finite) => format!("{key}={value}"),
            Some(value) => format!("{key}={value:?}"),
        }
    }
}
