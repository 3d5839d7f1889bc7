//! The horizontal coordinate system that GeoTIFF keys define.

use std::f64::consts::{FRAC_PI_2, PI};

use proj4rs::Proj;

use super::{GeoTags, Transform, crs_table, keys, projection_keys, wkt};
use crate::types::{Size, TerrainError, X, Y};

pub const DEGREE: f64 = PI / 180.0;
/// The semi-major and semi-minor axis of WGS 84, in metres.
const WGS_84: [f64; 2] = [6_378_137.0, 6_356_752.314];

/// Without a coordinate system, a cell of up to this size within the range of longitude and latitude is in degrees.
const MAX_DEGREE_CELL_SIZE: f64 = 0.01;
/// A cell of at least this size is a length, unless the grid is global.
const MIN_LINEAR_CELL_SIZE: f64 = 0.25;

pub struct CoordinateSystem {
    pub kind: SystemKind,
    /// The size of a model unit, in radians for a geographic system and else in metres. `None`: an unstated length.
    pub unit: Option<f64>,
    /// The semi-major and semi-minor axis, in metres.
    pub ellipsoid: [f64; 2],
}

pub enum SystemKind {
    Geographic,
    /// The projection, and a geographic system on its ellipsoid.
    Projected(Box<[Proj; 2]>),
    /// Model distances are ground distances.
    Planar,
}

impl CoordinateSystem {
    pub fn new(tags: &GeoTags, transform: &Transform, size: Size) -> Result<Self, TerrainError> {
        let has_key = |key| tags.find_short(key).is_some();
        let is_projected = [keys::PROJECTED_SYSTEM, keys::CONVERSION, keys::PROJECTION_METHOD, keys::LINEAR_UNIT]
            .into_iter()
            .any(has_key);
        let has_code = [keys::PROJECTED_SYSTEM, keys::CONVERSION].into_iter().any(|key| tags.find_code(key).is_some());
        match (tags.find_code(keys::MODEL_TYPE), tags.find_wkt()) {
            (Some(keys::MODEL_GEOGRAPHIC), _) => Self::from_geographic_keys(tags),
            (None | Some(keys::MODEL_PROJECTED), Some(text)) if !has_code => wkt::parse_system(text),
            (Some(keys::MODEL_PROJECTED), _) => Self::from_projected_keys(tags),
            (Some(code), _) => Err(TerrainError::UnknownCode { object: "model type", code }),
            (None, _) if is_projected => Self::from_projected_keys(tags),
            (None, _) if has_key(keys::GEOGRAPHIC_SYSTEM) || is_in_degrees(transform, size)? => {
                Self::from_geographic_keys(tags)
            }
            (None, _) => Ok(Self::new_planar(None)),
        }
    }

    pub fn new_planar(unit: Option<f64>) -> Self {
        Self { kind: SystemKind::Planar, unit, ellipsoid: WGS_84 }
    }

    fn from_geographic_keys(tags: &GeoTags) -> Result<Self, TerrainError> {
        let ellipsoid = find_ellipsoid(tags)?;
        Ok(Self { kind: SystemKind::Geographic, unit: Some(find_angular_unit(tags)?), ellipsoid })
    }

    fn from_projected_keys(tags: &GeoTags) -> Result<Self, TerrainError> {
        let code = tags.find_code(keys::PROJECTED_SYSTEM);
        let unit = find_unit(tags, [keys::LINEAR_UNIT, keys::LINEAR_UNIT_SIZE], "linear-unit")?
            .or_else(|| crs_table::find_unit("crs-linear-unit", code?));
        if let (Some(code), None) = (code, unit) {
            return Err(TerrainError::UnknownCode { object: "projected system", code });
        }
        let listed_parameters = code
            .and_then(crs_table::find_system_projection)
            .or_else(|| crs_table::find_conversion_projection(tags.find_code(keys::CONVERSION)?));
        let parameters = match listed_parameters {
            _ if !tags.has_position() => return Ok(Self::new_planar(unit)),
            Some(parameters) => parameters.to_owned(),
            None if tags.find_code(keys::PROJECTION_METHOD).is_none() => return Ok(Self::new_planar(unit)),
            None => projection_keys::format_parameters(tags, unit.unwrap_or(1.0), find_angular_unit(tags)?)?,
        };
        let ellipsoid @ [major, minor] = find_ellipsoid(tags)?;
        let definition = format!("+{} +a={major} +b={minor}", parameters.replace(' ', " +"));
        Ok(Self { kind: create_projection(&definition)?, unit, ellipsoid })
    }

    /// The unit of distances on the ground, in metres, if it is known.
    pub fn find_unit_metres(&self) -> Option<f64> {
        if matches!(self.kind, SystemKind::Geographic) { Some(1.0) } else { self.unit }
    }

    /// The Cartesian position of a model coordinate on the ellipsoid, in metres. `None` if it is outside the domain.
    pub fn locate_point(&self, model: [f64; 2]) -> Option<[f64; 3]> {
        let [x, y] = model.map(|coord| coord * self.unit.unwrap_or(1.0));
        let (longitude, latitude) = match &self.kind {
            SystemKind::Planar => return Some([x, y, 0.0]),
            SystemKind::Geographic => (x, y),
            SystemKind::Projected(systems) => {
                let [projected, geographic] = &**systems;
                let point = (x / projected.to_meter(), y / projected.to_meter());
                proj4rs::adaptors::transform_vertex_2d(projected, geographic, point).ok()?
            }
        };
        let ([major, minor], (sin, cos)) = (self.ellipsoid, libm::sincos(latitude));
        let denominator = libm::hypot(major * cos, minor * sin);
        let (radius, (y, x)) = (major * major * cos / denominator, libm::sincos(longitude));
        // The margin admits the finite differences at a pole.
        (latitude.abs() < FRAC_PI_2 + 1e-3 && longitude.is_finite()).then_some([
            radius * x,
            radius * y,
            minor * minor * sin / denominator,
        ])
    }
}

