//! [`TerrainError`].

use super::Hint;

/// The ground scale of a georeferenced grid cannot be established.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TerrainError {
    /// The file refers to a code that is not in the EPSG table, and does not define the object itself.
    #[error("cannot establish the ground scale: unknown {object} code {code}")]
    UnknownCode {
        /// The kind of object, such as `vertical unit`.
        object: &'static str,
        /// The code in the file.
        code: u16,
    },
    /// The name of the height unit is not that of a length.
    #[error("cannot establish the ground scale: unknown height unit {name:?}")]
    UnknownHeightUnit {
        /// The name in the file.
        name: String,
    },
    /// The file states the unit of either the grid or the heights, and the other is unlikely to be the same.
    #[error(
        "cannot establish the ground scale: the {stated} unit is {unit_metres} m, but the {missing} unit is missing"
    )]
    MissingUnit {
        /// `grid` or `height`.
        stated: &'static str,
        /// The length of the stated unit.
        unit_metres: f64,
        /// `height` or `grid`.
        missing: &'static str,
    },
    /// The grid has no coordinate system, and its coordinates could be degrees or lengths.
    #[error(
        "cannot establish the ground scale: without a coordinate system, cell size {cell_size} may be in degrees or \
         in metres"
    )]
    AmbiguousCellSize {
        /// The cell size in the file.
        cell_size: f64,
    },
    /// The coordinate system is malformed, or its projection is not implemented.
    #[error("cannot establish the ground scale: unsupported coordinate system {definition:?}")]
    UnsupportedSystem {
        /// The name of the method, or the start of the definition.
        definition: String,
    },
    /// The cell size or the height scale is zero or not finite, or the latitudes are beyond the poles.
    #[error("cannot establish the ground scale: the cell size, height scale or coordinates are out of range")]
    InvalidGrid,
    /// The name of an SRTM tile does not give its latitude.
    #[error("cannot establish the ground scale: expected an SRTM file name with a position, such as N45E006.hgt")]
    MissingTilePosition,
    /// The stored values of two tiles of a set represent different heights.
    #[error("the height scale, offset or unit differs from the first tile's; save all tiles with the same ones")]
    TileHeightScaleMismatch,
    /// An argument of [`Terrain::from_texel_shapes`](crate::Terrain::from_texel_shapes) is invalid.
    #[error("invalid texel shapes: expected one per grid cell, with finite values and a positive width and height")]
    InvalidTexelShapes,
}

impl TerrainError {
    pub(super) fn list_hints(&self) -> Vec<Hint> {
        match self {
            Self::TileHeightScaleMismatch | Self::InvalidTexelShapes => Vec::new(),
            // The strength is the height unit divided by the texel size.
            _ => vec![Hint::new("strength")],
        }
    }
}
