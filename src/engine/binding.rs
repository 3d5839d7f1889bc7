//! [`Binding`]: the textures of a job.

use crate::settings::{Length, Map, Resolved};
use crate::types::TextureError;

/// The textures of a [`Job`](super::Job), and the range of settings to prepare it for.
#[derive(Debug, Clone)]
pub struct Binding {
    pub(super) source: wgpu::Texture,
    pub(super) targets: Vec<(Map, wgpu::Texture)>,
    pub(super) largest_blur: Option<Length>,
    pub(super) resolved: Option<Resolved>,
}

impl Binding {
    /// Mip level 0 of `source` is the input. It needs `TEXTURE_BINDING` usage, and one, two or four channels of
    /// 8 bits, 16 bits or floats. An sRGB texture is read as the codes that it stores.
    pub fn new(source: &wgpu::Texture) -> Self {
        Self { source: source.clone(), targets: Vec::new(), largest_blur: None, resolved: None }
    }

    /// Sets the texture that receives `map`, whenever the settings include that map.
    ///
    /// It must have the map's size, and its format or one with more channels: see
    /// [`Pipelines::target_descriptor`](super::Pipelines::target_descriptor). It needs `COPY_DST` usage, or if it is
    /// `Rgba8Unorm`, `Rgba8Uint` or `Rgba16Uint`, `STORAGE_BINDING`, which saves a pass and a copy.
    #[must_use]
    pub fn target(mut self, map: Map, texture: &wgpu::Texture) -> Self {
        self.targets.retain(|(other, _)| *other != map);
        self.targets.push((map, texture.clone()));
        self
    }

    /// Prepares the job for every blur up to `sigma`, so that no slider creates a resource. This covers the height
    /// blur, the bevel blur, and the radii of the cavity and roughness maps.
    #[must_use]
    pub fn largest_blur(self, sigma: impl Into<Length>) -> Self {
        Self { largest_blur: Some(sigma.into()), ..self }
    }

    /// Supplies the analysis of the source's pixels from [`Generator::resolve`](crate::generator::Generator::resolve),
    /// so that the output equals the CLI's. Without it, each automatic field of [`Settings`](crate::settings::Settings)
    /// takes its documented fallback.
    #[must_use]
    pub fn resolved(self, resolved: &Resolved) -> Self {
        Self { resolved: Some(*resolved), ..self }
    }

    /// Fails if a target is also the source or another target.
    pub(super) fn validate_distinct_textures(&self) -> Result<(), TextureError> {
        for (index, (map, texture)) in self.targets.iter().enumerate() {
            if *texture == self.source || self.targets[index + 1..].iter().any(|(_, other)| other == texture) {
                return Err(TextureError::DuplicateTarget { map: map.name() });
            }
        }
        Ok(())
    }
}
