//! Generates the maps of a loaded input. Jobs on files and jobs in memory share this step.

use super::diagnostic::diagnose_resampling;
use super::{GenerationReport, Job, LayeredSource, TaskError};
use crate::generator::{Generator, Maps};
use crate::io::{Georeference, WriteOptions};
use crate::settings::{Map, OutputSize};
use crate::types::{ImageView, LayerShape, LayeredTexture, Texture};

/// The maps of one input, in the formats in which its output files store them.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct GeneratedMaps {
    /// The arrangement of each map's layers.
    pub shape: LayerShape,
    /// Every map at the first size, then every map at the next.
    pub maps: Vec<GeneratedMap>,
    /// The details of the generation.
    pub report: GenerationReport,
}

/// One map at one size.
#[derive(Debug, Clone, PartialEq)]
pub struct GeneratedMap {
    /// The map.
    pub map: Map,
    /// The requested size. `None`: the input's.
    pub size: Option<OutputSize>,
    /// One texture, unless the input is a texture array or a cube map.
    pub layers: Vec<Texture>,
    pub(super) write_options: WriteOptions,
}

impl GeneratedMaps {
    /// The first layer of `map` at the first size, if it was generated.
    pub fn get(&self, map: Map) -> Option<&Texture> {
        self.maps.iter().find(|generated| generated.map == map)?.layers.first()
    }
}

impl GeneratedMap {
    pub(super) fn to_layered_texture(&self, shape: LayerShape) -> LayeredTexture<'_> {
        LayeredTexture { shape, layers: self.layers.iter().collect() }
    }
}

impl Job {
    /// Generates the maps of each layer's settings at each of `sizes`.
    pub(super) fn generate_maps(
        &self,
        generator: &Generator,
        mut input: LayeredSource<ImageView>,
        sizes: &[Option<OutputSize>],
    ) -> Result<GeneratedMaps, TaskError> {
        let shape = input.shape;
        self.container.validate_layer_shape(shape).map_err(|error| input.layers[0].wrap_error(error))?;
        let range_diagnostic = input.share_cube_map_range(generator)?;
        let layers = input.generate_sizes(generator, sizes)?;
        let reports = input.layers.iter().zip(&layers).map(|(source, results)| {
            let mut report = GenerationReport::new(source, &results[0]);
            let other_sizes = sizes.iter().zip(results).skip(1);
            report.diagnostics.extend(other_sizes.filter_map(|(&size, maps)| diagnose_resampling(source, size, maps)));
            report
        });
        let mut report = reports.reduce(GenerationReport::merge_layer).expect("an input has a layer");
        report.diagnostics.extend(range_diagnostic);
        if let Some(preset) = self.export.preset {
            let mut textures = layers[0].iter().flat_map(|maps| &maps.textures);
            let result =
                textures.try_for_each(|(_, texture)| preset.validate_layers(self.container, texture.format, shape));
            result.map_err(|error| input.layers[0].wrap_error(error))?;
        }
        let maps = self.group_by_map(layers, sizes, |maps, map| input.layers[0].derive_output_georeference(maps, map));
        Ok(GeneratedMaps { shape, maps, report })
    }

    /// Regroups `layers`, each of which has one result per size. `get_georeference` receives those of the first layer.
    pub(super) fn group_by_map(
        &self,
        layers: Vec<Vec<Maps>>,
        sizes: &[Option<OutputSize>],
        get_georeference: impl Fn(&Maps, Map) -> Option<Georeference>,
    ) -> Vec<GeneratedMap> {
        let mut generated_maps = Vec::new();
        for (maps, &size) in layers[0].iter().zip(sizes) {
            generated_maps.extend(maps.textures.iter().map(|&(map, _)| {
                let write_options = self.create_write_options(maps, map, get_georeference(maps, map));
                GeneratedMap { map, size, layers: Vec::new(), write_options }
            }));
        }
        for results in layers {
            let textures = results.into_iter().flat_map(|maps| maps.textures);
            generated_maps.iter_mut().zip(textures).for_each(|(map, (_, texture))| map.layers.push(texture));
        }
        generated_maps
    }

    pub(super) fn create_write_options(
        &self,
        maps: &Maps,
        map: Map,
        georeference: Option<Georeference>,
    ) -> WriteOptions {
        let is_normal = map == Map::Normal;
        WriteOptions {
            container: self.container,
            quality: self.settings.storage.quality,
            zstd: self.export.zstd,
            green: is_normal.then_some(self.settings.green),
            swizzle: is_normal.then_some(maps.resolved.swizzle),
            replace: false,
            georeference: georeference.zip(maps.get(map)).map(|(source, texture)| source.resize(texture.size())),
        }
    }
}
