//! The label: the text that this crate stores in the metadata of its files. It is a stored format.
//!
//! | Version | Example | Adds |
//! |---|---|---|
//! | 1 | `normalsmith green-down xyz` | The convention of a normal map |
//! | 2 | `normalsmith green-down xyz 2:5c01f3e` | The file's checksum. A grey map has `normalsmith 2:5c01f3e` |

use super::{Container, Metadata, WriteOptions};
use crate::types::Green;

/// The name of the text chunk, attribute or key that stores the metadata text, and the first word of that text.
pub(super) const METADATA_KEY: &str = "normalsmith";

/// The length of the metadata text at the start of a DDS header's reserved bytes. Other readers test those only for
/// tool signatures, and NVIDIA's starts at this offset.
pub(super) const DDS_METADATA_BYTES: usize = 28;

/// Precedes the checksum, which ends a version 2 label.
pub(super) const CHECKSUM_PREFIX: &str = " 2:";
/// The hexadecimal digits that fit in [`DDS_METADATA_BYTES`] after a swizzle of four letters.
pub(super) const CHECKSUM_DIGIT_COUNT: usize = 7;

/// Each green with its word, and with the abbreviation that version 2 needs in DDS.
const GREEN_WORDS: [(Green, [&str; 2]); 2] = [(Green::Up, ["green-up", "u"]), (Green::Down, ["green-down", "d"])];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum LabelVersion {
    V1,
    V2,
}

/// The label of a file, in ASCII. A version 2 label has a checksum of zeros, which `provenance` replaces.
pub(super) fn format_label(options: &WriteOptions, version: LabelVersion) -> Option<String> {
    let is_abbreviated = version == LabelVersion::V2 && options.container == Container::Dds;
    let green = GREEN_WORDS.iter().find(|(green, _)| Some(*green) == options.green);
    let words = [
        green.map(|(_, words)| format!(" {}", words[usize::from(is_abbreviated)])),
        options.swizzle.map(|swizzle| format!(" {swizzle}")),
        (version == LabelVersion::V2).then(|| format!("{CHECKSUM_PREFIX}{:0CHECKSUM_DIGIT_COUNT$}", 0)),
    ];
    let text: String = words.into_iter().flatten().collect();
    (!text.is_empty()).then(|| format!("{METADATA_KEY}{text}"))
}

impl Metadata {
    /// Parses a label of any version. Any other text yields the default.
    pub(super) fn from_text(text: &[u8]) -> Self {
        let text = String::from_utf8_lossy(text);
        let words: Vec<&str> = text.split([' ', '\0']).collect();
        let [METADATA_KEY, words @ ..] = &words[..] else { return Self::default() };
        let green = GREEN_WORDS.iter().find(|(_, green_words)| green_words.iter().any(|word| words.contains(word)));
        Self {
            green: green.map(|&(green, _)| green),
            swizzle: words.iter().find_map(|word| word.parse().ok()),
            ..Self::default()
        }
    }
}
