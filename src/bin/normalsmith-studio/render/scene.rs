//! The description of one picture of the viewport.

use std::ops::Range;

use normalsmith::wgpu;

use super::Shape;
use crate::state::{ColorTexture, PaneMaps};

/// Equal scenes give equal pictures, so an unchanged one is not drawn again.
#[derive(Clone, PartialEq)]
pub struct Scene {
    /// In pixels.
    pub size: [u32; 2],
    pub pixels_per_point: f32,
    pub projection: Projection,
    /// The azimuth and the elevation above the screen, in degrees.
    pub light: [f64; 2],
    /// The finest mip level that is sampled from the maps.
    pub min_mip_level: u32,
    pub panes: Vec<Pane>,
    /// Changes whenever the texels of a texture in `panes` do.
    pub texture_revision: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Projection {
    /// The image, viewed along its normal. With `is_tiled`, eight copies surround it.
    Flat {
        /// The top left corner, in pixels.
        origin: [f32; 2],
        /// In pixels.
        size: [f32; 2],
        is_tiled: bool,
    },
    /// A shape in perspective. `aspect_ratio` is the image's width over its height.
    Perspective { model: Model, aspect_ratio: f32 },
}

/// The 3D shape and its placement. The camera, the light and the environment stay fixed while it turns.
#[derive(Clone, Copy, PartialEq)]
pub struct Model {
    pub shape: Shape,
    /// The rotation about the vertical axis, and then about the horizontal one, in radians.
    pub rotation: [f32; 2],
    /// 1 fits the shape.
    pub zoom: f32,
    /// The offset of the shape's center to the right and down, in halves of the viewport's shorter side.
    pub pan: [f32; 2],
    /// Multiplies the texture coordinates. It is an integer, so that the maps close around a shape.
    pub tile_count: u32,
    /// The distance from the lowest to the highest height, as a fraction of one tile's width.
    pub displacement: f32,
}

impl Model {
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            rotation: shape.get_initial_rotation(),
            zoom: 1.0,
            pan: [0.0; 2],
            tile_count: 1,
            displacement: 0.0,
        }
    }
}

/// A vertical strip of the viewport.
#[derive(Clone, PartialEq)]
pub struct Pane {
    /// In pixels.
    pub columns: Range<u32>,
    pub content: Content,
}

/// `Source` and `Map` need [`Projection::Flat`].
#[derive(Clone, PartialEq)]
pub enum Content {
    Material(Box<Material>),
    Source(ColorTexture),
    /// A map's codes. `channel` selects one to show as grey, and `has_coverage` blends by alpha.
    Map {
        texture: wgpu::Texture,
        channel: Option<usize>,
        has_coverage: bool,
    },
}

/// The textures of a lit surface. Without `maps` it is flat, and without `color` grey.
#[derive(Clone, PartialEq)]
pub struct Material {
    pub color: Option<ColorTexture>,
    /// The texture whose alpha outlines the surface.
    pub coverage: Option<ColorTexture>,
    pub maps: Option<PaneMaps>,
}
