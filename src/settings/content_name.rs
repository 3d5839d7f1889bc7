//! Recognizes the file names of normal maps.

use super::file_name::split_words;

/// The content that a file name declares.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NamedContent {
    /// A normal map, as in `wall_normal` or `rock_nor_gl_4k`.
    Normal,
    /// A normal map, unless the image is greyscale: `_n` also abbreviates north, and `_norm` normalized.
    NormalUnlessGrey,
    /// An object-space or world-space normal map, as in `head_normal_os`.
    ObjectSpace,
}

const NORMAL_WORDS: &str = "normal normals normalmap nrm nrml nmap ddn ddna normalgl normaldx normalogl";
/// These count only after another word.
const AMBIGUOUS_NORMAL_WORDS: &str = "n nm nor norm nh";
/// Words that may follow the name of the map, beside numbers and resolutions.
const QUALIFIER_WORDS: &str = "map tex texture gl ogl opengl open dx directx direct x tangent ts space";
const OBJECT_SPACE_WORDS: &str = "os ws objectspace worldspace modelspace";
/// These name a space only before `space`, or after the name of the map: `object_normal` may be any object's map.
const SPACE_WORDS: &str = "object world model";

impl NamedContent {
    /// Parses the end of a file stem, so `normal_button` and `wall_normal_height` declare nothing.
    ///
    /// ```
    /// use normalsmith::NamedContent;
    ///
    /// assert_eq!(NamedContent::from_stem("Bricks076_2K_NormalDX"), Some(NamedContent::Normal));
    /// assert_eq!(NamedContent::from_stem("abnormal"), None);
    /// ```
    pub fn from_stem(stem: &str) -> Option<Self> {
        let words = split_words(stem);
        let is_space_name = |word: &str| is_listed(OBJECT_SPACE_WORDS, word) || is_listed(SPACE_WORDS, word);
        let is_number = |word: &str| word.strip_suffix('k').unwrap_or(word).chars().all(char::is_numeric);
        let index = words
            .iter()
            .rposition(|word| !(is_number(word) || is_listed(QUALIFIER_WORDS, word) || is_space_name(word)))?;
        let (prefix, word, suffix) = (&words[..index], &words[index], &words[index + 1..]);
        let content = match word {
            _ if is_listed(NORMAL_WORDS, word) => Self::Normal,
            _ if prefix.is_empty() => return None,
            // Skyrim's suffix for model-space normals.
            _ if word == "msn" => return Some(Self::ObjectSpace),
            // A digit after one letter is a latitude or an index, as in `tile_n45`.
            _ if is_listed(AMBIGUOUS_NORMAL_WORDS, word) && !word.ends_with(char::is_numeric) => Self::NormalUnlessGrey,
            _ => return None,
        };
        let follows_space_name = match prefix {
            [.., name, space] if space == "space" => is_listed(SPACE_WORDS, name),
            [.., name] => is_listed(OBJECT_SPACE_WORDS, name) && prefix.len() > 1,
            [] => false,
        };
        let is_object_space = follows_space_name || suffix.iter().any(|word| is_space_name(word));
        Some(if is_object_space { Self::ObjectSpace } else { content })
    }
}

/// Whether `word`, without trailing digits, is in the space-separated `list`.
pub(crate) fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word.trim_end_matches(char::is_numeric))
}

#[cfg(test)]
mod tests {
    use super::NamedContent;

    #[test]
    fn end_of_stem_declares_the_content() {
        let cases = [
            (
                Some(NamedContent::Normal),
                "normal unit_normals Wall_NormalGL wall_NormalMap_2K skin_Normal.1001 rock_normal2 brick_ddn \
                 Normal_DirectX Normal_OpenGL object_normal world_normal wall_nrm_01",
            ),
            (Some(NamedContent::NormalUnlessGrey), "stone_n T_Rock_N waveNM rock_nor_gl_4k dem_norm"),
            (
                Some(NamedContent::ObjectSpace),
                "head_normal_os WorldSpaceNormal head_Normal_ObjectSpace femalehead_msn head_ws_normal head_normal_world",
            ),
            (None, "wall n nm abnormal normal_button wall_normal_height tile_n45 N00E010 scan_500nm 4k gl wall_dx"),
        ];
        for (expected, stems) in cases {
            stems.split_whitespace().for_each(|stem| assert_eq!(NamedContent::from_stem(stem), expected, "{stem}"));
        }
    }
}
