//! The position of a grid on a planet, and the ground scale that follows from it. Every format's georeference is held
//! as GeoTIFF tags, so that one reader interprets it and a TIFF output can store it.

mod band;
mod crs;
mod crs_table;
mod ground;
mod prj;
mod projection_keys;
#[cfg(target_arch = "wasm32")]
mod serialization;
mod sidecar;
mod tags;
mod transform;
mod wkt;

use std::sync::Arc;

pub(super) use self::band::Band;
use self::crs::CoordinateSystem;
pub(super) use self::sidecar::complete_georeference;
pub(super) use self::tags::{GeoTags, keys};
pub(super) use self::transform::Transform;
use super::Metadata;
use crate::settings::Terrain;
use crate::types::{Size, TerrainError};

/// The position, coordinate system and height unit of a grid, from a GeoTIFF, an SRTM tile or an Esri ASCII grid.
///
/// Pass it to [`WriteOptions::georeference`](super::WriteOptions::georeference) to write a GeoTIFF of the same size.
#[derive(Debug, Clone, PartialEq)]
pub struct Georeference(Arc<GeoreferenceData>);

#[derive(Debug, Clone, PartialEq)]
struct GeoreferenceData {
    tags: GeoTags,
    band: Band,
    size: Size,
    ground_scale: Result<GroundScale, TerrainError>,
    wrapped_axes: [bool; 2],
    is_zero_no_data: bool,
}

/// The relation between the texels of a grid and the ground.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct GroundScale {
    /// The ground size of the central texel along x and y, in stored units of height.
    pub texel_size: [f64; 2],
    /// The shapes of the other texels, relative to the central one.
    pub terrain: Terrain,
    /// Whether stored values increase downward, as depths do.
    pub is_depth: bool,
}

impl Georeference {
    pub(super) fn new(tags: GeoTags, band: Band, size: Size) -> Self {
        let located = Transform::from_tags(&tags)
            .ok_or(TerrainError::InvalidGrid)
            .and_then(|transform| Ok((CoordinateSystem::new(&tags, &transform, size)?, transform)));
        let wrapped_axes = located
            .as_ref()
            .map_or([false; 2], |(system, transform)| ground::find_wrapped_axes(system, transform, size));
        let ground_scale = located.and_then(|(system, transform)| {
            let height_metres = band.scale * band.find_unit_metres(&tags, system.find_unit_metres())?;
            ground::measure_ground_scale(&system, &transform, size, height_metres)
        });
        Self(Arc::new(GeoreferenceData { tags, band, size, ground_scale, wrapped_axes, is_zero_no_data: false }))
    }

    /// The georeference of a grid whose position is unknown because of `error`.
    pub(super) fn from_error(error: TerrainError, size: Size) -> Self {
        let (tags, band) = Default::default();
        Self(Arc::new(GeoreferenceData {
            tags,
            band,
            size,
            ground_scale: Err(error),
            wrapped_axes: [false; 2],
            is_zero_no_data: false,
        }))
    }

    /// The size of the grid.
    pub fn size(&self) -> Size {
        self.0.size
    }

    /// The ground scale, or the reason why it cannot be established.
    pub fn ground_scale(&self) -> Result<&GroundScale, TerrainError> {
        self.0.ground_scale.as_ref().map_err(Clone::clone)
    }

    /// Whether the grid spans 360° of longitude along x and along y, so that its opposite borders meet.
    pub fn wrapped_axes(&self) -> [bool; 2] {
        self.0.wrapped_axes
    }

    /// The georeference of an image at the same position whose samples are not heights.
    pub fn without_heights(&self) -> Self {
        self.with_band(Band::default())
    }

    /// The georeference of a height map in which a sample s represents the stored value `offset` + `scale` × s of this
    /// grid.
    pub fn with_sample_mapping(&self, scale: f64, offset: f64) -> Self {
        let band = &self.0.band;
        self.with_band(Band { scale: band.scale * scale, offset: band.offset + band.scale * offset, ..band.clone() })
    }

    fn with_band(&self, band: Band) -> Self {
        let mut tags = self.0.tags.clone();
        // GDAL's metadata holds the mapping, so the tags must either agree with it or hold none.
        if tags.find_z_mapping().is_some_and(|mapping| mapping != [band.scale, band.offset]) {
            tags.clear_z_mapping();
        }
        Self::new(tags, band, self.0.size)
    }

