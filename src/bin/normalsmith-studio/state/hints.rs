//! Formats the library's errors and hints in terms of the studio's controls.

use normalsmith::Hint;
use normalsmith::batch::list_error_hints;
use normalsmith::config::{JobConfig, ValueKind};

use super::option_labels::format_control_path;

/// The message of `error`, followed by its hints if it comes from the library.
pub fn format_error(error: &anyhow::Error) -> String {
    append_hints(error, &list_error_hints(error.as_ref()))
}

/// Appends the alternatives in `hints` to `message`, omitting those for options that have no control.
pub fn append_hints(message: impl ToString, hints: &[Hint]) -> String {
    let (message, actions) =
        (replace_option_key(message.to_string()), hints.iter().filter_map(format_hint).collect::<Vec<_>>());
    if actions.is_empty() { message } else { format!("{message}; {}", actions.join(", or ")) }
}

/// Replaces the key in the library's `invalid KEY:` by the location of the option's control.
fn replace_option_key(message: String) -> String {
    let parts = message.split_once("invalid ").and_then(|(prefix, text)| Some((prefix, text.split_once(':')?)));
    let replaced = parts
        .and_then(|(prefix, (key, cause))| Some(format!("{prefix}invalid \"{}\":{cause}", format_control_path(key)?)));
    replaced.unwrap_or(message)
}

fn format_hint(Hint { option, value }: &Hint) -> Option<String> {
    let (control, descriptor) = (format_control_path(option)?, JobConfig::find_descriptor(option).ok()?);
    Some(match value {
        Some(value) => {
            let choice = descriptor.choices.iter().find(|choice| choice.name == value);
            format!("set \"{control}\" to {}", choice.map_or(value.as_str(), |choice| choice.label))
        }
        None if descriptor.kind == ValueKind::Switch => format!("enable \"{control}\""),
        None => format!("change \"{control}\""),
    })
}
