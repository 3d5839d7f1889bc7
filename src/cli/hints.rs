//! Renders the library's [`Hint`]s as command-line flags.

use std::ffi::OsStr;

use normalsmith::batch::HintSyntax;
use normalsmith::{Hint, JobConfig};

/// The syntax of the command line.
pub struct Flags;

impl HintSyntax for Flags {
    fn format_hint(&self, Hint { option, value }: &Hint) -> String {
        match (value, JobConfig::find_descriptor(option)) {
            (Some(value), Ok(descriptor)) => {
                descriptor.format_arguments(value.as_ref()).join(OsStr::new(" ")).display().to_string()
            }
            // The option belongs to one command, and is not a job option.
            (Some(value), Err(_)) => format!("--{option} {value}"),
            (None, _) => format!("--{option}"),
        }
    }

    fn format_remark(&self, hints: &[Hint]) -> &'static str {
        let suggests_extension = hints.iter().any(|hint| hint.option == "ext" && hint.value.is_some());
        if suggests_extension { " (the extension of an -o file overrides --ext)" } else { "" }
    }
}

/// The error's message, followed by its hints if it is one of the library's errors.
pub fn format_error(error: &(dyn std::error::Error + 'static)) -> String {
    Flags.format_error(error)
}

#[test]
fn hints_render_as_valid_arguments() {
    let hints = [Hint::with_value("deterrace", 0.5), Hint::with_value("fps", 50), Hint::new("overwrite")];
    let message = Flags.append_hints("failed", "use", &hints);
    assert_eq!(message, "failed; use `--deterrace=0.5`, `--fps 50` or `--overwrite`");
    assert_eq!(Flags.append_hints("failed", "use", &[]), "failed");
}
