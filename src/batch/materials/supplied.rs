//! The files of a material that supply a greyscale map.

use std::path::PathBuf;
use std::sync::Arc;

use crate::batch::{Import, TaskError};
use crate::settings::{Metallic, RoughnessBase, Settings, Style};
use crate::types::{Image, Result, Samples};

/// A greyscale map that a file can supply. A packed file has occlusion in red, roughness in green and metallic in blue.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum SuppliedMap {
    /// See [`Settings::occlusion_texture`].
    Occlusion,
    /// The base roughness.
    Roughness,
    /// 1 − the base roughness.
    Smoothness,
    /// See [`Settings::metallic`].
    Metallic,
}

/// A file whose maps replace the computed or constant ones.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SuppliedTexture {
    /// The file's path.
    pub path: PathBuf,
    /// The maps to read from it.
    pub maps: Vec<SuppliedMap>,
}

impl SuppliedTexture {
    pub(in crate::batch) fn load_into(&self, settings: &mut Settings, import: &Import) -> Result<(), TaskError> {
        let image = import.load_texture(&self.path)?;
        for map in &self.maps {
            match map {
                SuppliedMap::Occlusion => settings.occlusion_texture = Some(Arc::clone(&image)),
                SuppliedMap::Metallic => settings.metallic = Metallic::Texture(Arc::clone(&image)),
                SuppliedMap::Roughness => set_roughness(settings, Arc::clone(&image)),
                SuppliedMap::Smoothness => {
                    let inverted =
                        invert_image(&image).map_err(|error| TaskError::Job { input: self.path.clone(), error });
                    set_roughness(settings, inverted?.into());
                }
            }
        }
        Ok(())
    }
}

/// Unless the radius was changed, the first level keeps the artist's values, and only mipmaps gain roughness.
fn set_roughness(settings: &mut Settings, base: Arc<Image>) {
    settings.roughness.base = RoughnessBase::Texture(base);
    if settings.roughness.radius == settings.style.map(Style::to_settings).unwrap_or_default().roughness.radius {
        settings.roughness.radius = 0.0.into();
    }
}

fn invert_image(image: &Image) -> Result<Image> {
    let mut samples = image.clone().into_samples();
    match &mut samples {
        Samples::U8(codes) => codes.iter_mut().for_each(|code| *code = !*code),
        Samples::U16(codes) => codes.iter_mut().for_each(|code| *code = !*code),
        Samples::I16(codes) => codes.iter_mut().for_each(|code| *code = !*code),
        Samples::F32(values) => values.iter_mut().for_each(|value| *value = 1.0 - *value),
    }
    Image::new(image.size(), image.layout().channels, samples)
}
