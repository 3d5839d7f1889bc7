//! Parses the list of paths that `--files-from` names.

use std::io::{self, ErrorKind, Read};
use std::path::PathBuf;

/// Reads paths that are separated by newlines, or by NUL as `find -print0` writes them.
///
/// The encoding is UTF-8, UTF-16 with a byte-order mark, or on Unix arbitrary bytes. Empty lines are ignored.
/// Whitespace and quotes around a path are stripped, unless a file with the unstripped name exists.
pub fn read_file_list(mut reader: impl Read) -> io::Result<Vec<PathBuf>> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    let bytes = match &bytes[..] {
        [0xff, 0xfe, text @ ..] => String::from_utf16le_lossy(text).into_bytes(),
        [0xfe, 0xff, text @ ..] => String::from_utf16be_lossy(text).into_bytes(),
        [0xef, 0xbb, 0xbf, text @ ..] | text => text.to_vec(),
    };
    if bytes.iter().take(2).any(|&byte| byte == 0) && bytes.iter().skip(2).take(2).any(|&byte| byte == 0) {
        return Err(io::Error::new(ErrorKind::InvalidData, "UTF-16 without a byte-order mark; save it as UTF-8"));
    }
    let separators: &[u8] = if bytes.contains(&0) { b"\0" } else { b"\r\n" };
    let lines = bytes.split(|byte| separators.contains(byte)).filter(|line| !strip_quotes(line).is_empty());
    Ok(lines
        .map(|line| {
            Some(decode_path(line)).filter(|path| path.exists()).unwrap_or_else(|| decode_path(strip_quotes(line)))
        })
        .collect())
}

fn strip_quotes(line: &[u8]) -> &[u8] {
    match line.trim_ascii() {
        [b'"', unquoted @ .., b'"'] | [b'\'', unquoted @ .., b'\''] => unquoted,
        trimmed => trimmed,
    }
}

fn decode_path(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}
