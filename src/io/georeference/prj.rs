//! Converts the text of a `.prj` sidecar file to GeoTIFF keys.

use super::{GeoTags, keys, wkt};

/// EPSG codes.
const METRE: u16 = 9001;
const SURVEY_FOOT: u16 = 9003;
const DEGREE: u16 = 9102;
const ARC_SECOND: u16 = 9104;
/// Plus the zone number, the code of a UTM conversion.
const UTM_NORTH: u16 = 16000;
const UTM_SOUTH: u16 = 16100;

/// Replaces the keys of `tags`. Text that no key expresses is stored as a citation, from which it is parsed.
pub fn write_keys(text: &str, tags: &mut GeoTags) {
    let mut values = vec![(keys::RASTER_TYPE, keys::PIXEL_IS_AREA)];
    if let Some(arc_info_values) = parse_arc_info(text) {
        values.extend(arc_info_values);
        return tags.set_keys(&values, None);
    }
    let text: String = text.lines().map(str::trim).collect();
    let horizontal_code = wkt::find_horizontal_code(&text).filter(|_| wkt::find_vertical_unit(&text).is_none());
    values.extend(match horizontal_code {
        Some((code, true)) => vec![(keys::MODEL_TYPE, keys::MODEL_PROJECTED), (keys::PROJECTED_SYSTEM, code)],
        Some((code, false)) => vec![(keys::MODEL_TYPE, keys::MODEL_GEOGRAPHIC), (keys::GEOGRAPHIC_SYSTEM, code)],
        None => vec![(keys::MODEL_TYPE, keys::USER_DEFINED)],
    });
    tags.set_keys(&values, horizontal_code.is_none().then_some(&text));
}

/// Parses the older format of ArcInfo, which has a keyword and a value per line, as in `Projection UTM`. Returns `None`
/// for other text, and for a projection other than a geographic, UTM or state plane one.
fn parse_arc_info(text: &str) -> Option<Vec<(u16, u16)>> {
    let text = text.to_ascii_lowercase();
    let find_value = |keyword| {
        let mut lines = text.lines().map(str::split_whitespace);
        lines.find_map(|mut words| (words.next()? == keyword).then(|| words.next())?)
    };
    let find_linear_unit = |keyword| match find_value(keyword)? {
        "meters" => Some(METRE),
        "feet" => Some(SURVEY_FOOT),
        _ => None,
    };
    let geographic_code = match find_value("datum") {
        Some("wgs84") => 4326,
        Some("nad83") => 4269,
        Some("nad27") => 4267,
        _ => keys::USER_DEFINED,
    };
    let mut values = vec![(keys::GEOGRAPHIC_SYSTEM, geographic_code)];
    values.extend(find_linear_unit("zunits").map(|unit| (keys::VERTICAL_UNIT, unit)));
    match find_value("projection")? {
        "geographic" => {
            let unit = if find_value("units") == Some("ds") { ARC_SECOND } else { DEGREE };
            values.extend([(keys::MODEL_TYPE, keys::MODEL_GEOGRAPHIC), (keys::ANGULAR_UNIT, unit)]);
        }
        projection @ ("utm" | "stateplane") => {
            let zone = find_value("zone").and_then(|zone| zone.parse::<i8>().ok()).filter(|_| projection == "utm");
            let is_shifted = find_value("yshift").and_then(|shift| shift.parse().ok()) == Some(10_000_000.0);
            let to_conversion =
                |zone: i8| u16::from(zone.unsigned_abs()) + if zone < 0 || is_shifted { UTM_SOUTH } else { UTM_NORTH };
            values.extend([
                (keys::MODEL_TYPE, keys::MODEL_PROJECTED),
                (keys::PROJECTED_SYSTEM, keys::USER_DEFINED),
                (keys::CONVERSION, zone.map_or(keys::USER_DEFINED, to_conversion)),
                (keys::LINEAR_UNIT, find_linear_unit("units")?),
            ]);
        }
        _ => return None,
    }
    Some(values)
}
