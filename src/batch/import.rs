//! Loads an input file, and applies its metadata to the settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{MemoryInput, TaskError};
use crate::generator::{Generator, Inspection};
use crate::io::{self, Decoded, Metadata, ReadOptions};
use crate::settings::{Alpha, Blend, Channel, Input, Kind, Resolved, Settings};
use crate::types::{Edge, Error, Image, ImageView, Result};

/// The parameters for loading an input file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Import {
    /// The decoder options.
    pub read: ReadOptions,
    /// Whether the ground scale of a georeferenced elevation grid replaces [`Settings::strength`]. On by default.
    pub use_true_scale: bool,
}

impl Default for Import {
    fn default() -> Self {
        Self { read: ReadOptions::default(), use_true_scale: true }
    }
}

/// A decoded input, with the settings that generate its maps.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Source<I = Image> {
    /// The input's path.
    pub path: PathBuf,
    /// The decoded samples.
    pub image: I,
    /// The file's metadata.
    pub metadata: Metadata,
    /// The settings, with the metadata applied.
    pub settings: Settings,
}

/// A source that borrows its samples.
pub(super) type SourceView<'a> = Source<ImageView<'a>>;

impl Import {
    /// Decodes a file, and applies its metadata to `settings`: a terrain's ground scale and edges, the nodata value, and
    /// a normal map's swizzle and green.
    pub fn load(&self, path: impl AsRef<Path>, settings: &Settings) -> Result<Source, TaskError> {
        self.create_source(&path, io::read(&path, &self.get_read_options(settings))?, settings)
    }

    /// As [`Self::load`], for an image that is already decoded. The file at `path` is not read.
    #[doc(hidden)]
    pub fn create_source(
        &self,
        path: impl AsRef<Path>,
        decoded: Decoded,
        settings: &Settings,
    ) -> Result<Source, TaskError> {
        let (path, Decoded { image, metadata }) = (path.as_ref().to_owned(), decoded);
        let mut source = Source { path, image, metadata, settings: settings.clone() };
        // An explicit nodata value adds to the holes that the file declares.
        if let Some((declared, explicit)) = source.metadata.no_data.zip(settings.no_data) {
            source.image.replace_grey_code(declared, explicit);
        }
        self.validate_ground_scale(&source).map_err(|error| source.wrap_error(error))?;
        self.convert_fine_terrain_to_float(&mut source).map_err(|error| source.wrap_error(error))?;
        source.settings = self.apply_metadata(&source.settings, &source.image, &source.metadata);
        source.settings.input.hints = source.metadata.hints(&source.path);
        Ok(source)
    }

