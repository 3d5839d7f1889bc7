//! The settings of an elevation grid.

use std::sync::Arc;

use crate::types::{Channels, Image, Result, Size, TerrainError};

/// Marks an input as an elevation grid, and describes how the ground size of its texels varies. The default has
/// texels of one size.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Terrain {
    pub(crate) shape_grid: Option<ShapeGrid>,
}

/// The parallelogram that a texel covers on the ground, relative to the texel that
/// [`Settings::strength`](super::Settings::strength) is given for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TexelShape {
    /// The distance to the next column, in reference widths.
    pub width: f64,
    /// The distance to the next row, perpendicular to the row, in reference heights.
    pub height: f64,
    /// The offset of the next row along the row, in reference heights.
    pub shear: f64,
}

/// [`TexelShape`]s in fixed point, for interpolation by the stages.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ShapeGrid {
    /// The bits of each sample are the integer [`Self::BIAS`] + value / `unit` × 2^[`Self::FRACTION_BITS`].
    pub image: Arc<Image>,
    /// A bound on every value, including those extrapolated to the borders.
    pub unit: f64,
}

impl ShapeGrid {
    pub const FRACTION_BITS: i32 = 24;
    /// Makes each bit pattern a normal float, which a GPU loads unchanged.
    pub const BIAS: i32 = 1 << 29;
}

impl Terrain {
    /// A terrain whose texels vary. The surface is divided into `grid_size` equal cells, and `shapes` holds the texel
    /// shape at the centre of each, in row-major order. Other texels are interpolated bilinearly.
    ///
    /// ```
    /// use normalsmith::{Settings, Size, Terrain, TexelShape};
    ///
    /// // Texels are 30 m high, and narrow towards the top row.
    /// let shapes = [0.9, 1.1].map(|width| TexelShape { width, height: 1.0, shear: 0.0 });
    /// let terrain = Some(Terrain::from_texel_shapes(Size::new(1, 2), &shapes)?);
    /// let settings = Settings { strength: (1.0 / 30.0).into(), terrain, ..Settings::default() };
    /// # Ok::<(), normalsmith::Error>(())
    /// ```
    pub fn from_texel_shapes(grid_size: Size, shapes: &[TexelShape]) -> Result<Self> {
        let values = shapes.iter().flat_map(|shape| [shape.width, shape.height, shape.shear]);
        let is_positive = shapes.iter().all(|shape| shape.width > 0.0 && shape.height > 0.0);
        if !is_positive || !values.clone().all(f64::is_finite) || shapes.len() as u64 != grid_size.area() {
            return Err(TerrainError::InvalidTexelShapes.into());
        }
        // Extrapolation over half a cell adds at most half of the maximum.
        let unit = 1.5 * values.clone().map(f64::abs).fold(0.0, f64::max);
        let to_sample = |value: f64| {
            let fixed = libm::round(libm::ldexp(value / unit, ShapeGrid::FRACTION_BITS)) as i32;
            f32::from_bits((ShapeGrid::BIAS + fixed) as u32)
        };
        let image = Image::new(grid_size, Channels::Rgb, values.map(to_sample).collect::<Vec<_>>())?;
        Ok(Self { shape_grid: Some(ShapeGrid { image: Arc::new(image), unit }) })
    }
}

/// The row of a [`TileSet`](crate::TileSet) that has the lowest y coordinate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TileOrigin {
    /// y increases downward.
    Top,
    /// y increases upward.
    Bottom,
}
