//! Paths that denote a stream instead of a file: `-`, `/dev/stdin`, `/dev/stdout`, other descriptors, and FIFOs.

use std::fs::File;
use std::io::{self, Cursor, IsTerminal, Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::input_stream::InputStream;
use super::{Decoder, FileErrorKind, ReadOptions};

/// Covers the signature of every format, and usually its header.
const PREFIX_BYTES: u64 = 1 << 16;

/// Whether reading `path` reads the standard input: it is `-`, `/dev/stdin` or descriptor 0.
pub fn is_stdin(path: &Path) -> bool {
    path == "-" || path == "/dev/stdin" || parse_descriptor(path) == Some(0)
}

/// Whether writing `path` writes the standard output: it is `-`, `/dev/stdout` or descriptor 1.
pub fn is_stdout(path: &Path) -> bool {
    path == "-" || path == "/dev/stdout" || parse_descriptor(path) == Some(1)
}

/// Whether `path` names an open descriptor of this process, and so has no directory or extension of its own.
pub(crate) fn is_descriptor(path: &Path) -> bool {
    is_stdin(path) || is_stdout(path) || parse_descriptor(path).is_some()
}

fn parse_descriptor(path: &Path) -> Option<u32> {
    let name = path.strip_prefix("/dev/fd").or_else(|_| path.strip_prefix("/proc/self/fd")).ok()?;
    name.to_str()?.parse().ok()
}

/// Whether `path` is a pipe other than the standard input. It can be read only once.
pub(super) fn is_pipe(path: &Path) -> bool {
    cfg_select! {
        unix => {
            use std::os::unix::fs::FileTypeExt;
            !is_stdin(path) && path.metadata().is_ok_and(|metadata| metadata.file_type().is_fifo())
        }
        _ => { path.to_string_lossy().starts_with(r"\\.\pipe\") }
    }
}

/// Reads the standard input or a pipe to its end, because decoders seek, and parses its header. The standard input is
/// retained, so that several options can name it.
pub(super) fn open_decoder<'a>(path: &Path, options: &ReadOptions) -> Result<Decoder<'a>, FileErrorKind> {
    static STDIN_BYTES: Mutex<Option<SharedBytes>> = Mutex::new(None);
    let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    let bytes = if is_stdin(path) {
        let mut retained = STDIN_BYTES.lock().unwrap_or_else(PoisonError::into_inner);
        match &*retained {
            Some(bytes) => bytes.clone(),
            None if io::stdin().is_terminal() => return Err(FileErrorKind::NotAFile),
            None => retained.insert(read_stream(io::stdin(), extension, options)?).clone(),
        }
    } else {
        read_stream(File::open(path).map_err(FileErrorKind::Read)?, extension, options)?
    };
    let input = InputStream::from_reader(Cursor::new(bytes)).map_err(FileErrorKind::Read)?;
    Decoder::from_input(input, extension, options)
}

#[derive(Clone)]
struct SharedBytes(Arc<Vec<u8>>);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Stops after [`PREFIX_BYTES`] if they already show that decoding fails, because the stream may be endless.
fn read_stream(mut reader: impl Read, extension: &str, options: &ReadOptions) -> Result<SharedBytes, FileErrorKind> {
    let mut bytes = Vec::new();
    reader.by_ref().take(PREFIX_BYTES).read_to_end(&mut bytes).map_err(FileErrorKind::Read)?;
    let header_error = Decoder::with_extension(Cursor::new(&bytes), extension, options).err();
    if !matches!(header_error, Some(FileErrorKind::UnknownFormat | FileErrorKind::TooLarge { .. })) {
        reader.read_to_end(&mut bytes).map_err(FileErrorKind::Read)?;
    }
    Ok(SharedBytes(Arc::new(bytes)))
}

/// Opens a descriptor, a pipe or a device. A descriptor that refers to a file keeps its earlier content.
pub(super) fn open_writer(path: &Path) -> io::Result<Box<dyn Write>> {
    if is_stdout(path) {
        return Ok(Box::new(io::stdout().lock()));
    }
    Ok(Box::new(File::options().write(true).append(is_descriptor(path)).open(path)?))
}
