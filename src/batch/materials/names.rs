//! Splits a file's stem into the name of its material and the role of the file.

use crate::batch::map_names::{is_numeric_suffix, is_other_map_name};
use crate::settings::{NamedContent, find_word_ranges, is_listed};

/// What a file of a material holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::batch) enum Role {
    Normal,
    Height,
    /// Finer heights than those of a displacement map.
    Bump,
    Color,
    /// The stem names no map.
    Unnamed,
    Roughness,
    Smoothness,
    Occlusion,
    Metallic,
    /// Occlusion, roughness and metallic in red, green and blue.
    Orm,
    /// The same without occlusion.
    RoughnessMetallic,
    /// A map that no output reads.
    Other,
}

/// Each role's names, as lowercase words without separators. Those in the last column may also end an asset's name, as
/// in `rusty_metal`.
const ROLE_NAMES: [(Role, &str, &str); 11] = [
    (Role::Normal, "normal normals nrm nrml nmap ddn ddna normalgl normaldx normalogl", "n nm nor norm"),
    (Role::Height, "height heightmap displacement disp displace", "h dis"),
    (Role::Bump, "bump", ""),
    (
        Role::Color,
        "color colour basecolor basecolour albedo albedotransparency diffuse diff col",
        "d b bc base alb dif",
    ),
    (Role::Roughness, "roughness rough rgh", "r"),
    (Role::Smoothness, "smoothness gloss glossiness", ""),
    (Role::Occlusion, "ao occlusion ambientocclusion occ mixedao", ""),
    (Role::Metallic, "metallic metalness", "metal m"),
    (Role::Orm, "orm occlusionroughnessmetallic occlusionroughnessmetal occlusionroughmetal", "arm"),
    (Role::RoughnessMetallic, "metallicroughness roughnessmetallic", "metalrough metalroughness roughmetal"),
    (
        Role::Other,
        "specular spec specior opacity emission emissive cavity curvature preview ordp",
        "e mask alpha packed refl id",
    ),
];
/// The most words in a role's name.
const MAX_WORD_COUNT: usize = 3;
/// Words after the role that describe the file, and not the material.
const QUALIFIER_WORDS: &str =
    "map tex texture gl ogl opengl open dx directx direct x tangent space lod var raw srgb linear";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct ParsedName {
    /// The stem without its role. It keeps a resolution or a tile number, and is empty for a stem such as `albedo`.
    pub material: String,
    pub role: Role,
    /// Whether the role holds only if another file confirms the material.
    pub is_ambiguous: bool,
    /// The material that a numbered color may be a variant of: `brick_4k` for `brick_col_01_4k`.
    pub variant_of: Option<String>,
}

impl ParsedName {
    pub fn from_unnamed(stem: &str) -> Self {
        let role = match NamedContent::from_stem(stem) {
            Some(NamedContent::ObjectSpace) => Role::Other,
            _ if is_other_map_name(stem) => Role::Other,
            _ => Role::Unnamed,
        };
        Self { material: stem.to_owned(), role, is_ambiguous: false, variant_of: None }
    }

    pub fn from_stem(stem: &str) -> Self {
        Self::parse_role(stem).unwrap_or_else(|| Self::from_unnamed(stem))
    }

