//! Recognizes the file names of normal maps, and of the maps that store neither height nor colour, which a scan skips.

use std::path::Path;

use crate::settings::{Map, NamedContent, is_listed, split_words};

/// Words that identify another map at the end of a file stem.
const MAP_WORDS: &str = "ao occlusion ambientocclusion occ cavity curvature roughness rough rgh gloss glossiness \
    smoothness metallic metalness specular spec emission emissive opacity translucency transmission orm rma mra mrao \
    preview";

/// Words that also occur in asset names, as in `rusty_metal` and `robot_arm`. They identify a map only before a
/// resolution.
const AMBIGUOUS_MAP_WORDS: &str = "metal arm mask alpha packed";

/// The suffixes of roughness and metallic in Unreal Engine. They identify a map only with its prefix, as in `T_Rock_R`.
const UNREAL_SUFFIXES: &str = "r m";

/// Whether `stem` ends in the name of another map, ignoring numeric suffixes: `Wall_AO`, `rock_rough_4k`.
pub(super) fn is_other_map_name(stem: &str) -> bool {
    let words = split_words(stem);
    let suffix_count = words.iter().rev().take_while(|word| is_numeric_suffix(word) || *word == "map").count();
    let ([prefix @ .., last_word], suffixes) = words.split_at(words.len() - suffix_count) else { return false };
    // `rough_metal` may be an asset's name, unlike `OcclusionRoughMetal` and `_RoughMetal`.
    let ends_list_of_maps = match prefix {
        [.., first, second] if ["ao", "occlusion"].contains(&&**first) => second.starts_with("rough"),
        _ => ["_RoughMetal", "RoughnessMetal"].iter().any(|list| stem.contains(list)),
    };
    is_listed(MAP_WORDS, last_word)
        || ends_list_of_maps && last_word == "metal"
        || is_listed(AMBIGUOUS_MAP_WORDS, last_word) && suffixes.iter().any(|suffix| suffix.ends_with('k'))
        || is_listed(UNREAL_SUFFIXES, last_word)
            && stem.starts_with("T_")
            && stem.contains(&format!("_{}", last_word.to_uppercase()))
}

/// Whether `stem` ends in the name of a packed map, ignoring sizes. So may a source, as in `gas_mask` and `snow_packed`.
pub(super) fn is_packed_map_name(stem: &str) -> bool {
    let is_size = |word: &&String| word.starts_with(char::is_numeric) || is_numeric_suffix(word);
    let words = split_words(stem);
    words.iter().rfind(|word| !is_size(word)).is_some_and(|word| Map::PACKED.iter().any(|map| word == map.name()))
}

/// Whether the stem of `path` names a normal map: `rock_nor_gl_4k`.
pub(super) fn is_normal_map_name(path: &Path) -> bool {
    NamedContent::from_stem(&path.file_stem().unwrap_or_default().to_string_lossy()).is_some()
}

/// Whether `word` is a resolution, a variant number or a UDIM tile: `4k`, the `2` or `k` of `2K`, `02`, `1001`.
pub(super) fn is_numeric_suffix(word: &str) -> bool {
    word.strip_suffix('k').unwrap_or(word).chars().all(char::is_numeric)
}

#[cfg(test)]
mod tests {
    use super::is_other_map_name;

    #[test]
    fn last_word_identifies_the_map() {
        let other_map_stems = "wall_roughness Wall_AO WALL-METALLIC Bricks076_2K_AmbientOcclusion rock_rough_4k roof_metal_2K \
            wallSpecular helmet_occlusionRoughnessMetallic roughness skin_Roughness.1001 wall_ao2 wall_SpecularMap \
            wall_preview T_Rock_ORM T_Rock_R T_Rock_M_2048 Lamp_OcclusionRoughMetal Lamp_RoughMetal";
        for stem in other_map_stems.split_whitespace() {
            assert!(is_other_map_name(stem), "{stem}");
        }
        let input_stems = "wall wall_height wall_albedo rough_plaster_disp_4k rusty_metal rusty_metal_02 robot_arm cacao \
            metallic_paint_color ao_nang_beach 4k wall_normal snow_packed gas_mask letter_R T_Rock_H T_LetterM old_rough_metal";
        for stem in input_stems.split_whitespace() {
            assert!(!is_other_map_name(stem), "{stem}");
        }
    }
}