/// Parses the PROJ string of a projected system. It must not name a datum.
pub fn create_projection(definition: &str) -> Result<SystemKind, TerrainError> {
    let create_systems = || {
        let projected = Proj::from_proj_string(definition).ok().filter(Proj::has_inverse)?;
        let (major, minor) = projected.ellipse_parameters();
        Some([projected, Proj::from_proj_string(&format!("+proj=longlat +a={major} +b={minor}")).ok()?])
    };
    let systems =
        create_systems().ok_or_else(|| TerrainError::UnsupportedSystem { definition: definition.to_owned() })?;
    Ok(SystemKind::Projected(Box::new(systems)))
}

/// The size of the unit that a key for its code, or a key for its size, defines.
fn find_unit(tags: &GeoTags, [code_key, size_key]: [u16; 2], property: &str) -> Result<Option<f64>, TerrainError> {
    let size = tags.find_double(size_key);
    let Some(code) = tags.find_short(code_key) else { return Ok(size) };
    let unit = crs_table::find_unit(property, code).or(size);
    unit.map(Some).ok_or(TerrainError::UnknownCode { object: "horizontal unit", code })
}

/// In radians.
fn find_angular_unit(tags: &GeoTags) -> Result<f64, TerrainError> {
    let unit = find_unit(tags, [keys::ANGULAR_UNIT, keys::ANGULAR_UNIT_SIZE], "angular-unit")?;
    let find_system_unit = || crs_table::find_unit("crs-angular-unit", tags.find_code(keys::GEOGRAPHIC_SYSTEM)?);
    Ok(unit.or_else(find_system_unit).unwrap_or(DEGREE))
}

fn find_ellipsoid(tags: &GeoTags) -> Result<[f64; 2], TerrainError> {
    if let Some(major) = tags.find_double(keys::SEMI_MAJOR_AXIS) {
        let unit = find_unit(tags, [keys::ELLIPSOID_UNIT, keys::ELLIPSOID_UNIT_SIZE], "linear-unit")?.unwrap_or(1.0);
        let inverse_flattening = tags.find_double(keys::INVERSE_FLATTENING).unwrap_or(0.0);
        let minor =
            tags.find_double(keys::SEMI_MINOR_AXIS).unwrap_or(compute_semi_minor_axis(major, inverse_flattening));
        return Ok([major * unit, minor * unit]);
    }
    let sources = [
        (keys::ELLIPSOID, "ellipsoid"),
        (keys::DATUM, "datum-ellipsoid"),
        (keys::GEOGRAPHIC_SYSTEM, "crs-ellipsoid"),
        (keys::PROJECTED_SYSTEM, "crs-ellipsoid"),
    ];
    let mut codes = sources.into_iter().filter_map(|(key, property)| Some((property, tags.find_code(key)?)));
    let ellipsoid = codes.clone().find_map(|(property, code)| crs_table::find_ellipsoid(property, code));
    match (ellipsoid, codes.next()) {
        (None, Some((_, code))) => Err(TerrainError::UnknownCode { object: "geodetic system", code }),
        _ => Ok(ellipsoid.unwrap_or(WGS_84)),
    }
}

/// An inverse flattening of 0 denotes a sphere.
pub fn compute_semi_minor_axis(major: f64, inverse_flattening: f64) -> f64 {
    if inverse_flattening == 0.0 { major } else { major - major / inverse_flattening }
}

/// Whether a grid without a coordinate system is plainly in degrees. Fails if it may be.
fn is_in_degrees(transform: &Transform, size: Size) -> Result<bool, TerrainError> {
    let cell_size = libm::hypot(transform.steps[X][X], transform.steps[X][Y]);
    let [first, last] = [transform.origin, transform.to_model(size.sides().map(f64::from))];
    let is_in_range = |[x, y]: [f64; 2]| (x - 90.0).abs() <= 270.0 + cell_size && y.abs() <= 90.0 + cell_size;
    // A local grid has a corner, or the centre of a corner cell, at the origin.
    let is_local = [X, Y].into_iter().all(|axis| first[axis].abs().min(last[axis].abs()) <= cell_size * 0.501);
    let is_global = ((last[X] - first[X]).abs() - 360.0).abs() <= cell_size && !is_local;
    let is_integer = |value: f64| (value / libm::round(value) - 1.0).abs() < 1e-4;
    // Such as 0.000833333: a multiple of 1/9 arc second that has no short decimal form.
    let is_arc_seconds = cell_size < 0.1 && is_integer(cell_size * 32400.0) && !is_integer(cell_size * 1e4);
    match (is_in_range(first) && is_in_range(last), is_local) {
        (false, _) => Ok(false),
        _ if is_global || is_arc_seconds => Ok(true),
        (_, false) if cell_size <= MAX_DEGREE_CELL_SIZE => Ok(true),
        (_, false) if cell_size >= MIN_LINEAR_CELL_SIZE => Ok(false),
        (_, true) if cell_size >= MAX_DEGREE_CELL_SIZE => Ok(false),
        _ => Err(TerrainError::AmbiguousCellSize { cell_size }),
    }
}
