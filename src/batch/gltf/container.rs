//! The two containers of a model: a JSON text (.gltf), and GLB.

use std::fs;
use std::path::Path;

use super::error::{ModelErrorKind, Result};
use crate::io::FileErrorKind;

const GLB_MAGIC: &[u8; 4] = b"glTF";
const GLB_VERSION: u32 = 2;
const JSON_CHUNK_TYPE: &[u8; 4] = b"JSON";
const BINARY_CHUNK_TYPE: &[u8; 4] = b"BIN\0";
const GLB_HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;
/// The alignment of chunks, and the largest that an accessor requires.
pub const ALIGNMENT_BYTES: usize = 4;

/// The parts of a model file.
#[derive(Default)]
pub struct ModelFile {
    /// The JSON, without a byte-order mark and padding.
    pub text: String,
    /// The payload of the BIN chunk.
    pub binary: Option<Vec<u8>>,
    /// The type and the payload of every other chunk.
    pub extra_chunks: Vec<([u8; 4], Vec<u8>)>,
}

pub fn is_glb_path(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glb"))
}

/// Reads a regular file that holds data. Opening a FIFO would block.
pub fn read_regular_file(path: &Path) -> Result<Vec<u8>, FileErrorKind> {
    if !fs::metadata(path).map_err(FileErrorKind::Read)?.is_file() {
        return Err(FileErrorKind::NotAFile);
    }
    match fs::read(path).map_err(FileErrorKind::Read)? {
        bytes if bytes.is_empty() => Err(FileErrorKind::Empty),
        bytes if bytes.starts_with(b"version https://git-lfs") => Err(FileErrorKind::LfsPointer),
        bytes => Ok(bytes),
    }
}

impl ModelFile {
    /// The content selects the container.
    pub fn read(path: &Path) -> Result<Self> {
        match read_regular_file(path) {
            Err(FileErrorKind::NotAFile) => Err(ModelErrorKind::NotAFile),
            Err(cause) => Err(cause.into()),
            Ok(bytes) if bytes.starts_with(GLB_MAGIC) => Self::parse_glb(&bytes),
            Ok(bytes) => Ok(Self { text: decode_text(&bytes)?, ..Self::default() }),
        }
    }

    fn parse_glb(bytes: &[u8]) -> Result<Self> {
        let version = read_word(bytes, 4)?;
        if version != GLB_VERSION {
            return Err(ModelErrorKind::UnsupportedVersion { version: version.to_string() });
        }
        let bytes = bytes.get(..read_word(bytes, 8)? as usize).ok_or(FileErrorKind::Truncated)?;
        let (mut remainder, mut chunks) = (bytes.get(GLB_HEADER_BYTES..).unwrap_or_default(), Vec::new());
        // Padding may follow the last chunk.
        while remainder.iter().any(|&byte| byte != 0 && byte != b' ') {
            let (length, chunk_type) = (read_word(remainder, 0)? as usize, read_word(remainder, 4)?.to_le_bytes());
            let parts = remainder[CHUNK_HEADER_BYTES..].split_at_checked(length);
            let (payload, rest) = parts.ok_or(FileErrorKind::Truncated)?;
            chunks.push((chunk_type, payload.to_vec()));
            remainder = rest;
        }
        let mut chunks = chunks.into_iter().peekable();
        let Some((_, text)) = chunks.next_if(|(chunk_type, _)| chunk_type == JSON_CHUNK_TYPE) else {
            return Err(FileErrorKind::Corrupt { reason: "the first GLB chunk is not JSON".to_owned() }.into());
        };
        let binary = chunks.next_if(|(chunk_type, _)| chunk_type == BINARY_CHUNK_TYPE).map(|(_, payload)| payload);
        Ok(Self { text: decode_text(&text)?, binary, extra_chunks: chunks.collect() })
    }

    pub fn encode_text(self) -> Result<Vec<u8>> {
        match self.extra_chunks.is_empty() {
            true => Ok((self.text + "\n").into_bytes()),
            false => Err(ModelErrorKind::ExtraChunks),
        }
    }

    pub fn encode_glb(self) -> Result<Vec<u8>> {
        let mut chunks = vec![(*JSON_CHUNK_TYPE, self.text.into_bytes())];
        chunks.extend(self.binary.map(|payload| (*BINARY_CHUNK_TYPE, payload)).into_iter().chain(self.extra_chunks));
        let get_padded_length = |payload: &Vec<u8>| payload.len().next_multiple_of(ALIGNMENT_BYTES);
        let chunk_lengths = chunks.iter().map(|(_, payload)| (CHUNK_HEADER_BYTES + get_padded_length(payload)) as u64);
        let length_bytes = GLB_HEADER_BYTES as u64 + chunk_lengths.sum::<u64>();
        let length = u32::try_from(length_bytes).map_err(|_| ModelErrorKind::TooLargeForGlb { length_bytes })?;

        let mut bytes = Vec::with_capacity(length as usize);
        bytes.extend([*GLB_MAGIC, GLB_VERSION.to_le_bytes(), length.to_le_bytes()].as_flattened());
        for (chunk_type, payload) in chunks {
            bytes.extend([(get_padded_length(&payload) as u32).to_le_bytes(), chunk_type].as_flattened());
            bytes.extend(payload);
            let padding = if chunk_type == *JSON_CHUNK_TYPE { b' ' } else { 0 };
            bytes.resize(bytes.len().next_multiple_of(ALIGNMENT_BYTES), padding);
        }
        Ok(bytes)
    }
}

fn read_word(bytes: &[u8], offset: usize) -> Result<u32, FileErrorKind> {
    let word = bytes.get(offset..).and_then(<[u8]>::first_chunk).ok_or(FileErrorKind::Truncated)?;
    Ok(u32::from_le_bytes(*word))
}

/// Decodes UTF-8, or the UTF-16 with a byte-order mark that Windows tools write.
fn decode_text(bytes: &[u8]) -> Result<String> {
    let decode_utf16 =
        |from_bytes: fn([u8; 2]) -> u16| Vec::from_iter(bytes.as_chunks().0.iter().copied().map(from_bytes));
    let text = match bytes {
        [0xff, 0xfe, ..] => String::from_utf16(&decode_utf16(u16::from_le_bytes)).ok(),
        [0xfe, 0xff, ..] => String::from_utf16(&decode_utf16(u16::from_be_bytes)).ok(),
        _ => String::from_utf8(bytes.to_vec()).ok(),
    };
    let is_padding = |character: char| character.is_ascii_whitespace() || matches!(character, '\0' | '\u{feff}');
    match text.as_deref().map(|text| text.trim_matches(is_padding)) {
        Some(text) if text.starts_with('{') => Ok(text.to_owned()),
        None if bytes.trim_ascii_start().starts_with(b"{") => {
            Err(ModelErrorKind::InvalidJson { reason: "the text is not UTF-8".to_owned() })
        }
        _ => Err(ModelErrorKind::NotAModel),
    }
}
