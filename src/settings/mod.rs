//! The parameters of a job, and the results of analyzing its input.

mod analysis_key;
mod blend;
mod cell_edges;
mod cell_grid;
mod color;
pub mod config;
mod content_name;
mod export;
mod file_name;
mod height;
mod height_layer;
mod height_source;
mod identity;
mod input;
mod length;
mod map;
mod map_format;
mod material;
mod options;
mod output_size;
mod packed_channel;
mod packing;
mod preset;
mod resolved;
mod scene;
mod shape;
mod shaping;
mod storage;
mod style;
mod terrain;
mod validation;

use std::sync::Arc;

pub use analysis_key::AnalysisKey;
pub use blend::Blend;
pub use cell_edges::CellEdges;
pub(crate) use cell_grid::CellGrid;
pub use color::ColorRange;
pub use content_name::NamedContent;
#[cfg(feature = "io")]
pub(crate) use content_name::is_listed;
pub use export::Export;
#[cfg(feature = "io")]
pub(crate) use file_name::{find_word_ranges, split_words};
pub use file_name::{green_from_name, replace_green_token};
pub use height::{Alpha, Channel, Kernel};
pub use height_layer::HeightLayer;
pub(crate) use height_source::HeightSource;
pub use identity::{Content, Encoding, Faults, GreenSource, Identity};
pub use input::{EncodingHints, Input, Kind};
pub use length::{Length, Strength};
pub use map::Map;
pub(crate) use map_format::MapRequest;
pub(crate) use material::Relief;
pub use material::{Cavity, Curvature, Metallic, Occlusion, Roughness, RoughnessBase};
pub use options::{Backend, Options};
pub use output_size::OutputSize;
pub use packed_channel::{ChannelSource, PackedChannel};
pub(crate) use packing::Packing;
pub use preset::Preset;
pub(crate) use preset::StoredMap;
pub use resolved::Resolved;
pub(crate) use resolved::get_normalized_extent;
pub use scene::{Albedo, Animation, Lighting};
pub use shape::Shape;
pub use shaping::{Detail, Levels, Shaping, Step};
pub use storage::{Compression, Storage};
pub use style::Style;
pub(crate) use terrain::ShapeGrid;
pub use terrain::{Terrain, TexelShape, TileOrigin};
#[cfg(feature = "io")]
pub(crate) use validation::validate_range;

use crate::types::{Depth, Edge, Green, Image, Result, Size, Swizzle};

/// How much of the normal map is measured for [`Maps::tilt`](crate::generator::Maps::tilt).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Statistics {
    /// No texel.
    #[default]
    Off,
    /// A sample of evenly spaced rows, at negligible cost.
    Sampled,
    /// Every texel.
    Full,
}

