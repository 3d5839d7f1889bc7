//! The texture slots of materials, and the images and samplers behind them.

use serde_json::Value;

use super::image_format::SourceKind;
use super::json::{get_referenced, select_values, to_index};
use crate::types::Edge;

/// The `wrapS` and `wrapT` values of a sampler. The third, `REPEAT`, is the default, so it is no evidence of tiling.
const CLAMP_TO_EDGE: usize = 33071;
const MIRRORED_REPEAT: usize = 33648;

pub const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";

/// The images of one texture, in the order of [`SourceKind::ALL`]. They are alternative encodings of the same content.
pub type Sources = Vec<(SourceKind, usize)>;

/// A property of a material that refers to a texture.
#[derive(Debug, Clone)]
pub struct Slot {
    pub material: usize,
    /// The JSON pointer of its `textureInfo` object.
    pub pointer: String,
}

impl Slot {
    pub fn get_info<'a>(&self, document: &'a Value) -> &'a Value {
        document.pointer(&self.pointer).unwrap_or(&Value::Null)
    }

    pub fn get_texture<'a>(&self, document: &'a Value) -> &'a Value {
        get_referenced(document, "textures", &self.get_info(document)["index"])
    }

    pub fn get_texture_index(&self, document: &Value) -> Option<usize> {
        to_index(&self.get_info(document)["index"])
    }

    /// The property's name, such as `normalTexture`.
    pub fn get_name(&self) -> &str {
        self.pointer.rsplit('/').next().unwrap_or_default()
    }

    /// Whether the core specification or a Khronos or multi-vendor material extension defines it.
    pub fn is_standard(&self) -> bool {
        let extension = self.pointer.split_once("/extensions/").map(|(_, rest)| rest);
        extension.is_none_or(|name| name.starts_with("KHR_materials_") || name.starts_with("EXT_materials_"))
    }

    /// Whether it holds tangent-space normals in RGB. A vendor's `normalTexture` may have another layout.
    pub fn is_normal(&self) -> bool {
        self.is_standard() && (self.get_name() == "normalTexture" || self.get_name().ends_with("NormalTexture"))
    }

    pub fn is_base_color(&self) -> bool {
        ["/pbrMetallicRoughness/baseColorTexture", "/KHR_materials_pbrSpecularGlossiness/diffuseTexture"]
            .iter()
            .any(|suffix| self.pointer.ends_with(suffix))
    }

    /// The addressing modes that the texture's sampler implies. `None`: the texels decide.
    pub fn get_edges(&self, document: &Value) -> [Option<Edge>; 2] {
        let sampler = get_referenced(document, "samplers", &self.get_texture(document)["sampler"]);
        ["wrapS", "wrapT"].map(|key| match to_index(&sampler[key])? {
            CLAMP_TO_EDGE => Some(Edge::Extend),
            MIRRORED_REPEAT => Some(Edge::Mirror),
            _ => None,
        })
    }
}

/// The slots of all materials, sorted by material and pointer.
pub fn list_slots(document: &Value) -> Vec<Slot> {
    let patterns = ["/materials/*/*", "/materials/*/pbrMetallicRoughness/*", "/materials/*/extensions/*/*"];
    let properties = patterns.into_iter().flat_map(|pattern| select_values(document, pattern));
    let to_slot = |(pointer, value): (String, &Value)| {
        let material = pointer.split('/').nth(2)?.parse().ok()?;
        (pointer.ends_with("Texture") && value.is_object()).then_some(Slot { material, pointer })
    };
    let mut slots: Vec<_> = properties.filter_map(to_slot).collect();
    slots.sort_by(|first, second| (first.material, &first.pointer).cmp(&(second.material, &second.pointer)));
    slots
}

pub fn list_sources(texture: &Value) -> Sources {
    let find_source = |kind: SourceKind| Some((kind, to_index(texture.pointer(&kind.get_pointer())?)?));
    SourceKind::ALL.into_iter().filter_map(find_source).collect()
}
