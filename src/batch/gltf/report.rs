//! What a job did to each normal texture.

use std::fmt;

use crate::batch::GenerationReport;
use crate::types::Hint;

/// The result for one image, and for all materials that share it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TextureReport {
    /// The input image, or the texture if it has none, as in `/images/1 (wall_normal.png)`.
    pub label: String,
    /// The JSON pointers of the input's properties that use it, such as `/materials/0/normalTexture`.
    pub slots: Vec<String>,
    /// What was done.
    pub action: TextureAction,
    /// The details, unless the action is [`TextureAction::Skipped`] or an earlier run in place had the same options.
    pub generation: Option<GenerationReport>,
    /// Why the action differs from the usual one, if it does.
    pub note: Option<TextureNote>,
}

/// What a job did to a texture.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextureAction {
    /// The normal texture needs no change, and keeps its bytes.
    Kept,
    /// The normal texture was replaced.
    Converted,
    /// A normal texture was generated from this base color, or from a bump map.
    Generated,
    /// The texture cannot be processed, and is unchanged. [`TextureReport::note`] has the cause.
    Skipped,
}

impl TextureAction {
    /// The name in reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Kept => "kept",
            Self::Converted => "converted",
            Self::Generated => "generated",
            Self::Skipped => "skipped",
        }
    }
}

/// A message about one texture. `Display` writes the text, and [`Self::list_hints`] gives related options.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextureNote {
    /// A normal slot holds a greyscale image, which was taken as heights.
    BumpMap,
    /// A normal slot holds an image with this content.
    NotNormalMap(&'static str),
    /// The map is green down, but the mesh may compensate for that.
    GreenRetained,
    /// The texture has no image in a known property.
    NoImage,
    /// The material has `KHR_materials_unlit`.
    Unlit,
    /// No primitive of the material has the base color's UV set.
    NoCoordinates,
    /// The stored tangents do not follow the base color's UV set.
    UnalignedTangents,
    /// An animation moves the base color texture.
    AnimatedTransform,
}

impl TextureNote {
    /// Alternative changes of options that address the message, the best first.
    pub fn list_hints(self) -> Vec<Hint> {
        match self {
            Self::NotNormalMap(_) => vec![Hint::with_value("input", "normal"), Hint::with_value("input", "height")],
            Self::GreenRetained => vec![Hint::with_value("input-green", "down")],
            _ => Vec::new(),
        }
    }
}

impl fmt::Display for TextureNote {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::BumpMap => "the normal texture is a greyscale bump map, so its values were used as heights",
            Self::NotNormalMap(content) => return write!(f, "expected tangent-space normals, detected: {content}"),
            Self::GreenRetained => {
                "green stays down, because the mesh's tangents or UV transform are mirrored, rotated or compressed, \
                 and may compensate for it"
            }
            Self::NoImage => "the texture has no image in a supported format",
            Self::Unlit => "the material is unlit, so it ignores a normal texture",
            Self::NoCoordinates => "the material's meshes lack the UV set of its base color",
            Self::UnalignedTangents => "the mesh's tangents do not follow the UV set of the base color",
            Self::AnimatedTransform => "an animation moves the base color, and would not move a normal texture",
        })
    }
}
