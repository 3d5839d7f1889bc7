//! Texture arrays and cube maps.

use std::fmt;

use super::Texture;
use crate::types::{FormatError, Result};

/// The arrangement of the layers in a DDS or KTX2 file. The default is a single image.
///
/// The layers are ordered by array element and, within a cube map, by face: +x, −x, +y, −y, +z, −z.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct LayerShape {
    /// The number of array elements. `None`: the texture is not an array.
    pub array_length: Option<u32>,
    /// Whether each element has six square faces.
    pub is_cube_map: bool,
}

impl LayerShape {
    /// The number of faces of each element: 1 or 6.
    pub const fn face_count(self) -> u32 {
        if self.is_cube_map { 6 } else { 1 }
    }

    /// The number of images, counting each face.
    pub fn layer_count(self) -> u64 {
        u64::from(self.array_length.unwrap_or(1)) * u64::from(self.face_count())
    }
}

impl fmt::Display for LayerShape {
    /// Writes a description such as `an array of 3 layers`.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.array_length, self.is_cube_map) {
            (None, false) => f.write_str("a single image"),
            (None, true) => f.write_str("a cube map"),
            (Some(length), false) => write!(f, "an array of {length} layers"),
            (Some(length), true) => write!(f, "an array of {length} cube maps"),
        }
    }
}

/// The layers of a texture array or a cube map, which have the same format, size and level count.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LayeredTexture<'a> {
    /// The arrangement of the layers.
    pub shape: LayerShape,
    /// [`LayerShape::layer_count`] textures.
    pub layers: Vec<&'a Texture>,
}

impl LayeredTexture<'_> {
    /// Validates that the layers match each other and the shape. Each must have a level.
    #[cfg_attr(not(feature = "io"), expect(dead_code, reason = "only files have layers"))]
    pub(crate) fn validate_layers(&self) -> Result<()> {
        let describe = |layer: &Texture| (layer.format, layer.size(), layer.levels.len());
        let expected = match self.layers.first() {
            None => return Err(FormatError::EmptyTexture.into()),
            _ if self.layers.len() as u64 != self.shape.layer_count() => "one texture for each layer",
            Some(first) if self.layers.iter().any(|layer| describe(layer) != describe(first)) => {
                "the same format, size and level count in every layer"
            }
            Some(first) if self.shape.is_cube_map && first.size().width != first.size().height => "square faces",
            Some(_) => return Ok(()),
        };
        Err(FormatError::InvalidLayers { shape: self.shape, expected }.into())
    }
}

impl<'a> From<&'a Texture> for LayeredTexture<'a> {
    fn from(texture: &'a Texture) -> Self {
        Self { shape: LayerShape::default(), layers: vec![texture] }
    }
}
