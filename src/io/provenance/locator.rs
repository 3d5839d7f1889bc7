//! Finds a label and its checksum by their text, so that no container has to be parsed.

use std::ops::Range;

use crc32fast::Hasher;

use crate::io::label::{CHECKSUM_DIGIT_COUNT, CHECKSUM_PREFIX, METADATA_KEY};

pub struct Label {
    /// `None` in version 1.
    pub checksum: Option<ChecksumField>,
    /// Whether it has the convention of a normal map.
    pub is_normal_map: bool,
}

/// The bytes that depend on the checksum.
pub struct ChecksumField {
    /// The digits and, in PNG, the CRC of their chunk.
    pub range: Range<u64>,
    /// In PNG, the state of the chunk's CRC before the digits.
    chunk_hasher: Option<Hasher>,
}

impl Label {
    /// The first label in `window`, which is at `window_offset` in the file.
    pub fn find(window: &[u8], window_offset: u64) -> Option<Self> {
        memchr::memmem::find_iter(window, METADATA_KEY).find_map(|offset| Self::parse(window, offset, window_offset))
    }

    /// Parses the text at `offset` in `window`. `None`: it is not a label, as in KTX2's `KTXwriter`.
    fn parse(window: &[u8], offset: usize, window_offset: u64) -> Option<Self> {
        /// The distance from the end of the first word to the end of [`CHECKSUM_PREFIX`] in the longest label.
        const MAX_PREFIX_END: usize = " green-down xyzh 2:".len();
        let words_offset = offset + METADATA_KEY.len();
        let words = window[words_offset..].split(|&byte| byte == 0).next()?;
        let Some(prefix_offset) =
            memchr::memmem::find(&words[..words.len().min(MAX_PREFIX_END)], CHECKSUM_PREFIX.as_bytes())
        else {
            return words.starts_with(b" green-").then_some(Self { checksum: None, is_normal_map: true });
        };
        let digits_offset = words_offset + prefix_offset + CHECKSUM_PREFIX.len();
        let chunk_start = format!("tEXt{METADATA_KEY}\0");
        let chunk_hasher = window[..offset].ends_with(chunk_start.as_bytes()).then(|| {
            let mut hasher = Hasher::new();
            hasher.update(&window[offset - chunk_start.len()..digits_offset]);
            hasher
        });
        let start = window_offset + digits_offset as u64;
        let byte_count = CHECKSUM_DIGIT_COUNT + if chunk_hasher.is_some() { size_of::<u32>() } else { 0 };
        let checksum = Some(ChecksumField { range: start..start + byte_count as u64, chunk_hasher });
        Some(Self { checksum, is_normal_map: prefix_offset > 0 })
    }
}

impl ChecksumField {
    /// The content of [`Self::range`], given the hash of all other bytes of the file.
    pub fn format_bytes(&self, hasher: Hasher, salt: u32) -> Vec<u8> {
        let checksum = (hasher.finalize() ^ salt) % (1 << (4 * CHECKSUM_DIGIT_COUNT));
        let mut bytes = format!("{checksum:0CHECKSUM_DIGIT_COUNT$x}").into_bytes();
        if let Some(mut chunk_hasher) = self.chunk_hasher.clone() {
            chunk_hasher.update(&bytes);
            bytes.extend(chunk_hasher.finalize().to_be_bytes());
        }
        bytes
    }
}
