//! Loads the layers of a texture array or a cube map, and makes their interpretation and their formats consistent.

use std::path::Path;

use super::{Diagnostic, Import, MemoryInput, Source, SourceView, TaskError};
use crate::generator::{Generator, Inspection, Maps};
use crate::io::DecodedLayers;
use crate::settings::{GreenSource, Input, Map, OutputSize, Settings, Storage};
use crate::types::{Depth, Edge, Green, Image, ImageView, LayerShape, Swizzle};

/// A decoded input that may be a texture array or a cube map.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct LayeredSource<I = Image> {
    /// The arrangement of the layers.
    pub shape: LayerShape,
    /// Each layer, with the settings that generate its maps.
    pub layers: Vec<Source<I>>,
}

impl<I> From<Source<I>> for LayeredSource<I> {
    fn from(source: Source<I>) -> Self {
        Self { shape: LayerShape::default(), layers: vec![source] }
    }
}

impl Import {
    /// As [`Self::load`], but also accepts a texture array or a cube map.
    ///
    /// A layer whose texels do not show their green or swizzle takes those on which the other layers agree. The faces
    /// of a cube map have clamped edges by default.
    pub fn load_layers(&self, path: impl AsRef<Path>, settings: &Settings) -> Result<LayeredSource, TaskError> {
        self.load_input(MemoryInput::from_path(path.as_ref()), settings)
    }

    /// As [`Self::load_layers`], for any input. A borrowed image is copied.
    pub fn load_input(&self, input: MemoryInput, settings: &Settings) -> Result<LayeredSource, TaskError> {
        let path = input.name().to_owned();
        let DecodedLayers { shape, layers } = input.decode_layers(&self.get_read_options(settings))?;
        let mut layers: Vec<_> =
            layers.into_iter().map(|layer| self.create_source(&path, layer, settings)).collect::<Result<_, _>>()?;
        if layers.len() > 1 {
            share_encoding(&mut layers);
        }
        if shape.is_cube_map {
            let edges = layers.iter_mut().flat_map(|face| &mut face.settings.edge);
            edges.for_each(|edge| *edge = edge.or(Some(Edge::Clamp)));
        }
        Ok(LayeredSource { shape, layers })
    }

    /// Loads `input` and passes it to `process`, on the generator's thread pool. A borrowed image is not copied.
    pub(super) fn process_input<T: Send>(
        &self,
        generator: &Generator,
        input: MemoryInput,
        settings: &Settings,
        process: impl FnOnce(LayeredSource<ImageView>) -> Result<T, TaskError> + Send,
    ) -> Result<T, TaskError> {
        generator.run_on_pool(|| match input.as_image() {
            Some(image) => process(self.borrow_image(input.name(), image, settings)?.into()),
            None => process(self.load_input(input, settings)?.view()),
        })
    }

    /// Identifies each layer of `input`, as the program's `inspect` does.
    pub fn inspect(
        &self,
        generator: &Generator,
        input: MemoryInput,
    ) -> Result<(LayerShape, Vec<Inspection>), TaskError> {
        Self { use_true_scale: false, ..*self }.process_input(generator, input, &Settings::default(), |input| {
            let layers = input.layers.iter().map(|layer| layer.inspect_image(generator));
            Ok((input.shape, layers.collect::<Result<_, _>>()?))
        })
    }
}

impl LayeredSource {
    pub(super) fn view(&self) -> LayeredSource<ImageView<'_>> {
        LayeredSource { shape: self.shape, layers: self.layers.iter().map(Source::view).collect() }
    }
}

impl LayeredSource<ImageView<'_>> {
    /// Generates the maps of each layer at each of `sizes`.
    ///
    /// A map's default depth depends on whether its layer is a normal map. If the layers differ in that, as they do
    /// when one is blank, every layer of that map gets 16 bits.
    pub(super) fn generate_sizes(
        &self,
        generator: &Generator,
        sizes: &[Option<OutputSize>],
    ) -> Result<Vec<Vec<Maps>>, TaskError> {
        let generate_layer = |source: &SourceView, settings: &Settings| {
            generator.generate_sizes(source.image, settings, sizes).map_err(|error| source.wrap_error(error))
        };
        let mut layers: Vec<_> =
            self.layers.iter().map(|source| generate_layer(source, &source.settings)).collect::<Result<_, _>>()?;
        for index in 0..layers[0][0].textures.len() {
            let (map, format) = (layers[0][0].textures[index].0, layers[0][0].textures[index].1.format);
            if layers.iter().all(|results| results[0].textures[index].1.format == format) {
                continue;
            }
            for (source, results) in self.layers.iter().zip(&mut layers) {
                let storage = Storage { depth: Some(Depth::Sixteen), floats: false, ..source.settings.storage };
                let settings = Settings { maps: vec![map], storage, ..source.settings.clone() };
                for (maps, mut replacement) in results.iter_mut().zip(generate_layer(source, &settings)?) {
                    maps.textures[index] = replacement.textures.remove(0);
                }
            }
        }
        Ok(layers)
    }

    /// Gives the faces of a float or signed cube map one height range, because they are one surface. Returns the
    /// diagnostic that reports it, if a height map depends on it.
    pub(super) fn share_cube_map_range(&mut self, generator: &Generator) -> Result<Option<Diagnostic>, TaskError> {
        let Source { settings, image, .. } = &self.layers[0];
        if !self.shape.is_cube_map || settings.range.is_some() || image.layout().sample.max_code().is_some() {
            return Ok(None);
        }
        let has_height_map = settings.maps.contains(&Map::Height);
        let mut ranges = Vec::new();
        for face in &self.layers {
            ranges.extend(generator.resolve(face.image, &face.settings).map_err(|error| face.wrap_error(error))?.range);
        }
        let range = ranges.into_iter().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).filter(|[low, high]| low < high);
        self.layers.iter_mut().for_each(|face| face.settings.range = range);
        Ok(range.filter(|_| has_height_map).map(Diagnostic::HeightRange))
    }
}

fn share_encoding(layers: &mut [Source]) {
    let detected: Vec<_> = layers.iter().map(detect_encoding).collect();
    let swizzle = find_common_value(detected.iter().flatten().map(|&(swizzle, _)| swizzle));
    let green = find_common_value(detected.iter().flatten().map(|&(_, green)| green));
    for (layer, _) in layers.iter_mut().zip(detected).filter(|(_, detected)| detected.is_none()) {
        let Input { hints, unknown_green, .. } = &mut layer.settings.input;
        hints.metadata_swizzle = swizzle.or(hints.metadata_swizzle);
        if green.is_some() {
            // Texels outrank the metadata and the name.
            (hints.metadata_green, hints.file_name_green, *unknown_green) = (None, None, green);
        }
    }
}

/// The swizzle and the green of a normal map whose texels show both.
fn detect_encoding(layer: &Source) -> Option<(Swizzle, Green)> {
    let input = Input { green: None, ..layer.settings.input };
    let identity = input.classify_image(layer.image.view(), layer.settings.flip_x).ok()?;
    let green = identity.known_green().filter(|_| identity.green_source == Some(GreenSource::Pixels))?;
    Some((identity.encoding()?.swizzle, green))
}

/// The value of every element, if there is one and all are equal.
fn find_common_value<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    values.next().filter(|first| values.all(|value| value == *first))
}
