//! File metadata.

use std::path::Path;

use super::Georeference;
use crate::settings::{EncodingHints, NamedContent, green_from_name};
use crate::types::{Green, Orientation, Swizzle};

/// The metadata of an image file.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Metadata {
    /// The ground size of a terrain's central texel along x and y, in units of the stored heights: for integer samples,
    /// in steps of one code.
    pub texel_size: Option<[f64; 2]>,
    /// The position and coordinate system of a GeoTIFF, an SRTM tile or an Esri ASCII grid.
    pub georeference: Option<Georeference>,
    /// The nodata value of an integer image, such as -32768. Float images mark nodata with NaN instead.
    pub no_data: Option<f32>,
    /// The offset subtracted from 64-bit or 32-bit integer samples so that `f32` resolves 24 bits of their range, or 0.
    pub datum: f64,
    /// The Y-axis convention (OpenGL or DirectX), in a file that this crate wrote.
    pub green: Option<Green>,
    /// The swizzle, in a file that this crate or the normal mode of KTX-Software wrote.
    pub swizzle: Option<Swizzle>,
    /// Whether the format is ASTC or Basis Universal. See [`EncodingHints::prefers_rrrg`].
    pub prefers_rrrg: bool,
    /// The EXIF orientation that was applied to the texels.
    pub orientation: Orientation,
    /// Whether this is a DDS file with FourCC `ATI2` and no `A2XY` marker. Most store x first, but old AMD tools wrote
    /// y first.
    pub is_unmarked_ati2: bool,
    /// Whether the last channel is returned as alpha although the file declares it as other data. It is never coverage.
    pub is_alpha_data: bool,
    /// Whether the file declares alpha as validity, so that alpha 0 marks holes whatever their shape.
    pub is_alpha_mask: bool,
}

impl Metadata {
    /// The convention that the metadata and the file name in `path` indicate, for
    /// [`Input::hints`](crate::settings::Input::hints).
    pub fn hints(&self, path: &Path) -> EncodingHints {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        EncodingHints {
            metadata_swizzle: self.swizzle,
            prefers_rrrg: self.prefers_rrrg,
            metadata_green: self.green,
            file_name_green: green_from_name(&stem),
            file_name_content: NamedContent::from_stem(&stem),
            orientation: self.orientation,
        }
    }
}