    /// As [`Self::create_source`], for an image without metadata, to which only the hints of its name apply.
    pub(super) fn borrow_image<'a>(
        &self,
        path: &Path,
        image: ImageView<'a>,
        settings: &Settings,
    ) -> Result<SourceView<'a>, TaskError> {
        self.read.validate_size(image.size().width, image.size().height).map_err(|kind| kind.with_path(path))?;
        let mut source =
            Source { path: path.to_owned(), image, metadata: Metadata::default(), settings: settings.clone() };
        source.settings.input.hints = source.metadata.hints(path);
        Ok(source)
    }

    /// Loads a texture that a setting refers to, such as a roughness base or an albedo, without unpremultiplying it.
    pub fn load_texture(&self, path: impl AsRef<Path>) -> Result<Arc<Image>, TaskError> {
        self.decode_texture(MemoryInput::from_path(path.as_ref()))
    }

    /// As [`Self::load_texture`], for any input.
    pub fn decode_texture(&self, file: MemoryInput) -> Result<Arc<Image>, TaskError> {
        Ok(Arc::new(file.decode(&ReadOptions { unpremultiply: false, ..self.get_linked_read_options() })?.image))
    }

    /// Loads a detail map.
    pub fn load_blend(&self, path: impl AsRef<Path>, input: Input) -> Result<Blend, TaskError> {
        self.decode_blend(MemoryInput::from_path(path.as_ref()), input)
    }

    /// As [`Self::load_blend`], for any input.
    pub fn decode_blend(&self, file: MemoryInput, input: Input) -> Result<Blend, TaskError> {
        let path = &file.name().to_owned();
        let Decoded { image, metadata } = file.decode(&self.get_linked_read_options())?;
        let blend = Blend::new(image, Input { hints: metadata.hints(path), ..input });
        let blend = blend.map_err(|error| TaskError::Job { input: path.to_owned(), error })?;
        Ok(Blend { path: Some(path.to_owned()), ..blend })
    }

    /// The decoder options for a file that a setting refers to. The size and byte order of raw inputs do not apply.
    #[doc(hidden)]
    pub fn get_linked_read_options(&self) -> ReadOptions {
        ReadOptions { band: None, raw_size: None, raw_type: None, raw_big_endian: false, ..self.read }
    }

    /// The decoder options for an input. Under [`Alpha::Ignore`], colours are not unpremultiplied. The channel
    /// selects the band of a multi-band GeoTIFF.
    #[doc(hidden)]
    pub fn get_read_options(&self, settings: &Settings) -> ReadOptions {
        let band = match settings.channel {
            _ if settings.input.kind == Some(Kind::Normal) => None,
            Channel::Luma => self.read.band,
            Channel::Red => Some(0),
            Channel::Green => Some(1),
            Channel::Blue => Some(2),
            _ => None,
        };
        let unpremultiply = self.read.unpremultiply && settings.alpha != Some(Alpha::Ignore);
        ReadOptions { unpremultiply, band, ..self.read }
    }

    /// Returns `settings` with the file's georeference, nodata value and datum applied.
    #[doc(hidden)]
    pub fn apply_metadata(&self, settings: &Settings, image: &Image, metadata: &Metadata) -> Settings {
        let no_data = settings.no_data.map(|value| (f64::from(value) - metadata.datum) as f32);
        let declared_alpha =
            metadata.is_alpha_mask.then_some(Alpha::Mask).or(metadata.is_alpha_data.then_some(Alpha::Ignore));
        Settings {
            alpha: settings.alpha.or(declared_alpha),
            no_data: no_data.or(metadata.no_data),
            range: settings.range.map(|range| range.map(|bound| bound - metadata.datum)),
            datum: metadata.datum,
            ..self.apply_georeference(settings.clone(), image.layout(), metadata)
        }
    }
}

impl Source {
    /// As [`Generator::inspect`], with the range in the file's units, and the edges that a georeference implies.
    pub fn inspect(&self, generator: &Generator) -> Result<Inspection, TaskError> {
        self.view().inspect_image(generator)
    }

    pub(super) fn view(&self) -> SourceView<'_> {
        let Self { path, image, metadata, settings } = self;
        Source { path: path.clone(), image: image.view(), metadata: metadata.clone(), settings: settings.clone() }
    }
}

impl SourceView<'_> {
    /// See [`Source::inspect`].
    pub(super) fn inspect_image(&self, generator: &Generator) -> Result<Inspection, TaskError> {
        let inspection = generator.inspect(self.image, &self.settings).map_err(|error| self.wrap_error(error))?;
        let tiles =
            [0, 1].map(|axis| self.settings.edge[axis].map_or(inspection.tiles[axis], |edge| edge == Edge::Wrap));
        Ok(Inspection { range: self.add_datum(inspection.range), tiles, ..inspection })
    }
}

impl<I> Source<I> {
    /// The range of the shaped heights if there are any, else that of a float or signed input, in the file's units.
    pub(super) fn compute_height_range(&self, resolved: &Resolved) -> Option<[f64; 2]> {
        resolved.compute_shaped_range(&self.settings).or(self.add_datum(resolved.range))
    }

    pub(super) fn add_datum(&self, range: Option<[f64; 2]>) -> Option<[f64; 2]> {
        range.map(|range| range.map(|bound| bound + self.metadata.datum))
    }

    /// Attaches the input's path to an error.
    pub fn wrap_error(&self, error: Error) -> TaskError {
        TaskError::Job { input: self.path.clone(), error }
    }
}
