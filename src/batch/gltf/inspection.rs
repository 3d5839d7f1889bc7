//! Identifies the textures of a model.

use std::path::PathBuf;

use super::error::ModelError;
use super::json::get_elements;
use super::materials::{list_slots, list_sources};
use super::model::Model;
use super::texture::expect_normals;
use crate::batch::{Import, for_each_file};
use crate::generator::{Generator, Inspection};
use crate::settings::Settings;

/// The properties of one texture of a model.
#[derive(Debug)]
#[non_exhaustive]
pub struct TextureInspection {
    /// The index of the texture.
    pub texture: usize,
    /// The index of its image. Of several encodings, it is the one with the most texels.
    pub image: usize,
    /// The image, as in `/images/1 (wall_normal.png)`.
    pub label: String,
    /// The JSON pointers of the material properties that use the texture, such as `/materials/0/normalTexture`.
    pub slots: Vec<String>,
    /// The properties of the image, or why it cannot be read.
    pub result: Result<Inspection, ModelError>,
}

impl Model {
    /// Inspects each texture that has an image, on rayon's current thread pool. `is_included` receives the path of an
    /// image that is a file, and may exclude it.
    pub fn inspect_textures(
        &self,
        generator: &Generator,
        import: &Import,
        is_included: impl Fn(PathBuf) -> bool,
    ) -> Vec<TextureInspection> {
        let all_slots = list_slots(&self.document);
        let inspect_texture = |texture: usize, image: usize| {
            let slots = all_slots.iter().filter(|slot| slot.get_texture_index(&self.document) == Some(texture));
            let result = self.load_source(image, &import.read, &Settings::default()).and_then(|mut source| {
                if slots.clone().any(|slot| slot.is_normal()) {
                    expect_normals(&mut source.settings.input);
                }
                generator
                    .inspect(&source.image, &source.settings)
                    .map_err(|cause| self.wrap_texture_error(image, cause))
            });
            TextureInspection {
                texture,
                image,
                label: self.format_label(&format!("/images/{image}")),
                slots: slots.map(|slot| slot.pointer.clone()).collect(),
                result: result.map_err(|kind| kind.with_path(&self.path)),
            }
        };
        let sources = get_elements(&self.document["textures"]).iter().map(list_sources).enumerate();
        let images = sources
            .filter(|(_, sources)| !sources.is_empty())
            .map(|(texture, sources)| (texture, self.select_image(&sources, &import.read)))
            .filter(|(_, (image, _))| {
                let path = self.find_relative_path(&format!("/images/{image}"));
                path.is_none_or(|path| is_included(self.resolver.directory.join(path)))
            });
        let mut inspections = Vec::new();
        for_each_file(
            images,
            |(_, (_, size))| size.area(),
            |(texture, (image, _))| inspect_texture(texture, image),
            |inspection| inspections.push(inspection),
        );
        inspections
    }
}