    fn parse_role(stem: &str) -> Option<Self> {
        // Poliigon ends every name with its workflow.
        let without_workflow = ["K_METALNESS", "K_SPECULAR"].iter().find_map(|suffix| stem.strip_suffix(suffix));
        if let Some(name) = without_workflow.and_then(|prefix| Self::parse_role(&stem[..=prefix.len()])) {
            return Some(name);
        }
        let ranges = find_word_ranges(stem);
        let words = Vec::from_iter(ranges.iter().map(|range| stem[range.clone()].to_lowercase()));
        let is_qualifier = |word: &String| is_listed(QUALIFIER_WORDS, word);
        let end = 1 + words.iter().rposition(|word| !is_numeric_suffix(word) && !is_qualifier(word))?;
        let (start, role, is_ambiguous) = (end.saturating_sub(MAX_WORD_COUNT)..end).find_map(|start| {
            let name = words[start..end].concat();
            let (role, names, _) = ROLE_NAMES.iter().find(|row| is_listed(row.1, &name) || is_listed(row.2, &name))?;
            let is_unreal_suffix = stem.starts_with("T_") && name.len() <= 2;
            // `Rusty_Metal_Roughness` is the roughness of rusty metal.
            let is_joined = ranges[start..end].array_windows().all(|[first, second]| first.end == second.start);
            (is_joined || *role != Role::RoughnessMetallic)
                .then(|| (start, *role, !is_listed(names, &name) && !is_unreal_suffix))
        })?;

        // Digits after the role number the asset, unless they are a bit depth, as in `DISP16`.
        let number = words[end - 1].trim_start_matches(char::is_alphabetic);
        let number = (!["", "8", "16", "32"].contains(&number)).then(|| format!("_{number}"));
        let suffixes = (end..words.len()).filter(|&index| !is_qualifier(&words[index]));
        let suffixes = Vec::from_iter(
            number.as_deref().into_iter().chain(suffixes.map(|index| &stem[ranges[index - 1].end..ranges[index].end])),
        );
        let is_separator = |character: char| "_-. ".contains(character);
        let prefix = stem[..ranges[start].start].trim_end_matches(is_separator);
        let join_name =
            |suffixes: &[&str]| [prefix, &suffixes.concat()].concat().trim_start_matches(is_separator).to_owned();
        let variant_of = (role == Role::Color && !suffixes.is_empty()).then(|| join_name(&suffixes[1..]));
        Some(Self { material: join_name(&suffixes), role, is_ambiguous, variant_of })
    }
}

#[cfg(test)]
mod tests {
    use super::{ParsedName, Role};

    #[test]
    fn stem_splits_into_material_and_role() {
        let cases = [
            ("Bricks076_2K-JPG_NormalGL", "Bricks076_2K-JPG", Role::Normal, false),
            ("Bricks076_2K-JPG_AmbientOcclusion", "Bricks076_2K-JPG", Role::Occlusion, false),
            ("rusty_metal_nor_gl_4k", "rusty_metal_4k", Role::Normal, true),
            ("rusty_metal_rough_4k", "rusty_metal_4k", Role::Roughness, false),
            ("rusty_metal_arm_4k", "rusty_metal_4k", Role::Orm, true),
            ("Wall_DISP16_2K", "Wall_2K", Role::Height, false),
            ("Lamp_Base_Color.1001", "Lamp.1001", Role::Color, false),
            ("Lamp_Normal_DirectX", "Lamp", Role::Normal, false),
            ("Lamp_OcclusionRoughMetal", "Lamp", Role::Orm, false),
            ("lamp_metallicRoughness", "lamp", Role::RoughnessMetallic, false),
            ("T_Rock_D", "T_Rock", Role::Color, false),
            ("albedo", "", Role::Color, false),
            ("rusty_metal", "rusty", Role::Metallic, true),
            ("head_normal_os", "head_normal_os", Role::Other, false),
            ("Steel001_NRM16_2K_METALNESS", "Steel001_2K", Role::Normal, false),
            ("Steel001_METALNESS_2K_METALNESS", "Steel001_2K", Role::Metallic, false),
            ("Dirt001_COL_VAR1_3K", "Dirt001_3K", Role::Color, false),
            ("vk2_2K_Normal_LOD0", "vk2_2K", Role::Normal, false),
            ("T_vk3_2K_ORDp", "T_vk3_2K", Role::Other, false),
            ("Lamp_Roughness_Raw", "Lamp", Role::Roughness, false),
            ("hill_height2", "hill_2", Role::Height, false),
            ("T_Rusty_Metal", "T_Rusty", Role::Metallic, true),
            ("wall", "wall", Role::Unnamed, false),
            ("4k", "4k", Role::Unnamed, false),
        ];
        for (stem, material, role, is_ambiguous) in cases {
            let name = ParsedName::from_stem(stem);
            assert_eq!((&*name.material, name.role, name.is_ambiguous), (material, role, is_ambiguous), "{stem}");
        }
    }
}
