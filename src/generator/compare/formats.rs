//! The compression error of each block format on one normal map.

use super::sheet::ContactSheet;
use super::{Comparison, Normals};
use crate::generator::Generator;
use crate::io::decode_blocks;
use crate::settings::{Compression, Faults, Identity, Input, Kind, Lighting, Map, Settings, Storage};
use crate::types::BlockFormat::{self, Astc4x4, Bc1, Bc2, Bc3, Bc5, Bc7, EacRg11, Uastc};
use crate::types::{Green, Image, ImageView, Result, Swizzle, Texture};

const FORMATS: [(&str, BlockFormat, Swizzle); 14] = [
    ("bc1", Bc1, Swizzle::XYZ),
    ("bc2", Bc2, Swizzle::XYZ),
    ("bc3-gggr", Bc3, Swizzle::GGGR),
    ("bc3-xgxr", Bc3, Swizzle::XGXR),
    ("bc3-ogxr", Bc3, Swizzle::OGXR),
    ("bc3-xgbr", Bc3, Swizzle::XGBR),
    ("bc3-dxt5nm", Bc3, Swizzle::DXT5NM),
    ("bc5", Bc5, Swizzle::XY),
    ("bc7", Bc7, Swizzle::XYZ),
    ("eac", EacRg11, Swizzle::XY),
    ("astc", Astc4x4, Swizzle::XYZ),
    ("astc-rrrg", Astc4x4, Swizzle::RRRG),
    ("uastc", Uastc, Swizzle::XYZ),
    ("uastc-rrrg", Uastc, Swizzle::RRRG),
];

/// One block format and swizzle, and its compression error.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct FormatCost {
    /// The name in reports, such as `bc3-dxt5nm`.
    pub name: &'static str,
    /// The block format.
    pub format: BlockFormat,
    /// The channel layout.
    pub swizzle: Swizzle,
    /// The error of the decompressed normals against the original ones.
    pub error: Comparison,
}

/// The compression error of every block format on one normal map.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct FormatCosts {
    /// The classification of the source image.
    pub identity: Identity,
    /// BC1, BC2, each layout of BC3, BC5, BC7, EAC, and the two layouts of ASTC and of UASTC.
    pub costs: Vec<FormatCost>,
    /// An 8-bit RGB contact sheet of the original and each format, lit, in the region with the largest BC1 error.
    pub sheet: Option<Texture>,
}

impl Generator {
    /// Compresses the normals of `image` to each format, at `settings.storage.quality`, and measures the error.
    /// With `draws_sheet`, it also renders them under `settings.lighting`.
    pub fn compare_formats<'a>(
        &self,
        image: impl Into<ImageView<'a>>,
        settings: &Settings,
        draws_sheet: bool,
    ) -> Result<FormatCosts> {
        let image = image.into();
        let original = self.normals(image, settings)?;
        let (mut costs, mut sheet) = (Vec::new(), None);
        for (name, format, swizzle) in FORMATS {
            let decoded = self.compress_and_decode(image, settings, format, swizzle)?;
            let normals = self.normals(&decoded, &create_input_settings(swizzle))?;
            let error = original.compare(&normals)?;
            costs.push(FormatCost { name, format, swizzle, error });
            if draws_sheet && sheet.is_none() {
                sheet
                    .insert(ContactSheet::new(&original, &normals, 1 + FORMATS.len() as u32)?)
                    .add_panel("original", self.render_preview(&original, settings)?.view()?)?;
            }
            if let Some(sheet) = &mut sheet {
                sheet.add_panel(
                    &format!("{name} {:.2}°", error.mean_degrees),
                    self.render_preview(&normals, settings)?.view()?,
                )?;
            }
        }
        Ok(FormatCosts { identity: original.identity, costs, sheet: sheet.map(ContactSheet::into_texture) })
    }

    fn compress_and_decode(
        &self,
        image: ImageView,
        settings: &Settings,
        format: BlockFormat,
        swizzle: Swizzle,
    ) -> Result<Image> {
        let (compression, quality) = (Compression::Blocks(format), settings.storage.quality);
        let storage = Storage { compression, quality, keep_size: true, ..Storage::default() };
        decode_blocks(&self.generate_single_map(image, Map::Normal, swizzle, storage, settings)?.0)
    }

    fn render_preview(&self, normals: &Normals, settings: &Settings) -> Result<Texture> {
        // The sheet is opaque RGB, and an albedo would hide the errors.
        let lighting = Lighting { albedo: None, ..settings.lighting };
        let settings = Settings { lighting, ..create_input_settings(Swizzle::XYZ) };
        Ok(self
            .generate_single_map(normals.texture.view()?, Map::Preview, Swizzle::XYZ, Storage::default(), &settings)?
            .0)
    }
}

/// Returns settings that fully specify a generated normal map as the input, so that nothing is detected.
fn create_input_settings(swizzle: Swizzle) -> Settings {
    let input = Input {
        swizzle: Some(swizzle),
        green: Some(Green::Up),
        faults: Some(Faults::default()),
        ..Kind::Normal.into()
    };
    Settings { input, ..Settings::default() }
}