    /// The georeference of another grid of `size` in the same system. `texel_map` converts its texel coordinates to
    /// those of this grid.
    fn remap_texels(&self, texel_map: &Transform, size: Size) -> Self {
        let Some(transform) = Transform::from_tags(&self.0.tags) else { return self.clone() };
        let mut tags = self.0.tags.clone();
        transform.compose(texel_map).write_to_tags(&mut tags);
        if !self.0.tags.has_position() {
            tags.tiepoints.clear();
        }
        Self::new(tags, self.0.band.clone(), size)
    }

    /// The georeference of a grid of `size` that covers the same area.
    pub fn resize(&self, size: Size) -> Self {
        if size == self.0.size {
            return self.clone();
        }
        let [x, y] = [0, 1].map(|axis| f64::from(self.0.size.sides()[axis]) / f64::from(size.sides()[axis]));
        let Self(resized) = self.remap_texels(&Transform { origin: [0.0; 2], steps: [[x, 0.0], [0.0, y]] }, size);
        let is_zero_no_data = self.0.is_zero_no_data;
        Self(Arc::new(GeoreferenceData { size, is_zero_no_data, ..Arc::unwrap_or_clone(resized) }))
    }

    /// The georeference of a surface of `size` that contains this grid at the texel `offset`.
    pub(crate) fn extend_to_surface(&self, offset: [u32; 2], size: Size) -> Self {
        let origin = offset.map(|coord| -f64::from(coord));
        self.remap_texels(&Transform { origin, steps: [[1.0, 0.0], [0.0, 1.0]] }, size)
    }

    /// The georeference of this grid after it is transposed, and then flipped along x and y.
    pub(super) fn reorient(&self, is_transposed: bool, flips: [bool; 2]) -> Self {
        if !is_transposed && flips == [false; 2] {
            return self.clone();
        }
        let (mut texel_map, mut sides) = (Transform { origin: [0.0; 2], steps: [[0.0; 2]; 2] }, [0; 2]);
        for (axis, is_flipped) in flips.into_iter().enumerate() {
            let stored_axis = axis ^ usize::from(is_transposed);
            sides[axis] = self.0.size.sides()[stored_axis];
            texel_map.steps[axis][stored_axis] = if is_flipped { -1.0 } else { 1.0 };
            texel_map.origin[stored_axis] = if is_flipped { sides[axis].into() } else { 0.0 };
        }
        self.remap_texels(&texel_map, sides.into())
    }

    /// The row of this grid, possibly outside it, at which the first row of `other` lies.
    pub(crate) fn find_row_offset(&self, other: &Self) -> Option<f64> {
        let origin = Transform::from_tags(&other.0.tags)?.origin;
        Some(Transform::from_tags(&self.0.tags)?.to_texel(origin)[1])
    }

    /// Whether equal stored values of both grids have the same scale, offset and unit.
    pub(crate) fn has_same_height_scale(&self, other: &Self) -> bool {
        let describe = |Self(data): &Self| {
            (data.band.scale, data.band.offset, data.band.find_unit_metres(&data.tags, Some(1.0)).ok())
        };
        describe(self) == describe(other)
    }

    /// Declares that code 0 of an integer height map is nodata.
    pub(crate) fn with_zero_as_no_data(&self) -> Self {
        Self(Arc::new(GeoreferenceData { is_zero_no_data: true, ..GeoreferenceData::clone(&self.0) }))
    }

    pub(super) fn is_zero_no_data(&self) -> bool {
        self.0.is_zero_no_data
    }

    pub(super) fn tags(&self) -> &GeoTags {
        &self.0.tags
    }

    pub(super) fn band(&self) -> &Band {
        &self.0.band
    }
}

impl Metadata {
    /// Replaces [`Self::georeference`], and the [`Self::texel_size`] that follows from it.
    pub(crate) fn with_georeference(self, georeference: Option<Georeference>) -> Self {
        let texel_size =
            georeference.as_ref().and_then(|georeference| Some(georeference.ground_scale().ok()?.texel_size));
        Self { texel_size, georeference, ..self }
    }
}
