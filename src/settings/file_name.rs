//! Parses and replaces the y-axis convention (OpenGL or DirectX) in a file name.

use std::ops::Range;

use crate::types::Green;

const NORMAL_MAP_WORDS: [&str; 9] = ["normalmap", "normals", "normal", "norm", "nrml", "nrm", "nor", "nm", "n"];

const CONVENTION_TAGS: [(&str, Green); 5] =
    [("opengl", Green::Up), ("ogl", Green::Up), ("gl", Green::Up), ("directx", Green::Down), ("dx", Green::Down)];

/// Returns the y-axis convention in a file stem such as `wall_dx`, `Bricks_2K_NormalGL`, `rock_nor_gl_4k` or
/// `Normal-DirectX`. Only whole words match. Returns `None` if the stem names neither convention, or both.
///
/// ```
/// use normalsmith::{Green, green_from_name};
///
/// assert_eq!(green_from_name("Bricks076_2K_NormalDX"), Some(Green::Down));
/// assert_eq!(green_from_name("glass_dxt5"), None);
/// ```
pub fn green_from_name(stem: &str) -> Option<Green> {
    let words = split_words(stem);
    let mut conventions = (0..words.len()).filter_map(|index| parse_convention(&words, index));
    let first = conventions.next()?;
    conventions.all(|other| other == first).then_some(first)
}

/// Returns the convention that `words[index]` names, in the context of the adjacent words.
fn parse_convention(words: &[String], index: usize) -> Option<Green> {
    let word = words[index].as_str();
    let previous = index.checked_sub(1).map(|previous| words[previous].as_str());
    let next = words.get(index + 1).map(String::as_str);
    let is_normal_word = |word: &str| NORMAL_MAP_WORDS.contains(&word);
    if (word, next) == ("direct", Some("x")) {
        return Some(Green::Down);
    }
    // A number is a resolution or a variant after `Normal`, but elsewhere a version, as in the `DX10` of a DDS header.
    let (letters, number) = word.split_at(word.find(|c: char| c.is_ascii_digit()).unwrap_or(word.len()));
    let (prefix, green) = CONVENTION_TAGS.iter().find_map(|&(tag, green)| {
        letters
            .strip_suffix(tag)
            .filter(|prefix| prefix.is_empty() || is_normal_word(prefix))
            .map(|prefix| (prefix, green))
    })?;
    let follows_normal = !prefix.is_empty() || previous.is_some_and(is_normal_word);
    let is_version = !number.is_empty() && (!follows_normal || ["9", "10", "11", "12"].contains(&number));
    // Two letters at the start of a name are usually the initials of a project or a model.
    let is_initials = letters.len() == 2 && previous.is_none() && next.is_some_and(|next| !is_normal_word(next));
    (!is_version && !is_initials && previous != Some("web")).then_some(green)
}

/// Returns `stem` with each token of the opposite convention replaced by that of `green`, in the same case: `NormalGL`
/// becomes `NormalDX`, and `opengl` becomes `directx`. A stem that names neither convention, or both, is unchanged.
///
/// ```
/// use normalsmith::{Green, replace_green_token};
///
/// assert_eq!(replace_green_token("fabric_nor_gl_1k", Green::Down), "fabric_nor_dx_1k");
/// ```
pub fn replace_green_token(stem: &str, green: Green) -> String {
    if green_from_name(stem).is_none_or(|named_green| named_green == green) {
        return stem.to_owned();
    }
    let (words, ranges) = (split_words(stem), find_word_ranges(stem));
    let mut result = stem.to_owned();
    // In reverse, so that a replacement of another length does not move the remaining ranges.
    for index in (0..words.len()).rev().filter(|&index| parse_convention(&words, index).is_some()) {
        let letters = words[index].split(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
        let end = ranges[index].start + letters.len();
        let follows_open = letters == "gl" && index > 0 && words[index - 1] == "open";
        let range = match CONVENTION_TAGS.iter().find(|(tag, _)| letters.ends_with(tag)) {
            _ if follows_open => ranges[index - 1].start..end,
            Some((tag, _)) => end - tag.len()..end,
            // The words are `direct` and `x`.
            None => ranges[index].start..ranges[index + 1].end,
        };
        result.replace_range(range.clone(), &format_token(&stem[range], green));
    }
    result
}

/// The token for `green` that has the form and the case of `model`.
fn format_token(model: &str, green: Green) -> String {
    let is_abbreviation = model.len() <= "ogl".len();
    let token = match (green, is_abbreviation) {
        (Green::Up, true) => "Gl",
        (Green::Down, true) => "Dx",
        (Green::Up, false) => "OpenGL",
        (Green::Down, false) => "DirectX",
    };
    match (model.contains(char::is_lowercase), model.contains(char::is_uppercase)) {
        (true, true) => token.to_owned(),
        (true, false) => token.to_lowercase(),
        (false, _) => token.to_uppercase(),
    }
}

/// Splits `stem` into lowercase words, at punctuation and camel-case boundaries: `GLNormal` gives `gl` and `normal`.
pub(crate) fn split_words(stem: &str) -> Vec<String> {
    find_word_ranges(stem).into_iter().map(|range| stem[range].to_lowercase()).collect()
}

/// The byte range of each word of [`split_words`].
pub(crate) fn find_word_ranges(stem: &str) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (offset, letter) in stem.char_indices().filter(|(_, letter)| letter.is_alphanumeric()) {
        let end = offset + letter.len_utf8();
        let starts_word = letter.is_uppercase()
            && (!stem[..offset].ends_with(char::is_uppercase) || stem[end..].starts_with(char::is_lowercase));
        match ranges.last_mut() {
            Some(range) if range.end == offset && !starts_word => range.end = end,
            _ => ranges.push(offset..end),
        }
    }
    ranges
}