/// All parameters that determine the bytes of a job's maps.
///
/// A field that is `None` is resolved by analyzing the image. A job on GPU textures cannot analyze its input, so each
/// such field documents the value that is assumed there.
///
/// ```
/// use normalsmith::{Green, Settings};
///
/// let settings = Settings { strength: 12.0.into(), blur: 1.5.into(), green: Green::Down, ..Settings::default() };
/// assert!(settings.check().is_ok());
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    /// The maps to generate. Default: the normal map.
    pub maps: Vec<Map>,
    /// The kind of the input, and the encoding of a normal map. Default: detected.
    pub input: Input,
    /// How the surface of a picture is derived. Default: from its luma.
    pub shape: Shape,
    /// The channel that stores the height.
    pub channel: Channel,
    /// Inverts the height, so that dark is high.
    pub invert: bool,
    /// The meaning of alpha. `None`: a mask if it outlines a shape, or in a normal map if it hides texels that hold no
    /// vector. Without analysis it is ignored.
    pub alpha: Option<Alpha>,
    /// The nodata value: the stored sample that marks a hole, such as −32768. NaN and magnitudes over 1e30 always do.
    /// Analysis adds −9999, −32767, −32768 and −99999 if they are far below the other heights, unless this is NaN.
    pub no_data: Option<f32>,
    /// The color that marks a hole in a picture with unsigned samples. It also makes the output's alpha 0.
    pub color_key: Option<ColorRange>,
    /// The range of float or signed heights that an integer height channel spans. `None`: minimum to maximum.
    /// A float GPU texture requires it: its heights are clamped to the range and quantized to 24 bits.
    pub range: Option<[f64; 2]>,
    /// The offset that the decoder subtracted from the samples to preserve their precision. It is added to a float
    /// height map. Default: 0.
    pub datum: f64,
    /// The standard deviation of a Gaussian blur of the height, up to [`Self::MAX_BLUR`]. Default: 0.
    pub blur: Length,
    /// De-terracing, the detail equalizer, a bevel and a detail map. Default: none.
    pub shaping: Shaping,
    /// The style whose [`Style::to_settings`] these settings start from. Lengths that still have its values are fitted
    /// to the image's features, or without analysis to its width. Default: `None`.
    pub style: Option<Style>,
    /// The gradient kernel.
    pub kernel: Kernel,
    /// The height scale of the surface. Default: 6 pixels.
    pub strength: Strength,
    /// Marks the input as an elevation grid, whose texels may vary in size. Default: `None`.
    pub terrain: Option<Terrain>,
    /// The addressing mode along x and along y. `None`: [`Edge::Wrap`] if the image tiles along that axis, else
    /// [`Edge::Extend`], which is also assumed without analysis.
    pub edge: [Option<Edge>; 2],
    /// Multiplies the slopes of a normal map, or the strength of a height map, by up to [`Self::MAX_SCALE`]. Default: 1.
    pub scale: f64,
    /// Normalizes a converted map's normals where its codes would otherwise be copied unchanged.
    pub renormalize: bool,
    /// The y-axis convention of the output: up (OpenGL) or down (DirectX).
    pub green: Green,
    /// Negates x in the output. An input normal map's green is then not detected from its pixels, which cannot tell a
    /// negated x from a negated y.
    pub flip_x: bool,
    /// The channel layout of the normal map. `None`: `xyz`, or `xyza` if the input has transparency and the storage
    /// is a plain image.
    pub swizzle: Option<Swizzle>,
    /// The parameters of the cavity map.
    pub cavity: Cavity,
    /// The parameters of the curvature map.
    pub curvature: Curvature,
    /// The values of the metallic map.
    pub metallic: Metallic,
    /// A texture that replaces the computed ambient occlusion: a greyscale one, or the red channel of a packed one, as
    /// in glTF. It is stretched over the input. Default: none.
    pub occlusion_texture: Option<Arc<Image>>,
    /// The two to four channels of [`Map::Packed`], red first. Default: none.
    pub pack: Vec<PackedChannel>,
    /// The parameters of the roughness map.
    pub roughness: Roughness,
    /// The parameters of the ambient occlusion map.
    pub occlusion: Occlusion,
    /// Animates the normals. Default: `None`.
    pub animation: Option<Animation>,
    /// The preview's light and material.
    pub lighting: Lighting,
    /// Bit depth, mipmaps and compression.
    pub storage: Storage,
    /// The cell size of an atlas, in pixels. Each cell is processed as a separate image.
    pub cells: Option<Size>,
    /// The pixels between the top and left borders of an atlas and its first cell. Default: 0.
    pub cell_margin: u32,
    /// The pixels between adjacent cells of an atlas. Default: 0.
    pub cell_spacing: u32,
    /// Which cells of an atlas wrap, along each axis whose [`Self::edge`] is `None`. `None`: detected. Without
    /// analysis, no cell wraps.
    pub cell_edges: Option<CellEdges>,
    /// Whether to measure the normals' tilt.
    pub statistics: Statistics,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            maps: vec![Map::Normal],
            input: Input::default(),
            shape: Shape::default(),
            channel: Channel::default(),
            invert: false,
            alpha: None,
            no_data: None,
            color_key: None,
            range: None,
            datum: 0.0,
            blur: 0.0.into(),
            shaping: Shaping::default(),
            style: None,
            kernel: Kernel::default(),
            strength: Strength::DEFAULT_PIXELS.into(),
            terrain: None,
            edge: [None; 2],
            scale: 1.0,
            renormalize: false,
            green: Green::default(),
            flip_x: false,
            swizzle: None,
            cavity: Cavity::default(),
            curvature: Curvature::default(),
            metallic: Metallic::default(),
            occlusion_texture: None,
            pack: Vec::new(),
            roughness: Roughness::default(),
            occlusion: Occlusion::default(),
            animation: None,
            lighting: Lighting::default(),
            storage: Storage::default(),
            cells: None,
            cell_margin: 0,
            cell_spacing: 0,
            cell_edges: None,
            statistics: Statistics::default(),
        }
    }
}

impl Settings {
    /// The maximum standard deviation of a blur, in pixels.
    pub const MAX_BLUR: f64 = 256.0;
    /// The maximum of [`Self::scale`].
    pub const MAX_SCALE: f64 = 1000.0;

    /// Fails if a value is out of range for every image. Each job also performs this validation.
    pub fn check(&self) -> Result<()> {
        self.validate_for_width(None)
    }

    /// As [`Self::check`]. If the image `width` is known, it also validates percentages against it.
    pub(crate) fn validate_for_width(&self, width: Option<u32>) -> Result<()> {
        config::validate_settings_fields(self, width)?;
        // The remaining fields do not correspond to exactly one option.
        validation::validate_range("datum", self.datum, -1e30..=1e30)?;
        self.input.validate_swizzle()?;
        self.validate_shape()?;
        self.shaping.blend.iter().try_for_each(Blend::validate_repeat)?;
        self.strength.validate(width)?;
        self.roughness.base.validate()?;
        self.validate_channels()?;
        self.animation.iter().try_for_each(Animation::validate_time)?;
        self.lighting.validate_direction()?;
        self.storage.size.iter().try_for_each(|size| size.validate(None))?;
        self.storage.select_normal_format(self.swizzle.unwrap_or(Swizzle::XYZ), Depth::Eight).map(drop)
    }

    /// Whether each cell of an atlas is independent: there are no mipmaps, blocks or textures that span cells.
    pub(crate) fn has_independent_cells(&self) -> bool {
        let has_base_texture = matches!(self.roughness.base, RoughnessBase::Texture(_)) || self.has_channel_texture();
        !self.storage.is_filtered() && !has_base_texture && self.animation.is_none() && self.lighting.albedo.is_none()
    }
}
