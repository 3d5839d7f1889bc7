//! Converts the GeoTIFF keys of a user-defined projection to PROJ parameters.

use super::crs::DEGREE;
use super::{GeoTags, keys};
use crate::types::TerrainError;

/// The keys of each parameter. Methods and writers differ in which one they use.
const FIRST_PARALLEL: &[u16] = &[3078];
const SECOND_PARALLEL: &[u16] = &[3079];
const ORIGIN_LATITUDE: &[u16] = &[3081, 3085, 3089];
const FALSE_EASTING: &[u16] = &[3082, 3086, 3090];
const FALSE_NORTHING: &[u16] = &[3083, 3087, 3091];
const SCALE_FACTOR: &[u16] = &[3092, 3093];
const AZIMUTH: &[u16] = &[3094];
const GRID_ANGLE: &[u16] = &[3096, 3094];

/// The parameters that determine the scale, without plus signs. The central meridian does not. `linear_unit` is in
/// metres and `angular_unit` in radians.
pub fn format_parameters(tags: &GeoTags, linear_unit: f64, angular_unit: f64) -> Result<String, TerrainError> {
    let find_value = |keys: &[u16]| keys.iter().find_map(|&key| tags.find_double(key));
    // Rounded, so that a pole is exactly 90.
    let find_degrees = |keys| find_value(keys).map(|angle| libm::round(angle * angular_unit / DEGREE * 1e8) / 1e8);
    let [latitude, azimuth, grid_angle] =
        [ORIGIN_LATITUDE, AZIMUTH, GRID_ANGLE].map(|keys| find_degrees(keys).unwrap_or(0.0));
    let (first_parallel, scale) = (find_degrees(FIRST_PARALLEL), find_value(SCALE_FACTOR).unwrap_or(1.0));
    let parallel = first_parallel.unwrap_or(0.0);
    let origin = format!("lat_0={latitude} k_0={scale}");
    let conic = format!("{origin} lat_1={parallel} lat_2={}", find_degrees(SECOND_PARALLEL).unwrap_or(parallel));
    let oblique = format!("{origin} alpha={azimuth} gamma={grid_angle}");

    let code = tags.find_code(keys::PROJECTION_METHOD).unwrap_or(0);
    let method = match code {
        1 => format!("tmerc {origin}"),
        3 => format!("omerc no_uoff {oblique}"),
        4 => format!("labrd {origin} azi={azimuth}"),
        5 => format!("somerc {origin}"),
        7 => match first_parallel.or((latitude != 0.0).then_some(latitude)) {
            Some(parallel) => format!("merc lat_ts={parallel}"),
            None => format!("merc k_0={scale}"),
        },
        8 => format!("lcc {conic}"),
        9 => format!("lcc {origin} lat_1={latitude}"),
        10 => format!("laea {origin}"),
        11 => format!("aea {conic}"),
        12 => format!("aeqd {origin}"),
        13 => format!("eqdc {conic}"),
        // For polar stereographic, the latitude is the pole or the parallel of true scale.
        15 if latitude.abs() != 90.0 => format!("stere lat_0={} lat_ts={latitude}", 90f64.copysign(latitude)),
        14 | 15 => format!("stere {origin}"),
        16 => format!("sterea {origin}"),
        17 => format!("eqc lat_0={latitude} lat_ts={parallel}"),
        18 => format!("cass {origin}"),
        19 => format!("gnom {origin}"),
        20 => "mill".to_owned(),
        21 => format!("ortho {origin}"),
        22 => format!("poly {origin}"),
        23 => "robin".to_owned(),
        24 => "sinu".to_owned(),
        26 => "nzmg".to_owned(),
        27 => format!("tmerc axis=wsu {origin}"),
        28 => format!("cea lat_ts={parallel}"),
        9815 => format!("omerc {oblique}"),
        _ => return Err(TerrainError::UnknownCode { object: "projection method", code }),
    };
    let [x, y] = [FALSE_EASTING, FALSE_NORTHING].map(|keys| find_value(keys).unwrap_or(0.0) * linear_unit);
    Ok(format!("proj={method} x_0={x} y_0={y}"))
}
