//! Quotes the CLI command that is equivalent to an export.

use std::ffi::{OsStr, OsString};
use std::iter;
use std::path::Path;

use anyhow::{Context, Result};
use normalsmith::config::JobConfig;

/// Formats the command for a POSIX shell or, on Windows, for PowerShell.
pub fn format_command_line(config: &JobConfig, input: &Path) -> Result<String> {
    let arguments = ["normalsmith".into(), escape_leading_dash(input)].into_iter().chain(config.to_arguments());
    Ok(arguments.map(|argument| quote_argument(&argument)).collect::<Result<Vec<_>>>()?.join(" "))
}

/// Prefixes `./` to a path that would otherwise be parsed as an option.
fn escape_leading_dash(path: &Path) -> OsString {
    let has_leading_dash = path.as_os_str().as_encoded_bytes().starts_with(b"-");
    if has_leading_dash { Path::new(".").join(path).into() } else { path.into() }
}

fn quote_argument(argument: &OsStr) -> Result<String> {
    // A terminal interprets pasted control characters even inside quotes.
    let text = argument.to_str().filter(|text| !text.contains(char::is_control)).with_context(|| {
        format!("{argument:?} cannot be pasted into a shell: it has control characters or is not Unicode; rename it")
    })?;
    Ok(if cfg!(windows) { quote_for_powershell(text) } else { shlex::try_quote(text)?.into_owned() })
}

/// PowerShell treats curly single quotes as straight ones. Each kind is escaped by doubling it.
pub(super) fn quote_for_powershell(text: &str) -> String {
    if text.chars().all(|character| character.is_ascii_alphanumeric() || character == '-') {
        return text.to_owned();
    }
    let escape = |character| iter::repeat_n(character, 1 + usize::from("'‘’‚‛".contains(character)));
    format!("'{}'", text.chars().flat_map(escape).collect::<String>())
}
